"""What `extend` does to one part: add lines to it, or replace and remove lines by name."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeVar

from attrs import evolve

from rulelang.errors import suggestion
from rulelang.syntax import ast
from rulelang.variants.conflicts import Conflicts, Path, clash
from rulelang.variants.lines import Extensible, Found, gone, lines_in, matches, swapped, with_lines
from rulelang.variants.parts import keyword, line_name
from rulelang.words import first_few

N = TypeVar("N", bound=ast.Node)
Placed = ast.Step | ast.Phase


def extended(
    part: Extensible, extension: Extensible, path: Path, conflicts: Conflicts
) -> Extensible:
    for number, word in enumerate(_single_words(extension), 1):
        if word is not None:
            conflicts.claim((*path, f"heading {number}"), word)
    original = part
    additions: list[ast.Node] = []
    for line in extension.body.items:
        if not isinstance(line, ast.Row) and (twin := _twin_of(original, line)):
            conflicts.refuse_shared_name(line_name(line) or "", line, twin)
        match line:
            case ast.Replace(new=ast.Row() as row):
                part = _with_new_cells(part, line, row, path, conflicts)
            case (ast.Row() as row) | ast.Extend(extension=ast.Row() as row):
                for cell in _cells_given_again(part, row):
                    conflicts.refuse_shared_name(f"{row.name.text}.{cell.column.text}", row, cell)
                part = _with_row(part, row)
                conflicts.add(path, row)
            case ast.Replace() | ast.Extend() | ast.Drop():
                part = _edited(part, line, path, conflicts)
            case ast.Step() | ast.Phase() if line.position:
                beside: Path = ()
                if anchor := line.position.anchor:
                    beside = _called(part, anchor.text, line.position, path, conflicts)[0].trail
                part = _inserted(part, line, line.position)
                conflicts.add((*path, *beside[:-1]), line)
            case _:
                additions.append(line)
    _refuse_misspelt_columns(original, part)
    conflicts.add(path, ast.Extend(extension.span, with_lines(extension, additions)))
    return _appended(_with_heading(part, extension), additions)


def restored(new: ast.Node, path: Path, conflicts: Conflicts) -> ast.Node:
    """A replacement, with all that strangers had added to what it replaces."""
    change = new
    for addition in conflicts.additions(path):
        trail = addition.path[len(path) :]
        old = next((f.line for f in lines_in(new) if f.trail == trail), None) if trail else new
        if old is None or (again := _added_again(old, addition.node)) is None:
            raise clash(path, change, addition.node)
        new = swapped(new, old, [again]) if trail else again
    return new


def _added_again(part: ast.Node, addition: ast.Node) -> ast.Node | None:
    """None if the addition no longer has a place."""
    if not isinstance(part, Extensible):
        return None
    match addition:
        case ast.Row():
            return _with_row(part, addition)
        case ast.Extend(extension=extension) if isinstance(extension, Extensible):
            return _appended(_with_heading(part, extension), extension.body.items)
        case ast.Step() | ast.Phase() if position := addition.position:
            if position.anchor is None or matches(part, position.anchor.text):
                return _inserted(part, addition, position)
    return None


def _single_words(extension: Extensible) -> tuple[ast.Node | None, ...]:
    """What an extension's heading sets outright, where the rest of it adds to lists."""
    if isinstance(extension, ast.Deck):
        return extension.zone, extension.times
    return (extension.parent,) if isinstance(extension, ast.CardType) else ()


def _with_heading(part: Extensible, new: Extensible) -> Extensible:
    with_parameters = ast.Define, ast.Measure, ast.Procedure, ast.Decision, ast.Threat, ast.Payment
    with_moments = ast.Trigger, ast.Ending, ast.Invariant
    if isinstance(part, ast.CardType) and isinstance(new, ast.CardType):
        return evolve(part, parent=new.parent or part.parent)
    if isinstance(part, ast.Deck) and isinstance(new, ast.Deck):
        return evolve(part, zone=new.zone or part.zone, times=new.times or part.times)
    if isinstance(part, with_parameters) and isinstance(new, with_parameters):
        return evolve(part, parameters=_joined(part.parameters, new.parameters))
    if isinstance(part, with_moments) and isinstance(new, with_moments):
        return evolve(part, moments=_joined(part.moments, new.moments))
    if isinstance(part, ast.Action | ast.Reaction) and isinstance(new, ast.Action | ast.Reaction):
        binders = _joined(part.binders, new.binders)
        return evolve(part, binders=binders, decisions=_joined(part.decisions, new.decisions))
    return part


def _joined(old: tuple[N, ...], new: tuple[N, ...]) -> tuple[N, ...]:
    known = [item.span.words for item in old]
    return (*old, *(item for item in new if item.span.words not in known))


def _called(
    part: Extensible, name: str, place: ast.Node, path: Path, conflicts: Conflicts
) -> list[Found]:
    if found := matches(part, name):
        return found
    for rival in conflicts.rivals(path):
        if rival.before is not None and matches(rival.before, name):
            raise clash(rival.path, place, rival.node)
    names = list(dict.fromkeys(each.name for each in lines_in(part) if not each.is_gone))
    listing = f"; it has {', '.join(first_few(names, 12))}" if names else "; it has no named lines"
    hint = suggestion(name, names) or listing
    raise place.fault(f"this {keyword(part)} has nothing called '{name}'{hint}")


