"""Rules files, and the other files that they name."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from rulelang import bundled, limits
from rulelang.errors import Problem, RulesError, Source, Span, UsageError, printable, suggestion
from rulelang.syntax import ast
from rulelang.syntax.parser import parse
from rulelang.syntax.text import decode

_CLAIMS = "(claims)"
_RULES, _SHEETS = (".rules",), (".csv", ".tsv")


class RulesFile:
    """One file. `links` has the files that it names, by the words that name them.

    A file without a `reader`, as in a saved game, has all the links that it will ever have.
    """

    def __init__(self, source: Source, path: str = "", reader: Reader | None = None) -> None:
        self.source = source
        self.path = path
        self.reader = reader
        self.links: dict[str, RulesFile] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "reader": self.reader and Reader()}

    @property
    def declarations(self) -> tuple[ast.Declaration, ...]:
        return parse(self.source).declarations

    @property
    def problems(self) -> tuple[Problem, ...]:
        """The file's syntax errors."""
        return parse(self.source).problems

    @property
    def header(self) -> ast.Header:
        """If there is none, this raises RulesError, with the file's syntax errors too."""
        first = next(iter(self.declarations), None)
        if isinstance(first, ast.Header):
            return first
        if isinstance(first, ast.Invalid):
            raise RulesError(self.problems)
        span = first.span if first else Span(self.source, 0, 0)
        empty = "" if first else "this file is empty; "
        message = "a rules file begins with 'game \"Title\"' or 'variant \"Title\" extends ...'"
        raise RulesError([*self.problems, Problem(span, empty + message)])

    @property
    def bases(self) -> list[RulesFile]:
        """The files that this one extends."""
        return [self.link(reference) for reference in self.header.bases]

    def sheet(self, reference: ast.Text) -> SheetFile:
        """The neighbouring spreadsheet that a text means."""
        file = self.link(reference, _SHEETS)
        return SheetFile(file.source, file.path)

    def link(self, reference: ast.Name | ast.Text, endings: tuple[str, ...] = _RULES) -> RulesFile:
        """The bundled file that a name means, or the neighbouring file that a text means."""
        key = _key(reference)
        if key not in self.links:
            if self.reader is None:
                raise reference.fault(f"the saved game does not hold the file {key}")
            try:
                self.links[key] = self.reader.read(self._path_of(reference, endings))
            except UsageError as error:
                raise reference.fault(str(error)) from None
        return self.links[key]

    def _path_of(self, reference: ast.Name | ast.Text, endings: tuple[str, ...]) -> str:
        name = reference.text
        if isinstance(reference, ast.Name):
            paths = bundled.paths()
            if name not in paths:
                hint = suggestion(name, paths) or f'; a file of yours is written "{name}.rules"'
                raise reference.fault(f"there is no bundled rules file called '{name}'" + hint)
            return paths[name]
        if not self.path:
            raise reference.fault("rules given as text have no folder, so they cannot name a file")
        path = os.path.join(os.path.dirname(self.path), name.replace("\\", "/"))
        # On Windows no relative path leads to another drive. A network share is still refused.
        drive, own = (os.path.splitdrive(p)[0].upper() for p in (name, os.path.abspath(self.path)))
        is_on_another_drive = len(drive) == len("D:") and drive != own
        is_its_kind = os.path.realpath(path).lower().endswith(endings)
        if (os.path.isabs(name) and not is_on_another_drive) or not is_its_kind:
            bare = "_".join(name.lower().split())
            hint = (
                f"; the bundled file is {bare}, without quotes" if bare in bundled.paths() else ""
            )
            ending = " or ".join(endings)
            raise reference.fault(f"name a file that ends in {ending}, by its path from here{hint}")
        return path

    def claims(self) -> RulesFile | None:
        """The file of invariants and scenarios beside this one."""
        if _CLAIMS not in self.links and self.reader and self.path.endswith(".rules"):
            path = self.path.removesuffix(".rules") + bundled.CLAIMS_SUFFIX
            if self.reader.has(path) and os.path.realpath(path).endswith(".rules"):
                self.links[_CLAIMS] = self.reader.read(path)
        return self.links.get(_CLAIMS)


class SheetFile(RulesFile):
    """A spreadsheet. Among a game's files it stands as a library that declares nothing itself."""

    @property
    def declarations(self) -> tuple[ast.Declaration, ...]:
        return ()

    @property
    def problems(self) -> tuple[Problem, ...]:
        return ()

    @property
    def header(self) -> ast.Header:
        span = Span(self.source, 0, 0)
        return ast.Header(span, ast.FileKind.LIBRARY, ast.Text(span, self.source.name), ())


def _key(reference: ast.Name | ast.Text) -> str:
    return reference.text if isinstance(reference, ast.Name) else f'"{reference.text}"'


class Reader:
    """Reads the files of one game, each of them once."""

    def __init__(self, known: Iterable[RulesFile] = ()) -> None:
        self._files = {os.path.realpath(file.path): file for file in known if file.path}

    def open(self, name: str | os.PathLike[str], what: str) -> RulesFile:
        """The file for a user's word, which is a bundled name or a path."""
        if not isinstance(name, str | os.PathLike):
            raise UsageError(f"a {what} is given by its name or path, not as {name!r}")
        paths = bundled.paths()
        if isinstance(name, str) and name in paths:
            return self.read(paths[name])
        path = os.fsdecode(name)
        if "\0" in path or not os.path.exists(path):
            shown = printable(path[:200])
            hint = suggestion(shown, paths)
            if "\0" not in path and os.path.isfile(f"{path}.rules"):
                hint = f"; did you mean '{shown}.rules'?"
            raise UsageError(f"there is no bundled {what} or file called '{shown}'{hint}")
        return self.read(path)

    def has(self, path: str) -> bool:
        return os.path.isfile(path)

    def read(self, path: str) -> RulesFile:
        real = os.path.realpath(path)
        if real not in self._files:
            if len(self._files) >= limits.FILES:
                raise UsageError(f"a game is made of at most {limits.FILES} files")
            self._files[real] = self.load(path, real)
        return self._files[real]

    def load(self, path: str, real: str) -> RulesFile:
        """A file that has not been read yet. `real` is its path without links."""
        if not os.path.isfile(real):
            reason = "is not a file" if os.path.exists(real) else "does not exist"
            raise UsageError(f"'{printable(path)}' {reason}")
        try:
            with open(real, "rb") as file:
                data = file.read(limits.FILE_BYTES + 1)
        except OSError as error:
            raise UsageError(f"cannot read '{printable(path)}': {error.strerror}") from None
        return RulesFile(decode(path, data), os.path.abspath(path), self)


def to_record(roots: list[RulesFile], used: set[str]) -> list[dict[str, Any]]:
    """The roots, in order, then each file they lead to whose text is in `used`.

    Bases are kept even if unused: a variant's own copy of the game is needed for its title.
    """
    files = list(roots)
    entries = []
    for file in files:
        tops = file.declarations[:1] if file.links else ()
        bases = [_key(base) for top in tops if isinstance(top, ast.Header) for base in top.bases]
        links = {
            key: to
            for key, to in sorted(file.links.items())
            if to.source.text in used or key in bases
        }
        files += [to for to in dict.fromkeys(links.values()) if to not in files]
        entries.append(
            {
                "name": os.path.basename(file.source.name),
                "links": {key: files.index(to) for key, to in links.items()},
                "text": file.source.text,
            }
        )
    return entries
