"""Run again, with imagined cards, those steps of a past that rested on hidden ones.

Where such a step leaves the rules holding just what they really held, the next that rested on
nothing are skipped. Its verdict is then remembered by the cards that it looked at.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

import attrs

from rulelang import limits
from rulelang.errors import PlayError
from rulelang.runtime.actions import CHANCE, Action, kind_of, typed_values, values_of, with_values
from rulelang.runtime.chance import roll_for
from rulelang.runtime.hidden.inference import deciding, prying
from rulelang.runtime.hidden.knowledge import Knower
from rulelang.runtime.hidden.recall import observed
from rulelang.runtime.hidden.resample import is_large, room
from rulelang.runtime.hidden.rewinding import Faces, Stage
from rulelang.runtime.hidden.twin import taken
from rulelang.runtime.journal import Moved, Revealed
from rulelang.runtime.layout import ASK, FUEL, WHERE, Slots
from rulelang.runtime.looks import IN_A_ZONE, Looked, Prying
from rulelang.runtime.machine import Machine, fresh_copy
from rulelang.runtime.naming import cards_held
from rulelang.runtime.redeal import Redeal, Unseen, cards_paused, paused_rules, paused_values
from rulelang.runtime.trace import Step, resigned
from rulelang.runtime.types import Kind, Type, holds_cards
from rulelang.runtime.unseen_values import unseen_places
from rulelang.runtime.values import MEMBERS, Fault, cards_in, gather, merge
from rulelang.words import quoted

#: A trial has so much fuel, beyond twice what the real step burnt. So much counts as a step.
_SPARE_FUEL, _FUEL_A_STEP = 500_000, 10_000
#: What a step counts for that has to be run, beside one whose verdict can be remembered.
_RUN = 3
_AT_ALL = Prying.AT_OTHERS | Prying.NAMES_OTHERS
#: An action's text, or for seeded chance, a roll.
Move = str | int


class Verdict(NamedTuple):
    #: None if the seat would have seen something else.
    action: Action | None
    #: The step, if the rules now hold something other than they really did.
    own_way: Step | None
    work: int


class Trial:
    """One stage, ready to be run with other cards."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self._machine, self._seat = stage, stage.machine, stage.seat
        self._faces = stage.machine.layout.faces
        step, before = stage.step, stage.earlier.slots
        self._hidden = merge([before[zone] for zone in stage.zones])
        self._guarded = self._guarded_cards()
        is_by_lot = stage.is_open or self._points_unseen
        self._is_plain = not is_by_lot and not any(map(self._holds, (stage.earlier, step)))
        looks = (e for e in step.entries if isinstance(e, Looked) and e.zone in stage.zones)
        self.is_needed = bool(self._guarded or not self._is_plain or any(e.cards for e in looks))
        #: By the real cards that it rested on, and then by their faces before and after.
        self._verdicts: dict[tuple[int, ...], dict[Hashable, Verdict]] = {}

    @classmethod
    def of(cls, stage: Stage) -> Trial:
        if (key := ("trial", stage.seat)) not in stage.step.cache:
            stage.step.cache[key] = cls(stage)
        return stage.step.cache[key]  # type: ignore[no-any-return]

    def _guarded_cards(self) -> int:
        """The hidden cards on which it rests that this action was legal, or the seat's next are."""
        stage, machine, layout = self.stage, self._machine, self._machine.layout
        step, before = stage.step, stage.earlier.slots
        lister, seat, *_ = step.slots[ASK]
        if seat == self._seat and deciding(machine, lister) & _AT_ALL:
            return self._hidden | stage.moved
        if step.seat is None or step.action is None:
            return 0
        pries = prying(machine, kind_of(step.action))
        own = [before[zone] for zone in stage.zones if layout.owner(before, zone) == step.seat]
        cards = -1 if pries & _AT_ALL else merge(own) if Prying.AT_OWN in pries else 0
        return (cards | gather(stage.named)) & self._hidden

    def _holds(self, step: Step) -> bool:
        """Whether there is more to a hidden card than its face and zone: a rule may hold it."""
        slots, unseen = step.slots, room(self._machine, step, self._seat)[0]
        held = [cards_held(slots[address], type_) for address, type_ in unseen.references]
        hidden = merge([slots[zone] for zone in self.stage.zones])
        is_held = bool(merge([cards_paused(self._machine, slots), *held]) & hidden)
        return is_held or has_finer_points(self._machine, unseen)

    def verdict(self, start: Step | None, before: Faces, after: Faces, random: Random) -> Verdict:
        """`start` is the step before, if the rules do not hold what they really did."""
        is_plain = start is None and self._is_plain
        for cards, verdicts in self._verdicts.items() if is_plain else ():
            if found := verdicts.get(tuple([(before[card], after[card]) for card in cards])):
                return found
        ids = None
        if start is None:
            slots, ids = dealt(self._machine, self.stage.earlier, self._seat, before)
            start = Step(None, slots)
        step, work = self.run(start, before, random, ids)
        if step is None or not self._is_alike(step, after):
            found = Verdict(None, None, work + (1 if is_plain else _RUN))
        elif self._has_rejoined(step, after):
            found = Verdict(step.action, None, work + (1 if is_plain else _RUN))
        else:
            return Verdict(step.action, step, work + _RUN)
        if is_plain and ids is not None:
            cards = self._rested_on(step, ids)
            key = tuple([(before[card], after[card]) for card in cards])
            self._verdicts.setdefault(cards, {})[key] = found
        return found

    def run(
        self, start: Step, before: Faces, random: Random, ids: dict[int, int] | None = None
    ) -> tuple[Step | None, int]:
        """The stage's action from another state, unless it is forbidden or fails; and its work."""
        real, slots = self.stage.step, fresh_copy(start.slots)
        slots[FUEL] = self._tank
        try:
            if real.resignation is not None:
                return resigned(self._machine, start, real.resignation), 0
            action = self._action(start, before, random, ids or {})
            step = None if action is None else taken(start, action, slots)
        except (Fault, PlayError, RecursionError):
            step = None
        return step, (self._tank - slots[FUEL]) // _FUEL_A_STEP

    @cached_property
    def _tank(self) -> int:
        slots = fresh_copy(self.stage.earlier.slots)
        if (action := self.stage.step.action) is not None:
            taken(self.stage.earlier, action, slots)
        return min(limits.FUEL, _SPARE_FUEL + 2 * (limits.FUEL - slots[FUEL]))

    def _action(
        self, start: Step, before: Faces, random: Random, ids: dict[int, int]
    ) -> Action | None:
        real, slots, stage = self.stage.step.action, start.slots, self.stage
        assert real is not None
        ask, asked = slots[ASK], stage.earlier.slots[ASK]
        if ask[0] is not asked[0] or ask[1] != asked[1]:
            return None
        if ask[1] is not None:
            legal = start.legal(self._machine)
            if stage.is_open:
                index = random.randrange(max(len(legal), self._most_choices, 1))
                return legal[index] if index < len(legal) else None
            if not gather(stage.named) & self._hidden:
                return legal[legal.index(real)] if real in legal else None
            wanted = _marks(real, stage.earlier.slots, before)
            alike = [each for each in legal if each.name == real.name]
            if self._points_unseen:
                return random.choice(alike) if alike else None
            return next((a for a in alike if _marks(a, slots, self._faces) == wanted), None)
        if stage.is_open:
            return random.choice(ask[0](slots, ask, True))  # type: ignore[no-any-return]
        items = MEMBERS[ask[3]] if isinstance(ask[3], int) else ask[3]
        if not stage.named:
            return real if values_of(real)[0] in items else None
        (card,) = stage.named
        copies = [each for each in items if each is not None and self._faces[each] == before[card]]
        copy = next((each for each in copies if each == ids.get(card, card)), [*copies, None][0])
        return None if copy is None else with_values(real, self.outcome(before), (copy,))

    @cached_property
    def _points_unseen(self) -> bool:
        """Whether another seat names a card at a position, and no move of it says which. The seat
        may know the card at each position, and yet not which was named."""
        stage, slots = self.stage, self.stage.earlier.slots
        if not stage.named or stage.step.seat in (None, self._seat):
            return False
        placed = gather(c for zone in stage.zones for c in self._machine.zones.placed(slots, zone))
        return bool(gather(stage.named) & placed & ~stage.singled_out)

    @cached_property
    def _most_choices(self) -> int:
        """In a small game, a hand with more cards to choose from in secret has more pasts."""
        stage, layout, slots = self.stage, self._machine.layout, self.stage.earlier.slots
        if is_large(layout) or not stage.named:
            return 0
        own = (zone for zone in stage.zones if layout.owner(slots, zone) == stage.step.seat)
        return sum(slots[zone].bit_count() for zone in own)

    def outcome(self, before: Faces) -> str:
        """The text of a chance step's outcome."""
        named, names = self.stage.named, self._machine.layout.names
        if not named or before[named[0]] == self._faces[named[0]]:
            return str(self.stage.step.action)
        return f"{CHANCE} {quoted(names[before[named[0]]])}"

    @cached_property
    def _seen(self) -> str:
        return observed(self._machine, self.stage.step, self._seat, True)[0]

    def _is_alike(self, step: Step, after: Faces) -> bool:
        real, faces = self.stage.step.slots, self._faces
        for zone in self._changed(step):
            there = [faces[card] for card in MEMBERS[step.slots[zone]]]
            if there != sorted([after[card] for card in MEMBERS[real[zone]]]):
                return False
        try:
            return observed(self._machine, step, self._seat, True)[0] == self._seen
        except PlayError:
            return False

    def _changed(self, step: Step) -> set[int]:
        moves = (e for e in (*step.entries, *self.stage.step.entries) if isinstance(e, Moved))
        return {place.address for e in moves for place in (e.origin, e.to)} & {*self.stage.zones}

    def _has_rejoined(self, step: Step, after: Faces) -> bool:
        machine, real, seat = self._machine, self.stage.step, self._seat
        unseen = room(machine, real, seat)[0]
        if unseen.secrets or has_finer_points(machine, unseen):
            return False
        addresses = [address for _, address, _ in unseen_places(machine.layout, real.slots, seat)]

        def held(slots: Slots, faces: Faces) -> list[Any]:
            values = [
                *paused_values(machine, slots[ASK]),
                *((slots[address], type_) for address, type_ in unseen.references),
            ]
            marks = [_mark(value, type_, slots, faces) for value, type_ in values]
            return [paused_rules(slots[ASK]), marks, [slots[address] for address in addresses]]

        is_as_long = len(step.slots) == len(real.slots)
        return is_as_long and held(step.slots, self._faces) == held(real.slots, after)

    def _rested_on(self, trial: Step | None, ids: dict[int, int]) -> tuple[int, ...]:
        """The real cards whose faces may have made a trial go as it did."""
        stage, slots = self.stage, self.stage.earlier.slots
        cards = self._guarded | stage.moved | gather(stage.named)
        if trial is None:
            # What a failing rule had looked at is not known.
            return cards_in(self._hidden | cards)
        real = {new: old for old, new in ids.items()}
        for step, old in ((trial, real), (stage.step, {})):
            for entry in step.entries:
                if isinstance(entry, Looked) and entry.look in IN_A_ZONE:
                    cards |= slots[entry.zone]
                elif isinstance(entry, Looked):
                    cards |= gather(old.get(card, card) for card in MEMBERS[entry.cards])
                elif isinstance(entry, Moved | Revealed):
                    zone = (entry.to if isinstance(entry, Moved) else entry.origin).address
                    cards |= 1 << old.get(entry.card, entry.card)
                    cards |= slots[zone] if zone in stage.zones else 0
        return cards_in(cards)


