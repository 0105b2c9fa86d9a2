"""A rulebook as Markdown."""

import re
from collections.abc import Iterator

from rulelang.rulebook.document import Book, Item, Mark, Piece, Section, Words

_SPECIAL = re.compile(r"[\\`*\[\]<>|~&#$]|(?<![^\W_])_|_(?![^\W_])")
_LIST_START = re.compile(r"^(\s*\d*)([-+=.)])(?=\s|$|[-=])")


def to_markdown(book: Book) -> str:
    blocks = [f"# {_text(book.title)}", *map(_text, book.opening)]
    for title, sections in book.chapters.items():
        blocks.append(f"## {title}")
        blocks += (block for section in sections for block in _section(section))
    if source := "\n\n".join(section.source for section in book.sections if section.is_summary):
        fence = _fence(source, shortest=3)
        blocks += ["## Appendix: the rules behind the notes", f"{fence}rules\n{source}\n{fence}"]
    return "\n\n".join(blocks) + "\n"


def _section(section: Section) -> Iterator[str]:
    if section.title:
        yield f"### {_text(section.title)}" + (f" ({section.mark})" if section.mark else "")
    yield from map(_text, section.prose)
    if section.items:
        yield "\n".join(f"{'  ' * item.depth}- {_marked(item)}" for item in section.items)
    if section.rows:
        rows = ([" ".join(map(_marked, c)) for c in row.marked_cells()] for row in section.rows)
        heading, *lines = (f"| {' | '.join(cells)} |" for cells in rows)
        yield "\n".join([heading, "|---" * len(section.rows[0].cells) + "|", *lines])


def _marked(item: Item) -> str:
    around = {Mark.ADDED: "**", Mark.REMOVED: "~~"}.get(item.mark, "")
    return f"{around}{_text(item.words)}{around}"


def _text(words: Words) -> str:
    return _LIST_START.sub(r"\1\\\2", "".join(map(_piece, words)).strip())


def _piece(piece: Piece) -> str:
    if piece.is_code:
        return f"{_fence(piece.text)}{piece.text}{_fence(piece.text)}"
    text = _SPECIAL.sub(r"\\\g<0>", piece.text)
    return f"*{text.strip()}*" if piece.is_name else text


def _fence(code: str, shortest: int = 1) -> str:
    """More backticks than any run of them in the code."""
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", code))])
