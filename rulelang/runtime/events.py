"""One step of a game, told to one seat with nothing that it may not see."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Any, cast

import attrs

from rulelang.runtime.actions import kind_of, typed_values
from rulelang.runtime.event import Event
from rulelang.runtime.journal import (
    Entry,
    EventKind,
    Moved,
    Picked,
    Place,
    Revealed,
    Shuffled,
    Told,
)
from rulelang.runtime.layout import WHERE, Layout, Slots
from rulelang.runtime.looks import Looked
from rulelang.runtime.naming import (
    UNSEEN,
    Names,
    argument_label,
    in_words,
    place_name,
    seat_name,
    seen_by,
    shown,
)
from rulelang.runtime.trace import Step
from rulelang.runtime.types import Kind
from rulelang.runtime.watchers import Public, Watcher, is_among
from rulelang.runtime.zones import NEXT
from rulelang.words import quoted

if TYPE_CHECKING:
    from rulelang.runtime.shapes import EventType

_NAMED_CARDS = 12
_ENDS = {"": "", "top": "the top of ", "bottom": "the bottom of "}


REDEALT = Event("shuffle", "the hidden cards are dealt afresh")


def tell(
    layout: Layout, step: Step, seat: Watcher, names: Names = None
) -> Iterator[tuple[Event, str]]:
    """Each event, with the details that its text leaves out. With no seat, no card is hidden.

    `names` are those with which the game was started, if the texts are to have them.
    """
    if step.redeal is not None and step.redeal.seat != seat:
        yield REDEALT, ""
    if step.seat is not None:
        yield _action(layout, step, seat, names)
    for batch in batches(layout, step, seat):
        entry = batch[0]
        if isinstance(entry, Shuffled):
            name = entry.spoken if names else entry.place["name"]
            yield Event("shuffle", f"{name} is shuffled"), ""
        elif isinstance(entry, Told):
            parts = entry.spoken if names and entry.spoken else entry.parts
            text = "".join(in_words(seen_by(part, seat)) for part in parts)
            yield Event(cast("EventType", entry.kind.value), text), ""
        elif isinstance(entry, Revealed) and entry.is_top:
            name = layout.names[entry.card]
            text = f"{quoted(name)} is on top of {_words(entry.origin, names)}"
            yield Event("reveal", text, cards=(name,)), ""
        else:
            yield _about_cards(layout, batch, seat, names)


def batches(layout: Layout, step: Step, seat: Watcher) -> Iterator[list[Any]]:
    """The entries behind each event that follows a step's action."""
    entries = [entry for entry in step.entries if _is_told(entry, seat)]
    if layout.tops:
        entries = [_for_onlooker(e, seat) if isinstance(e, Moved) else e for e in entries]
    if seat is not None:
        entries = [e for run in _runs(entries) for e in _in_blind_order(layout, run, seat)]
    return (list(run) for _, run in groupby(entries, _batch))


def _is_told(entry: Entry, seat: Watcher) -> bool:
    """Whether there is anything to tell: a move shows a draw, and a loose card may stay put."""
    if isinstance(entry, Moved):
        return entry.end != NEXT and (entry.origin != entry.to or entry.to.position is not None)
    if isinstance(entry, Told) and entry.kind is EventKind.CHANCE and seat is None:
        return True
    if isinstance(entry, Told) or (isinstance(entry, Revealed) and entry.is_top):
        return is_among(seat, entry.audience)
    return not isinstance(entry, Picked | Looked)


def _for_onlooker(move: Moved, seat: Watcher) -> Moved:
    """A top card is told apart from those that move with it only to a seat that sees no more."""
    sees_more = is_among(seat, move.origin.audience) or is_among(seat, move.to.audience)
    is_news = is_among(seat, move.onlookers) and not sees_more
    return move if is_news and seat is not None else attrs.evolve(move, onlookers=0)


def _words(place: Place, names: Names) -> str:
    return place.spoken if names and place.spoken else place.name


def _about_cards(
    layout: Layout, batch: list[Any], seat: Watcher, names: Names
) -> tuple[Event, str]:
    entry = batch[0]
    is_seen = sees_card(entry, seat)
    cards = tuple(layout.names[each.card] if is_seen else UNSEEN for each in batch)
    what = listed = ", ".join(map(quoted, cards))
    if len(cards) > _NAMED_CARDS or not is_seen:
        what = "a card" if len(cards) == 1 else f"{len(cards)} cards"
    details = [listed] if is_seen and what != listed else []
    if layout.shows_positions(entry.origin.address):
        positions = [each.origin.position for each in batch]
        details += [f"at {in_words(positions)}"] if any(p is not None for p in positions) else []
    if isinstance(entry, Moved):
        way = f"from {_words(entry.origin, names)} to {_ENDS[entry.end]}{_words(entry.to, names)}"
        event = Event("move", f"{what} {way}", cards=cards)
    else:
        is_private = entry.audience.bit_count() < layout.players
        whom = f" to {seat_name(entry.audience.bit_length() - 1, names)}" if is_private else ""
        text = f"{what} shown from {_words(entry.origin, names)}{whom}"
        event = Event("reveal", text, cards=cards)
    return event, " ".join(details)


def sees_card(entry: Moved | Revealed, seat: Watcher) -> bool:
    """The spectator does not see a card pass between two hands, even if each seat does."""
    if isinstance(seat, Public):
        sights = (
            [entry.to.audience, entry.onlookers] if isinstance(entry, Moved) else [entry.audience]
        )
        return any(is_among(seat, audience) for audience in (entry.origin.audience, *sights))
    return seat is None or bool(_audience(entry) >> seat & 1)


def _audience(entry: Moved | Revealed) -> int:
    return entry.origin.audience | entry.audience