@attrs.define
class Replay:
    """Plays stages on from a deal, and counts the work."""

    is_explicit: bool
    random: Random
    work: int = 0

    def moves(
        self, trials: Sequence[Trial], faces: Sequence[Faces], start: Step | None
    ) -> list[Move] | None:
        """How to play the stages with these faces, if the seat would have seen all the same."""
        ways: list[tuple[Trial, Faces, Step | None, Action | None]] = []
        for trial, before, after in zip(trials, faces, faces[1:], strict=False):
            action, earlier = None, start
            if start is not None or trial.is_needed:
                action, start, work = trial.verdict(start, before, after, self.random)
                self.work += work
                if action is None and trial.stage.step.resignation is None:
                    return None
            ways.append((trial, before, earlier, action))
        return [self.move(*way) for way in ways]

    def move(self, trial: Trial, before: Faces, start: Step | None, action: Action | None) -> Move:
        """How to take a stage. `action` is what its trial took from `start`, if it had one."""
        stage = trial.stage
        if (real := stage.step.action) is None:
            assert stage.step.resignation is not None
            return stage.step.resignation
        if stage.step.seat is not None:
            return str(action or real)
        if self.is_explicit:
            return str(action or trial.outcome(before))
        faces = stage.machine.layout.faces
        items, (value,) = (start or stage.earlier).slots[ASK][3], values_of(action or real)
        if isinstance(items, int):
            own = faces if start else before
            items = sorted([own[card] for card in MEMBERS[items]])
            value = faces[value] if action else before[value]
        elif stage.named and not start:
            items = [None if card is None else before[card] for card in items]
            value = faces[value] if action else before[value]
        return roll_for(items.index(value), len(items))


