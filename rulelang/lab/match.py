"""Play the games of a run, and reduce each to a few facts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

import attrs

from rulelang import Action, Game, State, engine
from rulelang.engine import INCREMENT, MASK, MULTIPLIER, derive
from rulelang.errors import PlayError, RulelangError
from rulelang.lab.bots import BotLike, ask, looked_up, random_bot, seated
from rulelang.lab.habits import Habits
from rulelang.lab.tally import Facts, Failure, Key, Tally

#: Decisions after which a game is taken never to end.
MAX_DECISIONS = 200_000
#: An action's share of a game's decisions is counted in so many parts, to keep it whole.
PORTIONS = 1_000_000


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
        for index in indices:
            games = []
            for arm in range(len(self.arms)):
                outcome = self._game(arm, index)
                if isinstance(outcome, Failure):
                    tally.fail(outcome)
                    break
                games.append(outcome)
            else:
                tally.add(games)
        return tally

    def _game(self, arm: int, index: int) -> Facts | Failure:
        players, seed = len(self.bots), self.seed_of(index)
        order = [(seat - index * self.rotate) % players for seat in range(players)]
        # A stream for each seat: a change that one seat meets leaves the others' choices alone.
        streams = [derive(seed, seat) for seat in range(players)]
        taken: list[list[Action]] = [[] for _ in order]
        names = [self.names[place] for place in order]
        habits = [Habits(name) for name in names]
        state = action = None
        try:
            bots = [seated(self.bots[place]) for place in order]
            state = self.arms[arm].start(players, seed=seed)
            plays_again, turns = engine.outline(self.arms[arm]).plays_again, state.turns
            for _ in range(self.max_decisions):
                seat = state.player
                if seat is None:
                    break
                stream = streams[seat] = (streams[seat] * MULTIPLIER + INCREMENT) & MASK
                if bots[seat] is random_bot:
                    # What `ask` would give, without the cost of a situation.
                    actions = state.actions
                    action = actions[(stream >> 32) * len(actions) >> 32]
                else:
                    action = ask(bots[seat], state, stream)
                    habits[seat].note(state, action, turns if plays_again else state.turns)
                before, state = state, state.apply(action)
                if plays_again:
                    turns += engine.turns_between(before, state)
                taken[seat].append(action)
                action = None
            if state.is_over:
                facts = Counter(_facts(state, turns if plays_again else state.turns, taken, names))
                for bot, own in zip(bots, habits, strict=True):
                    if bot is not random_bot:
                        facts.update(own.facts())
                return facts
            message = (
                f"the game has not ended after {self.max_decisions:,} decisions; "
                "give it a turn limit, or allow more decisions"
            )
        except RulelangError as error:
            message = str(error)
            if isinstance(error, PlayError) and error.state is not None and action is None:
                is_imagined = error.state is not state or error.action is not None
                message += "\n(a bot met this while looking ahead)" if is_imagined else ""
        if self.labels:
            message = f"under {self.labels[arm]}: {message}"
        record = None if state is None else state.to_json()
        return Failure(index, seed, message, record, action and str(action))


def _facts(state: State, turns: int, taken: list[list[Action]], names: list[str]) -> Facts:
    winners = state.winners
    facts: dict[Key, int] = {
        ("turns",): turns,
        ("lasted", turns): 1,
        ("decisions",): sum(map(len, taken)),
        ("ending", state.ending): 1,
        ("winners", min(len(winners), 2)): 1,
    }

    def add(key: Key, value: int) -> None:
        facts[key] = facts.get(key, 0) + value

    for seat, score in enumerate(state.scores):
        facts["score", seat] = score
        add(("bot score", names[seat]), score)
    for seat in winners:
        facts["wins", seat] = facts["bot wins", names[seat]] = 1
    for name, takes_seat in engine.build_of(state).measures.items():
        if not takes_seat:
            facts["measure", name] = state.measure(name)
            continue
        for seat in range(state.players):
            value = facts["measure", name, seat] = state.measure(name, seat)
            add(("measure", name), value)
    for seat, actions in enumerate(taken):
        outcome = "won" if seat in winners else "lost"
        for thing, times in _uses(actions, engine.layout_of(state).names).items():
            add(("times", thing), times)
            add(("users", thing), 1)
            add((outcome, thing), 1)
    for name, times in Counter(engine.name_of(a) for actions in taken for a in actions).items():
        facts["portion", name] = PORTIONS * times // facts["decisions",]
    return facts


def _uses(actions: list[Action], names: list[str]) -> dict[tuple[str | None, str | None], int]:
    """How often one seat used each (action, card); None in either place stands for any."""
    uses: dict[tuple[str | None, str | None], int] = {}
    # Not by their text, which leaves out a card when only one could fit.
    by_identity = dict(zip(map(id, actions), actions, strict=True))
    for identity, times in Counter(map(id, actions)).items():
        action = by_identity[identity]
        if engine.is_leading_digit(action):
            continue
        name = engine.name_of(action)
        things: list[tuple[str | None, str | None]] = [(name, None)]
        for card in engine.cards_named(action):
            things += [(None, names[card]), (name, names[card])]
        for thing in things:
            uses[thing] = uses.get(thing, 0) + times
    return uses
