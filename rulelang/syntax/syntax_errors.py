"""Put a syntax error into an author's words."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import pairwise

from rulelang.errors import RulesError, suggestion
from rulelang.syntax import advice, examples
from rulelang.syntax.tokens import CALL, DEDENT, INDENT, INT, LAYOUT, NAME, NEWLINE, TEXT, Token

_WORDS = {
    NAME: "a name",
    INT: "a number",
    TEXT: "a text in quotes",
    NEWLINE: "the end of the line",
    INDENT: "an indented block",
    DEDENT: "the end of the block",
    CALL: "'('",
}
_OPERATORS = frozenset(". [ _CALL * / % & + - .. == != < <= > >= in is not and or if".split())
_VALUES = frozenset("NAME INT TEXT ( [ - not true false none".split())
_VERBS = ("acts", "chooses", "may", "pays", "collects")
#: How near a word must be to a keyword, before it is taken for a slip of that keyword.
_SLIP = 0.74


def explain(
    tokens: list[Token], position: int, accepted_at: Callable[[int], list[str]]
) -> RulesError:
    """The error for a token that cannot stand where it does.

    `accepted_at` gives the tokens that could have stood at a position.
    """
    token, accepted = tokens[position], accepted_at(position)
    if accepted == [TEXT] and tokens[position - 1].symbol == INDENT and _is_a_formula(tokens):
        # Only a note may stand there, but the author more likely meant the value to go on.
        return explain(tokens, position - 1, accepted_at)
    start = position
    while start and tokens[start - 1].symbol not in LAYOUT:
        start -= 1
    starts = [i for i in range(start + 1, position + 1) if tokens[i - 1].symbol == ":"]
    if starts and "let" in accepted_at(starts[-1]):
        start = starts[-1]
    line, opening = tokens[start : position + 2], accepted_at(start)
    if position - start <= 1 and (message := _wrong_opening(line, opening)):
        return line[0].fault(message)
    if (token.symbol == NEWLINE and "let" in accepted) or (
        accepted == [INDENT] and token.symbol != INDENT
    ):
        return tokens[position - 1].fault("an indented block must follow this line")
    if message := (
        _wrong_pair(tokens, position)
        or _wrong_token(token, accepted, line[0])
        or _wrong_choice(tokens[start:position], token, accepted)
    ):
        return token.fault(message)
    found = _WORDS[token.symbol] if token.symbol in LAYOUT else f"'{token.span.words}'"
    hint = suggestion(token.text, _keywords(accepted)) if token.symbol == NAME else ""
    if not hint and (example := _example(line, opening, tokens)):
        hint = f"; such a line looks like: {example}"
    return token.fault(f"expected {_expected(accepted)}, but found {found}" + hint)


def _is_a_formula(declaration: list[Token]) -> bool:
    first, second = (token.text for token in declaration[:2])
    return (second if first in ("replace", "extend") else first) in ("define", "measure")


def _keywords(accepted: list[str]) -> list[str]:
    return [word for word in accepted if word.isalpha() and word.islower()]


def _wrong_opening(line: list[Token], accepted: list[str]) -> str:
    """The advice for a line whose first word is the fault, although it was read as a name."""
    word = line[0].text
    if line[0].symbol != NAME or word in accepted:
        return ""
    following = line[1].symbol if line[1:] else ""
    is_statement, is_declaration = "let" in accepted, "option" in accepted
    if is_declaration and following in ("=", "+=", "-=", "."):
        return "a statement is indented under its block; to change an option, write 'set' first"
    usual = advice.STATEMENTS if is_statement else advice.DECLARATIONS if is_declaration else {}
    if word in usual:
        return usual[word]
    if word == "else":
        return "this 'else' must stand directly under its 'if', indented the same"
    if hint := suggestion(word, _keywords(accepted), _SLIP):
        return f"a line here cannot begin with '{word}'" + hint
    if is_statement and following == NEWLINE:
        return f"a name alone does nothing; to run a procedure, write '{word}()'"
    if is_statement and following in (NAME, INT, TEXT) and not _is_a_subject(line):
        return f"no statement begins with '{word}'; to run a procedure, write '{word}(...)'"
    if is_declaration and word[0].isupper():
        return "this is not a declaration; words for people go in double quotes, or after '#'"
    return ""


def _is_a_subject(line: list[Token]) -> bool:
    """Whether a line's first word is more likely who acts, or what changes, than a verb."""
    first, second, *_ = line
    if first.text in examples.STATEMENTS or re.fullmatch(r"me|active|next_player|p\d+", first.text):
        return True
    word = re.escape(first.text)
    declared = rf"\b(var|define|let|for|chooses?|zone) +{word}\b|[(,] *{word} *(:|in\b)"
    is_a_verb = second.text in _VERBS or suggestion(second.text, _VERBS, _SLIP)
    return bool(is_a_verb or re.search(declared, first.source.text))


