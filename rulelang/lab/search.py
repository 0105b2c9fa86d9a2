"""The search bot: it plays on from each action in states sampled from what the seat knows."""

from __future__ import annotations

from rulelang import Action, State
from rulelang.errors import UsageError
from rulelang.lab.lookahead import Plan, Traits
from rulelang.lab.planner import Planner
from rulelang.lab.playout_search import search_by_playouts
from rulelang.lab.situation import Deals
from rulelang.lab.standing_search import search_by_standing

ITERATIONS = 200


class Search(Planner):
    def __init__(self, iterations: int = ITERATIONS) -> None:
        if iterations < 1:
            raise UsageError(f"the search bot needs at least 1 iteration, not {iterations}")
        super().__init__()
        self.iterations = iterations
        self.name = "search" if iterations == ITERATIONS else f"search:{iterations}"

    def afresh(self) -> Search:
        return Search(self.iterations)

    def _choose(
        self, traits: Traits, world: State, plan: Plan, deals: Deals, seed: int
    ) -> tuple[Action, Plan]:
        if traits.has_standing:
            return search_by_standing(traits, world, plan, deals, self.iterations, seed)
        return search_by_playouts(world, deals, self.iterations, seed), ()
