"""Which routines call which, and what follows from that."""

from __future__ import annotations

from collections.abc import Callable

import attrs

from rulelang.ir.nodes import Ask, Chance, EndTurn, Program, Run, Stmt, statements_in

Kinds = tuple[type[Stmt], ...]


def callees(block: list[Stmt]) -> list[str]:
    return [stmt.routine for stmt in statements_in(block) if isinstance(stmt, Run)]


def action_bodies(program: Program) -> list[list[Stmt]]:
    return [rule.body for decision in program.decisions.values() for rule in decision.actions]


def bodies(program: Program) -> list[list[Stmt]]:
    """The body of every routine and every action."""
    return [routine.body for routine in program.routines.values()] + action_bodies(program)


def with_action_bodies(program: Program, change: Callable[[list[Stmt]], list[Stmt]]) -> Program:
    decisions = {
        key: attrs.evolve(old, actions=[attrs.evolve(r, body=change(r.body)) for r in old.actions])
        for key, old in program.decisions.items()
    }
    return attrs.evolve(program, decisions=decisions)


def holds(block: list[Stmt], kinds: Kinds) -> bool:
    return not set(kinds).isdisjoint(map(type, statements_in(block)))


def ends_turns(program: Program) -> bool:
    return any(holds(body, (EndTurn,)) for body in bodies(program))


def pausing_kinds(explicit: bool) -> Kinds:
    """The statements that leave a rule unfinished. Chance does if its outcomes are asked for."""
    return (Ask, EndTurn, Chance) if explicit else (Ask, EndTurn)


def reaching(program: Program, kinds: Kinds) -> set[str]:
    """The routines that hold one of these statements, or call a routine that does."""
    callers: dict[str, list[str]] = {name: [] for name in program.routines}
    holders = []
    for name, routine in program.routines.items():
        for stmt in statements_in(routine.body):
            if type(stmt) is Run:
                callers[stmt.routine].append(name)
            elif type(stmt) in kinds:
                holders.append(name)
    return _closure(holders, callers.__getitem__)


def in_use(program: Program) -> set[str]:
    """The routines that play can reach."""
    roots = [*program.entries.values(), *program.probes.values()]
    roots += [name for body in action_bodies(program) for name in callees(body)]
    return _closure(roots, lambda name: callees(program.routines[name].body))


def between(program: Program, names: set[str]) -> set[str]:
    """These routines, and those that one of them runs and that run one of them."""
    called: dict[str, list[str]] = {}
    _closure([*names], lambda name: called.setdefault(name, callees(program.routines[name].body)))
    return _closure([*names], lambda name: [other for other in called if name in called[other]])


def _closure(names: list[str], neighbours: Callable[[str], list[str]]) -> set[str]:
    seen: set[str] = set()
    while names:
        if (name := names.pop()) not in seen:
            seen.add(name)
            names += neighbours(name)
    return seen


def recursive(program: Program) -> set[str]:
    """Enough routines that every circle of calls passes through one."""
    found: set[str] = set()
    is_open: dict[str, bool] = {}
    stack = [("", iter(program.routines))]
    while stack:
        name, rest = stack[-1]
        callee = next(rest, None)
        if callee is None:
            is_open[name] = False
            stack.pop()
        elif callee not in is_open:
            is_open[callee] = True
            stack.append((callee, iter(callees(program.routines[callee].body))))
        elif is_open[callee]:
            found.add(callee)
    return found
