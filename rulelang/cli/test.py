"""`rulelang test`: run a game's scenarios, and search for a game that breaks its rules."""

from __future__ import annotations

import contextlib
import gc
import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import click

from rulelang import Game
from rulelang.bundled import CLAIMS_SUFFIX
from rulelang.cli import flags, proofs, reports
from rulelang.cli.terminal import for_shell, overwrite
from rulelang.errors import UsageError, counted, printable
from rulelang.saving import write_atomically
from rulelang.testing.accepting import Accepted, accept, why_left
from rulelang.testing.coverage import Coverage, Subject
from rulelang.testing.failures import Failure
from rulelang.testing.memory import usual_folder
from rulelang.testing.mutation import Mutation, mutate
from rulelang.testing.report import check
from rulelang.testing.search import Progress
from rulelang.testing.shrinking import SECONDS

_SECONDS_BETWEEN_LINES = 0.2


@click.command("test")
@flags.game
@flags.variants
@flags.settings
@flags.players
@click.option("--seed", type=int, metavar="N", help="Try these games, and none that were kept.")
@click.option("--games", type=click.IntRange(0), metavar="N", help="How many games to play.")
@click.option(
    "--seconds", type=click.FloatRange(0, min_open=True), metavar="N", help="How long to search."
)
@click.option("--workers", type=click.IntRange(1), metavar="N", help="Processes for a long search.")
@click.option("--prove", "proves", is_flag=True, help="Visit every position, in place of a search.")
@click.option(
    "--accept", "accepts", is_flag=True, help="Keep what a variant changes as its claims."
)
@click.option("--coverage", is_flag=True, help="List what no test reached.")
@click.option("--mutate", "mutates", is_flag=True, help="List changes that no claim notices.")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Try only N of the changes.")
@click.option("--save", metavar="FILE", help="Where to save a failing game.")
@click.option(
    "--shrink-seconds",
    type=click.IntRange(0),
    default=int(SECONDS),
    metavar="N",
    help="The most CPU time for shrinking a failure.",
)
@flags.as_json
def command(
    game: str,
    variants: tuple[str, ...],
    settings: tuple[str, ...],
    players: int | None,
    seed: int | None,
    games: int | None,
    seconds: float | None,
    workers: int | None,
    proves: bool,
    accepts: bool,
    coverage: bool,
    mutates: bool,
    sample: int | None,
    save: str | None,
    shrink_seconds: int,
    as_json: bool,
) -> None:
    """Run the scenarios, then search for a short game that breaks an invariant."""
    if sample and not mutates:
        raise UsageError("--sample goes with --mutate")
    for_search = {"seed": seed, "games": games, "workers": workers, "coverage": coverage or None}
    if proves and (given := [flag for flag, value in for_search.items() if value is not None]):
        raise UsageError(f"--{given[0]} is for a search, so it does not go with --prove")
    # Compiling many builds makes many objects and little garbage; collecting less saves a fifth.
    thresholds = gc.get_threshold()
    click.get_current_context().call_on_close(lambda: gc.set_threshold(*thresholds))
    gc.set_threshold(50_000)
    if game.endswith(CLAIMS_SUFFIX):
        game = f"{game.removesuffix(CLAIMS_SUFFIX)}.rules"
    rules = flags.load(game, variants, settings)
    accepted = accept(rules) if accepts else []
    if accepted:
        rules = flags.load(game, variants, settings)
        if not as_json:
            _show_accepted(accepted)
    with _progress() as progress:
        report = check(
            rules,
            players=players,
            seed=seed or 0,
            games=0 if proves else games,
            shrink_seconds=shrink_seconds,
            seconds=seconds,
            workers=workers or 1,
            progress=progress,
            memory=usual_folder() if seed is None else None,
        )
    proof = proofs.attempt(rules, players=players, seconds=seconds) if proves else None
    has_passed = report.passed and (proof is None or proof.passed)
    failure = proof.failure if proof else report.failure
    saved = _save(failure, save or f"{Path([game, *variants][-1]).stem}.failure.json")
    if not as_json:
        click.echo(f"{report}\n\n{proof}" if proof else str(report))
        if saved:
            click.echo(printable(f"To step through the game: rulelang replay {for_shell(saved)}"))
        if coverage:
            _show_coverage(report.coverage)
    for change in report.changes.values() if accepts else ():
        click.echo(printable(f'Not accepted: "{change.name}": {why_left(change)}.'), err=True)
    mutation = _mutation(rules, players, seed or 0, sample) if mutates and has_passed else None
    if as_json:
        click.echo(json.dumps(reports.data(report, saved, mutation, accepted, proof), indent=1))
    elif mutation:
        _show_mutation(mutation, sample)
    if mutates and not mutation:
        click.echo("No mutants were tried, because the game itself fails.", err=True)
    sys.exit(0 if has_passed else 1)


@contextlib.contextmanager
def _progress() -> Iterator[Progress]:
    """A line that a terminal overwrites, and that is wiped at the end."""
    due = 0.0

    def show(games: int, steps: int, done: float) -> None:
        nonlocal due
        if (now := time.monotonic()) >= due:
            due, played = now + _SECONDS_BETWEEN_LINES, counted(games, "game")
            overwrite(f"Searching: {done:.0%}, {played}, {counted(steps, 'step')}")

    try:
        yield show
    finally:
        overwrite("")


def _save(failure: Failure | None, path: str) -> str | None:
    if failure is None or failure.state is None:
        return None
    try:
        write_atomically(path, failure.state.to_json())
    except UsageError as error:
        click.echo(str(error), err=True)  # The failure is still worth reading.
        return None
    return path


def _mutation(game: Game, players: int | None, seed: int, sample: int | None) -> Mutation:
    def progress(done: int, total: int) -> None:
        if sys.stderr.isatty():
            click.echo(f"\rMutants: {done} of {total}", err=True, nl=done == total)

    return mutate(game, players=players, seed=seed, sample=sample, progress=progress)


def _show_accepted(accepted: list[Accepted]) -> None:
    for change, path, fate in accepted:
        click.echo(str(change))
        click.echo(printable(f"Accepted: it is {fate} in {Path(path).name}.") + "\n")


def _show_coverage(coverage: Coverage) -> None:
    counts = (f"{coverage.reached(kind)} of {coverage.totals[kind]} {kind}" for kind in Subject)
    click.echo(f"\nCoverage: {', '.join(counts)}.")
    for gap in coverage.gaps:
        click.echo(printable(str(gap)))


def _show_mutation(mutation: Mutation, sample: int | None) -> None:
    caught, tried = len(mutation.caught), mutation.tried
    share = f" ({100 * caught // tried}%)" if tried else ""
    drawn = (
        f", in a sample from {mutation.possible}" if 0 < (sample or 0) < mutation.possible else ""
    )
    click.echo(
        f"\nMutation: the tests caught {caught} of {counted(tried, 'mutant')}{share}{drawn}."
    )
    for mutant in mutation.missed:
        click.echo(f"{mutant.span}: not noticed: {printable(mutant.change)}")
        click.echo(mutant.span.excerpt())
