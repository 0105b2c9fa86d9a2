"""Find the hidden cards that an expression may look at.

Counting a zone, drawing from it, and moving or showing all of it treat all cards alike. Any other
use of its cards, or of a card in a local, is a *look*.
"""

from __future__ import annotations

import attrs

from rulelang.ir import nodes as ir
from rulelang.ir import operations as op
from rulelang.ir.build import operand_of
from rulelang.ir.nodes import Const, Expr, Local, LoopKind, Read
from rulelang.ir.reuse import shape_of
from rulelang.runtime.layout import Layout
from rulelang.runtime.types import CARDS, Kind, Order, Type, holds_cards

_CONTENTS = (op.CARDS_IN, op.IN_ORDER, op.BAG, op.NEXT_CARD)
_JOINS = (op.MEMBERS, op.BY_PLACE, op.MERGE, op.GATHER, op.UNION, op.CONCAT)
_COUNTS = (op.SIZE, op.LENGTH, op.NONEMPTY)
_GROWING = (*_COUNTS, op.MEMBERS, op.BY_PLACE, op.UNION, op.INTER, op.ADD)
_BY_POSITION = (op.ITEM, op.FIRST, op.LAST, op.LAST_ITEMS)
_JOINING_LOOPS = (LoopKind.MAP, LoopKind.FLAT, LoopKind.MERGED)

#: Whether a value may rise, or fall, as a hidden zone gains cards. Both is "anything".
RISES, _FALLS, EITHER = 1, 2, 3


@attrs.frozen
class Value:
    trend: int = 0
    #: It may hold a card that was found by its name, and not by where it lies.
    is_named: bool = False
    #: The same value, in terms of the locals that were there at the start.
    alias: Expr | None = None


@attrs.frozen
class ZoneLook:
    zone: Expr | None
    #: The zones that it may be, and the cards that are looked for.
    among: range | tuple[int, ...]
    cards: int


Scope = dict[Local, Value]


def _flipped(trend: int) -> int:
    return trend if trend in (0, EITHER) else EITHER - trend


def is_whole(expr: Expr) -> bool:
    """Whether this is all the cards of some zones."""
    match expr:
        case ir.Unary() | ir.Binary() if expr.op in _JOINS:
            return all(map(is_whole, expr.operands))
        case ir.Unary():
            return expr.op in (op.CARDS_IN, op.IN_ORDER, op.BAG)
        case ir.Loop():
            return expr.kind in _JOINING_LOOPS and is_whole(expr.body)
    return isinstance(expr, ir.ListOf) and all(map(is_whole, expr.items))


