"""The random generator, which docs/saved-games.md specifies: saved games depend on it."""

from __future__ import annotations

import re
from typing import Any

import attrs

MULTIPLIER = 6364136223846793005
INCREMENT = 1442695040888963407
MASK = 2**64 - 1
_KEY_BYTES = 32


def scramble(seed: int) -> int:
    """SplitMix64's output function, so that neighbouring seeds give unrelated games."""
    value = (seed + 0x9E3779B97F4A7C15) & MASK
    value = ((value ^ value >> 30) * 0xBF58476D1CE4E5B9) & MASK
    value = ((value ^ value >> 27) * 0x94D049BB133111EB) & MASK
    return value ^ value >> 31


def derive(seed: int, index: int) -> int:
    """The seed of the `index`th part of a run, such as one game of many."""
    return scramble(scramble(seed) + index)


@attrs.frozen(cache_hash=True)
class Rigged:
    """A seed, after some picks that are given. Each roll stands for the generator's top 32 bits."""

    rolls: tuple[int, ...]
    seed: int


@attrs.frozen(cache_hash=True)
class Key:
    """The secret of a secure game, in place of a seed."""

    secret: bytes = attrs.field(repr=False)

    @classmethod
    def fresh(cls) -> Key:
        import secrets

        return cls(secrets.token_bytes(_KEY_BYTES))


Seed = int | Rigged | Key


@attrs.frozen
class _Keyed:
    """Stands in the generator's slot of a secure game, as `_Rolling` does."""

    key: Key
    picks: int

    def __mul__(self, _: int) -> _Keyed:
        return _Keyed(self.key, self.picks + 1)

    def __add__(self, _: int) -> _Keyed:
        return self

    __and__ = __add__

    def __rshift__(self, _: int) -> int:
        from hashlib import blake2b

        hashed = blake2b(self.picks.to_bytes(8), key=self.key.secret)
        return int.from_bytes(hashed.digest()[:4])


@attrs.frozen
class _Rolling:
    """Stands in the generator's slot until the rolls are used up, so that other play pays nothing.

    Generated code steps the generator by `(value * MULTIPLIER + INCREMENT) & MASK`, and reads it
    by `value >> 32`.
    """

    rigged: Rigged
    used: int

    def __mul__(self, multiplier: int) -> Any:
        if self.used == len(self.rigged.rolls):
            return scramble(self.rigged.seed) * multiplier
        return _Rolling(self.rigged, self.used + 1)

    def __add__(self, _: int) -> _Rolling:
        return self

    __and__ = __add__

    def __rshift__(self, _: int) -> int:
        return self.rigged.rolls[self.used - 1]


def generator_for(seed: Seed | None) -> Any:
    """What a state's slot for the generator holds at first."""
    if isinstance(seed, Rigged):
        return _Rolling(seed, 0)
    if isinstance(seed, Key):
        return _Keyed(seed, 0)
    return None if seed is None else scramble(seed)


def is_secure(generator: Any) -> bool:
    return isinstance(generator, _Keyed)


def plain_generator(generator: Any) -> Any:
    """A generator as numbers and tuples, which is how the native interpreter holds it."""
    if isinstance(generator, _Rolling):
        return generator.rigged.rolls, generator.rigged.seed, generator.used
    return generator


def generator_from(plain: Any) -> Any:
    return _Rolling(Rigged(*plain[:2]), plain[2]) if type(plain) is tuple else plain


def roll_for(index: int, count: int) -> int:
    """A roll that picks this item of so many."""
    return (2 * index + 1 << 31) // count


def written_seed(seed: Seed | None) -> dict[str, Any]:
    if isinstance(seed, Rigged):
        return {"seed": str(seed.seed), "rolls": list(seed.rolls)}
    if isinstance(seed, Key):
        return {"seed": None, "key": seed.secret.hex()}
    # Text, because a JSON number above 2**53 does not survive JavaScript.
    return {"seed": None if seed is None else str(seed)}


def read_key(text: Any) -> Key:
    """Raises ValueError, with the reason."""
    if not isinstance(text, str) or not re.fullmatch("[0-9a-f]{64}", text):
        raise ValueError("'key' is not 64 hexadecimal digits")
    return Key(bytes.fromhex(text))


def read_seed(text: Any, rolls: Any) -> int | Rigged:
    """Raises ValueError, with the reason."""
    is_number = isinstance(text, str) and text.isascii() and text.isdigit() and len(text) <= 20
    if not is_number or int(text) > MASK:
        raise ValueError("'seed' is not a number below 2**64")
    if rolls is None:
        return int(text)
    if type(rolls) is not list or not all(type(r) is int and 0 <= r < 2**32 for r in rolls):
        raise ValueError("'rolls' are not numbers below 2**32")
    return Rigged(tuple(rolls), int(text))


class Generator:
    """The same generator as generated code holds in a slot, for use outside a game."""

    __slots__ = ("value",)

    def __init__(self, seed: int) -> None:
        self.value = scramble(seed)

    def below(self, count: int) -> int:
        self.value = (self.value * MULTIPLIER + INCREMENT) & MASK
        return (self.value >> 32) * count >> 32
