"""A rulebook as data, before it is given a format."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum, auto

from attrs import field, frozen

from rulelang.errors import printable


class Mark(StrEnum):
    """What a variant did to a line or a section."""

    SAME = ""
    ADDED = auto()
    REMOVED = auto()
    CHANGED = auto()


@frozen
class Piece:
    """Some words: plain, a name (which may lead to a section), or rules text as written."""

    text: str = field(converter=printable)
    is_name: bool = False
    is_code: bool = False
    anchor: str = ""


Words = tuple[Piece, ...]


@frozen
class Item:
    """One line of a nested list. `guard` is the name of the guard that it tells of."""

    words: Words
    depth: int = 0
    mark: Mark = Mark.SAME
    guard: str = ""


def _printable(cells: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(printable, cells))


@frozen
class Row:
    """A changed row has its cells of the base game in `was`."""

    cells: tuple[str, ...] = field(converter=_printable)
    mark: Mark = Mark.SAME
    was: tuple[str, ...] = ()

    def marked_cells(self) -> Iterator[list[Item]]:
        """Each cell as its words, or as its old words and then its new ones."""
        for cell, old in zip(self.cells, self.was or self.cells, strict=True):
            same = [(cell, Mark.SAME if self.was else self.mark)]
            versions = same if cell == old else [(old, Mark.REMOVED), (cell, Mark.ADDED)]
            yield [Item(words(text), mark=mark) for text, mark in versions if text]


@frozen
class Section:
    """`rows` begin with their headings. `source` is the part as written."""

    anchor: str
    title: Words
    mark: Mark = Mark.SAME
    prose: Sequence[Words] = ()
    items: Sequence[Item] = ()
    rows: Sequence[Row] = ()
    source: str = ""
    #: Whether the prose stands in for lines that only the source has.
    is_summary: bool = False


@frozen
class Book:
    title: Words
    opening: Sequence[Words]
    chapters: Mapping[str, Sequence[Section]]

    @property
    def sections(self) -> list[Section]:
        return [section for chapter in self.chapters.values() for section in chapter]


def words(*pieces: str | Piece) -> Words:
    return tuple(Piece(p) if isinstance(p, str) else p for p in pieces if p)


def name(text: str, anchor: str = "") -> Piece:
    return Piece(text, is_name=True, anchor=anchor)


def code(text: str) -> Piece:
    return Piece(text, is_code=True)


def joined(pieces: Iterable[Piece]) -> Words:
    """The pieces with commas between them."""
    return tuple(piece for item in pieces for piece in (Piece(", "), item))[1:]
