"""Moving cards between zones, and forming and dissolving groups."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from rulelang import limits
from rulelang.meaning import OldFault
from rulelang.runtime.layout import EMPTIED, FORMED, GROUP_HOME, SPARE, WHERE, Layout, Slots
from rulelang.runtime.types import Order
from rulelang.runtime.values import MEMBERS, Fault, Memo, cards_in, gather

#: Where a card goes when a look fixes it: under those already on top of its zone.
NEXT = "next"


class Position(NamedTuple):
    """A position in a listed zone: the address of one of its two lists, and an index there."""

    address: int
    height: int


#: Where in a zone a card arrives: "top", "bottom", NEXT, a position, or "" for the usual place.
End = str | Position


class Zones:
    """The operations on one layout's zones. Each changes `slots` in place.

    A list of groups gets a new tuple whenever a card enters or leaves one of them, even if the
    tuple is equal. Generated code relies on that to know when what it remembers is out of date.
    """

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.listed_from = layout.listed_from
        self.groups_from = layout.groups_from
        self.order_at = layout.listed_count
        self.bottom_at = 2 * layout.listed_count
        self.group_size = layout.group_size
        self.ordered = {
            a for z in layout.zones if z.type.name == Order.ORDERED for a in z.addresses
        }
        #: The zones in which the position of a copy decides whether it is the one taken.
        self.stacks = (
            set() if layout.meaning.keeps(OldFault.COPY_CHOSEN_BY_NUMBER) else self.ordered
        )
        if layout.has_looks:
            self.stacks = set(range(self.listed_from, self.listed_from + layout.listed_count))
        faces = layout.faces
        self.first_copies = gather(set(faces))
        lasts = {face: card for card, face in enumerate(faces)}
        self.last_copies = gather(lasts.values())
        #: For each card, the cards that come after all its copies.
        self.after_copies = [(1 << len(faces)) - (2 << lasts[face]) for face in faces]
        self._copies = Memo(self._by_face)
        self.card_variables = [v.address for v in layout.variables if v.is_per_card]

    def move(self, slots: Slots, card: int, to: int, end: End = "") -> None:
        where = slots[WHERE]
        origin = where[card]
        if origin == to and (
            to >= self.groups_from or (end == NEXT and card in slots[to + self.order_at])
        ):
            return
        bit = 1 << card
        slots[origin] ^= bit
        if origin >= self.listed_from:
            self.leave(slots, origin, card)
        if to >= self.groups_from:
            home = slots[to + GROUP_HOME]
            slots[home] = (*slots[home],) if slots[to] else (*slots[home], to)
        elif to >= self.listed_from:
            self._enter(slots, to, card, end)
        slots[to] |= bit
        where[card] = to

    def move_all(self, slots: Slots, cards: tuple[int, ...], to: int, end: str = "") -> None:
        for card in cards[::-1] if end == "bottom" else cards:
            self.move(slots, card, to, end)

    def move_together(self, slots: Slots, moves: list[tuple[int, int, End]]) -> None:
        """Move each card to its zone. None of them is one that has just arrived."""
        for card, to, end in moves:
            self.move(slots, card, to, end)

    def exchange(
        self, slots: Slots, parcels: Sequence[Sequence[int]], zones: Sequence[int], end: str
    ) -> int:
        """Move each list of cards to its zone, all at once. Return how many were listed."""
        ways: dict[int, int] = {}
        for cards, zone in zip(parcels, zones, strict=True):
            for card in cards[::-1] if end == "bottom" else cards:
                if ways.setdefault(card, zone) != zone:
                    raise Fault("this sends one card to two places at once")
        self.move_together(slots, [(card, zone, end) for card, zone in ways.items()])
        return sum(map(len, parcels))

    def trade_places(self, slots: Slots, one: int, other: int) -> None:
        """Put each card where the other lies: in its zone, and at its position there."""
        if one != other:
            ways = (one, *self._where(slots, other)), (other, *self._where(slots, one))
            self.move_together(slots, [*ways])

    def _where(self, slots: Slots, card: int) -> tuple[int, End]:
        zone = slots[WHERE][card]
        for address in (zone + self.order_at, zone + self.bottom_at):
            if self._is_listed(zone) and card in slots[address]:
                return zone, Position(address, slots[address].index(card))
        return zone, ""

    def move_set(self, slots: Slots, cards: int, to: int) -> None:
        """`move_all` for a set of cards and a zone that keeps no order."""
        where, listed_from = slots[WHERE], self.listed_from
        rest = cards
        while rest:
            bit = rest & -rest
            rest ^= bit
            card = bit.bit_length() - 1
            origin = where[card]
            where[card] = to
            slots[origin] ^= bit
            if origin >= listed_from:
                self.leave(slots, origin, card)
        slots[to] |= cards

    def leave(self, slots: Slots, zone: int, card: int) -> None:
        """Tidy up after a card's bit has been taken out of a listed zone or a group."""
        if zone >= self.groups_from:
            home = slots[zone + GROUP_HOME]
            if slots[zone]:
                slots[home] = (*slots[home],)
            else:
                slots[home] = _dropping(slots[home], zone)
                slots[EMPTIED] += (zone,)
        elif card in slots[zone + self.order_at]:
            slots[zone + self.order_at] = _dropping(slots[zone + self.order_at], card)
        elif card in slots[zone + self.bottom_at]:
            slots[zone + self.bottom_at] = _dropping(slots[zone + self.bottom_at], card)

    def _enter(self, slots: Slots, zone: int, card: int, end: End) -> None:
        if isinstance(end, Position):
            cards = slots[end.address]
            slots[end.address] = (*cards[: end.height], card, *cards[end.height :])
        elif end == NEXT:
            slots[zone + self.order_at] = (card, *slots[zone + self.order_at])
        elif end == "bottom":
            address = zone + (self.order_at if zone in self.ordered else self.bottom_at)
            slots[address] = (card, *slots[address])
        elif end or zone in self.ordered:
            slots[zone + self.order_at] += (card,)

    def shuffle(self, slots: Slots, zone: int) -> None:
        if self._is_listed(zone) and zone not in self.ordered:
            slots[zone + self.order_at] = slots[zone + self.bottom_at] = ()

    def in_order(self, slots: Slots, zone: int) -> tuple[int, ...]:
        """A zone's cards: from the bottom up if it is ordered, else in the deck's order."""
        cards = slots[zone + self.order_at] if zone in self.ordered else MEMBERS[slots[zone]]
        return cards  # type: ignore[no-any-return]

    def placed(self, slots: Slots, zone: int) -> tuple[int, ...]:
        """The cards that have a position in their zone, from the bottom up."""
        if not self._is_listed(zone):
            return ()
        return (*slots[zone + self.bottom_at], *slots[zone + self.order_at])

    def bag(self, slots: Slots, zone: int) -> int:
        """The cards of a zone that have no position."""
        return int(slots[zone] & ~gather(self.placed(slots, zone)))

    def placed_then_bag(self, slots: Slots, zone: int) -> tuple[int, ...]:
        """All the cards of a zone, in the order in which a re-deal lists their places."""
        return *self.placed(slots, zone), *MEMBERS[self.bag(slots, zone)]

    def next_card(self, slots: Slots, zone: int) -> int | None:
        """The card that a draw takes, or None if chance must pick it from the bag."""
        placed = self.placed(slots, zone)
        if placed and (slots[zone + self.order_at] or len(placed) == slots[zone].bit_count()):
            return placed[-1]
        return None

    def top_cards(self, slots: Slots, zone: int, count: int) -> tuple[int, ...]:
        """Of a zone's top cards, those that need no chance to say which, from the lowest up."""
        if not self._is_listed(zone):
            raise Fault("only an 'ordered' or 'shuffled' zone has a top to look at")
        placed = self.placed(slots, zone)
        known = placed if len(placed) == slots[zone].bit_count() else slots[zone + self.order_at]
        return known[-count:] if count > 0 else ()

    def _is_listed(self, zone: int) -> bool:
        return self.listed_from <= zone < self.groups_from

    def new_group(self, slots: Slots, home: int, fields: tuple[Any, ...]) -> int:
        """An empty group. It appears in `home` when its first card arrives."""
        block = [0, home, *fields]
        block += [None] * (self.group_size - len(block))
        block[-1] = slots[FORMED] = slots[FORMED] + 1
        if slots[SPARE]:
            group: int = slots[SPARE][0]
            slots[SPARE] = slots[SPARE][1:]
        else:
            group = len(slots)
            if group > limits.SLOTS:
                raise Fault("too many groups have formed in one turn")
        slots[group : group + self.group_size] = block
        return group

    def sweep(self, slots: Slots) -> None:
        """Let the blocks of dissolved groups be used again."""
        slots[SPARE] = tuple(sorted({*slots[SPARE], *(g for g in slots[EMPTIED] if not slots[g])}))
        slots[EMPTIED] = ()

    def one_of_each(self, mask: int) -> int:
        """The first copy of each card in `mask`."""
        # With each run of copies given a top bit, subtracting its bottom bit flips just the
        # lowest bit that is set in the run.
        return mask & ~((mask | self.last_copies) - self.first_copies)

    def if_all_unlike(self, mask: int) -> tuple[int, ...]:
        """The cards in `mask` if no two are copies, and otherwise none."""
        return cards_in(mask) if self.one_of_each(mask) == mask else ()

    def unlike(self, slots: Slots, mask: int) -> list[int]:
        """One of each card in `mask` that differs in its name, its zone or its variables.

        Of copies in an ordered zone, that is the one nearest the top.
        """
        where, rank = slots[WHERE], self.layout.place_rank
        result: list[int] = []
        for copies in self._copies[mask]:
            if len(copies) == 1:
                result += copies
                continue
            chosen: dict[Any, int] = {}
            # A hot path: most games need neither call.
            for card in self._from_the_top(slots, copies) if self.stacks else copies:
                key = (
                    self._likeness(slots, card) if self.card_variables else rank(slots, where[card])
                )
                chosen.setdefault(key, card)
            result += [chosen[key] for key in sorted(chosen)]
        return result

    def by_place(self, slots: Slots, mask: int) -> tuple[int, ...]:
        """The cards in the order of the decks, and copies as `unlike` would take them."""
        likeness = partial(self._likeness, slots)
        runs = (sorted(self._from_the_top(slots, run), key=likeness) for run in self._copies[mask])
        return tuple([card for run in runs for card in run])

    def apart(self, slots: Slots, mask: int) -> dict[int, int]:
        """For each card in `mask`, the first there that nothing can tell from it."""
        firsts: dict[Any, int] = {}
        faces, where = self.layout.faces, slots[WHERE]
        return {
            card: card
            if where[card] in self.ordered
            else firsts.setdefault((faces[card], self._likeness(slots, card)), card)
            for card in self.by_place(slots, mask)
        }

    def look_alike(self, slots: Slots, mask: int, card: int) -> int:
        """Which of its copies in `mask` that differ this card is, from 1."""
        firsts, faces = self.apart(slots, mask), self.layout.faces
        copies = [each for each in dict.fromkeys(firsts.values()) if faces[each] == faces[card]]
        return copies.index(firsts[card]) + 1

    def _likeness(self, slots: Slots, card: int) -> Any:
        rank = self.layout.place_rank(slots, slots[WHERE][card])
        if not self.card_variables:
            return rank
        return rank, repr([slots[address + card] for address in self.card_variables])

    def _from_the_top(self, slots: Slots, copies: tuple[int, ...]) -> Sequence[int]:
        where = slots[WHERE]

        def height(card: int) -> int:
            zone = where[card]
            on_top = slots[zone + self.order_at] if zone in self.stacks else ()
            return on_top.index(card) + 1 if card in on_top else 0

        return sorted(copies, key=height, reverse=True)

    def _by_face(self, mask: int) -> list[tuple[int, ...]]:
        return [tuple(run) for _, run in groupby(cards_in(mask), self.layout.faces.__getitem__)]


def _dropping(items: tuple[int, ...], value: int) -> tuple[int, ...]:
    index = items.index(value)
    return items[:index] + items[index + 1 :]
