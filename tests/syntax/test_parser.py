"""The grammar has no conflicts, gives the typed tree, and leaves its keywords free as names."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import lark
import pytest

from rulelang import bundled
from rulelang.errors import Source
from rulelang.syntax import ast
from rulelang.syntax.builders import RULES
from rulelang.syntax.lexer import RESERVED, KeywordLexer
from rulelang.syntax.parser import parse
from tests.small import play, start, variables


@pytest.fixture(scope="module")
def lark_parser():
    """Building it strictly fails on any conflict in the grammar."""
    return lark.Lark(bundled.grammar(), parser="lalr", lexer=KeywordLexer, strict=True)


def only(text):
    file = parse(Source("text", text))
    assert file.problems == ()
    (declaration,) = file.declarations
    return declaration


def test_each_rule_of_the_strictly_built_grammar_has_a_builder(lark_parser):
    kept = [rule for rule in lark_parser.rules if rule.alias or not rule.options.expand1]
    names = {rule.alias or rule.options.template_source or rule.origin.name for rule in kept}

    assert {name for name in names if not name.startswith("_")} == set(RULES)


def test_a_span_covers_the_keywords_and_brackets_of_its_node():
    action = only("action go(c in stock):\n    move (c) to top of pile  # why\n")

    assert [node.span.words for node in action.walk()] == [
        "action go(c in stock): move (c) to top of pile",
        *("go", "c in stock", "c", "stock"),
        ": move (c) to top of pile",
        *("move (c) to top of pile", "(c)", "c", "top of pile", "pile"),
    ]


def test_a_tables_cells_know_their_columns():
    table = only("table Fruit:\n    name price stock\n    apple 1 -2")

    (row,) = table.body.lines
    cells = [(cell.column.text, cell.span.words) for cell in row.cells]
    assert (row.name.text, cells) == ("apple", [("price", "1"), ("stock", "-2")])


@pytest.mark.parametrize("word", ["define", "measure"])
def test_a_formula_on_one_line_may_have_a_note(word):
    formula = only(f'{word} x = 1 + 2\n    "Three,"\n    "always."')

    (line,) = formula.body.lines
    assert (type(line), line.span.words) == (ast.Return, "1 + 2")
    assert formula.body.note == "Three, always."


def test_a_tree_may_be_deeper_than_pythons_stack():
    define = only("define x = 1" + " + 1" * 5000)

    assert sum(isinstance(node, ast.Arithmetic) for node in define.walk()) == 5000


def test_threads_parse_side_by_side():
    def spans(size):
        return [node.span[1:] for node in only("var x = 1" + " + f(2)" * size).walk()]

    sizes = range(500, 508)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(spans, sizes))
    parse.cache_clear()

    assert together == [spans(size) for size in sizes]


def parse_in_a_new_process(cache_home):
    """Return whether that process had to build Lark's tables."""
    script = (
        "import rulelang, lark.parsers.lalr_parser as lalr\n"
        "class Spy(lalr.LALR_Analyzer):\n"
        "    def compute_lalr(self): print('built'); super().compute_lalr()\n"
        "lalr.LALR_Analyzer = Spy\n"
        "rulelang.load('kuhn_poker')"
    )
    environment = {**os.environ, "XDG_CACHE_HOME": str(cache_home)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return b"built" in done.stdout


def test_the_tables_are_built_once_and_again_if_their_cache_is_damaged(tmp_path):
    with ThreadPoolExecutor(2) as pool:
        assert any(list(pool.map(parse_in_a_new_process, [tmp_path] * 2)))
    assert not parse_in_a_new_process(tmp_path)

    (cache,) = (tmp_path / "rulelang").iterdir()
    cache.write_bytes(cache.read_bytes()[:5000])

    assert parse_in_a_new_process(tmp_path)
    assert not parse_in_a_new_process(tmp_path)


def test_a_cache_that_cannot_be_written_only_costs_the_build(tmp_path):
    (tmp_path / "file").touch()

    assert parse_in_a_new_process(tmp_path / "file")


def test_every_keyword_but_the_reserved_ones_can_name_a_variable(lark_parser):
    words = {
        t.pattern.value for t in lark_parser.terminals if re.fullmatch("[a-z]+", t.pattern.value)
    }
    free = sorted(words - RESERVED - {"turns", "players"})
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
