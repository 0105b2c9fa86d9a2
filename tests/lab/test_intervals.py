import math
import random

import pytest
from scipy import stats

from rulelang.lab import compare, intervals, simulate, sweep
from tests.lab.games import bundled, game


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


@pytest.mark.parametrize("games", [1, 5, 20, 50, 200])
def test_a_mean_of_zeros_and_ones_stays_in_range_and_covers(games):
    found = [intervals.bounded_mean(games, ones, ones, 0, 1) for ones in range(games + 1)]
    held = [
        sum(stats.binom.pmf(range(games + 1), games, p / 100)[[p / 100 in e for e in found]])
        for p in range(1, 100)
    ]

    assert all(0 <= e.low <= e.value <= e.high <= 1 and e.low < e.high for e in found)
    assert sum(held) / len(held) > 0.94
    assert min(held) > 0.8  # Wilson's own dips, where a single hit is already a surprise


LOPSIDED = """
    game "Lopsided"
    players 2
    option sides = 10 in 2..100
    var luck = 0
    turn: me acts
    action throw: luck = random(1..sides)
    action rest:
        require luck == 2
    measure windfall = 50 if luck == 1 else 1 if luck == 2 else 0
    ending over:
        when turns == 2 or luck == 1
        winners p2 if luck == 1 else p1
"""


@pytest.mark.parametrize("games", [3, 10, 30])
def test_no_interval_of_a_run_leaves_the_possible_range(games):
    rules = game(LOPSIDED)
    for seed in range(20):
        run = simulate(rules, games=games, seed=seed)
        ranges = [(record.score, 0, 1) for record in (*run.seats, *run.bots.values())]
        ranges += [(run.turns, 0, math.inf), (run.actions["rest"].per_game, 0, math.inf)]
        if games >= 10:
            ranges += [(run.turns, 1, 2), (run.measures["windfall"].mean, 0, 50)]

        assert all(low <= e.low <= e.value <= e.high <= high for e, low, high in ranges)
        assert run.seats[0].score.low < run.seats[0].score.high


def test_intervals_keep_to_the_scores_that_a_game_declares():
    for seed in range(10):
        score = simulate(bundled("tic_tac_toe"), games=3, seed=seed).seats[0].score

        assert -1 <= score.low < score.high <= 1


def test_no_interval_of_a_comparison_leaves_the_possible_range():
    arms = sweep(game(LOPSIDED), "sides", [100, 2])
    for seed in range(5):
        uses = compare(arms, games=2, seed=seed).difference("sides=2", "uses of throw")
        windfall = compare(arms, games=8, seed=seed).difference("sides=2", "final windfall")

        assert 0 <= uses.after.low <= uses.after.high <= 100
        assert -100 <= uses.change.low <= uses.change.high <= 100
        assert -50 <= windfall.change.low <= windfall.change.high <= 50
