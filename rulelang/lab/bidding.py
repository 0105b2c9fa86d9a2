"""Choose the amount of a bid as a whole.

Digit by digit, against rivals whose secret bids are sampled at random, any amount seems as good as
any other.
"""

from __future__ import annotations

import bisect

from rulelang import Action, State, engine
from rulelang.engine import kind_of, name_of
from rulelang.lab.lookahead import Lookahead, asks_amount, worth

#: Steps after which a round of secret choices is judged as it stands.
_LONGEST = 200
#: Amounts that are tried across a range, before the search closes in on the best of them.
_PROBES = 10


def open_bid(look: Lookahead, world: State, action: Action) -> int | None:
    """If `action` raises a contest by an amount, the one that gives up half of the gain."""
    seat, asked = world.player, world.apply(action)
    if seat is None or not asks_amount(asked, seat) or not look.is_contest(world):
        return None
    amounts = _amounts(asked)

    def value(amount: int) -> float:
        return worth(look.settled(_given(asked, amount)), seat)

    dropping_out = worth(look.settled(world.apply(look.usual(world))), seat)
    enough = (value(amounts[0]) + dropping_out) / 2
    return amounts[max(0, bisect.bisect_left(amounts, True, key=lambda x: value(x) < enough) - 1)]


def sealed_bid(look: Lookahead, opening: State, seat: int, amounts: range) -> int:
    """A secret amount, given a sample of the state in which nobody had chosen yet.

    It is the best one against rivals who choose the least. But if they could spoil that by choosing
    more, it is the most at which narrowly beating them is still better than staying out.
    """

    def value(own: int, theirs: int) -> float:
        state = opening
        for _ in range(_LONGEST):
            if state.player is None or not kind_of(state.actions[0]).is_secret:
                break
            if asks_amount(state, state.player):
                state = _given(state, own if state.player == seat else theirs)
            else:
                state = state.apply(look.usual(state))
            if not engine.has_sealed(state):
                break
        return worth(look.settled(state), seat)

    near = amounts
    while True:
        stride = -(-len(near) // _PROBES)
        best = max((*near[::stride], near[-1]), key=lambda amount: value(amount, 0))
        if stride == 1:
            break
        near = range(max(near.start, best - stride + 1), min(near.stop, best + stride))
    if value(best, best + 1) >= value(best, 0):
        return best
    higher = range(best + 1, amounts.stop)

    def is_too_much(amount: int) -> bool:
        return value(amount, amount - 1) <= value(amounts.start, amount - 1)

    return best + bisect.bisect_left(higher, True, key=is_too_much)


def _amounts(state: State) -> range:
    amounts = engine.open_amounts(state)
    assert amounts is not None
    return amounts


def _given(state: State, amount: int) -> State:
    """The state after the amount that is nearest to this one."""
    amounts = _amounts(state)
    return state.apply(f"{name_of(state.actions[0])} {min(max(amount, amounts[0]), amounts[-1])}")
