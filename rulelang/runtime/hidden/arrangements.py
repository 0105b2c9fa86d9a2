"""Put cards in places at random, when each place allows only some of them."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from itertools import combinations

from rulelang.runtime.values import MEMBERS

_EMPTY = -1
_SWAPS_PER_CARD = 8


class Arrangements:
    """The ways to put `cards` in as many places, where `allowed` has a set of cards for each.

    Cards with the least room go first. If any two cards' sets of places are nested or apart, that
    makes every arrangement equally likely. Otherwise random swaps then even out the odds.
    """

    def __init__(self, cards: Sequence[int], allowed: Sequence[int]) -> None:
        self._size = len(cards)
        self._prepare(cards, allowed)
        # A saved game may hold a re-deal that goes against what the seats knew.
        if not self._is_possible():
            self._prepare(cards, [-1] * len(cards))

    def _prepare(self, cards: Sequence[int], allowed: Sequence[int]) -> None:
        places_allowing: dict[int, int] = {}
        for place, mask in enumerate(allowed):
            places_allowing[mask] = places_allowing.get(mask, 0) | 1 << place
        self._room = {
            card: sum(places for mask, places in places_allowing.items() if mask >> card & 1)
            for card in sorted(cards)
        }
        alike: dict[int, list[int]] = {}
        for card, room in self._room.items():
            alike.setdefault(room, []).append(card)
        rooms = sorted(alike, key=lambda room: (room.bit_count(), room))
        self._lots = [(alike[room], MEMBERS[room]) for room in rooms]
        wide = [room for room in rooms if room & room - 1]
        self._is_nested = all(a & b in (0, a) for a, b in combinations(wide, 2))

    def _is_possible(self) -> bool:
        return _EMPTY not in self._filled(lambda: 0.0)

    def sample(self, random: Callable[[], float]) -> list[int]:
        """The card in each place. `random` gives numbers from 0 up to 1."""
        held, room, size = self._filled(random), self._room, self._size
        for _ in range(0 if self._is_nested else _SWAPS_PER_CARD * size):
            one, other = int(random() * size), int(random() * size)
            if room[held[one]] >> other & room[held[other]] >> one & 1:
                held[one], held[other] = held[other], held[one]
        return held

    def _filled(self, random: Callable[[], float]) -> list[int]:
        held = [_EMPTY] * self._size
        for cards, places in self._lots:
            free = [place for place in places if held[place] == _EMPTY]
            free.sort(key=lambda _: random())
            for card, place in zip(cards, free, strict=False):
                held[place] = card
            for card in cards[len(free) :]:
                self._make_room(held, card)
        return held

    def _make_room(self, held: list[int], card: int) -> None:
        """Place a card by moving as few others along as will do, if that can be done."""
        came_from: dict[int, int | None] = dict.fromkeys(MEMBERS[self._room[card]])
        queue, reached = deque(came_from), self._room[card]
        while queue:
            place = queue.popleft()
            if held[place] == _EMPTY:
                while (earlier := came_from[place]) is not None:
                    held[place], place = held[earlier], earlier
                held[place] = card
                return
            for onward in MEMBERS[self._room[held[place]] & ~reached]:
                came_from[onward] = place
                queue.append(onward)
            reached |= self._room[held[place]]
