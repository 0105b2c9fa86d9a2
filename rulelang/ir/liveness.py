"""Which locals are still needed at a place in a routine."""

from __future__ import annotations

from rulelang.ir import nodes as ir
from rulelang.ir.nodes import Local, Stmt


def live_before(stmt: Stmt, live: frozenset[Local]) -> frozenset[Local]:
    """The locals whose values are needed before a statement, given those needed after it."""
    if isinstance(stmt, ir.Binding):
        live -= {stmt.local}
    elif isinstance(stmt, ir.Branch):
        live = _on_entering(stmt.then, live) | _on_entering(stmt.otherwise, live)
    elif isinstance(stmt, ir.While):
        live |= _on_entering(stmt.body, frozenset())
    elif isinstance(stmt, ir.For):
        live |= _on_entering(stmt.body, frozenset()) - {stmt.local}
    elif isinstance(stmt, (ir.Return, ir.EndTurn, ir.Finish)):
        live = frozenset()
    return live.union(*[operand.free for operand in ir.operands_of(stmt)])


def _on_entering(block: list[Stmt], live: frozenset[Local]) -> frozenset[Local]:
    for stmt in reversed(block):
        live = live_before(stmt, live)
    return live
