"""The search bot: it plays on from each action in states sampled from what the seat knows.

With a standing, it chooses a course for the rest of its turn, and thinks again only if surprised.
"""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import NamedTuple

from rulelang import State, engine
from rulelang.errors import UsageError
from rulelang.lab.courses import Course, Move, continued, courses, finished
from rulelang.lab.gambles import best_bet
from rulelang.lab.lookahead import Plan, Traits, is_under_way, worth
from rulelang.lab.planner import Planner
from rulelang.lab.playout_search import search_by_playouts
from rulelang.lab.race import winner
from rulelang.lab.ranking import ranked
from rulelang.lab.situation import Deals

ITERATIONS = 200
#: The greedy bot's best answers that race, in mid-action or in another's turn.
_ANSWERS = 4
#: Its first answer is seldom bettered, so another must be ahead by this much.
_TRUST = 0.03


class _Intention(NamedTuple):
    """The rest of a course, and what the seat expects to find when it comes to it."""

    turns: int
    outlook: Hashable
    rest: Course


class Search(Planner):
    def __init__(self, iterations: int = ITERATIONS) -> None:
        if iterations < 1:
            raise UsageError(f"the search bot needs at least 1 iteration, not {iterations}")
        super().__init__()
        self.iterations = iterations
        self._intentions: dict[int, _Intention] = {}
        self.name = "search" if iterations == ITERATIONS else f"search:{iterations}"

    def afresh(self) -> Search:
        return Search(self.iterations)

    def _choose(self, traits: Traits, world: State, plan: Plan, deals: Deals, seed: int) -> Move:
        if not traits.has_standing:
            return search_by_playouts(world, deals, self.iterations, seed), ()
        seat = world.player
        assert seat is not None
        meant = self._intentions.get(seat)
        if meant and meant.turns != world.turns:
            meant = None
        if seat != engine.active_seat(world) or (meant and is_under_way(world)):
            moves = ranked(traits, world, plan, deals, _ANSWERS, seed)
            rest = meant.rest if meant else ()
            answers = [(move, *rest) for move in moves]
            effort, trust = self.iterations // 4, _TRUST / 3 if rest else _TRUST
            return winner(traits, world, answers, deals, effort, seed, trust)[0]
        course = meant.rest if meant and meant.outlook == _outlook(world, seat) else ()
        if not course or course[0][0] not in world.actions:
            course = self._fresh_course(traits, world, plan, deals, seed)
        expected = _outlook(finished(traits, world, course[0], seed), seat)
        self._intentions[seat] = _Intention(world.turns, expected, course[1:])
        return course[0]

    def _fresh_course(
        self, traits: Traits, world: State, plan: Plan, deals: Deals, seed: int
    ) -> Course:
        if bet := best_bet(traits, world, deals, self.iterations, seed):
            return (bet,)
        found = _candidates(traits, world, plan, deals, math.isqrt(self.iterations), seed)
        return winner(traits, world, found, deals, self.iterations, seed)


def _outlook(state: State, seat: int) -> Hashable:
    return worth(state, seat), state.actions


def _candidates(
    traits: Traits, world: State, plan: Plan, deals: Deals, size: int, seed: int
) -> list[Course]:
    """The greedy bot's course, and then others, from the shortest."""
    greedy, *others = ranked(traits, world, plan, deals, 2, seed)
    if not others:
        return [(greedy,)]
    found = courses(traits, world, 2 * size, seed)
    if traits.has_secrets:
        # What fails in one sample may work in another.
        found += courses(traits, deals(2), size // 2, seed)
    return [*dict.fromkeys([continued(traits, world, greedy, seed), *sorted(found, key=len)])]
