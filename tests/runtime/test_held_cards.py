"""A sample does not tell which hidden card an action named, or which one a rule held."""

import random
from collections import Counter, defaultdict

import pytest

from rulelang.runtime.hidden import resample, retelling, sampling
from tests.runtime.playing import loaded
from tests.runtime.test_pasts import DECKS, HEAD, samples

SECRETS = """var book = 0, seen by nobody
var mine: Card or none = none, seen by p1
zone row: ordered, seen by nobody
"""
NAME, ASK, KEEP = "(card in me.hand):", "left_of(me) chooses g in 1..1", "book = card.v"
#: After these turns, both seats know the card at each position of the row.
ROW = [":; reveal me.hand; move me.hand to row", ":; move stock to box"]
#: An action for each turn, with semicolons between its lines.
SCRIPTS = {
    "held, and the hand is played": [f"{NAME}; {ASK}; move me.hand to pile; {KEEP}"],
    "held, and the hand is shown": [f"{NAME}; {ASK}; reveal me.hand; {KEEP}"],
    "held, and one is drawn": [f"{NAME}; {ASK}; draw 1 from me.hand to pile; {KEEP}"],
    "held, and the first is played": [f"{NAME}; {ASK}; move first(me.hand) to pile; {KEEP}"],
    "named, and one is drawn": [f"{NAME}; {KEEP}; draw 1 from me.hand to pile"],
    "named, and the first is hidden": [f"{NAME}; {KEEP}; move first(me.hand) to pot"],
    "kept in a secret variable": [f"{NAME}; mine = card", ":; move p1.hand to pile"],
    "named in a row": [*ROW, f"(card in row):; {KEEP}"],
    "named in a row that moves": [*ROW, f"(card in row):; {KEEP}; move row to pot"],
    "held in a row that is played": [*ROW, f"(card in row):; {ASK}; move row to pile; {KEEP}"],
    "picked by chance": [f":; let card = random(me.hand); move me.hand to pile; {KEEP}"],
    "drawn and held": [
        f":; draw 1 from stock to me.hand as card; {ASK}; move me.hand to pile; {KEEP}"
    ],
    "held in a list": [
        f":; me chooses 1 of me.hand as cards; {ASK}; move me.hand to pile; "
        "book = sum(c.v for c in cards)"
    ],
}


def states_alike(script, deck):
    """The most states after a script that p2 cannot tell apart, one for each secret."""
    actions = (f"action a{turn}{lines}\n" for turn, lines in enumerate(script))
    head = HEAD.format(deck=deck, pot="", hand="", dealt=2)
    rules = loaded(head + SECRETS + "".join(actions).replace("; ", "\n    "))
    found, pick = defaultdict(dict), random.Random(1).choice
    for seed in range(200):
        state = rules.start(seed=seed)
        while state.turns < len(script):
            own = [action for action in state.actions if action.name == f"a{state.turns}"]
            state = state.apply(pick(own or state.actions))
        found[state.information_state(1)].setdefault(secret(state), state)
    return max(found.values(), key=len)


def secret(state):
    return state.world.book, state.world.mine and state.world.mine.v


def check(script, deck=DECKS[0], count=50, slack=0.3):
    alike = states_alike(script, deck)
    odds = []
    for state in alike.values():
        deals = samples(state, 1, count)
        assert {deal.information_state(1) for deal in deals} == {state.information_state(1)}
        odds.append(Counter(map(secret, deals)))

    assert len(alike) > 1
    assert all(((one - other).total() < slack * count) for one in odds for other in odds)


@pytest.fixture(autouse=True)
def unlisted(monkeypatch):
    monkeypatch.setattr(sampling, "_FEW_WAYS", 0)
    monkeypatch.setattr(sampling, "_FEWEST_WAYS", 0)


@pytest.mark.parametrize("name", SCRIPTS)
def test_states_alike_give_samples_alike(name, monkeypatch):
    monkeypatch.setattr(retelling.Retelling, "forgetful_pasts", None)

    check(SCRIPTS[name])


@pytest.mark.parametrize("name", SCRIPTS)
def test_so_they_do_in_a_large_game_that_is_out_of_budget(name, monkeypatch):
    monkeypatch.setattr(resample, "_FEW_CARDS", -1)
    monkeypatch.setattr(retelling.Stretch, "is_promising", False)

    check(SCRIPTS[name], count=30, slack=0.4)


def test_copies_do_not_tell_whether_the_card_drawn_was_the_one_held():
    check(SCRIPTS["held, and one is drawn"], DECKS[1], count=300, slack=0.1)
