"""Check expressions, and lower them to the IR."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from rulelang import limits
from rulelang.runtime import types
from rulelang.runtime.types import BOOL, INT, TEXT, Kind, Type, list_of
from rulelang.runtime.values import NONE_USED, Fault
from rulelang.semantics import operators
from rulelang.semantics.builtins import Builtins
from rulelang.semantics.conversions import Conversions
from rulelang.semantics.evaluate import FAULTS
from rulelang.semantics.fold import FALSE, NOTHING, TRUE, all_of, const, make, read, retyped
from rulelang.semantics.formulas import Formulas
from rulelang.semantics.ir import Expr, Local
from rulelang.semantics.names import Names
from rulelang.semantics.scope import Scope
from rulelang.syntax.nodes import Node, children

if TYPE_CHECKING:
    from rulelang.semantics.world import World

_CONSTANTS = {"true": TRUE, "false": FALSE, "none": NOTHING}
_GAP = re.compile(r"\{([^\W\d]\w*(?:\.\w+)*)\}")


class Expressions(Conversions):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.formulas = Formulas(world)
        self.names = Names(world)
        self.builtins = Builtins(world, self)

    def value(self, node: Node, scope: Scope, hint: Type | None = None) -> Expr:
        """Lower an expression. `hint` is the type wanted, which gives an option's words meaning."""
        kind, items = node.kind, node.items
        if kind == "NAME":
            return self.names.name(node, scope, hint)
        if kind == "INT":
            return const(int(node.text))
        if kind == "TEXT":
            return const(node.text, TEXT)
        if kind in _CONSTANTS:
            return _CONSTANTS[kind]
        if kind in operators.BY_KIND:
            expr = operators.BY_KIND[kind](self, node, scope)
        elif kind == "attribute":
            expr = self.names.attribute(self.value(items[0], scope), items[1])
        elif kind == "apply":
            expr = self._apply(node, scope)
        elif kind == "brackets":
            expr = self.value(items[0], scope, hint)
        elif kind == "choice":
            test = self.test(items[1], scope)
            one, other = (self.value(item, scope.inner(), hint) for item in items[::2])
            one, other, type_ = self.unified(one, other, node)
            expr = make("if", type_, test, one, other)
        elif kind == "list":
            expr = self._list(node, scope, hint)
        elif kind == "index":
            whole = self.as_list(self.value(items[0], scope), items[0])
            expr = make("item", whole.type.item, whole, self.position(items[1], scope))
        elif kind == "mapped":
            expr = self._mapped(items[0], children(items[1]), scope)
        elif kind in ("filtered", "binder"):
            expr = self.selection(node, scope)
        else:
            raise node.fault("'by' goes only inside highest(...), lowest(...) or sorted(...)")
        if expr.depth > limits.EXPRESSION_DEPTH:
            raise node.fault("this is too long for one expression; name its parts with 'let'")
        return expr

    def typed(self, node: Node, wanted: Type, scope: Scope) -> Expr:
        return self.converted(self.value(node, scope, wanted), wanted, node, scope)

    def test(self, node: Node, scope: Scope) -> Expr:
        return self.typed(node, BOOL, scope)

    def number(self, node: Node, scope: Scope) -> Expr:
        """A number for arithmetic, which fails by itself if the number is none."""
        return self.typed(node, types.optional(INT), scope)

    def position(self, node: Node, scope: Scope) -> Expr:
        """A place in a list: a number from 1, or a player or row standing for theirs."""
        if node.text == "0" and node.kind == "INT":
            raise node.fault("items are counted from 1")
        key = self.value(node, scope)
        if key.type.kind in ("player", "row"):
            return make("add", INT, key, const(1))
        return self.converted(key, INT, node, scope)

    def constant(self, node: Node, wanted: Type | None = None, scope: Scope | None = None) -> Expr:
        scope = scope or Scope()
        expr = self.typed(node, wanted, scope) if wanted else self.value(node, scope)
        return const(self.evaluated(expr, node), expr.type)

    def evaluated(self, expr: Expr, place: Node) -> Any:
        try:
            return self.world.evaluator.value(expr, {})
        except FAULTS as error:
            known = {ZeroDivisionError: "this divides by zero", TypeError: NONE_USED}
            raise place.fault(str(error) if type(error) is Fault else known[type(error)]) from None

    def gaps(self, text: Node, scope: Scope) -> list[Expr]:
        """A text's words, and between them the values of its `{name.field}` gaps."""
        parts = []
        for index, piece in enumerate(_GAP.split(text.text)):
            if index % 2:
                name, *fields = [
                    Node("NAME", text.source, text.start, text.end, (), word)
                    for word in piece.split(".")
                ]
                value = self.value(name, scope)
                for field in fields:
                    value = self.names.attribute(value, field)
                parts.append(value)
            elif piece:
                parts.append(const(piece, TEXT))
        return parts

    def title(self, node: Node, scope: Scope) -> str:
        """A card's name, with its gaps filled."""
        words = []
        for part in self.gaps(node, scope) if node.kind == "TEXT" else [self.value(node, scope)]:
            value = self.evaluated(part, node)
            if value is None or part.type.kind not in ("text", "int", "row", "word"):
                raise node.fault("a card's name is made of texts, numbers and table rows")
            tables = self.world.layout.tables
            words.append(tables[part.type.name].rows[value] if part.type.kind == "row" else value)
        return "".join(map(str, words))[: limits.TEXT_LENGTH]

    def binder(self, node: Node, scope: Scope) -> tuple[Local, Expr, Expr]:
        """For `x: Type in xs where test`: the local, its list or set of cards, and the test."""
        if node.kind == "binder":
            name, kind, source_node, where = node.items
        else:
            head, where = node.items if node.kind == "filtered" else (node, None)
            if head.kind != "in" or head.items[0].kind != "NAME":
                raise head.fault("name what is gone through, like 'p in players'")
            kind, (name, source_node) = None, head.items
        source = self.as_collection(self.value(source_node, scope), source_node)
        wanted = None
        if kind is not None:
            wanted = self.value(kind, Scope())
            if wanted.type.kind not in ("cards", "text"):
                raise kind.fault("only a card type or a card's name goes after this ':'")
            wanted = self.as_cards(wanted, kind)
            if source.type.kind == "cards" or source.type.item.kind != "card":
                source = make("inter", wanted.type, self.as_cards(source, source_node), wanted)
        is_set = source.type.kind == "cards"
        item = (
            Type(Kind.CARD, (wanted or source).type.name) if is_set or wanted else source.type.item
        )
        local = Local(name.text, item)
        test = self.test(where, scope.inner(local)) if where else TRUE
        if wanted is not None and not is_set:
            test = all_of(make("has", BOOL, read(local), wanted), test)
        return local, source, test

    def selection(self, node: Node, scope: Scope) -> Expr:
        return self.selected(*self.binder(node, scope))

    def selected(self, local: Local, source: Expr, test: Expr) -> Expr:
        if source.type.kind == "cards":
            return make("keep", source.type, source, test, TRUE, value=local)
        return make("map", list_of(local.type), source, test, read(local), value=local)

    def _mapped(self, body: Node, binders: list[Node], scope: Scope) -> Expr:
        local, source, test = self.binder(binders[0], scope)
        source = self.as_list(source, binders[0])
        if binders[1:]:
            inner = self._mapped(body, binders[1:], scope.inner(local))
            return make("flat", inner.type, source, test, inner, value=local)
        item = self.value(body, scope.inner(local))
        return make("map", list_of(item.type), source, test, item, value=local)

    def _list(self, node: Node, scope: Scope, hint: Type | None) -> Expr:
        nodes = children(node)
        if len(nodes) == 1 and nodes[0].kind in ("mapped", "filtered", "binder"):
            return self.value(nodes[0], scope)
        if len(nodes) > limits.LIST_ITEMS:
            raise node.fault(f"a list has at most {limits.LIST_ITEMS:,} items")
        items = [self.value(item, scope, hint and hint.of) for item in nodes]
        type_ = types.UNKNOWN
        for item, place in zip(items, nodes, strict=True):
            if (joined := types.join(type_, item.type)) is None:
                kinds = f"{types.describe(item.type)}, after {types.describe(type_)}"
                raise place.fault(f"a list holds one kind of thing, and this is {kinds}")
            type_ = joined
        return make("list", list_of(type_), *items)

    def _apply(self, node: Node, scope: Scope) -> Expr:
        name, arguments = node.items[0], children(node.items[1])
        declaration = self.world.names.get(name.text)
        if declaration is not None and declaration.kind in ("define", "measure"):
            return self.formulas.call(declaration, node, arguments, scope)
        return self.builtins.call(name, arguments, scope)

    def arguments(
        self, parameters: list[Local], nodes: list[Node], place: Node, scope: Scope
    ) -> list[Expr]:
        if len(nodes) != len(parameters):
            names = ", ".join(
                f"{p.name}: {types.describe(p.type, or_none=True)}" for p in parameters
            )
            takes = f"{len(parameters)} in brackets ({names})" if names else "nothing in brackets"
            raise place.fault(f"this takes {takes}, and is given {len(nodes)}")
        pairs = zip(parameters, nodes, strict=True)
        return [retyped(self.typed(node, p.type, scope), p.type) for p, node in pairs]

    def parameters(self, node: Node | None) -> list[Local]:
        locals_: list[Local] = []
        for parameter in children(node):
            if parameter.name == "me" or any(parameter.name == other.name for other in locals_):
                raise parameter.fault(f"the name '{parameter.name}' is already taken")
            locals_.append(Local(parameter.name, self.world.type(parameter.items[1])))
        return locals_
