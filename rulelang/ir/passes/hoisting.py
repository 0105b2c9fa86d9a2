"""Take out of one parameter's guards all that they read of the state.

A back end calls this for the parameters whose legal values it means to remember.
"""

from __future__ import annotations

import attrs

from rulelang.ir import nodes as ir
from rulelang.ir.build import read
from rulelang.ir.nodes import Choice, Expr, Guard, Local
from rulelang.ir.reuse import is_safe


def hoisted(choice: Choice) -> tuple[dict[Local, Expr], list[Guard]] | None:
    """The readings, and the guards in terms of them.

    None unless each reading is the same for all of the parameter's values, and can be made
    before the first of them is tried.
    """
    inputs: dict[Local, Expr] = {}
    parts = (part for guard in choice.guards for part in ir.walk(guard.test))
    varying = {choice.local, *(p.local for p in parts if isinstance(p, (ir.Loop, ir.Let)))}
    first = choice.guards[0].test if choice.guards else None
    unconditional = first.operands if isinstance(first, ir.Binary) else ()

    def swap(expr: Expr) -> Expr | None:
        if isinstance(expr, ir.Read) or not (expr.reads or expr.free):
            return expr
        if expr.free & varying or not (expr in unconditional or is_safe(expr)):
            return None
        inputs[local := Local("", expr.type)] = expr
        return read(local)

    guards = [attrs.evolve(guard, test=ir.rewritten(guard.test, swap)) for guard in choice.guards]
    return None if any(guard.test.reads for guard in guards) else (inputs, guards)
