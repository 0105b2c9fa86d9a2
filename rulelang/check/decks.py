"""Decks, and the `set` lines that change their cards.

Which cards a line gives, and so which `set` lines apply to it, depends on the table size and the
options. The problems of each value therefore stay with it, until lowering needs that value.
"""

from __future__ import annotations

from collections.abc import Callable

from rulelang.check import texts
from rulelang.check.checker import Checker, selected
from rulelang.check.model import CardChange, Deck, DeckLine
from rulelang.check.scope import EMPTY, Scope
from rulelang.check.typed import INVALID, Expr, Fixed, Local
from rulelang.errors import a, suggestion
from rulelang.runtime.types import INT, Kind, Type
from rulelang.syntax import ast

NAME_PARTS = "a card's name is made of texts, numbers and table rows"


def deck(check: Checker, node: ast.Deck) -> Deck:
    zone = check.problems.attempt(node.span, check.symbols.zone, node.zone) if node.zone else None
    times = check.fixed(node.times, INT) if node.times else None
    plain = _changes(check, EMPTY)
    return Deck(zone, times, tuple(_line(check, line, plain) for line in node.body.lines))


def loops_of(check: Checker, node: ast.DeckLine) -> list[tuple[Local, Fixed]]:
    """The name and the items of each `for` part of a line."""
    scope, loops = EMPTY, []
    for binder in node.binders:
        items = _items(check, binder, scope)
        type_ = INVALID.type if items.value is INVALID else items.value.type.item
        loops.append((Local(binder.name.text, type_, binder.name), items))
        scope = scope.inner(loops[-1][0])
    return loops


def _line(check: Checker, node: ast.DeckLine, plain: tuple[CardChange, ...]) -> DeckLine:
    loops = loops_of(check, node)
    scope = EMPTY.inner(*(local for local, _ in loops))
    written, problems = check.problems.apart(node.span, lambda: _written(check, node))
    fields = {
        name: _value(check, value, check.model.card_fields[name], scope) if value else None
        for name, value in (written or {}).items()
    }
    count = _value(check, node.count, INT, scope)
    changes = _changes(check, scope) if loops else plain
    title = _title(check, node.title, scope)
    return DeckLine(
        node, tuple(loops), count, title, fields, changes, problems if written is None else None
    )


def _items(check: Checker, node: ast.Binder, scope: Scope) -> Fixed:
    to_list = check.convert.to_list
    (items,) = _deferred(check, node, lambda: (to_list(selected(check.binder(node, scope)), node),))
    return items


def _written(check: Checker, node: ast.DeckLine) -> dict[str, ast.Expr | None]:
    """What the line, or else the card's type, gives for each field."""
    fields = check.symbols.fields_of(check.symbols.card_type(node.card_type))
    given: dict[str, ast.Expr] = {}
    for value in node.values:
        name = value.name.text
        if name not in fields:
            raise check.problems.missing(value.name, no_field(node, name, list(fields)))
        if name in given:
            raise value.name.fault(f"'{name}' is given twice")
        check.symbols.refer(value.name, fields[name])
        given[name] = value.value
    return {name: given.get(name, field.default) for name, field in fields.items()}


def no_field(line: ast.DeckLine, name: str, fields: list[str]) -> str:
    return f"{a(line.card_type.text)} has no field '{name}'" + suggestion(name, fields)


def _changes(check: Checker, scope: Scope) -> tuple[CardChange, ...]:
    changes = []
    for setting in check.model.rules.settings.values():
        match setting.target:
            case ast.Attribute(whole=ast.Text(text=card), name=field):
                type_ = INT if field.text == "copies" else check.model.card_fields.get(field.text)
                if field.text == "name":
                    parts = _title(check, setting.value, scope)
                else:
                    parts = (_value(check, setting.value, type_ or INVALID.type, scope),)
                changes.append(CardChange(setting, card, field, parts))
    return tuple(changes)


def _value(check: Checker, node: ast.Expr, wanted: Type, scope: Scope) -> Fixed:
    (value,) = _deferred(check, node, lambda: (check.typed(node, wanted, scope),))
    return value


def _title(check: Checker, node: ast.Expr, scope: Scope) -> tuple[Fixed, ...]:
    def work() -> tuple[Expr, ...]:
        if isinstance(node, ast.Text):
            parts = tuple(texts.parts(check, node, scope))
        else:
            parts = (check.value(node, scope),)
        for part in parts:
            if part.type.kind in (Kind.TEXT, Kind.INT, Kind.ROW, Kind.WORD):
                continue
            if part not in check.braces:
                raise node.fault(NAME_PARTS)
            check.faulty_braces[check.braces[part]] = NAME_PARTS
        return parts

    return _deferred(check, node, work)


def _deferred(
    check: Checker, node: ast.Node, work: Callable[[], tuple[Expr, ...]]
) -> tuple[Fixed, ...]:
    values, problems = check.problems.apart(node.span, work)
    found = [Fixed(v, node.span, problems) for v in ((INVALID,) if values is None else values)]
    check.fixed_values += found
    return tuple(found)
