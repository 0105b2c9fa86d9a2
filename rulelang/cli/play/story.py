"""Tell events briefly: what a player at the table would remark on."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rich.text import Text

from rulelang.cli.play.ink import with_seats
from rulelang.rulebook.words import capitalised, spaced
from rulelang.runtime.events import Event
from rulelang.runtime.naming import UNSEEN, in_words, quoted

_MOVE = re.compile(r'(?P<cards>.*"|a card|\d+ cards) from (?P<origin>.+?)(?<!\'s) to (?P<to>.+)')
_NUMBER = re.compile(r"-?\d+")
_EFFECT = "    "


def in_full(events: Iterable[Event]) -> list[Text]:
    """Every event, as the engine words it."""
    return [with_seats(_EFFECT * (e.kind not in ("action", "turn")) + e.text) for e in events]


class Story:
    """`variables` has the values before the first event, so that changes can be given as such."""

    def __init__(self, variables: Mapping[str, Any]) -> None:
        self._values = {name: in_words(value) for name, value in variables.items()}

    def tell(self, events: Iterable[Event]) -> list[Text]:
        lines: list[Text] = []
        for head, *effects in _steps(events):
            lines += self._step(head, [effect for effect in effects if effect])
        return lines

    def _step(self, head: Event | None, effects: list[Event]) -> Iterator[Text]:
        effects = _with_moves_joined(effects)
        if head is not None and head.kind == "turn":
            yield with_seats(f"-- {head.text} --", "dim")
        elif head is not None:
            line = with_seats(head.text)
            if effects and (move := _parts_of(effects[0])) and _is_named_in(effects[0], head):
                line += with_seats(f" -> {move['to']}", "dim")
                effects = effects[1:]
            yield line
        rolls: list[str] = []
        changes: dict[str, str] = {}
        for event in effects:
            if event.kind == "set":
                name, _, value = event.text.rpartition(" = ")
                if "." in name:
                    changes[name] = value
            elif event.kind == "chance":
                yield from self._changes(changes)
                rolls.append(event.text)
            else:
                yield from _rolled(rolls)
                if event.kind != "move":
                    yield from self._changes(changes)
                yield _effect(event)
            if changes:
                yield from _rolled(rolls)
        yield from _rolled(rolls)
        yield from self._changes(changes)

    def _changes(self, changes: dict[str, str]) -> Iterator[Text]:
        """A line for each player, row or card whose variables have ended up different.

        The game's own variables are mostly counters, and the table shows them anyway.
        """
        by_holder: dict[str, list[str]] = {}
        for name, value in changes.items():
            holder, _, variable = name.rpartition(".")
            old = self._values.get(name)
            self._values[name] = value
            if old != value:
                by_holder.setdefault(holder, []).append(_change(spaced(variable), old, value))
        changes.clear()
        for holder, parts in by_holder.items():
            yield with_seats(f"{_EFFECT}{spaced(holder)}: {', '.join(parts)}", "dim")


def _change(name: str, old: str | None, new: str) -> str:
    if new in ("true", "false"):
        return name if new == "true" else f"no longer {name}"
    if old is not None and _NUMBER.fullmatch(old) and _NUMBER.fullmatch(new):
        return f"{name} {new} ({int(new) - int(old):+})"
    return f"{name} {spaced(new)}"


def _rolled(rolls: list[str]) -> Iterator[Text]:
    if rolls:
        later = (roll.removeprefix("chance gives ") for roll in rolls[1:])
        yield with_seats(_EFFECT + ", ".join([rolls[0], *later]))
    rolls.clear()


def _effect(event: Event) -> Text:
    if event.kind in ("end", "out"):
        return with_seats(capitalised(event.text) if event.kind == "end" else event.text, "bold")
    return with_seats(_EFFECT + event.text, "dim" if event.kind in ("move", "shuffle") else "")


def _steps(events: Iterable[Event]) -> list[list[Any]]:
    """Each action or new turn, with its effects. What comes before the first has no head."""
    steps: list[list[Any]] = [[None]]
    for event in events:
        if event.kind in ("action", "turn"):
            steps.append([])
        steps[-1].append(event)
    return steps


def _parts_of(event: Event) -> re.Match[str] | None:
    """A move's origin and destination, unless a zone with "to" in its name leaves them unclear."""
    match = _MOVE.fullmatch(event.text) if event.kind == "move" else None
    return None if match is None or re.search(r"(?<!'s) to ", match["to"]) else match


def _is_named_in(move: Event, action: Event) -> bool:
    return all(card != UNSEEN and quoted(card) in action.text for card in move.cards)


def _with_moves_joined(effects: list[Event]) -> list[Event]:
    """Tell a card that goes on at once, and cards dealt one by one, as a single move."""
    result: list[Event] = []
    #: Where in `result` each route was last told, since anything other than a move or a change.
    routes: dict[tuple[str, str], int] = {}
    for event in effects:
        move = _parts_of(event)
        if move is None:
            if event.kind == "set" and "." not in event.text.rpartition(" = ")[0]:
                continue
            if event.kind != "set":
                routes.clear()
            result.append(event)
            continue
        origin, to = move["origin"], move["to"]
        last = _parts_of(result[-1]) if result else None
        is_seen = UNSEEN not in event.cards
        if last and last["to"] == origin and result[-1].cards == event.cards and is_seen:
            routes.clear()
            result[-1] = _moved(event, event.cards, last["origin"], to)
        elif (index := routes.get((origin, to))) is not None:
            result[index] = _moved(event, result[index].cards + event.cards, origin, to)
        else:
            if any(origin == other for _, other in routes):
                routes.clear()
            routes[origin, to] = len(result)
            result.append(event)
    return result


def _moved(event: Event, cards: tuple[str, ...], origin: str, to: str) -> Event:
    is_listed = UNSEEN not in cards and len(cards) <= 12
    words = ", ".join(map(quoted, cards)) if is_listed else f"{len(cards)} cards"
    return event._replace(text=f"{words} from {origin} to {to}", cards=cards)
