"""Questions about a state that the public API does not answer. Those on hot paths check nothing.

A card is its index in `Layout.names`. A place is a number that stands for a zone or a group.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any

from rulelang.errors import Span
from rulelang.runtime import naming
from rulelang.runtime.actions import Action, DecisionKind
from rulelang.runtime.chance import plain_generator
from rulelang.runtime.history import unwind
from rulelang.runtime.journal import Moved, Picked, Revealed, Told
from rulelang.runtime.layout import ACTIVE, ASK, RANDOM, WHERE, Holding, Layout, Slots
from rulelang.runtime.machine import fresh_copy, run
from rulelang.runtime.state import State
from rulelang.runtime.trace import Step
from rulelang.runtime.types import Kind
from rulelang.runtime.viewer import Viewer

_NUMBERS = (Kind.INT, Kind.BOOL)
_PUBLIC = (*_NUMBERS, Kind.PLAYER, Kind.ROW, Kind.WORD)

layout_of: Callable[[State], Layout] = attrgetter("_machine.layout")
#: The legal action that a text means. Raises IllegalAction.
find_action: Callable[[State, object], Action] = State._find
#: Stands for the line of the rules that is asking, within one build.
question_of: Callable[[State], Hashable] = attrgetter("_question")
#: Whether an action has begun, and is waiting for this decision.
is_mid_action: Callable[[State], bool] = attrgetter("_is_mid_action")
#: The module with twins in C of some inner loops, for this state; None if Python runs it.
native_module: Callable[[State], Any] = attrgetter("_module")


def active_seat(state: State) -> int:
    """Whose turn it is, whoever must decide."""
    return state._slot(ACTIVE)  # type: ignore[no-any-return]


def decision_of(state: State) -> DecisionKind | None:
    """What a player must decide now, if one must."""
    return state._machine.decisions.get(state._question)


def asks_again(before: State, after: State) -> bool:
    """Whether the same player is back at the same question, in the same turn."""
    if before._question is not after._question or before.turns != after.turns:
        return False
    return bool(before._slot(ASK) == after._slot(ASK))


def has_used_seed(before: State, after: State) -> bool:
    """Whether seeded chance has drawn or rolled anything between two states."""
    return bool(plain_generator(before._slot(RANDOM)) != plain_generator(after._slot(RANDOM)))


def mark_actions(state: State, spots: Mapping[str, tuple[int, int]], layer: int, mask: Any) -> None:
    """Put a 1 in a buffer of bytes for each legal action, whose spot is a layer and a number.

    One in this layer marks its number, one in a later layer the last byte, and any other nothing.
    """
    state._mark_actions(spots, layer, mask)


def chance_tickets(state: State) -> Sequence[Action]:
    """The outcomes of a chance step, each as many times as makes them equally likely."""
    ask = state._slots[ASK]
    return ask[0](state._slots, ask, True)  # type: ignore[no-any-return]


def seat_measure(state: State, name: str, seat: int) -> int | None:
    """A measure of one player, or None if the rules have none of this name."""
    function, takes_seat = state._machine.measures.get(name, (None, False))
    return state._measured(function, seat) if function and takes_seat else None


def has_seat_measure(state: State, name: str) -> bool:
    return state._machine.measures.get(name, (None, False))[1]


def check_then(state: State, line: Span) -> None:
    """Raise BrokenClaim unless a `then` of the state's scenario holds."""
    state._machine.call(state._machine.probes[line], state._slots)


def places_of(state: State) -> Sequence[int]:
    """The place of each card."""
    return state._slots[WHERE]  # type: ignore[no-any-return]


def places_at_failure(state: State, action: Action) -> Sequence[int]:
    """The place of each card at the moment when an action, which is known to fail, does so."""
    slots = fresh_copy(state._slots)
    with contextlib.suppress(Exception):
        run(slots, action)
    return slots[WHERE]  # type: ignore[no-any-return]


def audience_of(state: State, card: int) -> int:
    """The seats that see a card where it lies, as a bit mask."""
    return state._machine.layout.card_audience(state._slots, card)


def owner_of(state: State, place: int) -> int | None:
    return state._machine.layout.owner(state._slots, place)


def place_name(state: State, place: int) -> str:
    return naming.place_name(state._machine.layout, state._slots, place)


