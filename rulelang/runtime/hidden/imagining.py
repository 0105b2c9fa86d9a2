"""What the rules might be keeping out of a seat's sight, had the hidden cards and dice been others.

A few guesses are taken along the real past. Each step that may keep something is run from each
guess, with a fresh deal and fresh dice. So they rest on nothing that the seat has not seen.
"""

from __future__ import annotations

from itertools import cycle, islice
from random import Random
from typing import Any, NamedTuple

from rulelang.runtime.hidden.knowledge import Knower, knowledge_of
from rulelang.runtime.hidden.resample import blind_dealer
from rulelang.runtime.hidden.rewinding import Stage, rewound
from rulelang.runtime.hidden.trials import Trial, dealt
from rulelang.runtime.layout import ASK, TURNS, Slots
from rulelang.runtime.looks import Look, Looked
from rulelang.runtime.machine import Frame, Machine
from rulelang.runtime.redeal import paused_rules
from rulelang.runtime.trace import Step
from rulelang.runtime.types import holds_cards
from rulelang.runtime.unseen_values import unseen_places
from rulelang.runtime.viewer import Viewer

_GUESSES, _TRIES = 12, 36


class Guess(NamedTuple):
    #: By address: the variables that the seat does not see, and the secret choices.
    values: dict[int, Any]
    choices: dict[int, Any]
    #: The paused rules' locals, but for cards. None if no guess led to the same rules.
    locals: list[Any] | None


def guesses(machine: Machine, last: Step, seat: int) -> list[Guess]:
    """For a step of a twin past. There are none if all would be just what the rules do keep."""
    found, steps = last.since(key := ("guesses", seat))
    for step in steps:
        if step.action is not None:
            found = _after(Stage.of(machine, step, seat), found)
        found = step.cache[key] = found or []
    return found  # type: ignore[no-any-return]


def is_at_rest(machine: Machine, step: Step, seat: int) -> bool:
    """Whether the paused rules hold nothing that a re-deal would give away."""
    doubts = knowledge_of(machine, step, 1 << seat).doubts
    real = _locals(machine, step.slots[ASK])
    is_held = doubts.is_sealed_in_parts or doubts.is_secret_held
    return not is_held and all(guess.locals == real for guess in guesses(machine, step, seat))


def _after(stage: Stage, earlier: list[Guess]) -> list[Guess]:
    machine, step, seat = stage.machine, stage.step, stage.seat
    if not earlier and not _may_keep(stage):
        return []
    real = _guess(machine, step.slots, seat)
    if earlier and earlier[0].locals is None:
        if step.slots[TURNS] == stage.earlier.slots[TURNS]:
            return earlier
        return [guess._replace(choices=real.choices, locals=real.locals) for guess in earlier]
    earlier = earlier or [_guess(machine, stage.earlier.slots, seat)]
    view = _view(stage, step)
    random = Random(f"{view} {[guess.values for guess in earlier]}")
    alike, unlike = [], []
    for guess in islice(cycle(earlier), _TRIES):
        if (trial := _tried(stage, guess, random)) is None:
            continue
        guess = _guess(machine, trial.slots, seat)
        if paused_rules(trial.slots[ASK]) != paused_rules(step.slots[ASK]):
            unlike.append(guess._replace(locals=None))
        elif _view(stage, trial) != view:
            unlike.insert(0, guess)
        else:
            alike.append(guess)
        if len(alike) == _GUESSES:
            break
    found = alike or [guess for guess in unlike if guess.locals is not None] or unlike
    found = found[:_GUESSES] or [guess._replace(locals=None) for guess in earlier]
    return [] if all(guess == real for guess in found) else found


def _may_keep(stage: Stage) -> bool:
    looks = (entry for entry in stage.step.entries if isinstance(entry, Looked))
    return stage.is_open or any(
        look.is_kept and (look.zone in stage.zones or look.look is Look.BY_CHANCE) for look in looks
    )


def _view(stage: Stage, step: Step) -> object:
    return Viewer(stage.machine, step.slots, stage.seat).everything()


def _tried(stage: Stage, guess: Guess, random: Random) -> Step | None:
    machine, seat = stage.machine, stage.seat
    last = blind_dealer(machine, stage.step, seat)(random.random)
    if (found := rewound([stage], last, random.random)) is None:
        return None
    before = found[0][0]
    slots, ids = dealt(machine, stage.earlier, seat, before)
    for address, value in (guess.values | guess.choices).items():
        slots[address] = value
    slots[ASK] = _with_locals(machine, slots[ASK], guess.locals or [])
    return Trial.of(stage).run(Step(None, slots), before, random, ids)[0]


def _guess(machine: Machine, slots: Slots, seat: Knower) -> Guess:
    layout = machine.layout
    values = {address: slots[address] for _, address, _ in unseen_places(layout, slots, seat)}
    choices = {at: slots[at] for answers, _ in layout.sealed for at in answers.addresses}
    return Guess(values, choices, _locals(machine, slots[ASK]))


def _locals(machine: Machine, ask: Frame) -> list[Any]:
    found, frame = [], ask[2]
    while frame:
        pairs = zip(frame[2:], machine.labels[frame[0]].types, strict=True)
        found += [value for value, type_ in pairs if not holds_cards(type_)]
        frame = frame[1]
    return found


def _with_locals(machine: Machine, ask: Frame, values: list[Any]) -> Frame:
    frames, frame, rest = [], ask[2], iter(values)
    while frame:
        pairs = zip(frame[2:], machine.labels[frame[0]].types, strict=True)
        frames.append((frame[0], [old if holds_cards(t) else next(rest) for old, t in pairs]))
        frame = frame[1]
    for resume, own in reversed(frames):
        frame = (resume, frame, *own)
    return (*ask[:2], frame, *ask[3:])
