"""Load rules into a `Game`, and open saved games."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import Any

from rulelang.errors import (
    Problem,
    RulesError,
    UsageError,
    printable,
    suggestion,
)
from rulelang.runtime.chance import MASK
from rulelang.runtime.machine import Machine, Mode
from rulelang.runtime.state import State, begin, checked_seed
from rulelang.check import options as declared_options
from rulelang.check.game import check_rules
from rulelang.ir.nodes import Program
from rulelang.lower.game import lower_game
from rulelang.variants.files import Reader, RulesFile, to_record
from rulelang.variants.layers import layers
from rulelang.variants.merge import merge
from rulelang.variants.rules import Rules
from rulelang.syntax import ast
from rulelang.variants.blame import blamed
from rulelang.syntax.text import normalise

Name = str | os.PathLike[str]
_MOST_TRIALS = 200


class Game:
    """A set of rules, with its variants and options settled. Get one from `load` or `loads`.

    Games are immutable, hashable and picklable, and equal when their texts and options are.
    """

    def __init__(
        self, file: RulesFile, variants: list[RulesFile], options: Mapping[str, Any]
    ) -> None:
        self._file = file
        self._variants = variants
        self._layers = layers(file, variants, with_claims=False)
        self._rules = merge(self._layers, with_claims=False)
        self._model = self._sound(self._rules)
        self._options = self._model.options
        self._values = declared_options.chosen(self._options, options)
        self._given = dict(options)
        self._players = self._model.players
        self._key = (tuple(layer.file.source.text for layer in self._layers), *self._values.items())
        self._programs: dict[Mode, Program] = {}
        self._machines: dict[Mode, Machine] = {}
        self._seeded: dict[int | None, Machine] = {}

    @property
    def title(self) -> str:
        """The game's name, as its rules give it."""
        return self._rules.header.title.text

    @property
    def players(self) -> range:
        """The numbers of players that the rules allow."""
        return self._players

    @property
    def options(self) -> Mapping[str, Any]:
        """The value in force of every option."""
        return MappingProxyType(self._values)

    @property
    def variants(self) -> tuple[str, ...]:
        """The titles of the variants in force, in the order in which they apply."""
        headers = (layer.file.header for layer in self._layers)
        return tuple(header.title.text for header in headers if header.kind is ast.FileKind.VARIANT)

    def start(
        self, players: int | None = None, *, seed: int | None = None, chance: str = "seeded"
    ) -> State:
        """Return the state at the first decision.

        `players` defaults to the fewest allowed. The same `seed` always gives the same cards and
        dice; without one, a fresh seed is drawn. With `chance="explicit"` there is no seed, and
        each card drawn or die rolled is a step whose outcome the caller applies.

        Raises UsageError if the rules do not allow that many players.
        """
        if chance == "seeded":
            machine = self._seeded.get(players) if type(players) is int else None
            if machine is None:
                machine = self._machine(Mode(self._table_size(players)))
                self._seeded[machine.mode.players] = machine
            return begin(machine, seed & MASK if type(seed) is int else checked_seed(seed))
        if chance != "explicit":
            raise UsageError(f"chance is 'seeded' or 'explicit', not {chance!r}")
        if seed is not None:
            raise UsageError("with chance='explicit' the caller picks the outcomes: give no seed")
        return begin(self._machine(Mode(self._table_size(players), explicit=True)), None)

    def _table_size(self, players: Any) -> int:
        """Check a number of players, or find the fewest that the rules allow."""
        sizes = self._players
        if players is None:
            return next(
                (n for n in sizes if not self._program(Mode(n)).unmet), None
            ) or self._table_size(sizes[0])
        if isinstance(players, bool) or not hasattr(players, "__index__") or players not in sizes:
            allowed = f"{sizes[0]} to {sizes[-1]}" if len(sizes) > 1 else sizes[0]
            raise UsageError(f"{self.title} is for {allowed} players, not {players!r}")
        for rule in self._program(Mode(int(players))).unmet:
            name = f"'{rule.name.replace('_', ' ')}': " if rule.name else ""
            raise UsageError(
                f"{self.title} cannot be played by {players} with these options: "
                f"the rules require {name}{printable(rule.span.words)} ({rule.span})"
            )
        return int(players)

    def _table_sizes(self) -> list[int]:
        """The numbers of players that suit the options too."""
        return [size for size in self._players if not self._program(Mode(size)).unmet]

    @functools.cached_property
    def _claimed_rules(self) -> Rules:
        """The rules with their invariants and scenarios, which play does not need."""
        return merge(layers(self._file, self._variants, with_claims=True), with_claims=True)

    @functools.cached_property
    def _claimed_model(self):
        return self._sound(self._claimed_rules)

    def _sound(self, rules):
        model = check_rules(rules)
        if rules.problems or model.problems:
            raise blamed(RulesError((*rules.problems, *model.problems)), self._layers)
        return model

    def _program(self, mode: Mode) -> Program:
        mode = mode._replace(explicit=False, traced=False)
        if mode not in self._programs:
            rules = self._claimed_rules if mode.claims else self._rules
            for name in mode.scenarios:
                if (ast.Scenario, name) not in rules.parts:
                    hint = suggestion(name, [node.name for node in rules.all("scenario")])
                    raise UsageError(f'there is no scenario called "{printable(name)}"{hint}')
            try:
                self._programs[mode] = lower_game(self._claimed_model if mode.claims else self._model, self._values, mode)
            except RulesError as error:

                raise blamed(error, self._layers) from None
        return self._programs[mode]

    def _machine(self, mode: Mode) -> Machine:
        if mode not in self._machines:
            from rulelang.codegen.build import build

            self._machines.setdefault(mode, build(self._program(mode), self, mode))
        return self._machines[mode]

    def _warnings(self) -> list[Problem]:
        """What is never used or never legal, in the files that the user named last."""
        from rulelang.semantics import unused

        problems = [*unused.never_used(self._claimed_rules), *unused.idle_lets(self._rules)]
        problems += unused.never_legal(self._rules, self._trial_programs())
        own = [file.source for file in self._variants or [self._file]]
        mine = [problem for problem in problems if problem.span.source in own]
        return sorted(mine, key=lambda problem: (problem.file, problem.span.start))

    def _trial_programs(self) -> Iterator[Program]:
        """The game at its smallest and largest table, then with one option changed at a time."""
        trials: list[dict[str, Any]] = [{}]
        trials += [{o.name: value} for o in self._options.values() for value in o.samples]
        for trial in trials[:_MOST_TRIALS]:
            for size in dict.fromkeys((self._players[0], self._players[-1])):
                with contextlib.suppress(RulesError):
                    yield lower(self._rules, self._options, self._values | trial, Mode(size))

    def _describe(self, with_claims: bool) -> dict[str, Any]:
        """This game's part of a saved game."""
        used = layers(self._file, self._variants, with_claims)
        roots = list(dict.fromkeys([self._file, *self._variants]))
        # A variant's own copy of the base game is needed only for its title.
        bases = {base.source.text for layer in used if (base := _base_of(layer.file))}
        return {
            "options": self._values,
            "game": 0,
            "variants": [roots.index(variant) for variant in self._variants],
            "files": to_record(roots, {layer.file.source.text for layer in used} | bases),
        }

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Game) and self._key == other._key)

    def __hash__(self) -> int:
        return hash(self._key)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._file, self._variants, self._values)

    def __repr__(self) -> str:
        return f"<Game {' + '.join(map(repr, (self.title, *self.variants)))}>"


