"""Which decisions there are and what they offer, and the lines that ask a player."""

from __future__ import annotations

import attrs

from rulelang.check import typed
from rulelang.check.blind_picks import warn_if_blind
from rulelang.check.checker import Checker
from rulelang.check.hooks import Hooks
from rulelang.check.model import DECLINE
from rulelang.check.scope import Scope
from rulelang.check.typed import INVALID, Binder, Choice, Expr, Local
from rulelang.errors import suggestion
from rulelang.runtime import types
from rulelang.runtime.actions import CHANCE
from rulelang.runtime.types import PLAYER, Kind
from rulelang.syntax import ast

Asked = ast.Decision | ast.Threat | ast.Phase | ast.Flow
Offer = ast.Action | ast.Reaction


class Questions:
    def __init__(self, check: Checker, hooks: Hooks) -> None:
        self.check = check
        self.hooks = hooks
        #: The decisions with names: declared ones, threats, phases, and the turn itself.
        self.declared: dict[str, Asked] = {}
        self.offers: dict[str, list[Offer]] = {}

    def declare(self) -> None:
        check, rules = self.check, self.check.model.rules
        self.declared = {s.name.text: s for s in check.symbols.lines if isinstance(s, ast.Phase)}
        if turn := rules.flow(ast.Stage.TURN):
            self.declared["turn"] = turn
        for node in rules.parts.values():
            if isinstance(node, ast.Decision | ast.Threat):
                other = self.declared.setdefault(node.name.text, node)
                if other is not node:
                    message = f"there is already a phase or decision called '{node.name.text}'"
                    check.problems.report(node.name.fault(message, other))
        for node in rules.parts.values():
            if isinstance(node, Offer) and not check.problems.attempt(node.span, self._offer, node):
                check.problems.unread |= {node.name.text}

    def _offer(self, action: Offer) -> bool:
        name, is_reaction = action.name.text, isinstance(action, ast.Reaction)
        if name == CHANCE or (is_reaction and name == DECLINE):
            raise action.name.fault(f"the engine has its own '{name}'; rename this")
        if not action.decisions and (is_reaction or "turn" not in self.declared):
            example = "to some_threat" if is_reaction else "in some_phase"
            message = f"say when this may be done, like '{example}'"
            raise self.check.problems.lacking(action.name, message)
        for place in action.decisions or [ast.Name(action.span, "turn")]:
            self._find(place, is_reaction, "threat" if is_reaction else "phase or decision")
            if action not in self.offers.setdefault(place.text, []):
                self.offers[place.text].append(action)
        return True

    def _find(self, name: ast.Name, is_threat: bool, what: str) -> Asked:
        known = {n: d for n, d in self.declared.items() if isinstance(d, ast.Threat) == is_threat}
        if name.text not in known:
            message = f"there is no {what} called '{name.text}'" + suggestion(name.text, known)
            raise self.check.problems.missing(name, message)
        self.check.symbols.refer(name, known[name.text])
        return known[name.text]

    def parameters(self, node: Asked) -> tuple[Local, ...]:
        return (
            () if isinstance(node, ast.Phase | ast.Flow) else self.check.parameters(node.parameters)
        )

    def arguments(self, call: ast.Call, scope: Scope, *, is_threat: bool) -> tuple[Expr, ...]:
        node = self._find(call.name, is_threat, "threat" if is_threat else "decision")
        return self.check.arguments(self.parameters(node), call.arguments, call, scope)

    def acts(self, line: ast.Acts, scope: Scope, current: str) -> typed.Acts:
        """`current` is the decision that a bare `acts` asks for, if there is one."""
        problems, call = self.check.problems, line.decision
        who = self.check.typed(line.who, PLAYER, scope)
        arguments = self.arguments(call, scope, is_threat=False) if call else ()
        name = call.name.text if call else current
        if not name:
            raise line.fault("outside a phase, say which decision: 'acts in ...'")
        offered = {action.name.text: action for action in self.offers.get(name, ())}
        if not offered:
            where = "with no 'in'" if name == "turn" else f"with 'in {name}'"
            raise problems.lacking(line, f"no action can be taken here; declare one {where}")
        for last in line.until:
            if last.text not in offered:
                hint = suggestion(last.text, offered)
                raise problems.missing(last, f"'{name}' has no action called '{last.text}'" + hint)
            self.check.symbols.refer(last, offered[last.text])
        return typed.Acts(name, who, arguments, tuple(last.text for last in line.until))

    def parameter(self, node: ast.Binder, scope: Scope) -> Choice:
        """An action's parameter, which with `or none` may be left out."""
        match node.source:
            case ast.Logic(connective=ast.Connective.OR, left=source, right=ast.Nothing()):
                choice = self.choice(attrs.evolve(node, source=source), scope, scope.me)
                type_ = choice.binder.local.type
                type_ = type_ if type_ == INVALID.type else types.optional(type_)
                return attrs.evolve(choice, or_none=self.check.local(node.name, type_))
        return self.choice(node, scope, scope.me)

    def choice(self, node: ast.Binder, scope: Scope, chooser: Expr) -> Choice:
        binder = self.check.binder(node, scope)
        type_, source = binder.local.type, binder.source
        is_vague = type_.kind in (Kind.LIST, Kind.CARDS, Kind.UNKNOWN) and source is not INVALID
        if is_vague or (type_.optional and type_.kind in (Kind.CARD, Kind.GROUP)):
            message = (
                f"a player chooses one plain thing at a time, and this is {types.describe(type_)}"
            )
            self.check.problems.report(node.fault(message))
        elif type_.kind is Kind.ZONE:
            message = "have the player choose the zone's owner, or a table row that has it"
            self.check.problems.report(node.fault(message))
        elif type_.kind is Kind.CARD:
            source = self.check.convert.to_cards(source, node)
            warn_if_blind(self.check, node, source, chooser)
        return Choice(
            Binder(binder.local, source, binder.test), node.span, (node.where or node).span
        )
