"""Four-player games between bots, against a release that is installed for another Python.

python -m tests.benchmarks.greedy_games RELEASE_PYTHON [--rounds 3] [--games 4] [GAME...]

Each round measures both sides in fresh processes, in CPU time, after one game to warm up. The two
sides' greedy bots choose differently, so the ratio is of the time for each decision.
"""

import argparse
import os
import statistics

from tests.benchmarks.against_release import ours, run

PLAY = """
import sys, time
import rulelang
from rulelang.lab import simulate
game, bot, games, seed = rulelang.load(sys.argv[1]), sys.argv[2], *map(int, sys.argv[3:])
simulate(game, players=4, bots=bot, games=1 + games // 10, seed=0)
began = time.process_time()
results = simulate(game, players=4, bots=bot, games=games, seed=seed)
assert not results.failed
print([(time.process_time() - began) / games, results.decisions.value])
"""


def report(release, name, bot, games, rounds):
    mine, theirs, ratios = [], [], []
    for seed in range(1, rounds + 1):
        new, new_length = ours(PLAY, name, bot, 10 * games, seed)
        old, old_length = run(release, PLAY, name, bot, games, seed)
        mine.append(1000 * new)
        theirs.append(1000 * old)
        ratios.append((old / old_length) / (new / new_length))
    times = f"{statistics.mean(mine):>8.1f}{statistics.mean(theirs):>9.1f}"
    spread = f"{min(ratios):.1f} to {max(ratios):.1f}"
    print(f"{name + ', ' + bot:<28}{times}{statistics.median(ratios):>15.1f}{spread:>15}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=os.path.abspath, help="the release's Python")
    parser.add_argument("names", nargs="*", metavar="GAME")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--games", type=int, default=4, help="the release's greedy games a round")
    arguments = parser.parse_intermixed_args()
    print(f"{'ms a game':<28}{'ours':>8}{'release':>9}{'times as fast':>15}{'range':>15}")
    for name in arguments.names or ("monopoly_deal", "monopoly"):
        for bot, games in ("greedy", arguments.games), ("random", 10 * arguments.games):
            report(arguments.release, name, bot, games, arguments.rounds)


if __name__ == "__main__":
    main()
