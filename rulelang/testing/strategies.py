"""Hypothesis strategies for states, whole games and option values.

Drawing each action from Hypothesis would be too slow to get past a game's opening. These draw a
seed, play a steered game on the fast path, and then draw a place in it.
"""

from __future__ import annotations

import functools
import random
from collections.abc import Iterator, Mapping
from typing import Any

from rulelang import Game, State, UsageError, engine
from rulelang.engine import Mode, Option
from rulelang.errors import install_hint
from rulelang.testing import checks
from rulelang.testing.steering import NO_WISH, Catalogue, Style, Tastes
from rulelang.testing.tables import Table, expect_game, open_options
from rulelang.words import quoted

try:
    from hypothesis import note, reject
    from hypothesis import strategies as st
except ImportError as error:
    raise ImportError(f"the strategies need Hypothesis, from {install_hint('testing')}") from error

Options = Mapping[str, Any] | st.SearchStrategy[dict[str, Any]] | None
SEEDS = st.integers(0, 2**32 - 1)
#: After this many decisions play is uniform, since strong tastes can keep a game from ending.
_STEERED = 2_000
_MOST_STATES = 10_000
_ACTIONS_NOTED = 12


def states(
    game: Game, *, players: int | None = None, options: Options = None, scenario: str | None = None
) -> st.SearchStrategy[State]:
    """States that play can reach, from the first to the last. They shrink toward the opening.

    Without `players`, the table size is drawn too. `options` is a dictionary, or a strategy such
    as `options(game)`; without it, the game's own values are used. With the title of a
    `scenario`, play begins as it does for `Game.start`.
    """

    @st.composite
    def drawn(draw: st.DrawFn) -> State:
        start, seed = draw(starts)
        path = path_from(start, seed)
        return _noted(path[draw(st.integers(0, len(path) - 1))], seed, scenario)

    # Hypothesis often keeps the seed and tries another place, above all when it shrinks.
    @functools.lru_cache(maxsize=1)
    def path_from(start: State, seed: int) -> list[State]:
        return [start, *steered(start, seed, _MOST_STATES)]

    starts = _starts(game, players, options, scenario)
    return drawn()


def games(
    game: Game, *, players: int | None = None, options: Options = None, scenario: str | None = None
) -> st.SearchStrategy[State]:
    """Whole games, each as its final state; `history` has its actions. Arguments as for `states`.

    A game that has not ended after 100,000 decisions is left out.
    """

    def played(drawn: tuple[State, int]) -> State:
        state, seed = drawn
        for state in steered(drawn[0], seed, checks.LONG_GAME):  # noqa: B007
            pass
        return _noted(state, seed, scenario) if state.is_over else reject()

    return _starts(game, players, options, scenario).map(played)


def options(game: Game) -> st.SearchStrategy[dict[str, Any]]:
    """Values for some of the options that neither a variant nor the caller has set.

    They shrink toward no change, and always suit at least one table size.
    """
    expect_game(game)
    choices = {option.name: _values(option) for option in open_options(game)}
    drawn = st.fixed_dictionaries({}, optional=choices)
    if not engine.outline(game).has_requirements:
        return drawn
    return drawn.filter(lambda values: bool(engine.table_sizes(_varied(game, values))))


def steered(state: State, seed: int, decisions: int) -> Iterator[State]:
    """The states of a game that goes on from here, for at most so many decisions."""
    rng, catalogue = random.Random(seed), Catalogue(engine.layout_of(state))
    for count in range(decisions):
        if state.is_over:
            return
        if count < _STEERED and count % 250 == 0:
            style = engine.fastest(Style)(rng.random, catalogue, {}, Tastes.drawn(rng), NO_WISH)
        state = (
            state.apply(style.choose(state)) if count < _STEERED else checks.at_random(state, rng)
        )
        yield state


