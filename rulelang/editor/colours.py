"""Each token of a file, with what it is. The words are those of the Language Server Protocol."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, Flag, auto
from typing import NamedTuple

from rulelang.check.options import BRACES
from rulelang.editor.index import Index, Occurrence
from rulelang.editor.mentions import Sort, Verb
from rulelang.syntax import ast
from rulelang.syntax.parser import lookahead
from rulelang.syntax.tokens import INT, NAME, TEXT, TOKEN


class Colour(Enum):
    KEYWORD = "keyword"
    STRING = "string"
    NUMBER = "number"
    COMMENT = "comment"
    OPERATOR = "operator"
    VARIABLE = "variable"
    PARAMETER = "parameter"
    PROPERTY = "property"
    FUNCTION = "function"
    METHOD = "method"
    EVENT = "event"
    TYPE = "type"
    ENUM = "enum"
    ENUM_MEMBER = "enumMember"
    NAMESPACE = "namespace"


class Shade(Flag):
    DECLARATION = auto()
    READONLY = auto()
    DEFAULT_LIBRARY = auto()


PLAIN = Shade(0)


class Stroke(NamedTuple):
    """It lies on one line, and overlaps no other."""

    start: int
    end: int
    colour: Colour
    shade: Shade = PLAIN


_COLOURS = {
    **dict.fromkeys([Sort.OPTION, Sort.ZONE, Sort.VAR, Sort.GROUPS], Colour.VARIABLE),
    **dict.fromkeys([Sort.DEFINE, Sort.MEASURE, Sort.PROCEDURE, Sort.PAYMENT], Colour.FUNCTION),
    **dict.fromkeys([Sort.ACTION, Sort.REACTION, Sort.CHOICE], Colour.METHOD),
    **dict.fromkeys([Sort.CARD_TYPE, Sort.GROUP], Colour.TYPE),
    **dict.fromkeys([Sort.ROW, Sort.WORD], Colour.ENUM_MEMBER),
    **dict.fromkeys([Sort.COLUMN, Sort.FIELD, Sort.LINE, Sort.REQUIRE], Colour.PROPERTY),
    **dict.fromkeys([Sort.FILE, Sort.DECK], Colour.NAMESPACE),
    Sort.TABLE: Colour.ENUM,
    Sort.LOCAL: Colour.PARAMETER,
    Sort.STAGE: Colour.KEYWORD,
}
#: Names to the parser, but the language's own words wherever nothing else is so called.
_WORDS = frozenset("all any empty name nobody others owner".split())
_PUNCTUATION = frozenset(".,:()[]")


def strokes(index: Index) -> Iterator[Stroke]:
    """In the order of the text."""
    source = index.study.file.source
    names = {o.span[1:]: o for o in index.occurrences if o.span.source == source}
    offset = 0
    for line in source.text.split("\n"):
        for found in TOKEN.finditer(source.text, offset, offset + len(line)):
            kind = found.lastgroup or ""
            start, end = found.span(kind)
            if kind == NAME:
                yield _word(start, end, found[kind], names.get((start, end)))
            elif kind == TEXT:
                yield from _text(source.text, start, end, names)
            elif kind == INT:
                yield Stroke(start, end, Colour.NUMBER)
            elif kind == "sign" and found[kind] not in _PUNCTUATION:
                yield Stroke(start, end, Colour.OPERATOR)
            elif kind == "end" and start < end:
                yield Stroke(start, end, Colour.COMMENT)
        offset += len(line) + 1


def _text(
    text: str, start: int, end: int, names: dict[tuple[int, int], Occurrence]
) -> Iterator[Stroke]:
    """The names in its braces have their own colours."""
    for braces in BRACES.finditer(text, start, end):
        for found in TOKEN.finditer(text, *braces.span(1)) if braces[1] else ():
            if name := names.get(found.span(NAME)):
                first, last = found.span(NAME)
                yield Stroke(start, first, Colour.STRING)
                yield _word(first, last, found[NAME], name)
                start = last
    yield Stroke(start, end, Colour.STRING)


def _word(start: int, end: int, word: str, found: Occurrence | None) -> Stroke:
    if found is None or not (found.symbols or found.is_built_in):
        is_own = word in _WORDS or (found is None and word in lookahead().terminals)
        return Stroke(start, end, Colour.KEYWORD if is_own else Colour.VARIABLE)
    is_a_member = isinstance(found.holder, ast.Attribute) and found.holder.name.text == word
    if found.is_built_in:
        colour = Colour.PROPERTY if is_a_member else _of_built_in(found, word)
        return Stroke(start, end, colour, Shade.DEFAULT_LIBRARY)
    sort = found.symbols[0].sort
    shade = Shade.DECLARATION if found.verb is Verb.DECLARES else PLAIN
    shade |= Shade.READONLY if sort is Sort.OPTION else PLAIN
    colour = Colour.PROPERTY if is_a_member else _COLOURS.get(sort, Colour.EVENT)
    return Stroke(start, end, colour, shade)


def _of_built_in(found: Occurrence, word: str) -> Colour:
    match found.holder:
        case ast.Call(name=name) if name.text == word:
            return Colour.FUNCTION
        case ast.TypeName() | ast.Each() | ast.DeckLine():
            return Colour.TYPE
        case ast.Remove() | ast.Ordering() | ast.Pay() | ast.Case() | ast.Hint():
            return Colour.KEYWORD
    return Colour.VARIABLE
