"""Take a game's files through the stages, and keep what each stage makes."""

from __future__ import annotations

import contextlib
import functools
import gc
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rulelang import limits
from rulelang.check import options as declared_options
from rulelang.check.game import check_rules, table_sizes
from rulelang.check.model import Model
from rulelang.errors import Problem, RulesError, Span, UsageError, printable, suggestion
from rulelang.ir.nodes import Guard, Program
from rulelang.lower.game import lower_game, survey
from rulelang.meaning import Meaning
from rulelang.runtime.actions import ActionKind, DecisionKind
from rulelang.runtime.layout import Layout
from rulelang.runtime.machine import Machine, Mode
from rulelang.syntax import ast
from rulelang.variants.files import Reader, RulesFile, to_record
from rulelang.variants.layers import Layer, layers
from rulelang.variants.merge import merge
from rulelang.variants.rules import Rules
from rulelang.words import sizes_in_words, spaced

if TYPE_CHECKING:
    from rulelang.claims import Claims
    from rulelang.outline import Outline


@contextlib.contextmanager
def without_collecting() -> Iterator[None]:
    """For work that makes many objects and little garbage. The stages save a tenth of a load."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


class Checked:
    """A game's files, merged and checked: the stages that no table size or option bears on."""

    @without_collecting()
    def __init__(
        self,
        file: RulesFile,
        variants: list[RulesFile],
        meaning: Meaning,
        *,
        with_claims: bool,
        only: Callable[[Rules], frozenset[ast.Node] | None] = lambda rules: None,
    ) -> None:
        """`only` picks the parts to check, for an editor that cannot wait for them all."""
        self._only = only
        self.meaning = meaning
        self.with_claims = with_claims
        self.layers = layers(file, variants, with_claims)
        self.rules = merge(self.layers, with_claims)

    @functools.cached_property
    @without_collecting()
    def model(self) -> Model:
        """Raises RulesError, with what each stage has found."""
        model = check_rules(self.rules, self.meaning, _judged, self._only(self.rules))
        if self.rules.problems or model.problems:
            raise self.blamed(RulesError(_problems_of(model, {}, None)), {}, None)
        return model

    def survey(self) -> None:
        """Raises RulesError, with the faults of what is worked out before play at one table."""
        # A model with braces has been through this already.
        if not self.model.has_braces and (problems := _problems_of(self.model, {}, None)):
            raise self.blamed(RulesError(problems), {}, None)

    def blamed(
        self, error: RulesError, options: Mapping[str, Any], mode: Mode | None
    ) -> RulesError:
        from rulelang.variants.blame import blamed

        def faults_of(below: list[Layer]) -> set[Span]:
            rules = merge(below, self.with_claims)
            model = check_rules(rules, self.meaning, _judged, self._only(rules))
            return {problem.span for problem in _problems_of(model, options, mode)}

        return blamed(error, self.layers, self.rules, faults_of)


def _judged(model: Model) -> Sequence[Problem]:
    """A fault that filled braces cause may show only when their values are worked out."""
    return _problems_of(model, {}, None) if model.has_braces else model.problems


def _problems_of(model: Model, options: Mapping[str, Any], mode: Mode | None) -> list[Problem]:
    """Those of each stage, with what can be worked out before play at one table."""
    problems = [*model.rules.problems, *model.problems]
    if model.players and not model.rules.problems and len(problems) < limits.PROBLEMS:
        values = {name: option.default for name, option in model.options.items()}
        values |= {n: v for n, v in options.items() if n in values and model.options[n].allows(v)}
        mode = mode or Mode(model.players[0])
        scenarios = tuple(name for name in mode.scenarios if name in model.scenarios)
        try:
            survey(model, values, mode._replace(scenarios=scenarios))
        except RulesError as error:
            problems = sorted(dict.fromkeys([*problems, *error.problems]), key=Problem.place)
    return problems[: limits.PROBLEMS]


