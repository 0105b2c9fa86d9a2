"""Text to tokens, with indentation as _INDENT and _DEDENT.

Words all come out as NAME: `lexer` decides, by where it stands, which are keywords.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

import attrs

from rulelang import limits
from rulelang.errors import RulesError, Source, Span, fault

#: The grammar's symbols that are not spelt as they are written.
NAME, INT, TEXT = "NAME", "INT", "TEXT"
NEWLINE, INDENT, DEDENT, CALL = "_NL", "_INDENT", "_DEDENT", "_CALL"
LAYOUT = (NEWLINE, INDENT, DEDENT)
#: The name that fills a gap in a mended line. No file can hold it, since normalising changes it.
BLANK = "\u0374\u0374"
#: A line's offset in its file, and its text.
Line = tuple[int, str]

_SPACES = " \t\xa0\u2002\u2003\u2007\u2009\u202f\u3000"
_INVISIBLE = "\x0c\u061c\u200b\u200e\u200f\ufeff"
QUOTES = '"\u201c\u201d\u201e'
# Vowel and accent marks, which belong to a word although `\w` leaves them out.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670\u0900-\u0903\u093a-\u094f"
_SIGN, _END, _STRAY = "sign", "end", "stray"
TOKEN = re.compile(
    rf"[{_SPACES}{_INVISIBLE}]*(?:"
    rf"(?P<NAME>[^\W\d][\w{_MARKS}]*)"
    r"|(?P<sign>\.\.|[=!<>+-]=|[-+*/%&<>=.,:()\[\]])"
    r"|(?P<INT>\d+)"
    rf"|(?P<TEXT>[{QUOTES}](?:[^{QUOTES}\\]|\\.)*[{QUOTES}])"
    r"|(?P<end>#.*|$)"
    r"|(?P<stray>.))"
)
_CLOSERS = {"(": ")", "[": "]"}
#: A line that ends in one of these goes on in the next.
UNFINISHED = frozenset([",", "=", "+", "-", "*", "&", "and", "or", "where", "else"])
_STRAY_HINTS = {
    **dict.fromkeys(QUOTES, "this text has no closing quote on its line"),
    **dict.fromkeys("'\u2018\u2019", 'text goes in double quotes, like "this"'),
    **dict.fromkeys("\u2013\u2014\u2212", "this is a dash; type a plain '-'"),
    **dict.fromkeys("{}", "braces are not used: indent a block, and put a list in [ ]"),
    ";": "';' is not used: put each statement on a line of its own",
    "!": "write 'not' in place of '!'",
    "|": "'|' is not used: write 'a + b' for the cards that are in either, and 'or' between tests",
    "$": "write a sum as a plain number, without '$'",
    "\u060c": "this is an Arabic comma; type a plain ','",
    "\u2026": "this is an ellipsis; a range is written with two dots, like 1..6",
}


@attrs.define(eq=False, repr=False)
class Token:
    """`symbol` is one of the constants above, or a sign itself."""

    symbol: str
    source: Source
    start: int
    end: int
    text: str = ""

    @property
    def span(self) -> Span:
        return Span(self.source, self.start, self.end)

    def fault(self, message: str, related: Token | None = None) -> RulesError:
        return fault(self.span, message, related.span if related else None)


def tokenise(source: Source, lines: list[Line]) -> list[Token]:
    """The tokens of one declaration. Raises RulesError at the first that is faulty."""
    return Tokeniser(source).read(lines)


def words_in(lines: list[Line]) -> Iterator[str]:
    """The names and texts in lines that may be faulty."""
    for _, line in lines:
        for match in TOKEN.finditer(line):
            if word := match[NAME] or (match[TEXT] or "")[1:-1]:
                yield word


def begins_with_title(line: str) -> bool:
    gap = f"[{_SPACES}{_INVISIBLE}]*"
    return bool(re.match(f"{gap}(?:game|variant){gap}[{QUOTES}]", line))


def split_declarations(text: str) -> list[list[Line]]:
    """Group the lines that hold something, with their offsets, under each unindented line."""
    groups: list[list[Line]] = []
    offset = 0
    for line in text.split("\n"):
        if line.lstrip(_SPACES + _INVISIBLE)[:1] not in ("", "#"):
            if not groups or line.lstrip(_INVISIBLE)[0] not in _SPACES + ")]":
                groups.append([])
            groups[-1].append((offset, line))
        offset += len(line) + 1
    return groups


class Tokeniser:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.tokens: list[Token] = []
        self.indents = [""]
        self.brackets: list[Token] = []

    def read(self, lines: list[Line]) -> list[Token]:
        tokens = self.tokens
        goes_on = False
        for offset, line in lines:
            if not goes_on:
                self._indent(offset, line)
            self._scan(offset, line)
            last = tokens[-1]
            goes_on = bool(self.brackets) or (last.text in UNFINISHED and last.symbol != TEXT)
            if not goes_on:
                self._layout(NEWLINE, last.end)
        if self.brackets:
            raise self.brackets[-1].fault(f"this '{self.brackets[-1].text}' is never closed")
        if goes_on:
            self._layout(NEWLINE, tokens[-1].end)
        for _ in self.indents[1:]:
            self._layout(DEDENT, tokens[-1].end)
        return tokens

    def _layout(self, symbol: str, offset: int) -> None:
        self.tokens.append(Token(symbol, self.source, offset, offset))

    def _indent(self, offset: int, line: str) -> None:
        width = len(line) - len(line.lstrip(_SPACES + _INVISIBLE))
        indent = line[:width]
        if not indent.isascii():
            indent = "".join(c if c == "\t" else " " for c in indent if c in _SPACES)
        indents = self.indents
        if indent in indents:
            while indents[-1] != indent:
                indents.pop()
                self._layout(DEDENT, self.tokens[-1].end)
            return
        span = Span(self.source, offset + width, offset + width + 1)
        if not indent.startswith(indents[-1]):
            if {" ", "\t"} <= set(indent + indents[-1]):
                raise fault(span, "this block is indented with both tabs and spaces; use one")
            raise fault(span, "this line is indented to a depth that no line above it has")
        if len(indents) > limits.INDENTS:
            raise fault(span, f"blocks nest at most {limits.INDENTS} deep; use a procedure")
        indents.append(indent)
        self._layout(INDENT, offset + width)

    def _scan(self, offset: int, line: str) -> None:
        for match in TOKEN.finditer(line):
            group = match.lastgroup or ""
            if group == _END:
                return
            start, end = match.span(group)
            text = match[group]
            token = Token(group, self.source, offset + start, offset + end, text)
            if group == _SIGN:
                token.symbol = text
                if text in "()[]":
                    self._bracket(token)
            elif group == TEXT:
                token.text = _unquote(token)
            elif group == INT:
                if len(text) > 20 or int(text) > limits.NUMBER:
                    raise token.fault(f"numbers go up to {limits.NUMBER:,}")
                token.text = str(int(text))
            elif group == _STRAY:
                shown = f"'{text}'" if text.isprintable() else f"U+{ord(text):04X}"
                if re.fullmatch(r"\w['\u2019]s\b.?", line[max(start - 1, 0) : start + 3]):
                    raise token.fault("say whose it is with a dot, like 'me.hand'")
                raise token.fault(_STRAY_HINTS.get(text, f"{shown} has no meaning in rules"))
            self.tokens.append(token)

    def _bracket(self, token: Token) -> None:
        if token.symbol in _CLOSERS:
            self.brackets.append(token)
            if len(self.brackets) > limits.BRACKETS:
                raise token.fault(f"brackets nest at most {limits.BRACKETS} deep")
        elif not self.brackets:
            raise token.fault(f"this '{token.symbol}' closes nothing")
        elif _CLOSERS[(opener := self.brackets.pop()).symbol] != token.symbol:
            raise token.fault(f"this '{token.symbol}' does not match its '{opener.symbol}'", opener)


def _unquote(token: Token) -> str:
    text = token.text[1:-1]
    if len(text) > limits.TEXT_LENGTH:
        raise token.fault(f"a text has at most {limits.TEXT_LENGTH:,} characters")
    if "\\" in text:
        text = re.sub(r'\\(["\\])', r"\1", text)
    if text.isascii() and text.isprintable():
        return text
    text = re.sub(f"[{_SPACES}]", " ", re.sub(f"[{_INVISIBLE}]", "", text))
    text = text.replace("\u2019", "'").replace("\u2018", "'")
    for character in text:
        # The two joiners shape Persian words and emoji.
        if not character.isprintable() and character not in "\u200c\u200d":
            raise token.fault(f"a text cannot hold the control character U+{ord(character):04X}")
    return text
