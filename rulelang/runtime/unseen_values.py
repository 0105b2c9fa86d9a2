"""The variables that a seat does not see, and their values as a saved re-deal holds them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rulelang import limits
from rulelang.runtime.layout import Layout, Slots
from rulelang.runtime.naming import holding_name, place_name
from rulelang.runtime.types import Kind, Type
from rulelang.runtime.values import MEMBERS, gather
from rulelang.runtime.watchers import Watcher


def unseen_places(layout: Layout, slots: Slots, seat: Watcher) -> Iterator[tuple[str, int, Type]]:
    """The name, slot and type of each. One that holds a zone or a group cannot be saved."""
    for variable in layout.variables:
        if variable.is_secret and _can_be_saved(variable.type):
            for copy, address in enumerate(variable.addresses):
                if not variable.is_shown(copy, seat):
                    name = holding_name(layout, variable, address)
                    yield f"{name} {copy}" if variable.is_per_card else name, address, variable.type
    for kind, variables in layout.group_variables.items():
        for variable in variables:
            if not variable.is_shown(0, seat) and _can_be_saved(variable.type):
                lists = (each for each in layout.group_lists if each.type.item.name == kind)
                for group in (g for each in lists for home in each.addresses for g in slots[home]):
                    name = f"{place_name(layout, slots, group)}.{variable.name}"
                    yield name, group + variable.address, variable.type


def _can_be_saved(type_: Type) -> bool:
    return _can_be_saved(type_.of) if type_.of else type_.kind not in (Kind.ZONE, Kind.GROUP)


def written_value(value: Any, type_: Type) -> Any:
    """A seat, a row or a card is its number, from 0."""
    if value is None or type_.kind not in (Kind.LIST, Kind.CARDS):
        return value
    if type_.kind is Kind.CARDS:
        return list(MEMBERS[value])
    return [written_value(item, type_.item) for item in value]


def read_value(layout: Layout, data: Any, type_: Type) -> Any:
    """Raises ValueError unless the data is a value of this type."""
    if data is None and type_.optional:
        return None
    if type_.kind in (Kind.LIST, Kind.CARDS):
        if type(data) is not list or len(data) > limits.LIST_ITEMS:
            raise ValueError
        items = [read_value(layout, each, type_.of or Type(Kind.CARD, type_.name)) for each in data]
        return tuple(items) if type_.kind is Kind.LIST else gather(items)
    if not _fits(layout, data, type_):
        raise ValueError
    return data


def _fits(layout: Layout, data: Any, type_: Type) -> bool:
    match type_.kind:
        case Kind.BOOL:
            return type(data) is bool
        case Kind.TEXT:
            return type(data) is str and len(data) <= limits.TEXT_LENGTH
        case Kind.WORD:
            return data in layout.words[type_.name]
        case _ if type(data) is not int:
            return False
        case Kind.PLAYER:
            return 0 <= data < layout.players
        case Kind.ROW:
            return 0 <= data < len(layout.tables[type_.name].rows)
        case Kind.CARD:
            is_a_card = 0 <= data < len(layout.names)
            return is_a_card and bool(layout.card_types.get(type_.name, -1) >> data & 1)
    return type_.kind is Kind.INT and abs(data) <= limits.NUMBER
