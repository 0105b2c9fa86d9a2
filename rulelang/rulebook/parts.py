"""The parts of a game, and the lines inside them, that a variant can name."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from rulelang import Game
from rulelang.runtime.machine import Mode
from rulelang.runtime.naming import quoted
from rulelang.semantics.parts import SINGLE, named_lines
from rulelang.syntax.nodes import Node

_AS_WRITTEN = {"score_range": "scores", "longest": "longest game"}


class Part(NamedTuple):
    """`name` is what follows `replace`, `extend` or `remove`; `lines` can be named inside it."""

    name: str
    lines: list[str]


def parts_of(game: Game) -> Iterator[Part]:
    """Every named part, invariants and scenarios included, with those of one kind together."""
    parts = game._claimed_rules.parts
    kinds = list(dict.fromkeys(kind for kind, _ in parts))
    for (kind, name), node in sorted(parts.items(), key=lambda pair: kinds.index(pair[0][0])):
        if kind in SINGLE:
            words = _AS_WRITTEN.get(kind, kind)
        elif node.items[0] is None:
            continue
        elif node.kind == "held":
            words = f"{kind} {node.items[1].name}"
        else:
            words = f"{kind} {quoted(name) if node.items[0].kind == 'TEXT' else name}"
        yield Part(words, _lines_of(game, node))
        for phase, line in named_lines(node):
            if line.kind == "phase":
                yield Part(f"phase {phase}", _lines_of(game, line))


def _lines_of(game: Game, node: Node) -> list[str]:
    if node.kind == "scenario":
        return []
    cards = game._machine(Mode(game._table_size(None))).layout.names if node.kind == "deck" else ()
    return list(dict.fromkeys(quoted(n) if n in cards else n for n, _ in named_lines(node)))
