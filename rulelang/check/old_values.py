"""`old(...)` in a claim: a value as it was before the step that the claim comes after."""

from __future__ import annotations

from rulelang.check import typed
from rulelang.check.checker import Checker
from rulelang.check.conversions import place_of
from rulelang.check.typed import TRUE, Binary, Engine, EngineName, Expr, Hook, Literal, Local, read
from rulelang.check.uses import Use
from rulelang.ir import operations as op
from rulelang.ir.nodes import LoopKind
from rulelang.runtime import types
from rulelang.runtime.types import PLAYER, Kind, list_of
from rulelang.syntax import ast

OLD = "old"


def is_used(node: ast.Node) -> bool:
    calls = (inner for inner in node.walk() if isinstance(inner, ast.Call))
    return isinstance(node, ast.Invariant) and any(call.name.text == OLD for call in calls)


def old(use: Use) -> Expr:
    """For a loop's player or row, the value is kept for every one of them."""
    check, scope = use.check, use.scope
    hook = next((h for h in check.open_hooks if scope.get("me") is h.parameters[0]), None)
    moments = hook.node.moments if hook and isinstance(hook.node, ast.Invariant) else ()
    if not hook or not moments or any(moment.side is ast.Side.BEFORE for moment in moments):
        raise use.name.fault("'old' is for a claim about a step, like 'invariant fair after turn:'")
    value = _as_it_is(use)
    reads = {each.local for each in typed.within(value) if isinstance(each, typed.Read)}
    if any(kept in reads for kept, _ in hook.old_values.values()):
        raise use.first.fault("one 'old' cannot stand inside another")
    loops = [local for local in scope.locals if local in reads and local not in hook.parameters]
    for local in reversed(loops):
        every = _all_like(check, local, use.first)
        value = typed.Loop(list_of(value.type), LoopKind.MAP, local, every, TRUE, value)
    return _item_for(hook, use.first, value, loops)


def _as_it_is(use: Use) -> Expr:
    value, node = use.check.value(use.first, use.scope), use.first
    is_a_place = isinstance(node, ast.Attribute) and node.name.text == "zone"
    if value.type.kind in (Kind.ZONE, Kind.GROUP) and not is_a_place:
        return use.check.convert.to_collection(value, node)
    if value.type.of and any(types.mentions(value.type, k) for k in (Kind.ZONE, Kind.GROUP)):
        raise node.fault("zones and groups change; put what you ask of them inside 'old' too")
    return value


def _all_like(check: Checker, local: Local, place: ast.Node) -> Expr:
    if local.type == PLAYER:
        return Engine(list_of(PLAYER), EngineName.SEATS)
    if local.type.kind is Kind.ROW and not local.type.optional:
        rows = [
            row for row, (of, _) in check.symbols.rows.items() if of.name.text == local.type.name
        ]
        return Literal(list_of(local.type), tuple(range(len(rows))))
    message = f"of a loop's names, 'old' can use only players and rows, and '{local.name}' is not"
    raise place.fault(f"{message}; put the whole loop inside 'old'")


def _item_for(hook: Hook, node: ast.Expr, value: Expr, loops: list[Local]) -> Expr:
    kept, _ = hook.old_values.setdefault(node, (Local("", value.type), value))
    found: Expr = read(kept)
    for local in loops:
        found = Binary(found.type.item, op.ITEM, found, place_of(read(local)))
    return found
