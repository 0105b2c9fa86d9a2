"""The table sizes and option values at which a game is tested."""

from __future__ import annotations

import random
from collections.abc import Container, Iterator, Mapping
from typing import Any, NamedTuple

from rulelang import Game, State, UsageError
from rulelang.runtime.machine import Machine, Mode
from rulelang.runtime.state import begin
from rulelang.semantics.options import Option

_MOST_VARIED_TABLES = 40
#: How often an option with few values is changed along with the one that a table is for.
_ALONGSIDE = 0.3


class Table(NamedTuple):
    """A game with its options settled, and a number of players."""

    game: Game
    players: int

    @property
    def mode(self) -> Mode:
        """The build for searching: invariants on, and cards and dice in the tester's hands."""
        return Mode(self.players, explicit=True, claims=True, coverage=True)

    @property
    def machine(self) -> Machine:
        return self.game._machine(self.mode)

    @property
    def is_allowed(self) -> bool:
        return self.players in self.game.players and not self.game._program(self.mode).unmet

    @property
    def changed_options(self) -> dict[str, Any]:
        """The options that are not at their defaults."""
        declared = self.game._options
        return {k: v for k, v in self.game.options.items() if v != declared[k].default}

    def start(self) -> State:
        return begin(self.machine, None)


def expect_game(game: object) -> None:
    if not isinstance(game, Game):
        raise UsageError(f"this takes a game from rulelang.load, not {game!r}")


def with_options(game: Game, options: Mapping[str, Any]) -> Game:
    if all(game.options[name] == value for name, value in options.items()):
        return game
    return Game(game._file, game._variants, {**game._given, **options})


def open_options(game: Game) -> list[Option]:
    """The options that a test may vary: those that neither the caller nor a variant has set."""
    variants = {layer.file.source for layer in game._layers if layer.file.header.kind == "variant"}
    fixed = {name for name, line in game._rules.settings.items() if line.source in variants}
    return [o for name, o in game._options.items() if name not in fixed and name not in game._given]


def other_values(option: Option) -> list[Any]:
    """The values worth trying besides the default: every word, and the ends of a range."""
    values: list[Any] = []
    if isinstance(option.choices, range):
        values = [option.choices[0], option.choices[-1]]
    elif option.choices is not None:
        values = list(option.choices)
    values += [None] * option.type.optional
    return [value for value in dict.fromkeys(values) if value != option.default]


def plain_tables(game: Game, players: int | None) -> list[Table]:
    """The game as it was given, at each size that it allows."""
    if players is not None:
        return [Table(game, game._table_size(players))]
    tables = [table for size in game.players if (table := Table(game, size)).is_allowed]
    return tables or [Table(game, game._table_size(None))]


def varied_options(
    game: Game, rng: random.Random, first: Container[str] = ()
) -> Iterator[list[dict[str, Any]]]:
    """For each other value of each option: that value with some other changes, and alone.

    The options named in `first` come first. The ends of a range only ever come singly. They often
    cut a game short, which would hide whatever else had been changed.
    """
    options = open_options(game)
    switches = [o for o in options if isinstance(o.choices, tuple) and other_values(o)]
    changes = [(option.name, value) for option in options for value in other_values(option)]
    rng.shuffle(changes)
    changes.sort(key=lambda change: change[0] not in first)
    for name, value in changes[:_MOST_VARIED_TABLES]:
        also = {o.name: rng.choice(other_values(o)) for o in switches if rng.random() < _ALONGSIDE}
        yield [{**also, name: value}, {name: value}]


def in_rules(value: Any) -> str:
    """An option's value as it is written in a rules file."""
    if isinstance(value, tuple):
        return f"[{', '.join(map(str, value))}]"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)
