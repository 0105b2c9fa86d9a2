"""One game of a search: steer it, rig its chance, and then note what was new in it."""

from __future__ import annotations

import random
from bisect import bisect_right
from collections.abc import Hashable, Sequence
from itertools import compress, count, pairwise
from operator import attrgetter, ne

import attrs

from rulelang import Action, PlayError, State, engine
from rulelang.engine import name_of
from rulelang.testing import checks
from rulelang.testing.archive import Archive, Moment, Shelf, Spot
from rulelang.testing.census import Points, point_of
from rulelang.testing.checks import Watch
from rulelang.testing.findings import Decision, Transition, look
from rulelang.testing.novelty import Novelty
from rulelang.testing.steering import NO_WISH, Style, Tastes, Wish
from rulelang.testing.wishes import Way

LONG_TURN = 400
#: How many steps before a thing count as having led to it, and how many count toward repeats.
_WAY_STEPS, _TURN_STEPS = 6, 30
#: The most outcomes of one chance step that are tried, at first and once it has been dull, and how
#: often a dull step is tried again.
_PROBES, _FEWER_PROBES, _PATIENCE = 16, 6, 12
#: The fewest steps between two states whose shapes are looked at, and how often sizes are too.
_SURVEY_STEPS, _WITH_SIZES = 40, 0.5
#: Early in a search it is less: one step for so many that have been taken.
_EARLY_STEPS = 4_000

_turns_of = attrgetter("turns")


class Watched(Exception):
    def __init__(self, error: PlayError, watch: Watch | Transition) -> None:
        self.error = error
        self.watch = watch


@attrs.define
class Shared:
    """What all the games of a search have in common."""

    rng: random.Random
    novelty: Novelty
    watches: Sequence[Watch | Transition]
    steps: int = 0
    style: type[Style] = attrs.Factory(lambda: engine.fastest(Style))
    #: For each `possible` claim, the earliest moment at which it has held in a game from the setup.
    possible: dict[str, Moment] = attrs.Factory(dict)
    #: For each chance step in the rules, how often in a row all its outcomes have done the same.
    dullness: dict[Hashable, int] = attrs.Factory(dict)


