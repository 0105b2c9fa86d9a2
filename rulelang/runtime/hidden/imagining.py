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
from rulelang.runtime.layout import ASK, TURNS, WHERE, Slots
from rulelang.runtime.looks import Look, Looked
from rulelang.runtime.machine import Frame, Machine
from rulelang.runtime.naming import cards_held
from rulelang.runtime.redeal import cards_paused, exchanged_in_ask, paused_rules, paused_values
from rulelang.runtime.trace import Step
from rulelang.runtime.types import Kind, Type, holds_cards
from rulelang.runtime.unseen_values import unseen_places
from rulelang.runtime.values import MEMBERS, gather
from rulelang.runtime.viewer import Viewer
from rulelang.runtime.watchers import is_among

_GUESSES, _TRIES = 12, 36


class Guess(NamedTuple):
    #: By address: the variables that the seat does not see, and the secret choices.
    values: dict[int, Any]
    choices: dict[int, Any]
    #: The paused rules' locals, as `_locals` gives them. None if no guess led to the same rules.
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
    real = _locals(machine, step.slots, seat)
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
    is_kept = any(
        look.is_kept and (look.zone in stage.zones or look.look is Look.BY_CHANCE) for look in looks
    )
    return is_kept or stage.is_open or stage.known.loses_track(stage.step)


def _view(stage: Stage, step: Step) -> object:
    return Viewer(stage.machine, step.slots, stage.seat).everything()


def _tried(stage: Stage, guess: Guess, random: Random) -> Step | None:
    machine, seat = stage.machine, stage.seat
    last = blind_dealer(machine, stage.step, seat)(random.random)
    # How many numbers this takes may rest on the real cards, so it has its own.
    if (found := rewound([stage], last, Random(random.random()).random)) is None:
        return None
    before = found[0][0]
    slots, ids = dealt(machine, stage.earlier, seat, before)
    for address, value in (guess.values | guess.choices).items():
        slots[address] = value
    slots[ASK] = _with_locals(machine, _holding_others(stage, slots, random), guess.locals or [])
    return Trial.of(stage).run(Step(None, slots), before, random, ids)[0]


def _guess(machine: Machine, slots: Slots, seat: Knower) -> Guess:
    layout = machine.layout
    values = {address: slots[address] for _, address, _ in unseen_places(layout, slots, seat)}
    choices = {at: slots[at] for answers, _ in layout.sealed for at in answers.addresses}
    return Guess(values, choices, _locals(machine, slots, seat))


def _locals(machine: Machine, slots: Slots, seat: Knower) -> list[Any]:
    """Of the locals with cards, only single cards in sight are kept, each as its face."""
    found, frame, layout = [], slots[ASK][2], machine.layout
    while frame:
        for value, type_ in zip(frame[2:], machine.labels[frame[0]].types, strict=True):
            if not holds_cards(type_):
                found.append(value)
            elif type_.kind is Kind.CARD:
                is_seen = value is not None and is_among(seat, layout.card_audience(slots, value))
                found.append(layout.faces[value] if is_seen else None)
        frame = frame[1]
    return found


def _with_locals(machine: Machine, ask: Frame, values: list[Any]) -> Frame:
    frames, frame, rest, faces = [], ask[2], iter(values), machine.layout.faces

    def guessed(old: Any, type_: Type) -> Any:
        if type_.kind is not Kind.CARD:
            return old if holds_cards(type_) else next(rest)
        face = next(rest)
        return old if face is None or old is None or face == faces[old] else face

    while frame:
        frames.append((frame[0], [*map(guessed, frame[2:], machine.labels[frame[0]].types)]))
        frame = frame[1]
    for resume, own in reversed(frames):
        frame = (resume, frame, *own)
    return (*ask[:2], frame, *ask[3:])


def _holding_others(stage: Stage, slots: Slots, random: Random) -> Frame:
    """The paused rules, with any cards of the same zones for those that they hold unseen."""
    machine, layout, others = stage.machine, stage.machine.layout, dict[int, int]()
    unknown = stage.known.unknown(stage.earlier.slots) & ~stage.singled_out
    if not cards_paused(machine, stage.earlier.slots) & unknown:
        return slots[ASK]  # type: ignore[no-any-return]
    # What a chance step picks from stays as it is.
    is_chance = slots[ASK][0] in machine.chances
    for value, type_ in islice(paused_values(machine, slots[ASK]), is_chance, None):
        kind = layout.card_types.get((type_.item if type_.kind is Kind.LIST else type_).name, -1)
        for card in MEMBERS[cards_held(value, type_)]:
            if card not in others and (zone := slots[WHERE][card]) in stage.zones:
                left = slots[zone] & kind & ~gather(others.values())
                others[card] = random.choice(MEMBERS[left] or [card])
    ask = exchanged_in_ask(machine, slots[ASK], others)
    return (*ask[:3], *slots[ASK][3:]) if is_chance else ask