def _base_of(file: RulesFile) -> RulesFile | None:
    is_variant = any(isinstance(n, ast.Header) and n.kind is ast.FileKind.VARIANT for n in file.declarations[:1])
    return file.base if is_variant else None


def load(
    game: Name, *, variants: Iterable[Name] = (), options: Mapping[str, Any] | None = None
) -> Game:
    """Load a game by its bundled name or its path, with variants given in the same way.

    Raises RulesError for a faulty file, and UsageError for an unknown game or option.

    >>> load("monopoly_deal", options={"hand_limit": 9}).options["hand_limit"]
    9
    """
    reader = Reader()
    return _checked(reader.open(game, "game"), reader, variants, options)


def loads(
    text: str, *, variants: Iterable[Name] = (), options: Mapping[str, Any] | None = None
) -> Game:
    """Load a game, or a variant of a bundled game, from the text of its rules.

    Raises as `load` does. Messages call the text `<text>`.
    """
    if not isinstance(text, str):
        raise UsageError(f"loads takes the text of the rules, not {type(text).__name__}")
    reader = Reader()
    return _checked(RulesFile(normalise("<text>", text), "", reader), reader, variants, options)


def _checked(
    file: RulesFile, reader: Reader, variants: Iterable[Name], options: Mapping[str, Any] | None
) -> Game:
    if isinstance(variants, str | os.PathLike) or not isinstance(variants, Iterable):
        raise UsageError("variants is a list of names or paths, like variants=['mine.rules']")
    if not isinstance(options, Mapping | None):
        raise UsageError("options is a dictionary, like options={'hand_limit': 9}")
    game = Game(file, [reader.open(name, "variant") for name in variants], options or {})
    game._program(Mode(game.players[0]))
    return game


def from_json(text: str | bytes) -> State:
    """Open a saved game, as `State.to_json` wrote it. It reads no other file.

    Raises RecordError if the saved game is damaged.
    """
    from rulelang.runtime import record
    from rulelang.runtime.replay import replay

    saved = record.read(text)
    try:
        files = [RulesFile(normalise(file["name"], file["text"])) for file in saved["files"]]
        for file, entry in zip(files, saved["files"], strict=True):
            file.links = {key: files[index] for key, index in entry["links"].items()}
        variants = [files[index] for index in saved["variants"]]
        game = _shared(Game(files[saved["game"]], variants, saved["options"]), saved["scenario"])
        scenarios = (saved["scenario"],) if saved["scenario"] else ()
        players = game._table_size(saved["players"])
        mode = Mode(players, saved["seed"] is None, bool(scenarios), scenarios)
        return replay(game, mode, (saved["seed"], saved["scenario"] or ""), saved["actions"])
    except (RulesError, UsageError) as error:
        raise record.damaged(str(error)) from None


def _unpickled(file: RulesFile, variants: list[RulesFile], options: dict[str, Any]) -> Game:
    game = Game(file, variants, options)
    return _first_of(game, tuple(f.path for f in (file, *variants)), _claim_texts(game))


def _shared(game: Game, scenario: str | None) -> Game:
    return _first_of(game, (), _claim_texts(game) if scenario else ())


def _claim_texts(game: Game) -> tuple[str, ...]:
    links = (layer.file.links.values() for layer in game._layers)
    return tuple(file.source.text for linked in links for file in linked)


@functools.lru_cache(maxsize=16)
def _first_of(game: Game, paths: tuple[str, ...], claims: tuple[str, ...]) -> Game:
    """An equal game that was opened before, if there is one: it is already compiled."""
    return game
