"""Check statements, and lower them to the IR."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulelang.errors import suggestion
from rulelang.runtime import layout as at
from rulelang.runtime.machine import Point
from rulelang.runtime.types import INT, PLAYER, list_of
from rulelang.semantics import operators
from rulelang.semantics.body import Body, assign, store, tell, when
from rulelang.semantics.fold import const, load, make, read
from rulelang.semantics.ir import Expr, Local, Stmt
from rulelang.semantics.moves import Moves
from rulelang.semantics.names import ENGINE
from rulelang.semantics.scope import Scope
from rulelang.syntax import habits
from rulelang.syntax.nodes import Node, children

if TYPE_CHECKING:
    from rulelang.semantics.lower import Lowering

_MISPLACED = {
    "require": "'require' belongs at the start of an action, before anything is done",
    "spend": "'spend' belongs at the start of an action, before anything is done",
    "phase": "a phase belongs directly in the turn or the round; here, use a 'step'",
    "return": "'return' belongs in a 'define'; to leave early, write 'stop'",
    "replace": "'replace' belongs directly under 'extend'",
    "extend": "this 'extend' belongs directly under another 'extend'",
    "drop": "'remove' belongs directly under 'extend'",
}


class Statements:
    def __init__(self, lowering: Lowering) -> None:
        self.lowering = lowering
        self.world = lowering.world
        self.check = lowering.world.expressions
        moves, questions, flow = Moves(self.world), lowering.questions, lowering.flow
        self._by_kind = {
            "let": self._let,
            "assign": self._assign,
            "increase": self._assign,
            "decrease": self._assign,
            "run": self._run,
            "if": self._if,
            "while": self._while,
            "for": self._for,
            "repeat": self._repeat,
            "step": self._step,
            "stop": self._stop,
            "say": self._say,
            "eliminate": self._eliminate,
            "move": moves.move,
            "draw": moves.draw,
            "shuffle": moves.shuffle,
            "reveal": moves.reveal,
            "acts": questions.acts,
            "chooses": questions.chooses,
            "may_choose": questions.chooses,
            "sealed": questions.sealed,
            "unless": questions.unless,
            "cancel": questions.cancel,
            "pays": lowering.payments.pays,
            "collects": lowering.payments.pays,
            "pay": lowering.payments.pay,
            "take_turns": flow.take_turns,
            "end_turn": flow.end_turn,
            "end_by": lowering.hooks.end_by,
        }

    def block(self, block: Node | None, body: Body) -> list[Stmt]:
        """A nested block, whose `let` names end with it."""
        return self.lines(children(block), body.inner())

    def lines(self, lines: list[Node], body: Body) -> list[Stmt]:
        result: list[Stmt] = []
        for line in lines:
            if line.kind != "note":
                lowered = self.world.attempt(self._statement, line, body)
                if lowered is None and line.kind in ("let", "chooses", "may_choose"):
                    break  # What follows would only complain of the missing name.
                result += lowered or ()
        return result

    def _statement(self, line: Node, body: Body) -> list[Stmt]:
        if line.kind in _MISPLACED:
            raise line.fault(_MISPLACED[line.kind])
        before: list[Stmt] = []
        if self.world.coverage and line.kind != "step":
            before.append(Stmt("mark", line.span, value=Point("line", line.span)))
        body.scope.before = before
        lowered = self._by_kind[line.kind](line, body)
        return before + lowered

    def _let(self, line: Node, body: Body) -> list[Stmt]:
        local, value = self.check.formulas.let(line, body.scope)
        if value.type.kind == "zone" and not line.items[1] and not _is_a_place(line.items[2]):
            now, place = (f"'let {local.name}: {kind} = ...'" for kind in ("cards", "zone"))
            raise line.items[2].fault(
                f"write {now} for the cards that are in this zone now, or {place} for the place"
            )
        if value.op == "const" and local.name not in self.world.assigned:
            body.scope.names[local.name] = const(value.value, local.type)
            return []
        body.scope.names[local.name] = read(local)
        return [assign(local, _limited(value), line.span)]

    def _assign(self, line: Node, body: Body) -> list[Stmt]:
        target_node, node = line.items
        check, scope = self.check, body.scope
        current = check.value(target_node, scope)
        if current.type.kind == "zone" and current.op not in ("load", "local"):
            if scope.stock is None or line.kind != "assign":
                raise line.fault("a zone is changed by 'move' or 'draw'")
            return Moves(self.world).fill(current, node, scope)
        if line.kind == "assign":
            value = check.value(node, scope, current.type)
        else:
            op = "add" if line.kind == "increase" else "sub"
            value = operators.combined(check, op, current, node, line, scope)
        return self.write(target_node, check.converted(value, current.type, node, scope), scope)

    def write(self, target_node: Node, value: Expr, scope: Scope) -> list[Stmt]:
        """Give a variable, or one item of a list variable, a value of its type."""
        check, span = self.check, target_node.span
        value = _limited(value)
        if target_node.kind == "index":
            whole_node, position = target_node.items
            whole = check.value(whole_node, scope)
            if whole.type.kind == "list":
                changed = make(
                    "with_item", whole.type, whole, check.position(position, scope), value
                )
                return self.write(whole_node, changed, scope)
        name = target_node.text
        if name in scope.names:
            if (
                (local := scope.names[name].value)
                and isinstance(local, Local)
                and local.is_variable
            ):
                return [assign(local, value, span)]
            raise target_node.fault(f"'{name}' cannot be changed; copy it with 'let' first")
        address = self._address(target_node, scope)
        if address is None:
            raise target_node.fault(f"'{span.words}' is not a variable, so it cannot be changed")
        return [store(address, value, span)]

    def _address(self, target: Node, scope: Scope) -> Expr | None:
        world = self.world
        if target.kind == "attribute":
            whole = self.check.value(target.items[0], scope)
            held = self.check.names.address(whole, target.items[1].text)
            if held and world.places.declared[held[0].holder, held[0].name].kind == "var":
                return held[1]
        elif target.text in world.names:
            if world.names[target.text].kind == "var":
                return const(world.places.holding(None, target.text).address)
        elif target.text == "next_player" or (target.text == "turns" and scope.stock is not None):
            return const(ENGINE[target.text][0])
        return None

    def _run(self, line: Node, body: Body) -> list[Stmt]:
        name, parts = line.name, self.world.rules.parts
        if name == "setup" and body.scope.stock is not None and ("setup", "setup") in parts:
            return [Stmt("call", line.span, (self.check.names.me(body.scope),), value="setup")]
        if ("procedure", name) not in parts:
            others = [kind for kind, other in parts if other == name]
            known = [node.name for node in self.world.rules.all("procedure")]
            hint = (
                f"; '{name}' is declared with '{others[0]}'" if others else suggestion(name, known)
            )
            hint = hint or (f"; {habits.STATEMENTS[name]}" if name in habits.STATEMENTS else "")
            raise line.items[0].fault(f"there is no procedure called '{name}'{hint}")
        parameters = self.check.parameters(parts["procedure", name].items[1])
        arguments = self.check.arguments(parameters, children(line.items[1]), line, body.scope)
        me = self.check.names.me(body.scope)
        return [Stmt("call", line.span, (me, *arguments), value=f"procedure {name}")]

    def _if(self, line: Node, body: Body) -> list[Stmt]:
        test = self.check.test(line.items[0], body.scope)
        then, otherwise = (self.block(block, body) for block in line.items[1:])
        return when(test, then, line.items[0].span, otherwise)

    def _while(self, line: Node, body: Body) -> list[Stmt]:
        test = self.check.test(line.items[0], body.scope.inner())
        return [Stmt("while", line.span, (test,), (self.block(line.items[1], body),))]

    def _for(self, line: Node, body: Body) -> list[Stmt]:
        local, source, test = self.check.binder(line.items[0], body.scope)
        each = Local(local.name, local.type)
        items = self.check.as_list(self.check.selected(local, source, test), line)
        inner = self.block(line.items[1], body.inner(each))
        return [Stmt("for", line.span, (items,), (inner,), each)]

    def _repeat(self, line: Node, body: Body) -> list[Stmt]:
        times = make("span", list_of(INT), const(1), self.check.number(line.items[0], body.scope))
        return [
            Stmt("for", line.span, (times,), (self.block(line.items[1], body),), Local("", INT))
        ]

    def _step(self, line: Node, body: Body) -> list[Stmt]:
        if line.items[1] is not None:
            raise line.items[1].fault("a position is given only when a step is added by 'extend'")
        return self.lines(line.lines, body)

    def _stop(self, line: Node, body: Body) -> list[Stmt]:
        return [*body.epilogue, Stmt("return", line.span)]

    def _say(self, line: Node, body: Body) -> list[Stmt]:
        return [tell("say", line.span, *self.check.gaps(line.items[0], body.scope))]

    def _eliminate(self, line: Node, body: Body) -> list[Stmt]:
        seat, span = Local("", PLAYER), line.span
        seats = list_of(PLAYER)
        left = make("without", seats, load(at.IN_PLAY, seats), make("list", seats, read(seat)))
        return [
            assign(seat, self.check.typed(line.items[0], PLAYER, body.scope), span),
            store(at.IN_PLAY, left, span),
            tell("out", span, read(seat), " is out"),
        ]


def _is_a_place(node: Node) -> bool:
    return node.kind == "attribute" and node.items[1].text == "zone"


def _limited(value: Expr) -> Expr:
    """Check a number that could double each time a loop comes round."""
    if value.type.kind == "int" and not value.type.optional and _may_grow(value):
        return make("bounded", INT, value)
    return value


def _may_grow(value: Expr) -> bool:
    if value.op in ("add", "sub"):
        varying = [arg for arg in value.args if arg.op not in ("const", "lookup", "size", "len")]
        return len(varying) == 2 or any(map(_may_grow, varying))
    if value.op in ("if", "let", "mark"):
        return any(_may_grow(arg) for arg in value.args if arg.type.kind == "int")
    return value.op in ("mul", "call", "sum", "total", "largest", "smallest", "abs", "need")
