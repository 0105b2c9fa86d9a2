"""Where a rule gives one kind of value and needs another: a zone for its cards, say."""

from __future__ import annotations

import attrs

from rulelang.check import typed
from rulelang.check.problems import already_told
from rulelang.check.symbols import Symbols
from rulelang.check.typed import INVALID, TRUE, Expr, Fixed, Local, Loop, Unary, read
from rulelang.errors import a
from rulelang.ir import operations as op
from rulelang.ir.nodes import LoopKind
from rulelang.runtime import types
from rulelang.runtime.types import BOOL, CARD, CARDS, INT, TEXT, Kind, Order, Type, list_of
from rulelang.syntax import ast

#: The kinds of value that hold cards.
HOLDERS = (Kind.ZONE, Kind.GROUP, Kind.CARDS)


def present(expr: Expr) -> Expr:
    """The value, checked in play not to be none."""
    return Unary(types.required(expr.type), op.NEED, expr) if expr.type.optional else expr


def unchecked(expr: Expr) -> Expr:
    """The reverse of `present`."""
    return expr.operand if isinstance(expr, Unary) and expr.op is op.NEED else expr


def all_present(items: Expr) -> Expr:
    """The list, each item checked in play not to be none."""
    if not items.type.item.optional:
        return items
    type_ = list_of(types.required(items.type.item))
    if isinstance(items, Loop) and items.kind in (LoopKind.MAP, LoopKind.FLAT):
        body = present(items.body) if items.kind is LoopKind.MAP else all_present(items.body)
        return attrs.evolve(items, type=type_, body=body)
    each = Local("", items.type.item)
    return Loop(type_, LoopKind.MAP, each, items, TRUE, present(read(each)))


def may_hold_none(type_: Type) -> bool:
    return type_.optional or (type_.kind is Kind.LIST and may_hold_none(type_.item))


def ranked(expr: Expr) -> Expr:
    """The value, to be compared by order."""
    expr = present(expr)
    return Unary(_key_type(expr.type), op.RANKED, expr) if may_hold_none(expr.type) else expr


def _key_type(type_: Type) -> Type:
    return type_._replace(optional=False, of=type_.of and _key_type(type_.of))


def cast(expr: Expr, type_: Type) -> Expr:
    return expr if expr.type == type_ else typed.Cast(type_, expr)


def place_of(expr: Expr) -> Expr:
    """Where a player or a row stands, counted from 1."""
    return typed.Binary(INT, op.ADD, Unary(INT, op.ORDINAL, present(expr)), typed.Literal(INT, 1))


def if_present(local: Local, value: Expr, test: Expr) -> Expr:
    """A test of `local`, which stands for `value`. It is false, and not tried, if that is none."""
    is_there = typed.Binary(BOOL, op.NE, read(local), typed.NOTHING)
    return typed.Bind(BOOL, local, value, typed.Logic(BOOL, ast.Connective.AND, is_there, test))


def is_of_cards(type_: Type) -> bool:
    """Whether this is a card, something that holds cards, or a list of either."""
    return any(types.mentions(type_, kind) for kind in (*HOLDERS, Kind.CARD))


def is_names(expr: Expr) -> bool:
    """Whether a value could be the names of cards."""
    return expr.type in (TEXT, list_of(TEXT))


