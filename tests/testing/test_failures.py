"""A failure is short, is told in words, and can be played again."""

import pytest

import rulelang
from rulelang import testing
from rulelang.testing.scenarios import run_scenarios
from tests import small

DIG = "action dig: draw 1 from stock to me.hand\n"
NO_RUBY = DIG + 'invariant no_ruby: all("Ruby" not in p.hand for p in players)\n'


def failure_of(extra, **arguments):
    return testing.check(rulelang.loads(small.rules(extra)), games=300, **arguments).failure


def test_a_failure_reads_as_the_fault_the_game_and_a_scenario():
    failure = failure_of(NO_RUBY)

    assert (
        str(failure).replace(f", shrunk from {failure.decisions_found}", "")
        == """\
<text>:3:24: invariant 'no_ruby' does not hold: p is p1; p.hand is [Ruby]
    invariant no_ruby: all("Ruby" not in p.hand for p in players)
                           ^^^^^^^^^^^^^^^^^^^^

The game (2 players; 1 decision):

  p1's turn
   1. p1: dig
        "Ruby" from stock to p1's hand
  p2's turn

To keep it as a test, paste this into the rules:

scenario "no ruby holds":
    players 2
    when p1 dig
    chance "Ruby"
    then all("Ruby" not in p.hand for p in players)"""
    )
    assert failure.invariant == "no_ruby"
    assert failure.values == (("p", "p1"), ("p.hand", "[Ruby]"))


@pytest.mark.parametrize("seed", range(3))
def test_dice_are_shrunk_too(seed):
    failure = failure_of("action roll: n += random(1..6)\ninvariant low: n < 12", seed=seed)

    assert failure.steps == ("roll", "chance 6", "roll", "chance 6")


def test_without_time_to_shrink_the_game_is_as_it_was_found():
    failure = failure_of("action roll: n += random(1..6)\ninvariant low: n < 12", shrink_seconds=0)

    assert failure.decisions == failure.decisions_found > 2


@pytest.mark.parametrize(
    "extra",
    [
        NO_RUBY,
        NO_RUBY + r'set "Ruby".name = "Red, \"fine\" # stone"',
        NO_RUBY + 'set "Ruby".name = "7"\naction roll: n = random(6..7)',
        DIG + "invariant light after dig: count(me.hand) < 2",
        DIG
        + "option x = a in [a, b]\ninvariant fine: x == a or count(seats) < 3 or p3.hand is empty",
        "setup: draw 2 from stock to pile\ninvariant plain: Gem not in pile",
        "setup: n = 1 / n",
        "action roll: n = 6 / (random(-2..2) + 2)",
        "action pour: move stock to random(players).hand\ninvariant poor: p2.hand is empty",
        'action greet(words in ["o", "a, b"]): n += 1 if words == "o" else 2\ninvariant up: n < 2',
        "action say_so(x in [true, false], y in -2..0): n = y if x else 0\ninvariant up: n > -2",
        "turn:\n    me acts\n    if turns == 3: me chooses card in me.hand",
        "turn:\n    me acts\n    while turns == 1: me acts",
        "scores 2 to 3",
    ],
)
def test_the_pasted_scenario_fails_in_the_same_way(extra):
    failure = failure_of(extra)

    (result,) = run_scenarios(rulelang.loads(f"{small.rules(extra)}\n{failure.scenario}"))

    assert result.problem.message == failure.problem.message
    assert result.problem.line == failure.problem.line


def test_the_pasted_scenario_passes_once_the_rule_is_mended():
    claim = "\ninvariant low: n <= 6"
    failure = failure_of("action roll: n += random(1..6)" + claim)
    mended = small.rules("action roll: n = random(1..6)" + claim)

    (result,) = run_scenarios(rulelang.loads(f"{mended}\n{failure.scenario}"))

    assert result.problem is None


def test_a_second_pasted_scenario_gets_a_name_of_its_own():
    first = failure_of(NO_RUBY).scenario

    assert failure_of(NO_RUBY + first).scenario.startswith('scenario "no ruby holds (2)":')


def test_the_state_of_a_failure_can_be_saved_and_opened():
    failure = failure_of(NO_RUBY)

    opened = rulelang.from_json(failure.state.to_json())

    assert opened.history == failure.steps
    assert opened.world.p1.hand == ["Ruby"]


def test_any_state_that_fails_a_test_can_be_shrunk():
    def no_ruby(state):
        return "Ruby" not in state.world.p1.hand

    state = small.play(small.start("action dig: draw 1 from stock to p1.hand"), *["dig"] * 6)

    failure = testing.shrink(state, no_ruby)

    assert failure.steps == ("dig", 'chance "Ruby"')
    assert failure.decisions_found == 6
    with pytest.raises(rulelang.UsageError, match="nothing to shrink"):
        testing.shrink(small.start(), no_ruby)
    with pytest.raises(rulelang.UsageError, match="takes a state"):
        testing.shrink(None, no_ruby)
