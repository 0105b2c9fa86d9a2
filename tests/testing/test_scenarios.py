"""Scenarios pass when the rules agree with them, and otherwise point at the line that does not."""

import pytest

import rulelang
from rulelang.testing.scenarios import run_scenarios
from tests import small

ACTIONS = """
option price = 1 in 1..9
action spend_coin(card in me.hand):
    require dear_enough: card.value >= price
    move card to pile
action roll: n = random(1..6)
action dig: draw 1 from stock to me.hand
"""


def problems(*lines, extra="", variants=(), **options):
    scenario = 'scenario "it":\n' + "".join(f"    {line}\n" for line in lines)
    text = small.rules(f"{scenario}{extra}{ACTIONS}")
    (result,) = run_scenarios(rulelang.loads(text, variants=variants, options=options))
    return result.problem


def test_a_scenario_sets_the_scene_forces_chance_and_plays():
    assert not problems(
        "players 3",
        'given p2.hand = ["Crown"], n = 2',
        "start p2",
        'chance 5, "Ruby"',
        'then p2 can spend_coin "Crown"',
        'then p2 cannot spend_coin "Penny"',
        "when p2 roll, p3 dig",
        'then n == 5 and p3.hand == ["Ruby"]',
    )


@pytest.mark.parametrize(
    ("lines", "line", "message"),
    [
        (["given n = 2", "then n == 3"], 4, "this 'then' does not hold: n is 2"),
        (["when p2 wait", "then true"], 3, "it is p1 who must decide, among: "),
        (['when p1 spend_coin "Ruby"', "then true"], 3, 'p1 cannot spend_coin "Ruby"'),
        (["then p1 cannot wait"], 3, "p1 can do this: wait"),
        (["then p1 cannot wiat"], 3, "there is no action called 'wiat'; did you mean 'wait'?"),
        (['then p1 cannot spend_coin "Rubi"'], 3, "nothing called 'Rubi'; did you mean 'Ruby'?"),
        (["chance 7", "when p1 roll", "then true"], 3, "no card was drawn, or die rolled, that"),
        (["when p1 wait"], 2, "this scenario has no 'then', so it tests nothing"),
        (["players 4", "then true"], 2, "Small is for 2 to 3 players, not 4"),
        (["set price = 10", "then true"], 3, "price"),
        (["then m == 1"], 3, "there is nothing called 'm'"),
        (["given turns = 5", "when p1 wait, p2 wait", "then true"], 4, "already over, by 'time'"),
    ],
)
def test_a_wrong_scenario_is_told_at_its_line(lines, line, message):
    problem = problems(*lines)

    assert message in problem.message
    assert problem.line == line


def test_invariants_are_checked_within_a_scenario():
    problem = problems("chance 6", "when p1 roll", "then true", extra="invariant low: n < 6\n")

    assert problem.message == "invariant 'low' does not hold: n is 6"
    assert problem.related.line == 2


def test_a_scenarios_own_options_win():
    scene = 'given p1.hand = ["Penny"]', 'then p1 can spend_coin "Penny"'

    assert problems(*scene, price=5)
    assert not problems("set price = 1", *scene, price=5)


def test_a_table_that_the_rules_refuse_is_no_table_for_a_scenario():
    extra = "require cheap_or_crowded: price == 1 or count(seats) == 3\n"

    assert "cheap or crowded" in problems("players 2", "set price = 2", "then true", extra=extra)[1]
    assert not problems("set price = 2", "then count(seats) == 3", extra=extra)


def test_a_faulty_scenario_does_not_fail_its_neighbours():
    text = small.rules('scenario "bad":\n    then m == 1\nscenario "good":\n    then n == 0')

    results = {result.name: result.problem for result in run_scenarios(rulelang.loads(text))}

    assert results["bad"]
    assert not results["good"]


@pytest.mark.parametrize("name", ['"Ruby"', "Ruby", '"Red Stone"'])
def test_a_renamed_card_answers_to_both_names(name):
    quoted = '"' + name.strip('"') + '"'
    lines = [
        f"chance {name}",
        "when p1 dig",
        f"then p2 cannot spend_coin {name}",
        f"when p2 wait, p1 spend_coin {name}",
        f"then pile == [{quoted}]",
    ]

    assert not problems(*lines, extra='set "Ruby".name = "Red Stone"\n')


def test_cannot_sees_through_a_renaming():
    scene = 'given p1.hand = ["Ruby"]', 'then p1 cannot spend_coin "Ruby"'

    problem = problems(*scene, extra='set "Ruby".name = "Red Stone"\n')

    assert problem.message == 'p1 can do this: spend_coin "Red Stone"'


def test_a_text_that_is_no_card_can_be_named_in_an_action():
    extra = 'action greet(words in ["hello", "good day"] where words != "hello")\n'

    assert not problems('then p1 cannot greet "hello"', 'when p1 greet "good day"', extra=extra)
