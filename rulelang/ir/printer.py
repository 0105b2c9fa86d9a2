"""The IR as text, for reading. Nothing parses it back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import assert_never

from rulelang.ir import nodes as ir
from rulelang.ir.build import is_true
from rulelang.ir.nodes import Expr, Local, Stmt
from rulelang.runtime.types import Kind, Type


def program_text(program: ir.Program) -> str:
    """Every routine, decision and function of a program."""
    return "".join(f"{line}\n" for line in Printer().program(program))


def type_text(type_: Type) -> str:
    detail = type_text(type_.of) if type_.of else type_.name
    return f"{type_.kind}{f'[{detail}]' if detail else ''}{'?' if type_.optional else ''}"


class Printer:
    """Numbers the locals as it meets them, since their names need not differ."""

    def __init__(self) -> None:
        self._locals: dict[Local, str] = {}
        self._functions: list[ir.Function] = []

    def program(self, program: ir.Program) -> Iterator[str]:
        for name, routine in program.routines.items():
            heading = f"routine {name!r}({self._declared(routine.parameters)})"
            yield from _nested(heading, self._block(routine.body))
        for key, decision in program.decisions.items():
            heading = f"decision {key!r}({self._declared(decision.parameters)})"
            yield from _nested(heading, self._decision(decision))
        self._functions += [f for f in program.measures.values() if f not in self._functions]
        for function in self._functions:
            heading = f"function {function.name}({self._declared(function.parameters)})"
            yield from _nested(heading, [self.expr(function.body)])

    def _decision(self, decision: ir.Decision) -> Iterator[str]:
        for local, value in decision.shared.items():
            yield f"share {self._declared([local])} = {self.expr(value)}"
        for rule in decision.actions:
            yield from _nested(f"action {rule.kind.name}", self._action(rule))

    def _action(self, rule: ir.ActionRule) -> Iterator[str]:
        yield from (f"require {self.expr(guard.test)}" for guard in rule.guards)
        yield from (f"foresee {self.expr(guard.test)}" for guard in rule.foreseen)
        for choice in rule.choices:
            yield f"choose {self._declared([choice.local])} in {self.expr(choice.source)}"
            yield from (f"require {self.expr(guard.test)}" for guard in choice.guards)
        yield from self._block(rule.body)

    def _block(self, block: list[Stmt]) -> Iterator[str]:
        for stmt in block:
            if isinstance(stmt, ir.Branch | ir.While | ir.For):
                inner = stmt.then if isinstance(stmt, ir.Branch) else stmt.body
                yield from _nested(self._statement(stmt), self._block(inner))
            else:
                yield self._statement(stmt)
            if isinstance(stmt, ir.Branch) and stmt.otherwise:
                yield from _nested("else", self._block(stmt.otherwise))

    def _statement(self, stmt: Stmt) -> str:
        """The statement's own line: its class, what it names, and its operands."""
        operands = self._all(ir.operands_of(stmt))
        match stmt:
            case ir.Assign():
                return f"{self._declared([stmt.local])} = {operands}"
            case ir.For():
                return f"for {self._declared([stmt.local])} in {operands}"
            case ir.Chance() | ir.NewGroup():
                return f"{self._declared([stmt.local])} = {_word(stmt)}({operands})"
            case ir.Run():
                return f"{'turn' if stmt.is_turn else 'run'} {stmt.routine!r}({operands})"
            case ir.Ask(decision=name) | ir.Result(ending=name) | ir.Tell(event=name):
                return f"{_word(stmt)} {name!r}({operands})"
            case ir.Move() if stmt.end:
                return f"move {operands} at the {stmt.end}"
        return f"{_word(stmt)} {operands}".rstrip()

    def expr(self, expr: Expr) -> str:
        match expr:
            case ir.Const() if expr.type.kind in (Kind.INT, Kind.BOOL, Kind.TEXT, Kind.UNKNOWN):
                return repr(expr.value)
            case ir.Const():
                return f"{type_text(expr.type)}:{expr.value!r}"
            case ir.Read():
                return self._local(expr.local)
            case ir.Unary() | ir.Binary():
                return f"{expr.op.name}({self._all(expr.operands)})"
            case ir.Lookup():
                return f"lookup(table of {len(expr.table)}, {self.expr(expr.key)})"
            case ir.Let():
                bound = f"{self._local(expr.local)} = {self.expr(expr.bound)}"
                return f"let({bound}, {self.expr(expr.body)})"
            case ir.Loop():
                binder = f"{self._local(expr.local)} in {self.expr(expr.source)}"
                where = "" if is_true(expr.test) else f" where {self.expr(expr.test)}"
                return f"{expr.kind.name.lower()}({binder}{where}, {self.expr(expr.body)})"
            case ir.Call():
                if expr.function not in self._functions:
                    self._functions.append(expr.function)
                return f"call {expr.function.name}({self._all(expr.arguments)})"
            case ir.Load() | ir.ListOf() | ir.WithItem() | ir.And() | ir.Or() | ir.If() | ir.Mark():
                return f"{_word(expr)}({self._all(expr.operands)})"
            case _:
                assert_never(expr)

    def _all(self, exprs: Iterable[Expr]) -> str:
        return ", ".join(map(self.expr, exprs))

    def _local(self, local: Local) -> str:
        return self._locals.setdefault(local, f"{local.name}%{len(self._locals) + 1}")

    def _declared(self, locals_: list[Local]) -> str:
        return ", ".join(f"{self._local(local)}: {type_text(local.type)}" for local in locals_)


def _word(node: Expr | Stmt) -> str:
    return type(node).__name__.lower()


def _nested(heading: str, lines: Iterable[str]) -> list[str]:
    return [f"{heading}:", *(f"    {line}" for line in lines)]
