"""What docs/language.md says that each construct means."""

import pytest

import rulelang
from rulelang import engine
from tests.small import play, rules, start, variables

TABLE = "table Stop:\n    name  fare\n    a     1\n    b     4\n    c     none\n"


def cards(state, zone, seat=None):
    view = state.view(seat or 0).to_dict()
    return (view["table"] if seat is None else view["players"][seat])["zones"][zone]["cards"]


@pytest.mark.parametrize(
    ("type_", "expression", "expected"),
    [
        ("int", "-7 / 2 + -7 % 3 * 2", 0),
        ("int", "[5, 6, 7][2] + [5, 6, 7][p3] + [5, 6, 7][a]", 18),
        ("int", 'count(Coin in stock) * 10 + count("Crown" in stock)', 52),
        ("int", "sum(card.value for card in stock - Gem)", 13),
        ("int", "distance(c, b) + distance(p1, p3)", 4),
        ("bool", "[1, 9] < [2, 0] and a < b", True),
        ("bool", "c.fare is none or c.fare > 1", True),
        ("bool", "all(card.shine > 1 for card: Gem in stock) and not any(pile)", True),
        ("bool", 'stock - Coin == ["Ruby"] and first(stock) is "Penny"', True),
        ("Stop", "ahead(b, -2)", "c"),
        ("list of int", "[1, 2, 1, 3] - [1] + (5..6)", [2, 3, 5, 6]),
        ("list of int", "x * y for x in 1..2 for y in 1..3 where y != x", [2, 3, 2, 6]),
        ("list of int", "sorted(x in [3, 1, 2, 5] by x % 2)", [2, 3, 1, 5]),
        ("list of int", "highest(x in [3, 4, 5] by x % 2)", [3, 5]),
        ("list of player", "others(p2) + clockwise(p3)", ["p3", "p1", "p3", "p1", "p2"]),
    ],
)
def test_an_expression_has_the_value_that_the_reference_gives(type_, expression, expected):
    text = f"{TABLE}var r: {type_} or none = none\nsetup: r = {expression}"

    assert variables(start(text, players=3))["r"] == expected


def test_copies_of_a_card_give_one_action_unless_they_lie_apart():
    state = start("action take(card: Coin in stock + pile): move card to pile")

    assert state.actions == ('take "Penny"', 'take "Crown"', "wait")
    assert play(state, 'take "Crown"').actions[1:3] == ('take "Crown"', 'take "Crown" (2)')


def test_two_parameters_can_be_two_copies_of_one_card():
    state = start("action pair(x: Coin in stock, y in stock where y != x and y.value == x.value)")

    assert state.actions[:-1] == ('pair "Penny" "Penny"', 'pair "Crown" "Crown"')


def test_cards_put_on_and_under_a_shuffled_zone_keep_their_places():
    state = start("""
        setup:
            move "Crown" in stock to bottom of stock
            move Gem in stock to top of stock
            draw 9 from stock to pile
    """)

    assert cards(state, "pile") == ["Ruby", "Penny", "Penny", "Penny", "Crown", "Crown"]


def test_a_group_dissolves_with_its_last_card_and_a_card_knows_its_group():
    state = start("""
        group Heap:
            tag: int
        group Fan
        groups heaps: Heap
        groups fans: Fan
        setup:
            move Gem to new Heap(7) in heaps
            move "Crown" in stock to new Fan in fans
            n = sum(card.heap.tag for card in Card where card.heap is not none)
        action clear(heap in heaps): move heap to pile
    """)

    assert (variables(state)["n"], state.actions) == (7, ("clear 7", "wait"))
    assert play(state, "clear 7").actions == ("wait",)


REACTIONS = """
    threat poke
    reaction parry to poke: cancel
    reaction dodge to poke: cancel outright
    reaction wince to poke: n += 100
    action jab:
        unless left_of(me) reacts to poke: n += 1
        else: n += 10
"""


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (["decline"], 1),
        (["parry", "decline"], 10),
        (["parry", "parry", "decline"], 1),
        (["dodge"], 10),
        (["parry", "dodge"], 1),
        (["wince"], 101),
    ],
)
def test_reactions_answer_each_other_in_turn(answers, expected):
    state = play(start(REACTIONS), "jab", *answers)

    assert (variables(state)["n"], state.turns) == (expected, 1)


