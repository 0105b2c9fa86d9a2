"""A game's parts, with all its variants applied."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeVar

import attrs

from rulelang.errors import Problem
from rulelang.syntax import ast

P = TypeVar("P", bound=ast.Node)

#: A part's class and name, such as (ast.Action, "bank"), (ast.Zone, "player.hand") or
#: (ast.Flow, "turn"). `players`, `scores` and `longest game` have the name "".
Key = tuple[type[ast.Node], str]


@attrs.frozen(eq=False)
class Rules:
    """`parts` are in the order written. `settings` are the `set` lines in force, by their target.

    If some declarations could not be read or applied, `problems` says why, and `unread` has the
    words in them: a name among those may well be declared, so its absence is not worth reporting.
    """

    header: ast.Header
    notes: tuple[str, ...]
    parts: Mapping[Key, ast.Part]
    settings: Mapping[str, ast.Set]
    problems: tuple[Problem, ...] = ()
    unread: frozenset[str] = frozenset()

    def all(self, kind: type[P]) -> list[P]:
        return [part for part in self.parts.values() if isinstance(part, kind)]

    def get(self, kind: type[P], name: str = "") -> P | None:
        part = self.parts.get((kind, name))
        return part if isinstance(part, kind) else None

    def flow(self, stage: ast.Stage) -> ast.Flow | None:
        return self.get(ast.Flow, stage.value)
