"""Take a game's files through the stages, and keep what each stage makes."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rulelang.errors import PlayError, Problem, RulesError, UsageError, printable, suggestion
from rulelang.runtime.actions import ActionKind, DecisionKind
from rulelang.runtime.layout import Layout
from rulelang.runtime.machine import Machine, Mode
from rulelang.semantics import options as declared_options
from rulelang.semantics import variants as merging
from rulelang.semantics.files import Reader, RulesFile, to_record
from rulelang.semantics.ir import Guard, Program
from rulelang.semantics.layers import Layer, layers
from rulelang.semantics.lower import lower, table_sizes
from rulelang.semantics.parts import Rules
from rulelang.syntax.nodes import Node
from rulelang.words import sizes_in_words, spaced

if TYPE_CHECKING:
    from rulelang.outline import Claims, Outline

_MOST_TRIALS = 200


class Compilation:
    """A game's file, its variants and its options. Each later stage runs when first asked for.

    Two are equal when the texts that bear on play, and the options' values, are.
    """

    def __init__(
        self, file: RulesFile, variants: Sequence[RulesFile], options: Mapping[str, Any]
    ) -> None:
        self.file = file
        self.variants = list(variants)
        self.layers = layers(file, self.variants, with_claims=False)
        self.rules = merging.apply(self.layers, with_claims=False)
        self.title = self.rules.header.name
        #: Each option's declaration, its value in force, and the values that the caller gave.
        self.options = declared_options.declared(self.rules)
        self.values = declared_options.chosen(self.options, options)
        self.given = {name: self.values[name] for name in options}
        self.players = table_sizes(self.rules.one("players"), self.rules.header)
        self.key = (tuple(layer.file.source.text for layer in self.layers), *self.values.items())
        self._programs: dict[Mode, Program] = {}
        self._machines: dict[Mode, Machine] = {}

    def with_options(self, values: Mapping[str, Any]) -> Compilation:
        return Compilation(self.file, self.variants, {**self.given, **values})

    def with_variants(self, variants: Iterable[RulesFile]) -> Compilation:
        return Compilation(self.file, [*self.variants, *variants], self.given)

    def reader(self) -> Reader:
        """A reader for more files, which does not read this game's own a second time."""
        return Reader(layer.file for layer in self.layers)

    @property
    def variant_files(self) -> list[RulesFile]:
        """The variants in force, in order: those that were named, and those that they extend."""
        return [layer.file for layer in self.layers if layer.file.header.kind == "variant"]

    @property
    def own_files(self) -> list[RulesFile]:
        """The files that the user named last, and so is working on."""
        return self.variants or [self.file]

    @functools.cached_property
    def claimed_layers(self) -> list[Layer]:
        return layers(self.file, self.variants, with_claims=True)

    @functools.cached_property
    def claimed_rules(self) -> Rules:
        """The rules with their invariants and scenarios, which play does not need."""
        return merging.apply(self.claimed_layers, with_claims=True)

    @functools.cached_property
    def outline(self) -> Outline:
        from rulelang.outline import outline_of

        return outline_of(self.rules, self.variant_files)

    @functools.cached_property
    def claims(self) -> Claims:
        from rulelang.outline import claims_of

        return claims_of(self.claimed_rules, self.own_files)

    def program(self, mode: Mode) -> Program:
        mode = mode._replace(explicit=False, traced=False)
        if mode not in self._programs:
            rules = self.claimed_rules if mode.claims else self.rules
            for name in mode.scenarios:
                self._scenario(name)
            try:
                self._programs[mode] = lower(rules, self.options, self.values, mode)
            except RulesError as error:
                from rulelang.semantics.blame import blamed

                raise blamed(error, self.layers) from None
        return self._programs[mode]

    def machine(self, mode: Mode) -> Machine:
        if mode not in self._machines:
            from rulelang.codegen.build import build

            self._machines.setdefault(mode, build(self.program(mode), self, mode))
        return self._machines[mode]

    def layout(self, players: int) -> Layout:
        return self.program(Mode(players)).layout

    def unmet(self, players: int) -> list[Guard]:
        """The game's own `require` lines that this table size and these options do not meet."""
        return self.program(Mode(players)).unmet

    def decisions(self, players: int) -> list[DecisionKind]:
        return [decision.kind for decision in self.program(Mode(players)).decisions.values()]

    def actions(self, players: int) -> Iterator[tuple[ActionKind, list[bool]]]:
        """Each action, and for each parameter whether its cards may lie in different places."""
        for decision in self.program(Mode(players)).decisions.values():
            for rule in decision.actions:
                yield rule.kind, [choice.is_scattered for choice in rule.choices]

    def table_size(self, players: Any) -> int:
        """Check a number of players, or for None, find the fewest that the rules allow."""
        sizes = self.players
        if players is None:
            return next((n for n in sizes if not self.unmet(n)), None) or self.table_size(sizes[0])
        if isinstance(players, bool) or not hasattr(players, "__index__") or players not in sizes:
            allowed = sizes_in_words(sizes)
            raise UsageError(f"{self.title} is for {allowed} players, not {players!r}")
        for rule in self.unmet(int(players)):
            name = f"'{spaced(rule.name)}': " if rule.name else ""
            raise UsageError(
                f"{self.title} cannot be played by {players} with these options: "
                f"the rules require {name}{printable(rule.span.words)} ({rule.span})"
            )
        return int(players)

    def table_sizes(self) -> list[int]:
        """The numbers of players that suit the options too."""
        is_choosy = bool(self.rules.all("require"))
        return [size for size in self.players if not (is_choosy and self.unmet(size))]

    def scenario_tables(
        self, names: Iterable[str], *, trusting: bool = False
    ) -> tuple[dict[tuple[Compilation, int], list[str]], dict[str, RulesError]]:
        """These scenarios by their own rules and number of players, and the faults of the rest.

        When `trusting`, a stated number of players is not tried against the game's `require`s,
        which saves compiling.
        """
        tables: dict[tuple[Compilation, int], list[str]] = {}
        faults: dict[str, RulesError] = {}
        known = {self: self}
        for scenario in map(self._scenario, names):
            try:
                own = self._for_scenario(scenario)
                own = known.setdefault(own, own)
                tables.setdefault((own, own._size_for(scenario, trusting)), []).append(
                    scenario.name
                )
            except RulesError as error:
                faults[scenario.name] = error
            except UsageError as error:
                faults[scenario.name] = scenario.items[0].fault(str(error))
        return tables, faults

    def _scenario(self, name: str) -> Node:
        if (scenario := self.claimed_rules.parts.get(("scenario", name))) is None:
            hint = suggestion(name, [node.name for node in self.claimed_rules.all("scenario")])
            raise UsageError(f'there is no scenario called "{printable(name)}"{hint}')
        return scenario

    def _for_scenario(self, scenario: Node) -> Compilation:
        """These rules with a scenario's own variants and options."""
        own, lines = self, scenario.lines
        if wanted := [line.items[0] for line in lines if line.kind == "with_variant"]:
            files = (layer.file for layer in self.claimed_layers)
            home = next(file for file in files if file.source == scenario.source)
            own = self.with_variants(map(home.link, wanted))
        settings = (line for line in lines if line.kind == "set")
        values = dict(declared_options.setting_of(line, own.options) for line in settings)
        return own if values.items() <= own.values.items() else own.with_options(values)

    def _size_for(self, scenario: Node, trusting: bool) -> int:
        stated = [n for s in scenario.lines if s.kind == "players" for n in table_sizes(s, s)]
        if len(stated) > 1:
            raise scenario.items[0].fault("a scenario is for one number of players")
        # A scenario keeps the table size that it was written for, though a variant forbids it.
        meant = self.players
        for layer in self.claimed_layers:
            for node in layer.file.declarations:
                part = node.items[0] if node.kind == "replace" else node
                meant = table_sizes(part, part) if part.kind == "players" else meant
            if layer.file.source == scenario.source:
                break
        size = (stated or meant)[0]
        is_sure = (trusting and stated) or not self.rules.all("require")
        if size in meant and (is_sure or not self.unmet(size)):
            return size
        return self.table_size(size if stated else None)

    def faults(self) -> Iterator[Problem]:
        """What is wrong at any table size, or failing that, in any scenario."""
        found: dict[int, list[Problem]] = {}
        for size in self.players:
            try:
                if not self.unmet(size):
                    found[size] = self._faults_of(Mode(size, claims=True))
            except RulesError as error:
                found[size] = list(error.problems)
        if not found:
            self.table_size(None)  # Raises, and says which rule refuses these options.
        for problem in (problem for problems in found.values() for problem in problems):
            sizes = [n for n, others in found.items() if problem.span in (p.span for p in others)]
            where = f" (with {sizes_in_words(sizes)} players)" if len(sizes) < len(found) else ""
            yield problem._replace(message=problem.message + where)
        if not any(found.values()):
            tables, faults = self.scenario_tables(self.claims.scenarios)
            yield from (problem for error in faults.values() for problem in error.problems)
            for (own, size), names in tables.items():
                yield from own._faults_of(Mode(size, True, True, tuple(names)))

    def _faults_of(self, mode: Mode) -> list[Problem]:
        try:
            self.machine(mode)
        except RulesError as error:
            return list(error.problems)
        except PlayError as error:
            return [error.problem]
        return []

    def warnings(self) -> list[Problem]:
        """What is never used or never legal, in the user's own files."""
        from rulelang.semantics import unused

        problems = [*unused.never_used(self.claimed_rules), *unused.idle_lets(self.rules)]
        problems += unused.never_legal(self.rules, self._trial_programs())
        own = [file.source for file in self.own_files]
        mine = [problem for problem in problems if problem.span.source in own]
        return sorted(mine, key=lambda problem: (problem.file, problem.span.start))

    def _trial_programs(self) -> Iterator[Program]:
        """The game at its smallest and largest table, then with one option changed at a time."""
        trials: list[dict[str, Any]] = [{}]
        trials += [{o.name: value} for o in self.options.values() for value in o.samples]
        for trial in trials[:_MOST_TRIALS]:
            for size in dict.fromkeys((self.players[0], self.players[-1])):
                with contextlib.suppress(RulesError):
                    yield lower(self.rules, self.options, self.values | trial, Mode(size))

    def describe(self, with_claims: bool) -> dict[str, Any]:
        """This game's part of a saved game."""
        used = [layer.file for layer in (self.claimed_layers if with_claims else self.layers)]
        roots = list(dict.fromkeys([self.file, *self.variants]))
        # A variant's own copy of the base game is needed only for its title.
        bases = [base for file in self.variant_files if (base := file.base)]
        return {
            "options": self.values,
            "game": 0,
            "variants": [roots.index(variant) for variant in self.variants],
            "files": to_record(roots, {file.source.text for file in used + bases}),
        }

    def shared(self, *, with_claims: bool) -> Compilation:
        """An equal one that was opened before, if there is one: it is already compiled."""
        paths = tuple(file.path for file in (self.file, *self.variants))
        linked = (file for layer in self.layers for file in layer.file.links.values())
        claims = tuple(file.source.text for file in linked) if with_claims else ()
        return _first_of(self, (paths, claims, *self.given))

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Compilation) and self.key == other.key)

    def __hash__(self) -> int:
        return hash(self.key)

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickled, (self.file, self.variants, self.given)


def unpickled(file: RulesFile, variants: list[RulesFile], options: dict[str, Any]) -> Compilation:
    return Compilation(file, variants, options).shared(with_claims=True)


@functools.lru_cache(maxsize=16)
def _first_of(compilation: Compilation, origin: object) -> Compilation:
    return compilation
