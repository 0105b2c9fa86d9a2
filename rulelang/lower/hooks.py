"""Triggers, endings and invariants, each as a routine that its moments run."""

from __future__ import annotations

from collections.abc import Iterable
from typing import assert_never

from rulelang.check import typed
from rulelang.errors import Span
from rulelang.ir import nodes as ir
from rulelang.ir import operations as op
from rulelang.ir.build import TRUE, binary, choice, const, loop, negated, read
from rulelang.ir.nodes import Const, Expr, Local, LoopKind, Stmt
from rulelang.lower.expressions import Expressions
from rulelang.lower.margins import gauged
from rulelang.lower.steps import (
    Lines,
    is_none,
    position_of,
    take_result,
    when,
)
from rulelang.runtime.machine import Claim, Point, PointKind
from rulelang.runtime.types import BOOL, INT, PLAYER, list_of, optional
from rulelang.syntax import ast
from rulelang.variants.parts import keyword

_AT_REST = "invariants"


class Hooks:
    def __init__(
        self,
        lower: Expressions,
        program: ir.Program,
        lines: Lines,
        sought: str,
    ) -> None:
        self.sought = sought
        self._old: dict[typed.Fire, list[Local]] = {}
        self.lower = lower
        self.routines = program.routines
        self._lines = lines
        self._keys: dict[typed.Hook, str] = {}

    def around(self, moments: typed.Moments) -> tuple[list[Stmt], list[Stmt]]:
        return self.fire(moments.before), self.fire(moments.after)

    def fire(self, fires: Iterable[typed.Fire | typed.Recall]) -> list[Stmt]:
        steps: list[Stmt] = []
        for fire in fires:
            if isinstance(fire, typed.Recall):
                steps += self._recall(fire.fire)
            else:
                key, arguments = self._key(fire.hook), self.lower.all(fire.arguments)
                old = map(read, self._old_locals(fire))
                steps.append(ir.Run(fire.hook.node.span, key, (*arguments, *old)))
        return steps

    def _old_locals(self, fire: typed.Fire) -> list[Local]:
        kept = [Local("", local.type) for local, _ in fire.hook.old_values.values()]
        return self._old.setdefault(fire, kept) if kept else kept

    def _recall(self, fire: typed.Fire) -> list[Stmt]:
        lower, hook = self.lower, fire.hook
        lower.locals.update(zip(hook.parameters, lower.all(fire.arguments), strict=True))
        pairs = zip(self._old_locals(fire), hook.old_values.items(), strict=True)
        return [ir.Assign(node.span, kept, lower.held(value)) for kept, (node, (_, value)) in pairs]

    def _key(self, hook: typed.Hook) -> str:
        if hook not in self._keys:
            node = hook.node
            key = self._keys[hook] = f"{keyword(node)} {node.name.text} {len(self._keys)}"
            old = (local for local, _ in hook.old_values.values())
            parameters = self.lower.declare_all((*hook.parameters, *old))
            body = self.lower.problems.attempt(node.span, self._body, hook)
            self.routines[key] = ir.Routine(parameters, body or [], node.span)
        return self._keys[hook]

    def _body(self, hook: typed.Hook) -> list[Stmt]:
        match hook.body:
            case typed.Trigger():
                return self._lines(hook.body.lines)
            case typed.Shared():
                return self.fire(hook.body.fires)
            case typed.Invariant():
                return self._invariant(hook.node, hook.body)
            case typed.Ending():
                return self._ending(hook.node.name.text, hook.body, hook.node.span)
            case _:
                assert_never(hook.body)

    def _ending(self, name: str, ending: typed.Ending, span: Span) -> list[Stmt]:
        """Without scores, a winner scores 1. Without winners, the highest scores win."""
        lower, seats = self.lower, self.lower.seats
        lower.span = span
        winners, scores = Local("", seats.type), Local("", list_of(INT))
        steps: list[Stmt] = (
            [ir.Reach(span, Point(PointKind.LINE, span, name))] if lower.coverage else []
        )
        if ending.scores:
            steps.append(ir.Assign(ending.scores.span, scores, lower.held(ending.scores.value)))
        if ending.winners:
            steps.append(ir.Assign(ending.winners.span, winners, lower.value(ending.winners.value)))
        elif not ending.scores:
            steps.append(ir.Assign(span, winners, const((), seats.type)))
        if not ending.scores:
            seat = Local("", PLAYER)
            point = choice(
                INT, binary(op.CONTAINS, BOOL, read(seat), read(winners)), const(1), const(0)
            )
            steps.append(
                ir.Assign(span, scores, loop(LoopKind.MAP, scores.type, seat, seats, TRUE, point))
            )
        who = None if ending.scores and not ending.winners else read(winners)
        if ending.stepping_in:
            steps += self._stepping_in(ending.stepping_in, who, read(scores), span)
        steps.append(
            ir.Result(ending.scores.span if ending.scores else span, name, who, read(scores))
        )
        steps += [*self.at_rest(span), ir.Finish(span)]
        return (
            when(ending.when.span, lower.value(ending.when.value), steps) if ending.when else steps
        )

    def _stepping_in(
        self, hooks: typed.SteppingIn, winners: Expr | None, scores: Expr, span: Span
    ) -> list[Stmt]:
        lower, seat = self.lower, Local("", PLAYER)
        score = binary(op.ITEM, INT, scores, position_of(seat))
        winners = winners or loop(
            LoopKind.HIGHEST, lower.seats.type, seat, lower.seats, TRUE, score
        )
        steps: list[Stmt] = [
            ir.Assign(span, lower.declare(hooks.winners), winners),
            ir.Assign(span, lower.declare(hooks.scores), scores),
        ]
        for veto in self.fire(hooks.vetoes):
            answer = Local("", optional(INT))
            steps += [veto, *take_result(span, answer)]
            steps += when(span, negated(is_none(read(answer))), [ir.Return(span)])
        return steps + self.fire(hooks.others)

    def at_rest(self, span: Span) -> list[Stmt]:
        """Check the invariants that hold whenever the game waits for a player, or ends."""
        return [ir.Run(span, _AT_REST)] if self.lower.model.invariants else []

    def lower_invariants(self) -> None:
        for node, invariant in self.lower.model.invariants.items():
            routine = self.routines.setdefault(_AT_REST, ir.Routine([], [], node.span))
            routine.body.extend(self._invariant(node, invariant))

    def _invariant(
        self, node: ast.Trigger | ast.Invariant | ast.Ending, invariant: typed.Invariant
    ) -> list[Stmt]:
        name, span = node.name.text, node.span
        if not isinstance(node, ast.Possible) or name == self.sought:
            return self.claims(invariant.claims, f"{keyword(node)} '{name}'", self.lower.coverage)
        (never,) = invariant.claims
        assert isinstance(never, typed.Holds)
        if not self.lower.coverage:
            return []
        self.lower.span = span
        has_happened = negated(gauged(self.lower.value(never.test), span))
        return when(span, has_happened, [ir.Reach(span, Point(PointKind.POSSIBLE, span, name))])

    def claims(
        self, claims: Iterable[typed.Claim], name: str, is_gauged: bool = False
    ) -> list[Stmt]:
        attempt = self.lower.problems.attempt
        lowered = (attempt(claim.span, self._claim, claim, name, is_gauged) for claim in claims)
        return [step for steps in lowered for step in steps or ()]

    def _claim(self, claim: typed.Claim, name: str, is_gauged: bool) -> list[Stmt]:
        lower, span = self.lower, claim.span
        lower.span = span
        if isinstance(claim, typed.ForAll):
            items, local = lower.value(claim.binder.source), lower.declare(claim.binder.local)
            test = lower.value(claim.binder.test)
            body = when(span, test, self.claims(claim.claims, name, is_gauged))
            return [ir.For(span, local, items, body)]
        test, watches = lower.value(claim.test), {}
        for words, node in claim.watches.items():
            value = lower.value(node)
            if isinstance(node, typed.OptionValue) or not isinstance(value, Const):
                watches[words] = value
        seen = Claim(name, span, tuple((words, value.type) for words, value in watches.items()))
        test = gauged(test, span) if is_gauged else test
        return [ir.Check(span, seen, test, tuple(watches.values()))]
