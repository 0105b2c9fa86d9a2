"""Make once, for a whole decision, the cheap readings of the state that its guards repeat."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

import attrs

from rulelang.ir import nodes as ir
from rulelang.ir import operations as ops
from rulelang.ir.build import operand_of
from rulelang.ir.nodes import Decision, Expr, Guard, Local, Program
from rulelang.ir.reuse import is_safe, shape_of

_CHEAP = 9


def with_shared_readings(program: Program) -> Program:
    return attrs.evolve(program, decisions={k: _shared(d) for k, d in program.decisions.items()})


def _shared(decision: Decision) -> Decision:
    repeated = _repeated(decision)
    locals_: dict[Hashable, Local] = {}
    values: dict[Local, Expr] = {}

    def swap(expr: Expr) -> Expr | None:
        if expr not in repeated:
            return None if expr.reads else expr
        if (shape := repeated[expr]) not in locals_:
            value = ir.rebuilt(expr, expr.type, lambda operand: ir.rewritten(operand, swap))
            locals_[shape] = Local("", expr.type)
            values[locals_[shape]] = value
        return ir.Read(expr.type, locals_[shape])

    def guards(old: list[Guard]) -> list[Guard]:
        return [Guard(guard.name, ir.rewritten(guard.test, swap), guard.span) for guard in old]

    def choice(old: ir.Choice) -> ir.Choice:
        return attrs.evolve(old, guards=guards(old.guards), source=ir.rewritten(old.source, swap))

    if not repeated:
        return decision
    rules = [
        attrs.evolve(rule, guards=guards(rule.guards), choices=list(map(choice, rule.choices)))
        for rule in decision.actions
    ]
    return attrs.evolve(decision, actions=rules, shared=values)


def _repeated(decision: Decision) -> dict[Expr, Hashable]:
    """The readings that are made more than once, each with its shape."""
    known = frozenset(decision.parameters)
    readings: list[tuple[Expr, Hashable]] = []
    pending: list[Expr] = []
    for rule in decision.actions:
        pending += [guard.test for guard in rule.guards]
        for choice in rule.choices:
            pending += [choice.source, *(guard.test for guard in choice.guards)]
    while pending:
        if (expr := pending.pop()).reads:
            if expr.size <= _CHEAP and _is_a_reading(expr) and expr.free <= known:
                readings.append((expr, shape_of(expr)))
            pending += expr.operands
    uses = Counter(shape for _, shape in readings)
    return {expr: shape for expr, shape in readings if uses[shape] > 1 and is_safe(expr)}


def _is_a_reading(expr: Expr) -> bool:
    if isinstance(expr, ir.Loop):
        return expr.kind is ir.LoopKind.MERGED
    return isinstance(expr, ir.Load) or bool(operand_of(ops.CARDS_IN, expr))
