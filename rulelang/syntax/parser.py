"""Text to a syntax tree, by Lark's LALR parser for `grammar/rulelang.lark`."""

from __future__ import annotations

import functools
from collections.abc import Callable
from contextvars import ContextVar
from types import SimpleNamespace
from typing import cast

import attrs
import lark

from rulelang import bundled, limits
from rulelang.errors import Problem, RulesError, Source, Span
from rulelang.syntax import ast, grids
from rulelang.syntax.builders import LEAVES, RULES, Builder
from rulelang.syntax.cache import cache_path
from rulelang.syntax.lexer import Cursor, KeywordLexer, Lookahead
from rulelang.syntax.tokens import Line, Token, split_declarations, tokenise, words_in

#: Lark tells a callback nothing of where it is, and all threads share the callbacks.
_cursor: ContextVar[Cursor] = ContextVar("cursor")


@attrs.frozen(eq=False)
class File:
    """A declaration that could not be read is an `ast.Invalid`, and `problems` says why."""

    declarations: tuple[ast.Declaration, ...]
    problems: tuple[Problem, ...]


@functools.lru_cache(maxsize=64)
def parse(source: Source) -> File:
    """A file's tree. This raises nothing, however faulty the text."""
    declarations: list[ast.Declaration] = []
    problems: list[Problem] = []
    groups = iter(split_declarations(source.text))
    for lines in groups:
        try:
            declaration = parse_tokens(tokenise(source, lines))
            grids.refuse_a_second(declaration, declarations)
            declarations.append(declaration)
        except RulesError as error:
            problems += error.problems
            if len(problems) >= limits.PROBLEMS:
                lines += [line for rest in groups for line in rest]
            declarations.append(_invalid(source, lines))
    return File(tuple(declarations), tuple(problems))


def parse_tokens(tokens: list[Token]) -> ast.Declaration:
    """One declaration. Raises RulesError if it is faulty."""
    cursor = Cursor(tokens)
    outer = _cursor.set(cursor)
    try:
        return cast(ast.Declaration, _parser().parse(cursor))
    except lark.UnexpectedToken:
        from rulelang.syntax.syntax_errors import explain

        accepted_at = functools.partial(cursor.lookahead.accepted, tokens)
        raise explain(tokens, min(cursor.position, len(tokens) - 1), accepted_at) from None
    finally:
        _cursor.reset(outer)


def _invalid(source: Source, lines: list[Line]) -> ast.Invalid:
    (start, _), (offset, last) = lines[0], lines[-1]
    return ast.Invalid(Span(source, start, offset + len(last)), frozenset(words_in(lines)))


@functools.cache
def _parser() -> lark.Lark:
    callbacks = SimpleNamespace(
        **{name: _on_rule(build) for name, build in RULES.items()},
        **{name: _on_token(build) for name, build in LEAVES.items()},
    )
    grammar = bundled.grammar()
    with cache_path(grammar) as path:
        return lark.Lark(
            grammar, parser="lalr", lexer=KeywordLexer, transformer=callbacks, cache=path
        )


@functools.cache
def lookahead() -> Lookahead:
    """For asking what may come next, without parsing."""
    parser = _parser()
    conf = parser.parse_interactive("").parser_state.parse_conf
    return Lookahead(KeywordLexer(parser.lexer_conf).terminals, conf)


def _on_rule(build: Builder) -> Callable[[list[object]], object]:
    return lambda children: build(_cursor.get().span(), *children)


def _on_token(build: Builder) -> Callable[[lark.Token], object]:
    def leaf(_: lark.Token) -> object:
        cursor = _cursor.get()
        token = cursor.tokens[cursor.position]
        return build(token.span, token.text)

    return leaf
