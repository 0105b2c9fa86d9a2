"""A game's parts, with all its variants applied."""

from __future__ import annotations

from typing import TypeVar

import attrs

from rulelang.errors import Problem, Source
from rulelang.syntax import ast
from rulelang.variants.ordered import OrderedMap

P = TypeVar("P", bound=ast.Node)

#: A part's class and name, such as (ast.Action, "bank"), (ast.Zone, "player.hand") or
#: (ast.Flow, "turn"). `players`, `scores` and `longest game` have the name "".
Key = tuple[type[ast.Node], str]


@attrs.frozen(eq=False)
class Change:
    """What one file did to one part. `before` is None if it added it, `after` if it removed it.

    `header` is the file's, unless it is a file of claims without one.
    """

    key: Key
    before: ast.Part | None
    after: ast.Part | None
    file: Source
    header: ast.Header | None


@attrs.frozen(eq=False)
class Rules:
    """`parts` are in the order written. `settings` are the `set` lines in force, by their target.

    If some declarations could not be read or applied, `problems` says why, and `unread` has the
    words in them: a name among those may well be declared, so its absence is not worth reporting.

    `history` has, in order, each change that a file made to a part of the files below it, and each
    part that a variant added.
    """

    header: ast.Header
    notes: tuple[str, ...]
    parts: OrderedMap[Key, ast.Part]
    settings: OrderedMap[str, ast.Set]
    problems: tuple[Problem, ...] = ()
    unread: frozenset[str] = frozenset()
    history: tuple[Change, ...] = ()
    displays: tuple[ast.Display, ...] = ()

    def all(self, kind: type[P]) -> list[P]:
        return [part for _, part in self.parts.pairs() if isinstance(part, kind)]

    def get(self, kind: type[P], name: str = "") -> P | None:
        part = self.parts.plain.get((kind, name))
        return part if isinstance(part, kind) else None

    @property
    def offers(self) -> list[ast.Action | ast.Reaction]:
        return [p for p in self.parts.values() if isinstance(p, ast.Action | ast.Reaction)]

    def flow(self, stage: ast.Stage) -> ast.Flow | None:
        return self.get(ast.Flow, stage.value)
