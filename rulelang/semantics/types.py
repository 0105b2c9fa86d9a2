"""The types of the language, and which fit which."""

from __future__ import annotations

from rulelang.errors import a
from rulelang.runtime.layout import Type

INT = Type("int")
BOOL = Type("bool")
TEXT = Type("text")
PLAYER = Type("player")
CARD = Type("card", "Card")
CARDS = Type("cards", "Card")
ZONE = Type("zone")
UNKNOWN = Type("unknown")
NONE = Type("unknown", optional=True)

_WORDS = {
    "int": "a number",
    "bool": "true or false",
    "text": "a text",
    "player": "a player",
    "card": "a card",
    "cards": "a set of cards",
    "zone": "a zone",
}


def list_of(item: Type) -> Type:
    return Type("list", of=item)


def optional(type_: Type) -> Type:
    return type_._replace(optional=True)


def required(type_: Type) -> Type:
    return type_._replace(optional=False) if type_.optional else type_


def join(one: Type, other: Type) -> Type | None:
    """The type that holds the values of both, if there is one."""
    if one == other:
        return one
    is_optional = one.optional or other.optional
    if one.kind == "unknown" or other.kind == "unknown":
        return (other if one.kind == "unknown" else one)._replace(optional=is_optional)
    if {one.kind, other.kind} == {"zone", "group"}:
        return ZONE._replace(optional=is_optional)
    if one.kind != other.kind:
        return None
    if one.kind == "list":
        item = join(one.item, other.item)
        return item and Type("list", of=item, optional=is_optional)
    if one.name == other.name:
        return one._replace(optional=is_optional)
    if one.kind in ("card", "cards", "zone"):
        return Type(one.kind, "" if one.kind == "zone" else "Card", optional=is_optional)
    return None


def fits(given: Type, wanted: Type) -> bool:
    """Whether a value can be used as it is. Whether it may be none is not considered."""
    if given.kind == "unknown":
        return True
    if given.kind == "list" == wanted.kind:
        return fits(given.item, wanted.item) and (wanted.item.optional or not given.item.optional)
    if wanted.kind == "zone":
        return given.kind in ("zone", "group")
    return given.kind == wanted.kind and (
        given.kind in ("card", "cards") or given.name == wanted.name
    )


def general(type_: Type) -> Type:
    """The type of a variable that starts with a value of this type."""
    if type_.kind == "list":
        return type_._replace(of=general(type_.item))
    names = {"card": "Card", "cards": "Card", "zone": ""}
    return type_._replace(name=names.get(type_.kind, type_.name))


def is_vague(type_: Type) -> bool:
    return is_vague(type_.item) if type_.kind == "list" else type_.kind == "unknown"


def mentions(type_: Type, kind: str) -> bool:
    return mentions(type_.item, kind) if type_.kind == "list" else type_.kind == kind


def is_ordered(type_: Type) -> bool:
    """Whether `<` compares values of this type."""
    return is_ordered(type_.item) if type_.kind == "list" else type_.kind in ("int", "bool", "row")


def describe(type_: Type, or_none: bool = False) -> str:
    if or_none and type_.optional:
        return f"{describe(type_)} or none"
    if type_.kind == "unknown":
        return "none"
    if type_.kind == "list":
        return "a list" if is_vague(type_) else f"a list of {_plural(type_.item)}"
    if type_.kind == "word":
        return f"one of the words of option '{type_.name}'"
    return _WORDS.get(type_.kind) or a(type_.name)


def _plural(type_: Type) -> str:
    plurals = {"bool": "tests", "cards": "sets of cards", "list": "lists", "word": "words"}
    if type_.kind == "row":
        return f"{type_.name} rows"
    return plurals.get(type_.kind) or f"{describe(type_).partition(' ')[2]}s"