class Conversions:
    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols
        #: Each text so far that stands for cards.
        self.card_names: list[Fixed] = []

    def to(self, wanted: Type, expr: Expr, place: ast.Node, *, is_given: bool = False) -> Expr:
        given = expr.type
        if INVALID.type in (given, wanted):
            raise already_told()
        if given == wanted:
            return expr
        if given == types.NONE and not wanted.optional:
            raise place.fault(f"expected {types.describe(wanted)}, which cannot be none")
        if types.fits(given, wanted):
            if wanted.kind is Kind.CARD is given.kind and not self._are_related(given, wanted):
                raise place.fault(f"expected {a(wanted.name)}, and {a(given.name)} is not one")
            expr = expr if wanted.optional else present(expr)
            return cast(expr, wanted) if types.is_vague(given) else expr
        if given.kind is Kind.LIST is wanted.kind and types.fits(given.item, wanted.item):
            each = Local("", given.item)
            return Loop(wanted, LoopKind.MAP, each, present(expr), TRUE, present(read(each)))
        wants_cards = wanted.kind is Kind.CARDS or types.mentions(wanted, Kind.CARD)
        if wants_cards and is_given and is_names(expr):
            is_one = given == TEXT and wanted.kind is Kind.CARD
            copies = typed.CardsNamed(CARD if is_one else list_of(CARD), self.names(expr, place))
            return self.to(wanted, copies, place)
        if wanted.kind is Kind.CARDS and (cards := self._cards_of(expr, place)) is not None:
            return cards
        if wanted.kind is Kind.LIST and wanted.item.kind is Kind.CARD and given.kind in HOLDERS:
            return self.to_list(expr, place)
        may_be_a_test = wanted.kind is Kind.BOOL and is_of_cards(given)
        if may_be_a_test and (test := self._has_cards(expr, place)):
            return test
        expected, found = types.describe(wanted), types.describe(given)
        raise place.fault(f"expected {expected}, but this is {found}{_advice(given, wanted)}")

    def _has_cards(self, expr: Expr, place: ast.Node) -> Expr | None:
        """Whether there are any cards in a value. There are none in none."""
        held = Local("", expr.type)
        cards = self._cards_of(read(held) if expr.type.optional else expr, place)
        test = Unary(BOOL, op.NONEMPTY, cards) if cards else None
        return if_present(held, expr, test) if test and expr.type.optional else test

    def _are_related(self, one: Type, other: Type) -> bool:
        lineages = self.symbols.model.lineages
        return one.name in lineages[other.name] or other.name in lineages[one.name]

    def names(self, expr: Expr, place: ast.Node) -> Fixed:
        self.card_names.append(Fixed(expr, place.span))
        return self.card_names[-1]

    def _cards_of(self, expr: Expr, place: ast.Node) -> Expr | None:
        """The set of cards that a value holds or names, if it is that kind of value."""
        if is_names(expr):
            return typed.CardsNamed(CARDS, self.names(expr, place))
        type_, expr = expr.type, present(expr)
        if type_.kind in (Kind.ZONE, Kind.GROUP):
            return Unary(CARDS, op.CARDS_IN, expr)
        if type_.kind is Kind.CARDS:
            return expr
        if type_.kind is Kind.CARD:
            return Unary(Type(Kind.CARDS, type_.name), op.SINGLE, expr)
        if type_.kind is not Kind.LIST:
            return None
        if type_.item.kind is Kind.UNKNOWN:
            return Unary(CARDS, op.GATHER, typed.ListOf(list_of(CARD), ()))
        if type_.item.kind is Kind.CARD:
            return Unary(Type(Kind.CARDS, type_.item.name), op.GATHER, all_present(expr))
        if type_.item.kind not in HOLDERS:
            return None
        each = Local("", type_.item)
        return Loop(CARDS, LoopKind.MERGED, each, expr, TRUE, self.to_cards(read(each), place))

    def to_cards(self, expr: Expr, place: ast.Node) -> Expr:
        return self.to(CARDS, expr, place)

    def to_collection(self, expr: Expr, place: ast.Node) -> Expr:
        """A list, or a set of cards if the value has no order."""
        type_ = expr.type
        if type_.kind is Kind.ZONE and type_.name in (Order.ORDERED, Order.ANY):
            return Unary(list_of(CARD), op.IN_ORDER, present(expr))
        if type_.kind in HOLDERS:
            return self.to_cards(expr, place)
        if type_.kind is not Kind.LIST:
            hint = "; the numbers from 1 to 6 are written 1..6" if type_.kind is Kind.INT else ""
            found = types.describe(type_) + hint
            raise place.fault(f"expected a list, a zone or a set of cards, but this is {found}")
        return present(expr)

    def to_list(self, expr: Expr, place: ast.Node) -> Expr:
        expr = self.to_collection(expr, place)
        if expr.type.kind is Kind.CARDS:
            return Unary(list_of(Type(Kind.CARD, expr.type.name)), op.MEMBERS, expr)
        return expr

    def unified(self, one: Expr, other: Expr, place: ast.Node) -> tuple[Expr, Expr, Type]:
        """Two values as one type, to compare them or to choose between them."""
        if (joined := types.join(one.type, other.type)) is not None:
            return one, other, joined
        if one.type.kind in HOLDERS or other.type.kind in HOLDERS:
            left, right = self._cards_of(one, place), self._cards_of(other, place)
            if left is not None and right is not None:
                return left, right, CARDS
        kinds = f"{types.describe(one.type)} and {types.describe(other.type)}"
        tables = [side.type.name for side in (one, other) if side.type.kind is Kind.ROW]
        for row, (table, index) in self.symbols.rows.items():
            if index == 0 and table.name.text in tables[:1]:
                kinds += f"; a row is written as its bare name, like {row.name.text}"
        raise place.fault(f"these must be of one kind, and they are {kinds}")


def _advice(given: Type, wanted: Type) -> str:
    if wanted.kind is Kind.BOOL:
        return "; compare it with something, or test it with 'is empty' or 'is none'"
    if wanted.kind is Kind.INT and given.kind in (*HOLDERS, Kind.LIST):
        return "; for how many there are, write count(...)"
    if wanted.kind is Kind.CARD and given.kind in HOLDERS:
        return "; take one with first(...), or have a player choose"
    if wanted.kind is Kind.ZONE and given.kind is Kind.PLAYER:
        return "; name one of the player's zones, like 'me.hand'"
    if wanted.kind is Kind.ZONE and given.kind is Kind.LIST and given.item.kind is Kind.GROUP:
        return f"; name one of them, or write 'to new {given.item.name}(...) in ...'"
    if types.mentions(wanted, Kind.PLAYER) and given.kind is Kind.INT:
        return "; for those who have the most, write highest(p in players by ...)"
    return ""
