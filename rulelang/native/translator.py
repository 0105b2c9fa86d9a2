"""What loops and calls need of `Expressions`, which writes the expressions inside them."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import Any, Protocol

from rulelang.ir.nodes import Expr, Local
from rulelang.ir.operations import Cost
from rulelang.native.code import Body, Cell, Label
from rulelang.runtime.types import Type


class Translator(Protocol):
    body: Body

    def value(self, expr: Expr, into: Cell | None = None) -> Cell: ...

    def put(self, expr: Expr, into: Cell) -> None: ...

    def copy(self, cell: Cell, into: Cell) -> None: ...

    def jump(self, test: Expr, when: bool, to: Label) -> None: ...

    def gone_through(self, expr: Expr, cost: Cost) -> Cell: ...

    def made(self, name: str, into: Cell | None, *operands: int) -> Cell: ...

    def called(self, name: str, into: Cell | None, *operands: Cell) -> Cell: ...

    def constant(self, value: Any, type_: Type) -> Cell: ...

    def binding(self, local: Local, cell: Cell) -> AbstractContextManager[None]: ...

    def letting(self, local: Local, value: Expr) -> AbstractContextManager[None]: ...
