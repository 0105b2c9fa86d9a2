"""Measure resampling and the adapters: `python -m tests.benchmarks.hidden`.

With the path of another version's Python, compare instead what a bot pays for its samples.
"""

import subprocess
import sys
import tempfile
import time

from open_spiel.python.algorithms import cfr, expected_game_score, exploitability

from rulelang.adapters import openspiel
from rulelang.adapters.pettingzoo import env
from tests.benchmarks import sampling
from tests.runtime.playing import GAMES, game, walk
from tests.runtime.test_resample import check_information_sets

SAMPLES = 200


def resampling_microseconds(name):
    """The mean for a search that asks for many deals at each decision, preparation included."""
    start = game(name).start(seed=1)
    start.resample(0, seed=0)
    began, count = time.process_time(), 0
    for state in walk(start, 1, 60):
        for seed in range(SAMPLES):
            state.resample(state.player or 0, seed=seed)
        count += SAMPLES
    return (time.process_time() - began) / count * 1e6


def kuhn_by_cfr(iterations):
    kuhn = openspiel.game("kuhn_poker")
    solver = cfr.CFRSolver(kuhn)
    for _ in range(iterations):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    values = expected_game_score.policy_value(kuhn.new_initial_state(), [policy] * 2)
    return values[0], exploitability.exploitability(kuhn, policy)


def sampling_milliseconds(python, name):
    """In a fresh process, away from this tree. None if that version cannot load the game."""
    with tempfile.TemporaryDirectory() as folder:
        command = [python, "-P", sampling.__file__, name]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode and python == sys.executable:
        raise SystemExit(done.stderr)
    return None if done.returncode else float(done.stdout)


def compare(other_python):
    print(f"{'ms a decision':20}{'there':>10}{'here':>10}{'ratio':>8}")
    for name in sampling.CASES:
        there, here = (sampling_milliseconds(each, name) for each in (other_python, sys.executable))
        before, ratio = (f"{there:.3f}", f"{there / here:.1f}") if there else ("-", "-")
        print(f"{name:20}{before:>10}{here:10.3f}{ratio:>8}", flush=True)


def main():
    print(f"{'fewest players':20}{'µs a deal':>10}{'actions':>10}{'at most 4':>10}{'array':>8}")
    for name in GAMES:
        every, few = env(game(name)), env(game(name), look_alikes=4)
        (length,) = every.observation_space("player_0")["observation"].shape
        sizes = f"{len(every.action_texts):10,}{len(few.action_texts):10,}{length:8,}"
        print(f"{name:20}{resampling_microseconds(name):10.0f}{sizes}")
    value, gap = kuhn_by_cfr(500)
    print(f"CFR on Kuhn poker, 500 iterations: value {value:.5f}, exploitability {gap:.5f}")
    sets, inexact = check_information_sets(4, 60)
    print(f"A four-card game to four turns: {sets:,} information sets, {inexact} dealt inexactly")


if __name__ == "__main__":
    if sys.argv[1:]:
        compare(sys.argv[1])
    else:
        main()
