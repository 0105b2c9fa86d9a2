"""What every game must do, whatever its claims say. Each check raises PlayError."""

from __future__ import annotations

import random
from collections.abc import Callable

from rulelang import PlayError, RulelangError, State, engine, from_json
from rulelang.errors import Problem

#: Looks at one state, and raises if it is wrong.
Watch = Callable[[State], object]

#: A turn has no end if this many games, of this many random steps each, stay within it.
_PROBES, _PROBE_STEPS = 5, 4_000
LONG_GAME = 100_000


class Endless(PlayError):
    """Random play does not get out of a turn."""


class EndlessGame(PlayError):
    """Random play does not get to the end of the game."""


def at_random(state: State, rng: random.Random) -> State:
    """The state after one step of uniform play, with chance at its true odds."""
    actions = engine.chance_tickets(state) if state.is_chance else state.actions
    return state.apply(actions[int(rng.random() * len(actions))])


def turn_can_end(state: State, probes: int = _PROBES, steps: int = _PROBE_STEPS) -> None:
    turn = engine.outline(state.game).turn
    if turn is None:
        return
    rng = random.Random(0)
    for _ in range(probes):
        later = state
        for _ in range(steps):
            if later.is_over or later.turns != state.turns:
                return
            try:
                later = at_random(later, rng)
            except PlayError:
                return  # A different fault, which the search reports with the steps to it.
    message = f"this turn never ends: {probes * steps:,} random steps found no way out of it"
    asking = engine.decision_of(later)
    raise Endless(Problem(asking.span if asking else turn, message), state)


def a_limit_may_lie_ahead(state: State) -> bool:
    """Whether some option could be a limit on turns or rounds that is off, or not yet reached."""
    return any(
        value is None or (type(value) is int and value * state.players >= state.turns > 0)
        for value in state.game.options.values()
    )


def endless_game(state: State) -> EndlessGame:
    message = (
        f"the game does not end: it was still going after {LONG_GAME:,} more steps of random "
        "play; give it a turn limit"
    )
    return EndlessGame(Problem(engine.build_of(state).span, message), state)


def within_bounds(state: State) -> None:
    """The game keeps to the `scores` and `longest game` that it declares."""
    game = state.game
    scores, longest = engine.bounds(game, engine.build_of(state).mode)
    if scores and state.is_over and not all(scores[0] <= s <= scores[1] for s in state.scores):
        line = engine.outline(game).score_range
        message = f"the scores {list(state.scores)} are outside these bounds"
    elif longest is not None and sum(a.name != engine.CHANCE for a in state.history) > longest:
        line, message = engine.outline(game).longest_game, "a game has gone on for longer than this"
    else:
        return
    assert line is not None
    raise PlayError(Problem(line, message), state)


def measures_work(state: State) -> None:
    for name, takes_seat in engine.build_of(state).measures.items():
        for seat in range(state.players) if takes_seat else (None,):
            state.measure(name, seat)


def save_opens(state: State) -> None:
    """A saved game opens as the same game, with everything in the same place."""
    try:
        opened = from_json(state.to_json())
        # A view lists only the cards that have variables, and claims may add to those too.
        views = ({**engine.full_view(each), "cards": None} for each in (opened, state))
        is_same = opened == state and _is_within(*views)
        reason = "" if is_same and opened.actions == state.actions else "it differs"
    except RulelangError as error:
        reason = str(error)
    if reason:
        message = f"this game does not survive being saved and opened: {reason}"
        raise PlayError(Problem(engine.build_of(state).span, message), state)


def _is_within(part: object, whole: object) -> bool:
    """Equal, but for the variables that claims add for their own book-keeping."""
    if isinstance(part, dict) and isinstance(whole, dict):
        return all(key in whole and _is_within(part[key], whole[key]) for key in part)
    if isinstance(part, list) and isinstance(whole, list) and part:
        return len(part) == len(whole) and all(map(_is_within, part, whole))
    return part == whole
