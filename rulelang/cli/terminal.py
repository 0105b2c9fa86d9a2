"""Draw on the terminal, so that text from a rules file can only ever be text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from rulelang.errors import printable


def console(*, stderr: bool = False) -> Console:
    return Console(markup=False, highlight=False, emoji=False, stderr=stderr)


def text(words: str, style: str = "") -> Text:
    """Words with no markup read from them, and no control character left in them."""
    return Text("\n".join(map(printable, words.split("\n"))), style=style)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    """A plain table, whose last column takes what room is left."""
    result = Table(box=None, pad_edge=False, header_style="bold")
    for heading in headings:
        result.add_column(text(heading), no_wrap=heading is not headings[-1], overflow="fold")
    for row in rows:
        result.add_row(*map(text, row))
    return result
