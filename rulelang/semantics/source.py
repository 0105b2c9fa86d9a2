"""Write a merged declaration as rules text again.

With variants applied, a part's lines come from several files, so no stretch of one file will do.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from rulelang.errors import Source
from rulelang.runtime.naming import quoted
from rulelang.syntax.nodes import Node, children

_INDENT = "    "
_WIDTH = 100
_TEXT_OR_COMMENT = re.compile(r'(["\u201c\u201d\u201e](?:[^"\u201c\u201d\u201e\\]|\\.)*.)|#.*')
#: For each part whose first line `extend` can add to, what stands before each item of that line.
_HEADINGS = {
    "action": ("", " in "),
    "reaction": ("", " to "),
    "trigger": (" ",),
    "ending": (" ",),
    "invariant": (" ",),
    "card": (" is ",),
    "deck": (" in ", " times "),
    **dict.fromkeys(("procedure", "define", "measure", "payment", "decision", "threat"), ("",)),
}
_WITHOUT_COLON = ("option", "zone", "var", "groups", "decision", "threat")


class Line(NamedTuple):
    """One line of rules, and the file that it comes from."""

    text: str
    source: Source


def source_of(node: Node, *, with_notes: bool = False) -> list[str]:
    return [line.text for line in lines_of(node, with_notes=with_notes)]


def lines_of(node: Node, *, with_notes: bool = False) -> list[Line]:
    """The lines of a part. Its own notes are left out unless asked for; comments always are."""
    if node.kind == "held":
        inner = _lines(node.items[1], 1, with_notes)
        return [Line(f"each {node.name} has:", node.source), *inner]
    return list(_lines(node, 0, with_notes))


def heading_of(node: Node) -> str:
    """A part's first line, up to its block."""
    block = node.items[-1]
    return _heading(node, block) if block and block.kind == "block" else words_of(node)


def words_of(node: Node, end: int | None = None) -> str:
    """A node's text on one line, without comments."""
    return " ".join(part.strip() for part in _raw(node, end))


def _raw(node: Node, end: int | None = None) -> list[str]:
    lines = node.source.text[node.start : node.end if end is None else end].split("\n")
    bare = (_TEXT_OR_COMMENT.sub(lambda match: match[1] or "", line).rstrip() for line in lines)
    return [line for line in bare if line]


def _written(node: Node, depth: int, text: str = "") -> Iterator[Line]:
    """A line, broken where its author broke it if it is too long for one."""
    whole = text or words_of(node)
    parts = [part.strip() for part in _raw(node)]
    if len(_INDENT * depth + whole) <= _WIDTH or not whole.endswith(" ".join(parts)):
        parts = [whole]
    elif lead := whole.removesuffix(" ".join(parts)).strip():
        parts = [lead, *parts] if lead.endswith("=") else [f"{lead} {parts[0]}", *parts[1:]]
    for index, part in enumerate(parts):
        yield Line(_INDENT * (depth + (index > 0)) + part, node.source)


def _heading(node: Node, block: Node) -> str:
    if node.kind in _HEADINGS:
        heading = f"{node.kind} {node.name}"
        for lead, item in zip(_HEADINGS[node.kind], node.items[1:-1], strict=False):
            if item is not None and item.kind in ("binders", "params", "names", "moments"):
                words = ", ".join(map(words_of, children(item)))
                heading += lead + (f"({words})" if item.kind in ("binders", "params") else words)
            elif item is not None:
                heading += lead + words_of(item)
        return heading
    if node.kind in ("step", "phase", "table"):
        return f"{node.kind} {node.name}"
    return words_of(node, block.start).removesuffix(":").rstrip()


def _lines(node: Node, depth: int, with_notes: bool = True) -> Iterator[Line]:
    blocks = [item for item in node.items if item is not None and item.kind == "block"]
    if not blocks:
        yield from _written(node, depth)
        return
    heading = _heading(node, blocks[0])
    body = [line for line in blocks[0].items if with_notes or line.kind != "note"]
    if node.kind == "table":
        yield Line(f"{heading}:", node.source)
        yield from _table(node, with_notes)
    elif node.kind in ("define", "measure") and [line.kind for line in body] == ["return"]:
        value = body[0].items[0]
        yield from _written(value, depth, f"{heading} = {words_of(value)}")
    else:
        yield from _block(node, heading, body, depth)
    for otherwise in blocks[1:]:
        inner = list(otherwise.items)
        if [line.kind for line in inner] == ["if"]:
            first, *rest = _lines(inner[0], depth)
            yield from (first._replace(text=f"{_INDENT * depth}else {first.text.lstrip()}"), *rest)
        else:
            yield from _block(node, "else", inner, depth)


def _block(node: Node, heading: str, body: list[Node], depth: int) -> Iterator[Line]:
    colon = ":" * (bool(body) and node.kind not in _WITHOUT_COLON)
    head = Line(_INDENT * depth + heading + colon, node.source)
    lines = [line for item in body for line in _statement(item, depth + 1, node.kind)]
    is_one_liner = (
        len(lines) == 1
        and colon
        and body[0].source == node.source
        and body[0].start > node.start
        and "\n" not in node.source.text[node.start : body[0].start]
    )
    yield from (
        [head._replace(text=f"{head.text} {lines[0].text.strip()}")]
        if is_one_liner
        else [head, *lines]
    )


def _statement(node: Node, depth: int, within: str) -> Iterator[Line]:
    if node.kind == "return" and within in ("define", "measure"):
        # A formula written with `=` has no `return` of its own.
        return _written(node.items[0], depth, f"return {words_of(node.items[0])}")
    if node.kind == "note":
        return iter([Line(_INDENT * depth + quoted(node.name), node.source)])
    return _lines(node, depth)


def _table(table: Node, with_notes: bool) -> Iterator[Line]:
    rows = [{cell.name: words_of(cell.items[1]) for cell in row.items[1:]} for row in table.lines]
    columns = list(dict.fromkeys(column for row in rows for column in row))
    grid = [["name", *columns]]
    grid += [
        [line.name, *(row.get(column, "none") for column in columns)]
        for line, row in zip(table.lines, rows, strict=True)
    ]
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    if with_notes and table.note:
        yield Line(_INDENT + quoted(table.note), table.source)
    for cells, line in zip(grid, [table, *table.lines], strict=True):
        text = "  ".join(cell.ljust(width) for cell, width in zip(cells, widths, strict=True))
        yield Line(_INDENT + text.rstrip(), line.source)
