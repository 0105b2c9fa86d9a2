"""Invariants and scenarios."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulelang.errors import Span, suggestion
from rulelang.runtime import layout as at
from rulelang.runtime.machine import Claim
from rulelang.runtime.types import PLAYER
from rulelang.semantics.body import Body, store, when
from rulelang.semantics.fold import NOTHING, const, read
from rulelang.semantics.ir import Expr, Local, Routine, Stmt
from rulelang.semantics.scope import Scope
from rulelang.syntax.nodes import Node, children

if TYPE_CHECKING:
    from rulelang.semantics.lower import Lowering

_OPERATORS = "eq ne lt le gt ge in not_in is is_not not or and brackets".split()
_LITERALS = "INT TEXT true false none list neg".split()


class Claims:
    def __init__(self, lowering: Lowering) -> None:
        self.lowering = lowering
        self.world = lowering.world
        self.check = lowering.world.expressions
        self.standing = [node for node in self.world.rules.all("invariant") if not node.items[1]]

    def at_rest(self, span: Span) -> list[Stmt]:
        """Check the invariants that hold whenever the game waits for a player, or ends."""
        return [Stmt("call", span, value="invariants")] * bool(self.standing)

    def lower_all(self, scenarios: tuple[str, ...]) -> None:
        world = self.world
        checks: list[Stmt] = []
        for node in self.standing:
            checks += world.attempt(self.invariant, node, Scope()) or ()
        if self.standing:
            self.lowering.program.routines["invariants"] = Routine(
                [], checks, self.standing[0].span
            )
        for name in scenarios:
            world.attempt(self._scenario, world.rules.parts["scenario", name])

    def invariant(self, node: Node, scope: Scope) -> list[Stmt]:
        tests = [line.items[0] for line in node.lines if line.items[0].kind != "TEXT"]
        if not tests:
            raise node.items[0].fault("this invariant says nothing that can be tested")
        name = f"invariant '{node.name}'"
        return [step for test in tests for step in self._holds(test, scope, name, [])]

    def _holds(self, node: Node, scope: Scope, name: str, loops: list[Local]) -> list[Stmt]:
        """Take a claim apart, so that a failure can show the very values that break it."""
        check = self.check
        if node.kind == "brackets":
            return self._holds(node.items[0], scope, name, loops)
        if node.kind == "and":
            return [step for part in node.items for step in self._holds(part, scope, name, loops)]
        arguments = children(node.items[1]) if node.kind == "apply" and node.name == "all" else []
        if len(arguments) == 1 and arguments[0].kind == "mapped" and "all" not in self.world.names:
            claim, binders = arguments[0].items
            return self._for_each(claim, children(binders), scope, name, loops)
        test = check.test(node, scope)
        watches = {local.name: read(local) for local in loops}
        self._watch(node, scope, watches)
        seen = Claim(name, node.span, tuple((words, e.type) for words, e in watches.items()))
        return [Stmt("check", node.span, (test, *watches.values()), value=seen)]

    def _for_each(
        self, claim: Node, binders: list[Node], scope: Scope, name: str, loops: list[Local]
    ) -> list[Stmt]:
        if not binders:
            return self._holds(claim, scope, name, loops)
        local, source, test = self.check.binder(binders[0], scope)
        inner = self._for_each(claim, binders[1:], scope.inner(local), name, [*loops, local])
        items = self.check.as_list(source, binders[0])
        return [Stmt("for", claim.span, (items,), (when(test, inner, claim.span),), local)]

    def _watch(self, node: Node, scope: Scope, watches: dict[str, Expr]) -> None:
        """Add the operands of a failed test. Those after an `and` may not be safe to work out."""
        if node.kind in _OPERATORS:
            for part in node.items[: 1 if node.kind in ("and", "is", "is_not") else 2]:
                self._watch(part, scope, watches)
        elif node.kind not in _LITERALS and not self._is_a_word(node, scope):
            value = self.check.value(node, scope)
            if value.type.kind == "zone":
                value = self.check.as_list(value, node)
            if value.type.kind != "bool" and (
                value.op != "const" or node.text in self.world.options
            ):
                watches.setdefault(node.span.words, value)

    def _is_a_word(self, node: Node, scope: Scope) -> bool:
        return any(node.text in words for words in self.world.layout.words.values())

    def _scenario(self, node: Node) -> None:
        program, span = self.lowering.program, node.span
        scope = Scope()
        scope.stock = {}
        givens = [part for line in node.lines if line.kind == "given" for part in line.items]
        starts = [line for line in node.lines if line.kind in ("start_in", "start_with")]
        if starts[1:]:
            raise starts[1].fault("a scenario has one 'start'", starts[0])
        steps: list[Stmt] = []
        if starts and starts[0].kind == "start_in":
            steps += [store(at.NEXT, NOTHING, span)]
        steps += self.lowering.statements.lines(givens, Body("scenario", scope))
        for start in starts:
            steps += self._start(start)
        steps.append(Stmt("call", span, value="play" if givens or starts else "main"))
        key = program.entries[node.name] = f"scenario {node.name}"
        program.routines[key] = Routine([], steps, span)
        for line in node.lines:
            if line.kind == "then":
                checks = self.world.attempt(self._holds, line.items[0], Scope(), "this 'then'", [])
                key = program.probes[line.span] = f"probe {len(program.probes)}"
                program.routines[key] = Routine([], checks or [], line.span)

    def _start(self, line: Node) -> list[Stmt]:
        who, span = line.items[0], line.span
        seat = self.check.typed(who, PLAYER, Scope()) if who else const(0, PLAYER)
        if line.kind == "start_with":
            return [store(at.NEXT, seat, span)]
        phase, phases = line.items[1], self.world.layout.phases
        if phase.text not in phases:
            raise phase.fault(
                f"there is no phase called '{phase.text}'{suggestion(phase.text, phases)}"
            )
        index = phases.index(phase.text)
        steps = [store(at.ACTIVE, seat, span), store(at.SKIP_TO, const(index), span)]
        is_in_turn = index in self.lowering.flow.turn_phases
        return steps if is_in_turn else [*steps, store(at.NEXT, seat, span)]
