"""Draw on the terminal, so that text from a rules file can only ever be text."""

from __future__ import annotations

import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from itertools import accumulate

import click
from rich.console import Console
from rich.text import Text

from rulelang.errors import printable

_WIDEST_COLUMN = 36
_PROGRESS_WIDTH = 72


def console(*, stderr: bool = False) -> Console:
    return Console(markup=False, highlight=False, emoji=False, stderr=stderr)


def text(words: str, style: str = "") -> Text:
    """Words with no markup read from them, and no control character left in them."""
    # As a span and not the text's own style, which would spread to whatever is added after it.
    return Text().append("\n".join(map(printable, words.split("\n"))), style)


def overwrite(line: str) -> None:
    """Show progress on a terminal, in place of the last such line. An empty one wipes it."""
    if sys.stderr.isatty():
        click.echo(f"\r{line:{_PROGRESS_WIDTH}}\r", err=True, nl=False)


def for_shell(argument: str) -> str:
    """An argument as it must be typed. The Windows prompt knows only double quotes."""
    if sys.platform != "win32":
        return shlex.quote(argument)
    return argument if re.fullmatch(r"[\w.:/\\-]+", argument) else f'"{argument}"'


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a plain table, whose last column wraps in what room is left."""
    out = console()
    table = [list(map(text, row)) for row in (headings, *rows)]
    widths = [
        min(_WIDEST_COLUMN, max(row[i].cell_len for row in table)) + 2
        for i in range(len(headings) - 1)
    ]
    room = max(_WIDEST_COLUMN, out.width - sum(widths))
    for row in table:
        lead = Text()
        for cell, end in zip(row, accumulate(widths), strict=False):
            lead += cell + " " * max(2, end - lead.cell_len - cell.cell_len)
        for line in row[-1].wrap(out, room):
            (line := lead + line).rstrip()
            out.print(line, style="bold" if row is table[0] else "", soft_wrap=True)
            lead = Text(" " * sum(widths))
