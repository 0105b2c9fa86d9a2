"""Questions about a state in which a choice takes several decisions."""

from __future__ import annotations

from rulelang.runtime import picks
from rulelang.runtime.actions import Action, Part, kind_of, values_of
from rulelang.runtime.state import State


def open_amounts(state: State) -> range | None:
    """The amounts that can still be chosen, if one is being asked for."""
    digit = picks.waiting_digit(state._machine, state._slots)
    return digit.still_open if digit else None


def digits_of(state: State, text: object) -> list[str]:
    """The actions that a text like `bid 120` stands for; none, if it is no whole amount.

    Raises IllegalAction if the amount is out of range.
    """
    return picks.spelt_out(state._machine, state._slots, text)


def is_mid_pick(state: State) -> bool:
    """Whether the player to decide has begun an amount, or a pick of several."""
    return picks.is_begun(state._machine, state._slots)


def has_sealed(state: State) -> bool:
    """Whether some player has made a secret choice that waits for the others'."""
    slots, sealed = state._slots, state._machine.layout.sealed
    return any(slots[at] is not None for _, made in sealed for at in made.addresses)


def is_leading_digit(action: Action) -> bool:
    """Whether an action gives a digit of an amount, other than its last."""
    return kind_of(action).part is Part.DIGIT and values_of(action)[0] != picks.PLACES[0]
