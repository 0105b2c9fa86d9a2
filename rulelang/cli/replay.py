"""`rulelang replay`: tell a saved game in words."""

from __future__ import annotations

import json
import re

import click

from rulelang import UsageError, engine
from rulelang.cli import flags, saved
from rulelang.cli.play.display import Display, events_of, view_of
from rulelang.errors import counted, printable


@click.command("replay")
@click.argument("file")
@click.option("--seat", metavar="pN", help="Tell only what this seat saw, such as p2.")
@click.option("--all", "full", is_flag=True, help="Tell every move and every change of a variable.")
@flags.as_json
def command(file: str, seat: str | None, full: bool, as_json: bool) -> None:
    """Tell a saved game in words, and draw its last position."""
    state, sitting = saved.read(file)
    watcher = None if seat is None else _seat(seat, state.players)
    events = events_of(list(engine.states_until(state)), watcher)
    view = view_of(state, watcher)
    if as_json:
        click.echo(json.dumps({"events": [e._asdict() for e in events], "view": view}, indent=1))
        return
    names = [f"({name})" for name in sitting or ()] or [""] * state.players
    display = Display(state, names)
    counts = f"{counted(state.players, 'player')}, {counted(len(state.history), 'action')}"
    display.say(f"{display.title}: {counts}" + (f", as {seat} saw it" if seat else ""), "bold")
    display.show(display.narrate(events, full=full))
    display.table(view)
    display.result(state)


def _seat(name: str, players: int) -> int:
    match = re.fullmatch(r"p([1-9][0-9]?)", name)
    if match is None or int(match[1]) > players:
        raise UsageError(f"--seat is one of p1 to p{players}, not '{printable(name)}'")
    return int(match[1]) - 1
