from pathlib import Path

import pytest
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


@pytest.mark.parametrize(
    ("line", "keyword"),
    [
        ("grid Cell: 7 by 6", "grid"),
        ("hooks rolled", "hooks"),
        ("if done: swap a with b", "swap"),
        ("play again keeping points", "keeping"),
        ("me looks at top 3 of deck", "looks at top"),
        ("me chooses amount bid in 0..9", "amount"),
        ("eliminate me for this round", "for this round"),
        ("end loop", "end loop"),
        ("previous", "previous"),
    ],
)
def test_the_words_of_picks_wraps_and_grids_are_keywords(line, keyword):
    assert kinds(line)[keyword] in Keyword


def test_those_words_are_still_names_elsewhere():
    assert kinds("me pays amount to bank by cash")["amount"] is Name
    assert kinds("previous = card")["previous"] is Name
    assert kinds("swap(a, b)")["swap"] is Name
