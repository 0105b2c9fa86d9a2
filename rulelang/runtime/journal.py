"""What a traced build writes down as it runs. `events.py` tells it to each seat."""

from __future__ import annotations

from collections.abc import Iterable
from enum import auto
from itertools import takewhile
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs

from rulelang.runtime.actions import CHANCE
from rulelang.runtime.cues import Cue
from rulelang.runtime.layout import (
    ASK,
    BOX,
    EVERYONE,
    GROUP_HOME,
    LOG,
    NAMES,
    WHERE,
    Holding,
    Layout,
    Slots,
)
from rulelang.runtime.looks import Look, Looked, looks_in
from rulelang.runtime.machine import OVER
from rulelang.runtime.naming import (
    Names,
    Shown,
    has_cards,
    holding_name,
    is_seen,
    label,
    place_name,
    seat_name,
    shown,
)
from rulelang.runtime.places import holder_place, place_of
from rulelang.runtime.types import Kind, Type
from rulelang.runtime.values import MEMBERS, gather, weight
from rulelang.runtime.zones import End, Position, Zones
from rulelang.words import Tag, spaced

if TYPE_CHECKING:
    from rulelang.runtime import shapes

#: Fields or variables of a group, with their shown values.
_Held = list[tuple[Holding, Any]]


class EventKind(Tag):
    ACTION = auto()
    MOVE = auto()
    REVEAL = auto()
    SHUFFLE = auto()
    CHANCE = auto()
    SET = auto()
    SAY = auto()
    TURN = auto()
    OUT = auto()
    RESIGN = auto()
    END = auto()


@attrs.frozen
class Place:
    """`position` is the card's index in `Zones.placed`, or None if it is loose there."""

    address: int
    name: str
    audience: int
    position: int | None
    #: For a group, the address of its list and its identity. A zone is its own home.
    home: int
    group: int | None
    #: `name` with its owner's own name, in a game whose seats have names.
    spoken: str | None = None


@attrs.frozen
class Moved:
    """`twins` has the copies that nobody could tell from the card, and the card itself."""

    card: int
    origin: Place
    to: Place
    twins: int
    end: str
    #: The cards that lay with it in no known order, and itself.
    bag: int
    #: Whether the next move happens at the same time, so that it cannot be of this card.
    waits: bool = False
    #: The seats that see it on top of the zone that it leaves or enters.
    onlookers: int = 0
    #: The position that it was given, if it took another card's.
    height: int | None = None
    #: The fields and variables of a group, if this is its first card.
    formed: tuple[_Held, _Held] | None = None

    @property
    def audience(self) -> int:
        """The seats that see the card as it moves."""
        return self.origin.audience | self.to.audience | self.onlookers


@attrs.frozen
class Revealed:
    card: int
    origin: Place
    audience: int
    twins: int
    #: No rule showed it: it has come to lie on top of its zone.
    is_top: bool = False


@attrs.frozen
class Shuffled:
    address: int
    place: shapes.Place
    spoken: str


@attrs.frozen
class Picked:
    """A chance step, as the text of the action that explicit chance would take."""

    text: str
    value: Any
    #: At the end of its line, a `Told` says who sees it.
    is_secret: bool = False


class Variable(NamedTuple):
    #: Words and shown values; and the same with the names that the seats go by.
    name: tuple[Any, ...]
    spoken: tuple[Any, ...]
    type: Type
    audience: int
    #: Its name in the rules.
    own: str
    #: Its holder, or where the card that has it lies.
    place: shapes.Place
    card: Shown | None = None


@attrs.frozen
class Told:
    """Anything else: an event's kind, and its text as words and shown values.

    For a variable that was set, `address` is its slot. Seats outside `audience` are told nothing.
    """

    kind: EventKind
    parts: tuple[Any, ...]
    address: int | None = None
    audience: int = EVERYONE
    #: A variable's new value, what chance gave, or the name of an ending.
    value: Any = None
    variable: Variable | None = None
    #: Whose turn it is, who is out, or who resigns.
    seat: int | None = None
    #: `parts` with the names that the seats go by, if they have any.
    spoken: tuple[Any, ...] | None = None


