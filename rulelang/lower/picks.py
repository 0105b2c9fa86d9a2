"""`chooses`, in the open or in secret. Each pick declares a decision of its own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never

import attrs

from rulelang.check import typed
from rulelang.check.model import DECLINE, DONE
from rulelang.errors import Span
from rulelang.ir import build
from rulelang.ir import nodes as ir
from rulelang.ir import operations as op
from rulelang.ir.build import (
    FALSE,
    NOTHING,
    TRUE,
    all_of,
    any_of,
    before_picks,
    binary,
    const,
    load,
    negated,
    read,
    unary,
)
from rulelang.ir.nodes import Expr, Local, LoopKind, Stmt
from rulelang.ir.phrases import locals_in
from rulelang.limits import LIST_ITEMS
from rulelang.lower.questions import Questions
from rulelang.lower.secrets import reads_a_secret
from rulelang.lower.steps import (
    Lines,
    is_none,
    needed,
    nonempty,
    position_of,
    slot_of,
    store,
    take_result,
    when,
)
from rulelang.lower.words import phrase
from rulelang.runtime import layout as at
from rulelang.runtime.actions import ActionKind, Parameter, Part
from rulelang.runtime.layout import Holding
from rulelang.runtime.picks import PLACES
from rulelang.runtime.types import BOOL, INT, PLAYER, TEXT, Kind, Type, list_of, optional
from rulelang.syntax import ast

_PLACE = Type(Kind.WORD, "decimal place")
_UNITS = const(tuple(10**power for power in range(len(PLACES))), list_of(INT))
_DIGITS = tuple(range(10))


def chooses(questions: Questions, line: typed.Chooses, span: Span) -> list[Stmt]:
    lower, seat = questions.lower, questions.lower.value(line.who)
    if not isinstance(line.pick, typed.One):
        if isinstance(seat, ir.Read) and not seat.local.is_variable:
            # Resampling can then tell that a pick from `me.hand` is from the chooser's own.
            return _Asker(questions, span, line.words, line.me, seat).pick(line.pick)[0]
        held = Local("", PLAYER)
        asker = _Asker(questions, span, line.words, line.me, read(held))
        return [ir.Assign(span, held, seat), *asker.pick(line.pick)[0]]
    asking, offered = _Asker(questions, span, line.words, line.me, seat).one(line.pick.question)
    chosen = lower.declare(line.pick.chosen)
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
    questions: Questions,
    line: typed.SecretChoice,
    span: Span,
    lines: Lines,
) -> list[Stmt]:
    """The players choose in turn, unseen. Then the block runs for each, with their choices."""
    lower = questions.lower
    choosers = Local("", lower.seats.type)
    steps: list[Stmt] = [ir.Assign(span, choosers, lower.value(line.who))]
    me = lower.declare(line.me)
    choosing: list[Stmt] = []
    sealed: list[tuple[Holding, Holding]] = []
    for pick, words in zip(line.picks, line.words, strict=True):
        name, type_ = pick.chosen.name, pick.chosen.type
        answers = lower.places.allocate(name, optional(type_), PLAYER, None, span)
        asker = _Asker(questions, span, words, line.me, read(me), slot_of(answers, me), me)
        if len(line.picks) == 1 and isinstance(pick, typed.One):
            asking, offered = asker.one(pick.question)
            asking += [ir.Store(span, slot_of(answers, me), load(at.RESULT, type_))]
            asking += [store(span, at.RESULT, NOTHING)]
            options = lower.places.allocate(name, optional(offered.type), PLAYER, None, span)
            choosing += [*asking, ir.Store(span, slot_of(options, me), offered)]
        else:
            options = lower.places.allocate(name, optional(BOOL), PLAYER, None, span)
            asker = attrs.evolve(asker, made_at=slot_of(options, me))
            asking, chosen = asker.pick(pick)
            choosing += [*asking, *asker.sealing(read(chosen))]
        sealed.append((answers, options))
    lower.layout.sealed += sealed
    steps.append(ir.For(span, me, read(choosers), choosing))
    acting: list[Stmt] = []
    for pick, (answers, _) in zip(line.picks, sealed, strict=True):
        choices = Local("", list_of(answers.type))
        slots = [load(slot, answers.type) for slot in answers.addresses]
        steps.append(ir.Assign(span, choices, build.list_of(choices.type, slots)))
        own = binary(op.ITEM, answers.type, read(choices), position_of(me))
        own = own if pick.chosen.type.optional else needed(own)
        acting.append(ir.Assign(span, lower.declare(pick.chosen), own))
    slots_used = (slot_of(holding, me) for pair in sealed for holding in pair)
    clearing: list[Stmt] = [ir.Store(span, slot, NOTHING) for slot in slots_used]
    return [
        *steps,
        ir.For(span, me, read(choosers), clearing),
        ir.For(span, me, read(choosers), [*acting, *lines(line.body)]),
    ]


def _steady_cards(pick: typed.Several, choice: ir.Choice) -> Expr | None:
    """The cards to pick among, if no trigger can change them between one pick and the next."""
    moments = pick.question.moments
    if moments.before or moments.after or choice.guards:
        return None
    return before_picks(choice.source)


@attrs.define
class _Asker:
    """Asks `seat`. In a secret choice, the answer so far is kept at `answer_at`."""

    questions: Questions
    span: Span
    words: typed.Words
    chooser: typed.Local
    seat: Expr
    answer_at: Expr | None = None
    me: Local = attrs.Factory(
        lambda self: self.questions.lower.declare(self.chooser), takes_self=True
    )
    #: For a secret choice of several decisions: the slot that says that it has been begun.
    made_at: Expr | None = None

    def pick(self, pick: typed.Pick) -> tuple[list[Stmt], Local]:
        """The steps that ask for a pick, and the local that then holds it."""
        chosen = self.questions.lower.declare(pick.chosen, is_variable=True)
        match pick:
            case typed.One():
                steps = [*self.one(pick.question)[0], *take_result(self.span, chosen)]
            case typed.Several():
                steps = self._several(pick, chosen)
            case typed.Amount():
                steps = self._amount(pick, chosen)
            case typed.Whether():
                steps = self._whether(pick, chosen)
            case _:
                assert_never(pick)
        return steps, chosen

    def sealing(self, answer: Expr) -> list[Stmt]:
        if not (self.answer_at and self.made_at):
            return []
        return [
            ir.Store(self.span, self.answer_at, answer),
            ir.Store(self.span, self.made_at, TRUE),
        ]

    def _kind(
        self, name: str, span: Span, *parameters: Parameter, part: Part | None = None
    ) -> ActionKind:
        part = part or (Part.PICK if self.made_at else None)
        return ActionKind(name, parameters, span, "", self.answer_at is not None, part)

    def _ask(
        self, rules: list[ir.ActionRule], given: Sequence[Local], shown: Sequence[Local]
    ) -> list[Stmt]:
        questions, kind = self.questions, rules[0].kind
        key = f"choice {len(questions.decisions)}"
        shown = () if self.made_at else shown
        prompt = phrase(questions.lower, self.words.prompt)
        needs = locals_in(prompt)
        for rule in rules:
            rule.label = phrase(questions.lower, self.words.labels.get(rule.kind.name))
            own = [rule.amount, *(choice.local for choice in rule.choices)]
            needs += [each for each in locals_in(rule.label) if each not in own]
        # These go first, since the runtime finds a pick's own arguments from the end.
        given = [*(x for x in dict.fromkeys(needs) if x not in (self.me, *given)), *given]
        added = questions.add(key, kind.name, [self.me, *given], rules, kind.span, shown=shown)
        if prompt:
            open_ = [each for each in shown if each.type.kind is not Kind.INT or not kind.part]
            added.prompt = prompt
            added.private = frozenset(given).difference(open_, self._announced())
        return questions.ask(self.span, key, self.seat, *map(read, given))

    def _announced(self) -> list[Local]:
        """The locals that all have heard of: `me`, and the values of an action or a decision."""
        lower, rules = self.questions.lower, self.questions.lower.model.rules
        asking: tuple[ast.Decision | ast.Threat, ...] = (
            *rules.all(ast.Decision),
            *rules.all(ast.Threat),
        )
        names = {binder.name for offer in rules.offers for binder in offer.binders}
        names |= {parameter.name for node in asking for parameter in node.parameters}
        return [
            value.local
            for local, value in lower.locals.items()
            if isinstance(value, ir.Read) and (local.name == "me" or local.declaration in names)
        ]

    def _offer(
        self, question: typed.Question, part: Part | None = None
    ) -> tuple[ir.ActionRule, Expr, list[Local], list[Local]]:
        """A question's action and its options; the locals that it needs, and those to show."""
        choice = self.questions.choice(question.choice)
        local, source = choice.local, choice.source
        test = all_of(*(guard.test for guard in choice.guards))
        if local.type.kind is Kind.CARD:
            options = build.loop(LoopKind.KEEP, source.type, local, source, test, TRUE)
        else:
            options = build.loop(
                LoopKind.MAP, list_of(local.type), local, source, test, read(local)
            )
        parameter = self.questions.parameter(local, source)
        kind = self._kind(question.verb, choice.span, parameter, part=part)
        rule = self.questions.plain_rule(kind, question.moments, choice)
        cards = self.questions.lower.all(map(typed.read, question.cards))
        about = [card.local for card in cards if isinstance(card, ir.Read)]
        # The options are worked out when listed, so they stay right when cards are dealt afresh.
        used = [each.local for each in ir.walk(options) if isinstance(each, ir.Read)]
        wanted = [each for each in used if each in options.free and each is not self.me]
        hooked = about if question.moments.before or question.moments.after else []
        is_secret = any(reads_a_secret(self.questions.lower.model, c) for c in question.cards)
        shown = [] if is_secret else about[-1:]
        return rule, options, list(dict.fromkeys([*about[-1:], *wanted, *hooked])), shown

    def one(self, question: typed.Question) -> tuple[list[Stmt], Expr]:
        """The steps that leave the answer as the result, and the options."""
        rule, options, given, shown = self._offer(question)
        rules = [rule]
        if question.declining is not None:
            kind = ActionKind(DECLINE, (), rule.kind.span)
            rules.append(self.questions.plain_rule(kind, question.declining))
        return self._ask(rules, given, shown), options

    def _whether(self, pick: typed.Whether, chosen: Local) -> list[Stmt]:
        rules = []
        for name, moments, answer in ((pick.verb, pick.yes, TRUE), (DECLINE, pick.no, FALSE)):
            rules.append(self.questions.plain_rule(self._kind(name, pick.span), moments))
            rules[-1].body.append(store(pick.span, at.RESULT, answer))
        return [*self._ask(rules, (), ()), *take_result(self.span, chosen)]

    def _several(self, pick: typed.Several, picked: Local) -> list[Stmt]:
        """A secret one always takes as many decisions as it could, or their number would tell."""
        lower, span = self.questions.lower, self.span
        rule, options, given, shown = self._offer(pick.question, Part.ITEM)
        fewest, left, is_open = Local("at_least", INT), Local("picks_left", INT), Local("", BOOL)
        # The guards go by a count of their own, so that they look at no card that is picked.
        so_many = Local("", INT)
        has_enough = binary(op.LE, BOOL, read(fewest), read(so_many))
        none_left = negated(nonempty(options))
        if offered := _steady_cards(pick, rule.choices[0]):
            none_left = binary(op.LE, BOOL, unary(op.SIZE, INT, offered), read(so_many))
        may_end = any_of(has_enough, none_left)
        place = rule.kind.span
        rule.guards.append(ir.Guard("the choice is still open", read(is_open), place))
        ending = self.questions.plain_rule(
            self._kind(DONE, place, part=Part.ITEM),
            pick.done,
            guard=ir.Guard("enough are picked", may_end, place),
        )
        given = [each for each in given if each is not picked]
        given += [so_many, fewest, left, is_open, picked]
        answer = Local("", optional(picked.type.item))
        more = binary(
            op.CONCAT, picked.type, read(picked), build.list_of(picked.type, [needed(read(answer))])
        )
        limits = (fewest, left) if pick.most else ()
        closing: list[Stmt] = [ir.Assign(span, is_open, FALSE)]
        one = [
            ir.Assign(span, so_many, unary(op.LENGTH, INT, read(picked))),
            *self._ask([rule, ending], given, [*shown, *limits, picked]),
            *take_result(span, answer),
            *when(span, is_none(read(answer)), closing, [ir.Assign(span, picked, more)]),
            *self.sealing(read(picked)),
            ir.Assign(span, left, binary(op.SUB, INT, read(left), const(1))),
        ]
        is_due = binary(op.LT, BOOL, const(0), read(left))
        return [
            ir.Assign(span, picked, const((), picked.type)),
            ir.Assign(span, fewest, lower.held(pick.fewest)),
            ir.Assign(span, left, lower.held(pick.most) if pick.most else const(LIST_ITEMS)),
            ir.Assign(span, is_open, TRUE),
            ir.While(span, is_due if self.answer_at else all_of(is_due, read(is_open)), one),
        ]

    def _amount(self, pick: typed.Amount, chosen: Local) -> list[Stmt]:
        """One decision for each digit of the largest amount allowed, whatever is chosen."""
        lower, span = self.questions.lower, self.span
        low, high, place = Local("at_least", INT), Local("at_most", INT), Local("", INT)
        so_far, is_first = lower.declare(pick.amount, is_variable=True), Local("", BOOL)
        so_far.name = "so_far"
        unit = binary(op.ITEM, INT, _UNITS, read(place))

        def with_digit(digit: Expr) -> Expr:
            return binary(op.ADD, INT, read(so_far), binary(op.MUL, INT, digit, unit))

        word, digit = Local("place", _PLACE), Local("digit", INT)
        fits = all_of(
            binary(op.LE, BOOL, with_digit(read(digit)), read(high)),
            binary(op.LT, BOOL, read(low), binary(op.ADD, INT, with_digit(read(digit)), unit)),
        )
        current = binary(op.ITEM, _PLACE, const(PLACES, list_of(_PLACE)), read(place))
        choices = [
            ir.Choice(word, build.list_of(list_of(_PLACE), [current]), False, [], pick.span),
            ir.Choice(
                digit,
                const(_DIGITS, list_of(INT)),
                False,
                [ir.Guard("", fits, pick.span)],
                pick.span,
            ),
        ]
        taken = Parameter(word.name, _PLACE, PLACES), Parameter(digit.name, INT, _DIGITS)
        kind = self._kind(pick.verb, pick.span, *taken, part=Part.DIGIT)
        rules = [ir.ActionRule(kind, [], choices, [store(pick.span, at.RESULT, read(digit))])]
        if pick.declining is not None:
            guard = ir.Guard("no digit is chosen yet", read(is_first), pick.span)
            rules.append(
                self.questions.plain_rule(
                    self._kind(DECLINE, pick.span), pick.declining, guard=guard
                )
            )
        answer, power = Local("", optional(INT)), Local("", INT)
        adding = [
            ir.Assign(span, so_far, with_digit(needed(read(answer)))),
            ir.Assign(span, place, binary(op.SUB, INT, read(place), const(1))),
            *self.sealing(read(so_far)),
        ]
        rules[0].amount = lower.declare(pick.amount)
        asking = self._ask(rules, (low, high, so_far, place, is_first), (low, high, so_far))
        lower.locals[pick.amount] = read(so_far)
        one = [
            *asking,
            *take_result(span, answer),
            *when(span, is_none(read(answer)), [ir.Assign(span, place, const(-1))], adding),
            ir.Assign(span, is_first, FALSE),
        ]
        is_needed = any_of(
            *(binary(op.LE, BOOL, read(power), most) for most in (const(1), read(high)))
        )
        whole = read(self.me), const(f": {pick.verb} ", TEXT), read(so_far)
        telling: list[Stmt] = [ir.Assign(span, self.me, self.seat), ir.Tell(span, "say", whole)]
        taking = [
            *([] if self.answer_at else telling),
            *self.questions.hooks.fire((*pick.moments.before, *pick.moments.after)),
            ir.Assign(span, chosen, read(so_far)),
        ]
        if pick.declining is not None:
            is_declined = binary(op.LT, BOOL, read(place), const(0))
            taking = when(span, is_declined, [ir.Assign(span, chosen, NOTHING)], taking)
        return [
            ir.Assign(span, low, lower.held(pick.low)),
            ir.Assign(span, high, lower.held(pick.high)),
            ir.Assign(span, so_far, const(0)),
            ir.Assign(span, is_first, TRUE),
            ir.Assign(
                span, place, build.loop(LoopKind.SUM, INT, power, _UNITS, is_needed, const(1))
            ),
            ir.While(span, binary(op.LT, BOOL, const(0), read(place)), one),
            *taking,
        ]
