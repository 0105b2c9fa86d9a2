"""Deal cards that have mingled unseen, by sending them along the ways that cards really went."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from rulelang.runtime.hidden.knowledge import found_in
from rulelang.runtime.journal import Moved, Revealed
from rulelang.runtime.trace import Step
from rulelang.runtime.values import MEMBERS, gather


class Routes:
    """When a card left a zone unseen, it may have been any there that has not been seen since."""

    def __init__(self, last: Step, seat: int, cards: Sequence[int]) -> None:
        # So that no deal rests on the real one, start from the past in which the lowest card left.
        stand_in = {card: card for card in cards}
        #: The cards that may have left, each time, from the lowest.
        self._forks: list[list[int]] = []
        for card, bag in reversed(list(_forks(last, seat, cards))):
            lowest = min(bag, key=stand_in.__getitem__)
            stand_in[card], stand_in[lowest] = stand_in[lowest], stand_in[card]
            self._forks.append(sorted(map(stand_in.__getitem__, bag)))
        self._cards = list(stand_in.values())

    def sample(self, random: Callable[[], float]) -> list[int]:
        stand_in = {card: card for card in self._cards}
        for bag in self._forks:
            card, other = bag[0], bag[int(random() * len(bag))]
            stand_in[card], stand_in[other] = stand_in[other], stand_in[card]
        return list(stand_in.values())


def _forks(last: Step, seat: int, cards: Sequence[int]) -> Iterator[tuple[int, list[int]]]:
    """From the last: each card that left a zone and is unseen since, with all such there."""
    step: Step | None = last
    lost, now = gather(cards), {card: card for card in cards}
    while step is not None and lost:
        if (redeal := step.redeal) is not None:
            earlier = dict(zip(redeal.cards, redeal.unseen.cards, strict=True))
            now = {earlier.get(card, card): now[card] for card in MEMBERS[lost]}
            lost = gather(now)
        for entry in reversed(step.entries):
            if isinstance(entry, Moved | Revealed) and lost >> entry.card & 1:
                if entry.audience >> seat & 1 or found_in(step, 1 << seat) >> entry.card & 1:
                    lost ^= 1 << entry.card
                elif isinstance(entry, Moved):
                    yield now[entry.card], [now[card] for card in MEMBERS[entry.bag & lost]]
        step = step.earlier
