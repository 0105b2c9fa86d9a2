"""Deal afresh the cards that one seat cannot see, keeping to what it knows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from random import Random
from typing import Any

from rulelang.runtime import redeal as redeals
from rulelang.runtime.arrangements import Arrangements
from rulelang.runtime.knowledge import Knowledge, knowledge_of
from rulelang.runtime.layout import ASK, WHERE, Slots
from rulelang.runtime.machine import Machine
from rulelang.runtime.redeal import Redeal, Secret, Unseen, holds_cards, paused_values
from rulelang.runtime.state import State, make_state
from rulelang.runtime.trace import Trace
from rulelang.runtime.types import Type
from rulelang.runtime.values import MEMBERS, gather

#: Deals to try, when a rule lets hidden cards decide what is legal.
_ATTEMPTS = 200


def resample(state: State, seat: int, seed: int) -> State:
    unseen, arrangements = _prepared(state, seat)
    random = Random(seed).random
    for _ in range(_ATTEMPTS):
        if dealt := _dealt(state, Redeal(unseen, seed, arrangements.sample(random)), random):
            return dealt
    return _dealt(state, Redeal(unseen, seed, unseen.cards), random) or state


def _dealt(state: State, redeal: Redeal, random: Callable[[], float]) -> State | None:
    """The state after a re-deal, or None if the decision now could not have come about in it."""
    machine = state._machine
    slots = redeal.apply(machine, state._slots)
    for secret in redeal.unseen.secrets:
        if not (options := redeals.secret_options(machine, slots, secret)):
            return None
        redeal.choices.append(options[int(random() * len(options))])
        slots[secret.address] = redeal.choices[-1]
    dealt = make_state(machine, slots, (state._history, redeal), state._trace)
    if state.player is None:
        return dealt
    actions = dealt._actions = machine.call(slots[ASK][0], slots, slots[ASK])
    return dealt if (actions == state.actions if state.player == redeal.seat else actions) else None


def repeat(state: State, written: dict[str, Any]) -> State:
    """The state after a re-deal from a saved game. Raises BadRedeal if it does not fit."""
    machine, slots = state._machine, state._slots
    unseen, _ = _prepared(state, redeals.read_seat(written, state.players))
    redeal = redeals.read(written, unseen, machine, slots)
    return make_state(machine, redeal.apply(machine, slots), (state._history, redeal), state._trace)


def _prepared(state: State, seat: int) -> tuple[Unseen, Arrangements]:
    trace = state._traced()
    cache, key = trace.step.cache, ("resample", seat)
    if key not in cache:
        knowledge = knowledge_of(trace.machine, trace.step, 1 << seat)
        unseen = _unseen(trace.machine, trace.slots, seat, knowledge)
        allowed = _allowed(trace, unseen, knowledge)
        cache[key] = unseen, Arrangements(unseen.cards, allowed)
    return cache[key]  # type: ignore[no-any-return]


def _unseen(machine: Machine, slots: Slots, seat: int, knowledge: Knowledge) -> Unseen:
    layout, zones = machine.layout, machine.zones
    hidden = [zone for zone in knowledge.positions if slots[zone]]
    cards = [c for z in hidden for c in (*zones.placed(slots, z), *MEMBERS[zones.bag(slots, z)])]
    references, marks = [], []
    for variable in layout.variables:
        addresses = range(variable.address, variable.address + variable.copies)
        set_unseen = sorted(knowledge.set_unseen.intersection(addresses))
        if holds_cards(variable.type):
            references += [(address, variable.type) for address in set_unseen]
        if set_unseen and variable.holder and variable.holder.kind == "card":
            marks.append((variable.address, layout.card_types[variable.holder.name]))
    for address in sorted(a for a in knowledge.set_unseen if a >= layout.groups_from):
        offset = (address - layout.groups_from) % layout.group_size
        variables = layout.group_variables[layout.group_type(slots, address - offset)]
        references += [(address, v.type) for v in variables if v.address == offset]
    secrets = [
        Secret(other, choice.address + other, choice.type)
        for choice, options in layout.sealed
        for other in range(layout.players)
        if other != seat and slots[options.address + other] is not None
    ]
    counts = tuple((zone, slots[zone].bit_count()) for zone in hidden)
    return Unseen(layout, seat, counts, (*cards,), (*references,), (*marks,), (*secrets,))


def _allowed(trace: Trace, unseen: Unseen, knowledge: Knowledge) -> list[int]:
    """For each of the unseen cards, those that could be in its place."""
    machine, slots = trace.machine, trace.slots
    spots: list[int] = []
    for zone, count in unseen.zones:
        positions = knowledge.positions[zone]
        spots += (*positions, *[zone] * (count - len(positions)))
    if named := _named_in_actions(trace, unseen):
        knowledge = knowledge.copy()
        for card, spot in zip(unseen.cards, spots, strict=True):
            if named >> card & 1:
                knowledge.pin(card, 1 << card, spot)
    allowed = {c: knowledge.may_hold[spot] for c, spot in zip(unseen.cards, spots, strict=True)}
    held = [(slots[address], type_) for address, type_ in unseen.references]
    for card, type_name in _typed_cards([*held, *paused_values(machine, slots[ASK])]):
        if card in allowed:
            allowed[card] &= machine.layout.card_types.get(type_name, -1)
    return list(allowed.values())


def _named_in_actions(trace: Trace, unseen: Unseen) -> int:
    """The hidden cards that the seat can read in the texts of its own legal actions."""
    machine, slots = trace.machine, trace.slots
    ask, faces, where = slots[ASK], machine.layout.faces, slots[WHERE]
    if ask[1] != unseen.seat:
        return 0
    named = {
        (faces[value], where[value])
        for action in trace.step.legal(machine)
        for parameter, value in zip(action._kind.parameters, action._values, strict=True)
        if parameter.type.kind == "card" and value is not None
    }
    return gather(card for card in unseen.cards if (faces[card], where[card]) in named)


def _typed_cards(values: Iterable[tuple[Any, Type]]) -> Iterator[tuple[int, str]]:
    """Each single card that the values hold, with the type that the rules take it to be."""
    for value, type_ in values:
        if value is not None and type_.kind == "card":
            yield value, type_.name
        elif value is not None and type_.kind == "list":
            yield from _typed_cards((item, type_.item) for item in value)
