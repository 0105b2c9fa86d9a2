"""`display` blocks. As with a prompt, a fault in one is only a warning."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import get_args

from rulelang.check.checker import Checker
from rulelang.check.model import Hint
from rulelang.check.scope import EMPTY
from rulelang.check.typed import Expr, Fixed, Literal, Local
from rulelang.errors import suggestion
from rulelang.runtime.displays import COLOUR, Role
from rulelang.runtime.types import Kind, Type, describe
from rulelang.syntax import ast

#: The kinds of value that each hint takes. A row stands for its colour, and a list for several.
HINTS = {
    "label": (Kind.TEXT,),
    "colour": (Kind.TEXT, Kind.ROW),
    "symbol": (Kind.TEXT,),
    "size": (Kind.INT,),
    "place": (Kind.ROW,),
    "role": (Kind.TEXT,),
}
_Shown = ast.Table | ast.CardType | ast.GroupType | ast.Holding


def hints(check: Checker) -> Iterator[Hint]:
    rules = check.model.rules
    parts = [part for part in rules.parts.values() if isinstance(part, _Shown)]
    for display in filter(check.model.covers, rules.displays):
        name = display.name.text
        if not (subjects := [part for part in parts if part.name.text == name]):
            near = suggestion(name, [part.name.text for part in parts])
            check.warn(display.name, f"there is nothing called '{name}' to display" + near)
        for subject in subjects:
            for line in display.hints:
                if hint := check.doubting(line, partial(_hint, check, subject, line)):
                    yield hint


def _hint(check: Checker, subject: _Shown, line: ast.Hint) -> Hint:
    name = line.name.text
    if name not in HINTS:
        raise line.fault(f"a hint is one of {', '.join(HINTS)}")
    rows = [row.name.text for row in subject.body.lines] if isinstance(subject, ast.Table) else []
    if line.row and line.row.text not in rows:
        raise line.fault(f"'{subject.name.text}' has no row called '{line.row.text}'")
    given = _names_for(check, subject)
    value = check.value(line.value, EMPTY.inner(*given))
    type_ = value.type.item if name == "colour" and value.type.of else value.type
    if type_.kind not in (*HINTS[name], Kind.UNKNOWN):
        raise line.fault(f"a {name} cannot be {describe(value.type)}")
    _check_text(line, value)
    return Hint(subject, line, given, Fixed(value, line.span))


def _names_for(check: Checker, subject: _Shown) -> tuple[Local, ...]:
    """A row or a card is `it`. A group is known by its fields."""
    name = subject.name.text
    match subject:
        case ast.Table():
            return (Local("it", Type(Kind.ROW, name)),)
        case ast.CardType():
            return (Local("it", Type(Kind.CARD, name)),)
        case ast.GroupType():
            return tuple(Local(f.node.name.text, f.type) for f in check.model.group_fields[name])
    return ()


def _check_text(line: ast.Hint, value: Expr) -> None:
    if isinstance(value, Literal) and isinstance(value.value, str):
        if line.name.text == "colour" and not COLOUR.fullmatch(value.value):
            raise line.fault('a colour is written like "#aae0fa"')
        if line.name.text == "role" and value.value not in get_args(Role):
            raise line.fault(f"a role is one of {', '.join(get_args(Role))}")
