"""The syntax tree: one kind of node, shaped by the grammar."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import attrs

from rulelang.errors import RulesError, Source, Span, fault


@attrs.define(eq=False)
class Node:
    """A token or a grammar rule. Never changed once made, so trees can share nodes.

    `kind` is the rule's name or alias in `rulelang.lark`, and `items` are its children in the
    grammar's order, with None for an absent `[part]`. Tokens (NAME, INT, TEXT) have `text`.
    """

    kind: str
    source: Source = attrs.field(repr=False)
    start: int
    end: int
    items: tuple[Any, ...] = ()
    text: str = ""

    @property
    def span(self) -> Span:
        return Span(self.source, self.start, self.end)

    @property
    def name(self) -> str:
        """The name of a declaration: its first token."""
        return str(self.items[0].text)

    @property
    def lines(self) -> list[Node]:
        """The lines of a declaration's block, without its notes."""
        return [line for line in self.items[-1].items if line.kind != "note"]

    @property
    def note(self) -> str:
        """The text lines of a declaration's block, joined."""
        block = self.items[-1]
        if block is None or block.kind != "block":
            return ""
        return " ".join(line.name for line in block.items if line.kind == "note")

    def having(self, *items: Any) -> Node:
        """A copy with other children."""
        return Node(self.kind, self.source, self.start, self.end, items, self.text)

    def walk(self) -> Iterator[Node]:
        """This node and all below it, in the order of the text."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            if node.items:
                stack += [item for item in node.items[::-1] if item is not None]

    def fault(self, message: str, related: Node | None = None) -> RulesError:
        return fault(self.span, message, related.span if related else None)


def children(node: Node | None) -> list[Node]:
    """The items of a list node that may be absent or empty."""
    return [item for item in node.items if item is not None] if node else []
