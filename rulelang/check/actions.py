"""Decisions, with the actions and reactions that they offer."""

from __future__ import annotations

from collections.abc import Sequence

from rulelang.check import typed, words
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

_MOST_OPTIONAL = 4


def decision(statements: Statements, name: str, node: Asked) -> Decision:
    questions = statements.questions
    parameters = (Local("me", PLAYER), *questions.parameters(node))
    declining = None
    if isinstance(node, ast.Threat):
        parameters += (Local("attacker", PLAYER), Local("defender", PLAYER), Local("answers", INT))
        declining = statements.hooks.around(Thing.ACTION, DECLINE, EMPTY.inner(*parameters), name)
    scope = EMPTY.inner(*parameters)
    offers, lines = questions.offers.get(name, ()), node.body.wordings
    covered = filter(statements.check.model.covers, offers)
    actions = tuple(action(statements, each, name, scope) for each in covered)
    labels = {DECLINE: words.label(statements.check, lines, scope, DECLINE)} if declining else {}
    own = typed.Words(words.prompt(statements.check, lines, scope), labels)
    return Decision(name, node, parameters, declining, actions, own)


def action(statements: Statements, node: Offer, decision: str, scope: Scope) -> Action:
    problems = statements.check.problems
    choices = []
    for binder in node.binders:
        if scope.get(binder.name.text):
            problems.report(binder.name.fault(f"the name '{binder.name.text}' is already taken"))
        choices.append(statements.questions.parameter(binder, scope))
        scope = scope.inner(choices[-1].or_none or choices[-1].binder.local)
    if sum(choice.or_none is not None for choice in choices) > _MOST_OPTIONAL:
        raise node.name.fault(f"at most {_MOST_OPTIONAL} of an action's parameters take 'or none'")
    moments = statements.hooks.around(Thing.ACTION, node.name.text, scope, decision)
    items, body = node.body.items, Body.of(node, scope)
    guards = (i + 1 for i, item in enumerate(items) if isinstance(item, ast.Require | ast.Spend))
    cut = max(guards, default=0)
    shared = statements.shared_guards.get((decision, node), ())
    opening: list[Guard | typed.Line] = [_guard(statements, line, scope) for line in shared]
    spending = Spending(statements.check, items)
    for line in (item for item in items[:cut] if not isinstance(item, ast.Note | ast.Wording)):
        opening += problems.attempt(line.span, _opening, statements, line, body, spending) or ()
    here = statements.questions.declared[decision].body.wordings
    own = words.label(statements.check, node.body.wordings, scope)
    label = words.label(statements.check, here, scope, node.name.text) or own
    lines = statements.lines(items[cut:], body)
    return Action(node, tuple(choices), tuple(opening), moments, lines, label)


def _guard(statements: Statements, line: ast.Require, scope: Scope) -> Guard:
    test = statements.check.test(line.test, scope)
    return Guard(line_name(line) or "", test, line.test.span, line.span)


def _opening(
    statements: Statements, line: ast.Node, body: Body, spending: Spending
) -> Sequence[Guard | typed.Line]:
    check, scope = statements.check, body.scope
    check.model.scopes[line] = scope
    match line:
        case ast.Let():
            return [typed.Line(line, (), statements.let(line, body, scope))]
        case ast.Require():
            if line.exceptions:
                raise line.fault("'except' is for a guard at the top of a phase or a decision")
            return [_guard(statements, line, scope)]
        case ast.Spend():
            return spending.add(line, scope)
    raise line.fault("an action's 'require' and 'spend' lines come before this")
