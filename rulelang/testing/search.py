"""Search for a fault: in one hunt, or for a long search in many, on several processes.

Each part of a long search has a seed of its own, and their results are taken in order. So the
number of workers changes how soon the result comes, and not what it is.
"""

from __future__ import annotations

import contextlib
import itertools
import math
import pickle
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent import futures
from pathlib import Path

import attrs

from rulelang import Game, State, UsageError, engine
from rulelang.testing import memory as kept_games
from rulelang.testing.checks import Watch
from rulelang.testing.coverage import Tally
from rulelang.testing.findings import Finding, Transition
from rulelang.testing.hunting import GAMES, STEPS, WHOLE_GAMES, Hunt
from rulelang.testing.memory import Kept
from rulelang.testing.starts import usable
from rulelang.testing.tables import Table

__all__ = ["GAMES", "STEPS", "Progress", "Search"]

#: It is given the games and the steps so far, and how much of the search is done, from 0 to 1.
Progress = Callable[[int, int, float], object]
#: A table, and steps from its setup.
Sighting = tuple[Table, tuple[str, ...]]

#: It is given one hunt's games, steps and whole games so far.
_Teller = Callable[[int, int, int], object]

_SAVES = 3
_SECONDS_BETWEEN_NEWS = 0.2


@attrs.frozen
class _Result:
    finding: Finding | None
    games: int
    steps: int
    inconclusive: int
    tables: list[Table]
    tally: Tally
    possible: dict[str, Sighting]
    to_keep: list[Kept]


@attrs.frozen
class _Part:
    """All that one hunt needs, in a form that can go to another process."""

    game: Game
    players: int | None
    seed: int
    tally: Tally
    watches: Sequence[Watch | Transition]
    starts: Sequence[State]
    most_varied: int | None
    saves: int
    #: The games to try first, or None if none are being kept.
    kept: Sequence[Kept] | None
    games: int | None = None
    steps: int = STEPS
    #: They count from when it begins, so a worker's start-up is not taken out of them.
    seconds: float = math.inf

    def run(self, tell: _Teller | None = None) -> _Result:
        # Looking for cycles would take a fifth of the time, and only a caller's code makes many.
        with contextlib.nullcontext() if self.watches else engine.without_collecting():
            return self._run(tell)

    def _run(self, tell: _Teller | None) -> _Result:
        deadline = time.monotonic() + self.seconds
        tally, starts = self.tally.copy(), list(usable(self.game, self.players, self.starts))
        search = Hunt(
            self.game,
            self.players,
            self.seed,
            tally,
            self.watches,
            starts,
            self.most_varied,
            self.saves,
        )

        def may_go_on() -> bool:
            if tell:
                tell(search.games, search.steps, search.whole_games)
            return time.monotonic() < deadline

        finding = next(filter(None, map(search.replay, self.kept or ())), None)
        if finding:
            search.games, search.tables = 1, [finding.table]
        finding = finding or search.run(self.games, self.steps, may_go_on)
        to_keep = [] if self.kept is None else list(search.rare_games())
        if finding:
            to_keep.append(search.to_keep(finding.table, finding.steps, has_failed=True))
        possible = {
            name: (moment.site.table, engine.explicit_steps(moment.state))
            for name, moment in search.shared.possible.items()
        }
        counts = search.games, search.steps, search.inconclusive
        return _Result(finding, *counts, search.tables, tally, possible, to_keep)


