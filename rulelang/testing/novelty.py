"""What a search has seen and how often, and what each thing is worth."""

from __future__ import annotations

import functools
import random
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from rulelang import Game, engine
from rulelang.engine import Build, Layout, Point, PointKind
from rulelang.testing.census import Census, Points, Role, take_marks
from rulelang.testing.coverage import Tally, first_line
from rulelang.testing.shapes import Shapes, Surveyor
from rulelang.testing.steering import Catalogue
from rulelang.testing.tables import Table
from rulelang.testing.wishes import Wishes

_SOUGHT = (PointKind.LINE, PointKind.ACTION)
#: How much more a thing is worth near a variant's lines, and at a claim's very edge.
_CHANGED, _EDGE = 8.0, 16.0


class Gap(NamedTuple):
    """How far one comparison in a claim is from going the other way."""

    comparison: Hashable
    size: int


class Site(NamedTuple):
    """A table with its build."""

    table: Table
    build: Build
    #: The lowest and highest score, and the most decisions, as far as the rules declare them.
    bounds: tuple[tuple[int, int] | None, int | None]
    #: The search's numbers for the build's points.
    points: frozenset[int]
    #: Gives the points that have been reached since it was last called.
    take: Callable[[], Points]
    catalogue: Catalogue
    surveyor: Surveyor


class Novelty:
    """Points have one number in all builds."""

    def __init__(self, game: Game, tally: Tally, rng: random.Random) -> None:
        self.tally = tally
        self.sources = engine.variant_sources(game)
        self.census = engine.fastest(Census)(rng.random)
        self.wishes = Wishes(self.sources, self.census.hits)
        self.shapes = Shapes(self.wishes.words)
        #: How often each action was taken.
        self.taken: Counter[str] = Counter()
        self.unreached: set[int] = set()
        #: The points in a variant's own lines.
        self.changed: set[int] = set()
        #: For each NEAR point, how near to failing it stands for; for each `possible`, its name.
        self.gaps: dict[int, Gap] = {}
        self.possibles: dict[int, str] = {}
        self.worths: list[float] = []
        self._numbers: dict[Point, int] = {}
        self._uncollected: dict[int, Point] = {}
        self._sites: dict[object, Site] = {}

    def site(self, table: Table, build: Build) -> Site:
        """Scenarios that share a build share all but the table."""
        if (known := self._sites.get((table.game, build.mode))) is None:
            self.tally.add_build(table.game, build)
            numbers = tuple(self._number(point, build.layout) for point in build.points)
            known = self._sites[table.game, build.mode] = Site(
                table,
                build,
                engine.bounds(table.game, build.mode),
                frozenset(numbers),
                functools.partial(
                    engine.fastest(take_marks), build.marks(), build.unmarked, numbers
                ),
                Catalogue(build.layout),
                Surveyor(self.shapes, build.layout),
            )
        return known._replace(table=table)

    def _number(self, point: Point, layout: Layout) -> int:
        if (number := self._numbers.get(point)) is not None:
            return number
        number = self._numbers[point] = len(self._numbers)
        roles, worth = Role.COUNTED if point.kind is PointKind.ACTION else Role(0), 1.0
        if point.kind is PointKind.NEAR:
            comparison, size = point.name.split()
            self.gaps[number] = Gap((point.span, comparison), int(size))
            worth += _EDGE / (1 + int(size) / 3)
        elif point.kind is PointKind.POSSIBLE:
            self.possibles[number] = point.name
            roles |= Role.WATCHED
        elif point.span.source in self.sources:
            self.changed.add(number)
            roles |= Role.CHANGED | Role.COUNTED if point.kind in _SOUGHT else Role.CHANGED
            worth = _CHANGED
        elif self.sources and point.kind is PointKind.LINE:
            self.wishes.add_line(number, first_line(point.span), layout)
        if point not in self.tally.reached:
            self._uncollected[number] = point
            self.unreached.update([number] if point.kind in _SOUGHT else [])
        self.census.add_point(roles)
        self.worths.append(worth)
        return number

    def collect(self, points: Iterable[int]) -> None:
        """Tell the tally that these points have been reached."""
        for number in self._uncollected.keys() & points:
            self.tally.reached.add(self._uncollected.pop(number))
            self.unreached.discard(number)
