"""Who changed and added what, so that a stack of variants means the same in any order.

Two files are *strangers* if neither builds on the other.
"""

from __future__ import annotations

import attrs

from rulelang.errors import RulesError, Source
from rulelang.syntax.ast import Node
from rulelang.variants.files import RulesFile
from rulelang.variants.parts import CLAIMS, keyword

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


class Conflicts:
    def __init__(self) -> None:
        #: The texts of the files that the one now being applied builds on.
        self.builds_on: frozenset[str] = frozenset()
        self._variants: set[Source] = set()
        self._extended: set[Source] = set()
        self._changes: list[Entry] = []
        self._additions: list[Entry] = []

    def meet(self, variant: RulesFile) -> None:
        """Note the variant that is applied next, and the files that it extends."""
        self._variants.add(variant.source)
        self._extended = {variant.source}
        while variant.base is not None and variant.base.source not in self._extended:
            variant = variant.base
            self._extended.add(variant.source)

    def claim(self, path: Path, node: Node, before: Node | None = None) -> None:
        """Note that this file sets, replaces or removes something, which no stranger may do too."""
        if path[0] in _CLAIMS:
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
        return last.span.source != setting.span.source

    def add(self, path: Path, extension: Node) -> None:
        self._additions.append(Entry(path, extension))

    def additions(self, path: Path) -> list[Entry]:
        """What strangers have added to this or inside it, in order."""
        inside = (entry for entry in self._additions if is_within(entry.path, path))
        return list(filter(self._is_a_strangers, inside))

    def refuse_shared_name(self, name: str, node: Node, twin: Node) -> None:
        """Raise if the twin is from a variant that this file does not extend."""
        if twin.span.source in self._variants - self._extended:
            how = "have one extend the other, or put the part in a library that both 'use'"
            raise node.fault(f"two variants add '{name}'; rename one, or to share it, {how}", twin)

    def _is_a_strangers(self, entry: Entry) -> bool:
        return entry.node.span.source.text not in self.builds_on
