"""Load, play, view, narrate, save and reopen generated programs, under caps on memory and time.

    python -m tests.benchmarks.fuzz [PROGRAMS] [FIRST_SEED]

A program may fail with a PlayError. Anything else is printed with its seed, and fails the run.
"""

import random
import resource
import signal
import sys
import traceback
from collections import Counter

import rulelang
from tests.codegen.programs import generated

MEMORY = 2**31
CPU_SECONDS = 20
MOST_STEPS = 10


def program(seed):
    runaway = 0.1 if seed % 200 == 0 else 0
    return generated(seed, is_small=True, risk=(0, 0.02, 0.1)[seed % 3], runaway=runaway)


def exercise(seed):
    """Return how the play ended."""
    game, pick = rulelang.loads(program(seed)), random.Random(seed).choice
    how = {"chance": "explicit"} if seed % 10 == 1 else {"seed": seed}
    state, ending = None, "played"
    try:
        state = game.start(2 + seed % 2, **how)
        for _ in range(MOST_STEPS):
            state = state if state.is_over else state.apply(pick(state.actions))
            hash(state.position)
        assert state.actions or state.is_over
    except rulelang.PlayError as error:
        ending = " ".join(word for word in error.problem.message.split()[:5] if word.isalpha())
    if state is not None:
        state.events(None), state.events(0)
        assert rulelang.from_json(state.to_json()).view(1) == state.view(1)
    return ending


def out_of_time(*_):
    raise TimeoutError(f"over {CPU_SECONDS} seconds")


def main(programs=20_000, first=0):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    signal.signal(signal.SIGPROF, out_of_time)
    endings = Counter()
    for seed in range(first, first + programs):
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        try:
            endings[exercise(seed)] += 1
        except Exception:
            endings["FAULT"] += 1
            print(f"seed {seed}: {traceback.format_exc(limit=-3)}", flush=True)
        if endings.total() % 500 == 0:
            print(f"{endings.total():,} programs, {endings['FAULT']} faults", flush=True)
    signal.setitimer(signal.ITIMER_PROF, 0)
    for ending, count in endings.most_common():
        print(f"{count:7,}  {ending}")
    return 1 if endings["FAULT"] else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
