"""Ways to look for a short game in which two sets of rules part."""

from __future__ import annotations

import itertools
import math
import random
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from functools import partial

import attrs

from rulelang import Action, IllegalAction, PlayError, State, engine
from rulelang.errors import Problem
from rulelang.testing import shrinking
from rulelang.testing.findings import Finding
from rulelang.testing.lockstep import LEGAL, Dealer, Lockstep, Pair
from rulelang.testing.steering import NO_WISH, Catalogue, Style, Tastes
from rulelang.testing.tables import Table

_FRESH_DECISIONS = (4, 12, 40, 400)
_RESUMED_DECISIONS = (10, 30, 100)
#: After a parting, so many more steps go to games that are shorter.
_STEPS_TO_BETTER = 4_000
_ODD_DEALS = 200


@attrs.frozen
class Sweep:
    """The games of up to `depth` decisions are all alike; None if not even the deals are."""

    parting: Pair | None
    depth: int | None
    positions: int
    is_complete: bool


class _TooLarge(Exception):
    pass


def sweep(lock: Lockstep, steps: int) -> Sweep:
    """Try every game, the shortest first, for as long as the steps last."""
    end, depth = lock.steps + steps, None
    seen: set[Hashable] = set()
    ways: list[Callable[[Dealer], Pair]] = [lock.start]
    try:
        while ways:
            layer, ways = ways, []
            for pair in (pair for way in layer for pair in _every_deal(way, lock, end)):
                if pair.contrasts:
                    return Sweep(pair, depth, len(seen), False)
                if (key := (_key(pair.first), _key(pair.second))) not in seen:
                    seen.add(key)
                    actions = pair.leader.actions if pair.leader else ()
                    ways += [partial(lock.after, pair, action) for action in actions]
            if lock.is_coupled:
                depth = 0 if depth is None else depth + 1
    except _TooLarge:
        return Sweep(None, depth, len(seen), False)
    return Sweep(None, depth, len(seen), lock.is_coupled)


def _key(side: State | PlayError) -> Hashable:
    return engine.exact_position(side) if isinstance(side, State) else None


def _every_deal(way: Callable[[Dealer], Pair], lock: Lockstep, end: int) -> Iterator[Pair]:
    """One step with each run of outcomes that can follow it, counted through as by an odometer."""
    chosen: list[int] = []
    counts: list[int] = []

    def dealer(state: State) -> Action:
        index = len(counts)
        counts.append(len(state.actions))
        if index == len(chosen):
            chosen.append(0)
        return state.actions[chosen[index]]

    while True:
        counts.clear()
        yield way(dealer)
        if lock.steps + math.prod(counts) > end:
            raise _TooLarge
        while chosen and chosen[-1] + 1 == counts[len(chosen) - 1]:
            chosen.pop()
        if not chosen:
            return
        chosen[-1] += 1


class Hunt:
    """Steered games. Most go on from a pair at which an earlier one saw something rare.

    Cards of which the sides have different numbers stay in the deck for as long as they can, since
    they would part every game and hide any other difference.
    """

    def __init__(self, lock: Lockstep, rng: random.Random) -> None:
        self.games = 0
        self._lock, self._rng = lock, rng
        self._best: Pair | None = None
        self._archive: dict[Hashable, Pair] = {}
        self._visits: Counter[Hashable] = Counter()
        self._taken: Counter[str] = Counter()

    def run(self, steps: int) -> Pair | None:
        lock, rng = self._lock, self._rng
        starts = itertools.cycle(lock.scenarios or ("",))
        end, lead, catalogue = lock.steps + steps, 0, Catalogue(lock.build.layout)
        while lock.steps < end and not (self._best and self._best.decisions == 0):
            before, had_none = lock.steps, self._best is None
            style = engine.fastest(Style)(
                rng.random, catalogue, self._taken, Tastes.drawn(rng), NO_WISH
            )
            dealer = partial(self._evenly, style)
            is_fresh = lead <= 0 or not self._archive or not had_none
            pair = lock.start(dealer, next(starts)) if is_fresh else self._somewhere_rare()
            length = rng.choice(_FRESH_DECISIONS if is_fresh else _RESUMED_DECISIONS)
            if lock.scenarios and is_fresh:
                length = min(length, _FRESH_DECISIONS[1])
            self._play(pair, style, dealer, pair.decisions + length)
            self.games += 1
            lead += (lock.steps - before) * (1 if is_fresh else -1)
            if self._best and had_none:
                end = lock.steps + _STEPS_TO_BETTER
        return self._best

    def _evenly(self, style: Style, state: State) -> Action:
        outcome, lock = style.choose(state), self._lock
        if lock.uneven and lock.is_odd(state, outcome):
            return self._rng.choice(
                [a for a in state.actions if not lock.is_odd(state, a)] or [outcome]
            )
        return outcome

    def _somewhere_rare(self) -> Pair:
        things = list(self._archive)
        (thing,) = self._rng.choices(things, [self._visits[thing] ** -2 for thing in things])
        self._visits[thing] += 1
        return self._archive[thing]

    def _play(self, pair: Pair, style: Style, dealer: Dealer, last: int) -> None:
        lock, name, turn = self._lock, "", -1
        last = min(last, self._best.decisions - 1) if self._best else last
        seen: set[Hashable] = set()
        while (state := pair.leader) and pair.decisions < last:
            things: list[Hashable] = [(name, n) for n in sorted(lock.build.take_reached())]
            if state.turns != turn and (state.turns < 16 or state.turns % 4 == 0):
                turn = state.turns
                things += [
                    (k, verb, n and n.bit_length()) for k, verb, n in engine.quantities(state)
                ]
            for thing in things:
                if thing not in seen:
                    seen.add(thing)
                    self._visits[thing] += 1
                    known = self._archive.get(thing)
                    if (
                        known is None
                        or pair.decisions < known.decisions
                        or self._rng.random() < 0.1
                    ):
                        self._archive[thing] = pair
            action = style.choose(state)
            self._taken[name := engine.name_of(action)] += 1
            pair = lock.after(pair, action, dealer)
        lock.build.take_reached()
        if pair.contrasts and not pair.odd_cards:
            self._best = pair


