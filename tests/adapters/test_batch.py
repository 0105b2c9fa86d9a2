"""A batch steps many games as the PettingZoo environment steps one."""

import copy
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import rulelang
from rulelang.adapters.batch import Batch
from rulelang.adapters.pettingzoo import env
from tests.adapters.test_choices import COPIES
from tests.runtime.playing import GAMES, TABLE, game, loaded, short_game

TRAINING = {"relative": True, "scaled": True, "compact": True}


def any_legal(step, generator):
    return np.array([generator.choice(np.flatnonzero(mask)) for mask in step.masks])


@pytest.mark.parametrize("settings", [{}, TRAINING], ids=["plain", "training"])
@pytest.mark.parametrize("name", GAMES)
def test_a_row_gives_what_the_environment_does(name, settings):
    batch = Batch(short_game(name), 2, max_decisions=30, **settings)
    table = env(short_game(name), max_decisions=30, **settings)
    step, generator, endings = batch.reset(seed=1), np.random.default_rng(1), 0
    table.reset(seed=batch.game_states[1].seed)

    for _ in range(70):
        observation = table.last()[0]
        assert table.agent_selection == f"player_{step.seats[1]}"
        assert (observation["observation"] == step.observations[1]).all()
        assert (observation["action_mask"] == step.masks[1]).all()
        assert (table.state() == batch.state()[1]).all()
        actions = any_legal(step, generator)
        step = batch.step(actions)
        table.step(actions[1])
        assert list(table.rewards.values()) == step.rewards[1].tolist()
        assert table.last(False)[2:4] == (step.terminated[1], step.truncated[1])
        if 1 in step.ended:
            endings += 1
            assert (
                batch.observe(step.ended[1], 0) == table.observe("player_0")["observation"]
            ).all()
            table.reset(seed=batch.game_states[1].seed)
    assert endings


def seeds_of(batch, seed, steps=12):
    """The seeds of the games that each row plays."""
    step, seeds = batch.reset(seed=seed), []
    for _ in range(steps):
        seeds.append([state.seed for state in batch.game_states])
        step = batch.step(step.masks.argmax(axis=1))
    return [list(dict.fromkeys(row)) for row in zip(*seeds, strict=True)]


def test_a_rows_games_depend_only_on_the_seed_and_the_row():
    few, many = Batch("kuhn_poker", 2), Batch("kuhn_poker", 5)
    first = seeds_of(many, 1)
    others = [*seeds_of(many, None), *seeds_of(many, 2)]

    assert seeds_of(few, 1) == first[:2] == seeds_of(many, 1)[:2]
    assert seeds_of(few, None) == others[:2]
    assert len({seed for row in [*first, *others] for seed in row}) == 15 * 6


def test_without_a_seed_every_copy_deals_afresh():
    batch = Batch("kuhn_poker", 2)
    batch.reset()

    assert seeds_of(copy.deepcopy(batch), None) != seeds_of(batch, None)


def test_a_copy_plays_on_by_itself():
    batch = Batch("leduc_poker", 2, **TRAINING)
    batch.reset(seed=1)

    twins = copy.deepcopy(batch), pickle.loads(pickle.dumps(batch))
    one, other = (twin.step([1, 2]).observations for twin in twins)

    assert [state.history for state in batch.game_states] == [(), ()]
    assert (one == other).all()
    assert (one == batch.step([1, 2]).observations).all()


def test_an_illegal_action_names_its_game_and_changes_none():
    batch = Batch("leduc_poker", 3)
    batch.reset(seed=1)
    before = batch.game_states

    with pytest.raises(rulelang.IllegalAction, match=r"in game 2: .*a bet to answer"):
        batch.step([1, 1, 0])
    with pytest.raises(rulelang.IllegalAction, match="in game 1: actions are numbered 0 to 2"):
        batch.step([1, -1, 1])
    assert batch.game_states == before


def test_a_skip_is_no_decision():
    batch = Batch(loaded(COPIES), 1, max_decisions=1, compact=True)
    batch.reset(seed=1)

    step = batch.step([len(batch.action_texts) - 1])

    assert step.observations[0, batch.observation_parts["look_alike"]] == 1
    assert not step.ended
    assert batch.step(step.masks.argmax(axis=1)).ended[0].history == ('spend "X" (2)',)


@pytest.mark.parametrize("actions", [[1], [1.0, 1.0], [[1], [1]], [[1], 1], 1, None, [True, True]])
def test_actions_of_the_wrong_shape_or_kind_are_a_usage_error(actions):
    batch = Batch("leduc_poker", 2)
    batch.reset()

    with pytest.raises(rulelang.UsageError, match="a whole number for each of the 2 games"):
        batch.step(actions)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: Batch("kuhn_poker", 0),
        lambda: Batch("kuhn_poker", 2.0),
        lambda: Batch("kuhn_poker", 1, players=9),
        lambda: Batch("kuhn_poker", 1, scaled="no"),
        lambda: Batch("kuhn_poker", 1).reset(seed="x"),
        lambda: Batch("kuhn_poker", 1).step([0]),
        lambda: Batch("kuhn_poker", 1).state(),
        lambda: Batch("kuhn_poker", 1).observe(game("hearts").start(), 0),
        lambda: Batch("kuhn_poker", 1).observe(game("kuhn_poker").start(), 2),
        lambda: Batch(loaded(f"{TABLE}extend setup:\n    end by done\n"), 1).reset(),
    ],
)
def test_a_mistake_is_a_usage_error(mistake):
    with pytest.raises(rulelang.UsageError):
        mistake()


def test_the_example_learns_to_beat_a_random_player():
    script = Path(__file__).parents[2] / "examples" / "train.py"

    lines = subprocess.check_output([sys.executable, script, "tic_tac_toe", "300"], text=True)

    before, after = (float(line.split()[-1]) for line in lines.splitlines())
    assert abs(before) < 0.1
    assert after > 0.4
