"""The course of a game: setup, rounds, turns, phases and procedures."""

from __future__ import annotations

from collections.abc import Callable

from rulelang.check import typed
from rulelang.check.conversions import present
from rulelang.check.hooks import recalling
from rulelang.check.symbols import lines_in
from rulelang.errors import Span
from rulelang.ir import nodes as ir
from rulelang.ir import operations as op
from rulelang.ir.build import FALSE, NOTHING, TRUE, any_of, binary, const, load, negated, read
from rulelang.ir.nodes import Expr, Stmt
from rulelang.lower import seats
from rulelang.lower.expressions import Expressions
from rulelang.lower.hooks import Hooks
from rulelang.lower.steps import is_none, plus_one, store, tell, when
from rulelang.runtime import layout as at
from rulelang.runtime.types import BOOL, INT, PLAYER, list_of, optional
from rulelang.syntax import ast
from rulelang.variants.parts import keyword

#: The routines that run a whole game, and all of it but the setup.
MAIN, PLAY = "main", "play"

_ACTIVE = load(at.ACTIVE, PLAYER)
_NEXT = load(at.NEXT, optional(PLAYER))
_SKIP_TO = load(at.SKIP_TO, optional(INT))


def routine_key(node: ast.Procedure | ast.Phase | ast.Flow) -> str:
    return node.stage.value if isinstance(node, ast.Flow) else f"{keyword(node)} {node.name.text}"


class Flow:
    def __init__(
        self,
        lower: Expressions,
        program: ir.Program,
        hooks: Hooks,
        lines: Callable[[typed.Block, list[Stmt]], list[Stmt]],
        *,
        may_skip: bool,
    ) -> None:
        """With `may_skip`, a scenario can start in any phase by setting the SKIP_TO slot."""
        self.lower = lower
        self.model = lower.model
        self.routines = program.routines
        self.hooks = hooks
        self._lines = lines
        self.may_skip = may_skip
        self.turn_phases: tuple[int, ...] = ()
        if turn := self.model.rules.flow(ast.Stage.TURN):
            self.turn_phases = self._phases_in(turn)

    def lower_all(self) -> None:
        model, rules = self.model, self.model.rules
        for routine in model.routines:
            self.lower.problems.attempt(routine.node.span, self.routine, routine)
        span = rules.header.span
        turn, round_ = rules.flow(ast.Stage.TURN), rules.flow(ast.Stage.ROUND)
        play: list[Stmt] = []
        if round_:
            one = [ir.Run(round_.span, routine_key(round_), (_ACTIVE,))]
            play = [ir.While(round_.span, TRUE, [*one, *seats.end_sitting_out(self.lower, span)])]
        elif turn and model.turns:
            play = self.take_turns(model.turns, turn.span)
        self.routines[PLAY] = ir.Routine([], play, span)
        self.routines[MAIN] = main = ir.Routine([], [ir.Run(span, PLAY)], span)
        if setup := rules.flow(ast.Stage.SETUP):
            main.body.insert(0, ir.Run(span, routine_key(setup), (_ACTIVE,)))

    def routine(self, routine: typed.Routine) -> str:
        node, span = routine.node, routine.node.span
        parameters = self.lower.declare_all(routine.parameters)
        recalls = [each for each in routine.moments.before if isinstance(each, typed.Recall)]
        steps = self.hooks.fire(recalls)
        before = self.hooks.fire(routine.moments.before[len(recalls) :])
        after = self.hooks.fire(routine.moments.after)
        if isinstance(node, ast.Flow) and node.stage is ast.Stage.ROUND:
            closing = seats.answer_resignations(self.lower, self.hooks, span)
            after = closing + seats.count_round(self.lower, span) + after
        if isinstance(node, ast.Phase):
            index = const(self.model.phases.index(node.name.text))
            if self.may_skip:
                has_arrived = binary(op.EQ, BOOL, _SKIP_TO, index)
                steps += when(span, has_arrived, [store(span, at.SKIP_TO, NOTHING)])
            steps.append(store(span, at.PHASE, index))
        is_setup = isinstance(node, ast.Flow) and node.stage is ast.Stage.SETUP
        if self.may_skip and not is_setup and not isinstance(node, ast.Procedure):
            steps += self._skipping(span, before, routine.body, after)
        else:
            steps += before + self._lines(routine.body, after)
        self.routines[routine_key(node)] = ir.Routine(parameters, steps + after, span)
        return routine_key(node)

    def _skipping(
        self, span: Span, before: list[Stmt], lines: typed.Block, after: list[Stmt]
    ) -> list[Stmt]:
        """A block's lines, each passed over while a scenario's first phase lies after it."""
        within = [self._phases_in(line.node) for line in lines]
        steps = self._unless_skipping(span, sum(within, ()), before)
        for index, line in enumerate(lines):
            lowered = self._lines((line,), after)
            later = tuple(p for p in sum(within[index + 1 :], ()) if p not in within[index])
            binds = isinstance(line.statement, typed.Let | typed.Chooses) or (
                isinstance(line.statement, typed.Draw | typed.Look) and line.statement.named
            )
            steps = steps + (
                lowered if binds else self._unless_skipping(line.node.span, later, lowered)
            )
        return steps

    def _phases_in(self, node: ast.Node) -> tuple[int, ...]:
        phases: tuple[int, ...] = ()
        for line in (node, *lines_in(node)) if self.may_skip else ():
            if isinstance(line, ast.Phase):
                phases += (self.model.phases.index(line.name.text),)
            elif isinstance(line, ast.TakeTurns):
                phases += self.turn_phases
        return phases

    def _unless_skipping(
        self, span: Span, phases: tuple[int, ...], steps: list[Stmt]
    ) -> list[Stmt]:
        return when(span, negated(_is_skipping_to(phases)), steps)

    def take_turns(self, line: typed.TakeTurns, span: Span) -> list[Stmt]:
        lower = self.lower
        test = negated(lower.value(line.until)) if line.until else TRUE
        following = seats.after(lower, typed.Engine(PLAYER, typed.EngineName.ACTIVE))
        named = typed.Engine(optional(PLAYER), typed.EngineName.NEXT_PLAYER)
        chosen = seats.first_from(lower, present(named))
        by_choice = [store(span, at.ACTIVE, chosen), store(span, at.NEXT, NOTHING)]
        opening = when(span, is_none(_NEXT), [store(span, at.ACTIVE, following)], by_choice)
        opening += [ir.Sweep(span)] if lower.layout.group_lists else []
        opening.append(tell(span, "turn", _ACTIVE, "'s turn"))
        seat = lower.declare(line.me)
        one = [
            *self._unless_skipping(span, self.turn_phases, opening),
            ir.Assign(span, seat, _ACTIVE),
            *self.hooks.fire(recalling(line.after)),
            ir.Run(span, ast.Stage.TURN.value, (read(seat),), is_turn=True),
            store(span, at.TURNS, plus_one(load(at.TURNS, INT))),
        ]
        after = seats.answer_resignations(lower, self.hooks, span) + self.hooks.fire(line.after)
        one += seats.closing_turn(lower, read(seat), after, span)
        if line is not self.model.turns:
            test = any_of(_is_skipping_to(self.turn_phases), test)
        return [ir.While(span, test, one)]


def _is_skipping_to(phases: tuple[int, ...]) -> Expr:
    return binary(op.CONTAINS, BOOL, _SKIP_TO, const(phases, list_of(INT))) if phases else FALSE
