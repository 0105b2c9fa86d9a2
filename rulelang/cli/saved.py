"""Saved games as files, for `play` and `replay`."""

from __future__ import annotations

import itertools
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

import rulelang
from rulelang import RecordError, State, UsageError, limits
from rulelang.engine import FORMAT
from rulelang.errors import printable
from rulelang.saving import write_atomically

#: Stands for a seat whose bot is not one of rulelang's.
OWN_BOT = "bot"
_KNOWN_SEAT = re.compile(r"human|random|greedy|search(:[0-9]{1,4})?")


def is_saved_game(path: str) -> bool:
    """Whether a file begins as a saved game does."""
    try:
        if not os.path.isfile(path):
            return False
        with open(path, "rb") as file:
            start = file.read(300).lstrip(b"\xef\xbb\xbf \t\r\n")
    except (OSError, ValueError):
        return False
    return start.startswith(b"{") and FORMAT.encode() in start


def read(path: str) -> tuple[State, list[str] | None]:
    """A saved game, and who sat in each seat if `play` wrote it."""
    try:
        with open(path, "rb") as file:
            data = file.read(limits.RECORD_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise UsageError(printable(f"cannot read '{path}': {reason}")) from None
    try:
        state = rulelang.from_json(data)
    except RecordError as error:
        raise RecordError(f"{printable(path)}: {error}") from None
    seats = json.loads(data).get("seats")
    fits = isinstance(seats, list) and [*map(type, seats)] == [str] * state.players
    return state, _known(seats) if fits else None


def _known(seats: Sequence[str]) -> list[str]:
    """A bot's name can be a Python file to run, which a saved game must never get to choose."""
    return [seat if _KNOWN_SEAT.fullmatch(seat) else OWN_BOT for seat in seats]


def write(path: str, state: State, seats: Sequence[str]) -> None:
    record = json.loads(state.to_json())
    write_atomically(path, json.dumps({**record, "seats": _known(seats)}, indent=1) + "\n")


def unused_name(title: str, folder: str = "") -> str:
    """A name for a new saved game that no file has."""
    stem = "-".join(re.findall(r"\w+", title.lower()))[:40] or "game"
    names = (str(Path(folder, f"{stem}-{number}.json")) for number in itertools.count(1))
    return next(name for name in names if not os.path.lexists(name))
