"""One number for every action that a game could ever offer."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from math import prod
from typing import Any

from rulelang import Game, engine, limits
from rulelang.adapters.arguments import whole_number
from rulelang.engine import ActionKind, Holding, Kind, Layout, Mode, Parameter, group_label, label
from rulelang.errors import IllegalAction, UsageError, printable

MOST_TEXTS = 1_000_000
MOST_NUMBERS = 10_000_000
_NUMBERED = re.compile(r"(.*) \((\d{1,9})\)")
_BOUNDS_HINT = "give it bounds that the compiler can see, like 'n in 1..40 where n <= me.cash'"


class ActionNumbers(Sequence[str]):
    """The text of each action, by its number.

    The plain texts come first, then all the "(2)" look-alikes, then the "(3)", and so on. A limit
    on look-alikes therefore changes no number.
    """

    def __init__(self, counts: dict[str, int]) -> None:
        self._counts = counts
        self._plain = list(counts)
        self._numbers = {text: number for number, text in enumerate(counts)}
        self._repeated = sorted(counts, key=lambda text: -counts[text])
        self._ranks = {text: rank for rank, text in enumerate(self._repeated)}
        #: Where each layer begins: the plain texts, the "(2)"s, ..., and last the total.
        self._starts = [0]
        ending, left = Counter(counts.values()), len(counts)
        while left:
            self._starts.append(self._starts[-1] + left)
            left -= ending[len(self._starts) - 1]

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        number = range(len(self))[index]
        layer = bisect_right(self._starts, number)
        if layer == 1:
            return self._plain[number]
        return f"{self._repeated[number - self._starts[layer - 1]]} ({layer})"

    @property
    def plain(self) -> Sequence[str]:
        """The texts without their look-alikes."""
        return self._plain

    @property
    def most_alike(self) -> int:
        return len(self._starts) - 1

    def number(self, text: str) -> int | None:
        """The number of an action, or None if it has none."""
        if text in self._numbers:
            return self._numbers[text]
        match = _NUMBERED.fullmatch(text)
        if match is None or not 1 < int(match[2]) <= self._counts.get(match[1], 0):
            return None
        return self._starts[int(match[2]) - 1] + self._ranks[match[1]]

    def plain_number(self, text: str) -> int:
        return self._numbers[text]

    def split(self, text: str) -> tuple[str, int]:
        """An action's plain text, and how many that read alike come before it."""
        match = None if text in self._numbers else _NUMBERED.fullmatch(text)
        return (match[1], int(match[2]) - 1) if match else (text, 0)

    def numbers(self, actions: Iterable[str]) -> list[int]:
        """The numbers of these legal actions, in rising order."""
        return sorted(n for n in map(self.number, actions) if n is not None)

    def text(self, action: Any) -> str:
        """The text of a number that a caller gave. Raises IllegalAction if there is none."""
        return str(self[checked_number(action, len(self))])


def checked_number(action: Any, count: int) -> int:
    number = whole_number(action)
    if number is None or not 0 <= number < count:
        raise IllegalAction(f"actions are numbered 0 to {count - 1}, not {action!r}")
    return number


def player_actions(game: Game, mode: Mode, look_alikes: int | None) -> ActionNumbers:
    return not_too_many(game, numbered(game, player_texts(game, mode), look_alikes))


def player_texts(game: Game, mode: Mode, first_seat: int = 0) -> Iterator[tuple[str, int]]:
    """Each plain text and its most look-alikes, in an order that does not depend on which seat is
    called `p1`."""
    layout = engine.layout(game, mode.players)
    names = [engine.seat_name((seat - first_seat) % mode.players) for seat in range(mode.players)]
    for kind, scattered in engine.actions(game, mode.players):
        may_differ = [layout.has_card_variables or each for each in scattered]
        yield from _texts(layout, kind, may_differ, names)


def numbered(
    game: Game, texts: Iterable[tuple[str, int]], look_alikes: int | None
) -> ActionNumbers:
    counts: dict[str, int] = {}
    for text, count in texts:
        counts[text] = max(min(count, look_alikes or limits.ACTIONS), counts.get(text, 0))
    if not counts:
        raise UsageError(f"{printable(game.title)} never asks a player to decide")
    return ActionNumbers(counts)


def not_too_many(game: Game, numbers: ActionNumbers) -> ActionNumbers:
    if len(numbers) > MOST_NUMBERS:
        raise UsageError(
            f"{printable(game.title)} could have {len(numbers):,} actions, counting those that "
            "read alike; set a limit on them, like look_alikes=8"
        )
    return numbers


def chance_outcomes(game: Game, mode: Mode) -> ActionNumbers:
    build = engine.build(game, mode._replace(explicit=True))
    counts: dict[str, int] = {}
    for kind in build.chances:
        for text, count in _texts(build.layout, kind, [p.copies_differ for p in kind.parameters]):
            counts[text] = max(count, counts.get(text, 0))
    return ActionNumbers(counts)


def _texts(
    layout: Layout, kind: ActionKind, may_differ: list[bool], names: list[str] | None = None
) -> Iterator[tuple[str, int]]:
    """Each text of this kind of action, and the most actions that could share it at once."""
    pairs = zip(kind.parameters, may_differ, strict=True)
    words = [_words(layout, kind, parameter, differs, names) for parameter, differs in pairs]
    if prod(map(len, words)) > MOST_TEXTS:
        raise UsageError(
            f"{kind.span}: '{kind.name}' could be over {MOST_TEXTS:,} different actions; "
            "ask in several smaller steps"
        )
    for chosen in product(*words):
        text = " ".join([kind.name, *(word for word, _ in chosen if word)])
        yield text, prod(count for _, count in chosen)


def _words(
    layout: Layout,
    kind: ActionKind,
    parameter: Parameter,
    copies_differ: bool,
    names: list[str] | None,
) -> list[tuple[str, int]]:
    type_ = parameter.type
    if type_.kind == Kind.GROUP:
        fields = [_field_values(layout, kind, field) for field in layout.group_fields[type_.name]]
        # Every group holds a card, and no better bound holds for all rules.
        labels = (group_label(layout, type_.name, each, names) for each in product(*fields))
        return [(text, len(layout.names)) for text in labels]
    if parameter.possible is None:
        what = "this random value" if kind.name == engine.CHANCE else f"'{parameter.name}'"
        raise UsageError(
            f"{kind.span}: actions cannot be numbered, because there is no telling which values "
            f"{what} can take; {_BOUNDS_HINT}"
        )
    copies = Counter(layout.faces if type_.kind == Kind.CARD and copies_differ else ())
    return [
        ("" if parameter.is_silent else label(layout, value, type_, names), copies[value] or 1)
        for value in parameter.possible
    ]


def _field_values(layout: Layout, kind: ActionKind, field: Holding) -> Sequence[Any]:
    if field.type.kind is Kind.CARD:
        return [*dict.fromkeys(layout.faces), *([None] if field.type.optional else [])]
    if (values := layout.every_value(field.type)) is None:
        raise UsageError(
            f"{field.span}: '{kind.name}' cannot be numbered, because there is no telling "
            f"which values the field '{field.name}' can take; make it a row of a table"
        )
    return values
