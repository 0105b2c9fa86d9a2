"""`rulelang check` on a variant, whose base has scenarios of its own."""

from tests.cli.running import run

NO_SWAPS = 'variant "V" extends monopoly_deal\nset "Forced Deal".copies = 0\n'
OWN = 'scenario "mine":\n    given p1.hand = ["Forced Deal"]\n'


def test_an_inherited_scenario_that_no_longer_fits_is_a_warning_whose_fix_works(tmp_path):
    path = tmp_path / "v.rules"
    path.write_text(NO_SWAPS)
    result = run("check", path)
    fixes = [line.partition("write: ")[2] for line in result.stderr.splitlines()]

    assert result.exit_code == 0
    assert 'remove scenario "a Forced Deal needs something to give"' in fixes

    path.write_text(NO_SWAPS + "\n".join(fixes))

    assert run("check", path).stderr == ""


def test_a_variants_own_faulty_scenario_is_an_error(tmp_path):
    path = tmp_path / "v.rules"
    path.write_text(NO_SWAPS + OWN)
    result = run("check", path)

    assert result.exit_code == 1
    assert 'v.rules:4:21: the game has only 0 of "Forced Deal"' in result.stderr
