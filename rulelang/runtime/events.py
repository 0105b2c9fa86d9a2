"""What happened, told to one seat with nothing that it may not see."""

from __future__ import annotations

from itertools import groupby
from typing import Any, NamedTuple

from rulelang.runtime.journal import Entry, Moved, Picked, Revealed, Shuffled
from rulelang.runtime.layout import ASK, Layout
from rulelang.runtime.naming import UNSEEN, in_words, quoted, seat_name, seen_by
from rulelang.runtime.trace import Step, Trace

_NAMED_CARDS = 12


class Event(NamedTuple):
    """Something that happened.

    `kind` is action, move, reveal, shuffle, chance, set, say, turn, out or end. `player` is the
    seat that took an action. `cards` names the cards moved or revealed, "?" for one not seen.
    """

    kind: str
    text: str
    player: int | None = None
    cards: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.text


def since_last_decision(trace: Trace, seat: int) -> tuple[Event, ...]:
    steps = [trace.step]
    while steps[-1].seat != seat and steps[-1].earlier is not None:
        steps.append(steps[-1].earlier)
    layout = trace.machine.layout
    return tuple(event for step in reversed(steps) for event in of_step(layout, step, seat))


def information_state(trace: Trace, seat: int) -> str:
    layout = trace.machine.layout
    key = ("seen", seat)
    lines, steps = trace.step.since(key)
    for step in steps:
        events = of_step(layout, step, seat)
        told = [f"{e.text} {e.cards}" if len(e.cards) > _NAMED_CARDS else e.text for e in events]
        # A chain, so that the steps of a long game share what came before them.
        lines = step.cache[key] = (lines, "\n".join(told)) if told else lines or (None, "")
    parts = []
    while lines is not None:
        parts.append(lines[1])
        lines = lines[0]
    ask = trace.slots[ASK]
    decision = trace.machine.decisions.get(ask[0])
    now = [f"{seat_name(ask[1])} decides: {decision.name}"] if decision else []
    return "\n".join([f"seen by {seat_name(seat)}", *filter(None, reversed(parts)), *now])


def of_step(layout: Layout, step: Step, seat: int | None) -> list[Event]:
    """The events of one step. With no seat, nothing is hidden."""
    events = [] if step.seat is None else [_action(step, seat)]
    entries = (entry for entry in step.entries if not isinstance(entry, Picked))
    for _, run in groupby(entries, _batch):
        batch: list[Any] = list(run)
        entry = batch[0]
        if isinstance(entry, Moved):
            cards = _names(layout, batch, entry.origin.audience | entry.to.audience, seat)
            text = f"{_listed(cards)} from {entry.origin.name} to {entry.to.name}"
            events.append(Event("move", text, cards=cards))
        elif isinstance(entry, Revealed):
            cards = _names(layout, batch, entry.audience | entry.place.audience, seat)
            text = f"{_listed(cards)} shown from {entry.place.name}"
            events.append(Event("reveal", text, cards=cards))
        elif isinstance(entry, Shuffled):
            events.append(Event("shuffle", f"{entry.name} is shuffled"))
        else:
            text = "".join(in_words(seen_by(part, seat)) for part in entry.parts)
            events.append(Event(entry.kind, text))
    return events


def _batch(entry: Entry) -> Any:
    """Neighbouring entries with equal batches are told as one event."""
    if isinstance(entry, Moved):
        return "move", entry.origin.address, entry.to.address
    if isinstance(entry, Revealed):
        return "reveal", entry.place.address, entry.audience
    return id(entry)


def _names(layout: Layout, batch: list[Any], audience: int, seat: int | None) -> tuple[str, ...]:
    if seat is None or audience >> seat & 1:
        return tuple(layout.names[entry.card] for entry in batch)
    return (UNSEEN,) * len(batch)


def _listed(cards: tuple[str, ...]) -> str:
    if len(cards) > _NAMED_CARDS or cards[0] is UNSEEN:
        return "a card" if len(cards) == 1 else f"{len(cards)} cards"
    return ", ".join(map(quoted, cards))


def _action(step: Step, seat: int | None) -> Event:
    action, actor = step.action, step.seat
    assert action is not None and actor is not None
    text = str(action)
    if seat is not None and seat != actor:
        if action._kind.is_secret:
            return Event("action", f"{seat_name(actor)} makes a secret choice", actor)
        pairs = zip(action._kind.parameters, action._values, step.arguments, strict=True)
        cards = [(v, seen, p.is_silent) for p, v, seen in pairs if p.type.kind == "card"]
        hidden = [c for c in cards if c[0] is not None and not c[1].audience >> seat & 1]
        if hidden:
            # The number that tells like actions apart would count hidden cards.
            text = text.rpartition(" (")[0] if text.endswith(")") else text
        for card, seen, is_silent in hidden:
            if not is_silent and not _comes_to_light(step, card, seat):
                text = text.replace(quoted(seen.name), UNSEEN, 1)
    return Event("action", f"{seat_name(actor)}: {text}", actor)


def _comes_to_light(step: Step, card: int, seat: int) -> bool:
    for entry in step.entries:
        if isinstance(entry, Moved | Revealed) and entry.card == card:
            audience = entry.to.audience if isinstance(entry, Moved) else entry.audience
            if audience >> seat & 1:
                return True
    return False
