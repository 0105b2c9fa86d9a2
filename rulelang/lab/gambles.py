"""Whether to push one's luck.

Greedy play in a sample sees that sample's next throw, and stops just before a bad one. So a race
of courses would take going on to be nearly free, and never stop. Such a choice is made by the odds.
"""

from __future__ import annotations

from rulelang import State
from rulelang.engine import asks_again
from rulelang.lab.courses import Move, finished, lead, likely_moves
from rulelang.lab.lookahead import Traits, uses_chance, worth
from rulelang.lab.situation import Deals

#: The samples in which an action must show that it can both gain and lose.
_TRIALS = 40


def best_bet(traits: Traits, world: State, deals: Deals, samples: int, seed: int) -> Move | None:
    """The move that does best on average, if the seat may either gamble or move on; else None."""
    seat = world.player
    assert seat is not None

    def is_gamble(move: Move) -> bool:
        may_gain = may_lose = False
        for start in map(deals, range(1, 1 + min(samples, _TRIALS))):
            end = finished(traits, start, move, seed)
            gain = worth(end, seat) - worth(start, seat)
            may_gain = may_gain or (gain > 0 and asks_again(start, end))
            may_lose = may_lose or gain < 0
        return may_gain and may_lose

    ends = {move: finished(traits, world, move, seed) for move in likely_moves(traits, world, seed)}
    gambles = [move for move, end in ends.items() if uses_chance(world, end) and is_gamble(move)]
    exits = [m for m, end in ends.items() if m not in gambles and not asks_again(world, end)]
    if not (gambles and exits):
        return None
    # A move that neither gains nor moves on might be made for ever.
    gains = [move for move, end in ends.items() if worth(end, seat) > worth(world, seat)]
    starts = [deals(number) for number in range(1, 1 + samples)]
    return max(
        dict.fromkeys(exits + gambles + gains),
        key=lambda move: sum(lead(finished(traits, start, move, seed), seat) for start in starts),
    )
