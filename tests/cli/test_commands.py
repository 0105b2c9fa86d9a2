"""`list`, `new`, `check` and `replay`."""

import json
from importlib.metadata import version
from pathlib import Path

import pytest

import rulelang
from rulelang import bundled
from tests.cli.running import GEM_NAMES, GEMS, run, write


def test_help_describes_every_command():
    lines = run("--help").output.split("Commands:\n")[1].splitlines()

    assert len([line for line in lines if len(line.split()) > 3]) == 12


@pytest.mark.parametrize(
    ("chosen", "is_built", "said"),
    [
        ("", True, "is in use"),
        ("", False, "is missing or out of date"),
        ("native", False, "is missing or out of date"),
        ("python", True, "is not in use"),
        ("rust", True, "not 'rust'"),
    ],
)
def test_the_version_is_one_line_and_a_note_tells_of_the_interpreter(
    chosen, is_built, said, monkeypatch
):
    monkeypatch.setenv("RULELANG_BACKEND", chosen)
    monkeypatch.setattr("rulelang.native._is_built", lambda name: is_built)

    result = run("--version")

    assert result.exit_code == 0
    assert result.stdout.partition(", ")[2] == f"version {version('rulelang')}\n"
    assert said in result.stderr


def test_list_has_every_bundled_game_and_variant():
    listed = json.loads(run("list", "--json").stdout)
    games = {game["name"]: game for game in listed["games"]}

    assert games.keys() == bundled.paths("", "classics").keys()
    assert games["monopoly_deal"]["players"] == [2, 3, 4, 5]
    assert "lay 3 complete" in games["monopoly_deal"]["about"]
    assert not any("{" in variant["about"] for variant in listed["variants"])
    assert {variant["name"] for variant in listed["variants"]} == bundled.paths("variants").keys()


def test_a_new_game_and_a_new_variant_of_it_pass_their_tests():
    Path("house rules").mkdir()
    run("new", "لعبتي")
    run("new", "house rules/mine", "--extends", "لعبتي.rules")

    for path in ("لعبتي.rules", "house rules/mine.rules"):
        assert "no errors (" in run("check", path).output
        assert run("test", path, "--games", 50).exit_code == 0


def test_the_lines_that_a_new_variant_suggests_load():
    run("new", "mine", "--extends", "monopoly_deal")
    head, examples = Path("mine.rules").read_text().split("to try it.\n")

    assert "# extend action" in examples
    assert rulelang.loads(head + examples.replace("# ", "")).variants == ("Mine",)


@pytest.mark.parametrize(
    "arguments",
    [["taken"], ["x", "--extends", "no_such_game"], [""], ["x.claims"], ["no/such/folder"]],
)
def test_new_refuses_and_writes_nothing(arguments):
    write("taken.rules", "precious")

    assert run("new", *arguments).exit_code == 2
    assert {p.name: p.read_text() for p in Path().iterdir()} == {"taken.rules": "precious"}


def test_check_reports_a_fault_on_standard_error_with_its_place():
    result = run("check", write("game.rules", GEMS.replace("me.coins +=", "me.cions +=")))

    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.startswith("game.rules:29:")
    assert "did you mean 'coins'?" in result.stderr


def test_check_finds_a_fault_at_one_table_size_only():
    rules = GEMS.replace('1 x Gem "Ruby"', '2 - count(seats) x Gem "Ruby"')
    report = json.loads(run("check", write("game.rules", rules), "--json").stdout)

    assert not report["ok"]
    assert [(e["line"], e["message"][-16:]) for e in report["errors"]] == [(6, "(with 3 players)")]


@pytest.mark.parametrize(
    "claim", ["invariant sane: idle_cuont >= 0\n", 'scenario "s":\n    then idle_cuont == 0\n']
)
def test_check_reads_the_claims_beside_the_file(claim):
    write("game.claims.rules", claim)
    result = run("check", write("game.rules", GEMS))

    assert result.exit_code == 1
    assert "game.claims.rules:" in result.stderr.splitlines()[0]


def test_a_warning_does_not_fail_check():
    result = run("check", write("game.rules", GEMS + "define spare = 1\n"))

    assert result.exit_code == 0
    assert "warning: " in result.stderr
    assert "'spare'" in result.stderr


@pytest.mark.parametrize("flags", [["nothing"], ["kuhn_poker", "--set", "x=1"], ["."]])
def test_an_unknown_game_or_option_is_bad_usage(flags):
    assert run("check", *flags).exit_code == 2


@pytest.fixture
def record():
    state = rulelang.loads(GEMS).start(2, seed=1).apply("dig").apply("rest").apply("dig")
    write("game.json", state.to_json())
    return state


def test_replay_hides_nothing_unless_a_seat_is_named(record):
    hand = set(record.view(1).to_dict()["players"][1]["zones"]["hand"]["cards"])

    for flags, seen in [([], set(GEM_NAMES)), (["--seat", "p2"], hand)]:
        for more in ([], ["--all"], ["--json"]):
            output = run("replay", "game.json", *flags, *more).output
            assert {gem for gem in GEM_NAMES if gem in output} == seen


def test_replay_tells_each_action_once_and_in_order(record):
    for flags in ([], ["--seat", "p1"], ["--seat", "p2"]):
        events = json.loads(run("replay", "game.json", "--json", *flags).stdout)["events"]
        told = [event["text"] for event in events if event["kind"] == "action"]
        assert told == ["p1: dig", "p1: rest", "p2: dig"]


@pytest.mark.parametrize("command", ["replay", "play"])
def test_a_damaged_or_missing_saved_game_is_named(record, command):
    write("game.json", record.to_json()[:200])
    damaged, missing = run(command, "game.json"), run(command, "gone.json")

    assert (damaged.exit_code, missing.exit_code) == (1, 2)
    assert damaged.stderr.startswith("game.json: this saved game is damaged")
    assert missing.stderr.startswith("cannot read 'gone.json'")


@pytest.mark.parametrize("seat", ["p3", "0", "p0"])
def test_replay_refuses_a_seat_that_the_game_lacks(record, seat):
    assert "one of p1 to p2" in run("replay", "game.json", "--seat", seat).stderr
