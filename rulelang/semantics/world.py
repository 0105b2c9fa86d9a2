"""The things in a game (options, tables, cards, zones, variables), by name, and their slots.

Declarations may come in any order, so each is worked out when it is first needed.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from rulelang import limits
from rulelang.errors import Problem, RulesError, suggestion
from rulelang.runtime import layout as at
from rulelang.runtime import types
from rulelang.runtime.layout import Holding, Layout, Table
from rulelang.runtime.types import Kind, Type
from rulelang.semantics.cards import Cards
from rulelang.semantics.evaluate import Evaluator
from rulelang.semantics.expressions import Expressions
from rulelang.semantics.fold import const, load
from rulelang.semantics.ir import Expr
from rulelang.semantics.options import Option
from rulelang.semantics.parts import Rules
from rulelang.semantics.places import Places
from rulelang.syntax.nodes import Node

T = TypeVar("T")

_TYPE_NAMES = {
    "int": types.INT,
    "bool": types.BOOL,
    "text": types.TEXT,
    "player": types.PLAYER,
    "cards": types.CARDS,
    "zone": types.ZONE,
    "Card": types.CARD,
}
_BUSY = object()


class World:
    def __init__(
        self,
        rules: Rules,
        options: Mapping[str, Option],
        values: Mapping[str, Any],
        players: int,
        coverage: bool,
    ) -> None:
        self.rules = rules
        self.coverage = coverage
        self.layout = Layout(players)
        self.problems: list[Problem] = []
        self.evaluator = Evaluator()
        self.options = {name: const(values[name], o.type) for name, o in options.items()}
        self.layout.words = {
            name: tuple(map(str, o.choices or ()))
            for name, o in options.items()
            if o.type.kind == "word"
        }
        #: The declaration behind each name that an expression can use.
        self.names: dict[str, Node] = {}
        self.rows: dict[str, Expr] = {}
        #: Every node of the rules that has children, by its kind.
        self.nodes: dict[str, list[Node]] = {}
        for part in rules.parts.values():
            for node in part.walk():
                if not node.text:
                    self.nodes.setdefault(node.kind, []).append(node)
        #: The names that some rule gives a new value.
        self.assigned = {
            node.items[0].text
            for kind in ("assign", "increase", "decrease")
            for node in self.nodes.get(kind, ())
        }
        self._done: dict[Any, Any] = {}
        self.expressions: Expressions = Expressions(self)
        self.cards: Cards = Cards(self)
        self.places: Places = Places(self)

    def declare(self) -> None:
        """Check every declaration of a thing, and lay out the slots."""
        for node in self.rules.all(
            *"option table card group zone var groups define measure".split()
        ):
            if node.kind != "held":
                self.attempt(self._name, node)
        for setting in self.rules.settings.values():
            self.attempt(self._check_setting, setting)
        self.raise_problems()
        self.places.lay_out_zones()
        self.raise_problems()
        for table in self.rules.all("table"):
            for column in self.columns(table.name):
                self.attempt(self.column, table.name, column)
        self.attempt(self.cards.build)
        self.raise_problems()
        self.places.lay_out_variables()
        self.raise_problems()

    def attempt(self, work: Callable[..., T], *arguments: Any) -> T | None:
        """Do some checking, and keep its problems for later so that one run reports several."""
        try:
            return work(*arguments)
        except RulesError as error:
            self.problems += [p for p in error.problems if p not in self.problems]
        except RecursionError:
            place = next((a for a in arguments if isinstance(a, Node)), self.rules.header)
            self.problems.append(Problem(place.span, "this is nested too deeply; split it up"))
        if len(self.problems) >= limits.PROBLEMS:
            self.raise_problems()
        return None

    def raise_problems(self) -> None:
        if self.problems:
            ordered = sorted(self.problems, key=lambda p: (p.span.source.name, p.span.start))
            raise RulesError(ordered[: limits.PROBLEMS])

    def once(self, key: Any, place: Node, work: Callable[[], T]) -> T:
        """The result of `work`, which is done only the first time."""
        if key not in self._done:
            self._done[key] = _BUSY
            try:
                self._done[key] = work()
            except RulesError as error:
                self._done[key] = error
            finally:
                if self._done[key] is _BUSY:
                    del self._done[key]
        result = self._done[key]
        if result is _BUSY:
            raise place.fault("this is defined in terms of itself")
        if isinstance(result, RulesError):
            raise RulesError(result.problems)
        return result  # type: ignore[no-any-return]

    def _name(self, node: Node) -> None:
        rows = node.lines if node.kind == "table" else []
        for named in (node, *rows):
            if named.name in self.names or named.name == "me":
                other = self.names.get(named.name)
                raise named.items[0].fault(f"the name '{named.name}' is already taken", other)
            self.names[named.name] = named
        if node.kind == "table":
            if not 0 < len(rows) <= limits.LIST_ITEMS:
                raise node.items[0].fault(f"a table has 1 to {limits.LIST_ITEMS:,} rows")
            self.layout.tables[node.name] = Table(tuple(row.name for row in rows), {})
            for index, row in enumerate(rows):
                self.rows[row.name] = const(index, Type(Kind.ROW, node.name))

    def _check_setting(self, setting: Node) -> None:
        target = setting.items[0]
        if target.kind == "NAME":
            return
        if target.kind != "attribute" or target.items[0].kind not in ("NAME", "TEXT"):
            raise target.fault("'set' takes an option, a row.column or a \"Card\".field")
        row, column = target.items
        if row.kind == "NAME":
            if row.text not in self.rows:
                hint = suggestion(row.text, self.rows)
                raise row.fault(f"there is no table row called '{row.text}'{hint}")
            if column.text not in (columns := self.columns(self.rows[row.text].type.name)):
                hint = suggestion(column.text, columns)
                raise column.fault(f"this table has no column '{column.text}'{hint}")

    def settings_of(self, kind: str) -> dict[tuple[str, str], Node]:
        """The `set` lines for cells (NAME) or for cards (TEXT), by the two names in them."""
        return {
            (target.items[0].text, target.items[1].text): setting
            for setting in self.rules.settings.values()
            if (target := setting.items[0]).kind == "attribute" and target.items[0].kind == kind
        }

    def columns(self, table: str) -> list[str]:
        def work() -> list[str]:
            cells = (cell for row in self.names[table].lines for cell in row.items[1:])
            return list(dict.fromkeys(cell.name for cell in cells))

        return self.once(("columns", table), self.names[table], work)

    def column(self, table: str, name: str) -> tuple[Type, tuple[Any, ...]]:
        def work() -> tuple[Type, tuple[Any, ...]]:
            settings = self.settings_of("NAME")
            type_, values = types.UNKNOWN, []
            for row in self.names[table].lines:
                cells = [cell for cell in row.items[1:] if cell.name == name]
                cell = settings.get((row.name, name), cells[0] if cells else None)
                value = const(None, types.NONE)
                if cell is not None:
                    value = self.expressions.constant(cell.items[1])
                if (joined := types.join(type_, value.type)) is None:
                    found, above = types.describe(value.type), types.describe(type_)
                    raise (cell or row).fault(f"this is {found}, and above it is {above}")
                type_ = joined
                values.append(value.value)
            self.layout.tables[table].columns[name] = type_, tuple(values)
            return type_, tuple(values)

        return self.once(("column", table, name), self.names[table], work)

    def type(self, node: Node) -> Type:
        """The type that a `type` node names."""
        if node.kind == "type":
            return self.type(node.items[0])._replace(optional=node.items[1] is not None)
        if node.kind == "list_type":
            if node.name != "list":
                raise node.fault("only 'list' goes before 'of', as in 'list of int'")
            return types.list_of(self.type(node.items[1]))
        return self.named_type(node.items[0])

    def named_type(self, name: Node) -> Type:
        kinds = {"table": "row", "card": "card", "group": "group"}
        if name.text in self.layout.words:
            return Type(Kind.WORD, name.text)
        if name.text in self.names and self.names[name.text].kind in kinds:
            return Type(Kind(kinds[self.names[name.text].kind]), name.text)
        if name.text not in _TYPE_NAMES:
            declared = [other for other, node in self.names.items() if node.kind in kinds]
            hint = suggestion(name.text, [*declared, *self.layout.words, *_TYPE_NAMES])
            hint = hint or f"; the built-in types are {', '.join(_TYPE_NAMES)} and 'list of'"
            raise name.fault(f"there is no type called '{name.text}'{hint}")
        return _TYPE_NAMES[name.text]

    def allocate(
        self, name: str, type_: Type, holder: Type | None, initial: Any, place: Node
    ) -> Holding:
        """New slots: one, or one for each player, row or card."""
        layout = self.layout
        copies = 1
        if holder is not None and holder.kind == "row":
            copies = len(layout.tables[holder.name].rows)
        elif holder is not None:
            copies = layout.players if holder.kind == "player" else len(self.cards.build())
        if len(layout.initial) + copies > limits.SLOTS:
            raise place.fault(f"a game has at most {limits.SLOTS:,} zones and variables")
        layout.initial += [initial] * copies
        return Holding(name, type_, holder, len(layout.initial) - copies, copies, place.span)

    @property
    def seats(self) -> Expr:
        return const(tuple(range(self.layout.players)), types.list_of(types.PLAYER))

    @property
    def in_play(self) -> Expr:
        return load(at.IN_PLAY, self.seats.type) if "eliminate" in self.nodes else self.seats
