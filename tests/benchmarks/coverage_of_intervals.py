"""How often the lab's 95% intervals hold the exact values of Kuhn poker under random play.

    python -m tests.benchmarks.coverage_of_intervals [--runs N] [--games N]

The exact values come from walking the whole game tree. Differences are between Kuhn poker and the
same game with a larger bet and a second way to pass.
"""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

import rulelang
from rulelang.lab import compare

CHANGED = """variant "Changed" extends kuhn_poker
action knock
extend action bet:
    top_stake = 3
    me.stake = 3
"""


def ends(state: rulelang.State, odds: Fraction, bettors: frozenset[int]) -> Iterator[tuple]:
    if state.is_over:
        yield state, odds, bettors
    even = [(action, Fraction(1, len(state.actions))) for action in state.actions]
    for action, chance in state.outcomes or even:
        now = bettors | {state.player} if action == "bet" else bettors
        yield from ends(state.apply(action), odds * chance, now)


def exact(game: rulelang.Game) -> Counter[str]:
    values: Counter[str] = Counter()
    for state, odds, bettors in ends(game.start(2, chance="explicit"), Fraction(1), frozenset()):
        values["score"] += odds * state.scores[0]
        values["wins"] += odds * (0 in state.winners)
        values["turns"] += odds * state.turns
        values["bettors"] += odds * len(bettors)
        values["winning bettors"] += odds * len(bettors.intersection(state.winners))
    return values


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--games", type=int, default=200)
    arguments = parser.parse_args()
    games = {"plain": rulelang.load("kuhn_poker"), "changed": rulelang.loads(CHANGED)}
    plain, changed = map(exact, games.values())
    held: Counter[str] = Counter()
    for seed in range(arguments.runs):
        comparison = compare(games, players=2, games=arguments.games, seed=seed)
        results = comparison.results["plain"]
        score, wins, turns = (
            comparison.difference("changed", name)
            for name in ("score of p1", "wins of p1", "turns")
        )
        checks = [
            ("p1's mean score", plain["score"], results.seats[0].score),
            ("p1's share of wins", plain["wins"], results.seats[0].win_rate),
            ("mean turns", plain["turns"], results.turns),
            (
                "wins among those who bet",
                plain["winning bettors"] / plain["bettors"],
                results.actions["bet"].win_rate,
            ),
            ("change in p1's score", changed["score"] - plain["score"], score.change),
            ("change in p1's wins", changed["wins"] - plain["wins"], wins.change),
            ("ratio of turns", changed["turns"] / plain["turns"], turns.ratio),
        ]
        for name, value, estimate in checks:
            held[f"{name} ({value})"] += value in estimate
    for name, count in held.items():
        print(f"{name}: held in {count} of {arguments.runs} runs, {count / arguments.runs:.1%}")


if __name__ == "__main__":
    main()
