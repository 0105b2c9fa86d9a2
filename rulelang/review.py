"""What `rulelang check` says of a game that loads: its faults at other tables, and its warnings."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from rulelang.check.model import Model
from rulelang.check.warnings import warning
from rulelang.check.warnings import warnings as checkers_warnings
from rulelang.compiler import Compilation
from rulelang.errors import Problem, RulesError
from rulelang.ir.nodes import Program
from rulelang.lower.game import set_out
from rulelang.lower.legality import never_legal
from rulelang.runtime.machine import Mode
from rulelang.syntax import ast
from rulelang.words import sizes_in_words

_MOST_TRIALS = 200


def faults(game: Compilation) -> Iterator[Problem]:
    """What is wrong at any table size, or failing that, in any scenario.

    Types hold for all sizes, so each size needs only what is worked out before play. Limits on
    nesting and on slots show only in compiling, which is done for the largest table.
    """
    found: dict[int, list[Problem]] = {}
    for size in game.players:
        try:
            if not game.unmet(size):
                found[size] = _problems_of(game.surveyed, Mode(size, claims=True))
        except RulesError as error:
            found[size] = list(error.problems)
    if not found:
        game.table_size(None)  # Raises, and says which rule refuses these options.
    if not any(found.values()) and _problems_of(game.machine, Mode(max(found), claims=True)):
        found = {size: _problems_of(game.machine, Mode(size, claims=True)) for size in found}
    for problem in (problem for problems in found.values() for problem in problems):
        sizes = [n for n, others in found.items() if problem.span in (p.span for p in others)]
        where = f" (with {sizes_in_words(sizes)} players)" if len(sizes) < len(found) else ""
        yield problem._replace(message=problem.message + where)
    if not any(found.values()):
        tables, faulty = game.scenario_tables(game.claims.scenarios)
        yield from (problem for error in faulty.values() for problem in error.problems)
        for (own, size), names in tables.items():
            yield from _problems_of(own.surveyed, Mode(size, claims=True, scenarios=tuple(names)))


def _problems_of(stage: Callable[[Mode], object], mode: Mode) -> list[Problem]:
    try:
        stage(mode)
    except RulesError as error:
        return list(error.problems)
    return []


def warnings(game: Compilation) -> list[Problem]:
    """What is never used or never legal, in the user's own files."""
    problems = list(checkers_warnings(game.claimed_model))
    for action, reason in never_legal(game.model, _trials(game)).items():
        problems.append(warning(action.name, f"'{action.name.text}' can never be legal: {reason}"))
    own = [file.source for file in game.own_files]
    return sorted((p for p in problems if p.span.source in own), key=Problem.place)


def card_lines(model: Model) -> dict[str, ast.DeckLine]:
    """The line that gives each card at the largest table, or nothing if the decks are faulty."""
    values = {name: option.default for name, option in model.options.items()}
    mode = Mode(max(model.players, default=1))
    with contextlib.suppress(RulesError), set_out(model, values, mode) as statements:
        return statements.lower.cards.lines()
    return {}


def _trials(game: Compilation) -> Iterator[Program]:
    """The game at its smallest and largest table, then with one option changed at a time."""
    changes: list[dict[str, Any]] = [{o.name: v} for o in game.options.values() for v in o.samples]
    for trial in (game, *map(game.with_options, changes[:_MOST_TRIALS])):
        for size in dict.fromkeys((game.players[0], game.players[-1])):
            with contextlib.suppress(RulesError):
                yield trial.program(Mode(size))
