"""The greedy bot: whatever leaves its standing highest once the action is finished."""

from __future__ import annotations

from rulelang import Action, State
from rulelang.lab.lookahead import Plan, Traits
from rulelang.lab.planner import Planner
from rulelang.lab.ranking import ranked
from rulelang.lab.situation import Deals


class Greedy(Planner):
    name = "greedy"

    def afresh(self) -> Greedy:
        return Greedy()

    def _choose(
        self, traits: Traits, world: State, plan: Plan, deals: Deals, seed: int
    ) -> tuple[Action, Plan]:
        return ranked(traits, world, plan, deals, 1, seed)[0]
