"""Look to the end of an action of several steps, such as a payment, an auction or a trade.

There can be millions of ways to finish one. So a seat starts from one plan for its own choices,
changes one choice at a time, and keeps each change that helps. The other players answer in their
own interest.

`native/c/lookahead.c` does the same, step for step, so the two change together.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from rulelang import Action, State, engine
from rulelang.engine import (
    Generator,
    Part,
    active_seat,
    is_mid_action,
    is_mid_pick,
    kind_of,
    question_of,
    values_of,
)  # fmt: skip

STANDING = "standing"
#: What one point of final score is worth beside a standing: more than any can be.
DECISIVE = 1e18
#: Changes to try in vain before a plan is left as it is: at first, after a gain, and in hope.
_PATIENCE, _ENCOURAGED, _DOGGED = 5, 8, 20
_MOST_CHANGES = 200
#: Steps after which a line is judged as it stands.
_LONGEST = 60
#: Steps of one line's side branches, after which the players stop thinking about their answers.
_EFFORT = 120
#: Answers that another player is supposed to weigh.
_ANSWERS = 8

#: A seat, a question, and its action there.
Choice = tuple[int, Hashable, Action]
Plan = tuple[Choice, ...]


class Line(NamedTuple):
    """One way to finish an action.

    `value` is what `end` is worth to the seat. `hope` is higher if some refusal on the way costs
    the seat more than it saves the refuser: then a change of terms might win them over.
    """

    end: State
    value: float
    hope: float
    involves_others: bool = False
    #: The seat's choices among more than two actions, and what it could have done in each.
    plan: Plan = ()
    others: tuple[tuple[Action, ...], ...] = ()
    #: The other players' choices of that kind.
    answers: Plan = ()


class Traits(NamedTuple):
    """What a bot needs to know of a game's rules."""

    has_standing: bool
    has_amounts: bool
    #: Whether any choice, such as an amount, takes several decisions.
    has_picks: bool
    #: Whether one player can see what another cannot.
    has_secrets: bool


def worth(state: State, seat: int) -> float:
    """The seat's standing; but once the game is over, above all, its lead in the scores."""
    value = float(engine.seat_measure(state, STANDING, seat) or 0)
    if state.is_over:
        scores = state.scores
        value += DECISIVE * (len(scores) * scores[seat] - sum(scores))
    return value


def uses_chance(before: State, after: State) -> bool:
    return engine.has_used_seed(before, after) or after.is_chance


def chance_outcome(state: State, generator: Generator) -> Action:
    """One outcome of an explicit chance step, by its odds."""
    tickets = engine.chance_tickets(state)
    return tickets[generator.below(len(tickets))]


def is_under_way(state: State) -> bool:
    """Whether an action, or a choice of several steps, has begun and waits for this decision."""
    return is_mid_action(state) or is_mid_pick(state)


def asks_amount(state: State, seat: int | None) -> bool:
    is_asked = seat is not None and state.player == seat
    return is_asked and kind_of(state.actions[0]).part is Part.DIGIT


