"""Play the games of a run."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable

import attrs

from rulelang import Action, Game, State, engine
from rulelang.engine import INCREMENT, MASK, MULTIPLIER, derive
from rulelang.errors import PlayError, RulelangError
from rulelang.lab.bots import BotLike, ask, looked_up, random_bot, seated
from rulelang.lab.facts import Reducer
from rulelang.lab.habits import Habits
from rulelang.lab.tally import Facts, Failure, Key, Outcome, Tally

#: Decisions after which a game is taken never to end.
MAX_DECISIONS = 200_000


@attrs.frozen
class Plan:
    """All that decides a run's games. Game `index` is the same wherever and whenever it is played.

    `names` has a name for each of `bots`; those with one name are reported together.
    """

    arms: tuple[Game, ...]
    bots: tuple[BotLike, ...]
    names: tuple[str, ...]
    seed: int
    rotate: bool
    max_decisions: int = MAX_DECISIONS
    #: What a failure's message calls each set of rules, if there are several.
    labels: tuple[str, ...] = ()

    def seed_of(self, index: int) -> int:
        return derive(self.seed, index)

    def with_bots_found(self) -> Plan:
        """With each name looked up, so that editing a bot's file changes no run in progress."""
        bots = (looked_up(bot) if isinstance(bot, str) else bot for bot in self.bots)
        return attrs.evolve(self, bots=tuple(bots))

    def play(self, indices: Iterable[int]) -> Tally:
        """Play these games. One that fails under any of the rules counts under none."""
        tally = Tally(len(self.arms))
        tally.count(map(Match(self).play, indices))
        return tally


class Match:
    """Plays a plan's games, one at a time."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._reducers: dict[int, Reducer] = {}
        self._is_random = all(bot is random_bot for bot in plan.bots)
        self._plays_again = [engine.outline(game).plays_again for game in plan.arms]

    def play(self, index: int) -> Outcome:
        """One seed's game under each set of rules, or the first that fails."""
        games = []
        for arm in range(len(self._plan.arms)):
            outcome = self._game(arm, index)
            if isinstance(outcome, Failure):
                return outcome
            games.append(outcome)
        return games

    def _game(self, arm: int, index: int) -> Facts | Failure:
        plan, plays_again = self._plan, self._plays_again[arm]
        players, seed = len(plan.bots), plan.seed_of(index)
        order = [(seat - index * plan.rotate) % players for seat in range(players)]
        names = [plan.names[place] for place in order]
        # A stream for each seat: a change that one seat meets leaves the others' choices alone.
        streams = [derive(seed, seat) for seat in range(players)]
        state = action = None
        try:
            bots = [seated(plan.bots[place]) for place in order]
            state = plan.arms[arm].start(players, seed=seed)
            reducer = self._reducers[arm] = self._reducers.get(arm) or Reducer(state)
            if self._is_random and not plays_again:
                facts = _played_natively(state, streams, plan.max_decisions, reducer, names)
                if facts is not None:
                    return facts
            taken: list[list[Action]] = [[] for _ in order]
            habits = {s: Habits(names[s]) for s, bot in enumerate(bots) if bot is not random_bot}
            turns = state.turns
            for _ in range(plan.max_decisions):
                seat = state.player
                if seat is None:
                    break
                stream = streams[seat] = (streams[seat] * MULTIPLIER + INCREMENT) & MASK
                if seat in habits:
                    action = ask(bots[seat], state, stream)
                    habits[seat].note(state, action, turns if plays_again else state.turns)
                else:
                    # What `ask` would give, without the cost of a situation.
                    actions = state.actions
                    action = actions[(stream >> 32) * len(actions) >> 32]
                before, state = state, state.apply(action)
                if plays_again:
                    turns += engine.turns_between(before, state)
                taken[seat].append(action)
                action = None
            if state.is_over:
                facts = reducer.facts(state, turns if plays_again else state.turns, taken, names)
                for own in habits.values():
                    facts.update({key: facts.get(key, 0) + n for key, n in own.facts().items()})
                return facts
            message = (
                f"the game has not ended after {plan.max_decisions:,} decisions; "
                "give it a turn limit, or allow more decisions"
            )
        except RulelangError as error:
            message = str(error)
            if isinstance(error, PlayError) and error.state is not None and action is None:
                is_imagined = error.state is not state or error.action is not None
                message += "\n(a bot met this while looking ahead)" if is_imagined else ""
        if plan.labels:
            message = f"under {plan.labels[arm]}: {message}"
        record = None if state is None else state.to_json()
        return Failure(index, seed, message, record, action and str(action))


def _played_natively(
    first: State, streams: list[int], most: int, reducer: Reducer, names: list[str]
) -> dict[Key, int] | None:
    """A whole game between random bots. One that goes wrong is left to be played step by step."""
    taken: tuple[list[Action], ...] = tuple([] for _ in streams)
    native = engine.native_module(first)
    if last := native and native.play_at_random(first, tuple(streams), taken, min(most, 1 << 62)):
        with contextlib.suppress(PlayError):
            return reducer.facts(last, last.turns, taken, names)
    return None
