"""An action number means the same action in every state."""

import pytest

import rulelang
from rulelang.adapters.numbering import chance_outcomes, player_actions
from rulelang.runtime.machine import Mode
from tests.runtime.playing import GAMES, TABLE, game, loaded, states


@pytest.mark.parametrize("name", GAMES)
def test_every_legal_action_and_outcome_has_a_number_of_its_own(name):
    run = states(name, 6, 600, "explicit")
    mode = Mode(run[0].players)
    actions, outcomes = player_actions(game(name), mode, None), chance_outcomes(game(name), mode)

    for state in run:
        numbers = outcomes if state.is_chance else actions
        assert [numbers[numbers.number(action)] for action in state.actions] == list(state.actions)


def test_look_alikes_come_last_so_that_a_limit_changes_no_number():
    rules = loaded(f"{TABLE}action spend(card in me.hand + me.bank)\n")

    every, few = (player_actions(rules, Mode(3), most) for most in (None, 2))

    assert list(every)[-3:] == ['spend "X"', 'spend "X" (2)', 'spend "X" (3)']
    assert list(few) == every[:-1]
    assert few.numbers(['spend "X" (3)', 'spend "X" (2)', "wait"]) == [0, len(few) - 1]


def test_numbers_and_texts_match_one_to_one():
    numbers = player_actions(game("monopoly_deal"), Mode(2), 5)

    assert [numbers.number(text) for text in numbers] == list(range(len(numbers)))


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("action bid(n in 1..turns + 1)", r"<text>:\d+:\d+: .* which values 'n' can take"),
        (
            "action bid(a in 1..999, b in 1..999, c in 1..9):\n    require a + b == c",
            "smaller steps",
        ),
        (
            "group Run:\n    size: int\neach player has:\n    groups runs: Run\n"
            "action add(run in me.runs)",
            "which values the field 'size' can take",
        ),
    ],
)
def test_actions_that_cannot_be_numbered_are_an_error_that_says_why(rule, message):
    with pytest.raises(rulelang.UsageError, match=message):
        player_actions(loaded(f"{TABLE}{rule}\n"), Mode(3), None)


def test_a_random_value_without_bounds_is_an_error():
    rules = loaded(f"{TABLE}var die = 0\naction roll: die = random(0..turns)\n")

    with pytest.raises(rulelang.UsageError, match="which values this random value can take"):
        chance_outcomes(rules, Mode(3))
