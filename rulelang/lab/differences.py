"""How one set of rules differs from another on the same seeds, and which differences are real."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from enum import auto

import attrs

from rulelang.engine import seat_name
from rulelang.lab import intervals
from rulelang.lab.facts import PORTIONS
from rulelang.lab.intervals import Estimate
from rulelang.lab.lookahead import STANDING
from rulelang.lab.means import Means
from rulelang.lab.results import Results
from rulelang.lab.tally import Key, Sums, Tally
from rulelang.lab.wording import spoken
from rulelang.words import Tag

#: The chance allowed that any difference in a family is called real when none is.
_FALSE_ALARMS = 0.05


class Verdict(Tag):
    REAL = auto()
    POSSIBLE = auto()
    UNCLEAR = auto()


@attrs.frozen
class Difference:
    """One figure under the baseline's rules (`before`) and under those called `rules` (`after`).

    `change` is after less before, and `ratio` after over before, where that means something.
    `p_value` tests this figure alone; `is_real` also allows for how many figures were tested.
    """

    rules: str
    figure: str
    is_share: bool
    #: Whether the figure counts the uses of an action in 100 decisions.
    is_use: bool
    before: Estimate
    after: Estimate
    change: Estimate
    ratio: Estimate | None
    p_value: float
    is_real: bool = False

    @property
    def verdict(self) -> Verdict:
        """Real; or possible, if the interval leaves out 0 as some would by luck; or unclear."""
        unless_real = Verdict.UNCLEAR if 0 in self.change else Verdict.POSSIBLE
        return Verdict.REAL if self.is_real else unless_real


@attrs.frozen
class _Figure:
    name: str
    key: Key
    is_share: bool = False
    per: int = 1
    is_use: bool = False


def differences(results: dict[str, Results], tally: Tally) -> tuple[Difference, ...]:
    base, *others = results.values()
    means = [Means(r.game, r.players, s) for r, s in zip(results.values(), tally.sums, strict=True)]
    found = [
        _difference(label, figure, means[0], means[arm], tally.differences[arm - 1])
        for arm, (label, other) in enumerate(zip(list(results)[1:], others, strict=True), 1)
        for figure in _figures(base, other)
        if tally.sums[0].squares[figure.key] or tally.sums[arm].squares[figure.key]
    ]
    # Two families, or the many actions would blunt the test of the few main figures.
    families = [d for d in found if not d.is_use], [d for d in found if d.is_use]
    real = {id(d) for family in families for d in _holm(family) if 0 not in d.change}
    return tuple(attrs.evolve(d, is_real=id(d) in real) for d in found)


def _figures(base: Results, other: Results) -> Iterator[_Figure]:
    yield _Figure("turns", ("turns",))
    yield _Figure("decisions", ("decisions",))
    has_scores = any(r.score.value != r.win_rate.value for r in (*base.seats, *other.seats))
    for seat in range(base.players):
        yield _Figure(f"wins of {seat_name(seat)}", ("wins", seat), is_share=True)
    for seat in range(base.players if has_scores else 0):
        yield _Figure(f"score of {seat_name(seat)}", ("score", seat))
    for bot in base.bots if len(base.bots) > 1 else ():
        yield _Figure(f"wins of bot {bot}", ("bot wins", bot), is_share=True)
    yield _Figure("games with several winners", ("winners", 2), is_share=True)
    yield _Figure("games with no winner", ("winners", 0), is_share=True)
    for name in {**base.endings, **other.endings}:
        yield _Figure(f"games ended by {spoken(name)}", ("ending", name), is_share=True)
    for name, measure in base.measures.items():
        if name == STANDING:
            continue  # It steers the bots, and says nothing about the game.
        if name in other.measures and len(other.measures[name].seats) == len(measure.seats):
            yield _Figure(f"final {spoken(name)}", ("measure", name), per=len(measure.seats) or 1)
    for name in {**base.actions, **other.actions}:
        # Not the count, or a longer game would seem to favour every action.
        yield _Figure(f"uses of {name}", ("portion", name), per=PORTIONS // 100, is_use=True)


def _difference(label: str, figure: _Figure, base: Means, other: Means, gaps: Sums) -> Difference:
    games = gaps.games
    before, after, gap = (
        (sums.totals[figure.key], sums.squares[figure.key])
        for sums in (base.sums, other.sums, gaps)
    )
    ratio = None
    if figure.is_share:
        ends = [intervals.share(total, games) for total, _ in (before, after)]
        change = intervals.paired_shares(games, *gap)
        # McNemar's exact test: only the seeds on which the two disagree say anything.
        total, disagreements = gap
        p_value = _sign_test((disagreements + total) // 2, disagreements)
    else:
        key, per = figure.key, figure.per
        ends = [base.of(key, per), other.of(key, per)]
        (low, high), (least, most) = base.range_of(key, per), other.range_of(key, per)
        change = intervals.mean(games, *gap, per=per)
        change = intervals.within(change, (least - high) / per, (most - low) / per)
        p_value = _paired_test(games, *gap)
        if games > 1 and ends[0].low > 0:
            ratio = _ratio(games, before, after, gap[1])
            ratio = intervals.within(ratio, 0.0 if least >= 0 else -math.inf, math.inf)
    return Difference(
        label, figure.name, figure.is_share, figure.is_use, ends[0], ends[1], change, ratio, p_value
    )


def _sign_test(ups: int, changes: int) -> float:
    from scipy import stats  # type: ignore[import-untyped]

    return float(stats.binomtest(ups, changes).pvalue) if changes else 1.0


def _paired_test(games: int, total: int, squares: int) -> float:
    from scipy import stats

    if games < 2 or not total:
        return 1.0
    if not (error := intervals.standard_error(games, total, squares)):
        return _sign_test(games, games)
    return float(2 * stats.t.sf(abs(total / games) / error, games - 1))


def _ratio(games: int, before: tuple[int, int], after: tuple[int, int], gaps: int) -> Estimate:
    """The ratio of two paired means, by the delta method. `gaps` sums the squared differences."""
    (x, xx), (y, yy) = before, after
    products = (xx + yy - gaps) // 2
    residuals = (yy * x * x - 2 * x * y * products + y * y * xx) / (x * x)
    margin = intervals.student(games - 1) * math.sqrt(residuals * games / (games - 1)) / x
    return Estimate(y / x, y / x - margin, y / x + margin)


def _holm(family: Sequence[Difference]) -> Iterator[Difference]:
    """The differences that stand up when so many are tested at once, by Holm's method."""
    for rank, difference in enumerate(sorted(family, key=lambda d: d.p_value)):
        if difference.p_value * (len(family) - rank) >= _FALSE_ALARMS:
            return
        yield difference
