"""Any rules file as a PettingZoo AEC environment. It needs the extra `pettingzoo`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from rulelang import Game, State
from rulelang.adapters.arguments import missing_extra, positive_or_none, table
from rulelang.adapters.numbering import player_actions
from rulelang.engine import Name, checked_seed, derive
from rulelang.errors import UsageError, printable

try:
    import numpy as np
    from gymnasium import spaces
    from pettingzoo import AECEnv  # type: ignore[import-untyped]
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper  # type: ignore[import-untyped]

    from rulelang.adapters.observations import Observations
except ImportError as error:
    raise missing_extra("pettingzoo") from error

__all__ = ["env"]

_RENDER_MODES = ("ansi", "human")


def env(
    rules: Game | Name,
    players: int | None = None,
    *,
    max_decisions: int | None = None,
    look_alikes: int | None = None,
    render_mode: str | None = None,
) -> Any:
    """An AEC environment for a `Game`, a bundled name or a path.

    Each agent's reward is its score, paid when the game ends. After `max_decisions` the episode is
    truncated. With `look_alikes=n`, only the first n of the actions that read alike are offered.

    Raises UsageError if the game's actions cannot all be numbered.
    """
    return OrderEnforcingWrapper(RulesEnv(rules, players, max_decisions, look_alikes, render_mode))


class RulesEnv(AECEnv):  # type: ignore[misc]
    #: The game in progress, hidden cards and all.
    game_state: State

    def __init__(
        self,
        rules: Game | Name,
        players: int | None,
        max_decisions: int | None,
        look_alikes: int | None,
        render_mode: str | None,
    ) -> None:
        super().__init__()
        if render_mode not in (None, *_RENDER_MODES):
            raise UsageError(f"render_mode is 'ansi', 'human' or None, not {render_mode!r}")
        self._game, mode = table(rules, players)
        self._max_decisions = positive_or_none("max_decisions", max_decisions)
        self._numbers = player_actions(
            self._game, mode, positive_or_none("look_alikes", look_alikes)
        )
        self._observations = Observations(self._game, mode)
        # None until a seed is given, or each copy would deal the same games.
        self._seed: int | None = None
        self._episodes = self._decisions = 0
        self.render_mode = render_mode
        self.metadata = {
            "name": printable(self._game.title),
            "render_modes": list(_RENDER_MODES),
            "is_parallelizable": False,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(mode.players)]
        self.action_spaces = {a: spaces.Discrete(len(self._numbers)) for a in self.possible_agents}
        self.observation_spaces = {a: self._observation_space() for a in self.possible_agents}

    def _observation_space(self) -> Any:
        array = spaces.Box(self._observations.low, self._observations.high, dtype=np.float32)
        mask = spaces.Box(0, 1, (len(self._numbers),), dtype=np.int8)
        return spaces.Dict({"observation": array, "action_mask": mask})

    @property
    def action_texts(self) -> Sequence[str]:
        """The text of each action, by its number."""
        return self._numbers

    @property
    def observation_parts(self) -> Mapping[str, slice]:
        """Where each part of a view lies in an observation."""
        return dict(self._observations.parts)

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[self.possible_agents[self._seat(agent)]]

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[self.possible_agents[self._seat(agent)]]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a game. A seed fixes this one and those after it; `options` is not used."""
        if seed is not None:
            self._seed, self._episodes = checked_seed(seed), 0
        if self._seed is not None:
            seed = derive(self._seed, self._episodes) if self._episodes else self._seed
        self._episodes += 1
        self._decisions = 0
        self.agents = self.possible_agents.copy()
        self.agent_selection = self.agents[0]
        self._skip_agent_selection = None
        self._cumulative_rewards = dict.fromkeys(self.agents, 0)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._arrive_at(self._game.start(len(self.agents), seed=seed))

    def step(self, action: Any) -> None:
        """Raises IllegalAction, and changes nothing, if the mask forbids the action."""
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        state = self.game_state.apply(self._numbers.text(action))
        self._decisions += 1
        self._arrive_at(state)

    def _arrive_at(self, state: State) -> None:
        self.game_state = state
        self.rewards = dict(zip(self.agents, state.scores, strict=True))
        self.terminations = dict.fromkeys(self.agents, state.is_over)
        self.truncations = dict.fromkeys(self.agents, self._is_truncated)
        self._accumulate_rewards()
        if state.player is not None:
            self.agent_selection = self.possible_agents[state.player]
        if self.render_mode == "human":
            self.render()

    @property
    def _is_truncated(self) -> bool:
        return self._decisions == self._max_decisions and not self.game_state.is_over

    def observe(self, agent: str) -> dict[str, Any]:
        seat, state = self._seat(agent), self.game_state
        mask = np.zeros(len(self._numbers), np.int8)
        if state.player == seat and not self._is_truncated:
            mask[self._numbers.numbers(state.actions)] = 1
        return {"observation": self._observations.array(state.view(seat)), "action_mask": mask}

    def render(self) -> str | None:
        """The last action and what followed from it, with nothing hidden."""
        if self.render_mode is None:
            return None
        text = "\n".join(printable(event.text) for event in self.game_state.events(None))
        if self.render_mode == "ansi":
            return text
        print(text)
        return None

    def close(self) -> None:
        """There is nothing to release."""

    def _seat(self, agent: str) -> int:
        if agent not in self.possible_agents:
            raise UsageError(f"the agents are {', '.join(self.possible_agents)}, not {agent!r}")
        return self.possible_agents.index(agent)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_observations"}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        self.__dict__.update(attributes)
        self._observations = Observations(*table(self._game, len(self.possible_agents)))
