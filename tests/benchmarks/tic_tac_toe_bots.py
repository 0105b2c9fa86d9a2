"""The search bot at tic-tac-toe, against a random player and against a perfect one.

python -m tests.benchmarks.tic_tac_toe_bots [--games N] [--bot search:N]
"""

from __future__ import annotations

import argparse
from collections.abc import Hashable

import rulelang
from rulelang.lab import Situation, simulate

_values: dict[Hashable, int] = {}


def value(state: rulelang.State) -> int:
    """p1's score under best play by both."""
    if state.is_over:
        return state.scores[0]
    if (position := state.position) not in _values:
        best = min if state.player else max
        _values[position] = best(value(state.apply(action)) for action in state.actions)
    return _values[position]


def perfect(situation: Situation) -> str:
    """Any of the best moves."""
    state = situation.sample()
    return situation.random.choice(
        [a for a in state.actions if value(state.apply(a)) == value(state)]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--bot", default="search")
    arguments = parser.parse_args()
    game, games = rulelang.load("tic_tac_toe"), arguments.games
    for opponent in "random", perfect:
        results = simulate(game, games=games, seed=1, bots=[arguments.bot, opponent], rotate=True)
        (_, ours), (name, theirs) = results.bots.items()
        draws = round(results.shared_win.value * games)
        drawn = draws + round(results.no_winner.value * games)
        print(f"against {name}: {ours.wins - draws} won, {drawn} drawn, {theirs.wins - draws} lost")


if __name__ == "__main__":
    main()
