"""What OpenSpiel must be told about a game before it is played."""

from __future__ import annotations

from collections.abc import Hashable
from math import prod

from rulelang import Game, State, engine
from rulelang.engine import Mode
from rulelang.errors import UsageError, printable

_MOST_POSITIONS = 30_000
#: A tree is not searched if its first branch suggests more games than this.
_MOST_GAMES = 1_000_000
_LONGEST_BRANCH = 100


def score_range(game: Game, mode: Mode) -> tuple[int, int]:
    declared, _ = engine.bounds(game, mode)
    if declared is None and (line := engine.outline(game).scoring):
        raise UsageError(
            f"{line}: there is no telling how large these scores can be; add a "
            f"line like 'scores -10 to 10' to {printable(game.title)}, or to a variant"
        )
    return declared or (0, 1)


def constant_sum(start: State) -> int | None:
    """What the scores of every game add up to, if the whole tree is small enough to show it."""
    widths, state = [], start
    while not state.is_over:
        widths.append(len(state.actions))
        if prod(widths) > _MOST_GAMES or len(widths) > _LONGEST_BRANCH:
            return None
        state = state.apply(state.actions[-1])
    total, pending, seen = sum(state.scores), [start], set[Hashable]()
    while pending:
        state = pending.pop()
        if (state.is_over and sum(state.scores) != total) or len(seen) > _MOST_POSITIONS:
            return None
        if (position := state.position) not in seen:
            seen.add(position)
            pending += map(state.apply, state.actions)
    return total
