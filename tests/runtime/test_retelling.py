"""The search for another past is exact where it ends in time, and gives nothing away where not."""

import json
import pickle
from collections import Counter
from pathlib import Path

import pytest

import rulelang
from rulelang.runtime.hidden import resample, retelling, sampling, trials
from tests.runtime import test_pasts, test_secret_pasts
from tests.runtime.playing import dealt, draws, everything_seen, loaded, play, walk
from tests.runtime.test_pasts import ACTIONS, COIN, HEAD, names, samples

LETTERS = Path(__file__).with_name("letters.rules").read_text(encoding="utf-8")


@pytest.fixture
def unlisted(monkeypatch):
    monkeypatch.setattr(sampling, "_FEW_WAYS", 0)
    monkeypatch.setattr(sampling, "_FEWEST_WAYS", 0)


@pytest.fixture
def out_of_budget(monkeypatch, unlisted):
    monkeypatch.setattr(retelling.Stretch, "is_promising", False)


@pytest.fixture
def never_forgetting(monkeypatch):
    monkeypatch.setattr(retelling.Retelling, "forgetful_pasts", None)


@pytest.mark.parametrize("seed", [*range(len(ACTIONS)), 251, 272, 278])
def test_a_retold_past_agrees_with_the_whole_tree(seed, unlisted, never_forgetting):
    test_pasts.check_against_the_tree(seed, 120)


@pytest.mark.parametrize(("hands", "name"), test_secret_pasts.CASES)
def test_so_it_does_with_secrets(hands, name, unlisted, never_forgetting):
    test_secret_pasts.check_against_the_tree(hands, name, 0, 50)


def test_the_tree_finds_a_step_that_was_not_tried(monkeypatch, unlisted):
    monkeypatch.setattr(trials.Trial, "_is_alike", lambda *arguments: True)
    monkeypatch.setattr(test_pasts.rulelang.State, "view", lambda state, seat: None)

    with pytest.raises(AssertionError):
        [test_pasts.check_against_the_tree(seed, 40) for seed in range(14, 30)]


@pytest.mark.parametrize("players", [2, 4])
def test_a_game_of_guesses_and_duels_forgets_nothing_in_any_round(players, never_forgetting):
    for number, state in enumerate(walk(loaded(LETTERS).start(players, seed=players), 1, 90)):
        seat = state.player or 0

        deal = state.resample(seat, seed=number)

        assert everything_seen(deal, seat) == everything_seen(state, seat)
    assert sum(player.tokens for player in state.world.players) > 1
    assert rulelang.from_json(deal.to_json()).position == deal.position


def test_five_secret_dice_each_are_rolled_afresh(never_forgetting):
    state = rulelang.load("liars_dice", options={"dice_each": 5}).start(4, seed=1).apply("bid 3 2")

    deals = samples(state, 1, 60)

    counts = Counter(die for deal in deals for die in deal.world.p3.dice)
    assert all(30 < counts[face] < 70 for face in range(1, 7))
    assert {everything_seen(deal, 1) for deal in deals} == {everything_seen(state, 1)}


SEARCHES = {
    "if_any": ':\n    if "2" in stock: move first("2" in stock) to me.hand',
    "named": ':\n    let c = "1" in stock\n    if c is not empty: move first(c) to pot',
    "lowest": ":\n    let c = c in stock where c.v > 1\n"
    "    if c is not empty: move first(c) to me.hand",
    "all_low": ": move (c in stock where c.v < 3) to pot",
    "fish": "(n in 1..2):\n    let got = c in left_of(me).hand where c.v == n\n"
    "    if got is empty: draw 1 from stock to me.hand\n    else: move got to me.hand",
    "or_draw": ':\n    if "2" in stock: move first("2" in stock) to me.hand\n'
    "    else: draw 1 from stock to me.hand",
    "fill_up": ':\n    move ("1" in stock) to me.hand\n'
    "    draw 3 - count(me.hand) from stock to me.hand",
}


