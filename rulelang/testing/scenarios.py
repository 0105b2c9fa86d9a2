"""Run the scenarios that a game's rules state."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rulelang import Game, IllegalAction, PlayError, RulesError, State, UsageError
from rulelang.errors import BrokenClaim, Problem, printable, suggestion
from rulelang.runtime.actions import CHANCE, ActionKind, words_of
from rulelang.runtime.chance import Generator
from rulelang.runtime.layout import Layout
from rulelang.runtime.machine import Mode
from rulelang.runtime.naming import quoted, seat_name
from rulelang.runtime.state import begin
from rulelang.semantics import options
from rulelang.semantics.layers import layers
from rulelang.semantics.lower import table_sizes
from rulelang.syntax.nodes import Node
from rulelang.testing import checks
from rulelang.testing.coverage import Tally
from rulelang.testing.tables import with_options

_MOST_CHANCE_STEPS = 100_000


class ScenarioResult(NamedTuple):
    """`problem` is None if the scenario passed. `state` is as far as it got."""

    name: str
    problem: Problem | None
    state: State | None


def scenario_names(game: Game) -> list[str]:
    return [node.name for node in game._claimed_rules.all("scenario")]


def outdated(game: Game, problem: Problem) -> Node | None:
    """The inherited scenario in whose own lines a problem lies: a variant may mean to break it."""
    span, own = problem.span, game._variants or [game._file]
    if any(file and file.source == span.source for one in own for file in (one, one.claims())):
        return None
    for node in game._claimed_rules.all("scenario"):
        if node.source == span.source and node.start <= span.start < node.end:
            return node
    return None


def removal(scenario: Node) -> str:
    return printable(f"remove scenario {scenario.items[0].span.words}")


def run_scenarios(
    game: Game, names: Iterable[str] | None = None, *, tally: Tally | None = None
) -> Iterator[ScenarioResult]:
    """Run these scenarios (default: all), with the game's invariants checked throughout."""
    parts = game._claimed_rules.parts
    tables: dict[tuple[Game, int], list[Node]] = {}
    known = {game: game}
    for name in scenario_names(game) if names is None else names:
        if (node := parts.get(("scenario", name))) is None:
            hint = suggestion(name, scenario_names(game))
            raise UsageError(f'there is no scenario called "{printable(name)}"{hint}')
        try:
            tables.setdefault(table_of(game, node, known, trusting=True), []).append(node)
        except RulesError as error:
            yield ScenarioResult(name, error.problems[0], None)
    for (own_game, players), nodes in tables.items():
        # Scenarios that share a table are compiled together, unless one of them is faulty.
        mode = Mode(players, True, True, tuple(node.name for node in nodes), coverage=bool(tally))
        try:
            own_game._machine(mode)
        except (RulesError, UsageError):
            mode = mode._replace(scenarios=())
        for node in nodes:
            yield _Run(node, tally).result(
                own_game, mode._replace(scenarios=mode.scenarios or (node.name,))
            )


def table_of(
    game: Game, scenario: Node, known: dict[Game, Game] | None = None, *, trusting: bool = False
) -> tuple[Game, int]:
    """The game with a scenario's own variants and options, and its number of players.

    `known` holds the games made so far, so that equal ones are compiled once. When `trusting`,
    a stated number of players is not tried against the game's `require`s, which saves compiling.
    """
    lines = scenario.lines
    try:
        if wanted := [line.items[0] for line in lines if line.kind == "with_variant"]:
            files = (layer.file for layer in layers(game._file, game._variants, True))
            home = next(file for file in files if file.source == scenario.source)
            game = Game(game._file, [*game._variants, *map(home.link, wanted)], game._given)
        settings = (line for line in lines if line.kind == "set")
        own = dict(options.setting_of(line, game._options) for line in settings)
        game = with_options(game, own)
        game = game if known is None else known.setdefault(game, game)
        sizes = [table_sizes(line, line) for line in lines if line.kind == "players"]
        if sum(map(len, sizes)) > 1:
            raise scenario.items[0].fault("a scenario is for one number of players")
        first_meant = _sizes_where_written(game, scenario)
        size = sizes[0][0] if sizes else first_meant[0]
        if size not in first_meant:
            return game, game._table_size(size if sizes else None)
        is_sure = (trusting and sizes) or not game._rules.all("require")
        if is_sure or not game._program(Mode(size)).unmet:
            return game, size
        return game, game._table_size(size if sizes else None)
    except UsageError as error:
        raise scenario.items[0].fault(str(error)) from None


def _sizes_where_written(game: Game, scenario: Node) -> range:
    """A scenario keeps the table size that it was written for, though a variant forbids it."""
    sizes = game.players
    for layer in layers(game._file, game._variants, True):
        for node in layer.file.declarations:
            part = node.items[0] if node.kind == "replace" else node
            sizes = table_sizes(part, part) if part.kind == "players" else sizes
        if layer.file.source == scenario.source:
            break
    return sizes


