"""Any rules file as an OpenSpiel game. It needs the extra `openspiel`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from hashlib import blake2b
from typing import Any, NamedTuple

from rulelang import Game, State, engine, limits
from rulelang.adapters import traits
from rulelang.adapters.arguments import missing_extra, positive_or_none, table, whole_number
from rulelang.adapters.numbering import ActionNumbers, chance_outcomes, player_actions
from rulelang.engine import Mode, Name
from rulelang.errors import IllegalAction, PlayError, Problem, UsageError, printable

try:
    import numpy as np
    import pyspiel  # type: ignore[import-not-found]

    from rulelang.adapters.arrays import Arrays
except ImportError as error:
    raise missing_extra("openspiel") from error

__all__ = ["game"]

#: OpenSpiel wants a bound on a game's chance steps, and the rules have no way to state one.
_MOST_CHANCE_STEPS = 10**9
_CHANCE, _TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)


class _Settings(NamedTuple):
    rules: Game
    mode: Mode
    max_decisions: int | None
    look_alikes: int | None
    score_sum: int | None


def game(
    rules: Game | Name,
    players: int | None = None,
    *,
    max_decisions: int | None = None,
    look_alikes: int | None = None,
    score_sum: int | None = None,
) -> Any:
    """A `pyspiel.Game`, with explicit chance, for a `Game`, a bundled name or a path.

    After `max_decisions`, play stops and all score alike. With `look_alikes=n`, only the first n of
    the actions that read alike are offered. `score_sum` states what the scores always add up to,
    for a game too large for that to be found by search.

    Raises UsageError if the actions cannot all be numbered, or the scores have no known bounds.
    """
    if score_sum is not None and whole_number(score_sum) is None:
        raise UsageError(f"score_sum is a whole number or None, not {score_sum!r}")
    most = positive_or_none("max_decisions", max_decisions)
    alike = positive_or_none("look_alikes", look_alikes)
    return _game(_Settings(*table(rules, players), most, alike, whole_number(score_sum)))


def _game(settings: _Settings) -> Any:
    if settings not in _REGISTERED:
        adapter = _REGISTERED[settings] = _Adapter(settings)
        pyspiel.register_game(adapter.type, adapter.create)
    return _REGISTERED[settings].create()


class _Adapter:
    """All that is worked out once for a game. OpenSpiel makes many `RulesGame`s from it."""

    def __init__(self, settings: _Settings) -> None:
        rules, mode = settings.rules, settings.mode
        self.settings = settings
        self.actions = player_actions(rules, mode, settings.look_alikes)
        self.outcomes = chance_outcomes(rules, mode)
        self.low, self.high = traits.score_range(rules, mode)
        self.start = rules.start(mode.players, chance="explicit")
        self.total = settings.score_sum
        if self.total is None:
            self.total = traits.constant_sum(self.start)
        _, self.declared_length = engine.bounds(rules, mode)
        self.length = settings.max_decisions or self.declared_length or limits.PLAYOUT_DECISIONS
        self.type = self._type()
        self.info = pyspiel.GameInfo(
            num_distinct_actions=len(self.actions),
            max_chance_outcomes=len(self.outcomes),
            num_players=mode.players,
            min_utility=self.low,
            max_utility=self.high,
            utility_sum=self.total,
            max_game_length=min(self.length, 10**9),
        )
        # A class, not a function: OpenSpiel's registry outlives the interpreter, and would crash
        # it by dropping the last reference to one.
        self.create = type(RulesGame.__name__, (RulesGame,), {"_adapter": self})

    @cached_property
    def observations(self) -> Arrays:
        return Arrays(self.settings.rules, self.settings.mode)

    def _type(self) -> Any:
        (rules, mode, *others), kinds = self.settings, pyspiel.GameType
        identity = ascii((engine.fingerprint(rules), mode.players, others))
        digest = blake2b(identity.encode(), digest_size=6)
        words = re.findall("[a-z0-9]+", rules.title.lower())
        chance, seen = kinds.ChanceMode, kinds.Information
        is_perfect = engine.layout(rules, mode.players).is_all_in_sight
        sums = {None: kinds.Utility.GENERAL_SUM, 0: kinds.Utility.ZERO_SUM}
        return kinds(
            short_name="_".join(["rulelang", *words, digest.hexdigest()]),
            long_name=printable(rules.title),
            dynamics=kinds.Dynamics.SEQUENTIAL,
            chance_mode=chance.EXPLICIT_STOCHASTIC if self.outcomes else chance.DETERMINISTIC,
            information=seen.PERFECT_INFORMATION if is_perfect else seen.IMPERFECT_INFORMATION,
            utility=sums.get(self.total, kinds.Utility.CONSTANT_SUM),
            reward_model=kinds.RewardModel.TERMINAL,
            max_num_players=mode.players,
            min_num_players=mode.players,
            provides_information_state_string=True,
            provides_information_state_tensor=False,
            provides_observation_string=True,
            provides_observation_tensor=True,
        )

    def check(self, state: State, decisions: int) -> None:
        """A false bound would mislead a solver without a word."""
        scores, fault = state.scores, None
        if state.is_over and not self.low <= min(scores) <= max(scores) <= self.high:
            fault = f"the scores {list(scores)} are not within 'scores {self.low} to {self.high}'"
        elif state.is_over and self.total not in (None, sum(scores)):
            fault = f"the scores {list(scores)} do not add up to score_sum={self.total}"
        elif decisions == self.declared_length and state.player is not None:
            fault = f"play goes on after 'longest game {decisions} decisions'"
        if fault:
            raise PlayError(Problem(engine.build_of(state).span, fault), state)


_REGISTERED: dict[_Settings, _Adapter] = {}


class RulesGame(pyspiel.Game):  # type: ignore[misc]
    _adapter: _Adapter

    def __init__(self, params: Any = None) -> None:
        super().__init__(self._adapter.type, self._adapter.info, {})

    @property
    def observation_parts(self) -> dict[str, slice]:
        """Where each part of a view lies in an observation tensor."""
        return dict(self._adapter.observations.parts)

    def new_initial_state(self) -> RulesState:
        return RulesState(self)

    def max_chance_nodes_in_history(self) -> int:
        return _MOST_CHANCE_STEPS if self._adapter.outcomes else 0

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Any:
        if not isinstance(iig_obs_type, pyspiel.IIGObservationType):
            iig_obs_type, params = (
                pyspiel.IIGObservationType(perfect_recall=False),
                params or iig_obs_type,
            )
        is_own = iig_obs_type.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        if params or not (is_own and iig_obs_type.public_info):
            return None
        return _Recall() if iig_obs_type.perfect_recall else _Sight(self._adapter.observations)

    def __reduce__(self) -> tuple[Any, ...]:
        return _game, (self._adapter.settings,)


class RulesState(pyspiel.State):  # type: ignore[misc]
    """OpenSpiel clones and serialises a state by its attributes, so it has only two."""

    def __init__(self, game: RulesGame) -> None:
        super().__init__(game)
        #: The game in progress, hidden cards and all.
        self.game_state: State = game._adapter.start
        self._decisions = 0

    @property
    def _adapter(self) -> _Adapter:
        return self.get_game()._adapter  # type: ignore[no-any-return]

    def _numbers(self, player: int | None) -> ActionNumbers:
        return self._adapter.outcomes if player in (None, _CHANCE) else self._adapter.actions

    def current_player(self) -> int:
        player = self.game_state.player
        return _TERMINAL if self.is_terminal() else _CHANCE if player is None else player

    def is_terminal(self) -> bool:
        state = self.game_state
        return state.is_over or (not state.is_chance and self._decisions >= self._adapter.length)

    def returns(self) -> list[float]:
        state, adapter = self.game_state, self._adapter
        if state.is_over or not self.is_terminal():
            return list(map(float, state.scores))
        share = (adapter.total or 0) / state.players
        return [float(max(adapter.low, min(share, adapter.high)))] * state.players

    def _legal_actions(self, player: int) -> list[int]:
        return self._numbers(player).numbers(self.game_state.actions)

    def chance_outcomes(self) -> list[tuple[Any, float]]:
        number = self._adapter.outcomes.number
        return sorted((number(outcome), float(odds)) for outcome, odds in self.game_state.outcomes)

    def _apply_action(self, action: int) -> None:
        before = self.game_state
        if self.is_terminal():
            raise IllegalAction(f"cannot take action {action}: the game is over")
        after = before.apply(self._numbers(before.player).text(action))
        decisions = self._decisions + (not before.is_chance)
        self._adapter.check(after, decisions)
        self.game_state, self._decisions = after, decisions

    def _action_to_string(self, player: int, action: int) -> str:
        return self._numbers(player).text(action)

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> Any:
        """For information-set search: the end of a history that `player` cannot tell from this."""
        other = engine.with_another_past(self.game_state, player, int(sampler() * 2**53))
        return _state_after(self.get_game(), other.history)

    def __deepcopy__(self, memo: object) -> Any:
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        return _state_after, (self.get_game(), self.game_state.history)

    def __str__(self) -> str:
        return "\n".join(self.game_state.history)


def _state_after(game: RulesGame, texts: Iterable[str]) -> RulesState:
    state = game.new_initial_state()
    for text in texts:
        state.apply_action(state._numbers(state.game_state.player).number(text))
    return state


class _Recall:
    """Observes a seat's information state, which has no array of fixed length."""

    tensor = None

    def __init__(self) -> None:
        self.dict: dict[str, Any] = {}

    def set_from(self, state: RulesState, player: int) -> None:
        """There is no tensor to fill."""

    def string_from(self, state: RulesState, player: int) -> str:
        return state.game_state.information_state(player)


class _Sight:
    """Observes a seat's view."""

    def __init__(self, observations: Arrays) -> None:
        self._observations = observations
        self.tensor = np.zeros(observations.size, np.float32)
        self.dict = {"observation": self.tensor}

    def set_from(self, state: RulesState, player: int) -> None:
        self.tensor.fill(0)
        self._observations.fill(state.game_state, player, self.tensor)

    def string_from(self, state: RulesState, player: int) -> str:
        return state.game_state.view(player).to_json(ids=False)