def _edited(part: Extensible, edit: ast.Edit, path: Path, conflicts: Conflicts) -> Extensible:
    new = edit.name if isinstance(edit, ast.Drop) else edit.subject
    name = edit.name.text if isinstance(edit, ast.Drop) else line_name(new)
    if name is None:
        raise edit.fault(f"only a line with a name can be changed by '{keyword(edit)}'")
    called = _called(part, name, new, path, conflicts)
    if not isinstance(part, ast.Deck):
        called = [each for each in called if type(each.line) is type(new)] or called
    found, *alike = called
    if alike and not isinstance(part, ast.Deck):
        message = f"this {keyword(part)} has more than one line called '{name}'"
        raise new.fault(message, alike[0].line)
    for other in alike:
        part = swapped(part, other.slot, [])
    old, path = found.line, (*path, *found.trail)
    if isinstance(edit, ast.Extend):
        if not (
            type(old) is type(new) and isinstance(old, Extensible) and isinstance(new, Extensible)
        ):
            raise edit.fault(f"'{name}' has no lines of this kind to add to; use 'replace'", old)
        return swapped(part, old, [extended(old, new, path, conflicts)])
    conflicts.claim(path, edit, old)
    if isinstance(edit, ast.Drop):
        return swapped(part, found.slot, [gone(old)])
    if isinstance(new, Placed):
        new = evolve(new, position=None)
    return swapped(part, found.slot, [restored(new, path, conflicts)])


def _inserted(part: Extensible, line: Placed, position: ast.Position) -> Extensible:
    line = evolve(line, position=None)
    _refuse_twin(part, line)
    if position.anchor is None:
        lines: list[ast.Node] = list(part.body.items)
        lines.insert(_end_of_guards(lines), line)
        return with_lines(part, lines)
    anchor = matches(part, position.anchor.text)[0].slot
    is_before = position.side is ast.Side.BEFORE
    return swapped(part, anchor, [line, anchor] if is_before else [anchor, line])


def _cells_given_again(table: Extensible, row: ast.Row) -> list[ast.Cell]:
    old, columns = _twin_of(table, row), {cell.column.text for cell in row.cells}
    return [c for c in old.cells if c.column.text in columns] if isinstance(old, ast.Row) else []


def _twin_of(part: Extensible, line: ast.Node) -> ast.Node | None:
    name = line_name(line)
    found = () if name is None or isinstance(line, ast.DeckLine) else matches(part, name)
    return next((twin.line for twin in found if not twin.is_gone), None)


def _refuse_twin(part: Extensible, line: ast.Node) -> None:
    if twin := _twin_of(part, line):
        message = (
            f"there is already a line called '{line_name(line)}'; write 'replace' to change it"
        )
        raise line.fault(message, twin)


def _end_of_guards(lines: Iterable[ast.Node]) -> int:
    ends = (end for end, line in enumerate(lines, 1) if isinstance(line, ast.Require | ast.Spend))
    return max(ends, default=0)


def _appended(part: Extensible, additions: Sequence[ast.Node]) -> Extensible:
    """Guards join the guards, a formula's new cases go first, and all else goes last."""
    for line in additions:
        _refuse_twin(part, line)
    lines = part.body.items
    if isinstance(part, ast.Define | ast.Measure):
        return with_lines(part, [*additions, *lines])
    old, new = _end_of_guards(lines), _end_of_guards(additions)
    return with_lines(part, [*lines[:old], *additions[:new], *lines[old:], *additions[new:]])


def _with_row(table: Extensible, row: ast.Row) -> Extensible:
    """Add a row, or give a row cells in new columns."""
    found = next(iter(matches(table, row.name.text)), None)
    if found is None or (found.is_gone and _cells(row).keys() >= _cells(found.line).keys()):
        return with_lines(table, [*table.body.items, row])
    cells = _cells(found.line)
    for column, cell in _cells(row).items():
        if column in cells:
            message = f"'{found.name}' already has a '{column}'; write 'replace' before the row"
            raise cell.fault(message, cells[column])
    return _with_cells(table, found.line, row)


def _with_new_cells(
    table: Extensible, edit: ast.Replace, row: ast.Row, path: Path, conflicts: Conflicts
) -> Extensible:
    old = _called(table, row.name.text, row, path, conflicts)[0].line
    for column in _cells(row):
        conflicts.claim((*path, row.name.text, column), edit)
    return _with_cells(table, old, row)


def _with_cells(table: Extensible, old: ast.Node, new: ast.Row) -> Extensible:
    assert isinstance(old, ast.Row)
    return swapped(table, old, [evolve(old, cells=tuple((_cells(old) | _cells(new)).values()))])


def _cells(line: ast.Node) -> dict[str, ast.Cell]:
    return {cell.column.text: cell for cell in line.cells} if isinstance(line, ast.Row) else {}


def _refuse_misspelt_columns(old: Extensible, new: Extensible) -> None:
    """A new column is filled for every row. One that is not, and is like an old one, is a slip."""
    known = {column for line in old.body.items for column in _cells(line)}
    rows = [_cells(line) for line in new.body.items if isinstance(line, ast.Row)]
    for column in dict.fromkeys(column for row in rows for column in row if column not in known):
        cells = [row[column] for row in rows if column in row]
        if len(cells) < len(rows) and (hint := suggestion(column, known)):
            raise cells[0].column.fault(f"this table has no column called '{column}'{hint}")
