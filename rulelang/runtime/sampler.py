"""Quick samples for bots, in games where the moves of the hidden cards tell all that is known.

A seat's *pool* is a set of cards that it cannot tell apart by place. It knows how many of each
pool lie where, and where every other card is. When that stops being so, pools are joined: the seat
forgets a little, and never learns what it has not seen.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from rulelang.runtime.actions import Action, cards_named
from rulelang.runtime.chance import MASK, Generator, generator_for, plain_generator
from rulelang.runtime.hidden.resample import copies_of
from rulelang.runtime.journal import Moved
from rulelang.runtime.layout import TURNS
from rulelang.runtime.looks import Dealing
from rulelang.runtime.machine import Machine, Mode, Rules
from rulelang.runtime.redeal import Redeal, Unseen
from rulelang.runtime.state import State
from rulelang.runtime.stored import Departures
from rulelang.runtime.trace import Pools, pools_in
from rulelang.runtime.values import MEMBERS

#: Keeps the deal unrelated to the draws that follow it, which have the same seed.
_DEALING_STREAM = 0x2545F4914F6CDD1D
Judge = Callable[[Rules, Mode], Dealing]


class _Table:
    """What is the same in all the games of one build."""

    def __init__(self, machine: Machine, dealing: Dealing) -> None:
        layout, seats = machine.layout, range(machine.layout.players)
        self.dealing = Dealing.INTRICATE if machine.mode.explicit else dealing
        #: The seats that do not see each zone, and the zones that each seat does not see.
        self.blind = {
            zone: blind
            for zone in layout.zone_addresses
            if (blind := [seat for seat in seats if not layout.audience(zone) >> seat & 1])
        }
        self.zones = [tuple([z for z in self.blind if seat in self.blind[z]]) for seat in seats]
        self.is_hidden = bytes(zone in self.blind for zone in range(layout.groups_from))
        copies = copies_of(layout)
        self.copies = [copies[face] for face in layout.faces]


_TABLES: WeakKeyDictionary[Machine, _Table] = WeakKeyDictionary()


def sampler(judge: Judge, state: State, seat: int) -> Callable[[int], State]:
    """A function from a seed to a state that looks the same to a seat. Play on from `state`."""
    machine = state._machine
    if (table := _TABLES.get(machine)) is None:
        table = _TABLES[machine] = _Table(machine, judge(machine.rules, machine.mode))
    is_quick = table.dealing is not Dealing.INTRICATE and state.player == seat
    known = _pools_now(state, table) if is_quick else None
    # A rule may hold what it has worked out from a card that another player named.
    if known is None or (known.named and any(known.named & pool for pool in known.seats[seat])):
        return lambda seed: state.resample(seat, seed=seed)
    zones, pools, actions = table.zones[seat], known.seats[seat], state.actions
    undealt = state._without_key()

    def sample(seed: int) -> State:
        step = _Shuffle(state, seat, zones, pools, seed := seed & MASK)
        dealt = undealt._shuffled(zones, pools, seed ^ _DEALING_STREAM, seed, step)
        dealt = dealt or state._redealt(step)
        dealt._actions = actions
        return dealt

    return sample


class _Shuffle(Redeal):
    """A re-deal within pools. Its cards are worked out only if something asks for them."""

    __slots__ = ("_from",)

    def __init__(
        self, state: State, seat: int, zones: Sequence[int], pools: Sequence[int], seed: int
    ) -> None:
        self.seed, self._from = seed, (state, seat, zones, pools, seed)

    def __getattr__(self, name: str) -> Any:
        if name not in Redeal.__slots__:
            raise AttributeError(name)
        state, seat, zones, pools, seed = self._from
        slots, piles = state._slots, state._machine.zones
        places = [card for zone in zones for card in piles.placed_then_bag(slots, zone)]
        below, new = Generator(seed ^ _DEALING_STREAM).below, {card: card for card in places}
        for pool in pools:
            left = list(MEMBERS[pool])
            for place in [card for card in places if pool >> card & 1]:
                index = below(len(left))
                new[place], left[index] = left[index], left[-1]
                left.pop()
        counts = tuple((zone, slots[zone].bit_count()) for zone in zones if slots[zone])
        unseen = Unseen(state._machine.layout, seat, counts, (*places,), (), (), ())
        super().__init__(unseen, seed, list(new.values()))
        return getattr(self, name)


def _pools_now(state: State, table: _Table) -> Pools | None:
    """Going on from an ancestor's, if it has them. None after a re-deal or a resignation."""
    earlier, history, actions = pools_in(state._trace), state._history, []
    last = earlier.history if earlier else None
    while history is not last and history[0] is not None:
        if type(history[1]) is not Action:
            return None
        actions.append(history[1])
        history = history[0]
    actions.reverse()
    seats: Sequence[tuple[int, ...]]
    if earlier is None or history is not last:
        seed, scenario = history[1]
        start = state._machine.entries[scenario], plain_generator(generator_for(seed))
        found = state._departures(table.is_hidden, (*actions,), *start)
        seats, named, steps = [()] * len(table.zones), 0, len(actions) + 1
    elif actions:
        found = earlier.state._departures(table.is_hidden, (*actions,), None, None)
        seats, named, steps = earlier.seats, earlier.named, len(actions)
    else:
        return earlier
    departures, turn_from = found or _traced_departures(state, table, steps)
    seats = _after(seats, departures, table) if departures else seats
    if table.dealing is Dealing.PLAIN and turn_from >= 0:
        named, actions = 0, actions[turn_from:]
    for action in actions:
        for card in cards_named(action) if action._values else ():
            named |= 1 << card
    pooled = 0
    for pools in seats if named else ():
        for pool in pools:
            pooled |= pool
    kept = state._trace
    trace = kept.trace if isinstance(kept, Pools) else kept
    state._trace = known = Pools(state, state._history, seats, named & pooled, trace)
    return known


