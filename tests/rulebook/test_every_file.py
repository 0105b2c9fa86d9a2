import re
from pathlib import Path

import pytest

import rulelang
from rulelang import bundled, engine
from rulelang.rulebook.book import book_of
from rulelang.rulebook.document import rendered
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
#: Rules text or Python that was not put into words, a settled test, or words that do not join up.
RAW = re.compile(
    r"[_=<>{}\[\]]|\w\.\w\w|\w\(|None\b(?! of)"
    r"|\b(if|which|whom) (never|always)\b|\b(the|a) the\b|  | [,.:]"
)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_every_line_of_every_game_is_put_into_words_in_both_formats(path):
    game = rulelang.load(path)
    book = book_of(game, engine.table_size(game, None))
    items = [item for chapter in book.chapters for s in chapter.sections for item in s.items]

    assert items
    for item in items:
        words = rendered(item.words, str, str, lambda _, text: text)
        assert not RAW.search(words), words
        assert words.count("(") == words.count(")"), words
    for text in (to_markdown(book), to_html(book)):
        assert not re.search("[\x00-\x09]", text)
        assert all(chapter.title in text for chapter in book.chapters)
