"""What a game is made of at one table size, as data for an app."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, Literal, TypeVar, cast

import attrs

from rulelang.check.options import Option, filled
from rulelang.compiler import Compilation
from rulelang.lower.displays import displays
from rulelang.runtime.actions import ActionKind, Parameter
from rulelang.runtime.displays import Hints
from rulelang.runtime.layout import BOX, Holding, Layout
from rulelang.runtime.naming import seen_by, shown
from rulelang.runtime.shapes import Data, Value
from rulelang.runtime.types import Order, Type
from rulelang.syntax import ast


@attrs.frozen
class CardSchema:
    """All the copies of one card. `types` runs from its own type up to `Card`."""

    name: str
    types: tuple[str, ...]
    copies: int
    fields: Mapping[str, Value]
    #: Its own note, or else that of its nearest type that has one.
    note: str
    hints: Hints


@attrs.frozen
class TableSchema:
    """`columns` has each column's type, and `rows` each row's cells, in order."""

    name: str
    columns: Mapping[str, str]
    rows: Mapping[str, Mapping[str, Value]]
    #: For a grid, its number of columns. Its rows run from a1 along the first row of cells.
    grid_width: int | None
    note: str
    hints: Hints
    row_hints: Mapping[str, Hints]


@attrs.frozen
class ZoneSchema:
    """`holder` is "player" or a table's name if each of those has one, here and below."""

    name: str
    holder: str | None
    order: Literal["none", "ordered", "shuffled"]
    #: For each holder in turn, or just once, the seats that see it.
    seen_by: tuple[tuple[int, ...], ...]
    note: str
    hints: Hints


@attrs.frozen
class VariableSchema:
    """`holder` may also be a card type or a group's type."""

    name: str
    holder: str | None
    type: str
    is_secret: bool
    note: str
    hints: Hints


@attrs.frozen
class GroupHints:
    """How to draw a group whose fields, in a view, are these."""

    fields: Mapping[str, Value]
    hints: Hints


@attrs.frozen
class GroupsSchema:
    """A list of groups. `fields` has the type of each field that names a group."""

    name: str
    holder: str | None
    type: str
    fields: Mapping[str, str]
    note: str
    hints: tuple[GroupHints, ...]


@attrs.frozen
class ParameterSchema:
    name: str
    type: str
    #: Every value that it can ever take, or None if there is no telling.
    values: tuple[Value, ...] | None
    is_optional: bool


@attrs.frozen
class ActionSchema:
    name: str
    parameters: tuple[ParameterSchema, ...]
    note: str


@attrs.frozen
class DecisionSchema:
    """`context` has the type of each value that a view shows with the decision."""

    name: str
    context: Mapping[str, str]
    actions: Mapping[str, ActionSchema]
    note: str


@attrs.frozen
class OptionSchema:
    """One with a range has a `lowest` and a `highest`, and one with a list has `choices`."""

    name: str
    type: str
    value: Value
    default: Value
    choices: tuple[Value, ...] | None
    lowest: int | None
    highest: int | None
    may_be_none: bool
    note: str


@attrs.frozen
class Schema:
    """Each part is a mapping by name. Of two holdings with one name, one is `holder.name`.

    A type is written as in the rules, like `list of int` or `player or none`.
    """

    title: str
    note: str
    players: int
    cards: Mapping[str, CardSchema]
    tables: Mapping[str, TableSchema]
    zones: Mapping[str, ZoneSchema]
    groups: Mapping[str, GroupsSchema]
    variables: Mapping[str, VariableSchema]
    decisions: Mapping[str, DecisionSchema]
    actions: Mapping[str, ActionSchema]
    options: Mapping[str, OptionSchema]

    def to_dict(self) -> dict[str, Data]:
        """All of it as fresh plain data, with the same keys."""
        return cast("dict[str, Data]", _plain(self))


def _plain(value: Any) -> Data:
    if attrs.has(type(value)):
        value = attrs.asdict(value, recurse=False)
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, tuple | list) else value


def schema_of(game: Compilation, players: int) -> Schema:
    reader, layout = _Reader(game, players), game.layout(players)
    variables = [*layout.variables, *layout.all_group_variables]
    kinds = game.decisions(players)
    decisions = {}
    for name in dict.fromkeys(kind.name for kind in kinds):
        alike = [kind for kind in kinds if kind.name == name]
        context = {key: type_.written for kind in alike for key, type_ in kind.context if key}
        actions = reader.actions(action for kind in alike for action in kind.actions)
        decisions[name] = DecisionSchema(name, MappingProxyType(context), actions, alike[0].note)
    faces = dict.fromkeys(layout.faces)
    return Schema(
        title=game.title,
        note=game.outline.about,
        players=players,
        cards=MappingProxyType({layout.names[card]: reader.card(card) for card in faces}),
        tables=MappingProxyType({name: reader.table(name) for name in layout.tables}),
        zones=_by_name(map(reader.zone, layout.zones)),
        groups=_by_name(map(reader.groups, layout.group_lists)),
        variables=_by_name(reader.variable(each) for each in variables if each.is_ever_seen),
        decisions=MappingProxyType(decisions),
        actions=reader.actions(action for kind in kinds for action in kind.actions),
        options=MappingProxyType({name: reader.option(o) for name, o in game.options.items()}),
    )


H = TypeVar("H", ZoneSchema, GroupsSchema, VariableSchema)