PAYMENT = """
    var purse = 2
    var got = 0
    payment bill:
        from cash: purse
        from goods: stock
        exempt coins_first: card is Gem and Coin in (stock - picked)
        optional gems: card is Gem
        worth card.value
        when short: pay nothing
        deliver goods:
            move picked to pile
            got = paid
        when overpaid: purse += paid - amount
    payment prize:
        deliver cash: got += paid
    action owe(sum in [2, 4, 20, 25]): me pays sum by bill
    action win: me collects 50 by prize
"""
EVERY_COIN = ["pay Penny"] * 3 + ["pay Crown"] * 2


@pytest.mark.parametrize(
    ("actions", "purse", "got"),
    [
        (["owe 2"], 0, 2),
        (["owe 4", "pay Crown"], 3, 7),
        (["owe 20", *EVERY_COIN, "pay Ruby"], 4, 24),
        (["owe 20", *EVERY_COIN, "stop_paying"], 0, 15),
        (["owe 25"], 2, 0),
        (["win"], 2, 50),
    ],
)
def test_a_payment_follows_its_clauses(actions, purse, got):
    state = play(start(PAYMENT), *actions)

    assert (variables(state)["purse"], variables(state)["got"], state.turns) == (purse, got, 1)


def test_end_turn_leaves_from_any_depth_and_only_the_turns_moment_runs():
    state = start("""
        action quit:
            me chooses k in 1..2
            end turn
        trigger skipped after quit: n += 10
        trigger kept after turn: n += 1
    """)

    state = play(state, "quit", "k 1")

    assert (variables(state)["n"], state.player) == (1, 1)


def test_turns_pass_over_the_eliminated_and_go_to_the_next_player_named():
    state = start("action oust: eliminate p2\naction again: next_player = me", players=3)

    assert [play(state, action).player for action in ("wait", "oust", "again")] == [1, 2, 0]


def test_a_requirement_refuses_a_table_size_and_is_skipped_by_default():
    game = rulelang.loads(rules("require odd_table: count(seats) % 2 == 1"))

    assert game.start().players == 3
    with pytest.raises(rulelang.UsageError, match="'odd table'"):
        game.start(2)


def test_an_invariant_sees_the_final_result():
    from rulelang.runtime.machine import Mode

    game = rulelang.loads(rules("invariant for_ever: not is_over"))

    with pytest.raises(rulelang.PlayError, match="invariant 'for_ever' does not hold"):
        engine.build(game, Mode(2, claims=True)).start(0).playout(0)


def test_a_renamed_card_answers_to_both_names():
    state = start("""
        set "Ruby".name = "Opal"
        set "Opal".value = 4
        setup: n = first("Ruby" in stock).value + count("Opal" in stock)
    """)

    assert variables(state)["n"] == 5


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rulelang.load("monopoly_dael"), "did you mean 'monopoly_deal'"),
        (lambda: rulelang.load("kuhn_poker", variants="mine.rules"), "a list of names"),
        (lambda: rulelang.load("monopoly_deal", options={"hand_limt": 1}), "mean 'hand_limit'"),
        (lambda: rulelang.load("monopoly_deal", options={"hand_limit": 0}), "from 1 to 20, not 0"),
        (lambda: rulelang.load("monopoly_deal", options={"hand_limit": True}), "not True"),
        (lambda: rulelang.load("kuhn_poker").start(5), "for 2 to 4 players, not 5"),
        (lambda: rulelang.load("kuhn_poker").start(2.0), "not 2.0"),
        (lambda: rulelang.load("kuhn_poker").start(seed="x"), "a seed is a whole number"),
        (lambda: rulelang.load("kuhn_poker").start().view(2), "seats are numbered 0 to 1"),
    ],
)
def test_a_wrong_argument_is_named(call, message):
    with pytest.raises(rulelang.UsageError, match=message):
        call()
