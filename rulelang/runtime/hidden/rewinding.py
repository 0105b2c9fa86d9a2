"""Take a deal back through the moves of a past, to find how its cards might have got there.

A deal is held as the face that each real card is given. Whenever a card joined a hidden zone, it
may have been any that then lay there. Only what the seat saw of a move is used, and never which
card really made it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from rulelang.runtime.actions import cards_named, kind_of
from rulelang.runtime.events import is_named
from rulelang.runtime.hidden.knowledge import Knower, found_in, knowledge_of, seats_of, singled_out
from rulelang.runtime.hidden.twin import is_rolled_unseen
from rulelang.runtime.journal import Moved, Place, Revealed, Shuffled
from rulelang.runtime.layout import WHERE
from rulelang.runtime.looks import IN_A_ZONE, Look, Looked
from rulelang.runtime.machine import Machine
from rulelang.runtime.redeal import cards_paused
from rulelang.runtime.trace import Step
from rulelang.runtime.values import MEMBERS, gather, merge
from rulelang.runtime.watchers import is_among

#: The face that each real card has in some imagined past.
Faces = list[int]
_ANY = -1


class _Swap(NamedTuple):
    """`card` may have been any of `among` with a face in `own`, if the others' are in `rest`."""

    card: int
    among: tuple[int, ...]
    own: int
    rest: int = _ANY
    #: Whether each of several copies makes a past of its own.
    counts_copies: bool = True


class _Choice(NamedTuple):
    """`card` was named among these. Copies are one action, however many of them were `taken`."""

    card: int
    among: tuple[int, ...]
    taken: tuple[int, ...]


class _Naming(NamedTuple):
    """Another seat named `card`, or any of `among`, unless a rule goes on to move just that one."""

    card: int
    among: tuple[int, ...]


class Stage:
    """A step of a twin past, as one seat saw it."""

    def __init__(self, machine: Machine, step: Step, seat: Knower) -> None:
        assert step.earlier is not None
        self.machine, self.step, self.earlier, self.seat = machine, step, step.earlier, seat
        self.known = knowledge_of(machine, step.earlier, seats_of(seat))
        self.zones = self.known.hidden_zones
        knowledge_of(machine, step, seats_of(seat))
        self.named = cards_named(step.action) if step.action is not None else []
        self.moved = gather(entry.card for entry in step.entries if isinstance(entry, Moved))
        #: The cards that it moves by name, and those that a rule only goes on holding.
        self.singled_out = singled_out(step)
        searched = (e.zone for e in step.entries if isinstance(e, Looked) and e.look in IN_A_ZONE)
        stirred = self.moved | merge([self.earlier.slots[zone] for zone in searched])
        self.carried = cards_paused(machine, step.slots) & ~stirred
        self.undoing = list(_Moves(self).doubts())[::-1]

    @classmethod
    def of(cls, machine: Machine, step: Step, seat: Knower) -> Stage:
        if (key := ("stage", seat)) not in step.cache:
            step.cache[key] = cls(machine, step, seat)
        return step.cache[key]  # type: ignore[no-any-return]

    @cached_property
    def is_open(self) -> bool:
        """Whether the seat saw nothing of what was chosen or rolled, then or by a card's move."""
        step = self.step
        if step.action is None:
            return False
        if step.seat is not None:
            return step.seat != self.seat and kind_of(step.action).is_secret
        looks = (entry.look for entry in step.entries if isinstance(entry, Looked))
        is_untold = Look.BY_CHANCE in looks and not gather(self.named) & self.singled_out
        return is_untold or is_rolled_unseen(step, self.seat)


def rewound(
    stages: Sequence[Stage], last: Faces, random: Callable[[], float]
) -> tuple[list[Faces], float] | None:
    """The faces before each stage and after the last, or None if the moves cannot lead there.

    With them comes the past's weight: its odds, over the chance of being found in this way.
    """
    found, weight, singled = [faces := last], 1.0, 0
    for stage in reversed(stages):
        singled = stage.singled_out | singled & stage.carried
        if stage.undoing:
            faces = faces.copy()
        for doubt in stage.undoing:
            card, among = doubt.card, doubt.among
            if isinstance(doubt, _Naming):
                if not singled >> card & 1:
                    other = among[int(random() * len(among))]
                    faces[card], faces[other] = faces[other], faces[card]
                    weight /= [faces[c] for c in among].count(faces[card])
                continue
            if isinstance(doubt, _Choice):
                face = faces[card]
                taken, held = ([faces[c] for c in cards] for cards in (doubt.taken, among))
                weight *= taken.count(face) / held.count(face)
                continue
            own, rest = doubt.own, doubt.rest
            strays = () if rest == _ANY else [c for c in among if not rest >> faces[c] & 1]
            fitting = [c for c in strays or among if own >> faces[c] & 1]
            if not fitting or len(strays) > 1:
                return None
            weight *= len(fitting) if doubt.counts_copies else 1
            other = fitting[int(random() * len(fitting))]
            faces[card], faces[other] = faces[other], faces[card]
        found.append(faces)
    return found[::-1], weight


