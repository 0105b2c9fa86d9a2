"""The interpreter does what generated Python does, state by state and error by error."""

from collections import Counter
from pathlib import Path

import pytest

import rulelang
from rulelang import bundled, engine
from rulelang.ir import operations as ops
from rulelang.native import expressions
from tests import small
from tests.native.agreement import agreement, generated_agreement, modes

FROZEN = [
    path
    for path in sorted((Path(__file__).parent.parent / "frozen").rglob("*.rules"))
    if engine.begins_as_a_game(path.read_bytes())
]


@pytest.mark.parametrize("name", bundled.paths("", "classics"))
def test_bundled_games_agree(name):
    game = rulelang.load(name)
    counts = agreement(game, modes(engine.table_sizes(game)[0])[1:], [1], 150)

    assert counts["steps"] > 5 and not counts["left"]


@pytest.mark.parametrize("path", FROZEN, ids=lambda path: path.stem)
def test_rules_that_use_every_construct_agree(path):
    game = rulelang.load(path)
    counts = agreement(game, modes(engine.table_sizes(game)[0]), range(2), 100)

    assert counts["steps"] and not counts["left"]


@pytest.mark.parametrize("batch", range(2))
def test_generated_programs_agree(batch):
    counts = sum(map(generated_agreement, range(batch, 72, 2)), Counter())

    assert counts["steps"] > 500 and counts["errors"] > 5
    assert counts["left"] < counts["programs"] / 10, "few games are left to Python"


@pytest.mark.parametrize("copies", [58, 59, 240])
def test_sets_of_cards_agree_across_the_words_of_either_build(copies):
    extra = f"""
        deck more in stock:
            {copies} x Coin "Token {{n}}" with value n for n in 1..2
        action take:
            draw 9 from stock to me.hand
        action drop(card in me.hand where card.value < 3):
            move card to pile
        """
    counts = agreement(rulelang.loads(small.rules(extra)), modes(2), range(4), 100)

    assert counts["steps"] > 50 and not counts["left"]


def test_a_planted_miscompilation_is_caught(monkeypatch):
    monkeypatch.setitem(expressions._INSTRUCTIONS, ops.SUB, "ADD")

    with pytest.raises(AssertionError):
        agreement(rulelang.load("leduc_poker"), modes(2), range(5), 100)


def test_many_copies_in_an_ordered_zone_are_told_apart_alike():
    extra = """
        deck more in pile:
            400 x Coin "Token" with value 1
        action take(card in pile + me.hand):
            move card to me.hand
            move (c for c in pile + stock where c.value == 1) to bottom of pile
        """
    counts = agreement(rulelang.loads(small.rules(extra)), modes(2)[:1], range(2), 10)

    assert counts["steps"] > 10 and not counts["left"]
