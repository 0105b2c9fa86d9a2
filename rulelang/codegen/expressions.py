"""IR expressions to Python.

An expression may need statements before it: loops are written out, because on CPython 3.11 a
comprehension costs a call.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import assert_never

from rulelang import limits
from rulelang.codegen.masks import Masks
from rulelang.codegen.skeleton import Skeleton
from rulelang.codegen.writer import Writer
from rulelang.ir import nodes as ir
from rulelang.ir import operations as ops
from rulelang.ir.build import is_true, operand_of
from rulelang.ir.costs import FREE_WORK, LEAST_WORK, MIN_LOOP_WORK, Costs
from rulelang.ir.derived import Derived
from rulelang.ir.nodes import Binary, Const, Expr, Function, ListOf, Loop, LoopKind, Unary
from rulelang.ir.operations import Cost
from rulelang.ir.reuse import may_fail, reads_state, shape_of
from rulelang.runtime import layout as at
from rulelang.runtime.machine import SHALLOW, Point
from rulelang.runtime.types import Kind, Order

#: An operation that is not here is a call, by its name: of its `compute`, or, if it reads the
#: state, of the method of `Zones`.
TEMPLATES: dict[ops.Operation, str] = {
    ops.EQ: "({0} == {1})",
    ops.NE: "({0} != {1})",
    ops.LT: "({0} < {1})",
    ops.LE: "({0} <= {1})",
    ops.ADD: "({0} + {1})",
    ops.SUB: "({0} - {1})",
    ops.MUL: "({0} * {1})",
    ops.DIV: "({0} // {1})",
    ops.MOD: "({0} % {1})",
    ops.CONCAT: "({0} + {1})",
    ops.CONTAINS: "({0} in {1})",
    ops.NTH: "{0}[{1}]",
    ops.LENGTH: "len({0})",
    ops.UNION: "({0} | {1})",
    ops.INTER: "({0} & {1})",
    ops.MINUS: "({0} & ~{1})",
    ops.SIZE: "({0}).bit_count()",
    ops.SINGLE: "BIT[{0}]",
    ops.MEMBERS: "MEMBERS[{0}]",
    ops.ORDINAL: "{0}",
    ops.AT_ORDINAL: "{0}",
    ops.OFFSET: "({0} + {1})",
    ops.IS_GROUP: "({0} >= {1})",
    ops.CARDS_IN: "s[{0}]",
    ops.ZONE_OF: f"s[{at.WHERE}][{{0}}]",
}
_OPPOSITES = {ops.LT: ">=", ops.LE: ">", ops.IS_GROUP: "<"}
_GROUP_MEMO_SIZE = 48


class Expressions:
    def __init__(self, out: Writer, skeleton: Skeleton) -> None:
        self.out = out
        self.skeleton = skeleton
        self.machine = machine = skeleton.machine
        self.layout = machine.layout
        self.costs = costs = Costs(skeleton.plan.program)
        self.masks = Masks(self, out, costs)
        #: The functions that have been called, by their Python names; some are yet to be written.
        self.functions: dict[Function, str] = {}
        self.unwritten: list[Function] = []
        #: Whether the function being written has a `depth` to hand on.
        self._has_depth = False
        self.derived = Derived(machine.layout, costs.values)
        self._memos: dict[Hashable, tuple[dict[int, object], object]] = {}
        self._is_remembering = False

    def value(self, expr: Expr) -> str:
        out = self.out
        match expr:
            case ir.Read():
                return out.local(expr.local)
            case Const():
                return out.constant(expr.value)
            case Binary():
                text = self._binary(expr) or self._operation(expr)
            case ir.Load():
                text = f"s[{self.value(expr.address)}]"
            case Unary():
                text = self._unary(expr) or self._operation(expr)
            case ir.Lookup():
                text = f"{out.constant(expr.table)}[{self.value(expr.key)}]"
            case Loop():
                text = self._from_index(expr) or self._remembered_loop(expr) or self._loop(expr)
            case ir.And() | ir.Or():
                text = self._logic(expr, as_test=False)
            case ir.If():
                text = self._choice(expr)
            case ir.Let():
                self.bind(expr.local, expr.bound)
                return self.value(expr.body)
            case ListOf():
                text = f"({''.join([f'{self.value(item)}, ' for item in expr.items])})"
            case ir.Call():
                text = self._call(expr)
            case ir.WithItem():
                items = self.gone_through(expr.items, ops.WITH_ITEM.cost)
                text = f"with_item({items}, {self.value(expr.position)}, {self.value(expr.value)})"
            case ir.Mark():
                self.mark(expr.point)
                return self.value(expr.value)
            case _:
                assert_never(expr)
        return out.short(text)

    def named(self, expr: Expr) -> str:
        return self.out.named(self.value(expr))

    def test(self, expr: Expr) -> str:
        """Python that is truthy when the expression is true."""
        match expr:
            case Binary() if expr.op is ops.HAS:
                card, cards = expr.left, expr.right
                if isinstance(cards, Const):
                    return f"{self.masks.flags(cards.value)}[{self.value(card)}]"
                return f"({self.value(cards)} & BIT[{self.value(card)}])"
            case Unary() if expr.op is ops.NONEMPTY:
                return self.value(expr.operand)
            case ir.And() | ir.Or():
                return self.out.short(self._logic(expr, as_test=True))
            case ir.Let():
                self.bind(expr.local, expr.bound)
                return self.test(expr.body)
        return self.value(expr)

    def _operation(self, expr: Unary | Binary) -> str:
        op = expr.op
        parts = [
            self.gone_through(e, op.cost) if e.type.of else self.value(e) for e in expr.operands
        ]
        if op in TEMPLATES:
            return TEMPLATES[op].format(*parts)
        text = f"{op.name}({', '.join(['s', *parts] if op.reads else parts)})"
        is_made = op.cost is Cost.COMBINING and expr.type.of
        return self.paid_for(text, expr, op.cost) if is_made else text

    def gone_through(self, expr: Expr, cost: Cost) -> str:
        """A value for something that goes through it, once that has been paid for."""
        text = self.value(expr)
        return self.paid_for(text, expr, cost) if self.costs.is_paid_for(cost, expr) else text

    def paid_for(self, text: str, expr: Expr, cost: Cost) -> str:
        out, each = self.out, self.costs.per_item(cost, expr)
        name = out.named(text)
        if cost.is_deep and expr.type.item.kind is Kind.LIST:
            out.charge(f"work_on({name}, {each})")
            return name
        is_there = f"{name} and " if expr.type.optional else ""
        with out.block(f"if {is_there}len({name}) > {LEAST_WORK // each}:"):
            out.charge(f"len({name}) * {each}")
        return name

    def key(self, locals_: Iterable[ir.Local]) -> None:
        """Pay for looking something up by these."""
        for local in locals_:
            self.gone_through(ir.Read(local.type, local), ops.RECALL.cost)

    def _unary(self, expr: Unary) -> str | None:
        """Python that does better than the operation's template or call, if there is any."""
        operand = expr.operand
        match expr.op:
            case ops.NOT if isinstance(operand, Binary) and operand.op in _OPPOSITES:
                left, right = (self.gone_through(e, operand.op.cost) for e in operand.operands)
                return f"({left} {_OPPOSITES[operand.op]} {right})"
            case ops.NOT:
                return f"(not {self.test(operand)})"
            case ops.NONEMPTY:
                return f"(not not {self.test(expr)})"
            case ops.NEED:
                first, name = self.out.caught(self.value(operand))
                return f"({name} if {first} is not None else need(None))"
            case ops.BOUNDED:
                name = self.named(operand)
                return f"({name} if -1073741823 < {name} < 1073741823 else bounded({name}))"
            case ops.SMALL if not expr.type.item.item.of:
                name = self.named(operand)
                with self.out.block(f"if len({name}) > {limits.FEW_LISTS}:"):
                    self.out.line(f"small({self.paid_for(name, operand, expr.op.cost)})")
                return name
            case ops.FIRST if cards := operand_of(ops.MEMBERS, operand):
                name = self.named(cards)
                return f"(({name} & -{name}).bit_length() - 1 if {name} else nothing_there())"
            case ops.FIRST if not isinstance(operand, Const):
                name = self.named(operand)
                return f"({name}[0] if {name} else nothing_there())"
            case ops.LARGEST | ops.SMALLEST if isinstance(operand, ListOf):
                if len(operand.items) == 2 and expr.type.kind is not Kind.LIST:
                    one, other = map(self.named, operand.items)
                    beats = ">" if expr.op is ops.LARGEST else "<"
                    return f"({one} if {one} {beats} {other} else {other})"
            case ops.OWNER:
                zone, groups_from = self.named(operand), self.layout.groups_from
                return f"OWNERS[{zone} if {zone} < {groups_from} else s[{zone} + {at.GROUP_HOME}]]"
            case ops.BY_PLACE:
                mask = self.named(operand)
                return f"((ALL_UNLIKE[{mask}] or by_place(s, {mask})) if {mask} else ())"
            case ops.IN_ORDER if operand.type.name == Order.ORDERED:
                return f"s[{self.value(operand)} + {self.layout.listed_count}]"
        return None

    def _binary(self, expr: Binary) -> str | None:
        """As `_unary`."""
        out, left, right = self.out, expr.left, expr.right
        match expr.op:
            case ops.EQ | ops.NE if isinstance(right, Const) and right.value is None:
                value, _ = out.caught(self.value(left))
                return f"({value} {'is' if expr.op is ops.EQ else 'is not'} None)"
            case ops.HAS:
                return f"(not not {self.test(expr)})"
            case ops.MINUS if isinstance(right, Const):
                rest = self.layout.card_types["Card"] & ~right.value
                return f"({self.value(left)} & {out.constant(rest)})"
            case ops.DIV | ops.MOD if may_fail(expr):
                number, divisor = self.value(left), self.value(right)
                return TEMPLATES[expr.op].format(number, f"({divisor} or divides_by_zero())")
            case ops.SPAN:
                return self.paid_for(
                    f"SPANS[{self.value(left)}, {self.value(right)}]", expr, expr.op.cost
                )
            case ops.LEFT_OF if not isinstance(right, Const):
                seats, seat = self.named(left), self.named(right)
                after = out.named(f"({seat} + 1) % {self.layout.players}")
                return f"({after} if {after} in {seats} else left_of({seats}, {seat}))"
            case ops.WITHOUT if _is_in_play(left) and isinstance(right, ListOf) and right.size < 4:
                return f"WITHOUT[{self.value(left)}, {self.value(right)}]"
            case ops.ITEM:
                items, place = self.named(left), self.named(right)
                is_within = f"0 < {place} <= len({items})"
                return f"({items}[{place} - 1] if {is_within} else item({items}, {place}))"
        return None

    def bind(self, local: ir.Local, value: Expr) -> None:
        self.costs.values[local] = value
        self.out.line(f"{self.out.local(local)} = {self.value(value)}")

    def mark(self, point: Point) -> None:
        if not self.machine.mode.traced:  # That only replays what another build has played.
            self.out.line(f"reach({self.skeleton.plan.points[point]})")

    def _logic(self, expr: ir.And | ir.Or, as_test: bool) -> str:
        out, is_and = self.out, isinstance(expr, ir.And)
        write = self.test if as_test else self.value
        left = write(expr.left)
        start = len(out.lines)
        right = write(expr.right)
        if len(out.lines) == start:
            return f"({left} {'and' if is_and else 'or'} {right})"
        needed, name = out.cut(start), out.fresh()
        out.line(f"{name} = {left}")
        with out.block(f"if {name}:" if is_and else f"if not {name}:"):
            out.paste(needed)
            out.line(f"{name} = {right}")
        return name

    def _choice(self, expr: ir.If) -> str:
        out = self.out
        test = self.test(expr.test)
        start = len(out.lines)
        then, before_then = self.value(expr.then), out.cut(start)
        otherwise, before_otherwise = self.value(expr.otherwise), out.cut(start)
        if not before_then and not before_otherwise:
            return f"({then} if {test} else {otherwise})"
        name = out.fresh()
        with out.block(f"if {test}:"):
            out.paste(before_then)
            out.line(f"{name} = {then}")
        with out.block("else:"):
            out.paste(before_otherwise)
            out.line(f"{name} = {otherwise}")
        return name

    def function(self, function: Function) -> str:
        if function not in self.functions:
            self.functions[function] = self.skeleton.function("function", function).__name__
            self.unwritten.append(function)
        return self.functions[function]

    def _call(self, call: ir.Call) -> str:
        self.out.charges += 1
        depth = ["depth"] if self._has_depth and call.function.counts_depth else []
        arguments = ", ".join(["s", *map(self.value, call.arguments), *depth])
        return f"{self.function(call.function)}({arguments})"

    def write_function(self, function: Function) -> None:
        """One that reads no state remembers its results, with the points that each one reached."""
        out, name, body = self.out, self.functions[function], function.body
        out.span, self._has_depth = function.span, function.counts_depth
        names = [out.local(parameter) for parameter in function.parameters]
        is_only_marked = self.machine.mode.coverage and body.reads and not reads_state(function)
        with out.function(name, *names, *(["depth=0"] if self._has_depth else [])):
            memo = out.constant({}) if is_only_marked or not body.reads else ""
            if memo:
                self.key(function.parameters)
                again = "reach_all(known[1]); return known[0]" if is_only_marked else "return known"
                out.line(f"key = {', '.join(names) or '()'}")
                out.line(f"if (known := {memo}.get(key, s)) is not s: {again}")
            if function.is_recursive:
                self.count_call(name, [*names, "depth"], self.costs.of_expr(body))
            else:
                self.charge_if_heavy(self.costs.of_expr(body))
            if is_only_marked:
                out.line("taken = take_reached()")
            result = self.named(body)
            if memo:
                points = ", reached_since(taken)" if is_only_marked else ""
                out.line(f"if len({memo}) >= MEMO_SIZE: {memo}.clear()")
                out.line(f"{memo}[key] = {result}{points}")
            out.line(f"return {result}")
        self._has_depth = False

    def count_call(self, name: str, parameters: list[str], cost: int) -> None:
        """Begin a function that can call itself. The last of its parameters is `depth`."""
        # The call that `deeper` makes again is counted twice.
        edges = SHALLOW, limits.CALL_DEPTH * self.out.lenience + 2
        again = f"deeper({name}, s, {', '.join(parameters)})"
        self.out.line(f"if (depth := depth + 1) in {edges}: return {again}")
        self.out.charge(cost, least=MIN_LOOP_WORK)

    def charge_if_heavy(self, cost: int) -> None:
        if cost > FREE_WORK:
            self.out.charge(cost)

    def items(self, source: Expr, each: int) -> str:
        """Python for a loop's items, once the loop has been paid for."""
        text = self.value(source)
        if self.costs.is_charged(source, each):
            text = self.out.named(text)
            self.out.charge(f"len({text}) * {max(each, LEAST_WORK)}")
        return text

    def provided(self, test: Expr) -> AbstractContextManager[None]:
        return nullcontext() if is_true(test) else self.out.block(f"if {self.test(test)}:")

    def _loop(self, loop: Loop) -> str:
        out = self.out
        match loop.kind:
            case LoopKind.KEEP:
                return self.masks.keep(loop)
            case LoopKind.SUM:
                return self.masks.total(loop) or self._gathered(loop, "0", "{0} += {1}")
            case LoopKind.MERGED:
                return self._gathered(loop, "0", "{0} |= {1}")
            case LoopKind.MAP:
                return f"tuple({self._gathered(loop, '[]', '{0}.append({1})')})"
            case LoopKind.FLAT:
                limit = f"if len({{0}}) > {limits.LIST_ITEMS}: short({{0}})"
                return f"tuple({self._gathered(loop, '[]', '{0} += {1}', limit)})"
            case LoopKind.ANY:
                return self._gathered(loop, "False", "{0} = {1}", "break")
            case LoopKind.FIND:
                name = self._gathered(loop, "0", "{0} = {1}", "break")
                out.line("else: nothing_there()")
                return name
            case LoopKind.HIGHEST | LoopKind.LOWEST:
                each, key, best = out.local(loop.local), out.fresh(), out.fresh()
                beats = f"{key} {'>' if loop.kind is LoopKind.HIGHEST else '<'} {best}"
                steps = (
                    f"{key} = {{1}}",
                    f"if not {{0}} or {beats}: {{0}} = [{each}]; {best} = {key}",
                    f"elif {key} == {best}: {{0}}.append({each})",
                )
                return f"tuple({self._gathered(loop, '()', *steps)})"
            case _:
                assert_never(loop.kind)

    def _gathered(self, loop: Loop, start: str, *steps: str) -> str:
        """The variable in which a loop leaves its result. A step has it as {0}, the body as {1}."""
        out = self.out
        items, name = self.items(loop.source, self.costs.of_iteration(loop)), out.fresh()
        out.line(f"{name} = {start}")
        with out.block(f"for {out.local(loop.local)} in {items}:"), self.provided(loop.test):
            body = self.gone_through(loop.body, loop.kind.cost)
            for step in steps:
                out.line(step.format(name, body))
        return name

    @contextmanager
    def remembered(self, name: str, groups: Expr, key: Hashable, owner: object) -> Iterator[None]:
        """The block gives the variable `name` its value, if the groups have changed since it did.

        Places with equal keys share what they remember. `owner` is kept, since a key may hold ids.
        """
        out = self.out
        memo = out.constant(self._memos.setdefault(key, ({}, owner))[0])
        listed = self.named(groups)
        with out.block(f"if seen := {memo}.get(id({listed})):"):
            out.line(f"{name} = seen[1]")
        with out.block("else:"):
            was_remembering, self._is_remembering = self._is_remembering, True
            yield
            self._is_remembering = was_remembering
            out.line(f"if len({memo}) >= {_GROUP_MEMO_SIZE}: {memo}.clear()")
            # Holding the tuple keeps its id from being used again.
            out.line(f"{memo}[id({listed})] = {listed}, {name}")

    def _remembered_loop(self, loop: Loop) -> str | None:
        if self._is_remembering or not self.derived.is_settled_by_its_source(loop):
            return None
        shapes = (shape_of(part, (loop.local,)) for part in (loop.test, loop.body))
        key = (loop.kind, self.derived.meaning(loop.source).type, *shapes)
        with self.remembered(name := self.out.fresh(), loop.source, key, loop):
            self.out.line(f"{name} = {self._loop(loop)}")
        return name

    def _from_index(self, loop: Loop) -> str | None:
        """The cards of the groups whose key has some value, from one pass for all the values."""
        found = self.derived.of_selection(loop)
        if found is None or found[0].type.kind is Kind.LIST:
            return None
        out, groups, (key, wanted) = self.out, loop.source, found
        shapes = (shape_of(part, (loop.local,)) for part in (key, loop.body))
        with self.remembered(index := out.fresh(), groups, ("index", groups.type, *shapes), loop):
            out.line(f"{index} = {{}}")
            items = self.items(groups, self.costs.of_iteration(loop))
            with out.block(f"for {out.local(loop.local)} in {items}:"):
                name = self.named(key)
                out.line(f"{index}[{name}] = {index}.get({name}, 0) | {self.value(loop.body)}")
        return f"{index}.get({self.value(wanted)}, 0)"


def _is_in_play(expr: Expr) -> bool:
    address = expr.address if isinstance(expr, ir.Load) else None
    return isinstance(address, Const) and address.value == at.IN_PLAY
