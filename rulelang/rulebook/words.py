"""Small things in players' words."""

import re
from collections.abc import Sequence


def spaced(name: str) -> str:
    return name.replace("_", " ")


def quoted_name(name: str) -> str:
    return f"\u201c{spaced(name)}\u201d"


def capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]


def listed(items: Sequence[str], last: str = "and") -> str:
    """The items as in a sentence: a, b and c."""
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def table_sizes(sizes: Sequence[int]) -> str:
    if len(sizes) > 1 and sizes[-1] - sizes[0] == len(sizes) - 1:
        return f"{sizes[0]} to {sizes[-1]}"
    return listed(list(map(str, sizes)), "or")


def type_in_words(name: str) -> str:
    """A card type's name with spaces in it: JustSayNo is "Just Say No"."""
    return spaced(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))


def value_in_words(value: object) -> str:
    """An option's value, a field or a cell."""
    if isinstance(value, tuple):
        return ", ".join(map(value_in_words, value))
    if value is None or isinstance(value, bool):
        return {None: "none", True: "yes", False: "no"}[value]
    return spaced(str(value))


def as_written(value: object) -> str:
    """An option's value as a rules file has it."""
    if isinstance(value, list | tuple):
        return str(list(value))
    return value if isinstance(value, str) else str(value).lower()
