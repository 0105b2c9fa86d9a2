import random

import pytest
from scipy import stats

from rulelang.lab import intervals, simulate
from tests.lab.games import bundled


@pytest.mark.parametrize("freedom", [1, 2, 6, 7, 8, 30, 10_000])
def test_students_point_agrees_with_scipy(freedom):
    assert intervals.student(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), abs=2e-4)


@pytest.mark.parametrize(("hits", "trials"), [(0, 10), (3, 10), (10, 10), (451, 1000)])
def test_a_share_has_wilsons_interval(hits, trials):
    share = intervals.share(hits, trials)

    expected = stats.binomtest(hits, trials).proportion_ci(method="wilson")
    assert (share.low, share.high) == pytest.approx(expected)


def test_a_mean_has_students_interval():
    values = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5]
    mean = intervals.mean(len(values), sum(values), sum(v * v for v in values))

    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (mean.low, mean.high) == pytest.approx(expected, abs=1e-4)


def test_one_game_gives_no_bounds():
    assert 1e9 in intervals.mean(1, 5, 25)


def test_seats_that_always_agree_count_as_one_trial():
    # In each of 100 games, all four seats hit or all four miss.
    together = intervals.clustered_share(100, 4 * 30, 400, (16 * 30, 16 * 70, 16 * 100))

    alone = intervals.share(30, 100)
    assert (together.low, together.high) == pytest.approx((alone.low, alone.high), abs=1e-3)


def test_paired_shares_hold_a_small_true_difference():
    draw, held = random.Random(1), 0
    for _ in range(1000):
        gaps = draw.choices([-1, 0, 1], [0.01, 0.95, 0.04], k=60)
        held += 0.03 in intervals.paired_shares(60, sum(gaps), sum(map(abs, gaps)))

    assert held >= 940


def test_intervals_hold_the_exact_values_of_kuhn_poker():
    runs = [simulate(bundled("kuhn_poker"), games=60, seed=seed) for seed in range(200)]

    # By the game tree, under random play: p1 gains 1/8 of a chip, and wins 9 games in 16.
    assert 180 <= sum(1 / 8 in run.seats[0].score for run in runs) <= 197
    assert 180 <= sum(9 / 16 in run.seats[0].win_rate for run in runs) <= 197
