"""Mark where the rules may look at hidden cards, so that resampling knows when to take care.

Of what becomes of a look, only one thing is asked: whether it may be kept out of sight, by a
paused rule or in a secret variable.
"""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from rulelang.errors import Span
from rulelang.ir import calls
from rulelang.ir import nodes as ir
from rulelang.ir import operations as op
from rulelang.ir.build import operand_of
from rulelang.ir.facts import facts_of
from rulelang.ir.keeping import Keeping
from rulelang.ir.looking import Looks, ZoneLook, cards_allowed, is_whole
from rulelang.ir.nodes import Const, Expr, Local, Program, Read, Stmt
from rulelang.ir.prying import Guards
from rulelang.ir.reuse import shape_of
from rulelang.ir.searches import Search, search_at
from rulelang.runtime import layout as at
from rulelang.runtime.looks import Legality, Look, Prying, Sorter
from rulelang.runtime.types import BOOL, CARDS, INT, ZONE, Kind, Order, holds_cards, optional

_Moving = ir.Move | ir.Exchange | ir.Reveal


class _Mark(ir.Tell):
    """It is not put in words, and must not use up fuel that plain play has left."""

    does = op.PLAIN


def _bare(expr: Expr) -> Expr:
    while isinstance(expr, ir.Unary) and expr.op in (op.NEED, op.SINGLE):
        expr = expr.operand
    return expr


def _is_handed_whole(expr: Expr) -> bool:
    """Whether this is just the values of some locals, alone or put in one list."""
    if isinstance(expr, ir.ListOf) or (isinstance(expr, ir.Binary) and expr.op is op.CONCAT):
        return all(map(_is_handed_whole, expr.operands))
    return isinstance(_bare(expr), Read)


