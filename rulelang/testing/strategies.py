"""Hypothesis strategies for states, whole games and option values.

Drawing each action from Hypothesis would be too slow to get past a game's opening. These draw a
seed, play a steered game on the fast path, and then draw a place in it.
"""

from __future__ import annotations

import functools
import random
from collections.abc import Iterator, Mapping
from typing import Any

from rulelang import Game, State, UsageError
from rulelang.runtime.machine import Mode
from rulelang.semantics.options import Option
from rulelang.testing import checks
from rulelang.testing.steering import Style
from rulelang.testing.tables import open_options, other_values, with_options

try:
    from hypothesis import reject
    from hypothesis import strategies as st
except ImportError as error:
    raise ImportError("the strategies need Hypothesis: pip install 'rulelang[testing]'") from error

Options = Mapping[str, Any] | st.SearchStrategy[dict[str, Any]] | None
SEEDS = st.integers(0, 2**32 - 1)
#: After this many decisions play is uniform, since strong tastes can keep a game from ending.
_STEERED = 2_000
_MOST_STATES = 10_000


def states(
    game: Game, *, players: int | None = None, options: Options = None
) -> st.SearchStrategy[State]:
    """States that play can reach, from the first to the last. They shrink toward the opening.

    Without `players`, the table size is drawn too. `options` is a dictionary, or a strategy such
    as `options(game)`; without it, the game's own values are used.
    """

    @st.composite
    def drawn(draw: st.DrawFn) -> State:
        start, seed = draw(starts)
        path = [start, *steered(start, seed, _MOST_STATES)]
        return path[draw(st.integers(0, len(path) - 1))]

    starts = _starts(game, players, options)
    return drawn()


def games(
    game: Game, *, players: int | None = None, options: Options = None
) -> st.SearchStrategy[State]:
    """Whole games, each as its final state; `history` has its actions. Arguments as for `states`.

    A game that has not ended after 100,000 decisions is left out.
    """

    def played(drawn: tuple[State, int]) -> State:
        state, seed = drawn
        for state in steered(drawn[0], seed, checks.LONG_GAME):  # noqa: B007
            pass
        return state if state.is_over else reject()

    return _starts(game, players, options).map(played)


def options(game: Game) -> st.SearchStrategy[dict[str, Any]]:
    """Values for some of the options that neither a variant nor the caller has set.

    They shrink toward no change, and always suit at least one table size.
    """
    _expect_game(game)
    choices = {option.name: _values(option) for option in open_options(game)}
    drawn = st.fixed_dictionaries({}, optional=choices)
    if not game._rules.all("require"):
        return drawn
    return drawn.filter(lambda values: bool(_sizes(_varied(game, values))))


def steered(state: State, seed: int, decisions: int) -> Iterator[State]:
    """The states of a game that goes on from here, for at most so many decisions."""
    rng = random.Random(seed)
    for count in range(decisions):
        if state.is_over:
            return
        if count < _STEERED and count % 250 == 0:
            style = Style(rng, state._machine.layout)
        state = (
            state.apply(style.choose(state)) if count < _STEERED else checks.at_random(state, rng)
        )
        yield state


def _values(option: Option) -> st.SearchStrategy[Any]:
    values = st.sampled_from([option.default, *other_values(option)])
    if isinstance(option.choices, range):
        return values | st.integers(option.choices[0], option.choices[-1])
    return values


def tables(game: Game, players: int | None, given: Options) -> st.SearchStrategy[tuple[Game, int]]:
    """A game with its options settled, and a table size that suits them."""
    _expect_game(game)
    if not isinstance(given, st.SearchStrategy):
        if not isinstance(given, Mapping | None):
            raise UsageError("options is a dictionary, or a strategy such as options(game)")
        game = Game(game._file, game._variants, {**game._given, **given}) if given else game
        sizes = _sizes(game) if players is None else []
        return st.tuples(st.just(game), st.sampled_from(sizes or [game._table_size(players)]))
    if players is not None and players not in game.players:
        game._table_size(players)

    @st.composite
    def drawn(draw: st.DrawFn) -> tuple[Game, int]:
        varied = _varied(game, draw(given))
        size = draw(st.sampled_from(game.players)) if players is None else players
        if not varied._program(Mode(size)).unmet:
            return varied, size
        sizes = _sizes(varied) if players is None else []
        return (varied, sizes[size % len(sizes)]) if sizes else reject()

    return drawn()


def _starts(
    game: Game, players: int | None, given: Options
) -> st.SearchStrategy[tuple[State, int]]:
    def start(drawn: tuple[tuple[Game, int], int]) -> tuple[State, int]:
        (varied, size), seed = drawn
        return varied.start(size, seed=seed), seed

    return st.tuples(tables(game, players, given), SEEDS).map(start)


def _sizes(game: Game) -> list[int]:
    return game._table_sizes() if game._rules.all("require") else list(game.players)


def _varied(game: Game, values: Mapping[str, Any]) -> Game:
    return _compiled_before(with_options(game, values), id(game))


@functools.lru_cache(maxsize=32)
def _compiled_before(game: Game, origin: int) -> Game:
    """An equal game, made from the same one and so with the same claims, if there was one."""
    return game


def _expect_game(game: object) -> None:
    if not isinstance(game, Game):
        raise UsageError(f"this takes a game from rulelang.load, not {game!r}")
