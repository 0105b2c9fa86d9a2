"""Games and random play, shared by the tests of the runtime and the adapters."""

import functools
import random

import rulelang
from rulelang import bundled, engine

GAMES = sorted(bundled.paths("", "classics"))
_LOW_LIMITS = {"turn_limit": 3, "round_turn_limit": 4, "rounds": 2, "max_rounds": 2}


@functools.cache
def game(name):
    return rulelang.load(name)


@functools.cache
def short_game(name):
    options = {key: value for key, value in _LOW_LIMITS.items() if key in game(name).options}
    return rulelang.load(name, options=options) if options else game(name)


def table_size(rules):
    """Three players where the rules allow it, so that someone is a bystander."""
    return 3 if 3 in engine.table_sizes(rules) else None


def walk(state, seed, limit):
    """The states of a random game, from this one on."""
    pick = random.Random(seed).choice
    for _ in range(limit):
        yield state
        if state.is_over:
            return
        state = state.apply(pick(state.actions))


def states(name, seed, limit, chance="seeded"):
    rules = game(name)
    start = rules.start(table_size(rules), seed=seed if chance == "seeded" else None, chance=chance)
    return list(walk(start, seed, limit))


def play(state, *actions):
    return functools.reduce(rulelang.State.apply, actions, state)


def dealt(text, *actions, players=None):
    """A game with explicit chance, after these outcomes and actions."""
    return play(loaded(text).start(players, chance="explicit"), *actions)


loaded = functools.cache(rulelang.loads)


def draws(*names):
    return [f'chance "{name}"' for name in names]


DEAL = draws(1, 2, 3, 4, 5, 6)


def hand(state, seat, zone="hand"):
    return state.view(seat).to_dict()["players"][seat]["zones"][zone]["cards"]


def told(state, seat):
    return [event.text for event in state.events(seat)]


def everything_seen(state, seat):
    return state.view(seat), state.events(seat), state.information_state(seat)


#: Three players with two cards each, to which a test adds its own actions.
TABLE = """game "Table"
players 3
card Card:
    rank: int
deck main in stock:
    1 x Card "{n}" with rank n for n in 1..8
    3 x Card "X" with rank 9
zone stock: shuffled, seen by nobody
zone pile: ordered, seen by all
each player has:
    zone hand: seen by owner
    zone bank: seen by all
setup:
    for p in players: draw 2 from stock to p.hand
turn: me acts
action wait
ending done:
    when turns == 12
"""
#: A longer game at that table, whose cards go everywhere.
BUSY_TABLE = f"""{TABLE.replace("turns == 12", "turns == 40")}
action give(card in me.hand, p in opponents): move card to p.hand
action rob(p in opponents): draw 1 from p.hand to me.hand
action play(card in me.hand): move card to pile
action bury(card in me.hand): move card to bottom of stock
action stack(card in me.hand): move card to top of stock
action restock: move pile to top of stock
action take: draw 1 from stock to me.hand
action mix: shuffle stock
"""
