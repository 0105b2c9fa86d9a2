"""Check that the two back ends agree, on every bundled game and house rule and on generated rules.

python -m tests.benchmarks.backends [--programs 20000] [--first 0] [--games 2]

Each is played on both, and compared slot by slot, action by action and error by error.
"""

import argparse
from collections import Counter

import rulelang
from rulelang import bundled, engine
from tests.native.agreement import agreement, generated_agreement, modes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=20_000)
    parser.add_argument("--first", type=int, default=0, help="the first program's seed")
    parser.add_argument("--games", type=int, default=2, help="of each build of a bundled file")
    arguments = parser.parse_args()
    counts = Counter()
    for name in bundled.paths("", "classics", "variants") if arguments.games else ():
        game = rulelang.load(name)
        players = engine.table_sizes(game)[len(engine.table_sizes(game)) // 2]
        counts += agreement(game, modes(players), range(arguments.games), 1000) + Counter(files=1)
    print("bundled:", dict(counts), flush=True)
    counts = Counter()
    for seed in range(arguments.first, arguments.first + arguments.programs):
        try:
            counts += generated_agreement(seed)
        except AssertionError as error:
            error.add_note(f"in the program of seed {seed}")
            raise
        if (done := seed - arguments.first + 1) % 1000 == 0 or done == arguments.programs:
            print("generated:", dict(counts), flush=True)


if __name__ == "__main__":
    main()
