"""Values in the rules' own names, and what each seat may see of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from rulelang import limits
from rulelang.runtime.layout import GROUP_FIELDS, GROUP_HOME, Holding, Layout, Slots
from rulelang.runtime.types import CARD, Kind, Type, holds_cards
from rulelang.runtime.values import MEMBERS, digits, merge, printable_number, weight
from rulelang.runtime.watchers import Watcher, is_among
from rulelang.words import quoted

UNSEEN = "?"
#: Hot paths test these first: in Python 3.11, each `case` on an enum costs as much as a call.
_SELF_EVIDENT = frozenset({Kind.INT, Kind.BOOL, Kind.TEXT, Kind.WORD})
_NAMED = frozenset({Kind.PLAYER, Kind.ROW})
#: A value of these kinds reads the same in every state, and to every seat.
PLAIN_KINDS = _SELF_EVIDENT | _NAMED

#: What people call the seats, or None for p1, p2 and so on.
Names = Sequence[str] | None


class Shown(NamedTuple):
    """A card's name, and the seats that may see it as a bit mask."""

    name: str
    audience: int


class Unordered(tuple[Shown, ...]):
    """A set of cards. Its order would give hidden cards away."""

    __slots__ = ()


def seat_name(seat: int, names: Names = None) -> str:
    return names[seat] if names else f"p{seat + 1}"


def label(layout: Layout, value: Any, type_: Type, names: Names = None) -> str:
    """A single value as it is written in an action or a scenario."""
    if value is None:
        return "none"
    match type_.kind:
        case Kind.ROW:
            return str(layout.tables[type_.name].rows[value])
        case Kind.PLAYER:
            return seat_name(value, names)
        case Kind.CARD:
            return quoted(layout.names[value])
        case Kind.BOOL:
            return str(value).lower()
        case Kind.TEXT:
            return quoted(value)
        case Kind.ZONE:
            return holding_name(layout, layout.holding(value), value, names)
    return digits(value) if type(value) is int else str(value)


def holder_name(layout: Layout, holding: Holding, address: int, names: Names = None) -> str:
    assert holding.holder is not None
    return label(layout, address - holding.address, holding.holder, names)


def holding_name(layout: Layout, holding: Holding, address: int, names: Names = None) -> str:
    if holding.holder is None:
        return holding.name
    return f"{holder_name(layout, holding, address, names)}.{holding.name}"


def group_label(layout: Layout, group_type: str, fields: Any, names: Names = None) -> str:
    declared = layout.group_fields[group_type]
    words = [label(layout, v, f.type, names) for f, v in zip(declared, fields, strict=True)]
    return " ".join(words) or group_type


def argument_label(
    layout: Layout, slots: Slots, value: Any, type_: Type, names: Names = None
) -> str:
    """`label` for any value of an action, even a group, whose fields are in the slots."""
    if type_.kind is not Kind.GROUP:
        return label(layout, value, type_, names)
    fields = [slots[value + field.address] for field in layout.group_fields[type_.name]]
    return group_label(layout, type_.name, fields, names)


def place_name(layout: Layout, slots: Slots, zone: int, names: Names = None) -> str:
    """A zone or group in words: "draw pile", "p1's hand", "p2's red pile"."""
    if zone < layout.groups_from:
        holding, home = layout.holding(zone), zone
        name = holding.name.replace("_", " ")
    else:
        home = slots[zone + GROUP_HOME]
        holding = layout.holding(home)
        name = _group_name(layout, slots, zone, holding.type.item.name, names)
    return f"{holder_name(layout, holding, home, names)}'s {name}" if holding.holder else name


def _group_name(layout: Layout, slots: Slots, group: int, kind: str, names: Names) -> str:
    """Its fields and its type, and a number if groups before it have the same fields."""
    declared = layout.group_fields[kind]
    start, end = GROUP_FIELDS, GROUP_FIELDS + len(declared)
    own, number = slots[group + start : group + end], 1
    words = group_label(layout, kind, own, names)
    # Copies of a card differ, and read alike.
    by_words = any(field.type.kind not in PLAIN_KINDS for field in declared)
    for other in slots[slots[group + GROUP_HOME]]:
        if other == group:
            break
        fields = slots[other + start : other + end]
        number += group_label(layout, kind, fields, names) == words if by_words else fields == own
    name = f"{words} {kind.lower()}" if declared else kind.lower()
    return f"{name} {number}" if number > 1 else name


def zone_name(layout: Layout, zone: int) -> str:
    """`place_name` for a zone, which has the same name in every state."""
    return place_name(layout, [], zone)


def shown(layout: Layout, slots: Slots, value: Any, type_: Type, names: Names = None) -> Any:
    """A value as plain data, with each card as a `Shown`."""
    if value is None or type_.kind in _SELF_EVIDENT:
        return printable_number(value) if type(value) is int else value
    if type_.kind in _NAMED:
        return label(layout, value, type_, names)
    match type_.kind:
        case Kind.CARD:
            return Shown(layout.names[value], layout.card_audience(slots, value))
        case Kind.CARDS:
            return Unordered(shown(layout, slots, card, CARD) for card in MEMBERS[value])
        case Kind.LIST:
            # Only a game whose limits were loosely kept has such a list.
            if type_.item.of and (size := weight(value)[0]) > limits.NESTED_ITEMS:
                return f"a list of {size:,} items"
            return [shown(layout, slots, item, type_.item, names) for item in value]
        case Kind.ZONE | Kind.GROUP:
            return place_name(layout, slots, value, names)
    return value


def seen_by(data: Any, seat: Watcher) -> Any:
    """Shown data with "?" for each card that `seat` may not see. None sees everything."""
    if isinstance(data, Shown):
        return data.name if seat is None or is_among(seat, data.audience) else UNSEEN
    if isinstance(data, Unordered):
        names = [card.name for card in data if seat is None or is_among(seat, card.audience)]
        return names + [UNSEEN] * (len(data) - len(names))
    if isinstance(data, list):
        return [seen_by(item, seat) for item in data]
    return data


def cards_held(value: Any, type_: Type) -> int:
    """The cards anywhere in a value, as a set."""
    if value is None or not holds_cards(type_):
        return 0
    if type_.kind == Kind.LIST:
        return merge([cards_held(item, type_.item) for item in value])
    return int(1 << value if type_.kind == Kind.CARD else value)


def has_cards(data: Any) -> bool:
    """Whether there is a card anywhere in some shown data."""
    is_many = isinstance(data, Unordered | list)
    return any(map(has_cards, data)) if is_many else isinstance(data, Shown)


def is_seen(data: Any, watchers: int) -> bool:
    """Whether all the seats in a bit mask may see every card in some shown data."""
    if isinstance(data, Shown):
        return data.audience & watchers == watchers
    return not isinstance(data, Unordered | list) or all(is_seen(d, watchers) for d in data)


def in_words(data: Any) -> str:
    """Plain data, as `seen_by` returns it, for a person to read."""
    if isinstance(data, list):
        return "[" + ", ".join(map(in_words, data)) + "]"
    data = printable_number(data) if type(data) is int else data
    return str(data).lower() if data is None or isinstance(data, bool) else str(data)
