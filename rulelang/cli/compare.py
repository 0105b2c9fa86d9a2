"""`rulelang compare`."""

from __future__ import annotations

import functools
import os
import re
import textwrap
from collections.abc import Sequence
from typing import Any

import click

import rulelang
from rulelang.cli import flags
from rulelang.cli.runs import print_hints, print_points, print_table, run, run_flags
from rulelang.errors import UsageError, printable
from rulelang.lab import Comparison, compare, summary, sweep
from rulelang.lab.wording import conditions

_MOST_VALUES = 50


@click.command()
@flags.game
@click.argument("others", nargs=-1, metavar="[OTHER]...")
@click.option(
    "--variant",
    "variants",
    multiple=True,
    metavar="FILE",
    help="Compare GAME with itself plus this variant; repeatable. A+B stacks two.",
)
@click.option(
    "--sweep",
    "swept",
    metavar="NAME=VALUES",
    help="Try each value of an option: hand_limit=5,7,9 or hand_limit=5..9.",
)
@flags.settings
@run_flags
@click.option(
    "--report",
    default="comparison.html",
    show_default=True,
    type=click.Path(dir_okay=False),
    metavar="FILE",
    help="Where to write the HTML report.",
)
def command(
    game: str,
    others: tuple[str, ...],
    variants: tuple[str, ...],
    swept: str | None,
    settings: tuple[str, ...],
    report: str,
    **rest: Any,
) -> None:
    """Find out what a house rule, an option or another edition changes.

    GAME is the baseline. Each OTHER game, each variant and each swept value is played on the same
    seeds, with the bots rotated through the seats.
    """
    if not os.access(os.path.dirname(report) or ".", os.W_OK):
        raise UsageError(f"cannot write '{printable(report)}': no such folder, or it is read-only")
    games = [rulelang.load(name) for name in (game, *others)]
    games += [rulelang.load(game, variants=_stack(name)) for name in variants]
    games = flags.with_settings(games, settings)
    if swept is not None:
        games = _swept(games, swept)
    if len(games) < 2:
        raise UsageError(
            "there is nothing to compare with: give another game, --variant or --sweep"
        )

    def save(comparison: Comparison) -> None:
        comparison.save(report)
        click.echo(f"The report is in {printable(report)}", err=True)

    run(functools.partial(compare, games), _show, save, **rest)


def _stack(name: str) -> list[str]:
    return [name] if os.path.exists(name) else name.split("+")


def _swept(games: Sequence[rulelang.Game], swept: str) -> list[rulelang.Game]:
    """The baseline, then each value in each other game that has the option, or else in its own."""
    name, equals, text = (part.strip() for part in swept.partition("="))
    if not equals or not text:
        raise UsageError(f"--sweep takes NAME=VALUE,VALUE..., not '{printable(swept)}'")
    values: Sequence[Any] = re.split(r",(?![^\[]*\])", text)
    if ends := re.fullmatch(r"(-?\d{1,15})\.\.(-?\d{1,15})", text):
        values = range(int(ends[1]), int(ends[2]) + 1)
    if not 1 <= len(values) <= _MOST_VALUES:
        raise UsageError(f"--sweep takes 1 to {_MOST_VALUES} values, not {len(values):,}")
    base, *others = games
    varied = [game for game in others if name in game.options] or [base]
    kept = [game for game in others if game not in varied]
    tried = [game for start in varied for game in sweep(start, name, values).values()]
    return list(dict.fromkeys([base, *kept, *tried]))


def _show(comparison: Comparison) -> None:
    base = comparison.results[comparison.baseline]
    click.echo(printable(f"Under each set of rules: {conditions(base)}"))
    for rules, sentences in comparison.summary().items():
        click.echo(f"\n{rules}, against {comparison.baseline}")
        print_points(sentences)
        own = (d for d in comparison.differences if d.rules == rules and not d.is_use)
        print_table(summary.HEADING, map(summary.row, own))
    click.echo("\n" + textwrap.fill(summary.VERDICTS, 100))
    print_hints(comparison.results)
