"""Answer `look NAME`: a closer look at a zone, card, row, table or action."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from rich.text import Text

from rulelang.cli.play.styles import Styles, flowed, with_seats
from rulelang.cli.terminal import text
from rulelang.engine import seat_name
from rulelang.errors import counted, printable, suggestion
from rulelang.words import first_few, listed, spaced

Data = dict[str, Any]
Answer = Callable[[], list[Text]]


def look(styles: Styles, view: Data, typed: str, width: int) -> list[Text]:
    """What the rules print about a name, and what this view shows of it."""
    subjects = list(_Subjects(styles, view, width).subjects())
    wanted = _key(typed)
    if not wanted:
        tables = [f"'look {name}'" for name in styles.components.tables]
        whole = f" For a whole table: {listed(tables, 'or')}." if tables else ""
        return [text(f"Name a card, a zone, a row of a table or an action.{whole}")]
    found = [answer for name, answer in subjects if _key(name) == wanted]
    near = list(dict.fromkeys(name for name, _ in subjects if wanted in _key(name)))
    if not found and len(near) == 1:
        found = [answer for name, answer in subjects if name == near[0]]
    if found:
        return [line for answer in found for line in answer()]
    some = listed(first_few(near, 6), "or")
    hint = f"; did you mean {some}?" if near else suggestion(typed, dict(subjects))
    return [text(printable(f"There is nothing called '{typed}'{hint or '.'}"))]


def _key(name: str) -> str:
    return " ".join(spaced(name).replace('"', "").lower().split())


class _Subjects:
    def __init__(self, styles: Styles, view: Data, width: int) -> None:
        self.styles = styles
        self.components = styles.components
        self.view = view
        self.width = width

    def subjects(self) -> Iterator[tuple[str, Answer]]:
        for card in self.components.cards:
            yield card, partial(self._card, card)
        for table, rows in self.components.tables.items():
            yield table, partial(self._table, table)
            for row, cells in rows.items():
                titles = [cell for cell in cells.values() if isinstance(cell, str)]
                for name in [row, *(x for x in titles if x not in self.components.rows)]:
                    yield name, partial(self._row, table, row)
        holders = {"": self.view["table"]}
        holders |= {f"{seat_name(i)}'s ": held for i, held in enumerate(self.view["players"])}
        for owner, held in holders.items():
            for name, zone in held["zones"].items():
                yield name, partial(self._zone, owner + spaced(name), zone)
            for name, groups in held["groups"].items():
                yield name, partial(self._groups, owner + spaced(name), groups)
            for name, value in held["variables"].items():
                yield name, partial(self._variable, owner + spaced(name), value)
        for action, lines in self.components.actions:
            yield action.name, partial(self._rule, lines)

    def _listing(self, title: Text, items: list[Text], separator: str = "   ") -> list[Text]:
        return [title, *(Text("  ") + line for line in flowed(items, self.width - 2, separator))]

    def _card(self, name: str) -> list[Text]:
        kinds = [kind for kind in self.components.card_types[name] if kind != "Card"]
        title = self.styles.card(name) + text((f" ({', '.join(kinds)})" if kinds else ""), "dim")
        lines = self._listing(title, self.styles.pairs(self.components.cards[name]))
        outline = self.components.outline
        users = [
            action for action in outline.actions if not action.takes.isdisjoint([*kinds, name])
        ]
        notes = [self.components.notes[name]] if name in self.components.notes else []
        notes += [note for kind, note in outline.card_notes.items() if kind in kinds and note]
        notes += [f"{action.name}: {action.note}" for action in users if action.note]
        lines += [text(f"  {printable(note)}", "italic") for note in notes]
        return lines + [
            text(f"  {line}", "dim") for line in self.components.card_texts.get(name, ())
        ]

    def _about(self, table: str, row: str) -> list[Text]:
        held = self.view["rows"].get(table, {}).get(row, {"variables": {}})
        here = [
            with_seats(f"{seat_name(seat)}'s {spaced(name)}")
            for seat in self.view["in_play"]
            for name, value in self.view["players"][seat]["variables"].items()
            if value == row
        ]
        cells = {
            name: cell
            for name, cell in self.components.tables[table][row].items()
            if name != "title"
        }
        cards = [name for name, fields in self.components.cards.items() if row in fields.values()]
        # A card that bears the row's title stands for it, and so says whose it is.
        holders = [
            with_seats(f"in {seat_name(seat)}'s {spaced(name)}")
            for seat, player in enumerate(self.view["players"])
            for name, zone in player["zones"].items()
            if self.components.title(row) in cards
            and self.components.title(row) in (zone["cards"] or ())
        ]
        return self.styles.pairs({**cells, **held["variables"]}) + holders + here

    def _row(self, table: str, row: str) -> list[Text]:
        return self._listing(self.styles.value(row), self._about(table, row))

    def _table(self, table: str) -> list[Text]:
        names = {row: self.styles.value(row) for row in self.components.tables[table]}
        margin = max((name.cell_len for name in names.values()), default=0) + 2
        lines = []
        for row, name in names.items():
            first, *rest = flowed(self._about(table, row), self.width - margin, "  ") or [Text()]
            lines.append(name + " " * (margin - name.cell_len) + first)
            lines += [Text(" " * margin) + line for line in rest]
        return lines

    def _zone(self, title: str, zone: Data) -> list[Text]:
        hidden = ", hidden from you" if zone["cards"] is None and zone["count"] > 0 else ""
        hidden += f" but for the top one, {zone['top']}" if hidden and zone.get("top") else ""
        heading = with_seats(f"{title}: {counted(zone['count'], 'card')}{hidden}")
        return self._listing(heading, self.styles.in_order(zone["cards"] or ()), ", ")

    def _groups(self, title: str, groups: list[Data]) -> list[Text]:
        lines = [with_seats(f"{title}: {len(groups) or 'none'}")]
        for group in groups:
            heading = Text("  ").join(self.styles.pairs({**group["fields"], **group["variables"]}))
            listing = self._listing(heading, self.styles.cards(group["cards"]), ", ")
            lines += [Text("  ") + line for line in listing if line]
        return lines

    def _variable(self, title: str, value: Any) -> list[Text]:
        items = value if isinstance(value, list) and value else [value]
        return [
            with_seats(f"{title}: ")
            + Text(", ").join(map(self.styles.item if value else self.styles.value, items))
        ]

    def _rule(self, lines: list[str]) -> list[Text]:
        return [text(line) for line in lines]