class Compilation:
    """A game's file, its variants and its options. Each later stage runs when first asked for.

    Two are equal when the texts that bear on play, and the options' values, are.
    """

    def __init__(
        self,
        file: RulesFile,
        variants: Sequence[RulesFile],
        options: Mapping[str, Any],
        meaning: Meaning = Meaning.CURRENT,
        checked: Callable[..., Checked] | None = None,
    ) -> None:
        """`checked` is for sharing the early stages among those that differ only in options."""
        self.file = file
        self.variants = list(variants)
        self.meaning = meaning
        self._checked = checked or functools.cache(
            functools.partial(Checked, file, self.variants, meaning)
        )
        plain = self._checked(with_claims=False)
        self.layers, self.rules, self.model = plain.layers, plain.rules, plain.model
        self.title = self.rules.header.title.text
        self.players = self.model.players
        #: Each option's declaration, its value in force, and the values that the caller gave.
        self.options = self.model.options
        self.values = declared_options.chosen(self.options, options)
        self.given = {name: self.values[name] for name in options}
        self.key = (tuple(layer.file.source.text for layer in self.layers), *self.values.items())
        self._programs: dict[Mode, Program] = {}
        self._machines: dict[Mode, Machine] = {}
        self._unmet: dict[int, list[Guard]] = {}

    def with_options(self, values: Mapping[str, Any]) -> Compilation:
        return Compilation(
            self.file, self.variants, {**self.given, **values}, self.meaning, self._checked
        )

    def with_variants(self, variants: Iterable[RulesFile]) -> Compilation:
        return Compilation(self.file, [*self.variants, *variants], self.given, self.meaning)

    def reader(self) -> Reader:
        """A reader for more files, which does not read this game's own a second time."""
        return Reader(layer.file for layer in self.layers)

    @property
    def variant_files(self) -> list[RulesFile]:
        """The variants in force, in order: those that were named, and those that they extend."""
        return [each.file for each in self.layers if each.file.header.kind is ast.FileKind.VARIANT]

    @property
    def own_files(self) -> list[RulesFile]:
        """The files that the user named last, and so is working on."""
        return self.variants or [self.file]

    @property
    def claimed_layers(self) -> list[Layer]:
        return self._checked(with_claims=True).layers

    @property
    def claimed_rules(self) -> Rules:
        """The rules with their invariants and scenarios, which play does not need."""
        if (rules := self._checked(with_claims=True).rules).problems:
            raise RulesError(rules.problems[: limits.PROBLEMS])
        return rules

    @property
    def claimed_model(self) -> Model:
        return self._checked(with_claims=True).model

    @functools.cached_property
    def outline(self) -> Outline:
        from rulelang.outline import outline_of

        return outline_of(self.rules, self.variant_files, self.values)

    @functools.cached_property
    def claims(self) -> Claims:
        from rulelang.claims import claims_of

        return claims_of(self.claimed_rules, self.own_files)

    def program(self, mode: Mode) -> Program:
        mode = mode._replace(explicit=False, traced=False)
        if mode not in self._programs:
            self._programs[mode] = self._lowered(lower_game, mode)
        return self._programs[mode]

    def surveyed(self, mode: Mode) -> Program:
        """Only what is worked out before play. See `lower.game.survey`."""
        return self._lowered(survey, mode)

    @without_collecting()
    def _lowered(
        self, lower: Callable[[Model, Mapping[str, Any], Mode], Program], mode: Mode
    ) -> Program:
        checked = self._checked(with_claims=mode.claims)
        model = checked.model
        for name in mode.scenarios:
            self._scenario(name)
        try:
            return lower(model, self.values, mode)
        except RulesError as error:
            raise checked.blamed(error, self.given, mode) from None

    def machine(self, mode: Mode) -> Machine:
        if mode not in self._machines:
            from rulelang import native
            from rulelang.codegen.build import build

            with without_collecting():
                skeleton = build(self.program(mode), self, mode)
            machine = skeleton.machine
            machine.load_interpreter = without_collecting()(native.loader(skeleton))
            self._machines.setdefault(mode, machine)
        return self._machines[mode]

    def layout(self, players: int) -> Layout:
        return self.program(Mode(players)).layout

    def unmet(self, players: int) -> list[Guard]:
        """The game's own `require` lines that this table size and these options do not meet."""
        if players not in self._unmet and self.model.requirements:
            program = self._programs.get(Mode(players)) or self.surveyed(Mode(players))
            self._unmet[players] = program.unmet
        return self._unmet.get(players, [])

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
        return [size for size in self.players if not self.unmet(size)]

    def scenario_tables(
        self, names: Iterable[str], *, trusting: bool = False
    ) -> tuple[dict[tuple[Compilation, int], list[str]], dict[str, RulesError]]:
        """These scenarios by their own rules and number of players, and the faults of the rest.

        When `trusting`, a stated number of players is not tried against the game's `require`s.
        """
        tables: dict[tuple[Compilation, int], list[str]] = {}
        faults: dict[str, RulesError] = {}
        known = {self: self}
        for scenario in map(self._scenario, names):
            name = scenario.name.text
            try:
                own = self._for_scenario(scenario)
                own = known.setdefault(own, own)
                tables.setdefault((own, own._size_for(scenario, trusting)), []).append(name)
            except RulesError as error:
                faults[name] = error
            except UsageError as error:
                faults[name] = scenario.name.fault(str(error))
        return tables, faults

    def scenario_machine(self, name: str, players: int | None, is_explicit: bool) -> Machine:
        if not isinstance(name, str):
            raise UsageError(f"a scenario is given by its title, not {name!r}")
        tables, faults = self.scenario_tables([name])
        if faults:
            raise faults[name]
        ((own, size),) = tables
        if players not in (None, size):
            raise UsageError(f'the scenario "{printable(name)}" is for {size} players')
        return own.machine(Mode(size, is_explicit, claims=True, scenarios=(name,)))

    def _scenario(self, name: str) -> ast.Scenario:
        if (scenario := self.claimed_rules.get(ast.Scenario, name)) is None:
            hint = suggestion(name, self.claims.scenarios)
            raise UsageError(f'there is no scenario called "{printable(name)}"{hint}')
        return scenario

    def _for_scenario(self, scenario: ast.Scenario) -> Compilation:
        """These rules with a scenario's own variants and options."""
        own, lines, layers = self, scenario.body.lines, self.claimed_layers
        home = next(layer for layer in layers if layer.file.source == scenario.span.source)
        if wanted := [line.file for line in lines if isinstance(line, ast.WithVariant)]:
            own = self.with_variants(map(home.file.link, wanted))
        # A scenario cannot set an option that its own game lacks, so the caller may not either.
        values = {
            node.name.text: own.options[node.name.text].default
            for layer in layers
            if layer.file.source.text not in home.rests_on
            for node in layer.declarations
            if isinstance(node, ast.Option) and node.name.text in self.given
        }
        settings = (line for line in lines if isinstance(line, ast.Set))
        values.update(declared_options.setting_of(line, own.options) for line in settings)
        return own if values.items() <= own.values.items() else own.with_options(values)

    def _size_for(self, scenario: ast.Scenario, trusting: bool) -> int:
        lines = (line for line in scenario.body.lines if isinstance(line, ast.Players))
        stated = [size for line in lines for size in table_sizes(line)]
        if len(stated) > 1:
            raise scenario.name.fault("a scenario is for one number of players")
        # A scenario keeps the table size that it was written for, though a variant forbids it.
        meant = self.players
        for layer in self.claimed_layers:
            for node in layer.file.declarations:
                part = node.new if isinstance(node, ast.Replace) else node
                meant = table_sizes(part) if isinstance(part, ast.Players) else meant
            if layer.file.source == scenario.span.source:
                break
        size = (stated or meant)[0]
        if size in meant and ((trusting and stated) or not self.unmet(size)):
            return size
        return self.table_size(size if stated else None)

    def never_legal(self) -> list[ast.Action | ast.Reaction]:
        """The actions that cannot be legal at any table size, with the options in force."""
        from rulelang.lower.legality import never_legal

        return list(never_legal(self.model, (self.program(Mode(n)) for n in self.table_sizes())))

    def describe(self, with_claims: bool) -> dict[str, Any]:
        """This game's part of a saved game."""
        used = [layer.file for layer in (self.claimed_layers if with_claims else self.layers)]
        roots = list(dict.fromkeys([self.file, *self.variants]))
        return {
            "options": self.values,
            "game": 0,
            "variants": [roots.index(variant) for variant in self.variants],
            "files": to_record(roots, {file.source.text for file in used}),
        }

    def shared(self, *, with_claims: bool) -> Compilation:
        """An equal one that was opened before, if there is one: it is already compiled."""
        paths = tuple((file.path, file.source.name) for file in (self.file, *self.variants))
        linked = (file for layer in self.layers for file in layer.file.links.values())
        claims = tuple(file.source.text for file in linked) if with_claims else ()
        return _first_of(self, (paths, claims, self.meaning, *self.given))

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Compilation) and self.key == other.key)

    def __hash__(self) -> int:
        return hash(self.key)

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickled, (self.file, self.variants, self.given, self.meaning)


def unpickled(
    file: RulesFile,
    variants: list[RulesFile],
    options: dict[str, Any],
    meaning: Meaning = Meaning.CURRENT,
) -> Compilation:
    return Compilation(file, variants, options, meaning).shared(with_claims=True)


@functools.lru_cache(maxsize=16)
def _first_of(compilation: Compilation, origin: object) -> Compilation:
    return compilation