def quantities(state: State) -> Iterator[tuple[str, str, int | None]]:
    """What each number "is", how many cards each place "holds", how many groups each list "has"."""
    layout, slots = state._machine.layout, state._slots
    for holding in layout.variables:
        if holding.type.kind in _NUMBERS:
            for value in dict.fromkeys(slots[holding.address : holding.address + holding.copies]):
                yield holding.name, "is", value
    for holding in layout.zones:
        for zone in holding.addresses:
            yield holding.name, "holds", slots[zone].bit_count()
    for holding in layout.group_lists:
        for home in holding.addresses:
            yield holding.name, "has", len(slots[home])
            for group in slots[home]:
                yield holding.name, "holds", slots[group].bit_count()


def _is_in_key(variable: Holding) -> bool:
    """A variable that holds a card could give away which it is. Of lists, only secrets count."""
    type_ = variable.type
    while variable.is_secret and type_.kind is Kind.LIST:
        type_ = type_.item
    return type_.kind in _PUBLIC and not variable.is_per_card


def view_keys(layout: Layout) -> Callable[[State], Hashable]:
    """A quick key for what the player to decide sees: the actions, cards, groups and variables."""
    plain = filter(_is_in_key, layout.variables)
    places = [*layout.zone_addresses, *(at for variable in plain for at in variable.addresses)]
    seats = range(layout.players)
    seen = [[at for at in places if layout.audience(at) >> seat & 1] for seat in seats]

    def key(state: State) -> Hashable:
        slots = state._slots
        seat = slots[ASK][1]
        return seat, state.actions, *[slots[at] for at in seen[seat]], *slots[layout.groups_from :]

    # Groups of all types share their blocks, so an offset that is secret in one is left out of all.
    secret = {v.address for v in layout.all_group_variables if v.is_secret}

    def careful_key(state: State) -> Hashable:
        slots: Slots = state._slots
        seat, size = slots[ASK][1], layout.group_size
        tops = [layout.top_card(slots, z) for z, seats in layout.tops.items() if seats >> seat & 1]
        groups = [v for i, v in enumerate(slots[layout.groups_from :]) if i % size not in secret]
        return seat, state.actions, *[slots[at] for at in seen[seat]], *tops, *groups

    return careful_key if secret or layout.tops else key


def full_view(state: State) -> dict[str, Any]:
    """The data of a view with every card, and every variable that any seat sees."""
    return Viewer(state._machine, state._slots, None).everything()


def scenario_of(state: State) -> str:
    """The scenario from which play began, or "" if it began with the setup."""
    return unwind(state._history)[0][1]


def last_action(state: State) -> Action:
    """The action that `apply` took to make this state."""
    return state._history[1]  # type: ignore[no-any-return]


def states_until(last: State) -> Iterator[State]:
    """Every state of a game, from the first to this one."""
    start, steps = unwind(last._history)
    yield (state := last._at(start))
    for step in steps:
        yield (state := state._after(step if isinstance(step, str) else step.written()))


def with_another_past(state: State, seat: int, seed: int) -> State:
    """`State.resample`, but always by a history that leads to the new state."""
    return state._retold(state._seat(seat), seed)


def keep_events(state: State) -> None:
    """Work out the events so far, so that the states which follow need not start afresh."""
    state._traced()


def explicit_steps(state: State) -> tuple[str, ...]:
    """A game's actions, with every card drawn and die rolled as a step between them."""
    if state._machine.mode.explicit:
        return tuple(map(str, state.history))
    texts = []
    for step in state._traced().step.since(None)[1]:
        texts += [] if step.action is None else [str(step.action)]
        texts += [entry.text for entry in step.entries if isinstance(entry, Picked)]
    return tuple(texts)


def values_told(state: State, seat: int) -> Iterator[tuple[str, list[Any]]]:
    """What a seat was told in words since it last decided: each text, and the values in it."""
    step: Step | None = state._traced().step
    while step:
        for entry in step.entries:
            if isinstance(entry, Told) and entry.audience >> seat & 1:
                values = [naming.seen_by(part, seat) for part in entry.parts]
                yield "".join(map(naming.in_words, values)), values
        step = None if step.seat == seat else step.earlier


def has_shown_a_card(state: State, seat: int) -> bool:
    """Whether the last step let a seat see a card that was hidden from it."""
    return any(
        (entry.audience & ~entry.origin.audience) >> seat & 1
        for entry in state._traced().step.entries
        if isinstance(entry, Moved | Revealed)
    )
