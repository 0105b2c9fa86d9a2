"""How the states of two sets of rules differ, in the things that both declare."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import attrs

from rulelang.runtime import layout as at
from rulelang.runtime.layout import Holding, Layout, Slots
from rulelang.runtime.naming import holder_name, label, place_name, seat_name, zone_name
from rulelang.runtime.state import State
from rulelang.runtime.types import Kind, Order, Type
from rulelang.runtime.values import MEMBERS, printable_number
from rulelang.runtime.zones import Zones
from rulelang.words import quoted


@attrs.frozen
class Contrast:
    """Something that differs. Each value is a word, a number or a tuple of those."""

    subject: str
    first: Any
    second: Any


class _Fact(NamedTuple):
    """If cards and rows are numbered alike on both sides, there may be a quicker way to tell that
    it is the same: by the slots at `addresses`, or by `glance`."""

    read: Callable[[Slots], Any]
    addresses: Sequence[int] = ()
    glance: Callable[[Slots], Any] | None = None


class Contraster:
    """Compares by name, since the same card, row or zone may have another number on each side."""

    def __init__(self, first: Layout, second: Layout) -> None:
        ours, theirs = Counter(first.names), Counter(second.names)
        #: The cards of which the two have different numbers.
        self.uneven = frozenset((ours - theirs) + (theirs - ours))
        readers = _Reader(first, second, self.uneven), _Reader(second, first, self.uneven)
        one, other = (dict(reader.facts()) for reader in readers)
        self._all = [(name, fact, other[name]) for name, fact in one.items() if name in other]

        rows = [{name: t.rows for name, t in each.tables.items()} for each in (first, second)]
        are_alike = first.names == second.names and all(
            own == rows[1].get(name, own) for name, own in rows[0].items()
        )
        raw = [f for f in self._all if are_alike and f[1].addresses and f[2].addresses]
        self._rest = [
            (one.glance, other.glance)
            if are_alike and one.glance and other.glance
            else (one.read, other.read)
            for name, one, other in self._all
            if not (are_alike and one.addresses and other.addresses)
        ]
        self._first_raw = itemgetter(at.IN_PLAY, *(a for _, f, _ in raw for a in f.addresses))
        self._second_raw = itemgetter(at.IN_PLAY, *(a for _, _, f in raw for a in f.addresses))

        one_sight, other_sight = (dict(reader.sights()) for reader in readers)
        sights = (Contrast(k, v, other_sight.get(k, v)) for k, v in one_sight.items())
        self._sights = [each for each in sights if each.first != each.second]

    def between(self, first: State, second: State) -> list[Contrast]:
        ours, theirs = first._slots, second._slots
        is_raw_alike = self._first_raw(ours) == self._second_raw(theirs)
        if is_raw_alike and all(one(ours) == other(theirs) for one, other in self._rest):
            return self._sights
        return self._sights + [
            Contrast(name, a, b)
            for name, one, other in self._all
            if (a := one.read(ours)) != (b := other.read(theirs))
        ]


class _Reader:
    def __init__(self, layout: Layout, other: Layout, uneven: frozenset[str]) -> None:
        self.layout = layout
        self.zones = Zones(layout)
        self.uneven = uneven
        self.names = list(map(quoted, layout.names))
        self.orders = {zone.name: zone.type.name for zone in other.zones}
        #: What groups have on the other side.
        self.shared = {(k, h.name) for k in other.group_fields for h in other.group_holdings(k)}

    def facts(self) -> Iterator[tuple[str, _Fact]]:
        layout = self.layout
        yield "in the game", _Fact(_in_play, range(at.IN_PLAY, at.IN_PLAY + 1))
        for zone in layout.zones:
            for address in zone.addresses:
                name = zone_name(layout, address)
                yield name, _Fact(partial(self._cards, address), range(address, address + 1))
                if zone.type.name == self.orders.get(zone.name) != Order.PLAIN:
                    is_listed = address >= layout.listed_from
                    lists = address + self.zones.order_at, address + self.zones.bottom_at
                    read = partial(self._order, address)
                    yield f"order of {name}", _Fact(read, lists if is_listed else ())
        for home in layout.group_lists:
            kind = home.type.item.name
            fields = [f for f in layout.group_holdings(kind) if (kind, f.name) in self.shared]
            fields.sort(key=attrgetter("name"))
            is_raw = not any(_holds_places(field.type) for field in fields)
            for address in home.addresses:
                read = partial(self._groups, fields, address)
                glance = partial(_raw_groups, (0, *(field.address for field in fields)), address)
                yield self._name(home, address), _Fact(read, glance=glance if is_raw else None)
        for variable in layout.variables:
            is_raw = not _holds_places(variable.type)
            if variable.is_per_card:
                read = partial(self._per_card, variable)
                addresses = variable.addresses if is_raw else range(0)
                yield f"each card's {variable.name}", _Fact(read, addresses)
                continue
            for address in variable.addresses:
                read = partial(self._variable, variable, address)
                yield self._name(variable, address), _Fact(read, range(address, address + is_raw))

    def sights(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        layout = self.layout

        def seats(audience: int) -> tuple[str, ...]:
            return tuple(seat_name(s) for s in range(layout.players) if audience >> s & 1)

        for holding in (*layout.zones, *layout.variables):
            for address in holding.addresses:
                name, audience = self._name(holding, address), layout.audience(address)
                yield f"who sees {name}", seats(audience)
                if holding.type.name == Order.ORDERED:
                    yield (
                        f"who sees the top of {name}",
                        seats(audience | layout.tops.get(address, 0)),
                    )

    def _name(self, holding: Holding, address: int) -> str:
        owner = f"{holder_name(self.layout, holding, address)}'s " if holding.holder else ""
        return owner + holding.name

    def _counted(self, cards: tuple[int, ...], zone: int) -> list[str]:
        """Cards that only one side has do not count while they lie unseen."""
        if self.uneven and not self.layout.audience(zone):
            return [self.names[c] for c in cards if self.layout.names[c] not in self.uneven]
        return [self.names[card] for card in cards]

    def _cards(self, zone: int, slots: Slots) -> tuple[str, ...]:
        return tuple(sorted(self._counted(MEMBERS[slots[zone]], zone)))

    def _order(self, zone: int, slots: Slots) -> tuple[str, ...]:
        """From the bottom up. "..." stands for cards that are still shuffled."""
        placed = self.zones.placed(slots, zone)
        if len(placed) in (0, slots[zone].bit_count()):
            return tuple(self._counted(placed, zone))
        under = len(slots[zone + self.zones.bottom_at])
        return *self._counted(placed[:under], zone), "...", *self._counted(placed[under:], zone)

    def _groups(self, fields: list[Holding], address: int, slots: Slots) -> tuple[Any, ...]:
        def one(group: int) -> tuple[Any, ...]:
            values = [self._value(slots, slots[group + f.address], f.type) for f in fields]
            return *values, *sorted([self.names[card] for card in MEMBERS[slots[group]]])

        return tuple(map(one, slots[address]))

    def _variable(self, variable: Holding, address: int, slots: Slots) -> Any:
        return self._value(slots, slots[address], variable.type)

    def _per_card(self, variable: Holding, slots: Slots) -> tuple[Any, ...]:
        assert variable.holder is not None
        cards = MEMBERS[self.layout.card_types[variable.holder.name]]
        values = [
            (self.names[card], self._variable(variable, variable.address + card, slots))
            for card in cards
            if self.layout.names[card] not in self.uneven
        ]
        return tuple(sorted(values, key=repr))

    def _value(self, slots: Slots, value: Any, type_: Type) -> Any:
        if value is None:
            return "none"
        match type_.kind:
            case Kind.INT:
                return printable_number(value)
            case Kind.CARDS:
                return tuple(sorted([self.names[card] for card in MEMBERS[value]]))
            case Kind.LIST:
                return tuple([self._value(slots, item, type_.item) for item in value])
            case Kind.ZONE | Kind.GROUP:
                return place_name(self.layout, slots, value)
        return label(self.layout, value, type_)


def _raw_groups(offsets: tuple[int, ...], address: int, slots: Slots) -> list[Any]:
    return [slots[group + offset] for group in slots[address] for offset in offsets]


def _in_play(slots: Slots) -> tuple[str, ...]:
    return tuple(map(seat_name, slots[at.IN_PLAY]))


def _holds_places(type_: Type) -> bool:
    return _holds_places(type_.of) if type_.of else type_.kind in (Kind.ZONE, Kind.GROUP)
