"""Play many games in search of a fault, going back to the places that are seldom reached.

Some games start from the beginning, or from a scenario. The others go on from a state at which an
earlier game saw something rare, so that one rare step can build on another. All limits count
steps, not time: a seed always gives the same games.
"""

from __future__ import annotations

import heapq
import random
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from operator import attrgetter, itemgetter
from typing import Any

from rulelang import Game, PlayError, RulesError, State, UsageError, engine
from rulelang.testing import checks
from rulelang.testing.archive import Archive, Library, Moment, Shelf
from rulelang.testing.checks import Watch
from rulelang.testing.coverage import Tally
from rulelang.testing.findings import Finding, Transition, finding_of
from rulelang.testing.memory import Kept
from rulelang.testing.novelty import Novelty, Site
from rulelang.testing.starts import Start, Trial, laying_out
from rulelang.testing.steering import NO_WISH, Wish
from rulelang.testing.tables import (
    Table,
    open_options,
    plain_tables,
    varied_options,
    with_options,
)
from rulelang.testing.walks import LONG_TURN, Shared, Walk, Watched

#: The default search stops after so many steps, or so many whole games from the setup.
STEPS, WHOLE_GAMES = 500_000, 1_500
#: A search for a number of games is made in parts of this many.
GAMES = 3_000
_WHOLE_GAME_STEPS = 1_000
_RESUMED_STEPS = (20, 60, 200)
_WISHFUL_STEPS = (12, 30, 80)
_LEAST_SPACING = 10
#: After the first games, measures are tried in one of so many that are left unfinished.
_MEASURED = 4
#: A position has many facts of standing, so each counts for little in its scenario's promise.
_STANDING_SHARE = 0.02
#: Compiling a table takes about as long as so many steps for each point of its rules.
_STEPS_PER_POINT = 20
_spent = attrgetter("spent")
#: How often a variant's search deals a hand that led to its lines, and plays how many steps more.
_DEALING, _DEALT_STEPS = 0.2, 30
#: The scenarios' share of the steps, where that of the rules as given is 1. They wait for so many
#: steps, since a fault is best shown in a game from the setup.
_SCENARIO_SHARE, _HEAD_START = 2.0, 2_000
_RARE_GAMES_KEPT, _LONGEST_KEPT = 10, 1_000


class _Venue:
    """One table's part of the search, or that of all the scenarios. It opens at its first game."""

    def __init__(self, archive: Archive, tables: Iterator[Table], share: float) -> None:
        self.archive = archive
        self.tables = tables
        self.share = share
        self.site: Site | None = None
        self.spent = 0.0
        #: How far the games from the beginning are ahead of their third of the steps.
        self.lead = 0


