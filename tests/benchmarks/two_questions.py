"""Remake the figures and plots of docs/two-questions.md.

python -m tests.benchmarks.two_questions [--games N] [--workers N] [--report FILE]
"""

from __future__ import annotations

import argparse
from pathlib import Path

import rulelang
from rulelang.lab import Comparison, compare, summary
from rulelang.lab.plots import plots
from rulelang.lab.wording import with_interval

IMAGES = Path(__file__).parents[2] / "docs" / "images"
GAMES = 400


def contenders() -> dict[str, rulelang.Game]:
    return {
        "Monopoly": rulelang.load("monopoly"),
        "Short Game": rulelang.load("monopoly_short"),
        "Jackpot": rulelang.load("monopoly", variants=["free_parking_jackpot"]),
    }


def publish(comparison: Comparison) -> None:
    for rules, image in ("Short Game", "short-game.png"), ("Jackpot", "jackpot.png"):
        pair = {name: comparison.results[name] for name in (comparison.baseline, rules)}
        plots(pair)["How long games last"].savefig(IMAGES / image, dpi=90)
        print(f"\n{rules}", *comparison.summary()[rules], sep="\n- ")
        for difference in comparison.differences:
            if difference.rules == rules and not difference.is_use:
                print(" | ".join(summary.row(difference)))
    for rules, results in comparison.results.items():
        print(f"\n{rules}: {results.games} games, median {results.turns_within(0.5)} turns")
        for name, share in results.endings.items():
            print(f"  {name}: {with_interval(share, is_share=True)}")
        for name in "buy", "accept", "build":
            print(f"  {name}: {with_interval(results.actions[name].per_game)} a game")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=GAMES)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--report")
    arguments = parser.parse_args()
    comparison = compare(
        contenders(),
        players=4,
        bots="greedy",
        games=arguments.games,
        seed=1,
        workers=arguments.workers,
    )
    publish(comparison)
    if arguments.report:
        comparison.save(arguments.report)


if __name__ == "__main__":
    main()
