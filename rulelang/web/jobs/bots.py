"""Let the lab's bots decide."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import attrs

from rulelang import State, engine, from_json
from rulelang.web.jobs.frames import after
from rulelang.web.values import BOTS, Move

_REMEMBERED = 64
#: In Python, the full search would run out of time, and its seat would move at random.
_LIGHT_SEARCH = "search:20"


@attrs.define
class _Followed:
    state: State
    moves: int = 0
    #: By seat and name. A bot keeps its plans from one decision to the next.
    bots: dict[tuple[int, str], Callable[[Any], str]] = attrs.Factory(dict)


#: The tables that were last asked about come last.
_tables: dict[int, _Followed] = {}


def known(table: int) -> int | None:
    """How many of a table's moves this worker has had, or None if it does not have the game."""
    return _tables[table].moves if table in _tables else None


def follow(table: int, record: str | None, moves: Sequence[Move]) -> None:
    """Get ready to decide, after the moves that are new. A game that is new needs its `record`."""
    import rulelang.lab  # noqa: F401 - its time is not the bot's

    followed = _tables.pop(table) if record is None else _Followed(from_json(record))
    for move in moves:
        followed.state = after(followed.state, move)
    followed.moves += len(moves)
    engine.keep_events(followed.state)
    _tables[table] = followed
    if len(_tables) > _REMEMBERED:
        del _tables[next(iter(_tables))]


def decide(table: int, name: str) -> str:
    from rulelang import lab

    assert name in BOTS, "any other name would be imported"
    followed = _tables[table]
    state, seat = followed.state, followed.state.player
    assert seat is not None
    if name == "search" and engine.sampler(state, seat)(0).backend == "python":
        name = _LIGHT_SEARCH
    return str(lab.decide(followed.bots.setdefault((seat, name), lab.bot_named(name)), state))
