"""The means of a run's facts, with intervals that stay within what is possible."""

from __future__ import annotations

import math
from collections.abc import Sequence

import attrs

from rulelang import Game, engine
from rulelang.engine import Mode
from rulelang.lab import intervals
from rulelang.lab.facts import PORTIONS
from rulelang.lab.intervals import Estimate
from rulelang.lab.tally import Key, Sums

#: The true mean is seldom outside the values of this many games: under 1%, if they are not skewed.
_ENOUGH_GAMES = 8
_OUTCOMES = ("score", "bot score", "measure")


@attrs.frozen
class Means:
    game: Game
    players: int
    sums: Sums

    def of(self, key: Key, per: int = 1) -> Estimate:
        sums, (low, high) = self.sums, self.range_of(key, per)
        moments = sums.games, sums.totals[key], sums.squares[key]
        if key[0] in _OUTCOMES:
            return intervals.bounded_mean(*moments, low, high, per=per)
        return intervals.within(intervals.mean(*moments, per=per), low / per, high / per)

    def range_of(self, key: Key, per: int = 1) -> tuple[float, float]:
        """A fact's range as far as the rules tell it, and otherwise as the games showed it."""
        if key[0] == "portion":
            return 0, PORTIONS
        if key[0] in _OUTCOMES:
            low, high = self._measure(key[1]) if key[0] == "measure" else self._scores()
            return per * low, per * high
        # The rest are counts, and a game has no "times" for what it did not use.
        if self.sums.games < _ENOUGH_GAMES:
            return 0, math.inf
        low, high = self.sums.extremes.get(key, (0, 0))
        return 0 if key[0] == "times" else low, high

    def _scores(self) -> tuple[float, float]:
        seen = self._at_any_seat("score") or [0]
        declared, _ = engine.bounds(self.game, Mode(self.players))
        # Only `rulelang test` holds a game to what it declares.
        if declared and declared[0] <= min(seen) <= max(seen) <= declared[1]:
            return declared
        return (0, 1) if {*seen} <= {0, 1} else self._as_seen(seen)

    def _measure(self, name: str) -> tuple[float, float]:
        shared = self.sums.extremes.get(("measure", name), [0])
        return self._as_seen(self._at_any_seat("measure", name) or shared)

    def _at_any_seat(self, *key: str) -> list[int]:
        extremes = self.sums.extremes
        return [end for seat in range(self.players) for end in extremes.get((*key, seat), ())]

    def _as_seen(self, seen: Sequence[int]) -> tuple[float, float]:
        is_known = self.sums.games >= _ENOUGH_GAMES or {*seen} == {0, 1}
        return (min(seen), max(seen)) if is_known else (-math.inf, math.inf)
