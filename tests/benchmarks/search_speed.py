"""Steps for each CPU second of the default search, against another copy of rulelang.

    python -m tests.benchmarks.search_speed OTHER_PYTHON [GAME...]

OTHER_PYTHON is an interpreter in which the first release is installed. The two searches run at the
same time, so that they meet the same load. Their times count the compiling of every table, and
not the scenarios.
"""

import argparse
import subprocess
import sys

SEARCH = """
import gc, inspect, sys, time
import rulelang
from rulelang.testing.coverage import Tally
from rulelang.testing.scenarios import run_scenarios
from rulelang.testing.search import Search

gc.set_threshold(50_000)  # As the command does.
game = rulelang.load(sys.argv[1])
tally = Tally(game)
results = list(run_scenarios(game, tally=tally))
has_starts = "starts" in inspect.signature(Search).parameters
starts = {"starts": [r.state for r in results if not r.problem]} if has_starts else {}
began = time.process_time()
search = Search(game, tally=tally, **starts)
assert search.run() is None
print(search.steps, time.process_time() - began)
"""


def row(game: str, other: str) -> str:
    commands = ([python, "-P", "-c", SEARCH, game] for python in (other, sys.executable))
    running = [subprocess.Popen(command, stdout=subprocess.PIPE) for command in commands]
    old, new = ([*map(float, each.communicate()[0].split())] for each in running)
    cells = " | ".join(f"{steps:,.0f} in {seconds:.1f} s" for steps, seconds in (old, new))
    return f"| `{game}` | {cells} | {new[0] / new[1] / (old[0] / old[1]):.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other")
    parser.add_argument("games", nargs="*", default=["monopoly", "monopoly_deal", "hearts"])
    arguments = parser.parse_args()
    print("| Game | Steps there | Steps here | Ratio of speeds |\n|---|---|---|---|")
    for game in arguments.games:
        print(row(game, arguments.other), flush=True)


if __name__ == "__main__":
    main()
