"""A rulebook as Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rulelang.rulebook.document import Book, Mark, Section, rendered

_SPECIAL = re.compile(r"[\\`*\[\]<>|~&#$]|(?<![^\W_])_|_(?![^\W_])")
_LIST_START = re.compile(r"^(\s*\d*)([-+=.)])(?=\s|$|[-=])")


def to_markdown(book: Book) -> str:
    blocks = [f"# {_text(book.title)}", *map(_text, book.opening)]
    for chapter in book.chapters:
        blocks.append(f"## {_text(chapter.title)}")
        for section in chapter.sections:
            blocks += _section(section)
    return "\n\n".join(blocks) + "\n"


def _section(section: Section) -> Iterator[str]:
    if section.title:
        yield f"### {_text(section.title)}" + f" ({section.mark})" * bool(section.mark)
    if section.note:
        yield _text(section.note)
    if section.items:
        yield "\n".join(
            f"{'  ' * item.depth}- {_marked(_text(item.words), item.mark)}"
            for item in section.items
        )
    if section.rows:
        lines = [f"| {' | '.join(map(_cell, row.marked_cells()))} |" for row in section.rows]
        yield "\n".join([lines[0], "|---" * len(section.rows[0].cells) + "|", *lines[1:]])


def _cell(pieces: list[tuple[str, Mark]]) -> str:
    return " ".join(_marked(_text(words), mark) for words, mark in pieces if words)


def _marked(text: str, mark: Mark) -> str:
    around = {"added": "**", "removed": "~~"}.get(mark, "") * bool(text)
    return f"{around}{text}{around}"


def _text(words: str) -> str:
    text = rendered(
        words.strip(),
        lambda text: _SPECIAL.sub(r"\\\g<0>", text),
        lambda text: f"*{text}*",
        lambda _, text: text,
    )
    return _LIST_START.sub(r"\1\\\2", text)
