"""The stated limits hold however a rule goes about passing them, in play and in all that follows."""

# ruff: noqa: E501  (a rule and its message read best on one line)

import json
import subprocess
import sys
import tracemalloc
from pathlib import Path
from typing import get_args

import pytest

import rulelang
from rulelang.ir import nodes as ir
from rulelang.ir import operations as ops
from tests.small import play, rules, start, variables

GROUPS = """
deck more in stock:
    1 x Coin "c{i}" with value 1 for i in 1..60
group Heap:
    size: int
groups heaps: Heap
setup:
    for i in 1..60: move first(stock) to new Heap(i) in heaps
"""
LONG = "a list has grown past the limit of 2,000,000 items"


def refusal(extra):
    """The message, and the text of the line that it names."""
    with pytest.raises(rulelang.PlayError) as caught:
        assert play(start(extra), "go").actions
    problem = caught.value.problem
    return problem.message, rules(extra).splitlines()[problem.line - 1]


def doubled(times):
    lets = (f"    let {x}{i + 1} = [{x}{i}, {x}{i}]\n" for i in range(times) for x in "ab")
    return f"action go:\n    let a0 = [n]\n    let b0 = [n]\n{''.join(lets)}"


def test_every_statement_has_a_row_in_the_table():
    assert all(isinstance(statement.does, ops.Deed) for statement in get_args(ir.Stmt))


@pytest.mark.parametrize(
    "line",
    [
        'if c.owner == me: say "mine"',
        "n = c.value",
        "n = count(c.zone)",
        "n = first(stock).owner.coins",
        "n = first(stock).heap.size",
        "move c to pile",
        "move stock to z",
        "draw 1 from z to pile",
        "shuffle z",
        "reveal stock to who",
        "who chooses x in 1..2",
        "eliminate who",
        "who.coins += 1",
        "n = count(left_of(who).hand)",
        "n = sum(xs)",
        "for x in xs: n += 1",
        "xs[1] = 2",
        "n = random(xs)",
        "repeat k times: n += 1",
        "n = count(1..k)",
    ],
)
def test_using_none_is_a_fault_of_that_line(line):
    extra = f"""{GROUPS}var c: Card or none = none
var z: zone or none = none
var who: player or none = none
var k: int or none = none
var xs: list of int or none = none
each player has:
    var coins = 0
action go:
    {line}
"""
    message, blamed = refusal(extra)

    assert "a value here is none" in message and blamed.strip() == line


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (f"{GROUPS}action go:\n    while n == 0:\n        move Card to pile\n        move pile to stock", "on and on"),
        (f"{GROUPS}action go:\n    while n == 0: move Card to me.hand", "on and on"),
        (f"{GROUPS}action go:\n    while n == 0: n = count(sorted(k in 1..100 by n - k)) - 100", "on and on"),
        (f"{GROUPS}action go: n = sum(n + f.size for a in heaps for b in heaps for c in heaps for d in heaps for e in heaps for f in heaps)", "on and on"),
        (doubled(17) + "    while a17 == b17: n = 0", "on and on"),
        (doubled(17) + "    while n == 0: n = count(distinct(a17)) - 1", "on and on"),
        (doubled(17) + '    while n == 0: say "{a17}"', "on and on"),
        ("var m: list of int or none = 1..9999\nvar k = 1..9999\naction go:\n    while m == k: n = 0", "on and on"),
        (doubled(40) + "    if a40 == b40: n = 1", LONG),
        ("var m = [[1]]\naction go:\n    repeat 999 times: m += [1..9999]", LONG),
        ("var m = [[1] for k in 1..999]\naction go:\n    for k in 1..999: m[k] = 1..9999", LONG),
        (f"{GROUPS}decision d\naction x(a in heaps, b in heaps, c in heaps) in d\naction go: me acts in d", "10,000 actions"),
        ("decision d\naction x(a in 1..6000) in d\naction y(a in 1..6000) in d\naction go: me acts in d", "10,000 actions"),
        ("action go: me may choose k in 1..10000", "10,000 actions"),
    ],
    ids=range(14),
)  # fmt: skip
def test_a_runaway_is_refused(extra, message):
    assert message in refusal(extra)[0]


@pytest.mark.parametrize(
    "extra",
    [
        "var m = [1]\naction go:\n    repeat 99 times: m = [m[1] * 10]",
        "var m = [1]\naction go:\n    repeat 99 times: m = [k + k for k in m]",
        "var m = [[1]]\naction go:\n    repeat 99 times: m[1] = [m[1][1] * 10]",
        "var m: int or none = 1\naction go:\n    repeat 99 times: m = m * 10",
        "action go:\n    repeat 99 times: n = first([n * 10 + 1])",
        "action go:\n    repeat 99 times: n += 999999999999999",
        "action go:\n    repeat 99 times: n = random([n * 10 + 1])",
        "action go:\n    repeat 99 times:\n        for k in [n * 10 + 1]: n = k",
        "action go:\n    repeat 99 times:\n        for k in n * 10 + 1..n * 10 + 1: n = k",
        "procedure p(k: int):\n    p(k * 10)\naction go: p(1)",
        f"{GROUPS}action go:\n    repeat 99 times: move Card to new Heap(last(heaps).size * 10) in heaps",
        'action go: say "{(n + 1) * 60000 * 60000 * 60000 * 60000}"',
        "action go: me chooses k in [(n + 1) * 60000 * 60000 * 60000 * 60000]",
    ],
    ids=range(13),
)
def test_a_number_is_bounded_wherever_it_is_kept(extra):
    assert "a number has grown past the limit of 1,000,000,000,000,000" in refusal(extra)[0]


