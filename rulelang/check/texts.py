"""The braces in a text, which are filled with the value of the expression in them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rulelang import limits
from rulelang.check import seats, typed
from rulelang.check.checker import Checker
from rulelang.check.conversions import cast, place_of, present
from rulelang.check.options import BRACES
from rulelang.check.scope import Scope
from rulelang.check.typed import INVALID, TRUE, Expr, Literal, Local, read
from rulelang.errors import Source
from rulelang.ir import operations as op
from rulelang.ir.nodes import LoopKind
from rulelang.meaning import OldFault
from rulelang.runtime.naming import seat_name
from rulelang.runtime.types import BOOL, TEXT, Kind, list_of
from rulelang.syntax import ast
from rulelang.syntax.parser import parse

#: A name and its fields: all that format 1 fills, and that only in a `say` or a card's name.
_PLAIN = re.compile(r"\{([^\W\d]\w*(?:\.\w+)*)\}")
_SEATS = [seat_name(seat) for seat in range(limits.PLAYERS)]


def parts(check: Checker, text: ast.Text, scope: Scope, *, is_value: bool = False) -> list[Expr]:
    """A text's words, and between them the values in its braces.

    For a text that `is_value`, and is not just shown, each part is made a text.
    """
    is_old = check.model.keeps(OldFault.FEW_BRACES_FILLED)
    pieces = () if is_old and is_value else (_PLAIN if is_old else BRACES).finditer(text.text)
    found: list[Expr] = []
    words, done = "", 0
    for piece in pieces:
        words, done = words + text.text[done : piece.start()], piece.end()
        check.model.has_braces |= is_value or not _PLAIN.fullmatch(piece[0])
        if piece[1] is None:
            words += piece[0][0]
        elif (value := _filled(check, text, piece[1], scope, is_value)) is None:
            words += piece[0]
        else:
            found += [Literal(TEXT, words), value] if words else [value]
            words = ""
    words += text.text[done:]
    return [*found, Literal(TEXT, words)] if words else found


def value(check: Checker, text: ast.Text, scope: Scope) -> Expr:
    if "{" not in text.text and "}" not in text.text:
        return Literal(TEXT, text.text)
    return _joined(typed.ListOf(list_of(TEXT), tuple(parts(check, text, scope, is_value=True))), "")


def _filled(
    check: Checker, text: ast.Text, inner: str, scope: Scope, is_value: bool
) -> Expr | None:
    """The value of one pair of braces, or None if they are left as written."""
    key, node = (text.span, inner), parsed(text, inner)
    reason = check.unfilled.get(key)
    check.model.fillings += [(text, inner, node)] if node else []
    if node is None or not any(
        check.can_name(n, scope) or n in seats.NAMED for n in _names_in(node)
    ):
        reason = "nothing here has that name" if node else "that is not a value"
    if node is None or reason:
        check.warn(text, f"'{{{inner}}}' is left as written: {reason}; for a brace, write '{{{{'")
        return None
    if not is_value and _PLAIN.fullmatch(f"{{{inner}}}"):
        return check.value(node, scope)
    # Files that load with these braces unfilled must still load, so a fault here is only a doubt.
    found, problems = check.problems.apart(
        text.span, lambda: _checked(check, node, scope, is_value)
    )
    if found is None or found is INVALID or problems:
        check.faulty_braces[key] = problems[0].message if problems else "it has no value"
        return None
    check.braces[gap := typed.Cast(found.type, found)] = key
    return gap


def _checked(check: Checker, node: ast.Expr, scope: Scope, is_value: bool) -> Expr:
    found = check.value(node, scope.inner())
    return _in_words(check, found, node) if is_value else found


def parsed(text: ast.Text, inner: str) -> ast.Expr | None:
    if _PLAIN.fullmatch(f"{{{inner}}}"):
        first, *fields = (ast.Name(text.span, word) for word in inner.split("."))
        node: ast.Expr = first
        for field in fields:
            node = ast.Attribute(text.span, node, field)
        return node
    match parse(Source(text.span.source.name, f"define braces = ({inner})")).declarations:
        case [ast.Define(body=ast.Block(items=[ast.Return(value=found)]))]:
            return found
    return None


def _names_in(node: ast.Node) -> Iterator[str]:
    fields = {each.name for each in node.walk() if isinstance(each, ast.Attribute)}
    return (each.text for each in node.walk() if isinstance(each, ast.Name) and each not in fields)


def _in_words(check: Checker, expr: Expr, place: ast.Node) -> Expr:
    type_ = expr.type
    if type_.optional:
        held = Local("", type_)
        is_none = typed.Binary(BOOL, op.EQ, read(held), typed.NOTHING)
        words = _in_words(check, present(read(held)), place)
        return typed.Bind(
            TEXT, held, expr, typed.Either(TEXT, is_none, Literal(TEXT, "none"), words)
        )
    match type_.kind:
        case Kind.TEXT | Kind.WORD:
            return cast(expr, TEXT)
        case Kind.INT:
            return typed.Unary(TEXT, op.DIGITS, expr)
        case Kind.BOOL:
            return typed.Either(TEXT, expr, Literal(TEXT, "true"), Literal(TEXT, "false"))
        case Kind.CARD:
            return typed.Field(TEXT, "name", expr)
        case Kind.ROW | Kind.PLAYER:
            table = check.model.rules.get(ast.Table, type_.name)
            names = [row.name.text for row in table.body.lines] if table else _SEATS
            return typed.Binary(TEXT, op.ITEM, Literal(list_of(TEXT), tuple(names)), place_of(expr))
    items = check.convert.to_list(expr, place)
    each = Local("", items.type.item)
    words = _in_words(check, read(each), place)
    listed = _joined(typed.Loop(list_of(TEXT), LoopKind.MAP, each, items, TRUE, words), ", ")
    return _joined(
        typed.ListOf(list_of(TEXT), (Literal(TEXT, "["), listed, Literal(TEXT, "]"))), ""
    )


def _joined(texts: Expr, between: str) -> Expr:
    return typed.Binary(TEXT, op.JOINED, texts, Literal(TEXT, between))
