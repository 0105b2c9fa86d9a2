"""What must hold of the editor's answers in any file, tried on the bundled ones."""

import random
import re
import sys

import pytest
from click.testing import CliRunner

from rulelang.cli import main
from rulelang.editor.diagnostics import errors_of, fresh_errors
from rulelang.editor.index import Index
from rulelang.editor.project import Project
from rulelang.editor.study import Study
from rulelang.editor.wording import text_of
from rulelang.errors import Source
from rulelang.syntax import ast
from rulelang.syntax.mending import mended
from tests.benchmarks import editor_edits
from tests.editor.driver import bundled_files

FILES = {path.name: path for path in bundled_files()}


def test_random_edits_neither_crash_nor_hang_the_server(editor, tmp_path):
    files = [path for path in FILES.values() if path.parent.name == "classics"]
    tally = editor_edits.run(editor, files, 24, 0, tmp_path)

    assert tally["edits"] == 24
    assert tally["errors"] and tally["completions with items"] and tally["definitions"]


@pytest.mark.parametrize("name", ["monopoly_deal", "hanabi.claims", "monopoly_by_the_book"])
def test_every_name_in_a_sound_file_is_known(name):
    index = Index(Study(Project().stack(str(FILES[f"{name}.rules"].resolve()))))
    unknown = [o for o in index.occurrences if not o.symbols and not o.is_built_in]

    assert len(index.occurrences) > 100
    assert {text_of(o.span) for o in unknown} <= {
        "all",
        "any",
        "empty",
        "nobody",
        "others",
        "owner",
    }


def test_fresh_errors_are_those_of_checking_every_part():
    dice, faulty = random.Random(0), 0
    variants = ["insurance", "debts_carry_over", "instant_refill", "not_so_fast"]
    for _ in range(16):
        path = FILES[f"{dice.choice(variants)}.rules"].resolve()
        text = path.read_text("utf-8")
        words = list(re.finditer(r'(?m)\w+(?=[^"\n]*$)', text))[2:]
        word, other = dice.choice(words), dice.choice(words)[0]
        project = Project({str(path): text[: word.start()] + other + text[word.end() :]})
        whole = errors_of(project.stack(str(path)))
        fresh = " ".join(each.message for each in fresh_errors(project, str(path)).findings)

        assert bool(fresh) == bool(whole)
        assert all(problem.message in fresh for problem in whole)
        faulty += bool(whole)
    assert faulty > 8


def test_a_statement_cut_short_anywhere_leaves_its_declaration_readable():
    text = FILES["kuhn_poker.rules"].read_text("utf-8")
    rules = re.findall(r"(?m)^(?:action|setup|turn|procedure|ending).*\n(?: .*\n)+", text)
    assert len(rules) > 3
    for rule in rules:
        for cut in (found.end() for found in re.finditer(r"\w+|[^\w\s]", rule)):
            cut_short = rule[:cut] + rule[rule.index("\n", cut) :]
            (declaration,) = mended(Source("", cut_short))

            assert not isinstance(declaration, ast.Invalid), cut_short


def test_without_the_extra_the_command_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    result = CliRunner().invoke(main, ["lsp"])

    assert result.exit_code == 2
    assert 'pip install ".[editor]"' in result.output
