"""What a scenario gives, where it starts, and its `then` tests."""

from __future__ import annotations

import attrs

from rulelang.check import claims
from rulelang.check.model import Scenario, Start
from rulelang.check.scope import EMPTY, Scope
from rulelang.check.statements import Body, Statements
from rulelang.check.typed import Literal
from rulelang.errors import suggestion
from rulelang.runtime.types import PLAYER
from rulelang.syntax import ast


def scenario(statements: Statements, node: ast.Scenario) -> Scenario:
    check, hooks = statements.check, statements.hooks
    # What is first checked for this scenario has its problems kept here, so no other may use it.
    shared, hooks.checked = hooks.checked, dict(hooks.checked)
    found, problems = check.problems.apart(node.span, lambda: _scenario(statements, node))
    hooks.checked = shared
    return attrs.evolve(found or Scenario(node, (), None, {}, ()), problems=problems)


def _scenario(statements: Statements, node: ast.Scenario) -> Scenario:
    check, lines = statements.check, node.body.lines
    given = [part for line in lines if isinstance(line, ast.Given) for part in line.statements]
    starts = [line for line in lines if isinstance(line, ast.Start)]
    if len(starts) > 1:
        first, second, *_ = starts
        raise second.fault("a scenario has one 'start'", first)
    thens = [line for line in lines if isinstance(line, ast.Then)]
    return Scenario(
        node,
        statements.lines(given, Body.of(node, Scope(is_given=True))),
        check.problems.attempt(node.span, _start, statements, *starts) if starts else None,
        {line.span: claims.holds(check, line.test, EMPTY) for line in thens},
        problems=(),
    )


def _start(statements: Statements, line: ast.Start) -> Start:
    check, phase = statements.check, line.phase
    if phase and phase.text not in check.model.phases:
        hint = suggestion(phase.text, check.model.phases)
        raise phase.fault(f"there is no phase called '{phase.text}'{hint}")
    who = check.typed(line.who, PLAYER, EMPTY) if line.who else Literal(PLAYER, 0)
    return Start(line.span, who, phase.text if phase else None)
