"""Mutation lists the changes to the rules that no claim notices."""

import pytest

import rulelang
from rulelang import testing
from rulelang.testing import mutation

RULES = """\
game "Count"
players 2
var n = 0
turn: me acts
action wait
action add:
    require room: n < 2
    n += 1
ending time:
    when turns >= 4
"""
CLAIMS = """\
invariant small: n <= 2
scenario "adding":
    when p1 add, p2 add
    then n == 2
    when p1 wait
    then not is_over
    when p2 wait
    then is_over
"""


@pytest.fixture(autouse=True)
def short_searches(monkeypatch):
    monkeypatch.setattr(mutation, "_STEPS", 300)


def changes(mutants):
    return [(mutant.span.line, mutant.change) for mutant in mutants]


def test_without_claims_every_kind_of_change_goes_unnoticed():
    result = testing.mutate(rulelang.loads(RULES))

    assert changes(result.caught) == []
    assert changes(result.missed) == [
        (3, "0 becomes 1"),
        (4, "'me acts' is dropped"),
        (7, "this guard always passes"),
        (7, "'<' becomes '<='"),
        (7, "2 becomes 3"),
        (8, "'n += 1' is dropped"),
        (8, "1 becomes 2"),
        (10, "'>=' becomes '>'"),
        (10, "4 becomes 5"),
    ]


def test_good_claims_catch_every_change_and_are_not_changed_themselves():
    result = testing.mutate(rulelang.loads(RULES + CLAIMS))

    assert (result.possible, len(result.caught), result.missed) == (9, 9, ())


def test_with_a_variant_only_its_own_lines_are_changed(tmp_path):
    (tmp_path / "count.rules").write_text(RULES + CLAIMS)
    variant = tmp_path / "undo.rules"
    variant.write_text('variant "Undo" extends "count.rules"\naction undo: n = 0\n')

    for game in rulelang.load(variant), rulelang.load(tmp_path / "count.rules", variants=[variant]):
        assert changes(testing.mutate(game).missed) == [
            (2, "'n = 0' is dropped"),
            (2, "0 becomes 1"),
        ]


def test_a_sample_is_repeatable_and_reports_its_progress():
    game, told = rulelang.loads(RULES), []

    result = testing.mutate(game, sample=3, progress=lambda *counts: told.append(counts))

    assert (result.possible, result.tried) == (9, 3)
    assert told == [(1, 3), (2, 3), (3, 3)]
    assert testing.mutate(game, sample=3) == result


@pytest.mark.parametrize("claim", ["invariant still: n == 0", 'scenario "no":\n    then n == 1'])
def test_a_game_that_fails_as_it_is_is_refused(claim):
    with pytest.raises(rulelang.UsageError, match="every mutant would seem to be caught"):
        testing.mutate(rulelang.loads(RULES + claim))


@pytest.mark.parametrize("arguments", [{"game": "hearts"}, {"sample": 0}, {"seed": "x"}])
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(rulelang.UsageError):
        testing.mutate(**{"game": rulelang.loads(RULES), **arguments})
