"""Load time, memory per state and decisions a second of one game.

python -m tests.benchmarks.footprint [GAME] [--players 4]
"""

import argparse
import gc
import random
import resource
import statistics
import subprocess
import sys
import time
import tracemalloc

import rulelang


def cpu_seconds(code):
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    subprocess.run([sys.executable, "-c", code], check=True)
    return spent() - before


def load_times(name):
    load = f"import rulelang; game = rulelang.load({name!r})"
    codes = {
        "python -c pass": "pass",
        "import and load": load,
        "and start": f"{load}; game.start()",
    }
    cpu_seconds(codes["and start"])
    rounds = [[cpu_seconds(code) for code in codes.values()] for _ in range(15)]
    for index, label in enumerate(codes):
        seconds = statistics.median(times[index] for times in rounds)
        ratio = statistics.median(times[index] / times[0] for times in rounds)
        print(f"{label:<22}{1000 * seconds:>8.0f} ms {ratio:>6.1f}x")


def states_of(game, players, seed):
    pick = random.Random(seed).choice
    states = [game.start(players, seed=seed)]
    while not states[-1].is_over:
        states.append(states[-1].apply(pick(states[-1].actions)))
    return states


def bytes_per_state(game, players, games):
    """Every state of some games is kept, with its legal actions. The game's memos are warm."""
    for seed in range(games):
        states_of(game, players, seed)
    tracemalloc.start()
    kept = [state for seed in range(games) for state in states_of(game, players, seed)]
    count, holding = len(kept), tracemalloc.get_traced_memory()[0]
    del kept
    gc.collect()
    freed = holding - tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return freed / count


def decisions_per_second(count_decisions):
    start, decisions, seed = time.process_time(), 0, 0
    while time.process_time() - start < 2:
        decisions += count_decisions(seed := seed + 1)
    return decisions / (time.process_time() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default="monopoly_deal")
    parser.add_argument("--players", type=int, default=4)
    arguments = parser.parse_args()
    game, players = rulelang.load(arguments.game), arguments.players
    load_times(arguments.game)
    print(f"{'a kept state':<22}{bytes_per_state(game, players, 20):>8,.0f} bytes")
    counters = {
        "actions and apply": lambda seed: len(states_of(game, players, seed)) - 1,
        "playout": lambda seed: len(game.start(players, seed=seed).playout(seed).history),
    }
    for label, counter in counters.items():
        print(f"{label:<22}{decisions_per_second(counter):>8,.0f} decisions a second")


if __name__ == "__main__":
    main()
