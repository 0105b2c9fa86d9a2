"""Deal afresh the cards that one seat cannot see, keeping to what it knows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random
from typing import Any

from rulelang.runtime import redeal as redeals
from rulelang.runtime.actions import Action
from rulelang.runtime.hidden.arrangements import Arrangements
from rulelang.runtime.hidden.knowledge import Knower, Knowledge, knowledge_of, seats_of
from rulelang.runtime.hidden.routes import Routes
from rulelang.runtime.layout import ASK, Layout, Slots
from rulelang.runtime.machine import Machine
from rulelang.runtime.redeal import Redeal, Secret, Unseen, cards_paused, paused_values
from rulelang.runtime.trace import Step, Trace
from rulelang.runtime.types import Kind, Type, holds_cards
from rulelang.runtime.values import MEMBERS, gather, merge

#: Deals to try for one in which the player to decide has an action.
_ATTEMPTS = 200
#: With more cards than this, another past costs too much to be worth it just to even out the odds.
_FEW_CARDS = 20
#: A re-deal, the slots after it, and the actions of the player to decide, if there is one.
_Deal = tuple[Redeal, Slots, tuple[Action, ...] | None]
#: Gives the card for each of `Unseen.cards`.
_Dealer = Callable[[Callable[[], float]], Sequence[int]]


def resample(machine: Machine, before: Slots, trace: Trace, seat: int, seed: int) -> _Deal | None:
    """A re-deal, or None if it takes another past to be sure of one that fits."""
    if not will_do(trace, seat):
        return None
    random, player = Random(seed).random, before[ASK][1]
    for _ in range(_ATTEMPTS):
        if (dealt := deal(machine, before, trace, seat, seed, random)) is None:
            continue
        actions = None if player is None else machine.legal(dealt[1])
        if player is None or (
            actions == trace.step.legal(trace.machine) if player == seat else actions
        ):
            return *dealt, actions
    return None


def deal(
    machine: Machine, before: Slots, trace: Trace, seat: int, seed: int, random: Callable[[], float]
) -> tuple[Redeal, Slots] | None:
    """A re-deal that keeps to where the seat knows cards to be, and the slots after it."""
    unseen, dealer = prepared(trace, seat)
    redeal = Redeal(unseen, seed, dealer(random))
    slots = redeal.apply(machine, before)
    return (redeal, slots) if choose_secrets(machine, slots, redeal, random) else None


def will_do(trace: Trace, seat: int) -> bool:
    """Whether a re-deal is as good as another past."""
    cache, key, layout = trace.step.cache, ("will do", seat), trace.machine.layout
    if key not in cache:
        cache[key] = are_all_possible(trace, 1 << seat)
        if cache[key] and not is_large(layout):
            doubts = knowledge_of(trace.machine, trace.step, 1 << seat).doubts
            # No past goes back beyond a re-deal, and another seat may need one that does.
            is_safe = are_all_possible(trace, layout.everyone)
            cache[key] = is_safe and not doubts.is_mingled and not doubts.is_uneven
    return cache[key]  # type: ignore[no-any-return]


def is_large(layout: Layout) -> bool:
    return len(layout.names) > _FEW_CARDS


def are_all_possible(trace: Trace, watchers: int) -> bool:
    """Whether real play could have reached every re-deal that keeps to what these seats know."""
    machine, slots = trace.machine, trace.step.slots
    knowledge = knowledge_of(machine, trace.step, watchers)
    doubts = knowledge.doubts
    held = cards_paused(machine, slots)
    return not (
        doubts.looks
        or doubts.is_lasting
        or doubts.is_sealed_in_parts
        or doubts.is_secret_held
        or knowledge.set_unseen
        or (doubts.is_mingled and doubts.has_ruled_out)
        or (held and held & knowledge.unknown(slots))
    )


def choose_secrets(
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
    unseen, _ = prepared(trace, redeals.read_seat(written, machine.layout.players))
    return redeals.read(written, unseen, machine, slots)


def prepared(trace: Trace, seat: int) -> tuple[Unseen, _Dealer]:
    machine, step, key = trace.machine, trace.step, ("resample", seat)
    if key not in step.cache:
        knowledge = knowledge_of(machine, step, 1 << seat)
        unseen, _ = room(machine, step, seat)
        if knowledge.doubts.is_mingled:
            step.cache[key] = unseen, Routes(step, seat, unseen.cards).sample
        else:
            ways = arrangements(machine, step, seat)
            step.cache[key] = unseen, ways.sample_by_place if knowledge.is_narrowed else ways.sample
    return step.cache[key]  # type: ignore[no-any-return]


def unchanged(trace: Trace, seat: int) -> Redeal:
    """The re-deal that leaves all as it is."""
    unseen, _ = room(trace.machine, trace.step, seat)
    redeal = Redeal(unseen, 0, unseen.cards)
    redeal.choices = [trace.step.slots[secret.address] for secret in unseen.secrets]
    return redeal


def room(machine: Machine, step: Step, seat: Knower) -> tuple[Unseen, list[int]]:
    """What a seat cannot see after a step, and the cards that may be in the place of each."""
    if (key := ("room", seat)) not in step.cache:
        knowledge = knowledge_of(machine, step, seats_of(seat))
        unseen = _unseen(machine, step.slots, seat, knowledge)
        step.cache[key] = unseen, _allowed(machine, step.slots, unseen, knowledge)
    return step.cache[key]  # type: ignore[no-any-return]


def arrangements(machine: Machine, step: Step, seat: Knower) -> Arrangements:
    unseen, allowed = room(machine, step, seat)
    return Arrangements(unseen.cards, allowed)


def blind_dealer(
    machine: Machine, step: Step, seat: Knower
) -> Callable[[Callable[[], float]], list[int]]:
    """Gives a face to every card: its own if it is in sight, and else any that may lie there."""
    if (key := ("blind dealer", seat)) in step.cache:
        return step.cache[key]  # type: ignore[no-any-return]
    (unseen, allowed), faces = room(machine, step, seat), machine.layout.faces
    if not is_large(machine.layout):
        # To follow one of several copies would favour the deals that have another beside it.
        copies = copies_of(machine.layout)
        allowed = [merge([copies[faces[card]] for card in MEMBERS[cards]]) for cards in allowed]
    ways = Arrangements(unseen.cards, allowed)
    is_narrowed = knowledge_of(machine, step, seats_of(seat)).is_narrowed
    sample = ways.sample_by_place if is_narrowed else ways.sample

    def deal_faces(random: Callable[[], float]) -> list[int]:
        dealt = faces.copy()
        for old, new in zip(unseen.cards, sample(random), strict=True):
            dealt[old] = faces[new]
        return dealt

    step.cache[key] = deal_faces
    return deal_faces


def copies_of(layout: Layout) -> dict[int, int]:
    """By its face, all the copies of each card."""
    copies = dict.fromkeys(layout.faces, 0)
    for card, face in enumerate(layout.faces):
        copies[face] |= 1 << card
    return copies


def _unseen(machine: Machine, slots: Slots, seat: Knower, knowledge: Knowledge) -> Unseen:
    layout, zones = machine.layout, machine.zones
    hidden = [zone for zone in knowledge.hidden_zones if slots[zone]]
    cards = [card for zone in hidden for card in zones.placed_then_bag(slots, zone)]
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
    held = cards_paused(machine, slots) & merge([slots[zone] for zone in hidden])
    is_paused_on = bool(held) or slots[ASK][1] is None
    own = seat if isinstance(seat, int) else -1
    return Unseen(
        layout, own, counts, (*cards,), (*references,), (*marks,), (*secrets,), is_paused_on
    )


def _allowed(machine: Machine, slots: Slots, unseen: Unseen, knowledge: Knowledge) -> list[int]:
    """For each of the unseen cards, those that could be in its place."""
    spots: list[int] = []
    for zone, count in unseen.zones:
        positions = knowledge.positions[zone]
        spots += (*positions, *[zone] * (count - len(positions)))
    cards = gather(unseen.cards)
    allowed = {
        c: knowledge.may_hold[spot] & cards for c, spot in zip(unseen.cards, spots, strict=True)
    }
    held = [(slots[address], type_) for address, type_ in unseen.references]
    held += paused_values(machine, slots[ASK]) if unseen.is_paused_on else ()
    for card, type_name in _typed_cards(held):
        if card in allowed:
            allowed[card] &= machine.layout.card_types.get(type_name, -1)
    return list(allowed.values())


def _typed_cards(values: Iterable[tuple[Any, Type]]) -> Iterator[tuple[int, str]]:
    """Each single card that the values hold, with the type that the rules take it to be."""
    for value, type_ in values:
        if value is None or not holds_cards(type_):
            continue
        if type_.kind == Kind.CARD:
            yield value, type_.name
        elif type_.kind == Kind.LIST:
            yield from _typed_cards((item, type_.item) for item in value)
