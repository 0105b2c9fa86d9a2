"""The search bot: information-set Monte Carlo tree search.

Each iteration plays forward in a state sampled from what the seat knows. The nodes of the tree are
what the player to decide could tell apart, so one choice serves all the samples that look alike.
"""

from __future__ import annotations

from collections.abc import Sequence

from rulelang.errors import UsageError
from rulelang.lab.lookahead import Choice, has_standing
from rulelang.lab.playout_search import search_by_playouts
from rulelang.lab.situation import Situation, with_fresh_deals
from rulelang.lab.standing_search import search_by_standing

ITERATIONS = 200


class Search:
    def __init__(self, iterations: int = ITERATIONS) -> None:
        if iterations < 1:
            raise UsageError(f"the search bot needs at least 1 iteration, not {iterations}")
        self.iterations = iterations
        self.name = "search" if iterations == ITERATIONS else f"search:{iterations}"
        self._plans: dict[int, Sequence[Choice]] = {}

    def afresh(self) -> Search:
        return Search(self.iterations)

    def __call__(self, situation: Situation) -> str:
        seat = situation.seat
        if len(situation.actions) == 1:
            return situation.actions[0]
        if not has_standing(situation.sample()):
            return search_by_playouts(situation, self.iterations)
        plan = self._plans.get(seat)
        action, self._plans[seat] = with_fresh_deals(
            lambda: search_by_standing(situation, self.iterations, plan)
        )
        return action
