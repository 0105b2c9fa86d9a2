"""A deck's lines from a spreadsheet. Each cell is read by the declared type of its field."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import attrs

from rulelang import limits
from rulelang.errors import Problem, RulesError, a
from rulelang.syntax import ast
from rulelang.variants import sheet_values as values
from rulelang.variants.sheet_values import Names
from rulelang.variants.sheets import NAME, Cell, Row, Sheet, leaving_out

_CARD, _COPIES, _TYPE = "Card", "copies", "type"
_NOTES = ("text", "note")


class CardTypes:
    """The card types that some files declare, as all their changes leave them."""

    def __init__(self, nodes: Iterable[ast.Declaration], words: Mapping[str, Names]) -> None:
        """`words` has the values of each table and option, by its name."""
        self.words = words
        self._parents: dict[str, str] = {}
        self._fields: dict[str, dict[str, ast.Field]] = {_CARD: {}}
        #: The fields that a `set` line gives to some card, which a row may therefore lack.
        self.set_later: set[str] = set()
        for node in nodes:
            match node:
                case ast.Set(target=ast.Attribute(whole=ast.Text(), name=field)):
                    self.set_later.add(field.text)
                case (ast.CardType() as card) | ast.Replace(new=ast.CardType() as card):
                    self._fields[card.name.text] = {}
                    self._parents[card.name.text] = _CARD
                    self._extend(card)
                case ast.Extend(extension=ast.CardType() as card):
                    self._extend(card)
        self.names = Names(self._fields)
        self.all_fields = [name for fields in self._fields.values() for name in fields]

    def _extend(self, card: ast.CardType) -> None:
        fields = self._fields.setdefault(card.name.text, {})
        if card.parent:
            self._parents[card.name.text] = card.parent.text
        for line in card.body.items:
            match line:
                case (ast.Field() as field) | ast.Replace(new=ast.Field() as field):
                    fields[field.name.text] = field
                case ast.Drop():
                    fields.pop(line.name.text, None)

    def fields_of(self, name: str) -> dict[str, ast.Field]:
        lineage = [name]
        while lineage[-1] != _CARD and len(lineage) <= limits.INDENTS:
            lineage.append(self._parents.get(lineage[-1], _CARD))
        declared = (self._fields.get(each, {}) for each in (_CARD, *lineage[::-1]))
        return {name: field for fields in declared for name, field in fields.items()}


def filled(deck: ast.Deck, sheet: Sheet, types: CardTypes) -> ast.Deck:
    """The deck with a line for each card of the sheet, before those of its own block."""
    values.refuse_totals(sheet)
    columns = _columns(sheet, types)
    lines: list[ast.DeckLine] = []
    problems: list[Problem] = []
    for row, copies in _counted(sheet):
        try:
            lines.append(_line(row, copies, columns, types))
        except RulesError as error:
            problems += error.problems
            if len(problems) >= limits.PROBLEMS:
                break
    if problems:
        raise RulesError(problems)
    return attrs.evolve(deck, body=ast.Block(deck.body.span, (*lines, *deck.body.items)))


def _columns(sheet: Sheet, types: CardTypes) -> dict[str, str]:
    """The key of each column but the name and the copies, by the field or the word that it is."""
    known = Names([*types.all_fields, _TYPE, *_NOTES, _COPIES])
    columns: dict[str, str] = {}
    for key, heading in sheet.headings.items():
        if key in (NAME, _COPIES):
            continue
        if (field := known.find(heading.text) or known.find(key)) in (None, _COPIES):
            how = known.hint(key) or f"; declare it under 'card Card:', or {leaving_out(heading)}"
            raise heading.fault(f"no card has a field '{key}'" + how)
        if (twin := columns.setdefault(str(field), key)) != key:
            raise heading.fault("two columns have this heading", sheet.headings[twin])
    return columns


def _counted(sheet: Sheet) -> list[tuple[Row, int]]:
    """Each card's first row, and its copies. A card may be listed again, if all else is alike."""
    rows: dict[str, Row] = {}
    copies: dict[str, int] = {}
    total = 0
    for row in sheet.rows:
        name, cell = row.cells[NAME], row.cells.get(_COPIES)
        if name.text in ("", "?"):
            raise name.fault(f"{values.shown(name)} cannot name a card")
        count = values.whole(cell) if cell else 1
        total += count
        if count < 0 or total > limits.CARDS:
            raise (cell or name).fault(f"a game has 0 to {limits.CARDS:,} cards")
        first = rows.setdefault(name.text, row)
        for key, other in first.cells.items():
            if key != _COPIES and other.text != row.cells[key].text:
                message = f'"{name.text}" is in row {other.row} too, and differs there'
                raise row.cells[key].fault(message, other)
        copies[name.text] = copies.get(name.text, 0) + count
    return [(row, copies[name]) for name, row in rows.items()]


def _line(row: Row, copies: int, columns: Mapping[str, str], types: CardTypes) -> ast.DeckLine:
    name, cells = row.cells[NAME], {field: row.cells[key] for field, key in columns.items()}
    kind = ast.Name(name.span, _CARD)
    if _TYPE in cells and _TYPE not in types.all_fields and (cell := cells.pop(_TYPE)).text:
        kind = types.names.name(cell, "a card type")
    fields = types.fields_of(kind.text)
    given: list[ast.FieldValue] = []
    notes: list[ast.Note] = []
    for word, cell in cells.items():
        if field := fields.get(word):
            if cell.text or not (field.default or word in types.set_later):
                value = _value(cell, field.type, types)
                given.append(ast.FieldValue(cell.span, ast.Name(cell.span, word), value))
        elif cell.text and word in _NOTES:
            notes.append(ast.Note(cell.span, values.text(cell).text))
        elif cell.text:
            how = "" if _TYPE in columns else f"; give each card's type in a column '{_TYPE}'"
            raise cell.fault(f"{a(kind.text)} has no field '{word}'{how}")
    for word, field in fields.items():
        if not (word in cells or field.default or word in types.set_later):
            raise name.fault(f"{a(kind.text)} needs a '{word}', and no column has that heading")
    count = ast.Number(row.cells.get(_COPIES, name).span, copies)
    body = ast.Block[ast.Case](row.span._replace(start=row.span.end), tuple(notes))
    return ast.DeckLine(row.span, count, kind, values.text(name), tuple(given), (), body)


def _value(cell: Cell, type_: ast.TypeName, types: CardTypes) -> ast.Expr:
    word = type_.name.text
    if type_.or_none and values.is_none(cell):
        return ast.Nothing(cell.span)
    if type_.of and not type_.of.of:
        items = (_value(item, type_.of, types) for item in values.items(cell))
        return ast.ListOf(cell.span, tuple(items))
    if not cell.text and word != "text":
        raise cell.fault("this cell is empty; fill it in, or give the field a default")
    if word in types.words:
        return types.words[word].name(cell, f"one of {word}")
    match word:
        case "int":
            return values.number(cell)
        case "bool":
            return values.truth(cell)
        case "text":
            return values.text(cell)
    kinds = "numbers, truths, texts, a table's rows, an option's words, and lists of these"
    raise cell.fault(f"this field is of the type '{type_.span.words}'; cells hold only " + kinds)
