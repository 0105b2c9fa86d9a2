"""The statements that change something and have no block: assignments, and moves of cards."""

from __future__ import annotations

from rulelang.check import typed
from rulelang.check.effects import no_home
from rulelang.errors import Span, fault
from rulelang.ir import nodes as ir
from rulelang.ir import operations as op
from rulelang.ir.build import (
    NOTHING,
    TRUE,
    address,
    all_of,
    binary,
    choice,
    const,
    list_of,
    lookup,
    loop,
    negated,
    read,
    unary,
)
from rulelang.ir.nodes import Const, Expr, Local, LoopKind, Stmt
from rulelang.lower.copies import by_place
from rulelang.lower.expressions import ENGINE_SLOTS, Expressions
from rulelang.lower.steps import (
    BOX,
    Lines,
    is_none,
    needed,
    nonempty,
    store,
    when,
)
from rulelang.runtime import types
from rulelang.runtime.types import BOOL, CARD, CARDS, INT, ZONE, Kind, Order, optional
from rulelang.runtime.zones import NEXT

_CARD_LIST = types.list_of(CARD)
_PARCELS = types.list_of(_CARD_LIST)


def let(lower: Expressions, line: typed.Let, span: Span) -> list[Stmt]:
    value = lower.limited(lower.value(line.value))
    if isinstance(value, Const) and not line.local.is_changed:
        lower.let(line.local, value)
        return []
    return [ir.Assign(span, lower.declare(line.local, is_variable=True), value)]


def assign(lower: Expressions, line: typed.Assign) -> Stmt:
    value, target = lower.limited(lower.value(line.value)), line.target
    if isinstance(target, typed.Held):
        return ir.Store(line.span, lower.slot(target), value)
    current = lower.value(target)
    if isinstance(target, typed.Engine):
        return store(line.span, ENGINE_SLOTS[target.name], value)
    assert isinstance(current, ir.Read)
    return ir.Assign(line.span, current.local, value)


def move(lower: Expressions, line: typed.Move, span: Span) -> Stmt:
    # The order of copies shows only where they take positions, and only if their variables differ.
    order_shows = lower.layout.has_card_variables and lower.places.is_listed(line.to.type)
    cards = lower.value(line.cards, in_any_order=not order_shows)
    return ir.Move(span, cards, lower.value(line.to), _end(line))


def _end(line: typed.Move | typed.Draw) -> str:
    return line.end.value if line.end else ""


def form_group(lower: Expressions, line: typed.FormGroup, span: Span) -> list[Stmt]:
    cards, home, kind = lower.value(line.cards), lower.value(line.home), line.home.type.item
    if not isinstance(home, ir.Load):
        raise fault(line.span, no_home(kind.name))
    moved, group = Local("", cards.type), Local("", kind)
    fields = (*lower.all_held(line.fields), *lower.places.group_defaults[kind.name])
    steps: list[Stmt] = [
        ir.NewGroup(line.span, group, home.address, fields),
        ir.Move(span, read(moved), read(group)),
    ]
    if cards.type.kind is Kind.LIST:
        steps = when(span, nonempty(read(moved)), steps)
    return [ir.Assign(span, moved, cards), *steps]


def draw(lower: Expressions, line: typed.Draw, span: Span) -> list[Stmt]:
    count = lower.value(line.count)
    steps: list[Stmt] = []
    source, to = (_as_it_is_now(zone, steps, span) for zone in lower.all((line.source, line.to)))
    card, cards = Local("", CARD), unary(op.CARDS_IN, CARDS, source)
    pick: list[Stmt] = [ir.Chance(span, card, cards, is_never_empty=True)]
    if lower.places.is_listed(source.type):
        top = Local("", optional(CARD))
        from_bag: list[Stmt] = [ir.Chance(span, card, unary(op.BAG, CARDS, source))]
        pick = [
            ir.Assign(span, top, unary(op.NEXT_CARD, top.type, source)),
            *when(span, is_none(read(top)), from_bag, [ir.Assign(span, card, needed(read(top)))]),
        ]
    pick.append(ir.Move(span, read(card), to, _end(line), origin=source))
    if line.named:
        named = lower.declare(line.named, is_variable=True)
        is_one = named.type.kind is Kind.CARD
        steps.append(ir.Assign(span, named, NOTHING if is_one else const((), named.type)))
        pick.append(
            ir.Assign(span, named, read(card)) if is_one else _append(span, named, read(card))
        )
    one = [
        *_refill(lower, source, negated(nonempty(cards)), span),
        *when(span, nonempty(cards), pick),
    ]
    if isinstance(count, Const) and count.value == 1:
        return steps + one
    return [*steps, ir.For(span, Local("", INT), _up_to(count), one)]


def _up_to(count: Expr) -> Expr:
    return binary(op.SPAN, types.list_of(INT), const(1), count)


def _append(span: Span, items: Local, item: Expr) -> Stmt:
    longer = binary(op.CONCAT, items.type, read(items), list_of(items.type, [item]))
    return ir.Assign(span, items, longer)


def _as_it_is_now(value: Expr, steps: list[Stmt], span: Span) -> Expr:
    """A value for a loop that changes the state."""
    if not value.reads:
        return value
    steps.append(ir.Assign(span, local := Local("", value.type), value))
    return read(local)


