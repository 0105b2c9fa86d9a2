"""What `extend` does to one part: add lines to it, or replace and remove lines by name.

A removed line stays in its place, wrapped in a "gone" node, until `swept` takes it out. Other
variants can then still be placed by it, or be seen to clash over it.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from rulelang.errors import suggestion
from rulelang.semantics.ledger import Ledger, Path, clash
from rulelang.semantics.parts import EDITS, GUARDS, line_name, swapped
from rulelang.syntax.nodes import Node, children

_LISTS = ("names", "moments", "binders", "params")
_POSITIONS = ("before", "after", "first")


class Found(NamedTuple):
    """A named line. `slot` stands for it in its block: the line itself, or its "gone" node."""

    trail: Path
    line: Node
    slot: Node
    is_gone: bool


def lines_in(node: Node, trail: Path = (), is_gone: bool = False) -> Iterator[Found]:
    """Every named line at any depth, with the names that lead to it."""
    for block in node.items:
        for slot in block.items if block is not None and block.kind == "block" else ():
            line = slot.items[0] if slot.kind == "gone" else slot
            name = line_name(line)
            inner = (trail if name is None else (*trail, name)), is_gone or line is not slot
            if name is not None:
                yield Found(inner[0], line, slot, inner[1])
            yield from lines_in(line, *inner)


def swept(part: Node) -> Node:
    """A part without the lines that were removed from it."""
    while gone := next((f.slot for f in lines_in(part) if f.slot is not f.line), None):
        part = swapped(part, gone, [])
    return part


def extended(part: Node, extension: Node, path: Path, ledger: Ledger) -> Node:
    for index, new in enumerate(extension.items[1:-1], 1):
        if new is not None and new.kind not in (*_LISTS, *_POSITIONS):
            ledger.claim((*path, f"heading {index}"), new)
    block = with_cells(extension.items[-1]) if part.kind == "table" else extension.items[-1]
    original, additions = part, []
    for line in block.items:
        if line.kind == "replace" and part.kind == "table":
            part = _with_new_cells(part, line, path, ledger)
        elif line.kind in EDITS and (part.kind != "table" or line.kind == "drop"):
            part = _edited(part, line, path, ledger)
        elif part.kind == "table" and line.kind != "note":
            row = line.items[0] if line.kind == "extend" else line
            part = _with_row(part, row)
            ledger.add(path, row)
        elif line.kind in ("step", "phase") and line.items[1] is not None:
            beside: Path = ()
            if line.items[1].kind != "first":
                beside = _called(part, line.items[1].name, line.items[1], path, ledger)[0].trail
            part = _inserted(part, line)
            ledger.add((*path, *beside[:-1]), line)
        else:
            additions.append(line)
    if part.kind == "table":
        _refuse_misspelt_columns(original, part)
    extension = _with_lines(extension, additions)
    ledger.add(path, Node("extend", extension.source, extension.start, extension.end, (extension,)))
    return _appended(_with_heading(part, extension), additions)


def restored(new: Node, path: Path, ledger: Ledger) -> Node:
    """A replacement, with all that strangers had added to what it replaces."""
    change = new
    for added_at, addition, _ in ledger.additions(path):
        trail = added_at[len(path) :]
        old = next((f.line for f in lines_in(new) if f.trail == trail), None) if trail else new
        if old is None or (again := _added_again(old, addition)) is None:
            raise clash(path, change, addition)
        new = swapped(new, old, [again]) if trail else again
    return new


def _added_again(part: Node, addition: Node) -> Node | None:
    """None if the line that the addition was placed by is no longer there."""
    if addition.kind == "row":
        return _with_row(part, addition)
    if addition.kind == "extend":
        extension = addition.items[0]
        return _appended(_with_heading(part, extension), list(extension.items[-1].items))
    position = addition.items[1]
    has_a_place = position.kind == "first" or _matches(part, position.name)
    return _inserted(part, addition) if has_a_place else None


def _with_heading(part: Node, extension: Node) -> Node:
    heading = list(part.items[:-1])
    for index, (old, new) in enumerate(zip(heading, extension.items, strict=False)):
        if index == 0 or new is None or new.kind in _POSITIONS:
            continue
        if old is not None and new.kind in _LISTS:
            known = [item.span.words for item in children(old)]
            fresh = [item for item in children(new) if item.span.words not in known]
            heading[index] = old.having(*children(old), *fresh)
        else:
            heading[index] = new
    return part.having(*heading, part.items[-1])


def _with_lines(part: Node, lines: list[Node]) -> Node:
    return part.having(*part.items[:-1], part.items[-1].having(*lines))


def _matches(part: Node, name: str) -> list[Found]:
    """The lines of this name; or, if there are none, the last that was removed."""
    found = [found for found in lines_in(part) if found.trail[-1] == name]
    return [each for each in found if not each.is_gone] or found[-1:]


def _called(part: Node, name: str, place: Node, path: Path, ledger: Ledger) -> list[Found]:
    if found := _matches(part, name):
        return found
    for rival in ledger.rivals(path):
        if rival.before is not None and _matches(rival.before, name):
            raise clash(rival.path, place, rival.node)
    names = list(dict.fromkeys(f.trail[-1] for f in lines_in(part) if not f.is_gone))
    listing = f"; it has {', '.join(names[:12])}" if names else "; it has no named lines"
    hint = suggestion(name, names) or listing
    raise place.fault(f"this {part.kind} has nothing called '{name}'{hint}")


def _edited(part: Node, edit: Node, path: Path, ledger: Ledger) -> Node:
    new = edit.items[0]
    name = new.text if edit.kind == "drop" else line_name(new)
    if name is None:
        raise edit.fault(f"only a line with a name can be changed by '{edit.kind}'")
    called = _called(part, name, new, path, ledger)
    of_its_kind = [found for found in called if found.line.kind == new.kind and part.kind != "deck"]
    (trail, old, slot, _), *alike = of_its_kind or called
    if alike and part.kind != "deck":
        raise new.fault(f"this {part.kind} has more than one line called '{name}'", alike[0].line)
    for other in alike:
        part = swapped(part, other.slot, [])
    path = (*path, *trail)
    if edit.kind == "extend":
        if old.kind != new.kind or old.items[-1] is None or old.items[-1].kind != "block":
            raise edit.fault(f"'{name}' has no lines of this kind to add to; use 'replace'", old)
        return swapped(part, old, [extended(old, new, path, ledger)])
    ledger.claim(path, edit, old)
    if edit.kind == "drop":
        return swapped(part, slot, [Node("gone", old.source, old.start, old.end, (old,))])
    return swapped(part, slot, [restored(_unpositioned(new), path, ledger)])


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
    anchor = _matches(part, position.name)[0].slot
    return swapped(part, anchor, [line, anchor] if position.kind == "before" else [anchor, line])


def _refuse_twin(part: Node, line: Node) -> None:
    name = line_name(line)
    if name is not None and line.kind != "deck_line":
        for twin in _matches(part, name):
            if not twin.is_gone:
                message = f"there is already a line called '{name}'; write 'replace' to change it"
                raise line.fault(message, twin.line)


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


def _with_row(table: Node, row: Node) -> Node:
    """Add a row, or give a row cells in new columns."""
    found = _matches(table, row.name)
    if not found or (found[0].is_gone and _columns(row) >= _columns(found[0].line)):
        return _with_lines(table, [*table.items[-1].items, row])
    old = found[0].line
    cells = {cell.name: cell for cell in old.items[1:]}
    for cell in row.items[1:]:
        if cell.name in cells:
            message = f"'{row.name}' already has a '{cell.name}'; write 'replace' before the row"
            raise cell.fault(message, cells[cell.name])
    return swapped(table, old, [old.having(*old.items, *row.items[1:])])


def _with_new_cells(table: Node, edit: Node, path: Path, ledger: Ledger) -> Node:
    row = edit.items[0]
    old = _called(table, row.name, row, path, ledger)[0].line
    for cell in row.items[1:]:
        ledger.claim((*path, row.name, cell.name), edit)
    cells = {cell.name: cell for cell in (*old.items[1:], *row.items[1:])}
    return swapped(table, old, [old.having(old.items[0], *cells.values())])


def _columns(row: Node) -> set[str]:
    return {cell.name for cell in row.items[1:]}


def _refuse_misspelt_columns(old: Node, new: Node) -> None:
    """A new column is filled for every row. One that is not, and is like an old one, is a slip."""
    known = {name for row in old.lines if row.kind == "row" for name in _columns(row)}
    rows = [row for row in new.lines if row.kind == "row"]
    partial = {name for row in rows for name in _columns(row)} - known
    partial = {name for name in partial if any(name not in _columns(row) for row in rows)}
    for cell in (cell for row in rows for cell in row.items[1:] if cell.name in partial):
        if hint := suggestion(cell.name, known):
            raise cell.items[0].fault(f"this table has no column called '{cell.name}'{hint}")
