"""Small games and bots for the lab's tests. Workers import this module, so it stays light."""

import functools
import os
import textwrap

import rulelang


def game(text, **options):
    return rulelang.loads(textwrap.dedent(text).strip() + "\n", options=options)


@functools.cache
def bundled(name):
    return rulelang.load(name)


#: Each player throws one die, and the higher throw wins. `edge` is added to p1's.
DICE = """
    game "Dice"
    players 2
    option edge = 0 in 0..10
    option rounds = 1 in 1..10
    option unused = 0 in 0..10
    each player has:
        var total = 0
    turn: me acts
    action throw: me.total += random(1..6) + (edge if me == p1 else 0)
    measure pips(p: player) = p.total
    measure seven = 7
    ending higher:
        when turns == 2 * rounds
        winners highest(p in players by p.total)
"""

#: One game in six divides by zero.
FAULTY = """
    game "Faulty"
    players 1
    var n = 0
    turn: me acts
    action wait: n += 1
    action throw: n = 6 / (random(1..6) - 1)
    ending over:
        when turns == 3
"""

NASTY = "=1+1 <script>alert(1)</script> [bold]$x^$ & _y"
#: The same text as a game's title and a card's name.
NASTY_RULES = f"""
    game "{NASTY}"
    players 2
    option rounds = 1 in 1..3
    card Thing
    deck main in table:
        1 x Thing "{NASTY}"
        1 x Thing "@plain"
    zone table: seen by all
    turn: me acts
    action point(thing in table)
    ending over:
        when turns == 2 * rounds
        winners p1
"""


def first(situation):
    return situation.actions[0]


def dies_once(situation):
    """Kills its process on one decision in fifty, but only once for the file that it is given."""
    marker = os.environ["LAB_TEST_MARKER"]
    if situation.random.random() < 0.02 and not os.path.exists(marker):
        with open(marker, "w"):
            os._exit(1)
    return situation.actions[0]
