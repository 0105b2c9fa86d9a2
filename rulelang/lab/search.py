"""The search bot."""

from __future__ import annotations

import attrs

from rulelang.lab.situation import Situation


@attrs.frozen
class Search:
    iterations: int = 200

    def __call__(self, situation: Situation) -> str:
        actions = situation.actions
        if len(actions) == 1:
            return actions[0]
        totals = dict.fromkeys(actions, 0)
        for _ in range(max(1, self.iterations // len(actions))):
            world, seed = situation.sample(), situation.random.getrandbits(48)
            for action in actions:
                totals[action] += world.apply(action).playout(seed).scores[situation.seat]
        return max(actions, key=totals.__getitem__)
