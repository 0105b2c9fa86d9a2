"""Learn to beat random players, with NumPy alone: python examples/train.py [GAME] [STEPS]

One linear policy, trained by REINFORCE, takes a different seat in each row of a batch. Its gain is
how far its score is above the table's mean.
"""

import argparse
import sys

import numpy as np

from rulelang import RulelangError
from rulelang.adapters.batch import Batch

GAMES = 64
RATE = 0.05
generator = np.random.default_rng(0)


def play(batch, weights, steps, rate):
    """Return the mean gain. With a rate above 0, the weights learn from each game that ends."""
    rows = np.arange(batch.games)
    own_seats, decisions, gains = rows % batch.players, [[] for _ in rows], []
    step = batch.reset()
    for _ in range(steps):
        is_own = step.seats == own_seats
        logits = np.where(step.masks, step.observations @ weights * is_own[:, None], -np.inf)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        actions = (odds / generator.exponential(size=odds.shape)).argmax(axis=1)
        odds[rows, actions] -= 1
        for row in rows[is_own]:
            decisions[row].append((step.observations[row], -odds[row]))
        step = batch.step(actions)
        for row in step.ended:
            gains.append(step.rewards[row, own_seats[row]] - step.rewards[row].mean())
            if decisions[row]:
                seen, slopes = map(np.array, zip(*decisions[row], strict=True))
                weights += rate * gains[-1] * seen.T @ slopes
            decisions[row] = []
    return np.mean(gains)


def main(game, steps):
    batch = Batch(game, GAMES, relative=True, scaled=True, compact=True)
    batch.reset(seed=1)
    weights = np.zeros((batch.observation_size, len(batch.action_texts)), np.float32)
    print(f"before training: {play(batch, weights, 300, rate=0):+.2f}")
    play(batch, weights, steps, RATE)
    print(f"after training: {play(batch, weights, 300, rate=0):+.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default="tic_tac_toe")
    parser.add_argument("steps", nargs="?", type=int, default=1000)
    try:
        main(**vars(parser.parse_args()))
    except RulelangError as error:
        sys.exit(str(error))
