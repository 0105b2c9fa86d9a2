"""Errors and warnings, as a real client gets them while files are edited."""

import pytest
from lsprotocol import types as lsp

from tests.editor.driver import name_in
from tests.editor.small_game import GAME

OURS = 'variant "Ours" extends "small.rules"\n'
SHEETED = GAME.replace("deck main in stock:", 'deck main in stock from "cards.csv":')


@pytest.fixture
def small(tmp_path):
    (tmp_path / "small.rules").write_text(GAME)
    return tmp_path / "small.rules"


@pytest.fixture
def ours(small):
    return small.with_name("ours.rules")


def shown(editor, uri, found):
    return [(editor.words(uri, each.range), each.message) for each in found]


def errors(found):
    return [each for each in found if each.severity == lsp.DiagnosticSeverity.Error]


def test_an_error_comes_with_the_edit_and_goes_with_its_cure(editor, ours):
    uri = editor.type(ours, f"{OURS}setup: p1.point = 1\n")

    assert shown(editor, uri, editor.fresh(uri)) == [
        ("point", "a player has no 'point'; did you mean 'points'?")
    ]
    assert editor.fresh(editor.type(ours, f"{OURS}setup: p1.points = 1\n")) == []


def test_warnings_come_when_typing_pauses_and_stay_through_the_next_edit(editor, ours):
    uri = editor.type(ours, f"{OURS}var idle = 0\n")
    (warning,) = editor.settled(uri)
    assert warning.severity == lsp.DiagnosticSeverity.Warning

    editor.type(ours, f"{OURS}# A line above.\nvar idle = 0\n")

    assert shown(editor, uri, editor.fresh(uri)) == [("idle", "the var 'idle' is never used")]


def test_a_fault_at_one_table_size_is_found(editor, ours):
    uri = editor.type(ours, f"{OURS}var share = 6 / (3 - count(seats))\nsetup: share += 1\n")

    assert [each.message for each in editor.settled(uri)] == [
        "this divides by zero (with 3 players)"
    ]


def test_an_unsaved_change_to_a_base_refreshes_its_variant(editor, small, ours):
    uri = editor.type(ours, f"{OURS}setup: reward(p1, 1)\n")
    assert editor.fresh(uri) == []

    base = editor.type(small, GAME.replace("procedure reward", "procedure rewards"))
    assert [editor.words(uri, each.range) for each in editor.until(uri, bool)] == ["reward"]

    editor.close(base)
    assert editor.until(uri, lambda found: not found) == []


def test_a_change_on_the_disk_refreshes_a_variant(editor, small, ours):
    uri = editor.type(ours, f"{OURS}setup: reward(p1, 1)\n")
    editor.fresh(uri)

    small.unlink()
    event = lsp.FileEvent(small.as_uri(), lsp.FileChangeType.Deleted)
    editor.tell("workspace_did_change_watched_files", lsp.DidChangeWatchedFilesParams([event]))
    (error,) = editor.until(uri, bool)
    assert error.message.endswith("does not exist")

    editor.type(small, GAME)
    assert editor.until(uri, lambda found: not found) == []


def test_a_fault_that_a_variant_causes_in_its_base_is_shown_at_the_cause(editor, ours):
    uri = editor.type(ours, f"{OURS}each player has:\n    remove points\n")
    found = editor.fresh(uri)

    assert {editor.words(uri, each.range) for each in found} == {"each player has:"}
    assert found[0].message.startswith("small.rules:24: a player has no 'points'")
    assert editor.places([found[0].related_information[0].location]) == [
        ("small.rules", 24, "points")
    ]


def test_a_base_s_own_fault_is_shown_in_it_and_where_it_is_named(editor, small, ours):
    small.write_text(GAME.replace("when stock", "when stok"))
    uri, base = editor.type(ours, OURS), small.as_uri()

    assert [editor.words(uri, each.range) for each in editor.settled(uri)] == ['"small.rules"']
    assert [editor.words(base, each.range) for each in editor.until(base, bool)] == ["stok"]
    editor.close()
    assert editor.fresh(base) == []


def test_claims_are_checked_against_their_game(editor, small):
    claims = 'invariant fair: p1.pionts >= 0\nscenario "a":\n    then p1.points == 0\n'
    uri = editor.type(small.with_name("small.claims.rules"), claims)
    assert [editor.words(uri, each.range) for each in editor.fresh(uri)] == ["pionts"]

    editor.type(uri, claims.replace("pionts", "points").replace("== 0", "== nought"))
    assert [editor.words(uri, each.range) for each in editor.fresh(uri)] == ["nought"]


