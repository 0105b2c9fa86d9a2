"""`define` and `measure`: named expressions, which change nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulelang import limits
from rulelang.runtime import types
from rulelang.runtime.machine import Point
from rulelang.semantics import fold
from rulelang.semantics.ir import Expr, Function, Local
from rulelang.semantics.scope import Scope
from rulelang.syntax.nodes import Node

if TYPE_CHECKING:
    from rulelang.semantics.world import World


class Formulas:
    def __init__(self, world: World) -> None:
        self.world = world

    def function(self, node: Node) -> Function:
        """The formula's parameters are its own, then `me` if it names that."""
        return self.world.once(("formula", node.name), node.items[0], lambda: self._function(node))

    def call(self, declaration: Node, place: Node, nodes: list[Node], scope: Scope) -> Expr:
        check = self.world.expressions
        function = self.function(declaration)
        own = [parameter for parameter in function.parameters if parameter.name != "me"]
        arguments = check.arguments(own, nodes, place, scope)
        if len(own) < len(function.parameters):
            arguments.append(check.names.me(scope))
        return fold.call(function, arguments)

    def _function(self, node: Node) -> Function:
        parameters = self.world.expressions.parameters(node.items[1])
        me = Local("me", types.PLAYER)
        body = self._result(node.lines, Scope.of([*parameters, me]), node.items[0])
        if body.op == "mark" and body.args[0].op == "const":
            body = body.args[0]
        return Function(node.name, parameters + [me] * (me in body.free), body, node.span)

    def _result(self, lines: list[Node], scope: Scope, place: Node) -> Expr:
        """The value of a block of `let`, `if` and `return` lines."""
        if not lines:
            raise place.fault("this can reach its end without a 'return'")
        check = self.world.expressions
        line, rest = lines[0], lines[1:]
        if line.kind == "return":
            result = check.value(line.items[0], scope)
        elif line.kind == "step":
            return self._result(line.lines + rest, scope, place)
        elif line.kind == "let":
            local, bound = self.let(line, scope)
            result = fold.bind(local, bound, self._result(rest, scope.inner(local), place))
        elif line.kind == "if":
            test_node, then, otherwise = line.items
            test = check.test(test_node, scope)
            one = self._result(_lines(then), scope, test_node)
            other = self._result(_lines(otherwise) + rest, scope, place)
            one, other, type_ = check.unified(one, other, test_node)
            result = fold.make("if", type_, test, one, other)
        else:
            raise line.fault("a 'define' only works out a value, with 'let', 'if' and 'return'")
        if result.depth > limits.EXPRESSION_DEPTH:
            raise line.fault("this has too many cases for one 'define'; use a table, or split it")
        if self.world.coverage and line.kind == "return":
            return Expr("mark", result.type, (result,), Point("line", line.span))
        return result

    def let(self, line: Node, scope: Scope) -> tuple[Local, Expr]:
        """The new local of a `let` line, and its value."""
        name, written, node = line.items
        check = self.world.expressions
        if name.text == "me":
            raise name.fault("the name 'me' is already taken")
        type_ = self.world.type(written) if written else None
        value = check.typed(node, type_, scope) if type_ else check.value(node, scope)
        if types.is_vague(type_ or value.type):
            raise node.fault(f"give the type too, like 'let {name.text}: list of int = ...'")
        if type_ is None:
            type_ = types.general(value.type) if name.text in self.world.assigned else value.type
        return Local(name.text, type_, is_variable=True), value


def _lines(block: Node | None) -> list[Node]:
    return [line for line in block.items if line.kind != "note"] if block else []
