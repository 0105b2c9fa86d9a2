"""Each operation does what its table says, in the evaluator and in generated code alike."""

import itertools

import pytest

import rulelang
from rulelang.codegen import expressions
from rulelang.ir import nodes as ir
from rulelang.ir import operations as ops
from rulelang.ir.build import TRUE, const, load, read
from rulelang.ir.evaluate import Evaluator
from rulelang.ir.operations import Failure
from rulelang.runtime.layout import BOX, IN_PLAY, TURNS
from rulelang.runtime.types import (
    ADDRESS,
    BOOL,
    CARD,
    CARDS,
    INT,
    PLAYER,
    TEXT,
    ZONE,
    Kind,
    Type,
    list_of,
    optional,
)
from rulelang.runtime.values import NONE_USED, Fault, ranked
from tests.codegen.reference import PURE, Failed, Reference
from tests.ir.handmade import PILE, compiled, interpreted, program_of

NUMBERS = list_of(INT)
CELL = Type(Kind.ROW, "Cell")
#: A sort takes the first of these that it admits.
SAMPLES = {
    optional(INT): [None, 0, 2],
    INT: [-7, 0, 1, 2, 10**16],
    BOOL: [False, True],
    TEXT: ["", ", "],
    NUMBERS: [(), (2,), (2, 0, 2)],
    list_of(TEXT): [(), ("a", "b")],
    list_of(PLAYER): [(), (1,), (0, 1)],
    list_of(CARD): [(), (2, 0)],
    list_of(CARDS): [(), (0b011, 0b110)],
    PLAYER: [0, 1],
    CARD: [0, 2],
    CARDS: [0, 0b101, 0b110],
    CELL: [0, 4, 11],
    optional(CELL): [],
    list_of(CELL): [],
    list_of(NUMBERS): [],
    ZONE: [PILE],
    ADDRESS: [BOX, PILE + 2],
}
FAILED = "failed"


def type_for(sort):
    def admits(sort, type_):
        is_item_fine = not (type_.of and sort.item) or admits(sort.item, type_.item)
        return type_.kind in sort.kinds and sort.may_be_none >= type_.optional and is_item_fine

    return next(type_ for type_ in SAMPLES if admits(sort, type_))


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except (Fault, Failed, rulelang.PlayError):
        return FAILED


def applied(op):
    """The operation on new locals, and the values to try for them."""
    given = [ir.Local("", type_for(sort)) for sort in op.takes]
    node = ir.Unary if isinstance(op, ops.UnaryOp) else ir.Binary
    cases = itertools.product(*(SAMPLES[local.type] for local in given))
    if op is ops.SHORT:
        cases = [*cases, [(0,) * 10_001]]
    if op is ops.JOINED:
        cases = [*cases, [("a" * 1_000,) * 2, "-"]]
    if op is ops.SMALL:
        given = [ir.Local("", list_of(NUMBERS))]
        return (
            given,
            node(given[0].type, op, read(*given)),
            [[((0,) * 9_999,) * n] for n in (200, 201)],
        )
    if op is ops.ALL_BOUNDED:
        cases = [*cases, [10**15], [10**15 + 1], [((1, None), (0, -(10**16)))], [(1, 10**16)]]
    if op is ops.TOP_CARDS:
        cases = [*cases, (BOX, 1)]
    if op in (ops.SUBSETS, ops.SETS_OF):
        cases = [*cases, *itertools.product([(0, 1, 2, 3, 4), tuple(range(14))], [None, -1, 3, 13])]
    if op in (ops.SHIFTED, ops.RAY):
        moves = itertools.product([3], [4], range(-2, 3), range(-2, 3))
        cases = itertools.product(moves, SAMPLES[CELL])
    if op is ops.LINES:
        cases = itertools.product([(1, 1), (1, 4), (4, 1), (2, 5), (4, 3)], [0, 1, 2, 3, 5, 10**15])
    if op is ops.NTH:
        cases = [(items, n) for items, n in cases if 0 <= n < len(items)]
    if op is ops.ARRANGED:
        cases = [(items, keys) for items, keys in cases if len(items) == len(keys)]
    return given, node(type_for(op.gives), op, *map(read, given)), list(cases)


