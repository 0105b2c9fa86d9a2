"""`rulelang test`."""

import json
from pathlib import Path

import pytest

from tests.cli.running import GEMS, run, write

POOR = "invariant poor: all(p.coins < 4 for p in players)\n"
RESTING = 'scenario "resting":\n    when p1 rest\n    then idle_count == 1\n'


def test_sound_rules_pass_and_leave_no_file():
    result = run("test", write("gems.rules", GEMS + RESTING), "--games", 20, "--seed", 5)

    assert result.exit_code == 0
    assert result.output == (
        "Scenarios: 1 passed, 0 failed.\n"
        "Search: no failure, with 0 invariants, in 20 games "
        "at 2 tables of 2 to 3 players (seed 5).\n"
    )
    assert [path.name for path in Path().iterdir()] == ["gems.rules"]


def test_inherited_scenarios_that_a_variant_breaks_come_with_the_lines_that_drop_them():
    write("gems.rules", GEMS + RESTING)
    tireless = 'variant "Tireless" extends "gems.rules"\nextend action rest:\n    idle_count = 0\n'
    result = run("test", write("tireless.rules", tireless), "--games", 0)

    assert result.exit_code == 1
    assert result.stdout.endswith(
        'add to your rules:\n\nremove scenario "resting"\n\nScenarios: 0 passed, 1 failed.\n'
    )
    write("tireless.rules", tireless + result.stdout.split("\n\n")[-2])
    assert run("test", "tireless.rules", "--games", 0).exit_code == 0


@pytest.mark.parametrize(
    "lines",
    [
        "invariant busy: idle_count == 0",
        'scenario "own":\n    when p1 rest\n    then idle_count == 2',
    ],
)
def test_nobody_is_told_to_drop_their_own_scenario_or_one_that_shows_a_broken_invariant(lines):
    write("gems.rules", GEMS + RESTING)
    write("mine.rules", f'variant "Mine" extends "gems.rules"\n{lines}\n')
    result = run("test", "mine.rules", "--games", 0)

    assert "1 failed" in result.stdout
    assert "remove scenario" not in result.stdout


def test_scenarios_that_break_one_invariant_are_told_together():
    claims = RESTING + RESTING.replace("resting", "dozing") + "invariant busy: idle_count == 0\n"
    result = run("test", write("gems.rules", GEMS + claims), "--games", 0)

    assert result.stdout.count("invariant 'busy' does not hold") == 1
    assert "gems.rules:34:10: it fails in this scenario\n" in result.stdout
    assert 'Scenario "dozing" fails at the same rule.\n' in result.stdout
    assert result.stdout.endswith("Scenarios: 0 passed, 2 failed.\n")


def test_a_failure_is_saved_for_replay_and_its_scenario_can_be_pasted():
    result = run("test", write("gems.rules", GEMS + POOR))

    assert result.exit_code == 1
    assert (
        "gems.rules:34:21: invariant 'poor' does not hold: p is p1; p.coins is 4" in result.stdout
    )
    assert result.stdout.endswith("rulelang replay gems.failure.json\n")
    assert run("replay", "gems.failure.json").stdout.count("p1: earn 2") == 2

    write("gems.claims.rules", result.stdout.split("\n\n")[-2])
    again = run("test", "gems.claims.rules", "--games", 0)
    assert again.exit_code == 1
    assert 'Scenario "poor holds" fails.' in again.stdout


def test_json_has_the_whole_report():
    write("gems.rules", GEMS + POOR + RESTING)

    result = run("test", "gems.rules", "--json", "--players", 3, "--save", "bad.json")
    data = json.loads(result.stdout)
    failure = data["failure"]

    assert (result.exit_code, data["passed"], data["invariants"]) == (1, False, ["poor"])
    assert data["scenarios"] == [{"name": "resting", "problem": None}]
    assert (failure["file"], failure["line"], failure["players"]) == ("gems.rules", 34, 3)
    assert failure["values"] == {"p": "p1", "p.coins": "4"}
    assert failure["steps"][-2:] == ["earn 2", "earn 2"]
    assert Path(failure["saved"]) == Path("bad.json")
    assert Path("bad.json").exists()
    assert data["coverage"]["actions"]["total"] == 4


def test_variants_and_settings_apply():
    write("gems.rules", GEMS)
    option = "option most = 4 in 3..4\ninvariant poor: all(p.coins <= most for p in players)\n"
    write("capped.rules", f'variant "Capped" extends "gems.rules"\n{option}')
    flags = "test", "gems.rules", "--variant", "capped.rules", "--games", 100

    assert run(*flags, "--set", "most=4").exit_code == 0
    assert "(2 players, most = 3; 2 decisions" in run(*flags).stdout
    assert Path("capped.failure.json").exists()


def test_coverage_lists_the_gaps_without_failing():
    text = GEMS + "action retire:\n    require me.coins > 9\n"

    result = run("test", write("gems.rules", text), "--games", 50, "--coverage")

    assert result.exit_code == 0
    assert "4 of 5 actions, 6 of 6 cards." in result.stdout
    assert "gems.rules:34:1: never legal: action retire" in result.stdout


def test_mutation_lists_the_changes_that_go_unnoticed():
    write("gems.rules", GEMS + RESTING)
    write("tired.rules", 'variant "Tired" extends "gems.rules"\nextend action rest: me.coins = 0\n')
    flags = "test", "tired.rules", "--games", 5, "--players", 2, "--mutate", "--sample", 1

    result = run(*flags)

    assert result.exit_code == 0
    assert "the tests caught 0 of 1 mutant (0%), in a sample from 2." in result.stdout
    assert "tired.rules:2:32: not noticed: 0 becomes 1" in result.stdout
    assert json.loads(run(*flags, "--json").stdout)["mutation"]["missed"][0]["kind"] == "number"


def test_a_failing_game_is_not_mutated_and_is_told_even_if_it_cannot_be_saved():
    result = run("test", write("gems.rules", GEMS + POOR), "--mutate", "--save", "no/such.json")

    assert result.exit_code == 1
    assert "invariant 'poor' does not hold" in result.stdout
    assert "replay" not in result.stdout
    assert "no/such.json" in result.stderr
    assert "No mutants were tried" in result.stderr


@pytest.mark.parametrize(
    ("extra", "flags", "status", "message"),
    [
        ("invariant odd: coins > 0\n", [], 1, "gems.rules:34:16: "),
        ("", ["--players", 9], 2, "Gems is for 2 to 3 players, not 9"),
        ("", ["--set", "size=1"], 2, "no option called 'size'"),
        ("", ["--games", -1], 2, "--games"),
        ("", ["--sample", 2], 2, "--sample goes with --mutate"),
    ],
)
def test_bad_input_is_told_on_standard_error(extra, flags, status, message):
    result = run("test", write("gems.rules", GEMS + extra), *flags)

    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr
