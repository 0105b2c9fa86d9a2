"""IR statements to bytecode.

A rule pauses with the very frames that generated Python would make, so that a state can pass from
one back end to the other. A routine that can pause is jumped to, and the others are called.
"""

from __future__ import annotations

from typing import assert_never

from rulelang.codegen.skeleton import Skeleton
from rulelang.ir import nodes as ir
from rulelang.ir import operations as ops
from rulelang.ir.build import is_true, operand_of
from rulelang.ir.costs import MIN_LOOP_WORK
from rulelang.ir.nodes import Stmt
from rulelang.ir.pauses import Pause
from rulelang.ir.plan import Outcome, Place
from rulelang.ir.reuse import is_safe
from rulelang.native.code import Body, Cell, Label
from rulelang.native.expressions import Expressions
from rulelang.runtime import layout as at
from rulelang.runtime.machine import OVER
from rulelang.runtime.types import Kind
from rulelang.runtime.zones import NEXT

#: As `End` in c/code.h.
_ENDS = "", "top", "bottom", NEXT


class Routines:
    def __init__(self, write: Expressions, skeleton: Skeleton) -> None:
        self.write = write
        self.code = write.code
        self.costs = write.costs
        self.skeleton = skeleton
        self.plan = skeleton.plan
        self.unwritten: list[str] = []
        self._bodies: dict[str, Body] = {}
        self._is_called = self._may_recur = False

    def body_of(self, name: str) -> Body:
        if name not in self._bodies:
            self._bodies[name] = Body(self.code)
            self.unwritten.append(name)
        return self._bodies[name]

    def write_entry(self, name: str) -> None:
        code, body = self.code, self.body_of(name)
        self.write.copy(code.constant(()), body.caller)
        code.emit("JUMP" if name in self.plan.pausing else "CALL", body.start)
        code.emit("HALT")

    def write_routine(self, name: str) -> None:
        plan, routine = self.plan, self.plan.program.routines[name]
        body = self.write.body = self._bodies[name]
        for parameter in routine.parameters:
            body.variable(parameter)
        self.code.place(body.start)
        if name in plan.recursive and name in plan.pausing:
            self.code.emit("DEEPER")
        self.write.calls.charge(self.costs.of_routine(name), name in plan.recursive)
        self.write_body(routine.body, name not in plan.pausing, name in plan.counting)

    def write_body(self, block: list[Stmt], is_called: bool, may_recur: bool) -> None:
        self._is_called, self._may_recur = is_called, may_recur
        if not self._block(block):
            self._return()

    def _return(self) -> None:
        if self._is_called:
            self.code.emit("RETURN")
        else:
            self.code.emit("RESUME", self.write.body.caller)

    def _block(self, block: list[Stmt]) -> bool:
        """Return whether it never goes on past its end."""
        body = self.write.body
        for after, stmt in enumerate(block, 1):
            held = body.held
            leaves = self._statement(stmt, (id(block), after))
            body.held = held
            if leaves:
                return True
        return False

    def _statement(self, stmt: Stmt, place: Place) -> bool:
        write, code = self.write, self.code
        match stmt:
            case ir.Branch():
                return self._branch(stmt)
            case ir.While():
                return self._while(stmt)
            case ir.For():
                item, work = write.body.variable(stmt.local), self.costs.of_block(stmt.body)
                with write.loops.each(item, stmt.items, work):
                    self._block(stmt.body)
            case ir.Run():
                return self._run(stmt, place)
            case ir.Ask():
                cells = [write.value(each) for each in (stmt.seat, *stmt.arguments)]
                decision = self.plan.program.decisions[stmt.decision]
                return self._pause(decision, cells, self.plan.after[place])
            case ir.Chance() if self.plan.is_explicit:
                return self._outcome(self.plan.outcomes[place])
            case ir.Return():
                self._return()
                return True
            case ir.EndTurn():
                write.copy(code.constant(None), at.RESULT)
                code.emit("RESUME", write.made("END_TURN", None, write.body.caller))
                return True
            case ir.Finish():
                code.emit("HALT")
                return True
            case ir.Assign():
                write.put(stmt.value, write.body.variable(stmt.local))
            case ir.Store(address=ir.Const(value=address)):
                write.put(stmt.value, address)
            case ir.Store():
                code.emit("STORE", *write.address(stmt.address), write.value(stmt.value))
            case ir.Chance():
                name = "DRAW" if stmt.source.type.kind is Kind.CARDS else "PICK"
                code.emit(name, write.body.variable(stmt.local), write.value(stmt.source))
            case ir.Move():
                self._move(stmt)
            case ir.Exchange():
                self._exchange(stmt)
            case ir.NewGroup():
                home, fields = (
                    write.value(stmt.home),
                    write.value(ir.ListOf(stmt.home.type, stmt.fields)),
                )
                code.emit("NEW_GROUP", write.body.variable(stmt.local), home, fields)
            case ir.Shuffle():
                code.emit("SHUFFLE", write.value(stmt.zone))
            case ir.Sweep():
                code.emit("SWEEP")
            case ir.Result():
                self._result(stmt)
            case ir.Tell() | ir.Reveal():
                self._told(stmt)
            case ir.Check():
                write.jump(stmt.test, False, code.give_up)
            case ir.Reach():
                write.mark(stmt.point)
            case _:
                assert_never(stmt)
        return False

    def _branch(self, stmt: ir.Branch) -> bool:
        code, other, end = self.code, Label(), Label()
        self.write.jump(stmt.test, False, other)
        leaves = self._block(stmt.then)
        if stmt.otherwise and not leaves:
            code.emit("JUMP", end)
        code.place(other)
        leaves &= self._block(stmt.otherwise)
        code.place(end)
        return leaves

    def _while(self, stmt: ir.While) -> bool:
        code, test = self.code, Label()
        code.emit("JUMP", test)
        start, work = code.here(), self.costs.of_expr(stmt.test) + self.costs.of_block(stmt.body)
        code.charge("CHARGE", work=max(work, MIN_LOOP_WORK))
        self._block(stmt.body)
        code.place(test)
        self.write.jump(stmt.test, True, start)
        return is_true(stmt.test)

    def _frame(self, pause: Pause | None) -> Cell:
        body = self.write.body
        if pause is None:
            return body.caller
        function = self.code.constant(self.skeleton.resume(pause))
        cells = [function, body.caller, *map(body.variable, pause.live)]
        return self.write.made("LIST_OF", None, len(cells), *cells)

    def _resume(self, pause: Pause | None) -> bool:
        """Begin the code that goes on from a frame. Return whether there is none."""
        code, body = self.code, self.write.body
        if pause:
            code.entries[self.skeleton.resume(pause)] = code.here()
            code.emit_many("ARGUMENTS", cells=[body.caller, *map(body.variable, pause.live)])
        return pause is None

    def _pause(self, asked: ir.Decision | Outcome, cells: list[Cell], pause: Pause | None) -> bool:
        lister = self.code.constant(self.skeleton.lister(asked))
        seat, *arguments = cells
        self.code.emit_many("LIST_OF", at.ASK, cells=[lister, seat, self._frame(pause), *arguments])
        self.code.emit("HALT")
        return self._resume(pause)

    def _outcome(self, outcome: Outcome) -> bool:
        stmt = outcome.chance
        items = self.write.value(stmt.source)
        if stmt.source.type.kind is Kind.CARDS:
            self.code.emit("IF_MEET", items, items, False, self.code.give_up)
        else:
            self.code.emit("IF_ITEMS", items, False, self.code.give_up)
        self._pause(outcome, [self.code.constant(None), items], outcome.pause)
        return self._block(outcome.taking)

    def _run(self, stmt: ir.Run, place: Place) -> bool:
        write, plan, callee = self.write, self.plan, self.body_of(stmt.routine)
        parameters = plan.program.routines[stmt.routine].parameters
        saved, cells = write.body.in_use(), list(map(write.value, stmt.arguments))
        if stmt.routine not in plan.pausing:
            may_recur = self._may_recur and stmt.routine in plan.counting
            write.calls.call(callee, parameters, cells, saved if may_recur else [])
            return False
        pause = plan.after[place]
        frame = self.code.constant(()) if stmt.is_final else self._frame(pause)
        write.calls.hand_over(callee, parameters, cells)
        write.copy(frame, callee.caller)
        self.code.emit("JUMP", callee.start)
        return self._resume(pause)

    def _move(self, stmt: ir.Move) -> None:
        write, what, cost = self.write, stmt.cards, stmt.does.cost
        cards = operand_of(ops.MEMBERS, what)
        if cards and stmt.end != "bottom":
            name, moved = "MOVE_SET", write.value(cards)
            self.code.charge("CHARGE_CARDS", moved, work=self.costs.per_item(cost, what))
        else:
            name, moved = "MOVE_ALL" if what.type.of else "MOVE", write.gone_through(what, cost)
        self.code.emit(name, moved, write.value(stmt.to), _ENDS.index(stmt.end))

    def _exchange(self, stmt: ir.Exchange) -> None:
        cards = self.write.gone_through(stmt.cards, stmt.does.cost)
        if stmt.to is None:
            self.code.emit("TRADE", cards)
            return
        self.code.charge("CHARGE_DEEP", cards, work=self.costs.per_item(stmt.does.cost, stmt.cards))
        self.code.emit("EXCHANGE", cards, self.write.value(stmt.to), _ENDS.index(stmt.end))

    def _result(self, stmt: ir.Result) -> None:
        write, code = self.write, self.code
        scores, winners = write.value(stmt.scores), write.temporary()
        write.called("winners_by_scores", winners, scores)
        if stmt.winners:
            write.called("in_seat_order", winners, write.gone_through(stmt.winners, stmt.does.cost))
        write.copy(scores, at.SCORES)
        write.copy(winners, at.WINNERS)
        write.copy(code.constant(stmt.ending), at.ENDING)
        write.copy(code.constant(OVER), at.ASK)

    def _told(self, stmt: ir.Tell | ir.Reveal) -> None:
        """What is only told is still worked out, if that could fail or draw on the fuel."""
        code = self.code
        for part in ir.operands_of(stmt):
            if part.operands or part.type.of:
                start, charges = len(code.words), code.charges
                self.write.gone_through(part, stmt.does.cost)
                if code.charges == charges and is_safe(part):
                    del code.words[start:]
