"""What a scenario gives, where it starts, and its `then` tests."""

from __future__ import annotations

import attrs

from rulelang.check import claims, typed
from rulelang.check.checker import SEAT_NAME, Checker
from rulelang.check.model import Scenario, Start
from rulelang.check.scope import EMPTY, Scope
from rulelang.check.statements import Body, Statements
from rulelang.check.typed import Literal
from rulelang.errors import suggestion
from rulelang.ir import operations as op
from rulelang.runtime.types import PLAYER, Kind, Type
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
    tests = [test for line in lines if isinstance(line, ast.Then) for test in tests_in(line.test)]
    sights = [line for line in lines if isinstance(line, ast.Sees)]
    return Scenario(
        node,
        statements.lines(given, Body.of(node, Scope(is_given=True))),
        check.problems.attempt(node.span, _start, statements, *starts) if starts else None,
        {test.span: _then(check, test) for test in tests}
        | {line.span: _sight(check, line) for line in sights},
        problems=(),
    )


def tests_in(test: ast.Expr) -> list[ast.Expr]:
    """The tests that `and` joins. Each is run by itself, so that one which fails hides no other."""
    if isinstance(test, ast.Logic) and test.connective is ast.Connective.AND:
        return [*tests_in(test.left), *tests_in(test.right)]
    return [test]


def sides_of(test: ast.Comparison) -> tuple[ast.Expr, ast.Expr]:
    """What a comparison is about, and what it expects of that."""
    return (test.right, test.left) if _is_spelt_out(test.left) else (test.left, test.right)


def _is_spelt_out(value: ast.Node) -> bool:
    if isinstance(value, ast.ListOf):
        return all(map(_is_spelt_out, value.children()))
    return isinstance(value, ast.Number | ast.Text)


def _then(check: Checker, test: ast.Expr) -> tuple[typed.Claim, ...]:
    """If its subject is a list of values, as in `[p1.cash, p2.cash] == [1, 2]`, show that too."""
    found = claims.holds(check, test, EMPTY)
    if isinstance(test, ast.Comparison):
        subject, (claim,) = sides_of(test)[0], found
        assert isinstance(claim, typed.Holds)
        is_a_list = isinstance(subject, ast.ListOf) and not _is_spelt_out(subject)
        if is_a_list and claim.test is not typed.INVALID:
            # A list that takes its type from the other side cannot be shown on its own.
            value, _ = check.problems.apart(subject.span, lambda: check.value(subject, EMPTY))
            if value and value is not typed.INVALID:
                return (attrs.evolve(claim, watches={subject.span.words: value, **claim.watches}),)
    return found


def _sight(check: Checker, line: ast.Sees) -> tuple[typed.Claim, ...]:
    """A seat's view answers a `sees`. What is left to compile is that the card it names exists."""
    if not SEAT_NAME.fullmatch(line.who.text):
        raise line.who.fault(f"name the seat that sees, like p1, not '{line.who.text}'")
    check.typed(line.who, PLAYER, EMPTY)
    match line.what:
        case (ast.Text() as name) | ast.Attribute(whole=ast.Text() as name):
            cards = typed.CardsNamed(Type(Kind.CARDS, "Card"), check.fixed(name))
            return (typed.Holds(line.span, typed.TRUE, {name.text: cards}),)
        case ast.Name() | ast.Attribute(whole=ast.Name()):
            match check.value(line.what, EMPTY):
                case (
                    typed.Invalid() | typed.Held(holder=None | Literal() | typed.Binary(op=op.SEAT))
                ):
                    return ()
    raise line.what.fault(
        'a seat sees a card, a zone or a variable, by its name: "Ace", stock or p2.hand'
    )


def _start(statements: Statements, line: ast.Start) -> Start:
    check, phase = statements.check, line.phase
    if phase and phase.text not in check.model.phases:
        hint = suggestion(phase.text, check.model.phases)
        raise phase.fault(f"there is no phase called '{phase.text}'" + hint)
    who = check.typed(line.who, PLAYER, EMPTY) if line.who else Literal(PLAYER, 0)
    return Start(line.span, who, phase.text if phase else None)
