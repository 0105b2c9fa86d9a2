"""Movement on the Monopoly board, against landing probabilities that others worked out."""

import pytest

from tests.benchmarks import landing

THROWS = 50_000


def test_the_exact_odds_match_all_41_published_figures():
    assert landing.exact() == pytest.approx(landing.PUBLISHED, abs=0.0001)


def test_staying_in_jail_gives_the_odds_of_a_separately_computed_chain():
    found = landing.exact(pays_at_once=False)

    in_jail, go, illinois = found[landing.PRISONER], found[0], found[24]
    assert (in_jail, go, illinois) == pytest.approx((9.3855, 2.9183, 2.9955), abs=0.0001)


@pytest.mark.parametrize("card_draw", ["independent", "cycle"])
def test_seeded_throws_land_as_often_as_published(card_draw):
    # Four binomial standard errors, which fair dice exceed on one of 41 figures about once in
    # 400 runs. The fixed order of a cycling deck is allowed what it is after a million throws.
    bias = landing.TOLERANCES[card_draw] - landing.TOLERANCES["independent"]

    found = landing.simulated(card_draw, THROWS, seed=0)

    for place, percent in enumerate(landing.PUBLISHED):
        error = (percent * (100 - percent) / THROWS) ** 0.5
        assert abs(found[place] - percent) <= 4 * error + bias, place
