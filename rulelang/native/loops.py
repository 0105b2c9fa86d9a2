"""The loops of expressions to bytecode. A filter on cards works on whole sets where it can."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rulelang.ir import operations as ops
from rulelang.ir.build import TRUE, const, is_read, is_true, operand_of
from rulelang.ir.costs import LEAST_WORK, Costs
from rulelang.ir.nodes import (
    And,
    Binary,
    Call,
    Const,
    Expr,
    Let,
    ListOf,
    Load,
    Local,
    Lookup,
    Loop,
    LoopKind,
    Or,
    walk,
)
from rulelang.ir.possible import possible_cards
from rulelang.ir.reuse import is_safe
from rulelang.ir.tables import Tables
from rulelang.native.code import WITH_ITEMS, Cell, Code, Label
from rulelang.native.translator import Translator
from rulelang.runtime.machine import OVER
from rulelang.runtime.types import CARDS, Kind
from rulelang.runtime.values import MEMBERS

#: The only items wanted: an offset to each one's slot, and what that must hold.
Sought = tuple[int, Cell] | None
_QUICKER_THAN_A_JUMP = 5
_COMPARISONS = ops.EQ, ops.NE, ops.LT, ops.LE


class Loops:
    def __init__(self, write: Translator, code: Code, costs: Costs) -> None:
        self.write = write
        self.code = code
        self.costs = costs
        self.tables = Tables()
        #: For each local that now stands for a card of a set: its cell, and the cards it can be.
        self._cards: dict[Local, tuple[Cell, int] | None] = {}
        self._columns: dict[int, tuple[Any, ...]] = {}

    @contextmanager
    def each(self, item: Cell, source: Expr, work: int, sought: Sought = None) -> Iterator[Label]:
        """Around what is done with each item of a list. Jumping to the label skips to the next."""
        cards, rest = operand_of(ops.MEMBERS, source), self.write.body.temporary()
        self.write.put(cards or source, rest)
        self._pay_for(rest, source, work)
        with self.using_up(item, rest, are_cards=bool(cards), sought=sought) as skip:
            yield skip

    def _pay_for(self, items: Cell, source: Expr, work: int) -> None:
        """Pay for a loop as Python does, even if one instruction is to do it all."""
        if self.costs.is_charged(source, work):
            are_cards = source.type.kind is Kind.CARDS or operand_of(ops.MEMBERS, source)
            name = "CHARGE_CARDS" if are_cards else "CHARGE_ITEMS"
            self.code.charge(name, items, work=max(work, LEAST_WORK))

    @contextmanager
    def using_up(
        self, item: Cell, rest: Cell, *, are_cards: bool, sought: Sought = None
    ) -> Iterator[Label]:
        code, skip = self.code, Label()
        code.emit("JUMP", skip)
        start = code.here()
        yield skip
        code.place(skip)
        if sought:
            code.emit("NEXT_WITH", item, rest, start, *sought)
        else:
            code.emit("NEXT_CARD" if are_cards else "NEXT_ITEM", item, rest, start)

    @contextmanager
    def _passing(self, loop: Loop) -> Iterator[Cell]:
        """Around what is done with each item that passes the loop's test."""
        write, held = self.write, self.write.body.held
        item, work = write.body.temporary(), self.costs.of_iteration(loop)
        test, sought = loop.test, None
        if not operand_of(ops.MEMBERS, loop.source) and (found := _selection(test, loop.local)):
            test, sought = found[0], (found[1], write.value(found[2]))
        with (
            self.each(item, loop.source, work, sought) as skip,
            self.standing_for(loop.local, item, loop.source),
        ):
            write.jump(test, False, skip)
            yield item
        write.body.held = held

    @contextmanager
    def standing_for(self, local: Local, item: Cell, source: Expr) -> Iterator[None]:
        """Around the code in which a local stands for each item of a list or a set."""
        cards = source if source.type.kind is Kind.CARDS else operand_of(ops.MEMBERS, source)
        outer = self._cards.get(local)
        self._cards[local] = (item, possible_cards(self.costs.layout, cards)) if cards else None
        with self.write.binding(local, item):
            yield
        self._cards[local] = outer

    def tabulated(self, expr: Expr) -> tuple[Cell, Cell] | None:
        """If nothing but a loop's card decides a value: the value for each card, and the card."""
        if expr.reads or len(expr.free) != 1:
            return None
        (local,) = expr.free
        if not (found := self._cards.get(local)) or not all(map(_is_free, walk(expr))):
            return None
        column = self._column(expr, local, found[1])
        return (column, found[0]) if column else None

    def jump_if_any(self, loop: Loop, to: Label) -> None:
        with self._passing(loop):
            self.code.emit("JUMP", to)

    def value(self, loop: Loop) -> Cell:
        write, code, kind = self.write, self.code, loop.kind
        result = write.body.temporary()
        held = write.body.held
        if kind is LoopKind.KEEP:
            possible = possible_cards(self.costs.layout, loop.source)
            self._narrow(write.value(loop.source), result, loop.test, loop.local, possible)
        elif kind is LoopKind.FIND:
            with self._passing(loop):
                write.put(loop.body, result)
                code.emit("JUMP", found := Label())
            code.emit("GIVE_UP")
            code.place(found)
        elif kind in (LoopKind.SUM, LoopKind.MERGED):
            self._total(loop, result)
        else:
            self._gathered(loop, result)
        write.body.held = held
        return result

    def _total(self, loop: Loop, result: Cell) -> None:
        write, code, is_sum = self.write, self.code, loop.kind is LoopKind.SUM
        if is_true(loop.test):
            zone, cards = operand_of(ops.CARDS_IN, loop.body), operand_of(ops.MEMBERS, loop.source)
            if zone and is_read(zone, loop.local):
                zones = write.value(loop.source)
                self._pay_for(zones, loop.source, self.costs.of_iteration(loop))
                write.called("all_cards_in", result, zones)
                return
            possible = possible_cards(self.costs.layout, cards) if cards and is_sum else 0
            if cards and possible and (numbers := self._column(loop.body, loop.local, possible)):
                weighed = write.value(cards)
                self._pay_for(weighed, loop.source, self.costs.of_iteration(loop))
                code.emit("WEIGH", result, weighed, numbers)
                return
        write.copy(code.constant(0), result)
        with self._passing(loop):
            code.emit("ADD" if is_sum else "UNION", result, result, write.value(loop.body))

    def _gathered(self, loop: Loop, result: Cell) -> None:
        code, is_ranking = self.code, loop.kind in (LoopKind.HIGHEST, LoopKind.LOWEST)
        code.emit("HEIGHT", result)
        with self._passing(loop) as item:
            body = self.write.gone_through(loop.body, loop.kind.cost)
            if loop.kind is LoopKind.FLAT:
                code.emit("PUSH_ALL", body)
            else:
                code.emit_many("PUSH", cells=[item, body] if is_ranking else [body])
        if is_ranking:
            code.emit("BEST", result, result, loop.kind is LoopKind.HIGHEST)
        else:
            code.emit("COLLECT", result, result)

    def _column(self, expr: Expr, card: Local, possible: int) -> Cell | None:
        """A list of an expression's value for each card, if nothing else decides it."""
        if (table := self.tables.of(expr, card, possible)) is None:
            return None
        if id(table) not in self._columns:
            column = {each: value for value, cards in table.items() for each in MEMBERS[cards]}
            self._columns[id(table)] = tuple(
                [column.get(c, OVER) for c in range(possible.bit_length())]
            )
        return self.write.constant(self._columns[id(table)], expr.type)

    def _narrow(self, cards: Cell, into: Cell, test: Expr, card: Local, possible: int) -> int:
        """Put the cards that pass a test `into` a cell, and return all that could.

        As in a loop, a later test is not worked out if no card reaches it.
        """
        write, code = self.write, self.code
        if (table := self.tables.of(test, card, possible)) is not None:
            code.emit("INTER", into, cards, code.constant(table.get(True, 0)))
            return table.get(True, 0)
        if isinstance(test, And):
            possible = self._narrow(cards, into, test.left, card, possible)
            return self._narrow(into, into, test.right, card, possible)
        if card in test.free and (opposite := operand_of(ops.NOT, test)):
            self._narrow(cards, failed := write.body.temporary(), opposite, card, possible)
            code.emit("MINUS", into, cards, failed)
        elif card in test.free and isinstance(test, Or) and card not in test.left.free:
            self._if_some(cards, into, test.left, end := Label())
            write.jump(test.left, True, end)
            self._narrow(into, into, test.right, card, possible)
            code.place(end)
        elif card in test.free and isinstance(test, Or):
            self._narrow(cards, passed := write.body.temporary(), test.left, card, possible)
            code.emit("MINUS", into, cards, passed)
            self._narrow(into, into, test.right, card, possible)
            code.emit("UNION", into, into, passed)
        else:
            self._if_some(cards, into, test, end := Label())
            self._narrow_some(into, test, card, possible, end)
            code.place(end)
        return possible

    def _if_some(self, cards: Cell, into: Cell, test: Expr, end: Label) -> None:
        self.write.copy(cards, into)
        if test.size > _QUICKER_THAN_A_JUMP or not is_safe(test):
            self.code.emit("IF_MEET", into, into, False, end)

    def _narrow_some(self, cards: Cell, test: Expr, card: Local, possible: int, end: Label) -> None:
        write, code = self.write, self.code
        if card not in test.free:
            write.jump(test, True, end)
            write.copy(code.constant(0), cards)
        elif isinstance(test, Let) and card not in test.bound.free:
            with write.letting(test.local, test.bound):
                self._narrow(cards, cards, test.body, card, possible)
        else:
            self._pay_for(cards, source := const(possible, CARDS), self.costs.of_expr(test))
            if isinstance(test, Binary) and self._compared(cards, test, card, possible):
                return
            item, rest = write.body.temporary(), write.body.temporary()
            write.copy(cards, rest)
            with (
                self.using_up(item, rest, are_cards=True) as skip,
                self.standing_for(card, item, source),
            ):
                write.jump(test, True, skip)
                code.emit("SINGLE", item, item)
                code.emit("MINUS", cards, cards, item)

    def _compared(self, cards: Cell, test: Binary, card: Local, possible: int) -> bool:
        """Narrow by a test that compares each card with one same thing. Return whether it is so."""
        write, code = self.write, self.code
        own, other = test.operands if card in test.left.free else test.operands[::-1]
        if card in other.free or other.type.kind is Kind.LIST:
            return False
        if test.op is ops.HAS and is_read(test.left, card):
            code.emit("INTER", cards, cards, write.value(other))
            return True
        if test.op not in _COMPARISONS or any(operand_of(ops.RANKED, e) for e in walk(own)):
            return False
        if not (column := self._column(own, card, possible)):
            return False
        is_opposite = test.op in (ops.NE, ops.LE)
        found = write.body.temporary() if is_opposite else cards
        if test.op in (ops.EQ, ops.NE):
            code.emit("MATCHING", found, cards, column, write.value(other))
        else:
            is_below = (own is test.left) != is_opposite
            code.emit("BEYOND", found, cards, column, write.value(other), is_below)
        if is_opposite:
            code.emit("MINUS", cards, cards, found)
        return True


def _is_free(expr: Expr) -> bool:
    """Whether Python charges nothing for a node, so that a table can stand in for it."""
    is_short = isinstance(expr, ListOf | Const | Lookup) or operand_of(ops.MEMBERS, expr)
    return not isinstance(expr, Call) and bool(is_short or not expr.type.of)


def _selection(test: Expr, item: Local) -> tuple[Expr, int, Expr] | None:
    """If a test first compares a slot of the item with one same value: the rest of the test, the
    slot's offset, and the value."""
    first, rest = test.operands if isinstance(test, And) else (test, TRUE)
    match first:
        case Binary(
            op=ops.EQ,
            left=Load(address=Binary(op=ops.OFFSET, right=Const(value=offset)) as address),
            right=value,
        ):
            is_plain = (
                is_safe(value) and item not in value.free and value.size <= _QUICKER_THAN_A_JUMP
            )
            if (
                is_read(address.left, item)
                and is_plain
                and not {value.type.kind, first.left.type.kind} & WITH_ITEMS
            ):
                return rest, offset, value
    return None
