"""Running a procedure: as a statement, for its value, or as the `previous` of one that wraps it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

import attrs

from rulelang.check import typed
from rulelang.check.checker import Checker
from rulelang.check.scope import Scope
from rulelang.check.typed import Expr, Local, read
from rulelang.errors import suggestion
from rulelang.syntax import ast
from rulelang.variants.parts import keyword
from rulelang.variants.wrapping import PREVIOUS, earlier_in

_LEAVING = ast.Return | ast.EndTurn | ast.PlayAgain


def wrapped(check: Checker, node: ast.Procedure, own: tuple[Local, ...]) -> Iterator[ast.Procedure]:
    """The lines that a variant has wrapped, as a procedure whose name cannot be written."""
    for line in node.body.lines:
        if isinstance(line, ast.Earlier):
            name = ast.Name(node.name.span, f"{node.name.text}'")
            earlier = attrs.evolve(node, name=name, body=line.body)
            for inner in (n for each in node.body.lines if each is not line for n in each.walk()):
                check.wrapping[inner] = earlier, own
            yield earlier


def previous(check: Checker, place: ast.Node, scope: Scope) -> typed.Run:
    if place not in check.wrapping:
        raise place.fault("'previous' belongs under 'extend procedure' or 'extend define'")
    earlier, own = check.wrapping[place]
    return typed.Run(earlier, (scope.me, *map(read, own)))


def named(check: Checker, name: ast.Name) -> ast.Procedure | None:
    if name.text == PREVIOUS and name in check.wrapping:
        return check.wrapping[name][0]
    if procedure := check.model.rules.get(ast.Procedure, name.text):
        check.symbols.refer(name, procedure)
    return procedure


def run(check: Checker, call: ast.Call, scope: Scope) -> typed.Run:
    name, setup = call.name.text, check.model.rules.flow(ast.Stage.SETUP)
    if name == "setup" and scope.is_given and setup:
        return typed.Run(setup, (scope.me,))
    if (procedure := named(check, call.name)) is None:
        message = f"there is no procedure called '{name}'" + _advice(check, name)
        raise check.problems.missing(call.name, message)
    arguments = check.arguments(check.parameters(procedure.parameters), call.arguments, call, scope)
    return typed.Run(procedure, (scope.me, *arguments))


def _advice(check: Checker, name: str) -> str:
    from rulelang.syntax.advice import STATEMENTS

    rules = check.model.rules
    for (_, other), part in rules.parts.items():
        if other == name:
            return f"; '{name}' is declared with '{keyword(part)}'"
    near = suggestion(name, [node.name.text for node in rules.all(ast.Procedure)])
    return near or (f"; {STATEMENTS[name]}" if name in STATEMENTS else "")


def value(check: Checker, running: typed.Run, name: ast.Name, scope: Scope) -> Expr:
    """What a procedure returns. It runs before the line that uses it, as chance does."""
    procedure = running.routine
    if not isinstance(procedure, ast.Procedure) or procedure.returns is None:
        advice = "to give one, write 'returns' and a type in its first line"
        raise name.fault(f"'{name.text}' is a procedure, which gives no value; {advice}")
    if scope.chances is None:
        raise name.fault("a procedure cannot run here; give its value a 'let' of its own first")
    local = Local("", check.symbols.type(procedure.returns))
    scope.chances.append(typed.Called(local, running, name.span))
    return read(local)


def refuse_open_end(node: ast.Procedure, can_be_cancelled: Callable[[str], bool]) -> None:
    """A procedure that gives a value must give one whichever way play goes."""
    message = "this can reach its end without a 'return'"
    if _can_pass_all(node.body.lines, lambda _: False):
        if wrap := earlier_in(node.body.lines):
            raise wrap.fault(f"{message}; to give the old value, write 'return previous'")
        raise node.name.fault(message)
    if _can_pass_all(node.body.lines, can_be_cancelled):
        reason = "a trigger can cancel its 'end by'; add a 'return' after that"
        raise node.name.fault(f"{message}, since {reason}")


def added_too_late(node: ast.Procedure) -> ast.Statement | None:
    """The first line that another file has put where a procedure has always returned."""
    lines = [line for line in node.body.lines if not isinstance(line, ast.Earlier)]
    for last, line in pairwise(lines):
        is_added = line.span.source not in (node.name.span.source, last.span.source)
        if is_added and not _can_pass(last, lambda _: True):
            return line
    return None


def _can_pass_all(lines: Iterable[ast.Statement], can_be_cancelled: Callable[[str], bool]) -> bool:
    return all(_can_pass(line, can_be_cancelled) for line in lines)


def _can_pass(line: ast.Statement, can_be_cancelled: Callable[[str], bool]) -> bool:
    match line:
        case ast.If(otherwise=ast.Block() as other) | ast.Unless(otherwise=ast.Block() as other):
            return any(_can_pass_all(side.lines, can_be_cancelled) for side in (line.body, other))
        case ast.Step():
            return _can_pass_all(line.body.lines, can_be_cancelled)
        case ast.While(test=ast.Truth(value=True)):
            return _leaves_loop(line.body)
        case ast.EndBy():
            return can_be_cancelled(line.ending.text)
    return not isinstance(line, _LEAVING)


def _leaves_loop(body: ast.Node) -> bool:
    """Whether a loop's block has an `end loop` of its own, outside the loops within it."""
    nodes = list(body.walk())
    loops = (node for node in nodes if isinstance(node, ast.While | ast.For | ast.Repeat))
    nested = {inner for loop in loops for inner in loop.walk()}
    return any(isinstance(node, ast.EndLoop) and node not in nested for node in nodes)
