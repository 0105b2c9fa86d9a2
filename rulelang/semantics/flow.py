"""The course of a game: setup, rounds, turns, phases and procedures."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulelang.errors import Span
from rulelang.runtime import layout as at
from rulelang.runtime.types import BOOL, INT, PLAYER, list_of, optional
from rulelang.semantics.body import Body, assign, store, tell, when
from rulelang.semantics.fold import NOTHING, TRUE, const, load, make, negated, read
from rulelang.semantics.ir import Expr, Local, Routine, Stmt
from rulelang.semantics.scope import Scope
from rulelang.syntax.nodes import Node

if TYPE_CHECKING:
    from rulelang.semantics.lower import Lowering

_ACTIVE = load(at.ACTIVE, PLAYER)
_SKIP_TO = load(at.SKIP_TO, optional(INT))


class Flow:
    def __init__(self, lowering: Lowering, may_skip: bool) -> None:
        """With `may_skip`, a scenario can start in any phase by setting the SKIP_TO slot."""
        self.lowering = lowering
        self.world = lowering.world
        self.routines = lowering.program.routines
        self.may_skip = may_skip
        self.phases = self.world.layout.phases
        self.phases += [phase.name for phase in self.world.nodes.get("phase", ())]
        turn = self.world.rules.one("turn")
        self.turn_phases = self._phases_in(turn, ()) if turn else ()

    def lower_all(self) -> None:
        world, rules = self.world, self.world.rules
        span = rules.header.span
        if not rules.one("turn") and not rules.one("round"):
            raise rules.header.fault("the game needs a 'turn:' block that says what a player does")
        if not rules.all("ending"):
            raise rules.header.fault("the game needs an 'ending' that says when it is over")
        phases = world.nodes.get("phase", [])
        for phase in phases:
            if (twin := phases[self.phases.index(phase.name)]) is not phase:
                raise phase.items[0].fault(f"there is already a phase called '{phase.name}'", twin)
        for node in rules.all("setup", "round", "turn", "procedure"):
            world.attempt(self._routine, node)
        if (round_ := rules.one("round")) is not None:
            one = [Stmt("call", round_.span, (_ACTIVE,), value="round")]
            play = [Stmt("while", round_.span, (TRUE,), (one,))]
        else:
            play = self._turns(TRUE, rules.parts["turn", "turn"].span)
        self.routines["play"] = Routine([], play, span)
        setup = [Stmt("call", span, (_ACTIVE,), value="setup")] * bool(rules.one("setup"))
        self.routines["main"] = Routine([], [*setup, Stmt("call", span, value="play")], span)
        self.lowering.program.entries[""] = "main"

    def _routine(self, node: Node) -> None:
        hooks, span = self.lowering.hooks, node.span
        is_named = node.kind in ("procedure", "phase")
        name, kind = (node.name, node.kind) if is_named else (node.kind, "flow")
        parameters = [Local("me", PLAYER)]
        if node.kind == "procedure":
            parameters += self.world.expressions.parameters(node.items[1])
        scope = Scope.of(parameters)
        steps = hooks.at("before", kind, name, scope, span)
        after = [] if node.kind == "turn" else hooks.at("after", kind, name, scope, span)
        body = Body(node.kind, scope.inner(), after, name if node.kind in ("phase", "turn") else "")
        if node.kind == "phase":
            index = const(self.phases.index(name))
            steps.insert(0, store(at.PHASE, index, span))
            if self.may_skip:
                arrived = make("eq", BOOL, _SKIP_TO, index)
                steps = when(arrived, [store(at.SKIP_TO, NOTHING, span)], span) + steps
        if node.kind in ("phase", "round", "turn"):
            steps = self._skipping(node, steps, body)
        else:
            steps += self.lowering.statements.lines(node.lines, body)
        self.routines[f"{kind} {name}" if is_named else name] = Routine(
            parameters, steps + after, span
        )

    def _skipping(self, node: Node, opening: list[Stmt], body: Body) -> list[Stmt]:
        """A block's lines, each passed over while a scenario's first phase lies after it."""
        lines = node.lines
        within = [self._phases_in(line, self.turn_phases) for line in lines]
        steps = self._unless_skipping(sum(within, ()), opening, node.span)
        if node.kind == "phase":
            steps = opening[: 1 + self.may_skip] + self._unless_skipping(
                sum(within, ()), opening[1 + self.may_skip :], node.span
            )
        for index, line in enumerate(lines):
            if line.kind == "phase" and node.kind != "phase":
                if line.items[1] is not None:
                    raise line.items[1].fault(
                        "a position is given only when a variant adds a phase"
                    )
                self._routine(line)
                lowered = [
                    Stmt("call", line.span, (body.scope.names["me"],), value=f"phase {line.name}")
                ]
            else:
                lowered = self.lowering.statements.lines([line], body)
            later = tuple(p for p in sum(within[index + 1 :], ()) if p not in within[index])
            binds = line.kind in ("let", "chooses", "may_choose")
            steps += lowered if binds else self._unless_skipping(later, lowered, line.span)
        return steps

    def _phases_in(self, node: Node, turn_phases: tuple[int, ...]) -> tuple[int, ...]:
        phases: tuple[int, ...] = ()
        for inner in node.walk() if self.may_skip else ():
            if inner.kind == "phase":
                phases += (self.phases.index(inner.name),)
            elif inner.kind == "take_turns":
                phases += turn_phases
        return phases

    def _is_skipping_to(self, phases: tuple[int, ...]) -> Expr:
        if not phases:
            return negated(TRUE)
        return make("contains", BOOL, _SKIP_TO, const(phases, list_of(INT)))

    def _unless_skipping(
        self, phases: tuple[int, ...], steps: list[Stmt], span: Span
    ) -> list[Stmt]:
        return when(negated(self._is_skipping_to(phases)), steps, span)

    def take_turns(self, line: Node, body: Body) -> list[Stmt]:
        if not self.world.rules.one("turn") or not self.world.rules.one("round"):
            raise line.fault("'take turns' is for a game with both a 'round:' and a 'turn:'")
        until = line.items[0]
        test = negated(self.world.expressions.test(until, body.scope.inner())) if until else TRUE
        return self._turns(test, line.span)

    def _turns(self, test: Expr, span: Span) -> list[Stmt]:
        world = self.world
        seat, chosen = Local("me", PLAYER), load(at.NEXT, PLAYER)
        following = world.expressions.builtins.round_the_table("left_of", _ACTIVE)
        if world.in_play.op != "const":
            # The chosen player may be out, and then the turn passes on from them.
            chosen = make("left_of", PLAYER, world.in_play, make("sub", INT, chosen, const(1)))
        is_unset = make("eq", BOOL, load(at.NEXT, PLAYER), NOTHING)
        by_choice = [store(at.ACTIVE, chosen, span), store(at.NEXT, NOTHING, span)]
        opening = [
            *when(is_unset, [store(at.ACTIVE, following, span)], span, by_choice),
            *[Stmt("sweep", span)] * bool(world.layout.group_lists),
            tell("turn", span, _ACTIVE, "'s turn"),
        ]
        one = [
            *self._unless_skipping(self.turn_phases, opening, span),
            assign(seat, _ACTIVE, span),
            Stmt("turn", span, (read(seat),), value="turn"),
            store(at.TURNS, make("add", INT, load(at.TURNS, INT), const(1)), span),
            *self.lowering.hooks.at("after", "flow", "turn", Scope.of([seat]), span),
        ]
        test = make("or", BOOL, self._is_skipping_to(self.turn_phases), test)
        return [Stmt("while", span, (TRUE if not self.world.rules.one("round") else test,), (one,))]

    def end_turn(self, line: Node, body: Body) -> list[Stmt]:
        if not self.world.rules.one("turn") or body.kind in ("setup", "round"):
            raise line.fault("there is no turn to end here")
        return [Stmt("end_turn", line.span)]
