"""Simple readings, each of which puts one value of a state into some entries of an array.

A `Table` of them is plain data, made once for a game. `at` is a reading's first entry. What a seat
may see is decided here, by the same audiences as in `viewer.py`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import Any

import attrs

from rulelang.runtime import layout as slot
from rulelang.runtime.actions import DecisionKind
from rulelang.runtime.layout import EVERYONE, Holding, Layout, Slots
from rulelang.runtime.types import Order
from rulelang.runtime.values import MEMBERS

#: As a divisor: the entry has no useful bound, so it is squashed to between -1 and 1.
SQUASHED = 0


class Status(IntEnum):
    """The addresses of what every game has."""

    ACTIVE = slot.ACTIVE
    NEXT = slot.NEXT
    IN_PLAY = slot.IN_PLAY
    WINNERS = slot.WINNERS
    TURNS = slot.TURNS
    PHASE = slot.PHASE
    ENDING = slot.ENDING
    SCORES = slot.SCORES


def orders_of(layout: Layout, holding: Holding, zone: int) -> list[int]:
    """The addresses of a zone's lists of cards in known positions, from its top to its bottom."""
    if not 0 <= zone - layout.listed_from < layout.listed_count:
        return []
    lists = (1,) if holding.type.name == Order.ORDERED else (1, 2)
    return [zone + n * layout.listed_count for n in lists]


class Sight:
    """One state as a seat sees it, and the entries read so far. With no seat, nothing is hidden."""

    __slots__ = ("entries", "fits", "layout", "ranks", "seat", "slots")

    def __init__(self, layout: Layout, ranks: list[int], slots: Slots, seat: int | None) -> None:
        self.layout = layout
        #: For each card, how many other names come before its own.
        self.ranks = ranks
        self.slots = slots
        self.seat = seat
        self.entries: dict[int, int] = {}
        #: False once some value has found no room.
        self.fits = True

    def sees(self, card: int) -> bool:
        seat = self.seat
        return seat is None or bool(self.layout.card_audience(self.slots, card) >> seat & 1)

    def read(self, sources: Iterable[Source], base: int = 0) -> None:
        slots, seats = self.slots, EVERYONE if self.seat is None else 1 << self.seat
        for source in sources:
            if source.audience & seats or seats == EVERYONE:
                source.reading.read(self, slots[base + source.address])

    def number_card(self, at: int, card: int, number: int) -> None:
        """Copies take their entries in the order in which they come, so none can be told apart."""
        entry = at + self.layout.faces[card]
        while entry in self.entries:
            entry += 1
        self.entries[entry] = number


@attrs.frozen
class Unfit:
    """A value for which there is no simple reading."""

    def read(self, sight: Sight, value: Any) -> None:
        sight.fits = False


@attrs.frozen
class Number:
    at: int
    low: int
    high: int

    def read(self, sight: Sight, value: int | None) -> None:
        if value is None or not self.low <= value <= self.high:
            sight.fits = False
            value = max(self.low, min(value or 0, self.high))
        if value:
            sight.entries[self.at] = value


@attrs.frozen
class OneOf:
    """A seat, a row or a phase, one-hot."""

    at: int

    def read(self, sight: Sight, value: int | None) -> None:
        if value is not None:
            sight.entries[self.at + value] = 1


@attrs.frozen
class Seats:
    """A 1 for each seat in a list."""

    at: int

    def read(self, sight: Sight, value: tuple[int, ...]) -> None:
        for seat in value:
            sight.entries[self.at + seat] = sight.entries.get(self.at + seat, 0) + 1


@attrs.frozen
class Word:
    """One of some texts, one-hot."""

    at: int
    words: tuple[str, ...]

    def read(self, sight: Sight, value: Any) -> None:
        if value in self.words:
            sight.entries[self.at + self.words.index(value)] = 1
        elif value is not None:
            sight.fits = False


@attrs.frozen
class Card:
    """A card's name, one-hot."""

    at: int
    unseen_at: int

    def read(self, sight: Sight, value: int | None) -> None:
        if value is not None:
            sight.entries[self.at + sight.ranks[value] if sight.sees(value) else self.unseen_at] = 1


@attrs.frozen
class Cards:
    """How many of a set have each name."""

    at: int
    unseen_at: int

    def read(self, sight: Sight, value: int | None) -> None:
        sight.fits &= value is not None
        for card in MEMBERS[value or 0]:
            entry = self.at + sight.ranks[card] if sight.sees(card) else self.unseen_at
            sight.entries[entry] = sight.entries.get(entry, 0) + 1


