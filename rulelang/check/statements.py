"""Check blocks of statements, and the procedures, phases and turns that they make up."""

from __future__ import annotations

from collections.abc import Iterable
from typing import assert_never

import attrs

from rulelang.check import (
    card_rules,
    effects,
    picks,
    procedures,
    seats,
    shared_guards,
    texts,
    typed,
)
from rulelang.check.builtins import PLAYERS
from rulelang.check.checker import Checker, selected
from rulelang.check.conversions import cast
from rulelang.check.hooks import Hooks, Thing
from rulelang.check.questions import Offer, Questions
from rulelang.check.scope import EMPTY, Scope
from rulelang.check.symbols import lines_in, names_assigned
from rulelang.check.typed import NOTHING, Block, Line, Literal, Local, Statement
from rulelang.errors import suggestion
from rulelang.ir import operations as op
from rulelang.runtime.types import BOOL, INT, PLAYER, Kind, list_of, optional
from rulelang.syntax import ast
from rulelang.syntax.printer import body_of

_EDITS = {
    ast.Replace: "'replace' belongs directly under 'extend'",
    ast.Extend: "this 'extend' belongs directly under another 'extend'",
    ast.Drop: "'remove' belongs directly under 'extend'",
}


@attrs.define(eq=False)
class Body:
    """Where lines are being checked. `scope` grows with each `let`."""

    #: The part, the phase or the `when short` that the lines belong to.
    owner: ast.Node
    scope: Scope
    #: The names to which the owner gives new values.
    changed: frozenset[str]
    #: What `end loop` sets, in a loop.
    is_left: Local | None = None

    @classmethod
    def of(cls, owner: ast.Node, scope: Scope) -> Body:
        return cls(owner, scope, names_assigned(list(lines_in(owner))))

    def inner(self, *locals_: Local) -> Body:
        return Body(self.owner, self.scope.inner(*locals_), self.changed, self.is_left)

    def naming(self, line: typed.Draw | typed.Look) -> Statement:
        if line.named:
            self.scope = self.scope.inner(line.named)
        return line

    def wordings_for(self, line: ast.Chooses | ast.SecretChoice) -> list[ast.Wording]:
        """Those under a choice, and then those at the top of the part that it is in."""
        blocks = (line.body, body_of(self.owner))
        return [wording for block in blocks if block for wording in block.wordings]

    @property
    def returns(self) -> ast.TypeName | None:
        return self.owner.returns if isinstance(self.owner, ast.Procedure) else None

    @property
    def stage(self) -> ast.Stage | None:
        return self.owner.stage if isinstance(self.owner, ast.Flow) else None

    @property
    def decision(self) -> str:
        """What a bare `acts` asks for here."""
        if isinstance(self.owner, ast.Phase):
            return self.owner.name.text
        return "turn" if self.stage is ast.Stage.TURN else ""


