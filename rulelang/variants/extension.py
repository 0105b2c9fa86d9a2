"""What `extend` does to one part: add lines to it, or replace and remove lines by name."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TypeVar, cast

from attrs import evolve

from rulelang.errors import RulesError, suggestion
from rulelang.syntax import ast
from rulelang.variants import wrapping
from rulelang.variants.conflicts import Conflicts, Path, clash
from rulelang.variants.headings import refuse_other_result, single_words, with_heading
from rulelang.variants.lines import (
    Extensible,
    Found,
    gone,
    lines_in,
    matches,
    own_lines,
    swapped,
    with_lines,
)
from rulelang.variants.parts import keyword, line_name
from rulelang.words import first_few

N = TypeVar("N", bound=ast.Node)
Placed = ast.Step | ast.Phase


def extended(
    part: Extensible, extension: Extensible, path: Path, conflicts: Conflicts
) -> Extensible:
    for number, word in enumerate(single_words(extension), 1):
        if word is not None:
            conflicts.claim((*path, f"heading {number}"), word)
    refuse_other_result(part, extension)
    original = part
    additions: list[ast.Node] = []
    for line in _with_card_rules_folded(extension).body.items:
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
            case (ast.CardRules() as rules) | ast.Extend(extension=ast.CardRules() as rules):
                part = _with_card_rules(part, rules, path, conflicts)
            case ast.Replace() | ast.Extend() | ast.Drop():
                part = _edited(part, line, path, conflicts)
            case ast.Step() | ast.Phase() if line.position:
                beside: Path = ()
                if anchor := line.position.anchor:
                    beside = _called(part, anchor.text, line.position, path, conflicts)[0].trail
                part = _inserted(part, line, line.position, conflicts)
                conflicts.add((*path, *beside[:-1]), line)
            case _:
                additions.append(line)
    _refuse_misspelt_columns(original, part)
    part = with_heading(part, extension)
    if wrapping.wraps(part, additions, lambda: conflicts.has_taken(wrapping.PREVIOUS, extension)):
        additions.append(wrapping.opening(extension))
    conflicts.add(path, ast.Extend(extension.span, with_lines(extension, additions)))
    return _appended(part, additions, conflicts)


def standing_alone(part: N) -> N:
    """A part or line that is written whole, and so has no other's lines to change."""
    if not isinstance(part, Extensible):
        return part
    whole = _with_card_rules_folded(part)
    for line in whole.body.items:
        if isinstance(line, ast.Edit):
            how = f"its {keyword(part)} needs 'extend' before it"
            if isinstance(part, ast.DeckLine):
                how = "it belongs under a line that has only the card's name, and a ':'"
            raise line.fault(f"this changes a line, so {how}")
        if isinstance(line, ast.CardRules):
            raise _nothing_called(whole, line.title.text, line.title)
    return cast(N, whole)


def _with_card_rules_folded(deck: Extensible) -> Extensible:
    """A deck's block, in which each `"Name":` for a line of that same block has joined it."""
    if not isinstance(deck, ast.Deck):
        return deck
    lines: list[ast.Node] = list(deck.body.items)
    places: dict[str | None, int] = {}
    for place, line in enumerate(lines):
        if isinstance(line, ast.DeckLine):
            places.setdefault(line_name(standing_alone(line)), place)
    folded = [x for x in lines if isinstance(x, ast.CardRules) and x.title.text in places]
    for rules in folded:
        card = lines[place := places[rules.title.text]]
        assert isinstance(card, ast.DeckLine)
        lines[place] = _card_with(card, rules, ("deck",), Conflicts(()))
    return with_lines(deck, (line for line in lines if line not in folded)) if folded else deck


def _with_card_rules(
    deck: Extensible, rules: ast.CardRules, path: Path, conflicts: Conflicts
) -> Extensible:
    found = _called(deck, rules.title.text, rules.title, path, conflicts)[0]
    assert isinstance(found.line, ast.DeckLine)
    return swapped(
        deck, found.line, [_card_with(found.line, rules, (*path, found.name), conflicts)]
    )


def _card_with(
    card: ast.DeckLine, rules: ast.CardRules, path: Path, conflicts: Conflicts
) -> Extensible:
    """A new note takes the old one's place if it comes with a change to what that one told of."""
    lines = rules.body.items
    if rules.body.note and any(isinstance(line, ast.Replace | ast.Drop) for line in lines):
        card = with_lines(card, (x for x in card.body.items if not isinstance(x, ast.Note)))
    return extended(card, evolve(card, span=rules.span, body=rules.body), path, conflicts)


