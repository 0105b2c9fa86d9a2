"""Find another past by dealing afresh, rewinding the deal, and trying the steps that looked at it.

Nothing here starts from the real cards, so a search that runs out of its budget has nothing to
give away. It then forgets the older part of what the rules let slip, and tries again.
"""

from __future__ import annotations

import statistics
from collections.abc import Iterator
from functools import cached_property
from random import Random
from typing import NamedTuple

from rulelang.runtime.chance import Rigged
from rulelang.runtime.hidden import resample
from rulelang.runtime.hidden.imagining import guesses, is_at_rest
from rulelang.runtime.hidden.knowledge import knowledge_of
from rulelang.runtime.hidden.narrowing import one_each
from rulelang.runtime.hidden.offering import offering_the_same
from rulelang.runtime.hidden.pasts import Likeness, Past
from rulelang.runtime.hidden.rewinding import Faces, Stage, rewound
from rulelang.runtime.hidden.trials import Move, Replay, Trial, has_finer_points
from rulelang.runtime.hidden.twin import twin_machine, twins_of
from rulelang.runtime.journal import Moved, Told
from rulelang.runtime.layout import ASK
from rulelang.runtime.machine import Machine
from rulelang.runtime.redeal import Redeal, cards_paused
from rulelang.runtime.trace import Step, Trace
from rulelang.runtime.values import gather, merge
from rulelang.runtime.watchers import Public

#: The work for one sample, in steps tried: back to the start, and then for each shorter stretch.
WORK, LESSER_WORK = 1_500, 400
#: A stretch on which the first search fails, with this part of that work, is not tried again.
_FIRST_SHARE = 0.5
#: Taking a deal back through so many moves counts as a step.
_MOVES_A_STEP = 25
#: A small game's pasts are weighed against the heaviest of so many, or so many times their mean.
_WEIGHED, _HEAVIEST = 24, 6


class Origin(NamedTuple):
    """Where a search begins: in the last step of a trace, after one of its twins."""

    trace: Trace
    twin: Step
    #: Whether the seat then knew all that there was to know, so that the real past can stay.
    is_known: bool


class _Earlier:
    """What all the seats saw before a re-deal. No past can change it, but each must fit it."""

    def __init__(self, trace: Trace) -> None:
        machine = twin_machine(trace.machine)
        everyone, step = Public(machine.layout.everyone), twins_of(trace)[-1]
        self._redeals, steps = [], []
        while step.redeal is not None and step.earlier is not None:
            self._redeals.append(step.redeal)
            step = step.earlier
        while step.redeal is None and step.earlier is not None:
            steps.append(step)
            step = step.earlier
        self._stages = [Stage.of(machine, step, everyone) for step in reversed(steps)]
        self._trials = [Trial.of(stage) for stage in self._stages]

    @classmethod
    def of(cls, trace: Trace, seat: int) -> _Earlier | None:
        is_anothers = trace.step.redeal is not None and trace.step.redeal.seat != seat
        return (
            cls(trace) if is_anothers and not resample.are_all_possible(trace, 1 << seat) else None
        )

    def could_lead_to(self, faces: Faces, replay: Replay) -> bool:
        for redeal in self._redeals:
            after, faces = faces, faces.copy()
            for old, new in zip(redeal.unseen.cards, redeal.cards, strict=True):
                faces[old] = after[new]
        replay.work += _rewinding_work(self._stages)
        found = rewound(self._stages, faces, replay.random.random)
        return found is not None and replay.moves(self._trials, found[0], None) is not None


def _rewinding_work(stages: list[Stage]) -> int:
    return 1 + sum(len(stage.undoing) + 1 for stage in stages) // _MOVES_A_STEP


