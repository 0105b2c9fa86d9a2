"""What `simulate` and `compare` share: their flags, the progress bar, and how a run ends."""

from __future__ import annotations

import contextlib
import os
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from rulelang.cli import flags
from rulelang.cli.exits import INTERRUPTED
from rulelang.errors import UsageError, counted, printable
from rulelang.lab import Interrupted, Results, WorkersLost, wording
from rulelang.lab.bots import SPELLINGS
from rulelang.lab.match import MAX_DECISIONS
from rulelang.lab.tally import is_hopeless
from rulelang.saving import write_atomically

_COUNT = click.IntRange(min=1)


def run_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Add the flags that `run` takes."""
    options = [
        flags.players,
        click.option("--games", type=_COUNT, default=1000, show_default=True, metavar="N",
                     help="How many games to play."),
        flags.seed,
        click.option("--bot", "bots", multiple=True, metavar="BOT",
                     help=f"The next seat's bot: {SPELLINGS}. The last fills the seats left.  "
                     "[default: random]"),
        click.option("--workers", type=_COUNT, metavar="N", help="Play in this many processes."),
        click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster."),
        click.option("--max-decisions", type=_COUNT, default=MAX_DECISIONS, show_default=True,
                     metavar="N", help="Decisions after which a game counts as endless."),
        click.option("--failures", "folder", type=click.Path(file_okay=False), default=".",
                     show_default=True, metavar="FOLDER", help="Where to save games that fail."),
        flags.as_json,
        click.option("--csv", "as_csv", is_flag=True, help="Print CSV."),
    ]  # fmt: skip
    for option in reversed(options):
        command = option(command)
    return command


def run(
    play: Callable[..., Any],
    show: Callable[[Any], None],
    save: Callable[[Any], None] | None = None,
    *,
    bots: Sequence[str],
    scheduler: str | None,
    folder: str,
    as_json: bool,
    as_csv: bool,
    **arguments: Any,
) -> None:
    """Call `play`, print what it found even if it was cut short, and exit with the right status."""
    if as_json and as_csv:
        raise UsageError("give --json or --csv, not both")
    if scheduler is not None and arguments["workers"] is not None:
        raise UsageError("give --workers or --scheduler, not both")
    if bots:
        arguments["bots"] = [name.strip() for names in bots for name in names.split(",")]
    stop = None
    with contextlib.ExitStack() as stack:
        if scheduler is not None:
            from rulelang.lab.cluster import connected

            arguments["executor"], arguments["workers"] = stack.enter_context(connected(scheduler))
        try:
            with _progress_bar(arguments["games"]) as progress:
                found = play(progress=progress, **arguments)
        except (Interrupted, WorkersLost) as error:
            stop, found = error, error.results
    if as_json or as_csv:
        # CSV as bytes, since it is UTF-8 whatever the terminal's encoding is.
        click.echo(found.to_json() if as_json else found.to_csv().encode(), nl=as_json)
    else:
        show(found)
    if stop is not None:
        click.echo(f"{stop}; these are the results so far", err=True)
    _report_failures(found, folder)
    if save is not None:
        save(found)
    if stop is not None or found.failed:
        sys.exit(INTERRUPTED if isinstance(stop, Interrupted) else 1)


def print_table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a table after a blank line. Its cells are text, never markup."""
    table = Table(box=None, pad_edge=False)
    for title in heading:
        table.add_column(Text(printable(title)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    if not table.row_count:
        return
    console = Console(width=None if sys.stdout.isatty() else 10_000)
    with console.capture() as capture:
        console.print(table)
    click.echo("\n" + "\n".join(line.rstrip() for line in capture.get().splitlines()))


def print_points(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        click.echo(textwrap.fill(sentence, 100, initial_indent="- ", subsequent_indent="  "))


def print_hints(results: Mapping[str, Results]) -> None:
    if lines := wording.hint_lines(results):
        click.echo(f"\n{wording.HINTS}:")
        print_points(lines)


@contextlib.contextmanager
def _progress_bar(games: int) -> Iterator[Callable[[int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress

    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    console = Console(stderr=True)
    with progress.Progress("Playing", *columns, console=console, transient=True) as bar:
        task = bar.add_task("", total=games)
        yield lambda done: bar.update(task, completed=done)


def _report_failures(found: Any, folder: str) -> None:
    if not found.failed:
        return
    if is_hopeless(found.failures):
        click.echo(f"the first {found.failed} games all failed, so the run stopped", err=True)
    else:
        click.echo(f"the figures leave out {counted(found.failed, 'game')} that failed", err=True)
    told = set()
    for failure in found.failures:
        message = "the same" if failure.message in told else failure.message
        told.add(failure.message)
        click.echo(f"game {failure.index} (seed {failure.seed}): {message}", err=True)
        if failure.record is not None:
            path = os.path.normpath(os.path.join(folder, f"failed-{failure.seed}.json"))
            with contextlib.suppress(OSError):
                os.makedirs(folder, exist_ok=True)
            try:
                write_atomically(path, failure.record)
            except UsageError as error:
                click.echo(f"    {error}", err=True)
                continue
            then = f", up to the action that fails: {failure.action}" if failure.action else ""
            click.echo(printable(f"    saved as {path}{then}"), err=True)
    if found.failed > len(found.failures):
        click.echo(f"and {found.failed - len(found.failures):,} more", err=True)
