"""Text to tokens, with indentation as _INDENT and _DEDENT.

Words all come out as NAME: the parser decides, by where it stands, which are keywords.
"""

from __future__ import annotations

import re

from rulelang import limits
from rulelang.errors import Problem, RulesError, Source, Span, fault
from rulelang.syntax.nodes import Node

_BLANK = " \t\xa0\u2002\u2003\u2007\u2009\u202f\u3000"
_INVISIBLE = "\x0c\u061c\u200b\u200e\u200f\ufeff"
_QUOTE = '"\u201c\u201d\u201e'
# Vowel and accent marks, which belong to a word although `\w` leaves them out.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670\u0900-\u0903\u093a-\u094f"
_TOKEN = re.compile(
    rf"[{_BLANK}{_INVISIBLE}]*(?:"
    rf"(?P<NAME>[^\W\d][\w{_MARKS}]*)"
    r"|(?P<sign>\.\.|[=!<>+-]=|[-+*/%<>=.,:()\[\]])"
    r"|(?P<INT>\d+)"
    rf"|(?P<TEXT>[{_QUOTE}](?:[^{_QUOTE}\\]|\\.)*[{_QUOTE}])"
    r"|(?P<end>#.*|$)"
    r"|(?P<stray>.))"
)
_CLOSERS = {"(": ")", "[": "]"}
#: A line that ends in one of these goes on in the next.
_UNFINISHED = frozenset([",", "=", "+", "-", "*", "and", "or", "where", "else"])
_STRAY_HINTS = {
    **dict.fromkeys(_QUOTE, "this text has no closing quote on its line"),
    **dict.fromkeys("'\u2018\u2019", 'text goes in double quotes, like "this"'),
    **dict.fromkeys("\u2013\u2014\u2212", "this is a dash; type a plain '-'"),
    **dict.fromkeys("{}", "braces are not used: indent a block, and put a list in [ ]"),
    ";": "';' is not used: put each statement on a line of its own",
    "!": "write 'not' in place of '!'",
    "&": "write 'and' in place of '&'",
    "|": "write 'or' in place of '|'",
    "$": "write a sum as a plain number, without '$'",
    "\u060c": "this is an Arabic comma; type a plain ','",
    "\u2026": "this is an ellipsis; a range is written with two dots, like 1..6",
}


def tokenise(source: Source, problems: list[Problem]) -> list[list[Node]]:
    """Return the tokens of each top-level declaration. A faulty one goes to `problems`."""
    chunks = []
    for lines in _declarations(source.text):
        try:
            chunks.append(_Lexer(source).read(lines))
        except RulesError as error:
            problems += error.problems
            if len(problems) >= limits.PROBLEMS:
                break
    return chunks


def _declarations(text: str) -> list[list[tuple[int, str]]]:
    """Group the lines that hold something, with their offsets, under each unindented line."""
    groups: list[list[tuple[int, str]]] = []
    offset = 0
    for line in text.split("\n"):
        if line.lstrip(_BLANK + _INVISIBLE)[:1] not in ("", "#"):
            if not groups or line.lstrip(_INVISIBLE)[0] not in _BLANK + ")]":
                groups.append([])
            groups[-1].append((offset, line))
        offset += len(line) + 1
    return groups


class _Lexer:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.tokens: list[Node] = []
        self.indents = [""]
        self.brackets: list[Node] = []

    def read(self, lines: list[tuple[int, str]]) -> list[Node]:
        tokens = self.tokens
        goes_on = False
        for offset, line in lines:
            if not goes_on:
                self._indent(offset, line)
            self._scan(offset, line)
            last = tokens[-1]
            goes_on = bool(self.brackets) or (last.text in _UNFINISHED and last.kind != "TEXT")
            if not goes_on:
                self._layout("_NL", last.end)
        if self.brackets:
            raise self.brackets[-1].fault(f"this '{self.brackets[-1].text}' is never closed")
        if goes_on:
            self._layout("_NL", tokens[-1].end)
        for _ in self.indents[1:]:
            self._layout("_DEDENT", tokens[-1].end)
        return tokens

    def _layout(self, kind: str, offset: int) -> None:
        self.tokens.append(Node(kind, self.source, offset, offset))

    def _indent(self, offset: int, line: str) -> None:
        width = len(line) - len(line.lstrip(_BLANK + _INVISIBLE))
        indent = line[:width]
        if not indent.isascii():
            indent = "".join(c if c == "\t" else " " for c in indent if c in _BLANK)
        indents = self.indents
        if indent in indents:
            while indents[-1] != indent:
                indents.pop()
                self._layout("_DEDENT", self.tokens[-1].end)
            return
        span = Span(self.source, offset + width, offset + width + 1)
        if not indent.startswith(indents[-1]):
            if {" ", "\t"} <= set(indent + indents[-1]):
                raise fault(span, "this block is indented with both tabs and spaces; use one")
            raise fault(span, "this line is indented to a depth that no line above it has")
        if len(indents) > limits.INDENTS:
            raise fault(span, f"blocks nest at most {limits.INDENTS} deep; use a procedure")
        indents.append(indent)
        self._layout("_INDENT", offset + width)

    def _scan(self, offset: int, line: str) -> None:
        for match in _TOKEN.finditer(line):
            kind = match.lastgroup or ""
            if kind == "end":
                return
            start, end = match.span(kind)
            text = match[kind]
            token = Node(kind, self.source, offset + start, offset + end, (), text)
            if kind == "sign":
                token.kind = text
                if text in "()[]":
                    self._bracket(token)
            elif kind == "TEXT":
                token.text = _unquote(token)
            elif kind == "INT":
                if len(text) > 20 or int(text) > limits.NUMBER:
                    raise token.fault(f"numbers go up to {limits.NUMBER:,}")
                token.text = str(int(text))
            elif kind == "stray":
                shown = f"'{text}'" if text.isprintable() else f"U+{ord(text):04X}"
                if re.fullmatch(r"\w['\u2019]s\b.?", line[max(start - 1, 0) : start + 3]):
                    raise token.fault("say whose it is with a dot, like 'me.hand'")
                raise token.fault(_STRAY_HINTS.get(text, f"{shown} has no meaning in rules"))
            self.tokens.append(token)

    def _bracket(self, token: Node) -> None:
        if token.kind in _CLOSERS:
            self.brackets.append(token)
            if len(self.brackets) > limits.BRACKETS:
                raise token.fault(f"brackets nest at most {limits.BRACKETS} deep")
        elif not self.brackets:
            raise token.fault(f"this '{token.kind}' closes nothing")
        elif _CLOSERS[(opener := self.brackets.pop()).kind] != token.kind:
            raise token.fault(f"this '{token.kind}' does not match its '{opener.kind}'", opener)


def _unquote(token: Node) -> str:
    text = token.text[1:-1]
    if len(text) > limits.TEXT_LENGTH:
        raise token.fault(f"a text has at most {limits.TEXT_LENGTH:,} characters")
    if "\\" in text:
        text = re.sub(r'\\(["\\])', r"\1", text)
    if text.isascii() and text.isprintable():
        return text
    text = re.sub(f"[{_BLANK}]", " ", re.sub(f"[{_INVISIBLE}]", "", text))
    text = text.replace("\u2019", "'").replace("\u2018", "'")
    for character in text:
        # The two joiners shape Persian words and emoji.
        if not character.isprintable() and character not in "\u200c\u200d":
            raise token.fault(f"a text cannot hold the control character U+{ord(character):04X}")
    return text
