"""Play many games in search of a fault, going back to the places that are seldom reached.

Some games start from the beginning. The others go on from a state at which an earlier game
saw something rare, so that one rare step can build on another. All limits count steps, not
time: a seed always gives the same search.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any

from rulelang import Action, Game, PlayError, RulesError, State, engine
from rulelang.engine import Build, Point, name_of
from rulelang.testing import checks
from rulelang.testing.checks import Watch
from rulelang.testing.coverage import Tally
from rulelang.testing.findings import Finding, finding_of
from rulelang.testing.steering import Style
from rulelang.testing.tables import Table, plain_tables, varied_options, with_options

#: The default search stops at whichever of these comes first.
STEPS, GAMES = 200_000, 3_000
_WHOLE_GAME_STEPS = 1_000
_RESUMED_STEPS = (20, 60, 200)
_LONG_TURN = 400
_SAVES = 3
_LEAST_SPACING = 10
_SOUGHT = (engine.PointKind.LINE, engine.PointKind.ACTION)


class _Venue:
    """One table's part of the search. It is compiled when its first game is played."""

    def __init__(self, tables: Iterator[Table], share: float, is_plain: bool) -> None:
        self.tables = tables
        self.share = share
        self.is_plain = is_plain
        self.table: Table | None = None
        self.spent = 0.0
        #: How far the games from the beginning are ahead of their third of the steps.
        self.lead = 0
        #: The search's number for each of this build's points.
        self.numbers: list[int] = []
        #: For each thing seen here: a state just after it, and the steps to that state.
        self.archive: dict[Hashable, tuple[State, int]] = {}


