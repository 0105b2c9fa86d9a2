"""What a bot could have done in one game, and what it did: the evidence for hints."""

from __future__ import annotations

from collections import Counter, defaultdict

from rulelang import Action, State, engine
from rulelang.engine import Part, kind_of, name_of, values_of
from rulelang.lab.tally import Key

#: An amount's place between the least and the most allowed is counted in so many parts.
REACH = 1000
#: With fewer amounts than this to choose from, any of them may be a sensible one.
_WIDE = 50


class Habits:
    """Follows the decisions of one seat."""

    def __init__(self, bot: str) -> None:
        self._bot = bot
        #: For each turn in which the seat had a choice, the names of the actions that it had.
        self._offered: defaultdict[int, set[str]] = defaultdict(set)
        self._taken: set[tuple[int, str]] = set()
        self._amounts: Counter[Key] = Counter()
        #: All that was allowed, while an amount is being given.
        self._allowed: range | None = None

    def note(self, state: State, action: Action, turn: int) -> None:
        if len(state.actions) > 1:
            self._offered[turn].update(map(name_of, state.actions))
        self._taken.add((turn, name_of(action)))
        if kind_of(action).part is Part.DIGIT and (still_open := engine.open_amounts(state)):
            allowed = self._allowed = self._allowed or still_open
            if not engine.is_leading_digit(action):
                amount = still_open.start // 10 * 10 + values_of(action)[1]
                self._note_amount(name_of(action), amount, allowed)
                self._allowed = None

    def _note_amount(self, name: str, amount: int, allowed: range) -> None:
        if (width := allowed[-1] - allowed.start) >= _WIDE:
            reach = REACH * (amount - allowed.start) // width
            sums = {"amounts": 1, "amount": amount, "reach": reach, "reach squared": reach * reach}
            self._amounts.update({(fact, self._bot, name): n for fact, n in sums.items()})

    def facts(self) -> Counter[Key]:
        facts, bot = self._amounts.copy(), self._bot
        facts["turns with a choice", bot] = len(self._offered)
        offered = Counter(name for names in self._offered.values() for name in names)
        facts.update({("offered", bot, name): turns for name, turns in offered.items()})
        facts.update(("taken", bot, name) for _, name in self._taken)
        return facts
