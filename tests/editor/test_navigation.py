"""Hover, definitions, references, renaming, the outline and colours, through a real client."""

import pytest
from pygls.exceptions import JsonRpcException

from tests.editor.small_game import GAME

OURS = """\
variant "Ours" extends "small.rules"
set timing = late
option bonus = 2
    "Worth {bonus} *more*."
extend action spend_coin:
    "It pays, too."
    reward(me, coin.worth + bonus)
trigger cheer after reward:
    let total = sum(p.points for p in players)
    if timing == late: say "{who} has {who.points} of {total + bonus}"
"""


@pytest.fixture
def small(tmp_path):
    (tmp_path / "small.rules").write_text(GAME)
    (tmp_path / "ours.rules").write_text(OURS)
    return tmp_path / "small.rules"


@pytest.fixture
def ours(editor, small):
    return editor.type(small.with_name("ours.rules"), OURS)


def test_a_completion_replaces_the_word_and_tells_of_the_thing(editor, ours):
    editor.type(ours, f"{OURS}setup:\n    if count(p in players where p.poi\n")
    item = next(item for item in editor.completion(ours, "p.po|i") if item.label == "points")

    assert item.detail == "var points = 0"
    assert editor.applied(ours, [item.text_edit]).endswith("where p.points\n")


def test_the_files_beside_this_one_are_offered(editor, ours):
    editor.type(ours, 'variant "Ours" extends "sm')

    assert [item.label for item in editor.completion(ours, '"sm|')] == ["small.rules"]


def test_hover_gives_the_declaration_type_note_and_changes(editor, ours):
    editor.type(ours, f'{OURS}scenario "a":\n    set timing = early\n')

    assert editor.hover(ours, "|timing ==").split("\n\n") == [
        "```rulelang\noption timing = early in [early, late]\n```",
        "Type: timing",
        "When it happens.",
        'Declared in "Small" (small.rules:3).',
        'Set by "Ours" (ours.rules:2): set timing = late',
    ]


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("|coin.worth", "coin: Coin"),
        ("let |total", "total: int"),
        ("{|who}", "who: player"),
        ("|players", "players: list of player"),
        ("|sum", "sum(card.value for card in cards)"),
        ("option |bonus", "Type: int"),
        ("option |bonus", r"Worth {bonus} \*more\*."),
        ('"|small', 'game "Small"'),
    ],
)
def test_hover_knows_each_kind_of_name(editor, ours, where, words):
    assert words in editor.hover(ours, where)


def test_hover_in_a_base_names_the_open_variant_that_changes_a_part(editor, small, ours):
    base = editor.type(small, GAME)

    assert editor.hover(base, "|spend_coin").endswith('Extended by "Ours" (ours.rules:5).')
    assert editor.hover(base, "|ending") is None


@pytest.mark.parametrize(
    ("where", "place"),
    [
        ("|spend_coin", ("small.rules", 28, "spend_coin")),
        ("|coin.worth", ("small.rules", 28, "coin")),
        ("coin.|worth", ("small.rules", 10, "worth")),
        ("after |reward", ("small.rules", 22, "reward")),
        ("== |late", ("small.rules", 3, "late")),
        ("{who.|points", ("small.rules", 21, "points")),
        ("{|total", ("ours.rules", 9, "total")),
        ("|p.points for", ("ours.rules", 9, "p")),
        ('"|small', ("small.rules", 1, "")),
    ],
)
def test_a_name_leads_to_its_declaration(editor, ours, where, place):
    assert editor.definition(ours, where) == [place]


def test_definitions_lead_into_bundled_games(editor, tmp_path):
    text = 'variant "Ours" extends monopoly\nset "Boardwalk".copies = 1\nset salary = 300\n'
    uri = editor.type(tmp_path / "ours.rules", text)

    assert [(f, words) for f, _, words in editor.definition(uri, "salary")] == [
        ("monopoly.rules", "salary")
    ]
    assert [words for *_, words in editor.definition(uri, "Boardwalk")] == ["lot.title"]
    with pytest.raises(JsonRpcException, match=r"'salary' belongs to monopoly\.rules, which comes"):
        editor.prepare_rename(uri, "salary")
    with pytest.raises(JsonRpcException, match="comes with rulelang"):
        editor.rename(uri, "salary", "wage")


def test_a_replaced_part_leads_to_its_replacement_first(editor, ours):
    editor.type(ours, f"{OURS}replace procedure reward(who: player, gain: int): stop\n")

    assert [place[0] for place in editor.definition(ours, "|reward(me")] == [
        "ours.rules",
        "small.rules",
    ]


