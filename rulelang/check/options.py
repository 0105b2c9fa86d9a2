"""Options: their declarations, and the values that files and users give them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import attrs

from rulelang import limits
from rulelang.errors import UsageError, printable, suggestion
from rulelang.runtime.types import BOOL, INT, Kind, Type, list_of
from rulelang.syntax import ast

#: A doubled brace, which stands for one; or a pair, and what is in it.
BRACES = re.compile(r"\{\{|\}\}|\{([^{}]+)\}")
_CONSTANTS = {"true": True, "false": False, "none": None}


@attrs.frozen
class Option:
    """An option as the rules declare it. `choices` is None when any value of its type will do."""

    name: str
    default: Any
    choices: range | tuple[Any, ...] | None
    type: Type
    note: str

    @property
    def allowed(self) -> str:
        """The values that it takes, in words."""
        if isinstance(self.choices, range):
            words = f"a number from {self.choices.start} to {self.choices.stop - 1}"
        elif self.choices is not None:
            words = " or ".join(str(choice).lower() for choice in self.choices)
        else:
            words = "a number" if self.type.kind is Kind.INT else "a list of numbers"
        return f"{words}, or none" if self.type.optional else words

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(map(str, self.choices or ())) if self.type.kind is Kind.WORD else ()

    @property
    def samples(self) -> list[Any]:
        """Values worth trying other than the default: each choice, or the ends of the range."""
        choices = self.choices or ()
        values = [choices[0], choices[-1]] if isinstance(choices, range) else list(choices)
        if self.type.optional:
            values.append(None)
        return [value for value in dict.fromkeys(values) if value != self.default]

    def allows(self, value: Any) -> bool:
        if value is None:
            return self.type.optional
        if self.type.kind is Kind.LIST:
            fits = type(value) is tuple and 0 < len(value) <= limits.LIST_ITEMS
            return fits and all(map(attrs.evolve(self, type=INT).allows, value))
        if type(value) is not {Kind.INT: int, Kind.BOOL: bool, Kind.WORD: str}[self.type.kind]:
            return False
        return value in (self.choices or range(-limits.NUMBER, limits.NUMBER + 1))


def declared(node: ast.Option) -> Option:
    default, name = _literal(node.default), node.name.text
    choices = _choices(node.choices) if node.choices else None
    if isinstance(default, bool) and choices is None:
        type_, choices = BOOL, (True, False)
    elif isinstance(default, tuple):
        type_ = list_of(INT)
    elif choices and isinstance(choices[0], str):
        type_ = Type(Kind.WORD, name)
    elif isinstance(default, str):
        raise node.default.fault(f"list the words it can be, like 'in [{default}, other]'")
    else:
        type_ = INT
    is_optional = node.or_none if node.choices else default is None
    option = Option(name, default, choices, type_._replace(optional=is_optional), node.body.note)
    if not option.allows(default):
        raise node.default.fault(f"the default must be {option.allowed}")
    return option


def _choices(node: ast.Expr) -> range | tuple[Any, ...]:
    if isinstance(node, ast.Range):
        low, high = _literal(node.low), _literal(node.high)
        if type(low) is type(high) is int and low <= high:
            return range(low, high + 1)
    elif isinstance(node, ast.ListOf):
        listed = tuple(map(_literal, node.items))
        if set(map(type, listed)) in ({int}, {str}):
            return listed
    raise node.fault("give a range like 1..20, or a list of words or of numbers")


def _literal(node: ast.Expr) -> Any:
    match node:
        case ast.Number(value=value) | ast.Truth(value=value):
            return value
        case ast.Negative(operand=ast.Number(value=number)):
            return -number
        case ast.Name(text=word):
            return word
        case ast.ListOf(items=items):
            return tuple(map(_literal, items))
        case ast.Nothing():
            return None
    raise node.fault("an option's value is a plain number, word, true, false, none or list")


def setting_of(setting: ast.Set, options: Mapping[str, Option]) -> tuple[str, Any]:
    """The option and the value in a `set` line."""
    target = setting.target
    name = target.text if isinstance(target, ast.Name) else target.span.words
    if name not in options:
        raise setting.target.fault(
            f"there is no option called '{name}'" + suggestion(name, options)
        )
    value = _literal(setting.value)
    if not options[name].allows(value):
        raise setting.value.fault(f"'{name}' takes {options[name].allowed}")
    return name, value


def chosen(options: Mapping[str, Option], given: Mapping[str, Any]) -> dict[str, Any]:
    """Every option's value. A user's value may be text, as typed on a command line."""
    values = {name: option.default for name, option in options.items()}
    for name, raw in given.items():
        if name not in options:
            known = f"; it has {', '.join(options)}" if options else ""
            hint = suggestion(str(name), options) or known
            raise UsageError(f"the game has no option called '{printable(str(name))}'{hint}")
        option = options[name]
        value = tuple(raw) if isinstance(raw, list) else raw
        if isinstance(raw, str):
            value = _typed(raw.strip(), option)
        elif not isinstance(raw, bool) and hasattr(raw, "__index__"):
            value = raw.__index__()
        if not option.allows(value):
            is_huge = isinstance(raw, int) and abs(raw) >= 2**99
            shown = "that" if is_huge else printable(repr(raw)[:100])
            raise UsageError(f"option '{name}' takes {option.allowed}, not {shown}")
        values[name] = value
    return values


def _typed(text: str, option: Option) -> Any:
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    try:
        if option.type.kind is Kind.LIST:
            return tuple(int(item) for item in text.strip("[]").split(","))
        return int(text) if option.type.kind is Kind.INT else text
    except ValueError:
        return text


def filled(note: str, values: Mapping[str, Any]) -> str:
    """A note with the value of each `{option}` in it. Other braces stay as they are."""

    def fill(piece: re.Match[str]) -> str:
        if piece[1] is None:
            return piece[0][0]
        return _in_words(values[piece[1]]) if piece[1] in values else piece[0]

    return BRACES.sub(fill, note)


def _in_words(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(str, value))
    return value.replace("_", " ") if isinstance(value, str) else str(value).lower()
