"""What a player chooses from: an action's parameter, or the binder of a `chooses`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rulelang import limits
from rulelang.runtime import types
from rulelang.runtime.actions import Parameter
from rulelang.runtime.layout import Layout
from rulelang.runtime.types import Type
from rulelang.runtime.values import cards_in
from rulelang.semantics.fold import make
from rulelang.semantics.ir import Choice, Expr, Guard
from rulelang.semantics.scope import Scope
from rulelang.syntax.nodes import Node

if TYPE_CHECKING:
    from rulelang.semantics.expressions import Expressions
    from rulelang.semantics.world import World


def choice_of(check: Expressions, binder: Node, scope: Scope) -> Choice:
    local, source, test = check.binder(binder, scope)
    if local.type.kind in ("list", "cards", "unknown") or (
        local.type.optional and local.type.kind in ("card", "group")
    ):
        what = types.describe(local.type)
        raise binder.fault(f"a player chooses one plain thing at a time, and this is {what}")
    if local.type.kind == "zone":
        raise binder.fault("have the player choose the zone's owner, or a table row that has it")
    if local.type.kind == "card":
        source = check.as_cards(source, binder)
    elif not _has_no_repeats(source):
        source = make("distinct", source.type, source)
    where = binder.items[3] or binder
    guards = [] if test.op == "const" and test.value else [Guard("", test, where.span)]
    is_scattered = local.type.kind == "card" and not _is_in_one_zone(source)
    return Choice(local, source, is_scattered, guards, binder.span)


def _has_no_repeats(items: Expr) -> bool:
    if items.op == "map" and items.args[2].op == "local" and items.args[2].value is items.value:
        return _has_no_repeats(items.args[0])
    if items.op == "lookup":
        table = items.args[0].value
        rows = table.values() if isinstance(table, dict) else table
        return all(row is None or len(set(row)) == len(row) for row in rows)
    is_groups = items.op == "load" and items.type.item.kind == "group"
    return is_groups or items.op in ("span", "others", "clockwise", "distinct")


def _is_in_one_zone(cards: Expr) -> bool:
    if cards.op in ("minus", "keep"):
        return _is_in_one_zone(cards.args[0])
    if cards.op == "inter":
        return any(map(_is_in_one_zone, cards.args))
    return cards.op == "load" and cards.args[0].type.kind in ("zone", "group")


def parameter_of(world: World, choice: Choice) -> Parameter:
    name, type_ = choice.local.name, choice.local.type
    if type_.kind != "card":
        return Parameter(name, type_, possible_values(world.layout, choice.source, type_))
    layout = world.layout
    cards = possible_cards(layout, choice.source) & layout.card_types[type_.name]
    faces = tuple(dict.fromkeys(layout.faces[card] for card in cards_in(cards)))
    return Parameter(
        name, type_, faces, is_silent=len(faces) == 1 and cards != layout.card_types["Card"]
    )


def possible_cards(layout: Layout, cards: Expr) -> int:
    """Every card that a set of cards can ever hold."""
    if cards.op == "const":
        return int(cards.value)
    if cards.op == "inter":
        return possible_cards(layout, cards.args[0]) & possible_cards(layout, cards.args[1])
    if cards.op in ("minus", "keep"):
        return possible_cards(layout, cards.args[0])
    return layout.card_types["Card"]


def possible_values(layout: Layout, items: Expr, type_: Type) -> tuple[Any, ...] | None:
    """Every item that a list can ever hold, or None if there is no telling."""
    if (found := _items(items, layout)) is not None:
        return tuple(dict.fromkeys(found))
    every: Any = None
    if type_.kind == "player":
        every = range(layout.players)
    elif type_.kind == "row":
        every = range(len(layout.tables[type_.name].rows))
    elif type_.kind in ("bool", "word"):
        every = layout.words.get(type_.name, (False, True))
    return None if every is None else (*every, *[None] * type_.optional)


def _items(items: Expr, layout: Layout) -> list[Any] | None:
    args = items.args
    match items.op:
        case "const":
            return list(items.value)
        case "distinct" | "short" | "without" | "mark" | "need":
            return _items(args[0], layout)
        case "map" if args[2].op == "local" and args[2].value is items.value:
            return _items(args[0], layout)
        case "let":
            return _items(args[1], layout)
        case "if" | "concat":
            one, other = (_items(arg, layout) for arg in args[-2:])
            return None if one is None or other is None else one + other
        case "lookup":
            table = args[0].value
            rows = table.values() if isinstance(table, dict) else table
            return [item for row in rows for item in row or ()]
        case "span":
            low, high = _bounds(args[0], layout)[0], _bounds(args[1], layout)[1]
            return list(range(int(low), int(high) + 1)) if high - low < limits.LIST_ITEMS else None
    return None


def _bounds(number: Expr, layout: Layout) -> tuple[float, float]:
    args = number.args
    if number.op == "const" and number.value is not None:
        return number.value, number.value
    if number.op == "size":
        return 0, possible_cards(layout, args[0]).bit_count()
    if number.op in ("largest", "smallest") and args[0].op == "list" and args[0].args:
        pick = max if number.op == "largest" else min
        lows, highs = zip(*(_bounds(arg, layout) for arg in args[0].args), strict=True)
        return pick(lows), pick(highs)
    if number.op in ("add", "sub"):
        (low, high), (other_low, other_high) = (_bounds(arg, layout) for arg in args)
        if number.op == "sub":
            other_low, other_high = -other_high, -other_low
        return low + other_low, high + other_high
    return float("-inf"), float("inf")
