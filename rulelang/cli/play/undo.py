"""How far an undo goes back, and what makes it unfair."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from rulelang import State, engine
from rulelang.engine import seat_name
from rulelang.words import listed


def last_decision(states: Sequence[State], seats: Sequence[int]) -> int | None:
    """The index of the latest earlier state in which one of these seats decided."""
    return next((i for i in range(len(states) - 2, -1, -1) if states[i].player in seats), None)


def warning(states: Sequence[State]) -> str:
    """What lies between the first state's decision and the last state, or "" if it is harmless."""
    seat = states[0].player
    assert seat is not None
    passed = []
    if any(a.is_chance or engine.has_used_seed(a, b) for a, b in pairwise(states)):
        passed.append("a chance step")
    elif any(engine.has_shown_a_card(state, seat) for state in states[1:]):
        passed.append("a hidden card that you have now seen")
    others = {state.player for state in states[1:-1]} - {seat}
    if names := [seat_name(other) for other in sorted(o for o in others if o is not None)]:
        passed.append(f"{'a decision' if len(names) == 1 else 'decisions'} by {listed(names)}")
    return f"This goes back past {listed(passed)}." if passed else ""
