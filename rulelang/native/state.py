"""A state that the interpreter holds, and what Python does for it."""

from __future__ import annotations

from array import array
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from rulelang import limits
from rulelang.runtime import layout as at
from rulelang.runtime.chance import generator_from
from rulelang.runtime.history import History
from rulelang.runtime.machine import Interpreter, Machine
from rulelang.runtime.state import State, begin_in_python, checked_seed, handed_back
from rulelang.runtime.stored import Stored, for_the_interpreter

if TYPE_CHECKING:
    from rulelang.runtime.trace import Kept


class NativeState(State):
    """Each build of the interpreter has a subclass, with the methods of c/state.c.

    `_packed` is the state in one piece, and `_slots` is decoded from it when it is first read.
    """

    __slots__ = ("_interpreter", "_packed")
    _interpreter: Interpreter
    _packed: bytes
    _observe: Callable[[bytes, int, int, Any], bool]

    @property
    def backend(self) -> str:
        return "native"

    def _with(self, slots: at.Slots, history: History, trace: Kept) -> State:
        state: State | None = self._interpreter.adopt(for_the_interpreter(slots), history, trace)
        return state or super()._with(slots, history, trace)


class InPython(Stored):
    """What the interpreter calls, mostly when it has given up.

    Generated Python then raises the error. If it finds none, the game goes on from its result.
    It also has the answers of `Stored`, which are called with a state for `self`.
    """

    actions = vars(State)["actions"].fget
    playout = State.playout

    @staticmethod
    def start(machine: Machine, seed: int) -> State:
        return handed_back(begin_in_python(machine, seed))

    @staticmethod
    def apply(state: State, action: str) -> State:
        return handed_back(State.apply(state, action))

    @staticmethod
    def seed(seed: object = None) -> int:
        return checked_seed(seed)

    @staticmethod
    def slots(values: tuple[Any, ...], where: bytes) -> at.Slots:
        slots = [*values]
        slots[at.RANDOM] = generator_from(slots[at.RANDOM])
        slots[at.FUEL], slots[at.WHERE] = limits.FUEL, array("H", where)
        return slots
