"""All that a seat has seen since the game began, as its information state."""

from __future__ import annotations

from hashlib import blake2b
from typing import Any

import attrs
from pyrsistent import PVector, pvector

from rulelang.runtime import layout as at
from rulelang.runtime.actions import kind_of
from rulelang.runtime.events import REDEALT, tell
from rulelang.runtime.hidden.knowledge import seats_of
from rulelang.runtime.journal import EventKind, Moved, Revealed, Told
from rulelang.runtime.layout import Layout
from rulelang.runtime.machine import OVER, Machine
from rulelang.runtime.naming import in_words, is_seen, seat_name
from rulelang.runtime.trace import Step, Trace
from rulelang.runtime.view import view_of
from rulelang.runtime.viewer import Viewer
from rulelang.runtime.watchers import Public, Watcher, is_among

_LISTED_ACTIONS = 4


@attrs.frozen
class _Memory:
    #: A text for each step. The steps of a long game share those that came before them.
    texts: PVector[str]
    #: A variable was set to, or for, a hidden card: the view may show later what no event says.
    has_unseen_values: bool


def information_state(trace: Trace, seat: int) -> str:
    key = ("seen", seat)
    memory, steps = trace.step.since(key)
    memory = memory or _Memory(pvector(), False)
    for step in steps:
        memory = step.cache[key] = _after(trace.machine, step, seat, memory)
    return "\n".join([f"seen by {seat_name(seat)}", *filter(None, memory.texts)])


def _after(machine: Machine, step: Step, seat: int, memory: _Memory) -> _Memory:
    if undoes_the_past(machine.layout, step, seat):
        viewer = Viewer(machine, step.slots, seat)
        lines = [REDEALT.text, view_of(viewer).to_json(ids=False), *_status(viewer, step)]
        return _Memory(pvector(["\n".join(lines)]), True)
    if step.redeal is not None:
        return memory
    text, has_unseen_values = observed(machine, step, seat, memory.has_unseen_values)
    return _Memory(memory.texts.append(text), has_unseen_values)


def observed(
    machine: Machine, step: Step, seat: int | Public, has_unseen_values: bool
) -> tuple[str, bool]:
    """What a step adds to an information state, and the memory's `has_unseen_values` after it."""
    viewer = Viewer(machine, step.slots, seat)
    has_unseen_values = has_unseen_values or any(
        isinstance(entry, Told)
        and entry.kind == EventKind.SET
        and is_among(seat, entry.audience)
        and not is_seen([*entry.parts], seats_of(seat))
        for entry in step.entries
    )
    told = tell(machine.layout, step, seat)
    lines = [f"{event} [{details}]" if details else event.text for event, details in told]
    lines += _status(viewer, step)
    if has_unseen_values and step.slots[at.ASK][1] is not None:
        lines.append(f"view {_digest(view_of(viewer).to_json(ids=False))}")
    return "\n".join(lines), has_unseen_values


def _status(viewer: Viewer, step: Step) -> list[str]:
    """What a seat knows at a pause, beyond what the events have said."""
    slots, seat = step.slots, step.slots[at.ASK][1]
    if slots[at.ASK] is OVER:
        return [f"scores {in_words(list(slots[at.SCORES]))}"]
    decision: Any = viewer.decision()
    if decision is None:
        return []
    facts = [f"{name} {in_words(value)}" for name, value in decision["context"].items()]
    phase = None if slots[at.PHASE] is None else viewer.layout.phases[slots[at.PHASE]]
    facts += [f"phase {phase}"] if phase not in (None, decision["name"]) else []
    facts += [] if slots[at.NEXT] is None else [f"next {seat_name(slots[at.NEXT])}"]
    if seat == viewer.seat:
        # A guard may look at hidden cards, and then the list of actions tells of them.
        legal = step.legal(viewer.machine)
        listed = " | ".join(legal)
        is_short = len(legal) <= _LISTED_ACTIONS
        facts.append(listed if is_short else f"{len(legal)} actions {_digest(listed)}")
    details = f" [{', '.join(facts)}]" if facts else ""
    return [f"{seat_name(seat)} decides: {decision['name']}{details}"]


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=8).hexdigest()


def undoes_the_past(layout: Layout, step: Step, seat: Watcher) -> bool:
    """After a re-deal for another seat, what this one saw in private did not happen."""
    is_another = step.redeal is not None and isinstance(seat, int) and step.redeal.seat != seat
    return is_another and _has_secrets(layout, step)


def _has_secrets(layout: Layout, last: Step) -> bool:
    """Whether some seats have, so far, seen what others have not."""
    found, steps = last.since("has secrets")
    public = (0, layout.everyone, at.EVERYONE)
    for step in steps:
        if found:
            break
        audiences = [e.to.audience for e in step.entries if isinstance(e, Moved)]
        audiences += [e.audience for e in step.entries if isinstance(e, Revealed | Told)]
        audiences += [e.onlookers for e in step.entries if isinstance(e, Moved)]
        is_secret = step.action is not None and kind_of(step.action).is_secret
        found = is_secret or any(audience not in public for audience in audiences)
    last.cache["has secrets"] = found = bool(found)
    return found
