"""What `extend` does to one part: add lines to it, or replace and remove lines by name."""

from __future__ import annotations

from typing import Protocol

from rulelang.errors import suggestion
from rulelang.semantics.parts import EDITS, GUARDS, line_name, named_lines, swapped
from rulelang.syntax.nodes import Node, children

#: A part's key, then the names of the lines that lead to something inside it.
Path = tuple[str, ...]

_LISTS = ("names", "moments", "binders", "params")


class Ledger(Protocol):
    """Remembers who changed what, to find clashes."""

    removed: set[Path]

    def claim(self, path: Path, node: Node) -> None: ...


def extended(part: Node, extension: Node, path: Path, ledger: Ledger) -> Node:
    heading = list(part.items[:-1])
    for index, (old, new) in enumerate(zip(heading, extension.items, strict=False)):
        if index == 0 or new is None or new.kind in ("before", "after", "first"):
            continue
        if old is not None and new.kind in _LISTS:
            known = [item.span.words for item in children(old)]
            fresh = [item for item in children(new) if item.span.words not in known]
            heading[index] = old.having(*children(old), *fresh)
        else:
            if new.kind not in _LISTS:
                ledger.claim((*path, f"heading {index}"), new)
            heading[index] = new
    part = part.having(*heading, part.items[-1])
    block = with_cells(extension.items[-1]) if part.kind == "table" else extension.items[-1]
    additions = []
    for line in block.items:
        if part.kind == "table" and line.kind not in ("drop", "note"):
            part = _with_row(part, line, path, ledger)
        elif line.kind in EDITS:
            part = _edited(part, line, path, ledger)
        elif line.kind in ("step", "phase") and line.items[1] is not None:
            part = _inserted(part, line)
        else:
            additions.append(line)
    return _appended(part, additions)


def _with_lines(part: Node, lines: list[Node]) -> Node:
    return part.having(*part.items[:-1], part.items[-1].having(*lines))


def _lines_called(part: Node, name: str, place: Node) -> list[Node]:
    lines = list(named_lines(part))
    found = [line for other, line in lines if other == name]
    if not found:
        names = list(dict.fromkeys(other for other, _ in lines))
        listing = f"; it has {', '.join(names[:12])}" if names else "; it has no named lines"
        hint = suggestion(name, names) or listing
        raise place.fault(f"this {part.kind} has nothing called '{name}'{hint}")
    return found


def _edited(part: Node, edit: Node, path: Path, ledger: Ledger) -> Node:
    new = edit.items[0]
    name = new.text if edit.kind == "drop" else line_name(new)
    if name is None:
        raise edit.fault(f"only a line with a name can be changed by '{edit.kind}'")
    path = (*path, name)
    if edit.kind != "extend":
        ledger.claim(path, edit)
    if path in ledger.removed and name not in dict(named_lines(part)):
        return part
    old, *alike = _lines_called(part, name, new)
    if alike and part.kind != "deck":
        raise new.fault(f"this {part.kind} has more than one line called '{name}'", alike[0])
    for line in alike:
        part = swapped(part, line, [])
    if edit.kind == "drop":
        ledger.removed.add(path)
        return swapped(part, old, [])
    if edit.kind == "extend":
        if old.kind != new.kind or old.items[-1] is None or old.items[-1].kind != "block":
            raise edit.fault(f"'{name}' has no lines of this kind to add to; use 'replace'", old)
        new = extended(old, new, path, ledger)
    return swapped(part, old, [_unpositioned(new)])


def _unpositioned(line: Node) -> Node:
    is_positioned = line.kind in ("step", "phase")
    return line.having(line.items[0], None, line.items[2]) if is_positioned else line


def _inserted(part: Node, line: Node) -> Node:
    position = line.items[1]
    line = _unpositioned(line)
    _refuse_twin(part, line)
    if position.kind == "first":
        lines = list(part.items[-1].items)
        lines.insert(_end_of_guards(lines), line)
        return _with_lines(part, lines)
    anchor = _lines_called(part, position.name, position)[0]
    return swapped(part, anchor, [line, anchor] if position.kind == "before" else [anchor, line])


def _refuse_twin(part: Node, line: Node) -> None:
    name = line_name(line)
    if name is not None and line.kind != "deck_line":
        for other, twin in named_lines(part):
            if other == name:
                message = f"there is already a line called '{name}'; write 'replace' to change it"
                raise line.fault(message, twin)


def _end_of_guards(lines: list[Node]) -> int:
    return max((i + 1 for i, line in enumerate(lines) if line.kind in GUARDS), default=0)


def _appended(part: Node, additions: list[Node]) -> Node:
    """Guards join the guards, a formula's new cases go first, and all else goes last."""
    for line in additions:
        _refuse_twin(part, line)
    lines = list(part.items[-1].items)
    if part.kind in ("define", "measure"):
        return _with_lines(part, additions + lines)
    old, new = _end_of_guards(lines), _end_of_guards(additions)
    return _with_lines(part, lines[:old] + additions[:new] + lines[old:] + additions[new:])


def with_cells(block: Node) -> Node:
    """A table's block without its heading, each value paired with its column."""
    columns: tuple[Node, ...] | None = None
    lines = []
    for line in block.items:
        row = line.items[0] if line.kind in ("replace", "extend") else line
        if row.kind != "row":
            lines.append(line)
        elif columns is None:
            if row.name != "name" or any(column.kind != "NAME" for column in row.items):
                raise row.fault("a table begins with its column names, of which 'name' is first")
            columns = row.items[1:]
            if len({column.text for column in row.items}) != len(row.items):
                raise row.fault("two columns of this table have the same name")
        elif len(row.items) - 1 != len(columns):
            counts = f"{len(row.items)} cells, and the heading has {len(columns) + 1}"
            raise row.fault(f"this row has {counts}; write 'none' for an empty cell")
        else:
            pairs = zip(columns, row.items[1:], strict=True)
            cells = [Node("cell", v.source, v.start, v.end, (column, v)) for column, v in pairs]
            full = row.having(row.items[0], *cells)
            lines.append(full if line is row else line.having(full))
    return block.having(*lines)


def _with_row(table: Node, line: Node, path: Path, ledger: Ledger) -> Node:
    """Add a row, give a row cells in new columns, or replace some of its cells."""
    row = line.items[0] if line.kind in EDITS else line
    if line is row and all(old.name != row.name for old in table.lines):
        return _with_lines(table, [*table.items[-1].items, row])
    old = _lines_called(table, row.name, row)[0]
    cells = {cell.name: cell for cell in old.items[1:]}
    for cell in row.items[1:]:
        if line.kind == "replace":
            ledger.claim((*path, row.name, cell.name), line)
        elif cell.name in cells:
            message = f"'{row.name}' already has a '{cell.name}'; write 'replace' before the row"
            raise cell.fault(message, cells[cell.name])
        cells[cell.name] = cell
    return swapped(table, old, [old.having(old.items[0], *cells.values())])
