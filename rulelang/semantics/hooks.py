"""Triggers, endings and invariants: rules that run before or after something else."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rulelang.errors import Span, suggestion
from rulelang.runtime.machine import Point
from rulelang.runtime.types import BOOL, INT, PLAYER, list_of
from rulelang.semantics.actions import DECLINE
from rulelang.semantics.body import Body, assign, when
from rulelang.semantics.fold import TRUE, const, make, read
from rulelang.semantics.ir import Expr, Local, Routine, Stmt
from rulelang.semantics.payments import PAY, STOP_PAYING
from rulelang.semantics.scope import Scope
from rulelang.syntax.nodes import Node, children

if TYPE_CHECKING:
    from rulelang.semantics.lower import Lowering


class Hooks:
    def __init__(self, lowering: Lowering) -> None:
        self.lowering = lowering
        self.world = lowering.world
        self.check = lowering.world.expressions
        self._by_moment: dict[tuple[str, str, str], list[Node]] = {}
        self._routines: dict[Any, str] = {}

    def register(self) -> None:
        rules, nodes = self.world.rules, self.world.nodes
        things: dict[str, set[str]] = {}
        named = [*rules.all("procedure", "action", "reaction", "payment"), *nodes.get("phase", ())]
        for node in named:
            things.setdefault(node.name, set()).add(node.kind.removeprefix("re"))
        for kind in ("setup", "round", "turn"):
            if rules.one(kind):
                things.setdefault(kind, set()).add("flow")
        choices = [node.items[1:3] for k in ("chooses", "may_choose") for node in nodes.get(k, ())]
        verbs = [verb.text if verb else binder.name for binder, verb in choices]
        for name in (
            *verbs,
            *[PAY, STOP_PAYING] * ("payment" in nodes),
            *[DECLINE] * ("threat" in nodes),
        ):
            things.setdefault(name, {"action"})
        decisions = [*rules.all("decision", "threat", "payment"), *nodes.get("phase", ())]
        asked = {name: {"decision"} for name in ("turn", *(node.name for node in decisions))}
        # Invariants go before endings, which would otherwise stop the game unchecked.
        for node in (*rules.all("trigger"), *rules.all("invariant"), *rules.all("ending")):
            self.world.attempt(self._register, node, things, asked)

    def _register(
        self, node: Node, things: dict[str, set[str]], asked: dict[str, set[str]]
    ) -> None:
        if node.items[1] is None:
            if node.kind == "trigger":
                raise node.items[0].fault("say when it runs, like 'after turn'")
            if any(clause.kind == "when" for clause in node.lines):
                if "turn" not in things:
                    raise node.items[0].fault("say when to test this ending, like 'after round'")
                self._by_moment.setdefault(("after", "flow", "turn"), []).append(node)
        for moment in children(node.items[1]):
            name, is_each = moment.name, moment.kind.endswith("_each")
            known = asked if is_each else things
            if name not in known:
                what = "phase or decision" if is_each else "action, phase, procedure or payment"
                hint = f"; write 'each {name}'" if name in asked else suggestion(name, known)
                raise moment.items[0].fault(f"there is no {what} called '{name}'{hint}")
            if len(known[name]) > 1:
                kinds = " and ".join(sorted(known[name]))
                raise moment.items[0].fault(f"'{name}' names both the {kinds}; rename one of them")
            self._by_moment.setdefault((moment.kind, *known[name], name), []).append(node)  # type: ignore[arg-type]

    def at(self, moment: str, kind: str, name: str, scope: Scope, span: Span) -> list[Stmt]:
        """The calls to make at one moment. Each sees the names in `scope`."""
        nodes = self._by_moment.get((moment, kind, name), ())
        return [self._call(node, scope, is_forced=False) for node in nodes]

    def end_by(self, line: Node, body: Body) -> list[Stmt]:
        if (ending := self.world.rules.parts.get(("ending", line.name))) is None:
            hint = suggestion(line.name, [node.name for node in self.world.rules.all("ending")])
            raise line.items[0].fault(f"there is no ending called '{line.name}'{hint}")
        return [self._call(ending, body.scope, is_forced=True)]

    def _call(self, node: Node, scope: Scope, is_forced: bool) -> Stmt:
        used = {word.text for word in node.items[-1].walk() if word.kind == "NAME"}
        used |= {name for n in node.walk() if n.kind == "say" for name in scope.names}
        given = {"me": self.check.names.me(scope)}
        given.update({name: value for name, value in scope.names.items() if name in used})
        signature = (node, is_forced, *((name, value.type) for name, value in given.items()))
        if signature not in self._routines:
            key = self._routines[signature] = f"{node.kind} {node.name} {len(self._routines)}"
            parameters = [Local(name, value.type) for name, value in given.items()]
            body = self.world.attempt(self._body, node, Scope.of(parameters), is_forced)
            self.lowering.program.routines[key] = Routine(parameters, body or [], node.span)
        return Stmt("call", node.span, tuple(given.values()), value=self._routines[signature])

    def _body(self, node: Node, scope: Scope, is_forced: bool) -> list[Stmt]:
        if node.kind == "trigger":
            return self.lowering.statements.lines(node.lines, Body("trigger", scope))
        if node.kind == "invariant":
            return self.lowering.claims.invariant(node, scope)
        clauses = {clause.kind: clause.items[0] for clause in node.lines}
        if len(clauses) != len(node.lines):
            raise node.items[0].fault("an ending has at most one 'when', 'winners' and 'scores'")
        test = self.check.test(clauses["when"], scope) if "when" in clauses else TRUE
        span = node.span
        finish = [Stmt("mark", span, value=Point("line", span, node.name))] * self.world.coverage
        finish += self._result(node, clauses, scope)
        finish += [*self.lowering.claims.at_rest(span), Stmt("finish", span)]
        return when(TRUE if is_forced else test, finish, clauses.get("when", node).span)

    def _result(self, node: Node, clauses: dict[str, Node], scope: Scope) -> list[Stmt]:
        """Without scores, a winner scores 1. Without winners, the highest scores win."""
        check, seats = self.check, self.world.seats
        winners, scores = Local("", seats.type), Local("", list_of(INT))
        steps = []
        if "scores" in clauses:
            given = check.typed(clauses["scores"], scores.type, scope)
            steps.append(assign(scores, given, clauses["scores"].span))
        won: Expr = const((), seats.type)
        if "winners" in clauses:
            won = check.value(clauses["winners"], scope)
            if won.type.kind == "player":
                won = make("list", seats.type, check.converted(won, PLAYER, node, scope))
            won = check.converted(won, seats.type, clauses["winners"], scope)
        if "winners" in clauses or "scores" not in clauses:
            steps.append(assign(winners, won, clauses.get("winners", node).span))
        if "scores" not in clauses:
            seat = Local("", PLAYER)
            point = make(
                "if", INT, make("contains", BOOL, read(seat), read(winners)), const(1), const(0)
            )
            steps.append(
                assign(scores, make("map", scores.type, seats, TRUE, point, value=seat), node.span)
            )
        by_score = "scores" in clauses and "winners" not in clauses
        who = const(None, seats.type) if by_score else read(winners)
        span = clauses.get("scores", node).span
        return [*steps, Stmt("result", span, (who, read(scores)), value=node.name)]
