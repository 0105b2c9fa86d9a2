"""Players and dealers with strong, random tastes.

Uniform play does a little of everything, and so seldom gets far with anything. Here each game
favours some actions, words and cards and shuns others (swarm testing), and leans toward the
actions that have been taken least.

The native back end has a twin of `Style`, which makes the same choices.
"""

from __future__ import annotations

import math
import random
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from rulelang import Action, State, engine
from rulelang.engine import CHANCE, Kind, Layout, scramble

#: A liking is a whole number, and this much more makes a choice e times as likely.
_UNIT = 256
#: How much more a game likes to draw or use the cards of its wish, and how much less to part with
#: them.
_RIGGING, _KEEPING, _STRONGEST = 7 * _UNIT, 6 * _UNIT, 50 * _UNIT


class Wish(NamedTuple):
    """What a game is steered toward. Its cards are drawn, and kept for its actions."""

    cards: frozenset[str] = frozenset()
    actions: frozenset[str] = frozenset()
    #: The points of the rules that lie on the way, by the search's numbers.
    points: frozenset[int] = frozenset()
    #: Cards to deal first, each copy once.
    deal: tuple[str, ...] = ()
    #: Actions that get on with the game, for when none of `actions` is legal.
    passes: frozenset[str] = frozenset()

    def joined(self, other: Wish) -> Wish:
        cards, actions = self.cards | other.cards, self.actions | other.actions
        return Wish(cards, actions, self.points | other.points, self.deal, self.passes)

    def shared_with(self, other: Wish) -> Wish:
        cards, actions = self.cards & other.cards, self.actions & other.actions
        return Wish(cards, actions, self.points & other.points, self.deal, self.passes)


NO_WISH = Wish()


class Tastes(NamedTuple):
    """A seed for one game's likings, and how strong each sort of liking is."""

    seed: int
    #: For kinds of action: that which all the seats share, and each seat's own.
    shared: int
    personal: int
    #: For the values in an action, and in an outcome of chance.
    words: int
    luck: int
    #: How often a wished action is taken when it can be.
    resolve: float

    @classmethod
    def drawn(cls, rng: random.Random) -> Tastes:
        draw = rng.random
        return cls(
            rng.getrandbits(60),
            (3, 6, 10)[int(3 * draw())],
            (0, 2, 8)[int(3 * draw())],
            (0, 2, 6)[int(3 * draw())],
            (0, 3, 6)[int(3 * draw())],
            (0.4, 0.8, 0.95)[int(3 * draw())],
        )


class Traits(NamedTuple):
    """What there is to like about an action. Whatever can be liked has a number."""

    name: str
    kind: int
    values: tuple[int, ...]
    #: The names of the cards among its values.
    cards: tuple[str, ...]


class Catalogue(dict[Action, Traits]):
    """The traits of the actions at one table, worked out as each is first met."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        #: The names of all those actions.
        self.names: set[str] = set()
        self._numbers: dict[Hashable, int] = {}

    def __missing__(self, action: Action) -> Traits:
        layout, name = self.layout, engine.name_of(action)
        values: list[Hashable] = []
        for parameter, value in engine.typed_values(action):
            if parameter.type.kind != Kind.CARD or value is None:
                values.append((parameter.type.kind, value))
                continue
            # Cards that share a field's value are liked together, so that sets come together.
            fields = layout.card_fields.items()
            values.append(layout.faces[value])
            values += [(field, each[value]) for field, (_, each) in fields if value in each]
        numbers = tuple(self._number((name == CHANCE, value)) for value in values)
        cards = tuple(layout.names[card] for card in engine.cards_named(action))
        self.names.add(name)
        traits = self[action] = Traits(name, self._number(name), numbers, cards)
        return traits

    def _number(self, key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers))


class Style:
    """One game's way of choosing. `taken` says how often each action was taken in earlier games."""

    def __init__(
        self,
        draw: Callable[[], float],
        catalogue: Catalogue,
        taken: Mapping[str, int],
        tastes: Tastes,
        wish: Wish,
    ) -> None:
        self._draw = draw
        self._catalogue = catalogue
        self._taken = taken
        self._tastes = tastes
        self._wish = wish
        self._undealt = Counter(wish.deal)
        self._likings: dict[int, int] = {}
        self._kind_weights: dict[int, float] = {}
        self._weights: dict[Action, float] = {}

    def choose(self, state: State) -> Action:
        actions, seat, catalogue, wish = state.actions, state.player, self._catalogue, self._wish
        if seat is None:
            return (self._undealt and self._dealt(actions)) or self._among(actions)
        # The kind comes first, so that an action with many values does not crowd out the rest.
        by_name: dict[str, list[Action]] = {}
        for action in actions:
            by_name.setdefault(catalogue[action].name, []).append(action)
        kinds = list(by_name.values())
        if len(kinds) == 1:
            return self._among(actions)
        if (wish.actions or wish.passes) and self._draw() < self._tastes.resolve:
            for names in wish.actions, wish.passes:
                if wished := [alike for name, alike in by_name.items() if name in names]:
                    kinds = wished
                    break
        weights = [self._weigh_kind(seat, catalogue[alike[0]]) for alike in kinds]
        return self._among(kinds[self._index(weights)])

    def _dealt(self, outcomes: Sequence[Action]) -> Action | None:
        for outcome in outcomes:
            for name in self._catalogue[outcome].cards:
                if name in self._undealt:
                    self._undealt -= Counter([name])
                    return outcome
        return None

    def _among(self, actions: Sequence[Action]) -> Action:
        if len(actions) == 1:
            return actions[0]
        known = self._weights
        return actions[self._index([known.get(a) or self._weigh(a) for a in actions])]

    def _index(self, weights: list[float]) -> int:
        sums = list(accumulate(weights))
        return bisect(sums, self._draw() * sums[-1], 0, len(sums) - 1)

    def _liking(self, number: int) -> int:
        if (liking := self._likings.get(number)) is None:
            liking = self._likings[number] = (scramble(self._tastes.seed + number) >> 56) - 128
        return liking

    def _weigh_kind(self, seat: int, traits: Traits) -> float:
        own = (seat + 1) << 32 | traits.kind
        if (weight := self._kind_weights.get(own)) is None:
            tastes, taken = self._tastes, self._taken.get(traits.name, 0)
            liking = tastes.shared * self._liking(traits.kind) + tastes.personal * self._liking(own)
            weight = self._kind_weights[own] = math.exp(liking / _UNIT) / math.sqrt(1 + taken)
        return weight

    def _weigh(self, action: Action) -> float:
        name, _, values, cards = self._catalogue[action]
        wish, is_chance = self._wish, name == CHANCE
        strength = self._tastes.luck if is_chance else self._tastes.words
        liking = strength and strength * sum(map(self._liking, values))
        for card in cards:
            if card in wish.cards:
                liking += _RIGGING if is_chance or name in wish.actions else -_KEEPING
            elif not is_chance and card in wish.deal:
                liking -= _KEEPING
        weight = self._weights[action] = math.exp(max(-_STRONGEST, min(_STRONGEST, liking)) / _UNIT)
        return weight
