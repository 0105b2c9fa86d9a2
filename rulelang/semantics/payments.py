"""Payments, in cash or in cards. Each lowers to a procedure with a decision inside it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulelang.errors import suggestion
from rulelang.runtime import layout as at
from rulelang.runtime.actions import ActionKind
from rulelang.runtime.types import BOOL, CARD, CARDS, INT, PLAYER, list_of, optional
from rulelang.semantics.body import Body, assign, store, take_result, when
from rulelang.semantics.choices import parameter_of
from rulelang.semantics.fold import (
    FALSE,
    NOTHING,
    TRUE,
    all_of,
    const,
    make,
    negated,
    read,
    substitute,
)
from rulelang.semantics.ir import Choice, Expr, Guard, Local, Routine, Stmt
from rulelang.semantics.scope import Scope
from rulelang.syntax.nodes import Node, children

if TYPE_CHECKING:
    from rulelang.semantics.lower import Lowering

PAY, STOP_PAYING = "pay", "stop_paying"
_OWN_NAMES = ("payer", "payee", "amount", "paid", "picked", "card")


class Payments:
    def __init__(self, lowering: Lowering) -> None:
        self.lowering = lowering
        self.world = lowering.world
        self.check = lowering.world.expressions

    def pays(self, line: Node, body: Body) -> list[Stmt]:
        if line.kind == "pays":
            payer, amount, payee, call = line.items
        else:
            payer, (payee, amount, call) = None, line.items
        check, scope = self.check, body.scope
        if (payment := self.world.rules.parts.get(("payment", call.name))) is None:
            hint = suggestion(call.name, [node.name for node in self.world.rules.all("payment")])
            raise call.items[0].fault(f"there is no payment called '{call.name}'{hint}")
        if payer and _is_from_the_bank(payment):
            raise line.fault(f"'{call.name}' has no 'from' line, so the bank pays: use 'collects'")
        if not payer and not _is_from_the_bank(payment):
            raise line.fault(f"'{call.name}' has a 'from' line, so a player pays: use 'pays'")
        arguments = (
            check.names.me(scope),
            check.typed(payer, PLAYER, scope) if payer else NOTHING,
            check.typed(payee, optional(PLAYER), scope) if payee else NOTHING,
            check.typed(amount, INT, scope),
            *check.arguments(
                check.parameters(payment.items[1]), children(call.items[1]), call, scope
            ),
        )
        return [Stmt("call", line.span, arguments, value=f"payment {call.name}")]

    def pay(self, line: Node, body: Body) -> list[Stmt]:
        if body.kind != "short" or line.name not in ("everything", "nothing"):
            raise line.fault("'pay everything' and 'pay nothing' belong under 'when short'")
        waived = [store(at.RESULT, TRUE, line.span)] * (line.name == "nothing")
        return [*waived, Stmt("return", line.span)]

    def lower(self, node: Node) -> None:
        _Payment(self.lowering, node).lower()


def _is_from_the_bank(payment: Node) -> bool:
    return all(clause.kind != "source" for clause in payment.lines)


class _Payment:
    def __init__(self, lowering: Lowering, node: Node) -> None:
        self.lowering = lowering
        self.check = check = lowering.world.expressions
        self.node = node
        self.span = node.span
        own = check.parameters(node.items[1])
        for local in own:
            if local.name in _OWN_NAMES:
                raise node.items[1].fault(f"every payment has its own '{local.name}'")
        self.payer = Local("payer", optional(PLAYER) if _is_from_the_bank(node) else PLAYER)
        self.amount = Local("amount", INT)
        payee = Local("payee", optional(PLAYER))
        self.parameters = [Local("me", PLAYER), self.payer, payee, self.amount, *own]
        self.paid, self.picked = Local("paid", INT), Local("picked", CARDS)
        self.card = Local("card", CARD)
        self.scope = Scope.of([*self.parameters, self.paid, self.picked])
        self.funds: list[tuple[Node, Expr]] = []
        self.cards: Expr | None = None
        for source in self._clauses("source"):
            value = check.value(source.items[1], self.scope)
            if value.type.kind == "int":
                self.funds.append((source.items[1], value))
            else:
                cards = check.as_cards(value, source.items[1])
                self.cards = make("union", CARDS, self.cards or const(0, CARDS), cards)
        for clause in node.lines:
            needs_cards = clause.kind in ("worth", "exempt", "optional")
            if (needs_cards and self.cards is None) or (
                clause.kind == "case" and _is_from_the_bank(node)
            ):
                example = "from table: payer.table" if needs_cards else "from cash: payer.cash"
                raise clause.fault(f"this means nothing without a line like '{example}'")

    def _clauses(self, kind: str) -> list[Node]:
        return [clause for clause in self.node.lines if clause.kind == kind]

    def _those(self, cards: Expr, kind: str, wanted: bool) -> Expr:
        """The cards that some clause of this kind names, or those that none names."""
        scope = self.scope.inner(self.card)
        test = all_of(*(negated(self.check.test(c.items[1], scope)) for c in self._clauses(kind)))
        each = Local("", CARD)
        test = substitute(negated(test) if wanted else test, {self.card: read(each)})
        return make("keep", CARDS, cards, test, TRUE, value=each)

    def _payable(self) -> Expr:
        assert self.cards is not None
        return self._those(make("minus", CARDS, self.cards, read(self.picked)), "exempt", False)

    def _worth(self) -> Expr:
        clauses = self._clauses("worth")
        if len(clauses) != 1:
            raise self.node.items[0].fault(
                "a payment in cards has one line like 'worth card.value'"
            )
        return self.check.typed(clauses[0].items[0], INT, self.scope.inner(self.card))

    def lower(self) -> None:
        lowering, span, name = self.lowering, self.span, self.node.name
        cases = {case.name: case for case in self._clauses("case")}
        for case in self._clauses("case"):
            if case.name not in ("short", "overpaid") or cases[case.name] is not case:
                raise case.items[0].fault("a payment has one 'when short' and one 'when overpaid'")
        paid, amount = read(self.paid), read(self.amount)
        after = lowering.hooks.at("after", "payment", name, self.scope, span)
        body = Body("payment", self.scope, after)
        steps = [assign(self.paid, const(0), span), assign(self.picked, const(0, CARDS), span)]
        steps += lowering.hooks.at("before", "payment", name, self.scope, span)
        if _is_from_the_bank(self.node):
            steps.append(assign(self.paid, amount, span))
        if "short" in cases:
            steps += self._when_short(cases["short"], after)
        for place, fund in self.funds:
            part = Local("", INT)
            pair = make("list", list_of(INT), fund, make("sub", INT, amount, paid))
            taking = lowering.statements.write(
                place, make("sub", INT, fund, read(part)), self.scope
            )
            taking.append(assign(self.paid, make("add", INT, paid, read(part)), span))
            steps.append(assign(part, make("smallest", INT, pair), span))
            steps += when(make("lt", BOOL, const(0), read(part)), taking, span)
        if self.cards is not None:
            if not self._clauses("deliver"):
                raise self.node.items[0].fault("say where the cards go, in a 'deliver' line")
            steps += self._picking()
        for clause in self._clauses("deliver"):
            steps += lowering.statements.block(clause.items[1], body)
        if "overpaid" in cases:
            change = lowering.statements.block(cases["overpaid"].items[1], body)
            steps += when(make("lt", BOOL, amount, paid), change, span)
        lowering.program.routines[f"payment {name}"] = Routine(self.parameters, steps + after, span)

    def _when_short(self, case: Node, after: list[Stmt]) -> list[Stmt]:
        span = case.span
        means = const(0)
        for _, fund in self.funds:
            means = make("add", INT, fund, means)
        reckoning: list[Stmt] = []
        if self.cards is not None:
            each = Local("", CARD)
            cards = make("members", list_of(CARD), self._all_payable(reckoning))
            worth = substitute(self._worth(), {self.card: read(each)})
            means = make("add", INT, make("sum", INT, cards, TRUE, worth, value=each), means)
        body = self.lowering.statements.block(
            case.items[1], Body("short", Scope.of(self.parameters))
        )
        key = f"short {self.node.name}"
        self.lowering.program.routines[key] = Routine(self.parameters, body, span)
        waived = Local("", optional(BOOL))
        is_waived = make("ne", BOOL, read(waived), NOTHING)
        steps = [
            Stmt("call", span, tuple(map(read, self.parameters)), value=key),
            *take_result(waived, span),
            *when(is_waived, [*after, Stmt("return", span)], span),
        ]
        return reckoning + when(make("lt", BOOL, means, read(self.amount)), steps, span)

    def _all_payable(self, steps: list[Stmt]) -> Expr:
        """The cards that can pay, now or once others have. Adds to `steps` what that takes."""
        payable, span = self._payable(), self.span
        scope = self.scope.inner(self.card)
        tests = (self.check.test(clause.items[1], scope) for clause in self._clauses("exempt"))
        if all(self.picked not in test.free for test in tests):
            return payable
        every = Local("", CARDS)
        more = [assign(self.picked, make("union", CARDS, read(self.picked), payable), span)]
        steps.append(Stmt("while", span, (make("nonempty", BOOL, payable),), (more,)))
        steps += [
            assign(every, read(self.picked), span),
            assign(self.picked, const(0, CARDS), span),
        ]
        return read(every)

    def _picking(self) -> list[Stmt]:
        """The payer picks cards one at a time. They stay where they are until delivered."""
        lowering, span, name = self.lowering, self.span, self.node.name
        actions = lowering.actions
        options, may_stop, is_open = Local("", CARDS), Local("", BOOL), Local("", BOOL)
        shown = [*self.parameters[1:], self.paid, self.picked]
        given = [Local(local.name, local.type) for local in (*shown, options, may_stop)]
        parameters = [Local("me", PLAYER), *given]
        assert self.cards is not None
        choice = Choice(Local("card", CARD), read(given[-2]), True, [], self.node.items[0].span)
        taken = parameter_of(lowering.world, choice._replace(source=self.cards))
        rules = [
            actions.plain_rule(ActionKind(PAY, (taken,), span), [], [choice], name, parameters)
        ]
        only_optional = FALSE
        if optional_clauses := self._clauses("optional"):
            only_optional = negated(
                make("nonempty", BOOL, self._those(read(options), "optional", False))
            )
            guard = Guard("only optional cards are left", read(given[-1]), optional_clauses[0].span)
            kind = ActionKind(STOP_PAYING, (), span)
            rules.append(actions.plain_rule(kind, [guard], [], name, parameters))
        key = f"payment {name}"
        actions.add(key, name, parameters, rules, span, self.node.note)

        picked = make("union", CARDS, read(self.picked), make("single", CARDS, read(self.card)))
        adding = [
            assign(self.paid, make("add", INT, read(self.paid), self._worth()), span),
            assign(self.picked, picked, span),
        ]
        closing = [assign(is_open, FALSE, span)]
        arguments = (*map(read, shown), read(options), only_optional)
        asking = [
            *lowering.questions.ask(key, span, read(self.payer), *arguments),
            *take_result(self.card, span),
            *when(make("eq", BOOL, read(self.card), NOTHING), closing, span, adding),
        ]
        one = [
            assign(options, self._payable(), span),
            *when(make("nonempty", BOOL, read(options)), asking, span, closing),
        ]
        owes = all_of(read(is_open), make("lt", BOOL, read(self.paid), read(self.amount)))
        return [assign(is_open, TRUE, span), Stmt("while", span, (owes,), (one,))]
