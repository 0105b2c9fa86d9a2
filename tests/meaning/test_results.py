"""Rules mean what the manual says, in its corners too."""

# ruff: noqa: E501  (a rule and its result read best on one line)

from collections import Counter
from fractions import Fraction

import pytest

import rulelang
from rulelang import engine
from rulelang.adapters.numbering import chance_outcomes
from rulelang.testing.scenarios import run_scenarios
from tests.meaning.faulty import GAMES, ROW
from tests.small import play, rules, start, variables


def warnings_of(extra):
    found = engine.warnings(rulelang.loads(rules(extra)))
    return [problem.message for problem in found if "never used" not in problem.message]


def test_the_target_of_an_assignment_is_worked_out_once():
    state = play(start(GAMES["random_target"]), "go")
    players = state.view(0).to_dict()["players"]

    assert sum(player["variables"]["coins"] for player in players) == 30
    assert sum(map(sum, variables(state)["tally"])) == 30


@pytest.mark.parametrize(
    "line", ["m[random(1..2)] = 1", "m[random(1..2)] -= 1", "random(seats).k = 1"]
)
def test_chance_acts_once_for_each_random(line):
    extra = f"var m = [0, 0]\neach player has:\n    var k = 0\naction go: {line}"
    state = rulelang.loads(rules(extra)).start(2, chance="explicit").apply("go")

    assert not state.apply(state.actions[0]).is_chance


def test_a_let_in_a_formula_ends_with_its_block():
    assert variables(play(start(GAMES["outliving_let"]), "go"))["n"] == 1


def test_a_let_under_else_does_not_hide_a_variable_afterwards():
    extra = "var m = 7\ndefine f:\n    if n > 0: return 0\n    else: let m = 2\n    return m\naction go: n = f"

    assert variables(play(start(extra), "go"))["n"] == 7


def test_a_formula_that_reads_a_let_after_its_block_still_loads_with_a_warning():
    extra = "define f:\n    if n > 0: return 0\n    else: let b = 2\n    return b\naction go: n = f"

    assert variables(play(start(extra), "go"))["n"] == 2
    assert "the block of this 'b' has ended" in warnings_of(extra)[0]


SPENDING = (
    "var m = 3\nvar xs = [3, 3]\neach player has:\n    var k = 3\naction go{}:\n    {}\n    {}"
)


@pytest.mark.parametrize(
    ("parameters", "first", "second", "legal"),
    [
        ("", "spend 2 of m", "spend 2 of m", []),
        ("", "spend 2 of m", "spend 1 of m", ["go"]),
        ("", "spend 2 of m", "spend 2 of me.k", ["go"]),
        ("(p in players)", "spend 2 of me.k", "spend 2 of p.k", ["go p2"]),
        ("(i in 1..2)", "spend 2 of xs[1]", "spend 2 of xs[i]", ["go 2"]),
        ("(i in 1..3)", "spend i of m", "spend i of m", ["go 1"]),
    ],
)
def test_an_action_must_afford_all_that_it_spends(parameters, first, second, legal):
    state = start(SPENDING.format(parameters, first, second))

    assert [action for action in state.actions if action != "wait"] == legal


def test_an_action_spends_what_its_guards_saw():
    state = play(start(SPENDING.format("", "spend 2 of m", "spend 6 - m of xs[m - 1]")), "go")

    assert (variables(state)["m"], variables(state)["xs"]) == (1, [3, 0])


@pytest.mark.parametrize(
    ("test", "holds"),
    [
        ("stock", True),
        ("pile", False),
        ("not me.hand", True),
        ("[pile, stock]", True),
        ("(p.hand for p in players)", False),
        ("first(stock)", True),
        ("kept", False),
        ("place", False),
    ],
)
def test_whatever_holds_cards_can_stand_as_a_test(test, holds):
    extra = f"var kept: Card or none = none\nvar place: zone or none = none\naction go:\n    if {test}: n = 1"

    assert variables(play(start(extra), "go"))["n"] == holds


def said(text, extra=""):
    state = play(start(f'action go(k in [4]): say "{text}"\n{extra}'), "go 4")
    return next(event.text for event in state.events(None) if event.kind == "say")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{count(players)} left, {turns + 1}, {k}", "2 left, 1, 4"),
        ("{{k}} {{{k}}} {{", "{k} {4} {"),
        ("{left_of(me)} and {[k, k * 2]}", "p2 and [4, 8]"),
    ],
)
def test_braces_in_a_say_hold_any_value(text, words):
    assert said(text) == words
    assert warnings_of(f'action go(k in [4]): say "{text}"') == []


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("{kk}", "nothing here has that name"),
        ("{1 + 2}", "nothing here has that name"),
        ("{good luck}", "that is not a value"),
        ("{k + true}", "expected a number"),
        ("{random(players)}", "chance cannot act here"),
    ],
)
def test_other_braces_are_left_as_written_with_a_warning(text, reason):
    (warning,) = warnings_of(f'action go(k in [4]): say "{text} {{k + 1}}"')

    assert said(f"{text} {{k + 1}}") == f"{text} 5"
    assert f"'{text}' is left as written: {reason}" in warning


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{n - 3} for {me}, {n == 0}", "-3 for p1, true"),
        ("{first(Gem)} {red} {pace} {next_player}", "Ruby red slow none"),
        ("{[1, n]} {Gem in stock}", "[1, 0] [Ruby]"),
    ],
)
def test_braces_are_filled_in_any_text(text, words):
    extra = 'table T:\n    name\n    red\noption pace = slow in [slow, fast]\nvar label = ""\n'
    state = play(start(f'{extra}action go: label = "{text}"'), "go")

    assert variables(state)["label"] == words


