"""Zones, variables and groups: everything that has slots in a state."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rulelang.errors import suggestion
from rulelang.runtime import layout as at
from rulelang.runtime import types
from rulelang.runtime.layout import Holding
from rulelang.runtime.types import Kind, Type
from rulelang.syntax.nodes import Node

if TYPE_CHECKING:
    from rulelang.semantics.world import World


class Places:
    def __init__(self, world: World) -> None:
        self.world = world
        self.layout = world.layout
        #: Each declaration, by its holder (None for the game's own) and its name.
        self.declared: dict[tuple[Type | None, str], Node] = {}
        self._held: dict[Type, dict[str, Type]] = {}
        self.zones: dict[tuple[Type | None, str], Holding] = {}
        #: The zone that each zone is refilled from, by address.
        self.refills: dict[int, int] = {}
        #: What a new group's variables start as.
        self.group_defaults: dict[str, list[Any]] = {}
        self.has_placed_cards = "on_top" in world.nodes or "underneath" in world.nodes

    def lay_out_zones(self) -> None:
        world, layout = self.world, self.layout
        for node in world.rules.all("zone", "var", "groups"):
            world.attempt(self._declare, node)
        box = world.allocate("box", Type(Kind.ZONE, "plain"), None, 0, world.rules.header)
        box = box._replace(seen_by="nobody")
        traits = {
            key: world.attempt(self._traits, node, key[0])
            for key, node in self.declared.items()
            if node.kind == "zone"
        }
        world.raise_problems()
        for is_listed in (False, True):
            layout.listed_from = len(layout.initial)
            for (holder, name), trait in traits.items():
                assert trait is not None
                type_ = Type(Kind.ZONE, trait.get("order", "plain"))
                if self.is_listed(type_) == is_listed:
                    zone = world.allocate(name, type_, holder, 0, self.declared[holder, name])
                    self.zones[holder, name] = zone._replace(seen_by=trait["seen"])
        layout.listed_count = len(layout.initial) - layout.listed_from
        layout.initial += [()] * (2 * layout.listed_count)
        layout.zones = [*(self.zones[key] for key in traits), box]
        for key in traits:
            for trait_node in self.declared[key].items[1].items:
                if trait_node.kind == "refilled":
                    world.attempt(self._refill, self.zones[key], trait_node.items[0])

    def is_listed(self, zone: Type) -> bool:
        """Whether a zone of this type may hold cards in known positions."""
        if zone.kind == "group" or zone.name == "plain":
            return False
        return zone.name != "shuffled" or self.has_placed_cards

    def _declare(self, node: Node) -> None:
        holder = None
        if node.kind == "held":
            holder = self.world.named_type(node.items[0])
            allowed = ["player", "row"] + ["card", "group"] * (node.items[1].kind == "var")
            if holder.kind not in allowed:
                message = "players and table rows can have zones; cards and groups, variables too"
                raise node.items[0].fault(message)
            node = node.items[1]
            taken: list[str] = []
            if holder.kind == "row":
                taken = self.world.columns(holder.name)
            elif holder.kind in ("card", "group"):
                kinds = self.world.rules.all(holder.kind)
                taken = [field.name for kind in kinds for field in kind.lines]
            if node.name in taken or node.name in self.names_of(holder):
                raise node.items[0].fault(f"the name '{node.name}' is already taken here")
            self.names_of(holder)[node.name] = holder
        self.declared[holder, node.name] = node

    def _traits(self, zone: Node, holder: Type | None) -> dict[str, str]:
        choices = {"order": ["ordered", "shuffled"], "seen": ["all", "owner", "nobody"]}
        traits: dict[str, str] = {}
        for trait in zone.items[1].items:
            if trait.kind in traits:
                raise trait.fault("the zone already says this, or the opposite")
            if trait.kind in choices and trait.name not in choices[trait.kind]:
                words = " or ".join(f"'{word}'" for word in choices[trait.kind])
                words += ", 'seen by ...' or 'refilled from ...'" * (trait.kind == "order")
                hint = suggestion(trait.name, choices[trait.kind])
                raise trait.items[0].fault(f"expected {words}{hint}")
            traits[trait.kind] = trait.name
        if "seen" not in traits:
            raise zone.items[1].fault("say who sees it: 'seen by all', 'owner' or 'nobody'")
        if traits["seen"] == "owner" and holder != types.PLAYER:
            raise zone.items[1].fault("only a zone under 'each player has' has an owner")
        return traits

    def _refill(self, zone: Holding, name: Node) -> None:
        own = self.zones.get((zone.holder, name.text))
        source = own or self.shared_zone(name)
        for index in range(zone.copies):
            self.refills[zone.address + index] = source.address + (index if own else 0)

    def shared_zone(self, name: Node) -> Holding:
        shared = {n: zone for (holder, n), zone in self.zones.items() if holder is None}
        if name.text not in shared:
            hint = suggestion(name.text, shared)
            raise name.fault(f"there is no shared zone called '{name.text}'{hint}")
        return shared[name.text]

    def lay_out_variables(self) -> None:
        for group in self.world.rules.all("group"):
            self.world.attempt(self.group_fields, group.name)
        for holder, name in self.declared:
            self.world.attempt(self.holding, holder, name)

    def names_of(self, holder: Type) -> dict[str, Type]:
        """The zones and variables that a value of this type has, and the holder of each."""
        return self._held.setdefault(types.CARD if holder.kind == "card" else holder, {})

    def holding(self, holder: Type | None, name: str) -> Holding:
        node = self.declared[holder, name]
        if node.kind == "zone":
            return self.zones[holder, name]
        work = self._variable if node.kind == "var" else self._group_list
        return self.world.once((holder, name), node, lambda: work(node, holder))

    def _variable(self, node: Node, holder: Type | None) -> Holding:
        world = self.world
        _, written, initial, _ = node.items
        wanted = world.type(written) if written else None
        value = world.expressions.constant(initial, wanted)
        type_ = wanted or types.general(value.type)
        if types.is_vague(type_):
            example = "list of int" if type_.kind == "list" else "player or none"
            raise initial.fault(f"give the type too, like 'var {node.name}: {example} = ...'")
        if types.mentions(type_, Kind.GROUP):
            raise node.fault("a variable cannot hold a group, since groups dissolve")
        if holder is not None and holder.kind == "group":
            offset = at.GROUP_FIELDS + len(self.group_fields(holder.name))
            variables = self.layout.group_variables[holder.name]
            variables.append(
                Holding(node.name, type_, holder, offset + len(variables), 1, node.span)
            )
            self.group_defaults[holder.name].append(value)
            return variables[-1]
        self.layout.variables.append(world.allocate(node.name, type_, holder, value.value, node))
        return self.layout.variables[-1]

    def _group_list(self, node: Node, holder: Type | None) -> Holding:
        kind = self.world.named_type(node.items[1])
        if kind.kind != "group":
            raise node.items[1].fault(f"'{node.items[1].text}' is not declared with 'group'")
        holding = self.world.allocate(node.name, types.list_of(kind), holder, (), node)
        self.layout.group_lists.append(holding)
        return holding

    def group_fields(self, name: str) -> list[Holding]:
        if name not in self.layout.group_fields:
            fields: list[Holding] = []
            for field in self.world.names[name].lines:
                type_ = self.world.type(field.items[1])
                if type_.kind not in ("int", "bool", "text", "word", "player", "row"):
                    raise field.fault("a group is named by its fields, so each is one plain value")
                if field.items[2] is not None or any(f.name == field.name for f in fields):
                    raise field.fault("each field of a group is given once, when the group forms")
                offset = at.GROUP_FIELDS + len(fields)
                fields.append(
                    Holding(field.name, type_, Type(Kind.GROUP, name), offset, 1, field.span)
                )
            self.layout.group_fields[name] = fields
            self.layout.group_variables[name] = []
            self.group_defaults[name] = []
        return self.layout.group_fields[name]
