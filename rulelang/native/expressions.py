"""IR expressions to bytecode.

Work is charged where generated Python charges it, or sooner: the interpreter must give up
wherever Python would fail.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, assert_never

from rulelang.ir import nodes as ir
from rulelang.ir import operations as ops
from rulelang.ir.build import is_read, operand_of
from rulelang.ir.costs import LEAST_WORK, Costs
from rulelang.ir.nodes import Binary, Const, Expr, Local, Unary
from rulelang.ir.operations import Cost
from rulelang.ir.plan import Plan
from rulelang.native.calls import Calls
from rulelang.native.code import WITH_ITEMS, Body, Cell, Code, Label, fits_a_word
from rulelang.native.loops import Loops
from rulelang.runtime.machine import OVER, Point
from rulelang.runtime.types import Kind, Type, mentions

#: The operations with an instruction of their own. The others are functions, or are tests.
_INSTRUCTIONS: dict[ops.Operation, str] = {
    ops.ADD: "ADD",
    ops.OFFSET: "ADD",
    ops.SUB: "SUB",
    ops.MUL: "MUL",
    ops.DIV: "DIV",
    ops.LENGTH: "LENGTH",
    ops.ITEM: "ITEM",
    ops.NTH: "NTH",
    ops.UNION: "UNION",
    ops.INTER: "INTER",
    ops.MINUS: "MINUS",
    ops.SINGLE: "SINGLE",
    ops.ZONE_OF: "ZONE_OF",
}
_TESTS = {
    ops.NOT,
    ops.EQ,
    ops.NE,
    ops.LT,
    ops.LE,
    ops.NONEMPTY,
    ops.CONTAINS,
    ops.HAS,
    ops.IS_GROUP,
}
#: More than Python charges, for each item, to find out how large a list of lists is.
_WEIGHING = 20
#: Python charges nothing for a span of no more numbers, and it cannot be too long.
_SHORT_SPAN = LEAST_WORK // Cost.MAKING.per_item
_TOO_SMALL_FOR_A_TABLE = 3


class Expressions:
    """`into` is a cell that the result may be put in. Only the last instruction writes there."""

    body: Body

    def __init__(self, code: Code, plan: Plan) -> None:
        self.code = code
        self.costs = Costs(plan.program)
        self.layout = plan.program.layout
        self.loops = Loops(self, code, self.costs)
        self.calls = Calls(self, code, self.costs)
        #: The cells of the locals that expressions bind.
        self.bound: dict[Local, Cell] = {}
        self._points = plan.points
        self._fields: dict[int, tuple[Any, ...]] = {}

    def value(self, expr: Expr, into: Cell | None = None) -> Cell:
        if expr.size > _TOO_SMALL_FOR_A_TABLE and (found := self.loops.tabulated(expr)):
            return self.made("FIELD", into, *found)
        if self.calls.is_long_reckoning(expr):
            return self.calls.remembered(expr)
        match expr:
            case ir.Read():
                return self.bound.get(expr.local) or self.body.variable(expr.local)
            case Const():
                return self.constant(expr.value, expr.type)
            case ir.Load():
                return self._load(expr.address, into)
            case Binary() | Unary() if expr.op not in _TESTS:
                return self._operation(expr, into)
            case ir.Lookup():
                return self._lookup(expr, into)
            case ir.Loop() if expr.kind is not ir.LoopKind.ANY:
                return self.loops.value(expr)
            case Binary() | Unary() | ir.And() | ir.Or() | ir.Loop():
                return self._either(expr, Const(expr.type, True), Const(expr.type, False), into)
            case ir.If():
                return self._either(expr.test, expr.then, expr.otherwise, into)
            case ir.Let():
                with self.letting(expr.local, expr.bound):
                    return self.value(expr.body, into)
            case ir.ListOf():
                items = self.operands(expr.items)
                return self.made("LIST_OF", into, len(items), *items)
            case ir.Call():
                return self.calls.value(expr, into)
            case ir.WithItem():
                return self.made(
                    "WITH_ITEM", into, *self.operands(expr.operands, ops.WITH_ITEM.cost)
                )
            case ir.Mark():
                self.mark(expr.point)
                return self.value(expr.value, into)
            case _:
                assert_never(expr)

    def put(self, expr: Expr, into: Cell) -> None:
        held = self.body.held
        self.copy(self.value(expr, into), into)
        self.body.held = held

    def copy(self, cell: Cell, into: Cell) -> None:
        if cell != into:
            self.code.emit("COPY", into, cell)

    def temporary(self) -> Cell:
        return self.body.temporary()

    def operands(self, exprs: Sequence[Expr], cost: Cost = Cost.STEP) -> list[Cell]:
        """Cells for the very next instruction, which may put its result in one of them."""
        held = self.body.held
        cells = [self.gone_through(expr, cost) for expr in exprs]
        self.body.held = held
        return cells

    def made(self, name: str, into: Cell | None, *operands: int) -> Cell:
        into = self.temporary() if into is None else into
        self.code.emit(name, into, *operands)
        return into

    def called(self, name: str, into: Cell | None, *operands: Cell) -> Cell:
        """The result of one of the interpreter's own functions."""
        code, into = self.code, self.temporary() if into is None else into
        if len(operands) == 1:
            code.emit("UNARY", code.unaries[name], into, *operands)
        else:
            code.emit("BINARY", code.binaries[name], into, *operands)
        return into

    def constant(self, value: Any, type_: Type) -> Cell:
        if mentions(type_, Kind.INT) and not fits_a_word(value):
            self.code.emit("GIVE_UP")
            value = None
        return self.code.constant(value)

    @contextmanager
    def binding(self, local: Local, cell: Cell) -> Iterator[None]:
        outer, self.bound[local] = self.bound.get(local, 0), cell
        yield
        self.bound[local] = outer

    def letting(self, local: Local, value: Expr) -> AbstractContextManager[None]:
        self.costs.values[local] = value
        return self.binding(local, self.value(value))

    def mark(self, point: Point) -> None:
        self.code.emit("REACH", self._points[point])

    def gone_through(self, expr: Expr, cost: Cost) -> Cell:
        """A value for something that goes through it, once that has been paid for."""
        cell = self.value(expr)
        if expr.type.of and self.costs.is_paid_for(cost, expr):
            self._pay_for(cell, expr, cost)
        return cell

    def _pay_for(self, cell: Cell, expr: Expr, cost: Cost) -> None:
        each = self.costs.per_item(cost, expr)
        if cost.is_deep and expr.type.item.kind is Kind.LIST:
            self.code.charge("CHARGE_DEEP", cell, work=each + _WEIGHING)
        else:
            self.code.charge("CHARGE_ITEMS", cell, work=each)

    def address(self, address: Expr) -> tuple[Cell, int]:
        """A cell, and a number to add to what it holds."""
        match address:
            case Binary(op=ops.OFFSET, right=Const(value=offset)):
                return self.value(address.left), offset
        return self.value(address), 0

    def _load(self, address: Expr, into: Cell | None) -> Cell:
        if isinstance(address, Const):
            return int(address.value)
        return self.made("LOAD", into, *self._address(address))

    def _address(self, address: Expr) -> tuple[Cell, int]:
        """`address`, for the very next instruction."""
        held, found = self.body.held, self.address(address)
        self.body.held = held
        return found

    def _lookup(self, lookup: ir.Lookup, into: Cell | None) -> Cell:
        table = lookup.table
        if isinstance(table, tuple) and isinstance(lookup.key, ir.Load):
            items = self.constant(table, lookup.type)
            return self.made("NTH_AT", into, items, *self._address(lookup.key.address))
        (key,) = self.operands([lookup.key])
        if isinstance(table, tuple):
            return self.made("NTH", into, self.constant(table, lookup.type), key)
        assert isinstance(table, dict)
        if id(table) not in self._fields:
            cards = range(len(self.layout.names))
            self._fields[id(table)] = tuple([table.get(card, OVER) for card in cards])
        return self.made("FIELD", into, self.constant(self._fields[id(table)], lookup.type), key)

    def _operation(self, expr: Unary | Binary, into: Cell | None) -> Cell:
        op, first = expr.op, expr.operands[0]
        match op:
            case ops.CARDS_IN:
                return self._load(first, into)
            case ops.ORDINAL | ops.AT_ORDINAL | ops.SHORT:  # No list can be made too long.
                return self.value(first, into)
            case ops.RANKED if first.type.of:  # Putting a none in order makes it give up.
                return self.gone_through(first, op.cost)
            case ops.NEED if found := _card_and_first_group(first):
                return self.made("GROUP_OF", into, *self.operands(found))
            case ops.NEED | ops.RANKED | ops.BOUNDED:
                cell = self.value(first, into)
                self.code.emit("BOUNDED" if op is ops.BOUNDED else "NEED", cell)
                return cell
            case ops.SMALLEST | ops.LARGEST if _is_two_numbers(first):
                name = "MIN" if op is ops.SMALLEST else "MAX"
                return self.made(name, into, *self.operands(first.operands))
            case ops.SIZE:
                return self._count(first, into)
            case ops.FIRST if cards := operand_of(ops.MEMBERS, first):
                return self.called("first_card", into, *self.operands([cards]))
        cells = self.operands(expr.operands, op.cost)
        if op in _INSTRUCTIONS:
            return self.made(_INSTRUCTIONS[op], into, *cells)
        result = self.called(op.name, into, *cells)
        if op.cost in (Cost.COMBINING, Cost.MAKING) and expr.type.of:
            self._pay_for(result, expr, op.cost)
        return result

    def _count(self, cards: Expr, into: Cell | None) -> Cell:
        match cards:
            case Binary(op=ops.INTER, left=Unary(op=ops.CARDS_IN, operand=zone), right=Const()):
                return self.made("COUNT_AT", into, *self._address(zone), self.value(cards.right))
        return self.made("COUNT", into, *self._both(cards))

    def _both(self, cards: Expr) -> list[Cell]:
        """Two sets, of which these are the cards in both."""
        if isinstance(cards, Binary) and cards.op is ops.INTER:
            return self.operands(cards.operands)
        return self.operands([cards]) * 2

    def _either(self, test: Expr, then: Expr, otherwise: Expr, into: Cell | None) -> Cell:
        code, other, end = self.code, Label(), Label()
        self.jump(test, False, other)
        into = self.temporary() if into is None else into
        self.put(then, into)
        code.emit("JUMP", end)
        code.place(other)
        self.put(otherwise, into)
        code.place(end)
        return into

    def jump(self, test: Expr, when: bool, to: Label) -> None:
        """Jump if a test comes to `when`, and otherwise go on."""
        code, held, past = self.code, self.body.held, Label()
        match test:
            case Binary(op=ops.CONTAINS, right=Binary(op=ops.SPAN)) if _is_a_number(test.left):
                self._jump_if_within(test.left, test.right.operands, when, to)
            case Binary() | Unary() if test.op in _TESTS:
                self._compare(test, when, to)
            case Const():
                if bool(test.value) == when:
                    code.emit("JUMP", to)
            case ir.And() | ir.Or():
                settles = isinstance(test, ir.Or)
                self.jump(test.left, settles, to if settles == when else past)
                self.jump(test.right, when, to)
            case ir.If():
                self.jump(test.test, False, other := Label())
                self.jump(test.then, when, to)
                code.emit("JUMP", past)
                code.place(other)
                self.jump(test.otherwise, when, to)
            case ir.Let():
                with self.letting(test.local, test.bound):
                    self.jump(test.body, when, to)
            case ir.Mark():
                self.mark(test.point)
                self.jump(test.value, when, to)
            case ir.Loop(kind=ir.LoopKind.ANY):
                self.loops.jump_if_any(test, to if when else past)
                if not when:
                    code.emit("JUMP", to)
            case _:
                code.emit("IF_TRUE", self.value(test), when, to)
        code.place(past)
        self.body.held = held

    def _jump_if_within(self, number: Expr, ends: Sequence[Expr], when: bool, to: Label) -> None:
        code, past = self.code, Label()
        cell, first, last = map(self.value, (number, *ends))
        size = self.made("SUB", None, last, first)
        code.emit("IF_LESS", size, code.constant(_SHORT_SPAN), True, short := Label())
        work = Cost.MAKING.per_item + Cost.COMPARING.per_item
        code.charge("CHARGE_ITEMS", self.called("span", size, first, last), work=work)
        code.place(short)
        code.emit("IF_LESS", cell, first, True, past if when else to)
        code.emit("IF_LESS", last, cell, not when, to)
        code.place(past)

    def jump_if_some(self, items: Expr, when: bool, to: Label) -> None:
        """As `jump`, by whether a list or a set of cards has anything in it."""
        if items.type.kind is Kind.CARDS:
            self.code.emit("IF_MEET", *self._both(items), when, to)
        else:
            self.code.emit("IF_ITEMS", *self.operands([items]), when, to)

    def _compare(self, test: Unary | Binary, when: bool, to: Label) -> None:
        code, op = self.code, test.op
        if isinstance(test, Unary):
            if op is ops.NOT:
                return self.jump(test.operand, not when, to)
            return self.jump_if_some(test.operand, when, to)
        left, right = self.operands(test.operands, op.cost)
        has_items = test.left.type.kind in WITH_ITEMS or test.right.type.kind in WITH_ITEMS
        match op:
            case ops.EQ | ops.NE:
                code.emit(
                    "IF_EQUAL" if has_items else "IF_SAME", left, right, when == (op is ops.EQ), to
                )
            case ops.LT:
                code.emit("IF_BEFORE" if has_items else "IF_LESS", left, right, when, to)
            case ops.LE:
                code.emit("IF_BEFORE" if has_items else "IF_LESS", right, left, not when, to)
            case ops.IS_GROUP:
                code.emit("IF_LESS", left, right, not when, to)
            case _:
                code.emit("IF_HAS" if op is ops.HAS else "IF_CONTAINS", left, right, when, to)


def _is_a_number(expr: Expr) -> bool:
    return expr.type.kind is Kind.INT and not expr.type.optional


def _is_two_numbers(expr: Expr) -> bool:
    return isinstance(expr, ir.ListOf) and [*map(_is_a_number, expr.items)] == [True, True]


def _card_and_first_group(group: Expr) -> tuple[Expr, Expr] | None:
    """If this is the group in which a card lies, or none: the card, and where groups begin."""
    match group:
        case ir.Let(
            bound=Unary(op=ops.ZONE_OF, operand=card),
            body=ir.If(test=Binary(op=ops.IS_GROUP) as test, otherwise=Const(value=None)) as body,
        ) if is_read(test.left, group.local) and is_read(body.then, group.local):
            return card, test.right
    return None
