"""A fault that play ran into, with the steps that lead to it."""

from __future__ import annotations

import inspect
import linecache
import traceback

import attrs

from rulelang import PlayError, State, UsageError, engine
from rulelang.engine import CHANCE
from rulelang.errors import BrokenClaim, Problem, Source, Span, printable
from rulelang.testing.checks import Watch
from rulelang.testing.tables import Table


@attrs.frozen
class Finding:
    """`steps` are actions and chance outcomes, from the start.

    `watch` is the check that raised `error`, or None if the rules themselves did.
    """

    table: Table
    steps: tuple[str, ...]
    error: PlayError
    watch: Watch | None = None

    @property
    def decisions(self) -> int:
        return sum(step.partition(" ")[0] != CHANCE for step in self.steps)


def finding_of(table: Table, error: PlayError, watch: Watch | None = None) -> Finding:
    steps = () if error.state is None else engine.explicit_steps(error.state)
    return Finding(table, steps if error.action is None else (*steps, error.action), error, watch)


def is_same_fault(one: PlayError, other: PlayError) -> bool:
    if isinstance(one, BrokenClaim) and isinstance(other, BrokenClaim):
        return one.claim == other.claim
    return type(one) is type(other) and one.problem.span == other.problem.span


def as_watch(test: Watch) -> Watch:
    """Make a caller's property fail as a rule does: if it asserts, or is false but not None."""
    if not callable(test):
        raise UsageError(f"a property is a function of a state, not {test!r}")
    function = inspect.unwrap(getattr(test, "func", test))
    name = f"property '{getattr(function, '__name__', type(function).__name__)}'"
    code = getattr(function, "__code__", None) or getattr(function.__call__, "__code__", None)

    def watch(state: State) -> None:
        detail, place = "", code and (code.co_filename, code.co_firstlineno)
        try:
            if _passes(name, result := test(state)):
                return
            if result is not False:
                detail = f": it returned {result!r:.100}"
        except AssertionError as failed:
            detail = f": {failed}" if str(failed) else ""
            # The last line in the property's own file, not one in a library that asserts for it.
            for frame, line in traceback.walk_tb(failed.__traceback__):
                if place and frame.f_code.co_filename == place[0]:
                    place = place[0], line
        span = _python_line(*place) if place else engine.build_of(state).span
        error = BrokenClaim(Problem(span, f"{name} does not hold{detail}"), state)
        error.claim = name
        raise error

    return watch


def _passes(name: str, result: object) -> bool:
    try:
        return result is None or bool(result)
    except (TypeError, ValueError) as error:
        raise UsageError(printable(f"{name} returned neither true nor false: {error}")) from None


def _python_line(file: str, number: int) -> Span:
    """Code that was typed at a prompt has a line's number, but no text."""
    line = linecache.getline(file, number).rstrip()
    text = "\n" * (number - 1) + line
    return Span(Source(file, text), len(text) - len(line.lstrip()), len(text))
