"""The order in which a game's files apply: bases first, each file once."""

from __future__ import annotations

from typing import NamedTuple

from rulelang.semantics.files import RulesFile


class Layer(NamedTuple):
    """`builds_on` has the texts of the files whose changes this one may override."""

    file: RulesFile
    builds_on: frozenset[str]


def layers(game: RulesFile, variants: list[RulesFile], with_claims: bool) -> list[Layer]:
    if game.header.kind == "library":
        raise game.header.fault("this is a library, not a game; a game takes it in with 'use'")
    stack = _Stack(with_claims)
    stack.add(game, ())
    stack.game = frozenset(stack.layers)
    for variant in variants:
        if variant.header.kind != "variant":
            raise variant.header.fault(f"this is a {variant.header.kind}, not a variant")
        stack.add(variant, ())
    return list(stack.layers.values())


class _Stack:
    def __init__(self, with_claims: bool) -> None:
        self.with_claims = with_claims
        self.layers: dict[str, Layer] = {}
        self.titles: list[str] = []
        self.game: frozenset[str] = frozenset()
        self.covered: dict[str, frozenset[str]] = {}

    def add(self, file: RulesFile, path: tuple[RulesFile, ...]) -> frozenset[str]:
        """Add a file after all that it rests on, and return their texts with its own."""
        text, header = file.source.text, file.header
        if file in path:
            names = " -> ".join(f.header.name for f in (*path[path.index(file) :], file))
            raise path[-1].header.fault(f"these files rest on each other in a circle: {names}")
        if self.game and header.kind == "game":
            # A game is known by its title, so that variants also fit a user's copy of it.
            if header.name not in self.titles:
                message = f"this variant is for {header.name}, and the game is {self.titles[-1]}"
                raise path[-1].header.fault(message)
            return self.game
        if text in self.covered:
            return self.covered[text]
        path = (*path, file)
        below = self.game
        if (base := file.base) is not None:
            if base.header.kind == "library":
                raise header.fault("a library cannot be extended; take it in with 'use'")
            below |= self.add(base, path)
        if header.kind == "game":
            self.titles.append(header.name)
        below = self._add_one(file, below, path)
        if self.with_claims and (claims := file.claims()) is not None:
            below = self._add_one(claims, below, path)
        self.covered[text] = below
        return below

    def _add_one(
        self, file: RulesFile, below: frozenset[str], path: tuple[RulesFile, ...]
    ) -> frozenset[str]:
        for use in file.declarations:
            if use.kind == "use":
                library = file.link(use.items[0])
                if library.header.kind != "library":
                    raise use.fault(f"'use' takes a library, and this is a {library.header.kind}")
                below |= self.add(library, path)
        below |= {file.source.text}
        self.layers.setdefault(file.source.text, Layer(file, below))
        return below
