"""Places in a text as an editor holds it, and in the same text as the compiler reads it.

The compiler reads it without a byte-order mark, with one kind of line break, and with accents
composed. An editor counts lines by \\n, \\r\\n and \\r, and columns in units of some encoding.
"""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from enum import Enum
from itertools import accumulate
from typing import NamedTuple

_LINE_BREAK = re.compile(r"\r\n|\r|\n")


class Units(Enum):
    """What a column counts."""

    BYTES = "utf-8"
    UTF_16 = "utf-16"
    CHARACTERS = "utf-32"

    def width(self, text: str) -> int:
        if self is Units.CHARACTERS or text.isascii():
            return len(text)
        if self is Units.BYTES:
            return len(text.encode("utf-8", "surrogatepass"))
        return len(text.encode("utf-16-le", "surrogatepass")) // 2


class Position(NamedTuple):
    """Both count from 0."""

    line: int
    column: int


class Positions:
    """An *offset* is in the compiler's text, and an *index* in the editor's."""

    def __init__(self, text: str, units: Units = Units.CHARACTERS) -> None:
        self._units = units
        self._lines = _LINE_BREAK.split(text)
        self._indexes = [0, *(found.end() for found in _LINE_BREAK.finditer(text))]
        lengths = (len(self._as_read(n, line)) + 1 for n, line in enumerate(self._lines[:-1]))
        self._offsets = [0, *accumulate(lengths)]

    def offset(self, position: Position) -> int:
        """A position past the end of its line, or of the text, stands for that end."""
        number = min(position.line, len(self._lines) - 1)
        line = self._lines[number]
        count = len(line)
        if number == position.line:
            count = self._most(line, self._units.width, position.column)
        return self._offsets[number] + len(self._as_read(number, line[:count]))

    def position(self, offset: int) -> Position:
        number, count = self._find(offset)
        return Position(number, self._units.width(self._lines[number][:count]))

    def offset_of_index(self, index: int) -> int:
        number = max(bisect_right(self._indexes, index) - 1, 0)
        start = self._lines[number][: max(index - self._indexes[number], 0)]
        return self._offsets[number] + len(self._as_read(number, start))

    def index(self, offset: int) -> int:
        number, count = self._find(offset)
        return self._indexes[number] + count

    def _find(self, offset: int) -> tuple[int, int]:
        """An offset's line, and how many of that line's characters come before it."""
        number = bisect_right(self._offsets, offset) - 1
        line, wanted = self._lines[number], offset - self._offsets[number]
        return number, self._most(line, lambda start: len(self._as_read(number, start)), wanted)

    @staticmethod
    def _most(line: str, measure: Callable[[str], int], limit: int) -> int:
        """The length of the longest start of a line that measures no more than a limit."""
        if line.isascii():
            return min(limit, len(line))
        return bisect_right(range(len(line) + 1), limit, key=lambda n: measure(line[:n])) - 1

    @staticmethod
    def _as_read(number: int, line: str) -> str:
        return unicodedata.normalize("NFC", line if number else line.lstrip("\ufeff"))
