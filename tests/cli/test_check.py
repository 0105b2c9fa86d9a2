"""`rulelang check` on a variant, whose base has scenarios of its own."""

from pathlib import Path

from tests.cli.running import GEMS, run

NO_RUBY = 'variant "V" extends "gems.rules"\nset "Ruby".copies = 0\n'


def checked(variant):
    Path("gems.rules").write_text(GEMS + 'scenario "red":\n    given p1.hand = ["Ruby"]\n')
    Path("v.rules").write_text(variant)
    return run("check", "v.rules")


def test_an_inherited_scenario_that_no_longer_fits_is_a_warning_whose_fix_works():
    result = checked(NO_RUBY)

    assert result.exit_code == 0
    assert 'to drop it, write: remove scenario "red"' in result.stderr
    assert checked(NO_RUBY + 'remove scenario "red"').stderr == ""


def test_a_variants_own_faulty_scenario_is_an_error():
    result = checked(NO_RUBY + 'scenario "mine":\n    given p2.hand = ["Ruby"]\n')

    assert result.exit_code == 1
    assert 'v.rules:4:21: the game has only 0 of "Ruby"' in result.stderr
