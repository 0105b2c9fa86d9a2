"""Each fault is reported at its place, in an author's words."""

# ruff: noqa: E501  (a fault and its message read best on one line)

import random
import re

import pytest

import rulelang
from rulelang import bundled, engine
from tests.small import play, rules, start

FAULTS = [
    ("action go\n    n = 1", "3:5: this line is indented, but the line above does not end in ':'"),
    ("action go:\nvar m = 1", "2:10: an indented block must follow this line"),
    ("procedure p", "2:12: a ':' is missing at the end of this line"),
    ("action go:\n    if n = 1: stop", "3:10: '=' gives a new value; to compare, write '=='"),
    ("action go: n == 1", "2:14: '==' compares; to give a value, write '='"),
    ("action go:\n    mvoe stock to pile", "3:5: a line here cannot begin with 'mvoe'; did you mean 'move'?"),
    ("acton go", "2:1: a line here cannot begin with 'acton'; did you mean 'action'?"),
    ("action go:\n    if n > 1: stop\n    elif n > 0: stop", "4:5: write 'else if'"),
    ("add card Bead", "2:1: to add a part, just declare it"),
    ("define d = [c for c in stock if c.value > 1]", "2:44: this 'if' has no 'else'; to pick some"),
    ("define d = 1 < n < 3", "2:18: compare two things at a time"),
    ("var in = 1", "2:5: 'in' is a word of the language; choose another name"),
    ("var m = 'x'", "2:9: text goes in double quotes"),
    ('var m = "x', "2:9: this text has no closing quote on its line"),
    ('var m = "\x1b[2J"', "2:9: a text cannot hold the control character U+001B"),
    ("var m = (1 + 2", "2:9: this '(' is never closed"),
    ("var m = 1 \u2013 2", "2:11: this is a dash; type a plain '-'"),
    ("action go:\n        n = 1\n    n = 2", "4:5: this line is indented to a depth that no line"),
    ("action go: move stock to plie", "2:26: there is nothing called 'plie'; did you mean 'pile'?"),
    ("action go: move stock to hand", "2:26: there is nothing called 'hand' on its own; say whose"),
    ("action go: move me.hnad to pile", "2:20: a player has no 'hnad'; did you mean 'hand'?"),
    ("var m = True", "2:9: there is nothing called 'True'; write 'true'"),
    ("define d = len(stock)", "2:12: there is no function called 'len'; did you mean 'count'?"),
    ("define d = stock > 1", "2:12: expected a number, but this is a zone; for how many there are"),
    ("action go:\n    if n: stop", "3:8: expected true or false, but this is a number; compare it"),
    ("define d(c: Coin) = c.shine", "2:23: a Coin has no 'shine'"),
    ("define f(g: Gem) = 1\ndefine d(c: Coin) = f(c)", "3:23: expected a Gem, and a Coin is not one"),
    ('define d = "Rubi" in stock', "2:12: there is no card called \"Rubi\"; did you mean 'Ruby'?"),
    ("define d = d + 1", "2:8: this is defined in terms of itself"),
    ("define d:\n    if n > 0: return 1", "2:8: this can reach its end without a 'return'"),
    ("define d = random(1..6)", "2:12: chance cannot act here"),
    ("var m = n", "2:9: this must be known before play"),
    ("var m = none", "2:9: give the type too"),
    ("var m = 1 / 0", "2:9: this divides by zero"),
    ("action go: n = none", "2:16: expected a number, which cannot be none"),
    ("action go(k in 1..2): k = 1", "2:23: 'k' cannot be changed"),
    ("action go: pile = stock", "2:12: a zone is changed by 'move' or 'draw'"),
    ("action go:\n    n = 1\n    require n > 0", "3:5: an action's 'require' and 'spend' lines come before"),
    ("action go in lunch", "2:14: there is no phase or decision called 'lunch'"),
    ("action go: cancel", "2:12: 'cancel' belongs in a reaction"),
    ("action go: move stock to top of me.hand", "2:26: only an 'ordered' or 'shuffled' zone has a top"),
    ("trigger t after wiat: n = 1", "2:17: there is no action, phase, procedure or payment called 'wiat'; did"),
    ("zone z: ordered", "2:9: say who sees it"),
    ("var stock = 1", "the name 'stock' is already taken"),
    ("option o = 9 in 1..3", "2:12: the default must be a number from 1 to 3"),
    ("option o = a in [a, b]\ndefine d = o == c", "3:17: there is nothing called 'c'; this option is one of a, b"),
    ("table T:\n    name x\n    a 1 2", "4:5: this row has 3 cells, and the heading has 2"),
    ('table T:\n    name x\n    a 1\n    b "1"', "5:7: this is a text, and above it is a number"),
    ('deck d:\n    1 x Gem "Opal" with value 1', "3:5: a Gem needs a 'shine'"),
    ('deck d:\n    1 x Coin "Penny" with value 2', 'two different cards are called "Penny"'),
    ("action go: n = my.hand", "2:16: there is nothing called 'my'; write 'me'"),
    ("action go: die = 1", "2:12: there is nothing called 'die'; to name a new value, write 'let die = ...'"),
    ("action go: draw 1 from main to pile", "the deck's cards begin in the zone 'stock'"),
    ("action go: let k = 1\ntrigger t after go: n = k", "3:25: there is nothing called 'k' here; a 'let' lasts"),
    ("action go: n = roll(6)", "2:16: there is no function called 'roll'; a die is random(1..6)"),
    ("define d = stock.size", "2:18: a zone has no 'size'; for how many there are, write count(...)"),
    ("define d = players[0]", "2:20: items are counted from 1"),
    ("action go: let old = me.hand", "2:22: write 'let old: cards = ...' for the cards that are in this zone now"),
    ("define f(g: Gem or none) = 1\ndefine d = f()", "3:12: this takes 1 in brackets (g: a card or none)"),
    ("set n = 4", "2:5: 'set' is for options, and this is a var; write 'replace var n = 4'"),
    ("action wait", "there is already an action 'wait'"),
    ('use "other.rules"', "2:5: rules given as text have no folder"),
]  # fmt: skip


