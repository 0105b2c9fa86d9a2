"""The parts of an observation array: room in it for one value of each type, and how to fill it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from rulelang import engine
from rulelang.engine import UNSEEN, Kind, Layout, Type, seat_name

#: A float32 holds every whole number up to here.
LARGEST = 2**24
LISTED_ITEMS = 10
_DEEPEST_LIST = 2


class Sheet:
    """An array that is being filled in."""

    def __init__(self, values: Any, groups: dict[str, tuple[int, int]]) -> None:
        self.values = values
        #: For the name of each group: the slot of the list that it is in, and its number there.
        self.groups = groups
        #: Whatever found no room, with the place where it should have gone.
        self.rest: list[tuple[int, Any]] = []


Writer = Callable[[Sheet, Any], None]


class Features:
    """Each method sets room aside, and returns the function that writes a view's value there."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.low: list[int] = []
        self.high: list[int] = []
        self.copies = Counter(layout.names)
        self._first_copy = {name: layout.names.index(name) for name in self.copies}

    def reserve(self, count: int, high: int = 1, low: int = 0) -> int:
        self.low += [low] * count
        self.high += [max(high, 1)] * count
        return len(self.low) - count

    def number(self, low: int = -LARGEST, high: int = LARGEST) -> Writer:
        at = self.reserve(1, high, low)

        def write(sheet: Sheet, value: Any) -> None:
            if isinstance(value, int):
                sheet.values[at] = max(low, min(value, high))
            if not isinstance(value, int) or not low <= value <= high:
                sheet.rest.append((at, value))

        return write

    def one_of(self, choices: Iterable[Any]) -> Writer:
        """All zeros for none."""
        unique = dict.fromkeys(choices)
        at = self.reserve(len(unique))
        places = {choice: at + index for index, choice in enumerate(unique)}

        def write(sheet: Sheet, value: Any) -> None:
            if not isinstance(value, list) and value in places:
                sheet.values[places[value]] = 1
            elif value is not None:
                sheet.rest.append((at, value))

        return write

    def counts(self, most: dict[Any, int]) -> Writer:
        """How often each item is in a list whose order says nothing."""
        at = len(self.low)
        places = {item: self.reserve(1, count) for item, count in most.items()}

        def write(sheet: Sheet, items: Any) -> None:
            if isinstance(items, list) and all(type(i) is not list and i in places for i in items):
                for item in items:
                    sheet.values[places[item]] += 1
            else:
                sheet.rest.append((at, items))

        return write

    def card_numbers(self) -> Callable[[Sheet, Iterable[tuple[str, int]]], None]:
        """A number for each card in the game; copies take their entries in the order given."""
        at, first_copy = (
            self.reserve(len(self.layout.names), len(self.layout.names)),
            self._first_copy,
        )

        def write(sheet: Sheet, numbered: Iterable[tuple[str, int]]) -> None:
            taken: dict[str, int] = {}
            for name, number in numbered:
                copy = taken[name] = taken.get(name, -1) + 1
                sheet.values[at + first_copy[name] + copy] = number

        return write

    def value(self, type_: Type, depth: int = 0) -> Writer:
        layout = self.layout
        match type_.kind:
            case Kind.PLAYER:
                return self.one_of(map(seat_name, range(layout.players)))
            case Kind.ROW:
                return self.one_of(layout.tables[type_.name].rows)
            case Kind.WORD:
                return self.one_of(layout.words.get(type_.name, ()))
            case Kind.CARD:
                return self.one_of([*self.copies, UNSEEN])
            case Kind.ZONE | Kind.GROUP:
                return self.place()
            case Kind.INT:
                write = self.number()
            case Kind.BOOL:
                write = self.number(0, 1)
            case Kind.CARDS:
                write = self.counts({**self.copies, UNSEEN: len(layout.names)})
            case Kind.LIST if depth < _DEEPEST_LIST:
                room = max(LISTED_ITEMS, layout.players)
                write = self.items([self.value(type_.item, depth + 1) for _ in range(room)])
            case _:
                return self.one_of([""])
        return self._or_none(write) if type_.optional else write

    def _or_none(self, write_value: Writer) -> Writer:
        at = self.reserve(1)

        def write(sheet: Sheet, value: Any) -> None:
            if value is not None:
                sheet.values[at] = 1
                write_value(sheet, value)

        return write

    def items(self, writers: list[Writer]) -> Writer:
        """The first items of a list, each with a writer of its own, and then its length."""
        write_length, at = self.number(low=0), len(self.low) - 1

        def write(sheet: Sheet, items: Any) -> None:
            if isinstance(items, list):
                write_length(sheet, len(items))
                for write_item, item in zip(writers, items, strict=False):
                    write_item(sheet, item)
            if not isinstance(items, list) or len(items) > len(writers):
                sheet.rest.append((at, items))

        return write

    def place(self) -> Writer:
        """Which zone or list of groups, and then which group."""
        layout = self.layout
        zones = (engine.zone_name(layout, zone) for zone in layout.zone_addresses)
        homes = (home for holding in layout.group_lists for home in holding.addresses)
        write_place = self.one_of([*zones, *homes])
        write_number = self.number(low=0)

        def write(sheet: Sheet, name: Any) -> None:
            place, number = sheet.groups.get(str(name), (name, 0))
            write_place(sheet, place)
            write_number(sheet, number)

        return write
