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

PEERS = [
    ("kuhn_poker", 2, "python_kuhn_poker", 8.0),
    ("tic_tac_toe", 2, "python_tic_tac_toe", 6.0),
    ("leduc_poker", 2, "leduc_poker", 1.0),
    ("hearts", 4, "hearts", 0.75),
]
YARDSTICKS = [
    ("monopoly_deal", 4, 2.0),
    ("hashtag_deal", 4, 1.0),
    ("monopoly_card_game", 4, 1.0),
    ("monopoly", 4, 1.0),
    ("monopoly_short", 4, 1.0),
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


def our_decisions(state):
    return len(state.history)


def their_decisions(state):
    return sum(step.player >= 0 for step in state.full_history())


class Meter:
    """Plays games that it has not played before, for a time. Counting decisions is not timed."""

    def __init__(self, play, count=None):
        self.play = play
        self.count = count
        self.index = 0

    def rate(self, seconds):
        spent, done, batch = 0.0, 0, 1
        while spent < seconds:
            start = time.process_time()
            for index in range(self.index, self.index + batch):
                final = self.play(index)
            spent += time.process_time() - start
            done += self.count(final) if self.count else batch
            self.index += batch
            batch += batch * (spent < seconds / 20 and not self.count)
        return done / spent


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
    for name, players, peer_name, goal in PEERS:
        if name in (arguments.games or [name]):
            game, peer = rulelang.load(name), pyspiel.load_game(peer_name)
            result = race(
                Meter(ours_stepwise(game, players)), Meter(theirs(peer, False)), arguments
            )
            print(f"{name + ', apply / child':<42}{result}  {goal}x")
            result = race(Meter(ours_playout(game, players)), Meter(theirs(peer, True)), arguments)
            print(f"{name + ', playout / apply_action':<42}{result}")
    print("\ndecisions a second, four-player playouts against gin_rummy in place")
    yardstick = Meter(theirs(pyspiel.load_game("gin_rummy"), True), their_decisions)
    for name, players, goal in YARDSTICKS:
        if name in (arguments.games or [name]):
            us = Meter(ours_playout(rulelang.load(name), players), our_decisions)
            result = race(us, yardstick, arguments)
            print(f"{name:<42}{result}  {goal}x")


if __name__ == "__main__":
    main()
