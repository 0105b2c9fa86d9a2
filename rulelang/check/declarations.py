"""The declarations that expressions can name: formulas, columns, zones and variables."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from rulelang.check import typed
from rulelang.check.checker import Checker
from rulelang.check.model import Column, Place
from rulelang.check.problems import already_told
from rulelang.check.scope import EMPTY, Scope
from rulelang.check.typed import INVALID, NOTHING, Expr, Fixed, Formula, Local
from rulelang.errors import suggestion
from rulelang.meaning import OldFault
from rulelang.runtime import types
from rulelang.runtime.layout import SeenBy
from rulelang.runtime.types import PLAYER, Kind, Order, Type
from rulelang.syntax import ast


def formula(check: Checker, node: ast.Define | ast.Measure) -> Formula:
    def work() -> Formula:
        before = check.problems.failures
        parameters, me = check.parameters(node.parameters), Local("me", PLAYER)
        scope = EMPTY.inner(*parameters, me)
        body = check.problems.attempt(node.span, _result, check, node.body.items, scope, node.name)
        is_sound = body is not None and check.problems.failures == before
        found = Formula(node, parameters, me, body if body and is_sound else INVALID)
        check.model.formulas[node.name.text] = found
        return found

    return check.once(node, node.name, work)


@attrs.frozen(eq=False)
class _EndOfBlock(ast.Node):
    outer: Scope


def _after_block(check: Checker, outer: Scope, inner: Scope) -> Scope:
    """A block's `let`s end with it. But one that hides nothing stays, so that older files load."""
    if check.model.keeps(OldFault.LET_OUTLIVES_ELSE):
        return inner
    staying = [local for local in inner.locals if not check.can_name(local.name, outer)]
    for local in staying:
        local.is_outlived = True
    return outer.inner(*staying)


def _result(check: Checker, items: Sequence[ast.Node], scope: Scope, place: ast.Node) -> Expr:
    """The value of a block of `let`, `if` and `return` lines."""
    lines = [item for item in items if not isinstance(item, ast.Note)]
    if not lines:
        raise place.fault("this can reach its end without a 'return'")
    line, *rest = lines
    check.model.scopes[line] = scope
    match line:
        case ast.Return():
            value = check.value(line.value, scope)
            return typed.Returned(value.type, value, line.span)
        case _EndOfBlock():
            return _result(check, rest, _after_block(check, line.outer, scope), place)
        case ast.Step():
            return _result(check, [*line.body.items, *rest], scope, place)
        case ast.Let():
            let = check.let(line, scope)
            body = _result(check, rest, scope.inner(let.local), place)
            return typed.Bind(body.type, let.local, let.value, body)
        case ast.If():
            test = check.test(line.test, scope)
            then = _result(check, line.body.items, scope, line.test)
            otherwise = line.otherwise.items if line.otherwise else ()
            other = _result(check, [*otherwise, _EndOfBlock(line.span, scope), *rest], scope, place)
            then, other, type_ = check.convert.unified(then, other, line.test)
            return typed.Either(type_, test, then, other)
    raise line.fault("a 'define' only works out a value, with 'let', 'if' and 'return'")


def settings_of(check: Checker, owner: type[ast.Name | ast.Text]) -> dict[tuple[str, str], ast.Set]:
    """The `set` lines for cells (of a name) or for cards (of a text), by the two names in them."""
    return {
        (target.whole.text, target.name.text): setting
        for setting in check.model.rules.settings.values()
        if isinstance(target := setting.target, ast.Attribute) and isinstance(target.whole, owner)
    }


def column(check: Checker, table: ast.Table, name: str) -> Column:
    def work() -> Column:
        settings = settings_of(check, ast.Name)
        type_, cells = types.UNKNOWN, []
        for row in table.body.lines:
            written = next((cell for cell in row.cells if cell.column.text == name), None)
            cell = settings.get((row.name.text, name), written)
            cells.append(check.fixed(cell.value) if cell else Fixed(NOTHING, row.span))
            if (joined := types.join(type_, given := cells[-1].value.type)) is None:
                found, above = types.describe(given), types.describe(type_)
                check.problems.report(
                    (cell or row).fault(f"this is {found}, and above it is {above}")
                )
                return Column(INVALID.type, ())
            type_ = joined
        is_sound = all(cell.value is not INVALID for cell in cells)
        return Column(type_ if is_sound else INVALID.type, tuple(cells))

    return check.once((table, name), table, work)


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
    return Place(node, type_, holder, initial)


def _zone(check: Checker, node: ast.Zone, holder: Type | None) -> Place:
    order, seen_by, refilled_from = Order.PLAIN, None, None
    for index, trait in enumerate(node.traits):
        if any(type(other) is type(trait) for other in node.traits[:index]):
            raise trait.fault("the zone already says this, or the opposite")
        match trait:
            case ast.Ordering():
                others = ", 'seen by ...' or 'refilled from ...'"
                order = Order(_one_of(trait.word, (Order.ORDERED, Order.SHUFFLED), others))
            case ast.SeenBy():
                seen_by = SeenBy(_one_of(trait.who, tuple(SeenBy), ""))
            case ast.RefilledFrom():
                refilled_from = check.symbols.zone(trait.zone, holder)
    traits = ast.Node(node.traits[0].span._replace(end=node.traits[-1].span.end))
    if seen_by is None:
        raise traits.fault("say who sees it: 'seen by all', 'owner' or 'nobody'")
    if seen_by is SeenBy.OWNER and holder != PLAYER:
        raise traits.fault("only a zone under 'each player has' has an owner")
    return Place(node, Type(Kind.ZONE, order), holder, None, seen_by, refilled_from)


def _one_of(name: ast.Name, words: tuple[str, ...], others: str) -> str:
    if name.text not in words:
        listed = " or ".join(f"'{word}'" for word in words)
        raise name.fault(f"expected {listed}{others}{suggestion(name.text, map(str, words))}")
    return name.text