def with_an_odd_card(lock: Lockstep, rng: random.Random) -> Pair | None:
    """A short game that deals the second side a card which the first lacks, best one to play."""

    def rank(pair: Pair) -> tuple[bool, int, int]:
        is_legal = any(each.subject == LEGAL and each.second for each in pair.contrasts)
        return not is_legal, pair.decisions, len(pair.contrasts)

    ours, theirs = (Counter(engine.layout(game, lock.players).names) for game in lock.games)
    found = []
    for attempt in range(_ODD_DEALS if theirs - ours else 0):
        # Half of the games deal one such card, and the rest all that they can.
        wait, copies = rng.randrange(1 + attempt // 8), 1 if attempt % 2 else theirs.total()
        dealer = _odd_dealer(lock, rng, range(wait, wait + copies))
        pair = lock.start(dealer)
        while (state := pair.leader) and pair.decisions < _FRESH_DECISIONS[2]:
            pair = lock.after(pair, rng.choice(state.actions), dealer)
        found += [pair] if pair.contrasts else []
    return min(found, key=rank, default=None)


def _odd_dealer(lock: Lockstep, rng: random.Random, when: range) -> Dealer:
    """Of its chances to deal a card that only one side has, it takes those numbered in `when`."""
    chances = itertools.count()

    def dealer(state: State) -> Action:
        odd = [outcome for outcome in state.actions if lock.is_odd(state, outcome)]
        even = [outcome for outcome in state.actions if outcome not in odd]
        return rng.choice(odd if odd and (next(chances) in when or not even) else even)

    return dealer


def again(lock: Lockstep, parting: Pair) -> Pair | None:
    """The same steps at another table, if they can be played there and still part the sides."""
    if isinstance(parting.second, PlayError):
        return None
    try:
        pair = lock.replay(engine.explicit_steps(parting.second))
    except IllegalAction:
        return None
    return pair if pair.contrasts and not pair.odd_cards else None


def shortened(lock: Lockstep, parting: Pair, seconds: float) -> Pair:
    """Shrink a game from the setup as if it were a failure, whose fault is that the sides part."""
    if isinstance(parting.second, PlayError):
        return parting
    fault = Problem(lock.build.span, "the rules part")
    played: tuple[str, ...] = ()
    pair: Pair | None = None

    def watch(state: State) -> None:
        nonlocal played, pair
        steps = state.history
        goes_on = pair is not None and steps[: len(played)] == played
        pair = lock.replay(steps[len(played) :], pair) if goes_on else lock.replay(steps)
        played = steps
        if pair.contrasts and not pair.odd_cards:
            raise PlayError(fault, state)

    table = Table(lock.games[1], lock.players)
    finding = Finding(table, engine.explicit_steps(parting.second), PlayError(fault), watch)
    short = lock.replay(shrinking.shrunk(finding, seconds, table).steps)
    return short if short.contrasts else parting
