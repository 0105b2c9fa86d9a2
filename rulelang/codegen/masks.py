"""Filter and add up sets of cards with a few operations on bit masks, in place of a loop."""

from __future__ import annotations

from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from rulelang.codegen.sharing import is_safe
from rulelang.runtime.layout import Layout
from rulelang.runtime.types import Kind
from rulelang.runtime.values import cards_in
from rulelang.semantics.choices import possible_cards
from rulelang.semantics.evaluate import FAULTS, Evaluator
from rulelang.semantics.fold import const, negated
from rulelang.semantics.ir import Expr, Local

if TYPE_CHECKING:
    from rulelang.codegen.expressions import Expressions

_MOST_PLANES = 5


class Masks:
    def __init__(self, write: Expressions, layout: Layout) -> None:
        self.write = write
        self.out = write.out
        self.layout = layout
        self._evaluator = Evaluator()
        self._flags: dict[int, tuple[bool, ...]] = {}

    def flags(self, mask: int) -> str:
        """A table that says of each card whether it is in the mask."""
        if mask not in self._flags:
            self._flags[mask] = tuple(bool(mask >> c & 1) for c in range(len(self.layout.names)))
        return self.out.constant(self._flags[mask])

    def _tabulate(self, expr: Expr, card: Local, possible: int) -> dict[int, Any] | None:
        """The value for each card, if nothing but the card decides it."""
        if expr.reads or expr.free != {card}:
            return None
        evaluator = self._evaluator
        try:
            return {each: evaluator.value(expr, {card: each}) for each in cards_in(possible)}
        except FAULTS:
            return None

    def keep(self, loop: Expr) -> str:
        source, test, _ = loop.args
        possible = possible_cards(self.layout, source)
        return self._narrow(self.write.value(source), test, loop.value, possible)[0]

    def _narrow(self, cards: str, test: Expr, card: Local, possible: int) -> tuple[str, int]:
        """Python for those of `cards` that pass, and a mask of all that could.

        As in a loop, a later test is not worked out if no card reaches it.
        """
        out, write = self.out, self.write
        op, args = test.op, test.args
        if op == "has" and args[0].value is card and args[1].op == "const":
            return f"({cards} & {out.constant(args[1].value)})", possible & args[1].value
        if (table := self._tabulate(test, card, possible)) is not None:
            mask = sum(1 << each for each, passes in table.items() if passes)
            return f"({cards} & {out.constant(mask)})", mask
        if op == "and":
            cards, possible = self._narrow(cards, args[0], card, possible)
            return self._narrow(cards, args[1], card, possible)
        if op == "not" and card in test.free:
            cards = out.named(cards)
            return f"({cards} ^ {self._narrow(cards, args[0], card, possible)[0]})", possible
        if card in test.free and is_safe(test) and (allowed := self._allowed(test, card, possible)):
            return f"({cards} & {allowed})", possible
        name = out.fresh()
        out.line(f"{name} = {cards}")
        if op == "or" or card not in test.free:
            self._narrow_to_any(name, _alternatives(test, card), card, possible)
            return name, possible
        with out.block(f"if {name}:"):
            if op == "let" and card not in args[0].free:
                out.line(f"{out.local(test.value)} = {write.value(args[0])}")
                out.line(f"{name} = {self._narrow(name, args[1], card, possible)[0]}")
            elif (allowed := self._allowed(test, card, possible)) is not None:
                out.line(f"{name} &= {allowed}")
            else:
                each, work = out.local(card), write.costs.of_expr(test)
                if write.costs.is_charged(
                    const(possible, card.type._replace(kind=Kind.CARDS)), work
                ):
                    write.charge(f"{name}.bit_count() * {work}")
                with out.block(f"for {each} in MEMBERS[{name}]:"):
                    out.line(f"if not {write.test(test)}: {name} ^= BIT[{each}]")
        return name, possible

    def _narrow_to_any(self, name: str, tests: list[Expr], card: Local, possible: int) -> None:
        """Leave in the variable `name` the cards that pass one of the tests."""
        out, write = self.out, self.write
        if not tests:
            out.line(f"{name} = 0")
        elif card not in tests[0].free:
            with ExitStack() as blocks:
                if not is_safe(tests[0]):
                    blocks.enter_context(out.block(f"if {name}:"))
                blocks.enter_context(out.block(f"if {write.test(negated(tests[0]))}:"))
                self._narrow_to_any(name, tests[1:], card, possible)
        elif len(tests) == 1:
            out.line(f"{name} = {self._narrow(name, tests[0], card, possible)[0]}")
        else:
            passed = out.fresh()
            out.line(f"{passed} = {self._narrow(name, tests[0], card, possible)[0]}")
            with out.block(f"if {passed} != {name}:"):
                if len(tests) == 2 and card not in tests[1].free:
                    out.line(f"if not {write.test(tests[1])}: {name} = {passed}")
                else:
                    out.line(f"{name} ^= {passed}")
                    self._narrow_to_any(name, tests[1:], card, possible)
                    out.line(f"{name} |= {passed}")

    def _allowed(self, test: Expr, card: Local, possible: int) -> str | None:
        """A mask for a test that compares the card with something that is the same for all."""
        if test.op not in ("has", "eq", "ne", "contains"):
            return None
        own, other = test.args if card in test.args[0].free else test.args[::-1]
        if card in other.free:
            return None
        if test.op == "has":
            is_the_card = own is test.args[0] and own.op == "local"
            return self.write.value(other) if is_the_card else None
        if test.op == "contains" and own is test.args[0]:
            return None
        if (table := self._tabulate(own, card, possible)) is None:
            return None
        masks: dict[Any, int] = {}
        for each, value in table.items():
            for key in value or () if test.op == "contains" else [value]:
                masks[key] = masks.get(key, 0) | 1 << each
        found = f"{self.out.constant(masks)}.get({self.write.value(other)}, 0)"
        return f"~{found}" if test.op == "ne" else found

    def total(self, loop: Expr) -> str | None:
        """A sum of the cards' own numbers, as a few counts of bits."""
        source, test, body = loop.args
        if source.op != "members" or test.op != "const" or not test.value:
            return None
        table = self._tabulate(body, loop.value, possible_cards(self.layout, source.args[0]))
        if not table or any(type(value) is not int or value < 0 for value in table.values()):
            return None
        by_value = {v: [c for c in table if table[c] == v] for v in set(table.values()) if v}
        digits = (1 << i for i in range(max(table.values()).bit_length()))
        by_digit = {d: plane for d in digits if (plane := [c for c in table if table[c] & d])}
        planes = min(by_value, by_digit, key=len)
        if len(planes) > _MOST_PLANES:
            return None
        cards = self.write.named(source.args[0])
        counts = [
            f"({cards} & {self.out.constant(sum(1 << c for c in members))}).bit_count()"
            + f" * {weight}" * (weight != 1)
            for weight, members in sorted(planes.items())
        ]
        return f"({' + '.join(counts) or '0'})"


def _alternatives(test: Expr, card: Local) -> list[Expr]:
    if test.op != "or" or card not in test.free:
        return [test]
    return [part for arg in test.args for part in _alternatives(arg, card)]