class Search:
    def __init__(
        self,
        game: Game,
        *,
        players: int | None = None,
        seed: int = 0,
        tally: Tally | None = None,
        watches: Sequence[Watch] = (),
        most_varied: int | None = None,
        saves: int = _SAVES,
    ) -> None:
        self.rng = random.Random(seed)
        self.tally = tally or Tally(game)
        self.watches = watches
        self.games = self.steps = self.finished = self.inconclusive = 0
        self.tables: list[Table] = []
        self._saves_left = saves
        self._steps_to_finish = 0
        self._taken: Counter[str] = Counter()
        self._visits: Counter[Hashable] = Counter()
        self._numbers: dict[Point, int] = {}
        self._unreached: set[int] = set()
        plain = plain_tables(game, players)
        sizes = [table.players for table in plain] if players else list(game.players)
        varied = list(varied_options(game, self.rng, self.tally.names_near_gaps()))[:most_varied]
        self._venues = [_Venue(iter([table]), 1 / len(plain), True) for table in plain]
        for choices in varied:
            order = self.rng.sample(sizes, len(sizes))
            self._venues.append(_Venue(_tables(game, choices, order), 1 / len(varied), False))

    def run(self, games: int | None = None, steps: int = STEPS) -> Finding | None:
        """Play this many games, or by default a fixed amount. Return the first fault found.

        Each table size gets a game, even if that makes more than were asked for.
        """
        # However short the games are, each table gets its turn within the first half of them.
        spacing = max(_LEAST_SPACING, (games or GAMES) // (2 * len(self._venues)))
        while games != 0:
            left = (games or GAMES) - self.games if games or self.steps < steps else 0
            untried = [venue for venue in self._venues if venue.is_plain and venue.table is None]
            if left <= 0 and not untried:
                break
            venue = min(self._venues, key=lambda venue: venue.spent)
            if left <= len(untried):
                venue = untried[0]
            elif self.games >= spacing * len(self.tables):
                least = venue.spent
                venue = next((other for other in self._venues if other.table is None), venue)
                venue.spent = least
            if venue.table is None and (finding := self._open(venue)):
                return finding
            if venue.table is None:
                self._venues.remove(venue)
                continue
            before = self.steps
            self.games += 1
            if finding := self._one_game(venue, venue.table):
                return finding
            has_more = not self._unreached.isdisjoint(venue.numbers)
            venue.spent += (self.steps - before + 1) / (venue.share * (3 if has_more else 1))
        return None

    def _open(self, venue: _Venue) -> Finding | None:
        for table in venue.tables:
            try:
                if not table.is_allowed:
                    continue
                build = table.build
            except RulesError as error:
                return Finding(table, (), PlayError(error.problems[0]))
            venue.table = table
            self.tables.append(table)
            self.tally.add_build(table.game, build)
            for point in build.points:
                if point not in self._numbers:
                    self._numbers[point] = len(self._numbers)
                    if point.kind in _SOUGHT and point not in self.tally.reached:
                        self._unreached.add(self._numbers[point])
                venue.numbers.append(self._numbers[point])
            # The other tables wait a little, since each of them must be compiled.
            for index, other in enumerate(v for v in self._venues if v.table is None):
                other.spent = max(other.spent, venue.spent + 500 * (index + 1))
            break
        return None

    def _one_game(self, venue: _Venue, table: Table) -> Finding | None:
        watch: Watch | None = None
        try:
            build = table.build
            build.take_reached()
            is_whole = not venue.archive or venue.lead <= 0
            state, depth = (build.start(), 0) if is_whole else self._somewhere_rare(venue)
            length = _WHOLE_GAME_STEPS if is_whole else self.rng.choice(_RESUMED_STEPS)
            before = self.steps
            state = self._play(venue, build, state, depth, length)
            venue.lead += (self.steps - before + 1) * (2 if is_whole else -1)
            if is_whole and not state.is_over:
                state = self._play_out(venue, state)
            self.finished += state.is_over
            last: list[Watch] = [checks.within_bounds, checks.measures_work]
            for watch in last[:1] if state.is_chance else last:
                try:
                    watch(state)
                except PlayError as error:
                    error.state = state
                    raise
            self._collect(venue, build, build.take_reached())
            if is_whole and self._saves_left and state.turns < _WHOLE_GAME_STEPS:
                self._saves_left -= 1
                watch = checks.save_opens
                watch(state if self._saves_left else self._seeded_game(table))
        except _Watched as seen:
            return finding_of(table, seen.error, seen.watch)
        except PlayError as error:
            return finding_of(table, error, watch)
        return None

    def _somewhere_rare(self, venue: _Venue) -> tuple[State, int]:
        visits, things = self._visits, list(venue.archive)
        (thing,) = self.rng.choices(things, [visits[thing] ** -2 for thing in things])
        visits[thing] += 1
        return venue.archive[thing]

    def _play(self, venue: _Venue, build: Build, state: State, depth: int, length: int) -> State:
        style = Style(self.rng, build.layout, self._taken)
        seen: dict[str, set[int]] = {}
        sights: set[Hashable] = set()
        played: list[Action] = []
        name, turn, turn_began = "", state.turns, 0
        try:
            while True:
                actions = state.actions
                if state.player is not None or not actions:
                    self._watch(state)
                    self.tally.add_legal(actions)
                if news := build.take_reached() - seen.setdefault(name, set()):
                    seen[name] |= news
                    things = [(name, venue.numbers[index]) for index in sorted(news)]
                    self._note(venue, things, state, depth + len(played))
                if state.turns != turn:
                    turn, turn_began = state.turns, len(played)
                    if turn < 16 or turn % 4 == 0:
                        shapes = [s for s in _shapes(state) if s not in sights]
                        sights.update(shapes)
                        self._note(venue, shapes, state, depth + len(played))
                elif len(played) - turn_began == _LONG_TURN:
                    checks.turn_can_end(state)
                if not actions or len(played) >= length:
                    return state
                action = style.choose(state)
                name = name_of(action)
                played.append(action)
                state = state.apply(action)
        finally:
            self.steps += len(played)
            self._taken.update(map(name_of, played))
            self._collect(venue, build, build.take_reached().union(*seen.values()))
            self.tally.add_cards(state, played)

    def _watch(self, state: State) -> None:
        for watch in self.watches:
            try:
                watch(state)
            except PlayError as error:
                raise _Watched(error, watch) from None

    def _note(self, venue: _Venue, things: Sequence[Hashable], state: State, depth: int) -> None:
        archive, is_lucky = venue.archive, self.rng.random() < 0.1
        self._visits.update(things)
        for thing in () if state.is_over else things:
            if is_lucky or thing not in archive or depth < archive[thing][1]:
                archive[thing] = state, depth

    def _collect(self, venue: _Venue, build: Build, indices: set[int]) -> None:
        self.tally.reached.update([build.points[index] for index in indices])
        self._unreached.difference_update([venue.numbers[index] for index in indices])

    def _play_out(self, venue: _Venue, state: State) -> State:
        """See whether a long game ends, unless that has had its share of the search."""
        if not venue.is_plain or self._steps_to_finish * 5 > self.steps:
            return state
        # If a limit may be off, no length proves anything, so a shorter look will do.
        is_open = None in engine.game_of(state).options.values()
        later, count, most = state, 0, checks.LONG_GAME // (10 if is_open else 1)
        while not later.is_over and count < most:
            later, count = checks.at_random(later, self.rng), count + 1
            if count % (10 * _LONG_TURN) == 0:
                checks.turn_can_end(later)
        self.steps += count
        self._steps_to_finish += count
        if later.is_over:
            return later
        if not checks.a_limit_may_lie_ahead(later):
            raise checks.endless_game(state)
        self.inconclusive += 1
        return state

    def _seeded_game(self, table: Table) -> State:
        state = table.game.start(table.players, seed=self.rng.getrandbits(48))
        for _ in range(_WHOLE_GAME_STEPS):
            try:
                state = state if state.is_over else checks.at_random(state, self.rng)
                state.actions  # noqa: B018 - listing the actions can fail too
            except PlayError as error:
                # Only saving is on trial here: the search reports other faults with their chance.
                return table.game.start(table.players, seed=0) if error.action is None else state
        return state


class _Watched(Exception):
    def __init__(self, error: PlayError, watch: Watch) -> None:
        self.error = error
        self.watch = watch


def _tables(game: Game, choices: list[dict[str, Any]], sizes: list[int]) -> Iterator[Table]:
    for options in choices:
        varied = with_options(game, options)
        yield from (Table(varied, size) for size in sizes)


def _shapes(state: State) -> Iterable[Hashable]:
    """Rough facts about a state: how large its numbers, zones and groups are."""
    return {(name, verb, n and _roughly(n)): None for name, verb, n in engine.quantities(state)}


def _roughly(number: int) -> int:
    return number if -8 < number < 8 else (4 + number.bit_length()) * (1 if number > 0 else -1)
