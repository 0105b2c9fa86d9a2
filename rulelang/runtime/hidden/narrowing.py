"""What a step shows about each hidden card that its rules looked at, as a hint does.

The step is run again with other cards in those places, once for each mix of answers to what the
rules ask of them. A mix that the seat would have noticed is ruled out.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence, Set
from enum import Enum, auto
from functools import cached_property

from rulelang import limits
from rulelang.errors import PlayError
from rulelang.runtime.actions import cards_named, kind_of
from rulelang.runtime.event import Event
from rulelang.runtime.events import tell
from rulelang.runtime.hidden.inference import prying
from rulelang.runtime.journal import Moved, Revealed, Shuffled
from rulelang.runtime.layout import ASK, FUEL, LOG, WHERE, Slots
from rulelang.runtime.looks import IN_A_ZONE, Looked, Prying, Question
from rulelang.runtime.machine import Machine, fresh_copy, run
from rulelang.runtime.naming import cards_held
from rulelang.runtime.redeal import paused_values
from rulelang.runtime.trace import Step
from rulelang.runtime.values import MEMBERS, Fault, gather, merge

_MOST_RUNS = 256
_MOST_FUEL = limits.FUEL // 100
#: Guards that leave no look in the journal.
_UNMARKED = Prying.AT_OWN | Prying.AT_OTHERS | Prying.NAMES_OTHERS
#: For each place, the cards that may be there.
_Mix = tuple[int, ...]


class _Outcome(Enum):
    SAME = auto()
    NOTICED = auto()


class _Tangled(Exception):
    """What the step shows cannot be said of each place alone, or takes too long to find."""


def narrowed(
    machine: Machine,
    step: Step,
    watchers: int,
    places: Mapping[int, Sequence[int]],
    hidden: Set[int],
) -> _Mix | None:
    """The cards that may be in each place, if all such cards would have given this very step.

    For each zone that was looked at, `places` has the cards that each of its positions might have
    held, from the bottom up. `hidden` has all the zones that the watchers do not see.
    """
    try:
        return _Trials(machine, step, watchers, places, hidden).narrowed()
    except (_Tangled, Fault, PlayError, RecursionError):
        return None


class _Trials:
    def __init__(
        self,
        machine: Machine,
        step: Step,
        watchers: int,
        places: Mapping[int, Sequence[int]],
        hidden: Set[int],
    ) -> None:
        assert step.earlier is not None and step.action is not None
        self._machine, self._step = machine, step
        self._before, self._action = step.earlier.slots, step.action
        self._places, self._elsewhere = places, hidden - places.keys()
        self._watchers = MEMBERS[watchers]
        self._busy = gather(e.card for e in step.entries if isinstance(e, Moved | Revealed))
        self._real = [c for zone in places for c in machine.zones.placed(self._before, zone)]
        self._fuel = _MOST_FUEL

    @cached_property
    def _told(self) -> dict[int, list[tuple[Event, str]]]:
        return {seat: [*tell(self._machine.layout, self._step, seat)] for seat in self._watchers}

    @cached_property
    def _really_asked(self) -> list[set[Question | None]]:
        return self._asked(self._step, self._real)

    def narrowed(self) -> _Mix:
        pending = [tuple(cards for zone in self._places.values() for cards in zone)]
        self._check(pending[0])
        mixes: dict[_Outcome, list[_Mix]] = {outcome: [] for outcome in _Outcome}
        for _ in range(_MOST_RUNS):
            while pending and one_each(pending[-1]) is None:
                pending.pop()
            if not pending:
                return _product(mixes[_Outcome.SAME], mixes[_Outcome.NOTICED])
            mix = pending.pop()
            if (cards := one_each([each & ~self._busy for each in mix])) is None:
                raise _Tangled
            trial = self._run(cards)
            # A forbidden step asks nothing, but its guards ask what they did in the real one.
            asked = self._asked(trial, cards) if trial.action else self._really_asked
            alike = tuple(self._like(*each) for each in zip(cards, mix, asked, strict=True))
            mixes[self._outcome(trial)].append(alike)
            pending += [(*alike[:i], mix[i] & ~alike[i], *mix[i + 1 :]) for i in range(len(mix))]
        raise _Tangled

    def _check(self, mix: _Mix) -> None:
        """Give up at once if the cards do more than lie there, or there are too many mixes."""
        before, action = self._before, self._action
        held = merge([cards_held(*pair) for pair in paused_values(self._machine, before[ASK])])
        moves = (entry for entry in self._step.entries if isinstance(entry, Moved))
        changed = {move.to.address for move in moves}
        changed |= {entry.address for entry in self._step.entries if isinstance(entry, Shuffled)}
        is_used = gather(self._real) & (self._busy | held | gather(cards_named(action)))
        if is_used or changed & self._places.keys():
            raise _Tangled
        kinds = (
            len({self._like(card, allowed, asked) for card in MEMBERS[allowed]})
            for allowed, asked in zip(mix, self._really_asked, strict=True)
        )
        if math.prod(kinds) >= _MOST_RUNS:
            raise _Tangled

    def _run(self, cards: Sequence[int]) -> Step:
        """The step with these cards in the places. If they forbid it, the step has no action."""
        machine, slots, rest = self._machine, fresh_copy(self._before), list(cards)
        zones = machine.zones
        # The cards stay in their own zones too, so that any draws in the step go as they did.
        for zone, places in self._places.items():
            own, rest = rest[: len(places)], rest[len(places) :]
            new = dict(zip(zones.placed(slots, zone), own, strict=True))
            for order in (zone + zones.order_at, zone + zones.bottom_at):
                slots[order] = tuple([new[card] for card in slots[order]])
            slots[zone] = gather(own)
            for card in own:
                slots[WHERE][card] = zone
        trial, legal = Step(Step(None, slots), fresh_copy(slots)), machine.legal(slots)
        if self._action in legal:
            trial.seat, trial.action = self._step.seat, legal[legal.index(self._action)]
            run(trial.slots, trial.action)
        self._fuel -= 2 * limits.FUEL - slots[FUEL] - trial.slots[FUEL]
        if self._fuel < 0 or any(look.zone in self._elsewhere for look in _looks(trial)):
            raise _Tangled
        return trial

    def _asked(self, step: Step, cards: Sequence[int]) -> list[set[Question | None]]:
        """What a step asked of each of the cards that were in the places."""
        looks = list(_looks(step))
        zones = [zone for zone, places in self._places.items() for _ in places]
        return [
            {
                look.question
                for look in looks
                if (look.zone == zone if look.look in IN_A_ZONE else look.cards >> card & 1)
            }
            for card, zone in zip(cards, zones, strict=True)
        ]

    def _like(self, card: int, cards: int, asked: set[Question | None]) -> int:
        """Those of some cards that give the same answers as this one."""
        for question in asked:
            if question is None:
                return 1 << card
            kinds = self._machine.sorters[question.sorter](question.values)
            cards &= next(kind for kind in kinds if kind >> card & 1)
        return cards

    def _outcome(self, trial: Step) -> _Outcome:
        layout = self._machine.layout
        if trial.action is None:
            if prying(self._machine, kind_of(self._action)) & _UNMARKED:
                raise _Tangled
            return _Outcome.NOTICED
        if all([*tell(layout, trial, seat)] != told for seat, told in self._told.items()):
            return _Outcome.NOTICED
        if self._rest(trial.slots) != self._rest(self._step.slots):
            raise _Tangled
        return _Outcome.SAME

    def _rest(self, slots: Slots) -> Slots:
        """All of a state and its step but the cards in the places."""
        slots, zones = slots.copy(), self._machine.zones
        slots[LOG] = [entry for entry in slots[LOG] if not isinstance(entry, Looked)]
        slots[FUEL] = slots[WHERE] = None
        for zone in self._places:
            slots[zone] = slots[zone + zones.order_at] = slots[zone + zones.bottom_at] = None
        return slots


def _looks(step: Step) -> Iterator[Looked]:
    return (entry for entry in step.entries if isinstance(entry, Looked) and entry.cards)


def _product(same: list[_Mix], noticed: list[_Mix]) -> _Mix:
    """The one mix that all of `same` make up."""
    whole = tuple(merge(list(cards)) for cards in zip(*same, strict=True))
    overlaps = ([a & b for a, b in zip(whole, mix, strict=True)] for mix in noticed)
    if not same or any(one_each(overlap) is not None for overlap in overlaps):
        raise _Tangled
    return whole


def one_each(mix: Sequence[int]) -> list[int] | None:
    """A different card for each place, if there are such."""
    place_of: dict[int, int] = {}

    def fill(place: int, tried: set[int]) -> bool:
        cards = MEMBERS[mix[place]]
        for card in sorted(cards, key=place_of.__contains__):
            if card not in tried:
                tried.add(card)
                if card not in place_of or fill(place_of[card], tried):
                    place_of[card] = place
                    return True
        return False

    if all(mix) and all(fill(place, set()) for place in range(len(mix))):
        return sorted(place_of, key=place_of.__getitem__)
    return None