def dealt(machine: Machine, step: Step, seat: Knower, faces: Faces) -> tuple[Slots, dict[int, int]]:
    """The slots after a step with other faces, and the card that stands for each hidden one."""
    unseen, own = room(machine, step, seat)[0], machine.layout.faces
    spare: dict[int, list[int]] = {}
    for card in unseen.cards:
        if faces[card] != own[card]:
            spare.setdefault(own[card], []).append(card)
    cards = [
        card if faces[card] == own[card] else spare[faces[card]].pop() for card in unseen.cards
    ]
    slots = Redeal(unseen, 0, cards).apply(machine, step.slots)
    return slots, dict(zip(unseen.cards, cards, strict=True))


def has_finer_points(machine: Machine, unseen: Unseen) -> bool:
    """Whether there is more to the hidden cards than their faces: marks, or the order of a hand."""
    layout, cards = machine.layout, gather(unseen.cards)
    marked = (v.holder.name for v in layout.variables if v.holder and v.is_per_card)
    stacked = (zone for zone, count in unseen.zones if count > 1 and zone >= layout.listed_from)
    return any(layout.card_types[name] & cards for name in marked) or not all(
        map(layout.shows_positions, stacked)
    )


def _marks(action: Action, slots: Slots, faces: Faces) -> list[Any]:
    return [_mark(value, each.type, slots, faces) for each, value in typed_values(action)]


def _mark(value: Any, type_: Type, slots: Slots, faces: Faces) -> Any:
    """A value, with each card as its face and its zone."""
    if value is None or not holds_cards(type_):
        return value
    if type_.kind is Kind.LIST:
        return [_mark(item, type_.item, slots, faces) for item in value]
    return sorted([(faces[card], slots[WHERE][card]) for card in MEMBERS[cards_held(value, type_)]])
