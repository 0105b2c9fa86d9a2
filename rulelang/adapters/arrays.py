"""States as arrays: as a seat sees them or whole, by absolute or relative seats, scaled or not."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from rulelang import Game, State
from rulelang.adapters.observations import Observations
from rulelang.engine import Mode, observing

Floats = NDArray[np.float32]


class Arrays:
    """Fills arrays of `size` entries, each between its `low` and its `high`.

    With `is_whole` they hold what no seat sees too. `extra` names one more entry, the last, for a
    count that the caller keeps.
    """

    def __init__(
        self,
        game: Game,
        mode: Mode,
        *,
        relative: bool = False,
        scaled: bool = False,
        is_whole: bool = False,
        extra: str = "",
    ) -> None:
        self._observations = observations = Observations(game, mode, is_whole=is_whole)
        features = observations.features
        self.parts = dict(observations.parts)
        if extra:
            features.number(low=0)
            self.parts[extra] = slice(features.size - 1, features.size)
        self.size = features.size
        self.low: Floats = np.array(features.low, np.float32)
        self.high: Floats = np.array(features.high, np.float32)
        if scaled:
            self.low, self.high = np.sign(self.low), np.sign(self.high)
        turned = features.by_seat if relative else []
        places = [_places(self.size, turned, seat, mode.players) for seat in range(mode.players)]
        divisors = features.divisors if scaled else [1] * self.size
        self._reader = observing.NativeReader(observations.table, places, divisors)

    def fill(self, state: State, seat: int, array: Floats) -> None:
        """Put what a seat sees into an array of zeros."""
        if not self._reader.read(state, seat, array):
            values = self._observations.array(state.view(seat))
            entries = np.flatnonzero(values)
            array.fill(0)
            pairs = zip(entries.tolist(), values[entries].tolist(), strict=True)
            self._reader.write(pairs, seat, array)

    def fill_whole(self, state: State, array: Floats) -> None:
        """Put as much of a state as finds room into an array of zeros."""
        self._reader.read(state, None, array)

    def set_extra(self, count: int, array: Floats) -> None:
        self._reader.write([(self.size - 1, count)], None, array)


def _places(size: int, stretches: list[range], seat: int, players: int) -> list[int]:
    """Where each entry goes when the seat's share of each stretch is to come first."""
    order = np.arange(size)
    for stretch in stretches if seat else ():
        part = order[stretch.start : stretch.stop]
        part[:] = np.roll(part, -seat * (len(stretch) // players))
    return np.argsort(order).tolist()  # type: ignore[no-any-return]
