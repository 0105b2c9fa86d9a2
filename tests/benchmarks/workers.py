"""How `simulate` scales: two workers against one, and memory at ten times the games.

    python -m tests.benchmarks.workers [--games N] [--repeats N]

Each figure is of the whole command, start-up included. Run it on two idle cores, on Linux or macOS.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import time

COMMAND = "-m rulelang simulate monopoly_deal --players 3 --seed 1 --json".split()


def run(games: int, workers: int) -> tuple[float, float, bytes]:
    """The seconds taken, the peak megabytes of the largest process, and what was printed."""
    line = [sys.executable, *COMMAND, "--games", str(games), "--workers", str(workers)]
    began = time.perf_counter()
    with subprocess.Popen(line, stdout=subprocess.PIPE) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{' '.join(line)} failed")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return time.perf_counter() - began, usage.ru_maxrss / unit, printed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=8000)
    parser.add_argument("--repeats", type=int, default=1)
    arguments = parser.parse_args()
    games = arguments.games
    pairs = [(run(games, 1), run(games, 2)) for _ in range(arguments.repeats)]
    if len({printed for pair in pairs for _, _, printed in pair}) != 1:
        sys.exit("the results depend on the number of workers")
    one, two = (min(runs) for runs in zip(*pairs, strict=True))
    for workers, (seconds, peak, _) in (1, one), (2, two):
        fewer = run(games // 10, workers)[1]
        print(
            f"--workers {workers}: {games / seconds:,.0f} games a second; "
            f"{fewer:.1f} MB at {games // 10:,} games, {peak:.1f} MB at {games:,}"
        )
    print(f"two workers play {one[0] / two[0]:.2f} times the games of one, with the same results")


if __name__ == "__main__":
    main()
