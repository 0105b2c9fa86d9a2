"""Hints that the bots are not really playing."""

import json

import pytest
from click.testing import CliRunner

from rulelang.cli import main
from rulelang.lab import HintKind, compare, simulate, sweep
from tests.lab.games import bundled, game

# Seeds pay only later, so a standing that is blind to them never sows, and the game stalls.
FARM = """
    game "Farm"
    players 2
    option seed_worth = 0 in 0..5
    each player has:
        var gold = 3
        var fields = 0
    turn:
        me.gold += me.fields
        me acts
    action sow:
        spend 1 of me.gold
        me.fields += 1
    action rest
    measure standing(p: player) = p.gold + seed_worth * p.fields
    ending rich:
        when me.gold >= 30
        winners me
    ending late:
        when turns == 40
"""
PLEDGE = """
    game "Pledge"
    players 2
    turn: me chooses amount bid in 5..1204
    ending over:
        when turns == 4
"""


def kinds(results):
    return [(hint.kind, hint.bot, hint.action) for hint in results.hints]


def test_a_bot_that_only_passes_is_found_out():
    limit, unused = simulate(game(FARM), games=5, seed=1, bots="greedy").hints

    assert (limit.kind, limit.value, limit.reference) == (HintKind.TURN_LIMIT, 1, 40)
    assert (unused.kind, unused.bot, unused.action) == (HintKind.UNUSED_ACTION, "greedy", "sow")
    assert (unused.value, unused.reference) == (0, 200)


def test_a_better_standing_ends_the_hints():
    assert simulate(game(FARM, seed_worth=3), games=5, seed=1, bots="greedy").hints == ()


def test_greedy_needs_a_standing_and_search_does_not():
    results = simulate(bundled("tic_tac_toe"), games=2, seed=1, bots=["greedy", "search:5"])

    assert kinds(results) == [(HintKind.NO_STANDING, "greedy", None)]


def test_a_bot_that_does_no_better_than_random_is_named_once_the_games_are_enough():
    def aimless(situation):
        return situation.random.choice(situation.actions)

    def run(games, rotate=True):
        rules, bots = bundled("tic_tac_toe"), [aimless, "random"]
        return kinds(simulate(rules, games=games, seed=1, bots=bots, rotate=rotate))

    assert run(400) == [(HintKind.NO_BETTER_THAN_RANDOM, "aimless", None)]
    assert run(10) == run(400, rotate=False) == []


def test_amounts_that_are_scattered_or_far_from_the_others_are_named():
    def wild(situation):
        return f"bid {situation.random.choice(situation.amounts)}"

    def modest(situation):
        return "bid 27"

    results = simulate(game(PLEDGE), games=30, seed=1, bots=[wild, modest])

    assert kinds(results) == [
        (HintKind.SCATTERED_AMOUNTS, "wild", "bid"),
        (HintKind.ODD_AMOUNTS, "wild", "bid"),
    ]
    assert results.hints[1].reference == 27
    assert simulate(game(PLEDGE), games=30, seed=1, bots=[modest, "random"]).hints == ()


@pytest.mark.parametrize(
    ("name", "bot"),
    [("monopoly_deal", "random"), ("hearts", "random"), ("connect_four", "random")],
)
def test_ordinary_play_gets_no_hint(name, bot):
    assert simulate(bundled(name), games=6, seed=1, bots=bot).hints == ()


def test_hints_are_in_every_kind_of_output(tmp_path):
    path = tmp_path / "farm.rules"
    path.write_text("\n".join(line[4:] for line in FARM.splitlines()))
    line = [str(path), "--games", "5", "--seed", "1", "--bot", "greedy"]
    report = ["--sweep", "seed_worth=3", "--report", str(tmp_path / "report.html")]

    def printed(*words):
        return CliRunner().invoke(main, words, catch_exceptions=False).stdout

    assert "- greedy could have taken the action sow in 200 of" in printed("simulate", *line)
    assert json.loads(printed("simulate", *line, "--json"))["hints"][1]["kind"] == "unused_action"
    assert "hint,greedy,sow,unused_action,0,,\n" in printed("simulate", *line, "--csv")
    assert "- Under Farm: 100% of the games stopped" in printed("compare", *line, *report)
    assert "<li>Under Farm: 100% of the games stopped" in (tmp_path / "report.html").read_text()


def test_a_hint_that_holds_under_all_the_rules_is_given_once():
    page = compare(
        sweep(game(FARM), "seed_worth", [0, 1]), games=5, bots=lambda _: "rest"
    ).to_html()

    assert page.count("<li>100% of the games stopped") == 1
    assert "<li>&lt;lambda&gt; could have taken the action sow" in page
