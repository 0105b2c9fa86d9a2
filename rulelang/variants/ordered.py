"""A persistent map that keeps its order, which a `pmap` alone does not."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping, ValuesView
from typing import TypeVar

from pyrsistent import PMap, PVector, pmap, pvector

K = TypeVar("K")
V = TypeVar("V")


class OrderedMap(Mapping[K, V]):
    """Ordered as a `dict` is. `set` and `discard` give a new map, which shares with this one."""

    def __init__(
        self,
        places: PMap[K, int] = pmap(),  # noqa: B008
        entries: PVector[tuple[K, V] | None] = pvector(),  # noqa: B008
    ) -> None:
        self._places = places
        self._entries = entries

    def set(self, key: K, value: V) -> OrderedMap[K, V]:
        place = self._places.get(key, len(self._entries))
        return OrderedMap(self._places.set(key, place), self._entries.set(place, (key, value)))

    def discard(self, key: K) -> OrderedMap[K, V]:
        if key not in self._places:
            return self
        return OrderedMap(self._places.remove(key), self._entries.set(self._places[key], None))

    def pairs(self) -> Iterator[tuple[K, V]]:
        """Like `items`, without looking each key up again."""
        return filter(None, self._entries)

    def values(self) -> ValuesView[V]:
        return self.plain.values()

    @functools.cached_property
    def plain(self) -> Mapping[K, V]:
        """The same as a `dict`, which is quicker to read once the changes are over."""
        return dict(self.pairs())

    def __getitem__(self, key: K) -> V:
        entry = self._entries[self._places[key]]
        assert entry is not None
        return entry[1]

    def __iter__(self) -> Iterator[K]:
        return (key for key, _ in self.pairs())

    def __len__(self) -> int:
        return len(self._places)
