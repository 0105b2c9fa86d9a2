"""Zones, variables and lists of groups, and who sees them."""

from __future__ import annotations

from rulelang.check.checker import Checker
from rulelang.check.model import Audience, Place
from rulelang.check.problems import already_told
from rulelang.check.scope import EMPTY
from rulelang.check.typed import INVALID, Fixed, ListOf, Local
from rulelang.errors import RulesError, suggestion
from rulelang.runtime import types
from rulelang.runtime.layout import SeenBy
from rulelang.runtime.types import PLAYER, Kind, Order, Type
from rulelang.syntax import ast

_WORDS = (SeenBy.ALL, SeenBy.OWNER, SeenBy.OTHERS, SeenBy.NOBODY)
_PLAYERS = types.list_of(PLAYER)


def place(check: Checker, node: ast.Holding) -> Place:
    def work() -> Place:
        if node not in check.symbols.holders:
            raise already_told()
        holder = check.symbols.holders[node]
        found = check.problems.attempt(node.span, _place, check, node, holder)
        return found or Place(node, INVALID.type, holder)

    return check.once(node, node, work)


def _place(check: Checker, node: ast.Holding, holder: Type | None) -> Place:
    if isinstance(node, ast.Zone):
        return _zone(check, node, holder)
    if isinstance(node, ast.Groups):
        group = check.symbols.named_type(node.group_type)
        if group.kind is not Kind.GROUP:
            raise node.group_type.fault(f"'{node.group_type.text}' is not declared with 'group'")
        return Place(node, types.list_of(group), holder)
    wanted = check.symbols.type(node.type) if node.type else None
    initial = check.fixed(node.initial, wanted)
    type_ = wanted or types.general(initial.value.type)
    if types.is_vague(type_):
        example = "list of int" if type_.kind is Kind.LIST else "player or none"
        raise node.initial.fault(f"give the type too, like 'var {node.name.text}: {example} = ...'")
    if types.mentions(type_, Kind.GROUP):
        raise node.fault("a variable cannot hold a group, since groups dissolve")
    seen_by = _audience(check, node.seen_by.who, node, holder) if node.seen_by else SeenBy.ALL
    return Place(node, type_, holder, initial, seen_by)


def _zone(check: Checker, node: ast.Zone, holder: Type | None) -> Place:
    order, seen_by, top, refilled_from = Order.PLAIN, None, None, None
    for index, trait in enumerate(node.traits):
        if any(type(other) is type(trait) for other in node.traits[:index]):
            raise trait.fault("the zone already says this, or the opposite")
        match trait:
            case ast.Ordering():
                others = ", 'seen by ...' or 'refilled from ...'"
                order = Order(_one_of(trait.word, (Order.ORDERED, Order.SHUFFLED), others))
            case ast.SeenBy():
                seen_by = _audience(check, trait.who, node, holder)
            case ast.TopSeenBy():
                top = _audience(check, trait.who, node, holder)
            case ast.RefilledFrom():
                refilled_from = check.symbols.zone(trait.zone, holder)
    traits = ast.Node(node.traits[0].span._replace(end=node.traits[-1].span.end))
    if seen_by is None:
        raise traits.fault("say who sees it: 'seen by all', 'owner', 'others' or 'nobody'")
    if top is not None and order is not Order.ORDERED:
        raise traits.fault("only an 'ordered' zone has a top card to see")
    return Place(node, Type(Kind.ZONE, order), holder, None, seen_by, refilled_from, top)


def _audience(
    check: Checker, who: ast.Expr, node: ast.Holding, holder: Type | None
) -> SeenBy | Audience:
    """What follows `seen by`: one of a few words, a player, or a list of players."""
    if isinstance(who, ast.Name) and _is_a_word(check, who.text):
        seen_by = SeenBy(_one_of(who, _WORDS, " or some players"))
        if seen_by in (SeenBy.OWNER, SeenBy.OTHERS) and holder != PLAYER:
            raise _no_owner(who, node)
        return seen_by
    owner, scope = Local("owner", holder or PLAYER), EMPTY
    if holder is not None and holder.kind in (Kind.PLAYER, Kind.ROW):
        scope = EMPTY.inner(owner)
    elif isinstance(who, ast.Call) and not check.can_name(owner.name, scope):
        for argument in who.arguments:
            if isinstance(argument, ast.Name) and argument.text == owner.name:
                raise _no_owner(argument, node)
    players = check.value(who, scope, _PLAYERS)
    if players.type.kind is Kind.PLAYER:
        players = ListOf(_PLAYERS, (check.convert.to(PLAYER, players, who),))
    check.fixed_values.append(fixed := Fixed(check.convert.to(_PLAYERS, players, who), who.span))
    return Audience(owner, fixed)


def _is_a_word(check: Checker, name: str) -> bool:
    """The first three words mean themselves here, even in a game that has things so named."""
    return name in (SeenBy.ALL, SeenBy.OWNER, SeenBy.NOBODY) or not check.can_name(name, EMPTY)


def _no_owner(place: ast.Node, node: ast.Holding) -> RulesError:
    thing = "zone" if isinstance(node, ast.Zone) else "variable"
    return place.fault(f"only a {thing} under 'each player has' has an owner")


def _one_of(name: ast.Name, words: tuple[str, ...], others: str) -> str:
    if name.text not in words:
        listed = " or ".join(f"'{word}'" for word in words)
        raise name.fault(f"expected {listed}{others}" + suggestion(name.text, map(str, words)))
    return name.text
