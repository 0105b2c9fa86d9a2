"""Put the table, the story and the choices on the screen."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from rich.text import Text

from rulelang import State, engine
from rulelang.cli import terminal
from rulelang.cli.play.components import Components, variables_of
from rulelang.cli.play.narration import Narrator, in_full, with_whole_choices
from rulelang.cli.play.screen import Screen
from rulelang.cli.play.styles import Styles, with_seats
from rulelang.engine import Event, seat_name
from rulelang.errors import printable
from rulelang.words import listed, spaced


def view_of(state: State, seat: int | None) -> dict[str, Any]:
    """A seat's view, or with None, one in which nothing is hidden."""
    return engine.full_view(state) if seat is None else dict(state.view(seat).to_dict())


def events_of(states: Sequence[State], seat: int | None) -> list[Event]:
    """What a seat saw from just before the first of some states until the last."""
    asked = (s for s in states if seat is None or s.player == seat or s is states[-1])
    return [event for state in asked for event in state.events(seat)]


class Display:
    def __init__(self, state: State, names: Sequence[str]) -> None:
        self.console = terminal.console()
        self.components = Components(state)
        has_colour = self.console.color_system is not None and not self.console.no_color
        is_unicode = self.console.encoding.startswith("utf")
        self.styles = Styles(self.components, has_colour=has_colour and is_unicode)
        self.names = names
        game = self.components.game
        self.title = printable(" + ".join([game.title, *game.variants]))

    @property
    def width(self) -> int:
        return self.console.width

    def show(self, lines: Iterable[Text]) -> None:
        """Print lines. One that is too long goes on under its own start."""
        with self.console:
            for line in lines:
                line.rstrip()
                indent = len(line.plain) - len(line.plain.lstrip(" "))
                if line.cell_len <= self.width or 2 * indent > self.width:
                    self.console.print(line)
                    continue
                for part in line[indent:].wrap(self.console, self.width - indent):
                    part.rstrip()
                    self.console.print(Text(" " * indent) + part)

    def say(self, words: str, style: str = "") -> None:
        self.show(with_seats(line, style) for line in words.split("\n"))

    def heading(self, words: str = "") -> None:
        self.console.rule(with_seats(words) if words else "", align="left", style="dim")

    def table(self, view: dict[str, Any]) -> None:
        if view["is_over"]:
            moment = "the end"
        else:
            phase = f", {spaced(view['phase'])} phase" if view["phase"] else ""
            moment = f"turn {view['turns'] + 1} ({seat_name(view['active'])}){phase}"
        self.heading(f"{self.title}: {moment}")
        self.show(Screen(self.styles, view, self.names, self.width).lines())

    def narrate(
        self, events: Iterable[Event], since: dict[str, Any] | None = None, *, full: bool = False
    ) -> list[Text]:
        """Events in words. `since` is the view before them, if they do not begin with setup."""
        if full:
            return in_full(events)
        narrator = Narrator(variables_of(since or self.components.opening))
        return narrator.tell(with_whole_choices(events, self.components.amounts))

    def result(self, state: State) -> None:
        if not state.is_over:
            who = "chance" if state.player is None else seat_name(state.player)
            self.say(f"The game is not over: {who} is next.", "bold")
            return
        names = [f"{seat_name(seat)} {self.names[seat]}".strip() for seat in range(state.players)]
        winners = [names[seat] for seat in state.winners]
        verdict = f"{listed(winners) or 'Nobody'} {'wins' if len(winners) < 2 else 'win'}"
        if len(winners) == state.players > 1:
            verdict = "A tie"
        self.say(f"{verdict}.", "bold")
        if state.scores != tuple(int(seat in state.winners) for seat in range(state.players)):
            scores = (f"{seat_name(seat)} {score}" for seat, score in enumerate(state.scores))
            self.say(f"Scores: {', '.join(scores)}")
