"""The search bot against the greedy one, at two-player Monopoly Deal.

    python -m tests.benchmarks.search_against_greedy [--deals N] [--seed N] [--bot search:N]

Each deal is played twice, with the seats swapped, so that much of the luck of the cards cancels.
The two games of a deal are not independent, so the interval is taken over deals.
"""

from __future__ import annotations

import argparse
import sys
import time
from collections import Counter

import rulelang
from rulelang.lab import intervals, simulate
from rulelang.lab.wording import with_interval


def halves_won(game: rulelang.Game, bots: list[str], seat: int, seed: int) -> int:
    """2 if the seat wins one game, 1 if the win is shared, and 0 if it loses."""
    results = simulate(game, games=1, seed=seed, bots=bots)
    if results.failed:
        sys.exit(results.failures[0].message)
    return 1 + results.seats[seat].wins - results.seats[1 - seat].wins


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=600)
    parser.add_argument("--seed", type=int, default=70_000, help="the first deal's")
    parser.add_argument("--bot", default="search")
    arguments = parser.parse_args()
    game, bot, deals = rulelang.load("monopoly_deal"), arguments.bot, arguments.deals
    points = []
    for seed in range(arguments.seed, arguments.seed + deals):
        first = halves_won(game, [bot, "greedy"], 0, seed)
        second = halves_won(game, ["greedy", bot], 1, seed)
        points.append(first + second)
        print(f"deal {seed}: {first / 2:g} as p1, {second / 2:g} as p2", file=sys.stderr)
    share = intervals.mean(deals, sum(points), sum(p * p for p in points), per=4)
    print(f"{bot} won {sum(points) / 2:g} of {2 * deals}: {with_interval(share, is_share=True)}")
    for won, count in sorted(Counter(points).items(), reverse=True):
        print(f"  {won / 2:g} of the 2 games in {count} deals")
    print(f"{time.process_time() / deals / 2:.1f} CPU seconds a game")


if __name__ == "__main__":
    main()
