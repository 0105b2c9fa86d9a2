"""Resampling gives what real play could have reached, as often as chance would have led there."""

import json
import pickle
import random
from collections import Counter
from pathlib import Path

import pytest

import rulelang
from rulelang import engine
from rulelang.lab import simulate
from rulelang.runtime.hidden import resample, sampling
from tests.runtime.playing import (
    DEAL,
    GAMES,
    TABLE,
    dealt,
    draws,
    everything_seen,
    loaded,
    play,
    states,
    told,
    walk,
)

HEAD = """game "Generated"
players 2
card Card:
    v: int
deck main in stock:
    {deck}
zone stock: shuffled, seen by nobody
zone pot: {pot}seen by nobody
zone pile: seen by all
each player has:
    zone hand: {hand}seen by owner
var told = 0
var kept: Card or none = none
setup:
    for p in players: draw {dealt} from stock to p.hand
turn: me acts
action wait
ending done:
    when turns == 5
"""
DECKS = [
    '1 x Card "{n}" with v n for n in 1..5',
    '2 x Card "{n}" with v n for n in 1..3',
    '3 x Card "1" with v 1\n    1 x Card "{n}" with v n for n in 2..3',
]
ACTIONS = [
    "take: draw 1 from stock to me.hand",
    "burn: draw 1 from stock to pot",
    "dig: draw 1 from pot to me.hand",
    "rob: draw 1 from left_of(me).hand to me.hand",
    "play(card in me.hand): move card to pile",
    "give(card in me.hand): move card to left_of(me).hand",
    "hide(card in me.hand): move card to pot",
    "hide_odd(card in me.hand where card.v % 2 == 1): move card to pot",
    "bury(card in me.hand): move card to bottom of stock",
    "restock: move pile + pot to stock",
    "dump: move me.hand to pot",
    "stack: move me.hand to top of stock",
    "show: reveal me.hand",
    "show_one(card in me.hand): reveal card to left_of(me)",
    "count_up: told = sum(c.v for c in me.hand)",
    'hint(n in 1..2): say "{count(c in left_of(me).hand where c.v == n)}"',
    "guess(n in 1..2):\n    if any(c.v == n for c in left_of(me).hand): told += 1",
    "sift: move (c in me.hand where c.v == 1) to pot",
    "lowest:\n    if me.hand is not empty: move first(me.hand) to pile",
    "keep(card in me.hand): kept = card",
    'tell:\n    if kept is not none: say "{kept.v % 2}"',
    "boast:\n    require high: any(c.v > 2 for c in me.hand)",
    "deny:\n    require low: not any(c.v > 2 for c in me.hand)",
    "even:\n    require even: sum(c.v for c in me.hand) % 2 == 0",
    "pry:\n    require one: any(c.v == 1 for c in left_of(me).hand)",
    "steal(card in left_of(me).hand): move card to me.hand",
    "bet:\n    let n = sum(c.v for c in me.hand)\n    left_of(me) chooses g in 1..2\n"
    "    if g == n: told += 1",
    "offer(card in me.hand):\n    left_of(me) chooses g in 1..2\n    told = card.v * g",
    "spin:\n    let c = random(Card)\n    me chooses g in 1..2\n    told = c.v % 2",
    "vote:\n    let n = 0\n    everyone secretly chooses k in 1..2: n += k\n"
    "    me chooses g in 1..2\n    told = n % 2",
    "duel:\n    require armed: all(p.hand is not empty for p in players)\n"
    "    everyone secretly chooses card in me.hand to bid: move card to pile",
    "forced:\n    require some: me.hand is not empty\n"
    "    me chooses card in me.hand where card.v == first(me.hand).v unless forced\n"
    "    move card to pot",
]


def generated(seed):
    source = random.Random(seed)
    head = HEAD.format(
        deck=source.choice(DECKS),
        dealt=source.choice([1, 2, 2]),
        pot=source.choice(["", "shuffled, ", "ordered, "]),
        hand=source.choice(["", "", "", "ordered, "]),
    )
    own = [ACTIONS[seed % len(ACTIONS)], *source.sample(ACTIONS[:13], 2), source.choice(ACTIONS)]
    return head + "".join(f"action {action}\n" for action in dict.fromkeys(own))


