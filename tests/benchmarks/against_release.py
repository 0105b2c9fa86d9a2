"""Loading, checking and playing, against a release that is installed for another Python.

python -m tests.benchmarks.against_release RELEASE_PYTHON [--rounds 7] [--seconds 0.2] [GAME...]

Each round measures both sides in fresh processes, in CPU time. A ratio is the median of the
rounds' ratios, ours to the release's, so lower is better. A first round is not counted: it fills
the caches on disk.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

LOAD = """
import time
began = time.process_time()
import rulelang
imported = time.process_time()
rulelang.load("monopoly").start(seed=1)
ended = time.process_time()
print([ended - began, ended - imported])
"""

CHECK = """
import contextlib, io, time
began = time.process_time()
from rulelang.cli import main
with contextlib.redirect_stdout(io.StringIO()):
    try:
        main(["check", "monopoly"])
    except SystemExit as exit:
        assert not exit.code, "the check failed"
print([time.process_time() - began])
"""

# Both sides play the same games. Given 0 for their number, it finds how many fill the seconds.
PLAY = """
import random, sys, time
import rulelang
game = rulelang.load(sys.argv[1])
games, seconds = int(sys.argv[2]), float(sys.argv[3])
players = min(game.players, key=lambda size: abs(size - 4))
pick = random.Random(0).random

def stepwise(seed):
    state = game.start(players, seed=seed)
    while not state.is_over:
        actions = state.actions
        state = state.apply(actions[int(pick() * len(actions))])

def playout(seed):
    game.start(players, seed=seed).playout(seed)

def with_history(seed):
    game.start(players, seed=seed).playout(seed).history

def timed(play):
    began = time.process_time()
    for seed in range(games):
        play(seed)
    return time.process_time() - began

playout(0)
if games:
    timed(with_history)  # Actions are made when they are first offered.
    print([timed(stepwise), timed(playout), timed(with_history)])
else:
    games = 1
    while (spent := timed(stepwise)) < seconds / 2:
        games *= 2
    print(max(1, round(games * seconds / spent)))
"""


def run(python, code, *arguments, path=""):
    """What the code prints. It runs in an empty folder, where it cannot import this checkout."""
    with tempfile.TemporaryDirectory() as folder:
        command = [python, "-c", code, *map(str, arguments)]
        environment = os.environ | {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": ""}
        return json.loads(subprocess.check_output(command, cwd=folder, env=environment))


def ours(code, *arguments):
    return run(sys.executable, code, *arguments, path=str(ROOT))


def report(label, pairs, goal=""):
    mine, theirs = (1000 * statistics.median(times) for times in zip(*pairs, strict=True))
    ratios = [one / other for one, other in pairs]
    ratio, spread = statistics.median(ratios), f"{min(ratios):.2f}-{max(ratios):.2f}"
    print(f"{label:<42}{mine:>8.0f}{theirs:>9.0f}{ratio:>7.2f}{spread:>13}  {goal}", flush=True)


def compare_loading(release, rounds):
    times = [(ours(LOAD), run(release, LOAD), ours(CHECK)) for _ in range(rounds + 1)][1:]
    loads, their_loads, checks = zip(*times, strict=True)
    whole, after_import = zip(*loads, strict=True)
    their_whole, their_after_import = zip(*their_loads, strict=True)
    report("import, load and start monopoly", [*zip(whole, their_whole, strict=True)], 1.6)
    report("the same, without the import", [*zip(after_import, their_after_import, strict=True)])
    pairs = [(check, load) for (check,), load in zip(checks, their_whole, strict=True)]
    report("check monopoly, to the release's load", pairs, 4)


def compare_play(release, name, rounds, seconds):
    arguments = name, run(release, PLAY, name, 0, seconds), seconds
    times = [(ours(PLAY, *arguments), run(release, PLAY, *arguments)) for _ in range(rounds)]
    for index, way in enumerate(("actions and apply", "playout", "playout and history")):
        pairs = [(mine[index], theirs[index]) for mine, theirs in times]
        speed = statistics.median(theirs / mine for mine, theirs in pairs)
        report(f"{name}, {way}", pairs, f"({speed:.1f} times as fast)")


def games_of(release):
    """The bundled games that the release has too."""
    listing = subprocess.check_output([release, "-I", "-m", "rulelang", "list", "--json"])
    return [game["name"] for game in json.loads(listing)["games"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=os.path.abspath, help="the release's Python")
    parser.add_argument("games", nargs="*")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--seconds", type=float, default=0.2)
    arguments = parser.parse_intermixed_args()
    print(f"{'milliseconds':<42}{'ours':>8}{'release':>9}{'ratio':>7}{'range':>13}  goal")
    compare_loading(arguments.release, arguments.rounds)
    for name in arguments.games or games_of(arguments.release):
        compare_play(arguments.release, name, arguments.rounds, arguments.seconds)


if __name__ == "__main__":
    main()