class Search:
    """`starts` are the last states of scenarios that passed. `memory` is a folder of kept games."""

    def __init__(
        self,
        game: Game,
        *,
        players: int | None = None,
        seed: int = 0,
        tally: Tally | None = None,
        watches: Sequence[Watch | Transition] = (),
        starts: Iterable[State] = (),
        memory: Path | None = None,
        most_varied: int | None = None,
        saves: int = _SAVES,
    ) -> None:
        self.game = game
        self.tally = tally or Tally(game)
        self.memory = memory
        self.games = self.steps = self.inconclusive = 0
        self.tables: list[Table] = []
        #: For each `possible` claim that was seen to hold, a game in which it does.
        self.possible: dict[str, Sighting] = {}
        kept = kept_games.recall(memory, game) if memory else None
        self._first = _Part(
            game, players, seed, self.tally.copy(), watches, [*starts], most_varied, saves, kept
        )

    def run(
        self,
        games: int | None = None,
        steps: int = STEPS,
        *,
        seconds: float | None = None,
        workers: int = 1,
        progress: Progress | None = None,
    ) -> Finding | None:
        """Play so many games or for so long, or else a fixed amount. Return the first fault found.

        Each table size gets a game, even if that makes more than were asked for.
        """
        _expect_limits(games, seconds, workers)
        began = time.monotonic()

        def tell(more_games: int = 0, more_steps: int = 0, whole: int = 0) -> None:
            played, taken = self.games + more_games, self.steps + more_steps
            shares = (
                [played / games]
                if games
                else []
                if seconds
                else [whole / WHOLE_GAMES, taken / steps]
            )
            shares += [(time.monotonic() - began) / seconds] if seconds else []
            if progress:
                progress(played, taken, min(1.0, max(shares)))

        if games == 0:
            return None
        parts = self._parts(games, steps, began + (seconds or math.inf))
        is_long = games > GAMES if games else seconds is not None
        if workers > 1 and is_long:
            results = _in_workers(parts, workers, tell)
        else:
            results = (part.run(tell) for part in parts)
        with contextlib.closing(results):
            for result in results:
                self._add(result)
                if result.finding:
                    return result.finding
        return None

    def _parts(self, games: int | None, steps: int, deadline: float) -> Iterator[_Part]:
        sizes: Iterable[int | None] = [None] if deadline == math.inf else itertools.repeat(None)
        if games:
            sizes = (min(GAMES, games - done) for done in range(0, games, GAMES))
        for index, size in enumerate(sizes):
            part = attrs.evolve(
                self._first, games=size, steps=steps, seconds=deadline - time.monotonic()
            )
            if index == 0:
                yield part
            elif part.seconds > 0:
                seed, kept = engine.derive(part.seed, index), () if self.memory else None
                yield attrs.evolve(part, seed=seed, saves=0, kept=kept)
            else:
                return

    def _add(self, result: _Result) -> None:
        self.games += result.games
        self.steps += result.steps
        self.inconclusive += result.inconclusive
        self.tables = list(dict.fromkeys([*self.tables, *result.tables]))
        self.tally.add(result.tally)
        for name, seen in result.possible.items():
            self.possible[name] = min(self.possible.get(name, seen), seen, key=_length)
        if self.memory:
            kept_games.keep(self.memory, self.game, result.to_keep)


def _length(seen: Sighting) -> tuple[int, int]:
    return len(seen[0].changed_options), len(seen[1])


def _in_workers(
    parts: Iterator[_Part], workers: int, tell: Callable[[], object]
) -> Generator[_Result]:
    from rulelang.processes import pool

    first = next(parts)
    try:
        pickle.dumps(first.watches)
    except (pickle.PicklingError, AttributeError, TypeError):
        raise UsageError(
            "with several workers, each property and transition must be a function at the top "
            "of a module, not a lambda"
        ) from None
    parts = itertools.chain([first], parts)
    try:
        with pool(workers) as executor:
            running = deque(executor.submit(p.run) for p in itertools.islice(parts, workers))
            while running:
                if futures.wait([running[0]], _SECONDS_BETWEEN_NEWS).done:
                    yield running.popleft().result()
                    running.extend(executor.submit(p.run) for p in itertools.islice(parts, 1))
                tell()
    except futures.BrokenExecutor:
        raise UsageError(
            "a worker process has died; a program that asks for workers must be a file, and "
            'start its search under `if __name__ == "__main__":`'
        ) from None


def _expect_limits(games: object, seconds: object, workers: object) -> None:
    if games is not None and (type(games) is not int or games < 0):
        raise UsageError(f"the number of games is a whole number, 0 or more, not {games!r}")
    is_a_time = isinstance(seconds, int | float) and 0 < seconds < 1e9
    if seconds is not None and not is_a_time:
        raise UsageError(f"the time for a search is a number of seconds above 0, not {seconds!r}")
    if type(workers) is not int or not 1 <= workers <= 1_000:
        raise UsageError(
            f"the number of workers is a whole number from 1 to 1,000, not {workers!r}"
        )
