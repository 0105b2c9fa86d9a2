"""Put copies of a card in the order of their places, wherever a rule can tell them apart by it.

A set of cards is listed in the order of the decks, which leaves the order of copies to their
numbers. Nobody sees those, so they must decide nothing.
"""

from __future__ import annotations

from rulelang.ir import nodes as ir
from rulelang.ir import operations as op
from rulelang.ir.nodes import Expr
from rulelang.ir.possible import copies_may_differ
from rulelang.runtime import types
from rulelang.runtime.layout import Layout
from rulelang.runtime.types import Kind

IGNORING_ORDER = (op.LENGTH, op.NONEMPTY, op.GATHER, op.TOTAL, op.LARGEST, op.SMALLEST)


def by_place(layout: Layout, items: Expr) -> Expr:
    """The same list. If it is of a set of cards, or made from one, copies go by where they lie."""
    match items:
        case ir.Unary(op=op.MEMBERS) if copies_may_differ(layout, items.operand):
            return ir.Unary(items.type, op.BY_PLACE, items.operand)
        case ir.Unary(op=op.SMALL):
            return ir.Unary(items.type, op.SMALL, by_place(layout, items.operand))
        case ir.Let() if (body := by_place(layout, items.body)) is not items.body:
            return ir.Let(items.type, items.local, items.bound, body)
        case ir.Loop() if _tells_copies_apart(items):
            source = by_place(layout, items.source)
            body = by_place(layout, items.body) if items.kind is ir.LoopKind.FLAT else items.body
            if source is not items.source or body is not items.body:
                return ir.Loop(items.type, items.kind, items.local, source, items.test, body)
    return items


def _tells_copies_apart(loop: ir.Loop) -> bool:
    """A list of the cards' own fields, say, is the same whichever copy comes first."""
    has_cards = any(types.mentions(loop.type, kind) for kind in (Kind.CARD, Kind.CARDS))
    return loop.type.of is not None and (has_cards or loop.test.reads or loop.body.reads)
