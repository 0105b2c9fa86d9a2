"""Find all that a statement asks about cards, where it asks about one card at a time.

`any(card.colour == colour for card in hand)` asks one thing of each card, so it treats all the
cards of that colour alike, and all the others too. Such a test or value is a *fact*.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from rulelang.ir import nodes as ir
from rulelang.ir import operations as op
from rulelang.ir.evaluate import Evaluator
from rulelang.ir.nodes import Const, Expr, Local, LoopKind, Read
from rulelang.ir.reuse import is_safe, shape_of
from rulelang.runtime.types import BOOL, CARD, Kind, holds_cards
from rulelang.runtime.values import Fault, Memo

#: These pass cards along, or count them, and never ask what they are.
_BLIND = {op.ITEM, op.NTH, op.FIRST, op.LAST, op.LAST_ITEMS, op.CONCAT, op.NEED, op.SHORT, op.SMALL}
_BLIND |= {op.LENGTH, op.SIZE, op.NONEMPTY}
_PLAIN = ir.Lookup | ir.ListOf | ir.And | ir.Or | ir.If
_LARGEST_FACT = 100
_FUEL = 200_000


class _Opaque(Exception):
    """Cards are used in some other way."""


class Facts:
    def __init__(self, card_count: int) -> None:
        self._card_count = card_count
        #: What the facts use besides their card. It can all be worked out before the statement.
        self.given: list[Expr] = []
        self._parameters: list[Local] = []
        self._card = Read(CARD, Local("", CARD))
        self._facts: list[Expr] = []
        self._functions: set[ir.Function] = set()
        self._sorted, self._split = Memo(self._sort), Memo(self._passing)

    def sort(self, values: tuple[Any, ...]) -> list[int]:
        """The sets of cards of which all facts say the same, when `given` has these values."""
        return self._sorted[values]  # type: ignore[no-any-return]

    def split(self, values: tuple[Any, ...]) -> list[int]:
        """For one fact that is a test: the cards that pass it, and the rest."""
        return self._split[values]  # type: ignore[no-any-return]

    def _passing(self, values: tuple[Any, ...]) -> list[int]:
        known, passing = dict(zip(self._parameters, values, strict=True)), 0
        for cards in self.sort(values):
            known[self._card.local] = card = cards.bit_length() - 1
            if _answer(Evaluator(_FUEL), self._facts[0], known, card) == (True,):
                passing |= cards
        return [passing, (1 << self._card_count) - 1 ^ passing]

    def _sort(self, values: tuple[Any, ...]) -> list[int]:
        evaluator, known = Evaluator(_FUEL), dict(zip(self._parameters, values, strict=True))
        alike: dict[Hashable, int] = {}
        for card in range(self._card_count):
            known[self._card.local] = card
            key = tuple(_answer(evaluator, fact, known, card) for fact in self._facts)
            alike[key] = alike.get(key, 0) | 1 << card
        return list(alike.values())

    def add(self, expr: Expr, inner: frozenset[Local]) -> None:
        """`inner` has the locals that have no value until the statement runs."""
        if not any(holds_cards(each.type) for each in expr.operands) and self._is_fact(expr, inner):
            return
        match expr:
            case ir.Loop():
                source = expr.source
                is_listed = isinstance(source, ir.Unary) and source.op in (op.MEMBERS, op.BY_PLACE)
                is_in_any_order = is_listed and expr.kind in (LoopKind.ANY, LoopKind.SUM)
                if expr.kind is LoopKind.MERGED:
                    raise _Opaque
                self.add(source.operands[0] if is_in_any_order else source, inner)
                self.add(expr.test, inner | {expr.local})
                self.add(expr.body, inner | {expr.local})
                return
            case ir.Let():
                inner |= {expr.local}
            case ir.Call() if expr.function not in self._functions:
                self._functions.add(expr.function)
                self.add(expr.function.body, frozenset(expr.function.parameters))
            case ir.Binary(op=op.INTER | op.MINUS):
                test = ir.Binary(BOOL, op.HAS, self._card, expr.right)
                if not self._is_fact(test, inner):
                    raise _Opaque
                self.add(expr.left, inner)
                return
            case ir.Lookup() | ir.Unary() | ir.Binary():
                is_blind = not isinstance(expr, ir.Lookup) and expr.op in _BLIND
                if not is_blind and any(holds_cards(each.type) for each in expr.operands):
                    if not self._is_fact(expr, inner):
                        raise _Opaque
                    return
        for operand in expr.operands:
            self.add(operand, inner)

    def _is_fact(self, expr: Expr, inner: frozenset[Local]) -> bool:
        """Take in an expression if it says something of one card, whatever that card's place."""
        cards: list[Expr] = []
        given: list[Expr] = []
        if expr.size > _LARGEST_FACT or holds_cards(expr.type):
            return False
        if not _split(expr, inner, cards, given) or len(set(map(shape_of, cards))) != 1:
            return False
        parameters = [Local("", each.type) for each in given]
        swaps: dict[Expr, Expr] = dict.fromkeys(cards, self._card)
        swaps |= {old: Read(old.type, new) for old, new in zip(given, parameters, strict=True)}
        self._facts.append(ir.rewritten(expr, swaps.get))
        self.given += given
        self._parameters += parameters
        self.add(cards[0], inner)
        return True


def facts_of(exprs: Sequence[Expr], card_count: int) -> Facts | None:
    """None if the expressions may tell apart cards of which their facts say the same."""
    facts = Facts(card_count)
    try:
        for expr in exprs:
            facts.add(expr, frozenset())
    except _Opaque:
        return None
    return facts


def fact_of(test: Expr, card: Local, card_count: int) -> Facts | None:
    """A test as a single fact about the card in a local, if it is one."""
    facts, cards = Facts(card_count), (e for e in ir.walk(test) if holds_cards(e.type))
    is_plain = all(isinstance(e, Const) or (isinstance(e, Read) and e.local is card) for e in cards)
    return facts if is_plain and facts._is_fact(test, frozenset([card])) else None


def _split(expr: Expr, inner: frozenset[Local], cards: list[Expr], given: list[Expr]) -> bool:
    """List the cards and other values that an expression uses, unless it needs more than those."""
    if isinstance(expr, Const):
        return True
    if expr.type.kind is Kind.CARD:
        cards.append(expr)
        return True
    if isinstance(expr, Read | ir.Load):
        given.append(expr)
        is_plain = all(
            not holds_cards(each.type) and not isinstance(each, ir.Loop) for each in ir.walk(expr)
        )
        return is_plain and expr.free.isdisjoint(inner) and is_safe(expr)
    is_plain = isinstance(expr, _PLAIN) or (
        isinstance(expr, ir.Unary | ir.Binary) and not expr.op.reads and expr.op is not op.SPAN
    )
    return is_plain and all(_split(each, inner, cards, given) for each in expr.operands)


def _answer(evaluator: Evaluator, fact: Expr, known: dict[Local, Any], card: int) -> Hashable:
    try:
        return (evaluator.value(fact, known),)
    except Fault:
        # Out of fuel, nothing is known to be like this card.
        return card if evaluator.fuel < 0 else None
