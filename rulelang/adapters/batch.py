"""Many games stepped in one call, as NumPy arrays. It needs NumPy, which `pettingzoo` brings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import attrs

from rulelang import Game, State
from rulelang.adapters.arguments import missing_extra, positive_or_none, whole_number
from rulelang.engine import Name, checked_seed, derive
from rulelang.errors import IllegalAction, UsageError, printable

try:
    import numpy as np
    from numpy.typing import NDArray

    from rulelang.adapters.encoding import Encoding, Settings
except ImportError as error:
    raise missing_extra("pettingzoo") from error

__all__ = ["Batch", "Step"]

MOST_GAMES = 1_000_000
_MOST_DEALS = 1_000


@attrs.frozen(eq=False)
class Step:
    """One row for each game. The arrays are new, and the caller's to keep.

    `observations`, `masks` and `seats` are of the decision that waits now. In a row where a game
    has just ended, that is the first decision of the next game.
    """

    observations: NDArray[np.float32]
    masks: NDArray[np.bool_]
    seats: NDArray[np.int64]
    #: A column for each seat: the scores where a game has just ended, and otherwise 0.
    rewards: NDArray[np.float32]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    #: By row, the last state of each game that was terminated or truncated.
    ended: Mapping[int, State]


class _Row(NamedTuple):
    state: State
    #: How many games have been dealt in this row.
    dealt: int
    decisions: int = 0
    skipped: int = 0


class Batch:
    """So many `games` side by side, each replaced by a new one when it ends.

    The other settings are those of `rulelang.adapters.pettingzoo.env`, and give the same arrays.

    >>> batch = Batch("tic_tac_toe", 3)
    >>> step = batch.reset(seed=1)
    >>> batch.step(step.masks.argmax(axis=1)).seats
    array([1, 1, 1])
    """

    def __init__(
        self,
        rules: Game | Name,
        games: int,
        *,
        players: int | None = None,
        max_decisions: int | None = None,
        look_alikes: int | None = None,
        relative: bool = False,
        scaled: bool = False,
        compact: bool = False,
    ) -> None:
        if (count := whole_number(games)) is None or not 0 < count <= MOST_GAMES:
            raise UsageError(f"games is a whole number from 1 to {MOST_GAMES:,}, not {games!r}")
        self._max_decisions = positive_or_none("max_decisions", max_decisions)
        settings = Settings.checked(
            rules, players, look_alikes, relative=relative, scaled=scaled, compact=compact
        )
        self._encoding = Encoding(settings)
        self._seed: int | None = None
        self._rows: list[_Row] = []
        self.games = count
        self.players = settings.mode.players

    @property
    def action_texts(self) -> Sequence[str]:
        """The text of each action, by its number."""
        return self._encoding.choices.texts

    @property
    def observation_size(self) -> int:
        return self._encoding.seen.size

    @property
    def observation_parts(self) -> Mapping[str, slice]:
        """Where each part of a view lies in an observation."""
        return dict(self._encoding.seen.parts)

    @property
    def state_parts(self) -> Mapping[str, slice]:
        """Where each part lies in a row of `state()`."""
        return dict(self._encoding.whole.parts)

    @property
    def game_states(self) -> tuple[State, ...]:
        """The games in progress, hidden cards and all."""
        return tuple(row.state for row in self._begun())

    def reset(self, seed: int | None = None) -> Step:
        """Start a game in every row. A seed fixes these and all after them.

        A row's games depend only on the seed and on the row's number.
        """
        if seed is not None:
            self._seed = checked_seed(seed)
        goes_on = seed is None and self._rows
        dealt = [row.dealt for row in self._rows] if goes_on else [0] * self.games
        return self._arrive_at([self._deal(*pair) for pair in enumerate(dealt)], {})

    def step(self, actions: Any) -> Step:
        """Take one action, by its number, in each game.

        Raises IllegalAction, and changes no game, if a mask forbids one of them.
        """
        rows, after, limit = self._begun(), self._encoding.choices.after, self._max_decisions
        new: list[_Row] = []
        ended: dict[int, State] = {}
        for row, number in zip(rows, self._numbers(actions), strict=True):
            state, dealt, decisions, skipped = row
            try:
                following = after(state, state.player or 0, skipped, number)
            except IllegalAction as error:
                error.args = (f"in game {len(new)}: {error}",)
                raise
            if following is None:
                new.append(row._replace(skipped=skipped + 1))
            elif following.is_over or decisions + 1 == limit:
                ended[len(new)] = following
                new.append(self._deal(len(new), dealt))
            else:
                new.append(_Row(following, dealt, decisions + 1, 0))
        return self._arrive_at(new, ended)

    def observe(self, state: State, seat: int) -> NDArray[np.float32]:
        """What a seat sees of any state of this game, such as one in `Step.ended`."""
        settings = self._encoding.settings
        if not isinstance(state, State) or (state.game, state.players) != (
            settings.game,
            self.players,
        ):
            raise UsageError(f"expected a state of {settings.game!r} for {self.players} players")
        if (number := whole_number(seat)) is None or not 0 <= number < self.players:
            raise UsageError(f"seats are numbered 0 to {self.players - 1}, not {seat!r}")
        array = np.zeros(self.observation_size, np.float32)
        self._encoding.seen.fill(state, number, array)
        return array

    def state(self) -> NDArray[np.float32]:
        """A row for each game, with nothing hidden."""
        whole = self._encoding.whole
        arrays = np.zeros((self.games, whole.size), np.float32)
        for row, array in zip(self._begun(), arrays, strict=True):
            whole.fill_whole(row.state, array)
        return arrays

    def _begun(self) -> list[_Row]:
        if not self._rows:
            raise UsageError("call reset() first")
        return self._rows

    def _numbers(self, actions: Any) -> list[int]:
        wanted = f"expected a whole number for each of the {self.games:,} games"
        try:
            numbers = np.asarray(actions)
        except ValueError:
            raise UsageError(f"{wanted}, not a ragged list") from None
        if numbers.shape != (self.games,) or numbers.dtype.kind not in "iu":
            raise UsageError(f"{wanted}, not {numbers.dtype} of shape {numbers.shape}")
        return numbers.tolist()  # type: ignore[no-any-return]

    def _deal(self, index: int, dealt: int) -> _Row:
        """The row's next game in which somebody gets to decide."""
        game = self._encoding.settings.game
        for number in range(dealt, dealt + _MOST_DEALS):
            seed = None if self._seed is None else derive(derive(self._seed, index), number)
            if not (state := game.start(self.players, seed=seed)).is_over:
                return _Row(state, number + 1)
        raise UsageError(f"{printable(game.title)} keeps ending before anyone decides anything")

    def _arrive_at(self, rows: list[_Row], ended: dict[int, State]) -> Step:
        encoding, games = self._encoding, self.games
        seats = [row.state.player or 0 for row in rows]
        step = Step(
            observations=np.zeros((games, encoding.seen.size), np.float32),
            masks=np.zeros((games, encoding.choices.size), np.bool_),
            seats=np.array(seats, np.int64),
            rewards=np.zeros((games, self.players), np.float32),
            terminated=np.zeros(games, np.bool_),
            truncated=np.zeros(games, np.bool_),
            ended=ended,
        )
        for row, seat, array, mask in zip(rows, seats, step.observations, step.masks, strict=True):
            encoding.offer(row.state, seat, row.skipped, array, mask)
        for index, state in ended.items():
            step.rewards[index] = state.scores
            (step.terminated if state.is_over else step.truncated)[index] = True
        self._rows = rows
        return step
