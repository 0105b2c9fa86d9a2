"""Merging goes on past what it cannot read or apply, and records what each variant did."""

import pytest

from rulelang.errors import RulesError, Source
from rulelang.syntax import ast
from rulelang.variants.files import RulesFile
from rulelang.variants.layers import layers
from rulelang.variants.merge import merge

GAME = 'game "G"\naction a\naction b:\n    step one: stop\naction c\n'


def merged(game, *changes):
    base = RulesFile(Source("game", game))
    variants = []
    for number, text in enumerate(changes, 1):
        variants.append(RulesFile(Source(f"v{number}", f'variant "V{number}" extends g\n{text}')))
        variants[-1].links["g"] = base
    return merge(layers(base, variants, with_claims=True), with_claims=True)


def actions(rules):
    return [action.name.text for action in rules.all(ast.Action)]


def test_parts_keep_the_order_in_which_they_were_written():
    names = [f"n{number}" for number in range(40)]
    changes = "replace action b\nremove action a\naction a\n"

    rules = merged(GAME, changes + "".join(f"action {name}\n" for name in names))

    assert actions(rules) == ["b", "c", "a", *names]


def test_syntax_errors_come_before_failed_changes_and_hide_no_other_part():
    rules = merged(GAME, "extend action lost:\n    let x = 1\naction d\naction e(", "var = 1")

    assert [(p.file, p.line) for p in rules.problems] == [("v1", 5), ("v2", 2), ("v1", 2)]
    assert actions(rules) == ["a", "b", "c", "d"]
    assert {"lost", "x", "e"} <= rules.unread
    assert "d" not in rules.unread


@pytest.mark.parametrize(
    "change",
    [
        "extend action d: stop",
        "remove action d",
        "replace phase d: stop",
        "each player has:\n    remove d",
    ],
)
def test_a_change_to_what_could_not_be_read_is_not_a_second_problem(change):
    assert [problem.file for problem in merged(GAME + "action d(", change).problems] == ["game"]
    assert [problem.file for problem in merged(GAME, change).problems] == ["v1"]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("action a\naction b(", [2, 1]),
        ("game G\naction b(", [1, 2]),
        ('game "G" extends nowhere\naction b(', [2, 1]),
        ('game "G"\nuse two words', [2]),
    ],
)
def test_files_that_make_no_game_raise_with_their_syntax_errors(text, lines):
    with pytest.raises(RulesError) as caught:
        merged(text)

    assert [problem.line for problem in caught.value.problems] == lines


def test_the_history_has_each_part_as_it_was_before_each_variant():
    rules = merged(GAME, "remove action a\nextend action b:\n    remove one", "action d")

    removed, changed, added = rules.history
    assert [change.header.title.text for change in rules.history] == ["V1", "V1", "V2"]
    assert (removed.before.name.text, removed.after) == ("a", None)
    assert (len(changed.before.body.lines), len(changed.after.body.lines)) == (1, 0)
    assert (added.key, added.before) == ((ast.Action, "d"), None)


def test_a_map_of_parts_is_not_changed_by_making_another_from_it():
    rules = merged(GAME)

    fewer = rules.parts.discard((ast.Action, "a"))

    assert (actions(rules), [name for _, name in fewer]) == (["a", "b", "c"], ["b", "c"])


def test_a_line_can_be_changed_at_the_end_of_a_long_chain_of_cases():
    chain = (
        "    if a: stop\n" + "    else if a: stop\n" * 2000 + "    else:\n        step deep: stop"
    )

    rules = merged(f"{GAME}action d:\n{chain}", "extend action d:\n    replace step deep: end turn")

    assert isinstance(list(rules.get(ast.Action, "d").walk())[-1], ast.EndTurn)
