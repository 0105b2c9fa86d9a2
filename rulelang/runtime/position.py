"""A key for search: equal for states that play alike, however they came about."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from rulelang.runtime import layout as at
from rulelang.runtime.layout import Holding, Slots, Type
from rulelang.runtime.machine import Machine
from rulelang.runtime.values import MEMBERS

_ENGINE = (at.ACTIVE, at.NEXT, at.PHASE, at.IN_PLAY, at.ENDING, at.WINNERS, at.SCORES)
_CARD = Type("card")


def position(machine: Machine, slots: Slots) -> Hashable:
    """Copies of a card count as one card, and a group is known by where it lies."""
    layout, zones = machine.layout, machine.zones
    faces = layout.faces

    def key(value: Any, type_: Type) -> Any:
        if value is None:
            return None
        match type_.kind:
            case "card":
                return faces[value], layout.place_rank(slots, slots[at.WHERE][value])
            case "cards":
                return tuple(sorted(key(card, _CARD) for card in MEMBERS[value]))
            case "zone" | "group":
                return layout.place_rank(slots, value)
            case "list":
                return tuple([key(item, type_.item) for item in value])
        return value

    def contents(zone: int) -> Any:
        placed = zones.placed(slots, zone)
        on_top = len(slots[zone + zones.order_at]) if placed else 0
        return tuple([faces[c] for c in (*MEMBERS[slots[zone]], *placed)]), len(placed), on_top

    def group(address: int) -> Any:
        kind = layout.group_type(slots, address)
        fields = [*layout.group_fields[kind], *layout.group_variables[kind]]
        return contents(address), *[key(slots[address + f.address], f.type) for f in fields]

    def addresses(holding: Holding) -> range:
        return range(holding.address, holding.address + holding.copies)

    parts: list[Any] = [slots[address] for address in _ENGINE]
    parts.append(slots[at.TURNS] if layout.reads_turns else None)
    parts += [contents(a) for zone in layout.zones for a in addresses(zone)]
    parts += [tuple(map(group, slots[a])) for home in layout.group_lists for a in addresses(home)]
    per_card = []
    for variable in [*layout.variables, *(h for pair in layout.sealed for h in pair)]:
        values = [key(slots[a], variable.type) for a in addresses(variable)]
        if variable.holder and variable.holder.kind == "card":
            per_card.append(values)
        else:
            parts += values
    states = enumerate(zip(*per_card, strict=True))
    parts += sorted(((key(card, _CARD), state) for card, state in states), key=repr)

    lister, seat, frame, *arguments = slots[at.ASK]
    parts += (lister.__name__, seat)
    if decision := machine.decisions.get(lister) or machine.chances.get(lister):
        parts += [key(v, t) for v, (_, t) in zip(arguments, decision.context, strict=True)]
    while frame:
        types = machine.labels[frame[0]].types
        parts += (frame[0].__name__, *map(key, frame[2:], types))
        frame = frame[1]
    return tuple(parts)
