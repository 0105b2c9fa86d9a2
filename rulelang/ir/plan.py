"""What the back ends must agree on, found in one walk through all that play can reach."""

from __future__ import annotations

import attrs

from rulelang.ir import calls
from rulelang.ir import nodes as ir
from rulelang.ir.build import NOTHING, address, is_true, load
from rulelang.ir.derived import Derived
from rulelang.ir.nodes import ActionRule, Decision, Expr, Program, Stmt
from rulelang.ir.pauses import Pause, Pauses, Rest
from rulelang.ir.possible import may_read_alike
from rulelang.runtime.layout import RESULT
from rulelang.runtime.machine import Point
from rulelang.runtime.types import Kind

#: What a loop adds to `nesting`. A branch adds 1, or within an expression 2.
LOOP = 5
#: A block's identity, and the place after one of its statements.
Place = tuple[int, int]


@attrs.define(eq=False, repr=False)
class Outcome:
    """A chance step of an explicit build. Its outcome comes back as an action's result does."""

    chance: ir.Chance
    taking: list[Stmt]
    pause: Pause


class Plan:
    def __init__(self, program: Program, is_explicit: bool) -> None:
        self.program = program
        self.is_explicit = is_explicit
        self.pausing = calls.reaching(program, calls.pausing_kinds(is_explicit))
        self.recursive = calls.recursive(program)
        #: The routines that can run between a call and another of the same routine.
        self.counting = calls.between(program, self.recursive)
        self.pauses = Pauses()
        #: Where each question, and each call that can pause, goes on afterwards.
        self.after: dict[Place, Pause | None] = {}
        self.outcomes: dict[Place, Outcome] = {}
        #: The number of each point that coverage counts.
        self.points: dict[Point, int] = {}
        #: For an action that one list of groups settles, that list.
        self.groups: dict[ActionRule, Expr] = {}
        #: At most how many blocks the code has inside each other.
        self.nesting = 0
        self._ends_turns = calls.ends_turns(program)
        self._met: set[str | ir.Function] = set()
        self._unwalked: list[str | ir.Function] = []
        for routine in (*program.entries.values(), *program.probes.values()):
            self._meet(routine)
        for measure in program.measures.values():
            self._meet(measure)
        for decision in program.decisions.values():
            self._decision(decision)
        while self._unwalked:
            if isinstance(each := self._unwalked.pop(), str):
                self.pauses.meet(*program.routines[each].parameters)
                self._block(Rest(program.routines[each].body, 0, None, False), 0)
            else:
                self._expression(each.body, 0)

    def is_listed_whole(self, rule: ActionRule) -> bool:
        """Whether an action is offered for each item of one list or set, with no more ado."""
        if len(rule.choices) != 1 or may_read_alike(self.program.layout, choice := rule.choices[0]):
            return False
        return choice.local.type.kind is Kind.CARD or not choice.guards

    def is_numbered(self, rule: ActionRule) -> bool:
        """Whether those of its actions that read alike are told apart by numbers."""
        layout = self.program.layout
        return rule in self.groups or any(may_read_alike(layout, each) for each in rule.choices)

    def _meet(self, callee: str | ir.Function) -> None:
        if callee not in self._met:
            self._met.add(callee)
            self._unwalked.append(callee)

    def _decision(self, decision: Decision) -> None:
        derived = Derived(self.program.layout, decision.shared)
        self.pauses.meet(*decision.parameters)
        for value in decision.shared.values():
            self._expression(value, 0)
        for rule in decision.actions:
            self.pauses.meet(*(choice.local for choice in rule.choices))
            self._block(Rest(rule.body, 0, None, True), 0)
            if is_never_legal(rule):
                continue
            tests = [guard.test for guard in rule.guards + rule.foreseen]
            for choice in rule.choices:
                tests += choice.source, *(guard.test for guard in choice.guards)
            for test in tests:
                self._expression(test, len(tests) + LOOP * (len(rule.choices) + 1))
            if rule.choices and not self.is_listed_whole(rule):
                self.groups |= {rule: found} if (found := derived.of_choices(rule.choices)) else {}

    def _expression(self, expr: Expr, nesting: int) -> None:
        match expr:
            case ir.Mark():
                self.points.setdefault(expr.point, len(self.points))
            case ir.Call():
                self._meet(expr.function)
            case ir.Loop():
                nesting += LOOP
            case ir.Or():  # In a filter, each alternative is inside the one before.
                self._expression(expr.left, nesting + 2)
                return self._expression(expr.right, nesting + 2 * _alternatives(expr.left))
            case ir.And() | ir.If() | ir.Let():
                nesting += 2
        self.nesting = max(self.nesting, nesting)
        for operand in expr.operands:
            if operand.operands or isinstance(operand, ir.Call):
                self._expression(operand, nesting)

    def _block(self, start: Rest, nesting: int) -> bool:
        """Return whether play never goes on past its end."""
        places = enumerate(start.block, 1)
        return any(self._statement(stmt, start.going_from(at), nesting) for at, stmt in places)

    def _statement(self, stmt: Stmt, rest: Rest, nesting: int) -> bool:
        def inside(block: list[Stmt], outer: Rest, more: int) -> bool:
            return self._block(Rest(block, 0, outer, rest.is_in_action), nesting + more)

        place = id(rest.block), rest.at
        for operand in ir.operands_of(stmt):
            self._expression(operand, nesting + LOOP * isinstance(stmt, ir.While))
        if isinstance(stmt, ir.Binding | ir.For):
            self.pauses.meet(stmt.local)
        match stmt:
            case ir.Branch():
                return inside(stmt.then, rest, 1) & inside(stmt.otherwise, rest, 1)
            case ir.For():
                inside(stmt.body, rest, LOOP)
            case ir.While():
                inside(stmt.body, rest.going_from(rest.at - 1), LOOP)
                return is_true(stmt.test)
            case ir.Ask():
                return self.after.setdefault(place, self.pauses.at(rest)) is None
            case ir.Run():
                self._meet(stmt.routine)
                if stmt.routine in self.pausing:
                    is_after_turn = stmt.is_turn and self._ends_turns
                    self.after[place] = (
                        None if stmt.is_final else self.pauses.at(rest, is_after_turn)
                    )
                    return self.after[place] is None
            case ir.Chance() if self.is_explicit:
                taking: list[Stmt] = [
                    ir.Assign(stmt.span, stmt.local, load(RESULT, stmt.local.type)),
                    ir.Store(stmt.span, address(RESULT), NOTHING),
                ]
                pause = self.pauses.at(Rest(taking, 0, rest, rest.is_in_action))
                assert pause is not None
                self.outcomes[place] = Outcome(stmt, taking, pause)
            case ir.Reach():
                self.points.setdefault(stmt.point, len(self.points))
        return isinstance(stmt, ir.Return | ir.EndTurn | ir.Finish)


def is_never_legal(rule: ActionRule) -> bool:
    return any(isinstance(guard.test, ir.Const) for guard in rule.guards)


def _alternatives(test: Expr) -> int:
    return sum(map(_alternatives, test.operands)) if isinstance(test, ir.Or) else 1
