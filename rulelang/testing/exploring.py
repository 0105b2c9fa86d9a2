"""Visit every position at one table, those that take the fewest decisions first."""

from __future__ import annotations

import itertools
import time
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from functools import partial

import attrs

from rulelang import Action, PlayError, State, engine
from rulelang.engine import PointKind
from rulelang.errors import Problem
from rulelang.testing import checks
from rulelang.testing.checks import Watch
from rulelang.testing.findings import Finding, Transition, finding_of
from rulelang.testing.tables import Table

#: A decision that chance has not finished following up: its position's number, state and action.
Pending = tuple[int, State, Action] | None

#: Without a limit on positions, their keys may hold this many values in all: under 1 GB of memory.
_MOST_VALUES, _VALUES_BESIDES = 35_000_000, 60
_STEPS_BETWEEN_CLOCKS = 4_096


@attrs.frozen(kw_only=True)
class Task:
    """What to check besides the rules' own claims, and when to give up."""

    properties: Sequence[Watch]
    transitions: Sequence[Transition]
    seeks_possibles: bool
    positions: int | None
    #: In CPU time.
    deadline: float
    #: Games of more decisions than this are of no interest.
    deepest: int | None
    progress: Callable[[int, int, int], object]


class _TooLarge(Exception):
    pass


class _PastMatters(Exception):
    pass


class _Found(Exception):
    def __init__(self, error: PlayError, watch: Watch | None) -> None:
        self.error = error
        self.watch = watch


def explore(table: Table, task: Task) -> Exploration:
    """Merge equal positions; but start again without, if their pasts turn out to matter."""
    try:
        merged = Exploration(table, task).run()
        if not merged.may_be_too_long():
            return merged
        return Exploration(table, task, by_length=True).run()
    except _PastMatters:
        return Exploration(table, task, by_past=True).run()


