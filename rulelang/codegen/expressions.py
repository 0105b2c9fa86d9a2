"""IR expressions to Python.

An expression may need statements before it: loops are written out, because on CPython 3.11 a
comprehension costs a call.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from rulelang import limits
from rulelang.codegen.analysis import FREE_WORK, Costs
from rulelang.codegen.derived import Derived
from rulelang.codegen.masks import Masks
from rulelang.codegen.sharing import shape_of
from rulelang.codegen.writer import Writer
from rulelang.runtime import layout as at
from rulelang.runtime.machine import Machine, Point
from rulelang.semantics.evaluate import HELPERS
from rulelang.semantics.ir import LOOPS, Expr, Function

_TEMPLATES = {
    **{name: name + "({all})" for name in HELPERS},
    "load": "s[{0}]",
    "add": "({0} + {1})",
    "sub": "({0} - {1})",
    "mul": "({0} * {1})",
    "div": "({0} // {1})",
    "mod": "({0} % {1})",
    "eq": "({0} == {1})",
    "ne": "({0} != {1})",
    "lt": "({0} < {1})",
    "le": "({0} <= {1})",
    "abs": "abs({0})",
    "concat": "({0} + {1})",
    "len": "len({0})",
    "total": "sum({0})",
    "contains": "({0} in {1})",
    "lookup": "{0}[{1}]",
    "union": "({0} | {1})",
    "inter": "({0} & {1})",
    "minus": "({0} & ~{1})",
    "size": "({0}).bit_count()",
    "single": "BIT[{0}]",
    "members": "MEMBERS[{0}]",
    "where": f"s[{at.WHERE}][{{0}}]",
    "in_order": "in_order(s, {0})",
    "bag": "bag(s, {0})",
    "next_card": "next_card(s, {0})",
}
_LIST_WORK = frozenset(
    """concat total contains eq ne lt le gather merge with_item without distinct last_items largest
    smallest arranged""".split()
)
_LONG_LIST = 128
_GROUP_MEMO_SIZE = 48
#: The least that a pass of a charged loop costs, which bounds the memory that it can fill.
_LEAST_WORK = 30
#: CPython refuses an expression that is nested 200 deep.
_LONGEST = 400


class Expressions:
    def __init__(self, out: Writer, machine: Machine, costs: Costs) -> None:
        self.out = out
        self.machine = machine
        self.costs = costs
        self.masks = Masks(self, machine.layout)
        #: The functions that have been called, by their Python names; some are yet to be written.
        self.functions: dict[Function, str] = {}
        self.unwritten: list[Function] = []
        #: How many places so far draw on the fuel tank, or call something that may.
        self.charges = 0
        self.derived = Derived(machine.layout, costs.values)
        self._memos: dict[Hashable, tuple[dict[int, object], object]] = {}
        self._is_remembering = False
        self._points: dict[Point, int] = {}

    def value(self, expr: Expr) -> str:
        out, op, args = self.out, expr.op, expr.args
        if op == "const":
            return out.constant(expr.value)
        if op == "local":
            return out.local(expr.value)
        text = self._special(expr)
        if text is None:
            write = self._gone_through if op in _LIST_WORK else self.value
            parts = [write(arg) for arg in args]
            text = _TEMPLATES[op].format(*parts, all=", ".join(parts))
        return out.named(text) if len(text) > _LONGEST else text

    def _gone_through(self, expr: Expr) -> str:
        """A value for an operation that goes through it. A long list is paid for."""
        most = self.costs.most_items(expr) if expr.type.kind == "list" else 0
        if most is not None and most < _LONG_LIST:
            return self.value(expr)
        name = self.named(expr)
        if not expr.type.optional:
            self.charges += 1
            self.out.line(f"if len({name}) >= {_LONG_LIST}: pay_for(s, {name})")
        return name

    def named(self, expr: Expr) -> str:
        return self.out.named(self.value(expr))

    def test(self, expr: Expr) -> str:
        """Python that is truthy when the expression is true."""
        if expr.op == "nonempty":
            return self.value(expr.args[0])
        if expr.op == "has":
            card, cards = expr.args
            if cards.op == "const":
                return f"{self.masks.flags(cards.value)}[{self.value(card)}]"
            return f"({self.value(cards)} & BIT[{self.value(card)}])"
        if expr.op in ("and", "or"):
            return self._logic(expr, as_test=True)
        if expr.op == "let":
            self._bind(expr)
            return self.test(expr.args[1])
        return self.value(expr)

    def _special(self, expr: Expr) -> str | None:
        out, op, args = self.out, expr.op, expr.args
        if op in LOOPS:
            if (indexed := self._from_index(expr)) is not None:
                return indexed
            if self._is_remembering or (groups := self.derived.of_loop(expr)) is None:
                return self._loop(expr)
            name = out.fresh()
            source = self.derived.meaning(groups)
            rest = (shape_of(arg, (expr.value,)) for arg in args[1:])
            with self.remembered(name, groups, (op, source.type, *rest), expr):
                out.line(f"{name} = {self._loop(expr)}")
            return name
        match op:
            case "and" | "or":
                return self._logic(expr, as_test=False)
            case "not" if args[0].op in ("lt", "le"):
                left, right = map(self.value, args[0].args)
                return f"({left} {'>=' if args[0].op == 'lt' else '>'} {right})"
            case "not":
                return f"(not {self.test(args[0])})"
            case "nonempty" | "has":
                return f"(not not {self.test(expr)})"
            case "eq" | "ne" if args[1].op == "const" and args[1].value is None:
                return (
                    f"({self.named(args[0])} {'is' if op == 'eq' else 'is not'} None)"
                    if args[0].op != "const"
                    else None
                )
            case "minus" if args[1].op == "const":
                rest = self.machine.layout.card_types["Card"] & ~args[1].value
                return f"({self.value(args[0])} & {out.constant(rest)})"
            case "if":
                return self._choice(expr)
            case "let":
                self._bind(expr)
                return self.value(args[1])
            case "mark":
                self.mark(expr.value)
                return self.value(args[0])
            case "list":
                return "(" + "".join(f"{self.value(arg)}, " for arg in args) + ")"
            case "call":
                return self._call(expr)
            case "span":
                name = out.named(f"SPANS[{self.value(args[0])}, {self.value(args[1])}]")
                self.charges += 1
                out.line(f"if len({name}) >= {_LONG_LIST}: pay_for(s, {name})")
                return name
            case "need":
                name = self.named(args[0])
                return (
                    "need(None)"
                    if name == "None"
                    else f"({name} if {name} is not None else need(None))"
                )
            case "bounded":
                name = self.named(args[0])
                return f"({name} if -1073741823 < {name} < 1073741823 else bounded({name}))"
            case "first" if args[0].op == "members":
                cards = self.named(args[0].args[0])
                return f"(({cards} & -{cards}).bit_length() - 1 if {cards} else nothing_there())"
            case "left_of" if args[1].op != "const":
                seats, seat = map(self.named, args)
                after = out.named(f"({seat} + 1) % {self.machine.layout.players}")
                return f"({after} if {after} in {seats} else left_of({seats}, {seat}))"
            case "without" if _is_in_play(args[0]) and args[1].op == "list" and args[1].size < 4:
                return f"WITHOUT[{self.value(args[0])}, {self.value(args[1])}]"
            case "first" if args[0].op != "const":
                name = self.named(args[0])
                return f"({name}[0] if {name} else nothing_there())"
            case "largest" | "smallest" if args[0].op == "list" and len(args[0].args) == 2:
                one, other = map(self.named, args[0].args)
                return f"({one} if {one} {'>' if op == 'largest' else '<'} {other} else {other})"
            case "owner":
                zone, first = self.named(args[0]), self.machine.layout.groups_from
                return f"OWNERS[{zone} if {zone} < {first} else s[{zone} + {at.GROUP_HOME}]]"
            case "item":
                items, place = map(self.named, args)
                is_within = f"0 < {place} <= len({items})"
                return f"({items}[{place} - 1] if {is_within} else item({items}, {place}))"
            case "in_order" if args[0].type.name == "ordered":
                return f"s[{self.value(args[0])} + {self.machine.layout.listed_count}]"
        return None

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

    def _from_index(self, loop: Expr) -> str | None:
        """The cards of the groups whose key has some value, from one pass for all the values."""
        if (found := self.derived.of_selection(loop)) is None:
            return None
        out, (groups, _, cards), (key, wanted) = self.out, loop.args, found
        shapes = (shape_of(part, (loop.value,)) for part in (key, cards))
        with self.remembered(index := out.fresh(), groups, ("index", groups.type, *shapes), loop):
            out.line(f"{index} = {{}}")
            items = self.items(groups, self.costs.of_iteration(loop))
            with out.block(f"for {out.local(loop.value)} in {items}:"):
                name = self.named(key)
                out.line(f"{index}[{name}] = {index}.get({name}, 0) | {self.value(cards)}")
        return f"{index}.get({self.value(wanted)}, 0)"

    def _bind(self, let: Expr) -> None:
        self.costs.note(let.value, let.args[0])
        self.out.line(f"{self.out.local(let.value)} = {self.value(let.args[0])}")

    def mark(self, point: Point) -> None:
        if point not in self._points:
            self._points[point] = len(self.machine.points)
            self.machine.points.append(point)
        self.out.line(f"reach({self._points[point]})")

    def _logic(self, expr: Expr, as_test: bool) -> str:
        out = self.out
        write = self.test if as_test else self.value
        left = write(expr.args[0])
        start = len(out.lines)
        right = write(expr.args[1])
        if len(out.lines) == start:
            return f"({left} {expr.op} {right})"
        needed, name = out.cut(start), out.fresh()
        out.line(f"{name} = {left}")
        with out.block(f"if {name}:" if expr.op == "and" else f"if not {name}:"):
            out.paste(needed)
            out.line(f"{name} = {right}")
        return name

    def _choice(self, expr: Expr) -> str:
        out = self.out
        test = self.test(expr.args[0])
        start = len(out.lines)
        branches = [(self.value(arg), out.cut(start)) for arg in expr.args[1:]]
        if not branches[0][1] and not branches[1][1]:
            return f"({branches[0][0]} if {test} else {branches[1][0]})"
        name = out.fresh()
        for heading, (text, needed) in zip((f"if {test}:", "else:"), branches, strict=True):
            with out.block(heading):
                out.paste(needed)
                out.line(f"{name} = {text}")
        return name

    def function(self, function: Function) -> str:
        if function not in self.functions:
            self.functions[function] = self.out.fresh("function")
            self.unwritten.append(function)
        return self.functions[function]

    def _call(self, expr: Expr) -> str:
        name = self.function(expr.value)
        self.charges += 1
        return f"{name}({', '.join(['s', *map(self.value, expr.args)])})"

    def write_function(self, function: Function) -> None:
        """One that reads no state remembers its results."""
        out = self.out
        out.span = function.span
        names = [out.local(parameter) for parameter in function.parameters]
        with out.block(f"def {self.functions[function]}({', '.join(['s', *names])}):"):
            memo = "" if function.body.reads else out.constant({})
            if memo:
                out.line(f"key = {', '.join(names) or '()'}")
                out.line(f"if (known := {memo}.get(key, s)) is not s: return known")
            self.charge_if_heavy(self.costs.of_function(function))
            result = self.named(function.body)
            if memo:
                out.line(f"if len({memo}) >= MEMO_SIZE: {memo}.clear()")
                out.line(f"{memo}[key] = {result}")
            out.line(f"return {result}")

    def charge(self, work: str | int) -> None:
        self.charges += 1
        self.out.line(f"s[{at.FUEL}] = fuel = s[{at.FUEL}] - {work}")
        self.out.line("if fuel < 0: out_of_fuel()")

    def charge_if_heavy(self, cost: int) -> None:
        if cost > FREE_WORK:
            self.charge(min(cost, 10 * FREE_WORK))

    def items(self, source: Expr, each: int) -> str:
        """Python for a loop's items, once the loop has been paid for."""
        text = self.value(source)
        if self.costs.is_charged(source, each):
            text = self.out.named(text)
            self.charge(f"len({text}) * {max(each, _LEAST_WORK)}")
        return text

    @contextmanager
    def provided(self, test: Expr) -> Iterator[None]:
        if test.op == "const" and test.value:
            yield
        else:
            with self.out.block(f"if {self.test(test)}:"):
                yield

    def _loop(self, expr: Expr) -> str:
        out, op = self.out, expr.op
        source, test, body = expr.args
        if op == "keep":
            return self.masks.keep(expr)
        if op == "sum" and (planes := self.masks.total(expr)) is not None:
            return planes
        items = self.items(source, self.costs.of_iteration(expr))
        name = out.fresh()
        if op in ("highest", "lowest"):
            return self._best(expr, items, name)
        out.line(f"{name} = " + {"map": "[]", "flat": "[]", "any": "False"}.get(op, "0"))
        with out.block(f"for {out.local(expr.value)} in {items}:"), self.provided(test):
            step = {"map": ".append({})", "flat": " += {}", "sum": " += {}", "merged": " |= {}"}
            out.line(name + step.get(op, " = {}").format(self.value(body)))
            if op == "flat":
                out.line(f"if len({name}) > {limits.LIST_ITEMS}: short({name})")
            elif op in ("any", "find"):
                out.line("break")
        if op == "find":
            out.line("else: nothing_there()")
        return f"tuple({name})" if op in ("map", "flat") else name

    def _best(self, loop: Expr, items: str, name: str) -> str:
        out = self.out
        each, best = out.local(loop.value), out.fresh()
        out.line(f"{name} = ()")
        with out.block(f"for {each} in {items}:"), self.provided(loop.args[1]):
            key, beats = self.named(loop.args[2]), ">" if loop.op == "highest" else "<"
            out.line(f"if not {name} or {key} {beats} {best}: {name} = [{each}]; {best} = {key}")
            out.line(f"elif {key} == {best}: {name}.append({each})")
        return f"tuple({name})"


def _is_in_play(expr: Expr) -> bool:
    return expr.op == "load" and expr.args[0].op == "const" and expr.args[0].value == at.IN_PLAY