@pytest.mark.parametrize(("extra", "message"), FAULTS)
def test_a_fault_is_reported_at_its_place(extra, message):
    with pytest.raises(rulelang.RulesError) as caught:
        rulelang.loads(rules(extra))

    assert message in str(caught.value).splitlines()[0]


def test_an_error_shows_its_line_with_the_place_marked():
    with pytest.raises(rulelang.RulesError) as caught:
        rulelang.loads(rules("action go:\n    move stock to plie"))

    assert str(caught.value) == (
        "<text>:3:19: there is nothing called 'plie'; did you mean 'pile'?\n"
        "    move stock to plie\n"
        "                  ^^^^"
    )


@pytest.mark.parametrize(
    "extra",
    ["var a = )\nvar b = 1 1\nvar c = $", "define a = x\naction b: n = y\nprocedure c: n = z"],
    ids=["syntax", "names"],
)
def test_one_run_reports_several_faults(extra):
    with pytest.raises(rulelang.RulesError) as caught:
        rulelang.loads(rules(extra))

    assert [problem.line for problem in caught.value.problems] == [2, 3, 4]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("n = 1 / n", "this divides by zero"),
        ("n = first(pile).value", "there is nothing here to take a value from"),
        ("n = [1, 2][n]", "there is no item 0 in a list of 2"),
        ("n = first(stock).shine", "this card has no 'shine'"),
        ("move stock to next_player.hand", "a value here is none"),
        ("me chooses card in pile", "p1 has no legal action in 'card'"),
    ],
)
def test_a_rule_that_fails_in_play_is_named_with_the_game_that_led_there(statement, message):
    state = play(start(f"action go:\n    {statement}"), "wait", "wait")

    with pytest.raises(rulelang.PlayError, match=message) as caught:
        assert state.apply("go").actions

    assert caught.value.problem.line == 3
    assert caught.value.state.history[:2] == ("wait", "wait")


def test_a_refusal_names_the_guard_in_the_rules_words():
    state = start("action go(k in 1..3):\n    require small_enough: k <= n + 1")

    with pytest.raises(
        rulelang.IllegalAction, match=r"'small enough': k <= n \+ 1 \(<text>:3:27\)"
    ):
        state.apply("go 2")


def test_what_is_never_used_or_never_legal_gets_a_warning():
    game = rulelang.loads(
        rules("""
            option fancy = false
            define spare = 1
            decision lunch
            action eat in lunch
            action never:
                require 1 > 2
            action sometimes:
                require fancy
            ending forgotten
        """)
    )

    assert [(problem.line, problem.message) for problem in engine.warnings(game)[:4]] == [
        (3, "warning: the define 'spare' is never used"),
        (5, "warning: 'eat' can never be legal: no rule ever asks for it"),
        (6, "warning: 'never' can never be legal: '1 > 2' is never true"),
        (10, "warning: the ending 'forgotten' has no 'when', and no rule says 'end by' it"),
    ]


def test_a_let_that_hides_a_variable_or_is_never_read_gets_a_warning():
    game = rulelang.loads(rules("action go:\n    let n = 1\n    let spare = n"))

    assert [problem.message.partition(";")[0] for problem in engine.warnings(game)[:2]] == [
        "warning: this 'n' hides the variable of that name",
        "warning: this 'spare' is never used",
    ]


def test_a_fault_that_a_variant_causes_in_its_base_shows_the_variants_line():
    with pytest.raises(rulelang.RulesError, match="since a variant removes it") as caught:
        rulelang.loads('variant "V" extends monopoly_deal\nremove card DealBreaker')

    assert str(caught.value.problems[0].related) == "<text>:2:1"


@pytest.mark.parametrize("name", bundled.paths("", "classics", "variants"))
def test_bundled_rules_have_no_warnings(name):
    assert engine.warnings(rulelang.load(name)) == []


def slips(count, seed):
    """Bundled games, each with one word dropped, cut short, doubled or swapped for another."""
    pick = random.Random(seed).choice
    texts = []
    for path in bundled.paths("", "classics").values():
        with open(path, encoding="utf-8") as file:
            texts.append(re.sub(r"(?m)^#.*", "", file.read()))
    words = [list(re.finditer(r'"[^"\n]*"|\w+|[^\s\w]+', text)) for text in texts]
    for _ in range(count):
        own = pick(words)
        word = pick(own)
        odd = pick(["none", "me", "[]", "0", "true", "players", "Card", '"x"', "-1", "99999"])
        new = pick(["", word[0][:-1], f"{word[0]} {word[0]}", pick(own)[0], pick(own)[0], odd])
        yield word.string[: word.start()] + new + word.string[word.end() :]


def test_a_one_word_slip_loads_or_gets_a_located_error():
    refused = 0
    for text in slips(1000, seed=8):
        try:
            rulelang.loads(text)
        except rulelang.RulesError as error:
            refused += 1
            assert re.match(r".+:\d+:\d+: ", str(error))
            assert not re.search(r"_NL|_INDENT|\bNAME\b|NoneType", error.problems[0].message)

    assert 500 < refused < 1000
