"""The scenarios' positions, as places for a search to begin."""

from __future__ import annotations

import functools
import random
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rulelang import Game, PlayError, RulelangError, State, engine
from rulelang.engine import Build
from rulelang.testing import checks
from rulelang.testing.checks import Watch
from rulelang.testing.findings import Decision, Transition, look
from rulelang.testing.tables import Table, open_options

_TRIALS, _TRIAL_STEPS = 24, 400


class Start(NamedTuple):
    """A scenario's table, the build that ran it, and the steps that it took."""

    table: Table
    build: Build
    scenario: str
    steps: tuple[str, ...]

    def state(self) -> State:
        return self.build.start(scenario=self.scenario)


def usable(game: Game, players: int | None, ends: Iterable[State]) -> Iterator[Start]:
    """Of the scenarios that ended so, those for these rules and all that the caller has fixed."""
    fixed = game.options.keys() - {option.name for option in open_options(game)}
    scenarios = engine.claims(game).scenarios
    for end in ends:
        own, name, build = end.game, engine.scenario_of(end), engine.build_of(end)
        if own.variants != game.variants or players not in (None, end.players):
            continue
        if any(own.options[option] != game.options[option] for option in fixed):
            continue
        if end.players in game.players and build.mode.coverage:
            # One that lays out no position of its own is a game from the setup.
            table = Table(own, end.players, name if scenarios[name].opening else "")
            yield Start(table, build, name, engine.explicit_steps(end))


def laying_out(start: Start) -> int:
    """How many of its steps belong to laying out the position. Play may differ only after those.

    A `given` line that draws a card may rely on which it is, so they end with the first decision
    after the last such line has begun.
    """
    if not start.table.scenario:
        return 0
    lines = engine.claims(start.table.game).scenarios[start.scenario].opening
    given = {
        index
        for index, (_, span, _) in enumerate(start.build.points)
        for line in lines
        if line.start <= span.start < line.end and line.source == span.source
    }
    state, count = start.state(), 0
    start.build.take_reached()
    for done, step in enumerate(start.steps, start=1):
        goes_on = state.is_chance and count == done - 1
        state = state.apply(step)
        if not given.isdisjoint(start.build.take_reached()) or goes_on:
            count = done
    return count


class Trial:
    """Tells a real position from a sketch, which is good only for its scenario's own few steps.

    A sketch may have half-dealt hands, say. Its sign is that plain random play from it goes wrong.
    """

    def __init__(self, game: Game, watches: Sequence[Watch | Transition]) -> None:
        self.game = game
        self.watches = watches

    @functools.cached_property
    def _base(self) -> Game:
        return engine.without_variants(self.game)

    def is_a_sketch(self, start: Start) -> bool:
        rng, state, faults = random.Random(0), start.state(), 0
        for step in start.steps[: laying_out(start)]:
            state = state.apply(step)
        for played in range(1, _TRIALS + 1):
            faults += _goes_wrong(state, self.watches, rng)
            if faults >= max(3, played / 2):
                return True
        return faults > 0 and not self._is_sound_without_variants(start)

    def _is_sound_without_variants(self, start: Start) -> bool:
        """If so, it is a variant that makes the position go wrong now and then."""
        if not self.game.variants or start.scenario not in engine.claims(self._base).scenarios:
            return False
        try:
            state = self._base.start(scenario=start.scenario, chance="explicit")
            for step in start.steps[: laying_out(start)]:
                state = state.apply(step)
        except RulelangError:
            return False
        rng = random.Random(0)
        return not any(_goes_wrong(state, (), rng) for _ in range(_TRIALS))


def _goes_wrong(state: State, watches: Sequence[Watch | Transition], rng: random.Random) -> bool:
    last: Decision | None = None
    try:
        for _ in range(_TRIAL_STEPS):
            for watch in () if state.is_chance else watches:
                look(watch, last, state)
            if state.is_over:
                break
            before, state = state, checks.at_random(state, rng)
            last = last if before.is_chance else (before, engine.last_action(state))
        checks.within_bounds(state)
        if not state.is_chance:
            checks.measures_work(state)
    except PlayError:
        return True
    return False