class Lookahead:
    """Finishes actions in sampled states, on behalf of whoever takes them."""

    def __init__(self, traits: Traits, seed: int) -> None:
        self.traits = traits
        self.generator = Generator(seed)
        #: The actions applied so far: a measure of work that is the same on any machine.
        self.steps = 0
        #: Whether lines stop where a third player is asked about the active player's action.
        self.is_brief = False
        self._seat = self._active = self._effort = 0
        self._contests: dict[Hashable, bool] = {}

    def follow(self, state: State, action: Action, plan: Plan | None) -> Line:
        """The line that a plan gives, or with None, that random choices give."""
        assert state.player is not None
        self._seat, self._active, self._effort = state.player, active_seat(state), _EFFORT
        return self._finish(self._after(state, action), plan, _LONGEST)

    def best(self, state: State, action: Action, now: float) -> Line:
        """The best line found that begins with `action`, for a seat whose worth is `now`."""
        line = self.follow(state, action, None)
        if line.plan and line.hope == now:
            # Nothing came of it, so it is no guide. Another guess tries more than a change would.
            line = self.follow(state, action, None)
            if line.hope == now:
                return line
        return self.improved(state, action, line, now if line.value == now else None)

    def improved(self, state: State, action: Action, guide: Line, to_beat: float | None) -> Line:
        """The best line found by changing the plan of one that begins with `action`.

        With a value to beat, it tries harder, but any line that does so is enough.
        """
        best, untried = guide, _changes(guide)
        patience, encouraged = (_PATIENCE, _ENCOURAGED) if to_beat is None else (_DOGGED, _DOGGED)
        for _ in range(_MOST_CHANGES):
            if not (patience and untried) or (to_beat is not None and best.value > to_beat):
                break
            entry = self.generator.below(len(untried))
            untried[entry], untried[-1] = untried[-1], untried[entry]
            place, other = untried.pop()
            seat, question = guide.plan[place][:2]
            changed = (*guide.plan[:place], (seat, question, other), *guide.plan[place + 1 :])
            line = self.follow(state, action, changed)
            patience -= 1
            if (line.value, -len(line.plan)) > (best.value, -len(best.plan)):
                best = line
            if line.hope > guide.hope:
                guide, patience, untried = line, encouraged, _changes(line)
        return best

    def usual(self, state: State) -> Action:
        """The last action without parameters, which mostly means pass or stop; or else the first.

        One that goes on to ask for an amount has a parameter in all but name.
        """
        actions = state.actions
        for action in actions[:0:-1]:
            if not values_of(action) and not (
                self.traits.has_amounts and asks_amount(self._after(state, action), state.player)
            ):
                return action
        return actions[0]

    def is_contest(self, state: State) -> bool:
        """Whether the players take turns to outdo each other at this question, as in an auction."""
        question, actions, seat = question_of(state), state.actions, state.player
        if question not in self._contests:
            fewest = 2 if self.traits.has_amounts else 3
            if len(actions) < fewest or seat is None or not self.traits.has_standing:
                return False
            usual = self.usual(state)
            after = self._after(state, actions[actions[0] is usual])
            is_wide = len(actions) > 2
            for _ in range(_LONGEST):
                if not (self.traits.has_amounts and asks_amount(after, seat)):
                    break
                after, is_wide = self._after(after, after.actions[0]), True
            is_passed_on = question_of(after) == question and after.player != seat
            if is_passed_on and not is_mid_action(state):
                # Ordinary play passes on too. But it has no way out, or ends a turn, or scores.
                is_passed_on = not values_of(usual) and after.turns == state.turns
                is_passed_on = is_passed_on and worth(after, seat) == worth(state, seat)
            if is_wide:
                self._contests[question] = is_passed_on
        return self._contests.get(question, False)

    def bid(self, state: State) -> Action:
        """In a contest, give up as much as half of what there is to gain over dropping out.

        The least that beats the others would only be beaten in turn, hundreds of times.
        """
        outcomes = self._outcomes(state, is_whole=True)
        usual, best = next(iter(outcomes)), max(outcomes.values())
        if best <= outcomes[usual]:
            return usual
        enough = (a for a, value in outcomes.items() if 2 * value >= best + outcomes[usual])
        return min(enough, key=outcomes.__getitem__)

    def settled(self, state: State, among: tuple[int, ...] | None = None) -> State:
        """The end of an action if all do the usual thing; or where it passes beyond some seats."""
        for _ in range(_LONGEST):
            self._effort -= 1
            if not self._is_unfinished(state) or (among and state.player not in (*among, None)):
                break
            state = self._after(state, self.usual(state))
        return state

    def _is_unfinished(self, state: State) -> bool:
        is_in_contest = self._contests.get(question_of(state), False)
        return is_in_contest or is_under_way(state) or state.is_chance

    def _after(self, state: State, action: Action) -> State:
        self.steps += 1
        return state.apply(action)

    def _finish(self, state: State, plan: Plan | None, room: int) -> Line:
        if not room or not self._is_unfinished(state):
            return self._ending_at(state)
        seat, actions, room = state.player, state.actions, room - 1
        self._effort -= 1
        is_own, may_think = seat == self._seat, self._effort > 0
        if seat is None:
            action = chance_outcome(state, self.generator)
        elif may_think and self.is_contest(state):
            action, is_own = self.bid(state), False
        elif self._contests.get(question_of(state)):
            action = self.usual(state)
        elif not is_own and self._active not in (seat, self._seat):
            # What a third player does about the active player's action is no concern of the seat's.
            if self.is_brief:
                return self._ending_at(state)
            action, is_own = self.usual(state), True
        elif len(actions) == 1:
            action = actions[0]
        elif len(actions) == 2 and may_think:
            line = self._either(state, seat, plan, room)
            return line if is_own else line._replace(involves_others=True)
        else:
            return self._planned(state, seat, plan, room)
        line = self._finish(self._after(state, action), plan, room)
        return line if is_own else line._replace(involves_others=True)

    def _ending_at(self, state: State) -> Line:
        value = worth(state, self._seat)
        return Line(state, value, value)

    def _either(self, state: State, seat: int, plan: Plan | None, room: int) -> Line:
        """A choice of two is looked at both ways. On a tie, the player lets things be."""
        usual = self.usual(state)
        other = state.actions[state.actions[0] is usual]
        taken, left = (self._finish(self._after(state, a), plan, room) for a in (usual, other))
        if seat == self._seat:
            better = left if left.value > taken.value else taken
            return better._replace(hope=max(taken.hope, left.hope))
        margin = worth(taken.end, seat) - worth(left.end, seat)
        if margin < 0:
            taken, left = left, taken
        # More than the margin itself, so that paying it in full counts as progress.
        return taken._replace(hope=max(taken.hope, left.hope - abs(margin) * 9 / 8 - 1))

    def _planned(self, state: State, seat: int, plan: Plan | None, room: int) -> Line:
        """Take the plan's first choice that fits, and use it up."""
        question, actions = question_of(state), state.actions
        for place, (chooser, asked, action) in enumerate(plan or ()):
            if plan and chooser == seat and asked == question and action in actions:
                action = actions[actions.index(action)]
                plan = (*plan[:place], *plan[place + 1 :])
                break
        else:
            action = self._unplanned(state, seat, is_random=plan is None)
        line = self._finish(self._after(state, action), plan, room)
        choice = seat, question, action
        if seat == self._seat:
            return line._replace(plan=(choice, *line.plan), others=(actions, *line.others))
        return line._replace(answers=(choice, *line.answers), involves_others=True)

    def _unplanned(self, state: State, seat: int, *, is_random: bool) -> Action:
        if seat == self._seat and is_random:
            return state.actions[self.generator.below(len(state.actions))]
        if seat == self._seat or self._effort <= 0:
            return self.usual(state)
        outcomes = self._outcomes(state, is_whole=False)
        return max(outcomes, key=outcomes.__getitem__)

    def _outcomes(self, state: State, *, is_whole: bool) -> dict[Action, float]:
        """What some of the actions, the usual one first, are worth to their player."""
        seat, actions = state.player, state.actions
        assert seat is not None
        among = None if is_whole else (seat, self._active)
        some = dict.fromkeys((self.usual(state), *actions[:: -(-len(actions) // _ANSWERS)]))
        return {a: worth(self.settled(self._after(state, a), among), seat) for a in some}


def _changes(line: Line) -> list[tuple[int, Action]]:
    """Each place in a line's plan, with each action that could stand there instead."""
    return [
        (place, action)
        for place, actions in enumerate(line.others)
        for action in actions
        if action is not line.plan[place][2]
    ]