class Stretch:
    """The past from some origin until now."""

    def __init__(self, origin: Origin, now: Trace, seat: int, *, is_whole: bool) -> None:
        self._origin, self._seat = origin, seat
        self._work = WORK if is_whole else LESSER_WORK
        self._machine = machine = twin_machine(now.machine)
        self._last = step = twins_of(now)[-1]
        stages = []
        while step is not origin.twin and step.earlier is not None:
            stages.append(step)
            step = step.earlier
        self._stages = [Stage.of(machine, step, seat) for step in reversed(stages)]
        self._trials = [Trial.of(stage) for stage in self._stages]
        self._rewinding = _rewinding_work(self._stages)
        self._deal = resample.blind_dealer(machine, self._last, seat)
        #: The past before another seat's re-deal, if it let slip what this seat must keep to.
        self._earlier = _Earlier.of(origin.trace, seat) if is_whole else None

    @cached_property
    def is_promising(self) -> bool:
        return any(self._pasts(Random(0), 0, self._work * _FIRST_SHARE))

    def pasts(self, random: Random, seed: int) -> Iterator[Past]:
        return self._pasts(random, seed, self._work) if self.is_promising else iter(())

    def _pasts(self, random: Random, seed: int, work: float) -> Iterator[Past]:
        replay = Replay(self._origin.trace.machine.mode.explicit, random)
        while replay.work < work:
            replay.work += self._rewinding
            found = rewound(self._stages, self._deal(random.random), random.random)
            if found is None or found[1] < random.random() * self._heaviest:
                continue
            if (root := self._root(found[0][0], random)) is None:
                continue
            if self._earlier and not self._earlier.could_lead_to(found[0][0], replay):
                continue
            if (moves := replay.moves(self._trials, found[0], root[1])) is not None:
                yield self._past(root[0], moves, seed, self._likeness)
                replay.work += len(moves)

    def rough_pasts(self, random: Random, seed: int) -> Iterator[Past]:
        """Pasts that lead to the same question, whatever the seat would have seen on the way."""
        replay = Replay(self._origin.trace.machine.mode.explicit, random)
        while replay.work < WORK:
            replay.work += self._rewinding
            found = rewound(self._stages, self._deal(random.random), random.random)
            if found is None or (root := self._root(found[0][0], random, in_full=True)) is None:
                continue
            step, moves = root[1], []
            for trial, faces in zip(self._trials, found[0], strict=False):
                assert step is not None
                start, (step, work) = step, trial.run(step, faces, random)
                replay.work += 1 + work
                if step is None:
                    break
                moves.append(replay.move(trial, faces, start, step.action))
            else:
                yield self._past(root[0], moves, seed, Likeness.QUESTION)
                replay.work += len(moves)

    @cached_property
    def _likeness(self) -> Likeness:
        """When a past is played, `random` may give another copy of a card than in the trial. And an
        action is one step with its draws, which may so tell the card that it named."""
        for stage in self._stages:
            if stage.step.seat is None:
                is_in_doubt = bool(stage.named) and stage.is_open
            else:
                hidden = merge([stage.step.slots[zone] for zone in stage.zones])
                is_drawing = stage.step.slots[ASK][0] in self._machine.chances
                is_in_doubt = is_drawing and bool(gather(stage.named) & hidden & ~stage.moved)
            if is_in_doubt:
                return Likeness.INFORMATION
        return Likeness.VIEW

    @cached_property
    def _heaviest(self) -> float:
        """A large game's pasts are not weighed: their weights differ too much."""
        if resample.is_large(self._machine.layout):
            return 0
        random = Random(0).random
        tries = (rewound(self._stages, self._deal(random), random) for _ in range(_WEIGHED))
        weights = [found[1] for found in tries if found] or [0]
        return min(max(weights), _HEAVIEST * statistics.fmean(weights))

    def _root(
        self, faces: Faces, random: Random, *, in_full: bool = False
    ) -> tuple[Redeal | None, Step | None] | None:
        """The re-deal at the origin, if it needs one; and the step, if faces are not all of it."""
        (trace, twin, is_known), machine, seat = self._origin, self._machine, self._seat
        own = machine.layout.faces
        unseen, allowed = resample.room(machine, twin, seat)
        in_full |= has_finer_points(machine, unseen)
        if is_known:
            spots = list(zip(unseen.cards, allowed, strict=True))
            real, dealt = (sorted((of[c], cards) for c, cards in spots) for of in (own, faces))
            return (None, twin if in_full else None) if real == dealt else None
        copies = resample.copies_of(machine.layout)
        mix = [cards & copies[faces[c]] for c, cards in zip(unseen.cards, allowed, strict=True)]
        if (cards := one_each(mix)) is None:
            return None
        redeal = Redeal(resample.prepared(trace, seat)[0], 0, cards)
        if not resample.will_do(trace, seat) and (kept := guesses(machine, twin, seat)):
            redeal.imagine(twin.slots, random.choice(kept).values)
        if not (in_full or redeal.values or unseen.secrets):
            return redeal, None
        slots = redeal.apply(machine, twin.slots)
        is_dealt = resample.choose_secrets(machine, slots, redeal, random.random)
        return (redeal, Step(None, slots)) if is_dealt else None

    def _past(self, redeal: Redeal | None, moves: list[Move], seed: int, like: Likeness) -> Past:
        trace = self._origin.trace
        if redeal is None:
            trace, first = self._lead_in
            moves = [*first, *moves]
        rolls = tuple([move for move in moves if isinstance(move, int)])
        actions = [move for move in moves if isinstance(move, str)]
        rigged = Rigged(rolls, seed) if rolls else seed
        if redeal is None and self._origin.trace.step.earlier is None:
            scenario = trace.history[1][1]
            return Past(
                (None if trace.machine.mode.explicit else rigged, scenario), [*actions], like
            )
        redeal = redeal or resample.unchanged(trace, self._seat)
        return Past(trace, [redeal.with_seed(rigged), *actions], like)

    @cached_property
    def _lead_in(self) -> tuple[Trace, list[Move]]:
        """For a known origin: a moment before it, and the real moves from there to the origin."""
        trace, step, _ = self._origin
        twins = twins_of(trace)
        if step is twins[-1] and trace.step.earlier is not None:
            return trace, []
        replay, faces = Replay(trace.machine.mode.explicit, Random(0)), self._machine.layout.faces
        steps = [twin for twin in twins[: twins.index(step) + 1] if twin.earlier is not None]
        trials = (Trial.of(Stage.of(self._machine, twin, self._seat)) for twin in steps)
        moves = [replay.move(trial, faces, None, None) for trial in trials]
        return _before(trace) or trace, moves


