"""The statements that move, draw, shuffle and reveal cards."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulelang.errors import Span
from rulelang.runtime import layout as at
from rulelang.runtime import types
from rulelang.runtime.types import BOOL, CARD, CARDS, INT, PLAYER, ZONE, list_of
from rulelang.semantics.body import Body, assign, when
from rulelang.semantics.conversions import card_names, present
from rulelang.semantics.fold import NOTHING, all_of, const, load, make, negated, read
from rulelang.semantics.ir import Expr, Local, Stmt
from rulelang.semantics.scope import Scope
from rulelang.syntax.nodes import Node, children

if TYPE_CHECKING:
    from rulelang.semantics.world import World

_ENDS = {"onto": "", "on_top": "top", "underneath": "bottom"}


class Moves:
    def __init__(self, world: World) -> None:
        self.world = world
        self.check = world.expressions

    def move(self, line: Node, body: Body) -> list[Stmt]:
        what, destination = line.items
        cards = self._cards(what, body.scope)
        span = line.span
        if destination.kind != "new_group":
            zone = self._destination(destination, body.scope)
            return [Stmt("move", span, (cards, zone), value=_ENDS[destination.kind])]
        moved = Local("", cards.type)
        group, forming = self._new_group(destination, body.scope)
        steps = [forming, Stmt("move", span, (read(moved), read(group)), value="")]
        if cards.type.kind == "list":
            steps = when(make("nonempty", BOOL, read(moved)), steps, span)
        return [assign(moved, cards, span), *steps]

    def _cards(self, node: Node, scope: Scope) -> Expr:
        """A card, or a list of them in the order in which they move."""
        check = self.check
        value = check.value(node, scope)
        if value.type.kind == "card":
            return present(value)
        if card_names(value) is not None:
            if scope.stock is None:
                raise node.fault("say which cards of that name, like '\"Name\" in me.hand'")
            return check.converted(value, list_of(CARD), node, scope)
        if value.type.kind == "list" and value.type.item.kind != "card":
            value = check.as_cards(value, node)
        return check.converted(value, list_of(CARD), node, scope)

    def _destination(self, node: Node, scope: Scope) -> Expr:
        if node.kind == "new_group":
            raise node.fault("cards are drawn to a zone; then 'move' them to a new group")
        zone = self.check.typed(node.items[0], ZONE, scope)
        if node.kind != "onto" and not self.world.places.is_listed(zone.type):
            raise node.fault("only an 'ordered' or 'shuffled' zone has a top and a bottom")
        return zone

    def _new_group(self, node: Node, scope: Scope) -> tuple[Local, Stmt]:
        call, home_node = node.items
        kind = self.world.named_type(call.items[0])
        home = self.check.value(home_node, scope)
        if kind.kind != "group" or home.op != "load" or home.type != list_of(kind):
            raise node.fault(
                f"a new {call.name} goes in a list declared 'groups name: {call.name}'"
            )
        fields = [Local(f.name, f.type) for f in self.world.places.group_fields(kind.name)]
        given = self.check.arguments(fields, children(call.items[1]), call, scope)
        values = (home.args[0], *given, *self.world.places.group_defaults[kind.name])
        group = Local("", kind)
        return group, Stmt("new_group", node.span, values, local=group)

    def draw(self, line: Node, body: Body) -> list[Stmt]:
        count_node, source_node, destination = line.items
        scope, span = body.scope, line.span
        count = self.check.number(count_node, scope)
        steps: list[Stmt] = []
        source = _fixed(self.check.typed(source_node, ZONE, scope), steps, span)
        to = _fixed(self._destination(destination, scope), steps, span)
        card = Local("", CARD)
        has_cards = make("nonempty", BOOL, load(source, CARDS))
        pick = [Stmt("chance", span, (load(source, CARDS),), local=card, value=True)]
        if self.world.places.is_listed(source.type):
            bag = Stmt("chance", span, (make("bag", CARDS, source),), local=card)
            is_hidden = make("eq", BOOL, read(card), NOTHING)
            pick = [
                assign(card, make("next_card", CARD, source), span),
                *when(is_hidden, [bag], span),
            ]
        move = Stmt("move", span, (read(card), to, source), value=_ENDS[destination.kind])
        one = [*self._refill(source, has_cards, span), *when(has_cards, [*pick, move], span)]
        if count.op == "const" and count.value == 1:
            return steps + one
        times = make("span", list_of(INT), const(1), count)
        return [*steps, Stmt("for", span, (times,), (one,), Local("", INT))]

    def _refill(self, source: Expr, has_cards: Expr, span: Span) -> list[Stmt]:
        refills = self.world.places.refills
        if not refills or (source.op == "const" and source.value not in refills):
            return []
        size = self.world.layout.listed_from + self.world.layout.listed_count
        table = const(tuple(refills.get(zone) for zone in range(size)), list_of(ZONE))
        spare = make("lookup", ZONE, table, source)
        is_refilled = all_of(
            make("lt", BOOL, source, const(size)), make("ne", BOOL, spare, NOTHING)
        )
        move = Stmt("move", span, (make("in_order", list_of(CARD), spare), source), value="")
        return when(all_of(negated(has_cards), is_refilled), [move], span)

    def shuffle(self, line: Node, body: Body) -> list[Stmt]:
        zone = self.check.typed(line.items[0], ZONE, body.scope)
        if zone.type.name not in ("shuffled", ""):
            raise line.fault("only a zone declared 'shuffled' can be shuffled")
        return [Stmt("shuffle", line.span, (zone,))]

    def reveal(self, line: Node, body: Body) -> list[Stmt]:
        what, to = line.items
        seat = self.check.typed(to, PLAYER, body.scope) if to else const(None, types.NONE)
        return [Stmt("reveal", line.span, (self.check.typed(what, CARDS, body.scope), seat))]

    def fill(self, zone: Expr, node: Node, scope: Scope) -> list[Stmt]:
        """In a scenario: the zone holds just these cards, and its others leave the game."""
        cards = Local("", list_of(CARD))
        old = make("members", cards.type, load(zone, CARDS))
        return [
            assign(cards, self.check.typed(node, cards.type, scope), node.span),
            Stmt(
                "move", node.span, (old, const(at.BOX, types.ZONE._replace(name="plain"))), value=""
            ),
            Stmt("move", node.span, (read(cards), zone), value=""),
        ]


def _fixed(value: Expr, steps: list[Stmt], span: Span) -> Expr:
    """The value as it is now, for a loop that changes the state."""
    if not value.reads:
        return value
    local = Local("", value.type)
    steps.append(assign(local, value, span))
    return read(local)
