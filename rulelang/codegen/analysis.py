"""What the code generator must know of a whole program: what can pause, and what work costs."""

from __future__ import annotations

from collections.abc import Iterable

from rulelang.runtime.layout import BOX, Layout
from rulelang.semantics.ir import LOOPS, Expr, Function, Local, Program, Stmt, statements_in

#: Work up to this many expression nodes is not charged to the fuel tank.
FREE_WORK = 25_000
_GROUPS = 16
_CALLS = ("call", "turn")


def callees(block: list[Stmt]) -> list[str]:
    return [stmt.value for stmt in statements_in(block) if stmt.op in _CALLS]


def bodies(program: Program) -> list[list[Stmt]]:
    """The body of every routine and every action."""
    rules = (rule for decision in program.decisions.values() for rule in decision.actions)
    return [routine.body for routine in program.routines.values()] + [rule.body for rule in rules]


def ends_turns(program: Program) -> bool:
    return any(stmt.op == "end_turn" for body in bodies(program) for stmt in statements_in(body))


def reaching(program: Program, ops: Iterable[str]) -> set[str]:
    """The routines that hold one of these statements, or call a routine that does."""
    wanted = set(ops)
    callers: dict[str, list[str]] = {}
    found = []
    for name, routine in program.routines.items():
        if any(stmt.op in wanted for stmt in statements_in(routine.body)):
            found.append(name)
        for callee in callees(routine.body):
            callers.setdefault(callee, []).append(name)
    seen = set(found)
    for name in found:
        fresh = set(callers.get(name, ())) - seen
        seen |= fresh
        found += fresh
    return seen


def live_before(block: list[Stmt], live: frozenset[Local]) -> frozenset[Local]:
    """The locals whose values are needed on entering a block, given those needed after it."""
    for stmt in reversed(block):
        live = live_before_one(stmt, live)
    return live


def live_before_one(stmt: Stmt, live: frozenset[Local]) -> frozenset[Local]:
    if stmt.op in ("return", "end_turn", "finish"):
        live = frozenset()
    elif stmt.op == "if":
        live = live_before(stmt.blocks[0], live) | live_before(stmt.blocks[1], live)
    elif stmt.blocks:
        live |= live_before(stmt.blocks[0], frozenset()) - {stmt.local}
    elif stmt.local is not None:
        live -= {stmt.local}
    return live.union(*(arg.free for arg in stmt.args))


class Costs:
    """Worst-case work that is not charged as it is done. What costs more pays its own way."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.layout: Layout = program.layout
        self._known: dict[object, int] = {}
        self.values: dict[Local, Expr] = {}

    def note(self, local: Local, value: Expr) -> None:
        """Remember what a local stands for, which it does for good."""
        self.values[local] = value

    def most_items(self, items: Expr) -> int | None:
        """How long a list or a set of cards can be, if that is known."""
        if items.op == "local" and items.value in self.values:
            return self.most_items(self.values[items.value])
        if items.type.kind == "cards":
            if items.op == "const":
                return int(items.value or 0).bit_count()
            parts = {"inter": items.args, "keep": items.args[:1], "minus": items.args[:1]}
            sizes = (self.most_items(part) or 0 for part in parts.get(items.op, ()))
            return min(sizes, default=len(self.layout.names))
        match items.op:
            case "const":
                return len(items.value or ())
            case "list":
                return len(items.args)
            case "members" | "map" | "distinct" | "without" | "others" | "clockwise" | "need":
                return self.most_items(items.args[0])
            case "highest" | "lowest" | "arranged" | "mark":
                return self.most_items(items.args[0])
            case "let":
                return self.most_items(items.args[1])
            case "in_order":
                return len(self.layout.names)
            case "lookup":
                table = items.args[0].value
                return max(
                    len(row or ())
                    for row in (table.values() if isinstance(table, dict) else table) or [()]
                )
            case "load" if items.type.item.kind == "group":
                return _GROUPS
            case "load" if items.args[0].op == "const" and items.args[0].value < BOX:
                return self.layout.players
        return None

    def is_charged(self, source: Expr, each: int) -> bool:
        items = self.most_items(source)
        return items is None or items * each > FREE_WORK

    def of_iteration(self, loop: Expr) -> int:
        return self.of_expr(loop.args[1]) + self.of_expr(loop.args[2])

    def of_expr(self, expr: Expr) -> int:
        if not expr.args and expr.op != "call":
            return 1
        if expr not in self._known:
            if expr.op == "let":
                self.note(expr.value, expr.args[0])
            if expr.op in LOOPS:
                cost = self.of_expr(expr.args[0]) + self._of_loop(
                    expr.args[0], self.of_iteration(expr)
                )
            else:
                cost = 1 + sum(map(self.of_expr, expr.args))
                if expr.op == "call":
                    cost += _unless_charged(self.of_function(expr.value))
            self._known[expr] = cost
        return self._known[expr]

    def _of_loop(self, source: Expr, each: int) -> int:
        return 1 if self.is_charged(source, each) else (self.most_items(source) or 0) * each

    def of_function(self, function: Function) -> int:
        return self.of_expr(function.body)

    def of_routine(self, name: str) -> int:
        if name not in self._known:
            self._known[name] = 1  # A routine that calls itself is charged as a loop is.
            self._known[name] = self.of_block(self.program.routines[name].body)
        return self._known[name]

    def of_block(self, block: list[Stmt]) -> int:
        cost = 1
        for stmt in block:
            cost += 4 + sum(map(self.of_expr, stmt.args))
            if stmt.op == "if":
                cost += max(map(self.of_block, stmt.blocks))
            elif stmt.op == "for":
                cost += self._of_loop(stmt.args[0], self.of_block(stmt.blocks[0]))
            elif stmt.op in _CALLS:
                cost += _unless_charged(self.of_routine(stmt.value))
        return cost


def _unless_charged(cost: int) -> int:
    return cost if cost <= FREE_WORK else 1


def recursive(program: Program) -> set[str]:
    """Enough routines that every circle of calls passes through one."""
    found: set[str] = set()
    state: dict[str, bool] = {}
    for root in program.routines:
        stack = [(root, iter(callees(program.routines[root].body)))] if root not in state else []
        state.setdefault(root, True)
        while stack:
            name, rest = stack[-1]
            callee = next(rest, None)
            if callee is None:
                state[name] = False
                stack.pop()
            elif callee not in state:
                state[callee] = True
                stack.append((callee, iter(callees(program.routines[callee].body))))
            elif state[callee]:
                found.add(callee)
    return found
