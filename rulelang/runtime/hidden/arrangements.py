"""Put cards in places at random, when each place allows only some of them."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import combinations

from rulelang.runtime.values import MEMBERS, cards_in, gather

_EMPTY = -1
_SWAPS_PER_CARD = 8
_TRIES_BY_PLACE = 200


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
        self._cards = gather(cards)
        self._allowed = [mask & self._cards for mask in allowed]
        places_allowing: dict[int, int] = {}
        for place, mask in enumerate(allowed):
            places_allowing[mask] = places_allowing.get(mask, 0) | 1 << place
        # The cards that have each set of places as their room.
        alike = {0: self._cards} if cards else {}
        for mask, places in places_allowing.items():
            parts = (
                ((room | places, own & mask), (room, own & ~mask)) for room, own in alike.items()
            )
            alike = {room: own for pair in parts for room, own in pair if own}
        self._room: dict[int, int] = {}
        for room, own in alike.items():
            self._room |= dict.fromkeys(MEMBERS[own], room)
        rooms = sorted(alike, key=lambda room: (room.bit_count(), room))
        self._lots = [(MEMBERS[alike[room]], MEMBERS[room]) for room in rooms]
        wide = [room for room in rooms if room & room - 1]
        self._is_nested = all(a & b in (0, a) for a, b in combinations(wide, 2))

    def _is_possible(self) -> bool:
        if all(len(places) == self._size for _, places in self._lots):
            return True
        return _EMPTY not in self._filled(lambda: 0.0)

    def sample(self, random: Callable[[], float]) -> list[int]:
        """The card in each place. `random` gives numbers from 0 up to 1."""
        held, room, size = self._filled(random), self._room, self._size
        for _ in range(0 if self._is_nested else _SWAPS_PER_CARD * size):
            one, other = int(random() * size), int(random() * size)
            if room[held[one]] >> other & room[held[other]] >> one & 1:
                held[one], held[other] = held[other], held[one]
        return held

    def sample_by_place(self, random: Callable[[], float]) -> list[int]:
        """The same, but with exact odds when all but a few of the places allow the same cards.

        Each of those few gets any card that it allows. If that is no arrangement, all start again.
        """
        usual, others = self._by_place
        for _ in range(_TRIES_BY_PLACE):
            left, picks = self._cards, []
            for place, cards in others:
                if not left >> (card := cards[int(random() * len(cards))]) & 1:
                    break
                left ^= 1 << card
                picks.append((place, card))
            if len(picks) == len(others) and not left & ~usual:
                held = sorted(cards_in(left), key=lambda _: random())
                for place, card in picks:
                    held.insert(place, card)
                return held
        return self.sample(random)

    @cached_property
    def _by_place(self) -> tuple[int, list[tuple[int, tuple[int, ...]]]]:
        """The cards that most places allow, and each other place with the cards that it allows."""
        usual, _ = max(Counter(self._allowed).items(), key=lambda pair: pair[1], default=(0, 0))
        return usual, [(i, cards_in(mask)) for i, mask in enumerate(self._allowed) if mask != usual]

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