def test_claims_without_a_game_say_so(editor, tmp_path):
    uri = editor.type(tmp_path / "lost.claims.rules", "invariant fair: true\n")

    assert [each.message for each in editor.fresh(uri)] == [
        "these are claims about lost.rules, which does not exist"
    ]


def test_an_inherited_scenario_that_no_longer_fits_is_a_warning(editor, small, ours):
    small.with_name("small.claims.rules").write_text('scenario "a":\n    given reward(p1, 1)\n')
    uri = editor.type(ours, f"{OURS}remove procedure reward\n")
    (found,) = editor.settled(uri)

    assert found.severity == lsp.DiagnosticSeverity.Warning
    assert found.message.endswith('write: remove scenario "a"')
    assert name_in(found.related_information[0].location.uri) == "small.claims.rules"


def test_a_spreadsheet_is_checked_as_it_is_typed_and_refreshes_its_game(editor, small):
    sheet = small.with_name("cards.csv")
    sheet.write_text("name,type,worth\r\nPound,Coin,5\r\n")
    game = editor.type(small, SHEETED)
    assert editor.fresh(game) == []

    uri = editor.type(sheet, "name,type,worth\r\n🎲,Coins,5\r\n")

    assert [editor.words(uri, each.range) for each in editor.fresh(uri)] == ["Coins"]
    assert [editor.words(game, each.range) for each in editor.until(game, bool)] == ['"cards.csv"']
    assert editor.fixes(uri, "Coins") == {"Change to 'Coin'": "name,type,worth\r\n🎲,Coin,5\r\n"}


def test_a_spreadsheet_that_no_game_reads_is_left_alone(editor, tmp_path):
    assert editor.fresh(editor.type(tmp_path / "taxes.csv", "a,b\n1,$\n")) == []


def test_a_library_is_checked_in_a_game_that_uses_it(editor, small):
    library = 'library "Extras"\ndefine rich(p: player) = p.points > 3\n'
    uri = editor.type(small.with_name("extras.rules"), library)
    assert editor.fresh(uri) == []

    editor.type(small, f'{GAME}use "extras.rules"\n')
    assert editor.fresh(uri) == []
    editor.type(uri, library.replace("points", "pints"))
    assert [editor.words(uri, each.range) for each in editor.fresh(uri)] == ["pints"]


def test_a_file_that_was_never_saved_is_checked(editor):
    uri = editor.type("untitled:Untitled-1", 'variant "Ours" extends tic_tac_to\n')

    assert [editor.words(uri, each.range) for each in editor.fresh(uri)] == ["tic_tac_to"]


@pytest.mark.parametrize("text", ["", "\0", "\ufeff", "(" * 100, "x" * 1_000_001], ids=len)
def test_what_is_no_rules_file_gets_an_error_and_answers(editor, ours, text):
    uri = editor.type(ours, text)

    assert len(errors(editor.fresh(uri))) == 1
    assert editor.outline(uri) in ([], ())
    assert editor.hover(uri, 0) is None


@pytest.mark.parametrize(
    ("wrong", "right", "line"),
    [
        ("stok", "stock", "setup: shuffle {}"),
        ("rewerd", "reward", "setup: {}(p1, 1)"),
        ("spend_con", "spend_coin", "remove action {}"),
        ("spend_con", "spend_coin", "extend action {} in play"),
        ("rewerd", "reward", "trigger t after {}: stop"),
        ("timming", "timing", "set {} = late"),
        ("pay_ot", "pay_out", "extend procedure reward:\n    step s after {}: stop"),
        ("Peny", "Penny", 'setup: move "{}" in stock to p1.hand'),
        ("Peny", "Penny", 'set "{}".worth = 2'),
        ("True", "true", "var flag = {}"),
        ("len", "count", "var n = {}(seats)"),
        ("optoin", "option", "{} n = 1"),
        ("pints", "points", 'setup: say "pints: {{p1.{}}}"'),
    ],
)
def test_a_quick_fix_writes_the_word_that_was_meant(editor, ours, wrong, right, line):
    uri = editor.type(ours, f"{OURS}{line.format(wrong)}\n")

    assert editor.fixes(uri, wrong) == {f"Change to '{right}'": f"{OURS}{line.format(right)}\n"}
    assert editor.fixes(uri, "variant") == {}
