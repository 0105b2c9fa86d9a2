"""Play many games between bots."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from typing import Any, TypeVar

from rulelang import Game, engine
from rulelang.engine import checked_seed
from rulelang.errors import RulelangError, UsageError
from rulelang.lab.bots import BotLike, name_of, per_seat
from rulelang.lab.match import MAX_DECISIONS, Plan
from rulelang.lab.results import Results, results_of
from rulelang.lab.runner import ExecutorLost, Progress, Runner
from rulelang.lab.tally import Tally

_Found = TypeVar("_Found")
_MOST_WORKERS = 1024


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run. `results` has the games that were finished."""

    results: Any


class WorkersLost(RulelangError):
    """The executor stopped taking work. `results` has the games that were finished."""

    results: Any


def simulate(
    game: Game,
    *,
    players: int | None = None,
    games: int = 1000,
    seed: int | None = None,
    bots: BotLike | Sequence[BotLike] = "random",
    rotate: bool = False,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    max_decisions: int = MAX_DECISIONS,
) -> Results:
    """Play `games` games and return their figures, which do not depend on who plays which game.

    `bots` has a bot, or its name, for each seat; the last fills any seats left. With `rotate`
    they all move on one seat after each game. `workers` is a number of processes to play in, or,
    with an `executor`, the number of its workers to keep busy. `progress` is called with the
    number of games done. A game that fails is left out, and listed in `failures`; if the first ten
    all fail, no more are played.

    Raises UsageError for a bad argument, and Interrupted or WorkersLost with the results so far.

    >>> import rulelang
    >>> simulate(rulelang.load("kuhn_poker"), games=50, seed=1).games
    50
    """
    plan = planned([game], players, seed, bots, rotate, max_decisions)
    return carry_out(plan, games, workers, executor, progress, lambda t: results_of(plan, t, 0))


def planned(
    arms: Sequence[Game],
    players: int | None,
    seed: int | None,
    bots: BotLike | Sequence[BotLike],
    rotate: bool,
    max_decisions: int,
) -> Plan:
    for game in arms:
        if not isinstance(game, Game):
            raise UsageError(f"expected a game from rulelang.load, not {game!r}")
    _check_count("max_decisions", max_decisions)
    if players is None:
        wanted = len(bots) if isinstance(bots, list | tuple) else 1
        sizes = [n for n in arms[0].players if n >= wanted]
        players = next((n for n in sizes if all(_seats(game, n) for game in arms)), None)
    for game in arms:
        players = engine.table_size(game, players)
    assert players is not None
    lineup = per_seat(bots, players)
    return Plan(
        tuple(arms), lineup, _names(lineup), checked_seed(seed), bool(rotate), max_decisions
    )


def carry_out(
    plan: Plan,
    games: int,
    workers: int | None,
    executor: Executor | None,
    progress: Progress | None,
    summarise: Callable[[Tally], _Found],
) -> _Found:
    _check_count("games", games)
    if workers is not None:
        _check_count("workers", workers)
        if executor is None and workers > _MOST_WORKERS:
            raise UsageError(f"workers is at most {_MOST_WORKERS}, not {workers}")
    if executor is not None and not hasattr(executor, "submit"):
        raise UsageError(f"executor is a concurrent.futures.Executor, not {executor!r}")
    runner = Runner(plan, games, progress)
    stop: Interrupted | WorkersLost
    try:
        runner.run(workers, executor)
    except KeyboardInterrupt:
        stop = Interrupted(f"interrupted after {runner.tally.done:,} of {games:,} games")
    except ExecutorLost as error:
        done = f"{runner.tally.done:,} of {games:,} games"
        stop = WorkersLost(f"the workers were lost after {done}: {error}")
    else:
        return summarise(runner.tally)
    stop.results = summarise(runner.tally)
    raise stop


def _seats(game: Game, players: int) -> bool:
    try:
        return engine.table_size(game, players) == players
    except UsageError:
        return False


def _names(lineup: tuple[BotLike, ...]) -> tuple[str, ...]:
    """A name for each bot. Different bots that would share one are numbered."""
    alike: dict[str, list[BotLike]] = {}
    names = []
    for bot in lineup:
        others = alike.setdefault(name_of(bot), [])
        if bot not in others:
            others.append(bot)
        number = others.index(bot) + 1
        names.append(name_of(bot) + (f" ({number})" if number > 1 else ""))
    return tuple(names)


def _check_count(name: str, value: object) -> None:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value.__index__() < 1:
        raise UsageError(f"{name} is a whole number from 1 up, not {value!r}")
