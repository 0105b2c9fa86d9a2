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
        ("not me.coins < 3", "you have at least 3 coins"),
        (
            "not (me.coins > 1 and turns != 2)",
            "you have at most 1 coin or the number of turns played is 2",
        ),
        ("(me.coins + 1) * 2 >= 5", "(your coins plus 1) times 2 is at least 5"),
        ("me.coins - (1 - idle_count) == 0", "your coins minus (1 minus the idle count) is 0"),
        (
            "me.coins == 1 and (me == p1 or me == p2)",
            "you have exactly 1 coin and (you are p1 or you are p2)",
        ),
        (
            "not all(p.coins > 0 for p in opponents)",
            "there is an opponent who has at most 0 coins",
        ),
        ("not any(p.coins > 0 for p in players)", "there is no player who has more than 0 coins"),
        ("all(p.coins > 1 for p in opponents)", "every opponent has more than 1 coin"),
        ("all(false for p in opponents where p.has_passed)", "there is no opponent who has passed"),
        ("any(p.has_passed for p in [me])", "you have passed"),
        ("Gem not in me.shown", "there is no Gem card among your shown cards"),
        ('"Ruby" in me.hand + bag', 'there is a "Ruby" card in your hand or in the bag'),
        ("me.hand is not empty", "your hand is not empty"),
        (
            "any(first(p.hand).role.value == 2 for p in opponents)",
            "there is an *opponent* for whom "
            "the value of the role of the first card in the *opponent*'s hand is 2",
        ),
        (
            "any(g.worth > 1 for g in me.hand - bag)",
            "there is a card that is in your hand but not in the bag "
            "and whose worth is more than 1",
        ),
        (
            "first(pile) != last(pile)",
            "the bottom card in the pile is not the top card in the pile",
        ),
        ("count(me.hand) == limit", "there is exactly 1 (limit) card in your hand"),
        (
            "count(p in players where p.has_passed) >= 2",
            "there are at least 2 players who have passed",
        ),
        ("3 <= me.wins", "you have at least 3 wins"),
        ("me.coins in 1..3", "the number of your coins is from 1 to 3"),
        ("not me.has_passed", "you have not passed"),
        ("not me.shield", 'your "shield" is no'),
        ("not is_first_lead", "the pile is not empty"),
        (
            "not can_swap(top(pile), first(bag))",
            '"can swap" does not hold for the top card of the pile and the first card in the bag',
        ),
    ],
)
def test_a_test_says_what_the_rule_says(test, words):
    assert effect(f"require {test}") == [f"Only if {words}."]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('say "{me} has {me.coins}"', 'Announce: "<your name> has <your coins>"'),
        ("me.has_passed = true", "You have now passed."),
        ("me.has_passed = false", "You no longer count as having passed."),
        ("market_is_open = false", "Market is no longer open."),
        ("me.shield = bag is empty", 'Set your "shield" to yes if the bag is empty, otherwise no.'),
        ("draw 2 from bag to pile", "Draw 2 cards at random from the bag to the pile."),
        ("draw 1 from pile to bag", "Draw a card from the pile to the bag."),
        ("move top(pile, 2) to bag", "Move 2 cards from the top of the pile to the bag."),
        ("let old: cards = pile", "Let the *old* cards be the cards that are now in the pile."),
        ("let home: zone = pile", "Let the *home* be the pile."),
        (
            "for gem in bag: give(gem, me)",
            "For each card (the *gem*) in the bag: "
            'Do "give" for the *gem*, with you as the *taker*.',
        ),
    ],
)
def test_a_statement_says_what_the_rule_says(line, words):
    assert effect(line) == [words]


def test_a_die_that_is_thrown_once_is_named_once():
    (words,) = effect("me.coins = doubled_plus(random(1..6), 1)")

    assert words.count("random") == 1


def test_a_long_guard_is_a_list():
    assert effect("require a_way: me.shield or me.has_passed or bag is empty") == [
        "Only if at least one of these is true (a way):",
        '  Your "shield" is yes.',
        "  You have passed.",
        "  The bag is empty.",
    ]


def test_a_chain_of_branches_near_the_limit_is_written():
    branches = "".join(f"else if me.wins == {n}: me.coins = {n}\n" for n in range(150))

    assert len(effect(f"if me.shield: stop\n{branches}")) == 151


def test_what_follows_an_answer_is_for_the_other_cases():
    rules = """
        define probe:
            if me.shield: return 1
            else if me.has_passed: return 2
            let spare = count(bag)
            return spare
        action gain: me.coins = probe
    """

    assert english(rules) == [
        'If your "shield" is yes: 1.',
        "Otherwise, if you have passed: 2.",
        "Otherwise:",
        "  Let the *spare* be the number of cards in the bag.",
        "  The *spare*.",
    ]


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
        "Each *player* scores the *player*'s coins.",
        "The highest score wins, and players who tie for it share the win.",
    ]


@pytest.mark.parametrize(
    ("rules", "lines"),
    [
        (
            "ending probe after dig:\n    winners me\n",
            ['Checked after "dig" ("you" is the player who acts).', "The game ends.", "You win."],
        ),
        (
            "ending probe:\n    when limit > 2\n    winners p1\n",
            ["Never happens, with these rules and options."],
        ),
        (
            "ending probe:\n    when limit > 2\n    winners p1\naction quit: end by probe\n",
            ["The game ends this way when another rule says so.", "The winner is p1."],
        ),
        (
            "define richest = highest(p in players by p.coins)\n"
            "ending probe:\n    when bag is empty\n    winners richest\n",
            [
                'Checked after each turn, unless "long enough" has ended the game.',
                "The game ends if the bag is empty.",
                "The winners are the richest.",
            ],
        ),
    ],
)
def test_an_ending_says_when_it_applies(rules, lines):
    assert english(rules) == lines


def test_a_payment_is_told_in_the_order_of_its_effects():
    rules = """
        payment probe:
            deliver gems: move picked to bag
            from hand: payer.hand
            from cash: payer.coins
            from pile: pile
            worth card.worth
            when short: pay nothing
        action fine: me pays 2 by probe
    """

    assert english(rules) == [
        "First, if the *payer* cannot cover the *amount*: Pay nothing.",
        "The *amount* is taken from the *payer*'s coins, as far as that goes.",
        "For the rest, the *payer* picks cards in the *payer*'s hand or in the pile, one by one, "
        "until the *amount* is reached or no more can be picked.",
        "A *card* counts for the *card*'s worth.",
        "Then: Move the *picked* cards to the bag.",
    ]


def test_the_turn_says_who_goes_next():
    usual = "Turns go clockwise from the first seat (p1)"

    assert english("", "A turn")[0] == f"{usual}."
    assert english("action again: next_player = me\n", "A turn")[0] == (
        f"{usual}, unless a rule says who takes the next turn."
    )
