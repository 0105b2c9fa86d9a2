"""Whether knowing where each card may be is all that a seat knows, so that a re-deal will do."""

from __future__ import annotations

import attrs


@attrs.define
class Doubts:
    """Why a re-deal might be one that play could not have reached, or be dealt too often."""

    #: For each look at hidden cards, two sets of cards. Once either has been seen, whatever the
    #: rules worked out is the same in every re-deal.
    looks: frozenset[tuple[int, int]] = frozenset()
    #: Something is known that no sight of a card will settle.
    is_lasting: bool = False
    #: Since the last decision, a look may have decided which lines run.
    is_steered: bool = False
    #: Cards have mingled unseen, so that how many can be where is known, beyond which.
    is_mingled: bool = False
    has_ruled_out: bool = False
    #: The pasts that fit may lead to some deals more often than to others.
    is_uneven: bool = False
    #: A card has been seen, and is hidden again or still.
    has_traced_a_card: bool = False
    #: The hidden cards that others have picked freely, which may so move unseen.
    picked: int = 0
    #: The cards that others have chosen in secret, and that have not moved into sight.
    sealed: tuple[int | None, ...] = ()
    #: One of those choices takes several decisions, so that a re-deal cannot make it afresh.
    is_sealed_in_parts: bool = False
    #: How many rules that may keep secret choices have begun, and not ended.
    keepers: int = 0
    #: One of them holds what another seat chose.
    is_secret_held: bool = False

    def add(self, cards: int, or_cards: int = 0) -> None:
        if cards:
            self.looks |= {(cards, or_cards or cards)}

    def see(self, card: int) -> None:
        rest = ~(1 << card)
        self.picked &= rest
        if self.looks:
            pairs = ((one & rest, other & rest) for one, other in self.looks)
            self.looks = frozenset(pair for pair in pairs if all(pair))

    def unseal(self, card: int) -> None:
        """A rule has moved just this card, in sight."""
        if card in self.sealed:
            index = self.sealed.index(card)
            self.sealed = self.sealed[:index] + self.sealed[index + 1 :]
