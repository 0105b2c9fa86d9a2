"""A key for search: equal for states that play alike, however they came about."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from rulelang.runtime import layout as at
from rulelang.runtime.layout import Holding, Slots
from rulelang.runtime.machine import Machine
from rulelang.runtime.types import Kind, Type
from rulelang.runtime.values import MEMBERS

_ENGINE = (at.ACTIVE, at.NEXT, at.PHASE, at.IN_PLAY, at.ENDING, at.WINNERS, at.SCORES, at.RESIGNED)
_PLACED = {Kind.CARD, Kind.CARDS, Kind.ZONE, Kind.GROUP, Kind.LIST}


def position(machine: Machine, slots: Slots) -> Hashable:
    """Copies of a card count as one card, and a group is known by where it lies."""
    layout, zones = machine.layout, machine.zones
    faces = layout.faces
    marks = [v for v in layout.variables if v.is_per_card]

    def key(value: Any, type_: Type) -> Any:
        if value is None or type_.kind not in _PLACED:
            return value
        match type_.kind:
            case Kind.CARD:
                return card_key(value)
            case Kind.CARDS:
                return tuple(sorted(map(card_key, MEMBERS[value])))
            case Kind.ZONE | Kind.GROUP:
                rank = layout.place_rank(slots, value)
                is_dissolved = value >= layout.groups_from and not slots[value]
                return (rank, *plain(group_holdings(value), value)) if is_dissolved else rank
            case Kind.LIST:
                return tuple([key(item, type_.item) for item in value])
        return value

    def card_key(card: int) -> Any:
        zone = slots[at.WHERE][card]
        placed = zones.placed(slots, zone)
        depth = placed.index(card) if card in placed else -1
        return faces[card], layout.place_rank(slots, zone), depth, repr(plain(marks, card))

    def plain(holdings: list[Holding], offset: int) -> list[Any]:
        """The values that name no card or place, and so cannot lead round in a circle."""
        return [slots[h.address + offset] for h in holdings if h.type.kind not in _PLACED]

    def group_holdings(address: int) -> list[Holding]:
        return layout.group_holdings(layout.group_type(slots, address))

    def contents(zone: int) -> Any:
        placed = zones.placed(slots, zone)
        on_top = len(slots[zone + zones.order_at]) if placed else 0
        return tuple([faces[c] for c in (*MEMBERS[slots[zone]], *placed)]), len(placed), on_top

    def group(address: int) -> Any:
        fields = group_holdings(address)
        return contents(address), *[key(slots[address + f.address], f.type) for f in fields]

    parts: list[Any] = [slots[address] for address in _ENGINE]
    parts.append(slots[at.TURNS] if layout.reads_turns else None)
    parts += [contents(a) for zone in layout.zones for a in zone.addresses]
    parts += [tuple(map(group, slots[a])) for home in layout.group_lists for a in home.addresses]
    parts += [slots[a] is None for _, options in layout.sealed for a in options.addresses]
    per_card = []
    for variable in [*layout.variables, *(choice for choice, _ in layout.sealed)]:
        values = [key(slots[a], variable.type) for a in variable.addresses]
        if variable.is_per_card:
            per_card.append(values)
        else:
            parts += values
    states = enumerate(zip(*per_card, strict=True))
    parts += sorted(((card_key(card), state) for card, state in states), key=repr)

    lister, seat, frame, *arguments = slots[at.ASK]
    parts += (lister.__name__, seat)
    if decision := machine.decisions.get(lister) or machine.chances.get(lister):
        parts += [key(v, t) for v, (_, t) in zip(arguments, decision.context, strict=True)]
    while frame:
        types = machine.labels[frame[0]].types
        parts += (frame[0].__name__, *map(key, frame[2:], types))
        frame = frame[1]
    return tuple(parts)
