"""A small game for tests to add a few lines to."""

import textwrap

import rulelang

HEAD = """\
game "Small"
players 2 to 3
card Card:
    value: int
card Coin
card Gem:
    shine: int
deck main in stock:
    3 x Coin "Penny" with value 1
    2 x Coin "Crown" with value 5
    1 x Gem "Ruby" with value 9, shine 2
zone stock: shuffled, seen by nobody
zone pile: ordered, seen by all
each player has:
    zone hand: seen by owner
var n = 0
action wait
"""
TURN = "turn:\n    me acts\n"
ENDING = "ending time:\n    when turns == 6\n"


def rules(extra=""):
    """The small game's text. The extra lines come first, so their line numbers start at 2."""
    extra = textwrap.dedent(extra).strip("\n")
    title, rest = HEAD.split("\n", 1)
    turn = "" if "\nturn:" in f"\n{extra}" else TURN
    return f"{title}\n{extra}\n{rest}{turn}{ENDING}"


def start(extra="", players=2, **options):
    return rulelang.loads(rules(extra), options=options).start(players, seed=0)


def play(state, *actions):
    for action in actions:
        state = state.apply(action)
    return state


def variables(state):
    return state.view(0).to_dict()["table"]["variables"]
