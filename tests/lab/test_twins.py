"""The lab's inner loops give the same in C as in Python."""

import pytest

import rulelang
from rulelang import engine
from rulelang.lab import simulate
from rulelang.lab.lookahead import chance_outcome
from rulelang.lab.planner import traits_of
from rulelang.lab.ranking import play_on, ranked
from tests import small
from tests.lab.games import FAULTY, bundled, game

pytestmark = pytest.mark.skipif(
    bundled("kuhn_poker").start().backend != "native", reason="the interpreter is not in use"
)


@pytest.fixture
def both_ways(monkeypatch):
    def results(function, *arguments, **keywords):
        native = function(*arguments, **keywords)
        with monkeypatch.context() as patch:
            patch.setattr(engine, "native_module", lambda state: None)
            return native, function(*arguments, **keywords)

    return results


@pytest.mark.parametrize(
    ("name", "players", "chance", "steps"),
    [
        ("monopoly_deal", 3, "seeded", 90),
        ("monopoly_by_the_book", 3, "seeded", 45),
        ("monopoly_short", 2, "explicit", 40),
        ("goofspiel", 2, "seeded", 6),
    ],
)
def test_actions_are_ranked_and_played_on_alike(both_ways, name, players, chance, steps):
    seed = 4 if chance == "seeded" else None
    state = rulelang.load(name).start(players, seed=seed, chance=chance)
    traits, generator, plan = traits_of(state), engine.Generator(1), ()
    for step in range(steps):
        if state.is_over:
            break
        if state.is_chance:
            state = state.apply(chance_outcome(state, generator))
            continue

        def deals(number, state=state):
            return state.resample(state.player, seed=number)

        native, python = both_ways(ranked, traits, state, plan, deals, 50, step)
        assert native == python
        # Not always the best, so that auctions and odd trades come up.
        action, plan = native[min(len(native) - 1, step % 3 == 0)]
        if step % 5 == 0:
            native, python = both_ways(play_on, traits, state, action, plan, 2, step)
            assert native == python
        state = state.apply(action)


@pytest.mark.parametrize(
    ("name", "most"), [("monopoly_deal", 250), ("monopoly_short", 10**30), ("goofspiel", 24)]
)
def test_games_between_random_bots_are_the_same(both_ways, name, most):
    native, python = both_ways(simulate, bundled(name), games=6, seed=1, max_decisions=most)

    assert native.games > 0
    assert native.to_json() == python.to_json()


@pytest.mark.parametrize(
    "work",
    [
        "n += down(900 + k)",
        "xs = (i + n for i in 1..5000)",
    ],
    ids=["too deep", "too long to keep"],
)
def test_a_step_that_the_interpreter_gives_up_is_played_on_alike(both_ways, work):
    state = small.start(f"""
        var xs = [0]
        define down(k: int) = 0 if k == 0 else 1 + down(k - 1)
        measure standing(p: player) = n + count(xs)
        action toil:
            me chooses k in 1..3
            n += k
            {work}
        """)

    native, python = both_ways(play_on, traits_of(state), state, state.actions[0], (), 4, 1)

    assert native == python and "toil" in native[0].history


def test_a_rule_that_fails_is_reported_alike(both_ways):
    for bot in "random", "greedy":
        rules = game(FAULTY + "    measure standing(p: player) = 6 / (3 - n)\n")
        native, python = both_ways(simulate, rules, games=20, seed=1, bots=bot)

        assert native.failed > 0
        assert native.to_json() == python.to_json()
