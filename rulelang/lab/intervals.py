"""95% confidence intervals from sums. They need no scipy, so `simulate` works without it."""

from __future__ import annotations

import math

import attrs

#: The normal distribution's 97.5% point.
Z = 1.959963984540054
#: Student's 97.5% points for 1 to 6 degrees of freedom, where the series below is too rough.
_SMALL_T = (12.706205, 4.302653, 3.182446, 2.776445, 2.570582, 2.446912)
#: With fewer games than this on either side of a yes or no, Student's interval covers badly.
_FEW = 15


@attrs.frozen
class Estimate:
    """A figure and its 95% confidence interval, which is endless if the games were too few.

    `x in estimate` says whether the interval holds x.
    """

    value: float
    low: float = -math.inf
    high: float = math.inf

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high


UNKNOWN = Estimate(math.nan)


def student(freedom: int) -> float:
    """Student's 97.5% point, by the Cornish-Fisher series in the normal one."""
    if freedom <= len(_SMALL_T):
        return _SMALL_T[freedom - 1]
    terms = (
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
    )
    return Z + sum(term / freedom**power for power, term in enumerate(terms, 1))


def standard_error(games: int, total: int, squares: int) -> float:
    return math.sqrt((games * squares - total * total) / (games * games * (games - 1)))


def mean(games: int, total: int, squares: int, *, per: int = 1) -> Estimate:
    """The mean of a number that each game gives, divided by `per`, with Student's interval."""
    if games < 2:
        return Estimate(total / per) if games else UNKNOWN
    margin = student(games - 1) * standard_error(games, total, squares)
    value = total / games
    return Estimate(value / per, (value - margin) / per, (value + margin) / per)


def within(estimate: Estimate, low: float, high: float) -> Estimate:
    """The estimate, without the values that cannot be."""
    if estimate is UNKNOWN:
        return estimate
    return attrs.evolve(
        estimate, low=max(float(low), estimate.low), high=min(float(high), estimate.high)
    )


def bounded_mean(
    games: int, total: int, squares: int, low: float, high: float, *, per: int = 1
) -> Estimate:
    """`mean`, for a number from `low` to `high`. If it is always one of the two, it is a share."""
    estimate, width = mean(games, total, squares, per=per), high - low
    if games > 1 and 0 < width < math.inf and squares == (low + high) * total - games * low * high:
        hits = (total - games * low) / width
        if min(hits, games - hits) < _FEW:
            highs = share(hits, games)
            ends = ((low + width * end) / per for end in (highs.low, highs.high))
            return Estimate(estimate.value, *ends)
    return within(estimate, low / per, high / per)


def share(hits: float, trials: float) -> Estimate:
    """A share of the games, with Wilson's interval, which stays honest near 0 and 1."""
    if not trials:
        return UNKNOWN
    centre = (hits + Z * Z / 2) / (trials + Z * Z)
    margin = Z * math.sqrt(max(0, hits * (trials - hits)) / trials + Z * Z / 4) / (trials + Z * Z)
    value = hits / trials
    return Estimate(
        value, max(0.0, min(value, centre - margin)), min(1.0, max(value, centre + margin))
    )


def clustered_share(games: int, hits: int, trials: int, squares: tuple[int, int, int]) -> Estimate:
    """A share of trials that come several to a game, such as the seats that used a card.

    Seats in one game are not independent: when one wins, the others lose. So the variance is
    taken between games, and Wilson's interval is given the number of independent trials that
    would vary as much. `squares` sums the squares of each game's hits, misses and trials.
    """
    if not trials:
        return UNKNOWN
    of_hits, of_misses, of_trials = squares
    products = (of_trials + of_hits - of_misses) // 2
    spread = of_hits * trials**2 - 2 * hits * trials * products + hits**2 * of_trials
    if spread and games > 1:
        worth = hits * (trials - hits) * trials**2 / spread * (games - 1) / games
    else:
        worth = trials**2 / of_trials
    return attrs.evolve(share(hits / trials * worth, worth), value=hits / trials)


def paired_shares(games: int, total: int, squares: int) -> Estimate:
    """The difference of two shares of the same seeds, with Bonett and Price's interval.

    Each game's difference is -1, 0 or 1. One made-up game each way keeps the interval from
    shrinking to nothing when the two rarely disagree.
    """
    if not games:
        return UNKNOWN
    centre = total / (games + 2)
    margin = Z * math.sqrt(((squares + 2) / (games + 2) - centre**2) / (games + 2))
    return Estimate(total / games, max(-1.0, centre - margin), min(1.0, centre + margin))
