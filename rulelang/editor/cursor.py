"""Read the declaration in which an author is typing, with a name of our own at the cursor."""

from __future__ import annotations

import re
from enum import Enum, auto

import attrs

from rulelang.errors import Source
from rulelang.syntax import ast
from rulelang.syntax.mending import Mender
from rulelang.syntax.tokens import BLANK, NAME, QUOTES, TEXT, TOKEN, split_declarations

HERE = f"{BLANK}here"
_CLOSERS = {"(": ")", "[": "]"}
_OPEN_BRACE = re.compile(r"(?:\{\{|\{[^{}]*\}|[^{])*\{(?!\{)([^{}]*)")


class Within(Enum):
    CODE = auto()
    TEXT = auto()
    #: In a text's braces.
    BRACES = auto()
    #: In a comment or a number.
    NOTHING = auto()


@attrs.frozen
class Cursor:
    """From `start` to `end` is the word or text being typed.

    In `declaration`, `HERE` has its place.
    `accepted` has the grammar's symbols that could stand there.
    """

    within: Within
    start: int
    end: int
    declaration: ast.Declaration | None = None
    accepted: tuple[str, ...] = ()
    #: The stretch of the file that the declaration takes the place of.
    stretch: range = range(0)


def cursor_at(source: Source, offset: int) -> Cursor:
    text = source.text
    first = text.rfind("\n", 0, offset) + 1
    last = len(text) if (last := text.find("\n", offset)) < 0 else last
    within, start, end, line = _marked(text[first:last], offset - first)
    if within is Within.NOTHING:
        return Cursor(within, offset, offset)
    groups = split_declarations(f"{text[:first]}{line}{text[last:]}")
    lines = next(group for group in groups if any(at == first for at, _ in group))
    growth = len(line) - (last - first)
    lines = [(at - growth if at > first else at, each) for at, each in lines]
    mender = Mender(source, lines)
    here = [token for token in mender.tokens if HERE in token.text]
    accepted = tuple(mender.accepted_at(here[0])) if here else ()
    stretch = range(lines[0][0], max(last, lines[-1][0]) + 1)
    return Cursor(within, first + start, first + end, mender.declaration(), accepted, stretch)


def _marked(line: str, column: int) -> tuple[Within, int, int, str]:
    """What the cursor is within, the stretch being typed, and the line with `HERE` for that."""
    for found in TOKEN.finditer(line):
        kind = found.lastgroup or ""
        start, end = found.span(kind)
        if start > column:
            break
        if kind == NAME and column <= end:
            return Within.CODE, start, end, f"{line[:start]}{HERE}{line[end:]}"
        if kind == TEXT and start < column < end:
            return _marked_text(line, column, start + 1, end - 1)
        if kind == "stray" and found[kind] in QUOTES and start < column:
            return _marked_text(f'{line[:column]}"', column, start + 1, column)
        if kind in ("INT", "end") and start < column <= end:
            return Within.NOTHING, column, column, line
    return Within.CODE, column, column, f"{line[:column]}{HERE} {line[column:]}"


def _marked_text(line: str, column: int, start: int, end: int) -> tuple[Within, int, int, str]:
    if (brace := _OPEN_BRACE.fullmatch(line, start, column)) is None:
        return Within.TEXT, start, end, f"{line[:start]}{HERE}{line[end:]}"
    inner = brace.start(1)
    rest = re.split("[{}]", line[inner:end])[0]
    within, first, last, marked = _marked(rest, column - inner)
    closers: list[str] = []
    for sign in re.findall(r"[][()]", marked):
        closers = [_CLOSERS[sign], *closers] if sign in _CLOSERS else closers[1:]
    # Braces are filled only if they name something, and `me` is always there.
    filled = f"{line[:start]}{{[me, ({marked}{''.join(closers)})]}}{line[end:]}"
    within = Within.BRACES if within is Within.CODE else Within.NOTHING
    return within, inner + first, inner + last, filled
