"""The greedy bot."""

from __future__ import annotations

import attrs

from rulelang.lab.situation import Situation


@attrs.frozen
class Greedy:
    def __call__(self, situation: Situation) -> str:
        if len(situation.actions) == 1:
            return situation.actions[0]
        world, seat = situation.sample(), situation.seat

        def value(action: str) -> tuple[int, float]:
            return world.apply(action).scores[seat], situation.random.random()

        return max(situation.actions, key=value)
