import textwrap

import pytest

from tests.cli.running import GEMS, write
from tests.rulebook.reading import rulebook, section

GAME = f"""{GEMS}
table Role:
    name  value
    spy   1
    king  2
extend card Gem:
    role: Role = spy
zone pile: ordered, seen by all
zone bag: seen by nobody
each player has:
    var wins = 0
    var has_passed = false
    var shield = false
var market_is_open = true
option limit = 1 in 1..4
define is_first_lead = pile is empty
define can_swap(gem: Gem, other: Gem):
    "Gems of a worth can be swapped."
    return gem.worth == other.worth
define doubled_plus(a: int, b: int) = a + a + b
procedure give(gem: Gem, taker: player): move gem to taker.hand
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def english(rules, title="Probe"):
    return section(rulebook(write("game.rules", GAME + textwrap.dedent(rules))), title)


def effect(lines):
    return english(f"action probe:\n{textwrap.indent(lines, '    ')}\n")[1:]


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("me.hand is not empty", "your hand is not empty"),
        ("count(me.hand) == limit", "there is exactly 1 (limit) card in your hand"),
        ("count(bag) >= 2", "there are at least 2 cards in the bag"),
        ("me.coins < 3", "your coins are less than 3"),
        ("idle_count != me.wins", "the idle count is not your wins"),
        ("Gem in me.hand", "there is a Gem card in your hand"),
        ('top(pile) is not "Ruby"', 'the top card of the pile is not a "Ruby" card'),
        (
            "bag is empty or turns > 2",
            "the bag is empty, or the number of turns played is more than 2",
        ),
    ],
)
def test_a_plain_test_is_a_sentence(test, words):
    assert effect(f"require {test}") == [f"Only if {words}."]


@pytest.mark.parametrize(
    "test",
    [
        "not me.coins < 3",
        "(me.coins + 1) * 2 >= 5",
        "me.coins == 1 and me == active or bag is empty",
        "me.coins == [1, 2, 4][me.wins + 1]",
        "all(p.coins > 1 for p in opponents)",
        "me.coins in 1..3",
        "me.has_passed",
        "can_swap(top(pile), first(bag))",
    ],
)
def test_any_other_test_is_shown_as_written_after_the_name_of_its_guard(test):
    assert effect(f"require all_is_well: {test}")[0] == f"Only if *all is well*: `{test}`"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("draw 1 from pile to bag", "Draw 1 card from the pile to the bag."),
        (
            "move top(pile) to bottom of pile",
            "Move the top card of the pile to the bottom of the pile.",
        ),
        ("me.coins += limit", "Add 1 (limit) to your coins."),
        ("next_player = left_of(me)", "The player to the left of you takes the next turn."),
        ("for p in players: p.wins = 0", "For each player: Set that player's wins to 0."),
        ("me chooses gem in me.hand to keep", "You choose a card in your hand (the gem), to keep."),
        ("while bag is empty: stop", "As long as the bag is empty: Stop here."),
        ("end by long_enough", 'The game ends at once, by "long enough".'),
        ("me.has_passed = true", "`me.has_passed = true`"),
        ("me.coins = doubled_plus(random(1..6), 1)", "`me.coins = doubled_plus(random(1..6), 1)`"),
        ("for gem in bag: give(gem, me)", "`for gem in bag:` `give(gem, me)`"),
        ("if me.shield: eliminate me", "`if me.shield:` You leave the game."),
    ],
)
def test_a_statement_is_a_sentence_or_else_as_written(line, words):
    assert effect(line)[0] == words


def test_an_authors_own_name_is_not_read_as_a_built_in():
    rules = "define top(cards: zone) = first(cards)\naction probe: move top(pile) to bag\n"

    assert english(rules)[1] == "`move top(pile) to bag`"


def test_a_chain_of_branches_near_the_limit_is_written():
    branches = "".join(f"else if me.wins == {n}: me.coins = {n}\n" for n in range(150))

    assert len(effect(f"if me.shield: stop\n{branches}")) == 151


@pytest.mark.parametrize(
    "rules",
    [
        "action probe: me.coins = 0\nreplace turn:\n    phase only: me acts\naction wait in only\n",
        "action probe:\n    require limit > 2\n",
        "action probe:\n    require any(limit > 2 for p in players)\n",
        "decision unasked\naction probe in unasked\n",
        "decision offer\naction probe in offer\n"
        "action ask:\n    require limit > 2\n    p2 acts in offer\n",
    ],
)
def test_an_action_that_can_never_be_legal_says_so(rules):
    assert english(rules) == ["Never allowed, with these rules and options."]


def test_a_decision_that_no_rule_asks_for_says_so():
    rules = "decision probe\naction answer in probe\n"

    assert english(rules) == ["Never comes up, with these rules and options."]


def test_an_ending_with_only_scores_says_that_the_highest_wins():
    assert english("", "Long enough") == [
        "Checked after each turn.",
        "The game ends if the number of turns played is at least 4.",
        "`scores p.coins for p in seats`",
        "The highest score wins. Players who tie for it share the win.",
    ]


def test_an_ending_says_when_it_applies():
    rules = "ending probe after dig, before each turn:\n    winners me\n"

    assert english(rules) == ['Checked after "dig" and before each action of a turn.', "You win."]


def test_turns_go_clockwise_only_if_no_rule_says_who_is_next():
    text = rulebook(write("back.rules", f"{GAME}action back: next_player = ahead(me, -1)\n"))

    assert english("", "A turn")[0] == "Turns go clockwise from the first seat (p1)."
    assert section(text, "A turn")[0].endswith("a rule says whose turn is next (see *back*).")
    assert "clockwise" not in text