def test_a_large_grid_is_within_the_limits():
    state = start("""
        var grid = [[0 for x in 1..120] for y in 1..120]
        action go:
            for y in 1..120:
                repeat 20 times: grid[y] = [y for x in 1..120]
    """)

    assert variables(state.apply("go"))["grid"][-1] == [120] * 120


def test_a_view_of_too_many_items_is_refused(monkeypatch):
    monkeypatch.setattr(rulelang.limits, "VIEW_ITEMS", 500)

    with pytest.raises(rulelang.PlayError, match="at most 500 items in all"):
        start("each player has:\n    var m = 1..300").view(0)


RECURSIONS = {
    "alone": "procedure f(k: int):\n    if k > 1: f(k - 1)\n    n += 1",
    "last": "procedure f(k: int):\n    n += 1\n    if k > 1: f(k - 1)",
    "in turn": "procedure f(k: int):\n    g(k)\n    n += 1\nprocedure g(k: int):\n    if k == 1: stop\n    f(k - 1)",
}


def with_frames_left(frames, function):
    def down(levels):
        return down(levels - 1) if levels else function()

    def room():
        try:
            return 1 + room()
        except RecursionError:
            return 0

    return down(room() - frames)


@pytest.mark.parametrize("frames", [500, 40])
@pytest.mark.parametrize("extra", RECURSIONS.values(), ids=RECURSIONS)
def test_recursion_has_one_limit_however_deep_the_caller_is(extra, frames):
    state, limit = (
        start(f"{extra}\naction go(k in [1000, 1001]): f(k)"),
        sys.getrecursionlimit(),
    )

    after = with_frames_left(frames, lambda: state.apply("go 1000"))
    with pytest.raises(rulelang.PlayError, match="the limit of 1,000 calls deep"):
        with_frames_left(frames, lambda: state.apply("go 1001"))

    assert variables(after)["n"] == 1000 and after.events(None)[-2].text == "n = 1000"
    assert sys.getrecursionlimit() == limit


def test_recursion_that_asks_at_each_level_has_no_limit():
    extra = "procedure f(k: int):\n    me chooses c in [1]\n    if k > 1: f(k - 1)\n    n += 1"

    assert (
        variables(play(start(f"{extra}\naction go: f(3000)"), "go", *["c 1"] * 3000))["n"] == 3000
    )


def test_a_deeply_nested_rule_is_compiled_when_little_of_the_stack_is_left():
    state = start("action go: n = n" + " - turns" * 35 + " + 1")

    assert variables(with_frames_left(14, lambda: state.apply("go")))["n"] == 1


@pytest.mark.parametrize("write", ["m[i] = 0", "m = m - [i] + [0]"])
def test_many_writes_to_a_long_list_are_told_in_linear_space(write):
    state = start(f"var m = 1..1000\naction go:\n    for i in 1..1000: {write}").apply("go")
    told = [event.text for event in state.events(0) if event.kind == "set"]

    assert len(told) < 25 and told[-1] == f"m = {[0] * 1000}"


def peak_memory(extra):
    tracemalloc.start()
    try:
        start(extra)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def triggers(n):
    return "".join(f'action a{i}(k{i} in 1..2)\ntrigger t{i} after each turn: say "{{n}} {i}"\n' for i in range(n))  # fmt: skip


def choices(n):
    asked = "".join(f"    me chooses c{i} in 1..2\n" for i in range(n))
    return f"action go:\n{asked}" + "".join(f"    n = n * 2 % 1009 + c{i}\n" for i in range(n))


@pytest.mark.parametrize(("text", "n"), [(triggers, 25), (choices, 70)])
def test_memory_grows_in_step_with_the_rules(text, n):
    start()

    assert peak_memory(text(4 * n)) < 5 * peak_memory(text(n))


def test_many_triggers_run_in_order_and_see_the_names_of_their_moment():
    hooks = "".join(f"trigger t{i} after each turn: n = n * 10 + {i} + k\n" for i in range(6))
    state = start(f"var k = 0\n{hooks}action a(k in [1])")

    assert [variables(state.apply(a))["n"] for a in ("a 1", "wait")] == [123456, 12345]


def test_many_choices_are_all_remembered():
    picks, total = [1 + i * i % 7 % 2 for i in range(70)], 0
    for pick in picks:
        total = total * 2 % 1009 + pick

    state = play(start(choices(70)), "go", *[f"c{i} {pick}" for i, pick in enumerate(picks)])

    assert variables(state)["n"] == total


@pytest.mark.parametrize(
    ("name", "kept"),
    [("number", ["about 10^5000"]), ("nested", "a list of 50,331,646 items"), ("actions", 12_500), ("moves", 20_000)],
)  # fmt: skip
def test_a_game_saved_past_a_limit_opens_in_format_1_alone(name, kept):
    text = (Path(__file__).parent / "loose" / f"{name}.json").read_text()
    state = rulelang.from_json(text)

    assert variables(state)["kept"] == kept
    assert name == "moves" or state.events(None)[0].text.startswith("p1: go")
    with pytest.raises(rulelang.RecordError, match=r"limit|10,000 actions|on and on"):
        rulelang.from_json(json.dumps({**json.loads(text), "version": 2}))


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_a_short_fuzz_finds_no_traceback_and_no_hang():
    command = [sys.executable, "-m", "tests.benchmarks.fuzz", "60"]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)

    assert done.returncode == 0 and "played" in done.stdout, done.stdout + done.stderr
