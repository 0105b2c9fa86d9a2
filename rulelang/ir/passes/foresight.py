"""Test, ahead of an action's loops, that some value of a later parameter can pass its guard."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from rulelang.ir import operations as ops
from rulelang.ir.build import any_of, const, substitute
from rulelang.ir.nodes import ActionRule, Binary, Const, Expr, Guard, Program
from rulelang.ir.reuse import is_safe

_CHEAP = 9
_FEW_VALUES = 4


def with_foresight(program: Program) -> Program:
    def changed(rule: ActionRule) -> ActionRule:
        return attrs.evolve(rule, foreseen=list(_foreseen(rule)))

    decisions = {
        key: attrs.evolve(decision, actions=list(map(changed, decision.actions)))
        for key, decision in program.decisions.items()
    }
    return attrs.evolve(program, decisions=decisions)


def _foreseen(rule: ActionRule) -> Iterator[Guard]:
    for index, choice in enumerate(rule.choices[1:], 1):
        values = choice.source.value if isinstance(choice.source, Const) else None
        if type(values) is not tuple or not 0 < len(values) <= _FEW_VALUES:
            continue
        local, earlier = choice.local, {other.local for other in rule.choices[:index]}
        for guard in choice.guards:
            test = guard.test
            if test.size <= _CHEAP and not test.free & earlier and is_safe(test):
                cases = [substitute(test, {local: const(value, local.type)}) for value in values]
                yield attrs.evolve(guard, test=any_of(*cases))


def cheap_source(rule: ActionRule) -> Expr | None:
    """The cards of the first parameter, if it is worth seeing first whether there are any."""
    source = rule.choices[0].source if rule.choices else None
    is_cheap = isinstance(source, Binary) and source.op is ops.INTER and source.size < _CHEAP
    return source if source and is_cheap and is_safe(source) else None
