"""Compare the rulebook of a game with that of its base."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Sequence
from typing import TypeVar

from rulelang import Game
from rulelang.rulebook.book import book_of
from rulelang.rulebook.document import Book, Chapter, Item, Row, Section

Line = TypeVar("Line", Item, Row)


def without_variants(game: Game) -> Game | None:
    """The game as it would be with no house rules, or None if it has none."""
    games = [layer.file for layer in game._layers if layer.file.header.kind == "game"]
    return Game(games[-1], [], {}) if game.variants else None


def base_of(game: Game) -> Game | None:
    """What a game is written as changes to: itself without variants, or the game it extends."""
    base = game._file.base
    return without_variants(game) or (Game(base, [], {}) if base else None)


def compared(game: Game, base: Game, players: int, *, only_changes: bool) -> Book:
    """The game's rulebook with its differences marked; or nothing but those, with what is gone."""
    nearest = min(base._table_sizes(), key=lambda size: abs(size - players))
    new, old = book_of(game, players), book_of(base, nearest)
    before = {section.anchor: section for chapter in old.chapters for section in chapter.sections}
    chapters = {
        chapter.title: [_marked(s, before.get(s.anchor), only_changes) for s in chapter.sections]
        for chapter in new.chapters
    }
    if not only_changes:
        return new._replace(chapters=tuple(Chapter(t, tuple(s)) for t, s in chapters.items()))
    for chapter in old.chapters:
        gone = (section for section in chapter.sections if section.anchor not in new.anchors)
        removed = [Section(section.anchor, section.title, mark="removed") for section in gone]
        chapters.setdefault(chapter.title, []).extend(removed)
    kept = (Chapter(title, tuple(s for s in found if s.mark)) for title, found in chapters.items())
    changed = tuple(chapter for chapter in kept if chapter.sections)
    opening = [line for line in new.opening if line not in old.opening]
    if not changed and new.opening[0] == old.opening[0]:
        opening.append("No rule is changed.")
    name = f"{new.title}: what differs from {old.title}" if new.title != old.title else ""
    return Book(name or f"{new.title}: what the house rules change", tuple(opening), changed)


def _marked(new: Section, old: Section | None, with_removed: bool) -> Section:
    if old is None:
        return new._replace(mark="added")
    if new._replace(source="") == old._replace(source=""):
        return new
    items = [i for i in _diff(old.items, new.items) if with_removed or i.mark != "removed"]
    if old.rows[:1] == new.rows[:1]:
        rows = [*new.rows[:1], *_diff(old.rows[1:], new.rows[1:])]
        keep = ("added", "removed") if with_removed else ("", "added")
        rows[1:] = [row for row in rows[1:] if row.mark in keep]
    else:
        rows = list(new.rows)
    return new._replace(items=tuple(items), rows=tuple(rows * (len(rows) > 1)), mark="changed")


def _diff(old: Sequence[Line], new: Sequence[Line]) -> Iterator[Line]:
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
    for what, old_start, old_end, start, end in matcher.get_opcodes():
        if what == "equal":
            yield from new[start:end]
        else:
            yield from (line._replace(mark="removed") for line in old[old_start:old_end])
            yield from (line._replace(mark="added") for line in new[start:end])
