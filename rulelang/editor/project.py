"""An author's files as they stand in the editor, and the game to which each belongs."""

from __future__ import annotations

import contextlib
import functools
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

import attrs

from rulelang import bundled, limits
from rulelang.errors import RulelangError, Source, UsageError
from rulelang.syntax import ast
from rulelang.syntax.mending import mended
from rulelang.syntax.text import normalise
from rulelang.variants.files import Reader, RulesFile
from rulelang.variants.layers import Layer, layers
from rulelang.variants.parts import subject_of

#: The most folders under those of a project in which to look for rules files.
_MOST_FOLDERS = 2_000
_NEVER_SEARCHED = ("node_modules", "__pycache__", "site-packages")
#: What a library is put on when no game is known to use it.
_STAND_IN = Source("<game>", 'game ""\nuse library')
_LIBRARY = "library"


def is_a_sheet(name: str) -> bool:
    return name.lower().endswith((".csv", ".tsv"))


def claimed_by(name: str) -> str | None:
    """For a file of claims, the file that they are about."""
    stem = name.removesuffix(bundled.CLAIMS_SUFFIX)
    return f"{stem}.rules" if stem != name else None


class MendedFile(RulesFile):
    """A file whose faulty lines are read as far as they go."""

    @functools.cached_property
    def declarations(self) -> tuple[ast.Declaration, ...]:
        return mended(self.source)


class Desk(Reader):
    """Reads the editor's text of a file before the disk's. A source is named by its real path."""

    def __init__(self, unsaved: Mapping[str, str], kind: type[RulesFile]) -> None:
        super().__init__()
        self._unsaved = unsaved
        self._kind = kind
        #: The real path of each file that was looked for, whether or not it is there.
        self.sought: set[str] = set()

    def has(self, path: str) -> bool:
        self.sought.add(os.path.realpath(path))
        return os.path.realpath(path) in self._unsaved or super().has(path)

    def load(self, path: str, real: str) -> RulesFile:
        self.sought.add(real)
        if real in self._unsaved:
            return self._kind(normalise(real, self._unsaved[real]), real, self)
        try:
            return self._kind(super().load(real, real).source, real, self)
        except UsageError:
            return super().load(path, real)  # For the same error, in the author's own words.

    def document(self, name: str) -> RulesFile:
        """By its real path, or by any other name if it has never been saved."""
        if os.path.isabs(name) or name not in self._unsaved:
            return self.read(name)
        return self._kind(normalise(name, self._unsaved[name]), "", self)


@attrs.frozen(eq=False)
class Stack:
    """`file` is the one in question, and is among the files of `game` with its `variants`."""

    file: RulesFile
    game: RulesFile
    variants: Sequence[RulesFile] = ()

    @property
    def is_a_game(self) -> bool:
        """If not, the file's names can be listed, but nothing can be said to be missing."""
        return self.game.source != _STAND_IN

    def layers(self) -> list[Layer]:
        """Raises RulesError if the files make no game."""
        return layers(self.game, list(self.variants), with_claims=True)


def standing_alone(file: RulesFile) -> Stack:
    """A game or a variant is its own stack, and a library is put on an empty game."""
    if kind_of(file) is not ast.FileKind.LIBRARY:
        return Stack(file, file)
    game = RulesFile(_STAND_IN)
    game.links[_LIBRARY] = file
    return Stack(file, game)


def kind_of(file: RulesFile) -> ast.FileKind | None:
    first = next(iter(file.declarations), None)
    return first.kind if isinstance(first, ast.Header) else None


