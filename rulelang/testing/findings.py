"""A fault that play ran into, with the steps that lead to it."""

from __future__ import annotations

from typing import NamedTuple

from rulelang import PlayError, State, UsageError
from rulelang.errors import BrokenClaim, Problem
from rulelang.runtime.actions import CHANCE
from rulelang.runtime.journal import Picked
from rulelang.runtime.trace import Step
from rulelang.testing.checks import Watch
from rulelang.testing.tables import Table


class Finding(NamedTuple):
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
    steps = () if error.state is None else explicit_steps(error.state)
    return Finding(table, steps + (error.action,) * (error.action is not None), error, watch)  # type: ignore[operator]


def is_same_fault(one: PlayError, other: PlayError) -> bool:
    if isinstance(one, BrokenClaim) and isinstance(other, BrokenClaim):
        return one.claim == other.claim
    return type(one) is type(other) and one.problem.span == other.problem.span


def explicit_steps(state: State) -> tuple[str, ...]:
    """A game's actions, with every card drawn and die rolled as a step between them."""
    if state._machine.mode.explicit:
        return tuple(map(str, state.history))
    steps: list[str] = []
    step: Step | None = state._traced().step
    while step is not None:
        steps += [entry.text for entry in step.entries[::-1] if isinstance(entry, Picked)]
        steps += [str(step.action)] * (step.action is not None)
        step = step.earlier
    return tuple(steps[::-1])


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
        error = BrokenClaim(Problem(state._machine.span, f"{name} does not hold{detail}"), state)
        error.claim = name
        raise error

    return watch
