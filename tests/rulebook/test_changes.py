"""No note misleads, whatever a variant has changed since it was written."""

import textwrap

import pytest

from tests.cli.running import GEMS, write
from tests.rulebook.reading import rulebook, section, text_of

GAME = f"""{GEMS}
option fee = 1 in 1..9
    "What it costs to polish."
table Mine:
    name  depth
    pit   2
define wage = 2
define bonus = wage + 1
procedure tip:
    me.coins += 1
action work:
    "Earn three coins."
    me.coins += bonus
action beg:
    "Take a coin."
    step alms: tip()
action polish:
    "Pay {{fee}} coins."
    me.coins -= fee
action descend:
    "The pit pays two."
    me.coins += pit.depth
action admire:
    "Name the Ruby."
    require "Ruby" in me.hand
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("game.rules", GAME)


@pytest.fixture(params=["variant", "game"])
def changed(request):
    """The rulebook of a house rule, or of a game that extends another."""

    def book(changes, *flags):
        header = f'{request.param} "Ours" extends "game.rules"\n'
        return rulebook(write("ours.rules", header + textwrap.dedent(changes)), *flags)

    return book


def test_a_note_stands_for_the_lines_of_its_part_which_are_in_the_appendix():
    chapters, appendix = rulebook("game.rules").split("## Appendix")

    assert text_of(chapters, "Beg").startswith("Take a coin.")
    assert section(chapters, "Beg") == ["In your turn.", "See also: *tip*."]
    assert "action beg:\n    step alms:\n        tip()\n" in appendix
    assert "action rest" not in appendix


def test_a_note_has_the_values_in_force():
    assert "Pay 4 coins." in rulebook("game.rules", "--set", "fee=4")


def test_a_note_that_leaves_out_an_option_is_followed_by_it():
    write("game.rules", GAME.replace("{fee}", "some"))

    lines = section(rulebook("game.rules", "--set", "fee=4"), "Polish")

    assert "Option *fee*: 4. What it costs to polish." in lines


def test_a_change_without_a_note_is_shown_under_the_old_note(changed):
    text = changed("extend action beg:\n    replace step alms: me.coins = 0\n")

    assert "Take a coin.\n\nChanged by *Ours*: what follows overrides the note." in text
    assert section(text, "Beg")[1:] == ['~~Follow "tip".~~', "**Set your coins to 0.**"]


def test_a_new_note_is_told_as_a_change_to_the_old_one(changed):
    text = changed('extend action beg:\n    "Take two."\n    tip()\n')

    assert "Take a coin.\n\nChanged by *Ours*: Take two." in text
    assert 'Follow "tip"' not in text_of(text, "Beg")


def test_a_replaced_part_loses_its_note(changed):
    text = changed("replace action beg: me.coins = 0\n")

    assert "Take a coin" not in text
    assert "Set your coins to 0." in text_of(text, "Beg")


def test_a_note_on_an_addition_does_not_stand_for_the_whole_part(changed):
    text = changed('extend action rest:\n    "Also take a coin."\n    me.coins += 1\n')

    assert "Add 1 to the idle count." in section(text, "Rest")


@pytest.mark.parametrize(
    ("changes", "title", "remark"),
    [
        ("replace define wage = 5", "Work", "see *wage*: `define wage = 5`"),
        ('replace define bonus = 2 * wage\n    "Doubled."', "Work", "see *bonus*. Doubled."),
        ("extend procedure tip: me.coins += 1", "Beg", "see *tip*."),
        ("trigger tax after work: me.coins = 0", "Work", "see *tax*."),
        ("set pit.depth = 3", "Descend", "set the depth of pit to `3`."),
        ("extend table Mine:\n    name depth\n    replace pit 3", "Descend", "see *Mine*."),
        ('set "Ruby".name = "Garnet"', "Admire", 'set the name of Ruby to `"Garnet"`.'),
    ],
)
def test_a_note_is_followed_by_the_changes_to_what_it_rests_on(changed, changes, title, remark):
    text = changed(f"{changes}\n")

    assert f"Changed by *Ours*: {remark}\n" in text_of(text, title)
    assert "Changed by" not in text_of(text, "Polish")


def test_one_variants_note_does_not_cover_for_anothers_change():
    write("a.rules", 'variant "A" extends "game.rules"\nextend action beg: me.coins = 0\n')
    write("b.rules", 'variant "B" extends "a.rules"\nextend action beg:\n    "Sigh."\n')

    assert "**Set your coins to 0.**" in section(rulebook("b.rules"), "Beg")


def test_what_is_taken_out_is_named(changed):
    text = changed('remove action work\nextend deck main:\n    remove "Opal"\n')

    assert "Ours takes out: *work*, *Opal*." in text
    assert "### Work" not in text


def test_changes_show_the_lines_even_under_a_new_note(changed):
    text = changed('extend action beg:\n    "Take two."\n    me.coins += 1\n', "--changes")

    assert "Changed by *Ours*: Take two." in text
    assert section(text, "Beg")[1:] == ['Follow "tip".', "**Add 1 to your coins.**"]


def test_a_change_to_a_phase_is_not_one_to_the_whole_turn():
    rules = 'variant "V" extends monopoly_deal\nextend phase draw: plays = 2\n'
    text = rulebook(write("v.rules", rules), "--changes")

    assert [line for line in text.splitlines() if "###" in line] == ["### Draw phase (changed)"]
