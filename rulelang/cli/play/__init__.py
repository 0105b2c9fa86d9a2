"""`rulelang play`: a game in the terminal, against bots or at a shared keyboard."""

from __future__ import annotations

import os

import click

from rulelang import State, UsageError, engine
from rulelang.cli import flags, saved
from rulelang.cli.play.session import HUMAN, Session
from rulelang.errors import printable

_DEFAULT_SEATS = [HUMAN, "greedy"]


@click.command("play")
@flags.game
@flags.variants
@flags.settings
@flags.players
@flags.seed
@click.option(
    "--seats",
    metavar="LIST",
    help="Who sits where, from p1: human, random, greedy or search. The last one named fills "
    "the other seats.  [default: human,greedy]",
)
@click.option("--bot", hidden=True)
@click.option("--save", metavar="FILE", help="Keep the game saved in this file.")
def command(
    game: str,
    variants: list[str],
    settings: list[str],
    players: int | None,
    seed: int | None,
    seats: str | None,
    bot: str | None,
    save: str | None,
) -> None:
    """Play a game, or go on with a saved one.

    GAME is a bundled name, a rules file or a saved game. Type 'help' at the prompt.
    """
    if bot is not None:
        raise UsageError(printable(f"play seats people too, so write: --seats human,{bot}"))
    named = None if seats is None else [name.strip() for name in seats.split(",")]
    if save is not None and os.path.lexists(save) and save != game:
        raise UsageError(
            printable(f"'{save}' already exists; to go on with a saved game, play that file")
        )
    if game.endswith(".json") or saved.is_saved_game(game):
        if variants or settings or players is not None or seed is not None:
            raise UsageError("a saved game has its own variants, options, players and seed")
        state, sitting = saved.read(game)
        # Only a game that `play` wrote is saved over: any other may be a test's evidence.
        save = save or (game if sitting else None)
        if not named and saved.OWN_BOT in (sitting or ()):
            raise UsageError("this game had a bot of your own in it: name the seats with --seats")
        named = named or sitting
    else:
        loaded = flags.load(game, variants, settings)
        if players is None and named and len(named) > engine.table_size(loaded, None):
            players = len(named)
        state = loaded.start(players, seed=seed)
    raise SystemExit(Session(state, _filled(named, state), save).run())


def _filled(named: list[str] | None, state: State) -> list[str]:
    if named and len(named) > state.players:
        raise UsageError(f"--seats names {len(named)} players, and the game has {state.players}")
    names = named or _DEFAULT_SEATS
    return [*names, *names[-1:] * state.players][: state.players]
