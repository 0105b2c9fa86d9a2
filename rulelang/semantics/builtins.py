"""The functions that every game has. A game's own `define` of the same name wins."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulelang.errors import suggestion
from rulelang.runtime import types, values
from rulelang.runtime.types import BOOL, INT, PLAYER, list_of
from rulelang.semantics.conversions import present
from rulelang.semantics.fold import (
    FALSE,
    TRUE,
    all_of,
    bind,
    const,
    make,
    negated,
    read,
    substitute,
)
from rulelang.semantics.ir import Expr, Local, Stmt
from rulelang.semantics.scope import Scope
from rulelang.syntax.nodes import Node

if TYPE_CHECKING:
    from rulelang.semantics.expressions import Expressions
    from rulelang.semantics.world import World

#: Each function, the numbers of arguments that it takes, and how it is written.
USAGE = {
    "count": ((1,), "count(things)"),
    "sum": ((1,), "sum(card.value for card in cards)"),
    "any": ((1,), "any(p in players where ...)"),
    "all": ((1,), "all(... for p in players)"),
    "max": ((1, 2), "max(list) or max(a, b)"),
    "min": ((1, 2), "min(list) or min(a, b)"),
    "abs": ((1,), "abs(number)"),
    "first": ((1,), "first(things)"),
    "last": ((1,), "last(things)"),
    "top": ((1, 2), "top(zone) or top(zone, number)"),
    "distinct": ((1,), "distinct(list)"),
    "highest": ((1,), "highest(p in players by ...)"),
    "lowest": ((1,), "lowest(p in players by ...)"),
    "sorted": ((1,), "sorted(p in players by ...)"),
    "random": ((1,), "random(1..6)"),
    "left_of": ((1,), "left_of(player)"),
    "others": ((1,), "others(player)"),
    "clockwise": ((1,), "clockwise(player)"),
    "ahead": ((2,), "ahead(row, steps)"),
    "distance": ((2,), "distance(row, row)"),
}
_HABITS = {
    **dict.fromkeys(["len", "size", "length"], "; did you mean 'count'?"),
    **dict.fromkeys(["roll", "dice", "die", "randint"], "; a die is random(1..6)"),
    "range": "; the numbers from 1 to 6 are written 1..6",
}


class Builtins:
    def __init__(self, world: World, check: Expressions) -> None:
        self.world = world
        self.check = check

    def call(self, name_node: Node, nodes: list[Node], scope: Scope) -> Expr:
        name, check = name_node.text, self.check
        if name not in USAGE:
            if ("procedure", name) in self.world.rules.parts:
                raise name_node.fault(f"'{name}' is a procedure, which gives no value")
            formulas = [node.name for node in self.world.rules.all("define", "measure")]
            hint = _HABITS.get(name) or suggestion(name, [*formulas, *USAGE])
            raise name_node.fault(f"there is no function called '{name}'{hint}")
        if len(nodes) not in USAGE[name][0]:
            raise name_node.fault(f"this is written {USAGE[name][1]}")
        node = nodes[0]
        match name:
            case "highest" | "lowest" | "sorted":
                return self._ranking(name, node, scope)
            case "left_of" | "others" | "clockwise":
                return self.round_the_table(name, check.typed(node, PLAYER, scope))
            case "ahead" | "distance":
                return self._along(name, nodes, scope)
            case "abs":
                return make("abs", INT, check.number(node, scope))
            case "max" | "min" if len(nodes) == 2:
                pair = make("list", list_of(INT), *(check.typed(n, INT, scope) for n in nodes))
                return make("largest" if name == "max" else "smallest", INT, pair)
        whole = check.value(node, scope)
        if name == "top":
            return self._top(whole, nodes, scope)
        if name == "random":
            return self._random(check.as_collection(whole, node), name_node, scope)
        return self._of_list(name, check.as_list(whole, node), node)

    def _of_list(self, name: str, items: Expr, node: Node) -> Expr:
        item = items.type.item
        match name:
            case "count":
                return make("len", INT, items)
            case "first" | "last":
                return make(name, item, items)
            case "distinct":
                return make(name, items.type, items)
            case "sum" if item.kind in ("int", "unknown"):
                return make("total", INT, items)
            case "max" | "min" if types.is_ordered(item):
                return make("largest" if name == "max" else "smallest", item, items)
            case "any" | "all" if item.kind in ("bool", "cards"):
                found = self._some(items, name == "any")
                return found if name == "any" else negated(found)
            case "any":
                return make("nonempty", BOOL, items)
        found_ = types.describe(items.type)
        raise node.fault(f"this is {found_}; it is written {USAGE[name][1]}")

    def _some(self, tests: Expr, wanted: bool) -> Expr:
        """Whether some item of a list of tests comes out as `wanted`."""
        if tests.op == "list" and len(tests.args) <= 8:
            found = FALSE
            for test in tests.args:
                found = make("or", BOOL, found, _comes_out(test, wanted))
            return found
        if tests.op not in ("map", "flat"):
            each = Local("", tests.type.item)
            tests = Expr("map", tests.type, (tests, TRUE, read(each)), each)
        source, test, body = tests.args
        body = self._some(body, wanted) if tests.op == "flat" else _comes_out(body, wanted)
        return make("any", BOOL, source, all_of(test, body), TRUE, value=tests.value)

    def _ranking(self, name: str, node: Node, scope: Scope) -> Expr:
        if node.kind != "keyed":
            raise node.fault(f"say what to go by: {USAGE[name][1]}")
        check = self.check
        local, source, test = check.binder(node.items[0], scope)
        items = check.as_list(check.selected(local, source, test), node)
        key = present(check.value(node.items[1], scope.inner(local)))
        if not types.is_ordered(key.type):
            raise node.items[1].fault(f"{types.describe(key.type)} cannot be put in order")
        whole, each = Local("", items.type), Local(local.name, local.type)
        key = substitute(key, {local: read(each)})
        if name != "sorted":
            return make(name, items.type, items, TRUE, key, value=each)
        keys = make("map", list_of(key.type), read(whole), TRUE, key, value=each)
        return bind(whole, items, make("arranged", items.type, read(whole), keys))

    def round_the_table(self, name: str, seat: Expr) -> Expr:
        in_play = self.world.in_play
        type_ = PLAYER if name == "left_of" else list_of(PLAYER)
        if in_play.op != "const":
            return make(name, type_, in_play, seat)
        table = tuple(getattr(values, name)(in_play.value, each) for each in in_play.value)
        return make("lookup", type_, const(table, list_of(type_)), seat)

    def _along(self, name: str, nodes: list[Node], scope: Scope) -> Expr:
        start = self.check.value(nodes[0], scope)
        type_, layout = types.required(start.type), self.world.layout
        if type_.kind not in ("row", "player"):
            raise nodes[0].fault(f"expected a table row or a player: {USAGE[name][1]}")
        size = const(len(layout.tables[type_.name].rows) if type_.kind == "row" else layout.players)
        if name == "ahead":
            return make(
                "mod", type_, make("add", INT, start, self.check.number(nodes[1], scope)), size
            )
        return make(
            "mod", INT, make("sub", INT, self.check.typed(nodes[1], type_, scope), start), size
        )

    def _top(self, zone: Expr, nodes: list[Node], scope: Scope) -> Expr:
        items = self.check.as_collection(zone, nodes[0])
        if items.type.kind != "list":
            raise nodes[0].fault("only an ordered zone has a top; from another, 'draw' a card")
        if len(nodes) == 1:
            return make("last", items.type.item, items)
        return make("last_items", items.type, items, self.check.typed(nodes[1], INT, scope))

    def _random(self, items: Expr, node: Node, scope: Scope) -> Expr:
        if scope.before is None:
            raise node.fault("chance cannot act here; use it in a 'let' of its own, in a procedure")
        is_set = items.type.kind == "cards"
        local = Local("", types.CARD._replace(name=items.type.name) if is_set else items.type.item)
        if local.type.kind in ("list", "cards", "zone", "group", "unknown"):
            raise node.fault("chance picks among numbers, players, table rows or cards")
        if local.type.kind == "card":
            items = self.check.as_cards(items, node)
        scope.before.append(Stmt("chance", node.span, (items,), local=local))
        return read(local)


def _comes_out(test: Expr, wanted: bool) -> Expr:
    test = make("nonempty", BOOL, test) if test.type.kind == "cards" else present(test)
    return test if wanted else negated(test)
