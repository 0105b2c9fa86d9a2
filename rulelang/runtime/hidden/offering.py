"""Change a re-deal until it offers a seat the actions that it has, which may tell of many cards."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import accumulate, pairwise
from random import Random
from typing import Any

from rulelang.errors import PlayError
from rulelang.runtime.hidden import resample
from rulelang.runtime.layout import ASK
from rulelang.runtime.redeal import Redeal
from rulelang.runtime.trace import Trace

_SWAPS = 2_000


def offering_the_same(
    trace: Trace, seat: int, values: Mapping[int, Any] | None, random: Random
) -> Redeal | None:
    """Two cards at a time change places, unless that makes the actions less alike."""
    machine, step = trace.machine, trace.step
    unseen, allowed = resample.room(machine, step, seat)
    cards = resample.arrangements(machine, step, seat).sample(random.random)
    redeal = Redeal(unseen, 0, cards)
    if values is not None:
        redeal.imagine(step.slots, values)
    ends = accumulate((count for _, count in unseen.zones), initial=0)
    zones = [range(*pair) for pair in pairwise(ends)]
    least = _distance(trace, redeal, random)
    for _ in range(_SWAPS if cards else 0):
        if not least:
            break
        # By zone first, or a hand would seldom be picked beside a large stock.
        one, other = (random.choice(random.choice(zones)) for _ in range(2))
        if allowed[one] >> cards[other] & allowed[other] >> cards[one] & 1:
            cards[one], cards[other] = cards[other], cards[one]
            if (distance := _distance(trace, redeal, random)) > least:
                cards[one], cards[other] = cards[other], cards[one]
            least = min(least, distance)
    return None if least else redeal


def _distance(trace: Trace, redeal: Redeal, random: Random) -> float:
    """How many of the seat's actions differ. Another seat need only have some."""
    machine, step = trace.machine, trace.step
    if (player := step.slots[ASK][1]) is None:
        return 0
    redeal.choices = []
    try:
        slots = redeal.apply(machine, step.slots)
        if not resample.choose_secrets(machine, slots, redeal, random.random):
            return float("inf")
        actions = machine.legal(slots)
    except PlayError:
        return float("inf")
    return len({*step.legal(machine)} ^ {*actions}) if player == redeal.seat else not actions