def _wrong_pair(tokens: list[Token], position: int) -> str:
    """The advice for a token that touches its neighbour, and means something else with it."""
    for one, other in pairwise(tokens[max(position - 1, 0) : position + 2]):
        if one.end == other.start and one.symbol + other.symbol in advice.SIGNS:
            return advice.SIGNS[one.symbol + other.symbol]
    before, token = tokens[position - 1], tokens[position]
    if token.symbol == NEWLINE and before.symbol == "%":
        return "there are no percentages; for a tenth, write '/ 10'"
    around = tokens[position].source.text[max(token.start - 2, 0) : token.start + 4]
    if re.match(r"\d\.\d", around):
        return "numbers are whole; count in smaller units"
    if re.match(r".?\d(,\d{3}|[^\W\d])", around) and before.symbol == INT:
        return "write a number with digits alone"
    return ""


def _wrong_token(token: Token, accepted: list[str], opener: Token) -> str:
    symbol = token.symbol
    if symbol == INDENT:
        return "this line is indented, but the line above does not end in ':'"
    if symbol == NAME and accepted == [NAME]:
        return f"'{token.text}' is a word of the language; choose another name"
    if symbol == NAME and token.text in advice.WORDS:
        return advice.WORDS[token.text]
    if symbol == "=" and "==" in accepted:
        if opener.text == "given":
            return "put a comma, not 'and', between the things that are given"
        return "'=' gives a new value; to compare, write '=='"
    if symbol == "==" and "=" in accepted:
        return "'==' compares; to give a value, write '='"
    lacks_colon = symbol == NEWLINE and ":" in accepted and not {NEWLINE, "="} & set(accepted)
    if lacks_colon and opener.text != "zone":
        return "a ':' is missing at the end of this line"
    if "else" in accepted and "*" in accepted:
        return "this 'if' has no 'else'; to pick some items of a list, use 'where'"
    if token.text in ("where", "for") and "*" in accepted:
        return f"a value with '{token.text}' in it needs brackets around it here"
    if symbol in ("<", "<=", ">", ">=", "==", "!=") and "and" in accepted:
        return "compare two things at a time, and join the comparisons with 'and'"
    return ""


def _wrong_choice(before: list[Token], token: Token, accepted: list[str]) -> str:
    words = {each.text for each in before if each.symbol == NAME}
    if not words & {"chooses", "choose"}:
        return ""
    if token.symbol == "," and "unless" in accepted:
        return "an open choice is of one thing; give the next a 'chooses' of its own"
    if "as" not in accepted:
        return ""
    if token.symbol in (NEWLINE, ":", ",") or token.text == "to":
        return "name what is picked, as in 'me chooses 2 of me.hand as gift'"
    if token.text in (*_OPERATORS, "where"):
        return "what follows 'of' needs brackets around it here, as in '2 of (1..5) as picked'"
    return ""


def _example(line: list[Token], accepted: list[str], declaration: list[Token]) -> str:
    """A right example of the kind of line that was begun."""
    words = [token.text for token in line if token.symbol == NAME] or [""]
    if "let" in accepted:
        return next((examples.STATEMENTS[w] for w in words[:3] if w in examples.STATEMENTS), "")
    is_change = words[0] in ("replace", "extend")
    if "option" in accepted:
        own = examples.DECLARATIONS.get(words[1]) if is_change and words[1:] else None
        return f"{words[0]} {own}" if own else examples.DECLARATIONS.get(words[0], "")
    clauses = next(
        (examples.CLAUSES[t.text] for t in declaration[:2] if t.text in examples.CLAUSES), {}
    )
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
        rest -= {"extend", "remove", "replace", DEDENT}
    if {NAME, INT, "["} <= rest:
        words.append("a value")
        rest -= _VALUES
    if "*" in rest:
        rest -= _OPERATORS
    words += sorted(_WORDS.get(symbol, f"'{symbol}'") for symbol in rest)
    return " or ".join(filter(None, [", ".join(words[:-1]), *words[-1:]])) or "an operator"
