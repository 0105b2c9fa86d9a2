"""An action's `spend` lines, which must be affordable all together."""

from __future__ import annotations

from collections.abc import Iterable

import attrs

from rulelang.check import effects, typed
from rulelang.check.checker import Checker, both
from rulelang.check.conversions import unchecked
from rulelang.check.model import Guard
from rulelang.check.scope import Scope
from rulelang.check.typed import TRUE, Binary, Expr, Held, Literal, Local, read
from rulelang.ir import operations as op
from rulelang.meaning import OldFault
from rulelang.runtime.types import BOOL, INT
from rulelang.syntax import ast
from rulelang.variants.parts import line_name


class Spending:
    def __init__(self, check: Checker, lines: Iterable[ast.Node]) -> None:
        self.check = check
        self._are_several = sum(isinstance(line, ast.Spend) for line in lines) > 1
        if check.model.keeps(OldFault.SPENDS_TESTED_APART):
            self._are_several = False
        #: The amount and the fund of each line so far.
        self._earlier: list[tuple[Expr, Expr]] = []

    def add(self, line: ast.Spend, scope: Scope) -> list[Guard | typed.Line]:
        check = self.check
        amount, fund = check.typed(line.amount, INT, scope), check.typed(line.fund, INT, scope)
        lets: list[typed.Let] = []
        if self._are_several:
            # All is worked out before anything is subtracted, as it was for the guards.
            amount, fund = _named(amount, lets), _pinned(fund, lets)
        spending = effects.write(check, line.fund, fund, Binary(INT, op.SUB, fund, amount), scope)
        test: Expr = Binary(BOOL, op.LE, amount, fund)
        total = amount
        for spent, other in self._earlier if self._are_several else ():
            if (is_same := _is_same(fund, other)) is not None:
                total = Binary(
                    INT, op.ADD, total, typed.Either(INT, is_same, spent, Literal(INT, 0))
                )
        if total is not amount:
            test = both(test, Binary(BOOL, op.LE, total, fund))
        self._earlier.append((amount, fund))
        guard = Guard(f"enough {line_name(line)}", test, line.span, line.span, spending)
        return [*(typed.Line(line, (), let) for let in lets), guard]


def _named(value: Expr, lets: list[typed.Let]) -> Expr:
    lets.append(typed.Let(local := Local("", value.type), value))
    return read(local)


def _pinned(fund: Expr, lets: list[typed.Let]) -> Expr:
    """The same variable, with `lets` for whose it is and which item."""
    match fund:
        case Held() if fund.holder is not None:
            return attrs.evolve(fund, holder=_named(fund.holder, lets))
        case Binary(op=op.ITEM):
            return attrs.evolve(fund, left=_pinned(fund.left, lets), right=_named(fund.right, lets))
        case typed.Unary(op=op.NEED):
            return attrs.evolve(fund, operand=_pinned(fund.operand, lets))
    return fund


def _is_same(one: Expr, other: Expr) -> Expr | None:
    """A test of whether two funds are one, or None if they never are."""
    one, other = unchecked(one), unchecked(other)
    if isinstance(one, Held) and isinstance(other, Held) and one.declaration is other.declaration:
        return (
            Binary(BOOL, op.EQ, one.holder, other.holder) if one.holder and other.holder else TRUE
        )
    if isinstance(one, Binary) and isinstance(other, Binary):
        is_one_list = _is_same(one.left, other.left)
        return is_one_list and both(is_one_list, Binary(BOOL, op.EQ, one.right, other.right))
    if isinstance(one, typed.Read) and isinstance(other, typed.Read) and one.local is other.local:
        return TRUE
    return None
