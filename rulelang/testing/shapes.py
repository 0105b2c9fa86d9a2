"""Rough facts about a state: how large each thing in it is, and how each player stands."""

from __future__ import annotations

from collections.abc import Container, Hashable, Sequence
from functools import lru_cache
from itertools import chain, combinations, compress, starmap

from rulelang.engine import Gauges, Layout, Survey

#: How many times more a standing is worth for each thing in it that a variant names.
_NAMED = 16.0
#: The most of a player's things that are paired, besides those that a variant names.
_MOST_PAIRED = 10
_MOST_REMEMBERED = 20_000

_Magnitudes = tuple[int | None, ...]


class Shapes:
    """Gives each fact a number, which is the same at every table, and a worth."""

    def __init__(self, named: Container[str]) -> None:
        #: The words that the variants use.
        self.named = named
        self.worths: list[float] = []
        self._numbers: dict[Hashable, int] = {}

    def number(self, fact: Hashable, worth: float = 1.0) -> int:
        if (number := self._numbers.get(fact)) is None:
            number = self._numbers[fact] = len(self.worths)
            self.worths.append(worth)
        return number


class Surveyor:
    """Finds the facts about the states of one build."""

    def __init__(self, shapes: Shapes, layout: Layout) -> None:
        self._shapes = shapes
        gauges = Gauges(layout)
        self.read = gauges.read
        self._names = [gauge.name for gauge in gauges.all]
        self._is_owned = [gauge.seat is not None for gauge in gauges.all]
        self._is_named = [gauge.name in shapes.named for gauge in gauges.all if gauge.seat == 0]
        self._players = layout.players
        self._size = lru_cache(_MOST_REMEMBERED)(self._size_fact)
        self._standing = lru_cache(_MOST_REMEMBERED)(self._standing_facts)

    def sizes(self, survey: Survey) -> set[int]:
        """Roughly how large each number, zone and group is."""
        pairs = chain(zip(self._names, survey.readings, strict=True), survey.groups)
        return set(starmap(self._size, pairs))

    def standings(self, survey: Survey) -> set[int]:
        """Each player's things: all at once, and those that a variant names with two others."""
        owned = tuple(map(_magnitude, compress(survey.readings, self._is_owned)))
        each = [owned[seat :: self._players] for seat in survey.in_play]
        # Much is different with two players: for a start, the game ends if one drops out.
        return set().union(*[self._standing(len(survey.in_play) > 2, one) for one in each])

    def _size_fact(self, name: str, size: int | None) -> int:
        return self._shapes.number((name, size and _roughly(size)))

    def _standing_facts(self, is_a_crowd: bool, magnitudes: _Magnitudes) -> Sequence[int]:
        named = tuple(compress(magnitudes, self._is_named))
        others = [each for each in enumerate(magnitudes) if not self._is_named[each[0]]]
        pairs = combinations(others[:_MOST_PAIRED], min(2, len(others)))
        worth = _NAMED ** min(3, sum(map(bool, named)))
        whole = self._shapes.number((is_a_crowd, magnitudes), worth / 2)
        return [whole, *(self._shapes.number((is_a_crowd, named, pair), worth) for pair in pairs)]


def _roughly(number: int) -> int:
    return number if -8 < number < 8 else (4 + number.bit_length()) * (1 if number > 0 else -1)


@lru_cache(_MOST_REMEMBERED)
def _magnitude(number: int | None) -> int | None:
    """0, or else how many digits a number has in base 8, with its sign."""
    return number and (number.bit_length() + 2) // 3 * (1 if number > 0 else -1)
