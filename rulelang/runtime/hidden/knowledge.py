"""Where a seat thinks that each hidden card may be, from what it has seen.

A *spot* is the loose part of a hidden zone, or one position in a pile that nobody sees. For each
spot this keeps the cards that may be there. Nothing here depends on what the seat has not seen:
when a card comes to light, it is taken to be whichever of its copies was best known.
"""

from __future__ import annotations

import attrs
from pyrsistent import PMap, PSet, pmap, pset

from rulelang.runtime.hidden.inference import ruled_out
from rulelang.runtime.journal import Moved, Place, Revealed, Shuffled, Told
from rulelang.runtime.layout import Slots
from rulelang.runtime.machine import Machine
from rulelang.runtime.naming import is_seen
from rulelang.runtime.trace import Step
from rulelang.runtime.values import MEMBERS


@attrs.define
class Knowledge:
    """What all the seats in the bit mask `watchers` know in common."""

    machine: Machine
    watchers: int
    #: By spot: a zone's address, or a negative number for a position. A plain dictionary, because
    #: a card that comes to light rewrites all of it, and seeded deals rest on its order.
    may_hold: dict[int, int] = attrs.field(factory=dict)
    sizes: PMap[int, int] = attrs.field(factory=pmap)
    #: The positions of each hidden zone, from the bottom up.
    positions: PMap[int, tuple[int, ...]] = attrs.field(factory=pmap)
    #: The slots of the variables that were last set to, or for, a card out of sight.
    set_unseen: PSet[int] = attrs.field(factory=pset)
    positions_made: int = 0

    @classmethod
    def at_opening(cls, machine: Machine, watchers: int) -> Knowledge:
        self, layout, slots = cls(machine, watchers), machine.layout, machine.opening
        for zone in layout.zone_addresses:
            if self._sees(audience := layout.audience(zone)):
                continue
            self.may_hold[zone] = 0
            self.sizes, self.positions = self.sizes.set(zone, 0), self.positions.set(zone, ())
            placed = machine.zones.placed(slots, zone)
            for index, card in enumerate(placed):
                self._put(Place(zone, "", audience, index), 1 << card)
            if not placed:
                self._add(zone, slots[zone], slots[zone].bit_count())
        return self

    def branch(self) -> Knowledge:
        """The same knowledge, which can grow while this stays as it is."""
        return attrs.evolve(self, may_hold=self.may_hold.copy())

    @property
    def hidden_zones(self) -> list[int]:
        return [spot for spot in self.may_hold if spot > 0]

    def follow(self, step: Step) -> None:
        for entry in step.entries:
            if isinstance(entry, Moved):
                self._move(entry)
            elif isinstance(entry, Revealed):
                if self._sees(entry.audience) and entry.origin.address in self.may_hold:
                    self.pin(entry.card, entry.twins, self._spot(entry.origin))
            elif isinstance(entry, Shuffled):
                self._shuffle(entry.address)
            elif isinstance(entry, Told) and entry.address is not None:
                if all(is_seen(part, self.watchers) for part in entry.parts):
                    self.set_unseen = self.set_unseen.discard(entry.address)
                else:
                    self.set_unseen = self.set_unseen.add(entry.address)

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
            for card in MEMBERS[slots[zone]]:
                self._identify(card, self.machine.zones.twins(slots, card), zone)  # type: ignore[attr-defined]
            self._forget(zone)
            self.positions = self.positions.remove(zone)
        self._settle()

    def _sees(self, audience: int) -> bool:
        return audience & self.watchers == self.watchers

    def _spot(self, place: Place) -> int:
        # Whoever sees a zone may pick from anywhere in it, so its order tells the others nothing.
        if place.position is None or place.audience:
            return place.address
        return self.positions[place.address][place.position]

    def _move(self, move: Moved) -> None:
        cards = 1 << move.card
        if is_hidden := move.origin.address in self.may_hold:
            spot = self._spot(move.origin)
            if self._sees(move.audience):
                self._identify(move.card, move.twins, spot)
            else:
                cards = self.may_hold[spot]
            self._take(move.origin.address, spot)
        if move.to.address in self.may_hold:
            self._put(move.to, cards)
        if is_hidden:
            self._settle()

    def _take(self, zone: int, spot: int) -> None:
        if spot != zone:
            self._forget(spot)
            left = tuple(other for other in self.positions[zone] if other != spot)
            self.positions = self.positions.set(zone, left)
        else:
            self.sizes = self.sizes.set(zone, size := self.sizes[zone] - 1)
            self.may_hold[zone] = self.may_hold[zone] if size else 0

    def _put(self, place: Place, cards: int) -> None:
        zone, index = place.address, place.position
        if index is None or place.audience:
            self._add(zone, cards, 1)
        else:
            self.positions_made += 1
            spot, others = -self.positions_made, self.positions[zone]
            self.positions = self.positions.set(zone, (*others[:index], spot, *others[index:]))
            self.may_hold[spot], self.sizes = cards, self.sizes.set(spot, 1)

    def _add(self, zone: int, cards: int, count: int) -> None:
        self.may_hold[zone] |= cards
        self.sizes = self.sizes.set(zone, self.sizes[zone] + count)

    def _forget(self, spot: int) -> None:
        del self.may_hold[spot]
        self.sizes = self.sizes.remove(spot)

    def _shuffle(self, zone: int) -> None:
        if zone in self.may_hold and zone not in self.machine.zones.ordered:
            for spot in self.positions[zone]:
                self._add(zone, self.may_hold[spot], 1)
                self._forget(spot)
            self.positions = self.positions.set(zone, ())

    def _identify(self, card: int, twins: int, spot: int) -> None:
        """Strike out a card that has come to light in `spot`."""
        may_hold, bit = self.may_hold, 1 << card
        candidates = twins & may_hold[spot] or bit

        def vagueness(twin: int) -> tuple[int, list[int]]:
            spots = [other for other, cards in may_hold.items() if cards >> twin & 1]
            return len(spots), spots

        best = bit if candidates == bit else 1 << min(MEMBERS[candidates], key=vagueness)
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


def knowledge_of(machine: Machine, last: Step, watchers: int) -> Knowledge:
    """What the watchers know after a step. It is shared: branch it before changing it."""
    key = ("knows", watchers)
    known, steps = last.since(key)
    if not steps:
        return known  # type: ignore[no-any-return]
    knowledge = known.branch() if known else Knowledge.at_opening(machine, watchers)
    everyone = (1 << machine.layout.players) - 1
    for step in steps:
        if step.redeal is None:
            for zone, cards in ruled_out(machine, step, watchers, knowledge.may_hold):
                knowledge.rule_out(cards, zone)
            knowledge.follow(step)
        elif watchers not in (everyone, 1 << step.redeal.seat):
            # What the other seats saw in private did not happen in this deal.
            knowledge = knowledge_of(machine, step, everyone).branch()
            knowledge.look(step.slots, watchers)
    last.cache[key] = knowledge
    return knowledge
