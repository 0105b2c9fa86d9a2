"""Small things in players' words."""

import re

from rulelang.words import spaced


def quoted_name(name: str) -> str:
    return f"\u201c{spaced(name)}\u201d"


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
