"""Columns are counted as the protocol counts them, whatever is in the line."""
# ruff: noqa: RUF001

import random

import pytest

from rulelang.editor.positions import Position, Positions, Units
from rulelang.syntax.text import normalise
from tests.editor.driver import Editor

TEXT = (
    '\ufeffvariant "🎲" extends tic_tac_toe\r\n'
    "var نقاط = 0\r"
    "trigger عدّ after turn:\r\n"
    '\tif "cafe\u0301 👩‍👩‍👧" != "": نقاط += نقط # 🎲\u2028\tنقاط += 1\n'
)


def check_columns(editor, folder):
    uri = editor.type(folder / "نرد 🎲.rules", TEXT)
    (error,) = editor.fresh(uri)

    assert (error.range.start.line, editor.words(uri, error.range)) == (3, "نقط")
    assert editor.fixes(uri, "نقط") == {"Change to 'نقاط'": TEXT.replace("نقط", "نقاط")}
    assert [place[1:] for place in editor.definition(uri, ": نق|اط")] == [(2, "نقاط")]
    assert [*editor.rename(uri, "\tنقاط|", "n").values()] == [TEXT.replace("نقاط", "n")]
    item = next(item for item in editor.completion(uri, "نق|ط") if item.label == "نقاط")
    assert editor.applied(uri, [item.text_edit]) == TEXT.replace("نقط", "نقاط")
    words = [token[0] for token in editor.tokens(uri)]
    assert words[:2] == ["variant", '"🎲"']
    assert {'"cafe\u0301 👩‍👩‍👧"', "عدّ", "# 🎲"} <= set(words)


def test_columns_are_in_utf_16_by_default(editor, tmp_path):
    assert editor.encoding == "utf-16"
    check_columns(editor, tmp_path)


def test_columns_are_in_bytes_for_a_client_that_prefers_them(tmp_path):
    with Editor("neovim", ["utf-8", "utf-16"]) as editor:
        assert editor.encoding == "utf-8"
        check_columns(editor, tmp_path)


@pytest.mark.parametrize("units", Units)
def test_each_offset_has_a_position_that_leads_back_to_it(units):
    dice = random.Random(0)
    pieces = ["a", "\t", "\r\n", "\r", "\n", "\u2028", "\x85", "e\u0301", "🎲", "نّ", "\u212b", "\f"]
    for _ in range(100):
        text = dice.choice(["", "\ufeff"]) + "".join(dice.choices(pieces, k=12))
        positions, read = Positions(text, units), normalise("", text).text
        for offset in range(len(read) + 1):
            assert positions.offset(positions.position(offset)) == offset
            assert normalise("", text[: positions.index(offset)]).text == read[:offset]


def test_a_position_past_the_end_stands_for_the_end():
    positions = Positions("ab\ncd", Units.UTF_16)

    assert positions.offset(Position(0, 9)) == 2
    assert positions.offset(Position(7, 0)) == 5
