"""Give slots to zones, variables and lists of groups."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import attrs

from rulelang import limits
from rulelang.check.model import Audience, Model, Place
from rulelang.check.problems import Once, already_told
from rulelang.check.typed import INVALID, Bind, Fixed, Literal
from rulelang.errors import Span, fault
from rulelang.ir import nodes as ir
from rulelang.ir.build import const
from rulelang.runtime import layout as at
from rulelang.runtime.layout import Holding, Layout, SeenBy
from rulelang.runtime.types import Kind, Order, Type
from rulelang.runtime.values import gather
from rulelang.syntax import ast


@attrs.define(eq=False)
class Places:
    model: Model
    layout: Layout
    known: Callable[[Fixed], Any]
    count_cards: Callable[[], int]

    #: The zone that each zone is refilled from, by address.
    refills: dict[int, int] = attrs.Factory(dict)
    #: What a new group's variables start as.
    group_defaults: dict[str, list[ir.Expr]] = attrs.Factory(dict)
    _zones: dict[ast.Holding, Holding] = attrs.Factory(dict)
    _once: Once = attrs.Factory(Once)

    def lay_out_zones(self) -> None:
        layout = self.layout
        box = self.allocate(
            "box", Type(Kind.ZONE, Order.PLAIN), None, 0, self.model.rules.header.span
        )
        zones = [p for p in self.model.places.values() if isinstance(p.node, ast.Zone)]
        for is_listed in (False, True):
            layout.listed_from = len(layout.initial)
            for place in (zone for zone in zones if self.is_listed(zone.type) == is_listed):
                self._zones[place.node] = self._allocated(place, 0)
        layout.listed_count = len(layout.initial) - layout.listed_from
        layout.initial += [()] * (2 * layout.listed_count)
        for place in zones:
            zone = self._zones[place.node] = self._with_audiences(self._zones[place.node], place)
            if place.top_seen_by is not None:
                tops = self._audiences(zone, place.top_seen_by)
                layout.tops.update(zip(zone.addresses, tops, strict=True))
        layout.zones = [
            *(self._zones[place.node] for place in zones),
            box._replace(seen_by=SeenBy.NOBODY, audiences=(0,)),
        ]
        for place in zones:
            if place.refilled_from is not None:
                zone, source = self._zones[place.node], self.holding(place.refilled_from)
                for index in range(zone.copies):
                    self.refills[zone.address + index] = source.address + (
                        index if source.holder else 0
                    )
        for name, fields in self.model.group_fields.items():
            layout.group_fields[name] = [
                Holding(f.node.name.text, f.type, Type(Kind.GROUP, name), offset, 1, f.node.span)
                for offset, f in enumerate(fields, at.GROUP_FIELDS)
            ]
            layout.group_variables[name], self.group_defaults[name] = [], []

    @property
    def zones_end(self) -> int:
        """The address after the last declared zone."""
        return self.layout.listed_from + self.layout.listed_count

    def is_listed(self, zone: Type) -> bool:
        """Whether a zone of this type may hold cards in known positions."""
        if zone.kind is Kind.GROUP or zone.name == Order.PLAIN:
            return False
        return zone.name != Order.SHUFFLED or self.model.stacks_cards

    def holding(self, node: ast.Holding) -> Holding:
        """The slots of a declaration. A variable gets them when it is first needed."""
        if node in self._zones:
            return self._zones[node]
        return self._once(node, node, lambda: self._lay_out(self.model.places[node]))

    def _lay_out(self, place: Place) -> Holding:
        layout, holder = self.layout, place.holder
        if place.type == INVALID.type:
            raise already_told()
        if place.initial is None:
            layout.group_lists.append(holding := self._allocated(place, ()))
        elif holder is not None and holder.kind is Kind.GROUP:
            initial, variables = self.known(place.initial), layout.group_variables[holder.name]
            offset = at.GROUP_FIELDS + len(layout.group_fields[holder.name]) + len(variables)
            holding = Holding(place.node.name.text, place.type, holder, offset, 1, place.node.span)
            variables.append(holding := self._with_audiences(holding, place))
            self.group_defaults[holder.name].append(const(initial, place.type))
        else:
            holding = self._allocated(place, self.known(place.initial))
            layout.variables.append(holding := self._with_audiences(holding, place))
        return holding

    def _with_audiences(self, holding: Holding, place: Place) -> Holding:
        if place.seen_by is SeenBy.ALL:
            return holding
        audiences = self._audiences(holding, place.seen_by)
        is_public = all(seats.bit_count() == self.layout.players for seats in audiences)
        seen_by = SeenBy.SOME if isinstance(place.seen_by, Audience) else place.seen_by
        return holding._replace(seen_by=seen_by, audiences=() if is_public else audiences)

    def _audiences(self, holding: Holding, who: SeenBy | Audience) -> tuple[int, ...]:
        """For each copy of a holding, the seats that a `seen by` names."""
        everyone, copies = self.layout.everyone, range(holding.copies)
        if who is SeenBy.OWNER or who is SeenBy.OTHERS:
            return tuple(1 << seat ^ (everyone if who is SeenBy.OTHERS else 0) for seat in copies)
        if isinstance(who, SeenBy):
            return (everyone if who is SeenBy.ALL else 0,) * holding.copies
        players = who.players
        if holding.holder is None or holding.holder.kind not in (Kind.PLAYER, Kind.ROW):
            return (gather(set(self.known(players))),) * holding.copies
        owners = (Literal(who.owner.type, copy) for copy in copies)
        lists = (Bind(players.value.type, who.owner, owner, players.value) for owner in owners)
        return tuple(gather(set(self.known(attrs.evolve(players, value=each)))) for each in lists)

    def _allocated(self, place: Place, initial: Any) -> Holding:
        return self.allocate(
            place.node.name.text, place.type, place.holder, initial, place.node.span
        )

    def allocate(
        self, name: str, type_: Type, holder: Type | None, initial: Any, span: Span
    ) -> Holding:
        """New slots: one, or one for each player, row or card."""
        layout, copies = self.layout, 1
        if holder is not None and holder.kind is Kind.ROW:
            copies = len(layout.tables[holder.name].rows)
        elif holder is not None:
            copies = layout.players if holder.kind is Kind.PLAYER else self.count_cards()
        if len(layout.initial) + copies > limits.SLOTS:
            raise fault(span, f"a game has at most {limits.SLOTS:,} zones and variables")
        layout.initial += [initial] * copies
        return Holding(name, type_, holder, len(layout.initial) - copies, copies, span)