def is_small(value):
    """The interpreter leaves huge numbers and long lists to Python."""
    if type(value) is tuple:
        return len(value) < 1000 and all(map(is_small, value))
    return type(value) is not int or abs(value) < 2**62


def assert_all_agree(given, expr, cases, failure):
    generated, reference = compiled(given, expr), Reference(program_of(ir.Finish(None)), 0)
    results, has_value = [], interpreted(given, expr)
    for case in cases:
        env = dict(zip(given, case, strict=True))
        results.append(outcome(reference.value, expr, env))
        assert outcome(generated, *case) == results[-1], case
        assert expr.reads or outcome(Evaluator().value, expr, env) == results[-1], case
        if has_value and results[-1] == FAILED:
            assert has_value(None, *case) is None, case
        elif has_value and is_small((results[-1], case)):
            assert has_value(results[-1], *case), case
    assert (FAILED in results) == (failure is not Failure.NEVER)


@pytest.mark.parametrize("op", [op for op in ops.ALL if op is not ops.RANKED], ids=lambda o: o.name)
def test_every_operation_is_in_every_back_end(op):
    assert (op in PURE) != op.reads
    assert_all_agree(*applied(op), op.failure)


def test_an_operation_that_a_back_end_lacks_is_noticed(monkeypatch):
    monkeypatch.delitem(expressions.TEMPLATES, ops.ZONE_OF)

    with pytest.raises(NameError, match="zone_of"):
        test_every_operation_is_in_every_back_end(ops.ZONE_OF)


@pytest.mark.parametrize("kind", ir.LoopKind)
def test_every_kind_of_loop_is_in_every_back_end(kind):
    source, test, body = (ir.Local("", type_for(sort)) for sort in kind.takes)
    each = ir.Local("", CARD if source.type == CARDS else INT)
    value = TRUE if body.type == BOOL else read(each if body.type.kind is Kind.INT else body)
    passes = ir.Or(BOOL, read(test), ir.Binary(BOOL, ops.EQ, read(each), const(2, each.type)))
    loop = ir.Loop(type_for(kind.gives), kind, each, read(source), passes, value)
    bodies = SAMPLES[body.type] + ([(0,) * 4000] if body.type == NUMBERS else [])
    cases = itertools.product(SAMPLES[source.type], SAMPLES[BOOL], bodies)

    assert_all_agree([source, test, body], loop, cases, kind.failure)


def test_none_in_a_key_fails_only_when_it_settles_the_order():
    keys = [ir.Local("", list_of(optional(INT))) for _ in range(2)]
    left, right = (ir.Unary(NUMBERS, ops.RANKED, read(key)) for key in keys)
    expr = ir.Binary(BOOL, ops.LT, left, right)
    lists = [(1, None), (2, None), (1, 5), (None,)]
    is_less = compiled(keys, expr)

    assert_all_agree(keys, expr, itertools.product(lists, lists), ops.RANKED.failure)
    assert is_less((1, None), (2, None)) and not is_less((1, None), (1, None))
    with pytest.raises(rulelang.PlayError, match=NONE_USED):
        is_less((1, None), (1, 5))


def test_a_key_goes_through_a_repeated_list_once():
    one, other = ranked(((None, 1),) * 2)

    assert one is other


@pytest.mark.parametrize("op", [ops.DIV, ops.MOD])
def test_a_zero_divisor_is_a_fault_of_the_rule(op):
    number = ir.Local("", INT)
    expr = ir.Binary(INT, op, read(number), const(0))

    with pytest.raises(rulelang.PlayError, match="this divides by zero"):
        compiled([number], expr)(1)
    with pytest.raises(Fault, match="this divides by zero"):
        Evaluator().value(expr, {number: 1})


def test_an_error_of_pythons_own_is_not_blamed_on_the_rule():
    number = ir.Local("", INT)

    with pytest.raises(TypeError):
        compiled([number], ir.Binary(INT, ops.ADD, read(number), const(1)))(None)


def test_only_the_given_slots_can_be_read_before_play():
    evaluator = Evaluator(slots={IN_PLAY: (0, 1)})

    assert evaluator.value(load(IN_PLAY, list_of(PLAYER)), {}) == (0, 1)
    with pytest.raises(Fault, match="must be known before play"):
        evaluator.value(load(TURNS, INT), {})
