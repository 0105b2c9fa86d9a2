"""Which lines, guards, actions and cards of the rules the tests have reached."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from enum import auto
from typing import NamedTuple

from rulelang import Action, Game, State, engine
from rulelang.engine import Build, Point, PointKind, cards_named, name_of
from rulelang.errors import Span
from rulelang.words import Tag, quoted

_MISSED = {PointKind.MET: "never passed", PointKind.UNMET: "never refused anything"}


class Subject(Tag):
    """What coverage counts, in the order in which it is reported."""

    LINES = auto()
    GUARDS = auto()
    ACTIONS = auto()
    CARDS = auto()


class Gap(NamedTuple):
    """Something that no test reached. `kind` is "lines", "guards", "actions" or "cards"."""

    kind: Subject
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
        self.outline = engine.outline(game)
        self.contents = engine.contents(game)
        self.known: set[Point] = set()
        self.reached: set[Point] = set()
        self.never_legal = {action.name for action in self.outline.actions}
        self.cards: set[str] = set()
        self.used_cards: set[str] = set()

    def copy(self) -> Tally:
        other = copy.copy(self)
        other.known, other.reached = set(self.known), set(self.reached)
        other.cards, other.used_cards = set(self.cards), set(self.used_cards)
        other.never_legal = set(self.never_legal)
        return other

    def add(self, other: Tally) -> None:
        self.known |= other.known
        self.reached |= other.reached
        self.cards |= other.cards
        self.used_cards |= other.used_cards
        self.never_legal &= other.never_legal

    def add_build(self, game: Game, build: Build) -> None:
        """`game` may be this one with other options, or with a scenario's own variants."""
        self.known.update(build.points)
        if engine.outline(game).parts == self.outline.parts:
            self.cards.update(build.layout.names)

    def add_legal(self, actions: Iterable[Action]) -> None:
        if self.never_legal:
            self.never_legal.difference_update(map(name_of, actions))

    def add_cards(self, state: State, actions: Iterable[Action]) -> None:
        """Count the cards that these steps named, and those that have left their first zone."""
        if self.cards <= self.used_cards:
            return
        layout = engine.layout_of(state)
        moved = zip(layout.names, layout.homes, engine.places_of(state), strict=True)
        self.used_cards.update(name for name, home, zone in moved if home != zone)
        if not self.cards <= self.used_cards:
            self.used_cards.update(layout.names[c] for a in {*actions} for c in cards_named(a))

    def names_near_gaps(self) -> set[str]:
        """The names that are used by the parts of the rules which have an unreached line."""
        reached = {point.span for point in self.reached if point.kind == PointKind.LINE}
        return {n for lines, names in self.contents.parts if not lines <= reached for n in names}

    def result(self) -> Coverage:
        contents, actions = self.contents, self.outline.actions
        written = [point for point in self.known if point.span in contents.spans]
        # Code that the options drop is in no build, so the text itself must be asked too.
        lines = {line for lines, _ in contents.parts for line in lines}
        lines |= {*self.outline.endings.values()}
        lines |= {point.span for point in written if point.kind == PointKind.LINE}
        guards = {point.span for point in written if point.kind == PointKind.MET}
        reached = {(point.kind, point.span) for point in self.reached}
        taken = {point.name for point in self.reached if point.kind == PointKind.ACTION}

        gaps = [
            Gap(Subject.LINES, span, f"never reached: {first_line(span)}")
            for span in lines
            if (PointKind.LINE, span) not in reached
        ]
        for span in guards:
            if missed := [how for kind, how in _MISSED.items() if (kind, span) not in reached]:
                how = "never tried" if missed[1:] else missed[0]
                gaps.append(Gap(Subject.GUARDS, span, f"{how}: {first_line(span)}"))
        for action in actions:
            if action.name not in taken:
                how = "never legal" if action.name in self.never_legal else "legal, but never taken"
                kind = "reaction" if action.is_reaction else "action"
                gaps.append(Gap(Subject.ACTIONS, action.span, f"{how}: {kind} {action.name}"))
        for name in self.cards - self.used_cards:
            message = f"never dealt or played: {quoted(name)}"
            gaps.append(Gap(Subject.CARDS, contents.deck_lines.get(name, contents.deck), message))
        order = list(Subject)
        gaps.sort(key=lambda g: (order.index(g.kind), g.span.source.name, g.span.start, g.message))
        counts = map(len, (lines, guards, actions, self.cards))
        return Coverage(dict(zip(order, counts, strict=True)), tuple(gaps))


def first_line(span: Span) -> str:
    return span.source.text[span.start : span.end].partition("\n")[0].strip()
