"""Where a rule gives one kind of value and needs another: a zone for its cards, say."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulelang.errors import a
from rulelang.runtime import types
from rulelang.runtime.types import BOOL, CARD, CARDS, Kind, Type, list_of
from rulelang.runtime.values import cards_in, merge
from rulelang.semantics.fold import TRUE, const, load, make, read, retyped
from rulelang.semantics.ir import Expr, Local
from rulelang.semantics.scope import Scope
from rulelang.syntax.nodes import Node

if TYPE_CHECKING:
    from rulelang.semantics.world import World

_HOLDERS = ("zone", "group", "cards")


def present(expr: Expr) -> Expr:
    """The value, checked in play not to be none."""
    return make("need", types.required(expr.type), expr) if expr.type.optional else expr


def card_names(expr: Expr) -> tuple[str, ...] | None:
    """The names in a written text or list of texts."""
    if expr.op != "const" or expr.type.optional:
        return None
    if expr.type == types.TEXT:
        return (expr.value,)
    return expr.value if expr.type == list_of(types.TEXT) else None


class Conversions:
    def __init__(self, world: World) -> None:
        self.world = world

    def converted(self, expr: Expr, wanted: Type, place: Node, scope: Scope) -> Expr:
        given = expr.type
        if given == wanted:
            return expr
        if given == types.NONE and not wanted.optional:
            raise place.fault(f"expected {types.describe(wanted)}, which cannot be none")
        if types.fits(given, wanted):
            if wanted.kind == "card" == given.kind and not self._are_related(given, wanted):
                raise place.fault(f"expected {a(wanted.name)}, and {a(given.name)} is not one")
            if wanted.optional or not given.optional:
                return retyped(expr, wanted) if types.is_vague(given) else expr
            return present(expr)
        if given.kind == "list" == wanted.kind and types.fits(given.item, wanted.item):
            each = Local("", given.item)
            return make("map", wanted, present(expr), TRUE, present(read(each)), value=each)
        wants_cards = wanted.kind == "cards" or types.mentions(wanted, Kind.CARD)
        if wants_cards and scope.stock is not None and (names := card_names(expr)) is not None:
            copies = tuple(self._unused_copy(name, place, scope.stock) for name in names)
            is_one = given == types.TEXT and wanted.kind == "card"
            fresh = const(copies[0], CARD) if is_one else const(copies, list_of(CARD))
            return self.converted(fresh, wanted, place, scope)
        if wanted.kind == "cards" and (cards_ := self.maybe_cards(expr, place)) is not None:
            return cards_
        if wanted.kind == "list" and wanted.item.kind == "card" and given.kind in _HOLDERS:
            return self.as_list(expr, place)
        if wanted.kind == "bool" and given.kind == "cards":
            return make("nonempty", BOOL, expr)
        hint = ""
        if wanted.kind == "bool":
            hint = "; compare it with something, or test it with 'is empty' or 'is none'"
        elif wanted.kind == "int" and given.kind in (*_HOLDERS, "list"):
            hint = "; for how many there are, write count(...)"
        elif wanted.kind == "card" and given.kind in _HOLDERS:
            hint = "; take one with first(...), or have a player choose"
        elif wanted.kind == "zone" and given.kind == "player":
            hint = "; name one of the player's zones, like 'me.hand'"
        elif wanted.kind == "zone" and given.kind == "list" and given.item.kind == "group":
            hint = f"; name one of them, or write 'to new {given.item.name}(...) in ...'"
        elif types.mentions(wanted, Kind.PLAYER) and given.kind == "int":
            hint = "; for those who have the most, write highest(p in players by ...)"
        expected, found = types.describe(wanted), types.describe(given)
        raise place.fault(f"expected {expected}, but this is {found}{hint}")

    def _are_related(self, one: Type, other: Type) -> bool:
        lineage = self.world.cards.lineage
        return one.name in lineage(other.name) or other.name in lineage(one.name)

    def _unused_copy(self, name: str, place: Node, stock: dict[str, int]) -> int:
        copies = cards_in(self.world.cards.called(name, place))
        name = self.world.layout.names[copies[0]] if copies else name
        stock[name] = stock.get(name, 0) + 1
        if stock[name] > len(copies):
            raise place.fault(f'the game has only {len(copies)} of "{name}"')
        return copies[stock[name] - 1]

    def maybe_cards(self, expr: Expr, place: Node) -> Expr | None:
        """The set of cards that a value holds or names, if it is that kind of value."""
        type_ = expr.type
        if type_.kind in ("zone", "group"):
            return load(expr, CARDS)
        if type_.kind == "cards":
            return present(expr)
        if type_.kind == "card":
            return make("single", Type(Kind.CARDS, type_.name), expr)
        if (names := card_names(expr)) is not None:
            return const(merge(self.world.cards.called(name, place) for name in names), CARDS)
        if type_.kind != "list":
            return None
        if type_.item.kind == "unknown":
            return const(0, CARDS)
        if type_.item.kind == "card":
            return make("gather", Type(Kind.CARDS, type_.item.name), expr)
        if type_.item.kind not in _HOLDERS:
            return None
        each = Local("", type_.item)
        cards = self.maybe_cards(read(each), place)
        assert cards is not None
        if expr.op == "map":
            return make("merge", CARDS, make("map", list_of(CARDS), expr, TRUE, cards, value=each))
        return make("merged", CARDS, expr, TRUE, cards, value=each)

    def as_cards(self, expr: Expr, place: Node) -> Expr:
        return self.converted(expr, CARDS, place, Scope())

    def as_collection(self, expr: Expr, place: Node) -> Expr:
        """A list, or a set of cards if the value has no order."""
        type_ = expr.type
        if type_.kind == "zone" and type_.name in ("ordered", ""):
            return make("in_order", list_of(CARD), present(expr))
        if type_.kind in _HOLDERS:
            return self.as_cards(expr, place)
        if type_.kind != "list":
            found = types.describe(type_)
            found += "; the numbers from 1 to 6 are written 1..6" * (type_.kind == "int")
            raise place.fault(f"expected a list, a zone or a set of cards, but this is {found}")
        return present(expr)

    def as_list(self, expr: Expr, place: Node) -> Expr:
        expr = self.as_collection(expr, place)
        if expr.type.kind == "cards":
            return make("members", list_of(Type(Kind.CARD, expr.type.name)), expr)
        return expr

    def unified(self, one: Expr, other: Expr, place: Node) -> tuple[Expr, Expr, Type]:
        """Two values as one type, to compare them or to choose between them."""
        if (joined := types.join(one.type, other.type)) is not None:
            return one, other, joined
        if one.type.kind in _HOLDERS or other.type.kind in _HOLDERS:
            left, right = self.maybe_cards(one, place), self.maybe_cards(other, place)
            if left is not None and right is not None:
                return left, right, CARDS
        kinds = f"{types.describe(one.type)} and {types.describe(other.type)}"
        if rows := [side.type.name for side in (one, other) if side.type.kind == "row"]:
            example = self.world.layout.tables[rows[0]].rows[:1]
            kinds += "".join(f"; a row is written as its bare name, like {row}" for row in example)
        raise place.fault(f"these must be of one kind, and they are {kinds}")