class Exploration:
    def __init__(
        self, table: Table, task: Task, *, by_length: bool = False, by_past: bool = False
    ) -> None:
        self.table = table
        self.finding: Finding | None = None
        self.is_complete = False
        #: Every game of up to this many decisions has been checked.
        self.depth: int | None = None
        #: Whether some position can come round again.
        self.has_loops = False
        #: For each `possible` that was reached, the state after a shortest game that does.
        self.shown: dict[str, State] = {}

        self._task = task
        self._by_length, self._by_past = by_length, by_past
        mode = table.mode._replace(coverage=task.seeks_possibles)
        self._build = engine.build(table.game, mode)
        self._scores, self._longest = engine.bounds(table.game, mode)
        points = enumerate(self._build.points)
        self._sought = {n: point.name for n, point in points if point.kind is PointKind.POSSIBLE}
        self._has_python = bool(task.properties or task.transitions)
        self._has_read_the_past = False
        self._numbers: dict[Hashable, int] = {}
        #: For each position: those that follow it, and whether a player decides at it.
        self._next: list[Sequence[int]] = []
        self._is_decision = bytearray()
        self._ends: list[int] = []
        self._chances: deque[tuple[int, State, Pending]] = deque()
        self._decisions: list[tuple[int, State]] = []
        self._most = task.positions
        self._steps = self._decided = self._longest_found = 0

    @property
    def positions(self) -> int:
        return len(self._next)

    def run(self) -> Exploration:
        try:
            self._visit_all()
        except _TooLarge:
            pass
        except _Found as found:
            self.finding = finding_of(self.table, found.error, found.watch)
        except PlayError as error:
            self.finding = finding_of(self.table, error)
        self._numbers.clear()
        self._chances.clear()
        self._decisions.clear()
        return self

    def may_be_too_long(self) -> bool:
        """Whether some longer way to a position may break `longest game`."""
        if self._longest is None or not self.is_complete:
            return False
        return self.has_loops or self._longest_found > self._longest

    def _visit_all(self) -> None:
        self._build.take_reached()
        self._arrive(self._build.start(), None)
        while True:
            while self._chances:
                number, state, pending = self._chances.popleft()
                self._next[number] = [self._arrive(state.apply(a), pending) for a in state.actions]
            self.depth = self._decided
            if not self._decisions:
                break
            if self.depth == self._task.deepest:
                return
            self._decided += 1
            layer, self._decisions = self._decisions, []
            has_steps = bool(self._task.transitions)
            for number, state in layer:
                self._next[number] = [
                    self._arrive(state.apply(a), (number, state, a) if has_steps else None)
                    for a in state.actions
                ]
        self.is_complete = True
        self._measure_paths()
        if self.has_loops:
            self._expect_a_way_out()

    def _arrive(self, state: State, pending: Pending) -> int:
        """Check the step that led to a state, and the state if it is new. Return its number."""
        self._steps += 1
        if not self._steps % _STEPS_BETWEEN_CLOCKS:
            self._task.progress(self.table.players, self.positions, self._decided)
            if time.process_time() > self._task.deadline:
                raise _TooLarge
        if self._sought:
            self._note_possibles(state)
        if self._longest is not None and self._decided > self._longest:
            self._check(checks.within_bounds, state)
        if pending and not state.is_chance:
            self._check_step(pending, state)
            pending = None
        key = self._key(state, pending)
        if (number := self._numbers.get(key)) is not None:
            return number
        if self._most is None:
            self._most = _MOST_VALUES // (len(engine.layout_of(state).initial) + _VALUES_BESIDES)
        if (number := len(self._next)) >= self._most:
            raise _TooLarge
        self._numbers[key] = number
        self._next.append(())
        self._is_decision.append(state.player is not None)
        if state.is_chance:
            state.actions  # noqa: B018 - listing the outcomes can fail too
            self._chances.append((number, state, pending))
        else:
            self._at_rest(number, state)
        return number

    def _key(self, state: State, pending: Pending) -> Hashable:
        if self._by_past:
            return self._steps
        key = engine.exact_position(state)
        if self._has_python:
            key = key, state.turns, pending and (pending[0], pending[2])
        return (key, self._decided) if self._by_length else key

    def _at_rest(self, number: int, state: State) -> None:
        if state.actions:
            self._decisions.append((number, state))
        else:
            self._ends.append(number)
            bounds, scores = self._scores, state.scores
            if bounds and (min(scores) < bounds[0] or max(scores) > bounds[1]):
                self._check(checks.within_bounds, state)
        if self._build.measures:
            self._check(checks.measures_work, state)
        for watch in self._task.properties:
            self._check_in_python(watch, state)

    def _note_possibles(self, state: State) -> None:
        for index in self._build.take_reached().intersection(self._sought):
            self.shown.setdefault(self._sought.pop(index), state)

    def _check(self, watch: Watch, state: State) -> None:
        try:
            watch(state)
        except PlayError as error:
            error.state = state
            raise _Found(error, watch) from None

    def _check_step(self, pending: tuple[int, State, Action], after: State) -> None:
        _, before, action = pending
        for test in self._task.transitions:
            self._check_in_python(partial(test.check, self._monitored(before), action), after)

    def _check_in_python(self, watch: Watch, state: State) -> None:
        try:
            watch(self._monitored(state))
        except PlayError as error:
            error.state, error.action = state, None
            raise _Found(error, watch) from None
        if self._has_read_the_past and not self._by_past:
            raise _PastMatters
        if self._sought:
            self._build.take_reached()  # What a property tried out is no part of this game.

    def _monitored(self, state: State) -> State:
        return engine.monitored(state, partial(setattr, self, "_has_read_the_past", True))

    def _measure_paths(self) -> None:
        """Find whether there is a loop, and if not, the most decisions in any game."""
        waiting = [0] * self.positions
        for following in self._next:
            for number in following:
                waiting[number] += 1
        most = [0] * self.positions
        ready = [] if waiting[0] else [0]
        for number in ready:
            length = most[number] + self._is_decision[number]
            for later in self._next[number]:
                if length > most[later]:
                    most[later] = length
                waiting[later] -= 1
                if not waiting[later]:
                    ready.append(later)
        self.has_loops = len(ready) < self.positions
        self._longest_found = max(most)

    def _expect_a_way_out(self) -> None:
        earlier: list[list[int]] = [[] for _ in self._next]
        for number, following in enumerate(self._next):
            for later in following:
                earlier[later].append(number)
        can_end, ready = set(self._ends), self._ends.copy()
        for number in ready:
            news = set(earlier[number]) - can_end
            can_end |= news
            ready += news
        trap = next((n for n in range(self.positions) if n not in can_end), None)
        if trap is None:
            return
        # Positions are numbered in order of depth, so the lowest before each is on a shortest way.
        path = [trap]
        while path[-1]:
            path.append(min(earlier[path[-1]]))
        state = self._build.start()
        for number, later in itertools.pairwise(path[::-1]):
            state = state.apply(state.actions[self._next[number].index(later)])
        asking = engine.decision_of(state)
        message = "the game can never end from here, whatever the players and chance do"
        self.is_complete = False
        raise checks.EndlessGame(
            Problem(asking.span if asking else self._build.span, message), state
        )
