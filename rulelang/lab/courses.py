"""Ways for a seat to spend the rest of its turn, for the search to choose among.

One action at a time misses what only several bring about, such as moving two cards to make room
for a third. So sequences are built up, an action longer in each round, from the most promising.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from rulelang import Action, State
from rulelang.engine import asks_again, question_of
from rulelang.lab.lookahead import Plan, Traits, is_under_way, uses_chance, worth
from rulelang.lab.ranking import play_on, ranked

#: The greedy bot's best actions that are tried in each state, and its best ways to begin on each.
_BRANCHES, _VARIANTS = 24, 4
#: The most actions in a course, and those after which fewer courses are taken further.
_LONGEST, _BROAD = 8, 6
#: What rivals' standings count against a seat's own. With 1, a shared standing would cancel out.
_RIVALRY = 0.5

#: An action, and a way to finish it.
Move = tuple[Action, Plan]
#: Moves up to the end of a turn, or to one that uses chance: what follows hangs on its outcome.
Course = tuple[Move, ...]


class Found(NamedTuple):
    course: Course
    end: State
    lead: float

    @property
    def actions(self) -> set[Action]:
        return {action for action, _ in self.course}


def lead(state: State, seat: int) -> float:
    """A seat's worth against the others'. Theirs count what it cannot see, such as their hands."""
    worths = [worth(state, each) for each in range(state.players)]
    own = worths.pop(seat)
    return own - _RIVALRY * sum(worths) / max(1, len(worths))


def finished(traits: Traits, state: State, move: Move, seed: int) -> State:
    return play_on(traits, state, *move, 0, seed)[0]


def courses(traits: Traits, world: State, width: int, seed: int) -> list[Course]:
    """Some good and varied courses in one sample, and every course of one move.

    `width` is how many are taken further in each round.
    """
    seat = world.player
    assert seat is not None
    whole: list[Found] = []
    begun, seen = [Found((), world, 0)], set[Hashable]()
    for length in range(1, _LONGEST + 1):
        longer = []
        for course, state, _ in begun:
            for move in likely_moves(traits, state, seed):
                end = finished(traits, state, move, seed)
                goes_on = _goes_on(state, end)
                if not goes_on and end.player is not None and end.turns == world.turns:
                    end = play_on(traits, state, *move, 1, seed)[0]
                found = Found((*course, move), end, lead(end, seat))
                if not goes_on:
                    whole.append(found)
                elif (key := (found.lead, end.actions)) not in seen:
                    seen.add(key)
                    longer.append(found)
        begun = (
            _varied(longer, width // 2, width)
            if length <= _BROAD
            else _varied(longer, 1, width // 4)
        )
    # Of those that come to the same, the shortest is written last.
    distinct = {found.lead: found for found in reversed(whole + begun)}
    chosen = _varied([*distinct.values()], width // 4, 1 + width // 2)
    return [found.course for found in (*chosen, *(f for f in whole if len(f.course) == 1))]


def continued(traits: Traits, state: State, move: Move, seed: int) -> Course:
    """The course that begins with a move and goes on greedily."""
    course = [move]
    while len(course) < _LONGEST:
        before, state = state, finished(traits, state, course[-1], seed)
        if not _goes_on(before, state):
            break
        course.append(_best(traits, state, (), 1, seed)[0])
    return tuple(course)


def play_course(
    traits: Traits, world: State, course: Course, turns: int, seed: int
) -> tuple[State, int]:
    """As `play_on`, but the seat first keeps to a course for as long as it can."""
    state, move = world, course[0]
    for following in course[1:]:
        after = finished(traits, state, move, seed)
        if after.player != world.player or after.turns != world.turns:
            break
        if following[0] not in after.actions:
            break
        state, move = after, following
    end, steps = play_on(traits, state, *move, turns, seed)
    return end, steps + len(course)


def likely_moves(traits: Traits, state: State, seed: int) -> Iterator[Move]:
    """The best actions. One that goes on to ask which card, say, comes with several answers."""
    for action, plan in _best(traits, state, (), _BRANCHES, seed):
        yield action, plan
        if plan and (asking := state.apply(action)).player == state.player:
            seat, question, planned = plan[0]
            if question == question_of(asking):
                for choice, rest in _best(traits, asking, plan, _VARIANTS, seed):
                    if (choice, rest) != (planned, plan[1:]):
                        yield action, ((seat, question, choice), *rest)


def _best(traits: Traits, state: State, plan: Plan, most: int, seed: int) -> list[Move]:
    return ranked(traits, state, plan, lambda _: state, most, seed)


def _goes_on(before: State, after: State) -> bool:
    """Whether the same seat has more to do in its turn, and chance has shown it nothing new."""
    if after.player != before.player or after.turns != before.turns or uses_chance(before, after):
        return False
    return is_under_way(before) or asks_again(before, after)


def _varied(all_found: list[Found], best: int, most: int) -> list[Found]:
    """The best; then the best with an action that none of those has, or without one that all have.

    A course that holds a card back, say, looks poor until the others have had their turns.
    """
    chosen: list[Found] = []
    in_any: set[Action] = set()
    in_all: set[Action] = set()
    for found in sorted(all_found, key=lambda found: -found.lead):
        if len(chosen) == most:
            break
        actions = found.actions
        if len(chosen) < best or actions - in_any or in_all - actions:
            in_any, in_all = in_any | actions, in_all & actions if chosen else actions
            chosen.append(found)
    return chosen
