"""What `rulelang test --prove` shows while it runs, and its JSON."""

from __future__ import annotations

from typing import Any

import attrs

from rulelang import Game
from rulelang.cli.terminal import overwrite
from rulelang.errors import counted
from rulelang.testing.proving import SECONDS, Proof, prove


def attempt(game: Game, *, players: int | None, seconds: float | None) -> Proof:
    def progress(size: int, positions: int, depth: int) -> None:
        overwrite(f"Proving, {counted(size, 'player')}: {positions:,} positions, depth {depth}")

    try:
        seconds = SECONDS if seconds is None else seconds
        return prove(game, players=players, seconds=seconds, progress=progress)
    finally:
        overwrite("")


def data(proof: Proof) -> dict[str, Any]:
    """All but the failure, which is given as the search's is."""
    fields = ("name", "verdict", "players", "decisions", "steps", "story")
    return {
        "passed": proof.passed,
        "proved": proof.proved,
        "tables": [attrs.asdict(table) for table in proof.tables],
        "possibles": [{name: getattr(each, name) for name in fields} for each in proof.possibles],
    }
