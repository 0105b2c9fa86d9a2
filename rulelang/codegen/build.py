"""Make a program's `Machine`, which writes its Python source when that is first needed."""

from __future__ import annotations

from functools import partial
from typing import Any

from rulelang import limits
from rulelang.codegen.skeleton import Skeleton
from rulelang.codegen.writer import MOST_INDENTS, Writer
from rulelang.errors import fault
from rulelang.ir import operations as ops
from rulelang.ir.nodes import Program
from rulelang.ir.passes import passes_for
from rulelang.ir.plan import LOOP, Plan
from rulelang.meaning import OldFault
from rulelang.runtime import actions, values
from rulelang.runtime.layout import Layout
from rulelang.runtime.machine import OVER, Machine, Mode, Rules, deeper, work_on
from rulelang.runtime.zones import Zones

_TOO_DEEP = "this rule is nested too deeply to compile; move part of it to a procedure or a define"


def build(program: Program, rules: Rules, mode: Mode) -> Skeleton:
    zones = Zones
    if mode.traced:
        from rulelang.runtime.journal import Journal as zones
    machine = Machine(rules, mode, program.layout, zones(program.layout), program.span)
    try:
        if mode.traced:
            from rulelang.ir.secrecy import Secrecy

            secrecy = Secrecy(program)
            machine.legality, program = secrecy.legality(), secrecy.marked()
            machine.sorters = secrecy.sorters
        for rewrite in passes_for(mode):
            program = rewrite(program)
        plan = Plan(program, mode.explicit)
    except RecursionError:
        raise fault(program.span, _TOO_DEEP) from None
    machine.namespace.update(_toolbox(machine))
    skeleton = Skeleton(machine, plan)
    skeleton.functions.write = partial(_written, skeleton)
    machine.source = skeleton.functions.source
    # A rule that is too deep for Python is refused now, whichever back end is to run it.
    if mode.traced or plan.nesting + LOOP > MOST_INDENTS:
        machine.source()
    return skeleton


def _written(skeleton: Skeleton) -> Writer:
    from rulelang.codegen.decisions import Decisions
    from rulelang.codegen.expressions import Expressions
    from rulelang.codegen.routines import Routines

    program = skeleton.plan.program
    is_loose = program.layout.meaning.keeps(OldFault.LIMITS_LOOSELY_KEPT)
    out = Writer(program.span, limits.LENIENCE if is_loose else 1)
    write = Expressions(out, skeleton)
    decisions = Decisions(routines := Routines(write))
    try:
        for name in (*program.entries.values(), *program.probes.values()):
            routines.name(name)
        for function in program.measures.values():
            write.function(function)
        for decision in program.decisions.values():
            decisions.emit(decision)
        while routines.write_pending():
            pass
        for outcome in skeleton.plan.outcomes.values():
            decisions.emit_chance(outcome)
        while write.unwritten:
            write.write_function(write.unwritten.pop())
    except RecursionError:
        raise fault(out.span, _TOO_DEEP) from None
    if (span := out.too_deep()) is not None:
        raise fault(span, _TOO_DEEP)
    return out


def owners_of(layout: Layout) -> dict[int, int | None]:
    """The seat, if any, that has each zone and each list of groups."""
    holdings = (*layout.zones, *layout.group_lists)
    return {at: layout.owner([], at) for holding in holdings for at in holding.addresses}


def _toolbox(machine: Machine) -> dict[str, Any]:
    """Everything that generated code may use. It has no other builtins."""
    zones, layout = machine.zones, machine.layout
    methods = "move move_all move_set leave shuffle new_group sweep unlike apart".split()
    methods += ["exchange", "trade_places"]
    methods += "store reveal tell picked ended settle".split() if machine.mode.traced else []
    methods += [op.name for op in ops.ALL if op.reads and hasattr(zones, op.name)]
    helpers = "divides_by_zero in_seat_order nothing_there nth_card out_of_fuel with_item".split()
    return {
        "__builtins__": {f.__name__: f for f in (id, len, tuple)},
        **{op.name: op.compute for op in ops.ALL if op.compute},
        **{name: getattr(values, name) for name in helpers},
        **{name: getattr(zones, name) for name in methods},
        "ALL_UNLIKE": values.Memo(zones.if_all_unlike),
        "BIT": tuple(1 << card for card in range(len(layout.names))),
        "FACES": tuple(layout.faces),
        "MEMBERS": values.MEMBERS,
        "MEMO_SIZE": values.Memo.SIZE,
        "ONE_OF_EACH": values.Memo(lambda cards: values.cards_in(zones.one_of_each(cards))),
        "OVER": OVER,
        "OWNERS": owners_of(layout),
        "SPANS": values.SPANS,
        "WINNERS_BY_SCORES": values.Memo(machine.winners_by_scores),
        "WITHOUT": values.Memo(lambda lists: values.without(*lists)),
        "broken": machine.broken,
        "deeper": deeper,
        "end_of_turn": machine.end_of_turn,
        "numbered": actions.numbered,
        "reach": machine.reached.add,
        "reach_all": machine.reached.update,
        "reached_since": machine.reached_since,
        "take_reached": machine.take_reached,
        "too_many": actions.too_many,
        "work_on": work_on,
    }
