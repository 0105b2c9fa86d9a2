"""What the search finds, with claims and without."""

import pytest

import rulelang
from rulelang import testing
from rulelang.testing import checks
from tests import small

NO_ENDING = small.HEAD + small.TURN + "ending never:\n    when n > 0\n"


def check(extra, games=200, **arguments):
    return testing.check(rulelang.loads(small.rules(extra)), games=games, **arguments)


def test_sound_rules_pass_at_every_size_and_option_value():
    report = check("option loud = false\noption size = 2 in 1..9\ninvariant calm: n == 0")

    assert report.passed
    assert (report.games, report.tables, report.invariants) == (200, 5, ("calm",))
    assert "no failure, with 1 invariant, in 200 games at 5 tables of 2 to 3" in str(report)
    assert "players (seed 0)" in str(report)


def test_a_seed_always_gives_the_same_search():
    extra = "action add(x in 1..9): n += x\ninvariant never_31: n != 31"

    first, again, other = (check(extra, seed=seed, shrink_seconds=0) for seed in (1, 1, 2))

    assert first.failure.steps == again.failure.steps != other.failure.steps


def test_a_fault_at_one_table_size_is_found_unless_another_is_asked_for():
    extra = "invariant cosy: count(seats) < 3"

    assert check(extra).failure.players == 3
    assert check(extra, players=2).passed


@pytest.mark.parametrize(
    ("option", "wrong", "value"),
    [
        ("false", "true", True),
        ("red in [red, green, blue]", "blue", "blue"),
        ("5 in 1..90", "90", 90),
        ("5 in 1..90 or none", "none", None),
    ],
)
def test_a_fault_under_one_option_value_is_found_with_the_others_left_alone(option, wrong, value):
    report = check(f"option other = true\noption x = {option}\ninvariant fine: x != {wrong}")

    assert report.failure.options == {"x": value}


def test_rules_that_do_not_compile_under_some_option_fail():
    extra = 'option x = 1 in 0..2\ndeck more in stock:\n    (x - 1) x Coin "Mite" with value 0'

    failure = check(extra).failure

    assert failure.problem.message == "a number of cards cannot be below 0"
    assert (failure.options, failure.state) == ({"x": 0}, None)


def test_an_option_that_the_caller_set_is_not_varied():
    text = small.rules("option x = false\ninvariant fine: not x")

    assert testing.check(rulelang.loads(text, options={"x": False}), games=50).passed


def test_options_near_an_unreached_line_are_tried_first():
    others = "".join(f"option other_{number} = false\n" for number in range(12))
    extra = f"{others}option x = false\naction leap:\n    require x\n    n = 1 / n"

    for seed in range(3):
        assert check(extra, seed=seed, games=3_000, players=2, shrink_seconds=0).tables == 2


def test_rare_steps_build_on_each_other():
    """Uniform play opens this lock in about one game of 13 million."""
    extra = """
    action dial(x in 1..30): n = n + 1 if x == 7 + 3 * n else 0
    invariant locked: n < 5
    """

    steps = check(extra, games=None).failure.steps

    assert [step for step in steps if step != "wait"] == [f"dial {7 + 3 * n}" for n in range(5)]


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("action divide: n = 1 / n", "this divides by zero"),
        ("action peek: n = top(pile).value", "there is nothing here"),
        (
            "turn:\n    me acts\n    if turns == 3: me chooses card in me.hand",
            "p2 has no legal action",
        ),
        ("turn:\n    while n == 0: me acts", "this turn never ends"),
        ("scores 2 to 3", "are outside these bounds"),
        ("longest game 4 decisions", "longer than this"),
        ("measure ratio = 1 / n", "this divides by zero"),
    ],
)
def test_what_every_game_must_do_is_checked_unasked(extra, message):
    assert message in check(extra).failure.problem.message


def test_a_game_that_cannot_end_fails():
    failure = testing.check(rulelang.loads(NO_ENDING), games=1).failure

    assert "the game does not end" in failure.problem.message
    assert not failure.scenario
    assert len(failure.story.splitlines()) <= 201


def test_a_long_game_with_its_limit_off_is_inconclusive():
    limit = "option limit = 6 in 1..9 or none\nending time:\n    when turns == limit\n"

    report = testing.check(rulelang.loads(NO_ENDING + limit, options={"limit": None}), games=2)

    assert report.passed
    assert report.inconclusive == 1
    assert "Inconclusive: 1 long game" in str(report)


def test_a_save_that_opens_as_another_game_fails(monkeypatch):
    monkeypatch.setattr(checks, "from_json", lambda text: small.start())

    assert "does not survive being saved" in check("").failure.problem.message


def test_a_property_in_python_fails_by_asserting_or_by_returning_false():
    def asserts(state):
        assert len(state.world.p1.hand) < 2, "too many"

    def returns(state):
        return len(state.world.p1.hand) < 2

    for test in (asserts, returns):
        failure = check("action dig: draw 1 from stock to p1.hand", properties=[test]).failure
        assert failure.problem.message.startswith(f"property '{test.__name__}' does not hold")
        assert failure.decisions == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"game": "kuhn_poker"}, "a game from rulelang.load"),
        ({"games": -1}, "the number of games"),
        ({"players": 9}, "not 9"),
        ({"seed": "x"}, "a seed is a whole number"),
        ({"properties": len}, "a list of functions"),
        ({"properties": [True]}, "a function of a state"),
        ({"shrink_seconds": "long"}, "0 or more seconds"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(rulelang.UsageError, match=message):
        testing.check(**{"game": rulelang.loads(small.rules()), **arguments})
