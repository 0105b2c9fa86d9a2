"""What a seat learns of the hidden cards from each step of a game, and what it leaves in doubt."""

from __future__ import annotations

from itertools import takewhile
from typing import NamedTuple

import attrs

from rulelang.runtime.actions import cards_named, kind_of, typed_values
from rulelang.runtime.events import comes_to_light
from rulelang.runtime.hidden.inference import deciding, prying, ruled_out, unexplained
from rulelang.runtime.hidden.narrowing import narrowed
from rulelang.runtime.hidden.spots import Spots
from rulelang.runtime.journal import Entry, EventKind, Moved, Picked, Revealed, Shuffled, Told
from rulelang.runtime.layout import ASK, WHERE
from rulelang.runtime.looks import IN_A_ZONE, Look, Looked, Prying
from rulelang.runtime.machine import Machine
from rulelang.runtime.naming import cards_held, is_seen
from rulelang.runtime.redeal import cards_paused
from rulelang.runtime.trace import Step
from rulelang.runtime.values import MEMBERS, gather, merge
from rulelang.runtime.watchers import Public

#: A seat, or all the seats as to what they know in common.
Knower = int | Public


class _Find(NamedTuple):
    """What a search has found, and is yet to move."""

    cards: int
    #: Whether the watchers can tell which they are. If not, they know them to be `among` these.
    are_known: bool
    among: int
    #: The cards that cannot be in the zone, once these have left it.
    absent: int


_NOTHING_FOUND = _Find(0, False, 0, 0)