@attrs.frozen
class Contents:
    """`Cards`, for those of a zone that is in sight."""

    at: int

    def read(self, sight: Sight, value: int) -> None:
        entries, ranks = sight.entries, sight.ranks
        for card in MEMBERS[value]:
            entry = self.at + ranks[card]
            entries[entry] = entries.get(entry, 0) + 1


@attrs.frozen
class Size:
    """How many cards a zone or a group holds."""

    at: int

    def read(self, sight: Sight, value: int) -> None:
        if value:
            sight.entries[self.at] = value.bit_count()


@attrs.frozen
class Depths:
    """For each card in a zone's order, its depth from the top."""

    at: int

    def read(self, sight: Sight, value: tuple[int, ...]) -> None:
        for depth, card in enumerate(reversed(value), start=1):
            sight.number_card(self.at, card, depth)


@attrs.frozen
class Top:
    """The name of the last card in a zone's order, one-hot, if it is in sight."""

    at: int

    def read(self, sight: Sight, value: tuple[int, ...]) -> None:
        if value and sight.sees(value[-1]):
            sight.entries[self.at + sight.ranks[value[-1]]] = 1


@attrs.frozen
class Members:
    """For each card in a list of groups, the number of its group."""

    at: int

    def read(self, sight: Sight, value: tuple[int, ...]) -> None:
        for number, group in enumerate(value, start=1):
            for card in MEMBERS[sight.slots[group]]:
                sight.number_card(self.at, card, number)


@attrs.frozen
class Place:
    """A zone or a list of groups, one-hot among these addresses, and then a group's number."""

    at: int
    number_at: int
    addresses: tuple[int, ...]

    def read(self, sight: Sight, value: int | None) -> None:
        if value is not None and sight.layout.is_group(value):
            group, value = value, sight.slots[value + slot.GROUP_HOME]
            if group not in sight.slots[value]:
                sight.fits = False
                return
            sight.entries[self.number_at] = sight.slots[value].index(group) + 1
        if value is not None:
            sight.entries[self.at + self.addresses.index(value)] = 1


@attrs.frozen
class OrNone:
    """A flag, and the value if there is one."""

    at: int
    inner: Reading

    def read(self, sight: Sight, value: Any) -> None:
        if value is not None:
            sight.entries[self.at] = 1
            self.inner.read(sight, value)


@attrs.frozen
class Items:
    """A list's length, and its first items."""

    at: int
    items: tuple[Reading, ...]

    def read(self, sight: Sight, value: tuple[Any, ...] | None) -> None:
        if value is None or len(value) > len(self.items):
            sight.fits = False
        if value:
            sight.entries[self.at] = len(value)
            for reading, item in zip(self.items, value, strict=False):
                reading.read(sight, item)


@attrs.frozen
class Group:
    """The slots of a group, whose addresses count from its own."""

    sources: tuple[Source, ...]

    def read(self, sight: Sight, value: int) -> None:
        sight.read(self.sources, value)


Reading = (
    Unfit | Number | OneOf | Seats | Word | Card | Cards | Contents | Size | Depths | Top | Members
    | Place | OrNone | Items | Group
)  # fmt: skip


@attrs.frozen
class Source:
    """A slot, which is read for the seats in a bit mask."""

    address: int
    reading: Reading
    audience: int = EVERYONE


@attrs.frozen
class Marks:
    """What is read only while a card is in sight: where it lies, and its variables."""

    card: int
    place: Reading | None
    sources: tuple[Source, ...]


@attrs.frozen
class Argument:
    """An argument of a decision. One that `is_private` is only for the seat that decides."""

    index: int
    reading: Reading
    is_private: bool


@attrs.frozen
class Question:
    """A decision: its entry, and its arguments."""

    at: int
    arguments: tuple[Argument, ...]


@attrs.frozen
class Pick:
    """A seat's own part of a secret choice, as item `position` of the list of those it has made.

    `made` and `choice` are the addresses for the first seat.
    """

    made: int
    choice: int
    position: int
    reading: Reading


@attrs.define
class Table:
    """All the readings of one array."""

    layout: Layout
    #: One-hot, the seat that looks and the seat that decides.
    seat_at: int = 0
    player_at: int = 0
    is_over_at: int = 0
    #: How many picks the seat has made.
    picks_at: int = 0
    sources: list[Source] = attrs.Factory(list)
    marks: list[Marks] = attrs.Factory(list)
    picks: list[Pick] = attrs.Factory(list)
    questions: Mapping[DecisionKind, Question] = attrs.Factory(dict)
