"""The `rulelang` command. Each subcommand is the `command` of the module of its name."""

from __future__ import annotations

import builtins
import importlib
from typing import Any

import click

from rulelang.cli.exits import on_failure, prepare_streams

_COMMANDS = "list new check play replay simulate test diff compare rulebook serve lsp".split()


class _Commands(click.Group):
    # In this package, `list` is the module of that command.
    def list_commands(self, ctx: click.Context) -> builtins.list[str]:
        return [*_COMMANDS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: builtins.list[str]) -> builtins.list[str]:
        prepare_streams()
        with on_failure():  # This is what prints the help and the version.
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with on_failure():
            return super().invoke(ctx)


def _show_version(context: click.Context, _: click.Parameter, is_asked: bool) -> None:
    if not is_asked or context.resilient_parsing:
        return
    from importlib.metadata import version

    from rulelang import engine

    click.echo(f"{context.info_name}, version {version('rulelang')}")
    # Scripts read the version from the output, so that stays one line.
    click.echo(engine.backend_in_words(), err=True)
    context.exit()


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_version,
    help="Show the version, and whether the interpreter in C is in use.",
)
def main() -> None:
    """Card and board games as text files.

    GAME is a bundled name (see `rulelang list`) or the path of a .rules file.
    """
