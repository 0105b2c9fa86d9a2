"""`rulelang diff`: show a short game in which two sets of rules part."""

from __future__ import annotations

import json
import sys
from typing import Any

import attrs
import click

import rulelang
from rulelang import Game, engine
from rulelang.cli import flags
from rulelang.cli.terminal import for_shell, overwrite
from rulelang.errors import UsageError, printable
from rulelang.saving import write_atomically
from rulelang.testing.differences import Diff
from rulelang.testing.diffing import SHRINK_SECONDS, STEPS, diff


@click.command("diff")
@flags.game
@click.argument("other", required=False)
@click.option(
    "--variant",
    "variants",
    multiple=True,
    metavar="FILE",
    help="Apply a variant to the second side; repeatable.",
)
@flags.settings
@flags.players
@click.option("--seed", type=int, default=0, metavar="N", help="Try other games than with 0.")
@click.option(
    "--steps", type=click.IntRange(1), default=STEPS, metavar="N", help="How long to search."
)
@click.option(
    "--shrink-seconds",
    type=click.IntRange(0),
    default=int(SHRINK_SECONDS),
    metavar="N",
    help="The most CPU time for shortening the game.",
)
@click.option("--save", metavar="FILE", help="Save the game, as the second side played it.")
@flags.as_json
def command(
    game: str,
    other: str | None,
    variants: tuple[str, ...],
    settings: tuple[str, ...],
    save: str | None,
    as_json: bool,
    **search: Any,
) -> None:
    """Show a short game in which two sets of rules part. Exit with 1 if they differ.

    The first side is GAME. The second is OTHER, or GAME again, with each variant applied. A variant
    that is given alone is compared with what it extends.
    """
    first, second = flags.with_settings(_sides(game, other, variants), settings)
    try:
        result = diff(first, second, progress=overwrite, **search)
    finally:
        overwrite("")
    state = result.parting and (result.parting.states[1] or result.parting.states[0])
    if not as_json:
        click.echo(str(result))
    if save and state:
        write_atomically(save, state.to_json())
        if not as_json:
            click.echo(printable(f"To step through the game: rulelang replay {for_shell(save)}"))
    if as_json:
        click.echo(json.dumps({**_data(result), "saved": save if state else None}, indent=1))
    sys.exit(1 if result.differs else 0)


def _sides(game: str, other: str | None, variants: tuple[str, ...]) -> list[Game]:
    if other or variants:
        return [rulelang.load(game), rulelang.load(other or game, variants=variants)]
    second = rulelang.load(game)
    if (first := engine.base_of(second)) is None:
        raise UsageError("there is nothing to compare with: give another game, or --variant")
    return [first, second]


def _data(result: Diff) -> dict[str, Any]:
    data = attrs.asdict(result, filter=lambda field, _: field.name != "states")
    return {"differs": result.differs, **data, "seed_text": str(result.seed)}
