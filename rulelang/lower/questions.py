"""The statements that stop to ask a player, and the decisions that they ask."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from rulelang.check import typed
from rulelang.check.model import DECLINE
from rulelang.check.options import filled
from rulelang.errors import Span
from rulelang.ir import build, possible
from rulelang.ir import nodes as ir
from rulelang.ir import operations as op
from rulelang.ir.build import (
    FALSE,
    NOTHING,
    TRUE,
    address,
    binary,
    const,
    load,
    negated,
    read,
    unary,
)
from rulelang.ir.nodes import Const, Expr, Local, LoopKind, Stmt
from rulelang.lower.expressions import Expressions
from rulelang.lower.hooks import Hooks
from rulelang.lower.steps import is_none, needed, store, take_result, when
from rulelang.runtime import layout as at
from rulelang.runtime.actions import ActionKind, DecisionKind, Parameter
from rulelang.runtime.types import ADDRESS, BOOL, INT, PLAYER, TEXT, Kind, list_of, optional
from rulelang.runtime.values import cards_in

#: What a reaction hands back.
CANCELLED, CANCELLED_OUTRIGHT = 1, 2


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
    ) -> None:
        """Declare a decision. Views show the arguments in `shown`, or else all that have names."""
        _, *given = parameters
        context = tuple((v.name if shown is None or v in shown else "", v.type) for v in given)
        kinds = tuple(rule.kind for rule in rules)
        kind = DecisionKind(name, context, kinds, span, filled(note, self.lower.options))
        self.decisions[key] = ir.Decision(kind, parameters, rules)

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

    def _asking(
        self, question: typed.Question, span: Span, me: Local, seat: Expr, *, is_secret: bool
    ) -> tuple[list[Stmt], Expr]:
        """Declare the decision of one `chooses`. Return the steps that ask it, and its options."""
        choice = self.choice(question.choice)
        local, source = choice.local, choice.source
        test = build.all_of(*(guard.test for guard in choice.guards))
        if local.type.kind is Kind.CARD:
            options = build.loop(LoopKind.KEEP, source.type, local, source, test, TRUE)
        else:
            options = build.loop(
                LoopKind.MAP, list_of(local.type), local, source, test, read(local)
            )
        kind = ActionKind(
            question.verb, (self.parameter(local, source),), choice.span, "", is_secret
        )
        rules = [self.plain_rule(kind, question.moments, choice)]
        if question.declining is not None:
            rules.append(self.plain_rule(ActionKind(DECLINE, (), choice.span), question.declining))
        cards = self.lower.all(map(typed.read, question.cards))
        about = [card.local for card in cards if isinstance(card, ir.Read)]
        # The options are worked out when listed, so they stay right when cards are dealt afresh.
        used = [part.local for part in ir.walk(options) if isinstance(part, ir.Read)]
        wanted = [each for each in used if each in options.free and each is not me]
        hooked = about if question.moments.before or question.moments.after else []
        given = list(dict.fromkeys([*about[-1:], *wanted, *hooked]))
        key = f"choice {len(self.decisions)}"
        self.add(key, question.verb, [me, *given], rules, choice.span, shown=about[-1:])
        return self.ask(span, key, seat, *map(read, given)), options

    def chooses(self, line: typed.Chooses, span: Span) -> list[Stmt]:
        seat, me = self.lower.value(line.who), self.lower.declare(line.question.me)
        asking, offered = self._asking(line.question, span, me, seat, is_secret=False)
        chosen = self.lower.declare(line.chosen)
        steps = [*asking, *take_result(span, chosen)]
        if not line.unless_forced:
            return steps
        options = Local("", offered.type)
        items: Expr = read(options)
        if offered.type.kind is Kind.CARDS:
            items = unary(op.MEMBERS, list_of(chosen.type), items)
        is_forced = binary(op.EQ, BOOL, unary(op.LENGTH, INT, items), const(1))
        forced: list[Stmt] = [ir.Assign(span, chosen, unary(op.FIRST, chosen.type, items))]
        return [ir.Assign(span, options, offered), *when(span, is_forced, forced, steps)]

    def secret_choice(
        self, line: typed.SecretChoice, span: Span, lines: Callable[[typed.Block], list[Stmt]]
    ) -> list[Stmt]:
        """Everyone chooses in turn, unseen. Then the block runs for each, with their choice."""
        lower, name, type_ = self.lower, line.chosen.name, line.chosen.type
        me = lower.declare(line.question.me)
        asking, offered = self._asking(line.question, span, me, read(me), is_secret=True)
        answers = lower.places.allocate(name, optional(type_), PLAYER, None, span)
        options = lower.places.allocate(name, optional(offered.type), PLAYER, None, span)
        lower.layout.sealed.append((answers, options))
        answer_at = binary(op.OFFSET, ADDRESS, read(me), address(answers.address))
        options_at = binary(op.OFFSET, ADDRESS, read(me), address(options.address))
        choosing = [
            *asking,
            ir.Store(span, answer_at, load(at.RESULT, type_)),
            store(span, at.RESULT, NOTHING),
            ir.Store(span, options_at, offered),
        ]
        clearing: list[Stmt] = [ir.Store(span, each, NOTHING) for each in (answer_at, options_at)]
        choosers, choices = Local("", lower.seats.type), Local("", list_of(answers.type))
        slots = [load(answers.address + seat, answers.type) for seat in range(answers.copies)]
        place = binary(op.ADD, INT, unary(op.ORDINAL, INT, read(me)), const(1))
        own = binary(op.ITEM, answers.type, read(choices), place)
        acting = [
            ir.Assign(span, lower.declare(line.chosen), own if type_.optional else needed(own))
        ]
        return [
            ir.Assign(span, choosers, lower.in_play),
            ir.For(span, me, read(choosers), choosing),
            ir.Assign(span, choices, build.list_of(choices.type, slots)),
            ir.For(span, me, read(choosers), clearing),
            ir.For(span, me, read(choosers), [*acting, *lines(line.body)]),
        ]

    def unless(
        self, line: typed.Unless, span: Span, lines: Callable[[typed.Block], list[Stmt]]
    ) -> list[Stmt]:
        """The two sides answer in turn, for as long as each answer cancels the one before."""
        given = self.lower.all_held((*line.arguments, line.attacker, line.defender))
        *_, attacker, defender = held = [Local("", value.type) for value in given]
        answers, is_open, result = Local("", INT), Local("", BOOL), Local("", optional(INT))
        is_cancelled = binary(op.EQ, BOOL, binary(op.MOD, INT, read(answers), const(2)), const(1))
        asked = build.choice(PLAYER, is_cancelled, read(attacker), read(defender))
        answered = [
            ir.Assign(span, answers, binary(op.ADD, INT, read(answers), const(1))),
            ir.Assign(span, is_open, binary(op.EQ, BOOL, read(result), const(CANCELLED))),
        ]
        answering = [
            *self.ask(span, line.threat, asked, *map(read, held), read(answers)),
            *take_result(span, result),
            *when(span, is_none(read(result)), [ir.Assign(span, is_open, FALSE)], answered),
        ]
        return [
            *(ir.Assign(span, local, value) for local, value in zip(held, given, strict=True)),
            ir.Assign(span, answers, const(0)),
            ir.Assign(span, is_open, TRUE),
            ir.While(span, read(is_open), answering),
            *when(span, negated(is_cancelled), lines(line.stands), lines(line.cancelled)),
        ]
