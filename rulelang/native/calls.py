"""Calls, and the functions that they call, to bytecode."""

from __future__ import annotations

from collections.abc import Sequence

from rulelang.ir import operations as ops
from rulelang.ir.costs import FREE_WORK, MIN_LOOP_WORK, Costs
from rulelang.ir.nodes import Call, Expr, Function, Local, Loop, Read, walk
from rulelang.ir.reuse import reads_state
from rulelang.native.code import WITH_ITEMS, Body, Cell, Code, Label
from rulelang.native.translator import Translator
from rulelang.runtime.types import Kind

#: A pure function of so few arguments, and that costs so much, remembers its results.
_MEMO_ARGUMENTS, _WORTH_REMEMBERING = 6, 100
#: So does a number that is reckoned from so few locals, in so many nodes.
_FEW_LOCALS, _LONG_RECKONING = 2, 32


class Calls:
    def __init__(self, write: Translator, code: Code, costs: Costs) -> None:
        self.write = write
        self.code = code
        self.costs = costs
        self.unwritten: list[Function] = []
        self._bodies: dict[Function, Body] = {}
        self._memos: dict[Function, tuple[int, bool] | None] = {}
        #: Where every function leaves its result.
        self._result = code.register()
        self._may_recur = self._is_remembering = False

    def _body_of(self, function: Function) -> Body:
        if function not in self._bodies:
            self._bodies[function] = Body(self.code)
            self.unwritten.append(function)
        return self._bodies[function]

    def _memo(self, function: Function) -> tuple[int, bool] | None:
        """If a function's results are remembered: under what number, and if only for one step.

        Lists move between steps, and coverage must see each step's points.
        """
        if function not in self._memos:
            body, parameters = function.body, function.parameters
            kinds = {body.type.kind, *(parameter.type.kind for parameter in parameters)}
            is_costly = function.counts_depth or self.costs.of_expr(body) > _WORTH_REMEMBERING
            fits = is_costly and len(parameters) <= _MEMO_ARGUMENTS and not reads_state(function)
            memo = self._body_of(function).caller, body.reads or bool(kinds & WITH_ITEMS)
            self._memos[function] = memo if fits else None
        return self._memos[function]

    def value(self, call: Call, into: Cell | None) -> Cell:
        write, code, function, end = self.write, self.code, call.function, Label()
        into = write.body.temporary() if into is None else into
        held, saved = write.body.held, write.body.in_use()
        cells = [write.value(argument) for argument in call.arguments]
        if memo := self._memo(function):
            self._pay_for_keys(cells, function)
            code.emit("RECALL", into, *memo, len(cells), *cells, end)
        code.charges += 1
        may_recur = self._may_recur and function.counts_depth
        self.call(self._body_of(function), function.parameters, cells, saved if may_recur else [])
        write.copy(self._result, into)
        code.place(end)
        write.body.held = held
        return into

    def is_long_reckoning(self, expr: Expr) -> bool:
        """Whether a number is quicker to look up than to work out, as an inlined formula may be."""
        if expr.size < _LONG_RECKONING or expr.reads or self._is_remembering:
            return False
        return (
            expr.type.kind is Kind.INT
            and len(expr.free) <= _FEW_LOCALS
            and not any(local.type.kind in WITH_ITEMS for local in expr.free)
            and not any(isinstance(part, Loop | Call) for part in walk(expr))
        )

    def remembered(self, expr: Expr) -> Cell:
        write, code, end = self.write, self.code, Label()
        cells = sorted(write.value(Read(local.type, local)) for local in expr.free)
        result, memo, charges = write.body.temporary(), (code.register(), False), code.charges
        code.emit("RECALL", result, *memo, len(cells), *cells, end)
        self._is_remembering = True
        write.put(expr, result)
        self._is_remembering = False
        # Python does the work each time, so any that is charged for must be done here too.
        if code.charges == charges:
            code.emit_many("REMEMBER", result, *memo, cells=cells)
        code.place(end)
        return result

    def call(
        self, callee: Body, parameters: list[Local], cells: Sequence[Cell], saved: list[Cell]
    ) -> None:
        """The `saved` registers wait on the stack, in case the callee comes back to this body."""
        if saved:
            self.code.emit_many("PUSH", cells=saved)
        self.hand_over(callee, parameters, cells)
        self.code.emit("CALL", callee.start)
        if saved:
            self.code.emit_many("POP", cells=saved)

    def hand_over(self, callee: Body, parameters: list[Local], cells: Sequence[Cell]) -> None:
        if callee is self.write.body:
            cells = [self.write.made("COPY", None, cell) for cell in cells]
        for parameter, cell in zip(parameters, cells, strict=True):
            self.write.copy(cell, callee.variable(parameter))

    def write_function(self, function: Function) -> None:
        write, code = self.write, self.code
        write.body, self._may_recur = self._bodies[function], function.counts_depth
        code.place(write.body.start)
        cells = list(map(write.body.variable, function.parameters))
        self._pay_for_keys(cells, function)
        self.charge(self.costs.of_expr(function.body), function.is_recursive)
        write.put(function.body, self._result)
        if memo := self._memo(function):
            code.emit_many("REMEMBER", self._result, *memo, cells=cells)
        code.emit("RETURN")
        self._may_recur = False

    def _pay_for_keys(self, cells: list[Cell], function: Function) -> None:
        for cell, parameter in zip(cells, function.parameters, strict=True):
            with self.write.binding(parameter, cell):
                self.write.gone_through(Read(parameter.type, parameter), ops.RECALL.cost)

    def write_measure(self, function: Function) -> None:
        code, callee = self.code, self._body_of(function)
        code.emit_many("ARGUMENTS", cells=list(map(callee.variable, function.parameters)))
        code.emit("CALL", callee.start)
        code.emit_many("PUSH", cells=[self._result])
        code.emit("HALT")

    def charge(self, cost: int, is_recursive: bool) -> None:
        if is_recursive or cost > FREE_WORK:
            self.code.charge("CHARGE", work=max(cost, MIN_LOOP_WORK))
