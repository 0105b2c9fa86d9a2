"""`rulelang check`: find the faults in a rules file without playing it."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

import click

from rulelang import Game, RulesError, engine, limits
from rulelang.cli import flags
from rulelang.errors import Problem, counted, printable
from rulelang.testing.scenarios import outdated, removal
from rulelang.words import sizes_in_words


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
        errors, misfits = _apart_from_inherited(loaded, engine.faults(loaded))
        if not errors:
            report, warnings = _summary(loaded), engine.warnings(loaded) + misfits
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


def _apart_from_inherited(
    game: Game, problems: Iterable[Problem]
) -> tuple[list[Problem], list[Problem]]:
    """The errors, and a warning for each inherited scenario that a variant has put out of date."""
    errors: list[Problem] = []
    warnings: dict[object, Problem] = {}
    for problem in problems:
        if scenario := outdated(game, problem):
            fix = f"to drop it, write: {removal(scenario)}"
            message = f"warning: this inherited scenario no longer fits ({problem.message})"
            warnings.setdefault(scenario.name, problem._replace(message=f"{message}; {fix}"))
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
        "players": engine.table_sizes(game),
        "invariants": len(engine.claims(game).invariants),
        "scenarios": len(engine.claims(game).scenarios),
    }


def _in_words(report: dict[str, Any], warnings: int) -> str:
    title = printable(" + ".join([report["title"], *report["variants"]]))
    verdict = "no errors" + (f", {counted(warnings, 'warning')}" if warnings else "")
    claims = (counted(report[f"{kind}s"], kind) for kind in ("invariant", "scenario"))
    return f"{title}: {verdict} ({sizes_in_words(report['players'])} players, {', '.join(claims)})"


def _as_data(problem: Problem) -> dict[str, Any]:
    place = {"file": problem.file, "line": problem.line, "column": problem.column}
    related = problem.related and _as_data(Problem(problem.related, problem.relation))
    return {**place, "message": problem.message, "related": related}
