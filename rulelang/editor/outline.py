"""A file's parts, with the named lines inside each."""

from __future__ import annotations

from collections.abc import Iterable

import attrs

from rulelang.editor import wording
from rulelang.editor.mentions import Mention, Sort, Verb, mentions
from rulelang.errors import Span
from rulelang.syntax import ast
from rulelang.syntax.tokens import BLANK
from rulelang.variants.parts import keyword

_LEFT_OUT = (Sort.LOCAL, Sort.CHOICE, Sort.COLUMN, Sort.WORD)


@attrs.frozen
class Heading:
    """`span` is all of it, and `name_span` its name."""

    name: str
    sort: Sort
    detail: str
    span: Span
    name_span: Span
    inner: list[Heading] = attrs.Factory(list)


def outline(declarations: Iterable[ast.Declaration]) -> list[Heading]:
    top: list[Heading] = []
    for declaration in declarations:
        around: list[Heading] = []
        for heading in map(_heading, filter(_is_shown, mentions(declaration))):
            while around and heading.span.start >= around[-1].span.end:
                around.pop()
            (around[-1].inner if around else top).append(heading)
            around.append(heading)
    return top


def _is_shown(mention: Mention) -> bool:
    word = mention.word
    is_written = isinstance(word, ast.Text) or wording.text_of(word.span) == word.text
    is_named = is_written and bool(word.text.strip()) and word.text != BLANK
    is_kept = bool(mention.sorts) and mention.sorts[0] not in _LEFT_OUT
    return mention.verb is not Verb.USES and is_kept and is_named


def _heading(mention: Mention) -> Heading:
    word, node, sort = mention.word, mention.node, mention.sorts[0]
    if isinstance(node, ast.Set):
        return Heading(node.target.span.words, sort, "set", node.span, node.target.span)
    what = keyword(node) if sort is Sort.LINE else sort.value
    what = "line" if isinstance(node, ast.Drop) else what
    detail = what if mention.verb is Verb.DECLARES else f"{what}, {mention.verb.value}"
    return Heading(word.text, sort, detail, node.span, word.span)
