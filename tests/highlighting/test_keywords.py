"""Every highlighter is held to the grammar, and to what the parser takes for a keyword."""

import json
import re
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest
from pygments.token import Keyword, Operator

from rulelang import bundled, highlighting
from rulelang.syntax.lexer import Lookahead
from rulelang.syntax.parser import parse
from rulelang.syntax.text import normalise
from rulelang.syntax.tokens import NAME

ROOT = Path(__file__).parents[2]
EXTENSION = ROOT / "grammar" / "vscode"
TEXTMATE = EXTENSION / "rulelang.tmLanguage.json"
KEYWORDS = set(re.findall(r'"([a-z_]+)"', re.sub("//.*", "", bundled.grammar())))
FILES = sorted([*ROOT.glob("games/**/*.rules"), *ROOT.glob("tests/frozen/syntax_*/*.rules")])


@pytest.fixture(scope="module")
def samples():
    """Each file's text, with the parser's word on every word in it: is it a keyword?"""
    symbol_of, found = Lookahead.symbol_of, {}

    def noting(self, tokens, position, stack):
        symbol, token = symbol_of(self, tokens, position, stack), tokens[position]
        # To the parser, the kind of part that `remove` names is any word.
        if token.symbol == NAME and tokens[position - 1].text != "remove":
            found[token.source.text][token.start, token.text] = symbol != NAME
        return symbol

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Lookahead, "symbol_of", noting)
        for file in FILES:
            source = normalise(f"sample {file}", file.read_text(encoding="utf-8"))
            found[source.text] = {}
            parse(source)
    return found


def scopes_of(texts):
    """Each text in pieces, with their scopes, by VS Code's own tokeniser."""
    if not (shutil.which("node") and (ROOT / "node_modules" / "vscode-textmate").exists()):
        pytest.skip("the TextMate tests need Node, and `npm install`")
    command = ["node", Path(__file__).with_name("scopes.js"), TEXTMATE]
    return json.loads(subprocess.check_output(command, input=json.dumps(texts).encode()))


def by_pygments(texts):
    """For each character of each text, whether it is coloured as part of a keyword."""
    for text in texts:
        tokens = highlighting.RulesLexer().get_tokens_unprocessed(text)
        yield [kind in Keyword or kind in Operator.Word for _, kind, word in tokens for _ in word]


def by_textmate(texts):
    starts = ("keyword.control", "keyword.operator.wordlike", "storage", "constant.language")
    for pieces in scopes_of(texts):
        yield [
            any(each.startswith(starts) for each in scopes) for word, scopes in pieces for _ in word
        ]


@pytest.mark.parametrize("highlighter", [by_pygments, by_textmate])
def test_every_keyword_is_coloured_and_hardly_a_name(highlighter, samples):
    keywords, missed, mistaken, names = set(), [], [], 0
    for (text, words), colours in zip(samples.items(), highlighter(list(samples)), strict=True):
        for (start, word), is_keyword in words.items():
            keywords |= {word} if is_keyword else set()
            names += not is_keyword
            if colours[start] != is_keyword:
                (missed if is_keyword else mistaken).append(text[start:].partition("\n")[0])

    assert keywords == KEYWORDS  # Or else a keyword has no sample.
    assert not missed
    assert len(mistaken) < names / 2000, mistaken  # Only a parser can tell them all.


def test_no_word_is_listed_that_the_grammar_lacks():
    lists = ("NAMED", "OPENING", "JOINING", "OPENING_PHRASES", "JOINING_PHRASES")
    phrases = [phrase for name in lists for phrase in getattr(highlighting, name)]

    assert set(" ".join(phrases).split()) <= KEYWORDS


def test_the_textmate_grammar_is_up_to_date():
    written = runpy.run_path(str(EXTENSION / "textmate.py"))["grammar"]()

    assert json.loads(TEXTMATE.read_text()) == written, "run python grammar/vscode/textmate.py"


def test_textmate_tells_texts_from_comments_and_recovers_on_the_next_line():
    [pieces] = scopes_of(['action قفز:\n    say "🎲 # {n}" # two\n    say "open\n    stop\n'])
    scopes = {word: each[-1].removesuffix(".rulelang") for word, each in pieces if each}

    assert scopes["قفز"] == "entity.name.function"
    assert scopes['"🎲 # '] == "string.quoted.double"
    assert scopes["{n}"] == "constant.character.format.placeholder"
    assert scopes["# two"] == "comment.line.number-sign"
    assert scopes["stop"] == "keyword.control"


def test_the_extension_names_its_files_and_is_checked_against_what_it_ships():
    extension, checks = (
        json.loads((each / "package.json").read_text()) for each in (EXTENSION, ROOT)
    )
    [language], [grammar] = (extension["contributes"][kind] for kind in ("languages", "grammars"))

    assert (EXTENSION / extension["main"]).is_file()
    assert (EXTENSION / language["configuration"]).is_file()
    assert EXTENSION / grammar["path"] == TEXTMATE
    assert extension["dependencies"].items() <= checks["devDependencies"].items()
    assert extension["engines"]["vscode"] == f"^{checks['devDependencies']['@types/vscode']}"
