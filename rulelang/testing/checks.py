"""What every game must do, whatever its claims say. Each check raises PlayError."""

from __future__ import annotations

import random
from collections.abc import Callable
from typing import cast

from rulelang import Game, PlayError, RulelangError, State, from_json
from rulelang.errors import Problem, Span
from rulelang.runtime.view import Viewer

#: Looks at one state, and raises if it is wrong.
Watch = Callable[[State], object]

#: A turn has no end if this many games, of this many random steps each, stay within it.
_PROBES, _PROBE_STEPS = 5, 4_000
LONG_GAME = 100_000


class Endless(PlayError):
    """Random play does not get out of a turn."""


class EndlessGame(PlayError):
    """Random play does not get to the end of the game."""


def game_of(state: State) -> Game:
    return cast(Game, state._machine.rules)


def at_random(state: State, rng: random.Random) -> State:
    """The state after one step of uniform play, with chance at its true odds."""
    ask = state._slots[0]
    actions = ask[0](state._slots, ask, True) if state.is_chance else state.actions
    return state.apply(actions[int(rng.random() * len(actions))])


def turn_can_end(state: State, probes: int = _PROBES, steps: int = _PROBE_STEPS) -> None:
    turn = game_of(state)._rules.one("turn")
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
    raise Endless(Problem(_asking(later) or turn.span, message), state)


def _asking(state: State) -> Span | None:
    decision = state._machine.decisions.get(state._slots[0][0])
    return decision and decision.span


def a_limit_may_lie_ahead(state: State) -> bool:
    """Whether some option could be a limit on turns or rounds that is off, or not yet reached."""
    return any(
        value is None or (type(value) is int and value * state.players >= state.turns > 0)
        for value in game_of(state).options.values()
    )


def endless_game(state: State) -> EndlessGame:
    message = (
        f"the game does not end: it was still going after {LONG_GAME:,} more steps of random "
        "play; give it a turn limit"
    )
    return EndlessGame(Problem(state._machine.span, message), state)


def within_bounds(state: State) -> None:
    """The game keeps to the `scores` and `longest game` that it declares."""
    game, machine = game_of(state), state._machine
    program, parts = game._program(machine.mode), game._rules.parts
    if program.score_range is not None and state.is_over:
        low, high = program.score_range
        if not all(low <= score <= high for score in state.scores):
            message = f"the scores {list(state.scores)} are outside these bounds"
            raise PlayError(Problem(parts["score_range", "score_range"].span, message), state)
    longest = program.longest_game
    if longest is not None and sum(step.name != "chance" for step in state.history) > longest:
        message = "a game has gone on for longer than this"
        raise PlayError(Problem(parts["longest", "longest"].span, message), state)


def measures_work(state: State) -> None:
    for name, (_, takes_seat) in state._machine.measures.items():
        for seat in range(state.players) if takes_seat else (None,):
            state.measure(name, seat)


def save_opens(state: State) -> None:
    """A saved game opens as the same game, with everything in the same place."""
    try:
        opened = from_json(state.to_json())
        is_same = opened == state and _is_within(_contents(opened), _contents(state))
        reason = "" if is_same and opened.actions == state.actions else "it differs"
    except RulelangError as error:
        reason = str(error)
    if reason:
        message = f"this game does not survive being saved and opened: {reason}"
        raise PlayError(Problem(state._machine.span, message), state)


def _contents(state: State) -> object:
    # The view lists only the cards that have variables, and claims may add to those too.
    return {**Viewer(state._machine, state._slots, None).everything(), "cards": None}


def _is_within(part: object, whole: object) -> bool:
    """Equal, but for the variables that claims add for their own book-keeping."""
    if isinstance(part, dict) and isinstance(whole, dict):
        return all(key in whole and _is_within(part[key], whole[key]) for key in part)
    if isinstance(part, list) and isinstance(whole, list) and part:
        return len(part) == len(whole) and all(map(_is_within, part, whole))
    return part == whole
