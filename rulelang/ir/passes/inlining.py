"""Put small routines, and those called from one place, where they are called."""

from __future__ import annotations

from collections import Counter

import attrs

from rulelang.ir import calls
from rulelang.ir import nodes as ir
from rulelang.ir import operations as ops
from rulelang.ir.build import operand_of
from rulelang.ir.nodes import Program, Routine, Run, Stmt

_SMALL_STATEMENTS = 3
_SMALL_NODES = 30
#: Back ends limit how deep loops nest, and expressions bring loops of their own.
_DEEPEST = 8
_LONGEST_CHAIN = 12


def inlined(program: Program) -> Program:
    """The routines that nothing calls any more are left out."""
    inliner = _Inliner(program)
    routines = {name: inliner.routine(name, 0) for name in program.routines}
    program = calls.with_action_bodies(program, lambda body: inliner.block(body, 0, 0))
    used = calls.in_use(attrs.evolve(program, routines=routines))
    return attrs.evolve(program, routines={n: r for n, r in routines.items() if n in used})


class _Inliner:
    def __init__(self, program: Program) -> None:
        self.routines = program.routines
        self.calls = Counter(name for body in calls.bodies(program) for name in calls.callees(body))
        self.recursive = calls.recursive(program)
        self.ends_turns = calls.ends_turns(program)
        self.done: dict[str, Routine] = {}

    def routine(self, name: str, chain: int) -> Routine:
        if name not in self.done:
            routine = self.routines[name]
            self.done[name] = attrs.evolve(routine, body=self.block(routine.body, 0, chain + 1))
        return self.done[name]

    def block(self, block: list[Stmt], depth: int, chain: int) -> list[Stmt]:
        result: list[Stmt] = []
        for stmt in block:
            if isinstance(stmt, Run) and (callee := self._to_inline(stmt, depth, chain)):
                # No routine is inside itself, so every copy can use the same locals.
                needed = {local for expr in ir.expressions_in(callee.body) for local in expr.free}
                for local, value in zip(callee.parameters, stmt.arguments, strict=True):
                    if local in needed or not _is_a_reading(value):
                        result.append(ir.Assign(stmt.span, local, value))
                result += callee.body
            else:
                result.append(ir.with_blocks(stmt, lambda b: self.block(b, depth + 1, chain)))
        return result

    def _to_inline(self, call: Run, depth: int, chain: int) -> Routine | None:
        name = call.routine
        if (call.is_turn and self.ends_turns) or name in self.recursive or chain > _LONGEST_CHAIN:
            return None
        if call.is_final:
            return None
        callee = self.routine(name, chain)
        body = callee.body
        is_worth_it = self.calls[name] == 1 or (
            len(list(ir.statements_in(body))) <= _SMALL_STATEMENTS
            and sum(expr.size for expr in ir.expressions_in(body)) <= _SMALL_NODES
        )
        if not is_worth_it or calls.holds(body, (ir.Return,)) or depth + _depth(body) > _DEEPEST:
            return None
        return callee


def _is_a_reading(value: ir.Expr) -> bool:
    return isinstance(value, (ir.Const, ir.Read, ir.Load)) or bool(operand_of(ops.CARDS_IN, value))


def _depth(block: list[Stmt]) -> int:
    return max((1 + _depth(inner) for stmt in block for inner in ir.blocks_of(stmt)), default=0)
