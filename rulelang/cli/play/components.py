"""What is printed on the cards and the board: the part of a game that every seat knows."""

from __future__ import annotations

import re
from typing import Any

from rulelang import State, engine
from rulelang.engine import Layout, Part, SeenBy

Fields = dict[str, Any]

_MANY_CARDS = 20


class Components:
    """Card fields, table cells and notes by name, as the plain data that views use."""

    def __init__(self, state: State) -> None:
        build, self.game = engine.build_of(state), state.game
        layout, contents = build.layout, engine.contents(self.game)
        self.outline = engine.outline(self.game)
        #: Each action and reaction, with its lines in the rules.
        self.actions = list(zip(self.outline.actions, contents.action_texts, strict=True))

        schema = self.schema = self.game.schema(state.players)
        self.cards: dict[str, Fields] = {n: dict(card.fields) for n, card in schema.cards.items()}
        self.card_types = {name: card.types[::-1] for name, card in schema.cards.items()}
        self.tables: dict[str, dict[str, Fields]] = {
            name: {row: dict(cells) for row, cells in table.rows.items()}
            for name, table in schema.tables.items()
        }
        self.rows = {row: cells for table in self.tables.values() for row, cells in table.items()}
        #: The letters of each grid's columns.
        self.grids = {
            name: [row[:-1] for row in list(table.rows)[: table.grid_width]]
            for name, table in schema.tables.items()
            if table.grid_width
        }
        #: The actions that give an amount, digit by digit.
        self.amounts = {kind.name for kind in build.actions if kind.part is Part.DIGIT}
        parameters = (p for action in schema.actions.values() for p in action.parameters)
        self.numbers_columns = any((p.name, p.type) == ("column", "int") for p in parameters)
        variables = schema.variables.values()
        self.bookkeeping = {v.name for v in variables if v.hints.role == "bookkeeping"}
        self.notes = layout.notes
        #: The lines of the cards that have effects.
        self.card_texts = {layout.renamed.get(n, n): x for n, x in contents.card_texts.items()}
        self._dull = {
            "row",
            "column",
            *filter(self._is_dull, {f for c in self.cards.values() for f in c}),
        }
        self.ordered = {zone.name for zone in schema.zones.values() if zone.order == "ordered"}
        self.private = {zone.name for zone in layout.zones if zone.seen_by == SeenBy.OWNER}
        #: The view before setup, to tell what has changed since.
        self.opening = build.opening_view()
        #: Whether one seat can ever know something that another does not.
        self.has_secrets = bool(layout.sealed) or contents.reveals_in_private or _divides(layout)
        self.lets_back_in = contents.lets_back_in

    def title(self, value: Any) -> Any:
        """A row's `title` if it has one, and any other value as it is."""
        title = self.rows.get(value, {}).get("title") if isinstance(value, str) else None
        return title if isinstance(title, str) else value

    def news(self, name: str) -> Fields:
        """The fields of a card or row that its name does not already give away."""
        fields = self.cards.get(name) or self.rows.get(name) or {}
        return {
            field: value
            for field, value in fields.items()
            if field not in self._dull and not _says(self.title(name), self.title(value))
        }

    def _is_dull(self, field: str) -> bool:
        """Whether a field is mostly in the cards' names, or only numbers the cards."""
        values = {name: fields[field] for name, fields in self.cards.items() if field in fields}
        is_serial = len(values) == len({v for v in values.values() if type(v) is int}) > _MANY_CARDS
        in_names = sum(_says(name, self.title(value)) for name, value in values.items())
        return is_serial or 2 * in_names > len(values)


def _divides(layout: Layout) -> bool:
    """Whether some seats see a zone, a top card or a variable that others do not."""
    holdings = (*layout.zones, *layout.variables, *layout.all_group_variables)
    audiences = {*layout.tops.values(), *(seats for x in holdings for seats in x.audiences)}
    return any(0 < seats & layout.everyone < layout.everyone for seats in audiences)


def _says(name: str, value: Any) -> bool:
    """Whether all the words of a value are in a name."""
    name_words, words = (set(re.findall(r"[^\W\d_]+|\d+", str(x).lower())) for x in (name, value))
    return words <= name_words


def variables_of(view: dict[str, Any]) -> dict[tuple[str, str], Any]:
    """The variables of a view's players and rows, by their holders' names and their own."""
    holders = {engine.seat_name(seat): held for seat, held in enumerate(view["players"])}
    for rows in view["rows"].values():
        holders.update(rows)
    return {
        (holder, name): value
        for holder, held in holders.items()
        for name, value in held["variables"].items()
    }
