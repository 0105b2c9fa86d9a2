"""The checks that both adapters make at the door."""

from __future__ import annotations

import operator
from typing import Any

from rulelang import Game, engine, load
from rulelang.engine import Mode, Name
from rulelang.errors import UsageError, install_hint


def table(rules: Game | Name, players: int | None) -> tuple[Game, Mode]:
    game = rules if isinstance(rules, Game) else load(rules)
    return game, Mode(engine.table_size(game, players))


def whole_number(value: Any) -> int | None:
    """The value of an int, or of NumPy's kinds of one. None for anything else."""
    try:
        return None if isinstance(value, bool) else operator.index(value)
    except TypeError:
        return None


def positive_or_none(name: str, value: Any) -> int | None:
    if value is None:
        return None
    if (number := whole_number(value)) is None or not 0 < number <= 10**9:
        raise UsageError(f"{name} is a whole number from 1 to 10**9, or None, not {value!r}")
    return number


def switch(name: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise UsageError(f"{name} is True or False, not {value!r}")
    return value


def missing_extra(extra: str) -> ImportError:
    return ImportError(f"this adapter needs {install_hint(extra)}")
