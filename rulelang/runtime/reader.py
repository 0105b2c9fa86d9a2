"""Fills an array from a state's slots, by a table of readings."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from math import copysign, sqrt
from typing import Any

from rulelang.runtime.layout import ASK, WHERE, Layout
from rulelang.runtime.machine import Machine
from rulelang.runtime.queries import question_of
from rulelang.runtime.readings import SQUASHED, Question, Sight, Table
from rulelang.runtime.state import State

#: The root of the number that is squashed to a half.
_HALF_WAY = 4


def scaled(value: float, divisor: int) -> float:
    if divisor != SQUASHED:
        return value / divisor
    # A root, unlike a logarithm, is rounded alike on every platform.
    root = sqrt(abs(value))
    return copysign(root / (root + _HALF_WAY), value)


class Reader:
    """`places[seat][entry]` is where an entry lies in that seat's array, and `divisors[entry]`
    scales it. An array is a flat buffer of float32, all 0 to begin with.
    """

    def __init__(
        self, table: Table, places: Sequence[Sequence[int]], divisors: Sequence[int]
    ) -> None:
        self._table = table
        self._places = places
        self._divisors = divisors
        ranks = {face: rank for rank, face in enumerate(dict.fromkeys(table.layout.faces))}
        self._ranks = [ranks[face] for face in table.layout.faces]
        self._questions: dict[Machine, dict[Hashable, Question] | None] = {}

    def read(self, state: State, seat: int | None, array: Any) -> bool:
        """Fill in what a seat sees, or with None, everything.

        Returns False if the array is not the whole of it, as some value found no room.
        """
        machine = state._machine
        if machine not in self._questions:
            self._questions[machine] = self._questions_of(machine)
        questions = self._questions[machine]
        # At a chance step, a card may be on top of a zone only in passing.
        if questions is None or (machine.layout.tops and state.is_chance and seat is not None):
            return False
        return self._fill(state, seat, questions.get(question_of(state)), array)

    def _fill(self, state: State, seat: int | None, question: Question | None, array: Any) -> bool:
        table, slots = self._table, state._slots
        sight = Sight(table.layout, self._ranks, slots, seat)
        if seat is not None:
            sight.entries[table.seat_at + seat] = 1
        if state.is_over:
            sight.entries[table.is_over_at] = 1
        if question:
            self._read_decision(sight, question)
        sight.read(table.sources)
        for marks in table.marks:
            if sight.sees(marks.card):
                if marks.place:
                    marks.place.read(sight, slots[WHERE][marks.card])
                sight.read(marks.sources)
        self.write(sight.entries.items(), seat, array)
        return sight.fits

    def write(self, entries: Iterable[tuple[int, float]], seat: int | None, array: Any) -> None:
        """Put entries in their places, to scale."""
        values, places, divisors = memoryview(array), self._places[seat or 0], self._divisors
        for entry, value in entries:
            divisor = divisors[entry]
            values[places[entry]] = value if divisor == 1 else scaled(value, divisor)  # type: ignore[call-overload]

    def _read_decision(self, sight: Sight, question: Question) -> None:
        table, slots, seat = self._table, sight.slots, sight.seat
        _, player, _, *arguments = slots[ASK]
        sight.entries[table.player_at + player] = sight.entries[question.at] = 1
        for argument in question.arguments:
            value = arguments[argument.index]
            if value is not None and (not argument.is_private or seat in (None, player)):
                argument.reading.read(sight, value)
        if seat is not None:
            made = (pick for pick in table.picks if slots[pick.made + seat] is not None)
            for position, pick in enumerate(made):
                sight.fits &= position == pick.position
                sight.entries[table.picks_at] = position + 1
                pick.reading.read(sight, slots[pick.choice + seat])

    def _questions_of(self, machine: Machine) -> dict[Hashable, Question] | None:
        """By the function that lists their actions. None if the table is not for this build."""
        known = self._table.questions
        is_alike = _shape(machine.layout) == _shape(self._table.layout)
        if not is_alike or any(kind not in known for kind in machine.decisions.values()):
            return None
        return {lister: known[kind] for lister, kind in machine.decisions.items()}


def _shape(layout: Layout) -> object:
    holdings = layout.zones, layout.variables, layout.group_lists, layout.sealed
    return holdings, layout.names, layout.tops, layout.groups_from
