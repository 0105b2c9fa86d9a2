"""What is offered at the `|` in a text that is still being typed."""

import pytest

from rulelang import UsageError
from rulelang.editor.completion import complete_text
from tests.editor.small_game import GAME

DEAL = 'variant "Ours" extends monopoly_deal\n'


def completed(text, **stack):
    return complete_text(text.replace("|", ""), text.index("|"), **stack)


def offered(text, **stack):
    return [item.label for item in completed(text, **stack).items]


@pytest.mark.parametrize(
    ("typed", "labels"),
    [
        ("extend action |", ["spend_coin"]),
        ("replace procedure re|", ["reward"]),
        ("remove zone |", ["stock", "hand"]),
        ("remove action spend_coin\nextend action |", []),
        ("set timing = |", ["early", "late", "none", "not", "true", "false"]),
        ("set red.|", ["rank"]),
        ('set "Penny".|', ["worth", "shine", "bite", "copies", "name"]),
        ('set "|', ["Penny", "red gem", "blue gem"]),
        ("phase extra before |", ["play"]),
        ("trigger t after each |", ["play", "turn"]),
        ("extend procedure reward:\n    step bonus after |", ["pay_out"]),
        ("extend procedure reward:\n    replace step |", ["pay_out"]),
        ("replace action spend_coin in play\nextend action spend_coin:\n    remove |", []),
        ("extend action spend_coin:\n    remove |", ["rich", "points"]),
        ('extend deck main:\n    1 x Gem "Ruby" with |', ["worth", "shine"]),
        ("each player has:\n    remove |", ["hand", "points"]),
        ("action pass in |", ["play", "turn"]),
        ("define f(p: player) = p.|", ["hand", "points"]),
        ("define f(c: Coin) = c.|", ["worth", "shine", "name", "note", "zone", "owner"]),
        ("define f = sum(s.| for s in Suit)", ["rank"]),
        ("define f = count(s in Suit where s.|", ["rank"]),
        ('trigger t after reward:\n    say "{who.|} gains"', ["hand", "points"]),
        ('procedure p:\n    "Up to {|}."', ["timing"]),
        ('procedure p:\n    say "plain |"', []),
        ("var n = 1 # a comment |", []),
        ("var |", []),
    ],
)
def test_exactly_what_fits_is_offered(typed, labels):
    assert sorted(offered(f"{GAME}{typed}\n")) == sorted(labels)


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("trigger t after reward:\n    |", ["gain", "who", "me"]),
        ("extend action spend_coin:\n    require cheap: |", ["coin", "me"]),
        ("extend phase play:\n    require cheap: |", ["coin", "me"]),
        ("define f = timing == |", ["early", "late"]),
        ("define f(s: Suit) = s == |", ["red", "blue"]),
    ],
)
def test_locals_and_values_of_the_wanted_type_come_first(typed, first):
    assert offered(f"{GAME}{typed}\n")[: len(first)] == first


def test_a_moment_is_anything_that_runs():
    labels = offered(f"{GAME}trigger t after |")

    assert {"spend_coin", "reward", "play", "turn", "each"} <= set(labels)
    assert "timing" not in labels


def test_a_procedure_is_offered_only_where_it_can_run():
    assert "reward" in offered(f"{GAME}setup:\n    |")
    assert "reward" not in offered(f"{GAME}setup:\n    let n = |")


def test_keywords_are_those_that_the_grammar_takes_there():
    assert "to" in offered(f"{GAME}setup:\n    draw 1 from stock t|")
    assert "to" not in offered(f"{GAME}setup:\n    draw 1 |")


def test_faulty_lines_nearby_hide_no_name():
    typed = "setup:\n    for p in players\n        let a = count(\n        let b = $\n        |\n"

    assert offered(f"{GAME}action broken(\n{typed}")[:3] == ["b", "a", "p"]


def test_an_item_has_its_declaration_and_note():
    item = next(item for item in completed(f"{GAME}set |").items if item.label == "timing")

    assert item.kind == "option"
    assert (item.detail, item.note) == (
        "option timing = early in [early, late]",
        "When it happens.",
    )


def test_a_bundled_base_and_its_parts_are_offered():
    assert "monopoly_deal" in offered('variant "Ours" extends mono|')
    assert "debt_collector" in offered(f"{DEAL}extend action |")
    assert "Deal Breaker" in offered(f'{DEAL}extend deck main:\n    remove "De|"')


def test_the_variants_below_a_text_add_their_names():
    stack = {"game": "monopoly_deal", "variants": ("insurance",)}
    typed = f"{DEAL}define f(x: |"

    assert set(offered(typed, **stack)) > set(offered(typed))


def test_a_game_given_by_its_path_is_known_by_its_file_name(tmp_path):
    (tmp_path / "mine.rules").write_text(GAME)
    typed = 'variant "Ours" extends "mine.rules"\nextend action |'

    assert offered(typed, game=str(tmp_path / "mine.rules")) == ["spend_coin"]


def test_a_text_without_a_folder_lists_no_files(tmp_path, monkeypatch):
    (tmp_path / "private.rules").write_text(GAME)
    monkeypatch.chdir(tmp_path)

    assert offered('variant "Ours" extends "|"') == []


def test_an_unknown_game_is_refused():
    with pytest.raises(UsageError, match="no bundled game"):
        completed("|", game="nonesuch")


def test_offsets_count_the_text_as_it_is_given():
    typed = "\ufeff" + f'{GAME}"Cafe\u0301 🎲"\nextend action spe|nd\n'.replace("\n", "\r\n")
    found = completed(typed)

    assert typed.replace("|", "")[found.start : found.end] == "spend"
