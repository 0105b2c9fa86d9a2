"""The shipped tables are the grammar's, and they parse as Lark itself does."""

import re

import lark
import pytest

from rulelang import bundled
from rulelang.errors import Source
from rulelang.syntax import parser, tables
from rulelang.syntax.lexer import tokenise
from tests.small import play, start, variables


@pytest.fixture(scope="module")
def lark_parser():
    return tables.lark_parser()


def test_the_shipped_tables_match_the_grammar():
    assert bundled.grammar_tables() == tables.build(), "run: python -m rulelang.syntax.tables"


def shape(node):
    if node is None or isinstance(node, lark.Token):
        return node and (node.type, str(node))
    if isinstance(node, lark.Tree):
        return str(node.data), [shape(child) for child in node.children]
    if node.kind in ("NAME", "INT", "TEXT"):
        return node.kind, node.span.words
    return node.kind, [shape(item) for item in node.items]


@pytest.mark.parametrize("name", bundled.paths("", "classics"))
def test_lark_builds_the_same_trees(name, lark_parser):
    with open(bundled.paths()[name], encoding="utf-8") as file:
        source = Source(name, file.read())
    terminals = {terminal.pattern.value: terminal.name for terminal in lark_parser.terminals}
    theirs = []
    for tokens in tokenise(source, []):
        stack, given = [0], []
        for index, token in enumerate(tokens):
            is_ambiguous = token.kind in ("NAME", "(")
            symbol = parser.symbol_of(tokens, index, stack) if is_ambiguous else token.kind
            stack = parser.tables().after(stack, symbol)
            given.append(lark.Token(terminals.get(symbol, symbol), token.span.words))
        theirs += lark_parser.parse(given).children

    assert list(map(shape, parser.parse(source))) == list(map(shape, theirs))


def test_every_keyword_but_the_reserved_ones_can_name_a_variable(lark_parser):
    words = {
        t.pattern.value for t in lark_parser.terminals if re.fullmatch("[a-z]+", t.pattern.value)
    }
    free = sorted(words - parser.RESERVED - {"turns", "players"})
    declarations = "".join(f"var {word} = 1\n" for word in free)
    uses = "".join(f"    {word} += {word} + 1\n    if {word} > 0: n += 1\n" for word in free)

    state = play(start(f"{declarations}action go:\n{uses}"), "go")

    assert len(free) > 60
    assert variables(state) == {**dict.fromkeys(free, 3), "n": len(free)}


def test_a_keyword_does_not_split_the_word_it_begins():
    state = start("zone total: seen by all\naction go: move first(stock) to total")

    assert play(state, "go").view(0).to_dict()["table"]["zones"]["total"]["count"] == 1


def test_zones_and_procedures_may_have_the_names_of_keywords():
    state = start("""
        zone new: seen by all
        zone bottom: seen by all
        procedure draw(k: int):
            draw (k + 1) from stock to new
            move new to bottom
        action go: draw(1)
    """)

    assert play(state, "go").view(0).to_dict()["table"]["zones"]["bottom"]["count"] == 2
