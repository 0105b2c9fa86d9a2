"""A resampled state keeps to what its seat knows, and is otherwise dealt afresh."""

import itertools
import json
import pickle
import random
from collections import Counter

import pytest

import rulelang
from rulelang import engine
from rulelang.runtime import layout
from rulelang.runtime.hidden import knowledge
from rulelang.runtime.hidden.arrangements import Arrangements
from rulelang.runtime.machine import Mode
from rulelang.runtime.redeal import Redeal
from rulelang.runtime.values import MEMBERS, gather
from tests.runtime.playing import (
    BUSY_TABLE,
    DEAL,
    GAMES,
    TABLE,
    dealt,
    draws,
    everything_seen,
    game,
    hand,
    loaded,
    play,
    states,
    table_size,
    told,
    walk,
)


def samples(state, seat, count=60):
    return [state.resample(seat, seed=seed) for seed in range(count)]


def holders(state, seat, card):
    """The seats whose hands have the card, in each of many deals."""
    return {tuple(p for p in range(3) if card in hand(deal, p)) for deal in samples(state, seat)}


def check_resampling(name):
    """In a build that checks the invariants at every decision."""
    rules = game(name)
    start = engine.build(
        rules, Mode(engine.table_size(rules, table_size(rules)), claims=True)
    ).start(5)
    for number, state in enumerate(walk(start, 5, 150)):
        for seat in {state.player or 0, number % state.players} if number % 7 < 2 else ():
            deal = state.resample(seat, seed=number)
            assert everything_seen(deal, seat) == everything_seen(state, seat)
            assert deal.actions == state.actions or state.player != seat
            assert deal.history == state.history
            list(walk(deal, number, 6))


@pytest.mark.parametrize("name", GAMES)
def test_a_resampled_state_looks_the_same_to_its_seat_and_keeps_the_invariants(name):
    check_resampling(name)


def test_the_resampling_property_finds_a_seats_own_cards_dealt_afresh(monkeypatch):
    monkeypatch.setattr(knowledge.Knowledge, "_sees", lambda self, audience: audience == 7)

    with pytest.raises(AssertionError):
        check_resampling("monopoly_deal")


def test_the_resampling_property_finds_a_lost_card(monkeypatch):
    apply = Redeal.apply

    def careless(self, machine, before):
        slots = apply(self, machine, before)
        zone = self.unseen.zones[0][0]
        slots[zone] &= slots[zone] - 1
        return slots

    monkeypatch.setattr(Redeal, "apply", careless)

    with pytest.raises((AssertionError, rulelang.PlayError)):
        check_resampling("monopoly_deal")


def assert_truth_is_allowed(state, seat):
    trace = state._traced()
    known = knowledge.knowledge_of(trace.machine, trace.step, 1 << seat)
    zones, faces = trace.machine.zones, trace.machine.layout.faces
    for zone, positions in known.positions.items():
        placed = zones.placed(trace.step.slots, zone)[: len(positions)]
        spots = {spot: [card] for spot, card in zip(positions, placed, strict=True)}
        spots[zone] = MEMBERS[trace.step.slots[zone] & ~gather(placed)]
        for spot, cards in spots.items():
            assert len(cards) == known.sizes[spot]
            allowed = Counter(faces[card] for card in MEMBERS[known.may_hold[spot]])
            assert Counter(faces[card] for card in cards) <= allowed


@pytest.mark.parametrize("name", GAMES)
def test_a_seat_never_rules_out_the_truth(name):
    for state in states(name, 3, 300)[::9]:
        assert_truth_is_allowed(state, 1)


SHUFFLING = f"{BUSY_TABLE}action peek(p in opponents): reveal p.hand to me\n"


def test_a_seat_never_rules_out_the_truth_among_copies_that_change_hands():
    for seed in range(25):
        for state in walk(loaded(SHUFFLING).start(seed=seed), seed, 41):
            assert_truth_is_allowed(state, 0)


TINY = """game "Tiny"
players 2
card Card
deck main in stock:
    1 x Card "A"
    1 x Card "B"
    2 x Card "X"
zone stock: shuffled, seen by nobody
zone pile: seen by all
each player has:
    zone hand: seen by owner
setup:
    for p in players: draw 1 from stock to p.hand
turn: me acts
action give(card in me.hand): move card to left_of(me).hand
action play(card in me.hand): move card to pile
action bury(card in me.hand): move card to bottom of stock
action stack(card in me.hand): move card to top of stock
action lose(card in me.hand): move card to stock
action take: draw 1 from stock to me.hand
action gather: move pile + [p.hand for p in players] to stock
ending done:
    when turns == 9
"""


