"""Filter and add up sets of cards with a few operations on bit masks, in place of a loop."""

from __future__ import annotations

from contextlib import nullcontext
from typing import Protocol

from rulelang.codegen.writer import Writer
from rulelang.errors import Span
from rulelang.ir import operations as ops
from rulelang.ir.build import const, is_read, is_true, negated, operand_of
from rulelang.ir.costs import Costs
from rulelang.ir.nodes import And, Binary, Const, Expr, Let, Local, Loop, Or
from rulelang.ir.possible import possible_cards
from rulelang.ir.reuse import is_safe
from rulelang.ir.tables import Table, Tables
from rulelang.runtime.types import CARDS, Kind
from rulelang.runtime.values import merge

_MOST_PLANES = 5


class Translator(Protocol):
    """What writes the expressions inside a filter."""

    def value(self, expr: Expr) -> str: ...

    def test(self, expr: Expr) -> str: ...


class Masks:
    def __init__(self, write: Translator, out: Writer, costs: Costs) -> None:
        self.write = write
        self.out = out
        self.costs = costs
        self.layout = costs.layout
        self.tables = Tables()
        #: The lines of the tests that are guards, since one filter may have those of many.
        self.lines: dict[Expr, Span] = {}
        self._flags: dict[int, tuple[bool, ...]] = {}

    def flags(self, mask: int) -> str:
        """A table that says of each card whether it is in the mask."""
        if mask not in self._flags:
            self._flags[mask] = tuple(bool(mask >> c & 1) for c in range(len(self.layout.names)))
        return self.out.constant(self._flags[mask])

    def keep(self, loop: Loop) -> str:
        possible = possible_cards(self.layout, loop.source)
        cards = self.write.value(loop.source)
        cards = cards if is_safe(loop.source) else self.out.named(cards)
        return self._narrow(cards, loop.test, loop.local, possible)[0]

    def _narrow(self, cards: str, test: Expr, card: Local, possible: int) -> tuple[str, int]:
        """Python for those of `cards` that pass, and a mask of all that could.

        As in a loop, a later test is not worked out if no card reaches it.
        """
        out, write = self.out, self.write
        cards = out.short(cards)
        out.span = self.lines.get(test, out.span)
        match test:
            case Binary(op=ops.HAS, right=Const(value=mask)) if is_read(test.left, card):
                return f"({cards} & {out.constant(mask)})", possible & mask
        if (table := self.tables.of(test, card, possible)) is not None:
            mask = table.get(True, 0)
            return f"({cards} & {out.constant(mask)})", mask
        if isinstance(test, And):
            cards, possible = self._narrow(cards, test.left, card, possible)
            return self._narrow(cards, test.right, card, possible)
        if card in test.free and (opposite := operand_of(ops.NOT, test)):
            cards = out.named(cards)
            return f"({cards} ^ {self._narrow(cards, opposite, card, possible)[0]})", possible
        if card in test.free and is_safe(test) and (allowed := self._allowed(test, card, possible)):
            return f"({cards} & {allowed})", possible
        name = out.fresh()
        out.line(f"{name} = {cards}")
        if isinstance(test, Or) or card not in test.free:
            self._narrow_to_any(name, _alternatives(test, card), card, possible)
            return name, possible
        with out.block(f"if {name}:"):
            if isinstance(test, Let) and card not in test.bound.free:
                out.line(f"{out.local(test.local)} = {write.value(test.bound)}")
                out.line(f"{name} = {self._narrow(name, test.body, card, possible)[0]}")
            elif (allowed := self._allowed(test, card, possible)) is not None:
                out.line(f"{name} &= {allowed}")
            else:
                each, work = out.local(card), self.costs.of_expr(test)
                if self.costs.is_charged(const(possible, CARDS), work):
                    out.charge(f"{name}.bit_count() * {work}")
                with out.block(f"for {each} in MEMBERS[{name}]:"):
                    out.line(f"if not {write.test(test)}: {name} ^= BIT[{each}]")
        return name, possible

    def _narrow_to_any(self, name: str, tests: list[Expr], card: Local, possible: int) -> None:
        """Leave in the variable `name` the cards that pass one of the tests."""
        out, write = self.out, self.write
        if not tests:
            out.line(f"{name} = 0")
            return
        test, *others = tests
        if card not in test.free:
            with (
                nullcontext() if is_safe(test) else out.block(f"if {name}:"),
                out.block(f"if {write.test(negated(test))}:"),
            ):
                self._narrow_to_any(name, others, card, possible)
        elif not others:
            out.line(f"{name} = {self._narrow(name, test, card, possible)[0]}")
        else:
            passed = out.fresh()
            out.line(f"{passed} = {self._narrow(name, test, card, possible)[0]}")
            with out.block(f"if {passed} != {name}:"):
                if len(others) == 1 and card not in others[0].free:
                    out.line(f"if not {write.test(others[0])}: {name} = {passed}")
                else:
                    out.line(f"{name} ^= {passed}")
                    self._narrow_to_any(name, others, card, possible)
                    out.line(f"{name} |= {passed}")

    def _allowed(self, test: Expr, card: Local, possible: int) -> str | None:
        """A mask for a test that compares the card with something that is the same for all."""
        if not isinstance(test, Binary):
            return None
        is_on_left = card in test.left.free
        own, other = (test.left, test.right) if is_on_left else (test.right, test.left)
        if card in other.free or other.type.kind is Kind.LIST:
            return None
        if test.op is ops.HAS:
            return self.write.value(other) if is_read(test.left, card) else None
        is_equality = test.op in (ops.EQ, ops.NE)
        if not is_equality and (test.op is not ops.CONTAINS or is_on_left):
            return None
        if (table := self.tables.of(own, card, possible)) is None:
            return None
        masks = table if is_equality else _by_item(table)
        found = f"{self.out.constant(masks)}.get({self.write.value(other)}, 0)"
        return f"~{found}" if test.op is ops.NE else found

    def total(self, loop: Loop) -> str | None:
        """A sum of the cards' own numbers, as a few counts of bits."""
        cards = operand_of(ops.MEMBERS, loop.source)
        if not cards or not is_true(loop.test):
            return None
        table = self.tables.of(loop.body, loop.local, possible_cards(self.layout, cards))
        if not table or min(table) < 0:
            return None
        by_value = {value: mask for value, mask in table.items() if value}
        digits = (1 << i for i in range(max(table).bit_length()))
        by_digit = {d: plane for d in digits if (plane := merge(table[v] for v in table if v & d))}
        planes = min(by_value, by_digit, key=len)
        if len(planes) > _MOST_PLANES:
            return None
        name = self.out.named(self.write.value(cards))
        counts = []
        for weight, mask in sorted(planes.items()):
            count = f"({name} & {self.out.constant(mask)}).bit_count()"
            counts.append(count if weight == 1 else f"{count} * {weight}")
        return f"({' + '.join(counts) or '0'})"


def _by_item(table: Table) -> Table:
    """From the cards that have each list, the cards whose list has each item."""
    masks: Table = {}
    for items, cards in table.items():
        for item in items:
            masks[item] = masks.get(item, 0) | cards
    return masks


def _alternatives(test: Expr, card: Local) -> list[Expr]:
    if not isinstance(test, Or) or card not in test.free:
        return [test]
    return _alternatives(test.left, card) + _alternatives(test.right, card)
