"""What people call the seats, which takes the place of `p1` in text that is meant for them."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence

from rulelang import limits
from rulelang.errors import UsageError
from rulelang.runtime.actions import Action, typed_values
from rulelang.runtime.layout import NAMES, Layout, Slots
from rulelang.runtime.naming import argument_label, place_name, seat_name
from rulelang.words import spaced

Names = tuple[str, ...]


def checked_names(names: object, players: int) -> Names:
    if isinstance(names, str) or not isinstance(names, Sequence):
        raise UsageError("names is a list with a text for each seat, like names=['Ann', 'Bo']")
    if len(names) != players:
        raise UsageError(f"there are {len(names)} names for {players} players")
    seats: dict[str, int] = {}
    for seat, name in enumerate(names):
        whose = f"the name of {seat_name(seat)}"
        if not isinstance(name, str):
            raise UsageError(f"{whose} must be a text, not {type(name).__name__}")
        if not name.strip() or len(name) > limits.NAME_LENGTH:
            raise UsageError(f"{whose} must have 1 to {limits.NAME_LENGTH} characters")
        if not name.isprintable():
            raise UsageError(f"{whose} has a character that cannot be printed: {name!r}")
        likeness = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
        if (other := seats.setdefault(likeness, seat)) != seat:
            raise UsageError(f"{seat_name(other)} and {seat_name(seat)} are both called {name!r}")
    return tuple(names)


def person(slots: Slots, seat: int) -> str:
    return seat_name(seat, slots[NAMES])


def place_in_words(layout: Layout, slots: Slots, zone: int) -> str:
    """`place_name` with its owner's name, and otherwise without underscores."""
    owner = layout.owner(slots, zone)
    whose = "" if owner is None else person(slots, owner)
    return whose + spaced(place_name(layout, slots, zone, slots[NAMES]).removeprefix(whose))


def action_with_names(layout: Layout, slots: Slots, action: Action) -> str:
    """A legal action's text, with the names of the players in it."""

    def spelt(names: Names | None) -> str:
        spoken = ((value, each.type) for each, value in typed_values(action) if not each.is_silent)
        words = (argument_label(layout, slots, value, type_, names) for value, type_ in spoken)
        return " ".join([action.name, *words])

    # What follows its values is the number that tells it from actions which read alike.
    return spelt(slots[NAMES]) + action.removeprefix(spelt(None))
