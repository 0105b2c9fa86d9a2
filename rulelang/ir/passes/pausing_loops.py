"""Turn each `For` that can pause into a `While`, so that its place in the list is in a local."""

from __future__ import annotations

import attrs

from rulelang.ir import calls
from rulelang.ir import nodes as ir
from rulelang.ir import operations as ops
from rulelang.ir.build import binary, const, read, unary
from rulelang.ir.nodes import Assign, Local, Program, Stmt
from rulelang.runtime.types import BOOL, INT


def without_pausing_for_loops(program: Program, *, explicit: bool) -> Program:
    """Each block that can pause is also made afresh, so that it stands in one place only."""
    kinds = calls.pausing_kinds(explicit)
    pausing = calls.reaching(program, kinds)

    def pauses(stmt: Stmt) -> bool:
        return any(
            isinstance(inner, kinds) or (isinstance(inner, ir.Run) and inner.routine in pausing)
            for inner in ir.statements_in([stmt])
        )

    def changed(block: list[Stmt]) -> list[Stmt]:
        result: list[Stmt] = []
        for stmt in block:
            if ir.blocks_of(stmt) and pauses(stmt):
                stmt = ir.with_blocks(stmt, changed)
                result += _as_while(stmt) if isinstance(stmt, ir.For) else [stmt]
            else:
                result.append(stmt)
        return result

    routines = {n: attrs.evolve(r, body=changed(r.body)) for n, r in program.routines.items()}
    return calls.with_action_bodies(attrs.evolve(program, routines=routines), changed)


def _as_while(loop: ir.For) -> list[Stmt]:
    span, items, index = loop.span, loop.items, Local("", INT)
    before: list[Stmt] = []
    if not isinstance(items, ir.Const):
        before.append(Assign(span, held := Local("", items.type), items))
        items = read(held)
    more = binary(ops.LT, BOOL, read(index), unary(ops.LENGTH, INT, items))
    body = [
        Assign(span, loop.local, binary(ops.NTH, loop.local.type, items, read(index))),
        Assign(span, index, binary(ops.ADD, INT, read(index), const(1))),
        *loop.body,
    ]
    return [*before, Assign(span, index, const(0)), ir.While(span, more, body)]
