"""Any rules file is a PettingZoo AEC environment."""

import copy
import hashlib
import operator
import pickle
import random
import subprocess
import sys

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import rulelang
from rulelang.adapters.pettingzoo import env
from tests.adapters.test_choices import COPIES
from tests.runtime.playing import GAMES, game, loaded, short_game

TRAINING = {"relative": True, "scaled": True, "compact": True}


# PettingZoo gives these two for any observation with a mask, unless it knows the game by name.
@pytest.mark.filterwarnings("ignore:Observation is not a NumPy array")
@pytest.mark.filterwarnings("ignore:Observation space for each agent probably should be")
@pytest.mark.parametrize("settings", [{}, TRAINING], ids=["plain", "training"])
@pytest.mark.parametrize("name", GAMES)
def test_pettingzoos_own_tests_pass(name, settings):
    table = env(short_game(name), **settings)

    api_test(table, num_cycles=40)
    seed_test(lambda: env(short_game(name), **settings), num_cycles=20)
    assert table.state_space.contains(table.state())


def digest_of_play(name, players):
    table, digest, pick = env(name, players), hashlib.sha256(), random.Random(0).random
    space = table.observation_space("player_0")["observation"]
    digest.update(repr((space.low.tolist(), space.high.tolist(), table.observation_parts)).encode())
    table.reset(seed=1)
    for agent in table.agent_iter(200):
        observation, *rest = table.last()
        legal = np.flatnonzero(observation["action_mask"].view(bool)).tolist()
        digest.update(repr((agent, legal, rest)).encode())
        digest.update(table.observe("player_1")["observation"].astype("<f4").tobytes())
        table.step(legal[int(pick() * len(legal))] if legal else None)
    return digest.hexdigest()[:12]


@pytest.mark.parametrize(
    ("name", "players", "digest"),
    [
        ("monopoly_deal", 4, "137df71e4470"),
        ("monopoly", 3, "59a5079546f7"),
        ("goofspiel", 2, "9af365e489ac"),
        ("crazy_eights", 5, "d6d0ed2b4dd3"),
    ],
)
def test_the_defaults_give_the_arrays_of_the_first_release(name, players, digest):
    assert digest_of_play(name, players) == digest


def test_only_the_agent_that_skips_a_look_alike_can_tell():
    table = env(loaded(COPIES), compact=True)
    table.reset(seed=1)
    before = [table.observe(agent)["observation"] for agent in table.agents]

    table.step(len(table.action_texts) - 1)

    after = [table.observe(agent)["observation"] for agent in table.agents]
    assert [(one != other).sum() for one, other in zip(before, after, strict=True)] == [1, 0, 0]
    table.step(table.action_texts.index('spend "X"'))
    assert table.game_state.history == ('spend "X" (2)',)
    assert not table.last()[0]["observation"][table.observation_parts["look_alike"]].any()


def test_the_order_of_calls_is_still_enforced():
    table = env("kuhn_poker")

    for early in (table.last, lambda: table.agents, lambda: table.step(0), table.state):
        with pytest.raises((AttributeError, AssertionError), match="reset"):
            early()
    table.reset()
    with pytest.raises(AssertionError, match="need to call step"):
        list(table.agent_iter(2))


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
    "settings",
    [
        {"players": 9},
        {"max_decisions": 0},
        {"look_alikes": "2"},
        {"render_mode": "rgb"},
        {"compact": 1},
    ],
)
def test_a_wrong_setting_is_a_usage_error(settings):
    with pytest.raises(rulelang.UsageError):
        env("kuhn_poker", **settings)


@pytest.mark.parametrize("extra", ["pettingzoo", "openspiel"])
def test_a_missing_extra_is_named(extra):
    code = f"import sys; sys.modules['numpy'] = None; import rulelang.adapters.{extra}"

    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)

    assert f'pip install ".[{extra}]"' in result.stderr
