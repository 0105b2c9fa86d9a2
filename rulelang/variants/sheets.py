"""A CSV file, as people save it, read into headings and rows of cells that know their places."""

from __future__ import annotations

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Iterator

import attrs

from rulelang import limits
from rulelang.errors import RulesError, Source, Span, fault

COLUMNS = 200
CELLS = 100_000
NAME = "name"
_DELIMITERS = ",;\t|"
#: Ends the heading of a table's column that holds texts, whatever they look like.
AS_TEXT = re.compile(r"(?i): *text$")
_JOINERS = "\u200c\u200d"
_APOSTROPHES = str.maketrans("\u2018\u2019", "''")


@attrs.frozen(eq=False)
class Cell:
    """`row` counts from 1, as a spreadsheet does. `column` is its heading, or else its number."""

    span: Span
    text: str
    row: int
    column: str

    def fault(self, message: str, related: Cell | None = None) -> RulesError:
        message = f"row {self.row}, column {self.column}: " + message
        return fault(self.span, message, related.span if related else None)


@attrs.frozen
class Row:
    """`cells` has one for each of the sheet's headings, under the same key."""

    span: Span
    cells: dict[str, Cell]


@attrs.frozen
class Sheet:
    """`headings` are keyed by the names that they make."""

    headings: dict[str, Cell]
    rows: list[Row]


@attrs.frozen
class _Record:
    span: Span
    number: int
    texts: list[str]

    @property
    def filled(self) -> int:
        return sum(1 for text in self.texts if text.strip())

    def cells(self) -> list[Cell]:
        source, start, _ = self.span
        cells = []
        for number, text in enumerate(self.texts, 1):
            # The `csv` module tells no places, so each cell is measured as it was written.
            while source.text.startswith(" ", start):
                start += 1
            is_quoted = source.text.startswith('"', start)
            stop = start + len(text) + (text.count('"') + 2 if is_quoted else 0)
            cells.append(Cell(Span(source, start, stop), _tidied(text), self.number, str(number)))
            start = stop + 1
        return cells


def name_of(text: str) -> str:
    """The name that some words make: `St. James's Place` gives `st_jamess_place`."""
    letters = (
        c if c.isalnum() or unicodedata.category(c)[0] == "M" else " "
        for c in text.lower()
        if c != "'"
    )
    return "_".join("".join(letters).split())


def read(source: Source, cells_before: int) -> Sheet:
    """Raises RulesError, with the row and column, for anything that would be lost or misread.

    `cells_before` counts the cells of the game's other spreadsheets.
    """
    delimiter, top = _heading_row(source)
    columns = _columns(top)
    headings = {key: heading for key, heading in columns.values() if key}
    rows: list[Row] = []
    for record in _records(source, delimiter):
        if record.number < top.number and record.filled > max(1, top.filled * 2 / 3):
            message = f"this looks like data, but stands above the headings in row {top.number}"
            raise record.cells()[0].fault(message)
        if record.number > top.number and record.texts != top.texts:
            rows += filter(None, [_row(record, columns)])
        if cells_before + len(rows) * len(headings) > CELLS:
            message = f"the spreadsheets of a game have at most {CELLS:,} cells in all"
            raise record.cells()[0].fault(message)
    if not rows:
        raise headings[NAME].fault("there are no rows under the headings")
    return Sheet(headings, rows)


def _records(source: Source, delimiter: str) -> Iterator[_Record]:
    """The rows that have anything in them."""
    file = io.StringIO(source.text)
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
    for number in itertools.count(1):
        start = file.tell()
        try:
            texts = next(reader, None)
        except csv.Error as error:
            how = 'a quoted cell ends in a quote, and a quote inside it is doubled: ""'
            message = f"row {number} cannot be read ({error}); {how}"
            raise fault(Span(source, start, file.tell()), message) from None
        if texts is None:
            return
        if "".join(texts).strip():
            end = file.tell() - source.text.endswith("\n", start, file.tell())
            yield _Record(Span(source, start, end), number, texts)


def _heading_row(source: Source) -> tuple[str, _Record]:
    """The fullest row with a cell `name` in it, and the delimiter that makes it so."""
    found: list[tuple[str, _Record]] = []
    errors: list[RulesError] = []
    for delimiter in [each for each in _DELIMITERS if each in source.text] or ",":
        try:
            for record in _records(source, delimiter):
                if any(
                    _tidied(text).lower() == NAME for text in record.texts if NAME in text.lower()
                ):
                    found.append((delimiter, record))
        except RulesError as error:
            errors.append(error)
    if not found:
        message = f"this spreadsheet needs a row of headings, one of which is '{NAME}'"
        raise errors[0] if errors else fault(Span(source, 0, 0), message)
    return max(found, key=lambda pair: pair[1].filled)


def _columns(top: _Record) -> dict[int, tuple[str, Cell]]:
    """Each heading by its place, with its key. One in brackets is left out, and has no key."""
    columns: dict[int, tuple[str, Cell]] = {}
    for place, cell in enumerate(top.cells()):
        if not cell.text:
            continue
        if len(columns) == COLUMNS:
            raise cell.fault(f"a spreadsheet has at most {COLUMNS} columns")
        heading, key = attrs.evolve(cell, column=f"'{cell.text[:40]}'"), ""
        if not re.fullmatch(r"\(.*\)", cell.text):
            key = name_of(AS_TEXT.sub("", cell.text))
            if not key or key[0].isdigit():
                raise heading.fault(f"a heading begins with a letter; {leaving_out(cell)}")
            for other in (other for known, other in columns.values() if known == key):
                raise heading.fault("two columns have this heading", other)
        columns[place] = key, heading
    return columns


def leaving_out(heading: Cell) -> str:
    return f"to leave the column out, put its heading in brackets: ({heading.text[:40]})"


def _row(record: _Record, columns: dict[int, tuple[str, Cell]]) -> Row | None:
    """None if it has nothing but in columns that are left out."""
    cells = record.cells()
    for place, cell in enumerate(cells):
        if cell.text and place not in columns:
            raise cell.fault("this cell has no heading; if it belongs to the last, quote the two")
    if not any(cell.text and columns[place][0] for place, cell in enumerate(cells)):
        return None
    blank = Cell(record.span._replace(start=record.span.end), "", record.number, "")
    row = {
        key: attrs.evolve(cells[place] if place < len(cells) else blank, column=heading.column)
        for place, (key, heading) in columns.items()
        if key
    }
    for cell in row.values():
        if len(cell.text) > limits.TEXT_LENGTH:
            raise cell.fault(f"a cell has at most {limits.TEXT_LENGTH:,} characters")
        if strays := [c for c in cell.text if not c.isprintable() and c not in _JOINERS]:
            raise cell.fault(f"a cell cannot hold the control character U+{ord(strays[0]):04X}")
    return Row(record.span, row)


def _tidied(text: str) -> str:
    """On one line, and spelt as the same text in a rules file is read."""
    if not text.isascii():
        shown = (c for c in text if unicodedata.category(c) != "Cf" or c in _JOINERS)
        text = "".join(shown).translate(_APOSTROPHES)
    return " ".join(text.split())
