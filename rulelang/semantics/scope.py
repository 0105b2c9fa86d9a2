"""What a rule can name at one place in it."""

from __future__ import annotations

from collections.abc import Iterable

from rulelang.semantics.fold import read
from rulelang.semantics.ir import Expr, Local, Stmt


class Scope:
    __slots__ = ("before", "names", "stock")

    def __init__(self, names: dict[str, Expr] | None = None) -> None:
        self.names = names or {}
        #: Where a chance step can go, if the expression being checked may take one.
        self.before: list[Stmt] | None = None
        #: In a scenario's `given`: how many copies of each card it has used so far.
        self.stock: dict[str, int] | None = None

    @classmethod
    def of(cls, locals_: Iterable[Local]) -> Scope:
        return cls({local.name: read(local) for local in locals_ if local.name})

    def inner(self, *locals_: Local) -> Scope:
        """A scope for a block or a loop, in which chance steps are not allowed until said."""
        scope = Scope({**self.names, **{local.name: read(local) for local in locals_}})
        scope.stock = self.stock
        return scope