class _Untold(NamedTuple):
    """A variable has been set, and `Journal.settle` is yet to say to what."""

    variable: Variable
    address: int
    before: Any


_MANY = Kind.LIST, Kind.CARDS
_BUSY_STEP = 500
_MOST_TOLD = 20_000


def _is_too_much(entries: int, value: Any) -> bool:
    """Whether telling every value of a list or a set would swamp a step with so many entries."""
    return entries > _BUSY_STEP or entries * weight(value)[0] > _MOST_TOLD


Entry = Moved | Revealed | Shuffled | Picked | Looked | Told
_LOOKS = {look.value: look for look in Look}


def _depth(place: Place) -> tuple[int, ...]:
    """Sorts loose cards first, and then each pile from the bottom up."""
    return () if place.position is None else (place.address, place.position)


def _moves_of_line(log: list[Any]) -> dict[int, Moved]:
    """The moves since the top cards were last shown, by their places in the log."""
    line = takewhile(lambda index: log[index] is not Cue.TOPS, reversed(range(len(log))))
    return {index: log[index] for index in line if isinstance(log[index], Moved)}


class Journal(Zones):
    """Zones that write each change to the step's log, and the other things a build reports."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self._holdings = {address: v for v in layout.variables for address in v.addresses}
        self._everyone = layout.everyone
        self._hidden = {z for z in layout.zone_addresses if layout.audience(z) != self._everyone}
        self._copies_of_face: dict[int, int] = {}
        for card, face in enumerate(layout.faces):
            self._copies_of_face[face] = self._copies_of_face.get(face, 0) | 1 << card

    def twins(self, slots: Slots, card: int) -> int:
        twins = self._copies_of_face[self.layout.faces[card]]
        for at in self.card_variables:
            twins = gather(c for c in MEMBERS[twins] if slots[at + c] == slots[at + card])
        return twins

    def _place(self, slots: Slots, card: int) -> Place:
        zone = slots[WHERE][card]
        name = place_name(self.layout, slots, zone)
        placed = self.placed(slots, zone)
        position = placed.index(card) if card in placed else None
        home, group = zone, None
        if zone >= self.groups_from:
            home, group = slots[zone + GROUP_HOME], slots[zone + self.group_size - 1]
        spoken = slots[NAMES] and place_name(self.layout, slots, zone, slots[NAMES])
        return Place(zone, name, self.layout.audience(zone), position, home, group, spoken)

    def move(self, slots: Slots, card: int, to: int, end: End = "") -> None:
        origin = self._place(slots, card)
        bag = self.bag(slots, origin.address) if origin.position is None else 1 << card
        onlookers = self._onlookers(slots, card, origin.address)
        is_first = to >= self.groups_from and not slots[to]
        super().move(slots, card, to, end)
        arrival, twins = self._place(slots, card), self.twins(slots, card)
        height, word = (end.height, "") if isinstance(end, Position) else (None, end)
        formed = self._held_by(slots, to) if is_first else None
        slots[LOG].append(
            Moved(card, origin, arrival, twins, word, bag, False, onlookers, height, formed)
        )

    def _held_by(self, slots: Slots, group: int) -> tuple[_Held, _Held]:
        layout, kind = self.layout, self.layout.group_type(slots, group)

        def read(holdings: list[Holding]) -> _Held:
            return [(h, shown(layout, slots, slots[group + h.address], h.type)) for h in holdings]

        return read(layout.group_fields[kind]), read(layout.group_variables[kind])

    def _onlookers(self, slots: Slots, card: int, zone: int) -> int:
        """The seats that saw a card on top of its zone when this line began."""
        if zone not in self.layout.tops or self.layout.top_card(slots, zone) != card:
            return 0
        for move in _moves_of_line(slots[LOG]).values():
            if move.to.address == zone or (move.origin.address == zone and move.onlookers):
                return 0
        return self.layout.tops[zone]

    def _show_tops(self, slots: Slots) -> None:
        """End a line. Of all the cards that were on top of a zone in it, only the last is seen."""
        layout, log = self.layout, slots[LOG]
        moves = _moves_of_line(log)
        arrivals: dict[int, list[int]] = {move.origin.address: [] for move in moves.values()}
        for index, move in moves.items():
            arrivals.setdefault(move.to.address, []).append(index)
        for zone in sorted(arrivals.keys() & layout.tops.keys()):
            card, audience = layout.top_card(slots, zone), layout.tops[zone]
            if [moves[index].card for index in arrivals[zone]] == [card]:
                (index,) = arrivals[zone]
                log[index] = attrs.evolve(log[index], onlookers=log[index].onlookers | audience)
            elif card is not None:
                place, twins = self._place(slots, card), self.twins(slots, card)
                log.append(Revealed(card, place, audience, twins, is_top=True))
        log.append(Cue.TOPS)

    def move_together(self, slots: Slots, moves: list[tuple[int, int, End]]) -> None:
        log, start, arrived = slots[LOG], len(slots[LOG]), 0
        super().move_together(slots, moves)
        for index, entry in enumerate(log[start:], start):
            if isinstance(entry, Moved):
                waits = entry.card != moves[-1][0]
                log[index] = attrs.evolve(entry, bag=entry.bag & ~arrived, waits=waits)
                arrived |= 1 << entry.card

    def shuffle(self, slots: Slots, zone: int) -> None:
        super().shuffle(slots, zone)
        spoken = place_name(self.layout, slots, zone, slots[NAMES])
        slots[LOG].append(Shuffled(zone, place_of(self.layout, slots, zone), spoken))

    def store(self, slots: Slots, address: int, value: Any) -> None:
        if address > BOX and (variable := self._variable(slots, address)):
            change, log = _Untold(variable, address, slots[address]), slots[LOG]
            if variable.type.kind in _MANY and _is_too_much(len(log), value):
                log.append(change)
            else:
                log += self._set(slots, change, value)
        slots[address] = value

    def _set(self, slots: Slots, change: _Untold, value: Any) -> list[Entry]:
        name, spoken, type_, audience, *_ = variable = change.variable
        parts = (*name, " = ", shown(self.layout, slots, value, type_))
        # Silence would tell that a hidden card, or a copy of a card, is the same as before.
        is_open = not has_cards(parts[-1]) and is_seen(name[0], self._everyone)
        is_cut = type(value) is tuple and isinstance(parts[-1], str)
        if is_open and not is_cut and change.before == value:
            return []
        words = self._spoken(slots, (*spoken, " = "), [(value, type_)])
        return [
            Told(EventKind.SET, parts, change.address, audience, parts[-1], variable, spoken=words)
        ]

    def _spoken(
        self, slots: Slots, words: tuple[Any, ...], values: Iterable[tuple[Any, Type]]
    ) -> tuple[Any, ...] | None:
        """Words and then values, with the names of the seats. None if they have no names."""
        if (names := slots[NAMES]) is None:
            return None
        return (*words, *(shown(self.layout, slots, *pair, names) for pair in values))

    def settle(self, slots: Slots) -> None:
        """End a step. Tell, as it is now, each variable that was too much to tell each time."""
        if self.layout.tops:
            if slots[ASK] is OVER or slots[ASK][1] is not None:
                self._show_tops(slots)
            slots[LOG][:] = [entry for entry in slots[LOG] if entry is not Cue.TOPS]
        if _Untold not in map(type, slots[LOG]):
            return
        firsts: dict[int | None, _Untold] = {}
        lasts = {}
        for entry in slots[LOG]:
            if isinstance(entry, _Untold):
                firsts.setdefault(entry.address, entry)
            if isinstance(entry, _Untold | Told):
                lasts[entry.address] = entry
            if isinstance(entry, Told):
                firsts.pop(entry.address, None)
        log: list[Entry] = []
        for entry in slots[LOG]:
            if not isinstance(entry, _Untold):
                log.append(entry)
            elif entry is lasts[entry.address]:
                log += self._set(slots, firsts[entry.address], slots[entry.address])
        slots[LOG][:] = log

    def _variable(self, slots: Slots, address: int) -> Variable | None:
        layout, names = self.layout, slots[NAMES]
        if address >= self.groups_from:
            offset = (address - self.groups_from) % self.group_size
            group = address - offset
            variables = layout.group_variables[layout.group_type(slots, group)]
            own = next(v for v in variables if v.address == offset)
            place = place_of(layout, slots, group)
            name = f"{place['name']}.{own.name}"
            spoken = f"{place_name(layout, slots, group, names)}.{own.name}" if names else name
            return Variable((name,), (spoken,), own.type, own.audience(0), own.name, place)
        if (holding := self._holdings.get(address)) is None:
            return None
        copy = address - holding.address
        facts = holding.type, holding.audience(copy), holding.name
        if holding.holder and holding.is_per_card:
            card = shown(layout, slots, copy, holding.holder)
            place = place_of(layout, slots, slots[WHERE][copy])
            words = card, f".{holding.name}"
            return Variable(words, words, *facts, place, card)
        place = holder_place(layout, holding.holder, copy)
        name = holding_name(layout, holding, address)
        spoken = holding_name(layout, holding, address, names) if names else name
        return Variable((name,), (spoken,), *facts, place)

    def reveal(self, slots: Slots, cards: int, seat: int | None) -> None:
        audience = self._everyone if seat is None else 1 << seat
        places = {card: self._place(slots, card) for card in MEMBERS[cards]}
        for card, place in sorted(places.items(), key=lambda pair: _depth(pair[1])):
            slots[LOG].append(Revealed(card, place, audience, self.twins(slots, card)))

    def tell(self, slots: Slots, kind: str, types: tuple[Type, ...], *values: Any) -> None:
        if kind in _LOOKS:
            # A loop may look at the same cards a million times.
            lately = list(takewhile(lambda e: isinstance(e, Looked), reversed(slots[LOG][-64:])))
            for look in looks_in(self.layout, self._hidden, slots, _LOOKS[kind], types, values):
                if look.look is Look.TO_MOVE or look not in lately:
                    slots[LOG].append(look)
            return
        if kind == Cue.TOPS:
            self._show_tops(slots)
        elif kind == Cue.SECRET_CHANCE:
            variable = self._variable(slots, values[0])
            assert variable is not None
            self._tell_outcome(slots, values[1], types[1], variable.audience)
        else:
            parts = (shown(self.layout, slots, *pair) for pair in zip(values, types, strict=True))
            seat = values[0] if kind in (EventKind.TURN, EventKind.OUT) else None
            spoken = self._spoken(slots, (), zip(values, types, strict=True))
            slots[LOG].append(Told(EventKind(kind), tuple(parts), seat=seat, spoken=spoken))

    def picked(
        self, slots: Slots, value: Any, type_: Type, among: int = 0, is_secret: bool = False
    ) -> None:
        """`among` has the cards that were picked from, if their copies may differ."""
        text = f"{CHANCE} {label(self.layout, value, type_)}"
        if among and (number := self.look_alike(slots, among, value)) > 1:
            text += f" ({number})"
        slots[LOG].append(Picked(text, value, is_secret))
        if type_.kind != Kind.CARD and not is_secret:
            self._tell_outcome(slots, value, type_, EVERYONE)

    def _tell_outcome(self, slots: Slots, value: Any, type_: Type, audience: int) -> None:
        parts = "chance gives ", shown(self.layout, slots, value, type_)
        spoken = self._spoken(slots, parts[:1], [(value, type_)])
        slots[LOG].append(Told(EventKind.CHANCE, parts, None, audience, parts[-1], spoken=spoken))

    def resigned(self, slots: Slots, seat: int) -> None:
        parts, spoken = ((seat_name(seat, names), " resigns") for names in (None, slots[NAMES]))
        slots[LOG].append(Told(EventKind.RESIGN, parts, seat=seat, spoken=spoken))

    def ended(self, slots: Slots, ending: str, winners: tuple[int, ...]) -> None:
        def words(names: Names) -> tuple[str]:
            who = ", ".join(seat_name(seat, names) for seat in winners) or "nobody"
            return (
                f"the game ends ({spaced(ending)}): {who} win{'s' if len(winners) < 2 else ''}",
            )

        slots[LOG].append(
            Told(EventKind.END, words(None), value=ending, spoken=words(slots[NAMES]))
        )