@attrs.define
class Knowledge(Spots):
    """What all the seats in the bit mask `watchers` know in common."""

    def follow(self, step: Step) -> None:
        doubts = self.doubts
        doubts.is_steered &= step.seat is None
        if step.seat is not None and self.watchers != 1 << step.seat:
            self._hear(step)
        doubts.is_lasting |= self.loses_track(step)
        # The cards of one `reveal` are so many different cards, even if they are copies.
        shown = named = 0
        is_explained = self._narrow(step)
        find = _NOTHING_FOUND
        for index, entry in enumerate(step.entries):
            shown = shown if isinstance(entry, Revealed) else 0
            if isinstance(entry, Moved):
                if named >> entry.card & 1 and self._sees(entry.audience):
                    doubts.unseal(entry.card)
                if find.cards >> entry.card & 1:
                    find = self._take_found(find, entry, step)
                else:
                    self._move(entry, self._sees(entry.audience))
            elif isinstance(entry, Looked):
                named = entry.cards if entry.look is Look.TO_MOVE else 0
                if entry.look is Look.SEARCH and (found := self._search(entry, step, index)):
                    find = found
                elif not named & find.cards and (not is_explained or entry.look is Look.BY_CHANCE):
                    self._doubt(entry, step)
            elif isinstance(entry, Revealed):
                if self._sees(entry.audience) and entry.origin.address in self.may_hold:
                    twins = entry.twins & ~shown | 1 << entry.card
                    self.pin(entry.card, twins, self._spot(entry.origin))
                    self._trace(entry.card, entry.origin)
                    shown |= 1 << entry.card
            elif isinstance(entry, Shuffled):
                self._shuffle(entry.address)
            elif isinstance(entry, Picked) and entry.is_secret:
                # While chance is still at work, nobody may have been told of it yet.
                doubts.is_lasting |= step.slots[ASK][0] in self.machine.chances
            elif isinstance(entry, Told) and entry.kind is EventKind.CHANCE:
                doubts.is_lasting |= not self._sees(entry.audience)
            elif isinstance(entry, Told) and entry.address is not None:
                if all(is_seen(part, self.watchers) for part in entry.parts):
                    self.set_unseen = self.set_unseen.discard(entry.address)
                else:
                    self.set_unseen = self.set_unseen.add(entry.address)
        if self.machine.layout.sealed:
            self._follow_secrets(step)
        self._face_decision(step)
        doubts.is_uneven |= bool(doubts.looks)

    def loses_track(self, step: Step) -> bool:
        """Whether the next step shows a card that a rule holds, but not that it is the one held.

        The rule may then use it in full sight, which no look would mark.
        """
        shown = 0
        for entry in step.entries:
            if isinstance(entry, Moved | Revealed) and entry.origin.address in self.may_hold:
                shown |= self._sees(entry.audience) << entry.card
        if not shown or step.earlier is None:
            return False
        before = step.earlier.slots
        held = shown & cards_paused(self.machine, before)
        return bool(held and held & self.unknown(before) & ~singled_out(step))

    def _search(self, look: Looked, step: Step, index: int) -> _Find | None:
        """Take in the search at an index of a step, if what moves shows how it went."""
        doubts, layout, zone = self.doubts, self.machine.layout, look.zone
        if zone not in self.may_hold or doubts.is_steered or doubts.is_lasting:
            return None
        if doubts.is_secret_held or doubts.sealed:
            return None
        sought = self._sought(look)
        cards = look.cards & sought
        here = merge([self.may_hold[spot] for spot in (zone, *self.positions[zone])])
        among, is_sure = here & sought, here.bit_count() == look.cards.bit_count()
        are_known = is_sure or self._sees(layout.audience(look.to))
        are_known |= len({layout.faces[card] for card in MEMBERS[among]}) < 2
        absent = sought
        if look.is_first and cards:
            cards &= -cards
            absent &= (1 << layout.faces[cards.bit_length() - 1]) - 1
        has_order = look.is_first or look.to >= layout.listed_from
        if cards and has_order and not are_known:
            return None
        if among and not is_sure and self._may_be_mistaken(look, step.entries[index + 1 :], cards):
            return None
        doubts.is_uneven |= bool(among) and not is_sure
        if not cards:
            self._strike_out(absent, zone)
        return _Find(cards, are_known, sought, absent)

    def _sought(self, search: Looked) -> int:
        assert search.question is not None
        return self.machine.sorters[search.question.sorter](search.question.values)[0]

    def _may_be_mistaken(self, search: Looked, later: list[Entry], found: int) -> bool:
        """Whether other cards may go the same way in this turn, so that their number says less."""
        way = search.zone, search.to
        for entry in takewhile(lambda entry: not _begins_a_turn(entry), later):
            if isinstance(entry, Looked) and entry.look is Look.SEARCH:
                if (entry.zone, entry.to) == way:
                    return self._sought(entry) != self._sought(search)
            elif isinstance(entry, Moved):
                is_another = not found >> entry.card & 1
                if is_another and (entry.origin.address, entry.to.address) == way:
                    return True
        return False

    def _take_found(self, find: _Find, move: Moved, step: Step) -> _Find:
        self._move(move, find.are_known, find.among)
        if find.are_known:
            key = ("found", self.watchers)
            step.cache[key] = step.cache.get(key, 0) | 1 << move.card
        self.doubts.has_ruled_out |= not find.are_known
        if find.cards == 1 << move.card:
            self._strike_out(find.absent, move.origin.address)
        return find._replace(cards=find.cards ^ 1 << move.card)

    def _strike_out(self, cards: int, zone: int) -> None:
        for spot in (zone, *self.positions[zone]):
            if self.may_hold[spot] & cards:
                self.rule_out(cards, spot)
                self.doubts.has_ruled_out = True

    def _narrow(self, step: Step) -> bool:
        """Take in all that a step's looks showed, if it can be said of each position alone."""
        looked = {entry.zone for entry in step.entries if isinstance(entry, Looked) and entry.cards}
        zones = sorted(looked & self.may_hold.keys())
        if not zones or step.action is None or any(self.sizes[zone] for zone in zones):
            return False
        places = {zone: [self.may_hold[spot] for spot in self.positions[zone]] for zone in zones}
        if (
            found := narrowed(self.machine, step, self.watchers, places, {*self.positions})
        ) is None:
            return False
        self.may_hold.update(zip([s for z in zones for s in self.positions[z]], found, strict=True))
        self.is_narrowed = self.doubts.is_uneven = True
        self._settle()
        return True

    def _hear(self, step: Step) -> None:
        """Take in what another seat's action shows, by having been legal."""
        machine, doubts, action = self.machine, self.doubts, step.action
        assert action is not None and step.earlier is not None
        kind, before = kind_of(action), step.earlier.slots
        for zone, cards in ruled_out(machine, step, self.watchers, self.may_hold):
            self.rule_out(cards, zone)
            doubts.has_ruled_out |= bool(cards)
        pries, named = prying(machine, kind), cards_named(action)
        if Prying.AT_OTHERS in pries:
            doubts.add(self._hidden_cards)
        elif Prying.AT_OWN in pries:
            doubts.add(unexplained(machine, step, self.watchers, self.may_hold))
        if kind.is_secret:
            doubts.is_lasting |= Prying.TRIGGERS in pries
            doubts.sealed += (named[0] if named and kind.part is None else None,)
            doubts.is_sealed_in_parts |= kind.part is not None
            # Some hands may have had more to choose from than others.
            doubts.is_uneven |= bool(pries & (Prying.AT_OWN | Prying.AT_OTHERS))
        for parameter, value in typed_values(action):
            for card in MEMBERS[cards_held(value, parameter.type)]:
                if before[WHERE][card] not in self.may_hold:
                    continue
                if Prying.AT_CHOICE in pries:
                    doubts.add(1 << card)
                doubts.picked |= 1 << card
                # Copies are one action, and each action counts once.
                doubts.is_uneven |= kind.is_secret or self._has_copies

    def _follow_secrets(self, step: Step) -> None:
        """Take in what the rules keep of the other seats' secret choices, once all are made."""
        doubts, sealed = self.doubts, self.machine.layout.sealed
        for look in (entry for entry in step.entries if isinstance(entry, Looked)):
            if look.look is Look.AT_SECRETS and doubts.sealed:
                doubts.is_secret_held = True
                doubts.is_lasting |= look.is_kept
            doubts.keepers += (look.look is Look.BEGUN) - (look.look is Look.ENDED)
            doubts.is_secret_held &= doubts.keepers > 0
        made = (step.slots[address] for _, each in sealed for address in each.addresses)
        if doubts.sealed and all(choice is None for choice in made):
            doubts.sealed, doubts.is_sealed_in_parts = (), False

    def _face_decision(self, step: Step) -> None:
        """Take in what the decision after a step shows."""
        machine, doubts, slots = self.machine, self.doubts, step.slots
        if (decision := machine.decisions.get(slots[ASK][0])) is None:
            return
        given = zip(slots[ASK][3:], decision.context, strict=True)
        cards = merge([cards_held(value, type_) for value, (_, type_) in given])
        if cards and Prying.AT_CHOICE in deciding(machine, slots[ASK][0]):
            doubts.add(cards & self.unknown(slots))
        if self.watchers == 1 << slots[ASK][1]:
            pries = deciding(machine, slots[ASK][0])
            if Prying.NAMES_OTHERS in pries:
                named = {card for action in step.legal(machine) for card in cards_named(action)}
                for card in sorted(named):
                    if (zone := slots[WHERE][card]) in self.may_hold:
                        pries |= Prying.AT_OTHERS
                        if not self.positions[zone]:
                            self.pin(card, machine.zones.twins(slots, card), zone)  # type: ignore[attr-defined]
            if Prying.AT_OTHERS in pries:
                doubts.add(self._hidden_cards)

    def _doubt(self, look: Looked, step: Step) -> None:
        zone, doubts, cards, sought = look.zone, self.doubts, look.cards, 0
        if look.look is Look.BY_CHANCE:
            doubts.is_uneven, doubts.is_lasting = True, doubts.is_lasting or look.is_kept
        if zone not in self.may_hold or not cards:
            return
        if look.look in IN_A_ZONE:
            spots = (zone, *self.positions[zone])
            sought = self._sought(look) if look.look is Look.SEARCH else look.sought
            sought &= merge([self.may_hold[spot] for spot in spots])
            is_known = all(self.may_hold[spot].bit_count() == self.sizes[spot] for spot in spots)
            has_unknown_order = zone in self.machine.zones.ordered and self.sizes[zone] > 1
            if not sought or (is_known and not has_unknown_order):
                return
        elif look.look is Look.TO_MOVE:
            cards &= ~doubts.picked & ~self._placed()
        elif step.action is not None:
            cards, named = cards & ~self._placed(), cards_named(step.action)
            cards &= ~gather(card for card in named if comes_to_light(step, card, self.watchers))
        doubts.add(cards, sought)
        doubts.is_steered |= bool(cards) and look.look is not Look.TO_MOVE
        # Seeing the cards later may not tell the seat that they were the ones looked at.
        doubts.is_lasting |= bool(cards) and look.is_kept
        doubts.is_uneven |= bool(cards) and look.look is not Look.TO_MOVE