class _Run:
    def __init__(self, scenario: Node, tally: Tally | None) -> None:
        self.tally = tally
        self.scenario = scenario
        self.forced: deque[Node] = deque()
        self.generator = Generator(0)
        self.state: State | None = None

    def result(self, game: Game, mode: Mode) -> ScenarioResult:
        problem, name = None, self.scenario.name
        try:
            if not any(line.kind in ("then", "can", "cannot") for line in self.scenario.lines):
                raise self.scenario.items[0].fault(
                    "this scenario has no 'then', so it tests nothing"
                )
            if game._program(mode).unmet:
                game._table_size(mode.players)
            game._machine(mode).reached.clear()
            self.state = begin(game._machine(mode), None, name)
            for line in self.scenario.lines:
                self._line(line)
            last = self._settled()
            if self.forced:
                raise self.forced[0].fault("no card was drawn, or die rolled, that could give this")
            last.actions  # noqa: B018 - it raises if the player has none
            checks.within_bounds(last)
            checks.measures_work(last)
            self._count()
            checks.turn_can_end(last)
        except UsageError as error:
            problem = Problem(self.scenario.items[0].span, str(error))
        except RulesError as error:
            problem = error.problems[0]
        except PlayError as error:
            problem = error.problem
            if not (isinstance(error, BrokenClaim) and error.claim == "this 'then'"):
                place = self.scenario.items[0].span
                problem = problem._replace(related=place, relation="it fails in this scenario")
        return ScenarioResult(name, problem, self.state)

    def _count(self) -> None:
        if self.tally and self.state:
            machine = self.state._machine
            self.tally.add_build(machine)
            self.tally.reached.update(machine.points[index] for index in machine.reached)
            self.tally.add_cards(self.state, self.state.history)

    def _value(self, word: Node) -> str:
        """A value as actions write it. A card that a variant has renamed answers to both names."""
        assert self.state is not None
        layout, text = self.state._machine.layout, word.text
        card = text if text in layout.names else layout.renamed.get(text)
        if card and (word.kind == "TEXT" or (word.kind == "NAME" and text not in _words(layout))):
            return quoted(card)
        return quoted(text) if word.kind == "TEXT" else word.span.words

    def _text(self, wording: Node) -> str:
        name, *values = wording.items
        return " ".join([name.text, *map(self._value, values)])

    def _settled(self) -> State:
        """Let chance act: as forced where it can, and otherwise by a fixed seed."""
        assert self.state is not None
        for _ in range(_MOST_CHANCE_STEPS):
            if not self.state.is_chance:
                if self.tally:
                    self.tally.add_legal(self.state.actions)
                return self.state
            outcomes = self.state.actions
            if self.forced and (wanted := f"{CHANCE} {self._value(self.forced[0])}") in outcomes:
                self.forced.popleft()
            else:
                wanted = outcomes[self.generator.below(len(outcomes))]
            self.state = self.state.apply(wanted)
        raise self.scenario.items[0].fault("chance goes on and on, and no player is ever asked")

    def _turn_of(self, who: Node) -> State:
        state = self._settled()
        if state.player is None:
            raise who.fault(f"the game is already over, by '{state.ending}'")
        if seat_name(state.player) != who.text:
            offered = ", ".join(state.actions[:8])
            raise who.fault(f"it is {seat_name(state.player)} who must decide, among: {offered}")
        return state

    def _line(self, line: Node) -> None:
        if line.kind == "chance":
            self.forced += line.items
        elif line.kind == "does":
            for deed in line.items:
                self.state = self._applied(*deed.items)
        elif line.kind == "can":
            self._applied(*line.items)
        elif line.kind == "cannot":
            self._refuse(*line.items)
        elif line.kind == "then":
            state = self._settled()
            state._machine.call(state._machine.probes[line.span], state._slots)

    def _applied(self, who: Node, wording: Node) -> State:
        state = self._turn_of(who)
        try:
            return state.apply(self._text(wording))
        except IllegalAction as error:
            raise wording.fault(str(error)) from None

    def _refuse(self, who: Node, wording: Node) -> None:
        """No legal action may begin with these words, and each word must mean something."""
        state = self._turn_of(who)
        machine, words = state._machine, words_of(self._text(wording))
        layout = machine.layout
        every = [kind for decision in machine.decisions.values() for kind in decision.actions]
        if not (kinds := [kind for kind in every if kind.name == words[0]]):
            hint = suggestion(words[0], [kind.name for kind in every])
            raise wording.items[0].fault(f"there is no action called '{words[0]}'{hint}")
        known = {*_words(layout), *layout.names, *layout.renamed}
        checked = (
            ("NAME",) if any(_takes_text(layout, kind) for kind in kinds) else ("NAME", "TEXT")
        )
        for word in wording.items[1:]:
            if word.kind in checked and word.text not in known:
                hint = suggestion(word.text, known)
                raise word.fault(f"there is nothing called '{word.text}'{hint}")
        for action in state.actions:
            if words_of(action)[: len(words)] == words:
                raise wording.fault(f"{who.text} can do this: {action}")


def _words(layout: Layout) -> set[str]:
    """The names that an action writes without quotes."""
    words = {*map(seat_name, range(layout.players)), *layout.group_fields}
    return words.union(*(table.rows for table in layout.tables.values()), *layout.words.values())


def _takes_text(layout: Layout, kind: ActionKind) -> bool:
    types = [parameter.type for parameter in kind.parameters]
    fields = [f.type for t in types if t.kind == "group" for f in layout.group_fields[t.name]]
    return any(type_.kind == "text" for type_ in types + fields)
