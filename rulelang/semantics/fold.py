"""Build expressions, simplifying each as it is made.

Options, tables and the table size are constants, so most of a rule's generality folds away here.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from rulelang.runtime.types import BOOL, INT, NONE, Kind, Type, list_of
from rulelang.semantics.evaluate import FAULTS, Evaluator
from rulelang.semantics.ir import LOOPS, Expr, Function, Local

#: Folding is optional, so one expression gets little time.
_FOLD_FUEL = 20_000
_LEAST_FUEL = 20
_folder: ContextVar[Evaluator] = ContextVar("folder")
_INLINE_SIZE = 70
_MOST_COPIES = 8
_UNROLLED_SIZE = 100


def const(value: Any, type_: Type = INT) -> Expr:
    return Expr("const", type_, (), value)


TRUE = const(True, BOOL)
FALSE = const(False, BOOL)
NOTHING = const(None, NONE)


def read(local: Local) -> Expr:
    return Expr("local", local.type, (), local)


def load(address: int | Expr, type_: Type) -> Expr:
    return Expr("load", type_, (const(address) if isinstance(address, int) else address,))


def retyped(expr: Expr, type_: Type) -> Expr:
    return expr if expr.type == type_ else Expr(expr.op, type_, expr.args, expr.value)


def negated(test: Expr) -> Expr:
    return make("not", BOOL, test)


def all_of(*tests: Expr) -> Expr:
    result = TRUE
    for test in tests:
        result = make("and", BOOL, result, test)
    return result


def make(op: str, type_: Type, *args: Expr, value: Any = None) -> Expr:
    if op in _RULES and (simpler := _RULES[op](op, type_, args, value)) is not None:
        return retyped(simpler, type_)
    expr = Expr(op, type_, args, value)
    may_fold = op in LOOPS or op == "let" or all(arg.op == "const" for arg in args)
    if may_fold and not expr.free and not expr.reads:
        evaluator = _folder.get(None) or Evaluator(_FOLD_FUEL)
        spare, evaluator.fuel = max(0, evaluator.fuel - _FOLD_FUEL), min(evaluator.fuel, _FOLD_FUEL)
        evaluator.fuel = max(evaluator.fuel, _LEAST_FUEL)
        try:
            return const(evaluator.value(expr, {}), type_)
        except FAULTS:
            # It may be in a branch that is never taken. If it is taken, play reports it.
            pass
        finally:
            evaluator.fuel += spare
    return expr


@contextmanager
def folding() -> Iterator[None]:
    """Give the expressions made within one allowance of work to share."""
    token = _folder.set(Evaluator())
    try:
        yield
    finally:
        _folder.reset(token)


def bind(local: Local, bound: Expr, body: Expr) -> Expr:
    """`body`, with `local` standing for `bound`."""
    if local not in body.free:
        return body
    if bound.op in ("const", "local"):
        return substitute(body, {local: bound})
    return make("let", body.type, bound, body, value=local)


def call(function: Function, arguments: list[Expr]) -> Expr:
    body = function.body
    # A loop that reads no state is worth more as a call, whose results can be remembered.
    is_remembered = not body.reads and any(e.op in LOOPS for e in body.walk())
    if body.size > _INLINE_SIZE or (is_remembered and body.size > _INLINE_SIZE // 3):
        return make("call", body.type, *arguments, value=function)
    mapping: dict[Local, Expr] = {}
    lets = []
    for parameter, argument in zip(function.parameters, arguments, strict=True):
        if argument.op not in ("const", "local"):
            lets.append((Local(parameter.name, argument.type), argument))
            argument = read(lets[-1][0])
        mapping[parameter] = argument
    result = substitute(body, mapping)
    for local, argument in reversed(lets):
        result = bind(local, argument, result)
    return result


def substitute(expr: Expr, mapping: dict[Local, Expr]) -> Expr:
    """A copy with locals replaced, and with fresh locals for its own loops and lets."""
    op = expr.op
    if op == "local":
        return retyped(mapping[expr.value], expr.type) if expr.value in mapping else expr
    if not expr.args:
        return expr
    if op == "let" or op in LOOPS:
        source = substitute(expr.args[0], mapping)
        fresh = Local(expr.value.name, expr.value.type)
        is_simple = op == "let" and source.op in ("const", "local")
        inner = {**mapping, expr.value: source if is_simple else read(fresh)}
        rest = [substitute(arg, inner) for arg in expr.args[1:]]
        if op == "let":
            return bind(fresh, source, rest[0])
        return make(op, expr.type, source, *rest, value=fresh)
    return make(op, expr.type, *[substitute(arg, mapping) for arg in expr.args], value=expr.value)


Args = tuple[Expr, ...]


def _logic(op: str, type_: Type, args: Args, value: Any) -> Expr | None:
    left, right = args
    neutral = op == "and"
    if left.op == "const":
        return right if left.value == neutral else left
    return left if right.op == "const" and right.value == neutral else None


def _not(op: str, type_: Type, args: Args, value: Any) -> Expr | None:
    (test,) = args
    if test.op in ("eq", "ne"):
        return Expr("ne" if test.op == "eq" else "eq", BOOL, test.args)
    return test.args[0] if test.op == "not" else None


def _if(op: str, type_: Type, args: Args, value: Any) -> Expr | None:
    return (args[1] if args[0].value else args[2]) if args[0].op == "const" else None


def _add(op: str, type_: Type, args: Args, value: Any) -> Expr | None:
    left, right = args
    if right.op == "const" and right.value == 0 and not left.type.optional:
        return left
    if op == "add" and left.op == "const" and left.value == 0 and not right.type.optional:
        return right
    return None


def _inter(op: str, type_: Type, args: Args, value: Any) -> Expr | None:
    left, right = args
    if left.op == "const" and right.op != "const":
        return make("inter", type_, right, left)
    if right.op == "const" and right.value == 0:
        return right
    if right.op == "const" and left.op == "inter" and left.args[1].op == "const":
        return make("inter", type_, left.args[0], const(left.args[1].value & right.value, type_))
    return None


def _union(op: str, type_: Type, args: Args, value: Any) -> Expr | None:
    for one, other in (args, args[::-1]):
        if one.op == "const" and one.value == 0:
            return other
    return None


def _lookup(op: str, type_: Type, args: Args, value: Any) -> Expr | None:
    table, key = args
    if key.op == "lookup" and isinstance(key.args[0].value, tuple):
        try:
            fused = tuple([table.value[inner] for inner in key.args[0].value])
        except FAULTS:
            return None
        return Expr("lookup", type_, (const(fused, table.type), key.args[1]))
    return None


def _reduction(op: str, type_: Type, args: Args, value: Any) -> Expr | None:
    """Sum, count or search as a loop goes, instead of building its list first."""
    (items,) = args
    if items.op == "let":
        return bind(items.value, items.args[0], make(op, type_, items.args[1]))
    if items.op == "members":
        ops = {"len": "size", "nonempty": "nonempty", "gather": ""}
        if op in ops:
            return make(ops[op], type_, *items.args) if ops[op] else items.args[0]
    if items.op == "in_order" and op in ("len", "nonempty", "gather"):
        cards = load(items.args[0], Type(Kind.CARDS, "Card"))
        return make(op, type_, Expr("members", items.type, (cards,)))
    if items.op == "list" and op in ("merge", "gather") and len(items.args) <= 8:
        result = const(0, type_)
        for part in items.args:
            part = part if op == "merge" else make("single", type_, part)
            result = make("union", type_, result, part)
        return result
    if items.op == "list" and op in ("len", "total") and len(items.args) <= _MOST_COPIES:
        result = const(0)
        for part in items.args:
            result = make("add", INT, result, part if op == "total" else const(1))
        return result
    if items.op not in ("map", "flat"):
        return None
    source, test, body = items.args
    if items.op == "flat":
        if op not in ("len", "total", "nonempty", "merge"):
            return None
        body = make(op, type_, body)
        test = all_of(test, body) if op == "nonempty" else test
    elif op == "len":
        body = const(1)
    elif op == "gather":
        return None
    loop = {"len": "sum", "total": "sum", "nonempty": "any", "first": "find", "merge": "merged"}[op]
    return make(loop, type_, source, test, TRUE if loop == "any" else body, value=items.value)


def _unrolled(op: str, type_: Type, args: Args, local: Local) -> Expr | None:
    """A short loop over a few known items, written out so that each is a constant."""
    source, test, body = args
    if source.op == "list":
        items = source.args
        if any(item.op not in ("const", "local") for item in items) and len(items) > 1:
            return None
    elif source.op == "const" and type(source.value) is tuple and len(source.value) <= _MOST_COPIES:
        items = tuple(const(item, local.type) for item in source.value)
    else:
        return None
    is_unfiltered = test.op == "const" and test.value
    if not (op in ("any", "sum", "merged") or (op == "map" and is_unfiltered)):
        return None
    if len(items) > 1 and len(items) * (test.size + body.size) > _UNROLLED_SIZE:
        return None
    if op == "map":
        return make("list", type_, *[_with(local, item, body) for item in items])
    result = FALSE if op == "any" else const(0, type_)
    for item in items:
        part = test if op == "any" else make("if", type_, test, body, const(0, type_))
        joining = {"any": "or", "sum": "add", "merged": "union"}[op]
        result = make(joining, type_, result, _with(local, item, part))
    return result


def _with(local: Local, item: Expr, body: Expr) -> Expr:
    if item.op in ("const", "local"):
        return substitute(body, {local: item})
    return bind(local, item, body)


def _loop(op: str, type_: Type, args: Args, value: Any) -> Expr | None:
    source, test, body = args
    is_identity = body.op == "local" and body.value is value
    if test.op == "const" and test.value and (op == "keep" or (op == "map" and is_identity)):
        return source
    if source.op == "let":
        inner_loop = make(op, type_, source.args[1], test, body, value=value)
        return bind(source.value, source.args[0], inner_loop)
    if source.op == "map" and source.args[2].op == "local" and source.args[2].value is source.value:
        # A loop over a filter is one loop with both tests.
        earlier = substitute(source.args[1], {source.value: read(value)})
        return make(op, type_, source.args[0], all_of(earlier, test), body, value=value)
    if (unrolled := _unrolled(op, type_, args, value)) is not None:
        return unrolled
    if source.op == "members" and (op == "any" or test.op != "const"):
        # Filter cards as a set, where the code generator can often do without a loop.
        cards = source.args[0]
        inner = Local(value.name, value.type)
        test = substitute(test, {value: read(inner)})
        kept = make("keep", cards.type, cards, test, TRUE, value=inner)
        if op == "any":
            return make("nonempty", BOOL, kept)
        members = make("members", list_of(value.type), kept)
        return make(op, type_, members, TRUE, body, value=value)
    if source.op == "members" and op == "sum" and body.op == "const" and test.value:
        size = make("size", INT, source.args[0])
        return size if body.value == 1 else make("mul", INT, size, body)
    return None


_RULES = {
    "and": _logic,
    "or": _logic,
    "not": _not,
    "if": _if,
    "add": _add,
    "sub": _add,
    "inter": _inter,
    "union": _union,
    "lookup": _lookup,
    **dict.fromkeys(["len", "total", "nonempty", "first", "merge", "gather"], _reduction),
    **dict.fromkeys(sorted(LOOPS), _loop),
}