def _traced_departures(state: State, table: _Table, count: int) -> Departures:
    """What `State._departures` gives for the last so many steps, from the traced build."""
    steps = [state._traced().step]
    while len(steps) < count and (earlier := steps[-1].earlier):
        steps.append(earlier)
    found, turn_from, taken = [], -1, 0
    arrived: dict[int, int] = {}
    for step in reversed(steps):
        for move in (entry for entry in step.entries if isinstance(entry, Moved)):
            origin, to = move.origin.address, move.to.address
            if origin in table.blind:
                beside = arrived.get(origin, 0) if move.origin.position is None else 0
                found.append((move.card, origin, to, move.bag | beside))
            if not move.waits:
                arrived = {}
            elif move.to.position is None:
                arrived[to] = arrived.get(to, 0) | 1 << move.card
        if step.earlier is not None:
            taken += 1
            turn_from = taken if step.slots[TURNS] != step.earlier.slots[TURNS] else turn_from
    return found, turn_from


def _after(
    before: Sequence[tuple[int, ...]], departures: list[tuple[int, int, int, int]], table: _Table
) -> list[tuple[int, ...]]:
    seats, blind = list(before), table.blind
    for card, origin, to, bag in departures:
        unaware = blind.get(to, ())
        for seat in blind[origin]:
            pools = seats[seat]
            # The usual case: one pool has all the cards that this one lay with.
            if pools and not bag & ~pools[0]:
                if seat not in unaware:
                    seats[seat] = (pools[0] ^ 1 << card, *pools[1:])
            elif seat in unaware:
                seats[seat] = _joined(pools, bag, -1, 0) if bag & bag - 1 else pools
            else:
                seats[seat] = _joined(pools, bag, table.copies[card], 1 << card)
    return seats


def _joined(pools: tuple[int, ...], bag: int, among: int, gone: int) -> tuple[int, ...]:
    """One of `among` has left a bag, so make one pool of all that it may have come from."""
    joined, known, others = 0, bag & among, []
    for pool in pools:
        known &= ~pool
        if pool & bag and pool & among:
            joined |= pool
        elif pool:
            others.append(pool)
    return pools if gone and not joined else ((joined | known) & ~gone, *others)
