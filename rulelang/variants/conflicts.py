"""Who changed and added what, so that a stack of variants means the same in any order.

Two files are *strangers* if neither builds on the other.
"""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from rulelang.errors import RulesError, Source
from rulelang.syntax.ast import Node, Set
from rulelang.variants.layers import Layer
from rulelang.variants.parts import CLAIMS, keyword
from rulelang.variants.roles import Role, declared

#: A part's keyword and name, then the names of all the lines that lead down to something inside it.
Path = tuple[str, ...]
_CLAIMS = [keyword(kind) for kind in CLAIMS]


@attrs.frozen
class Entry:
    """`node` is the change or addition, and `before` what a replacement took the place of."""

    path: Path
    node: Node
    before: Node | None = None


def is_within(path: Path, outer: Path) -> bool:
    return path[: len(outer)] == outer


def clash(path: Path, node: Node, other: Node) -> RulesError:
    name = ".".join(dict.fromkeys(path[1:]))
    return node.fault(f"two variants change '{name}'; use one, or have one extend the other", other)


def _agree(one: Node, other: Node) -> bool:
    """Whether two `set` lines say the same."""
    is_pair = isinstance(one, Set) and isinstance(other, Set)
    return is_pair and [n.span.words for n in one.children()] == [
        n.span.words for n in other.children()
    ]


class Conflicts:
    def __init__(self, layers: Sequence[Layer]) -> None:
        self._layers = {layer.file.source.text: layer for layer in layers}
        #: The texts of the files that the one now being applied builds on.
        self.builds_on: frozenset[str] = frozenset()
        self._variants: set[Source] = set()
        self._rests_on: frozenset[str] = frozenset()
        self._changes: list[Entry] = []
        self._additions: list[Entry] = []

    def copy(self, layers: Sequence[Layer]) -> Conflicts:
        other = Conflicts(layers)
        other._variants, other._rests_on = {*self._variants}, self._rests_on
        other._changes, other._additions = [*self._changes], [*self._additions]
        return other

    def meet(self, variant: Layer) -> None:
        """Note the variant that is applied next."""
        self._variants.add(variant.file.source)
        self._rests_on = variant.rests_on

    def knows(self, node: Node, other: Node) -> bool:
        """Whether a node's file is the other's, or extends or uses it."""
        return other.span.source.text in self._layers[node.span.source.text].rests_on

    def has_taken(self, name: str, node: Node) -> bool:
        """Whether a node's file, or one that is no stranger to it, has a value or rule so named."""
        text = node.span.source.text
        return any(
            declared(layer.declarations, name) & (Role.GLOBAL | Role.RULE)
            for other, layer in self._layers.items()
            if other in self._layers[text].builds_on or text in layer.builds_on
        )

    def claim(self, path: Path, node: Node, before: Node | None = None) -> None:
        """Note that this file sets, replaces or removes something, which no stranger may do too."""
        if path[0] in _CLAIMS:
            return
        for other in self.rivals(path):
            if not _agree(node, other.node):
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
        return last.span.source != setting.span.source

    def add(self, path: Path, extension: Node) -> None:
        self._additions.append(Entry(path, extension))

    def additions(self, path: Path) -> list[Entry]:
        """What strangers have added to this or inside it, in order."""
        inside = (entry for entry in self._additions if is_within(entry.path, path))
        return list(filter(self._is_a_strangers, inside))

    def refuse_shared_name(self, name: str, node: Node, twin: Node) -> None:
        """Raise if the twin is from a variant that this file does not extend."""
        if twin.span.source in self._variants and twin.span.source.text not in self._rests_on:
            how = "have one extend the other, or put the part in a library that both 'use'"
            raise node.fault(f"two variants add '{name}'; rename one, or to share it, {how}", twin)

    def _is_a_strangers(self, entry: Entry) -> bool:
        return entry.node.span.source.text not in self.builds_on