class _Moves:
    """Goes through one step, with the real cards of each hidden zone and the faces it may hold."""

    def __init__(self, stage: Stage) -> None:
        self._stage, self._layout = stage, stage.machine.layout
        known, slots = stage.known, stage.earlier.slots
        self._loose: dict[int, int] = {}
        #: By zone for the loose cards, and by card for those whose positions all can follow.
        self._may_hold = {zone: self._faces(known.may_hold[zone]) for zone in stage.zones}
        self._placed: dict[int, tuple[int, int]] = {}
        for zone in stage.zones:
            placed = stage.machine.zones.placed(slots, zone)[: len(known.positions[zone])]
            self._loose[zone] = slots[zone] & ~gather(placed)
            for card, spot in zip(placed, known.positions[zone], strict=True):
                self._placed[card] = zone, self._faces(known.may_hold[spot])

    def _faces(self, cards: int) -> int:
        return gather(self._layout.faces[card] for card in MEMBERS[cards])

    def doubts(self) -> Iterator[_Swap | _Choice | _Naming]:
        """In the order of play."""
        stage, step = self._stage, self._stage.step
        yield from self._let_go()
        found = found_in(step, seats_of(stage.seat))
        drawn = gather(stage.named) if step.seat is None else 0
        named = shown = 0
        arriving: list[tuple[Moved, int]] = []
        for entry in step.entries:
            shown = shown if isinstance(entry, Revealed) else 0
            if isinstance(entry, Looked):
                named |= entry.cards & ~drawn if entry.look is Look.TO_MOVE else 0
            elif isinstance(entry, Moved):
                card, loose = entry.card, self._loose.get(entry.origin.address, 0)
                if (named & loose) >> card & 1:
                    yield _Choice(card, MEMBERS[loose], MEMBERS[named & loose])
                faces, named = self._leave(card, entry.origin), named & ~(1 << card)
                is_known = is_among(stage.seat, entry.audience) or found >> card & 1
                arriving.append((entry, self._faces(1 << card) if is_known else faces))
                if not entry.waits:
                    for move, faces in arriving:
                        yield from self._arrive(move, faces)
                    arriving = []
            elif isinstance(entry, Revealed) and is_among(stage.seat, entry.audience):
                if (loose := self._loose.get(entry.origin.address, -1)) >= 0:
                    among = 1 << entry.card if entry.card in self._placed else loose & ~shown
                    face = self._faces(1 << entry.card)
                    yield _Swap(entry.card, MEMBERS[among], face, counts_copies=False)
                    shown |= 1 << entry.card
            elif isinstance(entry, Shuffled) and entry.address not in stage.machine.zones.ordered:
                for card in [c for c, (zone, _) in self._placed.items() if zone == entry.address]:
                    yield self._join(card, *self._placed.pop(card))

    def _let_go(self) -> Iterator[_Swap | _Choice | _Naming]:
        """Where a card went later must not tell that an action named it, or that a rule held it."""
        stage, step, before = self._stage, self._stage.step, self._stage.earlier.slots
        named = 0 if step.seat is None or stage.is_open else gather(stage.named)
        if step.seat != stage.seat:
            for card in MEMBERS[named]:
                loose = self._loose.get(before[WHERE][card], 0)
                if loose >> card & 1 and not is_named(self._layout, step, card, stage.seat):
                    yield _Naming(card, MEMBERS[loose])
            named = 0
        shown = gather(entry.card for entry in step.entries if isinstance(entry, Revealed))
        busy = stage.moved | shown | cards_paused(stage.machine, step.slots)
        for card in MEMBERS[(named | cards_paused(stage.machine, before)) & ~busy]:
            if (loose := self._loose.get(before[WHERE][card], 0)) >> card & 1:
                if is_own := named >> card & 1:
                    yield _Choice(card, MEMBERS[loose], (card,))
                faces = self._faces(1 << card) if is_own else _ANY
                yield _Swap(card, MEMBERS[loose & ~stage.moved], faces)

    def _leave(self, card: int, origin: Place) -> int:
        """The faces that a card may have, which leaves a place."""
        if card in self._placed:
            return self._placed.pop(card)[1]
        if origin.address in self._loose:
            self._loose[origin.address] &= ~(1 << card)
        return self._may_hold.get(origin.address, _ANY)

    def _arrive(self, move: Moved, faces: int) -> Iterator[_Swap]:
        if (zone := move.to.address) not in self._loose:
            return
        if move.to.position is None or not self._layout.shows_positions(zone):
            yield self._join(move.card, zone, faces)
        else:
            self._placed[move.card] = zone, faces
            yield _Swap(move.card, (move.card,), faces)

    def _join(self, card: int, zone: int, faces: int) -> _Swap:
        rest = self._may_hold[zone]
        self._loose[zone] |= 1 << card
        self._may_hold[zone] = rest | faces
        return _Swap(card, MEMBERS[self._loose[zone]], faces, rest)
