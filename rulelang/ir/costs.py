"""What work costs at worst, so that a back end can charge for the loops that may run long."""

from __future__ import annotations

from rulelang.ir import nodes as ir
from rulelang.ir import operations as ops
from rulelang.ir.nodes import Binary, Const, Expr, Local, Loop, LoopKind, Stmt, Unary
from rulelang.ir.possible import entries
from rulelang.runtime.layout import BOX
from rulelang.runtime.types import Kind

#: Work up to this many expression nodes is not charged to the fuel tank.
FREE_WORK = 25_000
_GROUPS = 16


class Costs:
    """Worst-case work that is not charged as it is done. What costs more pays its own way."""

    def __init__(self, program: ir.Program) -> None:
        self.routines = program.routines
        self.layout = program.layout
        #: What some locals stand for, which they do for good.
        self.values: dict[Local, Expr] = {}
        self._known: dict[Expr | str, int] = {}

    def most_items(self, items: Expr) -> int | None:
        """How long a list or a set of cards can be, if that is known."""
        if isinstance(items, ir.Read) and items.local in self.values:
            return self.most_items(self.values[items.local])
        if items.type.kind is Kind.CARDS:
            return self._most_cards(items)
        match items:
            case Const():
                return len(items.value or ())
            case ir.Load() if items.type.item.kind is Kind.GROUP:
                return _GROUPS
            case ir.Load(address=Const(value=slot)) if slot < BOX:
                return self.layout.players
            case ir.ListOf():
                return len(items.items)
            case Unary(op=ops.IN_ORDER | ops.BY_PLACE):
                return len(self.layout.names)
            case ir.Lookup():
                return max([len(row or ()) for row in entries(items)], default=0)
            case (
                Unary(op=ops.MEMBERS | ops.DISTINCT | ops.NEED | ops.RANKED, operand=whole)
                | Binary(op=ops.WITHOUT | ops.OTHERS | ops.CLOCKWISE | ops.ARRANGED, left=whole)
                | Loop(kind=LoopKind.MAP | LoopKind.HIGHEST | LoopKind.LOWEST, source=whole)
                | ir.Mark(value=whole)
                | ir.Let(body=whole)
            ):
                return self.most_items(whole)
        return None

    def _most_cards(self, cards: Expr) -> int | None:
        match cards:
            case Const():
                return int(cards.value or 0).bit_count()
            case Binary(op=ops.INTER):
                return min(self.most_items(cards.left) or 0, self.most_items(cards.right) or 0)
            case Binary(op=ops.MINUS, left=whole) | Loop(kind=LoopKind.KEEP, source=whole):
                return self.most_items(whole)
        return len(self.layout.names)

    def is_charged(self, source: Expr, each: int) -> bool:
        items = self.most_items(source)
        return items is None or items * each > FREE_WORK

    def of_iteration(self, loop: Loop) -> int:
        return self.of_expr(loop.test) + self.of_expr(loop.body)

    def of_expr(self, expr: Expr) -> int:
        if isinstance(expr, (Const, ir.Read)):
            return 1
        if expr not in self._known:
            if isinstance(expr, ir.Let):
                self.values[expr.local] = expr.bound
            if isinstance(expr, Loop):
                cost = self.of_expr(expr.source)
                cost += self._of_loop(expr.source, self.of_iteration(expr))
            else:
                # A node's own cost is its share of the size.
                cost = expr.size + sum([self.of_expr(part) - part.size for part in expr.operands])
            if isinstance(expr, ir.Call):
                cost += _unless_charged(self.of_expr(expr.function.body))
            self._known[expr] = cost
        return self._known[expr]

    def _of_loop(self, source: Expr, each: int) -> int:
        items = self.most_items(source)
        return 1 if items is None else _unless_charged(items * each)

    def of_routine(self, name: str) -> int:
        if name not in self._known:
            self._known[name] = 1  # A routine that calls itself is charged as a loop is.
            self._known[name] = self.of_block(self.routines[name].body)
        return self._known[name]

    def of_block(self, block: list[Stmt]) -> int:
        cost = 1
        for stmt in block:
            cost += 4 + sum(map(self.of_expr, ir.operands_of(stmt)))
            if isinstance(stmt, ir.Branch):
                cost += max(self.of_block(stmt.then), self.of_block(stmt.otherwise))
            elif isinstance(stmt, ir.For):
                cost += self._of_loop(stmt.items, self.of_block(stmt.body))
            elif isinstance(stmt, ir.Run):
                cost += _unless_charged(self.of_routine(stmt.routine))
        return cost


def _unless_charged(cost: int) -> int:
    return cost if cost <= FREE_WORK else 1
