"""Put copies of a card in the order of their places, wherever a rule can tell them apart by it.

A set of cards is listed in the order of the decks, which leaves the order of copies to their
numbers. Nobody sees those, so they must decide nothing.
"""

from __future__ import annotations

from rulelang.ir import nodes as ir
from rulelang.ir import operations as op
from rulelang.ir.nodes import Expr
from rulelang.ir.possible import copies_may_differ
from rulelang.runtime.layout import Layout

#: The operations that take some items of a list and leave others.
PICKING = (op.FIRST, op.LAST, op.ITEM, op.LAST_ITEMS)


def by_place(layout: Layout, items: Expr) -> Expr:
    """The same list. If it is of a set of cards, or made from one, copies go by where they lie."""
    match items:
        case ir.Unary(op=op.MEMBERS) if copies_may_differ(layout, items.operand):
            return ir.Unary(items.type, op.BY_PLACE, items.operand)
        case ir.Unary(op=op.SMALL):
            return ir.Unary(items.type, op.SMALL, by_place(layout, items.operand))
        case ir.Let() if (body := by_place(layout, items.body)) is not items.body:
            return ir.Let(items.type, items.local, items.bound, body)
        case ir.Loop() if (
            items.type.of and (source := by_place(layout, items.source)) is not items.source
        ):
            return ir.Loop(items.type, items.kind, items.local, source, items.test, items.body)
    return items
