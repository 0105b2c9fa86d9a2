"""What cards do by themselves, as one routine for each name of an effect."""

from __future__ import annotations

from typing import Any, NamedTuple

from rulelang.check import typed
from rulelang.check.model import CardEffect
from rulelang.errors import Span
from rulelang.ir import nodes as ir
from rulelang.ir import operations as op
from rulelang.ir.build import binary, const, lookup, read, retyped
from rulelang.ir.nodes import Expr, Local, Stmt
from rulelang.lower.expressions import Expressions
from rulelang.lower.steps import Lines, when
from rulelang.runtime.types import BOOL, CARD, CARDS, PLAYER
from rulelang.runtime.values import Field, cards_in, merge


class _Case(NamedTuple):
    """The set of cards that have one effect, and the statement that runs it."""

    cards: int
    run: Stmt


def play(
    lower: Expressions, program: ir.Program, lines: Lines, line: typed.PlayCard, span: Span
) -> list[Stmt]:
    key, arguments = f"when {line.effect}", lower.all((line.me, line.card))
    if key not in program.routines:
        # The routine is there before its body is, since an effect may play another card.
        me, card = Local("me", PLAYER), Local("card", CARD)
        routine = program.routines[key] = ir.Routine([me, card], [], span)
        cases = [
            _case(lower, program, lines, effect, read(me), read(card))
            for effect in lower.model.card_effects
            if effect.node.name.text == line.effect
        ]
        if cases:
            routine.body += when(span, _is_among(read(card), cases), _pick(span, read(card), cases))
    return [ir.Run(span, key, arguments)]


def _pick(span: Span, card: Expr, cases: list[_Case]) -> list[Stmt]:
    """Find a card's own case by halving, so that a deck of many effects plays as fast as any."""
    if len(cases) == 1:
        return [cases[0].run]
    first, rest = cases[: len(cases) // 2], cases[len(cases) // 2 :]
    return when(span, _is_among(card, first), _pick(span, card, first), _pick(span, card, rest))


def _is_among(card: Expr, cases: list[_Case]) -> Expr:
    return binary(op.HAS, BOOL, card, const(merge([case.cards for case in cases]), CARDS))


def _case(
    lower: Expressions, program: ir.Program, lines: Lines, effect: CardEffect, me: Expr, card: Expr
) -> _Case:
    """An effect is one routine for all the cards of its line, which look up their `for` values."""
    span, made = effect.node.span, lower.cards.made_by(effect.line)
    own_me, own_card, *loops = lower.declare_all(effect.parameters)
    body = lines(effect.body)
    used = {v for each in ir.expressions_in(body) for v in each.free}
    copies = {name: lower.cards.called(name, span) for name in made}
    parameters, arguments = [own_me, own_card], [me, retyped(card, own_card.type)]
    for index, local in enumerate(loops):
        if local not in used:
            continue
        table: dict[int, Any] = {}
        for name, passes in made.items():
            value, *others = {each[index] for each in passes}
            if others:
                raise effect.node.name.fault(
                    f"the copies of \"{name}\" differ in '{local.name}', which this uses; "
                    f"put {{{local.name}}} in their name"
                )
            table |= dict.fromkeys(cards_in(copies[name]), value)
        parameters.append(local)
        arguments.append(lookup(local.type, Field(local.name, table), card))
    key = f"when {effect.node.name.text} {len(program.routines)}"
    program.routines[key] = ir.Routine(parameters, body, span)
    return _Case(merge(list(copies.values())), ir.Run(span, key, tuple(arguments)))
