"""Check a whole game for one table size, and lower it to the IR."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from rulelang import limits
from rulelang.runtime import types
from rulelang.runtime.machine import Mode
from rulelang.semantics.actions import Actions
from rulelang.semantics.claims import Claims
from rulelang.semantics.flow import Flow
from rulelang.semantics.fold import folding
from rulelang.semantics.hooks import Hooks
from rulelang.semantics.ir import Guard, Program
from rulelang.semantics.options import Option
from rulelang.semantics.parts import Rules, line_name
from rulelang.semantics.payments import Payments
from rulelang.semantics.questions import Questions
from rulelang.semantics.statements import Statements
from rulelang.semantics.world import World
from rulelang.syntax.nodes import Node


def table_sizes(node: Node | None, header: Node) -> range:
    """The numbers of players that a `players` line allows."""
    if node is None:
        raise header.fault("say how many can play, like 'players 2 to 4'")
    fewest, most = int(node.name), int((node.items[1] or node.items[0]).text)
    if not 1 <= fewest <= most <= limits.PLAYERS:
        raise node.fault(f"a game has 1 to {limits.PLAYERS} players, the smaller number first")
    return range(fewest, most + 1)


def lower(
    rules: Rules, options: Mapping[str, Option], values: Mapping[str, Any], mode: Mode
) -> Program:
    """Return the checked game, or raise RulesError with the faults found."""
    world = World(rules, options, values, mode.players, mode.coverage)
    with folding():
        world.declare()
        return Lowering(world, mode.scenarios).run()


class Lowering:
    """The parts of the work, which call each other through this."""

    def __init__(self, world: World, scenarios: tuple[str, ...]) -> None:
        self.world = world
        self.scenarios = scenarios
        self.program = Program(world.layout, world.rules.header.span)
        self.claims: Claims = Claims(self)
        self.hooks: Hooks = Hooks(self)
        self.actions: Actions = Actions(self)
        self.questions: Questions = Questions(self)
        self.payments: Payments = Payments(self)
        self.flow: Flow = Flow(self, may_skip=bool(scenarios))
        self.statements: Statements = Statements(self)

    def run(self) -> Program:
        world = self.world
        self.hooks.register()
        for node in world.rules.all("define", "measure", "require", "score_range", "longest"):
            world.attempt(self._declaration, node)
        self.actions.lower_all()
        for node in world.rules.all("payment"):
            world.attempt(self.payments.lower, node)
        world.attempt(self.flow.lower_all)
        self.claims.lower_all(self.scenarios)
        world.raise_problems()
        return self.program

    def _declaration(self, node: Node) -> None:
        check, program = self.world.expressions, self.program
        if node.kind == "require":
            test = check.constant(node.items[1], types.BOOL)
            if not test.value:
                program.unmet.append(Guard(line_name(node) or "", test, node.items[1].span))
        elif node.kind == "score_range":
            low, high = (check.constant(item, types.INT).value for item in node.items)
            if low > high:
                raise node.fault("the lowest score comes first")
            program.score_range = low, high
        elif node.kind == "longest":
            program.longest_game = check.constant(node.items[0], types.INT).value
        else:
            function = check.formulas.function(node)
            if node.kind == "measure":
                taken = [parameter.type for parameter in function.parameters]
                if taken not in ([], [types.PLAYER]) or function.body.type not in (
                    types.INT,
                    types.BOOL,
                ):
                    raise node.items[0].fault("a measure is a number, of the game or of one player")
                program.measures[node.name] = function
