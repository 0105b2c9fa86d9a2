"""How a thing is shown to an author: its type, its first line and its note."""

from __future__ import annotations

from rulelang.editor.catalogue import Catalogue
from rulelang.editor.mentions import Mention, Sort, Symbol, Verb
from rulelang.errors import Span
from rulelang.runtime.types import Kind, Type
from rulelang.syntax import ast
from rulelang.syntax.memory import remembered
from rulelang.syntax.tokens import TOKEN
from rulelang.variants.hooks import MARK

_LONGEST_HEADING = 200


def as_written(name: str) -> str:
    """A hook that gives way is marked inside the compiler."""
    return name.removesuffix(MARK)


def escaped(text: str) -> str:
    """As it is written between quotes."""
    return text.replace("\\", "\\\\").replace('"', '\\"')


def type_words(type_: Type) -> str:
    """A type as a rules file writes it, or nothing if a fault hides it."""
    if type_.kind is Kind.UNKNOWN:
        return "none" if type_.optional else ""
    is_named = type_.kind in (Kind.CARD, Kind.ROW, Kind.GROUP, Kind.WORD)
    words = f"list of {type_words(type_.item)}" if type_.of else type_.kind.value
    return (as_written(type_.name) if is_named else words) + (" or none" if type_.optional else "")


def heading(mention: Mention) -> str:
    """The line that declares a thing, without its block."""
    node = mention.node
    if mention.sorts[0] is Sort.COLUMN:
        return f"column {mention.word.text} of table {mention.owner}"
    if isinstance(node, ast.Row) and not node.cells:
        return f"row {mention.word.text} of table {mention.owner}"
    return heading_of(node)


@remembered
def heading_of(node: ast.Node) -> str:
    source, start, end = node.span
    body = vars(node).get("body")
    if isinstance(body, ast.Block):
        # The value of a `define`, or the names of a table, may be in the first line.
        below = (item for item in body.items if "\n" in source.text[start : item.span.start])
        end = next((item.span.start for item in below if item.span.source == source), end)
    lines = source.text[start : min(end, start + 10 * _LONGEST_HEADING)].split("\n")
    words = " ".join(" ".join(map(_without_comment, lines)).split()).removesuffix(":")
    return words if len(words) <= _LONGEST_HEADING else f"{words[:_LONGEST_HEADING]} ..."


def _without_comment(line: str) -> str:
    if "#" not in line:
        return line
    return line[: next(found.start() for found in TOKEN.finditer(line) if found.lastgroup == "end")]


def note(catalogue: Catalogue, symbol: Symbol) -> str:
    """That of the declaration in force, and of each later `extend`."""
    history = catalogue.history[symbol]
    first, *later = history[history.index(catalogue.in_force(symbol)) :]
    nodes = [first.node, *(mention.node for mention in later if mention.verb is Verb.EXTENDS)]
    return " ".join(filter(None, map(note_of, nodes)))


@remembered
def note_of(node: ast.Node) -> str:
    body = vars(node).get("body")
    return body.note.replace(MARK, "") if isinstance(body, ast.Block) else ""


def text_of(span: Span) -> str:
    return span.source.text[span.start : span.end]
