"""Find the statements whose work may be kept out of sight, where no re-deal could redo it."""

from __future__ import annotations

from collections.abc import Callable

from rulelang.ir import calls
from rulelang.ir import nodes as ir
from rulelang.ir.nodes import Const, Local, Program, Stmt
from rulelang.runtime.layout import RESULT
from rulelang.runtime.types import Kind


class Keeping:
    def __init__(self, program: Program) -> None:
        layout, routines = program.layout, program.routines
        self._pausing = calls.reaching(program, (ir.Ask,))
        self._slots = {a for each in layout.variables if each.is_secret for a in each.addresses}
        self._offsets = {each.address for each in layout.all_group_variables if each.is_secret}
        self._storing: set[str] = set()
        while (self._slots or self._offsets) and (
            more := [
                name
                for name in routines.keys() - self._storing
                if any(map(self._stores, ir.statements_in(routines[name].body)))
            ]
        ):
            self._storing.update(more)
        for name, routine in routines.items():
            if any(map(_returns, ir.statements_in(routine.body))):
                self._storing.add(name)

    def over_pauses(self, body: list[Stmt]) -> set[Stmt]:
        """The statements whose work may still be in a paused rule, at a later decision."""
        kept: set[Stmt] = set()
        # Going back, line by line: the locals that are used later, and those kept over a pause.
        used: set[Local] = set()
        held: set[Local] = set()
        for line in reversed(body):
            inside = list(ir.statements_in([line]))
            used.update(*(each.free for each in ir.expressions_in([line])))
            held |= used if any(map(self._pauses, inside)) else set()
            _spread(inside, self._pauses, kept, held)
        return kept

    def stored(self, body: list[Stmt], is_routine: bool) -> set[Stmt]:
        """The statements whose work may reach a secret variable, or the routine's result."""

        def stores(stmt: Stmt) -> bool:
            return self._stores(stmt) or (is_routine and _returns(stmt))

        def stores_or_stops(stmt: Stmt) -> bool:
            return stores(stmt) or isinstance(stmt, ir.Return)

        kept: set[Stmt] = set()
        held: set[Local] = set()
        for line in reversed(body):
            inside = list(ir.statements_in([line]))
            if kept or any(map(stores, inside)):
                _spread(inside, stores_or_stops, kept, held)
        return kept

    def _pauses(self, stmt: Stmt) -> bool:
        return isinstance(stmt, ir.Ask) or (
            isinstance(stmt, ir.Run) and stmt.routine in self._pausing
        )

    def _stores(self, stmt: Stmt) -> bool:
        match stmt:
            case ir.Run():
                return stmt.routine in self._storing
            case ir.Store(address=ir.Binary(left=holder, right=Const(value=address))):
                is_declared = holder.type.kind not in (Kind.GROUP, Kind.ZONE)
                return address in (self._slots if is_declared else self._offsets)
            case ir.Store(address=Const(value=address)):
                return address in self._slots
            case ir.Store(address=ir.Lookup(table=dict() as table)):
                return not self._slots.isdisjoint(table.values())
        return isinstance(stmt, ir.Store) and bool(self._slots or self._offsets)


def _returns(stmt: Stmt) -> bool:
    match stmt:
        case ir.Store(address=Const(value=address)):
            return address == RESULT and not isinstance(stmt.value, Const)
    return False


def _spread(
    inside: list[Stmt], keeps: Callable[[Stmt], bool], kept: set[Stmt], held: set[Local]
) -> None:
    """Add the statements that hold one that `keeps`, or that set a held local, and their locals."""

    def bears(stmt: Stmt) -> bool:
        return any(
            keeps(each) or (isinstance(each, ir.Binding | ir.For) and each.local in held)
            for each in ir.statements_in([stmt])
        )

    while new := [stmt for stmt in inside if stmt not in kept and bears(stmt)]:
        kept.update(new)
        held.update(*(each.free for stmt in new for each in ir.operands_of(stmt)))