def test_names_are_known_in_and_around_a_broken_line(editor, ours):
    editor.type(ours, OURS.replace("    if timing", "    let half = (total /\n    if timing"))

    assert editor.definition(ours, "(|total /") == [("ours.rules", 9, "total")]
    assert "who: player" in editor.hover(ours, "{|who}")
    assert [symbol.name for symbol in editor.outline(ours)][-1] == "cheer"
    with pytest.raises(JsonRpcException, match=r"first mend the mistake .* ours\.rules:8"):
        editor.rename(ours, "let |total", "all_points")


def test_references_reach_variants_and_claims_that_are_not_open(editor, small):
    small.with_name("small.claims.rules").write_text("invariant fair: p1.points >= 0\n")
    small.with_name("other.rules").write_text(GAME.replace("Small", "Other"))
    base = editor.type(small, GAME)

    assert [place[:2] for place in editor.references(base, "var |points", declaration=False)] == [
        ("ours.rules", 9),
        ("ours.rules", 10),
        ("small.claims.rules", 1),
        ("small.rules", 24),
        ("small.rules", 29),
        ("small.rules", 30),
    ]


@pytest.mark.parametrize(
    ("where", "old"),
    [("option |bonus", "bonus"), ("p.|points", "points"), ("{|who}", "who"), ("== |late", "late")],
)
def test_renaming_changes_every_file_and_the_braces_in_texts(editor, ours, where, old):
    files = {"ours.rules": OURS, "small.rules": GAME}

    assert editor.prepare_rename(ours, where) == old
    assert editor.rename(ours, where, "نقاط") == {
        name: text.replace(old, "نقاط") for name, text in files.items() if old in text
    }


def test_renaming_leaves_another_thing_of_the_same_name(editor, ours):
    editor.type(ours, f"{OURS}define twice(total: int) = total * 2\n")

    assert editor.rename(ours, "(|total:", "n") == {
        "ours.rules": f"{OURS}define twice(n: int) = n * 2\n"
    }


def test_a_card_is_renamed_inside_its_quotes(editor, ours):
    editor.type(ours, f'{OURS}set "Penny".worth = 2\n')
    texts = editor.rename(ours, "Penny", 'The "Cent"')

    assert '2 x Coin "The \\"Cent\\""' in texts["small.rules"]
    assert texts["ours.rules"].endswith('set "The \\"Cent\\"".worth = 2\n')


@pytest.mark.parametrize(
    ("where", "name", "reason"),
    [
        ("option |bonus", "timing", "already an option 'timing'"),
        ("option |bonus", "total", "'total' already means something else here"),
        ("let |total", "two words", "cannot be a name"),
        ("let |total", "if", "cannot be a name"),
        ("|players", "folk", "not a name that these rules declare"),
    ],
)
def test_a_rename_that_would_change_the_rules_is_refused(editor, ours, where, name, reason):
    with pytest.raises(JsonRpcException, match=reason):
        editor.rename(ours, where, name)


def test_the_outline_has_each_part_and_its_named_lines(editor, small, ours):
    def tree(symbols):
        return {each.name: tree(each.children) or each.detail for each in symbols}

    assert tree(editor.outline(ours)) == {
        "timing": "set",
        "bonus": "option",
        "spend_coin": "action, extended",
        "cheer": "trigger",
    }
    whole = tree(editor.outline(editor.type(small, GAME)))
    assert whole["turn"] == {"play": "phase"}
    assert whole["reward"] == {"pay_out": "step"}
    assert whole["Suit"] == {"red": "row", "blue": "row"}


def test_a_word_is_coloured_by_what_it_is_there(editor, ours):
    lines = (
        'var draw = 1 # cards\nsetup:\n    draw draw from stock to me.hand\n    say "a {draw}"\n'
    )
    editor.type(ours, f'variant "Ours" extends "small.rules"\n{lines}')

    assert editor.tokens(ours)[4:] == [
        ("var", "keyword"),
        ("draw", "variable", "declaration"),
        ("=", "operator"),
        ("1", "number"),
        ("# cards", "comment"),
        ("setup", "keyword", "declaration"),
        ("draw", "keyword"),
        ("draw", "variable"),
        ("from", "keyword"),
        ("stock", "variable"),
        ("to", "keyword"),
        ("me", "variable", "defaultLibrary"),
        ("hand", "property"),
        ("say", "keyword"),
        ('"a {', "string"),
        ("draw", "variable"),
        ('}"', "string"),
    ]


@pytest.mark.parametrize("verb", ["extend", "replace"])
def test_a_change_that_names_no_part_yet_stops_no_hover(editor, ours, verb):
    editor.type(ours, f'{OURS}{verb} \n    label "Go" if turns > 1 else "Stop"\n')

    assert "timing" in editor.hover(ours, "set |timing")
