"""Who is in the game, which way the turn passes, and when a round is over."""

from __future__ import annotations

from rulelang.check import typed
from rulelang.check.hooks import recalling
from rulelang.check.seats import following
from rulelang.check.typed import Kept
from rulelang.errors import Span
from rulelang.ir import build
from rulelang.ir import nodes as ir
from rulelang.ir import operations as op
from rulelang.ir.build import all_of, binary, const, load, negated, read, unary
from rulelang.ir.nodes import Expr, Local, LoopKind, Stmt
from rulelang.lower.expressions import Expressions
from rulelang.lower.hooks import Hooks
from rulelang.lower.steps import nonempty, plus_one, store, tell, when
from rulelang.runtime import layout as at
from rulelang.runtime.types import BOOL, INT, PLAYER, list_of, optional

_SEATS = list_of(PLAYER)
_NOBODY = const((), _SEATS)


def _is_among(seat: Expr, seats: Expr) -> Expr:
    return binary(op.CONTAINS, BOOL, seat, seats)


def _in_seat_order(lower: Expressions, some: Expr, others: Expr) -> Expr:
    seat = Local("", PLAYER)
    is_in = _is_among(read(seat), binary(op.CONCAT, _SEATS, some, others))
    return build.loop(LoopKind.MAP, _SEATS, seat, lower.seats, is_in, read(seat))


def _set(lower: Expressions, kept: Kept, value: Expr, span: Span) -> Stmt:
    return ir.Store(span, lower.slot(lower.model.kept[kept]), value)


def eliminate(lower: Expressions, line: typed.Eliminate, span: Span) -> list[Stmt]:
    if Kept.SITTING_OUT not in lower.model.kept:
        return _put_out(lower.value(line.who), span)
    seat, resting = Local("", PLAYER), lower.value(lower.model.kept[Kept.SITTING_OUT])
    value, one = lower.value(line.who), build.list_of(_SEATS, [read(seat)])
    if line.is_for_this_round:
        # One who is out for good stays so.
        steps = [_set(lower, Kept.SITTING_OUT, _in_seat_order(lower, resting, one), span)]
        is_in = _is_among(read(seat), lower.in_play)
        steps = when(span, is_in, steps + _put_out(read(seat), span))
    else:
        steps = [_set(lower, Kept.SITTING_OUT, binary(op.WITHOUT, _SEATS, resting, one), span)]
        steps += _put_out(read(seat), span)
    return [ir.Assign(span, seat, value), *steps]


def _put_out(who: Expr, span: Span) -> list[Stmt]:
    seat = Local("", PLAYER)
    left = binary(op.WITHOUT, _SEATS, load(at.IN_PLAY, _SEATS), build.list_of(_SEATS, [read(seat)]))
    telling = tell(span, "out", read(seat), " is out")
    return [ir.Assign(span, seat, who), store(span, at.IN_PLAY, left), telling]


def restore(lower: Expressions, seats: Expr, span: Span) -> list[Stmt]:
    """Bring those of some players who are out back in."""
    if not lower.model.eliminates:
        return []
    seat = Local("", PLAYER)
    one = build.list_of(_SEATS, [read(seat)])
    back = [store(span, at.IN_PLAY, _in_seat_order(lower, lower.in_play, one))]
    if resting := lower.model.kept.get(Kept.SITTING_OUT):
        left = binary(op.WITHOUT, _SEATS, lower.value(resting), one)
        back.append(_set(lower, Kept.SITTING_OUT, left, span))
    back.append(tell(span, "say", read(seat), " is back in"))
    is_out = negated(_is_among(read(seat), lower.in_play))
    return [ir.For(span, seat, seats, when(span, is_out, back))]


def after(lower: Expressions, who: typed.Expr) -> Expr:
    """Whose turn comes after this player's."""
    if is_reversed := lower.model.kept.get(Kept.REVERSED):
        return lower.value(following(who, is_reversed))
    return lower.binary(op.LEFT_OF, PLAYER, lower.in_play, lower.value(who))


def first_from(lower: Expressions, who: typed.Expr) -> Expr:
    """This player; or if they are out, the one to whom the turn passes from them."""
    seat, in_play = lower.value(who), lower.in_play
    if isinstance(in_play, ir.Const):
        return seat
    if Kept.REVERSED in lower.model.kept:
        return build.choice(PLAYER, _is_among(seat, in_play), seat, after(lower, who))
    earlier = binary(op.SUB, INT, unary(op.ORDINAL, INT, seat), const(1))
    return binary(op.LEFT_OF, PLAYER, in_play, unary(op.AT_ORDINAL, PLAYER, earlier))


def count_round(lower: Expressions, span: Span) -> list[Stmt]:
    if (rounds := lower.model.kept.get(Kept.ROUNDS)) is None:
        return []
    return [_set(lower, Kept.ROUNDS, plus_one(lower.value(rounds)), span)]


def end_sitting_out(lower: Expressions, span: Span) -> list[Stmt]:
    resting = lower.model.kept.get(Kept.SITTING_OUT)
    return restore(lower, lower.value(resting), span) if resting else []


def answer_resignations(lower: Expressions, hooks: Hooks, span: Span) -> list[Stmt]:
    """Rules run for a resignation between turns or rounds, when nothing is left half done."""
    if lower.model.resigning is None:
        return []
    (me, fires), kept = lower.model.resigning, lower.model.kept[Kept.ANSWERED]
    lower.layout.answered_at = lower.places.holding(kept.declaration).address
    seat, answered = lower.declare(me), lower.value(kept)
    due = binary(op.WITHOUT, _SEATS, load(at.RESIGNED, _SEATS), answered)
    noted = binary(op.CONCAT, _SEATS, answered, build.list_of(_SEATS, [read(seat)]))
    steps = hooks.fire((*recalling(fires), *fires))
    return [ir.For(span, seat, due, [*steps, _set(lower, Kept.ANSWERED, noted, span)])]


def closing_turn(lower: Expressions, seat: Expr, hooks: list[Stmt], span: Span) -> list[Stmt]:
    """What follows a turn. Without a `round:`, a round ends once all who are in have had one."""
    if (have_played := lower.model.kept.get(Kept.HAVE_PLAYED)) is None:
        return hooks
    played, is_last = Local("", _SEATS), Local("", BOOL)
    waiting = binary(op.WITHOUT, _SEATS, lower.in_play, read(played))
    goes_again = binary(op.EQ, BOOL, load(at.NEXT, optional(PLAYER)), seat)
    so_far = _in_seat_order(lower, lower.value(have_played), build.list_of(_SEATS, [seat]))
    return [
        ir.Assign(span, played, so_far),
        ir.Assign(span, is_last, all_of(negated(nonempty(waiting)), negated(goes_again))),
        _set(
            lower,
            Kept.HAVE_PLAYED,
            build.choice(_SEATS, read(is_last), _NOBODY, read(played)),
            span,
        ),
        *when(span, read(is_last), count_round(lower, span)),
        *hooks,
        *when(span, read(is_last), end_sitting_out(lower, span)),
    ]
