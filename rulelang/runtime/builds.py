"""A compiled game as those outside the runtime see it."""

from __future__ import annotations

from itertools import compress
from typing import Any

from rulelang.runtime.machine import Machine
from rulelang.runtime.state import State, begin
from rulelang.runtime.viewer import Viewer


class Build:
    """A game compiled in one `Mode`. It tells nothing of how the rules are run."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.mode = machine.mode
        self.layout = machine.layout
        #: The game's first line, for faults that belong to no rule.
        self.span = machine.span
        #: What coverage counts.
        self.points = machine.points
        #: The points that play in Python has reached, and that are not yet among the `marks`.
        self.unmarked = machine.reached
        #: Whether each measure takes a seat.
        self.measures = {name: takes_seat for name, (_, takes_seat) in machine.measures.items()}
        self.actions = [kind for each in machine.decisions.values() for kind in each.actions]
        self.chances = [kind for each in machine.chances.values() for kind in each.actions]

    def start(self, seed: int | None = None, scenario: str = "") -> State:
        """The first state, of the game or of a scenario. With explicit chance there is no seed."""
        return begin(self._machine, seed, scenario)

    def take_reached(self) -> set[int]:
        """The indices of the points that any state has reached since this was last called."""
        marks = self.marks()
        reached = set(compress(range(len(marks)), marks))
        marks[:] = bytes(len(marks))
        return reached

    def marks(self) -> bytearray:
        """A byte for each point, which is 1 if it has been reached since it was last cleared.

        It is always the same array. Native play marks it at once, and play in Python at this call.
        """
        marks = self._machine.marks
        for point in self._machine.take_reached():
            marks[point] = 1
        return marks

    def opening_view(self) -> dict[str, Any]:
        """The "table", "players" and "rows" of a view, as they are before setup."""
        return Viewer(self._machine, self._machine.opening, None).holdings()


def build_of(state: State) -> Build:
    return Build(state._machine)
