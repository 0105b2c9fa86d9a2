"""What a bot is told when it must decide: one seat's information, and nothing else."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Callable
from typing import TypeVar

from rulelang import Action, State, View
from rulelang.engine import (
    Event,
    derive,
    has_sealed,
    is_mid_pick,
    open_amounts,
    sampler,
    states_until,
)
from rulelang.errors import PlayError

_T = TypeVar("_T")
_TRIES = 10

#: Gives the sample of a number, the same whenever it is asked for again.
Deals = Callable[[int], State]


class Situation:
    """A decision, as the seat that must make it sees it.

    `seat` is the bot's seat, `players` the number of seats, and `actions` the legal actions.
    """

    __slots__ = ("__state", "_random", "_samples", "_seed", "actions", "players", "seat")

    def __init__(self, state: State, seed: int) -> None:
        seat = state.player
        assert seat is not None
        self.seat: int = seat
        self.players: int = state.players
        self.actions: tuple[Action, ...] = state.actions
        self.__state = state
        self._seed = seed
        self._samples = 0
        self._random: random.Random | None = None

    @property
    def view(self) -> View:
        """All that the seat may see now."""
        return self.__state.view(self.seat)

    @property
    def events(self) -> tuple[Event, ...]:
        """What the seat has seen happen since it last decided."""
        return self.__state.events(self.seat)

    @property
    def information_state(self) -> str:
        """All that the seat has seen so far."""
        return self.__state.information_state(self.seat)

    @property
    def amounts(self) -> range | None:
        """The amounts still open, if one is asked for. The bot may answer with one: `bid 120`."""
        return open_amounts(self.__state)

    @property
    def random(self) -> random.Random:
        """A generator seeded for this decision. A bot that uses no other is repeatable."""
        if self._random is None:
            self._random = random.Random(self._seed)
        return self._random

    def sample(self) -> State:
        """A state that the seat cannot tell from the real one. Each call deals afresh."""
        self._samples += 1
        return self.__state.resample(self.seat, seed=derive(self._seed, self._samples))

    def _deals(self) -> Deals:
        """Quick samples for the bundled bots, by number. Each call begins another series."""
        self._samples += 1
        sample, base = sampler(self.__state, self.seat), self._seed + (self._samples << 40)
        return lambda number: sample(base + number)

    def _sample_before_secrets(self) -> State:
        """A sample of the state in which the secret choices that are under way were first asked."""
        opening = self.__state
        for state in states_until(self.__state):
            if not (has_sealed(state) or is_mid_pick(state)):
                opening = state
        self._samples += 1
        return opening.resample(self.seat, seed=derive(self._seed, self._samples))


Bot = Callable[[Situation], str]


def with_fresh_deals(think: Callable[[], _T]) -> _T:
    """Think again if a rule fails: it may do so only in a deal that is not the real one."""
    for _ in range(_TRIES - 1):
        with contextlib.suppress(PlayError):
            return think()
    return think()
