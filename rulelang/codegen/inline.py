"""Put small routines, and those called from one place, where they are called."""

from __future__ import annotations

import copy
from collections import Counter

from rulelang.codegen.analysis import bodies, callees, ends_turns, recursive
from rulelang.semantics.ir import Program, Routine, Stmt, statements_in

_SMALL_STATEMENTS = 3
_SMALL_NODES = 30
#: CPython refuses more than 20 nested loops, and expressions bring loops of their own.
_DEEPEST = 8
_LONGEST_CHAIN = 12


def inlined(program: Program) -> Program:
    inliner = _Inliner(program)
    result = copy.copy(program)
    result.routines = {name: inliner.routine(name, 0) for name in program.routines}
    result.decisions = {
        key: decision._replace(
            actions=[
                rule._replace(body=inliner.block(rule.body, 0, 0)) for rule in decision.actions
            ]
        )
        for key, decision in program.decisions.items()
    }
    return result


class _Inliner:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.calls = Counter(name for body in bodies(program) for name in callees(body))
        self.recursive = recursive(program)
        self.ends_turns = ends_turns(program)
        self.done: dict[str, Routine] = {}

    def routine(self, name: str, chain: int) -> Routine:
        if name not in self.done:
            routine = self.program.routines[name]
            self.done[name] = routine._replace(body=self.block(routine.body, 0, chain + 1))
        return self.done[name]

    def block(self, block: list[Stmt], depth: int, chain: int) -> list[Stmt]:
        result: list[Stmt] = []
        for stmt in block:
            if stmt.blocks:
                blocks = tuple(self.block(inner, depth + 1, chain) for inner in stmt.blocks)
                result.append(stmt._replace(blocks=blocks))
            elif (callee := self._to_inline(stmt, depth, chain)) is not None:
                # No routine is inside itself, so every copy can use the same locals.
                pairs = zip(callee.parameters, stmt.args, strict=True)
                needed = {v for s in statements_in(callee.body) for a in s.args for v in a.free}
                result += [
                    Stmt("assign", stmt.span, (value,), local=local)
                    for local, value in pairs
                    if local in needed or value.op not in ("const", "local", "load")
                ]
                result += callee.body
            else:
                result.append(stmt)
        return result

    def _to_inline(self, stmt: Stmt, depth: int, chain: int) -> Routine | None:
        is_call = stmt.op == "call" or (stmt.op == "turn" and not self.ends_turns)
        if not is_call or stmt.value in self.recursive or chain > _LONGEST_CHAIN:
            return None
        callee = self.routine(stmt.value, chain)
        inner = list(statements_in(callee.body))
        if any(s.op == "return" for s in inner) or depth + _depth(callee.body) > _DEEPEST:
            return None
        nodes = sum(arg.size for s in inner for arg in s.args)
        is_small = len(inner) <= _SMALL_STATEMENTS and nodes <= _SMALL_NODES
        return callee if is_small or self.calls[stmt.value] == 1 else None


def _depth(block: list[Stmt]) -> int:
    return max((1 + _depth(inner) for stmt in block for inner in stmt.blocks), default=0)
