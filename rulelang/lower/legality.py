"""Find the actions that can never be legal."""

from __future__ import annotations

from collections.abc import Iterable

from rulelang.check.model import Model
from rulelang.errors import Span
from rulelang.ir import calls
from rulelang.ir import nodes as ir
from rulelang.syntax import ast

NEVER_ASKED = "no rule ever asks for it"


def never_legal(
    model: Model, programs: Iterable[ir.Program]
) -> dict[ast.Action | ast.Reaction, str]:
    """Those that none of these programs could offer, and why. Takes no more than it needs."""
    declared = {node.span: node for node in model.rules.offers}
    reasons: dict[Span, str] = dict.fromkeys(declared, NEVER_ASKED)
    for program in programs:
        for rule in _asked_for(program):
            if rule.kind.span in reasons:
                reasons[rule.kind.span] = _obstacle(rule)
                if not reasons[rule.kind.span]:
                    del reasons[rule.kind.span]
        if not reasons:
            break
    return {declared[span]: reason for span, reason in reasons.items()}


def _asked_for(program: ir.Program) -> list[ir.ActionRule]:
    statements = (stmt for body in calls.bodies(program) for stmt in ir.statements_in(body))
    asked = {stmt.decision for stmt in statements if isinstance(stmt, ir.Ask)}
    return [rule for key, one in program.decisions.items() if key in asked for rule in one.actions]


def _obstacle(rule: ir.ActionRule) -> str:
    for guard in (*rule.guards, *(guard for choice in rule.choices for guard in choice.guards)):
        if isinstance(guard.test, ir.Const) and not guard.test.value:
            return f"'{guard.span.words}' is never true"
    for choice, parameter in zip(rule.choices, rule.kind.parameters, strict=True):
        if parameter.possible == ():
            return f"nothing ever fits '{choice.span.words}'"
    return ""
