"""Tokens to a syntax tree, by the LALR tables that Lark built from `grammar/rulelang.lark`."""

from __future__ import annotations

import functools
import json
from typing import Any

from rulelang import bundled, limits
from rulelang.errors import Problem, RulesError, Source
from rulelang.syntax.lexer import tokenise
from rulelang.syntax.nodes import Node

#: The only words that can never be names.
RESERVED = frozenset("and else false for if in is none not or true where".split())


class Tables:
    def __init__(self) -> None:
        data = json.loads(bundled.grammar_tables())
        self.states: list[dict[str, int]] = [data["rows"][row] for row in data["states"]]
        self.rules: list[tuple[str, int, str, list[int | None]]] = data["rules"]
        self.end: int = data["end"]

    def after(self, stack: list[int], symbol: str) -> list[int] | None:
        """The parser's stack once `symbol` is read, or None if it cannot come next."""
        stack = stack.copy()
        while (move := self.states[stack[-1]].get(symbol)) is not None:
            if move >= 0:
                return [*stack, move]
            rule, length, _, _ = self.rules[~move]
            del stack[len(stack) - length :]
            stack.append(self.states[stack[-1]][rule])
        return None

    def accepted(self, stack: list[int]) -> list[str]:
        """Every token that can come next."""
        row = self.states[stack[-1]]
        tokens = [symbol for symbol in row if not (symbol[0] == "<" and symbol[-1] == ">")]
        return [token for token in tokens if token != "$END" and self.after(stack, token)]


@functools.cache
def tables() -> Tables:
    return Tables()


@functools.lru_cache(maxsize=64)
def parse(source: Source) -> tuple[Node, ...]:
    """Return a file's top-level declarations, or raise RulesError with each faulty one."""
    problems: list[Problem] = []
    declarations: list[Node] = []
    for tokens in tokenise(source, problems):
        try:
            declarations += _parse(tokens).items
        except RulesError as error:
            problems += error.problems
            if len(problems) >= limits.PROBLEMS:
                break
    if problems:
        raise RulesError(sorted(problems, key=lambda p: p.span.start)[: limits.PROBLEMS])
    return tuple(declarations)


def symbol_of(tokens: list[Node], position: int, stack: list[int]) -> str:
    """The grammar's symbol for a token, which for a word or a '(' depends on where it stands."""
    table = tables()
    row = table.states[stack[-1]]
    token = tokens[position]
    if token.kind == "(":
        is_call = "_CALL" in row and ("(" not in row or tokens[position - 1].end == token.start)
        return "_CALL" if is_call else "("
    word = token.text
    if word in RESERVED:
        return word
    if word not in row or not word.islower():
        return "NAME"
    if "NAME" not in row:
        return word
    following = tokens[position + 1]
    if following.kind in ("(", "[") and following.start == token.end:
        return "NAME"
    if (as_keyword := table.after(stack, word)) is None:
        return "NAME"
    readings = [following.kind]
    if following.kind == "NAME":
        readings = [following.text] if following.text in RESERVED else ["NAME", following.text]
    if any(table.after(as_keyword, reading) for reading in readings):
        return word
    as_name = table.after(stack, "NAME")
    return "NAME" if as_name and any(table.after(as_name, r) for r in readings) else word


def _parse(tokens: list[Node]) -> Node:
    table = tables()
    states, rules = table.states, table.rules
    source = tokens[0].source
    stack = [0]
    values: list[Any] = []
    for position, token in enumerate([*tokens, Node("$END", source, 0, 0)]):
        symbol = token.kind
        if symbol == "NAME" or symbol == "(":
            symbol = symbol_of(tokens, position, stack)
        while True:
            move = states[stack[-1]].get(symbol)
            if move is None:
                from rulelang.syntax.mistakes import explain

                at = min(position, len(tokens) - 1)
                raise explain(tokens, at, functools.partial(_accepted_at, tokens))
            if move >= 0:
                stack.append(move)
                values.append(token)
                break
            rule, length, kind, picks = rules[~move]
            if length == 1 and not kind:
                stack[-1] = states[stack[-2]][rule]
                continue
            parts = values[-length:]
            del values[-length:], stack[-length:]
            values.append(_node(kind, parts, picks))
            stack.append(states[stack[-1]][rule])
            if symbol == "$END" and stack[-1] == table.end:
                return values[-1]  # type: ignore[no-any-return]
    raise AssertionError("the end of the tokens is either accepted or refused")


def _accepted_at(tokens: list[Node], position: int) -> list[str]:
    stack = [0]
    for index, token in enumerate(tokens[:position]):
        symbol = symbol_of(tokens, index, stack) if token.kind in ("NAME", "(") else token.kind
        stack = tables().after(stack, symbol) or stack
    return tables().accepted(stack)


def _node(kind: str, parts: list[Any], picks: list[int | None]) -> Node:
    first = parts[0]
    # A repetition grows in place, so that a long block takes linear time.
    grows = kind == "_" and first.kind == "_"
    items: Any = first.items if grows else []
    for pick in picks[grows:]:
        if pick is None:
            items.append(None)
        elif (part := parts[pick]).kind == "_":
            items += part.items
        else:
            items.append(part)
    if not kind:
        return items[0]  # type: ignore[no-any-return]
    items = items if kind == "_" else tuple(items)
    return Node(kind, first.source, first.start, parts[-1].end, items)
