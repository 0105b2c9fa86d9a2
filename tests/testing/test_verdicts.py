"""What a test may not pass over, and what its failure must show."""

import functools

import numpy
import pytest

import rulelang
from rulelang import testing
from rulelang.testing.search import Search
from tests import small


def game(extra=""):
    return rulelang.loads(small.rules(extra).replace("players 2 to 3", "players 2 to 5"))


@pytest.mark.parametrize("games", [1, 5, 12])
def test_every_table_size_gets_a_game(games):
    report = testing.check(game("invariant few: count(seats) < 5"), games=games, shrink_seconds=0)

    assert report.failure.players == 5


def test_the_report_names_the_sizes():
    report = testing.check(game(), games=5)

    assert (report.passed, report.games, report.sizes) == (True, 5, (2, 3, 4, 5))
    assert "in 5 games at 4 tables of 2 to 5 players" in str(report)
    assert testing.check(game(), games=0).sizes == ()
    assert testing.check(game(), games=1, players=3).sizes == (3,)


def test_running_out_of_steps_skips_no_size():
    assert Search(game("invariant few: count(seats) < 5")).run(steps=1).table.players == 5


@functools.cache
def plain():
    return rulelang.loads(small.rules())


def failure_of(test):
    return testing.check(plain(), games=1, players=2, properties=[test], shrink_seconds=0).failure


@pytest.mark.parametrize("result", [False, numpy.False_, 0, 0.0, "", []])
def test_a_property_fails_with_anything_false(result):
    def answer(state):
        return result

    problem = failure_of(answer).problem

    assert (problem.file, problem.line) == (__file__, answer.__code__.co_firstlineno)
    assert problem.message.startswith("property 'answer' does not hold")


@pytest.mark.parametrize("result", [None, True, numpy.True_, 1])
def test_a_property_passes_with_none_or_anything_true(result):
    assert failure_of(lambda state: result) is None


def test_a_failed_assertion_is_shown_at_its_line():
    def early(state, most):
        assert state.turns >= 0
        numpy.testing.assert_array_less(state.turns, most)

    told = str(failure_of(functools.partial(early, most=2)))

    assert told.startswith(f"{__file__}:{early.__code__.co_firstlineno + 2}:9: property 'early'")
    assert "\n    numpy.testing.assert_array_less(state.turns, most)\n" in told


def test_a_property_with_no_one_answer_is_refused():
    with pytest.raises(rulelang.UsageError, match="neither true nor false"):
        failure_of(lambda state: numpy.array([False, False]))


VALUES = """
var yes = true
var no = false
var best: Card or none = none
var spot: zone or none = none
define is_big(x: int) = x > 9
action pick(k in 1..20)
"""


@pytest.mark.parametrize(
    ("test", "shown"),
    [
        ("yes and no", "no is false"),
        ("not yes", "yes is true"),
        ("no or n > 0", "no is false; n is 0"),
        ("not (yes and n == 0)", "yes is true; n is 0"),
        ("(yes and n == 1) or no", "yes is true; n is 0; no is false"),
        ("yes == no", "yes is true; no is false"),
        ("is_big(n + 2)", "n + 2 is 2"),
        ("spot is not none", "spot is none"),
        # What the test skipped is shown only if working it out cannot fail.
        ("(no and 1 / n == 1) or no", "no is false"),
        ("not (best is none or best.value > n)", "best is none; n is 0"),
    ],
)
def test_a_failed_claim_shows_its_values(test, shown):
    rules = game(f'{VALUES}scenario "s":\n    then {test}')
    strict = game(f"{VALUES}invariant always: {test}")

    then = testing.check(rules, games=0).scenarios["s"]
    invariant = testing.check(strict, games=1, shrink_seconds=0).failure.problem

    assert then.message == f"this 'then' does not hold: {shown}"
    assert invariant.message == f"invariant 'always' does not hold: {shown}"


def test_a_long_list_of_actions_says_how_many_more():
    rules = game(f'{VALUES}scenario "s":\n    when p2 wait\n    then yes')

    assert testing.check(rules, games=0).scenarios["s"].message.endswith("pick 8 and 13 more")
