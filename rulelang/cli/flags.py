"""The argument and flags that several commands share."""

from __future__ import annotations

from collections.abc import Iterable

import click

import rulelang
from rulelang.errors import UsageError, printable

game = click.argument("game")
variants = click.option(
    "--variant", "variants", multiple=True, metavar="FILE", help="Apply a variant; repeatable."
)
settings = click.option(
    "--set", "settings", multiple=True, metavar="NAME=VALUE", help="Set an option; repeatable."
)
players = click.option("--players", type=int, metavar="N", help="The number of players.")
seed = click.option("--seed", type=int, metavar="N", help="Makes the run repeatable.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def options_of(settings: Iterable[str]) -> dict[str, str]:
    """The options that `--set` flags give."""
    options = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        if not equals:
            raise UsageError(f"--set takes NAME=VALUE, not '{printable(setting)}'")
        options[name.strip()] = value
    return options


def load(game: str, variants: Iterable[str], settings: Iterable[str]) -> rulelang.Game:
    return rulelang.load(game, variants=variants, options=options_of(settings))
