"""The named parts of a game, and the named lines inside them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from rulelang.syntax.nodes import Node

#: A part's kind and name, such as ("action", "bank") or ("zone", "player.hand").
Key = tuple[str, str]

CLAIMS = ("invariant", "scenario")
GUARDS = ("require", "spend")
EDITS = ("replace", "extend", "drop")
#: Parts of which a game has at most one, and which have no name of their own.
SINGLE = ("players", "score_range", "longest", "setup", "round", "turn")
_NAMED_LINES = "step phase row field source exempt optional deliver case".split()
_LINES_NAMED_BY_KIND = ("worth", "when", "winners", "scores")


class Rules(NamedTuple):
    """A game's declarations, with all variants applied.

    A zone, variable or list of groups under `each X has` is a "held" node: (holder, declaration).
    A table's rows hold "cell" nodes: (column, value). `settings` are the `set` lines in force.
    """

    header: Node
    notes: list[str]
    parts: dict[Key, Node]
    settings: dict[str, Node]

    def all(self, *kinds: str) -> list[Node]:
        return [node for (kind, _), node in self.parts.items() if kind in kinds]

    def one(self, kind: str) -> Node | None:
        return self.parts.get((kind, kind))


def key_of(node: Node) -> Key:
    if node.kind in SINGLE:
        return node.kind, node.kind
    if node.kind == "held":
        return node.items[1].kind, f"{node.name}.{node.items[1].name}"
    if node.items[0] is None:
        return node.kind, str(node.span)
    return node.kind, node.name


def line_name(line: Node) -> str | None:
    """The name by which a variant can replace or remove a line, if it has one."""
    if line.kind in _NAMED_LINES or (line.kind == "require" and line.items[0]):
        return line.name
    if line.kind in _LINES_NAMED_BY_KIND:
        return line.kind
    if line.kind == "spend":
        return line.items[1].span.words.rpartition(".")[2]  # type: ignore[no-any-return]
    if line.kind == "deck_line":
        kind, title = line.items[1:3]
        return str(title.text if title.kind == "TEXT" and not line.items[4] else kind.text)
    return None


def named_lines(node: Node) -> Iterator[tuple[str, Node]]:
    """Every named line in a part, at any depth."""
    for line in node.walk():
        if line is not node and (name := line_name(line)) is not None:
            yield name, line


def swapped(node: Node, old: Node, new: list[Node]) -> Node:
    """A copy of `node` with the lines `new` where the line `old` was."""
    items: list[Node | None] = []
    for item in node.items:
        if item is old:
            items += new
        else:
            items.append(swapped(item, old, new) if item is not None and item.items else item)
    unchanged = len(items) == len(node.items) and all(map(lambda a, b: a is b, items, node.items))
    return node if unchanged else node.having(*items)