class Retelling:
    """All the stretches of one past that are worth trying, from the longest."""

    def __init__(self, trace: Trace, seat: int) -> None:
        self._trace, self._seat, self._machine = trace, seat, twin_machine(trace.machine)
        self._origin = _origin(trace, seat)
        self.whole = Stretch(self._origin, trace, seat, is_whole=True)

    def forgetful_pasts(self, random: Random, seed: int) -> Iterator[Past]:
        """Pasts that keep to less and less of what the rules have let slip."""
        for stretch in self._lesser:
            yield from stretch.pasts(random, seed)
        if self._is_at_rest(self._trace):
            kept = guesses(self._machine, twins_of(self._trace)[-1], self._seat)
            values = random.choice(kept).values if kept else None
            if redeal := offering_the_same(self._trace, self._seat, values, random):
                yield Past(self._trace, [redeal.with_seed(seed)], Likeness.QUESTION)
        else:
            yield from [self.whole, *self._lesser][-1].rough_pasts(random, seed)

    def _is_at_rest(self, trace: Trace) -> bool:
        return is_at_rest(self._machine, twins_of(trace)[-1], self._seat)

    @cached_property
    def _lesser(self) -> list[Stretch]:
        """Each is about a third of the one before, and begins with the paused rules at rest."""
        moments = [self._trace]
        while moments[-1].step is not self._origin.trace.step and (earlier := _before(moments[-1])):
            moments.append(earlier)
        found, length = [], len(moments) - 1
        while length:
            length //= 3
            at_rest = (trace for trace in moments[length:] if self._is_at_rest(trace))
            if (trace := next(at_rest, None)) and trace not in found:
                found.append(trace)
        origins = (Origin(trace, twins_of(trace)[-1], False) for trace in found)
        return [Stretch(origin, self._trace, self._seat, is_whole=False) for origin in origins]


def _before(trace: Trace) -> Trace | None:
    earlier = trace.step.earlier
    return Trace(trace.machine, trace.history[0], earlier) if earlier else None


def _origin(now: Trace, seat: int) -> Origin:
    """The last moment before which no past needs to differ from the real one, or can."""
    origin, steps = now.step.since(key := ("origin", seat))
    traces = [now]
    while len(traces) < len(steps) and (earlier := _before(traces[-1])):
        traces.append(earlier)
    machine, is_large = twin_machine(now.machine), resample.is_large(now.machine.layout)
    for trace in reversed(traces if steps else []):
        twins = twins_of(trace)
        if trace.step.redeal is not None or (is_large and resample.will_do(trace, seat)):
            origin = Origin(trace, twins[-1], False)
        else:
            for twin in twins:
                if _is_known(machine, twin, seat, is_setup=trace.step.earlier is None):
                    origin = Origin(trace, twin, True)
        trace.step.cache[key] = origin
    return origin  # type: ignore[no-any-return]


def _is_known(machine: Machine, twin: Step, seat: int, *, is_setup: bool) -> bool:
    """Whether a seat knows where every card is, and all that the rules keep out of its sight."""
    if twin.earlier is None:
        return True
    known = knowledge_of(machine, twin, 1 << seat)
    doubts, sizes = known.doubts, known.sizes
    for spot, cards in known.may_hold.items():
        is_stacked = spot >= machine.layout.listed_from and not machine.layout.shows_positions(spot)
        if cards.bit_count() != sizes[spot] or (is_stacked and sizes[spot] > 1):
            return False
    if doubts.sealed or doubts.is_secret_held or known.set_unseen:
        return False
    if cards_paused(machine, twin.slots) & known.unknown(twin.slots):
        return False
    if not doubts.is_lasting:
        return True
    # Guesses are dear, so they are asked for only where a fresh start is likely.
    may_be_afresh = not is_setup and any(
        isinstance(entry, Moved) or (isinstance(entry, Told) and not entry.audience >> seat & 1)
        for entry in twin.entries
    )
    return may_be_afresh and not guesses(machine, twin, seat)
