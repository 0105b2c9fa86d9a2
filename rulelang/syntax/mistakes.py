"""Put a syntax error into an author's words."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import pairwise

from rulelang.errors import RulesError, suggestion
from rulelang.syntax import forms, habits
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
#: How near a word must be to a keyword, before it is taken for a slip of that keyword.
_SLIP = 0.74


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
    starts = [i for i in range(start + 1, position + 1) if tokens[i - 1].kind == ":"]
    if starts and "let" in accepted_at(starts[-1]):
        start = starts[-1]
    line, opening = tokens[start : position + 2], accepted_at(start)
    if position - start <= 1 and (advice := _wrong_opening(line, opening)):
        return line[0].fault(advice)
    if (token.kind == "_NL" and "let" in accepted) or accepted == ["_INDENT"]:
        return tokens[position - 1].fault("an indented block must follow this line")
    if advice := _wrong_pair(tokens, position) or _wrong_token(token, accepted, line[0]):
        return token.fault(advice)
    found = _WORDS[token.kind] if token.kind.startswith("_") else f"'{token.span.words}'"
    hint = suggestion(token.text, _keywords(accepted)) if token.kind == "NAME" else ""
    if not hint and (form := _form(line, opening, tokens)):
        hint = f"; such a line looks like: {form}"
    return token.fault(f"expected {_expected(accepted)}, but found {found}{hint}")


def _keywords(accepted: list[str]) -> list[str]:
    return [word for word in accepted if word.isalpha() and word.islower()]


def _wrong_opening(line: list[Node], accepted: list[str]) -> str:
    """The advice for a line whose first word is the fault, although it was read as a name."""
    word = line[0].text
    if line[0].kind != "NAME" or word in accepted:
        return ""
    following = line[1].kind if line[1:] else ""
    is_statement, is_declaration = "let" in accepted, "option" in accepted
    if is_declaration and following in ("=", "+=", "-=", "."):
        return "a statement is indented under its block; to change an option, write 'set' first"
    usual = habits.STATEMENTS if is_statement else habits.DECLARATIONS if is_declaration else {}
    if word in usual:
        return usual[word]
    if word == "else":
        return "this 'else' must stand directly under its 'if', indented the same"
    if hint := suggestion(word, _keywords(accepted), _SLIP):
        return f"a line here cannot begin with '{word}'{hint}"
    if is_statement and following == "_NL":
        return f"a name alone does nothing; to run a procedure, write '{word}()'"
    if is_declaration and word[0].isupper():
        return "this is not a declaration; words for people go in double quotes, or after '#'"
    return ""


def _wrong_pair(tokens: list[Node], position: int) -> str:
    """The advice for a token that touches its neighbour, and means something else with it."""
    for one, other in pairwise(tokens[max(position - 1, 0) : position + 2]):
        if one.end == other.start and one.kind + other.kind in habits.SIGNS:
            return habits.SIGNS[one.kind + other.kind]
    before, token = tokens[position - 1], tokens[position]
    if token.kind == "_NL" and before.kind == "%":
        return "there are no percentages; for a tenth, write '/ 10'"
    around = tokens[position].source.text[max(token.start - 2, 0) : token.start + 4]
    if re.match(r"\d\.\d", around):
        return "numbers are whole; count in smaller units"
    if re.match(r".?\d(,\d{3}|[^\W\d])", around) and before.kind == "INT":
        return "write a number with digits alone"
    return ""


def _wrong_token(token: Node, accepted: list[str], opener: Node) -> str:
    kind = token.kind
    if kind == "_INDENT":
        return "this line is indented, but the line above does not end in ':'"
    if kind == "NAME" and accepted == ["NAME"]:
        return f"'{token.text}' is a word of the language; choose another name"
    if kind == "NAME" and token.text in habits.WORDS:
        return habits.WORDS[token.text]
    if kind == "=" and "==" in accepted:
        if opener.text == "given":
            return "put a comma, not 'and', between the things that are given"
        return "'=' gives a new value; to compare, write '=='"
    if kind == "==" and "=" in accepted:
        return "'==' compares; to give a value, write '='"
    lacks_colon = kind == "_NL" and ":" in accepted and not {"_NL", "="} & set(accepted)
    if lacks_colon and opener.text != "zone":
        return "a ':' is missing at the end of this line"
    if "else" in accepted and "*" in accepted:
        return "this 'if' has no 'else'; to pick some items of a list, use 'where'"
    if token.text in ("where", "for") and "*" in accepted:
        return f"a value with '{token.text}' in it needs brackets around it here"
    if kind in ("<", "<=", ">", ">=", "==", "!=") and "and" in accepted:
        return "compare two things at a time, and join the comparisons with 'and'"
    return ""


def _form(line: list[Node], accepted: list[str], declaration: list[Node]) -> str:
    """A right example of the kind of line that was begun."""
    words = [token.text for token in line if token.kind == "NAME"] or [""]
    if "let" in accepted:
        return next((forms.STATEMENTS[w] for w in words[:3] if w in forms.STATEMENTS), "")
    is_change = words[0] in ("replace", "extend")
    if "option" in accepted:
        own = forms.DECLARATIONS.get(words[1]) if is_change and words[1:] else None
        return f"{words[0]} {own}" if own else forms.DECLARATIONS.get(words[0], "")
    clauses = next((forms.CLAUSES[t.text] for t in declaration[:2] if t.text in forms.CLAUSES), {})
    return next((clauses[word] for word in (*words[: 1 + is_change], "") if word in clauses), "")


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
