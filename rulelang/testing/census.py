"""Count what the games of a search are seen to do, and pick out what is rare.

A *thing* is a point of the rules in some setting: just after an action of some name, reached for
the nth time in a turn, or in one turn with one of a variant's lines. Each setting is a row, and a
thing's number is `row << ROW_SHIFT | point`. Row 0 is left for things that the caller numbers.

The native back end has twins of `Census` and `take_marks`, which give the same answers.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Container, Hashable
from enum import IntFlag
from itertools import chain, compress, filterfalse

ROW_SHIFT = 32
#: The points that one step has reached, by the search's numbers.
Points = tuple[int, ...]
#: A step's index, the rare things at that step, and apart from those the rare pairs.
News = tuple[int, list[int], list[int]]

#: A thing is news in this many games, and after that in a share that keeps falling.
_OFTEN = 6
_MOST_REPEATS = 6
#: How much more an outcome of chance promises for a point that is on the way to a wish.
_ON_THE_WAY = 40


class Role(IntFlag):
    #: Its repeats within a turn count.
    COUNTED = 1
    #: It is in a variant's own lines.
    CHANGED = 2
    #: It is news however often it has been seen.
    WATCHED = 4


def take_marks(marks: bytearray, unmarked: set[int], numbers: tuple[int, ...]) -> Points:
    """The numbers of the points that a build has reached, in its order. It then forgets them."""
    if 1 in marks:
        unmarked.update(compress(range(len(marks)), marks))
        marks[:] = bytes(len(marks))
    points = tuple(map(numbers.__getitem__, sorted(unmarked)))
    unmarked.clear()
    return points


class Census:
    def __init__(self, draw: Callable[[], float]) -> None:
        self._draw = draw
        self._points = 0
        self._with_role: dict[Role, set[int]] = {role: set() for role in Role}
        self._hits: Counter[int] = Counter()
        self._visits: Counter[int] = Counter()
        #: The fewest steps after which each thing was seen.
        self._depths: dict[int, int] = {}
        self._rows: dict[Hashable, int] = {}

    def add_point(self, roles: int) -> None:
        """Points are numbered in the order in which they are added."""
        for role in Role(roles):
            self._with_role[role].add(self._points)
        self._points += 1

    def hits(self, point: int) -> int:
        """How many steps have reached a point."""
        return self._hits[point]

    def visits(self, thing: int) -> int:
        """In how many games a thing was seen."""
        return self._visits[thing]

    def visit(self, thing: int) -> None:
        self._visits[thing] += 1

    def rare_among(self, facts: list[int], depth: int) -> list[int]:
        """Count a visit to each of these things of row 0, and give those that are news."""
        return self._rare(facts, self._draw(), depth, ())

    def promises(self, outcomes: list[Points], on_the_way: Container[int]) -> list[float]:
        """For each outcome of chance, how rare the points are that not all of them reach."""
        common, changed = set(outcomes[0]).intersection(*outcomes), self._with_role[Role.CHANGED]
        promises = []
        for points in outcomes:
            promise = 0.0
            for point in points:
                if point not in common:
                    is_wished = point in changed or point in on_the_way
                    promise += (_ON_THE_WAY if is_wished else 1) / (1 + self._hits[point])
            promises.append(promise)
        return promises

    def take_in(
        self,
        names: list[str],
        reached: list[Points],
        turn_ends: list[int],
        earlier: list[Points],
        depth: int,
    ) -> list[News]:
        """Count one game: each step's action and points, and which steps ended a turn.

        `earlier` has the points of the first turn's steps from before this game began, which was
        `depth` steps from the start. A thing is always news if it has never come so soon.
        """
        counted, changed = self._with_role[Role.COUNTED], self._with_role[Role.CHANGED]
        watched = self._with_role[Role.WATCHED]
        seen: defaultdict[int, set[int]] = defaultdict(set)
        repeats, ends = Counter(chain.from_iterable(earlier)), set(turn_ends)
        in_turn: dict[int, None] = {}
        focus: int | None = None
        news = []
        for index, (name, points) in enumerate(zip(names, reached, strict=True)):
            self._hits.update(points)
            things, pairs = self._unseen(seen, name, points), []
            for point in filter(counted.__contains__, points):
                repeats[point] += 1
                if 1 < repeats[point] <= _MOST_REPEATS:
                    things += self._unseen(seen, repeats[point], (point,))
            if changed:
                # The turn's points are paired with the rarest of the variant's lines in it.
                in_turn.update(dict.fromkeys(points))
                for point in filter(changed.__contains__, points):
                    if focus is None or self._hits[point] < self._hits[focus]:
                        focus = point
                pairs = [] if focus is None else self._unseen(seen, -1 - focus, in_turn)
            if things or pairs:
                luck = self._draw()
                things, pairs = (
                    self._rare(each, luck, depth + index, watched) for each in (things, pairs)
                )
                news += [(index, things, pairs)] if things or pairs else []
            if index in ends:
                repeats, in_turn, focus = Counter(), {}, None
        return news

    def _unseen(
        self, seen: defaultdict[int, set[int]], setting: Hashable, points: Collection[int]
    ) -> list[int]:
        row = self._rows.setdefault(setting, len(self._rows) + 1)
        if (known := seen[row]).issuperset(points):
            return []
        unseen = list(filterfalse(known.__contains__, points))
        known.update(unseen)
        return [row << ROW_SHIFT | point for point in unseen]

    def _rare(
        self, things: list[int], luck: float, depth: int, watched: Container[int]
    ) -> list[int]:
        visits = self._visits
        visits.update(things)
        rare = []
        for thing in things:
            if depth < self._depths.get(thing, depth + 1):
                self._depths[thing] = depth
            elif visits[thing] * luck >= _OFTEN and point_of(thing) not in watched:
                continue
            rare.append(thing)
        return rare


def point_of(thing: int) -> int:
    return thing & (1 << ROW_SHIFT) - 1
