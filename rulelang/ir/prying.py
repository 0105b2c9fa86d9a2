"""Find how an action's being legal may rest on hidden cards."""

from __future__ import annotations

from collections.abc import Sequence

from rulelang.ir import nodes as ir
from rulelang.ir import operations as op
from rulelang.ir.build import before_picks
from rulelang.ir.evaluate import Evaluator
from rulelang.ir.looking import EITHER, RISES, Looks, Scope, Value, ZoneLook, is_whole
from rulelang.ir.nodes import Const, Expr, Local, Read
from rulelang.runtime import layout as at
from rulelang.runtime.actions import Part
from rulelang.runtime.layout import Layout
from rulelang.runtime.looks import Prying
from rulelang.runtime.types import Kind, holds_cards
from rulelang.runtime.values import Fault

_LITTLE_FUEL = 1_000


class Guards:
    """What an action's being legal may rest on. The locals in `selves` hold its player."""

    def __init__(
        self, layout: Layout, hidden: tuple[int, ...], rule: ir.ActionRule, selves: list[Local]
    ) -> None:
        self._layout, self._hidden, self._selves = layout, hidden, selves
        self._sources = {choice.local: _offered(rule, choice) for choice in rule.choices}
        self._scope = Scope()
        self.prying, self.sought = Prying(0), 0
        #: For each test, its looks at zones that the player sees, but does not have.
        self.shown: dict[Expr, list[ZoneLook]] = {}
        guards = list(rule.guards)
        for choice in rule.choices:
            self._choose(choice)
            guards += choice.guards
        tests = [*(guard.test for guard in guards), *self._sources.values()]
        if any(holds_cards(local.type) for test in tests for local in test.free):
            self.prying |= Prying.AT_CHOICE
        if EITHER in [self._test(guard.test).trend for guard in guards] and self.sought:
            self.prying |= Prying.UNEVENLY
        if rule.kind.is_secret and len(rule.body) > 1:
            self.prying |= Prying.TRIGGERS

    def _choose(self, choice: ir.Choice) -> None:
        source, offered = self._sources[choice.local], Looks(self._layout, self._hidden)
        if is_whole(source) or _is_by_type(source):
            # The card that is chosen shows all that such a source asks of a hand.
            value = offered.add(source, self._scope)
            if not all(map(self._is_seen, offered.zones)):
                self.prying |= Prying.NAMES_OTHERS if is_whole(source) else Prying.AT_OTHERS
        else:
            value = self._test(source)
            self.prying |= Prying.UNEVENLY if value.trend == EITHER else Prying(0)
        alias = Read(choice.local.type, choice.local)
        self._scope[choice.local] = Value(is_named=value.is_named, alias=alias)
        self.prying |= Prying(0) if is_whole(source) else Prying.AT_CHOICE

    def _test(self, test: Expr) -> Value:
        looks = Looks(self._layout, self._hidden)
        value = looks.add(test, self._scope)
        for look in looks.zones:
            self.sought |= look.cards
            if not self._is_seen(look):
                self.prying |= Prying.AT_OTHERS
            elif self._is_own(look):
                self.prying |= Prying.AT_OWN
                self.prying |= Prying(0) if value.trend == RISES else Prying.AGAINST_OWN
            else:
                self.shown.setdefault(test, []).append(look)
        return value

    def _is_own(self, look: ZoneLook) -> bool:
        match look.zone:
            case ir.Binary(left=Read(local=holder)):
                return holder in self._selves
        return False

    def _is_seen(self, look: ZoneLook) -> bool:
        """Whether the player sees the zone, whoever they are and whatever they choose."""
        match look.zone:
            case ir.Binary(left=holder, right=Const(value=first)) if (
                holder.type.kind is Kind.PLAYER
            ):
                return all(
                    self._layout.audience(first + owner) >> seat & 1
                    for seat in range(self._layout.players)
                    for owner in self._owners(holder, seat)
                )
        return False

    def _owners(self, holder: Expr, seat: int) -> Sequence[int]:
        """The seats that `holder` may be, when this one decides."""
        seats, known = tuple(range(self._layout.players)), dict.fromkeys(self._selves, seat)
        source = self._sources.get(holder.local) if isinstance(holder, Read) else None
        is_others = isinstance(source, ir.Binary) and source.op is op.OTHERS
        evaluator = Evaluator(_LITTLE_FUEL, {at.IN_PLAY: seats} if is_others else {})
        try:
            owners = evaluator.value(source, known) if source else [evaluator.value(holder, known)]
        except Fault:
            return seats
        return [owner for owner in owners if owner is not None]


def _offered(rule: ir.ActionRule, choice: ir.Choice) -> Expr:
    """A choice's source. That a pick of several takes no card twice tells nothing of the cards."""
    cards = before_picks(choice.source) if rule.kind.part is Part.ITEM else None
    return cards or choice.source


def _is_by_type(source: Expr) -> bool:
    """Whether this is the cards of some zones, less those of the wrong kinds."""
    match source:
        case ir.Binary(op=op.INTER | op.MINUS, right=Const()):
            return is_whole(source.left) or _is_by_type(source.left)
    return False
