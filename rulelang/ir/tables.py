"""Work out ahead of play, for each card, an expression that nothing but the card decides."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from rulelang.ir import operations as ops
from rulelang.ir.evaluate import Evaluator
from rulelang.ir.nodes import Expr, Local
from rulelang.ir.reuse import shape_of
from rulelang.runtime.values import Fault, cards_in

#: For each value that an expression takes, the cards for which it does.
Table = dict[Any, int]


class Tables:
    def __init__(self) -> None:
        self._evaluator = Evaluator()
        # Each expression is kept, since its shape may hold ids.
        self._tables: dict[Hashable, tuple[Expr, Table | None]] = {}

    def of(self, expr: Expr, card: Local, possible: int) -> Table | None:
        """The table of an expression, if nothing but the card decides its value."""
        if expr.reads or expr.free != {card}:
            return None
        key = shape_of(expr, (card,)), possible
        if key not in self._tables:
            table: Table = {}
            try:
                for each in cards_in(possible):
                    value = self._evaluator.value(expr, {card: each})
                    if type(value) is tuple:
                        self._evaluator.go_through(value, ops.RECALL.cost)
                    table[value] = table.get(value, 0) | 1 << each
                self._tables[key] = expr, table
            except Fault:
                self._tables[key] = expr, None
        return self._tables[key][1]
