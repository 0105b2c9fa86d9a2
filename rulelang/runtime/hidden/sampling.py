"""Pick among the pasts that a seat cannot tell apart, each by the odds of its chance outcomes.

Where they are few, all are listed. Otherwise `retelling.py` finds one; or, for a caller who can use
no re-deal, a Metropolis chain walks on from the real one. All bounds on work are counts of steps,
so that one seed always gives one past.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from functools import cached_property
from random import Random

from rulelang.errors import PlayError, Problem
from rulelang.runtime.actions import cards_named
from rulelang.runtime.hidden.pasts import Node, Past, Pasts, Site
from rulelang.runtime.hidden.rechoosing import Rechoosing
from rulelang.runtime.hidden.resample import prepared, will_do
from rulelang.runtime.hidden.retelling import Retelling
from rulelang.runtime.journal import Picked
from rulelang.runtime.naming import seat_name
from rulelang.runtime.trace import Step, Trace
from rulelang.words import quoted

#: The pasts are listed if the unseen steps can go in at most so many ways, within so many steps.
_FEW_WAYS, _LISTING_WORK = 5_000, 12_000
#: With so few, a list comes before any other way.
_FEWEST_WAYS, _SHORT_LISTING_WORK = 60, 600
#: The longest pasts that are thought of for each kind of list, where there are other ways.
_FEW_STEPS, _FEWEST_STEPS = 100, 40
#: The steps for the first, long walk, which all samples share, and for each sample's own.
_SHARED_WORK, _OWN_WORK = 30_000, 600
#: The changes to try on the long walk: at least, and more for each option of each unseen step.
_FEWEST_TRIES, _TRIES_PER_OPTION = 400, 8
_DEALS, _PASTS = 12, 8
#: Stands, among the sites to choose afresh, for the re-deal with which a past begins.
_ROOT = (-1, 0)

_Guide = dict[Site, str]


def other_pasts(trace: Trace, seat: int, seed: int, *, may_redeal: bool) -> Iterator[Past]:
    """Pasts picked at random, from the best, until the caller finds one that fits.

    Unless `may_redeal`, they have a re-deal only if the real past has, which comes last.
    """
    if (key := ("search", seat)) not in trace.step.cache:
        trace.step.cache[key] = _Search(trace, seat)
    search: _Search = trace.step.cache[key]
    return (search.blind_pasts if may_redeal else search.whole_pasts)(Random(seed), seed)


class _Search:
    """The ways to find another past for one state and seat. Each is made when first needed."""

    def __init__(self, trace: Trace, seat: int) -> None:
        self._trace, self._seat = trace, seat

    @cached_property
    def _rechoosing(self) -> Rechoosing | None:
        return Rechoosing.of(self._trace, self._seat)

    @cached_property
    def _retelling(self) -> Retelling:
        return Retelling(self._trace, self._seat)

    @cached_property
    def _pasts(self) -> Pasts:
        return Pasts(self._trace, self._seat)

    @cached_property
    def _short_listing(self) -> _Listing | None:
        if not _is_shorter(self._trace, _FEWEST_STEPS):
            return None
        return _Listing.of(self._pasts, _FEWEST_WAYS, _SHORT_LISTING_WORK)

    @cached_property
    def _listing(self) -> _Listing | None:
        return _Listing.of(self._pasts, _FEW_WAYS, _LISTING_WORK)

    @cached_property
    def _walk(self) -> _Walk:
        return _Walk(self._pasts, self._trace)

    def _picks(self, sampler: _Listing | _Walk | None, random: Random, seed: int) -> Iterator[Past]:
        for _ in range(_PASTS if sampler else 0):
            assert sampler is not None
            yield sampler.pasts.to_play(sampler.sample(random), seed)

    def blind_pasts(self, random: Random, seed: int) -> Iterator[Past]:
        """None of these rests on the real cards. Raises PlayError after the last."""
        if rechoosing := self._rechoosing:
            yield from filter(None, (rechoosing.sample(random, seed) for _ in range(_PASTS)))
        yield from self._picks(self._short_listing, random, seed)
        yield from self._retelling.whole.pasts(random, seed)
        if _is_shorter(self._trace, _FEW_STEPS):
            yield from self._picks(self._listing, random, seed)
        yield from self._retelling.forgetful_pasts(random, seed)
        message = f"for {seat_name(self._seat)}, no other hidden cards were found that lead here"
        raise PlayError(Problem(self._trace.machine.span, message))

    def whole_pasts(self, random: Random, seed: int) -> Iterator[Past]:
        yield from self._picks(self._listing or self._walk, random, seed)
        yield self._pasts.to_play(self._pasts.truth[-1], seed)


def _is_shorter(trace: Trace, steps: int) -> bool:
    """Whether a past has so few steps, with its draws and rolls."""
    step: Step | None = trace.step
    while step is not None and steps > 0:
        steps -= 1 + sum(isinstance(entry, Picked) for entry in step.entries)
        step = step.earlier
    return steps > 0


class _Listing:
    def __init__(self, pasts: Pasts, found: dict[Node, float]) -> None:
        self.pasts, self._ends = pasts, list(found)
        most = max(found.values())
        self._sums = list(itertools.accumulate(math.exp(odds - most) for odds in found.values()))

    @classmethod
    def of(cls, pasts: Pasts, ways: int, work: int) -> _Listing | None:
        if pasts.is_redealt or math.prod(map(pasts.ways, pasts.truth[:-1])) > ways:
            return None
        found, pending = {}, [(pasts.truth[0], 0.0)]
        limit = pasts.work + work
        while pending:
            node, odds = pending.pop()
            if pasts.is_whole(node):
                found[node] = odds
                continue
            for key, option in pasts.options(node).items():
                if pasts.work > limit:
                    return None
                if after := pasts.after(node, key):
                    pending.append((after, odds + math.log(option.weight)))
        return cls(pasts, found) if found else None

    def sample(self, random: Random) -> Node:
        return random.choices(self._ends, cum_weights=self._sums)[0]


class _Walk:
    """A change exchanges the outcomes of two unseen steps, or chooses some afresh.

    Every other step stays as it was, or is chosen afresh too if it has become impossible.
    """

    def __init__(self, pasts: Pasts, trace: Trace) -> None:
        self.pasts, self._trace = pasts, trace
        self._unseen, self._dealer = prepared(trace, pasts.seat)
        self._starts: list[list[Node]] = []
        #: The unseen steps. Those whose cards are still hidden matter most, and come thrice.
        self._sites = [_ROOT] * 3 if pasts.is_redealt else []
        self._tries = _FEWEST_TRIES
        for node, after in itertools.pairwise(pasts.truth):
            assert after.step.action is not None
            if (count := pasts.ways(node)) > 1:
                is_live = not set(cards_named(after.step.action)).isdisjoint(self._unseen.cards)
                self._sites += [node.site] * (3 if is_live else 1)
                self._tries += _TRIES_PER_OPTION * count

    def sample(self, random: Random) -> Node:
        path = self._redealt(random) if will_do(self._trace, self.pasts.seat) else None
        if path is None:
            if not self._starts:
                own = Random(0)
                start = self._redealt(own) or self.pasts.truth
                paths = list(self._walk(start, own, self._tries, _SHARED_WORK))
                self._starts = paths[len(paths) // 2 :: 1 + len(paths) // 400]
            path = random.choice(self._starts)
        *_, path = self._walk(path, random, 2 * len(self._sites), _OWN_WORK)
        return path[-1]

    def _redealt(self, random: Random) -> list[Node] | None:
        """The real past with the cards of a re-deal in the place of the real ones, if one fits."""
        pasts = self.pasts
        names, limit = pasts.machine.layout.names, pasts.work + _SHARED_WORK
        for _ in range(0 if pasts.is_redealt else _DEALS):
            new = dict(zip(self._unseen.cards, self._dealer(random.random), strict=True))
            guide = _guide(pasts.truth)
            for node, after in itertools.pairwise(pasts.truth):
                assert after.step.action is not None
                for card in cards_named(after.step.action):
                    old, name = quoted(names[card]), quoted(names[new.get(card, card)])
                    guide[node.site] = guide[node.site].replace(old, name, 1)
            if pasts.work < limit and (path := self._replay(pasts.truth[:1], guide, set(), random)):
                return path
        return None

    def _walk(
        self, path: list[Node], random: Random, tries: int, work: int
    ) -> Iterator[list[Node]]:
        limit = self.pasts.work + work
        yield path
        for _ in range(tries if self._sites else 0):
            if self.pasts.work > limit:
                break
            yield (path := self._changed(path, random) or path)

    def _changed(self, old: list[Node], random: Random) -> list[Node] | None:
        one, other = pair = random.choices(self._sites, k=2)
        fresh, kind = set(), random.random()
        if kind < 0.05:
            fresh = {site for site in self._sites if site >= min(pair)}
        elif kind < 0.65 or _ROOT in pair or one == other:
            fresh = set(pair if kind < 0.2 else pair[:1])

        def guide_from(path: list[Node]) -> _Guide:
            guide = _guide(path)
            if not fresh:
                guide[one], guide[other] = guide.get(other, ""), guide.get(one, "")
            return guide

        guide, first = guide_from(old), min(fresh or pair)
        kept = old[: 1 + sum(node.site < first for node in old[:-1])]
        if first == _ROOT:
            kept = [root] if (root := self.pasts.another_root(random)) else []
        elif not fresh and guide[one] == guide[other]:
            return None
        if not kept or (new := self._replay(kept, guide, fresh, random)) is None:
            return None
        at = len(kept) - 1
        gain = self._odds(new[at:], guide, fresh) - self._odds(old[at:], guide_from(new), fresh)
        return new if random.random() < math.exp(min(gain, 0)) else None

    def _replay(
        self, kept: list[Node], guide: _Guide, fresh: set[Site], random: Random
    ) -> list[Node] | None:
        pasts, path = self.pasts, kept.copy()
        while not pasts.is_whole(node := path[-1]):
            if not (options := pasts.options(node)):
                return None
            key = guide.get(node.site, "")
            if node.site in fresh or key not in options:
                (key,) = random.choices(list(options), [each.weight for each in options.values()])
            if (after := pasts.after(node, key)) is None:
                return None
            path.append(after)
        return path

    def _odds(self, path: list[Node], guide: _Guide, fresh: set[Site]) -> float:
        """The logarithm of a path's weight, over the chance that `_replay` would take it."""
        odds = 0.0
        for node, after in itertools.pairwise(path):
            options, key = self.pasts.options(node), guide.get(node.site, "")
            if node.site in fresh or key not in options:
                odds += math.log(sum(each.weight for each in options.values()))
            elif key == after.key:
                odds += math.log(options[key].weight)
            else:
                return math.inf
        return odds


def _guide(path: list[Node]) -> _Guide:
    return {node.site: after.key for node, after in itertools.pairwise(path)}
