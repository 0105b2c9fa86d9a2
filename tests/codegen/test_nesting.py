"""The writer counts nesting, and refuses just what CPython would."""

import pytest

import rulelang
from rulelang.ir import nodes as ir
from rulelang.ir import operations as ops
from rulelang.ir.build import address, const, load, read
from rulelang.runtime.layout import TURNS
from rulelang.runtime.types import BOOL, CARD, CARDS, INT, list_of
from tests.ir.handmade import SPAN, compiled, machine_of, program_of

IS_EARLY = ir.Binary(BOOL, ops.EQ, load(TURNS, INT), const(0))


def in_a_loop(block):
    return ir.For(SPAN, ir.Local("", INT), const((1,), list_of(INT)), block)


def in_a_branch(block):
    return ir.Branch(SPAN, IS_EARLY, block, [])


def nested(wrap, depth):
    stmt = ir.Store(SPAN, address(TURNS), const(7))
    for _ in range(depth):
        stmt = wrap([stmt])
    return machine_of(program_of(stmt))


@pytest.mark.parametrize(("wrap", "deepest"), [(in_a_loop, 20), (in_a_branch, 98)])
def test_blocks_nest_as_deep_as_cpython_allows(wrap, deepest):
    assert nested(wrap, deepest).begin(0)[TURNS] == 7
    with pytest.raises(rulelang.RulesError, match="nested too deeply"):
        nested(wrap, deepest + 1)


def test_a_long_chain_of_tests_does_not_nest_its_brackets():
    card, cards = ir.Local("", CARD), ir.Local("", CARDS)
    test = one = ir.Binary(BOOL, ops.HAS, read(card), const(0b011, CARDS))
    whether = IS_EARLY
    for _ in range(205):
        test, whether = ir.And(BOOL, test, one), ir.And(BOOL, whether, IS_EARLY)
    test = ir.And(BOOL, test, IS_EARLY)
    kept = ir.Loop(CARDS, ir.LoopKind.KEEP, card, read(cards), test, const(True, BOOL))

    assert compiled([cards], ir.If(CARDS, whether, kept, read(cards)))(0b110) == 0b010
