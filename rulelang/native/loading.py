"""Write a machine's bytecode, and load it into the build of the interpreter that fits its cards."""

from __future__ import annotations

import threading
from array import array
from collections.abc import Iterable
from functools import cache, partial
from importlib import import_module
from types import ModuleType
from typing import Any

from rulelang import limits
from rulelang.codegen.build import owners_of
from rulelang.codegen.skeleton import Skeleton
from rulelang.ir.nodes import ActionRule
from rulelang.ir.plan import Outcome
from rulelang.native.code import Code, fits_a_word
from rulelang.native.decisions import Decisions
from rulelang.native.expressions import Expressions
from rulelang.native.routines import Routines
from rulelang.native.state import InPython, NativeState
from rulelang.runtime.actions import Action, numbered
from rulelang.runtime.layout import Layout
from rulelang.runtime.machine import Interpreter, Label, Machine
from rulelang.runtime.stored import for_the_interpreter
from rulelang.runtime.types import Kind, mentions

_NO_LABEL = Label((), is_in_action=False, is_after_turn=False)
_MOST_SLOTS = 4_000
#: The locals in all its frames together. The code names each, so it could grow as a square.
_MOST_LIVE = 30_000
_BINDING = threading.Lock()


def interpreter_for(skeleton: Skeleton, builds: Iterable[str]) -> Interpreter | None:
    """None for a game that is too large for it."""
    machine, layout = skeleton.machine, skeleton.machine.layout
    fitting = (e for e in map(extension, builds) if len(layout.names) <= e.MOST_CARDS)
    numbers = (v.addresses for v in layout.variables if mentions(v.type, Kind.INT))
    are_small = all(fits_a_word(machine.opening[at]) for addresses in numbers for at in addresses)
    if (module := next(fitting, None)) is None or slot_room(layout) > _MOST_SLOTS or not are_small:
        return None
    if sum(len(pause.live) for pause in skeleton.plan.pauses.all.values()) > _MOST_LIVE:
        return None
    try:
        return module.Interpreter(**program_for(module, skeleton))  # type: ignore[no-any-return]
    except (OverflowError, RecursionError):
        return None


def extension(name: str) -> ModuleType:
    with _BINDING:
        return _bound(name)


@cache
def _bound(name: str) -> ModuleType:
    module = import_module(f"rulelang.native.{name}")
    kind = type("State", (NativeState,), {"__slots__": (), "_module": module})
    module.bind(kind, Action, InPython)
    return module


def slot_room(layout: Layout) -> int:
    """With room for a group of each card, and as many that have dissolved within one turn."""
    groups = min(2 * len(layout.names), 256) if layout.group_lists else 0
    return layout.groups_from + groups * layout.group_size


def program_for(module: ModuleType, skeleton: Skeleton) -> dict[str, Any]:
    """The arguments of an `Interpreter`."""
    machine, plan = skeleton.machine, skeleton.plan
    layout, zones = machine.layout, machine.zones
    code = Code(module, slot_room(layout))
    rules = _write_all(code, skeleton)
    indices = {each: index for index, each in enumerate(code.entries)}
    labels = (machine.labels.get(each, _NO_LABEL) for each in code.entries)  # type: ignore[call-overload]
    entries = zip(code.entries.values(), labels, strict=True)
    return {
        "code": code.finished(),
        "entries": _table((at.at, x.is_in_action, x.is_after_turn) for at, x in entries),
        "rules": _table(
            (indices[skeleton.run(r)], isinstance(r, ActionRule) and plan.is_numbered(r))
            for r in rules
        ),
        "places": _table(_places(machine)),
        "faces": _table([layout.faces]),
        "card_variables": _table([zones.card_variables]),
        "shape": (
            layout.players,
            layout.listed_from,
            layout.listed_count,
            layout.group_size,
            slot_room(layout),
        ),
        # Half a tank leaves a margin for the few places where Python charges a little more.
        "limits": (
            limits.FUEL // 2,
            limits.NUMBER,
            limits.LIST_ITEMS,
            limits.NESTED_ITEMS,
            limits.TEXT_LENGTH,
            limits.ACTIONS,
            limits.PLAYOUT_DECISIONS,
        ),
        "cells": tuple(code.cells),
        "objects": tuple(code.entries),
        "opening": for_the_interpreter(machine.opening),
        "machine": machine,
        "marks": machine.marks,
        "action_for": partial(
            _action_for, [machine.namespace[skeleton.table(rule)] for rule in rules]
        ),
    }


def _write_all(code: Code, skeleton: Skeleton) -> list[ActionRule | Outcome]:
    machine, program = skeleton.machine, skeleton.plan.program
    write = Expressions(code, skeleton.plan)
    routines = Routines(write, skeleton)
    decisions = Decisions(routines)
    # The interpreter's `start` takes the setup to be the first entry after OVER.
    code.entries[machine.entries.get("", _NO_LABEL)] = code.give_up
    for key, name in program.entries.items():
        code.entries[machine.entries[key]] = code.here()
        routines.write_entry(name)
    for name, function in program.measures.items():
        code.entries[machine.measures[name][0]] = code.here()
        write.calls.write_measure(function)
    for decision in program.decisions.values():
        decisions.emit(decision)
    for outcome in skeleton.plan.outcomes.values():
        decisions.emit_chance(outcome)
    while routines.unwritten:
        routines.write_routine(routines.unwritten.pop())
    while write.calls.unwritten:
        write.calls.write_function(write.calls.unwritten.pop())
    return decisions.rules


def _places(machine: Machine) -> list[tuple[int, int, bool, bool]]:
    """For each fixed slot: its rank among the zones, its owner, and how it keeps its cards."""
    layout, zones = machine.layout, machine.zones
    places = [(0, -1, False, False)] * layout.groups_from
    for rank, (at, owner) in enumerate(owners_of(layout).items()):
        places[at] = rank, -1 if owner is None else owner, at in zones.ordered, at in zones.stacks
    return places


def _table(rows: Iterable[Iterable[int]]) -> bytes:
    return array("i", [number for row in rows for number in row]).tobytes()


def _action_for(tables: list[Any], rule: int, key: list[Any], earlier: int) -> Action:
    """The action that generated Python would list, after so many that read the same."""
    action = tables[rule][tuple(key) if len(key) > 1 else key[0]] if key else tables[rule]
    return numbered([action] * (earlier + 1))[-1]
