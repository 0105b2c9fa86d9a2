"""What to steer a game toward: what led to something rare before, and what a variant names."""

from __future__ import annotations

import functools
import random
import re
from collections.abc import Callable, Iterable, Sequence

import attrs

from rulelang import Action, State, engine
from rulelang.engine import CHANCE, Build, Layout, cards_named, name_of
from rulelang.errors import Source
from rulelang.testing.census import Points
from rulelang.testing.steering import Wish

_TOKEN = re.compile(r'#.*|"((?:[^"\\\n]|\\.)*)"|(\w+)')
#: How many of the first ways to each of a variant's lines are kept, and how many in all.
_FIRST_WAYS, _WAYS = 8, 16


@attrs.frozen(eq=False, slots=False)
class Way:
    """The last few steps before something was seen, and the points of the very last of them."""

    layout: Layout
    actions: Sequence[Action]
    reached: Sequence[Points]
    #: The last state at which a player decided.
    decided: State | None

    @functools.cached_property
    def wish(self) -> Wish:
        chosen = [action for action in self.actions if name_of(action) != CHANCE]
        used = [*chosen, *self.actions[-1:]]
        return Wish(
            frozenset(self.layout.names[card] for action in used for card in cards_named(action)),
            frozenset(map(name_of, chosen)),
            frozenset().union(*self.reached),
        )

    @functools.cached_property
    def holdings(self) -> tuple[str, ...]:
        """The cards of the player who decided last."""
        if (state := self.decided) is None:
            return ()
        places = zip(self.layout.names, engine.places_of(state), strict=True)
        return tuple(name for name, at in places if engine.owner_of(state, at) == state.player)


class Wishes:
    """Wishes that lead to the lines of the variants in force."""

    def __init__(self, sources: Iterable[Source], hits: Callable[[int], int]) -> None:
        self.words = {word for source in sources for word in _words_in(source.text)}
        self._hits = hits
        self._ways: dict[int, list[Way]] = {}
        self._named: dict[Layout, tuple[list[set[str]], list[str]]] = {}
        #: The lines elsewhere that use a variable or a zone which the variants name.
        self._related: frozenset[int] = frozenset()

    def add_line(self, point: int, text: str, layout: Layout) -> None:
        """Take note of a line that is not a variant's own."""
        if words := self.words.intersection(_words_in(text)):
            holdings = (*layout.variables, *layout.zones, *layout.group_lists)
            if any(holding.name in words for holding in holdings):
                self._related |= {point}

    def add(self, point: int, way: Way) -> None:
        ways = self._ways.setdefault(point, [])
        ways.append(way)
        if len(ways) > _WAYS:
            del ways[_FIRST_WAYS]

    def any(self, rng: random.Random, build: Build, with_a_deal: bool = False) -> Wish:
        """Some of what the variants name, and what leads to one of their rarer lines."""
        groups, actions = self._named_in(build)
        wish = Wish(
            frozenset().union(*[group for group in groups if rng.random() < 0.7]),
            frozenset([name for name in actions if rng.random() < 0.7]),
            self._related if rng.random() < 0.6 else frozenset(),
        )
        if not (points := list(self._ways)):
            return wish
        (point,) = rng.choices(points, [1 / self._hits(point) for point in points])
        # What two ways to a line have in common is likely to be what it needs.
        way, other = rng.choices(self._ways[point], k=2)
        wish = wish.joined(way.wish.shared_with(other.wish) if rng.random() < 0.5 else way.wish)
        return wish._replace(deal=way.holdings) if with_a_deal else wish

    def _named_in(self, build: Build) -> tuple[list[set[str]], list[str]]:
        """The cards and actions that the variants name, and the small types of card."""
        if (layout := build.layout) not in self._named:
            names = layout.names
            groups = [{name} for name in dict.fromkeys(names) if name in self.words]
            groups += [
                {title for card, title in enumerate(names) if cards >> card & 1}
                for name, cards in layout.card_types.items()
                if name in self.words and cards.bit_count() * 5 <= len(names)
            ]
            actions = dict.fromkeys(kind.name for kind in build.actions if kind.name in self.words)
            self._named[layout] = groups, list(actions)
        return self._named[layout]


def _words_in(text: str) -> list[str]:
    return [quoted or bare for quoted, bare in _TOKEN.findall(text)]