class Hunt:
    """A search in one process."""

    def __init__(
        self,
        game: Game,
        players: int | None,
        seed: int,
        tally: Tally,
        watches: Sequence[Watch | Transition],
        starts: Sequence[Start],
        most_varied: int | None,
        saves: int,
    ) -> None:
        self.game = game
        self.players = players
        self.rng = random.Random(seed)
        self.novelty = Novelty(game, tally, self.rng)
        self._library = Library(*(Shelf(self.novelty.census, self.rng) for _ in Library._fields))
        self.shared = Shared(self.rng, self.novelty, watches)
        self.games = self.whole_games = self.inconclusive = 0
        self.tables: list[Table] = []
        self._passes = tally.contents.closing_actions
        self._saves_left = saves
        self._steps_to_finish = 0
        #: What the tables so far took to compile, in steps. The next waits for as many.
        self._compiling = 0
        plain = plain_tables(game, players)
        sizes = [table.players for table in plain] if players else list(game.players)
        varied = list(varied_options(game, self.rng, tally.names_near_gaps()))[:most_varied]
        self._plain = {table: self._venue(iter([table]), 1 / len(plain)) for table in plain}
        self._venues = list(self._plain.values())
        for choices in varied:
            order = self.rng.sample(sizes, len(sizes))
            self._venues.append(self._venue(_tables(game, choices, order), 1 / len(varied)))
        self._scenes = self._venue(iter(()), _SCENARIO_SHARE)
        self._starts = {start.scenario: start for start in starts}
        self._trial = Trial(game, watches)
        #: For each scenario that has been played: its position, once it is laid out.
        self._positions: dict[str, Moment] = {}
        #: The things of note that each scenario shows, with their worths, and how many show each.
        self._notable: dict[str, dict[Hashable, float]] = {}
        self._reachers: Counter[Hashable] = Counter()
        self._promises: dict[str, float] = {}

    @property
    def steps(self) -> int:
        return self.shared.steps

    def _venue(self, tables: Iterator[Table], share: float) -> _Venue:
        return _Venue(Archive(self.novelty, self._library, self.rng), tables, share)

    def run(self, games: int | None, steps: int, may_go_on: Callable[[], bool]) -> Finding | None:
        """Play this many games, or by default a fixed amount. Return the first fault found.

        Each table size gets a game, even if that makes more than were asked for.
        """
        # However short the search is, each table gets its turn within the first half of it.
        share = 1 / (2 * len(self._venues))
        spacing, longest_wait = (
            share * (games or WHOLE_GAMES),
            share * (steps if not games else 40 * games),
        )
        while games != 0:
            if games:
                left = games - self.games
            else:
                left = WHOLE_GAMES - self.whole_games if self.steps < steps else 0
            left = left if may_go_on() else 0
            untried = [venue for venue in self._plain.values() if venue.site is None]
            if left <= 0 and not untried:
                break
            opened = [venue for venue in self._venues if venue.site]
            paced = self.games if games else self.whole_games
            is_due = paced >= max(_LEAST_SPACING, spacing) * len(opened) or self.steps >= min(
                self._compiling, longest_wait * len(opened)
            )
            venue = min(opened or untried or self._venues, key=_spent)
            if left <= len(untried):
                venue = untried[0]
            elif is_due and len(opened) < len(self._venues):
                least, venue = venue.spent, next(v for v in self._venues if v.site is None)
                venue.spent = least
            elif self._is_a_scenario_due():
                if finding := self._scenario_game():
                    return finding
                continue
            if venue.site is None and (finding := self._open(venue)):
                return finding
            if venue.site is None:
                self._venues.remove(venue)
                self._plain = {t: other for t, other in self._plain.items() if other is not venue}
                continue
            before = self.steps
            self.games += 1
            if finding := self._one_game(venue, venue.site):
                return finding
            has_more = not self.novelty.unreached.isdisjoint(venue.site.points)
            venue.spent += (self.steps - before + 1) / (venue.share * (3 if has_more else 1))
        return None

    def _open(self, venue: _Venue) -> Finding | None:
        for table in venue.tables:
            try:
                if not table.is_allowed:
                    continue
                venue.site = self.novelty.site(table, table.build)
            except RulesError as error:
                return Finding(table, (), PlayError(error.problems[0]))
            self.tables.append(table)
            self._compiling += _STEPS_PER_POINT * len(venue.site.points)
            break
        return None

    def _one_game(self, venue: _Venue, site: Site) -> Finding | None:
        before = self.steps
        if venue.archive and venue.lead > 0:
            deals = self.novelty.sources and self.rng.random() < _DEALING
            finding = self._deal(venue.archive, site) if deals else self._resume(venue.archive)
            venue.lead -= self.steps - before + 1
            return finding

        def whole_game() -> State:
            start, wish = Moment(site, site.build.start()), self._wish(site, 0.3)
            state = Walk(self.shared, venue.archive, start, wish).play(_WHOLE_GAME_STEPS)
            venue.lead += 2 * (self.steps - before + 1)
            is_plain = venue in self._plain.values()
            ends.append(self._play_out(state) if is_plain and not state.is_over else state)
            return ends[0]

        self.whole_games += 1
        ends: list[State] = []
        return self._tried(site, whole_game) or self._try_saving(site.table, ends[0])

    def _resume(self, archive: Archive) -> Finding | None:
        """Go on from something rare, or from just before it with a wish to do it again."""
        rng, spot = self.rng, archive.draw()
        start = spot.moment if rng.random() < 0.5 else rng.choice(spot.earlier)
        wish = self._wish(start.site, 0.7)
        if rng.random() < (0.2 if start is spot.moment else 0.7):
            wish = wish.joined(spot.way.wish)
        if start.site.table.scenario and start.site.table.scenario not in self._starts:
            return None  # Its scenario has turned out to be a sketch.
        walk = Walk(self.shared, archive, start, wish)
        length = rng.choice(_RESUMED_STEPS if wish is NO_WISH else _WISHFUL_STEPS)
        return self._tried(start.site, lambda: walk.play(length, probes=rng.random() < 0.6))

    def _deal(self, archive: Archive, site: Site) -> Finding | None:
        """Begin a short game with the cards that a player had at one of the variants' lines."""
        wish = self.novelty.wishes.any(self.rng, site.build, with_a_deal=True)

        def game() -> State:
            walk = Walk(self.shared, archive, Moment(site, site.build.start()), wish)
            return walk.play(_DEALT_STEPS + len(wish.deal) * (1 + site.table.players))

        return self._tried(site, game)

    def _wish(self, site: Site, odds: float) -> Wish:
        if not self.novelty.sources or self.rng.random() >= odds:
            return NO_WISH
        wish = self.novelty.wishes.any(self.rng, site.build)
        return wish._replace(passes=self._passes) if self.rng.random() < 0.5 else wish

    def _is_a_scenario_due(self) -> bool:
        others = self.steps - self._scenes.spent - _HEAD_START
        return bool(self._starts) and 2 * self._scenes.spent < others * self._scenes.share

    def _scenario_game(self) -> Finding | None:
        """Each scenario is played out in turn, and the rare things in those games are followed."""
        venue, before, rng = self._scenes, self.steps, self.rng
        if venue.archive and venue.lead > 0:
            finding = self._resume(venue.archive)
            venue.lead -= self.steps - before + 1
        else:
            unplayed = (
                start for name, start in self._starts.items() if name not in self._positions
            )
            is_first = (start := next(unplayed, None)) is not None
            start = start or self._promising_start()
            followed = rng.randint(0, len(start.steps)) if rng.random() < 0.7 else 0
            script = start.steps if is_first else start.steps[:followed]
            finding = self._follow(
                venue.archive, start, script, 0 if is_first else rng.choice(_WISHFUL_STEPS)
            )
            venue.lead += (self.steps - before + 1) * (0 if is_first else 1)
        venue.spent += self.steps - before + 1
        self.games += 1
        return finding

    def _promising_start(self) -> Start:
        """Likeliest is one that is unusually near a claim's edge, or a variant's lines."""
        if len(self._promises) != len(self._starts):
            reachers = self._reachers
            self._promises = {
                name: 2 + sum(w / reachers[t] for t, w in self._notable.get(name, {}).items())
                for name in self._starts
            }
        return self.rng.choices(list(self._starts.values()), list(self._promises.values()))[0]

    def _follow(
        self, archive: Archive, start: Start, script: Sequence[str], length: int
    ) -> Finding | None:
        known = self._positions.get(start.scenario)
        site = known.site if known else self.novelty.site(start.table, start.build)

        def game() -> State:
            position = self._positions[start.scenario] = known or _laid_out(site, start)
            walk = Walk(self.shared, archive, position, self._wish(site, 0.8))
            state = walk.play(length, script[position.depth :], probes=True)
            if not known:
                self._notable[start.scenario] = notable = self._of_note(walk)
                self._reachers.update(notable.keys())
            return state

        return self._tried(site, game)

    def _of_note(self, walk: Walk) -> dict[Hashable, float]:
        """Those of a scenario's points, and of its position's standings, that are worth much."""
        points, facts = self.novelty.worths, self.novelty.shapes.worths
        surveyor = walk.site.surveyor
        standings = sorted(surveyor.standings(surveyor.read(walk.start.state)))
        return {
            **{p: points[p] for p in sorted(set[int]().union(*walk.reached)) if points[p] > 1},
            **{("standing", s): facts[s] * _STANDING_SHARE for s in standings if facts[s] > 1},
        }

    def _tried(self, site: Site, game: Callable[[], State]) -> Finding | None:
        """Play a game, and check how it ends."""
        try:
            site.take()
            state = game()
            for watch in self._last_checks(site, state):
                try:
                    watch(state)
                except PlayError as error:
                    error.state = state
                    raise Watched(error, watch) from None
            return None
        except Watched as seen:
            finding = finding_of(site.table, seen.error, seen.watch)
        except PlayError as error:
            finding = finding_of(site.table, error)
        finally:
            self.novelty.collect(site.take())
        if (name := site.table.scenario) and self._trial.is_a_sketch(self._starts[name]):
            del self._starts[name]
            return None
        return finding

    def _last_checks(self, site: Site, state: State) -> Iterator[Watch]:
        scores, longest = site.bounds
        if longest is not None or (scores and state.is_over):
            yield checks.within_bounds
        is_due = state.is_over or self.games < GAMES or self.games % _MEASURED == 0
        if is_due and site.build.measures and not state.is_chance:
            yield checks.measures_work

    def _play_out(self, state: State) -> State:
        """See whether a long game ends, unless that has had its share of the search."""
        if self._steps_to_finish * 8 > self.steps:
            return state
        # If a limit may be off, no length proves anything, so a shorter look will do.
        is_open = None in state.game.options.values()
        later, count, most = state, 0, checks.LONG_GAME // (10 if is_open else 1)
        while not later.is_over and count < most:
            later, count = checks.at_random(later, self.rng), count + 1
            if count % (10 * LONG_TURN) == 0:
                checks.turn_can_end(later)
        self.shared.steps += count
        self._steps_to_finish += count
        if later.is_over:
            return later
        if not checks.a_limit_may_lie_ahead(later):
            raise checks.endless_game(state)
        self.inconclusive += 1
        return state

    def _try_saving(self, table: Table, state: State) -> Finding | None:
        if self._saves_left and state.turns < _WHOLE_GAME_STEPS:
            self._saves_left -= 1
            try:
                checks.save_opens(state if self._saves_left else self._seeded_game(table))
            except PlayError as error:
                return finding_of(table, error, checks.save_opens)
        return None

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

    def replay(self, kept: Kept) -> Finding | None:
        """Play a kept game as far as it is still legal, if this search may sit at its table."""
        if kept.scenario:
            start = self._starts.get(kept.scenario)
            return start and self._follow(self._scenes.archive, start, kept.steps, 0)
        try:
            if not kept.options.keys() <= {option.name for option in open_options(self.game)}:
                return None
            table = Table(with_options(self.game, kept.options), kept.players)
            if self.players not in (None, table.players) or not table.is_allowed:
                return None
            start = Start(table, table.build, "", ())
        except (RulesError, UsageError):
            return None
        site = self.novelty.site(table, start.build)
        archive = self._plain.get(table, self._scenes).archive
        return self._tried(
            site,
            lambda: Walk(self.shared, archive, Moment(site, start.state())).play(0, kept.steps),
        )

    def rare_games(self) -> Iterator[Kept]:
        """The games to the rarest spots, at tables that every search compiles in any case."""
        moments = [
            (weight, spot.moment)
            for venue in (*self._plain.values(), self._scenes)
            for weight, spot in venue.archive.sights.weighed()
            if 0 < spot.moment.depth <= _LONGEST_KEPT
            and (spot.moment.site.table.scenario or spot.moment.site.table in self._plain)
        ]
        for _, moment in heapq.nlargest(_RARE_GAMES_KEPT, moments, key=itemgetter(0)):
            yield self.to_keep(moment.site.table, engine.explicit_steps(moment.state))

    def to_keep(self, table: Table, steps: Sequence[str], has_failed: bool = False) -> Kept:
        options = {k: v for k, v in table.game.options.items() if v != self.game.options[k]}
        return Kept(table.players, options, table.scenario, list(steps), has_failed)


def _laid_out(site: Site, start: Start) -> Moment:
    depth = laying_out(start)
    site.take()
    state = start.state()
    for step in start.steps[:depth]:
        state = state.apply(step)
    return Moment(site, state, depth)


def _tables(game: Game, choices: list[dict[str, Any]], sizes: list[int]) -> Iterator[Table]:
    for options in choices:
        varied = with_options(game, options)
        yield from (Table(varied, size) for size in sizes)