def _by_name(holdings: Iterable[H]) -> Mapping[str, H]:
    found: dict[str, H] = {}
    for each in sorted(holdings, key=lambda each: each.holder is not None):
        found[f"{each.holder}.{each.name}" if each.name in found else each.name] = each
    return MappingProxyType(found)


def _holder(holding: Holding) -> str | None:
    return holding.holder.written if holding.holder else None


class _Reader:
    def __init__(self, game: Compilation, players: int) -> None:
        self.game = game
        self.layout: Layout = game.layout(players)
        self.slots = self.layout.opening_slots()
        self.holdings = {node.span: node for node in game.model.places}
        self.displays = displays(game.model, game.values, players) if game.model.hints else {}

    def hints(self, node: ast.Node | None, *which: Any) -> Hints:
        return self.displays.get((node, which), Hints())

    def value(self, value: Any, type_: Type) -> Value:
        return cast(Value, seen_by(shown(self.layout, self.slots, value, type_), None))

    def note(self, node: ast.Holding | ast.Table | ast.CardType | None) -> str:
        return filled(node.body.note, self.game.values) if node else ""

    def card(self, card: int) -> CardSchema:
        layout, name = self.layout, self.layout.names[card]
        own = (type_ for type_, cards in layout.card_types.items() if cards >> card & 1)
        types = max((self.game.model.lineages[type_] for type_ in own), key=len)
        fields = {
            field: self.value(values[card], type_)
            for field, (type_, values) in layout.card_fields.items()
            if card in values
        }
        notes = (self.game.outline.card_notes.get(type_) for type_ in types)
        note = layout.notes.get(name) or next(filter(None, notes), "")
        copies, hints = layout.names.count(name), self.hints(None, card)
        return CardSchema(name, types, copies, MappingProxyType(fields), note, hints)

    def table(self, name: str) -> TableSchema:
        rows, columns = self.layout.tables[name]
        cells = {
            row: MappingProxyType({c: self.value(of[at], t) for c, (t, of) in columns.items()})
            for at, row in enumerate(rows)
        }
        node = self.game.rules.get(ast.Table, name)
        return TableSchema(
            name,
            MappingProxyType({column: type_.written for column, (type_, _) in columns.items()}),
            MappingProxyType(cells),
            self.game.outline.grids.get(name),
            self.note(node),
            self.hints(node),
            MappingProxyType({row: self.hints(node, at) for at, row in enumerate(rows)}),
        )

    def zone(self, zone: Holding) -> ZoneSchema:
        seats = range(self.layout.players)
        audiences = map(self.layout.audience, zone.addresses)
        order = Order(zone.type.name)
        return ZoneSchema(
            zone.name,
            _holder(zone),
            "ordered" if order is Order.ORDERED else "none" if order is Order.PLAIN else "shuffled",
            tuple(tuple(seat for seat in seats if each >> seat & 1) for each in audiences),
            "Cards that are out of the game." if zone.address == BOX else self._note_of(zone),
            self.hints(self.holdings.get(zone.span)),
        )

    def _note_of(self, holding: Holding) -> str:
        return self.note(self.holdings.get(holding.span))

    def groups(self, home: Holding) -> GroupsSchema:
        kind = home.type.item.name
        fields = {field.name: field.type.written for field in self.layout.group_fields[kind]}
        node, types = self.game.rules.get(ast.GroupType, kind), self.layout.group_fields[kind]
        hints = tuple(
            GroupHints({f.name: self.value(v, f.type) for f, v in zip(types, own, strict=True)}, h)
            for (subject, own), h in self.displays.items()
            if subject is node
        )
        return GroupsSchema(
            home.name, _holder(home), kind, MappingProxyType(fields), self._note_of(home), hints
        )

    def variable(self, variable: Holding) -> VariableSchema:
        type_, note = variable.type.written, self._note_of(variable)
        holder, hints = _holder(variable), self.hints(self.holdings.get(variable.span))
        return VariableSchema(variable.name, holder, type_, variable.is_secret, note, hints)

    def actions(self, kinds: Iterable[ActionKind]) -> Mapping[str, ActionSchema]:
        """All the rules that share a name count as forms of one action."""
        forms: dict[str, list[ActionKind]] = {}
        for kind in kinds:
            forms.setdefault(kind.name, []).append(kind)
        return MappingProxyType({name: self._action(alike) for name, alike in forms.items()})

    def _action(self, forms: list[ActionKind]) -> ActionSchema:
        taken: dict[str, list[Parameter]] = {}
        for form in sorted(forms, key=lambda form: -len(form.parameters)):
            for parameter in form.parameters:
                taken.setdefault(parameter.name, []).append(parameter)
        parameters = (self._parameter(alike, len(alike) < len(forms)) for alike in taken.values())
        return ActionSchema(forms[0].name, tuple(parameters), forms[0].note)

    def _parameter(self, alike: list[Parameter], is_optional: bool) -> ParameterSchema:
        values = None
        if all(each.possible is not None for each in alike):
            possible = ((value, each.type) for each in alike for value in each.possible or ())
            values = tuple(dict.fromkeys(self.value(*pair) for pair in possible))
        return ParameterSchema(alike[0].name, alike[0].type.written, values, is_optional)

    def option(self, option: Option) -> OptionSchema:
        among = option.choices
        return OptionSchema(
            option.name,
            option.type.written,
            self.value(self.game.values[option.name], option.type),
            self.value(option.default, option.type),
            None if isinstance(among, range) else among,
            among[0] if isinstance(among, range) else None,
            among[-1] if isinstance(among, range) else None,
            option.type.optional,
            filled(option.note, self.game.values),
        )
