"""The verifier finds bad IR that is planted for it."""

import re

import pytest

from rulelang.ir import nodes as ir
from rulelang.ir import operations as ops
from rulelang.ir.build import NOTHING, TRUE, address, const, load, read
from rulelang.ir.verify import BadIR, verify
from rulelang.runtime.actions import ActionKind, DecisionKind
from rulelang.runtime.layout import ACTIVE, NEXT, TURNS
from rulelang.runtime.types import BOOL, CARD, CARDS, INT, PLAYER, ZONE, list_of, optional
from tests.ir.handmade import PILE, SPAN, program_of

N, SEAT = ir.Local("n", INT), ir.Local("seat", PLAYER)
ONE, ME, ZONE_ = const(1), load(ACTIVE, PLAYER), const(PILE, ZONE)
MAYBE = load(NEXT, optional(INT))
MAYBES = load(NEXT, list_of(optional(INT)))
NUMBERS = const((1, 2), list_of(INT))
DOUBLE = ir.Function("double", [N], ir.Binary(INT, ops.ADD, read(N), read(N)), SPAN)


def said(expr):
    return ir.Tell(SPAN, "say", (expr,))


def decided(guard=TRUE, source=NUMBERS):
    choice = ir.Choice(N, source, False, [], SPAN)
    kind = ActionKind("pick", (), SPAN)
    rule = ir.ActionRule(kind, [ir.Guard("", guard, SPAN)], [choice], [said(read(N))])
    return {"d": ir.Decision(DecisionKind("d", (), (kind,), SPAN), [SEAT], [rule])}


def verified(*statements, **parts):
    parts = {"routines": {"p": ir.Routine([N], [], SPAN)}, "decisions": decided(), **parts}
    verify(program_of(*statements, **parts))


@pytest.mark.parametrize(
    ("expr", "message"),
    [
        (ir.Binary(INT, ops.ADD, ME, ONE), "player is not int"),
        (ir.Binary(INT, ops.ADD, MAYBE, ONE), "int? is used without NEED"),
        (ir.Unary(INT, ops.TOTAL, MAYBES), "list[int?] is not"),
        (ir.Binary(BOOL, ops.LT, MAYBES, NUMBERS), "list[int?] is not"),
        (ir.Binary(BOOL, ops.ADD, ONE, ONE), "the result is not bool"),
        (ir.Unary(PLAYER, ops.OWNER, ZONE_), "a result that may be none is held as player"),
        (ir.Unary(INT, ops.FIRST, MAYBES), "int? is held as int"),
        (ir.Unary(PLAYER, ops.NEED, MAYBE), "int is held as player"),
        (ir.Load(INT, const(TURNS)), "int is not address"),
        (ir.Lookup(INT, (1, 2), ONE), "int is not player or row"),
        (ir.Const(INT, None), "none is held as int"),
        (ir.If(INT, TRUE, ONE, NOTHING), "unknown? is held as int"),
        (ir.And(BOOL, TRUE, ONE), "int is not bool"),
        (ir.ListOf(list_of(INT), (ME,)), "list[player] is held as list[int]"),
        (read(N), "the local 'n' may have no value"),
        (ir.Let(INT, N, read(N), read(N)), "the local 'n' is used in its own making"),
        (ir.Loop(INT, ir.LoopKind.SUM, SEAT, NUMBERS, TRUE, ONE), "int is held as player"),
        (ir.Loop(INT, ir.LoopKind.SUM, N, NUMBERS, TRUE, MAYBE), "int? is used without NEED"),
        (ir.Call(INT, DOUBLE, ()), "0 arguments are given for 1 parameters"),
        (ir.Call(INT, ir.Function("f", [], read(N), SPAN), ()), "the local 'n' may have no"),
    ],
)
def test_a_bad_expression_is_found(expr, message):
    with pytest.raises(BadIR, match=re.escape(message)):
        verified(said(expr))


@pytest.mark.parametrize(
    ("stmt", "message"),
    [
        (ir.Assign(SPAN, N, MAYBE), "int? is held as int"),
        (ir.Store(SPAN, const(TURNS), ONE), "int is not address"),
        (ir.While(SPAN, ONE, []), "int is not bool"),
        (ir.For(SPAN, ir.Local("", CARD), const(3, CARDS), []), "is not list"),
        (ir.Run(SPAN, "q"), "there is no routine 'q'"),
        (ir.Run(SPAN, "p", (ME,)), "player is held as int"),
        (ir.Ask(SPAN, "e", ME, ()), "there is no decision 'e'"),
        (ir.Ask(SPAN, "d", ME, (ONE,)), "2 arguments are given for 1 parameters"),
        (ir.Move(SPAN, const(0, CARD), address(PILE)), "address is not zone or group"),
        (ir.Result(SPAN, "over", NUMBERS, NUMBERS), "list[int] is not"),
    ],
)
def test_a_bad_statement_is_found(stmt, message):
    with pytest.raises(BadIR, match=re.escape(message)):
        verified(stmt)


def test_a_local_has_a_value_only_if_every_way_there_gives_it_one():
    binding, use = ir.Assign(SPAN, N, ONE), said(read(N))

    verified(ir.Branch(SPAN, TRUE, [binding], [binding]), use)
    verified(ir.Branch(SPAN, TRUE, [binding], [ir.Return(SPAN)]), use)
    for sometimes in ir.Branch(SPAN, TRUE, [binding], []), ir.While(SPAN, TRUE, [binding]):
        with pytest.raises(BadIR, match="the local 'n' may have no value"):
            verified(sometimes, use)


def test_a_guard_cannot_use_a_choice_that_comes_after_it():
    with pytest.raises(BadIR, match="the local 'n' may have no value"):
        verified(decisions=decided(guard=ir.Binary(BOOL, ops.EQ, read(N), ONE)))


def test_a_choice_is_from_items_of_its_own_type():
    with pytest.raises(BadIR, match="player is held as int"):
        verified(decisions=decided(source=const((0, 1), list_of(PLAYER))))


def test_the_fault_is_shown_with_its_rule():
    with pytest.raises(BadIR) as caught:
        verified(said(ir.Unary(INT, ops.ABS, MAYBE)))

    assert str(caught.value) == "in the IR of 'a rule', int? is used without NEED: load(address:7)"