def test_braces_are_filled_in_a_cards_fields_and_in_a_trigger():
    extra = """
        card Tile:
            sign: text
        deck tiles:
            1 x Tile "Tile {k * 2}" with value 0, sign "<{k}>" for k in 1..2
        var label = ""
        action go(c: Tile in box)
        trigger t after go: label = "{c.sign}"
    """

    assert variables(play(start(extra), 'go "Tile 4"'))["label"] == "<2>"


@pytest.mark.parametrize(
    "extra",
    [
        'var label = "{n}"',
        'define d = "{n}"\nvar label = d',
        'define d = "{e}"\ndefine e = d\nvar label = e',
    ],
)
def test_a_file_whose_braces_cannot_be_filled_still_loads(extra):
    assert variables(start(extra))["label"] in ("{n}", "{e}")
    assert "is left as written" in warnings_of(extra)[0]


def test_a_text_cannot_grow_without_end():
    state = start('var label = "x"\naction go:\n    repeat 40 times: label = "{label}{label}"')

    with pytest.raises(rulelang.PlayError, match="a text has grown past the limit"):
        state.apply("go")


def test_a_note_takes_only_options():
    extra = 'option most = 3\naction go:\n    "{most} {{most}} {n} {msot}"'

    assert engine.outline(rulelang.loads(rules(extra))).actions[0].note == "3 {most} {n} {msot}"
    assert [message.partition("written: ")[2] for message in warnings_of(extra)] == [
        "a note takes only options",
        "a note takes only options; did you mean 'most'?",
    ]


def row_of(state):
    return "".join(state.view(0).to_dict()["table"]["zones"]["row"]["cards"])


def laid_out(game, row):
    """The states with this row: seeded ones, whose copies lie either way round, and an explicit one."""
    explicit = game.start(2, chance="explicit")
    for name in row:
        explicit = explicit.apply(f'chance "{name}"')
    return [explicit, *(s for seed in range(30) if row_of(s := game.start(2, seed=seed)) == row)]


@pytest.mark.parametrize(
    ("rule", "actions", "left"),
    [
        ("action go(c in row): move c to box", ['go "A"'], "AB"),
        ("action go(c in row + pile): move c to box", ['go "A"'], "AB"),
        ("action go:\n        me chooses c in row\n        move c to box", ["go", 'c "A"'], "AB"),
        ('action go: move first("A" in row) to box', ["go"], "AB"),
        ('action go: move last("A" in row) to box', ["go"], "BA"),
        ('action go: move first(highest(c in ("A" in row) by c.value)) to box', ["go"], "AB"),
        (
            'action go:\n        for c in ("A" in row):\n            move c to box\n            stop',
            ["go"],
            "AB",
        ),
    ],
)
def test_of_copies_in_an_ordered_zone_the_highest_comes_first(rule, actions, left):
    states = laid_out(rulelang.loads(rules(f"{ROW}    {rule}")), "ABA")

    assert len(states) > 5
    assert {row_of(play(state, *actions)) for state in states} == {left}


def test_equal_positions_have_equal_futures_with_copies_in_two_zones():
    extra = """
        setup:
            move Gem + ("Penny" in stock) to box
            for p in players: draw 1 from stock to p.hand
        action go: move first(p1.hand + p2.hand) to pile
    """
    game = rulelang.loads(rules(extra))

    assert len({game.start(2, seed=seed).apply("go").position for seed in range(12)}) == 1


def test_explicit_chance_tells_apart_the_copies_that_seeded_chance_can_take():
    game = rulelang.loads(rules(f"{ROW}    action go: move random(row) to box"))
    explicit, *seeded = (state.apply("go") for state in laid_out(game, "ABA"))
    odds = Counter()
    for outcome, chance in explicit.outcomes:
        odds[row_of(explicit.apply(outcome))] += chance

    assert odds == dict.fromkeys(["AB", "BA", "AA"], Fraction(1, 3))
    assert set(map(row_of, seeded)) <= set(odds)


