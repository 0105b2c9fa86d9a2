"""The greedy bot: whatever leaves its standing highest once the action is finished."""

from __future__ import annotations

from rulelang import Action, State
from rulelang.lab.lookahead import Plan, Traits
from rulelang.lab.planner import Planner
from rulelang.lab.ranking import ranked
from rulelang.lab.situation import Situation


class Greedy(Planner):
    name = "greedy"

    def afresh(self) -> Greedy:
        return Greedy()

    def _choose(
        self, situation: Situation, traits: Traits, world: State, plan: Plan
    ) -> tuple[Action, Plan]:
        return ranked(traits, world, plan, situation._deals(), 1, situation._seed)[0]
