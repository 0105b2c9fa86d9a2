"""Hashtag Deal: its claims, its decks and teams, and its play against a referee."""

from collections import Counter

import pytest

import rulelang
from rulelang.testing.scenarios import run_scenarios, scenario_names
from tests.benchmarks import soak
from tests.games.deal_referee import HASHTAG_DEAL, deck_of, referee

GAME = "hashtag_deal"
READINGS = ("no_traps", "priceless_jewel", "partner_swap")


def test_its_own_and_inherited_scenarios_pass():
    results = list(run_scenarios(rulelang.load(GAME)))

    assert len({r.name for r in results} - set(scenario_names(rulelang.load("monopoly_deal")))) > 15
    assert [str(result.problem) for result in results if result.problem] == []


def test_the_options_differ_from_monopoly_deals_only_as_documented():
    assert rulelang.load(GAME).options == {
        **rulelang.load("monopoly_deal").options,
        "win_timing": "immediate",
        "empty_hand_check": "start_of_turn",
        "move_costs_play": True,
        "teams": False,
        "charge_partner": False,
        "pass_over_limit": "must_move",
        "payment_order": "free",
        "complete_sets_pay": "never",
        "buildings_forced": False,
        "dabash_effect": "pass_debt",
    }


@pytest.mark.parametrize(("players", "decks"), [(2, 1), (5, 1), (6, 2), (10, 2)])
def test_more_than_five_players_use_two_decks(players, decks):
    wanted = {name: decks * copies for name, (copies, _) in HASHTAG_DEAL.items()}

    assert deck_of(rulelang.load(GAME), players) == wanted


def test_the_deck_can_be_corrected_from_the_box():
    game = rulelang.loads(
        f'variant "My box" extends {GAME}\n'
        'set "Jewel".copies = 3\nset "Tower".copies = 1\nset "Boardwalk".name = "Corniche"\n'
    )

    deck = deck_of(game, 2)

    assert (deck["Jewel"], deck["Tower"], deck["Corniche"]) == (3, 1, 1)


@pytest.mark.parametrize("players", [2, 3, 5, 7, 9])
def test_teams_need_an_even_table_of_four_or_more(players):
    with pytest.raises(rulelang.UsageError, match="teams need four six eight or ten"):
        rulelang.load(GAME, options={"teams": True}).start(players)


@pytest.mark.parametrize("players", [2, 3, 7])
def test_random_games_end_and_keep_the_invariants(players):
    assert all(end.winners for end in soak.play(rulelang.load(GAME), players, range(5)))


@pytest.mark.parametrize("players", [4, 10])
def test_partners_win_together(players):
    options = {"teams": True, "dabash_effect": "open_sets", "payment_order": "bank_first"}

    for end in soak.play(rulelang.load(GAME, options=options), players, range(3)):
        assert end.winners
        assert {(seat + players // 2) % players for seat in end.winners} == set(end.winners)


def test_the_referee_agrees_at_every_step():
    game = rulelang.load(GAME)

    taken = sum((referee(game, [2, 3, 6][seed % 3], seed) for seed in range(18)), Counter())

    assert {"trap", "protect", "jewel", "dabash", "build_from_bank", "break_set"} <= taken.keys()


def test_the_other_readings_pass_their_scenarios_and_random_play():
    game = rulelang.load(GAME, variants=READINGS)
    own = sorted(set(scenario_names(game)) - set(scenario_names(rulelang.load(GAME))))
    in_teams = rulelang.load(GAME, variants=READINGS, options={"teams": True})

    assert [result.problem for result in run_scenarios(game, own)] == [None] * 5
    assert all(end.winners for end in soak.play(in_teams, 4, range(3)))


def test_all_of_monopoly_deals_house_rules_fit_at_once():
    game = rulelang.load(GAME, variants=soak.HOUSE_RULES["monopoly_deal"])

    assert all(end.winners for end in soak.play(game, 6, range(3)))
