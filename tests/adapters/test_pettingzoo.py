"""Any rules file is a PettingZoo AEC environment."""

import copy
import operator
import pickle
import subprocess
import sys

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import rulelang
from rulelang.adapters.pettingzoo import env
from tests.runtime.playing import GAMES, game, short_game


# PettingZoo gives these two for any observation with a mask, unless it knows the game by name.
@pytest.mark.filterwarnings("ignore:Observation is not a NumPy array")
@pytest.mark.filterwarnings("ignore:Observation space for each agent probably should be")
@pytest.mark.parametrize("name", GAMES)
def test_pettingzoos_own_tests_pass(name):
    api_test(env(short_game(name)), num_cycles=40)
    seed_test(lambda: env(short_game(name)), num_cycles=20)


def started(name, seed=1, **settings):
    table = env(game(name), **settings)
    table.reset(seed=seed)
    return table


def test_the_mask_is_the_legal_actions_and_the_rewards_are_the_scores():
    table, paid = started("crazy_eights"), {}
    for agent in table.agent_iter():
        observation, reward, is_over, _, _ = table.last()
        legal = np.flatnonzero(observation["action_mask"])
        assert {table.action_texts[n] for n in legal} == set(table.game_state.actions)
        paid[agent] = paid.get(agent, 0) + reward
        table.step(None if is_over else legal[0])

    assert [paid[agent] for agent in table.possible_agents] == list(table.game_state.scores)
    assert any(paid.values())


def test_only_the_agent_to_decide_has_actions():
    table = started("kuhn_poker")

    assert table.observe("player_0")["action_mask"].all()
    assert not table.observe("player_1")["action_mask"].any()


def test_a_seed_gives_that_seeds_game_and_fixes_the_games_after_it():
    one, other = started("hearts", 5), started("hearts", 5)
    first = one.game_state
    one.reset()
    other.reset()

    assert first == game("hearts").start(seed=5)
    assert first != one.game_state == other.game_state


@pytest.mark.parametrize("action", [0, -1, 3, 1.0, None, "call"])
def test_an_illegal_action_is_refused_and_changes_nothing(action):
    table = started("leduc_poker")
    before = table.game_state

    with pytest.raises(rulelang.IllegalAction, match=r"a bet to answer|numbered 0 to 2"):
        table.step(action)
    assert table.game_state is before


def test_an_episode_is_truncated_after_max_decisions():
    table, endings = started("tic_tac_toe", max_decisions=3), []
    for _ in table.agent_iter():
        observation, _, *ending, _ = table.last()
        endings.append(tuple(ending))
        table.step(None if any(ending) else observation["action_mask"].argmax())

    assert endings == [(False, False)] * 3 + [(False, True)] * 2


def test_a_copy_plays_on_by_itself():
    table = started("leduc_poker", render_mode="ansi")

    for twin in (copy.deepcopy(table), pickle.loads(pickle.dumps(table))):
        twin.step(1)
        assert twin.render().startswith("p1: call")
        assert twin.observe("player_1")["observation"][twin.observation_parts["seat"]][1] == 1
    assert table.game_state.history == ()


def test_copies_deal_different_games_unless_a_seed_was_given():
    def next_hands(table):
        twins = [pickle.loads(pickle.dumps(table)) for _ in range(2)]
        for twin in twins:
            twin.reset()
        return [twin.observe("player_0")["observation"].tolist() for twin in twins]

    table = env("hearts")
    assert operator.ne(*next_hands(table))
    table.reset()
    assert operator.ne(*next_hands(table))
    table.reset(seed=1)
    assert operator.eq(*next_hands(table))


@pytest.mark.parametrize(
    "settings", [{"players": 9}, {"max_decisions": 0}, {"look_alikes": "2"}, {"render_mode": "rgb"}]
)
def test_a_wrong_setting_is_a_usage_error(settings):
    with pytest.raises(rulelang.UsageError):
        env("kuhn_poker", **settings)


@pytest.mark.parametrize("extra", ["pettingzoo", "openspiel"])
def test_a_missing_extra_is_named(extra):
    code = f"import sys; sys.modules['numpy'] = None; import rulelang.adapters.{extra}"

    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)

    assert f'pip install ".[{extra}]"' in result.stderr
