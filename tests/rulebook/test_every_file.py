import re
from pathlib import Path

import pytest

import rulelang
from rulelang import bundled
from rulelang.rulebook.book import book_of
from rulelang.rulebook.html import to_html
from rulelang.rulebook.markdown import to_markdown

ROOT = Path(__file__).parents[2]
FILES = [
    *map(Path, bundled.paths("", "classics", "variants").values()),
    *(
        path
        for folder in ("examples", "tests/frozen/syntax_1")
        for path in sorted((ROOT / folder).rglob("*.rules"))
        if re.search("^(game|variant) ", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    ),
]
#: Rules text, Python or an unfilled gap among the words, or words that do not join up.
RAW = re.compile(r"[_=<>{}\[\]]|\w\.\w\w|\w\(|None\b(?! of| is)|\b(the|a) the\b|  | [,.:]")


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_every_game_has_a_book_in_both_formats_whose_words_are_words(path):
    book = book_of(rulelang.load(path))
    lines = [line for s in book.sections for line in (*s.prose, *(item.words for item in s.items))]

    assert lines
    for line in (*book.opening, *lines):
        words = "".join("code" if piece.is_code else piece.text for piece in line)
        assert not RAW.search(words), words
        assert words.count("(") == words.count(")"), words
    for text in (to_markdown(book), to_html(book)):
        assert not re.search("[\x00-\x09]", text)
        assert all(title in text for title in book.chapters)