def singled_out(step: Step) -> int:
    """The hidden cards that a step moves by name, and that it did not find in their zones."""
    found = searched = 0
    for look in (entry for entry in step.entries if isinstance(entry, Looked)):
        if look.look in IN_A_ZONE:
            searched |= 1 << look.zone
        elif look.look is Look.TO_MOVE and not searched >> look.zone & 1:
            found |= look.cards
    return found


def _begins_a_turn(entry: Entry) -> bool:
    return isinstance(entry, Told) and entry.kind is EventKind.TURN


def seats_of(knower: Knower) -> int:
    return knower.seats if isinstance(knower, Public) else 1 << knower


def found_in(step: Step, watchers: int) -> int:
    """The cards that a step moved unseen, but that watchers who have followed it can name."""
    return step.cache.get(("found", watchers), 0)  # type: ignore[no-any-return]


def knowledge_of(machine: Machine, last: Step, watchers: int) -> Knowledge:
    """What the watchers know after a step. It is shared: branch it before changing it."""
    key = ("knows", watchers)
    known, steps = last.since(key)
    if not steps:
        return known  # type: ignore[no-any-return]
    everyone = machine.layout.everyone
    undoing = [s for s in steps if s.redeal and watchers not in (everyone, 1 << s.redeal.seat)]
    if undoing:
        # What the other seats saw in private did not happen in this deal.
        step = before = undoing[-1]
        while before.redeal is not None and before.earlier is not None:
            before = before.earlier
        knowledge = knowledge_of(machine, before, everyone).branch()
        knowledge.look(step.slots, watchers)
        steps = steps[steps.index(step) :]
    else:
        knowledge = known.branch() if known else Knowledge.at_opening(machine, watchers)
    for step in steps:
        if step.redeal is None:
            knowledge.follow(step)
    last.cache[key] = knowledge
    return knowledge
