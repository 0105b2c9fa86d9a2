"""`rulelang check`: find the faults in a rules file without playing it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Any

import click

from rulelang import Game, PlayError, RulesError, limits
from rulelang.cli import flags
from rulelang.errors import Problem, counted, printable
from rulelang.rulebook.words import table_sizes
from rulelang.runtime.machine import Mode
from rulelang.testing.scenarios import outdated, removal, table_of


@click.command("check")
@flags.game
@flags.variants
@flags.settings
@flags.as_json
def command(game: str, variants: list[str], settings: list[str], as_json: bool) -> None:
    """Look for mistakes in a game's rules.

    Compiles GAME for every table size, with its invariants and scenarios, and plays nothing.
    """
    report: dict[str, Any] = {}
    warnings: list[Problem] = []
    try:
        loaded = flags.load(game, variants, settings)
        errors, misfits = _apart_from_inherited(loaded, _faults(loaded))
        if not errors:
            report, warnings = _summary(loaded), loaded._warnings() + misfits
    except RulesError as error:
        errors = list(error.problems)
    if as_json:
        found = {"errors": [*map(_as_data, errors)], "warnings": [*map(_as_data, warnings)]}
        click.echo(json.dumps({"ok": not errors, **report, **found}, indent=1))
    else:
        for problem in (*errors, *warnings):
            click.echo(str(problem), err=True)
        if not errors:
            click.echo(_in_words(report, len(warnings)))
    if errors:
        raise SystemExit(1)


def _faults(game: Game) -> Iterator[Problem]:
    found: dict[int, list[Problem]] = {}
    for size in game.players:
        try:
            if not game._program(Mode(size)).unmet:
                found[size] = []
                game._machine(Mode(size, claims=True))
        except (RulesError, PlayError) as error:
            found[size] = _problems_of(error)
    if not found:
        game._table_size(None)  # Raises, and says which rule refuses these options.
    for problems in found.values():
        for problem in problems:
            sizes = [n for n, others in found.items() if problem.span in (p.span for p in others)]
            where = f" (with {table_sizes(sizes)} players)" * (len(sizes) < len(found))
            yield problem._replace(message=problem.message + where)
    if not any(found.values()):
        yield from _faults_in_scenarios(game)


def _faults_in_scenarios(game: Game) -> Iterator[Problem]:
    tables: dict[tuple[Game, int], list[str]] = {}
    known = {game: game}
    for scenario in game._claimed_rules.all("scenario"):
        try:
            tables.setdefault(table_of(game, scenario, known), []).append(scenario.name)
        except RulesError as error:
            yield from error.problems
    for (own, players), names in tables.items():
        try:
            own._machine(Mode(players, explicit=True, claims=True, scenarios=tuple(names)))
        except (RulesError, PlayError) as error:
            yield from _problems_of(error)


def _problems_of(error: RulesError | PlayError) -> list[Problem]:
    return list(error.problems) if isinstance(error, RulesError) else [error.problem]


def _apart_from_inherited(
    game: Game, problems: Iterable[Problem]
) -> tuple[list[Problem], list[Problem]]:
    """The errors, and a warning for each inherited scenario that a variant has put out of date."""
    errors: list[Problem] = []
    warnings: dict[object, Problem] = {}
    for problem in problems:
        if node := outdated(game, problem):
            fix = f"to drop it, write: {removal(node)}"
            message = f"warning: this inherited scenario no longer fits ({problem.message})"
            warnings.setdefault(node, problem._replace(message=f"{message}; {fix}"))
        else:
            errors.append(problem)
    return _distinct(errors), list(warnings.values())


def _distinct(problems: Iterable[Problem]) -> list[Problem]:
    """One problem for each place."""
    first: dict[object, Problem] = {}
    for problem in problems:
        first.setdefault(problem.span, problem)
    return list(first.values())[: limits.PROBLEMS]


def _summary(game: Game) -> dict[str, Any]:
    return {
        "title": game.title,
        "variants": list(game.variants),
        "players": game._table_sizes(),
        "invariants": len(game._claimed_rules.all("invariant")),
        "scenarios": len(game._claimed_rules.all("scenario")),
    }


def _in_words(report: dict[str, Any], warnings: int) -> str:
    title = printable(" + ".join([report["title"], *report["variants"]]))
    verdict = "no errors" + f", {counted(warnings, 'warning')}" * bool(warnings)
    claims = (counted(report[f"{kind}s"], kind) for kind in ("invariant", "scenario"))
    return f"{title}: {verdict} ({table_sizes(report['players'])} players, {', '.join(claims)})"


def _as_data(problem: Problem) -> dict[str, Any]:
    place = {"file": problem.file, "line": problem.line, "column": problem.column}
    related = problem.related and _as_data(Problem(problem.related, problem.relation))
    return {**place, "message": problem.message, "related": related}
