"""The chapters on what a game is played with: its options, cards, tables and zones."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rulelang import Game
from rulelang.engine import compilation_of
from rulelang.errors import counted
from rulelang.rulebook.document import Item, Row, Section, anchor_of, plain, sentence
from rulelang.rulebook.names import as_noun, noun_for, plural
from rulelang.rulebook.phrases import Phrases
from rulelang.rulebook.words import (
    as_written,
    capitalised,
    listed,
    says,
    spaced,
    type_in_words,
    value_in_words,
)
from rulelang.runtime.layout import Layout
from rulelang.runtime.naming import holding_name, label
from rulelang.runtime.types import Kind, Type
from rulelang.syntax.nodes import Node, children

_SEEN = {"all": "face up", "owner": "seen only by its owner", "nobody": "face down"}
_ORDERS = {"ordered": "a stack", "shuffled": "shuffled"}


def options(game: Game) -> Iterator[Section]:
    rows = [
        (
            name,
            as_written(game.options[name]),
            f"{option.note} Can be {option.allowed}.".strip(),
        )
        for name, option in compilation_of(game).options.items()
    ]
    if rows:
        yield Section("options", "", rows=_rows(("Option", "In force", "Meaning"), rows))


def cards(game: Game, layout: Layout) -> Iterator[Section]:
    """A table of the cards that start in each zone, and the notes on card types."""
    types = sorted(layout.card_types.items(), key=lambda pair: pair[1].bit_count())
    for home in dict.fromkeys(layout.homes):
        deck = [card for card, zone in enumerate(layout.homes) if zone == home]
        rows = []
        for card, copies in Counter(layout.faces[card] for card in deck).items():
            kinds = [type_in_words(n) for n, mask in types if mask >> card & 1 and n != "Card"]
            fields = [
                f"{spaced(name)} {_words(layout, values[card], type_)}"
                for name, (type_, values) in layout.card_fields.items()
                if name != "name" and card in values
            ]
            rows.append((layout.names[card], str(copies), ", ".join(kinds), "; ".join(fields)))
        zone = holding_name(layout, layout.holding(home), home)
        words, is_many = as_noun(zone, Type(Kind.ZONE), str)
        title, note = f"{'The' if is_many else 'In the'} {words}", f"{counted(len(deck), 'card')}."
        decks = (
            d
            for d in compilation_of(game).rules.all("deck")
            if (d.items[1].text if d.items[1] else "box") == zone
        )
        note = plain(" ".join([note, *(d.note for d in decks if d.note)]))
        headings = ("Card", "Copies", "Kind", "Details")
        yield Section(anchor_of("cards", zone), plain(title), note, rows=_rows(headings, rows))
    notes = [
        Item(0, plain(f"{type_in_words(node.name)}: {node.note}"))
        for node in compilation_of(game).rules.all("card")
        if node.note
    ]
    if notes:
        yield Section("kinds-of-card", "Kinds of card", items=tuple(notes), is_inventory=True)


def tables(game: Game, layout: Layout, used: set[str]) -> Iterator[Section]:
    """The tables whose own name, or that of one of their rows, is in `used`."""
    for node in compilation_of(game).rules.all("table"):
        table = layout.tables[node.name]
        if used.isdisjoint([node.name, *table.rows]):
            continue
        called = list(map(row_names(layout).__getitem__, table.rows))
        columns = {
            name: ["" if cell is None else _words(layout, cell, type_) for cell in cells]
            for name, (type_, cells) in table.columns.items()
            if name != "name"
        }
        if all(map(says, called, columns.get("title", called))):
            columns.pop("title", None)
        anchor, note = anchor_of("table", node.name), plain(node.note)
        title = plain(f"The {plural(type_in_words(node.name).lower())}")
        if columns:
            headings = [capitalised(spaced(name)) for name in (node.name, *columns)]
            rows = zip(called, *columns.values(), strict=True)
            yield Section(anchor, title, note, rows=_rows(headings, rows))
        else:
            yield Section(anchor, title, note, (Item(0, plain(f"In order: {', '.join(called)}.")),))


@functools.lru_cache(maxsize=2)
def row_names(layout: Layout) -> dict[str, str]:
    """What each row of each table is called: its `title`, with its name if others share that."""
    called = {}
    for table in layout.tables.values():
        titles = table.columns["title"][1] if "title" in table.columns else [None] * len(table.rows)
        uses = Counter(titles)
        for row, title in zip(table.rows, titles, strict=True):
            if not isinstance(title, str):
                called[row] = spaced(row)
            else:
                called[row] = title if uses[title] == 1 else f"{title} ({spaced(row)})"
    return called


def holdings(game: Game, phrases: Phrases) -> Iterator[Section]:
    """The zones, groups and variables of the game, of each player, and of anything else."""
    by_holder: dict[str, list[Item]] = {"": []}
    for node in compilation_of(game).rules.all("zone", "var", "groups"):
        holder, part = (node.name, node.items[1]) if node.kind == "held" else ("", node)
        words = f"{sentence(plain(spaced(part.name)))}: {_holding(game, phrases, part)}."
        by_holder.setdefault(holder, []).append(Item(0, f"{words} {plain(part.note)}".strip()))
    for holder, items in by_holder.items():
        if items:
            is_card = holder == "Card" or ("card", holder) in compilation_of(game).rules.parts
            noun = noun_for(Type(Kind.CARD if is_card else Kind.ROW, holder))
            title = plain(f"Each {noun} has") if holder else "On the table"
            yield Section(
                anchor_of("each", holder or "game"), title, items=tuple(items), is_inventory=True
            )


def _holding(game: Game, phrases: Phrases, part: Node) -> str:
    if part.kind == "var":
        start = phrases.terms.of(part.items[2])
        phrases.begin([start], is_setup=True)
        if start.kind in ("none", "list") and not start.items:
            return "none at first"
        return "yes or no; " * (start.type.kind == "bool") + f"{phrases.of(start)} at first"
    if part.kind == "groups":
        group = compilation_of(game).rules.parts["group", part.items[1].text]
        fields = listed([spaced(field.name) for field in group.lines])
        own = f", each with its own {fields}" * bool(fields)
        return plain(f"groups of cards that form in play{own}. {group.note}".rstrip(". "))
    words = {"seen": _SEEN.get, "order": _ORDERS.get}
    traits = [
        f"refilled from the {spaced(trait.name)} when it runs out"
        if trait.kind == "refilled"
        else words.get(trait.kind, str)(trait.name) or trait.span.words
        for trait in children(part.items[1])
    ]
    return plain(", ".join(["cards", *traits]))


def _words(layout: Layout, value: Any, type_: Type) -> str:
    if value is not None and type_.kind == "list":
        return ", ".join(_words(layout, item, type_.item) for item in value) or "none"
    if type_.kind == "row" and value is not None:
        return row_names(layout)[layout.tables[type_.name].rows[value]]
    if type_.kind in ("row", "player", "zone"):
        return spaced(label(layout, value, type_))
    return value if isinstance(value, str) and type_.kind == "text" else value_in_words(value)


def _rows(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> tuple[Row, ...]:
    """A table, without its empty columns."""
    columns = (column for column in zip(headings, *rows, strict=True) if any(column[1:]))
    return tuple(Row(tuple(map(plain, cells))) for cells in zip(*columns, strict=True))
