"""Card types and decks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from rulelang import limits
from rulelang.errors import a, suggestion
from rulelang.runtime import layout as at
from rulelang.runtime import types
from rulelang.runtime.types import Kind, Type
from rulelang.runtime.values import Field, cards_in
from rulelang.semantics.fold import const
from rulelang.semantics.ir import Expr
from rulelang.semantics.scope import Scope
from rulelang.syntax.nodes import Node, children

if TYPE_CHECKING:
    from rulelang.semantics.world import World


class Face(NamedTuple):
    """What all the copies of a card have in common."""

    type: str
    fields: dict[str, Any]
    line: Node


class Cards:
    def __init__(self, world: World) -> None:
        self.world = world
        self.layout = world.layout
        self.declared = {node.name: node for node in world.rules.all("card")}
        self._by_name: dict[str, int] = {}
        self._lines_tried = 0
        self._tables: dict[str, Expr] = {}

    def build(self) -> list[str]:
        """Number the cards in the order of the decks, and return their names."""
        decks = self.world.rules.all("deck")
        return self.world.once("cards", decks[0] if decks else self.world.rules.header, self._build)

    def of_type(self, name: str) -> Expr:
        self.build()
        return const(self.layout.card_types[name], Type(Kind.CARDS, name))

    def called(self, name: str, place: Node) -> int:
        """All the copies of a card."""
        self.build()
        name = name if name in self._by_name else self.layout.renamed.get(name, name)
        if name not in self._by_name:
            raise place.fault(f'there is no card called "{name}"{suggestion(name, self._by_name)}')
        return self._by_name[name]

    def field(self, name: str) -> Expr:
        """A field's value for each card, as a table for `lookup`."""
        if name not in self._tables:
            type_, values = self.layout.card_fields[name]
            is_total = len(values) == len(self.build())
            table = tuple(values.values()) if is_total else Field(name, values)
            self._tables[name] = const(table, types.list_of(type_))
        return self._tables[name]

    def fields_within(self, type_name: str) -> list[str]:
        """The fields that a card of this type, or of a type below it, has."""
        self.build()
        below = [name for name in self.declared if type_name in self.lineage(name)]
        return [field for name in (type_name, *below) for field in self._fields(name)]

    def lineage(self, name: str) -> list[str]:
        """A card type, and each type above it."""
        line = [name]
        while line[-1] != "Card":
            parent = self.declared[line[-1]].items[1]
            if parent is not None and parent.text != "Card" and parent.text not in self.declared:
                hint = suggestion(parent.text, self.declared)
                raise parent.fault(f"there is no card type called '{parent.text}'{hint}")
            if parent is not None and (parent.text in line or len(line) > limits.INDENTS):
                raise parent.fault("these card types go round in a circle, or nest too deeply")
            line.append(parent.text if parent else "Card")
        return line

    def _fields(self, name: str) -> dict[str, Node]:
        kinds = [self.declared[kind] for kind in self.lineage(name)[::-1] if kind in self.declared]
        return {field.name: field for kind in kinds for field in kind.lines}

    def _build(self) -> list[str]:
        world, layout = self.world, self.layout
        for kind in self.declared.values():
            self.lineage(kind.name)
            for field in kind.lines:
                self._declare_field(field)
        faces: dict[str, Face] = {}
        homes: dict[str, list[int]] = {}
        settings = world.settings_of("TEXT")
        for deck in world.rules.all("deck"):
            _, zone, times, _ = deck.items
            home = world.places.shared_zone(zone).address if zone else at.BOX
            repeats = self._count(times, Scope()) if times else 1
            for line in deck.lines:
                for scope in self._bindings(children(line.items[4]), Scope()):
                    name, copies, face = self._face(line, scope, settings)
                    if faces.setdefault(name, face)[:2] != face[:2]:
                        message = f'two different cards are called "{name}"'
                        raise line.fault(message, faces[name].line)
                    if sum(map(len, homes.values())) + copies * repeats > limits.CARDS:
                        raise line.fault(f"a game has at most {limits.CARDS:,} cards")
                    homes.setdefault(name, []).extend([home] * (copies * repeats))
                    if len(homes) > limits.CARDS:
                        raise line.fault(f"a game has at most {limits.CARDS:,} cards")
        for (name, _), setting in settings.items():
            if name not in self._by_name:
                hint = suggestion(name, faces)
                raise setting.items[0].fault(f'there is no card called "{name}"{hint}')
        self._by_name = {}
        layout.card_types = dict.fromkeys(["Card", *self.declared], 0)
        for name, face in faces.items():
            self._number(name, face, homes[name])
        layout.card_fields["name"] = types.TEXT, dict(enumerate(layout.names))
        return layout.names

    def _declare_field(self, field: Node) -> None:
        if field.name in ("name", "zone", "owner", "copies"):
            raise field.items[0].fault(f"every card has a '{field.name}' already")
        type_ = self.world.type(field.items[1])
        known = self.layout.card_fields.setdefault(field.name, (type_, {}))[0]
        if known != type_:
            raise field.fault(f"on another card, '{field.name}' is {types.describe(known)}")
        if field.items[2] is not None:
            self.world.expressions.constant(field.items[2], type_)

    def _number(self, name: str, face: Face, homes: list[int]) -> None:
        layout = self.layout
        first = len(layout.names)
        mask = self._by_name[name] = ((1 << len(homes)) - 1) << first
        layout.names += [name] * len(homes)
        layout.faces += [first] * len(homes)
        layout.homes += homes
        for kind in self.lineage(face.type):
            layout.card_types[kind] |= mask
        for field, value in face.fields.items():
            layout.card_fields[field][1].update(dict.fromkeys(cards_in(mask), value))

    def _bindings(self, binders: list[Node], scope: Scope) -> Iterator[Scope]:
        """A scope for each card that a line's `for` clauses stand for."""
        if not binders:
            yield scope
            return
        expressions = self.world.expressions
        items = expressions.as_list(expressions.selection(binders[0], scope), binders[0])
        for value in expressions.evaluated(items, binders[0]):
            self._lines_tried += 1
            if self._lines_tried > 10 * limits.CARDS:
                raise binders[0].fault(f"a game has at most {limits.CARDS:,} cards")
            inner = scope.inner()
            inner.names[binders[0].name] = const(value, items.type.item)
            yield from self._bindings(binders[1:], inner)

    def _count(self, node: Node, scope: Scope) -> int:
        count: int = self.world.expressions.constant(node, types.INT, scope).value
        if count < 0:
            raise node.fault("a number of cards cannot be below 0")
        return count

    def _face(
        self, line: Node, scope: Scope, settings: dict[tuple[str, str], Node]
    ) -> tuple[str, int, Face]:
        expressions = self.world.expressions
        count, kind, title, traits, _ = line.items
        if kind.text != "Card" and kind.text not in self.declared:
            hint = suggestion(kind.text, self.declared)
            raise kind.fault(f"there is no card type called '{kind.text}'{hint}")
        names = [expressions.title(title, scope)]
        while (renaming := settings.get((names[-1], "name"))) is not None:
            if (new := expressions.title(renaming.items[1], scope)) in names:
                break
            names.append(new)
        name = names[-1]
        self._by_name.update(dict.fromkeys(names, 0))
        self.layout.renamed.update(dict.fromkeys(names[:-1], name))
        fields = self._fields(kind.text)
        given = {field: node.items[2] for field, node in fields.items()}
        own = (s for (card, field), s in settings.items() if card in names and field != "name")
        changes = [(setting.items[0].items[1], setting.items[1]) for setting in own]
        written = [trait.items for trait in children(traits)]
        for index, (field, value) in enumerate([*written, *changes]):
            if index >= len(written) and field.text == "copies":
                count = value
            elif field.text not in fields:
                hint = suggestion(field.text, fields)
                raise field.fault(f"{a(kind.text)} has no field '{field.text}'{hint}")
            elif index < len(written) and any(field.text == f.text for f, _ in written[:index]):
                raise field.fault(f"'{field.text}' is given twice")
            else:
                given[field.text] = value
        values = {}
        for field, node in given.items():
            if node is None:
                raise line.fault(f"{a(kind.text)} needs a '{field}'; add 'with {field} ...'")
            values[field] = expressions.constant(
                node, self.layout.card_fields[field][0], scope
            ).value
        if not name.strip() or name == "?":
            raise title.fault("a card needs a name, and '?' stands for a hidden card")
        return name, self._count(count, scope), Face(kind.text, values, line)
