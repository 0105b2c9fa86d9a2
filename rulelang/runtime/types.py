"""The types of the language, and which fit which."""

from __future__ import annotations

from enum import StrEnum, auto
from typing import NamedTuple

from rulelang.errors import a


class Kind(StrEnum):
    INT = auto()
    BOOL = auto()
    TEXT = auto()
    WORD = auto()
    PLAYER = auto()
    ROW = auto()
    CARD = auto()
    CARDS = auto()
    ZONE = auto()
    GROUP = auto()
    LIST = auto()
    #: The items of `[]`, and `none`.
    UNKNOWN = auto()
    #: Where a slot is. Only the IR has these.
    ADDRESS = auto()


class Order(StrEnum):
    """How a zone keeps its cards. A zone's type has one of these as its name."""

    PLAIN = auto()
    ORDERED = auto()
    SHUFFLED = auto()
    #: A zone in a variable or a parameter, which could be any of the others.
    ANY = ""


class Type(NamedTuple):
    """The type of a value. `name` is its option, table, card type, group type or `Order`."""

    kind: Kind
    name: str = ""
    of: Type | None = None
    optional: bool = False

    @property
    def item(self) -> Type:
        assert self.of is not None
        return self.of

    @property
    def written(self) -> str:
        """As in a rules file: `list of int`, or `player or none`."""
        if self.kind is Kind.UNKNOWN:
            return "none"
        is_named = self.kind in (Kind.CARD, Kind.ROW, Kind.GROUP, Kind.WORD)
        words = f"list of {self.item.written}" if self.kind is Kind.LIST else self.kind.value
        return (self.name if is_named else words) + (" or none" if self.optional else "")


INT = Type(Kind.INT)
BOOL = Type(Kind.BOOL)
TEXT = Type(Kind.TEXT)
PLAYER = Type(Kind.PLAYER)
CARD = Type(Kind.CARD, "Card")
CARDS = Type(Kind.CARDS, "Card")
ZONE = Type(Kind.ZONE)
ADDRESS = Type(Kind.ADDRESS)
UNKNOWN = Type(Kind.UNKNOWN)
NONE = Type(Kind.UNKNOWN, optional=True)

_OF_CARDS = {Kind.CARD, Kind.CARDS}
_WORDS = {
    Kind.INT: "a number",
    Kind.BOOL: "true or false",
    Kind.TEXT: "a text",
    Kind.PLAYER: "a player",
    Kind.CARD: "a card",
    Kind.CARDS: "a set of cards",
    Kind.ZONE: "a zone",
}


def list_of(item: Type) -> Type:
    return Type(Kind.LIST, of=item)


def holds_cards(type_: Type) -> bool:
    return holds_cards(type_.of) if type_.of else type_.kind in _OF_CARDS


def optional(type_: Type) -> Type:
    return type_._replace(optional=True)


def required(type_: Type) -> Type:
    return type_._replace(optional=False) if type_.optional else type_


def join(one: Type, other: Type) -> Type | None:
    """The type that holds the values of both, if there is one."""
    if one == other:
        return one
    is_optional = one.optional or other.optional
    if one.kind == Kind.UNKNOWN or other.kind == Kind.UNKNOWN:
        return (other if one.kind == Kind.UNKNOWN else one)._replace(optional=is_optional)
    if {one.kind, other.kind} == {Kind.ZONE, Kind.GROUP}:
        return ZONE._replace(optional=is_optional)
    if one.kind != other.kind:
        return None
    if one.kind == Kind.LIST:
        item = join(one.item, other.item)
        return item and Type(Kind.LIST, of=item, optional=is_optional)
    if one.name == other.name:
        return one._replace(optional=is_optional)
    if one.kind in (Kind.CARD, Kind.CARDS, Kind.ZONE):
        return Type(one.kind, "" if one.kind == Kind.ZONE else "Card", optional=is_optional)
    return None


def fits(given: Type, wanted: Type) -> bool:
    """Whether a value can be used as it is. Whether it may be none is not considered."""
    if given.kind == Kind.UNKNOWN:
        return True
    if given.kind == Kind.LIST == wanted.kind:
        return fits(given.item, wanted.item) and (wanted.item.optional or not given.item.optional)
    if wanted.kind == Kind.ZONE:
        return given.kind in (Kind.ZONE, Kind.GROUP)
    return given.kind == wanted.kind and (
        given.kind in (Kind.CARD, Kind.CARDS) or given.name == wanted.name
    )


def general(type_: Type) -> Type:
    """The type of a variable that starts with a value of this type."""
    if type_.kind == Kind.LIST:
        return type_._replace(of=general(type_.item))
    names = {Kind.CARD: "Card", Kind.CARDS: "Card", Kind.ZONE: ""}
    return type_._replace(name=names.get(type_.kind, type_.name))


def is_vague(type_: Type) -> bool:
    return is_vague(type_.item) if type_.kind == Kind.LIST else type_.kind == Kind.UNKNOWN


def mentions(type_: Type, kind: Kind) -> bool:
    return mentions(type_.item, kind) if type_.kind == Kind.LIST else type_.kind == kind


def is_ordered(type_: Type) -> bool:
    """Whether `<` compares values of this type."""
    return (
        is_ordered(type_.item)
        if type_.kind == Kind.LIST
        else type_.kind in (Kind.INT, Kind.BOOL, Kind.ROW)
    )


def describe(type_: Type, or_none: bool = False) -> str:
    if or_none and type_.optional:
        return f"{describe(type_)} or none"
    if type_.kind == Kind.UNKNOWN:
        return "none"
    if type_.kind == Kind.LIST:
        return "a list" if is_vague(type_) else f"a list of {_plural(type_.item)}"
    if type_.kind == Kind.WORD:
        return f"one of the words of option '{type_.name}'"
    return _WORDS.get(type_.kind) or a(type_.name)


def _plural(type_: Type) -> str:
    plurals = {
        Kind.BOOL: "tests",
        Kind.CARDS: "sets of cards",
        Kind.LIST: "lists",
        Kind.WORD: "words",
    }
    if type_.kind == Kind.ROW:
        return f"{type_.name} rows"
    return plurals.get(type_.kind) or f"{describe(type_).partition(' ')[2]}s"
