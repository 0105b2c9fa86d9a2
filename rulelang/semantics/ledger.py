"""Who changed and added what, so that a stack of variants means the same in any order.

Two files are *strangers* if neither builds on the other.
"""

from __future__ import annotations

from typing import NamedTuple

from rulelang.errors import RulesError
from rulelang.semantics.layers import Layer
from rulelang.semantics.parts import CLAIMS
from rulelang.syntax.nodes import Node

#: A part's key, then the names of all the lines that lead down to something inside it.
Path = tuple[str, ...]


class Entry(NamedTuple):
    """`node` is the change or addition, and `before` what a replacement took the place of."""

    path: Path
    node: Node
    before: Node | None = None


def is_within(path: Path, outer: Path) -> bool:
    return path[: len(outer)] == outer


def clash(path: Path, node: Node, other: Node) -> RulesError:
    name = ".".join(dict.fromkeys(path[1:]))
    return node.fault(f"two variants change '{name}'; use one, or have one extend the other", other)


class Ledger:
    #: The file that is being applied.
    layer: Layer

    def __init__(self) -> None:
        self._changes: list[Entry] = []
        self._additions: list[Entry] = []

    def claim(self, path: Path, node: Node, before: Node | None = None) -> None:
        """Note that this file sets, replaces or removes something, which no stranger may do too."""
        if path[0] in CLAIMS:
            return
        for other in self.rivals(path):
            raise clash(min(path, other.path, key=len), node, other.node)
        self._changes.append(Entry(path, node, before))

    def rivals(self, path: Path) -> list[Entry]:
        """Strangers' changes to this, to something inside it, or to something that holds it."""
        return [
            change
            for change in self._changes
            if self._is_a_strangers(change)
            and (is_within(path, change.path) or is_within(change.path, path))
        ]

    def is_overridden(self, path: Path, setting: Node) -> bool:
        """Whether a later file replaces or removes the cell or card that a `set` line is about."""
        last = [change.node for change in self._changes if is_within(path, change.path)][-1]
        return last.source != setting.source

    def add(self, path: Path, extension: Node) -> None:
        self._additions.append(Entry(path, extension))

    def additions(self, path: Path) -> list[Entry]:
        """What strangers have added to this or inside it, in order."""
        inside = (entry for entry in self._additions if is_within(entry.path, path))
        return list(filter(self._is_a_strangers, inside))

    def _is_a_strangers(self, entry: Entry) -> bool:
        return entry.node.source.text not in self.layer.builds_on
