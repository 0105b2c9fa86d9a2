"""Triggers, endings and invariants: rules that run before or after something else."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from enum import Enum
from typing import Any, assert_never

from attrs import evolve

from rulelang.check import claims, old_values, typed
from rulelang.check.checker import Checker
from rulelang.check.model import DECLINE, DONE, PAY, STOP_PAYING
from rulelang.check.scope import EMPTY, Scope
from rulelang.check.typed import Clause, Expr, Fire, Hook, Local, Moments, read
from rulelang.errors import Fix, advised, suggestion
from rulelang.runtime.resigning import RESIGNATION
from rulelang.runtime.types import INT, PLAYER, Type, list_of
from rulelang.syntax import ast
from rulelang.syntax.tokens import BLANK

Hooked = ast.Trigger | ast.Invariant | ast.Ending
_FEW = 4
#: `before ending` is the moment before any ending.
_ANY_ENDING = "ending"
#: These pass the names in scope on, or show the card among them.
_OPEN = ast.EndBy, ast.Chooses, ast.SecretChoice


class Thing(Enum):
    """What a moment can be before or after. `DECISION` is for `each`."""

    ACTION = "action"
    PROCEDURE = "procedure"
    PAYMENT = "payment"
    PHASE = "phase"
    FLOW = "flow"
    DECISION = "decision"
    ENDING = "ending"
    RESIGNATION = "resignation"


def recalling(after: tuple[Fire, ...]) -> tuple[typed.Recall, ...]:
    return tuple(typed.Recall(fire) for fire in after if fire.hook.old_values)


def _can_cancel(node: Hooked) -> bool:
    return any(isinstance(line, ast.Cancel) for line in node.walk())


class Hooks:
    """A hook sees the names of its moment, so it is checked once for each different set of them."""

    def __init__(self, check: Checker, lines_of: Callable[[ast.Trigger, Scope], typed.Block]):
        self.check = check
        self._lines_of = lines_of
        self._by_moment: dict[tuple[ast.Side, Thing, str], list[Hooked]] = {}
        #: The hooks that run before some ending, and whether they run at no other moment.
        self.before_endings: dict[ast.Node, bool] = {}
        self._words: dict[Hooked, set[str] | None] = {}
        self.checked: dict[tuple[Hooked, Hashable, tuple[tuple[str, Type], ...]], Hook] = {}

    def register(self) -> None:
        rules, things = self.check.model.rules, self._things()
        asking = [
            name for kind, name in rules.parts if kind in (ast.Decision, ast.Threat, ast.Payment)
        ]
        asked = {name: {Thing.DECISION} for name in ("turn", *asking, *self.check.model.phases)}
        # Invariants go before endings, which would otherwise stop the game unchecked.
        hooked: list[Hooked] = [*rules.all(ast.Trigger), *rules.all(ast.Invariant)]
        for node in (*hooked, *rules.all(ast.Ending)):
            self.check.problems.attempt(node.span, self._register, node, things, asked)

    def _things(self) -> dict[str, set[Thing]]:
        model = self.check.model
        kinds = {
            ast.Action: Thing.ACTION,
            ast.Reaction: Thing.ACTION,
            ast.Procedure: Thing.PROCEDURE,
            ast.Payment: Thing.PAYMENT,
            ast.Flow: Thing.FLOW,
        }
        things: dict[str, set[Thing]] = {name: {Thing.PHASE} for name in model.phases}
        for kind, name in model.rules.parts:
            if kind in kinds:
                things.setdefault(name, set()).add(kinds[kind])
        choices = [line for line in self.check.symbols.lines if isinstance(line, ast.Chooses)]
        verbs = [line.pick.action.text for line in choices]
        picks = [line.pick.what for line in choices]
        verbs += [DONE] if any(isinstance(pick, ast.Several) for pick in picks) else []
        verbs += [DECLINE] if any(isinstance(pick, ast.Whether) for pick in picks) else []
        verbs += [PAY, STOP_PAYING] if model.rules.all(ast.Payment) else []
        verbs += [DECLINE] if model.rules.all(ast.Threat) else []
        endings = [_ANY_ENDING, *(node.name.text for node in model.rules.all(ast.Ending))]
        last_resort = {name: {Thing.ENDING} for name in endings}
        last_resort[RESIGNATION] = {Thing.RESIGNATION}
        return last_resort | {verb: {Thing.ACTION} for verb in verbs} | things

    def _secret_verbs(self) -> set[str]:
        choices = (line for line in self.check.symbols.lines if isinstance(line, ast.SecretChoice))
        return {pick.action.text for line in choices for pick in line.picks}

    def _register(
        self, node: Hooked, things: dict[str, set[Thing]], asked: dict[str, set[Thing]]
    ) -> None:
        problems = self.check.problems
        if not node.moments and isinstance(node, ast.Trigger):
            raise node.name.fault("say when it runs, like 'after turn'")
        if not node.moments and any(isinstance(line, ast.When) for line in node.body.lines):
            if "turn" not in things:
                raise problems.lacking(
                    node.name, "say when to test this ending, like 'after round'"
                )
            self._by_moment.setdefault((ast.Side.AFTER, Thing.FLOW, "turn"), []).append(node)
        for moment in node.moments:
            name, known = moment.name.text, asked if moment.is_each else things
            if name not in known and name in self._secret_verbs():
                advice = "put the lines in its block, or in a procedure that the block runs"
                raise moment.name.fault(f"a secret choice has no moments; {advice}")
            if name not in known:
                what = (
                    "phase or decision" if moment.is_each else "action, phase, procedure or payment"
                )
                each = advised(f"; write 'each {name}'", Fix(name, f"each {name}"))
                hint = each if name in asked else suggestion(name, known)
                raise problems.missing(moment.name, f"there is no {what} called '{name}'" + hint)
            thing, *others = known[name]
            if others:
                kinds = " and ".join(sorted(each.value for each in known[name]))
                raise moment.name.fault(f"'{name}' names both the {kinds}; rename one of them")
            if thing is Thing.RESIGNATION and moment.side is ast.Side.BEFORE:
                raise moment.fault("a resignation cannot be foreseen; write 'after'")
            if thing is Thing.ENDING:
                if moment.side is ast.Side.AFTER:
                    raise moment.fault("nothing happens after an ending; write 'before'")
                kinds_of = (things.get(each.name.text) for each in node.moments)
                self.before_endings[node] = all(each == {thing} for each in kinds_of)
            self._by_moment.setdefault((moment.side, thing, name), []).append(node)

    def at(self, side: ast.Side, thing: Thing, name: str, scope: Scope) -> tuple[Fire, ...]:
        nodes = list(filter(self.check.model.covers, self._by_moment.get((side, thing, name), ())))
        if len(nodes) <= _FEW or any(map(old_values.is_used, nodes)):
            return tuple(self.fire(node, scope, is_forced=False) for node in nodes)

        def several(inner: Scope) -> typed.Shared:
            return typed.Shared(tuple(self.fire(n, inner, is_forced=False) for n in nodes))

        seen = [v for v in scope.locals if any(self._may_use(node, v) for node in nodes)]
        return (self._shared(nodes[0], (side, thing, name), scope.me, seen, several),)

    def around(self, thing: Thing, name: str, scope: Scope, decision: str = "") -> Moments:
        """What runs before and after a thing; for an action, as one of `decision` too."""
        before, after = (
            self.at(side, thing, name, scope) + self.at(side, Thing.DECISION, decision, scope)
            for side in ast.Side
        )
        return Moments((*recalling(after), *before), after)

    def fire(self, node: Hooked, scope: Scope, *, is_forced: bool, is_final: bool = False) -> Fire:
        """Nothing steps in before an ending that `is_final`, or that has itself stepped in."""
        seen = [local for local in scope.locals if self._may_use(node, local)]
        use = is_forced, is_final or node in self.before_endings
        return self._shared(node, use, scope.me, seen, lambda inner: self._body(node, inner, *use))

    def _may_use(self, node: Hooked, local: Local) -> bool:
        if node not in self._words:
            inner = list(node.body.walk())
            words = {each.text for each in inner if isinstance(each, ast.Name)}
            texts = (each.text for each in inner if isinstance(each, ast.Text) and "{" in each.text)
            words.update(re.findall(r"\w+", " ".join(texts)))
            is_open = all(any(isinstance(n, kind) for n in inner) for kind in (ast.Say, _OPEN))
            # A line that is still being typed may come to use any name.
            is_open |= any(BLANK in word for word in words)
            self._words[node] = None if is_open else words
        used = self._words[node]
        return local.name != "me" and (used is None or local.name in used)

    def _shared(
        self, node: Hooked, use: Hashable, me: Expr, seen: list[Local], body: Callable[[Scope], Any]
    ) -> Fire:
        key = node, use, tuple((local.name, local.type) for local in seen)
        if key not in self.checked:
            own = (Local(local.name, local.type, local.declaration) for local in seen)
            hook = self.checked[key] = Hook(node, (Local("me", me.type), *own))
            self.check.open_hooks.append(hook)
            checked = self.check.problems.attempt(node.span, body, EMPTY.inner(*hook.parameters))
            self.check.open_hooks.pop()
            hook.body = checked or hook.body
        return Fire(self.checked[key], (me, *map(read, seen)))

    def _body(
        self, node: Hooked, scope: Scope, is_forced: bool, is_final: bool
    ) -> typed.Trigger | typed.Invariant | typed.Ending:
        match node:
            case ast.Trigger():
                return typed.Trigger(self._lines_of(node, scope))
            case ast.Invariant():
                return claims.invariant(self.check, node, scope)
            case ast.Ending():
                ending = self._ending(node, scope, is_forced)
                return ending if is_final else evolve(ending, stepping_in=self._before(node, scope))
            case _:
                assert_never(node)

    def _ending(self, node: ast.Ending, scope: Scope, is_forced: bool) -> typed.Ending:
        check, lines = self.check, node.body.lines
        if len(set(map(type, lines))) != len(lines):
            raise node.name.fault("an ending has at most one 'when', 'winners' and 'scores'")
        when = winners = scores = None
        for line in lines:
            match line:
                case ast.When():
                    when = Clause(check.test(line.test, scope), line.test.span)
                case ast.Scores():
                    scores = Clause(check.typed(line.value, list_of(INT), scope), line.value.span)
                case ast.Winners():
                    winners = Clause(check.players(line.value, scope), line.value.span)
                case _:
                    assert_never(line)
        return typed.Ending(None if is_forced else when, winners, scores)

    def can_be_cancelled(self, ending: str) -> bool:
        return any(map(_can_cancel, self._due_before(ending)))

    def _due_before(self, ending: str) -> set[Hooked]:
        moments = ((ast.Side.BEFORE, Thing.ENDING, name) for name in (ending, _ANY_ENDING))
        return {node for moment in moments for node in self._by_moment.get(moment, ())}

    def _before(self, ending: ast.Ending, scope: Scope) -> typed.SteppingIn | None:
        if not (due := self._due_before(ending.name.text)):
            return None
        result = Local("winners", list_of(PLAYER)), Local("scores", list_of(INT))
        named = (local for local in result if local.name not in self.check.symbols.names)
        seen = EMPTY.inner(*filter(None, [scope.get("me")]), *named)
        vetoes: list[Fire] = []
        others: list[Fire] = []
        for node in (node for node in self.before_endings if node in due):
            assert isinstance(node, Hooked)
            (vetoes if _can_cancel(node) else others).append(self.fire(node, seen, is_forced=False))
        return typed.SteppingIn(*result, tuple(vetoes), tuple(others))
