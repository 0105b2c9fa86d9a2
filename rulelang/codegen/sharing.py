"""Find the parts of a decision's guards that can be worked out once, ahead of their loops."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator

from rulelang.semantics.fold import all_of, const, negated, read, substitute
from rulelang.semantics.ir import LOOPS, ActionRule, Choice, Decision, Expr, Guard, Local

_NEVER_FAIL = frozenset(
    """const local load add sub eq ne lt le not and or if let union inter minus size has single
    members nonempty len contains where lookup list map merged sum any keep""".split()
)
_CHEAP = 9
_FEW_VALUES = 4


def is_safe(expr: Expr) -> bool:
    """Whether an expression cannot fail, so that working it out early changes nothing."""
    for part in expr.walk():
        if part.op not in _NEVER_FAIL:
            return False
        if part.op == "lookup" and not isinstance(part.args[0].value, tuple):
            return False
        if part.op not in ("eq", "ne", "let", "if") and any(a.type.optional for a in part.args):
            return False
    return True


def shape_of(expr: Expr, bound: tuple[Local, ...] = ()) -> Hashable:
    """Equal for expressions that differ only in the locals that they bind."""
    if expr.op == "local":
        return bound.index(expr.value) if expr.value in bound else expr.value
    if expr.op == "const":
        is_plain = expr.value is None or isinstance(expr.value, int | str)
        return type(expr.value).__name__, expr.value if is_plain else id(expr.value)
    if expr.op == "let" or expr.op in LOOPS:
        bound = (*bound, expr.value)
    return (
        expr.op,
        expr.value if expr.op == "call" else None,
        *[shape_of(arg, bound) for arg in expr.args],
    )


def _rewritten(expr: Expr, swap: Callable[[Expr], Expr | None]) -> Expr:
    """The expression with each outermost part replaced for which `swap` has something."""
    if not expr.reads and not expr.free:
        return expr
    if (other := swap(expr)) is not None:
        return other
    return Expr(expr.op, expr.type, tuple([_rewritten(a, swap) for a in expr.args]), expr.value)


def _rewritten_guards(guards: list[Guard], swap: Callable[[Expr], Expr | None]) -> list[Guard]:
    return [guard._replace(test=_rewritten(guard.test, swap)) for guard in guards]


def shared(decision: Decision) -> tuple[dict[Local, Expr], list[ActionRule]]:
    """The cheap readings of the state that several guards make, and the rules that use them."""
    known = frozenset(decision.parameters)
    shapes: dict[Expr, Hashable] = {}
    uses: Counter[Hashable] = Counter()

    def count(expr: Expr) -> None:
        if expr.reads:
            if expr.op in ("load", "merged") and expr.size <= _CHEAP and expr.free <= known:
                uses[shapes.setdefault(expr, shape_of(expr))] += 1
            for arg in expr.args:
                count(arg)

    for rule in decision.actions:
        for guard in (*rule.guards, *(guard for c in rule.choices for guard in c.guards)):
            count(guard.test)
        for choice in rule.choices:
            count(choice.source)
    locals_: dict[Hashable, Local] = {}
    values: dict[Local, Expr] = {}

    def swap(expr: Expr) -> Expr | None:
        shape = shapes.get(expr)
        if uses[shape] < 2 or not is_safe(expr):
            return None
        if shape not in locals_:
            value = Expr(
                expr.op, expr.type, tuple(_rewritten(a, swap) for a in expr.args), expr.value
            )
            values[locals_.setdefault(shape, Local("", expr.type))] = value
        return read(locals_[shape])

    def rewritten(choice: Choice) -> Choice:
        guards = _rewritten_guards(choice.guards, swap)
        return choice._replace(source=_rewritten(choice.source, swap), guards=guards)

    rules = [
        rule._replace(
            guards=_rewritten_guards(rule.guards, swap), choices=list(map(rewritten, rule.choices))
        )
        for rule in decision.actions
    ]
    return values, rules


def foreseen(rule: ActionRule) -> Iterator[Guard]:
    """Tests to make before an action's loops: that some value of a later parameter can pass."""
    for index, choice in enumerate(rule.choices[1:], 1):
        values = choice.source.value if choice.source.op == "const" else None
        if type(values) is not tuple or not 0 < len(values) <= _FEW_VALUES:
            continue
        earlier = {other.local for other in rule.choices[:index]}
        for guard in choice.guards:
            test = guard.test
            if test.size <= _CHEAP and not test.free & earlier and is_safe(test):
                cases = [
                    substitute(test, {choice.local: const(value, choice.local.type)})
                    for value in values
                ]
                yield guard._replace(test=negated(all_of(*map(negated, cases))))


def inputs_of(choice: Choice) -> tuple[dict[Local, Expr], list[Guard]] | None:
    """All that a parameter's guards read of the state, and the guards in terms of that.

    None unless each reading is the same for all of the parameter's values, and can be made
    before the first of them is tried.
    """
    inputs: dict[Local, Expr] = {}
    bound = {
        e.value for g in choice.guards for e in g.test.walk() if e.op in LOOPS or e.op == "let"
    }
    first = choice.guards[0].test if choice.guards else None
    unconditional = first.args if first and first.op in ("eq", "ne", "lt", "le", "contains") else ()

    def swap(expr: Expr) -> Expr | None:
        if expr.op == "local" or choice.local in expr.free or expr.free & bound:
            return None
        if expr not in unconditional and not is_safe(expr):
            return None
        inputs[local := Local("", expr.type)] = expr
        return read(local)

    guards = _rewritten_guards(choice.guards, swap)
    return None if any(guard.test.reads for guard in guards) else (inputs, guards)
