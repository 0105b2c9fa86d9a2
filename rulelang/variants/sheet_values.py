"""The value in a spreadsheet's cell. It is a plain value or a declared name, and never code."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

import attrs

from rulelang import limits
from rulelang.errors import suggestion
from rulelang.syntax import ast
from rulelang.variants.sheets import NAME, Cell, Sheet, name_of

#: A thousands mark that is a space cannot be mistaken for a decimal point, as `1.000` can.
_WHOLE = re.compile(r"([-+\u2212]?)(\d+|\d{1,3}(?: \d{3})+)(?:[.,]00?)?")
_GROUPED = re.compile(r"[-+\u2212]?\d{1,3}(?:[.,']\d{3})+")
_TOTALS = ("total", "totals", "grand_total", "sum")
_TRUTHS = {
    **dict.fromkeys(["true", "yes", "y", "x", "1"], True),
    **dict.fromkeys(["false", "no", "n", "0"], False),
}


class Names:
    """Declared names, found whatever a cell's letter case and spacing."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = dict.fromkeys(names)
        self._alike: dict[str, list[str]] = {}
        for name in self._names:
            self._alike.setdefault(_squashed(name), []).append(name)

    def find(self, text: str) -> str | None:
        for exact in (text, name_of(text)):
            if exact in self._names:
                return exact
        alike = self._alike.get(_squashed(text), [])
        return alike[0] if len(alike) == 1 else None

    def name(self, cell: Cell, what: str, advice: str = "") -> ast.Name:
        if (name := self.find(cell.text)) is None:
            raise cell.fault(f"{shown(cell)} is not {what}" + (self.hint(cell.text) or advice))
        return ast.Name(cell.span, name)

    def hint(self, text: str) -> str:
        return suggestion(text, self._names)


def _squashed(text: str) -> str:
    return name_of(text).replace("_", "")


def shown(cell: Cell) -> str:
    return f"'{cell.text[:40]}'" if cell.text else "an empty cell"


def is_none(cell: Cell) -> bool:
    return cell.text.lower() in ("", "none")


def text(cell: Cell) -> ast.Text:
    """Its braces are doubled, so that nothing is filled in."""
    return ast.Text(cell.span, cell.text.replace("{", "{{").replace("}", "}}"))


def whole(cell: Cell, advice: str = "") -> int:
    if not (found := _WHOLE.fullmatch(cell.text)):
        if _GROUPED.fullmatch(cell.text):
            advice = "; write it without a mark between the thousands"
        raise cell.fault(f"{shown(cell)} is not a plain whole number{advice}")
    size = int(found[2].replace(" ", ""))
    if size > limits.NUMBER:
        raise cell.fault(f"numbers go up to {limits.NUMBER:,}")
    return size if found[1] in ("", "+") else -size


def number(cell: Cell, advice: str = "") -> ast.Expr:
    value = whole(cell, advice)
    size = ast.Number(cell.span, abs(value))
    return ast.Negative(cell.span, size) if value < 0 else size


def refuse_totals(sheet: Sheet) -> None:
    """A row that is called `Total`, and has the sum of a column above it, is no card or square."""
    sums: Counter[str] = Counter()
    for row in sheet.rows:
        numbers = {key: int(cell.text) for key, cell in row.cells.items() if cell.text.isdecimal()}
        is_a_sum = any(0 < value == sums[key] for key, value in numbers.items())
        if is_a_sum and name_of(row.cells[NAME].text) in _TOTALS:
            raise row.cells[NAME].fault("this row adds up the others; take it out")
        sums.update(numbers)


def truth(cell: Cell, advice: str = "") -> ast.Truth:
    if (value := _TRUTHS.get(cell.text.lower())) is None:
        raise cell.fault(f"{shown(cell)} is neither true nor false{advice}")
    return ast.Truth(cell.span, value)


def is_bracketed(cell: Cell) -> bool:
    return bool(re.fullmatch(r"\[[^\[\]]*\]", cell.text))


def items(cell: Cell) -> list[Cell]:
    """The items of a list, which stand between commas, semicolons or bars."""
    if _GROUPED.fullmatch(cell.text):
        raise cell.fault(f"{shown(cell)} may be one number or several; put a list in [ ]")
    inner = cell.text[1:-1].strip() if is_bracketed(cell) else cell.text
    words = re.findall(r'(?:^|[,;|]) *(?:"([^"]*)" *(?=[,;|]|$)|([^,;|]*))', inner) if inner else []
    if not all(quoted or bare for quoted, bare in words):
        raise cell.fault("this list has an empty item")
    return [attrs.evolve(cell, text=(quoted or bare).strip()) for quoted, bare in words]
