"""Steps of the PettingZoo environment and of a batch, against the release's environment.

python -m tests.benchmarks.environment RELEASE_PYTHON [--rounds 5] [--players 4] [GAME]

RELEASE_PYTHON needs PettingZoo. A step is one turn of the `agent_iter` loop: `last()`, with its
observation and mask, and `step()`; resets are counted in. Both sides play the same recorded random
games, so no policy is timed. Each round runs both in fresh processes, in CPU time.
"""

import argparse
import os
import statistics

from tests.benchmarks.against_release import ours, run

STEPS = """
import json, random, sys, time
import numpy as np
from rulelang.adapters.pettingzoo import env
name, players, settings, repeats = sys.argv[1], int(sys.argv[2]), *map(json.loads, sys.argv[3:])
table, pick, games = env(name, players, **settings), random.Random(0).choice, []
while sum(map(len, games)) < 1500:
    table.reset(seed=len(games))
    games.append([])
    for agent in table.agent_iter():
        legal = np.flatnonzero(table.last()[0]["action_mask"].view(bool)).tolist()
        games[-1].append(pick(legal) if legal else None)
        table.step(games[-1][-1])

began = time.process_time()
for _ in range(repeats):
    for seed, actions in enumerate(games):
        table.reset(seed=seed)
        for agent, action in zip(table.agent_iter(), actions):
            observation, reward, terminated, truncated, info = table.last()
            table.step(action)
print((time.process_time() - began) / sum(map(len, games)) / repeats)
"""

BATCH = """
import json, sys, time
import numpy as np
from rulelang.adapters.batch import Batch
name, players, settings, repeats = sys.argv[1], int(sys.argv[2]), *map(json.loads, sys.argv[3:])
batch = Batch(name, 64, players=players, **settings)
generator, actions = np.random.default_rng(0), []
step = batch.reset(seed=0)
for _ in range(40 * repeats):
    actions.append((step.masks * (1 + generator.random(step.masks.shape, np.float32))).argmax(1))
    step = batch.step(actions[-1])

began = time.process_time()
batch.reset(seed=0)
for each in actions:
    step = batch.step(each)
print((time.process_time() - began) / len(actions) / batch.games)
"""

TRAINING = '{"relative": true, "scaled": true, "compact": true}'
WAYS = {
    "env, defaults": (STEPS, "{}"),
    "env, relative, scaled and compact": (STEPS, TRAINING),
    "Batch of 64, the same": (BATCH, TRAINING),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=os.path.abspath, help="the release's Python")
    parser.add_argument("game", nargs="?", default="monopoly_deal")
    parser.add_argument("--players", type=int, default=4)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_intermixed_args()
    table, theirs, times = (arguments.game, arguments.players), [], {way: [] for way in WAYS}
    for _ in range(arguments.rounds):
        theirs.append(run(arguments.release, STEPS, *table, "{}", 1))
        for way, (code, settings) in WAYS.items():
            times[way].append(ours(code, *table, settings, 10))
    print(f"{'':<36}{'µs a step':>10}{'speed-up':>10}{'range':>12}")
    print(f"{'the release':<36}{1e6 * statistics.median(theirs):>10.1f}")
    for way, mine in times.items():
        ratios = [other / one for one, other in zip(mine, theirs, strict=True)]
        time, ratio = 1e6 * statistics.median(mine), statistics.median(ratios)
        print(f"{way:<36}{time:>10.1f}{ratio:>10.1f}{f'{min(ratios):.1f}-{max(ratios):.1f}':>12}")


if __name__ == "__main__":
    main()
