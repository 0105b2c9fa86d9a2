"""The tests of invariants and scenarios, taken apart so that a failure can show its values."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from rulelang.check import typed
from rulelang.check.checker import Checker
from rulelang.check.scope import Scope
from rulelang.check.typed import INVALID, Claim, Expr, Local, read
from rulelang.runtime.types import Kind
from rulelang.syntax import ast

_LITERALS = ast.Number | ast.Text | ast.Truth | ast.Nothing | ast.ListOf | ast.Negative


def invariant(check: Checker, node: ast.Invariant, scope: Scope) -> typed.Invariant:
    if not node.body.lines:
        raise node.name.fault("this invariant says nothing that can be tested")
    return typed.Invariant(
        tuple(c for line in node.body.lines for c in holds(check, line.test, scope))
    )


def holds(
    check: Checker, node: ast.Expr, scope: Scope, loops: tuple[Local, ...] = ()
) -> tuple[Claim, ...]:
    match node:
        case ast.Brackets():
            return holds(check, node.inner, scope, loops)
        case ast.Logic(connective=ast.Connective.AND):
            return holds(check, node.left, scope, loops) + holds(check, node.right, scope, loops)
        case ast.Call(name=ast.Name(text="all"), arguments=[ast.Mapped() as each]):
            if "all" not in check.symbols.names:
                return _for_all(check, each.item, each.binders, scope, loops)
    test = check.test(node, scope)
    watches: dict[str, Expr] = {local.name: read(local) for local in loops}
    if test is not INVALID:
        _watch(check, node, scope, watches)
    return (typed.Holds(node.span, test, watches),)


def _for_all(
    check: Checker,
    claim: ast.Expr,
    binders: Sequence[ast.Binder],
    scope: Scope,
    loops: tuple[Local, ...],
) -> tuple[Claim, ...]:
    if not binders:
        return holds(check, claim, scope, loops)
    node, *others = binders
    binder = check.binder(node, scope)
    inner = _for_all(check, claim, others, scope.inner(binder.local), (*loops, binder.local))
    if binder.source is not INVALID:
        binder = attrs.evolve(binder, source=check.convert.to_list(binder.source, node))
    return (typed.ForAll(claim.span, binder, inner),)


def _watch(check: Checker, node: ast.Expr, scope: Scope, watches: dict[str, Expr]) -> None:
    """Add the operands of a failed test. Those after an `and` may not be safe to work out."""
    match node:
        case (
            ast.Brackets(inner=operand)
            | ast.Not(operand=operand)
            | ast.Logic(connective=ast.Connective.AND, left=operand)
            | ast.Comparison(relation=ast.Relation.IS | ast.Relation.IS_NOT, left=operand)
        ):
            _watch(check, operand, scope, watches)
        case ast.Logic() | ast.Comparison():
            _watch(check, node.left, scope, watches)
            _watch(check, node.right, scope, watches)
        case ast.Name() if check.symbols.is_word(node.text):
            pass
        case _ if not isinstance(node, _LITERALS):
            value = check.value(node, scope)
            if value.type.kind is Kind.ZONE:
                value = check.convert.to_list(value, node)
            if value.type.kind is not Kind.BOOL:
                watches.setdefault(node.span.words, value)
