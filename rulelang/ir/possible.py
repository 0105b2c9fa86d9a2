"""What an expression can ever come to, whatever the state.

These settle how actions are worded and numbered, so a sharper answer would change saved games.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from rulelang import limits
from rulelang.ir import nodes as ir
from rulelang.ir import operations as ops
from rulelang.ir.build import is_filter, unchecked
from rulelang.ir.nodes import Binary, Const, Expr, Loop, LoopKind, Unary
from rulelang.meaning import OldFault
from rulelang.runtime.layout import Layout
from rulelang.runtime.types import Kind, Order, Type, mentions
from rulelang.runtime.values import MEMBERS, Fault, all_bounded, cards_in

_SMALL_STEP = 100_000


def entries(lookup: ir.Lookup) -> Iterable[Any]:
    return lookup.table.values() if isinstance(lookup.table, Mapping) else lookup.table


def has_no_repeats(items: Expr) -> bool:
    match items:
        case Loop() if is_filter(items):
            return has_no_repeats(items.source)
        case ir.Lookup():
            return all(row is None or len(set(row)) == len(row) for row in entries(items))
        case ir.Load():
            return items.type.item.kind is Kind.GROUP
        case Unary(op=ops.ALL_BOUNDED):
            return has_no_repeats(items.operand)
        case Unary() | Binary():
            return items.op in (ops.SPAN, ops.OTHERS, ops.CLOCKWISE, ops.DISTINCT)
    return False


def is_in_one_zone(cards: Expr) -> bool:
    return _zone_of(cards) is not None


def _zone_of(cards: Expr) -> Expr | None:
    """The zone that has all these cards, if that is plain to see."""
    match cards:
        case Binary(op=ops.MINUS, left=whole) | Loop(kind=LoopKind.KEEP, source=whole):
            return _zone_of(whole)
        case Binary(op=ops.INTER):
            return _zone_of(cards.left) or _zone_of(cards.right)
    return (
        cards.operand if isinstance(cards, Unary) and cards.op in (ops.CARDS_IN, ops.BAG) else None
    )


def copies_may_differ(layout: Layout, cards: Expr) -> bool:
    """Whether a set can have copies that differ in their zone, position or variables."""
    if layout.meaning.keeps(OldFault.COPY_CHOSEN_BY_NUMBER):
        return False
    possible = cards_in(possible_cards(layout, cards))
    if len({layout.faces[card] for card in possible}) == len(possible):
        return False
    if (zone := _zone_of(cards)) is None or layout.has_card_variables:
        return True
    return zone.type.kind is Kind.ZONE and zone.type.name in (Order.ORDERED, Order.ANY)


def possible_cards(layout: Layout, cards: Expr) -> int:
    """Every card that a set of cards can ever hold."""
    match cards:
        case Const():
            return int(cards.value)
        case Binary(op=ops.INTER):
            return possible_cards(layout, cards.left) & possible_cards(layout, cards.right)
        case Binary(op=ops.MINUS, left=whole) | Loop(kind=LoopKind.KEEP, source=whole):
            return possible_cards(layout, whole)
    return layout.card_types["Card"]


def possible_choices(layout: Layout, choice: ir.Choice) -> int:
    """Every card that a parameter can ever be."""
    return possible_cards(layout, choice.source) & layout.card_types[choice.local.type.name]


def has_copies(layout: Layout, choice: ir.Choice) -> bool:
    cards = MEMBERS[possible_choices(layout, choice)]
    return len({layout.faces[card] for card in cards}) < len(cards)


def may_read_alike(layout: Layout, choice: ir.Choice) -> bool:
    """Whether two values of a parameter that differ can have one name."""
    if choice.local.type.kind is not Kind.CARD:
        return choice.local.type.kind is Kind.GROUP
    is_spread = choice.is_scattered or layout.has_card_variables
    return (is_spread or choice.copies_differ) and has_copies(layout, choice)


def possible_values(layout: Layout, items: Expr, type_: Type) -> tuple[Any, ...] | None:
    """Every item that a list can ever hold, or None if there is no telling."""
    if (found := _items(layout, items)) is not None:
        return tuple(dict.fromkeys(found))
    return layout.every_value(type_)


def _items(layout: Layout, items: Expr) -> list[Any] | None:
    match items:
        case Const():
            return list(items.value or ())
        case (
            Unary(
                op=ops.DISTINCT | ops.SHORT | ops.SMALL | ops.ALL_BOUNDED | ops.NEED, operand=whole
            )
            | Binary(op=ops.WITHOUT | ops.COMMON, left=whole)
            | ir.Mark(value=whole)
            | ir.Let(body=whole)
        ):
            return _items(layout, whole)
        case Loop() if is_filter(items):
            return _items(layout, items.source)
        case ir.If(then=one, otherwise=other) | Binary(op=ops.CONCAT, left=one, right=other):
            some, more = _items(layout, one), _items(layout, other)
            return None if some is None or more is None else some + more
        case ir.Lookup():
            return [item for row in entries(items) for item in row or ()]
        case Binary(op=ops.SPAN):
            low, _ = _bounds(layout, unchecked(items.left))
            _, high = _bounds(layout, unchecked(items.right))
            return list(range(int(low), int(high) + 1)) if high - low < limits.LIST_ITEMS else None
    return None


def _bounds(layout: Layout, number: Expr) -> tuple[float, float]:
    match number:
        case Const() if number.value is not None:
            return number.value, number.value
        case Unary(op=ops.BOUNDED):
            return _bounds(layout, number.operand)
        case Unary(op=ops.SIZE):
            return 0, possible_cards(layout, number.operand).bit_count()
        case Unary(op=ops.LARGEST | ops.SMALLEST, operand=ir.ListOf(items=items)) if items:
            pick = max if number.op is ops.LARGEST else min
            lows, highs = zip(*(_bounds(layout, item) for item in items), strict=True)
            return pick(lows), pick(highs)
        case Binary(op=ops.ADD | ops.SUB):
            low, high = _bounds(layout, unchecked(number.left))
            other_low, other_high = _bounds(layout, unchecked(number.right))
            if number.op is ops.SUB:
                return low - other_high, high - other_low
            return low + other_low, high + other_high
    return float("-inf"), float("inf")


def may_grow(value: Expr, is_loose: bool) -> bool:
    """Whether a number, or one in a list, could leap past the limit that what is held keeps to.

    If the limit is loosely kept, only a plain number that could double counts.
    """
    if isinstance(value, (ir.Read, ir.Load)) or not mentions(value.type, Kind.INT):
        return False
    parts: Iterable[Expr] = value.operands
    match value:
        case Binary(op=ops.ADD | ops.SUB):
            parts = [part for part in map(unchecked, parts) if not _is_small(part, is_loose)]
            is_a_leap = not is_loose and any(isinstance(p, Const | ir.Lookup) for p in parts)
            if len(parts) == 2 or is_a_leap:
                return True
        case Unary(op=ops.TOTAL) | Binary(op=ops.MUL) | Loop(kind=LoopKind.SUM) | ir.Call():
            return True
        case Unary(op=ops.LARGEST | ops.SMALLEST | ops.ABS | ops.NEED) if is_loose:
            return True
        case ir.If() | ir.Let() | ir.Mark():
            parts = [part for part in parts if not is_loose or part.type.kind is Kind.INT]
        case _ if is_loose:
            return False
        case Const():
            return _is_past_the_limit(value.value)
        case Unary(op=ops.BOUNDED | ops.ALL_BOUNDED | ops.LENGTH) | ir.Lookup():
            return False
        case Binary(op=ops.SPAN | ops.ITEM, left=part) | Binary(op=ops.MOD, right=part):
            parts = [part]
        case ir.WithItem():
            parts = value.items, value.value
    return any(may_grow(part, is_loose) for part in parts)


def _is_past_the_limit(constant: Any) -> bool:
    try:
        all_bounded(constant)
    except Fault:
        return True
    return False


def _is_small(number: Expr, is_loose: bool) -> bool:
    match number:
        case Const() | ir.Lookup():
            steps = [number.value] if isinstance(number, Const) else entries(number)
            return is_loose or all(abs(step or 0) <= _SMALL_STEP for step in steps)
    return isinstance(number, Unary) and number.op in (ops.SIZE, ops.LENGTH)