def _noted(state: State, seed: int, scenario: str | None) -> State:
    """Have Hypothesis say, if a test fails, which game this was."""
    changed = Table(state.game, state.players).changed_options
    table = [
        f"{state.players} players",
        f"seed {seed}",
        *(f"{k} = {v}" for k, v in changed.items()),
        *([f"from the scenario {quoted(scenario)}"] if scenario else []),
    ]
    last = ", ".join(state.history[-_ACTIONS_NOTED:]) or "none"
    note(f"The game: {', '.join(table)}. Its last actions: {last}")
    return state


def _values(option: Option) -> st.SearchStrategy[Any]:
    values = st.sampled_from([option.default, *option.samples])
    if isinstance(option.choices, range):
        return values | st.integers(option.choices[0], option.choices[-1])
    return values


def tables(game: Game, players: int | None, given: Options) -> st.SearchStrategy[tuple[Game, int]]:
    """A game with its options settled, and a table size that suits them."""
    expect_game(game)
    _expect_options(given)
    if not isinstance(given, st.SearchStrategy):
        game, sizes = _settled(game, players, given)
        return st.tuples(st.just(game), st.sampled_from(sizes))
    if players is not None and players not in game.players:
        engine.table_size(game, players)

    @st.composite
    def drawn(draw: st.DrawFn) -> tuple[Game, int]:
        varied = _varied(game, draw(given))
        size = draw(st.sampled_from(game.players)) if players is None else players
        if engine.suits(varied, Mode(size)):
            return varied, size
        sizes = engine.table_sizes(varied) if players is None else []
        return (varied, sizes[size % len(sizes)]) if sizes else reject()

    return drawn()


def scenario_games(
    game: Game, players: int | None, given: Options, scenario: str
) -> st.SearchStrategy[Game]:
    """A game with its options settled, in which a scenario can start."""

    def can_start(varied: Game) -> bool:
        tables, _ = engine.scenario_tables(varied, [scenario])
        return any(
            engine.suits(own, Mode(size)) and players in (None, size) for own, size in tables
        )

    expect_game(game)
    _expect_options(given)
    if not isinstance(given, st.SearchStrategy):
        game = _varied(game, given or {})
    game.start(players, seed=0, scenario=scenario)  # Raises if there is no such scenario.
    if isinstance(given, st.SearchStrategy):
        return given.map(functools.partial(_varied, game)).filter(can_start)
    return st.just(game)


def _expect_options(given: object) -> None:
    if not isinstance(given, st.SearchStrategy | Mapping | None):
        raise UsageError("options is a dictionary, or a strategy such as options(game)")


def _starts(
    game: Game, players: int | None, given: Options, scenario: str | None
) -> st.SearchStrategy[tuple[State, int]]:
    if scenario is not None:
        drawn = st.tuples(scenario_games(game, players, given, scenario), SEEDS)
        return drawn.map(lambda pair: (pair[0].start(seed=pair[1], scenario=scenario), pair[1]))

    def start(drawn: tuple[tuple[Game, int], int]) -> tuple[State, int]:
        (varied, size), seed = drawn
        return varied.start(size, seed=seed), seed

    def compiled() -> st.SearchStrategy[tuple[State, int]]:
        # Hypothesis times each draw, so compiling is done before the first of them.
        if not isinstance(given, st.SearchStrategy):
            varied, sizes = _settled(game, players, given)
            for size in sizes:
                engine.build(varied, Mode(size))
        return st.tuples(table, SEEDS).map(start)

    table = tables(game, players, given)
    return st.deferred(compiled)


def _settled(
    game: Game, players: int | None, given: Mapping[str, Any] | None
) -> tuple[Game, list[int]]:
    varied = _varied(game, given or {})
    sizes = engine.table_sizes(varied) if players is None else []
    return varied, sizes or [engine.table_size(varied, players)]


def _varied(game: Game, values: Mapping[str, Any]) -> Game:
    varied = engine.varied(game, values) if values else game
    return _compiled_before(game if varied == game else varied, engine.origin(game))


@functools.lru_cache(maxsize=32)
def _compiled_before(game: Game, origin: object) -> Game:
    """An equal game, read from the same files and so with the same claims, if there was one."""
    return game
