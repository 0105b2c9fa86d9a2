"""The names that a game declares, and the types that they stand for."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeVar

import attrs

from rulelang import limits
from rulelang.check import options
from rulelang.check.model import GroupField, Model
from rulelang.check.problems import Problems
from rulelang.check.typed import INVALID
from rulelang.errors import suggestion
from rulelang.runtime import types
from rulelang.runtime.types import Kind, Type
from rulelang.syntax import ast
from rulelang.syntax.memory import remembered
from rulelang.variants.parts import keyword

P = TypeVar("P", bound=ast.Node)

#: What a name in an expression can be declared by.
Global = (
    ast.Option | ast.Table | ast.Row | ast.CardType | ast.GroupType | ast.Holding | ast.Define
    | ast.Measure
)  # fmt: skip

TYPE_NAMES = {
    "int": types.INT,
    "bool": types.BOOL,
    "text": types.TEXT,
    "player": types.PLAYER,
    "cards": types.CARDS,
    "zone": types.ZONE,
    "Card": types.CARD,
}
_KINDS = {ast.Table: Kind.ROW, ast.CardType: Kind.CARD, ast.GroupType: Kind.GROUP}
_ON_EVERY_CARD = ("name", "zone", "owner", "copies")


def lines_in(node: ast.Node) -> Iterator[ast.Node]:
    """The lines of a part, at any depth."""
    stack = _lines_directly_in(node)
    while stack:
        yield (line := stack.pop())
        stack += _lines_directly_in(line)


def _lines_directly_in(node: ast.Node) -> list[ast.Node]:
    """The last first."""
    inner = node.children()
    if not isinstance(node, ast.Given):
        inner = [line for block in inner if isinstance(block, ast.Block) for line in block.items]
    return inner[::-1]


@remembered
def _lines_of(part: ast.Part) -> tuple[ast.Node, ...]:
    return () if isinstance(part, ast.Table) else tuple(lines_in(part))


def names_assigned(lines: list[ast.Node]) -> frozenset[str]:
    targets = (line.target for line in lines if isinstance(line, ast.Assign))
    return frozenset(target.text for target in targets if isinstance(target, ast.Name))


class Symbols:
    """All that can be known of the declarations without checking an expression."""

    def __init__(self, model: Model, problems: Problems) -> None:
        self.model = model
        self.rules = rules = model.rules
        self.problems = problems
        self.names: dict[str, Global] = {}
        #: Each row's table, and its place there.
        self.rows: dict[ast.Row, tuple[ast.Table, int]] = {}
        self.columns: dict[str, list[str]] = {}
        self.holders: dict[ast.Holding, Type | None] = {}
        self._held: dict[Type, dict[str, ast.Holding]] = {}
        self.card_types = {node.name.text: node for node in rules.all(ast.CardType)}
        #: The lines that can do something, from all the parts.
        self.lines = [line for part in rules.parts.values() for line in _lines_of(part)]

    def declare(self) -> None:
        rules, attempt = self.rules, self.problems.attempt
        for part in rules.parts.values():
            if isinstance(part, Global):
                attempt(part.span, self._declare, part)
        for setting in rules.settings.values():
            if isinstance(setting.target, ast.Name):
                attempt(setting.span, self._set_option, setting.target, setting)
        self.model.lineages["Card"] = ("Card",)
        for name, node in self.card_types.items():
            self.model.lineages[name] = attempt(node.span, self._lineage, name) or self._orphan(
                name
            )
            for field in node.body.lines:
                attempt(field.span, self._declare_card_field, field)
        for group in rules.all(ast.GroupType):
            self.model.group_fields[group.name.text] = []
            for field in group.body.lines:
                attempt(field.span, self._declare_group_field, group, field)
        for part in rules.parts.values():
            if isinstance(part, ast.Holding) and not attempt(part.span, self._declare_holder, part):
                self.problems.unread |= {part.name.text}

    def refer(self, use: ast.Name, declaration: ast.Node) -> None:
        self.model.references.append((use, declaration))

    def part(self, kind: type[P], name: ast.Name) -> P:
        if (part := self.rules.get(kind, name.text)) is None:
            hint = suggestion(name.text, [other for k, other in self.rules.parts if k is kind])
            raise self.problems.missing(
                name, f"there is no {keyword(kind)} called '{name.text}'" + hint
            )
        self.refer(name, part)
        return part

    def _declare(self, node: Global) -> None:
        if isinstance(node, ast.Option):
            if (option := self.problems.attempt(node.span, options.declared, node)) is None:
                self.problems.unread |= {n.text for n in node.walk() if isinstance(n, ast.Name)}
                return
            self.model.options[option.name] = option
        if not isinstance(node, ast.Holding) or node.holder is None:
            self._name(node)
        if isinstance(node, ast.Table):
            rows = node.body.lines
            cells = (cell for row in rows for cell in row.cells)
            self.columns[node.name.text] = list(dict.fromkeys(cell.column.text for cell in cells))
            for index, row in enumerate(rows):
                self.rows[row] = node, index
                self._name(row)
            if not 0 < len(rows) <= limits.LIST_ITEMS:
                self.problems.report(
                    node.name.fault(f"a table has 1 to {limits.LIST_ITEMS:,} rows")
                )

    def _name(self, node: Global) -> None:
        name = node.name.text
        if name in self.names or name == "me":
            other = self.names.pop(name, None)
            self.problems.unread |= {name}
            self.problems.report(node.name.fault(f"the name '{name}' is already taken", other))
        else:
            self.names[name] = node

    def _set_option(self, target: ast.Name, setting: ast.Set) -> None:
        declared = self.model.options
        if target.text not in declared:
            if target.text in self.problems.unread:
                return
            for part in self.rules.parts.values():
                if isinstance(part, ast.Define | ast.Variable) and part.name.text == target.text:
                    kind = keyword(part)
                    line = f"replace {kind} {target.text} = {setting.value.span.words}"
                    raise target.fault(
                        f"'set' is for options, and this is a {kind}; write '{line}'"
                    )
        name, value = options.setting_of(setting, declared)
        declared[name] = attrs.evolve(declared[name], default=value)

    def type(self, node: ast.TypeName) -> Type:
        """The type that is written, or the invalid one if there is none such."""
        return self.problems.attempt(node.span, self._type, node) or INVALID.type

    def _type(self, node: ast.TypeName) -> Type:
        if node.of is None:
            type_ = self.named_type(node.name)
        elif node.name.text == "list":
            type_ = types.list_of(self._type(node.of))
        else:
            raise node.fault("only 'list' goes before 'of', as in 'list of int'")
        return types.optional(type_) if node.or_none else type_

    def named_type(self, name: ast.Name) -> Type:
        node = self.names.get(name.text)
        kind = node and self._kind_of(node)
        if node and kind:
            self.refer(name, node)
            return Type(kind, name.text)
        if name.text not in TYPE_NAMES:
            declared = [other for other, node in self.names.items() if self._kind_of(node)]
            hint = suggestion(name.text, [*declared, *TYPE_NAMES])
            hint = hint or f"; the built-in types are {', '.join(TYPE_NAMES)} and 'list of'"
            raise self.problems.missing(name, f"there is no type called '{name.text}'" + hint)
        return TYPE_NAMES[name.text]

    def _kind_of(self, node: Global) -> Kind | None:
        """The kind of type that a declaration makes, if it makes one."""
        if isinstance(node, ast.Option) and self.model.options[node.name.text].words:
            return Kind.WORD
        return next((kind for cls, kind in _KINDS.items() if isinstance(node, cls)), None)

    def is_word(self, name: str) -> bool:
        return any(name in option.words for option in self.model.options.values())

    def card_type(self, name: ast.Name) -> str:
        if name.text in self.card_types:
            self.refer(name, self.card_types[name.text])
        elif name.text != "Card":
            hint = suggestion(name.text, self.card_types)
            raise self.problems.missing(name, f"there is no card type called '{name.text}'" + hint)
        return name.text

    def _lineage(self, name: str) -> tuple[str, ...]:
        line = [name]
        while line[-1] != "Card":
            parent = self.card_types[line[-1]].parent
            line.append(self.card_type(parent) if parent else "Card")
            if parent and (parent.text in line[:-1] or len(line) > limits.INDENTS + 1):
                raise parent.fault("these card types go round in a circle, or nest too deeply")
        return tuple(line)

    def _orphan(self, name: str) -> tuple[str, ...]:
        """For a card type with a faulty parent, from which it might have any field."""
        fields = (field for node in self.card_types.values() for field in node.body.lines)
        self.problems.unread |= {field.name.text for field in fields}
        return name, "Card"

    def fields_of(self, card_type: str) -> dict[str, ast.Field]:
        """The fields that every card of this type has."""
        lineage = self.model.lineages[card_type][::-1]
        declared = [self.card_types[name] for name in lineage if name in self.card_types]
        return {field.name.text: field for node in declared for field in node.body.lines}

    def fields_within(self, card_type: str) -> dict[str, ast.Field]:
        """The fields that a card of this type, or of a type below it, has."""
        below = [name for name, line in self.model.lineages.items() if card_type in line]
        return {name: f for each in (card_type, *below) for name, f in self.fields_of(each).items()}

    def _declare_card_field(self, field: ast.Field) -> None:
        name, type_ = field.name.text, self.type(field.type)
        known = self.model.card_fields.setdefault(name, type_)
        if name in _ON_EVERY_CARD:
            raise field.name.fault(f"every card has a '{name}' already")
        if known not in (type_, INVALID.type):
            raise field.fault(f"on another card, '{name}' is {types.describe(known)}")

    def _declare_group_field(self, group: ast.GroupType, field: ast.Field) -> None:
        fields, type_ = self.model.group_fields[group.name.text], self.type(field.type)
        is_repeated = any(other.node.name.text == field.name.text for other in fields)
        fields.append(GroupField(field, type_))
        if type_.kind not in (Kind.INT, Kind.BOOL, Kind.TEXT, Kind.WORD, Kind.PLAYER, Kind.ROW):
            raise field.fault("a group is named by its fields, so each is one plain value")
        if field.default is not None or is_repeated:
            raise field.fault("each field of a group is given once, when the group forms")

    def held_by(self, holder: Type) -> dict[str, ast.Holding]:
        """The zones, variables and lists of groups that a value of this type has."""
        holder = types.CARD if holder.kind is Kind.CARD else types.required(holder)
        return self._held.setdefault(holder, {})

    def _declare_holder(self, node: ast.Holding) -> bool:
        holder = self.named_type(node.holder) if node.holder else None
        if node.holder and holder:
            is_thing = holder.kind in (Kind.CARD, Kind.GROUP) and isinstance(node, ast.Variable)
            if holder.kind not in (Kind.PLAYER, Kind.ROW) and not is_thing:
                message = "players and table rows can have zones; cards and groups, variables too"
                raise node.holder.fault(message)
            name = node.name.text
            if name in self._fields_like(holder) or name in self.held_by(holder):
                raise node.name.fault(f"the name '{name}' is already taken here")
            self.held_by(holder)[name] = node
        self.holders[node] = holder
        return True

    def _fields_like(self, holder: Type) -> list[str]:
        if holder.kind is Kind.GROUP:
            return [f.node.name.text for own in self.model.group_fields.values() for f in own]
        if holder.kind is Kind.CARD:
            return list(self.model.card_fields)
        return self.columns[holder.name] if holder.kind is Kind.ROW else []

    def zone(self, name: ast.Name, holder: Type | None = None) -> ast.Zone:
        """The holder's own zone of this name, or else the shared one."""
        shared = {zone.name.text: zone for zone in self.rules.all(ast.Zone) if not zone.holder}
        own = self.held_by(holder).get(name.text) if holder else None
        zone = own if isinstance(own, ast.Zone) else shared.get(name.text)
        if zone is None:
            message = f"there is no shared zone called '{name.text}'" + suggestion(
                name.text, shared
            )
            raise self.problems.missing(name, message)
        self.refer(name, zone)
        return zone
