"""Have Lark build the LALR tables: `python -m rulelang.syntax.tables` rewrites them.

They ship built, because building them takes many times longer than loading a game.
"""

from __future__ import annotations

import json
from importlib.resources import files
from pathlib import Path
from typing import Any

from lark import Lark
from lark.grammar import Rule
from lark.lexer import Lexer
from lark.parsers.lalr_analysis import Shift


class _GivenTokens(Lexer):
    """Stands in for Lark's lexer: the parser is given tokens, not text."""

    def __init__(self, _: object) -> None:
        pass

    def lex(self, tokens: Any) -> Any:  # type: ignore[override]
        return iter(tokens)


def lark_parser() -> Lark:
    """Lark's own parser for the grammar. Any conflict in the grammar is an error."""
    grammar = files("rulelang.grammar").joinpath("rulelang.lark").read_text("utf-8")
    return Lark(grammar, parser="lalr", lexer=_GivenTokens, strict=True)


def build() -> str:
    """Return the tables as JSON, numbered so that one grammar always gives one text.

    A move is a state to shift to, or `~n` to reduce by rule n.
    """
    lark = lark_parser()
    table = lark.parser.parser._parse_table
    spelling = {terminal.name: terminal.pattern.value for terminal in lark.terminals}
    rules: dict[Rule, int] = {}
    order = [table.start_states["start"]]
    numbers = {order[0]: 0}
    rows: dict[str, int] = {}
    states = []
    for state in order:
        row = {}
        for symbol, (action, target) in sorted(table.states[state].items()):
            if action is Shift:
                if target not in numbers:
                    numbers[target] = len(order)
                    order.append(target)
                move = numbers[target]
            else:
                move = ~rules.setdefault(target, len(rules))
            is_rule = symbol != symbol.upper()
            row[f"<{symbol}>" if is_rule else spelling.get(symbol, symbol)] = move
        states.append(rows.setdefault(_compact(row), len(rows)))
    parts = [
        f'"end":{numbers[table.end_states["start"]]}',
        f'"states":{_compact(states)}',
        '"rules":[\n' + ",\n".join(_compact(_recipe(rule)) for rule in rules) + "]",
        '"rows":[\n' + ",\n".join(rows) + "]",
    ]
    return "{" + ",\n".join(parts) + "}\n"


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def _recipe(rule: Rule) -> list[Any]:
    """How to build a rule's node: [symbol, length, kind, children].

    A child is an index, or null for an absent `[part]`. The kind is "" when the only child
    stands for the rule, and "_" when the children are spliced into the parent.
    """
    symbols = iter(enumerate(rule.expansion))
    picks: list[int | None] = []
    for is_absent in rule.options.empty_indices or [False] * len(rule.expansion):
        if is_absent:
            picks.append(None)
            continue
        index, symbol = next(symbols)
        if not getattr(symbol, "filter_out", False):
            picks.append(index)
    name = str(rule.origin.name)
    kind = str(rule.alias or ("_" if name.startswith("_") else name))
    if rule.options.expand1 and not rule.alias and len(picks) == 1:
        kind = ""
    return [f"<{name}>", len(rule.expansion), kind, picks]


if __name__ == "__main__":
    Path(str(files("rulelang.grammar").joinpath("tables.json"))).write_text(build(), "utf-8")
