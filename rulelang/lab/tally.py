"""Running totals over games. They are whole numbers, so the order of the games cannot matter."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import attrs

#: What one game came to, such as `("turns",): 31` or `("wins", 0): 1`. An absent fact is 0.
Key = tuple[Any, ...]
Facts = Mapping[Key, int]

#: Failures kept with their records. The rest are only counted, so that memory stays flat.
KEPT_FAILURES = 10
#: Games whose facts are summed together.
BATCH = 64
#: The facts whose lowest and highest values are kept, to keep their intervals in range.
_RANGED = frozenset(["turns", "decisions", "score", "measure", "times"])


class Sums:
    """The sum and the sum of squares of each fact, and the extremes of some."""

    def __init__(self) -> None:
        self.games = 0
        self.totals: Counter[Key] = Counter()
        self.squares: Counter[Key] = Counter()
        self.extremes: dict[Key, tuple[int, int]] = {}

    def add(self, games: Sequence[Facts]) -> None:
        self.games += len(games)
        totals, squares = self.totals, self.squares
        # Most facts take few values, so each pair is dealt with once for many games.
        pairs = Counter(chain.from_iterable(facts.items() for facts in games))
        for (key, value), times in pairs.items():
            totals[key] = totals.get(key, 0) + times * value
            squares[key] = squares.get(key, 0) + times * value * value
            if key[0] in _RANGED:
                self._widen(key, value, value)

    def merge(self, other: Sums) -> None:
        self.games += other.games
        self.totals.update(other.totals)
        self.squares.update(other.squares)
        for key, (low, high) in other.extremes.items():
            self._widen(key, low, high)

    def _widen(self, key: Key, low: int, high: int) -> None:
        if (old := self.extremes.get(key)) is None:
            self.extremes[key] = low, high
        elif low < old[0] or high > old[1]:
            self.extremes[key] = min(low, old[0]), max(high, old[1])


@attrs.frozen
class Failure:
    """A game that could not be played to its end.

    `index` is its place in the run, from 0, and `seed` the seed that it started from. `record` is
    the saved game up to the last good state, for `rulelang.from_json`, and `action` the step that
    failed from there; either is None if there was none.
    """

    index: int
    seed: int
    message: str
    record: str | None = attrs.field(default=None, repr=False)
    action: str | None = None


#: One seed's game under each set of rules, or the first of them that failed.
Outcome = list[Facts] | Failure


def is_hopeless(failures: Sequence[Failure]) -> bool:
    """Whether a run's first games have all failed, as many as are kept."""
    return [failure.index for failure in failures] == list(range(KEPT_FAILURES))


class Tally:
    """The sums for each set of rules in a run, and for each one's differences from the first."""

    def __init__(self, arms: int) -> None:
        self.sums = [Sums() for _ in range(arms)]
        self.differences = [Sums() for _ in range(arms - 1)]
        self.failed = 0
        self.failures: list[Failure] = []

    @property
    def done(self) -> int:
        return self.sums[0].games + self.failed

    def count(self, outcomes: Iterable[Outcome]) -> None:
        outcomes = iter(outcomes)
        while batch := list(islice(outcomes, BATCH)):
            seeds = []
            for outcome in batch:
                if isinstance(outcome, Failure):
                    self.fail(outcome)
                else:
                    seeds.append(outcome)
            for arm, sums in enumerate(self.sums):
                sums.add([games[arm] for games in seeds])
            for arm, sums in enumerate(self.differences, 1):
                sums.add([_changes(games[0], games[arm]) for games in seeds])

    def fail(self, failure: Failure) -> None:
        self.failed += 1
        self._keep([failure])

    def merge(self, other: Tally) -> None:
        ours, theirs = self.sums + self.differences, other.sums + other.differences
        for sums, more in zip(ours, theirs, strict=True):
            sums.merge(more)
        self.failed += other.failed
        self._keep(other.failures)

    def _keep(self, failures: list[Failure]) -> None:
        self.failures = sorted(self.failures + failures, key=lambda f: f.index)[:KEPT_FAILURES]


def _changes(before: Facts, after: Facts) -> Facts:
    return {key: after.get(key, 0) - before.get(key, 0) for key in {*before, *after}}
