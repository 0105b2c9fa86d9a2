"""The states from which it is worth going on."""

from __future__ import annotations

import heapq
import itertools
import math
import random
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import attrs

from rulelang import State
from rulelang.testing.census import Census, Points
from rulelang.testing.findings import Decision
from rulelang.testing.novelty import Novelty, Site
from rulelang.testing.wishes import Way

#: How often a game goes on from one of the variants' lines; or failing that, from the nearest that
#: some comparison has come to failing; or failing that, from a rare standing.
_FOR_A_CHANGE, _AT_AN_EDGE, _FOR_A_STANDING = 0.35, 0.25, 0.55
#: With fewer standings than this, they get less than their share.
_MANY_STANDINGS = 300
#: How often a thing's spot gives way to one that is no earlier in its game.
_RENEWAL = 0.15


class Moment(NamedTuple):
    """A state, with what a game that goes on from it must know of its past."""

    site: Site
    state: State
    #: The steps from the table's start.
    depth: int = 0
    last: Decision | None = None
    #: The points of the latest steps of this turn.
    turn: Sequence[Points] = ()


class Spot(NamedTuple):
    """A moment at which something was seen, some moments before it, and what led to it."""

    moment: Moment
    earlier: Sequence[Moment]
    way: Way


@attrs.define(eq=False)
class _Entry:
    #: None once all of its things have other spots, so that its states can be freed.
    spot: Spot | None
    depth: int
    worths: dict[int, float]
    uses: int = 0


class Shelf:
    """For each rare thing of one sort, a spot just after it.

    Spots are drawn by weight, in a race: each is due after a random wait that is shorter the more
    it weighs. Weights only fall, so a spot that comes first is weighed again, and wins only by the
    share of its weight that it has kept. No draw has to look at the rest.
    """

    def __init__(self, census: Census, rng: random.Random) -> None:
        self._census = census
        self._rng = rng
        self._entries: dict[int, _Entry] = {}
        self._race: list[tuple[float, int, float, _Entry]] = []
        self._clock = 0.0
        self._serial = itertools.count()

    def __len__(self) -> int:
        return len(self._entries)

    def wanted(self, things: list[int], depth: int) -> list[int]:
        """Those for which a spot at this depth would be kept: the earliest, or now and then any."""
        if self._rng.random() < _RENEWAL:
            return things
        entries = self._entries
        return [t for t in things if t not in entries or depth < entries[t].depth]

    def add(self, spot: Spot, worths: dict[int, float]) -> None:
        entry, entries = _Entry(spot, spot.moment.depth, worths), self._entries
        for thing in worths:
            if old := entries.get(thing):
                del old.worths[thing]
                old.spot = old.spot if old.worths else None
            entries[thing] = entry
        self._enter(entry, self._weigh(entry)[0])

    def draw(self) -> Spot:
        rng = self._rng
        while True:
            self._clock, _, old_weight, entry = heapq.heappop(self._race)
            if entry.spot is None:
                continue
            weight, thing = self._weigh(entry)
            self._enter(entry, weight)
            if rng.random() * old_weight < weight:
                self._census.visit(thing)
                entry.uses += 1
                return entry.spot

    def weighed(self) -> list[tuple[float, Spot]]:
        """Each spot, with its weight."""
        return [(self._weigh(entry)[0], entry.spot) for *_, entry in self._race if entry.spot]

    def _enter(self, entry: _Entry, weight: float) -> None:
        due = self._clock - math.log(1 - self._rng.random()) / weight
        heapq.heappush(self._race, (due, next(self._serial), weight, entry))

    def _weigh(self, entry: _Entry) -> tuple[float, int]:
        """A spot weighs as much as the rarest thing seen there, and less the more it is used."""
        visits, uses = self._census.visits, entry.uses
        return max([(w / (visits(t) + uses) ** 2, t) for t, w in entry.worths.items()])


class Library(NamedTuple):
    """The shelves that all the tables share, so that what is rarest anywhere is followed most."""

    #: For the ways in which a player can stand.
    standings: Shelf
    #: For the variants' lines, alone and in pairs with others.
    changes: Shelf


class Archive:
    """The spots for one part of a search. Each sort has its share, however many there are of it."""

    def __init__(self, novelty: Novelty, library: Library, rng: random.Random) -> None:
        self._census = novelty.census
        self._gaps = novelty.gaps
        self._rng = rng
        self.standings, self.changes = library
        #: For all else that is seen here.
        self.sights = Shelf(novelty.census, rng)
        #: For each comparison: the smallest gap, the least depth for that, its point and its spot.
        self._edges: dict[Hashable, tuple[int, int, int, Spot]] = {}

    def __bool__(self) -> bool:
        return bool(self.sights)

    def add_edge(self, point: int, spot: Spot) -> None:
        comparison, size = self._gaps[point]
        edge = size, spot.moment.depth, point, spot
        if edge[:2] <= self._edges.get(comparison, edge)[:2]:
            self._edges[comparison] = edge

    def draw(self) -> Spot:
        rng = self._rng
        if self.changes and rng.random() < _FOR_A_CHANGE:
            return self.changes.draw()
        if self._edges and rng.random() < _AT_AN_EDGE:
            edges, hits = list(self._edges.values()), self._census.hits
            return rng.choices(edges, [1 / hits(point) for _, _, point, _ in edges])[0][-1]
        share = _FOR_A_STANDING * min(1, len(self.standings) / _MANY_STANDINGS)
        return (self.standings if rng.random() < share else self.sights).draw()
