"""A rules file gives the same game however it was saved."""

import re
import unicodedata

import pytest

import rulelang
from tests.small import rules

TEXT = rules("""
    # a comment
    action take(card in stock):
        "It's a café."
        if card is "Ruby" or
                card.value > 1:
            move card to me.hand
    deck more in stock:
        1 x Coin "King's café" with value 2
""")


def indented(unit):
    return re.sub(r"(?m)^(?:    )+", lambda match: unit * (len(match[0]) // 4), TEXT)


SAVED = {
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian, no mark": TEXT.encode("utf-16-be"),
    "utf-16 little-endian, no mark": TEXT.encode("utf-16-le"),
    "utf-16 big-endian": ("\ufeff" + TEXT).encode("utf-16-be"),
    "utf-32": TEXT.encode("utf-32"),
    "utf-32 big-endian": ("\ufeff" + TEXT).encode("utf-32-be"),
    "tabs": indented("\t").encode(),
    "two spaces": indented("  ").encode(),
    "no-break spaces": indented("\xa0 \xa0 ").encode(),
    "no-break spaces everywhere": TEXT.replace(" ", "\xa0").encode(),
    "trailing spaces": TEXT.replace("\n", "  \t\n").encode(),
    "blank lines": ("\n" + TEXT.replace("\n", "\n\n   \n")).encode(),
    "no last newline": TEXT.rstrip().encode(),
    "last comment, no newline": (TEXT + "    # the end").encode(),
    "curly quotes": re.sub(r'"(.*?)"', "\u201c\\1\u201d", TEXT).replace("'", "\u2019").encode(),
    "decomposed accents": unicodedata.normalize("NFD", TEXT).encode(),
    "arabic comment": TEXT.replace("a comment", "\u200fتعليق، بالعربية").encode(),
}


def story(game):
    return game.start(seed=3).playout(seed=1).information_state(0), game.start(seed=0).actions


@pytest.mark.parametrize("way", SAVED)
def test_a_file_gives_the_same_game_however_it_is_saved(way, tmp_path):
    path = tmp_path / "my games" / "لعبة one.rules"
    path.parent.mkdir()
    path.write_bytes(SAVED[way])

    assert story(rulelang.load(path)) == story(rulelang.loads(TEXT))


def test_names_and_digits_may_be_arabic():
    game = rulelang.loads(rules("var نُقَاط = ٣\naction العب(عدد in 1..نُقَاط): نُقَاط -= عدد"))

    assert game.start(seed=0).apply("العب 2").actions == ("العب 1", "wait")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "1:1: this file is empty"),
        (b"# nothing\n\n", "1:1: this file is empty"),
        (bytes(range(256)) * 4, "this file is not a text file"),
        (b"\0\0\0\0", "1:1: this file is not a text file"),
        (TEXT.encode("cp1252"), "4:16: this file is not in UTF-8 or UTF-16"),
        (b"\xef\xbb\xbf" + TEXT.encode("cp1252"), "4:16: this file is not in UTF-8 or UTF-16"),
        (TEXT.replace("    if", "\tif").encode(), "5:2: this block is indented with both tabs and"),
        (b"#" * 1_000_001, "1:1: this file is too large"),
    ],
    ids=[
        "empty",
        "comments",
        "binary",
        "zeros",
        "cp1252",
        "marked cp1252",
        "mixed indents",
        "large",
    ],
)
def test_a_file_that_cannot_be_read_for_sure_is_refused(data, message, tmp_path):
    (tmp_path / "g.rules").write_bytes(data)

    with pytest.raises(rulelang.RulesError, match=message):
        rulelang.load(tmp_path / "g.rules")
