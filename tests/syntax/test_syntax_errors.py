"""A line in the wrong words is answered with the right ones."""

import pytest

import rulelang
from rulelang.syntax import ast, examples
from rulelang.syntax.parser import parse
from rulelang.syntax.text import normalise
from tests.small import rules

STATEMENTS = {
    "n *= 2": "write it in full, like 'name = name * 2'",
    "n++": "write '+= 1'",
    "n = 1 // reset": "a comment begins with '#'",
    "n = 1.5": "numbers are whole",
    "n = 1,000": "write a number with digits alone",
    "n = 7M": "write a number with digits alone",
    "n += 10%": "there are no percentages",
    "if n => 1: stop": "write '>='",
    "if n is greater than 1: stop": "compare with signs",
    'if me.hand contains "Ruby": stop': "write 'card in zone'",
    "add 1 to n": "write 'name += 1'",
    "set n = 0": "just write 'name = value'",
    "var m = 0": "write 'let'",
    "deal 5 from stock to me.hand": "write 'draw'",
    "end_turn": "write 'end turn'",
    "me wins": "an ending names the winners",
    "me choose card in me.hand": "did you mean 'chooses'?",
    "move me's hand to pile": "say whose it is with a dot",
    "tidy_up": "to run a procedure, write 'tidy_up()'",
    "draw 1 card from stock to pile": "such a line looks like: draw 2 from stock to me.hand",
    "if n > 0: for each p in players: stop": "such a line looks like: for p in players:",
    "me chooses a card from me.hand": "such a line looks like: me chooses card in me.hand",
}
DECLARATIONS = {
    "n = 4": "a statement is indented under its block",
    "This rule is faster.": "words for people go in double quotes",
    "when wait: n = 1": "what happens by itself is a trigger",
    "define m = 1\n    + 2": "this line is indented, but the line above does not end in ':'",
    "var m": "such a line looks like: var name = 0",
    "extend wait:\n    stop": "such a line looks like: extend action name:",
    "replace players 2-6": "such a line looks like: replace players 2 to 4",
    'deck d:\n    2 x "Joker"': 'such a line looks like: 2 x Card "Name" with value 1',
    'scenario "s":\n    when wait': "such a line looks like: when p1 play",
    'scenario "s":\n    given n = 1 and n = 2': "put a comma, not 'and'",
}
WRONG = {f"action go:\n    {line}": advice for line, advice in STATEMENTS.items()} | DECLARATIONS


@pytest.mark.parametrize("text", WRONG)
def test_a_wrong_line_is_answered_with_what_to_write(text):
    with pytest.raises(rulelang.RulesError) as caught:
        rulelang.loads(rules(text))

    (problem,) = caught.value.problems
    assert WRONG[text] in problem.message
    assert problem.line in (2, 3)


def example_texts():
    blocks = {"table": "name", "deck": '1 x Card "A"', "each": "var n = 0", "payment": "worth 1"}
    blocks |= {"ending": "when true", "scenario": "players 2"}
    for word, form in examples.DECLARATIONS.items():
        yield form + f"\n    {blocks.get(word, 'stop')}" * form.endswith(":")
    for form in examples.STATEMENTS.values():
        yield f"turn:\n    {form}" + " stop" * form.endswith(":")
    for word, clauses in examples.CLAUSES.items():
        heading = examples.DECLARATIONS.get(word, f"{word} name").removesuffix(":")
        yield from (f"{heading}:\n    {form}" for form in clauses.values())


def test_every_example_that_a_message_gives_is_right():
    for text in example_texts():
        file = parse(normalise("example", text))

        assert (len(file.declarations), file.problems) == (1, ())


def test_a_file_with_mistakes_still_gives_a_tree():
    file = parse(normalise("g", 'var a = 1\nvar b = "B" 2\nvar c = $ + d\nvar e = 1'))

    first, second, third, last = file.declarations
    assert (first.name.text, last.name.text) == ("a", "e")
    assert (second.words, third.words) == ({"var", "b", "B"}, {"var", "c", "d"})
    assert [(problem.line, problem.column) for problem in file.problems] == [(2, 13), (3, 9)]


def test_after_twenty_mistakes_the_rest_of_a_file_is_unread():
    file = parse(normalise("g", "var\n" * 1000 + "var last = 1"))

    assert len(file.problems) == 20
    assert all(isinstance(node, ast.Invalid) for node in file.declarations)
    assert "last" in file.declarations[-1].words
