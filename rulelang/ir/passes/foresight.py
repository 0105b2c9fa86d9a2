"""Test, ahead of an action's loops, that some value of a later parameter can pass its guard."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from rulelang.ir.build import any_of, const, substitute
from rulelang.ir.nodes import ActionRule, Const, Guard, Program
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
