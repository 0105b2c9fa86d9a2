"""Options: their declarations, and the values that files and users give them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from rulelang import limits
from rulelang.errors import UsageError, printable, suggestion
from rulelang.runtime.types import BOOL, INT, Kind, Type, list_of
from rulelang.semantics.parts import Rules
from rulelang.syntax.nodes import Node, children

_CONSTANTS = {"true": True, "false": False, "none": None}


class Option(NamedTuple):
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
            words = "a number" if self.type.kind == "int" else "a list of numbers"
        return words + ", or none" * self.type.optional

    @property
    def samples(self) -> list[Any]:
        """Values worth trying other than the default: each choice, or the ends of the range."""
        choices = self.choices or ()
        values = [choices[0], choices[-1]] if isinstance(choices, range) else list(choices)
        values += [None] * self.type.optional
        return [value for value in dict.fromkeys(values) if value != self.default]

    def allows(self, value: Any) -> bool:
        if value is None:
            return self.type.optional
        if self.type.kind == "list":
            fits = type(value) is tuple and 0 < len(value) <= limits.LIST_ITEMS
            return fits and all(self._replace(type=INT).allows(item) for item in value)
        if type(value) is not {"int": int, "bool": bool, "word": str}[self.type.kind]:
            return False
        return value in (self.choices or range(-limits.NUMBER, limits.NUMBER + 1))


def declared(rules: Rules) -> dict[str, Option]:
    """Each option, with the default that the `set` lines leave it."""
    options = {node.name: _option(node) for node in rules.all("option")}
    for setting in rules.settings.values():
        if setting.items[0].kind == "NAME":
            _refuse_other_parts(setting, rules)
            name, value = setting_of(setting, options)
            options[name] = options[name]._replace(default=value)
    return options


def _refuse_other_parts(setting: Node, rules: Rules) -> None:
    target, value = setting.items
    for kind, name in rules.parts if ("option", target.text) not in rules.parts else ():
        if kind in ("define", "var") and name.rpartition(".")[2] == target.text:
            line = f"replace {kind} {target.text} = {value.span.words}"
            raise target.fault(f"'set' is for options, and this is a {kind}; write '{line}'")


def setting_of(setting: Node, options: Mapping[str, Option]) -> tuple[str, Any]:
    """The option and the value in a `set` line."""
    target, node = setting.items
    name = target.span.words
    if name not in options:
        raise target.fault(f"there is no option called '{name}'{suggestion(name, options)}")
    value = _literal(node)
    if not options[name].allows(value):
        raise node.fault(f"'{name}' takes {options[name].allowed}")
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
            shown = (
                printable(repr(raw)[:100])
                if not isinstance(raw, int) or abs(raw) < 2**99
                else "that"
            )
            raise UsageError(f"option '{name}' takes {option.allowed}, not {shown}")
        values[name] = value
    return values


def _typed(text: str, option: Option) -> Any:
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    try:
        if option.type.kind == "list":
            return tuple(int(item) for item in text.strip("[]").split(","))
        return int(text) if option.type.kind == "int" else text
    except ValueError:
        return text


def _literal(node: Node) -> Any:
    match node.kind:
        case "INT":
            return int(node.text)
        case "neg" if node.items[0].kind == "INT":
            return -int(node.items[0].text)
        case "NAME":
            return node.text
        case "list":
            return tuple(map(_literal, children(node)))
        case kind if kind in _CONSTANTS:
            return _CONSTANTS[kind]
    raise node.fault("an option's value is a plain number, word, true, false, none or list")


def _option(node: Node) -> Option:
    _, default_node, choices_node, _ = node.items
    default = _literal(default_node)
    choices: Any = None
    is_optional = default is None
    if choices_node is not None:
        listed, or_none = choices_node.items
        is_optional = or_none is not None
        if listed.kind == "span":
            low, high = map(_literal, listed.items)
            choices = range(low, high + 1) if type(low) is type(high) is int else None
        elif listed.kind == "list":
            choices = _literal(listed)
        kinds = {type(c) for c in choices} if isinstance(choices, tuple) else {int}
        if not choices or kinds not in ({int}, {str}):
            raise listed.fault("give a range like 1..20, or a list of words or of numbers")
    if isinstance(default, bool) and choices is None:
        type_, choices = BOOL, (True, False)
    elif isinstance(default, tuple):
        type_ = list_of(INT)
    elif choices and isinstance(choices[0], str):
        type_ = Type(Kind.WORD, node.name)
    elif isinstance(default, str):
        raise default_node.fault(f"list the words it can be, like 'in [{default}, other]'")
    else:
        type_ = INT
    option = Option(node.name, default, choices, type_._replace(optional=is_optional), node.note)
    if not option.allows(default):
        raise default_node.fault(f"the default must be {option.allowed}")
    return option
