"""What checking any rule needs: values of a wanted type, binders, parameters and `let`s."""

from __future__ import annotations

import copy
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from rulelang.check import typed
from rulelang.check.conversions import Conversions, all_present, cast, place_of, present
from rulelang.check.problems import Once, already_told
from rulelang.check.scope import EMPTY, Scope
from rulelang.check.symbols import Symbols
from rulelang.check.typed import INVALID, TRUE, Binary, Binder, Expr, Fixed, Let, Local, Loop, read
from rulelang.errors import RulesError, Span
from rulelang.ir import operations as op
from rulelang.ir.nodes import LoopKind
from rulelang.runtime import types
from rulelang.runtime.types import BOOL, INT, PLAYER, Kind, Type, list_of
from rulelang.syntax import ast

T = TypeVar("T")

#: A text's place, and what is in one pair of its braces.
Braces = tuple[Span, str]

SEAT_NAME = re.compile("p[0-9]{1,2}")
_BUILT_IN = {"me", "opponents", "Card", *(name.value for name in typed.EngineName)}


class Checker(ABC):
    """A faulty expression is reported and comes out `INVALID`, so that its neighbours get checked.

    `value` is left to `Expressions`, which needs the modules that build on this one.
    """

    def __init__(
        self, symbols: Symbols, widened: frozenset[str], unfilled: Mapping[Braces, str]
    ) -> None:
        self.symbols = symbols
        self.model = symbols.model
        self.problems = symbols.problems
        self.convert = Conversions(symbols)
        self.once = Once()
        self._widened = widened
        #: The braces to leave as written, and why; and those that turn out to need it.
        self.unfilled = unfilled
        self.faulty_braces: dict[Braces, str] = {}
        #: The value of each pair of braces that could be left as written.
        self.braces: dict[Expr, Braces] = {}
        self.fixed_values: list[Fixed] = []
        #: For all that is in the lines which wrap a procedure: the wrapped one, and the arguments.
        self.wrapping: dict[ast.Node, tuple[ast.Procedure, tuple[Local, ...]]] = {}
        #: The hooks that are being checked.
        self.open_hooks: list[typed.Hook] = []
        #: By their lines: the formulas ever begun, those being checked, and the types inferred.
        self.begun: dict[ast.Node, typed.Formula] = {}
        self.underway: dict[ast.Node, typed.Formula] = {}
        self.inferred: dict[ast.Node, Type] = {}
        #: What a formula's calls of itself are taken to give, while that is being found out.
        self.guess: Type | None = None

    def guessing(self, guess: Type) -> Checker:
        """A checker for trying a guess, whose results are not kept."""
        trial = copy.copy(self)
        trial.guess, trial.once, trial.convert = guess, self.once.copy(), Conversions(self.symbols)
        trial.faulty_braces, trial.braces, trial.fixed_values, trial.begun = {}, {}, [], {}
        return trial

    @abstractmethod
    def value(self, node: ast.Expr, scope: Scope, hint: Type | None = None) -> Expr:
        """Check an expression. `hint` is the type wanted, which gives an option's words meaning."""

    def can_name(self, name: str, scope: Scope) -> bool:
        """Whether a name means anything here."""
        is_built_in = name in _BUILT_IN or SEAT_NAME.fullmatch(name)
        return bool(scope.get(name) or name in self.symbols.names or is_built_in)

    def warn(self, place: ast.Node, message: str) -> None:
        self.model.warnings.setdefault((place.span, message))

    def doubting(self, line: ast.Node, work: Callable[[], T]) -> T | None:
        """Check a line that play can do without. If it is faulty, warn and give None."""
        kept = list(self.convert.card_names), self.model.has_braces
        result, problems = self.problems.apart(line.span, work)
        self.convert.card_names, self.model.has_braces = kept
        for problem in problems[:1]:
            self.warn(line, "this line is left out: " + problem.message)
        return None if problems else result

    def typed(self, node: ast.Expr, wanted: Type, scope: Scope) -> Expr:
        return self.converted(self.value(node, scope, wanted), wanted, node, scope)

    def converted(self, value: Expr, wanted: Type, node: ast.Expr, scope: Scope) -> Expr:
        try:
            return self.convert.to(wanted, value, node, is_given=scope.is_given)
        except RulesError as error:
            self.problems.report(error)
            return INVALID

    def test(self, node: ast.Expr, scope: Scope) -> Expr:
        return self.typed(node, BOOL, scope)

    def number(self, node: ast.Expr, scope: Scope) -> Expr:
        """A number for arithmetic. If it is none, that is a failure in play."""
        return present(self.typed(node, types.optional(INT), scope))

    def players(self, node: ast.Expr, scope: Scope) -> Expr:
        """A list of players, or one player as a list."""
        found = self.value(node, scope)
        if found.type.kind is Kind.PLAYER:
            found = typed.ListOf(list_of(PLAYER), (self.convert.to(PLAYER, found, node),))
        return self.converted(found, list_of(PLAYER), node, scope)

    def position(self, node: ast.Expr, scope: Scope) -> Expr:
        """A place in a list: a number from 1, or a player or row standing for theirs."""
        if isinstance(node, ast.Number) and node.value == 0:
            raise node.fault("items are counted from 1")
        key = self.value(node, scope)
        if key.type.kind in (Kind.PLAYER, Kind.ROW):
            return place_of(key)
        return self.convert.to(INT, key, node)

    def fixed(self, node: ast.Expr, wanted: Type | None = None, scope: Scope = EMPTY) -> Fixed:
        value = self.typed(node, wanted, scope) if wanted else self.value(node, scope)
        self.fixed_values.append(Fixed(value, node.span))
        return self.fixed_values[-1]

    def local(self, name: ast.Name, type_: Type, value: Expr | None = None) -> Local:
        self.model.types[name] = type_
        return Local(name.text, type_, name, value)

    def binder(self, node: ast.Expr, scope: Scope) -> Binder:
        """`x: Type in xs where test`, which without the type may have been read as a test."""
        written = _as_binder(node)
        before = self.problems.failures
        try:
            local, source, wanted = self._source(written, scope)
        except RulesError as error:
            self.problems.report(error, before)
            local, source, wanted = self.local(written.name, INVALID.type), INVALID, None
        test = self.test(written.where, scope.inner(local)) if written.where else TRUE
        if wanted is not None:
            test = both(Binary(BOOL, op.HAS, read(local), wanted), test)
        return Binder(local, source, test)

    def _source(self, node: ast.Binder, scope: Scope) -> tuple[Local, Expr, Expr | None]:
        """A binder's local and its source; and, if they are still to be tested for, its cards."""
        convert = self.convert
        source = convert.to_collection(self.value(node.source, scope), node.source)
        if node.cards is None:
            is_set = source.type.kind is Kind.CARDS
            item = Type(Kind.CARD, source.type.name) if is_set else source.type.item
            return self.local(node.name, item), source, None
        wanted = self.value(node.cards, EMPTY)
        if wanted.type.kind not in (Kind.CARDS, Kind.TEXT):
            raise node.cards.fault("only a card type or a card's name goes after this ':'")
        wanted = convert.to_cards(wanted, node.cards)
        local = self.local(node.name, Type(Kind.CARD, wanted.type.name))
        if source.type.kind is Kind.LIST and source.type.item.kind is Kind.CARD:
            return local, all_present(source), wanted
        cards = convert.to_cards(source, node.source)
        return local, Binary(wanted.type, op.INTER, cards, wanted), None

    def parameters(self, nodes: Sequence[ast.Parameter]) -> tuple[Local, ...]:
        locals_: list[Local] = []
        for node in nodes:
            if node.name.text in ("me", *(other.name for other in locals_)):
                self.problems.report(node.fault(f"the name '{node.name.text}' is already taken"))
            locals_.append(self.local(node.name, self.symbols.type(node.type)))
        return tuple(locals_)

    def arguments(
        self, parameters: Sequence[Local], nodes: Sequence[ast.Expr], place: ast.Node, scope: Scope
    ) -> tuple[Expr, ...]:
        if len(nodes) != len(parameters):
            described = (f"{p.name}: {types.describe(p.type, or_none=True)}" for p in parameters)
            names = ", ".join(described)
            takes = f"{len(parameters)} in brackets ({names})" if names else "nothing in brackets"
            raise place.fault(f"this takes {takes}, and is given {len(nodes)}")
        pairs = zip(parameters, nodes, strict=True)
        return tuple([cast(self.typed(node, p.type, scope), p.type) for p, node in pairs])

    def let(self, line: ast.Let, scope: Scope, changed: frozenset[str] = frozenset()) -> Let:
        """A `let` that its rule changes may come to hold any card or zone, and is typed so."""
        name = line.name.text
        if name == "me":
            self.problems.report(line.name.fault("the name 'me' is already taken"))
        if line.type is not None:
            type_ = self.symbols.type(line.type)
            value = self.typed(line.value, type_, scope)
        else:
            value = self.value(line.value, scope)
            type_ = value.type
            if name in changed or name in self._widened:
                type_ = types.general(type_)
            if value is not INVALID and types.is_vague(type_):
                message = f"give the type too, like 'let {name}: list of int = ...'"
                self.problems.report(line.value.fault(message))
                type_ = INVALID.type
        return Let(self.local(line.name, type_, value), value)


def _as_binder(node: ast.Expr) -> ast.Binder:
    if isinstance(node, ast.Binder):
        return node
    head, where = (node.head, node.where) if isinstance(node, ast.Filtered) else (node, None)
    match head:
        case ast.Comparison(left=ast.Name() as name, relation=ast.Relation.IN, right=source):
            return ast.Binder(node.span, name, None, source, where)
    raise head.fault("name what is gone through, like 'p in players'")


def selected(binder: Binder) -> Expr:
    """The items of a binder that pass its test."""
    local, source = binder.local, binder.source
    if source is INVALID:
        raise already_told()
    if source.type.kind is Kind.CARDS:
        return Loop(source.type, LoopKind.KEEP, local, source, binder.test, TRUE)
    return Loop(list_of(local.type), LoopKind.MAP, local, source, binder.test, read(local))


def both(left: Expr, right: Expr) -> Expr:
    return typed.Logic(BOOL, ast.Connective.AND, left, right)


def negated(test: Expr) -> Expr:
    return typed.Unary(BOOL, op.NOT, test)
