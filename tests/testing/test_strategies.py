"""The Hypothesis strategies and the state machine, which must get to the late game."""

import pytest
from hypothesis import Phase, given, settings
from hypothesis.stateful import invariant, run_state_machine_as_test

import rulelang
from rulelang import testing
from tests import small

DEAL = rulelang.load("monopoly_deal")
OPTIONS = """
option loud = false
option size = 2 in 1..9 or none
option set_by_caller = 1 in 1..9
require room_to_shout: not loud or count(seats) == 3
"""
SMALL = rulelang.loads(small.rules(OPTIONS), options={"set_by_caller": 4})
SETTINGS = settings(
    deadline=None, database=None, derandomize=True, phases=[Phase.generate, Phase.shrink]
)


def examples(strategy, count):
    drawn = []

    @settings(SETTINGS, max_examples=count)
    @given(strategy)
    def collect(value):
        drawn.append(value)

    collect()
    return drawn


def test_states_come_from_the_whole_course_of_a_game():
    states = examples(testing.states(DEAL, players=3), 100)
    piles = [pile for state in states for p in state.world.players for pile in p.piles]

    assert any(not state.history for state in states)
    assert sum(len(state.history) > 100 for state in states) > 20
    assert any("House" in pile for pile in piles)
    assert {state.players for state in states} == {3}


def test_games_are_whole_and_can_be_saved():
    games = examples(testing.games(DEAL, players=2), 10)

    assert all(state.is_over for state in games)
    assert "victory" in {state.ending for state in games}
    assert rulelang.from_json(games[-1].to_json()) == games[-1]


def test_options_leave_alone_what_the_caller_set():
    drawn = examples(testing.options(SMALL), 30)

    assert drawn[0] == {}
    assert {name for values in drawn for name in values} == {"loud", "size"}
    assert None in {values.get("size", 2) for values in drawn}


def test_drawn_options_and_table_sizes_suit_each_other():
    states = examples(testing.states(SMALL, options=testing.options(SMALL)), 40)
    tables = {(state.game.options["loud"], state.players) for state in states}

    assert tables == {(False, 2), (False, 3), (True, 3)}
    assert {s.players for s in examples(testing.games(SMALL, options={"loud": True}), 5)} == {3}


def test_a_failing_property_shrinks_toward_the_opening_and_names_its_game():
    @SETTINGS
    @given(testing.states(SMALL))
    def early(state):
        assert state.turns < 3

    with pytest.raises(AssertionError) as failed:
        early()

    assert (
        "The game: 2 players, seed 0, set_by_caller = 4. Its last actions: wait, wait, wait"
        in failed.value.__notes__
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"game": "hearts"}, "a game from rulelang.load"),
        ({"players": 7}, "not 7"),
        ({"options": {"lod": True}}, "did you mean 'loud'"),
        ({"options": ["loud"]}, "options is a dictionary"),
        ({"players": 2, "options": {"loud": True}}, "room to shout"),
    ],
)
def test_bad_arguments_are_refused_at_once(arguments, message):
    for strategy in (testing.states, testing.games):
        with pytest.raises(rulelang.UsageError, match=message):
            strategy(**{"game": SMALL, **arguments})


def test_the_machine_gets_to_the_end_and_shows_every_action():
    ended = []

    class Machine(testing.GameMachine):
        game, players = DEAL, 2

        def after_action(self, before, action, after):
            assert before.apply(action) == after
            ended.append(after.is_over)

    run_state_machine_as_test(Machine, settings=settings(SETTINGS, max_examples=10))

    assert any(ended)


def test_the_machine_checks_invariants_in_python_and_in_the_rules():
    class InPython(testing.GameMachine):
        game = SMALL

        @invariant()
        def never_over(self):
            assert not self.state.is_over

    class InRules(testing.GameMachine):
        game = rulelang.loads(small.rules("invariant early: turns < 2"))

    quick = settings(SETTINGS, phases=[Phase.generate])
    with pytest.raises(AssertionError):
        run_state_machine_as_test(InPython, settings=quick)
    with pytest.raises(rulelang.PlayError, match="invariant 'early' does not hold"):
        run_state_machine_as_test(InRules, settings=quick)
    with pytest.raises(rulelang.UsageError, match="takes a game from"):
        run_state_machine_as_test(testing.GameMachine, settings=quick)


LATE = 'scenario "late":\n    players 2\n    given n = 40, turns = 3\n    then n == 40\n'


def test_the_strategies_start_from_a_scenario():
    game = rulelang.loads(small.rules(OPTIONS + LATE))

    states = examples(testing.states(game, scenario="late", options=testing.options(game)), 20)
    ends = examples(testing.games(game, scenario="late", options={"size": 7}), 3)

    assert {(state.players, state.world.n) for state in states} == {(2, 40)}
    assert len({state.game.options["size"] for state in states}) > 1
    assert not any(state.game.options["loud"] for state in states)
    assert {(len(end.history), end.game.options["size"]) for end in ends} == {(3, 7)}
    with pytest.raises(rulelang.UsageError, match="did you mean 'late'"):
        testing.states(game, scenario="lat")
    with pytest.raises(rulelang.UsageError, match="is for 2 players"):
        testing.games(game, players=3, scenario="late")


def test_the_machine_starts_from_a_scenario_and_checks_the_invariants():
    class Late(testing.GameMachine):
        game = rulelang.loads(small.rules(LATE + "invariant poor: n < 40 or turns < 5"))
        scenario = "late"

    with pytest.raises(rulelang.PlayError, match="invariant 'poor' does not hold: n is 40"):
        run_state_machine_as_test(Late, settings=settings(SETTINGS, phases=[Phase.generate]))
