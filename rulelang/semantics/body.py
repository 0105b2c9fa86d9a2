"""The place where statements are being lowered, and helpers for writing them."""

from __future__ import annotations

from typing import Any

import attrs

from rulelang.errors import Span
from rulelang.runtime import layout as at
from rulelang.runtime.types import Kind, Type
from rulelang.semantics.fold import NOTHING, const, load
from rulelang.semantics.ir import Expr, Local, Stmt
from rulelang.semantics.scope import Scope


@attrs.define(eq=False)
class Body:
    """`kind` is what the statements belong to: action, reaction, short (of a payment), ..."""

    kind: str
    scope: Scope
    #: What must run before `stop` leaves.
    epilogue: list[Stmt] = attrs.Factory(list)
    #: The decision that a bare `acts` asks for.
    decision: str = ""

    def inner(self, *locals_: Local) -> Body:
        return Body(self.kind, self.scope.inner(*locals_), self.epilogue, self.decision)


def assign(local: Local, value: Expr, span: Span) -> Stmt:
    return Stmt("assign", span, (value,), local=local)


def store(address: int | Expr, value: Expr, span: Span) -> Stmt:
    return Stmt("store", span, (const(address) if isinstance(address, int) else address, value))


def when(test: Expr, then: list[Stmt], span: Span, otherwise: Any = ()) -> list[Stmt]:
    if test.op == "const":
        return then if test.value else list(otherwise)
    return [Stmt("if", span, (test,), (then, list(otherwise)))] if then or otherwise else []


def take_result(local: Local, span: Span) -> list[Stmt]:
    """Move what the last action or call handed back into a local."""
    return [assign(local, load(at.RESULT, local.type), span), store(at.RESULT, NOTHING, span)]


def tell(kind: str, span: Span, *parts: Expr | str) -> Stmt:
    values = (const(part, Type(Kind.TEXT)) if isinstance(part, str) else part for part in parts)
    return Stmt("tell", span, tuple(values), value=kind)
