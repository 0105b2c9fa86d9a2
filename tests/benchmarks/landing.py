"""Where a Monopoly token comes to rest, against Truman Collins's published probabilities.

    python -m tests.benchmarks.landing [--throws N] [--seed N]

The bundled game is played by two rich players who buy nothing. There is one sample for each throw
that could move a token, taken once all its cards are obeyed. A prisoner pays to leave at once.
"""

from __future__ import annotations

import argparse
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence

import rulelang

#: Percentages for squares 0 to 39, then for being a prisoner, from the leave-jail-at-once column
#: of Collins's "Probabilities in the Game of Monopoly".
_COLLINS = """
    3.0961 2.1314 1.8849 2.1624 2.3285 2.9631 2.2621 0.8650 2.3210 2.3003
    2.2695 2.7017 2.6040 2.3721 2.4649 2.9200 2.7924 2.5945 2.9356 3.0852
    2.8836 2.8358 1.0480 2.7357 3.1858 3.0659 2.7072 2.6789 2.8074 2.5861
    0.0000 2.6774 2.6252 2.3661 2.5006 2.4326 0.8669 2.1864 2.1799 2.6260
    3.9499
"""
PUBLISHED = [float(figure) for figure in _COLLINS.split()]
PRISONER = 40
#: Percentage points allowed on each figure after a million throws, by the way cards are drawn.
TOLERANCES = {"independent": 0.08, "cycle": 0.12}

_OBSERVED = """variant "Observed" extends monopoly
measure place(p: player) = 40 if p.in_jail else distance(go, p.square)
measure failed_throws(p: player) = p.failed_throws
measure doubles = doubles_thrown
trigger jail_cards_go_straight_back after take_card:
    for card: JailCard in me.jail_cards: move card to bottom of home_of(card)
"""
_PASSIVE = ("decline", "pass", "pay_flat_tax")
#: A long run is cut into games of this many throws, since a state keeps its whole history.
_THROWS_A_GAME = 100_000

#: A token's place, the doubles thrown so far in its turn, and its failed throws in jail.
Key = tuple[int, int, int]


def _game(card_draw: str) -> rulelang.Game:
    options = {
        "card_draw": card_draw,
        "starting_cash": 10**9,
        "turn_limit": None,
        "max_offers_per_turn": 0,
        "first_player": "first_seat",
    }
    return rulelang.loads(_OBSERVED, options=options)


def _thrown(state: rulelang.State, pays_at_once: bool = True) -> rulelang.State:
    return state.apply("pay_fine" if pays_at_once and "pay_fine" in state.actions else "throw")


def _settled(state: rulelang.State) -> rulelang.State:
    """Answer the questions that a square asks, without buying."""
    while answers := [action for action in _PASSIVE if action in state.actions]:
        state = state.apply(answers[0])
    return state


def simulated(card_draw: str, throws: int, seed: int) -> list[float]:
    """The percentage of seeded throws that end at each place."""
    game = _game(card_draw)
    samples: Counter[int] = Counter()
    for throw in range(throws):
        if throw % _THROWS_A_GAME == 0:
            state = game.start(2, seed=seed + throw)
        seat = state.player
        state = _settled(_thrown(state))
        samples[state.measure("place", seat)] += 1
        if "end_turn" in state.actions:
            state = state.apply("end_turn")
    return [100 * samples[place] / throws for place in range(PRISONER + 1)]


def _results(state: rulelang.State, odds: float = 1) -> Iterator[tuple[rulelang.State, float]]:
    """Every way in which chance can finish a throw, with its probability."""
    if not (state := _settled(state)).is_chance:
        yield state, odds
    for outcome, share in state.outcomes:
        yield from _results(state.apply(outcome), odds * float(share))


def _key(state: rulelang.State) -> Key:
    doubles = state.measure("doubles") if "throw" in state.actions else 0
    return state.measure("place", 0), doubles, state.measure("failed_throws", 0)


def _ready_to_throw(state: rulelang.State) -> rulelang.State:
    """Play on, with any dice for the second seat, until the first seat is to throw."""
    while state.player != 0 or "throw" not in state.actions:
        if "end_turn" in state.actions:
            state = state.apply("end_turn")
        else:
            state = next(_results(_thrown(state)))[0]
    return state


def exact(pays_at_once: bool = True) -> list[float]:
    """The long-run percentages, from the odds that the game gives for every die and card."""
    start = _game("independent").start(2, chance="explicit")
    chain: dict[Key, Counter[Key]] = {}
    pending = {_key(start): start}
    while pending:
        key, state = pending.popitem()
        chain[key] = Counter()
        for result, odds in _results(_thrown(_ready_to_throw(state), pays_at_once)):
            chain[key][reached := _key(result)] += odds
            if reached not in chain:
                pending[reached] = result
    shares = Counter({_key(start): 100.0})
    for _ in range(200):
        before, shares = shares, Counter()
        for key, share in before.items():
            for reached, odds in chain[key].items():
                shares[reached] += share * odds
    return [sum(s for key, s in shares.items() if key[0] == place) for place in range(PRISONER + 1)]


def _report(label: str, found: Sequence[float], tolerance: float, began: float) -> bool:
    gap, place = max((abs(found[place] - PUBLISHED[place]), place) for place in range(len(found)))
    print(
        f"{label}: largest gap {gap:.4f} points, at place {place};",
        f"{'within' if gap <= tolerance else 'OUTSIDE'} {tolerance:.4f};",
        f"{time.process_time() - began:.1f} CPU s",
        flush=True,
    )
    return gap <= tolerance


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--throws", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if args.throws < 1:
        parser.error("--throws is at least 1")
    began = time.process_time()
    results = [_report("exact odds", exact(), 0.0001, began)]
    for card_draw, tolerance in TOLERANCES.items():
        began = time.process_time()
        found = simulated(card_draw, args.throws, args.seed)
        scaled = tolerance * (1_000_000 / args.throws) ** 0.5
        results.append(_report(f"{args.throws:,} throws, {card_draw}", found, scaled, began))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
