"""The C that fills observations and masks agrees with its Python twin, and checks its tables."""

import contextlib
import random
from array import array

import numpy as np
import pytest

import rulelang
from rulelang import engine
from rulelang.adapters.choices import Choices
from rulelang.adapters.observations import Observations
from rulelang.native import is_chosen
from rulelang.native.observing import NativeReader
from rulelang.runtime.machine import Mode
from rulelang.runtime.reader import Reader
from rulelang.runtime.state import State
from tests.adapters.test_arrays import POINTERS, TEXTS, run_of
from tests.adapters.test_choices import COPIES
from tests.codegen.programs import generated
from tests.runtime.playing import GAMES, game, loaded, walk

pytestmark = pytest.mark.skipif(not is_chosen(), reason="the interpreter is not in use")


def readers(rules, players, *, is_whole):
    """Both kinds of reader, which scale their entries and shuffle them for each seat."""
    observations = Observations(rules, Mode(players), is_whole=is_whole)
    size = observations.features.size
    places = [random.Random(seat).sample(range(size), size) for seat in range(players)]
    arguments = observations.table, places, observations.features.divisors
    return size, NativeReader(*arguments), Reader(*arguments)


def check_that_they_agree(rules, run):
    players = run[0].players
    for seats in (range(players), [None]):
        size, native, twin = readers(rules, players, is_whole=None in seats)
        for state in run:
            for seat in seats:
                ours, theirs = np.zeros((2, size), np.float32)
                assert native.read(state, seat, ours) == twin.read(state, seat, theirs)
                assert ours.tobytes() == theirs.tobytes()
    return sum(state.backend == "native" for state in run)


@pytest.mark.parametrize("name", [*GAMES, *TEXTS])
def test_both_readers_give_the_same_bytes(name):
    rules, run = run_of(name)

    assert check_that_they_agree(rules, run) == len(run)


def test_they_agree_on_a_game_with_many_cards():
    rules = loaded(POINTERS.replace("3 x Card", "300 x Card"))

    assert check_that_they_agree(rules, list(walk(rules.start(seed=1), 1, 30))) > 10


def agreement_on_program(seed):
    rules, run = rulelang.loads(generated(seed, is_small=True)), []
    with contextlib.suppress(rulelang.PlayError):
        run += walk(rules.start(2 + seed % 2, seed=seed), seed, 12)
    return check_that_they_agree(rules, run) if run else 0


def test_they_agree_on_generated_programs():
    assert sum(map(agreement_on_program, range(12))) > 50


def test_both_back_ends_mark_the_same_actions():
    choices = Choices(loaded(COPIES), Mode(3), None, relative=False, compact=True)
    spots, skips = choices._spots[0], 0

    for state in walk(loaded(COPIES).start(seed=1), 1, 20):
        for layer in range(4):
            ours, theirs = bytearray(choices.size), bytearray(choices.size)
            engine.mark_actions(state, spots, layer, ours)
            State._mark_actions(state, spots, layer, theirs)
            assert ours == theirs
            skips += ours[-1]
    assert skips


@pytest.mark.parametrize("spot", [(0, 3), (0, -1), (0,), None, ("0", 0), (0, 2**70)])
def test_a_spot_outside_the_mask_is_an_error(spot):
    state = game("leduc_poker").start()

    with pytest.raises((IndexError, TypeError, OverflowError)):
        engine.mark_actions(state, dict.fromkeys(state.actions, spot), 0, bytearray(3))


def test_an_array_that_is_too_short_is_an_error():
    _, native, _ = readers(game("hearts"), 4, is_whole=False)

    with pytest.raises(ValueError, match="not for this state and array"):
        native.read(game("hearts").start(), 0, np.zeros(5, np.float32))


def test_a_damaged_table_never_reaches_outside_its_array():
    rules, run = run_of("pointers")
    size, native, _ = readers(rules, 3, is_whole=False)
    (code, questions), pick, refused = native._code, random.Random(0), 0

    for state in run * 5:
        words, fenced = array("q", code), np.zeros(3 * size, np.float32)
        for at in pick.sample(range(len(words)), 30):
            words[at] = pick.choice([-1, 0, 1, 15, at, len(words), 2**40, -(2**63), 2**63 - 1])
        try:
            state._observe(bytes(words), pick.choice([*questions.values()]), 1, fenced[size:-size])
        except ValueError:
            refused += 1
        assert not fenced[:size].any()
        assert not fenced[-size:].any()
    assert refused