class Secrecy:
    def __init__(self, program: Program) -> None:
        self.program, self.layout = program, (layout := program.layout)
        seen_by_all = layout.everyone
        self.hidden = tuple(z for z in layout.zone_addresses if layout.audience(z) != seen_by_all)
        self._keeping = Keeping(program)
        self._answers = {slot for answers, _ in layout.sealed for slot in answers.addresses}
        self.unseen_slots = {at.RESULT, *(each.address for pair in layout.sealed for each in pair)}
        self.sorters: list[Sorter] = []
        #: The statements of searches, whose looks are told once, as the search begins.
        self._searching: set[Stmt] = set()
        self._guarded: dict[ir.ActionRule, Guards] = {}
        self._asks: dict[str, list[ir.Ask]] = {}
        for stmt in (s for body in calls.bodies(program) for s in ir.statements_in(body)):
            if isinstance(stmt, ir.Ask):
                self._asks.setdefault(stmt.decision, []).append(stmt)

    def marked(self) -> Program:
        """The program with a `Tell` before each statement that looks."""
        routines = {
            name: attrs.evolve(routine, body=self._body(routine.body, is_routine=True))
            for name, routine in self.program.routines.items()
        }
        decisions = {
            key: attrs.evolve(old, actions=[self._action(rule, key) for rule in old.actions])
            for key, old in self.program.decisions.items()
        }
        return attrs.evolve(self.program, routines=routines, decisions=decisions)

    def _action(self, rule: ir.ActionRule, decision: str) -> ir.ActionRule:
        """Its guards' looks at others' cards that its player sees are told as it is taken."""
        marks = []
        for test, looks in self._guards(rule, decision).shown.items():
            head = Const(BOOL, False), *self._question((test,))
            marks += [self._in_zones(rule.kind.span, head, look, False) for look in looks]
        return attrs.evolve(rule, body=[*marks, *self._body(rule.body, is_routine=False)])

    def _body(self, body: list[Stmt], is_routine: bool) -> list[Stmt]:
        inside = list(ir.statements_in(body))
        self._searching.clear()
        moves = (s for s in inside if isinstance(s, ir.Move) and s.origin)
        drawn = {local for move in moves for local in move.cards.free}
        stored = self._keeping.stored(body, is_routine)
        kept = self._keeping.over_pauses(body) | stored
        openings = {s: s in stored for s in inside if s in kept and self._opens_secrets(s)}
        block = self._block(body, kept, drawn, openings)
        return _with_scope(block, next(iter(openings)).span) if openings else block

    def _opens_secrets(self, stmt: Stmt) -> bool:
        """Whether this takes up what the players have chosen in secret."""
        parts = ir.walk(stmt.value) if self._answers and isinstance(stmt, ir.Assign) else ()
        addresses = (part.address for part in parts if isinstance(part, ir.Load))
        return any(isinstance(each, Const) and each.value in self._answers for each in addresses)

    def _block(
        self, block: list[Stmt], kept: set[Stmt], drawn: set[Local], openings: dict[Stmt, bool]
    ) -> list[Stmt]:
        steps: list[Stmt] = []
        for index, old in enumerate(block):
            if old in openings:
                steps.append(_Mark(old.span, Look.AT_SECRETS, (Const(BOOL, openings[old]),)))
            leaves = [each for each in ir.statements_in([old]) if not ir.blocks_of(each)]
            if all(isinstance(each, ir.Check | ir.Reach) for each in leaves):
                steps.append(old)
                continue
            if old not in self._searching and (
                search := search_at(block[index : index + 2], self.layout, self.hidden)
            ):
                self._searching.update(search.statements)
                steps.append(self._search(search, not kept.isdisjoint(search.statements)))
            stmt = ir.with_blocks(old, lambda inner: self._block(inner, kept, drawn, openings))
            is_kept = Const(BOOL, old in kept)
            if isinstance(stmt, ir.While):
                stmt = attrs.evolve(stmt, body=[*stmt.body, *self._marks(old, is_kept)])
            steps += () if old in self._searching else self._marks(old, is_kept)
            if isinstance(stmt, _Moving) and self._is_by_name(stmt, drawn):
                cards = Read(stmt.cards.type, Local("", stmt.cards.type))
                steps += [ir.Assign(stmt.span, cards.local, stmt.cards)]
                steps += [_Mark(stmt.span, Look.TO_MOVE, (Const(BOOL, False), cards))]
                stmt = attrs.evolve(stmt, cards=cards)
            steps.append(stmt)
            picked = stmt.local if isinstance(stmt, ir.Chance) else None
            if picked and picked not in drawn and holds_cards(picked.type):
                steps.append(_Mark(stmt.span, Look.BY_CHANCE, (is_kept,)))
        return steps

    def _is_by_name(self, stmt: _Moving, drawn: set[Local]) -> bool:
        cards = stmt.cards
        if isinstance(bare := _bare(cards), Read) and bare.local in drawn:
            return False
        if isinstance(stmt, ir.Exchange) and stmt.to:
            parcels = (cards.body,) if isinstance(cards, ir.Loop) else cards.operands
            may_stack = stmt.end or stmt.to.type.item.name in (Order.ORDERED, Order.ANY)
            if may_stack and not all(operand_of(op.IN_ORDER, parcel) for parcel in parcels):
                return True
        if isinstance(stmt, ir.Move):
            if stmt.origin:
                return False
            is_in_order = isinstance(cards, ir.Unary) and cards.op is op.IN_ORDER
            # A set of cards arrives in the order of the decks.
            if not is_in_order and (stmt.end or stmt.to.type.name in (Order.ORDERED, Order.ANY)):
                return True
        is_list = isinstance(cards, Const) and cards.type.kind is Kind.LIST
        is_all = is_list and len(set(getattr(cards, "value", ()))) == len(self.layout.names)
        return not is_all and not is_whole(cards)

    def _marks(self, stmt: Stmt, is_kept: Expr) -> Iterator[Stmt]:
        looks, handed, is_one = Looks(self.layout, self.hidden), self._handed_on(stmt), False
        for expr in ir.operands_of(stmt):
            if expr not in handed:
                looks.add(expr, {})
            elif pile := looks.pile_picked_from(_bare(expr)):
                for part in (pile, *_bare(expr).operands[1:]):
                    looks.add(part, {})
            elif not _is_handed_whole(expr):
                is_blind = isinstance(stmt, _Moving | ir.Chance | ir.Store)
                is_top = isinstance(expr, ir.Unary) and expr.op is op.NEXT_CARD
                looks.add(expr, {}, 0 if is_top or (is_blind and is_whole(expr)) else -1)
                is_one = is_one or self._is_a_copy(expr)
        if not looks.zones and not looks.locals:
            return
        keeps_cards = isinstance(stmt, ir.Assign | ir.For | ir.Run)
        head = is_kept, *self._question(ir.operands_of(stmt), keeps_cards)
        for look in looks.zones:
            yield self._in_zones(stmt.span, head, look, is_one and len(looks.zones) == 1)
        if looks.locals:
            yield _Mark(stmt.span, Look.AT_CARDS, (*head, *(Read(v.type, v) for v in looks.locals)))

    def _in_zones(self, span: Span, head: tuple[Expr, ...], look: ZoneLook, is_one: bool) -> Stmt:
        zones = [look.zone] if look.zone else [Const(ZONE, zone) for zone in look.among]
        cards = Const(CARDS, look.cards & (1 << len(self.layout.names)) - 1)
        return _Mark(span, Look.IN_ZONES, (*head, cards, Const(BOOL, is_one), *zones))

    def _search(self, search: Search, is_kept: bool) -> Stmt:
        self.sorters.append(search.test.split)
        given = search.test.given
        question = Const(INT, len(self.sorters) - 1), Const(INT, len(given)), *given
        rest = Const(BOOL, search.is_first), search.zone, search.to
        span = search.statements[0].span
        return _Mark(span, Look.SEARCH, (Const(BOOL, is_kept), *question, *rest))

    def _question(self, exprs: tuple[Expr, ...], keeps_cards: bool = False) -> tuple[Expr, ...]:
        """The parts of a mark that say what these ask of each card."""
        gives_cards = not keeps_cards and any(holds_cards(expr.type) for expr in exprs)
        if gives_cards or (facts := facts_of(exprs, len(self.layout.names))) is None:
            return Const(optional(INT), None), Const(INT, 0)
        self.sorters.append(facts.sort)
        return Const(INT, len(self.sorters) - 1), Const(INT, len(facts.given)), *facts.given

    def _handed_on(self, stmt: Stmt) -> tuple[Expr, ...]:
        """The operands whose cards a statement only passes along."""
        match stmt:
            case ir.Move() | ir.Exchange() | ir.Reveal():
                return (stmt.cards,)
            case ir.Assign() | ir.Run() | ir.Ask():
                return ir.operands_of(stmt)
            case ir.Chance() if is_whole(stmt.source):
                return (stmt.source,)
            case ir.Store():
                slot = stmt.address.operands[-1] if stmt.address.operands else stmt.address
                is_own = isinstance(slot, Const) and slot.value in self.unseen_slots
                return (stmt.value,) if is_own and stmt.address.size < 4 else ()
        return ()

    def _is_a_copy(self, expr: Expr) -> bool:
        """Whether this is the first copy of one card in a zone, which tells of no other card."""
        match expr:
            case ir.Unary(
                op=op.FIRST,
                operand=ir.Unary(op=op.MEMBERS | op.BY_PLACE, operand=ir.Binary() as part),
            ):
                cards = cards_allowed(part.right) if part.op is op.INTER else -1
                faces = {face for c, face in enumerate(self.layout.faces) if cards >> c & 1}
                return len(faces) == 1 and is_whole(part.left)
        return False

    def legality(self) -> dict[tuple[str, Span], Legality]:
        """For each action, by its name and place, what its being legal may rest on."""
        found: dict[tuple[str, Span], Legality] = {}
        for key, decision in self.program.decisions.items():
            for rule in decision.actions:
                name, guards = (rule.kind.name, rule.kind.span), self._guards(rule, key)
                old = found.get(name, Legality(Prying(0), 0))
                found[name] = Legality(old.prying | guards.prying, old.sought | guards.sought)
        return found

    def _guards(self, rule: ir.ActionRule, key: str) -> Guards:
        if rule not in self._guarded:
            me, *others = self.program.decisions[key].parameters
            asks = self._asks.get(key, ())
            selves = [me] + [
                local
                for index, local in enumerate(others)
                if all(shape_of(ask.arguments[index]) == shape_of(ask.seat) for ask in asks)
            ]
            self._guarded[rule] = Guards(self.layout, self.hidden, rule, selves)
        return self._guarded[rule]


def _with_scope(body: list[Stmt], span: Span) -> list[Stmt]:
    """The body of a rule that keeps secret choices, saying where it begins and ends."""
    begin, end = (_Mark(span, look, (Const(BOOL, False),)) for look in (Look.BEGUN, Look.ENDED))

    def ending(block: list[Stmt]) -> list[Stmt]:
        lines = (ir.with_blocks(stmt, ending) for stmt in block)
        return [s for stmt in lines for s in ((end, stmt) if type(stmt) is ir.Return else (stmt,))]

    return [begin, *ending(body), end]
