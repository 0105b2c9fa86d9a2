"""The statements that stop to ask a player, and the decisions that they ask."""

from __future__ import annotations

from collections.abc import Sequence

from rulelang.check import typed
from rulelang.check.model import DECLINE, DONE, STOP_PAYING
from rulelang.check.options import filled
from rulelang.errors import Span
from rulelang.ir import build, possible
from rulelang.ir import nodes as ir
from rulelang.ir import operations as op
from rulelang.ir.build import FALSE, NOTHING, TRUE, binary, const, negated, read, unary
from rulelang.ir.nodes import Const, Expr, Local, Stmt
from rulelang.lower.expressions import Expressions
from rulelang.lower.hooks import Hooks
from rulelang.lower.steps import (
    Lines,
    is_none,
    plus_one,
    store,
    take_result,
    when,
)
from rulelang.runtime import layout as at
from rulelang.runtime.actions import ActionKind, DecisionKind, Parameter
from rulelang.runtime.types import BOOL, INT, PLAYER, TEXT, Kind, list_of, optional
from rulelang.runtime.values import cards_in

#: What a reaction hands back. `decline` says so only where the question could go on to others.
DECLINED, CANCELLED, CANCELLED_OUTRIGHT = range(3)


class Questions:
    def __init__(self, lower: Expressions, program: ir.Program, hooks: Hooks) -> None:
        self.lower = lower
        self.decisions = program.decisions
        self.hooks = hooks

    def add(
        self,
        key: str,
        name: str,
        parameters: list[Local],
        rules: list[ir.ActionRule],
        span: Span,
        note: str = "",
        shown: Sequence[Local] | None = None,
    ) -> ir.Decision:
        """Declare a decision. Views show the arguments in `shown`, or else all that have names."""
        _, *given = parameters
        context = tuple((v.name if shown is None or v in shown else "", v.type) for v in given)
        for rule in rules:
            if rule.kind.name in {DECLINE, DONE, STOP_PAYING} | self.lower.model.awaited:
                rule.kind = rule.kind._replace(is_a_way_out=True)
        kinds = tuple(rule.kind for rule in rules)
        kind = DecisionKind(name, context, kinds, span, filled(note, self.lower.options))
        self.decisions[key] = ir.Decision(kind, parameters, rules)
        return self.decisions[key]

    def plain_rule(
        self,
        kind: ActionKind,
        moments: typed.Moments,
        choice: ir.Choice | None = None,
        guard: ir.Guard | None = None,
    ) -> ir.ActionRule:
        """An action of the engine's own, which hands back its choice if it has one."""
        body = self.hooks.fire((*moments.before, *moments.after))
        body += [store(kind.span, at.RESULT, read(choice.local))] if choice else []
        return ir.ActionRule(kind, [guard] if guard else [], [choice] if choice else [], body)

    def ask(self, span: Span, key: str, seat: Expr, *arguments: Expr) -> list[Stmt]:
        return [*self.hooks.at_rest(span), ir.Ask(span, key, seat, arguments)]

    def choice(self, node: typed.Choice) -> ir.Choice:
        lower = self.lower
        lower.span = node.span
        source, local = lower.held(node.binder.source), lower.declare(node.binder.local)
        is_card, test = local.type.kind is Kind.CARD, lower.value(node.binder.test)
        if not is_card and not possible.has_no_repeats(source):
            source = unary(op.DISTINCT, source.type, source)
        guards = [] if build.is_true(test) else [ir.Guard("", test, node.where)]
        is_scattered = is_card and not possible.is_in_one_zone(source)
        differ = is_card and possible.copies_may_differ(lower.layout, source)
        return ir.Choice(local, source, is_scattered, guards, node.span, differ)

    def parameter(self, local: Local, source: Expr) -> Parameter:
        layout, name, type_ = self.lower.layout, local.name, local.type
        if type_.kind is not Kind.CARD:
            return Parameter(name, type_, possible.possible_values(layout, source, type_))
        cards = possible.possible_cards(layout, source) & layout.card_types[type_.name]
        faces = tuple(dict.fromkeys(layout.faces[card] for card in cards_in(cards)))
        is_silent = len(faces) == 1 and cards != layout.card_types["Card"]
        return Parameter(name, type_, faces, is_silent=is_silent)

    def acts(self, line: typed.Acts, span: Span) -> list[Stmt]:
        model, arguments = self.lower.model, list(self.lower.all_held((line.who, *line.arguments)))
        if not line.until:
            offered = {action.node.name.text for action in model.decisions[line.decision].actions}
            clearing = [store(span, at.RESULT, NOTHING)] if model.awaited & offered else []
            return [*self.ask(span, line.decision, *arguments), *clearing]
        steps: list[Stmt] = []
        for index, argument in enumerate(arguments):
            is_steady = isinstance(argument, ir.Read) and not argument.local.is_variable
            if not is_steady and not isinstance(argument, Const):
                steps.append(ir.Assign(span, held := Local("", argument.type), argument))
                arguments[index] = read(held)
        taken = Local("", optional(TEXT))
        goes_on = negated(binary(op.CONTAINS, BOOL, read(taken), const(line.until, list_of(TEXT))))
        again = [*self.ask(span, line.decision, *arguments), *take_result(span, taken)]
        return [*steps, ir.Assign(span, taken, NOTHING), ir.While(span, goes_on, again)]

    def unless(self, line: typed.Unless, span: Span, lines: Lines) -> list[Stmt]:
        """The two sides answer in turn, for as long as each answer cancels the one before."""
        given = self.lower.all_held((*line.arguments, line.attacker, line.defender))
        *_, attacker, defender = held = [Local("", value.type) for value in given]
        arguments: list[Expr] = list(map(read, held))
        opening: list[Stmt] = []
        answers, is_open, result = Local("", INT), Local("", BOOL), Local("", optional(INT))
        closing: list[Stmt] = [ir.Assign(span, is_open, FALSE)]
        passing = closing
        anyone: Expr = TRUE
        if defender.type.kind is Kind.LIST:
            # While nobody has reacted, the question goes down the list.
            place = Local("", INT)
            anyone = binary(op.LT, BOOL, read(place), unary(op.LENGTH, INT, read(defender)))
            arguments[-1] = binary(op.NTH, PLAYER, read(defender), read(place))
            opening = [ir.Assign(span, place, const(0))]
            onward = [_counting(span, place), ir.Assign(span, is_open, anyone)]
            passing = when(span, _is(answers, 0), onward, closing)
        is_cancelled = binary(op.EQ, BOOL, binary(op.MOD, INT, read(answers), const(2)), const(1))
        asked = build.choice(PLAYER, is_cancelled, read(attacker), arguments[-1])
        answered = [_counting(span, answers), ir.Assign(span, is_open, _is(result, CANCELLED))]
        if line.threat in self.lower.model.open_threats:
            answered = when(span, _is(result, DECLINED), passing, answered)
        answering = [
            *self.ask(span, line.threat, asked, *arguments, read(answers)),
            *take_result(span, result),
            *when(span, is_none(read(result)), closing, answered),
        ]
        return [
            *(ir.Assign(span, local, value) for local, value in zip(held, given, strict=True)),
            *opening,
            ir.Assign(span, answers, const(0)),
            ir.Assign(span, is_open, anyone),
            ir.While(span, read(is_open), answering),
            *when(span, negated(is_cancelled), lines(line.stands), lines(line.cancelled)),
        ]


def _is(local: Local, number: int) -> Expr:
    return binary(op.EQ, BOOL, read(local), const(number))


def _counting(span: Span, local: Local) -> Stmt:
    return ir.Assign(span, local, plus_one(read(local)))
