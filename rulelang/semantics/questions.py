"""The statements that stop to ask a player: acts, chooses, secret choices and reactions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulelang.errors import Span, suggestion
from rulelang.runtime import layout as at
from rulelang.runtime.actions import CHANCE, ActionKind
from rulelang.runtime.types import BOOL, INT, PLAYER, TEXT, list_of, optional
from rulelang.semantics.actions import DECLINE
from rulelang.semantics.body import Body, assign, store, take_result, when
from rulelang.semantics.choices import choice_of, parameter_of
from rulelang.semantics.fold import (
    FALSE,
    NOTHING,
    TRUE,
    all_of,
    const,
    load,
    make,
    negated,
    read,
)
from rulelang.semantics.ir import Expr, Local, Stmt
from rulelang.syntax.nodes import Node, children

if TYPE_CHECKING:
    from rulelang.semantics.lower import Lowering

_CANCELLED, _CANCELLED_OUTRIGHT = 1, 2


class Questions:
    def __init__(self, lowering: Lowering) -> None:
        self.lowering = lowering
        self.world = lowering.world
        self.check = lowering.world.expressions

    def ask(self, key: str, span: Span, seat: Expr, *arguments: Expr) -> list[Stmt]:
        return [
            *self.lowering.claims.at_rest(span),
            Stmt("ask", span, (seat, *arguments), value=key),
        ]

    def _called(self, call: Node, kinds: tuple[str, ...], body: Body) -> list[Expr]:
        actions = self.lowering.actions
        known = [name for name, node in actions.declared.items() if node.kind in kinds]
        if call.name not in known:
            hint = suggestion(call.name, known)
            raise call.items[0].fault(f"there is no {kinds[0]} called '{call.name}'{hint}")
        parameters = actions.parameters(call.name)
        return self.check.arguments(parameters, children(call.items[1]), call, body.scope)

    def acts(self, line: Node, body: Body) -> list[Stmt]:
        who, call, until = line.items
        span, actions = line.span, self.lowering.actions
        arguments = [self.check.typed(who, PLAYER, body.scope)]
        arguments += self._called(call, ("decision", "phase", "turn"), body) if call else ()
        name = call.name if call else body.decision
        if not name:
            raise line.fault("outside a phase, say which decision: 'acts in ...'")
        offered = [action.name for action in actions.offers.get(name, ())]
        if not offered:
            where = "with no 'in'" if name == "turn" else f"with 'in {name}'"
            raise line.fault(f"no action can be taken here; declare one {where}")
        if until is None:
            clear = [store(at.RESULT, NOTHING, span)] * bool(actions.closing & set(offered))
            return [*self.ask(name, span, *arguments), *clear]
        for closing in until.items:
            if closing.text not in offered:
                hint = suggestion(closing.text, offered)
                raise closing.fault(f"'{name}' has no action called '{closing.text}'{hint}")
        steps = []
        for index, argument in enumerate(arguments):
            if argument.op != "const" and (argument.op != "local" or argument.value.is_variable):
                steps.append(assign(fixed := Local("", argument.type), argument, span))
                arguments[index] = read(fixed)
        taken = Local("", optional(TEXT))
        wanted = const(tuple(closing.text for closing in until.items), list_of(TEXT))
        goes_on = negated(make("contains", BOOL, read(taken), wanted))
        again = [*self.ask(name, span, *arguments), *take_result(taken, span)]
        return [*steps, assign(taken, NOTHING, span), Stmt("while", span, (goes_on,), (again,))]

    def _choosing(
        self, line: Node, binder: Node, verb: Node | None, body: Body, seat: Expr
    ) -> tuple[list[Stmt], Expr]:
        """Declare the decision of one `chooses`. Return the steps that ask it, and its options."""
        actions, span = self.lowering.actions, binder.span
        may_decline, is_secret = line.kind == "may_choose", line.kind == "sealed"
        choice = choice_of(self.check, binder, body.scope)
        name = verb.text if verb else binder.name
        if name == CHANCE or (name == DECLINE and may_decline):
            raise (verb or binder).fault(f"the engine has its own '{name}'; rename this")
        test = all_of(*(guard.test for guard in choice.guards))
        options = self.check.selected(choice.local, choice.source, test)
        # The options are worked out when listed, so they stay right when cards are dealt afresh.
        me = seat.value if is_secret else Local("me", PLAYER)
        in_scope = [value.value for value in body.scope.names.values() if value.op == "local"]
        used = (part.value for part in options.walk() if part.op == "local")
        needed = [
            local for local in dict.fromkeys(used) if local in options.free and local is not me
        ]
        about = [local for local in in_scope if local.type.kind == "card"][-1:]
        given = [*about, *(local for local in needed if local not in about)]
        kind = ActionKind(name, (parameter_of(self.world, choice),), span, "", is_secret)
        rules = [actions.plain_rule(kind, [], [choice], "", [me, *about])]
        if may_decline:
            rules.append(actions.plain_rule(ActionKind(DECLINE, (), span), [], [], "", [me]))
        key = f"choice {len(self.lowering.program.decisions)}"
        actions.add(key, name, [me, *given], rules, span, shown=len(about))
        return self.ask(key, line.span, seat, *map(read, given)), options

    def chooses(self, line: Node, body: Body) -> list[Stmt]:
        who, binder, verb, *unless_forced = line.items
        span = line.span
        seat = self.check.typed(who, PLAYER, body.scope)
        asking, offered = self._choosing(line, binder, verb, body, seat)
        options = Local("", offered.type)
        items = self.check.as_list(read(options), binder)
        type_ = items.type.item
        local = Local(binder.name, optional(type_) if line.kind == "may_choose" else type_)
        body.scope.names[local.name] = read(local)
        steps = [*asking, *take_result(local, span)]
        if not any(unless_forced):
            return steps
        is_forced = make("eq", BOOL, make("len", INT, items), const(1))
        forced = [assign(local, make("first", type_, items), span)]
        return [assign(options, offered, span), *when(is_forced, forced, span, steps)]

    def sealed(self, line: Node, body: Body) -> list[Stmt]:
        """Everyone chooses in turn, unseen. Then the block runs for each, with their choice."""
        binder, verb, block = line.items
        world, span = self.world, line.span
        me = Local("me", PLAYER)
        asking, offered = self._choosing(line, binder, verb, body.inner(me), read(me))
        type_ = self.check.as_list(offered, binder).type.item
        if type_.kind == "group":
            raise binder.fault("a group cannot be chosen in secret; choose one of its cards")
        pair = (
            world.allocate(binder.name, optional(type_), PLAYER, None, line),
            world.allocate(binder.name, optional(offered.type), PLAYER, None, line),
        )
        world.layout.sealed.append(pair)
        choice_at, options_at = (make("add", INT, read(me), const(h.address)) for h in pair)
        chosen = Local(binder.name, type_)
        choosers, choices = Local("", list_of(PLAYER)), Local("", list_of(optional(type_)))
        choosing = [
            *asking,
            store(choice_at, load(at.RESULT, type_), span),
            store(at.RESULT, NOTHING, span),
            store(options_at, offered, span),
        ]
        slots = [load(pair[0].address + seat, type_) for seat in range(world.layout.players)]
        own = make("item", type_, read(choices), make("add", INT, read(me), const(1)))
        acting = [
            assign(chosen, own, span),
            *self.lowering.statements.block(block, body.inner(me, chosen)),
        ]
        clearing = [store(choice_at, NOTHING, span), store(options_at, NOTHING, span)]
        return [
            assign(choosers, world.in_play, span),
            Stmt("for", span, (read(choosers),), (choosing,), me),
            assign(choices, make("list", choices.type, *slots), span),
            Stmt("for", span, (read(choosers),), (clearing,), me),
            Stmt("for", span, (read(choosers),), (acting,), me),
        ]

    def unless(self, line: Node, body: Body) -> list[Stmt]:
        """The two sides answer in turn, for as long as each answer cancels the one before."""
        who, call, source, block, otherwise = line.items
        check, scope, span = self.check, body.scope, line.span
        given = [
            *self._called(call, ("threat",), body),
            check.typed(source, PLAYER, scope) if source else check.names.me(scope),
            check.typed(who, PLAYER, scope),
        ]
        held = [Local("", value.type) for value in given]
        answers, is_open, result = Local("", INT), Local("", BOOL), Local("", optional(INT))
        is_cancelled = make("eq", BOOL, make("mod", INT, read(answers), const(2)), const(1))
        asked = make("if", PLAYER, is_cancelled, read(held[-2]), read(held[-1]))
        answered = [
            assign(answers, make("add", INT, read(answers), const(1)), span),
            assign(is_open, make("eq", BOOL, read(result), const(_CANCELLED)), span),
        ]
        declined = make("eq", BOOL, read(result), NOTHING)
        answering = [
            *self.ask(call.name, span, asked, *map(read, held), read(answers)),
            *take_result(result, span),
            *when(declined, [assign(is_open, FALSE, span)], span, answered),
        ]
        stands, cancelled = (self.lowering.statements.block(b, body) for b in (block, otherwise))
        return [
            *(assign(local, value, span) for local, value in zip(held, given, strict=True)),
            assign(answers, const(0), span),
            assign(is_open, TRUE, span),
            Stmt("while", span, (read(is_open),), (answering,)),
            *when(negated(is_cancelled), stands, span, cancelled),
        ]

    def cancel(self, line: Node, body: Body) -> list[Stmt]:
        if body.kind != "reaction":
            raise line.fault("'cancel' belongs in a reaction")
        result = const(_CANCELLED_OUTRIGHT if line.items[0] else _CANCELLED)
        return [*body.epilogue, store(at.RESULT, result, line.span), Stmt("return", line.span)]