class Walk:
    """While it plays it only keeps a trail, which is gone through in bulk afterwards."""

    def __init__(
        self, shared: Shared, archive: Archive, start: Moment, wish: Wish = NO_WISH
    ) -> None:
        self.shared = shared
        self.novelty = shared.novelty
        self.archive = archive
        self.start = start
        self.site = start.site
        self.wish = wish
        #: Each state, with the points on the way to it and to its legal actions.
        self.states: list[State] = []
        self.reached: list[Points] = []
        #: The action that follows each state but the last.
        self.actions: list[Action] = []
        #: The indices of the states with which turns begin.
        self._turn_starts: list[int] = []
        self._moments: dict[int, Moment] = {0: start}

    def play(self, length: int, script: Sequence[str] = (), probes: bool = False) -> State:
        """Follow the script as far as it is legal, then play `length` steps more.

        With `probes`, chance tries several outcomes and goes on with one that does something rare.
        Raises PlayError or Watched.
        """
        try:
            self._follow(script)
            self._steer(length, probes)
        finally:
            self.shared.steps += len(self.actions)
            if self.states:
                self._take_in()
                # What a watch objects to came before any fault that ended the game.
                self._watch()
        for began, ended in pairwise([0, *self._turn_starts, len(self.states)]):
            if ended - began > LONG_TURN:
                checks.turn_can_end(self.states[began + LONG_TURN])
        return self.states[-1]

    def _follow(self, script: Sequence[str]) -> None:
        state, steps = self.start.state, iter(script)
        while True:
            legal = state.actions
            self.states.append(state)
            self.reached.append(self.site.take())
            if (step := next(steps, None)) is None or step not in legal:
                return
            self.novelty.tally.add_legal(legal)
            self.actions.append(legal[legal.index(step)])
            state = state.apply(self.actions[-1])

    def _steer(self, length: int, probes: bool) -> None:
        rng, take = self.shared.rng, self.site.take
        tastes, catalogue = Tastes.drawn(rng), self.site.catalogue
        choose = self.shared.style(
            rng.random, catalogue, self.novelty.taken, tastes, self.wish
        ).choose
        states, reached, actions = self.states, self.reached, self.actions
        state = states[-1]
        legal = state.actions
        for _ in range(length):
            if not legal:
                return
            action = choose(state)
            if probes and state.player is None and len(legal) > 1:
                action = self._probe(state, action)
            actions.append(action)
            state = state.apply(action)
            legal = state.actions
            states.append(state)
            reached.append(take())

    def _probe(self, state: State, first: Action) -> Action:
        """An outcome of chance: `first`, unless another reaches points that it does not."""
        shared, take, question = self.shared, self.site.take, engine.question_of(state)
        dullness, legal, rng = shared.dullness.get(question, 0), state.actions, shared.rng
        if dullness >= _PATIENCE and rng.random() * dullness > 0.2:
            return first
        tried: Sequence[Action] = legal
        if len(legal) > (_FEWER_PROBES if dullness or len(legal) > _PROBES else _PROBES):
            tried = [first, *rng.choices(legal, k=_FEWER_PROBES - 1)]
        outcomes = []
        for outcome in tried:
            state.apply(outcome)
            outcomes.append(take())
        shared.steps += len(tried) - 1
        promises = self.novelty.census.promises(outcomes, self.wish.points)
        shared.dullness[question] = 0 if any(promises) else dullness + 1
        return rng.choices(tried, promises)[0] if any(promises) else first

    def _watch(self) -> None:
        last, watches = self.start.last, self.shared.watches
        for index, state in enumerate(self.states if watches else ()):
            if index and self.states[index - 1].player is not None:
                last = self.states[index - 1], self.actions[index - 1]
            for watch in () if state.is_chance else watches:
                try:
                    look(watch, last, state)
                except PlayError as error:
                    raise Watched(error, watch) from None

    def _take_in(self) -> None:
        novelty, states, tally = self.novelty, self.states, self.novelty.tally
        names = list(map(name_of, self.actions))
        novelty.taken.update(names)
        if tally.never_legal:
            tally.never_legal -= self.site.catalogue.names
            tally.add_legal(states[-1].actions)
        tally.add_cards(states[-1], self.actions)
        turns = list(map(_turns_of, states))
        self._turn_starts = list(compress(count(1), map(ne, turns, turns[1:])))
        names = ["", *names[: len(states) - 1]]
        earlier, depth = [*self.start.turn], self.start.depth
        news = novelty.census.take_in(names, self.reached, self._turn_starts, earlier, depth)
        for index, things, pairs in news:
            self._note(index, things, pairs)
        if self._turn_starts:
            self._survey()

    def _note(self, index: int, things: list[int], pairs: list[int]) -> None:
        novelty, archive, depth = self.novelty, self.archive, self.start.depth + index
        points, worth = set(map(point_of, things)), novelty.worths
        novelty.collect(points)
        for point in sorted(points & novelty.changed):
            novelty.wishes.add(point, self._way(index))
        if novelty.possibles and not self.site.table.scenario:
            for point in sorted(novelty.possibles.keys() & points):
                claim, now = novelty.possibles[point], self._moment(index)
                best = self.shared.possible.setdefault(claim, now)
                self.shared.possible[claim] = min(best, now, key=_lateness)
        if not novelty.changed.isdisjoint(points):
            pairs += [thing for thing in things if point_of(thing) in novelty.changed]
        if pairs and (wanted := archive.changes.wanted(pairs, depth)):
            worths = {thing: worth[point_of(thing)] for thing in wanted}
            archive.changes.add(self._spot(index), worths)
        if things and (wanted := archive.sights.wanted(things, depth)):
            worths = {thing: worth[point_of(thing)] for thing in wanted}
            archive.sights.add(spot := self._spot(index), worths)
            for point in sorted(novelty.gaps.keys() & points):
                archive.add_edge(point, spot)

    def _survey(self) -> None:
        """Look at the shapes of some of the states with which turns begin."""
        surveyor, archive, draw = self.site.surveyor, self.archive, self.shared.rng.random
        spacing = min(_SURVEY_STEPS, self.shared.steps // _EARLY_STEPS)
        due = min(self._turn_starts[-1], spacing * draw())
        seen: set[int] = set()
        for index in self._turn_starts:
            if index >= due:
                due, survey = index + spacing, surveyor.read(self.states[index])
                self._shelve(index, archive.standings, surveyor.standings(survey), seen)
                if spacing < _SURVEY_STEPS or draw() < _WITH_SIZES:
                    self._shelve(index, archive.sights, surveyor.sizes(survey), seen)

    def _shelve(self, index: int, shelf: Shelf, facts: set[int], seen: set[int]) -> None:
        depth = self.start.depth + index
        rare = self.novelty.census.rare_among(sorted(facts - seen), depth)
        seen |= facts
        if rare and (wanted := shelf.wanted(rare, depth)):
            worths = self.novelty.shapes.worths
            shelf.add(self._spot(index), {fact: worths[fact] for fact in wanted})

    def _spot(self, index: int) -> Spot:
        turns = bisect_right(self._turn_starts, index - 1)
        indices = [0, *self._turn_starts[max(0, turns - 2) : turns]][-2:]
        if (decided := self._last_decision(index)) is not None:
            indices.append(decided)
        earlier = [self._moment(each) for each in indices]
        if decided is None and (last := self.start.last):
            earlier.append(Moment(self.site, last[0], self.start.depth))
        # What shows only as the game ends is come back to from just before.
        now = earlier[-1] if self.states[index].is_over else self._moment(index)
        return Spot(now, earlier, self._way(index))

    def _last_decision(self, index: int) -> int | None:
        """The index of the last state before this one at which a player decided."""
        for before in range(index - 1, -1, -1):
            if self.states[before].player is not None:
                return before
        return None

    def _decision_before(self, index: int) -> Decision | None:
        at = self._last_decision(index)
        return self.start.last if at is None else (self.states[at], self.actions[at])

    def _moment(self, index: int) -> Moment:
        if (moment := self._moments.get(index)) is None:
            start, turns = self.start, bisect_right(self._turn_starts, index)
            began = self._turn_starts[turns - 1] if turns else 0
            turn = [*(() if turns else start.turn), *self.reached[began + 1 : index + 1]]
            last, depth = self._decision_before(index), start.depth + index
            moment = Moment(self.site, self.states[index], depth, last, turn[-_TURN_STEPS:])
            self._moments[index] = moment
        return moment

    def _way(self, index: int) -> Way:
        last = self._moment(index).last
        actions = self.actions[max(0, index - _WAY_STEPS) : index]
        reached = self.reached[max(1, index - 2) : index + 1]
        return Way(self.site.build.layout, actions, reached, last and last[0])


def _lateness(moment: Moment) -> tuple[int, int]:
    return len(moment.site.table.changed_options), moment.depth
