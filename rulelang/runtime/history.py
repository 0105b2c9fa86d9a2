"""A game's past: a chain of `(earlier, action)` pairs that ends in `(None, Start)`."""

from __future__ import annotations

from typing import Any

from rulelang.runtime.chance import Seed

History = tuple[Any, Any]
#: (seed, scenario): the seed is None for explicit chance, the scenario "" for the real setup.
Start = tuple[Seed | None, str]


def unwind(history: History) -> tuple[Start, list[Any]]:
    """How the game started, and its steps from the first to the last."""
    steps = []
    while history[0] is not None:
        steps.append(history[1])
        history = history[0]
    steps.reverse()
    return history[1], steps


def same(one: History, other: History) -> bool:
    # Comparing the tuples themselves would recurse once for each step.
    while one is not other:
        if one is None or other is None or one[1] != other[1]:
            return False
        one, other = one[0], other[0]
    return True


def recent(history: History, count: int) -> tuple[Any, ...]:
    steps: list[Any] = []
    while history is not None and len(steps) < count:
        steps.append(history[1])
        history = history[0]
    return tuple(steps)
