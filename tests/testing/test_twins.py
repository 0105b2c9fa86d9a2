"""A seed gives the same search whether its inner loops, and the rules, run in C or in Python."""

import gc
import random

import pytest

import rulelang
from rulelang import engine, native
from rulelang.testing import walks
from rulelang.testing.archive import Moment, Shelf, Spot
from rulelang.testing.census import Census, Role, take_marks
from rulelang.testing.coverage import Tally
from rulelang.testing.scenarios import run_scenarios
from rulelang.testing.search import Search
from tests import small

needs_c = pytest.mark.skipif(not native.is_chosen(), reason="the native back end is not in use")
HOUSE_RULE = """
variant "Tips" extends {base}
each player has:
    var tips = 0
trigger tip after turn:
    if {test}: me.tips += 1
invariant modest: all(p.tips < 100000 for p in seats)
"""
RULES = {
    "dice and cards": HOUSE_RULE.format(base="monopoly", test='"Chest Jail Card" in me.jail_cards'),
    "a deal": HOUSE_RULE.format(base="crazy_eights", test="count(me.hand) > 8"),
    # The interpreter gives up on so deep a recursion, and the game goes on in Python.
    "both at once": small.rules("""
        define down(k: int) = 0 if k == 0 else 1 + down(k - 1)
        action dive(x in 1..3): n = down(200 * x + turns)
        """),
}


def games_played(rules, monkeypatch):
    games, play = [], walks.Walk.play

    def noted(walk, *arguments, **named):
        state = play(walk, *arguments, **named)
        games.append((list(map(str, walk.actions)), walk.reached))
        return state

    with monkeypatch.context() as patch:
        patch.setattr(walks.Walk, "play", noted)
        game = rulelang.loads(rules)
        tally = Tally(game)
        scenarios = [] if "monopoly" in rules else run_scenarios(game, tally=tally)
        starts = [each.state for each in scenarios if not each.problem]
        search = Search(
            game, players=game.players[-1], tally=tally, starts=starts, most_varied=1, saves=0
        )
        assert search.run(60 if "monopoly" in rules else 150) is None
    return games, search.steps, search.tally.result().totals


@needs_c
@pytest.mark.parametrize("name", RULES)
def test_both_back_ends_play_the_same_games(name, monkeypatch):
    in_c = games_played(RULES[name], monkeypatch)
    monkeypatch.setenv("RULELANG_BACKEND", "python")

    assert engine.fastest(Census) is Census
    assert games_played(RULES[name], monkeypatch) == in_c


@pytest.mark.parametrize("take", [take_marks, engine.fastest(take_marks)])
def test_marks_from_both_back_ends_are_taken_together(take):
    marks, unmarked, numbers = bytearray([0, 1] + [0] * 8 + [1]), {1, 4}, tuple(range(50, 61))

    assert take(marks, unmarked, numbers) == (51, 54, 60)
    assert take(marks, unmarked, numbers) == ()


@pytest.mark.parametrize("kind", [Census, engine.fastest(Census)])
def test_a_census_counts_a_thing_once_in_a_game_and_tires_of_it(kind):
    census = kind(lambda: 0.5)
    census.add_point(0)
    census.add_point(Role.WATCHED)

    news = [census.take_in(["go", "go"], [(0, 1), (0,)], [], [], 0) for _ in range(20)]

    (_, (plain, watched), _), *others = news[0]
    assert (others, news[-1]) == ([], [(0, [watched], [])])
    assert (census.visits(plain), census.hits(0)) == (20, 40)


@needs_c
def test_the_census_in_c_refuses_a_point_that_it_lacks():
    with pytest.raises(IndexError, match="no such point"):
        engine.fastest(Census)(random.random).take_in(["go"], [(0,)], [], [], 0)


def test_a_shelf_draws_by_the_weights_of_now_and_not_of_before():
    census, rng = Census(random.random), random.Random(0)
    shelf = Shelf(census, rng)
    for thing in (0, 1):
        census.visit(thing)
        shelf.add(Spot(Moment(None, None, depth=thing), (), None), {thing: 1.0})
    for _ in range(100_000):
        census.visit(0)

    assert {shelf.draw().moment.depth for _ in range(50)} == {1}


def test_a_search_leaves_the_collector_of_cycles_on():
    Search(rulelang.loads(small.rules())).run(5)

    assert gc.isenabled()
