"""What a name means, alone or after a dot."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulelang.errors import a, suggestion
from rulelang.runtime import layout as at
from rulelang.runtime import types
from rulelang.runtime.layout import Holding
from rulelang.runtime.types import INT, PLAYER, Kind, Type, list_of, optional
from rulelang.runtime.values import Field, cards_in
from rulelang.semantics.builtins import USAGE
from rulelang.semantics.fold import all_of, bind, const, load, make, read, retyped
from rulelang.semantics.ir import Expr, Local
from rulelang.semantics.scope import Scope
from rulelang.syntax.nodes import Node

if TYPE_CHECKING:
    from rulelang.semantics.world import World

#: Names that the engine keeps up to date. A game's own name of the same spelling wins.
ENGINE = {
    "active": (at.ACTIVE, PLAYER),
    "next_player": (at.NEXT, optional(PLAYER)),
    "turns": (at.TURNS, INT),
    "winners": (at.WINNERS, list_of(PLAYER)),
    "scores": (at.SCORES, list_of(INT)),
}
_SIZES = ("size", "count", "length", "len")
_HABITS = {
    **{word: f"; write '{word.lower()}'" for word in ("True", "False", "None")},
    **dict.fromkeys(["my", "I", "you", "self", "player", "current_player"], "; write 'me'"),
    "yes": "; write 'true'",
    "no": "; write 'false'",
    "opponent": "; take one from 'opponents', with 'for' or 'chooses'",
}
_OTHERS = ("me", "players", "seats", "opponents", "box", "Card", "is_over")


class Names:
    def __init__(self, world: World) -> None:
        self.world = world

    def name(self, node: Node, scope: Scope, hint: Type | None) -> Expr:
        world, name = self.world, node.text
        words = world.layout.words.get(hint.name, ()) if hint and hint.kind == "word" else ()
        if hint is not None and name in words:
            return const(name, types.required(hint))
        if name in scope.names:
            return scope.names[name]
        if name in world.names:
            return self._declared(world.names[name], node, scope)
        if (built_in := self._built_in(node, scope)) is not None:
            return built_in
        holders = [holder for holder, other in world.places.declared if other == name and holder]
        decks = [deck for deck in world.rules.all("deck") if name in (deck.name, "deck")]
        kinds = [kind for kind, other in world.rules.parts if other == name]
        if name in _HABITS and not words:
            advice = _HABITS[name]
        elif decks:
            zone = decks[0].items[1].text if decks[0].items[1] else "box"
            advice = f" in play; the deck's cards begin in the zone '{zone}'"
        elif name in USAGE:
            advice = f" on its own; it is written {USAGE[name][1]}"
        elif words:
            advice = f"; this option is one of {', '.join(words)}"
        elif holders:
            example = "me" if holders[0] == PLAYER else "x"
            advice = f" on its own; say whose it is, like '{example}.{name}'"
        elif any(node is line.items[0] for line in world.nodes.get("assign", ())):
            near = suggestion(name, [*scope.names, *world.names, "next_player"])
            advice = near or f"; to name a new value, write 'let {name} = ...'"
        elif any(line.name == name for line in world.nodes.get("let", ())):
            advice = " here; a 'let' lasts only to the end of its own block"
        else:
            advice = suggestion(name, [*scope.names, *world.names, *ENGINE, *_OTHERS])
            advice = advice or "".join(f" with a value; it is {a(kind)}" for kind in kinds[:1])
        raise node.fault(f"there is nothing called '{name}'{advice}")

    def me(self, scope: Scope) -> Expr:
        return scope.names.get("me") or load(at.ACTIVE, PLAYER)

    def _declared(self, declaration: Node, node: Node, scope: Scope) -> Expr:
        world, name = self.world, node.text
        match declaration.kind:
            case "option":
                return world.options[name]
            case "row":
                return world.rows[name]
            case "table":
                rows = range(len(world.layout.tables[name].rows))
                return const(tuple(rows), list_of(Type(Kind.ROW, name)))
            case "card":
                return world.cards.of_type(name)
            case "define" | "measure":
                return world.expressions.formulas.call(declaration, node, [], scope)
            case "group":
                raise node.fault(f"'{name}' is a kind of group; name a list of them instead")
        holding = world.places.holding(None, name)
        return self._held(holding, const(holding.address))

    def _built_in(self, node: Node, scope: Scope) -> Expr | None:
        world, name = self.world, node.text
        if name in ENGINE:
            world.layout.reads_turns |= name == "turns"
            return load(*ENGINE[name])
        match name:
            case "me":
                return self.me(scope)
            case "players":
                return world.in_play
            case "seats":
                return world.seats
            case "opponents":
                return world.expressions.builtins.round_the_table("others", self.me(scope))
            case "box":
                return const(at.BOX, Type(Kind.ZONE, "plain"))
            case "Card":
                return world.cards.of_type("Card")
            case "is_over":
                ending = load(at.ENDING, optional(types.TEXT))
                return make("ne", types.BOOL, ending, const(None, types.NONE))
        if name[0] == "p" and name[1:].isascii() and name[1:].isdigit() and len(name) < 4:
            sizes = world.rules.parts["players", "players"].items
            if not 1 <= int(name[1:]) <= (most := int((sizes[1] or sizes[0]).text)):
                raise node.fault(f"there is no {name} in a game of at most {most} players")
            return make("seat", PLAYER, const(int(name[1:])), const(world.layout.players))
        return None

    def _held(self, holding: Holding, address: Expr) -> Expr:
        # A variable that holds a zone differs from a zone in having no known order.
        if holding.type.kind == "zone" and holding.type.name:
            return retyped(address, holding.type)
        return load(address, holding.type)

    def address(self, whole: Expr, name: str) -> tuple[Holding, Expr] | None:
        """The zone or variable `whole.name`, if there is one, and where its slot is."""
        places = self.world.places
        holder = places.names_of(types.required(whole.type)).get(name)
        if holder is None:
            return None
        holding = places.holding(holder, name)
        if holder.kind == "card" and holder.name != "Card":
            cards = cards_in(self.world.cards.of_type(holder.name).value)
            table = Field(name, {card: holding.address + card for card in cards})
            return holding, make("lookup", INT, const(table, list_of(INT)), whole)
        return holding, make("add", INT, whole, const(holding.address))

    def attribute(self, whole: Expr, node: Node) -> Expr:
        world, name, type_ = self.world, node.text, whole.type
        if (held := self.address(whole, name)) is not None:
            return self._held(*held)
        known = list(world.places.names_of(types.required(type_)))
        if type_.kind == "row":
            known += world.columns(type_.name)
            if name in known:
                item, values = world.column(type_.name, name)
                return make("lookup", item, const(values, list_of(item)), whole)
        elif type_.kind == "card":
            known += ["name", *world.cards.fields_within(type_.name)]
            if name in known:
                table = world.cards.field(name)
                return make("lookup", table.type.item, table, whole)
            whole = make("where", types.ZONE, whole)
            groups = {node.name.lower(): node.name for node in world.rules.all("group")}
            known += ["zone", *groups]
            if name == "zone":
                return whole
            if name in groups:
                return self._as_group(whole, Type(Kind.GROUP, groups[name], optional=True))
        elif type_.kind == "group":
            for field in world.places.group_fields(type_.name):
                if field.name == name:
                    return load(make("add", INT, whole, const(field.address)), field.type)
                known.append(field.name)
        if type_.kind in ("card", "zone", "group"):
            known.append("owner")
            if name == "owner":
                return make("owner", optional(PLAYER), whole)
        what = a(type_.name) if type_.kind == "card" else types.describe(type_)
        listing = f"; it has {', '.join(dict.fromkeys(known[:15]))}" if known else ""
        if name in _SIZES and type_.kind in ("zone", "group", "cards", "list"):
            raise node.fault(f"{what} has no '{name}'; for how many there are, write count(...)")
        if type_.kind in ("list", "cards"):
            listing = "; go through them one by one, with 'for'"
        raise node.fault(f"{what} has no '{name}'{suggestion(name, known) or listing}")

    def _as_group(self, zone: Expr, kind: Type) -> Expr:
        """The zone if it is a group of this kind, and otherwise none."""
        places, layout = self.world.places, self.world.layout
        local = Local("", types.ZONE)
        test = make("le", types.BOOL, const(layout.listed_from + layout.listed_count), read(local))
        if len(self.world.rules.all("group")) > 1:
            lists = [key for key, node in places.declared.items() if node.kind == "groups"]
            own = [h for key in lists if (h := places.holding(*key)).type.item.name == kind.name]
            homes = const(tuple(h.address + i for h in own for i in range(h.copies)), list_of(INT))
            home = load(make("add", INT, read(local), const(at.GROUP_HOME)), INT)
            test = all_of(test, make("contains", types.BOOL, home, homes))
        return bind(local, zone, make("if", kind, test, read(local), const(None, kind)))
