"""Reduce a finished game to whole numbers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from rulelang import Action, State, engine
from rulelang.lab.tally import Key

#: An action's share of a game's decisions is counted in so many parts, to keep it whole.
PORTIONS = 1_000_000
#: Actions that are remembered. A game may have millions.
_REMEMBERED = 1 << 14

#: An action's name and a card; None in either place stands for any.
_Thing = tuple[str | None, str | None]


class Reducer:
    """Reduces the games of one build. It numbers the things used, to count them quickly."""

    def __init__(self, first: State) -> None:
        self._measures = engine.build_of(first).measures
        self._cards = engine.layout_of(first).names
        self._numbers: dict[_Thing, int] = {}
        self._keys: dict[str, list[Key]] = {"times": [], "users": [], "won": [], "lost": []}
        # Not by their text, which leaves out a card when only one could fit.
        self._things: dict[int, tuple[int, ...]] = {}
        #: Keeps each of those actions alive, so that no other takes its `id`.
        self._actions: list[Action] = []

    def facts(
        self, last: State, turns: int, taken: Sequence[list[Action]], bots: Sequence[str]
    ) -> dict[Key, int]:
        """`taken` has each seat's actions, and `bots` the name of each seat's bot."""
        winners, decisions = last.winners, sum(map(len, taken))
        facts: dict[Key, int] = {
            ("turns",): turns,
            ("lasted", turns): 1,
            ("decisions",): decisions,
            ("ending", last.ending): 1,
            ("winners", min(len(winners), 2)): 1,
        }
        for seat, score in enumerate(last.scores):
            facts["score", seat] = score
            facts["bot score", bots[seat]] = facts.get(("bot score", bots[seat]), 0) + score
        for seat in winners:
            facts["wins", seat] = facts["bot wins", bots[seat]] = 1
        for name, takes_seat in self._measures.items():
            values = [last.measure(name, seat) for seat in range(len(taken))] if takes_seat else []
            facts.update({("measure", name, seat): value for seat, value in enumerate(values)})
            facts["measure", name] = sum(values) if takes_seat else last.measure(name)
        for name, times in Counter(map(engine.name_of, chain(*taken))).items():
            facts["portion", name] = PORTIONS * times // decisions
        uses = [self._uses(actions) for actions in taken]
        won = [set(own) for seat, own in enumerate(uses) if seat in winners]
        lost = [set(own) for seat, own in enumerate(uses) if seat not in winners]
        kinds: list[Sequence[Iterable[int]]] = [uses, won + lost, won, lost]
        for keys, counted in zip(self._keys.values(), kinds, strict=True):
            counts = Counter(chain(*counted))
            facts.update(zip(map(keys.__getitem__, counts), counts.values(), strict=True))
        return facts

    def _uses(self, actions: list[Action]) -> list[int]:
        """The number of each thing, as often as these actions use it."""
        if len(self._actions) > _REMEMBERED:
            self._things, self._actions = {}, []
        found = list(map(self._things.get, map(id, actions)))
        if None in found:
            pairs = zip(found, actions, strict=True)
            found = [self._learnt(action) if things is None else things for things, action in pairs]
        return list(chain.from_iterable(found))  # type: ignore[arg-type]

    def _learnt(self, action: Action) -> tuple[int, ...]:
        name = engine.name_of(action)
        things: list[_Thing] = [] if engine.is_leading_digit(action) else [(name, None)]
        for card in engine.cards_named(action):
            things += [(None, self._cards[card]), (name, self._cards[card])]
        for thing in things:
            if thing not in self._numbers:
                self._numbers[thing] = len(self._numbers)
                for fact, keys in self._keys.items():
                    keys.append((fact, thing))
        self._actions.append(action)
        numbers = self._things[id(action)] = tuple(map(self._numbers.__getitem__, things))
        return numbers
