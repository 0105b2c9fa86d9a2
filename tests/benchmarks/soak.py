"""Play random games to their end, with every invariant checked, at every table size.

    python -m tests.benchmarks.soak GAME [--variant V]... [--games N] [--players P]
    python -m tests.benchmarks.soak GAME [--variant V]... --minutes M
    python -m tests.benchmarks.soak [GAME] --house-rules [--variant V]... [--games N]

With `--minutes`, the table sizes take turns for that long, and memory is shown as it goes.

With `--house-rules`, each house rule is played alone, and with each other one that it does not
clash with, on each documented game that it fits. The N games of a stack are then shared out among
its table sizes. A house rule alone must also pass every scenario that it inherits. GAME and
`--variant` narrow this to one game, and to stacks with those rules.
"""

from __future__ import annotations

import argparse
import itertools
import resource
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import rulelang
from rulelang import bundled, engine
from rulelang.runtime.machine import Mode
from rulelang.runtime.state import begin
from rulelang.testing.scenarios import run_scenarios

_DEAL = (
    "no_deal_breakers",
    "big_table",
    "doubles_add",
    "instant_refill",
    "demolition",
    "tycoon",
    "insurance",
    "debts_carry_over",
    "not_so_fast",
    "series_of_three",
)
_BOARD = ("free_parking_jackpot", "double_salary", "no_auctions", "no_rent_in_jail")
#: The house rules written for each game. The other bundled variants are readings of a rule.
HOUSE_RULES = {
    "monopoly_deal": _DEAL,
    "monopoly": _BOARD,
    "monopoly_short": _BOARD,
    "monopoly_card_game": ("blind_trade",),
}


def play(game: rulelang.Game, players: int, seeds: Iterable[int]) -> Iterator[rulelang.State]:
    """The last state of a random game for each seed. A broken invariant raises PlayError."""
    machine = engine.compilation_of(game).machine(
        Mode(engine.table_size(game, players), claims=True)
    )
    for seed in seeds:
        try:
            yield begin(machine, seed).playout(seed=seed)
        except rulelang.PlayError as error:
            error.add_note(f"in {game!r}, with {players} players and seed {seed}")
            raise


def clashes(game: str, variants: Iterable[str]) -> bool:
    """Whether two of these variants change the same part. Any other fault is raised."""
    try:
        rulelang.load(game, variants=variants)
    except rulelang.RulesError as error:
        if all("two variants change" in problem.message for problem in error.problems):
            return True
        raise
    return False


def stacks(game: str) -> list[tuple[str, ...]]:
    """Each house rule of a game alone, then each pair of them."""
    rules = HOUSE_RULES[game]
    return [*((rule,) for rule in rules), *itertools.combinations(rules, 2)]


def _soak(label: str, game: rulelang.Game, games_at: dict[int, range]) -> bool:
    began, decisions = time.process_time(), 0
    endings: Counter[str | None] = Counter()
    label = f"{label}, {'/'.join(map(str, games_at))} players"
    try:
        for players, seeds in games_at.items():
            for end in play(game, players, seeds):
                endings[end.ending] += 1
                decisions += len(end.history)
    except rulelang.PlayError as error:
        print(f"FAILED {label}", error, *error.__notes__, sep="\n", flush=True)
        return False
    tally = ", ".join(f"{count} {ending}" for ending, count in endings.most_common())
    print(
        f"{label}: {tally}; {decisions // endings.total():,} decisions a game;",
        f"{time.process_time() - began:.1f} CPU s",
        flush=True,
    )
    return True


def _soak_for_a_time(game: rulelang.Game, minutes: float) -> bool:
    began, sizes, tenths = time.monotonic(), engine.table_sizes(game), 0
    counts: Counter[str] = Counter()
    while tenths < 10:
        seed = counts["games"]
        for end in play(game, sizes[seed // 10 % len(sizes)], range(seed, seed + 10)):
            counts.update({"games": 1, "turns": end.turns, end.backend: 1})
        if time.monotonic() - began > 6 * minutes * (tenths + 1):
            tenths += 1
            megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(
                f"{dict(counts)}; {time.process_time():.0f} CPU s; at most {megabytes:.1f} MB",
                flush=True,
            )
    return True


def _scenarios(label: str, game: rulelang.Game) -> bool:
    results = list(run_scenarios(game))
    failed = [result for result in results if result.problem]
    for result in failed:
        print(f'FAILED {label}, "{result.name}"', result.problem, sep="\n")
    print(f"{label}: {len(results) - len(failed)} of {len(results)} scenarios pass", flush=True)
    return not failed


def _soak_game(args: argparse.Namespace) -> Iterator[bool]:
    game = rulelang.load(args.game, variants=args.variant)
    if args.minutes:
        yield _soak_for_a_time(game, args.minutes)
        return
    label = " + ".join(Path(name).stem for name in (args.game, *args.variant))
    for players in [args.players] if args.players else engine.table_sizes(game):
        yield _soak(label, game, {players: range(args.games)})


def _soak_house_rules(args: argparse.Namespace) -> Iterator[bool]:
    for name in [args.game] if args.game else HOUSE_RULES:
        for stack in stacks(name):
            label = " + ".join((name, *stack))
            if not set(args.variant) <= set(stack):
                continue
            if clashes(name, stack):
                print(f"{label}: these clash", flush=True)
                continue
            game = rulelang.load(name, variants=stack)
            if len(stack) == 1:
                yield _scenarios(label, game)
            sizes = [args.players] if args.players else engine.table_sizes(game)
            shares = {size: range(i, args.games, len(sizes)) for i, size in enumerate(sizes)}
            yield _soak(label, game, {size: seeds for size, seeds in shares.items() if seeds})


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("game", nargs="?", metavar="GAME")
    parser.add_argument("--variant", action="append", default=[])
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--minutes", type=float)
    parser.add_argument("--players", type=int)
    parser.add_argument("--house-rules", action="store_true")
    args = parser.parse_args()
    if args.games < 1:
        parser.error("--games is at least 1")
    if not args.house_rules and not args.game:
        parser.error(f"name a game ({', '.join(bundled.paths('', 'classics'))}) or a file")
    if args.house_rules and args.game and args.game not in HOUSE_RULES:
        parser.error(f"the games with house rules are {', '.join(HOUSE_RULES)}")
    try:
        results = list(_soak_house_rules(args) if args.house_rules else _soak_game(args))
    except rulelang.RulelangError as error:
        print(error, file=sys.stderr)
        return 1
    if not results:
        parser.error("no stack of house rules has those variants")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
