"""Which lines, guards, actions and cards of the rules the tests have reached."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rulelang import Action, Game, State
from rulelang.errors import Span
from rulelang.runtime.layout import WHERE
from rulelang.runtime.machine import Machine, Point
from rulelang.runtime.naming import quoted
from rulelang.syntax.nodes import Node

SIMPLE_STATEMENTS = (
    *"assign increase decrease run move draw shuffle acts pays pay cancel take_turns".split(),
    *"eliminate end_turn end_by stop".split(),
)
_STATEMENTS = (
    *SIMPLE_STATEMENTS,
    *"let chooses may_choose reveal say if while for repeat unless sealed".split(),
)
#: Lines, guards, actions and cards, in the order in which they are reported.
KINDS = ("lines", "guards", "actions", "cards")


class Gap(NamedTuple):
    """Something that no test reached. `kind` is "lines", "guards", "actions" or "cards"."""

    kind: str
    span: Span
    message: str

    def __str__(self) -> str:
        return f"{self.span}: {self.message}"


class Coverage(NamedTuple):
    """`totals` has the number of lines, guards, actions and cards; `gaps` those not reached."""

    totals: dict[str, int]
    gaps: tuple[Gap, ...]

    def reached(self, kind: str) -> int:
        return self.totals[kind] - sum(gap.kind == kind for gap in self.gaps)


class Tally:
    """Gathers what is reached, over all the builds of one game."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.known: set[Point] = set()
        self.reached: set[Point] = set()
        self.never_legal = {part.name for part in game._rules.all("action", "reaction")}
        self.cards: set[str] = set()
        self.used_cards: set[str] = set()

    def add_build(self, machine: Machine) -> None:
        self.known.update(machine.points)
        if machine.rules._rules.parts.keys() == self.game._rules.parts.keys():  # type: ignore[attr-defined]
            self.cards.update(machine.layout.names)

    def add_legal(self, actions: Iterable[Action]) -> None:
        if self.never_legal:
            self.never_legal.difference_update([action._kind.name for action in actions])

    def add_cards(self, state: State, actions: Iterable[Action]) -> None:
        """Count the cards that these steps named, and those that have left their first zone."""
        layout = state._machine.layout
        moved = zip(layout.names, layout.homes, state._slots[WHERE], strict=True)
        self.used_cards.update(name for name, home, zone in moved if home != zone)
        if not self.cards <= self.used_cards:
            self.used_cards.update(layout.names[c] for a in actions for c in cards_named(a))

    def names_near_gaps(self) -> set[str]:
        """The names that are used by the parts of the rules which have an unreached line."""
        reached = {point.span for point in self.reached if point.kind == "line"}
        parts = self.game._rules.parts.values()
        unreached = (p for p in parts if any(line.span not in reached for line in _statements(p)))
        return {node.text for part in unreached for node in part.walk() if node.kind == "NAME"}

    def result(self) -> Coverage:
        parts = list(self.game._rules.parts.values())
        written = {node.span: node for part in parts for node in part.walk() if node.items}
        # Code that the options drop is in no build, so the text itself must be asked too.
        lines = {line.span for part in parts for line in _statements(part)}
        lines |= {part.span for part in parts if part.kind == "ending"}
        lines |= {p.span for p in self.known if p.kind == "line" and p.span in written}
        guards = {p.span for p in self.known if p.kind == "met" and p.span in written}
        actions = [part for part in parts if part.kind in ("action", "reaction")]
        reached = {(point.kind, point.span) for point in self.reached}
        taken = {point.name for point in self.reached if point.kind == "action"}

        gaps = [
            Gap("lines", span, f"never reached: {first_line(span)}")
            for span in lines
            if ("line", span) not in reached
        ]
        for span in guards:
            if missed := [kind for kind in ("met", "unmet") if (kind, span) not in reached]:
                how = {"met": "never passed", "unmet": "never refused anything"}[missed[0]]
                how = "never tried" if missed[1:] else how
                gaps.append(Gap("guards", span, f"{how}: {first_line(span)}"))
        for action in actions:
            if action.name not in taken:
                how = "never legal" if action.name in self.never_legal else "legal, but never taken"
                gaps.append(Gap("actions", action.span, f"{how}: {action.kind} {action.name}"))
        for name in self.cards - self.used_cards:
            message = f"never dealt or played: {quoted(name)}"
            gaps.append(Gap("cards", self._deck_line(name), message))
        gaps.sort(key=lambda g: (KINDS.index(g.kind), g.span.source.name, g.span.start, g.message))
        counts = map(len, (lines, guards, actions, self.cards))
        return Coverage(dict(zip(KINDS, counts, strict=True)), tuple(gaps))

    def _deck_line(self, name: str) -> Span:
        decks = self.game._rules.all("deck")
        lines = [line for deck in decks for line in deck.lines if line.items[2].text == name]
        return (lines or decks or [self.game._rules.header])[0].span


def _statements(part: Node) -> Iterator[Node]:
    """The statements that run in play. A `define` is counted by the `return`s that are compiled."""
    if part.kind not in ("define", "measure"):
        for block in part.walk():
            if block.kind == "block":
                yield from (line for line in block.items if line and line.kind in _STATEMENTS)


def cards_named(action: Action) -> list[int]:
    pairs = zip(action._kind.parameters, action._values, strict=True)
    return [value for p, value in pairs if p.type.kind == "card" and value is not None]


def first_line(span: Span) -> str:
    return span.source.text[span.start : span.end].partition("\n")[0].strip()