@pytest.mark.parametrize(
    "extra",
    [
        "action go(p in opponents, c in p.hand)",
        "action go(c: Coin in stock where c.value > 1)",
        "action go: me chooses c in left_of(me).hand + pile",
        "action go: left_of(me) chooses c in me.hand",
        "var a = p1\nvar b = p2\naction go: a chooses c in b.hand",
        "action show: reveal me.hand\naction go(p in opponents, c in p.hand)",
        "define h(p: player) = p.hand\naction go(c in h(me) + h(left_of(me)))",
        "define held(p: player) = p.hand\naction go(c in held(left_of(me)))",
        "action go:\n    let all_: cards = (p.hand for p in players)\n    me chooses c in all_",
        "action go: everyone secretly chooses c in stock: move c to pile".replace(
            ": e", ":\n    e"
        ),
        "payment d:\n    from loot: payee.hand\n    worth 1\n    deliver x: move picked to pile",
    ],
)
def test_choosing_among_unseen_cards_gets_a_warning(extra):
    (warning,) = warnings_of(extra)

    assert "that the player cannot see; to pick blind" in warning


@pytest.mark.parametrize(
    "extra",
    [
        "action go(c in me.hand + pile where c not in stock)",
        "action go: active chooses c in me.hand",
        "action go(p in opponents): p chooses c in p.hand - stock",
        "action go: left_of(me) chooses c in left_of(me).hand",
        "define held(p: player) = p.hand\naction go(c in held(me))",
        "action go(p in opponents):\n    reveal p.hand to me\n    me chooses c in p.hand",
        "action go(p in opponents where p.hand): move random(p.hand) to me.hand",
    ],
)
def test_choosing_among_cards_in_sight_gets_none(extra):
    assert warnings_of(extra) == []


PICKING = f"{ROW}    action go: move random(row) to box\n"


def test_a_seeded_game_is_the_same_as_its_explicit_steps():
    game = rulelang.loads(rules(PICKING))
    marked = 0
    for seed in range(20):
        seeded, explicit = game.start(2, seed=seed).apply("go"), game.start(2, chance="explicit")
        explicit = play(explicit, *engine.explicit_steps(seeded))
        marked += explicit.history[-1].endswith("(2)")

        assert row_of(explicit) == row_of(seeded)
    assert marked


def test_a_scenario_can_force_the_second_copy():
    scenario = """    scenario "s":
        chance "A", "B", "A", "A" (2)
        when p1 go
        then row == ["B", "A"]
    """

    assert [r.problem for r in run_scenarios(rulelang.loads(rules(PICKING + scenario)))] == [None]


def test_each_outcome_that_reads_alike_has_a_number():
    numbers = chance_outcomes(rulelang.loads(rules(PICKING)), engine.Mode(2))

    assert {'chance "A"', 'chance "A" (2)', 'chance "B"'} <= set(numbers)


@pytest.mark.parametrize(
    "cards",
    [
        'as_list("A" in row)',
        'distinct([c for c in ("A" in row)])',
        '[c for c in ("A" in row)] + [c for c in pile]',
        '([c for c in ("A" in row)] if n == 0 else [])',
        '[c for k in [1] for c in ("A" in row)]',
        '[[c for c in ("A" in row)]][1]',
    ],
)
def test_every_list_of_a_set_has_its_copies_by_place(cards):
    extra = (
        f"{ROW}    define as_list(cs: list of Card) = cs\n    action go: move first({cards}) to box"
    )
    states = laid_out(rulelang.loads(rules(extra)), "ABA")

    assert {row_of(state.apply("go")) for state in states} == {"AB"}


@pytest.mark.parametrize(
    "extra",
    [
        'option z = 0\ntable T:\n    name t\n    a "{1 / z}"',
        'deck d:\n    1 x Coin "c{k + 1}" with value 1 for k in [1]\ndefine e = "c{k + 1}" in box',
        'deck d:\n    1 x Coin "{{k}}" with value 1 for k in [1]\nset "{1}".value = 2',
        'define f:\n    let b = "x"\n    if n > 0: return 0\n    else: let b = 2\n    return b + 1',
    ],
)
def test_a_file_that_is_sound_only_by_the_older_meaning_loads_with_a_warning(extra):
    assert start(extra).actions == ("wait",)
    assert any("so that the file still loads" in message for message in warnings_of(extra))


def test_a_long_chain_of_defines_loads_in_any_order():
    chain = "".join(f"define d{k} = d{k + 1} + 1\n" for k in range(150))

    assert variables(play(start(f"{chain}define d150 = 0\naction go: n = d0"), "go"))["n"] == 150


def test_shared_lets_are_looked_at_once():
    lets = "".join(f"    let a{k + 1} = a{k} if n == 0 else a{k}\n" for k in range(40))

    assert warnings_of(f"action go:\n    let a0 = me\n{lets}    a40 chooses c in a40.hand") == []


def test_zones_are_tests_in_all_and_get_a_warning_in_any():
    assert (
        variables(play(start("action go:\n    if not all([stock, pile]): n = 1"), "go"))["n"] == 1
    )
    assert "whether there are any zones" in warnings_of("define d = any(p.hand for p in seats)")[0]
