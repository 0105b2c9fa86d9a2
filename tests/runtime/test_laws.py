"""The laws that every state obeys, whatever the game."""

import copy
import os
import pickle
import subprocess
import sys

import pytest

import rulelang
from rulelang.runtime.journal import Picked
from rulelang.runtime.layout import FUEL
from tests.runtime.playing import GAMES, everything_seen, game, play, states

_PRINT_GAMES = """
import hashlib, rulelang
for name in ("monopoly_deal", "monopoly_card_game", "goofspiel", "hearts"):
    state = rulelang.load(name).start(seed=7)
    for number in range(20):
        state = state.apply(state.actions[number % len(state.actions)])
    end = state.resample(1, seed=2).playout(seed=3)
    text = end.to_json() + state.information_state(0) + end.view(1).to_json()
    print(hashlib.sha256(text.encode()).hexdigest())
"""


def test_one_seed_gives_one_game_under_any_hash_seed():
    def printed(hash_seed):
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
        command = [sys.executable, "-c", _PRINT_GAMES]
        return subprocess.run(command, env=environment, capture_output=True, check=True).stdout

    assert len(set(printed("1").split())) == 4
    assert printed("1") == printed("2")


def snapshot(state):
    return repr(state._slots[:FUEL] + state._slots[FUEL + 1 :]), state.actions, state.view(0)


@pytest.mark.parametrize("name", GAMES)
def test_old_states_never_change(name):
    run = states(name, 1, 100)[::5]
    before = [snapshot(state) for state in run]

    for state in run:
        for action in state.actions[:8]:
            state.apply(action)
        state.information_state(0)
        state.resample(0, seed=1)
    run[-1].playout(seed=1)

    assert [snapshot(state) for state in run] == before
    assert states(name, 1, 100)[::5] == run


@pytest.mark.parametrize("name", GAMES)
def test_an_action_and_its_text_do_the_same(name):
    for state in states(name, 2, 200)[::4]:
        assert len(set(map(str, state.actions))) == len(state.actions)
        for action in state.actions[-4:]:
            by_text = state.apply("".join(list(str(action))))
            assert by_text == state.apply(action)
            assert by_text.position == state.apply(action).position


@pytest.mark.parametrize("name", GAMES)
def test_a_state_survives_pickle_and_json(name):
    state = states(name, 3, 60)[-1]

    for twin in (pickle.loads(pickle.dumps(state)), rulelang.from_json(state.to_json())):
        assert twin == state
        assert hash(twin) == hash(state)
        assert twin.actions == state.actions
        assert twin.view(0) == state.view(0)
        assert twin.to_json() == state.to_json()
    assert copy.deepcopy(state) is state


def test_a_state_with_explicit_chance_survives_pickle_and_json():
    state = states("leduc_poker", 1, 2, "explicit")[-1]

    for twin in (pickle.loads(pickle.dumps(state)), rulelang.from_json(state.to_json())):
        assert twin == state
        assert twin.outcomes == state.outcomes != ()
        assert everything_seen(twin, 0) == everything_seen(state, 0)


def test_states_differ_with_their_seed_players_options_or_actions():
    rules = game("kuhn_poker")
    start = rules.start(2, seed=1)
    others = [rules.start(2, seed=2), rules.start(3, seed=1), start.apply("pass")]
    short, long = (rulelang.load("goofspiel", options={"highest_card": n}) for n in (3, 4))

    assert start == rules.start(2, seed=1)
    assert start not in [*others, rules.start(2, chance="explicit"), "start"]
    assert short.start(seed=1) != long.start(seed=1)


@pytest.mark.parametrize("name", GAMES)
def test_seeded_and_explicit_chance_play_the_same_game(name):
    run = states(name, 4, 100)
    twin = game(name).start(run[0].players, chance="explicit")
    for state in run:
        picks = [entry.text for entry in state._traced().step.entries if isinstance(entry, Picked)]
        twin = play(twin, *state.history[-1:], *picks)

        assert twin.actions == state.actions
        assert twin.view(state.player or 0) == state.view(state.player or 0)


@pytest.mark.parametrize("name", GAMES)
def test_the_odds_of_a_chance_step_add_up_to_one(name):
    for state in states(name, 1, 40, "explicit"):
        assert sum(odds for _, odds in state.outcomes) == state.is_chance
        assert (state.player is None) == (state.is_chance or state.is_over)


def test_a_long_game_is_compared_hashed_and_told_without_recursion():
    rules = rulelang.loads(
        'game "Long"\nplayers 2\nturn: me acts\naction wait\nending done:\n    when turns == 5000\n'
    )

    one, other = (rules.start(seed=1).playout(seed=1) for _ in range(2))

    assert {one} == {other} == {pickle.loads(pickle.dumps(one))}
    assert one.information_state(0).count("wait\n") == 5000
