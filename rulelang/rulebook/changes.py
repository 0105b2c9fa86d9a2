"""Compare the rulebook of a game with that of its base."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Sequence

from rulelang import Game
from rulelang.compiler import Compilation
from rulelang.engine import compilation_of
from rulelang.rulebook.book import book_of
from rulelang.rulebook.document import Book, Chapter, Item, Row, Section, anchor_of


def without_variants(game: Game) -> Game | None:
    """The game as it would be with no house rules, or None if it has none."""
    games = [
        layer.file for layer in compilation_of(game).layers if layer.file.header.kind == "game"
    ]
    return Game(Compilation(games[-1], [], {})) if game.variants else None


def base_of(game: Game) -> Game | None:
    """What a game is written as changes to: itself without variants, or the game it extends."""
    base = compilation_of(game).file.base
    return without_variants(game) or (Game(Compilation(base, [], {})) if base else None)


def compared(game: Game, base: Game, players: int, *, only_changes: bool) -> Book:
    """The game's rulebook with its differences marked; or nothing but those, with what is gone."""
    nearest = min(compilation_of(base).table_sizes(), key=lambda size: abs(size - players))
    new, old = book_of(game, players), book_of(base, nearest)
    before = {section.anchor: section for chapter in old.chapters for section in chapter.sections}
    chapters = {
        chapter.title: [_marked(s, before.get(s.anchor), only_changes) for s in chapter.sections]
        for chapter in new.chapters
    }
    if not only_changes:
        return new._replace(chapters=tuple(Chapter(t, tuple(s)) for t, s in chapters.items()))
    # A procedure or a term that no rule leads to any more has no section, but was not removed.
    helpers = compilation_of(game).rules.all("procedure", "define")
    remaining = new.anchors | {anchor_of(node.kind, node.name) for node in helpers}
    for chapter in old.chapters:
        gone = (section for section in chapter.sections if section.anchor not in remaining)
        removed = [Section(section.anchor, section.title, mark="removed") for section in gone]
        chapters.setdefault(chapter.title, []).extend(removed)
    kept = (Chapter(title, tuple(s for s in found if s.mark)) for title, found in chapters.items())
    changed = tuple(chapter for chapter in kept if chapter.sections)
    opening = [line for line in new.opening if line not in old.opening]
    if not changed and new.opening[0] == old.opening[0]:
        opening.append("No rule is changed.")
    name = f"{new.title}: what differs from {old.title}" if new.title != old.title else ""
    return Book(name or f"{new.title}: what the house rules change", tuple(opening), changed)


def _marked(new: Section, old: Section | None, only_changes: bool) -> Section:
    if old is None:
        return new._replace(mark="added")
    if new._replace(source="") == old._replace(source=""):
        return new
    items = [item for item in _diff(old.items, new.items) if only_changes or item.mark != "removed"]
    if only_changes and new.is_inventory:
        items = [item for item in items if item.mark]
    rows = _compared_rows(old.rows, new.rows, only_changes)
    return new._replace(items=tuple(items), rows=rows, mark="changed")


def _compared_rows(old: Sequence[Row], new: Sequence[Row], only_changes: bool) -> tuple[Row, ...]:
    """Rows are known by their first cells, and columns by their headings."""
    if not new:
        return ()
    headings = new[0].cells
    before = {}
    for row in old[1:]:
        cells = dict(zip(old[0].cells, row.cells, strict=True))
        before[row.cells[0]] = tuple(cells.get(heading, "") for heading in headings)
    rows = []
    for row in new[1:]:
        was = before.pop(row.cells[0], None)
        if was == row.cells:
            rows += [row] * (not only_changes)
        else:
            rows.append(
                Row(row.cells, "changed", was) if was and only_changes else Row(row.cells, "added")
            )
    if only_changes:
        rows += (Row(cells, "removed") for cells in before.values())
    return (new[0], *rows) if rows else ()


def _diff(old: Sequence[Item], new: Sequence[Item]) -> Iterator[Item]:
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
    for what, old_start, old_end, start, end in matcher.get_opcodes():
        if what == "equal":
            yield from new[start:end]
        else:
            yield from (line._replace(mark="removed") for line in old[old_start:old_end])
            yield from (line._replace(mark="added") for line in new[start:end])
