"""Signs that a run's bots are not really playing, so that its figures say little of the game."""

from __future__ import annotations

import math
from collections.abc import Iterator
from enum import StrEnum

import attrs

from rulelang import engine
from rulelang.lab import intervals
from rulelang.lab.greedy import Greedy
from rulelang.lab.habits import REACH
from rulelang.lab.lookahead import STANDING
from rulelang.lab.match import Plan
from rulelang.lab.tally import Sums

_RANDOM = "random"
#: The least evidence for a hint: games, turns in which an action was legal, and amounts chosen.
_GAMES, _TURNS, _AMOUNTS = 5, 100, 20
#: Games that all stop at a smaller number of turns than this are more likely to be just short.
_LONG = 20


class HintKind(StrEnum):
    NO_STANDING = "no_standing"
    TURN_LIMIT = "turn_limit"
    UNUSED_ACTION = "unused_action"
    NO_BETTER_THAN_RANDOM = "no_better_than_random"
    SCATTERED_AMOUNTS = "scattered_amounts"
    ODD_AMOUNTS = "odd_amounts"


@attrs.frozen
class Hint:
    """One sign that the bots are not really playing. `text` says it in a sentence or two.

    `bot` and `action` are None if it is not about one. `value` is the figure that gave it away,
    and `reference` what that is set against; the manual has both for each kind.
    """

    kind: HintKind
    text: str
    bot: str | None = None
    action: str | None = None
    value: float | None = None
    reference: float | None = None


def hints_of(plan: Plan, arm: int, sums: Sums) -> tuple[Hint, ...]:
    if not sums.games:
        return ()
    game = plan.arms[arm]
    build = engine.build(game, engine.Mode(len(plan.bots)))
    actions = list(dict.fromkeys(kind.name for kind in build.actions))
    outline = engine.outline(game)
    hints = [*_turn_limit(sums, len(outline.endings) == 1 or outline.longest_game is not None)]
    for name, bot in dict(zip(plan.names, plan.bots, strict=True)).items():
        if (bot == Greedy.name or isinstance(bot, Greedy)) and not build.measures.get(STANDING):
            text = (
                f"{name} has no measure called standing to steer by, so it plays at random "
                "unless it can win at once. Add one, or use search."
            )
            hints.append(Hint(HintKind.NO_STANDING, text, name))
        elif name != _RANDOM:
            hints += _against_random(plan, sums, name)
            for action in actions:
                hints += _unused(sums, name, action)
                hints += _amounts(plan, sums, name, action)
    return tuple(hints)


def _turn_limit(sums: Sums, may_be_fixed: bool) -> Iterator[Hint]:
    """Nearly all the games last just as long as the longest, though they could end otherwise."""
    longest = sums.extremes["turns",][1]
    share = sums.totals["lasted", longest] / sums.games
    if may_be_fixed and share == 1:
        return
    if sums.games >= _GAMES and longest >= _LONG and share >= 0.8:
        text = (
            f"{share:.0%} of the games stopped after exactly {longest:,} turns. If that is a "
            "turn limit, the bots are not bringing the game to its end."
        )
        yield Hint(HintKind.TURN_LIMIT, text, value=share, reference=longest)


def _unused(sums: Sums, bot: str, action: str) -> Iterator[Hint]:
    offered, taken = sums.totals["offered", bot, action], sums.totals["taken", bot, action]
    turns = sums.totals["turns with a choice", bot]
    if offered >= max(_TURNS, 0.75 * turns) and taken <= offered / 500:
        took = f"only in {taken:,} of them" if taken else "in none"
        text = (
            f"{bot} could have taken the action {action} in {offered:,} of its {turns:,} turns, "
            f"and did so {took}. If it is worth taking, the bot does not see why."
        )
        yield Hint(HintKind.UNUSED_ACTION, text, bot, action, taken, offered)


def _against_random(plan: Plan, sums: Sums, bot: str) -> Iterator[Hint]:
    """Only where the seats cannot explain it, and the games have losers as well as winners."""
    ours, theirs = plan.names.count(bot), plan.names.count(_RANDOM)
    totals = sums.totals
    if not (theirs and plan.rotate) or 2 * totals["winners", 1] < sums.games:
        return
    wins, fair = totals["bot wins", bot], ours / (ours + theirs)
    share = intervals.share(wins, wins + totals["bot wins", _RANDOM])
    # A bot may rightly lose often and win much, as at poker.
    score = intervals.mean(
        sums.games, totals["bot score", bot], sums.squares["bot score", bot], per=ours
    )
    scores_more = score.low > totals["bot score", _RANDOM] / theirs / sums.games
    if share.low <= fair and share.high < fair + 0.25 * (1 - fair) and not scores_more:
        text = (
            f"{bot} does no better than random: it has {share.value:.0%} of the wins of the two, "
            f"where luck alone would give it {fair:.0%}."
        )
        yield Hint(HintKind.NO_BETTER_THAN_RANDOM, text, bot, None, share.value, fair)


def _amounts(plan: Plan, sums: Sums, bot: str, action: str) -> Iterator[Hint]:
    totals = sums.totals
    if (times := totals["amounts", bot, action]) < _AMOUNTS:
        return
    mean = totals["amount", bot, action] / times
    reach = totals["reach", bot, action] / times / REACH
    spread = math.sqrt(max(0, totals["reach squared", bot, action] / times / REACH**2 - reach**2))
    # An even spread has 0.29, and a bot that takes either the least or the most has up to 0.5.
    if 0.3 < reach < 0.7 and 0.24 < spread < 0.38:
        text = (
            f"The amounts that {bot} chooses for {action} are scattered over all that is allowed, "
            f"as random ones would be. Their mean is {mean:,.0f}."
        )
        yield Hint(HintKind.SCATTERED_AMOUNTS, text, bot, action, mean)
    others = set(plan.names) - {bot}
    if (theirs := sum(totals["amounts", other, action] for other in others)) >= _AMOUNTS:
        usual = sum(totals["amount", other, action] for other in others) / theirs
        if mean > 3 * max(1, usual):
            text = (
                f"{bot} chooses a mean amount of {mean:,.0f} for {action}, where the other bots "
                f"choose {usual:,.0f}. One side misjudges it."
            )
            yield Hint(HintKind.ODD_AMOUNTS, text, bot, action, mean, usual)