def alike(rules, real, seat):
    """From the whole tree: the odds of each position that the seat cannot tell from this."""
    seen, odds = real.information_state(seat), Counter()
    pending = [(rules.start(chance="explicit"), 1.0)]
    while pending:
        state, weight = pending.pop()
        text = state.information_state(seat)
        if text == seen and not state.is_chance:
            odds[state.position] += weight
        elif seen.startswith(text):
            steps = state.outcomes or [(action, 1) for action in state.actions]
            pending += [(state.apply(action), weight * float(p)) for action, p in steps]
    return {position: weight / odds.total() for position, weight in odds.items()}


def distance(counts, odds):
    """The share of the samples that would have to move, to make them agree with the odds."""
    return sum(abs(counts[key] / counts.total() - odds[key]) for key in odds) / 2


def check_against_the_tree(seed, count, slack=0.0, *, is_whole=False):
    """Return whether the sampler had to find other pasts."""
    rules, source = rulelang.loads(generated(seed)), random.Random(seed)
    state, seat = rules.start(chance="explicit"), seed // len(ACTIONS) % 2
    for _ in range(source.randint(2, 5)):
        busy = [action for action in state.actions if action != "wait"]
        state = state.apply(source.choice(busy or state.actions)) if state.actions else state
        while state.is_chance:
            state = state.apply(source.choice(state.actions))
    odds = alike(rules, state, seat)
    deals = (
        engine.with_another_past(state, seat, n) if is_whole else state.resample(seat, seed=n)
        for n in range(count)
    )
    counts = Counter(deal.position for deal in deals)

    assert set(counts) <= set(odds)
    # Perfect samples are at most 0.4 * sqrt(positions / count) away, on average.
    assert distance(counts, odds) < slack + (0.4 * len(odds) ** 0.5 + 1.1) / count**0.5
    return not resample.will_do(state._traced(), seat)


@pytest.mark.parametrize("seed", range(len(ACTIONS) + 12))
def test_resampling_agrees_with_the_whole_tree(seed):
    check_against_the_tree(seed, 100)


@pytest.mark.parametrize("seed", [14, 16, 20, 25, 26, 28, 29, 39, 48])
def test_a_walk_agrees_with_the_whole_tree(seed, monkeypatch):
    monkeypatch.setattr(sampling, "_FEW_WAYS", 0)

    check_against_the_tree(seed, 80, slack=0.03, is_whole=True)


def test_the_tree_finds_a_deal_that_ignores_what_was_published(monkeypatch):
    monkeypatch.setattr(resample, "will_do", lambda trace, seat: True)

    with pytest.raises(AssertionError):
        [check_against_the_tree(seed, 40) for seed in range(14, 30)]


def samples(state, seat, count):
    return [state.resample(seat, seed=seed) for seed in range(count)]


def names(zone):
    return tuple(card.name for card in zone)


COIN = """game "Coin"
players 2
card Side:
    n: int
deck sides in cup:
    1 x Side "{n}" with n n for n in 1..2
zone cup: shuffled, seen by nobody
turn:
    draw 1 from cup to box
    let up = first(box).n
    me chooses call in 1..2
    if call == up: end by hit
    end by miss
ending hit:
    winners p1
ending miss:
    winners p2
"""


def test_a_bot_cannot_read_what_a_paused_rule_worked_out():
    wins = simulate(loaded(COIN), games=100, seed=1, bots="greedy", workers=1).seats[0].wins

    assert 35 <= wins <= 65


def test_a_format_1_redeal_still_leaves_a_paused_rule_what_it_had_worked_out():
    end = rulelang.from_json(Path(__file__).with_name("redeal_format_1.json").read_text())

    assert (names(end.world.box), end.ending) == (("1",), "miss")


@pytest.mark.parametrize("others", [8, 40])
def test_copies_that_were_shown_together_are_so_many_cards(others):
    deck = f'2 x Card "A" with v 1\n    {others} x Card "B" with v 2'
    rules = HEAD.format(deck=deck, pot="", hand="", dealt=2) + "action peek: reveal p2.hand to me\n"
    state = dealt(rules, *draws("B", "B", "A", "A"), "peek")

    assert {names(deal.world.p2.hand) for deal in samples(state, 0, 50)} == {("A", "A")}


@pytest.mark.parametrize("sides", [6, 12])
def test_bags_that_a_rule_filled_are_not_mixed_up(sides):
    state = loaded(f"""game "Dice"
players 2
card Face:
    pips: int
deck faces:
    2 x Face "{{n}}" with pips n for n in 1..{sides}
each player has:
    zone die: shuffled, seen by nobody
    zone cup: seen by owner
setup:
    for p in players:
        for n in 1..{sides}: move first(f: Face in box where f.pips == n) to p.die
        draw 1 from p.die to p.cup
turn: me acts
action wait
ending done:
    when turns == 2
""").start(seed=1)

    counts = Counter(names(deal.world.p2.cup) for deal in samples(state, 0, 60 * sides))

    assert len(counts) == sides
    assert all(35 < count < 85 for count in counts.values())


