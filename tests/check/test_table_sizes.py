"""`rulelang check` reports what is wrong at only one table size, without compiling them all."""

import pytest

import rulelang
from rulelang import engine
from tests.small import rules

AT_FOUR = "count(seats) == 4"


def faults_of(extra):
    game = rulelang.loads(rules(extra).replace("players 2 to 3", "players 2 to 6"))
    return [problem.message for problem in engine.faults(game)]


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("var m = 12 / (count(seats) - 4)", "this divides by zero"),
        ("table T:\n    name x\n    a (12 / (count(seats) - 4))", "this divides by zero"),
        ("require 12 / (count(seats) - 4) != 99", "this divides by zero"),
        (f"scores 0 to (-1 if {AT_FOUR} else 1)", "the lowest score comes first"),
        (f'deck d:\n    (-1 if {AT_FOUR} else 1) x Coin "Groat" with value 4', "cannot be below 0"),
        (f'deck d:\n    (9999 if {AT_FOUR} else 1) x Coin "Groat" with value 4', "2,000 cards"),
        (f'define d = ("Opal" if {AT_FOUR} else "Ruby") in stock', 'no card called "Opal"'),
        (
            f'action go:\n    let k = "Opal" if {AT_FOUR} else "Ruby"\n    n = count(k in stock)',
            'no card called "Opal"',
        ),
        (
            'deck d:\n    1 x Coin "C{k}" with value k for k in [4, 5] where k != count(seats)\n'
            'invariant i: "C4" in box',
            'no card called "C4"',
        ),
    ],
)
def test_a_fault_at_one_table_size_is_reported_with_that_size(extra, message):
    (found,) = faults_of(extra)

    assert message in found
    assert found.endswith("(with 4 players)")


def test_a_size_that_the_rules_refuse_is_not_held_against_them():
    assert faults_of(f"require not {AT_FOUR}\ninvariant i: n >= 0") == []


def test_a_scenario_is_checked_at_its_own_table():
    scenario = 'scenario "s":\n    players 5\n    given p1.hand = ["Ruby", "Ruby"]\n    then n == 0'

    assert faults_of(scenario) == ['the game has only 1 of "Ruby"']
