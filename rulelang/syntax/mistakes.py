"""Put a syntax error into an author's words."""

from __future__ import annotations

from rulelang.errors import RulesError, suggestion
from rulelang.syntax.nodes import Node

_WORDS = {
    "NAME": "a name",
    "INT": "a number",
    "TEXT": "a text in quotes",
    "_NL": "the end of the line",
    "_INDENT": "an indented block",
    "_DEDENT": "the end of the block",
    "_CALL": "'('",
}
_OPERATORS = frozenset(". [ _CALL * / % + - .. == != < <= > >= in is not and or if".split())
_VALUES = frozenset("NAME INT TEXT ( [ - not true false none".split())


def explain(
    tokens: list[Node], position: int, accepted: list[str], reserved: frozenset[str]
) -> RulesError:
    """The error for a token that cannot stand where it does."""
    token = tokens[position]
    if token.kind == "_INDENT":
        return token.fault("this line is indented, but the line above does not end in ':'")
    if accepted == ["_INDENT"]:
        return tokens[position - 1].fault("an indented block must follow this ':'")
    if token.kind == "NAME" and token.text in reserved and accepted == ["NAME"]:
        return token.fault(f"'{token.text}' is a word of the language; choose another name")
    if token.kind == "=" and "==" in accepted:
        return token.fault("'=' gives a new value; to compare, write '=='")
    found = _WORDS[token.kind] if token.kind.startswith("_") else f"'{token.span.words}'"
    keywords = [word for word in accepted if word.isalpha() and word.islower()]
    hint = suggestion(token.text, keywords) if token.kind == "NAME" else ""
    return token.fault(f"expected {_expected(accepted)}, but found {found}{hint}")


def _expected(accepted: list[str]) -> str:
    if "game" in accepted and "option" in accepted:
        return "a declaration such as 'zone', 'action' or 'turn'"
    if "let" in accepted:
        return "a statement"
    words = []
    rest = set(accepted)
    if {"NAME", "INT", "["} <= rest:
        words.append("a value")
        rest -= _VALUES
    if "*" in rest:
        rest -= _OPERATORS
    words += sorted(_WORDS.get(symbol, f"'{symbol}'") for symbol in rest)
    return " or ".join(filter(None, [", ".join(words[:-1]), *words[-1:]])) or "an operator"
