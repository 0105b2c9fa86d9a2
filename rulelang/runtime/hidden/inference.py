"""What an action shows about its player's hidden cards: who does not follow suit has none."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from rulelang.errors import PlayError
from rulelang.runtime.actions import cards_named, kind_of
from rulelang.runtime.events import comes_to_light
from rulelang.runtime.layout import WHERE, Slots
from rulelang.runtime.machine import Machine
from rulelang.runtime.trace import Step
from rulelang.runtime.values import MEMBERS, gather


def ruled_out(
    machine: Machine, step: Step, watchers: int, may_hold: Mapping[int, int]
) -> Iterator[tuple[int, int]]:
    """Each of the player's hidden zones, with the cards that would have forbidden the action.

    The guards are tried on a zone that holds only the cards played, and then with one card more.
    """
    action, actor, layout = step.action, step.seat, machine.layout
    if action is None or actor is None or step.earlier is None or kind_of(action).is_secret:
        return
    before, faces = step.earlier.slots, layout.faces
    played = [card for card in cards_named(action) if before[WHERE][card] in may_hold]
    if not all(comes_to_light(step, card, watchers) for card in played):
        return
    for zone in [z for z in may_hold if z > 0 and layout.audience(z) == 1 << actor]:
        shown = gather(played) & before[zone]
        shown_faces = {faces[card] for card in MEMBERS[shown]}
        doubtful = [card for card in MEMBERS[may_hold[zone]] if faces[card] not in shown_faces]
        if before[zone] == shown or _allows(
            machine, before, action, zone, shown | gather(doubtful)
        ):
            continue
        if not _allows(machine, before, action, zone, shown):
            continue
        forbidding = {
            face
            for face in {faces[card] for card in doubtful}
            if _allows(machine, before, action, zone, shown | 1 << face) is False
        }
        # A guard that one card fails may be met by two, and then nothing follows.
        if forbidding.isdisjoint(faces[card] for card in MEMBERS[before[zone]]):
            yield zone, gather(card for card in doubtful if faces[card] in forbidding)


def _allows(machine: Machine, before: Slots, action: str, zone: int, cards: int) -> bool | None:
    """Whether the action is legal with these cards in the zone; None if a rule then fails."""
    slots, zones = before.copy(), machine.zones
    slots[WHERE] = slots[WHERE][:]
    # The cards stay in their own zones too: emptying those would show where they are.
    slots[zone] = cards
    for card in MEMBERS[cards]:
        slots[WHERE][card] = zone
    if zone >= zones.listed_from:
        slots[zone + zones.order_at] = MEMBERS[cards] if zone in zones.ordered else ()
        slots[zone + zones.bottom_at] = ()
    try:
        return action in machine.legal(slots)
    except PlayError:
        return None
