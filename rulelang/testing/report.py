"""Test a game: run its scenarios, then search for a fault and shrink it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import attrs

from rulelang import Action, Game, PlayError, State, UsageError, engine
from rulelang.engine import checked_seed
from rulelang.errors import Problem, Span, counted, printable
from rulelang.testing import checks, shrinking
from rulelang.testing.changes import Change, changes_of
from rulelang.testing.checks import Watch
from rulelang.testing.coverage import Coverage, Tally
from rulelang.testing.examples import Example, possibilities
from rulelang.testing.failures import Failure, failure_of
from rulelang.testing.findings import Finding, Transition, as_transition, as_watch, finding_of
from rulelang.testing.possibles import never_seen
from rulelang.testing.scenarios import ends_of, removal, run_scenarios
from rulelang.testing.search import Progress, Search
from rulelang.testing.tables import Table, expect_game
from rulelang.words import sizes_in_words

_ADVICE = (
    "If you mean these changes, 'rulelang test --accept' keeps them as tests of the new rules.\n"
    "Or to drop the scenarios, add to your rules:"
)


@attrs.frozen(kw_only=True)
class Report:
    """What `check` found. `str()` gives it for a person to read."""

    #: For each scenario, what is wrong with it, or None.
    scenarios: dict[str, Problem | None]
    #: Those that fail only because a variant changes them.
    changes: dict[str, Change]
    invariants: tuple[str, ...]
    failure: Failure | None
    #: For each `possible`, the shortest game found, or None. Empty unless a search was finished.
    possibles: dict[str, Example | None]
    #: Those that fail, because they were never seen.
    never_seen: dict[str, Problem]
    coverage: Coverage
    seed: int
    games: int
    #: Actions and chance outcomes, in all the games together.
    steps: int
    #: How many mixes of table size and option values were played.
    tables: int
    #: The numbers of players at those tables.
    sizes: tuple[int, ...]
    #: Games that were given up as too long, with no sure limit on their length.
    inconclusive: int
    _removals: tuple[str, ...] = attrs.field(default=(), repr=False)
    _own_possibles: tuple[str, ...] = attrs.field(default=(), repr=False)

    @property
    def passed(self) -> bool:
        return not (self.failure or self.never_seen or any(self.scenarios.values()))

    def __str__(self) -> str:
        failed = {name: problem for name, problem in self.scenarios.items() if problem}
        parts = list(_told({k: v for k, v in failed.items() if k not in self.changes}))
        if self.changes:
            parts += [*map(str, self.changes.values()), _ADVICE, "\n".join(self._removals)]
        for name in self._own_possibles:
            if example := self.possibles.get(name):
                parts.append(f"possible '{name}' is seen. {example}")
        parts += map(str, self.never_seen.values())
        parts += [str(self.failure)] if self.failure else []
        lines = [f"Scenarios: {len(self.scenarios) - len(failed)} passed, {len(failed)} failed."]
        played = f"{counted(self.games, 'game')} at {counted(self.tables, 'table')}"
        if self.sizes:
            played += f" of {sizes_in_words(self.sizes)} player{'' if self.sizes == (1,) else 's'}"
        if self.failure:
            lines.append(f"Search: a failure after {played} (seed {self.seed}).")
        elif self.games:
            held = f"no failure, with {counted(len(self.invariants), 'invariant')}"
            lines.append(f"Search: {held}, in {played} (seed {self.seed}).")
        if self.possibles:
            lines.append(self._possibles_in_words())
        if self.inconclusive:
            lines.append(
                f"Inconclusive: {counted(self.inconclusive, 'long game')} had not ended, "
                "under options that may lift a limit."
            )
        return "\n\n".join([*parts, "\n".join(lines)])

    def _possibles_in_words(self) -> str:
        seen = sum(example is not None for example in self.possibles.values())
        words = f"Possible: {seen} seen, {len(self.never_seen)} never seen"
        unsettled = len(self.possibles) - seen - len(self.never_seen)
        return f"{words}, {unsettled} left to a longer search." if unsettled else f"{words}."


def _told(failed: dict[str, Problem]) -> Iterator[str]:
    """Scenarios that fail at the same place in the rules are told together."""
    at: dict[Span, list[str]] = {}
    for name, problem in failed.items():
        at.setdefault(problem.span, []).append(name)
    for first, *others in at.values():
        also = (f'\nScenario "{printable(name)}" fails at the same rule.' for name in others)
        yield f'Scenario "{printable(first)}" fails.\n{failed[first]}{"".join(also)}'


def check(
    game: Game,
    *,
    players: int | None = None,
    seed: int = 0,
    games: int | None = None,
    properties: Iterable[Callable[[State], object]] = (),
    transitions: Iterable[Callable[[State, Action, State], object]] = (),
    shrink_seconds: float = shrinking.SECONDS,
    seconds: float | None = None,
    workers: int = 1,
    progress: Progress | None = None,
    memory: str | os.PathLike[str] | None = None,
) -> Report:
    """Do what `rulelang test` does, and return the report.

    The search varies the table size, unless `players` is given, and every option that was not
    set when the game was loaded. Each of `properties` is called with every state at which a
    player decides or the game is over, and fails by asserting or by returning anything false
    but None. Each of `transitions` is called likewise with (before, action, after), for every
    decision.

    The search stops after `games` or `seconds`, and a long one is shared among `workers`
    processes. `progress` is called with the games, the steps and the share that is done. Failing
    and rare games are kept in the folder `memory`, if one is given, and tried first next time.

    Raises RulesError if the claims are faulty, and UsageError for a bad argument.

    >>> import rulelang
    >>> check(rulelang.load("tic_tac_toe"), games=20).passed
    True
    """
    expect_game(game)
    if not isinstance(properties, Iterable):
        raise UsageError("properties is a list of functions, like properties=[hands_are_small]")
    if not isinstance(transitions, Iterable):
        raise UsageError("transitions is a list of functions, like transitions=[cash_is_kept]")
    if not isinstance(memory, str | os.PathLike | None):
        raise UsageError(f"memory is the path of a folder, not {memory!r}")
    if not (progress is None or callable(progress)):
        raise UsageError(f"progress is a function of (games, steps, done), not {progress!r}")
    shrinking.expect_seconds(shrink_seconds)
    seed, tally = checked_seed(seed), Tally(game)
    watches: list[Watch | Transition] = [
        *map(as_watch, properties),
        *map(as_transition, transitions),
    ]
    if players is not None:
        engine.table_size(game, players)
    results, claims = list(run_scenarios(game, tally=tally)), engine.claims(game)
    changes = changes_of(game, results)
    search = Search(
        game,
        players=players,
        seed=seed,
        tally=tally,
        watches=watches,
        starts=ends_of(results),
        memory=Path(memory) if memory else None,
    )
    finding = search.run(games, seconds=seconds, workers=workers, progress=progress)
    given, is_finished = Table(game, players or 0), not finding and games != 0
    is_limited = games is not None or seconds is not None
    return Report(
        scenarios={result.name: result.problem for result in results},
        changes=changes,
        invariants=tuple(claims.invariants),
        failure=explained(finding, given, shrink_seconds) if finding else None,
        possibles=possibilities(search, given, shrink_seconds) if is_finished else {},
        never_seen=never_seen(game, search, is_limited=is_limited) if is_finished else {},
        coverage=tally.result(),
        seed=seed,
        games=search.games,
        steps=search.steps,
        tables=len(search.tables),
        sizes=tuple(sorted({table.players for table in search.tables})),
        inconclusive=search.inconclusive,
        removals=tuple(removal(claims.scenarios[name]) for name in changes),
        own_possibles=tuple(c.name for c in claims.possibles.values() if not c.is_inherited),
    )


def explained(finding: Finding, given: Table, seconds: float = shrinking.SECONDS) -> Failure:
    """Shrink a finding, and tell it. A table of 0 players leaves their number open."""
    is_endless_game = isinstance(finding.error, checks.EndlessGame)
    short = finding if is_endless_game else shrinking.shrunk(finding, seconds, given)
    is_in_scenarios = finding.watch in (None, checks.within_bounds, checks.measures_work)
    return failure_of(short, finding, with_scenario=is_in_scenarios and not is_endless_game)


def shrink(
    state: State, test: Callable[[State], object], *, seconds: float = shrinking.SECONDS
) -> Failure:
    """A short game that fails `test`, made from the game that led to `state`, which fails it.

    `test` fails as a property of `check` does. The table size and options stay as they are.
    Raises UsageError if `state` passes the test.
    """
    if not isinstance(state, State):
        raise UsageError(f"shrink takes a state, not {state!r}")
    shrinking.expect_seconds(seconds)
    table = Table(state.game, state.players, engine.scenario_of(state))
    watch = as_watch(test)
    try:
        watch(state)
    except PlayError as error:
        return explained(finding_of(table, error, watch), table, seconds)
    raise UsageError("this state passes the test, so there is nothing to shrink")
