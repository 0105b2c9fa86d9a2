"""The order in which a game's files apply: bases first, each file once."""

from __future__ import annotations

import attrs

from rulelang import limits
from rulelang.errors import RulesError
from rulelang.syntax import ast
from rulelang.syntax.ast import FileKind
from rulelang.variants.files import RulesFile


@attrs.frozen
class Layer:
    """`builds_on` has the texts of the files whose changes this one may override."""

    file: RulesFile
    builds_on: frozenset[str]


def layers(game: RulesFile, variants: list[RulesFile], with_claims: bool) -> list[Layer]:
    """Raises RulesError if the files make no game, with the syntax errors of those that it read."""
    stack = _Stack(with_claims)
    try:
        stack.add_all(game, variants)
    except RulesError as error:
        unread = [problem for file in stack.read for problem in file.problems]
        problems = list(dict.fromkeys([*unread, *error.problems]))
        raise RulesError(problems[: limits.PROBLEMS]) from None
    return list(stack.layers.values())


class _Stack:
    def __init__(self, with_claims: bool) -> None:
        self.with_claims = with_claims
        self.layers: dict[str, Layer] = {}
        self.titles: list[str] = []
        self.game: frozenset[str] = frozenset()
        self.covered: dict[str, frozenset[str]] = {}
        self.read: list[RulesFile] = []

    def add_all(self, game: RulesFile, variants: list[RulesFile]) -> None:
        if self._header(game).kind is FileKind.LIBRARY:
            raise game.header.fault("this is a library, not a game; a game takes it in with 'use'")
        self.add(game, ())
        self.game = frozenset(self.layers)
        for variant in variants:
            if (kind := self._header(variant).kind) is not FileKind.VARIANT:
                raise variant.header.fault(f"this is a {kind.value}, not a variant")
            self.add(variant, ())

    def _header(self, file: RulesFile) -> ast.Header:
        self.read.append(file)
        return file.header

    def add(self, file: RulesFile, path: tuple[RulesFile, ...]) -> frozenset[str]:
        """Add a file after all that it rests on, and return their texts with its own."""
        text, header = file.source.text, self._header(file)
        if file in path:
            names = " -> ".join(f.header.title.text for f in (*path[path.index(file) :], file))
            raise path[-1].header.fault(f"these files rest on each other in a circle: {names}")
        if self.game and header.kind is FileKind.GAME:
            # A game is known by its title, so that variants also fit a user's copy of it.
            if header.title.text not in self.titles:
                message = (
                    f"this variant is for {header.title.text}, and the game is {self.titles[-1]}"
                )
                raise path[-1].header.fault(message)
            return self.game
        if text in self.covered:
            return self.covered[text]
        path = (*path, file)
        below = self.game
        if (base := file.base) is not None:
            if self._header(base).kind is FileKind.LIBRARY:
                raise header.fault("a library cannot be extended; take it in with 'use'")
            below |= self.add(base, path)
        if header.kind is FileKind.GAME:
            self.titles.append(header.title.text)
        below = self._add_one(file, below, path)
        if self.with_claims and (claims := file.claims()) is not None:
            below = self._add_one(claims, below, path)
        self.covered[text] = below
        return below

    def _add_one(
        self, file: RulesFile, below: frozenset[str], path: tuple[RulesFile, ...]
    ) -> frozenset[str]:
        self.read.append(file)
        for use in file.declarations:
            if isinstance(use, ast.Invalid) and use.span.words.startswith("use "):
                # There is no telling which names the library would have declared.
                raise RulesError(file.problems)
            if isinstance(use, ast.Use):
                library = file.link(use.file)
                if (kind := self._header(library).kind) is not FileKind.LIBRARY:
                    raise use.fault(f"'use' takes a library, and this is a {kind.value}")
                below |= self.add(library, path)
        below |= {file.source.text}
        self.layers.setdefault(file.source.text, Layer(file, below))
        return below
