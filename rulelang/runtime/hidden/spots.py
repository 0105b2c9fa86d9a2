"""Where a seat thinks that each hidden card may be, from what it has seen.

A *spot* is the loose part of a hidden zone, or one position in a pile that is picked from blind.
For each spot this keeps the cards that may be there. Nothing here depends on what the seat has not
seen: when a card comes to light, it is taken to be whichever of its copies was best known.
"""

from __future__ import annotations

from typing import Self

import attrs
from pyrsistent import PSet, pset

from rulelang.runtime.hidden.doubts import Doubts
from rulelang.runtime.journal import Moved, Place
from rulelang.runtime.layout import Slots
from rulelang.runtime.machine import Machine
from rulelang.runtime.values import MEMBERS, gather, merge


@attrs.define
class Spots:
    """The cards that each spot may hold, for all the seats in the bit mask `watchers`."""

    machine: Machine
    watchers: int
    #: By spot: a zone's address, or a negative number for a position. A plain dictionary, because
    #: a card that comes to light rewrites all of it, and seeded deals rest on its order.
    may_hold: dict[int, int] = attrs.field(factory=dict)
    sizes: dict[int, int] = attrs.field(factory=dict)
    #: The positions of each hidden zone, from the bottom up.
    positions: dict[int, tuple[int, ...]] = attrs.field(factory=dict)
    #: The slots of the variables that were last set to, or for, a card out of sight.
    set_unseen: PSet[int] = attrs.field(factory=pset)
    positions_made: int = 0
    #: While cards move together: a spot for each that is on its way, and the zone that it joins.
    arriving: tuple[tuple[int, int], ...] = ()
    #: Whether hints have told something of single positions.
    is_narrowed: bool = False
    doubts: Doubts = attrs.field(factory=Doubts)

    @classmethod
    def at_opening(cls, machine: Machine, watchers: int) -> Self:
        self, layout, slots = cls(machine, watchers), machine.layout, machine.opening
        for zone in layout.zone_addresses:
            if self._sees(audience := layout.audience(zone)):
                continue
            self.may_hold[zone] = 0
            self.sizes[zone], self.positions[zone] = 0, ()
            placed = machine.zones.placed(slots, zone)
            for index, card in enumerate(placed):
                self._put(Place(zone, "", audience, index, zone, None), 1 << card)
            if not placed:
                self._add(zone, slots[zone], slots[zone].bit_count())
        return self

    def branch(self) -> Self:
        """The same knowledge, which can grow while this stays as it is."""
        return attrs.evolve(
            self,
            may_hold=self.may_hold.copy(),
            sizes=self.sizes.copy(),
            positions=self.positions.copy(),
            doubts=attrs.evolve(self.doubts),
        )

    @property
    def hidden_zones(self) -> list[int]:
        return [spot for spot in self.may_hold if spot > 0]

    @property
    def _hidden_cards(self) -> int:
        return merge(list(self.may_hold.values()))

    @property
    def _has_copies(self) -> bool:
        return self.machine.zones.first_copies != self.machine.zones.last_copies

    def out_of_sight(self, slots: Slots) -> int:
        """The cards that the watchers do not see."""
        layout, zones = self.machine.layout, self.hidden_zones
        open_piles = (zone for zone in zones if self._sees(layout.tops.get(zone, 0)))
        tops = gather(layout.top_card(slots, zone) or 0 for zone in open_piles if slots[zone])
        return merge([slots[zone] for zone in zones]) & ~tops

    def _placed(self) -> int:
        """The hidden cards whose very positions are known, and that nobody has picked unseen."""
        sure = (
            cards for spot, cards in self.may_hold.items() if spot < 0 and not cards & cards - 1
        )
        return merge(list(sure)) & ~self.doubts.picked

    def unknown(self, slots: Slots) -> int:
        """The cards of which the watchers could learn something from a rule that holds them."""
        return self.out_of_sight(slots) & ~self._placed()

    def _trace(self, card: int, place: Place) -> None:
        """A card is seen, and is then in this place."""
        self.doubts.see(card)
        if place.address in self.may_hold:
            self.doubts.has_traced_a_card = True
            # The order of a hand is not followed.
            self.doubts.is_lasting |= place.position is not None and self._is_loose(place)

    def pin(self, card: int, twins: int, spot: int) -> None:
        """The card has been seen in this spot."""
        self._identify(card, twins, spot)
        self.may_hold[spot] |= 1 << card
        self._settle()

    def rule_out(self, cards: int, spot: int) -> None:
        self.may_hold[spot] &= ~cards
        self._settle()

    def look(self, slots: Slots, watchers: int) -> None:
        """Become the knowledge of fewer seats, who look at the zones that they can see."""
        self.watchers = watchers
        layout = self.machine.layout
        for zone in [zone for zone in self.hidden_zones if self._sees(layout.audience(zone))]:
            zones = self.machine.zones
            spots = dict(zip(zones.placed(slots, zone), self.positions[zone], strict=False))
            for card in MEMBERS[slots[zone]]:
                self._identify(card, zones.twins(slots, card), spots.get(card, zone))  # type: ignore[attr-defined]
            for spot in (zone, *spots.values()):
                self._forget(spot)
            del self.positions[zone]
        self._settle()

    def _sees(self, audience: int) -> bool:
        return audience & self.watchers == self.watchers

    def _is_loose(self, place: Place) -> bool:
        # Whoever sees a hand may pick from anywhere in it, so its order tells the others nothing.
        return place.position is None or not self.machine.layout.shows_positions(place.address)

    def _spot(self, place: Place) -> int:
        if place.position is None or self._is_loose(place):
            return place.address
        return self.positions[place.address][place.position]

    def _move(self, move: Moved, is_known: bool, among: int = -1) -> None:
        """Unless the watchers know which card moves, they know that it is `among` these."""
        cards, is_loose = 1 << move.card, self._is_loose(move.to)
        if is_hidden := move.origin.address in self.may_hold:
            spot = self._spot(move.origin)
            if is_known:
                self._identify(move.card, move.twins, spot)
            else:
                cards = self.may_hold[spot] & among
                # A card that is known is as good as seen, and the order of a hand is not followed.
                is_stacked = is_loose and move.to.position is not None
                self.doubts.is_lasting |= is_stacked and cards.bit_count() == 1
                if is_loose and not move.waits:
                    self._mingle(cards, move.to.address)
            self.doubts.is_uneven |= self.doubts.has_traced_a_card and self._has_copies
            self._take(move.origin.address, spot)
        if is_known:
            self._trace(move.card, move.to)
        if move.to.address in self.may_hold and is_loose and move.waits:
            self.arriving += ((self._new_spot(cards), move.to.address),)
        elif move.to.address in self.may_hold:
            self._put(move.to, cards)
        if self.arriving and not move.waits:
            for spot, zone in self.arriving:
                self._loosen(spot, zone)
            self.arriving, is_hidden = (), True
        if is_hidden:
            self._settle()
        if self.doubts.is_mingled and sum(map(bool, self.may_hold.values())) < 2:
            self.doubts.is_mingled = False

    def _mingle(self, cards: int, zone: int) -> None:
        """One of `cards` is about to join the loose cards of a zone, unseen."""
        here = self.may_hold[zone]
        if here and here != cards and cards & cards - 1:
            elsewhere = merge([held for spot, held in self.may_hold.items() if spot != zone])
            self.doubts.is_mingled |= here & elsewhere != cards

    def _take(self, zone: int, spot: int) -> None:
        if spot != zone:
            self._forget(spot)
            self.positions[zone] = tuple(other for other in self.positions[zone] if other != spot)
        else:
            self.sizes[zone] = size = self.sizes[zone] - 1
            self.may_hold[zone] = self.may_hold[zone] if size else 0

    def _put(self, place: Place, cards: int) -> None:
        zone, index = place.address, place.position
        if index is None or self._is_loose(place):
            self._add(zone, cards, 1)
        else:
            spot, others = self._new_spot(cards), self.positions[zone]
            self.positions[zone] = (*others[:index], spot, *others[index:])

    def _new_spot(self, cards: int) -> int:
        """A spot that holds one of these cards."""
        self.positions_made += 1
        spot = -self.positions_made
        self.may_hold[spot], self.sizes[spot] = cards, 1
        return spot

    def _loosen(self, spot: int, zone: int) -> None:
        """The one card of a spot joins the loose cards of a zone."""
        self._mingle(self.may_hold[spot], zone)
        self._add(zone, self.may_hold[spot], 1)
        self._forget(spot)

    def _add(self, zone: int, cards: int, count: int) -> None:
        self.may_hold[zone] |= cards
        self.sizes[zone] += count

    def _forget(self, spot: int) -> None:
        del self.may_hold[spot], self.sizes[spot]

    def _shuffle(self, zone: int) -> None:
        if zone in self.may_hold and zone not in self.machine.zones.ordered:
            for spot in self.positions[zone]:
                self._loosen(spot, zone)
            self.positions[zone] = ()

    def _identify(self, card: int, twins: int, spot: int) -> None:
        """Strike out a card that has come to light in `spot`."""
        may_hold, bit = self.may_hold, 1 << card
        candidates = twins & may_hold[spot] or bit

        def vagueness(twin: int) -> tuple[int, list[int]]:
            spots = [other for other, cards in may_hold.items() if cards >> twin & 1]
            return len(spots), spots

        best = bit
        if candidates != bit:
            ranked = sorted((vagueness(twin), twin) for twin in MEMBERS[candidates])
            best, (least, *_), (most, *_) = 1 << ranked[0][1], ranked[0], ranked[-1]
            self.doubts.is_mingled |= least[0] > 1 and least != most
        for other, cards in may_hold.items():
            # It may have been another copy after all, which leaves that one where this could be.
            if cards & best:
                cards = (cards | candidates) ^ best
            may_hold[other] = cards ^ bit | best if cards & bit else cards

    def _settle(self) -> None:
        """Draw the conclusions that follow from counting."""
        may_hold, is_settled = self.may_hold, False
        while not is_settled:
            is_settled, anywhere, in_doubt = True, 0, 0
            for cards in may_hold.values():
                in_doubt |= anywhere & cards
                anywhere |= cards
            for spot, cards in may_hold.items():
                if not cards & in_doubt:
                    continue
                size = self.sizes[spot]
                if (cards & ~in_doubt).bit_count() == size:
                    may_hold[spot] = cards & ~in_doubt
                elif cards.bit_count() == size:
                    for other in may_hold:
                        may_hold[other] &= ~cards
                    may_hold[spot] = cards
                else:
                    continue
                is_settled = False
                break
