"""Decisions, with the actions and reactions that they offer."""

from __future__ import annotations

from collections.abc import Sequence

from rulelang.check import typed
from rulelang.check.hooks import Thing
from rulelang.check.model import DECLINE, Action, Decision, Guard
from rulelang.check.questions import Asked, Offer
from rulelang.check.scope import EMPTY, Scope
from rulelang.check.spending import Spending
from rulelang.check.statements import Body, Statements
from rulelang.check.typed import Local
from rulelang.runtime.types import INT, PLAYER
from rulelang.syntax import ast
from rulelang.variants.parts import line_name


def decision(statements: Statements, name: str, node: Asked) -> Decision:
    questions = statements.questions
    parameters = (Local("me", PLAYER), *questions.parameters(node))
    declining = None
    if isinstance(node, ast.Threat):
        parameters += (Local("attacker", PLAYER), Local("defender", PLAYER), Local("answers", INT))
        declining = statements.hooks.around(Thing.ACTION, DECLINE, EMPTY.inner(*parameters), name)
    scope = EMPTY.inner(*parameters)
    actions = (action(statements, each, name, scope) for each in questions.offers.get(name, ()))
    return Decision(name, node, parameters, declining, tuple(actions))


def action(statements: Statements, node: Offer, decision: str, scope: Scope) -> Action:
    problems = statements.check.problems
    choices = []
    for binder in node.binders:
        if scope.get(binder.name.text):
            problems.report(binder.name.fault(f"the name '{binder.name.text}' is already taken"))
        choices.append(statements.questions.choice(binder, scope, scope.me))
        scope = scope.inner(choices[-1].binder.local)
    moments = statements.hooks.around(Thing.ACTION, node.name.text, scope, decision)
    items, body = node.body.items, Body.of(node, scope)
    guards = (i + 1 for i, item in enumerate(items) if isinstance(item, ast.Require | ast.Spend))
    cut = max(guards, default=0)
    opening: list[Guard | typed.Line] = []
    spending = Spending(statements.check, items)
    for line in (item for item in items[:cut] if not isinstance(item, ast.Note)):
        opening += problems.attempt(line.span, _opening, statements, line, body, spending) or ()
    return Action(
        node, tuple(choices), tuple(opening), moments, statements.lines(items[cut:], body)
    )


def _opening(
    statements: Statements, line: ast.Node, body: Body, spending: Spending
) -> Sequence[Guard | typed.Line]:
    check, scope = statements.check, body.scope
    check.model.scopes[line] = scope
    match line:
        case ast.Let():
            return [typed.Line(line, (), statements.let(line, body, scope))]
        case ast.Require():
            return [
                Guard(
                    line_name(line) or "", check.test(line.test, scope), line.test.span, line.span
                )
            ]
        case ast.Spend():
            return spending.add(line, scope)
    raise line.fault("an action's 'require' and 'spend' lines come before this")
