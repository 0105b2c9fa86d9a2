"""How a state is stored, and the small questions that each back end answers in its own way."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from rulelang.runtime import layout as at
from rulelang.runtime.actions import Action
from rulelang.runtime.chance import plain_generator
from rulelang.runtime.machine import Function, Machine

#: Each card that left a hidden zone, that zone, where it went, and the cards that lay with it in
#: no known order. Then how many actions came before the last turn began, or -1 if none began.
Departures = tuple[list[tuple[int, int, int, int]], int]


class Stored:
    """These answers are Python's. The interpreter gives its own without decoding the slots."""

    __slots__ = ("_machine", "_slots")
    _machine: Machine
    _slots: at.Slots

    def _slot(self, address: int) -> Any:
        return self._slots[address]

    def _measured(self, function: Function, seat: int | None) -> int:
        arguments = () if seat is None else (seat,)
        return self._machine.call(function, self._slots, *arguments)  # type: ignore[no-any-return]

    def _exact_key(self, counts_turns: bool) -> Hashable:
        slots = self._slots
        turns = slots[at.TURNS] if counts_turns else None
        return slots[at.ASK], turns, *slots[at.RESULT : at.TURNS], *slots[at.TURNS + 1 :]

    @property
    def _question(self) -> Function:
        return self._slots[0][0]  # type: ignore[no-any-return]

    @property
    def _is_mid_action(self) -> bool:
        frame = self._slots[0][2]
        while frame and not self._machine.labels[frame[0]].is_in_action:
            frame = frame[1]
        return bool(frame)

    def _departures(
        self, is_hidden: bytes, actions: tuple[Action, ...], entry: Function | None, generator: Any
    ) -> Departures | None:
        """For `sampler.py`, which works them out itself if this gives None."""
        return None


def for_the_interpreter(slots: at.Slots) -> at.Slots:
    slots = slots.copy()
    slots[at.RANDOM], slots[at.WHERE] = plain_generator(slots[at.RANDOM]), bytes(slots[at.WHERE])
    return slots
