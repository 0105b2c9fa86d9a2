"""Find the values that depend on one list of groups and nothing else.

`Zones` gives a list of groups a new tuple whenever a card enters or leaves one of them, so such a
value can be remembered under the identity of that tuple, until the groups change.
"""

from __future__ import annotations

from collections.abc import Mapping

from rulelang.ir import nodes as ir
from rulelang.ir import operations as ops
from rulelang.ir.nodes import Binary, Const, Expr, Let, Load, Local, Loop, LoopKind, Read, Unary
from rulelang.ir.reuse import is_safe, shape_of
from rulelang.runtime.layout import GROUP_FIELDS, Layout
from rulelang.runtime.types import Kind

Known = Mapping[Local, bool]


class Derived:
    """`values` has what the locals around the expression stand for, where that is known."""

    def __init__(self, layout: Layout, values: Mapping[Local, Expr]) -> None:
        self.layout = layout
        self.values = values

    def is_settled_by_its_source(self, loop: Loop) -> bool:
        """Whether a loop goes through a list of groups, and reads nothing outside them."""
        return self._is_group_list(loop.source) and _Within(self, loop.source).is_settled(loop, {})

    def of_selection(self, loop: Loop) -> tuple[Expr, Expr] | None:
        """For the cards of those groups whose key equals a value: the key, and the value."""
        test, cards, group = loop.test, loop.body, loop.local
        if loop.kind is not LoopKind.MERGED or not self._is_group_list(loop.source):
            return None
        if not isinstance(test, Binary) or test.op is not ops.EQ:
            return None
        key, wanted = (
            (test.left, test.right) if group in test.left.free else (test.right, test.left)
        )
        if group in wanted.free or not all(map(is_safe, (key, wanted, cards))):
            return None
        within, known = _Within(self, loop.source), {group: True}
        is_settled = within.is_settled(key, known) and within.is_settled(cards, known)
        return (key, wanted) if is_settled and key.free | cards.free <= {group} else None

    def of_choices(self, choices: list[ir.Choice]) -> Expr | None:
        """The list of groups that settles an action's parameters and their guards."""
        if not self.layout.group_lists or self.layout.has_card_variables:
            return None
        source = choices[0].source
        inside = (p for part in ir.walk(self.meaning(source)) for p in ir.walk(self.meaning(part)))
        groups = next(filter(self._is_group_list, [source, *inside]), None)
        if groups is None:
            return None
        within = _Within(self, groups)
        known: dict[Local, bool] = {}
        for choice in choices:
            is_inside = within.is_inside(choice.source, known)
            # Like cards are told apart by where they lie, and groups by their fields.
            if choice.local.type.kind in (Kind.CARD, Kind.GROUP) and not is_inside:
                return None
            if not within.is_settled(choice.source, known):
                return None
            known[choice.local] = is_inside
            if not all(within.is_settled(guard.test, known) for guard in choice.guards):
                return None
        return groups

    def meaning(self, expr: Expr) -> Expr:
        while isinstance(expr, Read) and expr.local in self.values:
            expr = self.values[expr.local]
        return expr

    def _is_group_list(self, expr: Expr) -> bool:
        expr = self.meaning(expr)
        item = expr.type.of
        return isinstance(expr, Load) and item is not None and item.kind is Kind.GROUP


class _Within:
    """`known` has the locals bound inside the value, and whether each is inside the groups."""

    def __init__(self, derived: Derived, groups: Expr) -> None:
        self.meaning = derived.meaning
        self.shape = shape_of(derived.meaning(groups))
        self.fields_end = GROUP_FIELDS + len(derived.layout.group_fields[groups.type.item.name])

    def _is_the_list(self, load: Load) -> bool:
        return load.type.kind is Kind.LIST and shape_of(load) == self.shape

    def _entering(self, local: Local, source: Expr, known: Known) -> Known:
        return {**known, local: self.is_inside(source, known)}

    def is_inside(self, expr: Expr, known: Known) -> bool:
        """Whether a value is made only of these groups or their cards (or is none)."""
        if isinstance(expr, Read) and expr.local in known:
            return known[expr.local]
        match expr := self.meaning(expr):
            case Load():
                return self._is_the_list(expr)
            case Const():
                return expr.value is None
            case (
                Unary(op=ops.ZONE_OF | ops.MEMBERS | ops.NEED | ops.CARDS_IN, operand=whole)
                | Binary(op=ops.MINUS, left=whole)
                | Loop(kind=LoopKind.KEEP, source=whole)
            ):
                return self.is_inside(whole, known)
            case Binary(op=ops.INTER):
                return self.is_inside(expr.left, known) or self.is_inside(expr.right, known)
            case Binary(op=ops.UNION, left=one, right=other) | ir.If(then=one, otherwise=other):
                return self.is_inside(one, known) and self.is_inside(other, known)
            case Let():
                return self.is_inside(expr.body, self._entering(expr.local, expr.bound, known))
            case Loop(kind=LoopKind.MAP | LoopKind.MERGED | LoopKind.FIND):
                return self.is_inside(expr.body, self._entering(expr.local, expr.source, known))
        return False

    def is_settled(self, expr: Expr, known: Known) -> bool:
        """Whether all that an expression reads is in these groups."""
        if isinstance(expr, Read) and expr.local in known:
            return True
        match expr := self.meaning(expr):
            case Load() if self._is_the_list(expr):
                return True
            case Load(address=Binary(op=ops.OFFSET, left=group, right=Const(value=offset))):
                is_a_field = group.type.kind is Kind.GROUP and offset < self.fields_end
                return is_a_field and self.is_inside(group, known) and self.is_settled(group, known)
            case Unary(op=ops.CARDS_IN | ops.ZONE_OF):
                return self.is_inside(expr.operand, known) and self.is_settled(expr.operand, known)
            case Read() | Load() | ir.Mark():
                return False
            case Unary() | Binary() if expr.op.reads:
                return False
            case ir.Call() if expr.function.body.reads:
                return False
            case Let(bound=source) | Loop(source=source):
                known = self._entering(expr.local, source, known)
        return all(self.is_settled(operand, known) for operand in expr.operands)