def check_information_sets(turns, seeds):
    """Return how many sets there are, and in how many a deal came that could not have been."""
    sets, pending, inexact = {}, [dealt(TINY)], 0
    while pending:
        state = pending.pop()
        if not state.is_chance:
            sets.setdefault(state.information_state(0), []).append(state)
        if state.turns < turns:
            pending += map(state.apply, state.actions)
    for alike in sets.values():
        deals = {deal.position for deal in samples(alike[0], 0, seeds)}
        real = {state.position for state in alike}
        assert real <= deals
        assert len({state.resample(0, seed=1).position for state in alike}) == 1
        inexact += real != deals
    return len(sets), inexact


def test_in_a_whole_tree_the_deals_are_just_the_states_that_a_seat_cannot_tell_apart():
    assert check_information_sets(2, 30)[1] == 0


@pytest.mark.parametrize(
    ("name", "chance"),
    [
        ("monopoly_deal", "seeded"),
        ("monopoly_card_game", "explicit"),
        ("goofspiel", "seeded"),
        ("hearts", "explicit"),
    ],
)
def test_play_goes_on_from_a_resampled_state_and_can_be_saved(name, chance):
    state = states(name, 4, 1, chance)[0]
    for seat in (0, 1, 0):
        *_, state = walk(state, seat, 2 if len(state.history) < 2 else 25)
        state = state.resample(seat, seed=seat)
    *_, end = walk(state, 1, 300)

    for copy in (rulelang.from_json(end.to_json()), pickle.loads(pickle.dumps(end))):
        assert copy == end
        assert hash(copy) == hash(end)
        assert copy.position == end.position
        assert everything_seen(copy, 1) == everything_seen(end, 1)


def test_the_seed_fixes_the_deal_and_the_generator_is_seeded_anew():
    state = game("monopoly").start(2, seed=1)
    throws = {told(deal.apply("throw"), None)[1] for deal in samples(state, 0, 10)}

    assert len(throws) > 1
    assert state.resample(0, seed=1) == state.resample(0, seed=1)
    assert len({state, state.resample(0, seed=1), state.resample(0, seed=2)}) == 3


def test_every_deal_is_equally_likely():
    state = dealt(TABLE, *draws("X", "X", 3, 4, 5, 6))

    counts = Counter(card for deal in samples(state, 0, 900) for card in hand(deal, 1))

    assert len(counts) == 9
    assert all(160 < count < 240 for count in counts.values())


def test_a_card_seen_to_move_stays_where_it_went():
    state = dealt(SHUFFLING, *DEAL, 'give "1" p2')

    assert holders(state, 0, "1") == {(1,)}
    assert holders(state, 2, "1") == {(0,), (1,), ()}


def test_a_known_card_may_have_gone_wherever_a_card_went_unseen():
    state = dealt(SHUFFLING, *DEAL, 'give "1" p2', 'give "3" p3')

    assert holders(state, 0, "1") == {(1,), (2,)}


def test_a_card_that_was_shown_stays():
    state = dealt(SHUFFLING, *DEAL, "peek p2")

    assert {tuple(hand(deal, 1)) for deal in samples(state, 0)} == {("3", "4")}
    assert len({tuple(hand(deal, 1)) for deal in samples(state, 2)}) > 1


def test_a_card_put_on_top_is_the_next_one_drawn_until_a_shuffle():
    state = dealt(SHUFFLING, *DEAL, 'stack "1"')

    assert holders(state.apply("take"), 0, "1") == {(1,)}
    assert all("1" in hand(deal.apply("take"), 1) for deal in samples(state, 0))
    assert holders(play(state, "mix", "take", *draws(7)), 0, "1") == {(2,), ()}


def test_a_card_put_underneath_is_not_drawn_while_others_are_left():
    state = dealt(SHUFFLING, *DEAL, 'bury "1"', "take", *draws(7))

    assert holders(state, 0, "1") == {()}


def test_cards_shuffled_in_cannot_be_in_a_hand_dealt_before():
    state = dealt(SHUFFLING, *DEAL, 'play "1"', "restock", "mix")

    assert holders(state, 0, "1") == {()}