def _batch(entry: Entry) -> Any:
    """Neighbouring entries with equal batches are told as one event."""
    if isinstance(entry, Moved):
        return "move", entry.origin.address, entry.to.address, entry.end, entry.onlookers
    if isinstance(entry, Revealed):
        return "top" if entry.is_top else "reveal", entry.origin.address, entry.audience
    return id(entry)


def _runs(entries: list[Any]) -> Iterator[list[Any]]:
    """Split entries so that no move in a run takes from a place that another one fills.

    Moves to one place stay together: they may be of one set, and a split would show its order.
    """
    run: list[Any] = []
    origins: set[int] = set()
    destinations: set[int] = set()
    for _, alike in groupby(entries, lambda e: e.to.address if isinstance(e, Moved) else type(e)):
        stretch = list(alike)
        moves = [e for e in stretch if isinstance(e, Moved) and e.origin.address != e.to.address]
        depends = any(e.origin.address in destinations or e.to.address in origins for e in moves)
        if run and (depends or type(stretch[0]) is not type(run[0])):
            yield run
            run, origins, destinations = [], set(), set()
        run += stretch
        origins.update(move.origin.address for move in moves)
        destinations.update(move.to.address for move in moves)
    if run:
        yield run


def _in_blind_order(layout: Layout, run: list[Any], seat: Watcher) -> list[Any]:
    """A set of cards moves in the deck's order, which would rank hidden cards and number copies."""
    if len(run) == 1 or not isinstance(run[0], Moved | Revealed):
        return run
    run = list(_from_first_positions(layout, run))
    seen = (entry for entry in run if sees_card(entry, seat))
    copies = [list(alike) for _, alike in groupby(seen, lambda entry: layout.faces[entry.card])]
    unseen = (entry for entry in run if not sees_card(entry, seat))

    def key(entry: Moved | Revealed) -> tuple[Any, int]:
        position = entry.origin.position
        is_told = layout.shows_positions(entry.origin.address)
        return _batch(entry), position if position is not None and is_told else -1

    return [entry for entries in (*copies, unseen) for entry in sorted(entries, key=key)]


def _from_first_positions(layout: Layout, run: list[Any]) -> Iterator[Any]:
    """Give each move the position that its card had before the run, or -1 if it came in it."""
    firsts: dict[int, list[int]] = defaultdict(lambda: list(range(len(layout.names))))
    for entry in run:
        if isinstance(entry, Moved):
            origin = entry.origin
            if origin.position is not None and layout.shows_positions(origin.address):
                first = firsts[origin.address].pop(origin.position)
                entry = attrs.evolve(entry, origin=attrs.evolve(origin, position=first))
            if entry.to.position is not None and layout.shows_positions(entry.to.address):
                firsts[entry.to.address].insert(entry.to.position, -1)
        yield entry


def _action(layout: Layout, step: Step, seat: Watcher, names: Names) -> tuple[Event, str]:
    action, actor = step.action, step.seat
    assert action is not None and actor is not None
    who = seat_name(actor, names)
    if seat is None or seat == actor:
        text: str = action
        if names:
            plain, spoken = (_action_words(layout, step, None, each)[0] for each in (None, names))
            text = spoken + action.removeprefix(plain) if action.startswith(plain) else action
        return Event("action", f"{who}: {text}", actor), ""
    if kind_of(action).is_secret:
        return Event("action", f"{who} makes a secret choice", actor), ""
    text, places = _action_words(layout, step, seat, names)
    return Event("action", f"{who}: {text}", actor), places


def _action_words(layout: Layout, step: Step, seat: Watcher, names: Names) -> tuple[str, str]:
    """A step's action without the number that tells like actions apart, and where its cards lay.

    That number may count hidden cards, so for other seats the places stand for it.
    """
    assert step.action is not None and step.earlier is not None
    words, places, slots = [step.action.name], [], step.earlier.slots
    for parameter, value in typed_values(step.action):
        type_ = parameter.type
        word = argument_label(layout, slots, value, type_, names)
        if type_.kind == Kind.GROUP:
            places.append(place_name(layout, slots, value))
        elif type_.kind == Kind.CARD and seat is not None and value is not None:
            if is_among(seat, layout.card_audience(slots, value)):
                places.append(_whereabouts(layout, slots, value, seat))
            elif not is_named(layout, step, value, seat):
                word = UNSEEN
        words += [] if parameter.is_silent else [word]
    return " ".join(words), ", ".join(places)


def _whereabouts(layout: Layout, slots: Slots, card: int, seat: Watcher) -> str:
    """What tells a card in sight from its copies."""
    words = [place_name(layout, slots, slots[WHERE][card])]
    for variable in layout.variables_of(card):
        if variable.is_shown(card, seat):
            value = shown(layout, slots, slots[variable.address + card], variable.type)
            words.append(in_words(seen_by(value, seat)))
    return " ".join(words)


def is_named(layout: Layout, step: Step, card: int, seat: Watcher) -> bool:
    """Whether a watcher learns which card another seat's action is about."""
    assert step.earlier is not None
    is_in_sight = is_among(seat, layout.card_audience(step.earlier.slots, card))
    return is_in_sight or any(sees_card(entry, seat) for entry in _until_moved(step, card))


def comes_to_light(step: Step, card: int, watchers: int) -> bool:
    """Whether the seats in a bit mask see a card in this step, before it goes anywhere unseen."""
    return any(_audience(entry) & watchers == watchers for entry in _until_moved(step, card))


def _until_moved(step: Step, card: int) -> Iterator[Moved | Revealed]:
    for entry in step.entries:
        if isinstance(entry, Moved | Revealed) and entry.card == card:
            yield entry
            if isinstance(entry, Moved):
                return
