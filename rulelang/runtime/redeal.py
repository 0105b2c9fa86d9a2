"""A step in a game's history that deals afresh the cards that one seat cannot see."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from rulelang.errors import printable
from rulelang.runtime.chance import Seed, generator_for, read_seed, written_seed
from rulelang.runtime.layout import ASK, LOG, RANDOM, WHERE, Layout, Slots
from rulelang.runtime.machine import Frame, Machine
from rulelang.runtime.naming import cards_held, holding_name, label, seat_name
from rulelang.runtime.types import Kind, Type, holds_cards
from rulelang.runtime.unseen_values import read_value, unseen_places, written_value
from rulelang.runtime.values import MEMBERS, gather, merge


class BadRedeal(Exception):
    """A re-deal in a saved game does not fit the state before it."""


@attrs.frozen
class Secret:
    """A choice that another seat has made, and that is not yet revealed."""

    seat: int
    address: int
    type: Type


@attrs.frozen
class Unseen:
    """What one seat cannot see of a state: the part that all its re-deals share."""

    layout: Layout
    #: Or -1, for what the seats cannot all see.
    seat: int
    #: Each hidden zone that has cards, and how many.
    zones: tuple[tuple[int, int], ...]
    #: Their cards, zone by zone: those with a position from the bottom up, then the loose ones.
    cards: tuple[int, ...]
    #: The slots whose values name cards by where they lie, so that they change with the deal.
    references: tuple[tuple[int, Type], ...]
    #: The card variables that were set out of sight: each one's slot, and the cards that have it.
    marks: tuple[tuple[int, int], ...]
    secrets: tuple[Secret, ...]
    #: Whether the pending decision, or a rule that waits for it, may hold one of the cards.
    is_paused_on: bool = True


class Redeal:
    """Each of `cards` takes the place of one of `unseen.cards`."""

    __slots__ = ("cards", "choices", "seed", "unseen", "values")

    def __init__(self, unseen: Unseen, seed: Seed, cards: Sequence[int]) -> None:
        self.unseen = unseen
        self.seed = seed
        self.cards = cards
        #: A value for each of `unseen.secrets`.
        self.choices: list[Any] = []
        #: For variables that the seat does not see: each one's name, slot, type and new value.
        self.values: list[tuple[str, int, Type, Any]] = []

    def with_seed(self, seed: Seed) -> Redeal:
        redeal = Redeal(self.unseen, seed, self.cards)
        redeal.choices, redeal.values = self.choices, self.values
        return redeal

    def imagine(self, slots: Slots, values: Mapping[int, Any]) -> None:
        """Give the unseen variables these values, but for those that change with the deal."""
        dealt = {address for address, _ in self.unseen.references}
        in_sight, self.values = ~gather(self.unseen.cards), []
        for name, at, type_ in unseen_places(self.unseen.layout, slots, self.seat):
            value = values.get(at, slots[at])
            # A deal does not change a card that has since come into sight.
            if (
                at not in dealt
                or (cards_held(value, type_) | cards_held(slots[at], type_)) & in_sight
            ):
                self.values.append((name, at, type_, value))

    @property
    def seat(self) -> int:
        return self.unseen.seat

    def apply(self, machine: Machine, before: Slots) -> Slots:
        """The slots after the re-deal, in any build of the game."""
        unseen, zones = self.unseen, machine.zones
        slots = before.copy()
        where = slots[WHERE] = slots[WHERE][:]
        new = dict(zip(unseen.cards, self.cards, strict=True))
        for zone, cards in self._by_zone():
            mask = 0
            for card in cards:
                where[card] = zone
                mask |= 1 << card
            slots[zone] = mask
            if zone >= zones.listed_from:
                for order in (zone + zones.order_at, zone + zones.bottom_at):
                    slots[order] = tuple([new[card] for card in before[order]])
        for address, holders in unseen.marks:
            for old, card in new.items():
                if holders >> old & holders >> card & 1:
                    slots[address + card] = before[address + old]
        for address, type_ in unseen.references:
            slots[address] = _exchanged(slots[address], type_, new)
        if unseen.is_paused_on:
            slots[ASK] = exchanged_in_ask(machine, slots[ASK], new)
        for secret, choice in zip(unseen.secrets, self.choices, strict=False):
            slots[secret.address] = choice
        for _, address, _, value in self.values:
            slots[address] = value
        if not machine.mode.explicit:
            slots[RANDOM] = generator_for(self.seed)
        slots[LOG] = []
        return slots

    def _by_zone(self) -> Iterator[tuple[int, Sequence[int]]]:
        start = 0
        for zone, count in self.unseen.zones:
            yield zone, self.cards[start : start + count]
            start += count

    def written(self) -> dict[str, Any]:
        """This step as a saved game holds it."""
        layout, pairs = self.unseen.layout, zip(self.unseen.secrets, self.choices, strict=True)
        values = {name: written_value(value, type_) for name, _, type_, value in self.values}
        return {
            "redeal": seat_name(self.seat),
            **written_seed(self.seed),
            "zones": {
                _zone_name(layout, zone): _card_names(layout, cards)
                for zone, cards in self._by_zone()
            },
            "choices": {seat_name(s.seat): label(layout, value, s.type) for s, value in pairs},
            **({"values": values} if values else {}),
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Redeal) and self.written() == other.written()

    def __hash__(self) -> int:
        return hash(self.seed)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self.written(),)


def read_seat(written: dict[str, Any], players: int) -> int:
    seats = [seat_name(seat) for seat in range(players)]
    if written.get("redeal") not in seats:
        raise BadRedeal("a re-deal must name one of the seats in 'redeal'")
    return seats.index(written["redeal"])


def read(written: dict[str, Any], unseen: Unseen, machine: Machine, slots: Slots) -> Redeal:
    """Check a re-deal from a saved game against the state before it."""
    try:
        seed = read_seed(written.get("seed"), written.get("rolls"))
    except ValueError as error:
        raise BadRedeal(f"the re-deal's {error}") from None
    redeal = Redeal(unseen, seed, _read_cards(written.get("zones"), unseen))
    redeal.values = _read_values(written.get("values", {}), unseen, slots)
    choices = written.get("choices")
    seats = [seat_name(secret.seat) for secret in unseen.secrets]
    if not isinstance(choices, dict) or set(choices) != set(seats):
        raise BadRedeal(
            f"the re-deal must have secret 'choices' for {', '.join(seats) or 'nobody'}"
        )
    dealt = redeal.apply(machine, slots)
    for seat, secret in zip(seats, unseen.secrets, strict=True):
        options = secret_options(machine, dealt, secret)
        fitting = [v for v in options if label(unseen.layout, v, secret.type) == choices[seat]]
        if not fitting:
            raise BadRedeal(f"the re-deal gives {seat} a secret choice that it could not make")
        redeal.choices.append(fitting[0])
    return redeal


def _read_values(given: Any, unseen: Unseen, slots: Slots) -> list[tuple[str, int, Type, Any]]:
    places = [*unseen_places(unseen.layout, slots, unseen.seat)] if given else []
    if not isinstance(given, dict) or not given.keys() <= {name for name, _, _ in places}:
        raise BadRedeal("the re-deal's 'values' must be of variables that its seat does not see")
    values = []
    for name, address, type_ in (place for place in places if place[0] in given):
        try:
            values.append((name, address, type_, read_value(unseen.layout, given[name], type_)))
        except ValueError:
            raise BadRedeal(f"the re-deal gives {name} a value that it cannot have") from None
    return values


def _read_cards(zones: Any, unseen: Unseen) -> list[int]:
    layout = unseen.layout
    counts = {_zone_name(layout, zone): count for zone, count in unseen.zones}
    if not isinstance(zones, dict) or set(zones) != set(counts):
        raise BadRedeal(f"the re-deal must list the 'zones' {', '.join(counts) or '(none)'}")
    left: dict[str, list[int]] = {}
    for card, name in zip(unseen.cards, _card_names(layout, unseen.cards), strict=True):
        left.setdefault(repr(name), []).append(card)
    cards = []
    for zone, count in counts.items():
        if not isinstance(zones[zone], list) or len(zones[zone]) != count:
            raise BadRedeal(f"the re-deal must put {count} cards in {zone}")
        for name in zones[zone]:
            if not left.get(repr(name)):
                raise BadRedeal(f"there is no hidden {printable(repr(name)[:100])} left for {zone}")
            cards.append(left[repr(name)].pop())
    return cards


def secret_options(machine: Machine, slots: Slots, secret: Secret) -> list[Any]:
    """What a seat could have chosen in secret. The same question is now before another seat."""
    lister, _, *rest = slots[ASK]
    actions = machine.call(lister, slots, (lister, secret.seat, *rest))
    return [action._values[0] for action in actions if action._values]


def _zone_name(layout: Layout, zone: int) -> str:
    return holding_name(layout, layout.holding(zone), zone)


def _card_names(layout: Layout, cards: Sequence[int]) -> list[Any]:
    """Where a variable could tell copies apart, each but the first is [name, its number]."""
    names, faces = layout.names, layout.faces
    if any(holds_cards(v.type) or v.is_per_card for v in layout.variables):
        return [names[c] if c == faces[c] else [names[c], c - faces[c] + 1] for c in cards]
    return [names[card] for card in cards]


def paused_values(machine: Machine, ask: Frame) -> Iterator[tuple[Any, Type]]:
    """The arguments of the pending decision and the locals of the rules that wait for it."""
    yield from zip(ask[3:], _argument_types(machine, ask), strict=True)
    frame = ask[2]
    while frame:
        yield from zip(frame[2:], machine.labels[frame[0]].types, strict=True)
        frame = frame[1]


def paused_rules(ask: Frame) -> list[Any]:
    """The pending question, who is asked, and where each rule that waits for it will go on."""
    found, frame = [*ask[:2]], ask[2]
    while frame:
        found.append(frame[0])
        frame = frame[1]
    return found


def cards_paused(machine: Machine, slots: Slots) -> int:
    """The cards that paused rules hold."""
    # The argument of a chance step is all that it picks from, which no deal tells apart.
    paused = list(paused_values(machine, slots[ASK]))[slots[ASK][0] in machine.chances :]
    return merge([cards_held(*pair) for pair in paused])


def _argument_types(machine: Machine, ask: Frame) -> list[Type]:
    decision = machine.decisions.get(ask[0]) or machine.chances.get(ask[0])
    return [type_ for _, type_ in decision.context] if decision else []


def exchanged_in_ask(machine: Machine, ask: Frame, new: dict[int, int]) -> Frame:
    if not any(holds_cards(type_) for _, type_ in paused_values(machine, ask)):
        return ask

    def exchanged(values: Sequence[Any], types: Sequence[Type]) -> list[Any]:
        return [_exchanged(v, type_, new) for v, type_ in zip(values, types, strict=True)]

    frames, frame = [], ask[2]
    while frame:
        frames.append(frame)
        frame = frame[1]
    for old in reversed(frames):
        frame = (old[0], frame, *exchanged(old[2:], machine.labels[old[0]].types))
    return (ask[0], ask[1], frame, *exchanged(ask[3:], _argument_types(machine, ask)))


def _exchanged(value: Any, type_: Type, new: dict[int, int]) -> Any:
    if value is None or not holds_cards(type_):
        return value
    match type_.kind:
        case Kind.CARD:
            return new.get(value, value)
        case Kind.CARDS:
            return gather([new.get(card, card) for card in MEMBERS[value]])
        case Kind.LIST:
            return tuple([_exchanged(item, type_.item, new) for item in value])
    return value