def _refill(
    lower: Expressions, zone: Expr, is_short: Expr, span: Span, *, is_from_below: bool = False
) -> list[Stmt]:
    """`is_from_below` is for a zone that may still have cards, which stay on top."""
    refills, end = lower.places.refills, lower.places.zones_end
    if not refills or (isinstance(zone, Const) and zone.value not in refills):
        return []
    spare = lookup(optional(ZONE), tuple(map(refills.get, range(end))), zone)
    is_due = all_of(
        is_short,
        negated(binary(op.IS_GROUP, BOOL, zone, address(end))),
        negated(is_none(spare)),
    )
    cards = unary(op.IN_ORDER, _CARD_LIST, needed(spare))
    refill: list[Stmt] = [ir.Move(span, cards, zone)]
    if is_from_below:
        piles = [z for z in lower.layout.zones if z.type.name == Order.ORDERED]
        addresses = const(tuple(a for z in piles for a in z.addresses), types.list_of(ZONE))
        is_pile = binary(op.CONTAINS, BOOL, zone, addresses)
        refill = when(span, is_pile, [ir.Move(span, cards, zone, "bottom")], refill)
    return when(span, is_due, refill)


def fill(lower: Expressions, line: typed.Fill) -> list[Stmt]:
    steps: list[Stmt] = []
    cards, span = Local("", _CARD_LIST), line.span
    zone = _as_it_is_now(lower.value(line.zone), steps, span)
    old = unary(op.MEMBERS, _CARD_LIST, unary(op.CARDS_IN, CARDS, zone))
    return [
        *steps,
        ir.Assign(span, cards, lower.value(line.cards)),
        ir.Move(span, old, BOX),
        ir.Move(span, read(cards), zone),
    ]


def look(lower: Expressions, line: typed.Look, span: Span) -> list[Stmt]:
    """From the top down, fix each card that a draw would take, and show it."""
    lower.layout.has_looks = True
    steps: list[Stmt] = []
    given = lower.all((line.who, line.count, line.zone))
    who, count, zone = (_as_it_is_now(value, steps, span) for value in given)
    depth, card = Local("", INT), Local("", CARD)
    top = binary(op.TOP_CARDS, _CARD_LIST, zone, read(depth))
    is_short = binary(
        op.LT, BOOL, unary(op.SIZE, INT, unary(op.CARDS_IN, CARDS, zone)), read(depth)
    )
    is_open = binary(op.LT, BOOL, unary(op.LENGTH, INT, top), read(depth))
    from_bag: list[Stmt] = [ir.Chance(span, card, unary(op.BAG, CARDS, zone))]
    see = [
        *when(span, is_open, from_bag, [ir.Assign(span, card, unary(op.FIRST, CARD, top))]),
        ir.Move(span, read(card), zone, NEXT, origin=zone),
        ir.Reveal(span, unary(op.SINGLE, CARDS, read(card)), who),
    ]
    refill = _refill(lower, zone, is_short, span, is_from_below=True)
    steps.append(ir.For(span, depth, _up_to(count), [*refill, *when(span, negated(is_short), see)]))
    if line.named is None:
        return steps
    seen = binary(op.TOP_CARDS, _CARD_LIST, zone, count)
    if line.named.type.kind is Kind.CARD:
        seen = choice(line.named.type, nonempty(seen), unary(op.FIRST, CARD, seen), NOTHING)
    return [*steps, ir.Assign(span, lower.declare(line.named), seen)]


def swap(lower: Expressions, line: typed.Swap, span: Span) -> list[Stmt]:
    pair = lower.all((line.left, line.right))
    if line.left.type.kind is Kind.CARD:
        return [ir.Exchange(span, list_of(_CARD_LIST, pair), None)]
    parcels = [_contents(lower, zone) for zone in pair]
    kind = pair[0].type if pair[0].type == pair[1].type else ZONE
    return [ir.Exchange(span, list_of(_PARCELS, parcels), list_of(types.list_of(kind), pair[::-1]))]


def _contents(lower: Expressions, zone: Expr) -> Expr:
    if zone.type.kind is Kind.ZONE and zone.type.name in (Order.ORDERED, Order.ANY):
        return unary(op.IN_ORDER, _CARD_LIST, zone)
    return by_place(lower.layout, unary(op.MEMBERS, _CARD_LIST, unary(op.CARDS_IN, CARDS, zone)))


def pass_round(
    lower: Expressions,
    line: typed.PassRound,
    span: Span,
    lines: Lines,
) -> list[Stmt]:
    me, first = lower.declare(line.me), lines(line.first)
    cards, to = lower.all((line.move.cards, line.move.to))
    if cards.type.kind is Kind.CARD:
        cards = list_of(_CARD_LIST, [cards])
    if not first:
        parcels, zones = (
            loop(LoopKind.MAP, types.list_of(each.type), me, lower.in_play, TRUE, each)
            for each in (cards, to)
        )
        return [ir.Exchange(span, parcels, zones, _end(line.move))]
    lists = {Local("", types.list_of(each.type), True): each for each in (cards, to)}
    parcels, zones = map(read, lists)
    return [
        *(ir.Assign(span, local, const((), local.type)) for local in lists),
        ir.For(
            span, me, lower.in_play, [*first, *(_append(span, *pair) for pair in lists.items())]
        ),
        ir.Exchange(span, parcels, zones, _end(line.move)),
    ]
