"""`play again`: put everything back as it was before the setup, and begin."""

from __future__ import annotations

from rulelang.check import typed
from rulelang.errors import Span
from rulelang.ir import nodes as ir
from rulelang.ir.build import NOTHING, const
from rulelang.ir.nodes import Local, Stmt
from rulelang.lower import seats
from rulelang.lower.expressions import Expressions
from rulelang.lower.flow import MAIN
from rulelang.lower.steps import BOX, slot_of, store
from rulelang.runtime import layout as at
from rulelang.runtime.layout import Holding
from rulelang.runtime.types import CARD, PLAYER, TEXT, Order, list_of


def play_again(lower: Expressions, line: typed.PlayAgain, span: Span) -> list[Stmt]:
    layout, kept = lower.layout, [lower.places.holding(node) for node in line.kept]
    steps: list[Stmt] = [ir.Tell(span, "say", (const("The game begins again", TEXT),))]
    steps += _cards_home(lower, span)
    steps += seats.restore(lower, lower.seats, span)
    for holding in (*layout.variables, *(each for pair in layout.sealed for each in pair)):
        if holding not in kept:
            steps.append(_reset(holding, layout.initial[holding.address], span))
    steps += [store(span, slot, const(0, PLAYER)) for slot in (at.ACTIVE, at.NEXT)]
    steps += [store(span, slot, NOTHING) for slot in (at.PHASE, at.RESULT)]
    steps += [] if line.keeps_turns else [store(span, at.TURNS, const(0))]
    return [*steps, ir.Run(span, MAIN, is_final=True), ir.Finish(span)]


def _cards_home(lower: Expressions, span: Span) -> list[Stmt]:
    """Cards of several decks go by way of the box, so that no seat learns whose were where."""
    layout, every = lower.layout, tuple(range(len(lower.layout.homes)))
    homes = dict.fromkeys(layout.homes)
    steps: list[Stmt] = []
    if len(homes) > 1:
        steps.append(ir.Move(span, const(every, list_of(CARD)), BOX))
    for home in homes:
        zone = const(home, layout.holding(home).type)
        cards = tuple(card for card in every if layout.homes[card] == home)
        cards = cards[::-1] if zone.type.name == Order.ORDERED else cards
        steps.append(ir.Move(span, const(cards, list_of(CARD)), zone))
        if zone.type.name == Order.SHUFFLED:
            steps.append(ir.Shuffle(span, zone))
    return steps


def _reset(holding: Holding, first: object, span: Span) -> Stmt:
    value = const(first, holding.type)
    if holding.holder is None:
        return store(span, holding.address, value)
    holder = Local("", holding.holder)
    holders = const(tuple(range(holding.copies)), list_of(holding.holder))
    return ir.For(span, holder, holders, [ir.Store(span, slot_of(holding, holder), value)])
