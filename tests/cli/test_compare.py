import json
import textwrap
from pathlib import Path

import pytest
from click.testing import CliRunner

from rulelang.cli import main
from rulelang.lab import Comparison
from tests.lab.games import DICE

BONUS = """variant "Bonus" extends "dice.rules"
option bonus = 1 in 0..9
extend action throw: me.total += bonus
"""
LONG = 'variant "Long" extends "dice.rules"\nset rounds = 3\n'


@pytest.fixture(autouse=True)
def _with_some_rules(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in ("dice", textwrap.dedent(DICE).lstrip()), ("bonus", BONUS), ("long", LONG):
        Path(f"{name}.rules").write_text(text)


def compare(line):
    words = ["compare", "dice.rules", "--games", "20", "--seed", "1", *line.split()]
    return CliRunner().invoke(main, words, catch_exceptions=False)


def test_it_says_what_is_real_and_writes_the_report():
    result = compare("--variant long.rules")

    assert result.exit_code == 0
    assert "Long, against Dice\n- Games are really longer: 6.00 turns against 2.00" in result.stdout
    assert "Games are really longer" in Path("comparison.html").read_text()


@pytest.mark.parametrize(
    ("line", "labels"),
    [
        ("long.rules --variant bonus.rules", ["Long", "Bonus"]),
        ("--variant long.rules+bonus.rules", ["Long + Bonus"]),
        ("--sweep edge=0..2", ["edge=1", "edge=2"]),
        ("--sweep edge=1,3 --set edge=3", ["edge=1"]),
        ("--variant bonus.rules --sweep bonus=2,4", ["Bonus + bonus=2", "Bonus + bonus=4"]),
        ("--variant bonus.rules --set bonus=5 --set edge=1", ["Bonus + bonus=5"]),
    ],
)
def test_the_flags_choose_the_sets_of_rules(line, labels, monkeypatch):
    monkeypatch.setattr(Comparison, "plots", lambda self: {})

    assert list(json.loads(compare(f"{line} --json").stdout)["results"]) == ["Dice", *labels]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "nothing to compare with"),
        ("--sweep edge", "--sweep takes NAME=VALUE"),
        ("--sweep edge=1..99999999", "1 to 50 values"),
        ("--sweep edge=1,99", "99"),
        ("--sweep egde=1,2", "did you mean 'edge'"),
        ("long.rules --set egde=1", "did you mean 'edge'"),
        ("long.rules --report nowhere/report.html", "cannot write 'nowhere/report.html'"),
    ],
)
def test_bad_usage_is_refused_before_any_game(line, message):
    result = compare(line)

    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