def test_an_ordered_zone_is_revealed_in_its_own_order():
    rules = HEAD.format(deck=DECKS[0], pot="ordered, ", hand="", dealt=0)
    rules += "action flash:\n    draw 3 from stock to pot\n    reveal pot\n"

    events = dealt(rules, "flash", *draws(3, 1, 2)).events(1)

    assert [event.cards for event in events if event.kind == "reveal"] == [("3", "1", "2")]


FIREWORKS = """game "Fireworks"
players 2
card Card:
    colour: int
    number: int
deck main in stock:
    (3 if n == 1 else 1 if n == 5 else 2) x Card "{c}-{n}" with colour c, number n
        for c in 1..3 for n in 1..5
zone stock: shuffled, seen by nobody
zone pile: seen by all
each player has:
    zone hand: ordered, seen by nobody
setup:
    for p in players: draw 3 from stock to p.hand
    for p in players: reveal p.hand to left_of(p)
turn: me acts
action hint(c in 1..3): say "{[card.colour == c for card in left_of(me).hand]}"
action drop(place in 1..3):
    move me.hand[place] to pile
    draw 1 from stock to me.hand
    reveal top(me.hand) to left_of(me)
ending done:
    when turns == 12
""".replace("number n\n        for", "number n for")


def test_a_hand_keeps_to_its_hints_and_is_otherwise_forgotten():
    state = play(loaded(FIREWORKS).start(seed=3), "drop 1", "drop 2", "hint 1", "hint 2")
    real = names(state.world.p1.hand)

    hands = [names(deal.world.p1.hand) for deal in samples(state, 0, 40)]

    assert {tuple(card[0] == "2" for card in hand) for hand in hands} == {
        tuple(card[0] == "2" for card in real)
    }
    assert len(set(hands)) > 25
    assert all(sum(hand[place] == real[place] for hand in hands) < 20 for place in range(3))


LETTERS = """game "Letters"
players 3
card Card:
    rank: int
deck main in stock:
    (5 if n == 1 else 2 if n < 6 else 1) x Card "{n}" with rank n for n in 1..8
zone stock: shuffled, seen by nobody
zone pile: seen by all
each player has:
    zone hand: seen by owner
setup:
    draw 1 from stock to box
    for p in players: draw 1 from stock to p.hand
turn:
    draw 1 from stock to me.hand
    me acts
action guess(card in me.hand, p in opponents, n in 2..8):
    move card to pile
    if first(p.hand).rank == n: end by caught
ending caught:
    winners me
ending last_card:
    when stock is empty
    winners highest(p in players by first(p.hand).rank)
"""


def after_a_wrong_guess(chance):
    state = loaded(LETTERS).start(seed=2 if chance == "seeded" else None, chance=chance)
    while state.is_chance:
        state = state.apply(state.actions[0])
    rank = 3 if names(state.world.p3.hand) != ("3",) else 4
    state = state.apply(f'guess "{names(state.world.p1.hand)[0]}" p3 {rank}')
    return state.apply(state.actions[0]) if state.is_chance else state, (str(rank),)


def test_a_card_that_was_guessed_wrongly_is_not_dealt():
    state, guessed = after_a_wrong_guess("seeded")

    hands = {names(deal.world.p3.hand) for deal in samples(state, 1, 100)}

    assert guessed not in hands
    assert len(hands) >= 5


@pytest.mark.parametrize("chance", ["seeded", "explicit"])
def test_another_past_plays_on_pickles_and_saves(chance):
    state, _ = after_a_wrong_guess(chance)

    deal = state.resample(1, seed=4)
    ends = [each.playout(seed=1) for each in (deal, deal.resample(2, seed=1))]

    assert deal == state.resample(1, seed=4) != state.resample(1, seed=5)
    assert everything_seen(deal, 1) == everything_seen(state, 1)
    assert all(type(step) is str for step in json.loads(deal.to_json())["actions"])
    for end in (deal, *ends):
        for copy in (rulelang.from_json(end.to_json()), pickle.loads(pickle.dumps(end))):
            assert (copy, hash(copy), copy.position) == (end, hash(end), end.position)
            assert everything_seen(copy, 0) == everything_seen(end, 0)