class Statements:
    def __init__(self, check: Checker) -> None:
        self.check = check
        self.rules = check.model.rules
        self.hooks = Hooks(check, self.effect)
        self.questions = Questions(check, self.hooks)
        self.shared_guards: dict[tuple[str, Offer], list[ast.Require]] = {}

    def routine(self, node: ast.Procedure | ast.Phase | ast.Flow) -> typed.Routine:
        own = self.check.parameters(node.parameters) if isinstance(node, ast.Procedure) else ()
        parameters = (Local("me", PLAYER), *own)
        scope = EMPTY.inner(*parameters)
        if not isinstance(node, ast.Flow):
            thing = Thing.PHASE if isinstance(node, ast.Phase) else Thing.PROCEDURE
            moments = self.hooks.around(thing, node.name.text, scope)
        elif node.stage is ast.Stage.TURN:
            # What runs after a turn is left to `take_turns`, so that `end turn` does not skip it.
            moments = typed.Moments(self.hooks.at(ast.Side.BEFORE, Thing.FLOW, "turn", scope), ())
        else:
            moments = self.hooks.around(Thing.FLOW, node.stage.value, scope)
        if isinstance(node, ast.Procedure):
            self.check.model.routines += map(
                self.routine, procedures.wrapped(self.check, node, own)
            )
            if node.returns:
                self.check.problems.attempt(
                    node.span, procedures.refuse_open_end, node, self.hooks.can_be_cancelled
                )
                if late := procedures.added_too_late(node):
                    advice = "begin with 'let value = previous', and end with 'return value'"
                    self.check.warn(late, f"this never runs, as it follows a 'return'; {advice}")
        guards = shared_guards.heading(node)
        lines = self.lines((i for i in node.body.items if i not in guards), Body.of(node, scope))
        return typed.Routine(node, parameters, moments, lines)

    def effect(self, node: ast.Trigger | ast.Case, scope: Scope) -> Block:
        """The lines of a trigger, or of a card's effect."""
        return self.block(node.body, Body.of(node, scope))

    def block(self, block: ast.Block[ast.Statement] | None, body: Body) -> Block:
        """A nested block, whose `let` names end with it."""
        return self.lines(block.items if block else (), body.inner())

    def lines(
        self, items: Iterable[ast.Statement | ast.Note | ast.Wording | ast.Edit], body: Body
    ) -> Block:
        lines = []
        for item in items:
            if isinstance(item, ast.Edit):
                self.check.problems.report(item.fault(_EDITS[type(item)]))
            elif not isinstance(item, ast.Note | ast.Wording | ast.Earlier):
                self.check.model.scopes[item] = body.scope
                chances: list[typed.Chance | typed.Called] = []
                scope = body.scope.with_chances(chances)
                checked = self.check.problems.attempt(item.span, self._statement, item, body, scope)
                if checked is not None:
                    lines.append(Line(item, tuple(chances), checked))
        return tuple(lines)

    def _statement(self, line: ast.Statement, body: Body, scope: Scope) -> Statement:
        """`scope` is the body's, with leave for chance to act."""
        check = self.check
        match line:
            case ast.Assign():
                return effects.assign(check, line, scope)
            case ast.Run():
                return procedures.run(check, line.procedure, scope)
            case ast.Previous() | ast.Earlier():
                return procedures.previous(check, line, scope)
            case ast.Let():
                return self.let(line, body, scope)
            case ast.If():
                test = typed.Clause(check.test(line.test, scope), line.test.span)
                return typed.If(test, self.block(line.body, body), self.block(line.otherwise, body))
            case ast.While():
                return typed.While(
                    check.test(line.test, scope.inner()), *self._loop(line.body, body)
                )
            case ast.For():
                binder = check.binder(line.binder, scope)
                each = attrs.evolve(binder.local)
                lines = self._loop(line.body, body.inner(each))
                return typed.For(each, check.convert.to_list(selected(binder), line), *lines)
            case ast.Repeat():
                last = check.number(line.times, scope)
                times = typed.Binary(list_of(INT), op.SPAN, Literal(INT, 1), last)
                return typed.For(Local("", INT), times, *self._loop(line.body, body))
            case ast.EndLoop():
                if body.is_left is None:
                    where = "in a 'while', a 'for' or a 'repeat', with no secret choice between"
                    raise line.fault(f"'end loop' belongs {where}")
                body.is_left.is_changed = True
                return typed.EndLoop(body.is_left)
            case ast.Step():
                if line.position is not None:
                    message = "a position is given only when a step is added by 'extend'"
                    check.problems.report(line.position.fault(message))
                return typed.Step(self.lines(line.body.items, body))
            case ast.Phase():
                return typed.Phase(self._phase(line, body), scope.me)
            case ast.Move():
                return effects.move(check, line, scope)
            case ast.Draw():
                return body.naming(effects.draw(check, line, scope))
            case ast.Look():
                return body.naming(effects.look(check, line, scope))
            case ast.Swap():
                return effects.swap(check, line, scope)
            case ast.PassRound():
                return effects.pass_round(check, line, scope)
            case ast.PlayCard():
                return card_rules.play(check, line, scope)
            case ast.Shuffle():
                return effects.shuffle(check, line, scope)
            case ast.Reveal():
                return effects.reveal(check, line, scope)
            case ast.Say():
                return typed.Say(tuple(texts.parts(check, line.text, scope)))
            case ast.Eliminate():
                return seats.eliminate(check, line, check.typed(line.who, PLAYER, scope))
            case ast.Restore():
                return typed.Restore(self.check.players(line.who, scope))
            case ast.PlayAgain():
                return self._play_again(line)
            case ast.Stop():
                if body.returns:
                    raise line.fault("this procedure gives a value, so it is left by 'return'")
                return typed.Stop()
            case ast.Acts():
                return self.questions.acts(line, scope, body.decision)
            case ast.Chooses():
                choice = picks.chooses(self.questions, line, scope, body.wordings_for(line))
                body.scope = body.scope.inner(choice.pick.chosen)
                return choice
            case ast.SecretChoice():
                return self._secret_choice(line, body, scope)
            case ast.Unless():
                return self._unless(line, body, scope)
            case ast.Cancel():
                steps_in = self.hooks.before_endings.get(body.owner)
                if not isinstance(body.owner, ast.Reaction) and not steps_in:
                    where = "in a reaction, or in a trigger that runs only before an ending"
                    raise line.fault(f"'cancel' belongs {where}")
                return typed.Cancel(line.is_outright)
            case ast.Pays():
                return self._pays(line, scope)
            case ast.Pay():
                ways = {"everything": False, "nothing": True}
                if not isinstance(body.owner, ast.Case) or line.what.text not in ways:
                    raise line.fault("'pay everything' and 'pay nothing' belong under 'when short'")
                return typed.Pay(is_waived=ways[line.what.text])
            case ast.TakeTurns():
                if not self.rules.flow(ast.Stage.TURN) or not self.rules.flow(ast.Stage.ROUND):
                    message = "'take turns' is for a game with both a 'round:' and a 'turn:'"
                    raise check.problems.lacking(line, message)
                until = check.test(line.until, scope.inner()) if line.until else None
                return self.take_turns(until)
            case ast.EndTurn():
                if not self.rules.flow(ast.Stage.TURN):
                    raise check.problems.lacking(line, "there is no turn to end here")
                if body.stage in (ast.Stage.SETUP, ast.Stage.ROUND):
                    raise line.fault("there is no turn to end here")
                return typed.EndTurn()
            case ast.EndBy():
                ending = check.symbols.part(ast.Ending, line.ending)
                is_final = body.owner in self.hooks.before_endings
                return self.hooks.fire(ending, scope, is_forced=True, is_final=is_final)
            case ast.Require() | ast.Spend():
                word = "require" if isinstance(line, ast.Require) else "spend"
                raise line.fault(
                    f"'{word}' belongs at the start of an action, before anything is done"
                )
            case ast.Return():
                return self._return(line, body, scope)
            case _:
                assert_never(line)

    def let(self, line: ast.Let, body: Body, scope: Scope) -> typed.Let:
        let = self.check.let(line, scope, body.changed)
        is_a_place = isinstance(line.value, ast.Attribute) and line.value.name.text == "zone"
        if let.value.type.kind is Kind.ZONE and not line.type and not is_a_place:
            now, place = (f"'let {let.local.name}: {kind} = ...'" for kind in ("cards", "zone"))
            message = (
                f"write {now} for the cards that are in this zone now, or {place} for the place"
            )
            self.check.problems.report(line.value.fault(message))
            let.local.type = typed.INVALID.type
        body.scope = body.scope.inner(let.local)
        return let

    def _phase(self, line: ast.Phase, body: Body) -> typed.Routine:
        owner, routine = body.owner, self.routine(line)
        is_in_flow = isinstance(owner, ast.Flow) and line in owner.body.items
        if not is_in_flow or body.stage is ast.Stage.SETUP:
            message = "a phase belongs directly in the turn or the round; here, use a 'step'"
            self.check.problems.report(line.fault(message))
        elif line.position is not None:
            message = "a position is given only when a variant adds a phase"
            self.check.problems.report(line.position.fault(message))
        return routine

    def take_turns(self, until: typed.Expr | None) -> typed.TakeTurns:
        me = Local("me", PLAYER)
        after = self.hooks.at(ast.Side.AFTER, Thing.FLOW, "turn", EMPTY.inner(me))
        return typed.TakeTurns(until, me, after)

    def _loop(self, block: ast.Block[ast.Statement], body: Body) -> tuple[Block, Local | None]:
        """A loop's lines, and what they set in order to leave it, if they do."""
        is_left = Local("", BOOL)
        lines = self.block(block, attrs.evolve(body, is_left=is_left))
        return lines, is_left if is_left.is_changed else None

    def _return(self, line: ast.Return, body: Body, scope: Scope) -> typed.Return:
        if (returns := body.returns) is None:
            where = "in a 'define', or in a procedure with 'returns'"
            raise line.fault(f"'return' belongs {where}; to leave early, write 'stop'")
        type_ = self.check.symbols.type(returns)
        return typed.Return(cast(self.check.typed(line.value, type_, scope), type_))

    def _play_again(self, line: ast.PlayAgain) -> typed.PlayAgain:
        variables, kept = self.rules.all(ast.Variable), []
        for name in line.kept:
            found = [node for node in variables if node.name.text == name.text]
            if not found and name.text in seats.NAMED:
                own = seats.variable(self.check, seats.NAMED[name.text], name).declaration
                assert isinstance(own, ast.Variable)
                kept.append(own)
            elif not found and name.text != typed.EngineName.TURNS.value:
                hint = suggestion(name.text, [node.name.text for node in variables])
                message = f"there is no variable called '{name.text}' to keep" + hint
                raise self.check.problems.missing(name, message)
            for node in found:
                self.check.symbols.refer(name, node)
            kept += found
        names = {name.text for name in line.kept} - {node.name.text for node in variables}
        return typed.PlayAgain(tuple(kept), keeps_turns=typed.EngineName.TURNS.value in names)

    def _secret_choice(self, line: ast.SecretChoice, body: Body, scope: Scope) -> Statement:
        who: typed.Expr = PLAYERS
        if line.who:
            who = typed.Unary(PLAYERS.type, op.DISTINCT, self.check.players(line.who, scope))
        me, asked = Local("me", PLAYER), list[typed.Pick]()
        words, lines = list[typed.Words](), body.wordings_for(line)
        inner = attrs.evolve(body.inner(me), is_left=None)
        for node in line.picks:
            asked.append(picks.secret(self.questions, node, inner.scope, me))
            words.append(picks.worded(self.check, asked[-1], inner.scope, lines))
            inner = inner.inner(asked[-1].chosen)
        return typed.SecretChoice(who, me, tuple(asked), tuple(words), self.block(line.body, inner))

    def _unless(self, line: ast.Unless, body: Body, scope: Scope) -> typed.Unless:
        check, threat = self.check, line.threat
        arguments = check.problems.attempt(
            line.span, lambda: self.questions.arguments(threat, scope, is_threat=True)
        )
        attacker = check.typed(line.attacker, PLAYER, scope) if line.attacker else scope.me
        defender = check.value(line.defender, scope)
        if defender.type.kind is Kind.LIST:
            check.model.open_threats.add(threat.name.text)
        wanted = PLAYERS.type if defender.type.kind is Kind.LIST else PLAYER
        defender = check.converted(defender, wanted, line.defender, scope)
        stands, cancelled = self.block(line.body, body), self.block(line.otherwise, body)
        return typed.Unless(
            threat.name.text, arguments or (), attacker, defender, stands, cancelled
        )

    def _pays(self, line: ast.Pays, scope: Scope) -> typed.Pays:
        check, call, name = self.check, line.payment, line.payment.name.text
        payment = check.symbols.part(ast.Payment, call.name)
        has_payer = any(isinstance(clause, ast.Source) for clause in payment.body.lines)
        if line.payer and not has_payer:
            raise line.fault(f"'{name}' has no 'from' line, so the bank pays: use 'collects'")
        if has_payer and not line.payer:
            raise line.fault(f"'{name}' has a 'from' line, so a player pays: use 'pays'")
        arguments = (
            scope.me,
            check.typed(line.payer, PLAYER, scope) if line.payer else NOTHING,
            check.typed(line.payee, optional(PLAYER), scope) if line.payee else NOTHING,
            check.typed(line.amount, INT, scope),
            *check.arguments(check.parameters(payment.parameters), call.arguments, call, scope),
        )
        return typed.Pays(name, arguments)