class Looks:
    """The looks of some expressions."""

    def __init__(self, layout: Layout, hidden: tuple[int, ...]) -> None:
        self.layout, self.hidden = layout, hidden
        self.zones: list[ZoneLook] = []
        self.locals: dict[Local, None] = {}
        self._calls: dict[object, Value] = {}

    def add(self, expr: Expr, scope: Scope, cards: int = -1) -> Value:
        """`cards` are those whose presence in `expr` matters."""
        match expr:
            case Const() | ir.Load() | ir.Lookup():
                keys = [self.add(each, scope) for each in expr.operands]
                alias: Expr | None = expr if isinstance(expr, Const) else None
                if isinstance(expr, ir.Lookup) and isinstance(expr.table, tuple) and keys[0].alias:
                    alias = ir.Lookup(expr.type, expr.table, keys[0].alias)
                trend = EITHER if any(key.trend for key in keys) else 0
                return Value(trend, holds_cards(expr.type), alias)
            case Read():
                if expr.local not in scope and holds_cards(expr.type):
                    self.locals[expr.local] = None
                return scope.get(expr.local) or Value(alias=expr)
            case ir.Let():
                return self.add(
                    expr.body, {**scope, expr.local: self.add(expr.bound, scope)}, cards
                )
            case ir.Call(function=function) if function.is_recursive:
                # Its body is gone through once, for whatever its parameters could be.
                if function not in self._calls:
                    anything = self._calls[function] = Value(EITHER, is_named=True)
                    self.add(function.body, dict.fromkeys(function.parameters, anything))
                trends = [self.add(each, scope).trend for each in expr.arguments]
                return Value(EITHER if expr.reads or any(trends) else 0, holds_cards(expr.type))
            case ir.Call():
                given = [self.add(each, scope) for each in expr.arguments]
                key = expr.function, cards, *((v.trend, v.is_named, _key(v.alias)) for v in given)
                if key not in self._calls:
                    inner = dict(zip(expr.function.parameters, given, strict=True))
                    self._calls[key] = self.add(expr.function.body, inner, cards)
                return self._calls[key]
            case ir.Loop():
                return self._loop(expr, scope, cards)
            case ir.Unary() | ir.Binary():
                return self._operation(expr, scope, cards)
            case ir.ListOf() if not cards:
                return _joined([self.add(each, scope, 0) for each in expr.items], keeps_trend=False)
        values = [self.add(each, scope) for each in expr.operands]
        return _joined(values, keeps_trend=isinstance(expr, ir.And | ir.Or | ir.Mark))

    def _loop(self, loop: ir.Loop, scope: Scope, cards: int) -> Value:
        source = self.add(loop.source, scope, cards if loop.kind is LoopKind.KEEP else -1)
        inner = {**scope, loop.local: Value(is_named=source.is_named)}
        test = self.add(loop.test, inner)
        body = self.add(loop.body, inner, cards if loop.kind in _JOINING_LOOPS else -1)
        is_filter = loop.kind in (LoopKind.KEEP, LoopKind.ANY)
        trend = _joined([source, test, body], keeps_trend=is_filter).trend
        return Value(trend, body.is_named or source.is_named)

    def _operation(self, expr: ir.Unary | ir.Binary, scope: Scope, cards: int) -> Value:
        first, last = expr.operands[0], expr.operands[-1]
        if expr.op in _CONTENTS:
            return self._contents(expr, scope, cards)
        wanted = [-1] * len(expr.operands)
        if expr.op is op.LAST and (pile := operand_of(op.IN_ORDER, first)):
            tops = (self.layout.tops.get(zone, 0) for zone in self.among(pile))
            if self.layout.tops and all(top.bit_count() == self.layout.players for top in tops):
                return _joined([self.add(pile, scope)], keeps_trend=False)
        if expr.op in _COUNTS and is_whole(first):
            wanted = [0]
        elif expr.op in _COUNTS and isinstance(first, Read) and first.local not in scope:
            # How many cards a local has was settled when it got them.
            return Value()
        elif expr.op in _COUNTS and isinstance(first, ir.Binary) and first.op is op.MINUS:
            if is_whole(first.left) and isinstance(first.right, Const):
                return Value(self.add(first.left, scope, first.right.value).trend)
        elif expr.op in (op.EQ, op.NE) and isinstance(last, Const) and last.value is None:
            if isinstance(first, Read):
                return _joined([scope.get(first.local, Value())], keeps_trend=False)
        elif expr.op is op.INTER:
            wanted = [cards & cards_allowed(last), cards & cards_allowed(first)]
        elif expr.op is op.HAS:
            wanted = [-1, cards_allowed(first)]
        elif expr.op in _JOINS:
            wanted = [cards] * len(expr.operands)
        values = [self.add(each, scope, c) for each, c in zip(expr.operands, wanted, strict=True)]
        left, right = values[0], values[-1]
        if expr.op is op.ZONE_OF and left.is_named:
            sought = cards_allowed(first) & self.layout.card_types.get(first.type.name, -1)
            self.zones.append(ZoneLook(None, self.hidden, sought))
            return Value(EITHER)
        if expr.op is op.OFFSET and left.alias and isinstance(last, Const):
            return Value(left.trend, alias=ir.Binary(expr.type, op.OFFSET, left.alias, last))
        if expr.op is op.INTER:
            return Value(left.trend | right.trend, left.is_named and right.is_named)
        if expr.op in (op.MINUS, op.SUB):
            return Value(left.trend | _flipped(right.trend), left.is_named)
        if expr.op in (op.LT, op.LE) and first.type.kind is Kind.INT:
            return Value(_flipped(left.trend) | right.trend)
        if expr.op is op.NOT or (expr.op is op.EQ and self._is_part(last, left, scope)):
            return Value(_flipped(left.trend))
        return _joined(values, expr.op in _GROWING or (expr.op is op.HAS and not left.trend))

    def _is_part(self, expr: Expr, whole: Value, scope: Scope) -> bool:
        """Whether this is the cards of `whole` that pass a test of their own."""
        while isinstance(expr, ir.Let):
            scope, expr = {**scope, expr.local: self.add(expr.bound, scope)}, expr.body
        if not (isinstance(expr, ir.Loop) and expr.kind is LoopKind.KEEP and whole.alias):
            return False
        is_same = _key(self.add(expr.source, scope).alias) == _key(whole.alias)
        return is_same and not self.add(expr.test, {**scope, expr.local: Value()}).trend

    def among(self, zone: Expr, type_: Type | None = None) -> range | tuple[int, ...]:
        """The hidden zones that this may be."""
        match zone:
            case Const(value=address):
                return (address,) if address in self.hidden else ()
            case ir.Binary(op=op.OFFSET, right=Const(value=first)):
                return self.layout.holding(first).addresses if self._hides(first) else ()
        return () if (type_ or zone.type).kind is Kind.GROUP else self.hidden

    def _hides(self, first: int) -> bool:
        return any(zone in self.hidden for zone in self.layout.holding(first).addresses)

    def pile_picked_from(self, expr: Expr) -> Expr | None:
        """The zone, if these cards are picked by positions that everyone knows."""
        if not isinstance(expr, ir.Unary | ir.Binary) or expr.op not in _BY_POSITION:
            return None
        pile = operand_of(op.IN_ORDER, expr.operands[0])
        if pile is None or pile.type.name != Order.ORDERED:
            return None
        return pile if all(map(self.layout.shows_positions, self.among(pile))) else None

    def _contents(self, expr: ir.Unary | ir.Binary, scope: Scope, cards: int) -> Value:
        (place,) = expr.operands
        zone = self.add(place, scope)
        among = self.among(zone.alias or place, place.type)
        if among and cards:
            self.zones.append(ZoneLook(zone.alias, among, cards))
        is_set = expr.op is op.CARDS_IN
        trend = EITHER if zone.trend or (among and not is_set) else RISES if among else 0
        alias = ir.Unary(CARDS, op.CARDS_IN, zone.alias) if zone.alias and is_set else None
        return Value(trend, alias=alias)


def _key(alias: Expr | None) -> object:
    return alias and shape_of(alias)


def cards_allowed(expr: Expr) -> int:
    """The cards that a card or a set may have."""
    if not isinstance(expr, Const) or expr.value is None:
        return -1
    return int(1 << expr.value if expr.type.kind is Kind.CARD else expr.value)


def _joined(values: list[Value], keeps_trend: bool) -> Value:
    trend = 0
    for value in values:
        trend |= value.trend
    is_named = any(value.is_named for value in values)
    return Value(trend if keeps_trend or not trend else EITHER, is_named)
