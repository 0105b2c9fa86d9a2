"""The parts of an observation array: room in it for one value of each type, and how to fill it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from rulelang import engine
from rulelang.engine import UNSEEN, Kind, Layout, Type, readings, seat_name

#: A float32 holds every whole number up to here.
LARGEST = 2**24
LISTED_ITEMS = 10
_DEEPEST_LIST = 2


class Sheet:
    """An array that is being filled in from a view."""

    def __init__(self, values: Any, groups: dict[str, tuple[int, int]]) -> None:
        self.values = values
        #: For the name of each group: the slot of the list that it is in, and its number there.
        self.groups = groups
        #: Whatever found no room, with the place where it should have gone.
        self.rest: list[tuple[int, Any]] = []


Writer = Callable[[Sheet, Any], None]


class Feature(NamedTuple):
    """Two ways to the same entries: from a value in a view, and from the state itself."""

    write: Writer
    reading: readings.Reading


class Features:
    """Each method sets room aside, and returns the means to fill it."""

    def __init__(self, layout: Layout, *, is_whole: bool) -> None:
        self.layout = layout
        kinds = {(holding.holder, holding.type) for holding in layout.group_lists}
        #: Whether a view, which has only their names, could take one group for another.
        self._confuses_groups = len(kinds) < len(layout.group_lists) and not is_whole
        self.low: list[int] = []
        self.high: list[int] = []
        #: What scales each entry.
        self.divisors: list[int] = []
        #: The stretches that have an equal share for each seat, the inner before the outer.
        self.by_seat: list[range] = []
        self.copies = Counter(layout.names)
        self._first_copy = {name: layout.names.index(name) for name in self.copies}

    @property
    def size(self) -> int:
        return len(self.low)

    def reserve(self, count: int, high: int = 1, low: int = 0, divisor: int = 1) -> int:
        self.low += [low] * count
        self.high += [max(high, 1)] * count
        self.divisors += [divisor] * count
        return self.size - count

    def share_by_seat(self, start: int) -> None:
        """Note that the room from `start` on is an equal share for each seat."""
        self.by_seat.append(range(start, self.size))

    def number(self, low: int = -LARGEST, high: int = LARGEST) -> Feature:
        at = self.reserve(1, high, low, 1 if high == 1 else readings.SQUASHED)

        def write(sheet: Sheet, value: Any) -> None:
            if isinstance(value, int):
                sheet.values[at] = max(low, min(value, high))
            if not isinstance(value, int) or not low <= value <= high:
                sheet.rest.append((at, value))

        return Feature(write, readings.Number(at, low, high))

    def one_of(self, choices: Iterable[Any]) -> Feature:
        """All zeros for none."""
        unique = dict.fromkeys(choices)
        at = self.reserve(len(unique))
        places = {choice: at + index for index, choice in enumerate(unique)}

        def write(sheet: Sheet, value: Any) -> None:
            if not isinstance(value, list) and value in places:
                sheet.values[places[value]] = 1
            elif value is not None:
                sheet.rest.append((at, value))

        return Feature(write, readings.OneOf(at))

    def seat(self, name: Callable[[int], Any] = int) -> Feature:
        at, feature = self.size, self.one_of(map(name, range(self.layout.players)))
        self.share_by_seat(at)
        return feature

    def seats(self) -> Feature:
        at, write = self.size, self.counts(dict.fromkeys(range(self.layout.players), 1))
        self.share_by_seat(at)
        return Feature(write, readings.Seats(at))

    def word(self, words: Iterable[str]) -> Feature:
        at, unique = self.size, tuple(dict.fromkeys(words))
        return Feature(self.one_of(unique).write, readings.Word(at, unique))

    def counts(self, most: dict[Any, int]) -> Writer:
        """How often each item is in a list whose order says nothing."""
        at = self.size
        places = {item: self.reserve(1, n, divisor=max(n, 1)) for item, n in most.items()}

        def write(sheet: Sheet, items: Any) -> None:
            if isinstance(items, list) and all(type(i) is not list and i in places for i in items):
                for item in items:
                    sheet.values[places[item]] += 1
            else:
                sheet.rest.append((at, items))

        return write

    def card_numbers(self) -> Callable[[Sheet, Iterable[tuple[str, int]]], None]:
        """A number for each card in the game; copies take their entries in the order given."""
        cards, first_copy = len(self.layout.names), self._first_copy
        at = self.reserve(cards, cards, divisor=readings.SQUASHED)

        def write(sheet: Sheet, numbered: Iterable[tuple[str, int]]) -> None:
            taken: dict[str, int] = {}
            for name, number in numbered:
                copy = taken[name] = taken.get(name, -1) + 1
                sheet.values[at + first_copy[name] + copy] = number

        return write

    def value(self, type_: Type, depth: int = 0) -> Feature:
        layout, at = self.layout, self.size
        match type_.kind:
            case Kind.PLAYER:
                return self.seat(seat_name)
            case Kind.ROW:
                return self.one_of(layout.tables[type_.name].rows)
            case Kind.WORD:
                return self.word(layout.words.get(type_.name, ()))
            case Kind.CARD:
                write = self.one_of([*self.copies, UNSEEN]).write
                return Feature(write, readings.Card(at, self.size - 1))
            case Kind.ZONE | Kind.GROUP:
                return self.place()
            case Kind.INT:
                feature = self.number()
            case Kind.BOOL:
                feature = self.number(0, 1)
            case Kind.CARDS:
                write = self.counts({**self.copies, UNSEEN: len(layout.names)})
                feature = Feature(write, readings.Cards(at, self.size - 1))
            case Kind.LIST if depth < _DEEPEST_LIST:
                room = max(LISTED_ITEMS, layout.players)
                feature = self.items([self.value(type_.item, depth + 1) for _ in range(room)])
            case _:
                return self.word([""])
        return self._or_none(feature) if type_.optional else feature

    def _or_none(self, inner: Feature) -> Feature:
        at = self.reserve(1)

        def write(sheet: Sheet, value: Any) -> None:
            if value is not None:
                sheet.values[at] = 1
                inner.write(sheet, value)

        return Feature(write, readings.OrNone(at, inner.reading))

    def items(self, features: list[Feature]) -> Feature:
        """The first items of a list, each with room of its own, and then its length."""
        at, write_length = self.size, self.number(low=0).write

        def write(sheet: Sheet, items: Any) -> None:
            if isinstance(items, list):
                write_length(sheet, len(items))
                for feature, item in zip(features, items, strict=False):
                    feature.write(sheet, item)
            if not isinstance(items, list) or len(items) > len(features):
                sheet.rest.append((at, items))

        return Feature(write, readings.Items(at, tuple(each.reading for each in features)))

    def place(self) -> Feature:
        """Which zone or list of groups, and then which group."""
        layout, at = self.layout, self.size
        zones = [engine.zone_name(layout, zone) for zone in layout.zone_addresses]
        homes = [home for holding in layout.group_lists for home in holding.addresses]
        write_place = self.one_of([*zones, *homes]).write
        number_at, write_number = self.size, self.number(low=0).write

        def write(sheet: Sheet, name: Any) -> None:
            place, number = sheet.groups.get(str(name), (name, 0))
            write_place(sheet, place)
            write_number(sheet, number)

        addresses = (*layout.zone_addresses, *homes)
        if number_at - at < len(addresses):
            return Feature(write, readings.Unfit())  # Two zones have one name.
        for holding in (*layout.zones, *layout.group_lists):
            if holding.holder and holding.holder.kind == Kind.PLAYER:
                first = at + addresses.index(holding.address)
                self.by_seat.append(range(first, first + layout.players))
        reading = readings.Place(at, number_at, addresses)
        return Feature(write, readings.Unfit() if self._confuses_groups else reading)
