"""Rebuild a state from its start and its steps, for pickles and saved games."""

from __future__ import annotations

from typing import Any

from rulelang.errors import IllegalAction, PlayError
from rulelang.runtime.history import Start
from rulelang.runtime.machine import Mode, Rules
from rulelang.runtime.record import damaged
from rulelang.runtime.redeal import BadRedeal
from rulelang.runtime.state import State, begin


def replay(rules: Rules, mode: Mode, start: Start, steps: list[Any]) -> State:
    try:
        state = begin(rules._machine(mode), *start)
    except PlayError as error:
        raise damaged(f"in setup, {error}") from None
    for number, step in enumerate(steps, start=1):
        try:
            state = state.apply(step) if isinstance(step, str) else _redealt(state, step)
        except (IllegalAction, BadRedeal, PlayError) as error:
            raise damaged(f"at action {number}, {error}") from None
    return state


def _redealt(state: State, written: dict[str, Any]) -> State:
    from rulelang.runtime.resample import repeat

    return repeat(state, written)
