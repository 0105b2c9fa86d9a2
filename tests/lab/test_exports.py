"""What other programs read must not depend on their arithmetic, or on the user's settings."""

import csv
import json

import matplotlib
import pytest

from rulelang.lab import compare, simulate, sweep
from tests.lab.games import DICE, game


def test_the_seed_is_also_given_as_text():
    data = json.loads(simulate(game(DICE), games=2, seed=2**63 + 1).to_json())

    assert (data["seed"], data["seed_text"]) == (2**63 + 1, "9223372036854775809")


@pytest.mark.parametrize(("games", "p_value"), [(40, 1.81899e-12), (1100, 2.22507e-308)])
def test_a_small_p_value_keeps_its_digits(games, p_value):
    # Every game is longer, so the sign test gives 2 / 2**games, until no float is small enough.
    comparison = compare(sweep(game(DICE), "rounds", [1, 2]), games=games, seed=1)

    assert json.loads(comparison.to_json())["differences"][0]["p_value"] == p_value
    assert float(next(csv.DictReader(comparison.to_csv().splitlines()))["p_value"]) == p_value


def test_plots_ignore_the_users_settings():
    comparison = compare(sweep(game(DICE), "rounds", [1, 2]), games=5, seed=1)
    own = {"font.size": 30, "axes.facecolor": "black", "savefig.facecolor": "red"}

    with matplotlib.rc_context(own):
        page = comparison.to_html()
        assert matplotlib.rcParams["font.size"] == 30

    assert page == comparison.to_html()
