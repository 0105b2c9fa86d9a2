"""Arithmetic, comparison and logic, by the kind of their node."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from rulelang.runtime import types
from rulelang.runtime.types import BOOL, CARDS, INT, TEXT, list_of
from rulelang.semantics.conversions import card_names, present
from rulelang.semantics.fold import NOTHING, TRUE, all_of, bind, const, make, negated, read
from rulelang.semantics.ir import Expr, Local
from rulelang.semantics.scope import Scope
from rulelang.syntax.nodes import Node

if TYPE_CHECKING:
    from rulelang.semantics.expressions import Expressions

_PLACES = ("zone", "group", "cards")


def _logic(check: Expressions, node: Node, scope: Scope) -> Expr:
    left = check.test(node.items[0], scope)
    if node.kind == "not":
        return negated(left)
    return make(node.kind, BOOL, left, check.test(node.items[1], scope.inner()))


def _arithmetic(check: Expressions, node: Node, scope: Scope) -> Expr:
    operands = [check.number(item, scope) for item in node.items]
    if node.kind == "neg":
        return make("sub", INT, const(0), *operands)
    if node.kind == "span":
        return make("span", list_of(INT), *operands)
    result = make(node.kind, INT, *operands)
    is_scaling = result.op != "const" and any(
        o.op == "const" and abs(o.value or 0) < 2**16 for o in operands
    )
    return make("bounded", INT, result) if node.kind == "mul" and not is_scaling else result


def _plus_or_minus(check: Expressions, node: Node, scope: Scope) -> Expr:
    left = check.value(node.items[0], scope)
    return combined(check, node.kind, left, node.items[1], node, scope)


def combined(
    check: Expressions, op: str, left: Expr, right_node: Node, place: Node, scope: Scope
) -> Expr:
    """`left + right` or `left - right`: on numbers, lists or sets of cards."""
    right = check.value(right_node, scope, left.type)
    kinds = left.type.kind, right.type.kind
    if kinds[0] == "int":
        return make(op, INT, left, check.converted(right, types.optional(INT), right_node, scope))
    if kinds == ("list", "list"):
        left, right, type_ = check.unified(present(left), present(right), place)
        if op == "sub":
            return make("without", type_, left, right)
        return make("short", type_, make("concat", type_, left, right))
    if kinds[0] in _PLACES or (kinds[0] in ("list", "card") and kinds[1] in _PLACES):
        left, right = check.as_cards(left, place), check.as_cards(right, right_node)
        return (
            make("union", CARDS, left, right)
            if op == "add"
            else make("minus", left.type, left, right)
        )
    hints = {
        "list": "; put a single item in [ ]",
        "player": "; to go round the table, use left_of(...)",
        "row": "; to go along a table, use ahead(...)",
    }
    what = f"{types.describe(left.type)} and {types.describe(right.type)}"
    raise place.fault(
        f"'{'+' if op == 'add' else '-'}' cannot join {what}{hints.get(kinds[0], '')}"
    )


def _order(check: Expressions, node: Node, scope: Scope) -> Expr:
    left, right = (check.value(item, scope) for item in node.items)
    for side, place in zip((left, right), node.items, strict=True):
        if not types.is_ordered(side.type):
            check.converted(side, INT, place, scope)
    left, right, _ = check.unified(left, right, node)
    if node.kind in ("gt", "ge"):
        left, right = right, left
    return make("lt" if node.kind in ("lt", "gt") else "le", BOOL, left, right)


def _equality(check: Expressions, node: Node, scope: Scope) -> Expr:
    left = check.value(node.items[0], scope)
    right = check.value(node.items[1], scope, left.type)
    if card_names(left) is not None:
        left, right = right, left
    names = card_names(right)
    if names is not None and left.type.kind == "card":
        test = _is_among(left, check.as_cards(right, node))
    elif names is not None and _holds_cards(left):
        test = _has_names(check, left, right, node)
    else:
        left, right, _ = check.unified(left, right, node)
        test = make("eq", BOOL, left, right)
    return test if node.kind == "eq" else negated(test)


def _holds_cards(value: Expr) -> bool:
    kinds = (*_PLACES, "card")
    return value.type.kind != "card" and any(
        types.mentions(value.type, types.Kind(kind)) for kind in kinds
    )


def _has_names(check: Expressions, cards: Expr, written: Expr, place: Node) -> Expr:
    """Whether the cards are exactly those named: in that order, if they have an order."""
    layout = check.world.layout
    check.world.cards.build()
    names = [
        n if n in layout.names else layout.renamed.get(n, n) for n in card_names(written) or ()
    ]
    masks = {name: check.world.cards.called(name, place) for name in names}
    items = check.as_list(cards, place)
    if items.type.item.kind != "card":
        items = check.as_list(check.as_cards(cards, place), place)
    if check.as_collection(cards, place).type.kind == "cards" or items.op == "members":
        names.sort(key=masks.__getitem__)
    card = Local("", items.type.item)
    name = make("lookup", TEXT, check.world.cards.field("name"), read(card))
    held = make("map", list_of(TEXT), items, TRUE, name, value=card)
    return make("eq", BOOL, held, const(tuple(names), held.type))


def _is_among(card: Expr, cards: Expr) -> Expr:
    if not card.type.optional:
        return make("has", BOOL, card, cards)
    local = Local("", card.type)
    test = all_of(make("ne", BOOL, read(local), NOTHING), make("has", BOOL, read(local), cards))
    return bind(local, card, test)


def _membership(check: Expressions, node: Node, scope: Scope) -> Expr:
    item_node, whole_node = node.items
    whole = check.value(whole_node, scope)
    item = check.value(item_node, scope, whole.type.of)
    holds_cards = _holds_cards(whole)
    if item.type.kind == "card" and (holds_cards or card_names(whole) is not None):
        test = _is_among(item, check.as_cards(whole, whole_node))
    elif holds_cards and (item.type.kind == "cards" or card_names(item) is not None):
        wanted = check.as_cards(item, item_node)
        found = make("inter", wanted.type, check.as_cards(whole, whole_node), wanted)
        if node.kind == "in":
            return found
        test = make("nonempty", BOOL, found)
    else:
        items = check.as_list(whole, whole_node)
        if types.join(item.type, items.type.item) is None:
            what = f"{types.describe(item.type)} in {types.describe(items.type)}"
            raise node.fault(f"this looks for {what}, which cannot hold one")
        test = make("contains", BOOL, item, items)
    return test if node.kind == "in" else negated(test)


def _is(check: Expressions, node: Node, scope: Scope) -> Expr:
    left_node, right_node = node.items
    left = check.value(left_node, scope)
    if right_node.kind == "none":
        test = make("eq", BOOL, left, NOTHING)
    elif right_node.kind == "NAME" and right_node.text == "empty":
        test = negated(make("nonempty", BOOL, check.as_collection(left, left_node)))
    elif left.type.kind == "card":
        test = _is_among(left, check.typed(right_node, CARDS, Scope(scope.names)))
    else:
        raise node.fault("'is' goes with 'empty', 'none' or a card's type; to compare, write '=='")
    return test if node.kind == "is" else negated(test)


BY_KIND: dict[str, Callable[[Expressions, Node, Scope], Expr]] = {
    **dict.fromkeys(["and", "or", "not"], _logic),
    **dict.fromkeys(["mul", "div", "mod", "neg", "span"], _arithmetic),
    **dict.fromkeys(["add", "sub"], _plus_or_minus),
    **dict.fromkeys(["lt", "le", "gt", "ge"], _order),
    **dict.fromkeys(["eq", "ne"], _equality),
    **dict.fromkeys(["in", "not_in"], _membership),
    **dict.fromkeys(["is", "is_not"], _is),
}
