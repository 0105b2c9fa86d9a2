"""Load rules into a `Game`, and open saved games."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from rulelang.compiler import Compilation, unpickled
from rulelang.errors import RulesError, UsageError
from rulelang.runtime.chance import MASK, Key
from rulelang.runtime.machine import Machine, Mode
from rulelang.runtime.names import checked_names
from rulelang.runtime.state import State, begin, checked_seed, replay, starter
from rulelang.syntax.text import normalise
from rulelang.variants.files import Reader, RulesFile

if TYPE_CHECKING:
    from rulelang.schema import Schema

Name = str | os.PathLike[str]


class Game:
    """A set of rules, with its variants and options settled. Get one from `load` or `loads`.

    Games are immutable, hashable and picklable, and equal when their texts and options are.
    """

    def __init__(self, compilation: Compilation) -> None:
        self._compilation = compilation
        self._starters: dict[int | None, Callable[[int], State]] = {}

    @property
    def title(self) -> str:
        """The game's name, as its rules give it."""
        return self._compilation.title

    @property
    def players(self) -> range:
        """The numbers of players that the rules allow."""
        return self._compilation.players

    @property
    def options(self) -> Mapping[str, Any]:
        """The value in force of every option."""
        return MappingProxyType(self._compilation.values)

    @property
    def variants(self) -> tuple[str, ...]:
        """The titles of the variants in force, in the order in which they apply."""
        return tuple(file.header.title.text for file in self._compilation.variant_files)

    def with_options(self, /, **values: Any) -> Game:
        """Return this game with other values for these options. Raises as `load` does."""
        return _checked(self._compilation.with_options(values))

    def with_variants(self, *names: Name) -> Game:
        """Return this game with more variants, given by their bundled names or their paths.

        They apply after those in force, and options that the caller has set keep their values.
        Raises as `load` does.
        """
        reader = self._compilation.reader()
        return _checked(self._compilation.with_variants(reader.open(n, "variant") for n in names))

    def schema(self, players: int | None = None) -> Schema:
        """The cards, tables, zones, variables, decisions, actions and options, as data.

        `players` is as for `start`, since a deck may depend on it.
        """
        from rulelang.schema import schema_of

        return schema_of(self._compilation, self._compilation.table_size(players))

    def start(
        self,
        players: int | None = None,
        *,
        seed: int | None = None,
        chance: str = "seeded",
        scenario: str | None = None,
        names: Sequence[str] | None = None,
    ) -> State:
        """Return the state at the first decision.

        `names` are what prompts, labels and events call the seats, in place of `p1`, `p2`...: one
        for each, all different, of 1 to 40 printable characters.

        `players` defaults to the number of names, or else to the fewest allowed. The same `seed`
        always gives the same cards and dice; without one, a fresh seed is drawn. A player can work
        a seed out from the dice, so for play against strangers use `chance="secure"`. With
        `chance="explicit"`, each card drawn or die rolled is a step whose outcome the caller
        applies. Neither takes a seed.

        With the title of a `scenario`, play begins where its `given` and `start` lines leave off,
        with its players, options and variants, and the invariants are checked as it goes.

        Raises UsageError if the rules do not allow that many players.
        """
        if chance == "seeded" and scenario is None and names is None:
            start = self._starters.get(players) if type(players) is int else None
            if start is None:
                machine = self._machine(players, explicit=False)
                start = self._starters[machine.mode.players] = starter(machine)
            return start(seed & MASK if type(seed) is int else checked_seed(seed))
        if chance not in ("seeded", "secure", "explicit"):
            raise UsageError(f"chance is 'seeded', 'secure' or 'explicit', not {chance!r}")
        if chance == "secure" and seed is not None:
            raise UsageError("with chance='secure' nobody may know the cards: give no seed")
        if chance == "explicit" and seed is not None:
            raise UsageError("with chance='explicit' the caller picks the outcomes: give no seed")
        if players is None and isinstance(names, list | tuple):
            players = len(names)
        if scenario is None:
            machine = self._machine(players, explicit=chance == "explicit")
        else:
            machine = self._compilation.scenario_machine(scenario, players, chance == "explicit")
        source = Key.fresh() if chance == "secure" else checked_seed(seed)
        called = None if names is None else checked_names(names, machine.mode.players)
        return begin(machine, None if machine.mode.explicit else source, scenario or "", called)

    def _machine(self, players: int | None, *, explicit: bool) -> Machine:
        return self._compilation.machine(Mode(self._compilation.table_size(players), explicit))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Game) and self._compilation == other._compilation

    def __hash__(self) -> int:
        return hash(self._compilation)

    def __reduce__(self) -> tuple[Any, ...]:
        return Game, (self._compilation,)

    def __repr__(self) -> str:
        return f"<Game {' + '.join(map(repr, (self.title, *self.variants)))}>"


def load(
    game: Name, *, variants: Iterable[Name] = (), options: Mapping[str, Any] | None = None
) -> Game:
    """Load a game by its bundled name or its path, with variants given in the same way.

    Raises RulesError for a faulty file, and UsageError for an unknown game or option.

    >>> load("monopoly_deal", options={"hand_limit": 9}).options["hand_limit"]
    9
    """
    reader = Reader()
    return _loaded(reader.open(game, "game"), reader, variants, options)


def loads(
    text: str, *, variants: Iterable[Name] = (), options: Mapping[str, Any] | None = None
) -> Game:
    """Load a game, or a variant of a bundled game, from the text of its rules.

    Raises as `load` does. Messages call the text `<text>`.
    """
    if not isinstance(text, str):
        raise UsageError(f"loads takes the text of the rules, not {type(text).__name__}")
    reader = Reader()
    return _loaded(RulesFile(normalise("<text>", text), "", reader), reader, variants, options)


def _loaded(
    file: RulesFile, reader: Reader, variants: Iterable[Name], options: Mapping[str, Any] | None
) -> Game:
    if isinstance(variants, str | os.PathLike) or not isinstance(variants, Iterable):
        raise UsageError("variants is a list of names or paths, like variants=['mine.rules']")
    if not isinstance(options, Mapping | None):
        raise UsageError("options is a dictionary, like options={'hand_limit': 9}")
    files = [reader.open(name, "variant") for name in variants]
    return _checked(Compilation(file, files, options or {}))


def _checked(compilation: Compilation) -> Game:
    compilation.program(Mode(compilation.players[0]))
    return Game(compilation)


def from_json(text: str | bytes) -> State:
    """Open a saved game, as `State.to_json` wrote it. It reads no other file.

    Raises RecordError if the saved game is damaged.
    """
    from rulelang.runtime import record

    saved = record.read(text)
    try:
        files = [RulesFile(normalise(file["name"], file["text"])) for file in saved["files"]]
        for file, entry in zip(files, saved["files"], strict=True):
            file.links = {key: files[index] for key, index in entry["links"].items()}
        variants = [files[index] for index in saved["variants"]]
        seed, scenario = saved["seed"], saved["scenario"] or ""
        rules = Compilation(files[saved["game"]], variants, saved["options"], saved["meaning"])
        rules = rules.shared(with_claims=bool(scenario))
        scenarios = (scenario,) if scenario else ()
        mode = Mode(rules.table_size(saved["players"]), seed is None, bool(scenario), scenarios)
        return replay(rules, mode, (seed, scenario), saved["actions"], saved["names"])
    except (RulesError, UsageError) as error:
        raise record.damaged(str(error)) from None


def _unpickled(*arguments: Any) -> Game:
    """Pickles made by version 0.1 name this."""
    return Game(unpickled(*arguments))
