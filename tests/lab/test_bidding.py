"""A bot bids what a thing is worth to it, however the bids are made."""

import pytest

from rulelang.lab import bot_named, decide, simulate
from tests.lab.games import game

HEAD = """
    game "Auction"
    players 3
    each player has:
        var cash = 1500
        var vases = 0
    var high = 0
    var leader: player or none = none
    measure standing(p: player) = p.cash + 120 * p.vases
    measure price = 4500 - sum(p.cash for p in players)
    ending sold:
        when turns == 2
    turn:
        if turns == 0:
            auction()
            if leader is not none:
                leader.cash -= high
                leader.vases += 1
        else: me acts in resting
    decision resting
    action rest in resting
"""
OPEN = """
    var bidders: list of player = []
    procedure auction():
        bidders = players
        while bidders is not empty and first(bidders) != leader: first(bidders) acts in bidding
    decision bidding
    action pass in bidding: bidders -= [me]
    action outbid in bidding:
        require enough_cash: high < me.cash
        me chooses amount total in high + 1..me.cash to bid
        high = total
        leader = me
        bidders = bidders - [me] + [me]
"""
SEALED = """
    procedure auction():
        let best = 0
        players secretly choose amount sealed in 0..me.cash to bid:
            high = max(high, {price})
            if sealed > best: leader = me
            best = max(best, sealed)
"""
SECOND_PRICE, FIRST_PRICE = SEALED.format(price="min(sealed, best)"), SEALED.format(price="sealed")


@pytest.mark.parametrize("bot", ["greedy", "search:20"])
@pytest.mark.parametrize("auction", [OPEN, SECOND_PRICE, FIRST_PRICE], ids=["open", "2nd", "1st"])
def test_a_thing_goes_for_about_its_worth(auction, bot):
    results = simulate(game(HEAD + auction), games=2, seed=1, bots=bot)

    assert results.games == 2
    assert 110 <= results.measures["price"].mean.value <= 120
    assert results.decisions.value < 60


def test_a_sealed_bid_does_not_rest_on_those_made_before_it():
    start = game(HEAD + SECOND_PRICE).start(seed=1)

    def answer(first_bid):
        state, bot = start.apply(f"bid {first_bid}"), bot_named("greedy")
        while state.player == 1:
            state = state.apply(decide(bot, state, 1))
        return state.history[4:]

    assert answer(3) == answer(90) == answer(1400)


def test_a_secret_amount_that_no_rival_can_spoil_is_the_best_one():
    rules = """
    procedure auction():
        players secretly choose amount size in 0..999:
            me.cash -= max(size - 437, 437 - size)
    """

    assert simulate(game(HEAD + rules), games=1, bots="greedy").measures["price"].mean.value == 0
