"""A rulebook before it is given a format.

Its words are plain text with a few marks in them. The marks are control characters, which
`plain` takes out of everything that comes from a rules file, so an author cannot forge one.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from rulelang.errors import printable

#: Whether a line or section is as in the base game, or what a variant did to it.
Mark = Literal["", "added", "removed", "changed"]

_MARKED = re.compile("\x01([^\x02]*)\x02|\x03([^\x04]*)\x04([^\x05]*)\x05")


class Item(NamedTuple):
    """One line of a nested list."""

    depth: int
    words: str
    mark: Mark = ""


class Row(NamedTuple):
    """A "changed" row has its cells of the base game in `was`."""

    cells: tuple[str, ...]
    mark: Mark = ""
    was: tuple[str, ...] = ()

    def marked_cells(self) -> Iterator[list[tuple[str, Mark]]]:
        """Each cell as its words, or as its old words and then its new ones."""
        for cell, old in zip(self.cells, self.was or self.cells, strict=True):
            if cell != old:
                yield [(old, "removed"), (cell, "added")]
            else:
                yield [(cell, "" if self.was else self.mark)]


class Section(NamedTuple):
    """One part of the rules. `rows` begin with their headings; `source` is the part as written."""

    anchor: str
    title: str
    note: str = ""
    items: tuple[Item, ...] = ()
    rows: tuple[Row, ...] = ()
    source: str = ""
    mark: Mark = ""
    #: Whether each item stands by itself, so that a changed one needs no others round it.
    is_inventory: bool = False

    @property
    def links(self) -> list[str]:
        """The anchors that its lines lead to."""
        return [m[2] for item in self.items for m in _MARKED.finditer(item.words) if m[2]]


class Chapter(NamedTuple):
    title: str
    sections: tuple[Section, ...]


class Book(NamedTuple):
    title: str
    opening: tuple[str, ...]
    chapters: tuple[Chapter, ...]

    @property
    def anchors(self) -> set[str]:
        return {section.anchor for chapter in self.chapters for section in chapter.sections}


def plain(text: str) -> str:
    return printable(text)


def stressed(text: str) -> str:
    """The name of a thing that a rule is talking about."""
    return f"\x01{plain(text)}\x02"


def in_quotes(text: str, mark: Callable[[str], str] = plain) -> str:
    return f"\u201c{mark(text)}\u201d"


def anchor_of(kind: str, name: str) -> str:
    return re.sub(r"\W+", "-", f"{kind} {name}")


def linked(anchor: str, text: str) -> str:
    return f"\x03{anchor}\x04{plain(text)}\x05"


def reference(kind: str, name: str) -> str:
    """The name of another part, in quotes, leading to its section."""
    return f"\u201c{linked(anchor_of(kind, name), name.replace('_', ' '))}\u201d"


def sentence(words: str) -> str:
    """The words with a capital, unless they begin with a stressed name or a seat."""
    match = re.match("\\(*(?:\x03[^\x04]*\x04)?(?=[^\\W\\d])(?!p\\d)", words)
    if match is None:
        return words
    return words[: match.end()] + words[match.end()].upper() + words[match.end() + 1 :]


def rendered(
    words: str,
    escape: Callable[[str], str],
    stress: Callable[[str], str],
    link: Callable[[str, str], str],
) -> str:
    """Marked words in some format. `stress` and `link` are given text that is already escaped."""
    parts, end = [], 0
    for match in _MARKED.finditer(words):
        parts.append(escape(words[end : match.start()]))
        is_stress = match[1] is not None
        parts.append(stress(escape(match[1])) if is_stress else link(match[2], escape(match[3])))
        end = match.end()
    return "".join(parts) + escape(words[end:])
