"""`rulelang rulebook`: the rules in force, for the table."""

from __future__ import annotations

import click

from rulelang import Game, UsageError
from rulelang.cli import flags, terminal
from rulelang.errors import printable
from rulelang.rulebook import changes
from rulelang.rulebook.book import book_of
from rulelang.rulebook.document import Book
from rulelang.rulebook.html import to_html
from rulelang.rulebook.markdown import to_markdown
from rulelang.rulebook.parts import parts_of
from rulelang.saving import write_atomically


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
    """Write the rules in force, in English."""
    if parts and (only_changes or html or output):
        raise UsageError("--parts prints a list, and goes with none of --changes, --html, --output")
    if output and output.endswith(".rules"):
        raise UsageError("a rulebook is not a rules file: end its name in .md or .html")
    loaded = flags.load(game, variants, settings)
    if parts:
        rows = [(part.name, ", ".join(part.lines)) for part in parts_of(loaded)]
        terminal.print_table(("Part", "Named lines"), rows)
        files = (printable(layer.file.source.name) for layer in loaded._layers)
        click.echo("\n    ".join(["\nThe rules are in:", *files]))
        return
    book = _book(loaded, loaded._table_size(players), only_changes)
    is_html = html or (output or "").lower().endswith((".html", ".htm"))
    text = to_html(book) if is_html else to_markdown(book)
    if output is None:
        # As bytes, since both formats are UTF-8 whatever the terminal's encoding is.
        click.echo(text.encode(), nl=False)
    else:
        write_atomically(output, text)
        click.echo(f"Wrote {printable(output)}", err=True)


def _book(game: Game, players: int, only_changes: bool) -> Book:
    base = changes.base_of(game) if only_changes else changes.without_variants(game)
    if base is not None:
        return changes.compared(game, base, players, only_changes=only_changes)
    if only_changes:
        raise UsageError("--changes needs a variant, or a game that extends another")
    return book_of(game, players)
