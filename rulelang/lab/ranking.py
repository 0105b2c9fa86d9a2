"""Put a seat's actions in order, by where each leaves its standing once it is finished.

`native/c/ranking.c` does the same, step for step, so the two change together.
"""

from __future__ import annotations

from enum import IntEnum

import attrs

from rulelang import Action, State, engine
from rulelang.engine import active_seat, asks_again, question_of, values_of
from rulelang.lab.lookahead import (
    STANDING,
    Line,
    Lookahead,
    Plan,
    Traits,
    asks_amount,
    is_under_way,
    uses_chance,
    worth,
)  # fmt: skip
from rulelang.lab.situation import Deals

#: Deals over which an action is averaged, if its outcome hangs on chance or on another's answer;
#: and those that are enough if the same action leads after each.
_SAMPLES, _ENOUGH = 6, 3
#: How many of the most promising actions get that trouble.
_SHORTLIST = 4
#: In mid-action the most promising next step has the rest of the plan revised. In a payment this
#: many have at first, and none later.
_REVISED = 5
#: Actions after which playing on stops short, should the turns not go by.
_FURTHEST = 200
#: What the C code leaves to Python, since few games or few states need it.
_HELPERS = STANDING, worth, engine.is_mid_pick, asks_amount, engine.chance_tickets


class _Tier(IntEnum):
    """An action that leads back to the same question is an extra.

    It is compared with doing nothing, not with the actions that move the game on: those will still
    be there afterwards, and a player who fears the next throw must not put it off by selling up.
    """

    IDLE_EXTRA = 0
    ONWARD = 1
    GAINFUL_EXTRA = 2
    WIN = 3


@attrs.define
class _Option:
    action: Action
    line: Line
    #: The sum of its values in the deals tried, and their mean.
    total: float
    value: float
    lot: int
    tier: _Tier = _Tier.ONWARD


def ranked(
    traits: Traits, world: State, plan: Plan, deals: Deals, most: int, seed: int
) -> list[tuple[Action, Plan]]:
    """The `most` best actions, each with a way to finish it. Ties are in random order.

    In mid-action the ways start from the rest of `plan`.
    """
    if native := engine.native_module(world):
        found: list[tuple[Action, Plan]] | None = native.ranked(
            _HELPERS, traits, world, plan, deals, most, seed
        )
        if found is not None:
            return found
    look = Lookahead(traits, seed)
    if look.is_contest(world):
        return [(look.bid(world), ())]
    options = _options(look, world, plan)
    _try_elsewhere(look, world, options, deals)
    return [(option.action, option.line.plan) for option in options[:most]]


def play_on(
    traits: Traits, world: State, action: Action, plan: Plan, turns: int, seed: int
) -> tuple[State, int]:
    """The state after an action and greedy play by all for some turns; and the steps tried."""
    if native := engine.native_module(world):
        found: tuple[State, int] | None = native.play_on(
            _HELPERS, traits, world, action, plan, turns, seed
        )
        if found is not None:
            return found
    look = Lookahead(traits, seed)
    state = look.follow(world, action, plan).end
    for _ in range(_FURTHEST):
        # `play again` sets the turns back, and this stops there too.
        if state.player is None or not 0 <= state.turns - world.turns < turns:
            break
        if look.is_contest(state):
            look.is_brief = False
            state = look.follow(state, look.bid(state), ()).end
        else:
            state = _options(look, state, ())[0].line.end
    return state, look.steps


def _options(look: Lookahead, world: State, plan: Plan) -> list[_Option]:
    # A player who must hand something over mostly knows the cost before the next one is asked.
    look.is_brief = world.player != active_seat(world) and all(map(values_of, world.actions))
    now = _own_worth(world)
    lines = _lines(look, world, plan, now)
    if look.is_brief and all(line.value == lines[0].value for line in lines):
        look.is_brief = False
        lines = _lines(look, world, plan, now)
    options = [
        _Option(action, line, line.value, line.value, look.generator.below(1 << 30))
        for action, line in zip(world.actions, lines, strict=True)
    ]
    _sort(look, world, options, now)
    return options


def _lines(look: Lookahead, world: State, plan: Plan, now: float) -> list[Line]:
    actions, question = world.actions, question_of(world)
    if not (plan or look.is_brief) or not is_under_way(world):
        return [look.best(world, action, now) for action in actions]
    place = next((i for i, (_, asked, _) in enumerate(plan) if asked == question), len(plan))
    rest = (*plan[:place], *plan[place + 1 :])
    lines = [look.follow(world, action, rest) for action in actions]
    revised = 1 if not look.is_brief else _REVISED if place == len(plan) else 0
    for i in sorted(range(len(lines)), key=lambda i: -lines[i].hope)[:revised]:
        lines[i] = look.improved(world, actions[i], lines[i], None)
    return lines


def _sort(look: Lookahead, world: State, options: list[_Option], now: float) -> None:
    for option in options:
        end, option.tier = option.line.end, _Tier.ONWARD
        if end.is_over and option.value > now:
            option.tier = _Tier.WIN
        elif look.traits.has_standing and asks_again(world, end):
            if option.value > now:
                option.tier = _Tier.GAINFUL_EXTRA
            elif not uses_chance(world, end):
                option.tier = _Tier.IDLE_EXTRA
    options.sort(key=lambda option: (-option.tier, -option.value, option.lot))


def _try_elsewhere(look: Lookahead, world: State, options: list[_Option], deals: Deals) -> None:
    """Average the doubtful options over more deals, where that could change the choice."""
    onward = sum(option.tier is _Tier.ONWARD for option in options)
    doubtful = [
        option
        for option in options[:_SHORTLIST]
        if _is_doubtful(look, world, option.line) and (onward > 1 or option.tier != _Tier.ONWARD)
    ]
    if not doubtful or len(options) < 2:
        return
    now, leader, is_steady = _own_worth(world), options[0], True
    for count in range(2, _SAMPLES + 1):
        other = deals(count)
        luck = _own_worth(other) - now
        for option in doubtful:
            line = look.follow(other, option.action, option.line.plan + option.line.answers)
            option.total += line.value - luck
            option.value = option.total / count
        _sort(look, world, options, now)
        is_steady = is_steady and options[0] is leader
        if is_steady and count == _ENOUGH:
            break


def _is_doubtful(look: Lookahead, world: State, line: Line) -> bool:
    may_surprise = line.involves_others and look.traits.has_secrets
    return may_surprise or uses_chance(world, line.end) or line.end.is_over


def _own_worth(state: State) -> float:
    assert state.player is not None
    return worth(state, state.player)
