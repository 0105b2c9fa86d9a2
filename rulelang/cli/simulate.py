"""`rulelang simulate`."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any

import click

from rulelang.cli import flags
from rulelang.cli.runs import print_hints, print_table, run, run_flags
from rulelang.engine import seat_name
from rulelang.errors import printable
from rulelang.lab import Results, simulate
from rulelang.lab.results import Record
from rulelang.lab.wording import conditions, spoken, use_rows, with_interval

_share = functools.partial(with_interval, is_share=True)


@click.command()
@flags.game
@flags.variants
@flags.settings
@run_flags
@click.option("--rotate", is_flag=True, help="Move the bots on one seat after each game.")
@click.option("--uses", is_flag=True, help="Also print how each action and card is used.")
def command(
    game: str, variants: tuple[str, ...], settings: tuple[str, ...], uses: bool, **rest: Any
) -> None:
    """Play many games between bots, and report how they went."""
    rules = flags.load(game, variants, settings)
    run(functools.partial(simulate, rules), lambda results: _show(results, uses), **rest)


def _show(results: Results, uses: bool) -> None:
    title = " + ".join((results.game.title, *results.game.variants))
    click.echo(printable(f"{title}: {conditions(results)}"))
    if not results.games:
        return
    click.echo("Brackets hold 95% confidence intervals.")
    _records("Seat", {seat_name(seat): record for seat, record in enumerate(results.seats)})
    if len(results.bots) > 1:
        _records("Bot", results.bots)
    spread = [str(results.turns_within(share)) for share in (0, 0.5, 1)]
    print_table(
        ("Length", "Mean", "Shortest", "Median", "Longest"),
        [
            ("turns", with_interval(results.turns), *spread),
            ("decisions", with_interval(results.decisions)),
        ],
    )
    endings = [(spoken(name), _share(share)) for name, share in results.endings.items()]
    for name, share in ("several winners", results.shared_win), ("no winner", results.no_winner):
        endings += [(f"({name})", _share(share))] if share.value > 0 else []
    print_table(("Ending", "Share of games"), endings)
    print_table(
        ("Measure", "Mean at the end"),
        [
            (spoken(name) + (", a player" if measure.seats else ""), with_interval(measure.mean))
            for name, measure in results.measures.items()
        ],
    )
    if uses:
        print_table(*use_rows("Action", results.actions))
        print_table(*use_rows("Card", results.cards))
    print_hints({title: results})


def _records(title: str, records: Mapping[str, Record]) -> None:
    print_table(
        (title, "Wins", "Share of games", "Mean score"),
        [
            (name, f"{record.wins:,}", _share(record.win_rate), with_interval(record.score))
            for name, record in records.items()
        ],
    )