def test_a_copy_that_comes_to_light_is_taken_for_the_one_that_was_known():
    actions = ['give "X" p2', 'play "X"']
    with_another = dealt(SHUFFLING, *draws(1, 2, "X", 4, 5, 6), "take", *draws("X"))
    without = dealt(SHUFFLING, *draws(1, 2, 3, 4, 5, 6), "take", *draws("X"))

    one, other = (play(state, "wait", "wait", *actions) for state in (with_another, without))

    assert [d.position for d in samples(one, 0)] == [d.position for d in samples(other, 0)]


def test_the_order_of_a_hidden_hand_is_dealt_afresh_too_unless_it_was_shown():
    rules = SHUFFLING.replace("zone hand: seen", "zone hand: ordered, seen")
    rules += "action glance:\n    for card in p2.hand - pile: reveal card to me\n"

    glanced, shown = (dealt(rules, *DEAL, action) for action in ("glance", "peek p2"))

    assert {tuple(hand(deal, 1)) for deal in samples(glanced, 0)} == {("3", "4"), ("4", "3")}
    assert {tuple(hand(deal, 1)) for deal in samples(shown, 0, 20)} == {("3", "4")}


def test_a_player_who_did_not_follow_suit_is_dealt_none_of_it():
    voids, led, state = set(), None, None
    for state in walk(game("hearts").start(seed=2), 2, 48):
        last = state.events(None)[0]
        if last.player and last.text.split()[1] == "play" and led:
            voids |= {(last.player, led)} if not last.text.endswith(f'{led}"') else set()
        led = state.view(0).to_dict()["table"]["variables"]["suit_led"]

    assert len(voids) > 1
    for deal in samples(state, 0):
        assert not any(card.endswith(suit) for seat, suit in voids for card in hand(deal, seat))


def test_a_guard_that_counts_the_hand_rules_out_no_card():
    rules = f"{TABLE}action even:\n    require a_pair: count(me.hand) % 2 == 0\n"

    state = dealt(rules, *DEAL, "even")

    assert len({card for deal in samples(state, 1) for card in hand(deal, 0)}) == 7


def test_another_seats_secret_choice_is_made_afresh():
    state = game("goofspiel").start(seed=1)
    state = state.apply(state.actions[0])

    def bid(deal):
        return deal.view(0).to_dict()["decision"]["sealed"][0]

    assert len(set(map(bid, samples(state, 1, 200)))) == len(state.actions)
    assert len(set(map(bid, samples(state, 0)))) == 1
    deal = state.resample(1, seed=3)
    assert bid(rulelang.from_json(deal.to_json())) == bid(deal)


def test_a_secret_choice_made_afresh_passes_its_own_test():
    rules = f"""{TABLE}
action auction:
    everyone secretly chooses card in me.hand where card.rank % 2 == 1 to bid: move card to pile
"""
    state = dealt(rules, *DEAL, "auction", 'bid "1"')

    bids = {deal.view(0).to_dict()["decision"]["sealed"][0] for deal in samples(state, 1)}

    assert bids == {"1", "5", "7", "X"}


def test_another_seat_is_offered_only_what_fits_its_new_hand():
    rules = f"{TABLE}action ask: p2 chooses card in p2.hand where card.rank > 3\n"

    for deal in samples(dealt(rules, *DEAL, "ask"), 0):
        assert {a.arguments[0] for a in deal.actions} == set(hand(deal, 1)) - {"3"}


def test_a_hidden_card_that_a_paused_rule_holds_changes_with_the_deal():
    rules = f"""{TABLE}
action offer(card in me.hand):
    p2 chooses answer in [true]
    move card to pile
"""
    state = dealt(rules, *DEAL, 'offer "1"')

    for deal in samples(state, 1):
        end = deal.apply("answer true").view(0).to_dict()
        kept, offered = end["players"][0]["zones"]["hand"], end["table"]["zones"]["pile"]
        assert sorted(kept["cards"] + offered["cards"]) == hand(deal, 0)


def test_a_variable_set_out_of_sight_follows_the_deal_and_one_set_in_sight_does_not():
    rules = f"""{TABLE}
var favourite: Card or none = none
action favour(card in me.hand): favourite = card
action hide: move me.hand to stock
action show: move favourite to pile
"""
    state = dealt(rules, *DEAL, 'favour "1"')

    for deal in samples(state, 1):
        assert deal.view(0).to_dict()["table"]["variables"]["favourite"] in hand(deal, 0)
    hidden = play(state, "wait", "wait", "hide", "hide")
    assert {deal.apply("show").events(None)[1].cards for deal in samples(hidden, 0)} == {("1",)}


