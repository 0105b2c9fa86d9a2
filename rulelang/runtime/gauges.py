"""Read all the quantities in a state at once, for a search that reads very many states."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

from rulelang.runtime.layout import IN_PLAY, Holding, Layout, Slots
from rulelang.runtime.state import State
from rulelang.runtime.types import Kind


class Gauge(NamedTuple):
    """A number, the cards in a zone, or the groups in a list. `seat` is its owner, if any."""

    name: str
    seat: int | None


class Survey(NamedTuple):
    #: One for each of `Gauges.all`.
    readings: list[int | None]
    #: The number of cards in each group, under a name for the members of its list.
    groups: list[tuple[str, int]]
    in_play: tuple[int, ...]


class Gauges:
    def __init__(self, layout: Layout) -> None:
        numbers = [v for v in layout.variables if v.type.kind in (Kind.INT, Kind.BOOL)]
        self._read_numbers, self._read_zones = _getter(numbers), _getter(layout.zones)
        self._read_lists = _getter(layout.group_lists)
        self.all = _gauges([*numbers, *layout.zones, *layout.group_lists])
        self._list_names = [f"one of {gauge.name}" for gauge in _gauges(layout.group_lists)]

    def read(self, state: State) -> Survey:
        slots = state._slots
        lists = self._read_lists(slots)
        counts = chain(map(int.bit_count, self._read_zones(slots)), map(len, lists))
        groups = [
            (name, slots[group].bit_count())
            for name, members in zip(self._list_names, lists, strict=True)
            for group in members
        ]
        return Survey([*self._read_numbers(slots), *counts], groups, slots[IN_PLAY])


def _gauges(holdings: Sequence[Holding]) -> list[Gauge]:
    return [
        Gauge(each.name, copy if each.holder and each.holder.kind is Kind.PLAYER else None)
        for each in holdings
        for copy in range(each.copies)
    ]


def _getter(holdings: Sequence[Holding]) -> Callable[[Slots], Sequence[Any]]:
    addresses = [address for holding in holdings for address in holding.addresses]
    if len(addresses) > 1:
        return itemgetter(*addresses)
    return lambda slots: [slots[address] for address in addresses]
