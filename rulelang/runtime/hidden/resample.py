"""Deal afresh the cards that one seat cannot see, keeping to what it knows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from random import Random
from typing import Any

from rulelang.runtime import redeal as redeals
from rulelang.runtime.actions import Action, cards_named
from rulelang.runtime.hidden.arrangements import Arrangements
from rulelang.runtime.hidden.knowledge import Knowledge, knowledge_of
from rulelang.runtime.layout import ASK, WHERE, Slots
from rulelang.runtime.machine import Machine
from rulelang.runtime.redeal import Redeal, Secret, Unseen, holds_cards, paused_values
from rulelang.runtime.trace import Trace
from rulelang.runtime.types import Kind, Type
from rulelang.runtime.values import MEMBERS, gather

#: Deals to try, when a rule lets hidden cards decide what is legal.
_ATTEMPTS = 200
#: A re-deal, the slots after it, and the actions of the player to decide, if there is one.
_Deal = tuple[Redeal, Slots, tuple[Action, ...] | None]


def resample(machine: Machine, before: Slots, trace: Trace, seat: int, seed: int) -> _Deal | None:
    """A re-deal in which the decision now could have come about, if one can be found."""
    unseen, arrangements = _prepared(trace, seat)
    random, player = Random(seed).random, before[ASK][1]
    for attempt in range(_ATTEMPTS + 1):
        cards = arrangements.sample(random) if attempt < _ATTEMPTS else unseen.cards
        redeal = Redeal(unseen, seed, cards)
        slots = redeal.apply(machine, before)
        if not _choose_secrets(machine, slots, redeal, random):
            continue
        actions = None if player is None else machine.legal(slots)
        if player is None or (
            actions == trace.step.legal(trace.machine) if player == seat else actions
        ):
            return redeal, slots, actions
    return None


def _choose_secrets(
    machine: Machine, slots: Slots, redeal: Redeal, random: Callable[[], float]
) -> bool:
    """Make the other seats' secret choices afresh. False if one would have had none to make."""
    for secret in redeal.unseen.secrets:
        if not (options := redeals.secret_options(machine, slots, secret)):
            return False
        redeal.choices.append(options[int(random() * len(options))])
        slots[secret.address] = redeal.choices[-1]
    return True


def repeat(machine: Machine, slots: Slots, trace: Trace, written: dict[str, Any]) -> Redeal:
    """A re-deal from a saved game. Raises BadRedeal if it does not fit."""
    unseen, _ = _prepared(trace, redeals.read_seat(written, machine.layout.players))
    return redeals.read(written, unseen, machine, slots)


def _prepared(trace: Trace, seat: int) -> tuple[Unseen, Arrangements]:
    cache, key = trace.step.cache, ("resample", seat)
    if key not in cache:
        knowledge = knowledge_of(trace.machine, trace.step, 1 << seat)
        unseen = _unseen(trace.machine, trace.step.slots, seat, knowledge)
        allowed = _allowed(trace, unseen, knowledge)
        cache[key] = unseen, Arrangements(unseen.cards, allowed)
    return cache[key]  # type: ignore[no-any-return]


def _unseen(machine: Machine, slots: Slots, seat: int, knowledge: Knowledge) -> Unseen:
    layout, zones = machine.layout, machine.zones
    hidden = [zone for zone in knowledge.hidden_zones if slots[zone]]
    cards = [c for z in hidden for c in (*zones.placed(slots, z), *MEMBERS[zones.bag(slots, z)])]
    references, marks, unseen = [], [], sorted(knowledge.set_unseen)
    for variable in layout.variables:
        set_unseen = [address for address in unseen if address in variable.addresses]
        if holds_cards(variable.type):
            references += [(address, variable.type) for address in set_unseen]
        if set_unseen and variable.holder and variable.is_per_card:
            marks.append((variable.address, layout.card_types[variable.holder.name]))
    for address in filter(layout.is_group, unseen):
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
    machine, slots = trace.machine, trace.step.slots
    spots: list[int] = []
    for zone, count in unseen.zones:
        positions = knowledge.positions[zone]
        spots += (*positions, *[zone] * (count - len(positions)))
    if named := _named_in_actions(trace, unseen):
        knowledge = knowledge.branch()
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
    machine, slots = trace.machine, trace.step.slots
    ask, faces, where = slots[ASK], machine.layout.faces, slots[WHERE]
    if ask[1] != unseen.seat:
        return 0
    actions = trace.step.legal(machine)
    named = {(faces[card], where[card]) for action in actions for card in cards_named(action)}
    return gather(card for card in unseen.cards if (faces[card], where[card]) in named)


def _typed_cards(values: Iterable[tuple[Any, Type]]) -> Iterator[tuple[int, str]]:
    """Each single card that the values hold, with the type that the rules take it to be."""
    for value, type_ in values:
        if value is None or not holds_cards(type_):
            continue
        if type_.kind == Kind.CARD:
            yield value, type_.name
        elif type_.kind == Kind.LIST:
            yield from _typed_cards((item, type_.item) for item in value)
