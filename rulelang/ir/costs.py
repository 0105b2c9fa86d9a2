"""What work costs at worst, so that a back end can charge for the loops that may run long."""

from __future__ import annotations

from collections.abc import Sequence

from rulelang.ir import nodes as ir
from rulelang.ir import operations as ops
from rulelang.ir.nodes import Binary, Const, Expr, Local, Loop, LoopKind, Stmt, Unary
from rulelang.ir.operations import Cost
from rulelang.ir.possible import entries
from rulelang.runtime.layout import BOX
from rulelang.runtime.types import Kind, mentions

#: Work up to this many expression nodes is not charged to the fuel tank.
FREE_WORK = 25_000
#: The least that a pass of a charged loop costs, which bounds the memory that it can fill.
LEAST_WORK = 30
#: The same for a pass of a `while`, or a call of something that can call itself.
MIN_LOOP_WORK = 200
#: Going through a list that is known to be shorter is part of the worst case. Others are paid for.
_SHORT_LIST = 128
_EVEN_FOR_ONE = Cost.MOVING, Cost.SHOWING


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
            case ir.Load() if self._is_a_home(items):
                return len(self.layout.names)
            case ir.Load(address=Const(value=slot)) if slot < BOX:
                return self.layout.players
            case ir.ListOf():
                return len(items.items)
            case Unary(op=ops.IN_ORDER | ops.BY_PLACE):
                return len(self.layout.names)
            case ir.Lookup():
                return max([len(row or ()) for row in entries(items)], default=0)
            case (
                Unary(
                    op=ops.MEMBERS
                    | ops.DISTINCT
                    | ops.NEED
                    | ops.RANKED
                    | ops.SMALL
                    | ops.ALL_BOUNDED,
                    operand=whole,
                )
                | Binary(op=ops.COMMON, left=whole)
                | Binary(op=ops.WITHOUT | ops.OTHERS | ops.CLOCKWISE | ops.ARRANGED, left=whole)
                | Loop(kind=LoopKind.MAP | LoopKind.HIGHEST | LoopKind.LOWEST, source=whole)
                | ir.Mark(value=whole)
                | ir.Let(body=whole)
            ):
                return self.most_items(whole)
        return None

    def _is_a_home(self, load: ir.Load) -> bool:
        """Whether this is where groups lie, each with a card. A variable may list far more."""
        first = load.address.right if isinstance(load.address, Binary) else load.address
        homes = (home.addresses for home in self.layout.group_lists)
        is_of_groups = load.type.item.kind is Kind.GROUP
        return is_of_groups and isinstance(first, Const) and any(first.value in h for h in homes)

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
        return (
            self.of_expr(loop.test)
            + self.of_expr(loop.body)
            + self._own(loop.kind.cost, [loop.body])
        )

    def per_item(self, cost: Cost, value: Expr) -> int:
        """The work for each item of a value. A set of cards is shown card by card."""
        cards = len(self.layout.names)
        if cost is Cost.SHOWING and mentions(value.type, Kind.CARDS):
            return cost.per_item * (1 + cards)
        return cost.per_item + cost.per_card * cards

    def is_paid_for(self, cost: Cost, value: Expr) -> bool:
        """Whether going through a value is charged as it is done, by its true size."""
        if not value.type.of or not (cost.per_item or cost.is_deep):
            return False
        if cost is Cost.MOVING or (cost.is_deep and value.type.item.kind is Kind.LIST):
            return True
        most = self.most_items(value)
        return most is None or most >= _SHORT_LIST

    def _own(self, cost: Cost, operands: Sequence[Expr]) -> int:
        """What the table says that something costs, besides what is paid for."""
        if not cost.per_item:
            return cost.per_card and cost.per_card * len(self.layout.names)
        work = 0
        for operand in operands[:1] if cost is Cost.MOVING else operands:
            if operand.type.of:
                items = 1 if self.is_paid_for(cost, operand) else self.most_items(operand) or 0
                work += items * self.per_item(cost, operand)
            elif cost in _EVEN_FOR_ONE:
                work += self.per_item(cost, operand)
        return work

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
            if isinstance(expr, (Unary, Binary)):
                cost += self._own(expr.op.cost, expr.operands)
            elif isinstance(expr, ir.WithItem):
                cost += self._own(ops.WITH_ITEM.cost, [expr.items])
            elif isinstance(expr, ir.Call) and not expr.function.is_recursive:
                cost += _unless_charged(self.of_expr(expr.function.body))
            self._known[expr] = cost
        return self._known[expr]

    def _of_loop(self, source: Expr, each: int) -> int:
        items = self.most_items(source)
        return 1 if items is None else _unless_charged(items * each)

    def of_choices(self, rule: ir.ActionRule) -> list[int]:
        """The uncharged work for each value of each of an action's parameters."""
        work = [20]
        for choice in rule.choices[::-1]:
            work[-1] += sum(self.of_expr(guard.test) for guard in choice.guards)
            is_charged = self.is_charged(choice.source, work[-1])
            items = 0 if is_charged else self.most_items(choice.source) or 0
            work.append(self.of_expr(choice.source) + work[-1] * items)
        return work[-2::-1]

    def of_routine(self, name: str) -> int:
        if name not in self._known:
            self._known[name] = 1  # A routine that calls itself is charged as a loop is.
            self._known[name] = self.of_block(self.routines[name].body)
        return self._known[name]

    def of_block(self, block: list[Stmt]) -> int:
        cost = 1
        for stmt in block:
            operands = ir.operands_of(stmt)
            cost += 4 + sum(map(self.of_expr, operands)) + self._own(stmt.does.cost, operands)
            if isinstance(stmt, ir.Branch):
                cost += max(self.of_block(stmt.then), self.of_block(stmt.otherwise))
            elif isinstance(stmt, ir.For):
                cost += self._of_loop(stmt.items, self.of_block(stmt.body))
            elif isinstance(stmt, ir.Run):
                cost += _unless_charged(self.of_routine(stmt.routine))
        return cost


def _unless_charged(cost: int) -> int:
    return cost if cost <= FREE_WORK else 1