def after_a_search(name, seed):
    deck = '2 x Card "{n}" with v n for n in 1..4'
    head = HEAD.format(deck=deck, pot="", hand="", dealt=1)
    rules = loaded(f"{head}action search{SEARCHES[name]}\n")
    state = rules.start(chance="explicit")
    while state.is_chance or not state.turns:
        actions = [action for action in state.actions if action != "wait"]
        state = state.apply(actions[(seed + len(state.history) * (seed // 4)) % len(actions)])
    return rules, state


@pytest.mark.parametrize("name", SEARCHES)
def test_after_a_search_the_deals_are_just_those_that_fit(name, monkeypatch):
    monkeypatch.setattr(resample, "_FEW_CARDS", -1)
    for seed in range(1, 8):
        rules, state = after_a_search(name, seed)
        for seat in (0, 1):
            positions = {deal.position for deal in samples(state, seat, 150)}

            assert positions == set(test_pasts.alike(rules, state, seat))


@pytest.mark.parametrize("name", ["if_any", "named", "fish"])
def test_a_search_for_one_kind_of_card_needs_no_other_past(name, monkeypatch):
    monkeypatch.setattr(resample, "_FEW_CARDS", -1)
    for seed in range(1, 8):
        _, state = after_a_search(name, seed)

        assert all(resample.will_do(state._traced(), seat) for seat in (0, 1))


def test_a_house_rule_that_hands_out_a_card_needs_no_other_past(tmp_path):
    path = tmp_path / "no.rules"
    path.write_text(
        'variant "No" extends monopoly_deal\nextend setup:\n'
        "    for p in players: move first(JustSayNo in draw_pile) to p.hand\n"
    )
    start = rulelang.load(path).start(2, seed=1)

    assert all("Just Say No" in names(deal.world.p2.hand) for deal in samples(start, 0, 20))
    for state in list(walk(start, 1, 60))[:-1]:
        assert resample.will_do(state._traced(), state.player)


def table(action):
    deck = '1 x Card "{n}" with v n for n in 1..30'
    head = HEAD.format(deck=deck, pot="", hand="", dealt=2)
    return head.replace("var told = 0", "var told = 0\nvar book = 0, seen by nobody") + action


@pytest.mark.parametrize(
    "action",
    [
        ": told = sum(c.v for c in me.hand) % 2",
        ": book = sum(c.v for c in me.hand)",
        ":\n    book = sum(c.v for c in me.hand)\n    told = book % 2",
        ":\n    let n = sum(c.v for c in me.hand)\n    p2 chooses g in 1..2\n    told = n",
    ],
)
def test_what_a_search_falls_back_to_does_not_rest_on_the_real_cards(action, out_of_budget):
    one, other = (
        dealt(table(f"action act{action}\n"), *draws(*hand, 3, 4), "act")
        for hand in ((1, 2), (20, 29))
    )

    positions = [[deal.position for deal in samples(state, 1, 20)] for state in (one, other)]

    assert positions[0] == positions[1]
    assert len(set(positions[0])) > 15


def test_nor_does_it_tell_what_a_paused_rule_worked_out(out_of_budget):
    deals = samples(dealt(COIN.replace("1..2\nzone", "1..30\nzone"), *draws(1)), 0, 60)

    assert sum(deal.apply("call 1").winners == (0,) for deal in deals) < 8


def test_a_game_that_is_over_falls_back_too(out_of_budget):
    state = dealt(table("action act: told = first(me.hand).v\n"), *draws(1, 2, 3, 4), *["act"] * 5)

    assert state.is_over
    assert {deal.view(1) for deal in samples(state, 1, 5)} == {state.view(1)}


def test_a_card_that_chance_picked_unseen_is_picked_afresh_among_its_copies(unlisted):
    deck = '2 x Card "{n}" with v n for n in 1..3'
    actions = [action for action in ACTIONS if action.startswith(("spin", "show:"))]
    head = HEAD.format(deck=deck, pot="", hand="", dealt=2)
    rules = loaded(head + "".join(f"action {action}\n" for action in actions))
    for seed in range(10):
        state = play(rules.start(seed=seed), "show", "spin", "g 2")

        assert {everything_seen(deal, 0) for deal in samples(state, 0, 10)} == {
            everything_seen(state, 0)
        }


ROUNDS_OF_DICE = """game "Dice"
players 2
each player has:
    var dice: list of int = [], seen by owner
    var left = 5
procedure roll():
    for p in players:
        p.dice = []
        repeat p.left times: p.dice += [random(1..6)]
setup: roll()
turn: me acts
action show:
    say "{p1.dice} {p2.dice}"
    if sum(p1.dice) < sum(p2.dice): p1.left -= 1
    else: p2.left -= 1
    roll()
ending done:
    when turns == 4
"""


#: The first die stays from round to round, so that no round begins afresh.
KEPT_DICE = ROUNDS_OF_DICE.replace("p.dice = []", "p.dice = [sum(p.dice) % 6 + 1]")


def test_each_round_of_dice_begins_afresh(never_forgetting):
    state = play(loaded(ROUNDS_OF_DICE).start(seed=1), "show", "show")

    deals = samples(state, 0, 40)

    assert len({tuple(deal.world.p2.dice) for deal in deals}) > 30
    assert everything_seen(deals[0], 0) == everything_seen(state, 0)


def test_dice_of_earlier_rounds_that_cannot_be_found_again_are_forgotten():
    state = play(loaded(KEPT_DICE).start(seed=1), "show", "show")

    deals = samples(state, 0, 40)

    rolls = {tuple(deal.world.p2.dice) for deal in deals}
    assert len(rolls) > 6
    assert {len(roll) for roll in rolls} == {state.world.p2.left + 1}
    assert everything_seen(deals[0], 0) == everything_seen(state, 0)
    assert json.loads(deals[0].to_json())["version"] == 3
    for copy in (rulelang.from_json(deals[0].to_json()), pickle.loads(pickle.dumps(deals[0]))):
        assert (copy, copy.position) == (deals[0], deals[0].position)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"p1.dice": [1]}, "must be of variables that its seat does not see"),
        ([], "must be of variables that its seat does not see"),
        ({"p2.dice": 1}, "gives p2.dice a value that it cannot have"),
        ({"p2.dice": [True]}, "gives p2.dice a value that it cannot have"),
        ({"p2.dice": [10**20]}, "gives p2.dice a value that it cannot have"),
    ],
)
def test_damaged_values_are_refused(values, message):
    state = play(loaded(KEPT_DICE).start(seed=1), "show", "show")
    record = json.loads(state.resample(0, seed=1).to_json())
    next(step for step in record["actions"] if "values" in step)["values"] = values

    with pytest.raises(rulelang.RecordError, match=message):
        rulelang.from_json(json.dumps(record))


@pytest.mark.parametrize(
    "action",
    ["(card in p2.hand)", "(n in 1..30 where any(c.v == n for c in p2.hand))"],
)
def test_actions_that_tell_a_whole_hand_are_still_offered(action):
    state = loaded(table(f"action take{action}\n").replace("draw 2", "draw 5")).start(seed=1)

    deals = samples(state, 0, 5)

    assert {deal.actions for deal in deals} == {state.actions}


def test_a_decision_that_no_other_cards_are_found_to_reach_is_an_error(out_of_budget):
    action = """action act:
    book = random(1..9000)
    if book == 7:
        let kept = sum(c.v for c in me.hand)
        p2 chooses g in 1..2
        told = kept
"""
    state = dealt(table(action), *draws(1, 2, 3, 4), "act", "chance 7")

    with pytest.raises(rulelang.PlayError, match="for p2, no other hidden cards were found"):
        state.resample(1, seed=1)
