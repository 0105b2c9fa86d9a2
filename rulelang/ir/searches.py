"""Find the lines that search a zone for cards of some kind, and move what they find.

Whoever sees how many cards then move knows how the search went, so no look is left in doubt.
"""

from __future__ import annotations

from functools import partial, reduce

import attrs

from rulelang.ir import nodes as ir
from rulelang.ir import operations as op
from rulelang.ir.build import operand_of
from rulelang.ir.facts import Facts, fact_of
from rulelang.ir.looking import Looks
from rulelang.ir.nodes import Const, Expr, Local, LoopKind, Read, Stmt
from rulelang.ir.reuse import is_safe, shape_of
from rulelang.runtime.layout import Layout
from rulelang.runtime.types import BOOL, CARD


@attrs.frozen
class Search:
    """The cards of `zone` that pass the one fact of `test` go to `to`: all, or only the first."""

    zone: Expr
    test: Facts
    is_first: bool
    to: Expr
    #: Those that search, ask whether anything was found, and move it.
    statements: tuple[Stmt, ...]


@attrs.frozen
class _Filter:
    zone: Expr
    #: Each is of the one local `_CARD`.
    tests: tuple[Expr, ...]

    @property
    def shape(self) -> object:
        return shape_of(self.zone), *map(shape_of, self.tests)


_CARD = Read(CARD, Local("", CARD))


def search_at(lines: list[Stmt], layout: Layout, hidden: tuple[int, ...]) -> Search | None:
    """The search with which these lines begin, if they do."""
    named: dict[Local, Expr] = {}
    statements, asked, otherwise = lines[:1], None, list[Stmt]()
    if isinstance(line := lines[0], ir.Assign) and len(lines) > 1:
        named[line.local] = line.value
        statements.append(line := lines[1])
    if isinstance(line, ir.Branch):
        asked, is_found = _asked(line.test)
        then, otherwise = (line.then, line.otherwise)[:: 1 if is_found else -1]
        if asked is None or not then:
            return None
        statements.append(line := then[0])
    if not isinstance(line, ir.Move) or not named.keys() <= line.cards.free:
        return None
    found, is_first = _found(line.cards, named)
    if found is None or not found.tests:
        return None
    if asked and ((other := _found(asked, named)[0]) is None or other.shape != found.shape):
        return None
    looks = Looks(layout, hidden)
    for place in (found.zone, line.to):
        looks.add(place, {})
        if looks.zones or looks.locals or not is_safe(place) or place.free & named.keys():
            return None
    if not (zones := set(looks.among(found.zone))) or _may_take_from(zones, otherwise, looks):
        return None
    test = reduce(partial(ir.And, BOOL), found.tests)
    facts = fact_of(test, _CARD.local, len(layout.names))
    return Search(found.zone, facts, is_first, line.to, (*statements,)) if facts else None


def _asked(test: Expr) -> tuple[Expr | None, bool]:
    """The cards of which a test asks whether there are any, and its value if there are."""
    match test:
        case ir.Unary(op=op.NOT):
            cards, is_found = _asked(test.operand)
            return cards, not is_found
        case ir.Unary(op=op.NONEMPTY):
            return test.operand, True
    return None, True


def _found(cards: Expr, named: dict[Local, Expr]) -> tuple[_Filter | None, bool]:
    """The filter that gives these cards, and whether only the first of them is taken."""
    match cards:
        case Read() if cards.local in named:
            return _found(named[cards.local], {})
        case ir.Unary(op=op.NEED | op.MEMBERS | op.BY_PLACE | op.FIRST):
            found, is_first = _found(cards.operand, named)
            return found, is_first or cards.op is op.FIRST
    return _filter(cards), False


def _filter(cards: Expr) -> _Filter | None:
    if zone := operand_of(op.CARDS_IN, cards):
        return _Filter(zone, ())
    test: Expr
    match cards:
        case ir.Binary(op=op.INTER, right=Const()):
            inner, test = _filter(cards.left), ir.Binary(BOOL, op.HAS, _CARD, cards.right)
        case ir.Loop(kind=LoopKind.KEEP, local=local):
            inner = _filter(cards.source)
            test = ir.rewritten(
                cards.test, lambda e: _CARD if isinstance(e, Read) and e.local is local else None
            )
        case _:
            return None
    return inner and _Filter(inner.zone, (*inner.tests, test))


def _may_take_from(zones: set[int], block: list[Stmt], looks: Looks) -> bool:
    """Whether a block may move cards from these zones, and so look like a search that worked."""
    return any(
        isinstance(stmt, ir.Run | ir.Exchange)
        or (isinstance(stmt, ir.Move) and (not stmt.origin or zones & {*looks.among(stmt.origin)}))
        for stmt in ir.statements_in(block)
    )
