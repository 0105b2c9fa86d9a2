"""Short ways to write statements of the IR."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from rulelang.check import typed
from rulelang.errors import Span
from rulelang.ir import nodes as ir
from rulelang.ir import operations as op
from rulelang.ir.build import NOTHING, address, binary, const, load, read, unary
from rulelang.ir.nodes import Expr, Stmt
from rulelang.runtime import layout as at
from rulelang.runtime import types
from rulelang.runtime.types import ADDRESS, BOOL, INT, TEXT, Kind, Order, Type

#: Lowers the lines of a block.
Lines = Callable[[typed.Block], list[Stmt]]

BOX = const(at.BOX, Type(Kind.ZONE, Order.PLAIN))


def store(span: Span, slot: int, value: Expr) -> Stmt:
    return ir.Store(span, address(slot), value)


def when(span: Span, test: Expr, then: list[Stmt], otherwise: Sequence[Stmt] = ()) -> list[Stmt]:
    if isinstance(test, ir.Const):
        return then if test.value else list(otherwise)
    return [ir.Branch(span, test, then, list(otherwise))] if then or otherwise else []


def take_result(span: Span, local: ir.Local) -> list[Stmt]:
    """Move what the last action or call handed back into a local."""
    return [ir.Assign(span, local, load(at.RESULT, local.type)), store(span, at.RESULT, NOTHING)]


def tell(span: Span, event: str, seat: Expr, words: str) -> Stmt:
    return ir.Tell(span, event, (seat, const(words, TEXT)))


def plus_one(number: Expr) -> Expr:
    return binary(op.ADD, INT, number, const(1))


def position_of(seat: ir.Local) -> Expr:
    """Where a seat's item is in a list that has one for each seat, counting from 1."""
    return plus_one(unary(op.ORDINAL, INT, read(seat)))


def slot_of(holding: at.Holding, holder: ir.Local) -> Expr:
    """The address of one player's, row's or card's copy of a holding."""
    return binary(op.OFFSET, ADDRESS, read(holder), address(holding.address))


def is_none(value: Expr) -> Expr:
    return binary(op.EQ, BOOL, value, NOTHING)


def needed(value: Expr) -> Expr:
    return unary(op.NEED, types.required(value.type), value)


def nonempty(items: Expr) -> Expr:
    return unary(op.NONEMPTY, BOOL, items)
