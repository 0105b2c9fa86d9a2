"""Find the values that depend on one list of groups and nothing else.

`Zones` gives a list of groups a new tuple whenever a card enters or leaves one of them, so such a
value can be remembered under the identity of that tuple, until the groups change.
"""

from __future__ import annotations

from collections.abc import Mapping

from rulelang.codegen.sharing import is_safe, shape_of
from rulelang.runtime.layout import GROUP_FIELDS, Layout
from rulelang.semantics.ir import LOOPS, STATE_READS, Choice, Expr, Local

Known = Mapping[Local, bool]


class Derived:
    """`values` has what the locals around the expression stand for, where that is known."""

    def __init__(self, layout: Layout, values: Mapping[Local, Expr]) -> None:
        self.layout = layout
        self.values = values

    def of_loop(self, loop: Expr) -> Expr | None:
        """The list of groups that settles a loop over it, if there is one."""
        groups = loop.args[0]
        is_settled = self._is_group_list(groups) and _Within(self, groups).is_settled(loop, {})
        return groups if is_settled else None

    def of_selection(self, loop: Expr) -> tuple[Expr, Expr] | None:
        """For the cards of those groups whose key equals a value: the key, and the value."""
        groups, test, cards = loop.args
        if loop.op != "merged" or test.op != "eq" or not self._is_group_list(groups):
            return None
        key, wanted = test.args if loop.value in test.args[0].free else test.args[::-1]
        if loop.value in wanted.free or not all(map(is_safe, (key, wanted, cards))):
            return None
        within, known = _Within(self, groups), {loop.value: True}
        is_settled = within.is_settled(key, known) and within.is_settled(cards, known)
        return (key, wanted) if is_settled and key.free | cards.free <= {loop.value} else None

    def of_choices(self, choices: list[Choice]) -> Expr | None:
        """The list of groups that settles an action's parameters and their guards."""
        source = self.meaning(choices[0].source)
        parts = [choices[0].source, *(p for e in source.walk() for p in self.meaning(e).walk())]
        groups = next((part for part in parts if self._is_group_list(part)), None)
        if groups is None or any(
            v.holder and v.holder.kind == "card" for v in self.layout.variables
        ):
            return None
        within = _Within(self, groups)
        known: dict[Local, bool] = {}
        for choice in choices:
            is_inside = within.is_inside(choice.source, known)
            # Like cards are told apart by where they lie, and groups by their fields.
            if choice.local.type.kind in ("card", "group") and not is_inside:
                return None
            if not within.is_settled(choice.source, known):
                return None
            known[choice.local] = is_inside
            if not all(within.is_settled(guard.test, known) for guard in choice.guards):
                return None
        return groups

    def meaning(self, expr: Expr) -> Expr:
        while expr.op == "local" and expr.value in self.values:
            expr = self.values[expr.value]
        return expr

    def _is_group_list(self, expr: Expr) -> bool:
        expr = self.meaning(expr)
        return expr.op == "load" and expr.type.kind == "list" and expr.type.item.kind == "group"


class _Within:
    """`known` has the locals bound inside the value, and whether each is inside the groups."""

    def __init__(self, derived: Derived, groups: Expr) -> None:
        self.meaning = derived.meaning
        self.shape = shape_of(derived.meaning(groups))
        self.fields_end = GROUP_FIELDS + len(derived.layout.group_fields[groups.type.item.name])

    def _is_the_list(self, expr: Expr) -> bool:
        return expr.op == "load" and expr.type.kind == "list" and shape_of(expr) == self.shape

    def _entering(self, expr: Expr, known: Known) -> Known:
        return {**known, expr.value: self.is_inside(expr.args[0], known)}

    def is_inside(self, expr: Expr, known: Known) -> bool:
        """Whether a value is made only of these groups or their cards (or is none)."""
        if expr.op == "local" and expr.value in known:
            return known[expr.value]
        expr = self.meaning(expr)
        op, args = expr.op, expr.args
        if self._is_the_list(expr) or (op == "const" and expr.value is None):
            return True
        if op in ("where", "members", "minus", "keep", "need") or (op, expr.type.kind) == (
            "load",
            "cards",
        ):
            return self.is_inside(args[0], known)
        if op in ("inter", "union", "if"):
            return (any if op == "inter" else all)(self.is_inside(arg, known) for arg in args[-2:])
        if op in ("let", "map", "merged", "find"):
            return self.is_inside(args[-1], self._entering(expr, known))
        return False

    def is_settled(self, expr: Expr, known: Known) -> bool:
        """Whether all that an expression reads is in these groups."""
        if expr.op == "local" and expr.value in known:
            return True
        expr = self.meaning(expr)
        op, args = expr.op, expr.args
        if self._is_the_list(expr):
            return True
        if op in ("load", "where"):
            place = args[0]
            if op == "load" and place.op == "add" and place.args[1].op == "const":
                place, offset = place.args
                if place.type.kind != "group" or offset.value >= self.fields_end:
                    return False
            return self.is_inside(place, known) and self.is_settled(place, known)
        if op == "local" or op in STATE_READS or (op == "call" and expr.value.body.reads):
            return False
        inner = self._entering(expr, known) if op == "let" or op in LOOPS else known
        return all(self.is_settled(arg, inner if i else known) for i, arg in enumerate(args))
