"""`rulelang rulebook`: the rules in force, for the table."""

from __future__ import annotations

import os

import click

from rulelang import Game, UsageError, engine
from rulelang.cli import flags, terminal
from rulelang.errors import printable
from rulelang.rulebook.book import book_of
from rulelang.rulebook.html import to_html
from rulelang.rulebook.markdown import to_markdown
from rulelang.rulebook.parts import topics_of
from rulelang.saving import write_atomically

#: Whether a file with each ending is HTML.
_SUFFIXES = {".md": False, ".markdown": False, ".txt": False, ".html": True, ".htm": True}
_PARTS_KEY = """\
A variant can 'replace' a part with a whole new one, 'remove' it by its kind and
name, or 'extend' it. Indented under 'extend', a line is added, 'replace' before
a named line changes that line, and 'remove NAME' takes it out."""


@click.command("rulebook")
@flags.game
@flags.variants
@flags.settings
@flags.players
@click.option("--changes", "only_changes", is_flag=True, help="Only what the variants change.")
@click.option("--parts", is_flag=True, help="List the parts that a variant can name.")
@click.option("--html", is_flag=True, help="Write HTML, not Markdown.")
@click.option("--output", "-o", metavar="FILE", help="Write to this file; .html implies --html.")
def command(
    game: str,
    variants: list[str],
    settings: list[str],
    players: int | None,
    only_changes: bool,
    parts: bool,
    html: bool,
    output: str | None,
) -> None:
    """Write the rules in force, to teach from."""
    if parts and (only_changes or html or output):
        raise UsageError("--parts prints a list, and goes with none of --changes, --html, --output")
    is_html = _is_html(output, html)
    loaded = flags.load(game, variants, settings)
    if parts:
        _print_parts(loaded, players)
        return
    book = book_of(loaded, players, only_changes=only_changes)
    text = to_html(book) if is_html else to_markdown(book)
    if output is None:
        # As bytes, since both formats are UTF-8 whatever the terminal's encoding is.
        click.echo(text.encode(), nl=False)
    else:
        write_atomically(output, text)
        click.echo(f"Wrote {printable(output)}", err=True)


def _is_html(output: str | None, is_asked_for: bool) -> bool:
    suffix = os.path.splitext(output or "")[1].lower()
    if suffix and suffix not in _SUFFIXES:
        advice = "; for a PDF, print the HTML page from a browser" if suffix == ".pdf" else ""
        raise UsageError(f"a rulebook is Markdown or HTML: end its name in .md or .html{advice}")
    if is_asked_for and not _SUFFIXES.get(suffix, True):
        raise UsageError(f"--html does not go with a {suffix} file: end its name in .html")
    return _SUFFIXES.get(suffix, is_asked_for)


def _print_parts(game: Game, players: int | None) -> None:
    out, compilation = terminal.console(), engine.compilation_of(game)
    compilation.table_size(players)
    lines = [(_PARTS_KEY, "")]
    for topic in topics_of(compilation):
        lines.append((f"\n{topic.title}", "bold"))
        for part in topic.parts:
            lines.append((f"  {printable(part.heading)}", ""))
            lines += [(_wrapped(*detail, out.width), "") for detail in part.details.items()]
        lines.append(("\n  To change them:", "dim"))
        lines += [(f"      {way}", "dim") for way in topic.ways]
    lines.append(("\nThe rules are in:", "bold"))
    lines += [(f"  {printable(layer.file.source.name)}", "") for layer in compilation.layers]
    for words, style in lines:
        out.print(terminal.text(words, style), soft_wrap=True)


def _wrapped(label: str, items: list[str], width: int) -> str:
    """A list, broken only between its items."""
    lines = [f"      {label}:"]
    for item in map(printable, items):
        if lines[-1].endswith(",") and len(lines[-1] + item) + 2 > width:
            lines.append(" " * (len(label) + 7))
        lines[-1] += f" {item},"
    return "\n".join(lines).removesuffix(",")
