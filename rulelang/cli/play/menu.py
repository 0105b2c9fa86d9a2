"""The numbered choices of a decision, and what a typed line means among them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from itertools import groupby
from typing import Any

from rich.text import Text

from rulelang import Action, OfferData, State, engine
from rulelang.cli.play.styles import Styles, in_columns, with_seats
from rulelang.cli.terminal import text
from rulelang.engine import Part, seat_name, words_of
from rulelang.errors import printable
from rulelang.words import spaced

_MOST_LINES_OF_ONE_ACTION = 10
#: The engine's prompt for an ordinary turn, which says no more than "to decide" does.
_PLAIN_PROMPT = "Turn"


class Menu:
    def __init__(self, state: State) -> None:
        self.state = state
        #: An amount is typed whole, so its digits are not among the choices.
        self.amounts = engine.open_amounts(state)
        digits = [a for a in state.actions if engine.kind_of(a).part is Part.DIGIT]
        self._verb = digits[0].name if digits else ""
        actions = self._actions = [action for action in state.actions if action not in digits]
        self.offers = {offer["text"]: offer for offer in state.offers()}
        numbers = [" ".join(map(str, action.values.values())) for action in actions]
        # Where the choices are numbers already, other numbers beside them would be a trap.
        if not all(n.isascii() and n.isdigit() for n in numbers) or len({*numbers}) < len(numbers):
            numbers = [str(number) for number in range(1, len(actions) + 1)]
        numbers = [""] * len(actions) if self.amounts else numbers
        self.choices: dict[str, Action] = dict(zip(numbers, actions, strict=True))

    def amount(self, typed: str) -> str | None:
        """A typed amount as the game writes it: `bid 1234` for "1,234" or "BID 1234"."""
        if not self.amounts:
            return None
        if not typed and not self._actions and not self.amounts[1:]:
            return f"{self._verb} {self.amounts[0]}"
        *words, last = typed.split() or [""]
        is_meant = " ".join(_loose(self._verb)).startswith(" ".join(_loose(" ".join(words))))
        is_number = re.fullmatch(r"-?([0-9]{1,30}|[0-9]{1,3}(,[0-9]{3}){1,9})", last)
        return f"{self._verb} {last.replace(',', '')}" if is_meant and is_number else None

    def exactly(self, typed: str) -> Action | None:
        """The action with this number or this text. Nothing typed means the only choice."""
        actions = self._actions
        if not typed:
            return actions[0] if len(actions) == 1 and not self.amounts else None
        if typed in self.choices:
            return self.choices[typed]
        words = words_of(typed)
        return next((action for action in actions if words_of(action) == words), None)

    def loosely(self, typed: str) -> list[Action]:
        """The actions that read like this, or else begin so, ignoring case, quotes and `_`."""
        wanted = _loose(typed)
        same = self._reading(lambda words: words == wanted)
        return same or self._reading(lambda words: words[: len(wanted)] == wanted)

    def _reading(self, fits: Callable[[list[str]], bool]) -> list[Action]:
        """The actions whose text, or else whose label, fits."""
        by_text = [action for action in self._actions if fits(_loose(action))]
        return by_text or [a for a in self._actions if fits(_loose(self.offers[a]["label"]))]

    def abbreviated(self, typed: str) -> list[Action]:
        """The actions whose words begin as these do. A number is never cut short."""
        wanted = _loose(typed)
        return self._reading(
            lambda words: (
                len(words) >= len(wanted)
                and all(
                    word == start or (start.isalpha() and word.startswith(start))
                    for word, start in zip(words, wanted, strict=False)
                )
            )
        )

    def advice(self) -> str:
        """What can be typed."""
        if not self.amounts:
            return "Type a number from the list, or 'help'."
        others = "".join(f", or '{action}'" for action in self._actions)
        return f"Type an amount from {self.amounts[0]:,} to {self.amounts[-1]:,}{others}."

    def lines(
        self, styles: Styles, view: dict[str, Any], width: int, *, in_full: bool
    ) -> list[Text]:
        lines = _question(styles, view, self.state.prompt)
        if self.amounts:
            return [*lines, text(f"  {self.advice()}")]
        digits = max(map(len, self.choices))
        in_hand = {
            card
            for name, zone in view["players"][view["player"]]["zones"].items()
            for card in zone["cards"] or ()
            if name in styles.components.private
        }
        for group in self._groups():
            offers = [self.offers[action] for _, action in group]
            # Where a card lies needs saying only if it tells choices of one card apart.
            alike = Counter(repr(offer["values"]) for offer in offers)
            items = [
                text(f"{number:>{digits}} ", "bold")
                + _described(styles, offer, in_hand, with_places=alike[repr(offer["values"])] > 1)
                for (number, _), offer in zip(group, offers, strict=True)
            ]
            rows = in_columns(items, width - 2)
            if len(rows) > _MOST_LINES_OF_ONE_ACTION and not in_full:
                more = text(" " * digits + " ... (type 'choices' to see them all)", "dim")
                rows = [*rows[: _MOST_LINES_OF_ONE_ACTION - 2], more, rows[-1]]
            if note := _note(group[0][1]):
                if len(rows) == 1 and rows[0].cell_len + len(note) + 4 <= width:
                    rows[0] += text(f"  {note}", "dim")
                else:
                    rows.append(text(" " * (digits + 1) + note, "dim"))
            lines += [Text("  ") + row for row in rows]
        return lines

    def _groups(self) -> list[list[tuple[str, Action]]]:
        """The choices of each action. Neighbours that need no explaining share a line."""
        groups: list[list[tuple[str, Action]]] = []
        was_bare = False
        for _, run in groupby(self.choices.items(), lambda choice: choice[1].name):
            group = list(run)
            is_bare = len(group) == 1 and not _note(group[0][1])
            groups.append(groups.pop() + group if is_bare and was_bare else group)
            was_bare = is_bare
        return groups


def _described(styles: Styles, offer: OfferData, in_hand: set[str], *, with_places: bool) -> Text:
    """An action's label, and what its one card says if the hand does not already show that."""
    words = [value for value in offer["values"].values() if isinstance(value, str)]
    cards = [word for word in words if word in styles.components.cards and word not in in_hand]
    said = styles.print_on(cards[0]) if len(offer["values"]) == len(cards) == 1 else Text()
    places = ", ".join(place["name"] for place in offer["places"].values() if with_places)
    aside = with_seats((f" ({said})" if said else "") + (f" [{places}]" if places else ""), "dim")
    swatches = styles.colours_of(words)[:-1]
    return Text.assemble(with_seats(offer["label"]), (" " if swatches else ""), swatches, aside)


def _loose(words: str) -> list[str]:
    return spaced(words.lower().translate(dict.fromkeys(map(ord, '"\u201c\u201d')))).split()


def _note(action: Action) -> str:
    return printable(action.note).strip()


def _question(styles: Styles, view: dict[str, Any], prompt: str) -> list[Text]:
    decision = view["decision"]
    about = "" if prompt == _PLAIN_PROMPT else f": {prompt}"
    lines = [with_seats(f"{seat_name(view['player'])} to decide{about}", "bold")]
    lines += [Text("  ") + styles.pair("you chose", value) for value in decision["sealed"]]
    if decision["note"]:
        lines.append(text(f"  {printable(decision['note'])}", "italic"))
    return lines
