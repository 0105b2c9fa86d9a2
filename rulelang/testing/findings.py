"""A fault that play ran into, with the steps that lead to it."""

from __future__ import annotations

import attrs

from rulelang import PlayError, State, UsageError, engine
from rulelang.engine import CHANCE
from rulelang.errors import BrokenClaim, Problem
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
    """Make a caller's property fail as a rule does. It fails by asserting or returning False."""
    if not callable(test):
        raise UsageError(f"a property is a function of a state, not {test!r}")
    name = f"property '{getattr(test, '__name__', 'unnamed')}'"

    def watch(state: State) -> None:
        try:
            if test(state) is not False:
                return
            detail = ""
        except AssertionError as failed:
            detail = f": {failed}" if str(failed) else ""
        problem = Problem(engine.build_of(state).span, f"{name} does not hold{detail}")
        error = BrokenClaim(problem, state)
        error.claim = name
        raise error

    return watch
