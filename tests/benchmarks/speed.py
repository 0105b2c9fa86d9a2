"""Whole random games a second, against the real OpenSpiel in the same process.

python -m tests.benchmarks.speed [--rounds 9] [--seconds 0.3] [GAME...]

Each round times us and then the peer, in CPU time. The median of the rounds' ratios is printed.
"""

import argparse
import random
import statistics
import time

import open_spiel.python.games  # noqa: F401  (registers the Python games)
import pyspiel

import rulelang

#: Each game, its players, OpenSpiel's name for it, and the goals: step by step, and in place.
PEERS = [
    ("kuhn_poker", 2, "python_kuhn_poker", 8, None),
    ("tic_tac_toe", 2, "python_tic_tac_toe", 6, None),
    ("leduc_poker", 2, "leduc_poker", 1.5, 4),
    ("hearts", 4, "hearts", 1.5, 4),
    ("gin_rummy", 2, "gin_rummy", 1.5, 4),
    ("connect_four", 2, "connect_four", None, None),
]


def ours_stepwise(game, players):
    pick = random.Random(0).random

    def play(index):
        state = game.start(players, seed=index)
        while not state.is_over:
            actions = state.actions
            state = state.apply(actions[int(pick() * len(actions))])
        return state

    return play


def ours_playout(game, players):
    return lambda index: game.start(players, seed=index).playout(index)


def theirs(game, in_place):
    """Chance is uniform in these games, so the cheap `legal_actions` serves for it too."""
    pick = random.Random(0).random

    def by_child(index):
        state = game.new_initial_state()
        while not state.is_terminal():
            actions = state.legal_actions()
            state = state.child(actions[int(pick() * len(actions))])
        return state

    def by_apply(index):
        state = game.new_initial_state()
        while not state.is_terminal():
            actions = state.legal_actions()
            state.apply_action(actions[int(pick() * len(actions))])
        return state

    return by_apply if in_place else by_child


class Meter:
    """Plays games that it has not played before, for a time."""

    def __init__(self, play):
        self.play = play
        self.index = 0

    def rate(self, seconds):
        spent, first, batch = 0.0, self.index, 1
        while spent < seconds:
            start = time.process_time()
            for index in range(self.index, self.index + batch):
                self.play(index)
            spent += time.process_time() - start
            self.index += batch
            batch += batch * (spent < seconds / 20)
        return (self.index - first) / spent


def race(us, them, arguments):
    us.rate(arguments.seconds), them.rate(arguments.seconds / 3)
    rounds = [
        (us.rate(arguments.seconds), them.rate(arguments.seconds)) for _ in range(arguments.rounds)
    ]
    ours, peer = (statistics.median(rates) for rates in zip(*rounds, strict=True))
    return f"{ours:>9,.0f} {peer:>9,.0f} {statistics.median(a / b for a, b in rounds):>6.2f}x"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--seconds", type=float, default=0.3)
    arguments = parser.parse_args()
    print(f"{'games a second':<42}{'ours':>9} {'theirs':>9} {'ratio':>7}  goal")
    for name, players, peer_name, *goals in PEERS:
        if name in (arguments.games or [name]):
            game, peer = rulelang.load(name), pyspiel.load_game(peer_name)
            ways = ("apply / child", ours_stepwise), ("playout / apply_action", ours_playout)
            for in_place, (label, ours) in enumerate(ways):
                result = race(Meter(ours(game, players)), Meter(theirs(peer, in_place)), arguments)
                print(f"{f'{name}, {label}':<42}{result}  {goals[in_place] or ''}", flush=True)


if __name__ == "__main__":
    main()
