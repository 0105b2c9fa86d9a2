"""Warn of a choice among cards that the chooser cannot see: the legal actions would name them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import chain

from rulelang.check import places, typed
from rulelang.check.checker import Checker
from rulelang.check.conversions import unchecked
from rulelang.check.model import Audience
from rulelang.check.symbols import lines_in
from rulelang.check.typed import Expr, Held, Local
from rulelang.ir import operations as op
from rulelang.runtime import types
from rulelang.runtime.layout import SeenBy
from rulelang.runtime.types import Kind
from rulelang.syntax import ast

#: What the parameters of the formulas that have been entered stand for.
Given = Mapping[Local, Expr]


def warn_if_blind(check: Checker, place: ast.Node, cards: Expr, chooser: Expr) -> None:
    for zone, given in _zones_in(cards, {}, set()):
        name, seen_by = zone.declaration.name.text, places.place(check, zone.declaration).seen_by
        is_own = zone.holder is not None and _is_same(zone.holder, chooser, given, set())
        if (
            seen_by is SeenBy.ALL
            or seen_by is (SeenBy.OWNER if is_own else SeenBy.OTHERS)
            or isinstance(seen_by, Audience)
            or _is_shown(check, place, name)
        ):
            continue
        check.warn(
            place,
            f"the legal actions will name cards in '{name}' that the player cannot see; to pick "
            "blind, 'draw' from that zone or use random(...); to let the player look, 'reveal' it",
        )


def _zones_in(cards: Expr, given: Given, seen: set[object]) -> Iterator[tuple[Held, Given]]:
    """The declared zones that some cards are taken from."""
    parts: tuple[Expr, ...] = ()
    match cards:
        case typed.Unary(
            op=op.LAST, operand=typed.Unary(operand=Held(declaration=ast.Zone() as z))
        ):
            is_top_seen = any(isinstance(trait, ast.TopSeenBy) for trait in z.traits)
            parts = () if is_top_seen else (cards.operand,)
        case Held(declaration=ast.Zone()):
            yield cards, given
        case typed.Read(local=local) if (local, given.get(local)) not in seen:
            seen.add((local, given.get(local)))
            parts = tuple(filter(None, [given.get(local, local.value)]))
        case typed.Call(formula=formula) if formula.is_recursive:
            parts = cards.arguments if formula in seen else (formula.body, *cards.arguments)
            seen.add(formula)
        case typed.Call(formula=formula) if cards not in seen:
            seen.add(cards)
            pairs = zip(
                (*formula.parameters, formula.me), (*cards.arguments, cards.me), strict=True
            )
            parts, given = (formula.body,), {**given, **dict(pairs)}
        case typed.Binary(op=op.MINUS | op.WITHOUT):
            parts = (cards.left,)
        case typed.Either():
            parts = cards.then, cards.otherwise
        case typed.Bind():
            parts = (cards.body,)
        case (
            typed.Unary()
            | typed.Binary()
            | typed.Loop()
            | typed.ListOf()
            | typed.Cast()
            | typed.Returned()
        ):
            parts = tuple(typed.operands(cards))
    for part in parts:
        if any(types.mentions(part.type, kind) for kind in (Kind.CARD, Kind.CARDS, Kind.ZONE)):
            yield from _zones_in(part, given, seen)


def _is_same(holder: Expr, chooser: Expr, given: Given, seen: set[tuple[Expr, Expr]]) -> bool:
    one, other = pair = _meant(holder, given), _meant(chooser, given)
    if pair in seen or (_is_me(one) and _is_me(other)):
        return True
    seen.add(pair)
    if type(one) is not type(other):
        return False
    fields = zip(vars(one).values(), vars(other).values(), strict=True)
    labels = all(a == b for a, b in fields if not isinstance(a, Expr | tuple))
    operands = zip(typed.operands(one), typed.operands(other), strict=False)
    return labels and all(_is_same(a, b, given, seen) for a, b in operands)


def _is_me(expr: Expr) -> bool:
    """`active` counts, as it is `me` in a turn."""
    if isinstance(expr, typed.Engine):
        return expr.name is typed.EngineName.ACTIVE
    return isinstance(expr, typed.Read) and expr.local.name == "me"


def _meant(expr: Expr, given: Given) -> Expr:
    expr = unchecked(expr)
    if isinstance(expr, typed.Cast):
        return _meant(expr.value, given)
    if isinstance(expr, typed.Read) and (value := given.get(expr.local, expr.local.value)):
        return expr if expr.local.is_changed else _meant(value, given)
    return expr


def _is_shown(check: Checker, place: ast.Node, zone: str) -> bool:
    """Whether looking is meant: this rule reveals something, or another shows that zone."""
    for part in check.model.rules.parts.values():
        reveals = [line for line in lines_in(part) if isinstance(line, ast.Reveal)]
        shown: Iterator[ast.Node] = (
            node for line in reveals if line.to for node in line.cards.walk()
        )
        looks = (line for line in lines_in(part) if isinstance(line, ast.Look))
        shown = chain(shown, (node for line in looks for node in line.zone.walk()))
        if any(isinstance(node, ast.Name) and node.text == zone for node in shown):
            return True
        if reveals and place in part.walk():
            return True
    return False