@attrs.frozen(eq=False)
class Project:
    """`unsaved` has the text of each open file, by its name. `folders` are searched for others."""

    unsaved: Mapping[str, str] = attrs.Factory(dict)
    folders: Sequence[str] = ()

    def stack(self, name: str, *, mending: bool = False) -> Stack:
        """Raises RulesError or UsageError if the file itself cannot be read as text."""
        kind = MendedFile if mending else RulesFile
        desk = Desk(self.unsaved, kind)
        if (top := self._top(name, set())) == name:
            return standing_alone(desk.document(name))
        return Stack(desk.document(name), standing_alone(desk.document(top)).game)

    def reread(self, stack: Stack, *, mending: bool = False) -> Stack:
        """The same files, as this project has them."""
        desk = Desk(self.unsaved, MendedFile if mending else RulesFile)
        top = stack.game if stack.is_a_game else stack.game.links[_LIBRARY]
        game = standing_alone(desk.document(top.source.name)).game
        return Stack(desk.document(stack.file.source.name), game)

    def text(self, name: str) -> str:
        """A file as an editor would show it, or nothing if it cannot be read."""
        if name in self.unsaved:
            return self.unsaved[name]
        if not os.path.isfile(name):
            return ""
        with contextlib.suppress(OSError), open(name, "rb") as file:
            data = file.read(limits.FILE_BYTES)
            return data.decode(json.detect_encoding(data), "replace")
        return ""

    def _top(self, name: str, seen: set[str]) -> str:
        """The game or variant that takes in a file, or else the nearest to one."""
        seen.add(name)
        desk = Desk(self.unsaved, RulesFile)
        if rules := claimed_by(name):
            return self._top(os.path.realpath(rules), seen) if desk.has(rules) else name
        if not is_a_sheet(name) and kind_of(desk.document(name)) is not ast.FileKind.LIBRARY:
            return name
        word = os.path.basename(name).removesuffix(".rules")
        for other in self.files_with([word], near=name):
            if other not in seen and name in _named_by(desk.document(other)):
                return self._top(other, seen)
        return name

    def files_with(self, words: Sequence[str], *, near: str) -> Iterator[str]:
        """The rules files that have any of these words, open ones first and then the nearest."""
        for name in _distinct(self._rules_files(near)):
            with contextlib.suppress(RulelangError):
                text = Desk(self.unsaved, RulesFile).document(name).source.text
                if any(word in text for word in words):
                    yield name

    def _rules_files(self, near: str) -> Iterator[str]:
        yield from (name for name in self.unsaved if not is_a_sheet(name))
        if os.path.isabs(near):
            folder = os.path.dirname(near)
            yield from _rules_in(folder, entries(folder))
            yield from _rules_in(parent := os.path.dirname(folder), entries(parent))
        for top in self.folders:
            for folder, inner, names in islice(os.walk(top), _MOST_FOLDERS):
                inner[:] = sorted(n for n in inner if n[0] != "." and n not in _NEVER_SEARCHED)
                yield from _rules_in(folder, sorted(names))


def entries(folder: str) -> list[str]:
    with contextlib.suppress(OSError, ValueError):
        return sorted(os.listdir(folder))[: limits.LIST_ITEMS]
    return []


def _rules_in(folder: str, names: Iterable[str]) -> Iterator[str]:
    return (os.path.realpath(os.path.join(folder, n)) for n in names if n.endswith(".rules"))


def _distinct(names: Iterable[str]) -> Iterator[str]:
    seen: set[str] = set()
    for name in names:
        if name not in seen:
            seen.add(name)
            yield name


def links_of(file: RulesFile) -> Iterator[tuple[ast.Name | ast.Text, RulesFile]]:
    """The files that one names, each with the word that names it. Those not found are left out."""
    for node in file.declarations:
        part = subject_of(node)
        words = node.bases if isinstance(node, ast.Header) else ()
        for word in [node.file] if isinstance(node, ast.Use) else words:
            with contextlib.suppress(RulelangError):
                yield word, file.link(word)
        if isinstance(part, ast.Deck | ast.Table) and part.sheet:
            with contextlib.suppress(RulelangError):
                yield part.sheet, file.sheet(part.sheet)


def _named_by(file: RulesFile) -> list[str]:
    return [other.source.name for _, other in links_of(file)]
