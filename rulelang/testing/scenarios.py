"""Run the scenarios that a game's rules state."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rulelang import Game, IllegalAction, PlayError, RulesError, State, UsageError
from rulelang.errors import BrokenClaim, Problem
from rulelang.runtime.actions import CHANCE, words_of
from rulelang.runtime.chance import Generator
from rulelang.runtime.machine import Mode
from rulelang.runtime.naming import quoted, seat_name
from rulelang.runtime.state import begin
from rulelang.semantics import options
from rulelang.semantics.layers import layers
from rulelang.semantics.lower import table_sizes
from rulelang.syntax.nodes import Node

_MOST_CHANCE_STEPS = 100_000


class ScenarioResult(NamedTuple):
    """`problem` is None if the scenario passed. `state` is as far as it got."""

    name: str
    problem: Problem | None
    state: State | None


def scenario_names(game: Game) -> list[str]:
    return [node.name for node in game._claimed_rules.all("scenario")]


def run_scenarios(
    game: Game, names: Iterable[str] | None = None, *, coverage: bool = False
) -> Iterator[ScenarioResult]:
    """Run these scenarios (default: all), with the game's invariants checked throughout."""
    parts = game._claimed_rules.parts
    tables: dict[tuple[Game, int], list[Node]] = {}
    for name in scenario_names(game) if names is None else names:
        node = parts["scenario", name]
        try:
            tables.setdefault(table_of(game, node), []).append(node)
        except RulesError as error:
            yield ScenarioResult(name, error.problems[0], None)
    for (own_game, players), nodes in tables.items():
        # Scenarios that share a table are compiled together, unless one of them is faulty.
        mode = Mode(players, True, True, tuple(node.name for node in nodes), coverage=coverage)
        try:
            own_game._machine(mode)
        except (RulesError, UsageError):
            mode = mode._replace(scenarios=())
        for node in nodes:
            yield _Run(node).result(
                own_game, mode._replace(scenarios=mode.scenarios or (node.name,))
            )


def table_of(game: Game, scenario: Node) -> tuple[Game, int]:
    """The game with a scenario's own variants and options, and its number of players."""
    lines = scenario.lines
    try:
        if wanted := [line.items[0] for line in lines if line.kind == "with_variant"]:
            files = (layer.file for layer in layers(game._file, game._variants, True))
            home = next(file for file in files if file.source == scenario.source)
            game = Game(game._file, [*game._variants, *map(home.link, wanted)], game._given)
        settings = (line for line in lines if line.kind == "set")
        own = dict(options.setting_of(line, game._options) for line in settings)
        if any(game.options[name] != value for name, value in own.items()):
            game = Game(game._file, game._variants, {**game._given, **own})
        sizes = [table_sizes(line, line) for line in lines if line.kind == "players"]
        if sum(map(len, sizes)) > 1:
            raise scenario.items[0].fault("a scenario is for one number of players")
        return game, game._table_size(sizes[0][0] if sizes else None)
    except UsageError as error:
        raise scenario.items[0].fault(str(error)) from None


def _text(words: Iterable[Node]) -> str:
    return " ".join(quoted(w.text) if w.kind == "TEXT" else w.span.words for w in words)


class _Run:
    def __init__(self, scenario: Node) -> None:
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
            self.state = begin(game._machine(mode), None, name)
            for line in self.scenario.lines:
                self._line(line)
            self._settled()
            if self.forced:
                raise self.forced[0].fault("no card was drawn, or die rolled, that could give this")
        except UsageError as error:
            problem = Problem(self.scenario.items[0].span, str(error))
        except RulesError as error:
            problem = error.problems[0]
        except PlayError as error:
            problem = error.problem
            if not (isinstance(error, BrokenClaim) and error.claim == "this 'then'"):
                problem = problem._replace(related=self.scenario.items[0].span)
        return ScenarioResult(name, problem, self.state)

    def _settled(self) -> State:
        """Let chance act: as forced where it can, and otherwise by a fixed seed."""
        assert self.state is not None
        for _ in range(_MOST_CHANCE_STEPS):
            if not self.state.is_chance:
                return self.state
            outcomes = self.state.actions
            if self.forced and (wanted := f"{CHANCE} {_text([self.forced[0]])}") in outcomes:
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
            return state.apply(_text(wording.items))
        except IllegalAction as error:
            raise wording.fault(str(error)) from None

    def _refuse(self, who: Node, wording: Node) -> None:
        """No legal action may begin with these words, and each word must mean something."""
        state = self._turn_of(who)
        machine, words = state._machine, words_of(_text(wording.items))
        layout = machine.layout
        if all(kind.name != words[0] for d in machine.decisions.values() for kind in d.actions):
            raise wording.items[0].fault(f"there is no action called '{words[0]}'")
        known = {*map(seat_name, range(layout.players)), *layout.group_fields}
        known.update(*(table.rows for table in layout.tables.values()), *layout.words.values())
        for word in wording.items[1:]:
            is_card = word.kind == "TEXT" and layout.names
            if word.text not in (layout.names if is_card else known) and (
                is_card or word.kind == "NAME"
            ):
                raise word.fault(f"there is nothing called '{word.text}'")
        for action in state.actions:
            if words_of(action)[: len(words)] == words:
                raise wording.fault(f"{who.text} can do this: {action}")
