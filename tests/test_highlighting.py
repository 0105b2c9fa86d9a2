from pathlib import Path

from pygments.token import Comment, Error, Keyword, Name, String

from rulelang import bundled
from rulelang.highlighting import RulesLexer


def kinds(text):
    return {word: kind for kind, word in RulesLexer().get_tokens(text)}


def test_every_bundled_file_is_coloured_whole():
    for path in bundled.paths().values():
        text = Path(path).read_text(encoding="utf-8")
        tokens = list(RulesLexer().get_tokens(text))

        assert "".join(word for _, word in tokens) == text
        assert Error not in {kind for kind, _ in tokens}


def test_a_word_is_a_keyword_only_where_it_stands_as_one():
    assert kinds("move card to pile")["move"] is Keyword
    assert kinds("move card to pile")["card"] is Name
    assert kinds("card Money")["card"] in Keyword
    assert kinds("move = 1")["move"] is Name
    assert kinds("action draw")["draw"] is Name.Function


def test_a_hash_in_a_text_is_no_comment():
    found = kinds('say "# one" # two')

    assert found['"# one"'] in String
    assert found["# two"] in Comment
