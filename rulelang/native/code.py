"""Bytecode under construction, with its registers and constants. `c/code.h` lists instructions."""

from __future__ import annotations

from array import array
from types import ModuleType
from typing import Any

from rulelang.ir.nodes import Local
from rulelang.runtime.machine import OVER
from rulelang.runtime.types import Kind

#: Where a value is: the address of a slot, or past those, of a register or a constant.
Cell = int
#: The values whose items are on the heap.
WITH_ITEMS = {Kind.LIST, Kind.TEXT, Kind.WORD}
_LARGEST_OPERAND = 2**31 - 1


class Label:
    """A place in the code, which can be jumped to before it is known."""

    __slots__ = ("at",)
    at: int


class Body:
    """The registers of one routine, function, action or lister. No two bodies share any."""

    def __init__(self, code: Code) -> None:
        self.code = code
        self.start = Label()
        #: The frame to go on with afterwards.
        self.caller = code.register()
        self.variables: dict[Local, Cell] = {}
        self._temporaries: list[Cell] = []
        #: How many temporaries are in use. Lowering it frees the latest.
        self.held = 0

    def variable(self, local: Local) -> Cell:
        if local not in self.variables:
            self.variables[local] = self.code.register()
        return self.variables[local]

    def temporary(self) -> Cell:
        if self.held == len(self._temporaries):
            self._temporaries.append(self.code.register())
        self.held += 1
        return self._temporaries[self.held - 1]

    def in_use(self) -> list[Cell]:
        return [*self.variables.values(), *self._temporaries[: self.held]]


class Code:
    def __init__(self, extension: ModuleType, first_cell: Cell) -> None:
        names = [each.partition(":")[0] for each in extension.INSTRUCTIONS.split()]
        self._opcodes = {name: number for number, name in enumerate(names)}
        self.unaries = {name: number for number, name in enumerate(extension.UNARIES.split())}
        self.binaries = {name: number for number, name in enumerate(extension.BINARIES.split())}
        self.words: list[int | Label] = []
        #: What each cell past the slots holds at first.
        self.cells: list[Any] = []
        #: The Python objects that values can stand for, each with its code.
        self.entries: dict[object, Label] = {}
        #: How many places so far draw on the fuel, or call something that may.
        self.charges = 0
        self._first_cell = first_cell
        self._constants: dict[object, Cell] = {}
        #: Where to go for what only Python can do.
        self.give_up = self.entries[OVER] = self.here()
        self.emit("GIVE_UP")

    def emit(self, name: str, *operands: int | Label) -> None:
        self.words += self._opcodes[name], *operands

    def emit_many(self, name: str, *operands: int, cells: list[Cell]) -> None:
        self.emit(name, *operands, len(cells), *cells)

    def charge(self, name: str, *cells: Cell, work: int) -> None:
        self.charges += 1
        self.emit(name, *cells, min(work, _LARGEST_OPERAND))

    def place(self, label: Label) -> None:
        label.at = len(self.words)

    def here(self) -> Label:
        self.place(label := Label())
        return label

    def register(self) -> Cell:
        self.cells.append(None)
        return self._first_cell + len(self.cells) - 1

    def constant(self, value: Any) -> Cell:
        key = id(value) if isinstance(value, tuple) else (type(value), value)
        if key not in self._constants:
            self._constants[key] = self.register()
            self.cells[-1] = value
        return self._constants[key]

    def finished(self) -> bytes:
        self.emit("GIVE_UP")
        return array("I", [w if isinstance(w, int) else w.at for w in self.words]).tobytes()


def fits_a_word(value: Any) -> bool:
    """Whether a number, or each in a list, is one that the interpreter can reckon with."""
    if type(value) is int:
        return abs(value) < 2**63
    return type(value) is not tuple or all(map(fits_a_word, value))
