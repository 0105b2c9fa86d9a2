"""Names, lists and numbers as a person would write them."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum


class Tag(StrEnum):
    """The base of the enums that users meet as plain strings, which is also how they print."""

    __repr__ = str.__repr__


def spaced(name: str) -> str:
    return name.replace("_", " ")


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]


def listed(items: Sequence[str], last: str = "and") -> str:
    """The items as in a sentence: a, b and c."""
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def first_few(items: Sequence[str], most: int) -> list[str]:
    """No more than `most` of the items, and then how many are left out."""
    return [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else [*items]


def sizes_in_words(sizes: Sequence[int]) -> str:
    if len(sizes) > 1 and sizes[-1] - sizes[0] == len(sizes) - 1:
        return f"{sizes[0]} to {sizes[-1]}"
    return listed(list(map(str, sizes)), "or")