def test_a_mark_made_out_of_sight_stays_in_its_place():
    rules = f"""{TABLE}
each Card has:
    var marked = false
action mark(card in me.hand): card.marked = true
"""
    state = dealt(rules, *DEAL, 'mark "1"')

    for deal in samples(state, 1):
        assert sum(c["variables"]["marked"] for c in deal.view(0).to_dict()["cards"]) == 1
        assert rulelang.from_json(deal.to_json()).position == deal.position


def test_hidden_cards_that_decide_the_legal_actions_are_dealt_to_fit_them():
    rules = f"""{TABLE}
action take(card in p2.hand)
action accuse:
    require a_five: "5" in p3.hand
"""
    state = dealt(rules, *DEAL)

    assert {deal.actions for deal in samples(state, 0)} == {state.actions}
    assert len({tuple(hand(deal, 2)) for deal in samples(state, 0)}) > 1


def test_the_other_seats_remember_nothing_of_the_real_deal():
    one = dealt(TABLE, *DEAL, "wait").resample(0, seed=1)
    other = dealt(TABLE, *draws(1, 2, 7, 8, "X", "X"), "wait").resample(0, seed=1)

    assert everything_seen(one, 1) == everything_seen(other, 1)
    assert told(one, 1) == ["the hidden cards are dealt afresh"]
    assert one.resample(1, seed=2).position == other.resample(1, seed=2).position
    assert hand(one.resample(1, seed=2), 1) == hand(one, 1)


def test_resampling_leaves_the_real_state_alone():
    state = states("monopoly_deal", 1, 30)[-1]
    before = repr(state._slots)

    samples(state, 0, 5)

    assert repr(state._slots) == before
    assert state._slots[layout.WHERE] != state.resample(0, seed=1)._slots[layout.WHERE]


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("redeal", "p9", "must name one of the seats"),
        ("redeal", ["p1"], "must name one of the seats"),
        ("seed", "-1", "'seed' is not a number"),
        ("seed", 1, "'seed' is not a number"),
        ("zones", {}, "must list the 'zones' stock, p2.hand"),
        ("zones", {"stock": [], "p2.hand": ["1"]}, "must put 1 cards in stock"),
        ("zones", {"stock": ["Ace"], "p2.hand": ["1"]}, "no hidden 'Ace' left for stock"),
        ("zones", {"stock": ["1"], "p2.hand": ["1"]}, "no hidden '1' left for p2.hand"),
        ("choices", {"p2": "1"}, "secret 'choices' for nobody"),
    ],
)
def test_a_damaged_redeal_is_refused(key, value, message):
    state = play(game("kuhn_poker").start(2, chance="explicit"), *draws(0, 1))
    record = json.loads(state.resample(0, seed=1).to_json())
    record["actions"][-1][key] = value

    with pytest.raises(rulelang.RecordError, match=f"at action 3, .*{message}"):
        rulelang.from_json(json.dumps(record))


def test_a_saved_redeal_that_goes_against_what_was_seen_still_opens_and_resamples():
    record = json.loads(dealt(SHUFFLING, *DEAL, "peek p2").resample(0, seed=1).to_json())
    zones = record["actions"][-1]["zones"]
    zones["p2.hand"], zones["p3.hand"] = zones["p3.hand"], zones["p2.hand"]

    for state in walk(rulelang.from_json(json.dumps(record)), 1, 8):
        assert state.resample(0, seed=1).view(0) == state.view(0)


def test_arrangements_whose_rules_overlap_are_close_to_equally_likely():
    allowed = [0b00111, 0b00111, 0b11110, 0b11100, 0b11011]
    fitting = [
        order
        for order in itertools.permutations(range(5))
        if all(mask >> card & 1 for mask, card in zip(allowed, order, strict=True))
    ]
    arrangements, source = Arrangements(range(5), allowed), random.Random(1).random

    counts = Counter(tuple(arrangements.sample(source)) for _ in range(200 * len(fitting)))

    assert sorted(counts) == fitting
    assert all(150 < count < 250 for count in counts.values())
