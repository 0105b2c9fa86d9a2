"""The legal actions as data, for the player who is to decide."""

from __future__ import annotations

from rulelang.runtime.actions import Action, typed_values
from rulelang.runtime.layout import NAMES, WHERE, Layout, Slots
from rulelang.runtime.names import action_with_names
from rulelang.runtime.naming import place_name
from rulelang.runtime.places import place_of
from rulelang.runtime.shapes import OfferData, Place
from rulelang.runtime.types import Kind


def offer(layout: Layout, slots: Slots, seat: int | None, action: Action, label: str) -> OfferData:
    places: dict[str, Place] = {}
    decider = 0 if seat is None else 1 << seat
    for parameter, value in typed_values(action):
        if parameter.type.kind is Kind.GROUP:
            places[parameter.name] = place_of(layout, slots, value)
        # Where a hidden card lies is more than its name in an action gives away.
        elif parameter.type.kind is Kind.CARD and layout.card_audience(slots, value) & decider:
            places[parameter.name] = place_of(layout, slots, slots[WHERE][value])
    return {
        "text": str(action),
        "name": action.name,
        "label": label,
        "note": action.note,
        "values": action.values,
        "places": places,
    }


def described(layout: Layout, slots: Slots, seat: int | None, action: Action) -> str:
    """An action's text, and where its groups lie, and those of its cards that others see."""
    places = []
    for parameter, value in typed_values(action):
        if parameter.type.kind == Kind.GROUP:
            places.append(value)
        elif parameter.type.kind == Kind.CARD and value is not None and seat is not None:
            zone = slots[WHERE][value]
            places += [zone] if layout.audience(zone) != 1 << seat else []
    names = dict.fromkeys(place_name(layout, slots, place, slots[NAMES]) for place in places)
    text = action_with_names(layout, slots, action) if slots[NAMES] else str(action)
    return f"{text} [{', '.join(names)}]" if names else text
