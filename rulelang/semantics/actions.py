"""Decisions, and the actions and reactions that they offer."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulelang.errors import Span, suggestion
from rulelang.runtime import layout as at
from rulelang.runtime.actions import CHANCE, ActionKind, DecisionKind
from rulelang.runtime.machine import Point
from rulelang.runtime.types import BOOL, INT, PLAYER, TEXT
from rulelang.semantics.body import Body, store
from rulelang.semantics.choices import choice_of, parameter_of
from rulelang.semantics.fold import FALSE, TRUE, bind, const, make, read
from rulelang.semantics.ir import ActionRule, Choice, Decision, Expr, Guard, Local, Stmt
from rulelang.semantics.parts import GUARDS, line_name
from rulelang.semantics.scope import Scope
from rulelang.syntax.nodes import Node, children

if TYPE_CHECKING:
    from rulelang.semantics.lower import Lowering

DECLINE = "decline"


class Actions:
    def __init__(self, lowering: Lowering) -> None:
        self.lowering = lowering
        self.world = world = lowering.world
        self.check = world.expressions
        #: The decisions with names: declared ones, threats, phases, and the turn itself.
        self.declared = {node.name: node for node in world.nodes.get("phase", ())}
        self.declared.update({"turn": turn} if (turn := world.rules.one("turn")) else {})
        self.offers: dict[str, list[Node]] = {}
        #: The actions that some `until` waits for.
        self.closing = {name.text for node in world.nodes.get("until", ()) for name in node.items}

    def lower_all(self) -> None:
        world = self.world
        for node in world.rules.all("decision", "threat"):
            world.attempt(self._declare, node)
        for node in world.rules.all("action", "reaction"):
            world.attempt(self._offer, node)
        for name, node in self.declared.items():
            if name in self.offers or node.kind == "threat":
                world.attempt(self._decision, node, name)

    def _declare(self, node: Node) -> None:
        if node.name in self.declared:
            message = f"there is already a phase or decision called '{node.name}'"
            raise node.items[0].fault(message, self.declared[node.name])
        self.declared[node.name] = node

    def _offer(self, action: Node) -> None:
        is_reaction = action.kind == "reaction"
        if action.name == CHANCE or (is_reaction and action.name == DECLINE):
            raise action.items[0].fault(f"the engine has its own '{action.name}'; rename this")
        if action.items[2] is None and (is_reaction or "turn" not in self.declared):
            example = "to some_threat" if is_reaction else "in some_phase"
            raise action.items[0].fault(f"say when this may be done, like '{example}'")
        places: list[Node | None] = [*children(action.items[2])]
        for place in places or [None]:
            name = place.text if place else "turn"
            known = [
                n for n, node in self.declared.items() if (node.kind == "threat") == is_reaction
            ]
            if name not in known:
                what = "threat" if is_reaction else "phase or decision"
                raise (place or action).fault(
                    f"there is no {what} called '{name}'{suggestion(name, known)}"
                )
            if action not in self.offers.setdefault(name, []):
                self.offers[name].append(action)

    def parameters(self, name: str) -> list[Local]:
        """The parameters that a decision declares."""
        node = self.declared[name]
        return self.check.parameters(node.items[1]) if node.kind in ("decision", "threat") else []

    def _decision(self, node: Node, name: str) -> None:
        parameters = [Local("me", PLAYER), *self.parameters(name)]
        rules = []
        if node.kind == "threat":
            parameters += [
                Local("attacker", PLAYER),
                Local("defender", PLAYER),
                Local("answers", INT),
            ]
            rules.append(
                self.plain_rule(ActionKind(DECLINE, (), node.span), [], [], name, parameters)
            )
        for action in self.offers.get(name, ()):
            rules += filter(None, [self.world.attempt(self._action, action, name, parameters)])
        self.add(name, name, parameters, rules, node.span, node.note)

    def add(
        self,
        key: str,
        name: str,
        parameters: list[Local],
        rules: list[ActionRule],
        span: Span,
        note: str = "",
        shown: int | None = None,
    ) -> None:
        """Declare a decision. Views show the first `shown` of its arguments, or else all."""
        public = parameters[1:][:shown]
        context = tuple((local.name * (local in public), local.type) for local in parameters[1:])
        kind = DecisionKind(name, context, tuple(rule.kind for rule in rules), span, note)
        self.lowering.program.decisions[key] = Decision(kind, parameters, rules)

    def plain_rule(
        self,
        kind: ActionKind,
        guards: list[Guard],
        choices: list[Choice],
        decision: str,
        parameters: list[Local],
    ) -> ActionRule:
        """An action of the engine's own, which hands back its choice if it has one."""
        scope = Scope.of([*parameters, *(choice.local for choice in choices)])
        before, after = self._hooks(kind.name, decision, scope, kind.span)
        result = [store(at.RESULT, read(choice.local), kind.span) for choice in choices]
        return ActionRule(kind, guards, choices, [*before, *after, *result])

    def _hooks(self, name: str, decision: str, scope: Scope, span: Span) -> list[list[Stmt]]:
        hooks = self.lowering.hooks
        return [
            hooks.at(f"{moment}", "action", name, scope, span)
            + hooks.at(f"{moment}_each", "decision", decision, scope, span)
            for moment in ("before", "after")
        ]

    def _action(self, node: Node, decision: str, parameters: list[Local]) -> ActionRule:
        world, span = self.world, node.span
        scope = Scope.of(parameters)
        choices: list[Choice] = []
        for binder in children(node.items[1]):
            if binder.name in scope.names:
                raise binder.items[0].fault(f"the name '{binder.name}' is already taken")
            choices.append(choice_of(self.check, binder, scope))
            scope = scope.inner(choices[-1].local)
        before, after = self._hooks(node.name, decision, scope, span)
        lines = node.lines
        cut = max((i + 1 for i, line in enumerate(lines) if line.kind in GUARDS), default=0)
        early = self._place_guards(lines[:cut], scope, choices)

        body = Body(node.kind, scope.inner(), after)
        if node.name in self.closing and node.kind == "action":
            body.epilogue = [*after, store(at.RESULT, const(node.name, TEXT), span)]
        statements = self.lowering.statements
        effect = [Stmt("mark", span, value=Point("action", span, node.name))] * world.coverage
        spent: list[Stmt] = []
        for line in lines[:cut]:
            if line.kind == "let":
                effect += statements.lines([line], body)
            elif line.kind == "spend":
                amount, fund = self._spending(line, body.scope)
                spent += statements.write(line.items[1], make("sub", INT, fund, amount), body.scope)
        effect += spent + statements.lines(lines[cut:], body)
        taken = tuple(parameter_of(world, choice) for choice in choices)
        kind = ActionKind(node.name, taken, span, node.note)
        return ActionRule(kind, early, choices, [*before, *effect, *body.epilogue])

    def _spending(self, line: Node, scope: Scope) -> tuple[Expr, Expr]:
        amount, fund = (self.check.typed(item, INT, scope.inner()) for item in line.items)
        return amount, fund

    def _place_guards(self, lines: list[Node], scope: Scope, choices: list[Choice]) -> list[Guard]:
        """Give each guard to the last parameter that it needs. Return those that need none."""
        scope = scope.inner()
        early: list[Guard] = []
        lets: list[tuple[Local, Expr]] = []
        for line in lines:
            if line.kind == "let":
                lets.append(self.check.formulas.let(line, scope))
                scope = scope.inner(lets[-1][0])
                continue
            if line.kind == "require":
                test, span = self.check.test(line.items[1], scope), line.items[1].span
            elif line.kind == "spend":
                test, span = make("le", BOOL, *self._spending(line, scope)), line.span
            else:
                raise line.fault("an action's 'require' and 'spend' lines come before this")
            for local, value in reversed(lets):
                test = bind(local, value, test)
            name = line_name(line) or ""
            name = f"enough {name}" if line.kind == "spend" else name
            if test.op == "const" and test.value:
                continue
            if self.world.coverage and test.op != "const":
                met = Expr("mark", BOOL, (TRUE,), Point("met", line.span, name))
                unmet = Expr("mark", BOOL, (FALSE,), Point("unmet", line.span, name))
                test = make("if", BOOL, test, met, unmet)
            needed = [choice for choice in choices if choice.local in test.free]
            (needed[-1].guards if needed else early).append(Guard(name, test, span))
        return early
