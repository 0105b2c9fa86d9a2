"""A seed with the same actions gives the same game. Never edit a digest to pass these."""

import pytest

from rulelang import bundled
from tests.frozen import digests

KEPT = digests.kept()


@pytest.mark.parametrize("name", KEPT)
def test_a_seeded_game_goes_as_it_did(name):
    found = digests.digests_of(KEPT[name]["case"])

    assert found == KEPT[name]["digests"], f'to see the game: python {digests.__file__} "{name}"'


def test_every_bundled_game_and_house_rule_has_digests():
    wanted = set(bundled.paths("", "classics", "variants"))

    assert wanted <= {entry["case"]["rules"] for entry in KEPT.values()}
