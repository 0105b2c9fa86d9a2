"""How soon `rulelang test` finds each bug in examples/bugs, and how far it shrinks the game.

    python -m tests.benchmarks.planted_bugs [--seeds 20] [BUG...]

Each seed loads and compiles the game afresh, and searches and shrinks with the defaults. The
scenarios do not depend on the seed, so they are run once and their time is added to each seed's.
Uniform play is one stream of games at the default options, going round the table sizes, which
stops at 20 failures or at the search's own budget of steps. Times are CPU seconds.
"""

import argparse
import copy
import gc
import itertools
import random
import time
from statistics import median

import rulelang
from rulelang.testing import checks
from rulelang.testing.coverage import Tally
from rulelang.testing.report import explained
from rulelang.testing.scenarios import run_scenarios
from rulelang.testing.search import STEPS, Search
from rulelang.testing.tables import Table, plain_tables
from tests.testing.shortest_games import BUGS, SHORTEST, decisions


def uniform(game: rulelang.Game) -> tuple[int, int, int]:
    """The failures, games and steps of uniform play."""
    rng, tables = random.Random(0), itertools.cycle(plain_tables(game, None))
    failures = games = steps = 0
    while failures < 20 and steps < STEPS:
        games += 1
        state, in_this_turn = next(tables).start(), 0
        try:
            while not state.is_over:
                turn, state = state.turns, checks.at_random(state, rng)
                steps, in_this_turn = steps + 1, (in_this_turn + 1) * (turn == state.turns)
                if in_this_turn == 400:
                    checks.turn_can_end(state)
        except rulelang.PlayError:
            failures += 1
    return failures, games, steps


def row(bug: str, seeds: int) -> str:
    path, began = BUGS / f"{bug}.rules", time.process_time()
    game = rulelang.load(path)
    after_scenarios = Tally(game)
    list(run_scenarios(game, tally=after_scenarios))
    scenario_seconds = time.process_time() - began
    runs = []
    for seed in range(seeds):
        began, game, tally = time.process_time(), rulelang.load(path), copy.copy(after_scenarios)
        tally.reached = set(tally.reached)
        search = Search(game, seed=seed, tally=tally)
        if finding := search.run():
            failure = explained(finding, Table(game, 0))
            if SHORTEST[bug][0].removeprefix("p1") in failure.problem.message:
                seconds = time.process_time() - began + scenario_seconds
                found = search.games, search.steps, failure.decisions_found
                runs.append((seconds, *found, failure.decisions))
    seconds, games, steps, before, after = map(median, zip(*runs or [[0] * 5], strict=True))
    failures, played, spent = uniform(game)
    blind = f"{played / failures:,.0f} ({spent // failures:,})" if failures else None
    cells = [
        f"`{bug}`",
        f"{len(runs)}/{seeds}",
        f"{seconds:.1f}",
        f"{games:,.0f} ({steps:,.0f})",
        blind or f"none in {played:,} ({spent:,})",
        f"{before:,.0f}",
        f"{after:g}",
        decisions(bug),
    ]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bugs", nargs="*", default=list(SHORTEST))
    parser.add_argument("--seeds", type=int, default=20)
    arguments = parser.parse_args()
    gc.set_threshold(50_000)  # As the command does.
    print("| Bug | Found | Seconds | Games (steps) | Uniform | Before | Shrunk | Shortest |")
    print("|---" * 8 + "|")
    for bug in arguments.bugs:
        print(row(bug, arguments.seeds), flush=True)


if __name__ == "__main__":
    main()