def restored(new: ast.Node, path: Path, conflicts: Conflicts) -> ast.Node:
    """A replacement, with all that strangers had added to what it replaces."""
    change = new
    for addition in conflicts.additions(path):
        trail = addition.path[len(path) :]
        old = next((f.line for f in lines_in(new) if f.trail == trail), None) if trail else new
        if old is None or (again := _added_again(old, addition.node, conflicts)) is None:
            raise clash(path, change, addition.node)
        new = swapped(new, old, [again]) if trail else again
    return new


def _added_again(part: ast.Node, addition: ast.Node, conflicts: Conflicts) -> ast.Node | None:
    """None if the addition no longer has a place."""
    if not isinstance(part, Extensible):
        return None
    match addition:
        case ast.Row():
            return _with_row(part, addition)
        case ast.Extend(extension=extension) if isinstance(extension, Extensible):
            return _appended(with_heading(part, extension), extension.body.items, conflicts)
        case ast.Step() | ast.Phase() if position := addition.position:
            if position.anchor is None or matches(part, position.anchor.text):
                return _inserted(part, addition, position, conflicts)
    return None


def _called(
    part: Extensible, name: str, place: ast.Node, path: Path, conflicts: Conflicts
) -> list[Found]:
    if found := matches(part, name):
        return found
    for rival in conflicts.rivals(path):
        if rival.before is not None and matches(rival.before, name):
            raise clash(rival.path, place, rival.node)
    raise _nothing_called(part, name, place)


def _nothing_called(part: Extensible, name: str, place: ast.Node) -> RulesError:
    names = list(dict.fromkeys(each.name for each in own_lines(part) if not each.is_gone))
    listing = f"; it has {', '.join(first_few(names, 12))}" if names else "; it has no named lines"
    hint = suggestion(name, names) or listing
    what = "card" if isinstance(part, ast.DeckLine) else keyword(part)
    return place.fault(f"this {what} has nothing called '{name}'" + hint)


def _edited(part: Extensible, edit: ast.Edit, path: Path, conflicts: Conflicts) -> Extensible:
    new = edit.name if isinstance(edit, ast.Drop) else edit.subject
    name = edit.name.text if isinstance(edit, ast.Drop) else line_name(new)
    if isinstance(new, ast.CardRules):
        raise edit.fault("write 'replace' before the card's effect, as in 'replace when played:'")
    if isinstance(new, ast.DeckLine) and isinstance(edit, ast.Extend):
        how = f"use 'replace', or for its effects, write '\"{name}\":'"
        raise edit.fault(f"'{name}' has no lines of this kind to add to; {how}")
    if name is None:
        raise edit.fault(f"only a line with a name can be changed by '{keyword(edit)}'")
    if isinstance(edit, ast.Drop) and not matches(part, name) and matches(part, f"the {name}"):
        name = f"the {name}"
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
    if isinstance(new, ast.DeckLine):
        new = standing_alone(new)
    return swapped(part, found.slot, [restored(new, path, conflicts)])


def _inserted(
    part: Extensible, line: Placed, position: ast.Position, conflicts: Conflicts
) -> Extensible:
    line = evolve(line, position=None)
    _refuse_twin(part, line)
    if position.anchor is None:

        def with_line(lines: Sequence[ast.Node]) -> list[ast.Node]:
            return [*lines[: (end := _end_of_guards(lines))], line, *lines[end:]]

        return wrapping.changed_within(part, partial(conflicts.knows, line), with_line)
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


def _appended(part: Extensible, additions: Sequence[ast.Node], conflicts: Conflicts) -> Extensible:
    """Guards join the guards, a formula's new cases go first, and all else goes last."""
    for line in additions:
        _refuse_twin(part, line)
    if isinstance(part, wrapping.Wrappable) and (earlier := wrapping.earlier_in(additions)):
        return wrapping.wrapped(part, additions[:-1], earlier)

    def joined(lines: Sequence[ast.Node]) -> list[ast.Node]:
        if isinstance(part, ast.Define | ast.Measure):
            return [*additions, *lines]
        old, new = _end_of_guards(lines), _end_of_guards(additions)
        return [*lines[:old], *additions[:new], *lines[old:], *additions[new:]]

    if not additions:
        return part
    return wrapping.changed_within(part, partial(conflicts.knows, additions[0]), joined)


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
            raise cells[0].column.fault(f"this table has no column called '{column}'" + hint)
