"""Neither bad bytecode nor a damaged state can take the interpreter outside its memory."""

import contextlib
import random
from array import array

import pytest

import rulelang
from rulelang import engine
from rulelang.codegen.build import build
from rulelang.lab.planner import traits_of
from rulelang.lab.ranking import play_on
from rulelang.native.loading import extension, program_for


@pytest.fixture(scope="module")
def deal():
    compilation, mode = engine.compilation_of(rulelang.load("monopoly_deal")), engine.Mode(2)
    skeleton = build(compilation.program(mode), compilation, mode)
    return program_for(extension("_narrow"), skeleton)


def instructions():
    return [each.split(":") for each in extension("_narrow").INSTRUCTIONS.split()]


def assembled(*words):
    numbers = {name: number for number, (name, _) in enumerate(instructions())}
    return array("I", [numbers.get(word, word) for word in words]).tobytes()


@pytest.mark.parametrize(
    ("more", "fault"),
    [
        ([999, "GIVE_UP"], "no such instruction"),
        (["COPY", 0, 10**6, "GIVE_UP"], "out of range"),
        (["COPY", 0], "missing"),
        (["PUSH", 10**9, "GIVE_UP"], "missing"),
        (["JUMP", 10**6, "GIVE_UP"], "out of range"),
        (["JUMP", 2, "GIVE_UP"], "inside an instruction"),
        (["OFFER", 999, 0, "GIVE_UP"], "out of range"),
        (["REACH", 0, "GIVE_UP"], "out of range"),
        (["UNARY", 999, 0, 0, "GIVE_UP"], "out of range"),
        (["BINARY", 999, 0, 0, 0, "GIVE_UP"], "out of range"),
        (["SWEEP"], "past its end"),
    ],
)
def test_bad_bytecode_is_refused_when_it_is_loaded(deal, more, fault):
    with pytest.raises(ValueError, match=f"bad bytecode: .*{fault}"):
        extension("_narrow").Interpreter(**deal | {"code": deal["code"] + assembled(*more)})


def cell_operands(code):
    at, kinds = 0, instructions()
    while at < len(code):
        name, operands = kinds[code[at]]
        for kind in operands:
            at += 1
            # The fuel stops a loop only if the loop pays, so its own cells are left alone.
            if kind == "c" and not name.startswith(("NEXT", "CHARGE", "RESUME")):
                yield at
            at += code[at] if kind == "*" else 0
        at += 1


def wander(state, pick):
    """Play on for as long as the interpreter does. Python may make anything of the nonsense."""
    steps = 0
    with contextlib.suppress(Exception):
        while steps < 40 and state.backend == "native":
            state = state.apply(pick(state.actions))
            steps += 1
    return steps


@pytest.fixture
def _without_python(monkeypatch):
    for name in "start", "actions", "apply":
        monkeypatch.delattr(f"rulelang.native.state.InPython.{name}")


@pytest.mark.usefixtures("_without_python")
def test_bytecode_that_mixes_up_its_values_stays_inside_its_memory(deal):
    pick, places = random.Random(0).choice, list(cell_operands(array("I", deal["code"])))
    slots, lengths = deal["shape"][-1], []
    for seed in range(150):
        code = array("I", deal["code"])
        for _ in range(8):
            place = pick(places)
            code[place] = pick([pick(range(46)), slots + pick(range(len(deal["cells"])))])
        interpreter = extension("_narrow").Interpreter(**deal | {"code": code.tobytes()})
        with contextlib.suppress(AttributeError):
            lengths.append(wander(interpreter.start(seed), pick))

    assert min(lengths) < 40 == max(lengths)


@pytest.mark.usefixtures("_without_python")
def test_a_look_ahead_from_a_damaged_state_stays_inside_its_memory(deal):
    pick, interpreter = random.Random(0).choice, extension("_narrow").Interpreter(**deal)
    traits, finished = traits_of(interpreter.start(0)), 0
    for seed in range(300):
        state = interpreter.start(seed)
        action, packed = state.actions[0], bytearray(state._packed)
        for _ in range(3):
            packed[pick(range(len(packed)))] = pick([0, 1, 4, 5, 128, 255])
        state._packed = bytes(packed)
        with contextlib.suppress(Exception):
            play_on(traits, state, action, (), 6, seed)
            finished += 1

    assert 0 < finished < 300


@pytest.mark.usefixtures("_without_python")
def test_a_damaged_state_stays_inside_its_memory(deal):
    pick, interpreter = random.Random(0).choice, extension("_narrow").Interpreter(**deal)
    lengths = []
    for seed in range(300):
        state = interpreter.start(seed)
        packed = bytearray(state._packed)
        for _ in range(3):
            packed[pick(range(len(packed)))] = pick([0, 1, 4, 5, 128, 255])
        state._packed = bytes(packed if seed % 20 else packed[: pick(range(len(packed)))])
        lengths.append(wander(state, pick))

    assert min(lengths) < 40 == max(lengths)
