"""Put a syntax error into an author's words."""

from __future__ import annotations

from collections.abc import Callable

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
#: Words that authors bring from elsewhere, at the start of a line.
_HABITS = {
    "add": "to add a part, just declare it; to add lines to one, write 'extend'",
    "break": "there is no 'break'; put the test in the 'while', or 'stop' a procedure",
    "continue": "there is no 'continue'; put the rest of the loop under an 'if'",
    "def": "write 'define' for a value, or 'procedure' for something that is done",
    "function": "write 'define' for a value, or 'procedure' for something that is done",
    "elif": "write 'else if'",
    "import": "write 'use'",
    "print": "write 'say \"...\"'",
    "pass": "a block cannot be empty; leave out its ':' or the whole part",
    "otherwise": "write 'else'",
}


def explain(
    tokens: list[Node], position: int, accepted_at: Callable[[int], list[str]]
) -> RulesError:
    """The error for a token that cannot stand where it does.

    `accepted_at` gives the tokens that could have stood at a position.
    """
    token, accepted = tokens[position], accepted_at(position)
    start = position
    while start and not tokens[start - 1].kind.startswith("_"):
        start -= 1
    if position - start <= 1 and (error := _wrong_opening(tokens[start], accepted_at(start))):
        return error
    if token.kind == "_INDENT":
        return token.fault("this line is indented, but the line above does not end in ':'")
    if accepted == ["_INDENT"]:
        return tokens[position - 1].fault("an indented block must follow this line")
    if token.kind == "NAME" and accepted == ["NAME"]:
        return token.fault(f"'{token.text}' is a word of the language; choose another name")
    if token.kind == "=" and "==" in accepted:
        return token.fault("'=' gives a new value; to compare, write '=='")
    if token.kind == "==" and "=" in accepted:
        return token.fault("'==' compares; to give a value, write '='")
    if token.kind == "_NL" and ":" in accepted and "_NL" not in accepted:
        return token.fault("a ':' is missing at the end of this line")
    if "else" in accepted and "*" in accepted:
        return token.fault("this 'if' has no 'else'; to pick some items of a list, use 'where'")
    if token.text in ("where", "for") and "*" in accepted:
        return token.fault(f"a value with '{token.text}' in it needs brackets around it here")
    if token.kind in ("<", "<=", ">", ">=", "==", "!=") and "and" in accepted:
        return token.fault("compare two things at a time, and join the comparisons with 'and'")
    found = _WORDS[token.kind] if token.kind.startswith("_") else f"'{token.span.words}'"
    hint = suggestion(token.text, _keywords(accepted)) if token.kind == "NAME" else ""
    return token.fault(f"expected {_expected(accepted)}, but found {found}{hint}")


def _keywords(accepted: list[str]) -> list[str]:
    return [word for word in accepted if word.isalpha() and word.islower()]


def _wrong_opening(word: Node, accepted: list[str]) -> RulesError | None:
    """The error for a line whose first word is the fault, although it was read as a name."""
    if word.kind != "NAME" or word.text in accepted:
        return None
    if word.text in _HABITS:
        return word.fault(_HABITS[word.text])
    if word.text == "else":
        return word.fault("this 'else' must stand directly under its 'if', indented the same")
    if hint := suggestion(word.text, _keywords(accepted)):
        return word.fault(f"a line here cannot begin with '{word.text}'{hint}")
    return None


def _expected(accepted: list[str]) -> str:
    if "option" in accepted:
        return "a declaration such as 'zone', 'action' or 'turn'"
    if "let" in accepted:
        return "a statement"
    if "chooses" in accepted:
        return "'=', brackets, or what a player does (such as 'acts', 'chooses' or 'pays')"
    words = []
    rest = set(accepted)
    if len(rest) > 4:
        rest -= {"extend", "remove", "replace", "_DEDENT"}
    if {"NAME", "INT", "["} <= rest:
        words.append("a value")
        rest -= _VALUES
    if "*" in rest:
        rest -= _OPERATORS
    words += sorted(_WORDS.get(symbol, f"'{symbol}'") for symbol in rest)
    return " or ".join(filter(None, [", ".join(words[:-1]), *words[-1:]])) or "an operator"