def test_another_past_is_followed_by_a_fresh_seed():
    rules = COIN.replace("    if call", "    let roll = random(1..1000)\n    if call")

    rolls = {
        told(deal.apply("call 1"), 0)[1] for deal in samples(loaded(rules).start(seed=1), 0, 9)
    }

    assert len(rolls) > 6


@pytest.mark.parametrize("seat", [0, 1])
def test_a_game_that_goes_on_from_a_redeal_is_resampled_by_what_is_published_later(seat):
    deal = loaded(LETTERS).start(seed=2).resample(0, seed=1)
    rank = "3" if names(deal.world.p3.hand) != ("3",) else "4"
    state = deal.apply(f'guess "{names(deal.world.p1.hand)[0]}" p3 {rank}')

    others = samples(state, seat, 60)

    hands = {names(other.world.p3.hand) for other in others}
    assert (rank,) not in hands
    assert len(hands) >= 4
    assert {everything_seen(other, seat) for other in others} == {everything_seen(state, seat)}
    assert rulelang.from_json(others[0].to_json()).position == others[0].position


@pytest.mark.parametrize(("cards", "fewest"), [(6, 2), (30, 1)])
def test_a_sample_for_one_seat_keeps_to_what_was_published_when_resampled_for_another(
    cards, fewest
):
    deck = f'1 x Card "{{n}}" with v n for n in 1..{cards}'
    rules = HEAD.format(deck=deck, pot="", hand="", dealt=1)
    state = dealt(rules + "action sign: told = first(me.hand).v % 2\n", *draws(1, 2), "sign")

    deals = [state.resample(0, seed=seed).resample(1, seed=seed) for seed in range(12)]

    held = {int(*names(deal.world.p1.hand)) for deal in deals}
    assert {card % 2 for card in held} == {1}
    assert len(held) >= fewest


@pytest.mark.parametrize("rolls", [7, [-1], [2**32], ["1"], [True]])
def test_damaged_rolls_are_refused(rolls):
    record = json.loads(loaded(COIN).start(seed=1).resample(0, seed=1).to_json())

    with pytest.raises(rulelang.RecordError, match="its 'rolls' are not numbers below"):
        rulelang.from_json(json.dumps({**record, "rolls": rolls}))


def test_a_past_in_which_a_rule_fails_or_never_ends_is_passed_over():
    rules = COIN.replace("1..2\nzone", "1..3\nzone").replace(
        "    me chooses", "    while up == 2: up = up * 1\n    let n = 6 / (3 - up)\n    me chooses"
    )
    state = dealt(rules, *draws(1))

    assert {names(deal.world.box) for deal in samples(state, 0, 10)} == {("1",)}


def test_a_paused_rule_does_not_give_away_a_card_that_was_then_shown_among_others():
    rules = COIN.replace("1..2\nzone", "1..30\nzone").replace(
        "    me chooses", "    move box to cup\n    reveal cup\n    me chooses"
    )

    deals = samples(dealt(rules, *draws(1)), 0, 60)

    assert sum(deal.apply("call 1").winners == (0,) for deal in deals) < 8


def test_old_cards_in_a_large_game_stay_within_the_room_that_hands_had_for_them():
    rules = TABLE.replace("3 x Card", "20 x Card") + (
        "action spill: move stock to pile\naction restock: move pile to stock\n"
        "action take: draw 2 from stock to me.hand\n"
    )
    state = dealt(rules, *DEAL, "spill", "restock", "wait", "wait", "take", *draws("X", "X"))
    state = play(state, "take", *draws("X", "X"))

    hands = [set(names(deal.world.p2.hand)) for deal in samples(state, 0, 100)]

    assert resample.will_do(state._traced(), 0)
    assert {len(hand & set("3456")) for hand in hands} == {2}
    assert set.union(*hands) == set("345678X")


@pytest.mark.parametrize("name", [name for name in GAMES if name != "liars_dice"])
def test_the_bots_of_a_bundled_game_without_secret_dice_need_no_other_past(name):
    for state in states(name, 2, 70)[:-1]:
        assert resample.will_do(state._traced(), state.player)


def test_nor_do_they_when_monopolys_cards_are_picked_independently():
    rules = rulelang.load("monopoly", options={"card_draw": "independent"})

    for state in list(walk(rules.start(3, seed=4), 4, 400))[::20]:
        assert resample.will_do(state._traced(), state.player)
