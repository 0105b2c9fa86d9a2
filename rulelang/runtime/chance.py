"""The random generator, which docs/saved-games.md specifies: saved games depend on it."""

from __future__ import annotations

MULTIPLIER = 6364136223846793005
INCREMENT = 1442695040888963407
MASK = 2**64 - 1


def scramble(seed: int) -> int:
    """SplitMix64's output function, so that neighbouring seeds give unrelated games."""
    value = (seed + 0x9E3779B97F4A7C15) & MASK
    value = ((value ^ value >> 30) * 0xBF58476D1CE4E5B9) & MASK
    value = ((value ^ value >> 27) * 0x94D049BB133111EB) & MASK
    return value ^ value >> 31


def derive(seed: int, index: int) -> int:
    """The seed of the `index`th part of a run, such as one game of many."""
    return scramble(scramble(seed) + index)


class Generator:
    """The same generator as generated code holds in a slot, for use outside a game."""

    __slots__ = ("value",)

    def __init__(self, seed: int) -> None:
        self.value = scramble(seed)

    def below(self, count: int) -> int:
        self.value = (self.value * MULTIPLIER + INCREMENT) & MASK
        return (self.value >> 32) * count >> 32
