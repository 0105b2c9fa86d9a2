"""The `rulelang` command. Each subcommand is the `command` of the module of its name."""

from __future__ import annotations

import builtins
import importlib
import io
import sys
from typing import Any

import click

from rulelang.errors import RulelangError, UsageError

_COMMANDS = ("list", "new", "check", "play", "replay", "simulate", "test", "compare", "rulebook")


class _Commands(click.Group):
    # In this package, `list` is the module of that command.
    def list_commands(self, ctx: click.Context) -> builtins.list[str]:
        return [*_COMMANDS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RulelangError as error:
            click.echo(str(error), err=True)
            ctx.exit(2 if isinstance(error, UsageError) else 1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="rulelang")
def main() -> None:
    """Card and board games as text files.

    GAME is a bundled name (see `rulelang list`) or the path of a .rules file.
    """
    # A card's name may have letters that this terminal's encoding lacks.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
