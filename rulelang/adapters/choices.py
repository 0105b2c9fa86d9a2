"""An agent's action space: which numbers are legal in a state, and what each of them does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from typing import Any

from rulelang import Game, State
from rulelang.adapters.numbering import checked_number, not_too_many, numbered, player_texts
from rulelang.engine import Mode, mark_actions
from rulelang.errors import IllegalAction

#: The last action of a compact space. No rule's name has a bracket.
NEXT_LOOK_ALIKE = "(next look-alike)"

#: Where an action is offered: after how many `NEXT_LOOK_ALIKE`s, and by which number.
Spot = tuple[int, int]
_NOWHERE: Spot = (-1, 0)


class _Spots(dict[str, Spot]):
    """Each action is looked up when it is first offered."""

    def __init__(self, find: Callable[[str], Spot]) -> None:
        self._find = find

    def __missing__(self, action: str) -> Spot:
        spot = self[action] = self._find(action)
        return spot


class Choices:
    """`texts` has the meaning of each number.

    If `relative`, `p1` in a text is whoever acts, and `p2` the next seat. If `compact`, only plain
    texts have numbers, and each `NEXT_LOOK_ALIKE` before one moves on to its "(2)", its "(3)", and
    so on. The caller counts those as `skipped`.
    """

    def __init__(
        self, game: Game, mode: Mode, look_alikes: int | None, *, relative: bool, compact: bool
    ) -> None:
        absolute = list(player_texts(game, mode))
        others = range(1, mode.players if relative else 1)
        worded = [absolute, *(list(player_texts(game, mode, seat)) for seat in others)]
        self._numbers = numbered(game, chain(*worded), look_alikes)
        plain = self._numbers.plain
        self.has_skips = compact and len(plain) < len(self._numbers)
        self.texts: Sequence[str] = (
            (*plain, NEXT_LOOK_ALIKE) if self.has_skips else not_too_many(game, self._numbers)
        )
        self.size = len(self.texts)
        #: For each seat, the game's own text for each plain text that the seat words otherwise.
        self._actual: list[dict[str, str]] = [{}] * mode.players
        for seat in others:
            pairs = zip(worded[seat], absolute, strict=True)
            self._actual[seat] = {own: actual for (own, _), (actual, _) in pairs if own != actual}
        self._spots = [
            _Spots(partial(self._spot, {actual: own for own, actual in each.items()}))
            for each in self._actual
        ]
        self._taken: list[dict[Spot, str]] = [{} for _ in self._actual]

    def mark(self, state: State, seat: int, skipped: int, mask: Any) -> None:
        """Put a 1 in a mask of zeros for each legal number. `seat` is the one to decide."""
        mark_actions(state, self._spots[seat], skipped, mask)

    def after(self, state: State, seat: int, skipped: int, action: Any) -> State | None:
        """The next state, or None for `NEXT_LOOK_ALIKE`. Raises IllegalAction."""
        number = action if type(action) is int else checked_number(action, self.size)
        taken = self._taken[seat]
        if (text := taken.get((skipped, number))) is None:
            if self.has_skips and number == self.size - 1:
                if all(self._spots[seat][legal][0] <= skipped for legal in state.actions):
                    raise IllegalAction("no legal action has another look-alike")
                return None
            text = taken[skipped, number] = self._text(seat, skipped, number)
        return state.apply(text)

    def _spot(self, own_words: dict[str, str], action: str) -> Spot:
        plain, before = self._numbers.split(action)
        plain = own_words.get(plain, plain)
        number = self._numbers.number(_look_alike(plain, before))
        if number is None:
            return _NOWHERE
        return (before, self._numbers.plain_number(plain)) if self.has_skips else (0, number)

    def _text(self, seat: int, skipped: int, number: int) -> str:
        own = _look_alike(self.texts[checked_number(number, self.size)], skipped)
        plain, before = self._numbers.split(own)
        text = _look_alike(self._actual[seat].get(plain, plain), before)
        # In another seat's words, a text can be one that these rules never offer to this seat.
        if self._spots[seat][text] != (skipped, number):
            raise IllegalAction(f"{own} is not a legal action")
        return text


def _look_alike(plain: str, before: int) -> str:
    return f"{plain} ({before + 1})" if before else plain
