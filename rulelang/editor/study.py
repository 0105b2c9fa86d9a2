"""What can be learnt of a stack of files, however faulty. Each stage runs when first asked for."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable
from functools import cached_property

from rulelang import review
from rulelang.check.game import checked
from rulelang.check.model import Model
from rulelang.editor import focus
from rulelang.editor.catalogue import Catalogue, catalogue_of
from rulelang.editor.project import Stack
from rulelang.errors import RulelangError
from rulelang.meaning import Meaning
from rulelang.syntax import ast
from rulelang.variants.files import RulesFile
from rulelang.variants.layers import Layer
from rulelang.variants.merge import merge
from rulelang.variants.rules import Rules


class Study:
    def __init__(self, stack: Stack) -> None:
        self.stack = stack
        self.file = stack.file

    @cached_property
    def layers(self) -> list[Layer]:
        """None at all, if the files make no game."""
        with contextlib.suppress(RulelangError):
            return self.stack.layers()
        return []

    @cached_property
    def files(self) -> dict[RulesFile, tuple[ast.Declaration, ...]]:
        """Each file's declarations as this stack reads them, the file in question among them."""
        found = {layer.file: layer.declarations for layer in self.layers}
        if all(file.source != self.file.source for file in found):
            found[self.file] = self.file.declarations
        return found

    @cached_property
    def own(self) -> tuple[ast.Declaration, ...]:
        """The declarations of the file in question."""
        return next(v for file, v in self.files.items() if file.source == self.file.source)

    @cached_property
    def catalogue(self) -> Catalogue:
        return catalogue_of(*self.files.values())

    @cached_property
    def rules(self) -> Rules | None:
        return merge(self.layers, with_claims=True) if self.layers else None

    def model(self, only: Callable[[Rules], Iterable[ast.Node]] | None = None) -> Model | None:
        """Of all the parts, or only of some."""
        if self.rules is None:
            return None
        parts = frozenset(only(self.rules)) if only else None
        return checked(Model(self.rules, Meaning.CURRENT, only=parts), {}).model

    @cached_property
    def cards(self) -> dict[str, ast.DeckLine]:
        """The line that gives each card, those whose names are worked out too."""
        model = self.model(focus.things)
        return review.card_lines(model) if model else {}
