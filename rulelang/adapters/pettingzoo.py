"""Any rules file as a PettingZoo AEC environment. It needs the extra `pettingzoo`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from rulelang import Game, State
from rulelang.adapters.arguments import missing_extra, positive_or_none
from rulelang.engine import Name, checked_seed, derive
from rulelang.errors import UsageError, printable

try:
    import numpy as np
    from gymnasium import spaces
    from pettingzoo import AECEnv  # type: ignore[import-untyped]
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper  # type: ignore[import-untyped]

    from rulelang.adapters.arrays import Floats
    from rulelang.adapters.encoding import Encoding, Settings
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
    relative: bool = False,
    scaled: bool = False,
    compact: bool = False,
) -> Any:
    """An AEC environment for a `Game`, a bundled name or a path.

    Each agent's reward is its score, paid when the game ends. After `max_decisions` the episode is
    truncated. With `look_alikes=n`, only the first n of the actions that read alike are offered.

    With `relative`, observations and actions count the seats from the agent's own. With `scaled`,
    every entry is between -1 and 1. With `compact`, actions that read alike share a number, and
    one more action moves on to the next of them.

    Raises UsageError if the game's actions cannot all be numbered.
    """
    switches = {"relative": relative, "scaled": scaled, "compact": compact}
    return InOrder(RulesEnv(rules, players, max_decisions, look_alikes, render_mode, **switches))


class InOrder(OrderEnforcingWrapper):  # type: ignore[misc]
    """PettingZoo's checks on the order of calls, without its slow look-ups at every step."""

    env: RulesEnv

    @property
    def agents(self) -> list[str]:
        return self.env.agents

    @property
    def agent_selection(self) -> str:
        return self.env.agent_selection

    def last(self, observe: bool = True) -> Any:
        return self.env.last(observe) if self._has_reset else super().last(observe)

    def step(self, action: Any) -> None:
        if self._has_reset and self.env.agents:
            self._has_updated = True
            self.env.step(action)
        else:
            super().step(action)

    def __str__(self) -> str:
        return str(self.env)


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
        **switches: bool,
    ) -> None:
        super().__init__()
        if render_mode not in (None, *_RENDER_MODES):
            raise UsageError(f"render_mode is 'ansi', 'human' or None, not {render_mode!r}")
        settings = Settings.checked(rules, players, look_alikes, **switches)
        self._max_decisions = positive_or_none("max_decisions", max_decisions)
        self._encoding = Encoding(settings)
        # None until a seed is given, or each copy would deal the same games.
        self._seed: int | None = None
        self._episodes = self._decisions = self._skipped = 0
        self.render_mode = render_mode
        self.metadata = {
            "name": printable(settings.game.title),
            "render_modes": list(_RENDER_MODES),
            "is_parallelizable": False,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(settings.mode.players)]
        actions = self._encoding.choices.size
        self.action_spaces = {a: spaces.Discrete(actions) for a in self.possible_agents}
        self.observation_spaces = {a: self._observation_space() for a in self.possible_agents}

    def _observation_space(self) -> Any:
        seen = self._encoding.seen
        array = spaces.Box(seen.low, seen.high, dtype=np.float32)
        mask = spaces.Box(0, 1, (self._encoding.choices.size,), dtype=np.int8)
        return spaces.Dict({"observation": array, "action_mask": mask})

    @cached_property
    def state_space(self) -> Any:
        return spaces.Box(self._encoding.whole.low, self._encoding.whole.high, dtype=np.float32)

    @cached_property
    def _no_rewards(self) -> dict[str, int]:
        return dict.fromkeys(self.possible_agents, 0)

    @property
    def action_texts(self) -> Sequence[str]:
        """The text of each action, by its number."""
        return self._encoding.choices.texts

    @property
    def observation_parts(self) -> Mapping[str, slice]:
        """Where each part of a view lies in an observation."""
        return dict(self._encoding.seen.parts)

    @property
    def state_parts(self) -> Mapping[str, slice]:
        """Where each part lies in `state()`."""
        return dict(self._encoding.whole.parts)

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
        self._decisions = self._skipped = 0
        self.agents: list[str] = self.possible_agents.copy()
        self.agent_selection: str = self.agents[0]
        self._skip_agent_selection = None
        self._cumulative_rewards = dict.fromkeys(self.agents, 0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._arrive_at(self._encoding.settings.game.start(len(self.agents), seed=seed))

    def step(self, action: Any) -> None:
        """Raises IllegalAction, and changes nothing, if the mask forbids the action."""
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        before = self.game_state
        state = self._encoding.choices.after(before, before.player or 0, self._skipped, action)
        if state is None:
            self._skipped += 1
        else:
            self._skipped = 0
            self._decisions += 1
            self._arrive_at(state)

    def _arrive_at(self, state: State) -> None:
        self.game_state = state
        self.rewards = self._no_rewards.copy()
        if (player := state.player) is not None:
            self.agent_selection = self.possible_agents[player]
        if player is None or self._decisions == self._max_decisions:
            self.rewards.update(zip(self.agents, state.scores, strict=True))
            self.terminations = dict.fromkeys(self.agents, player is None)
            self.truncations = dict.fromkeys(self.agents, player is not None)
            self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Any]:
        seat, state, encoding = self._seat(agent), self.game_state, self._encoding
        array = np.zeros(encoding.seen.size, np.float32)
        mask = np.zeros(encoding.choices.size, np.int8)
        if state.player == seat and self._decisions != self._max_decisions:
            encoding.offer(state, seat, self._skipped, array, mask)
        else:
            encoding.seen.fill(state, seat, array)
        return {"observation": array, "action_mask": mask}

    def state(self) -> Floats:
        """The game with nothing hidden, for a critic."""
        array = np.zeros(self._encoding.whole.size, np.float32)
        self._encoding.whole.fill_whole(self.game_state, array)
        return array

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

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        self.__dict__.update(attributes)
        if "_encoding" not in attributes:  # A pickle from before there were these settings.
            game, numbers = self.__dict__.pop("_game"), self.__dict__.pop("_numbers")
            settings = Settings.checked(game, len(self.possible_agents), numbers.most_alike)
            self._encoding, self._skipped = Encoding(settings), 0
