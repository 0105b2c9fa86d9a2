"""Make a tree of a declaration that is still being typed.

A faulty line is cut where it goes wrong, and finished with the fewest words that the grammar will
take. The rest of its declaration then still has its names, scopes and types.
"""

from __future__ import annotations

import contextlib
import functools

from rulelang.errors import RulesError, Source
from rulelang.syntax import ast
from rulelang.syntax.parser import lookahead, parse, parse_tokens
from rulelang.syntax.tokens import (
    BLANK,
    CALL,
    DEDENT,
    INDENT,
    INT,
    LAYOUT,
    NAME,
    NEWLINE,
    TEXT,
    UNFINISHED,
    Line,
    Token,
    Tokeniser,
    split_declarations,
)

#: What finishes a line, the most final first. A word that can be an operator comes late.
_FINISHERS = (
    *(NEWLINE, ")", "]", "else", ":", NAME, "=", "to", "from", "by", "of", "as", "with", "x"),
    *("times", "has", "decisions", "extends", "chooses", "choose", "reacts", "in", INT, TEXT),
)
_MOST_ADDED = 100


@functools.lru_cache(maxsize=16)
def mended(source: Source) -> tuple[ast.Declaration, ...]:
    """A file's declarations, with as few `ast.Invalid` among them as can be."""
    file = parse(source)
    if not file.problems:
        return file.declarations
    return tuple(
        (isinstance(node, ast.Invalid) and Mender(source, lines).declaration()) or node
        for node, lines in zip(file.declarations, split_declarations(source.text), strict=False)
    )


class Mender:
    """Reads one declaration. Its `lines` may differ from what the source has there."""

    def __init__(self, source: Source, lines: list[Line]) -> None:
        self.tokens = _LooseTokeniser(source).read(lines)
        self._grammar = lookahead()
        self._stack = [self._grammar.conf.start_state]
        self._kept: list[Token] = []
        #: The parser's stack as it came to each token.
        self._stacks: dict[Token, list[int]] = {}
        position = 0
        while position < len(self.tokens):
            position = self._read(position)

    def declaration(self) -> ast.Declaration | None:
        with contextlib.suppress(RulesError):
            return parse_tokens(self._kept) if self._kept and self._stack[1:] else None
        return None

    def accepted_at(self, token: Token) -> list[str]:
        """The symbols that could stand in a token's place; none if its line failed before it."""
        stack, grammar = self._stacks.get(token), self._grammar
        return [symbol for symbol in grammar.terminals if stack and grammar.after(stack, symbol)]

    def _read(self, position: int) -> int:
        """Take a token, or deal with its line. Gives the position to go on from."""
        tokens, token = self.tokens, self.tokens[position]
        self._stacks[token] = self._stack
        opens = token.symbol == NEWLINE and self._symbol_at(position + 1) == INDENT
        if opens and not self._takes(NEWLINE, INDENT) and self._takes(":", NEWLINE, INDENT):
            self._add(":")
        if self._take(token, self._grammar.symbol_of(tokens, position, self._stack)):
            if token.symbol == NEWLINE and not opens:
                self._add_block()
            return position + 1
        if token.symbol == INDENT:
            return self._after_block(position)
        if token.symbol == DEDENT:  # Nothing in the block could be read.
            self._add(TEXT, NEWLINE, DEDENT)
            return position + 1
        end = next(i for i in range(position, len(tokens)) if tokens[i].symbol == NEWLINE)
        if self._kept and self._kept[-1].symbol not in LAYOUT:
            self._finish_line()
            if position < end or self._takes(NEWLINE):
                return end
        return end + 1

    def _symbol_at(self, position: int) -> str | None:
        return self.tokens[position].symbol if position < len(self.tokens) else None

    def _after_block(self, position: int) -> int:
        depth = 0
        for index in range(position, len(self.tokens)):
            depth += {INDENT: 1, DEDENT: -1}.get(self.tokens[index].symbol, 0)
            if not depth:
                return index + 1
        return len(self.tokens)

    def _finish_line(self) -> None:
        """Add words until the line can end."""
        for _ in range(_MOST_ADDED):
            symbols = (*_FINISHERS, CALL, *self._grammar.terminals)
            if (symbol := next(filter(self._takes, symbols), NEWLINE)) == NEWLINE:
                return
            self._add(symbol)

    def _add_block(self) -> None:
        """Give a line that must have a block one with only a note."""
        grammar = self._grammar
        if self._takes(INDENT) and len(grammar.conf.states[self._stack[-1]]) == 1:
            self._add(INDENT, TEXT, NEWLINE, DEDENT)

    def _takes(self, *symbols: str) -> bool:
        stack: list[int] | None = self._stack
        for symbol in symbols:
            stack = stack and self._grammar.after(stack, symbol)
        return bool(stack)

    def _add(self, *symbols: str) -> None:
        for symbol in symbols:
            last = (self._kept or self.tokens)[-1]
            text = {NAME: BLANK, INT: "1", TEXT: ""}.get(symbol, symbol)
            self._take(Token(symbol, last.source, last.end, last.end, text), symbol)

    def _take(self, token: Token, symbol: str) -> bool:
        if stack := self._grammar.after(self._stack, symbol):
            self._stack = stack
            self._kept.append(Token(symbol, token.source, token.start, token.end, token.text))
        return bool(stack)


class _LooseTokeniser(Tokeniser):
    """Leaves out the rest of a faulty line, and ends a line unless the next is indented further."""

    def read(self, lines: list[Line]) -> list[Token]:
        depth, goes_on = 0, False
        for (offset, line), (_, following) in zip(lines, [*lines[1:], (0, "")], strict=True):
            if not goes_on:
                depth = _depth(line)
                with contextlib.suppress(RulesError):
                    self._indent(offset, line)
            with contextlib.suppress(RulesError):
                self._scan(offset, line)
            if not self.tokens or self.tokens[-1].symbol in LAYOUT:
                continue
            last = self.tokens[-1]
            is_open = bool(self.brackets) or (last.text in UNFINISHED and last.symbol != TEXT)
            has_more = _depth(following) > depth or following.lstrip().startswith((")", "]"))
            if not (goes_on := is_open and has_more and last.symbol != ":"):
                self.brackets.clear()
                self._layout(NEWLINE, last.end)
        for _ in self.indents[1:]:
            self._layout(DEDENT, self.tokens[-1].end)
        return self.tokens


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())
