"""The Model is made once, says what each name and expression is, and is made whatever is wrong."""

import pytest

import rulelang
from rulelang import compiler, engine
from rulelang.runtime import types
from rulelang.syntax import ast
from tests.small import play, rules, start, variables


def model_of(extra):
    return engine.compilation_of(rulelang.loads(rules(extra))).model


def problems_of(extra):
    with pytest.raises(rulelang.RulesError) as caught:
        rulelang.loads(rules(extra))
    return [(problem.line, problem.span.words) for problem in caught.value.problems]


def test_the_model_gives_each_expression_its_type():
    model = model_of("define d = [c.value for c in Coin in stock where c.owner is none]")
    found = {node.span.words: type_ for node, type_ in model.types.items() if node.span.line == 2}

    assert found["c"] == types.Type(types.Kind.CARD, "Coin")
    assert found["c.owner"] == types.optional(types.PLAYER)
    assert found["[c.value for c in Coin in stock where c.owner is none]"].item == types.INT


def test_the_model_gives_each_name_its_declaration():
    model = model_of('action go:\n    n = 1\n    let n = 2\n    say "{n}"')
    found = {use.span.line: to for use, to in model.references if use.text == "n"}

    assert isinstance(found[3], ast.Variable)
    assert (type(found[5]), found[5].span.line) == (ast.Name, 4)


def test_the_model_gives_each_line_its_scope():
    model = model_of(
        "action go(k in 1..2):\n    if k > 1:\n        let m = k\n        n = m\n    n = k"
    )
    found = {
        line.span.line: [local.name for local in scope.locals]
        for line, scope in model.scopes.items()
    }

    assert (found[5], found[6]) == (["me", "k", "m"], ["me", "k"])


def test_one_model_serves_every_table_size_and_option_value(monkeypatch):
    checked = []
    check_rules = compiler.check_rules
    monkeypatch.setattr(compiler, "check_rules", lambda *a: checked.append(a) or check_rules(*a))
    game = rulelang.loads(rules("option o = 1 in 1..3"))

    for value in (1, 2, 3):
        for players in (2, 3):
            game.with_options(o=value).start(players, chance="explicit").events(0)

    assert len(checked) == 1


@pytest.mark.parametrize(
    "broken",
    [
        "var m = wrong",
        "var m: wrong = 1",
        "define m = wrong",
        "zone m: wrong, seen by all",
        "groups m: wrong",
        "option m = wrong",
        "each wrong has:\n    var m = 1",
        "table T:\n    name x\n    m wrong",
        "card Bead is wrong",
        'deck d in wrong:\n    1 x Coin "Groat" with value 4',
        'deck d:\n    1 x Coin "Groat" with value wrong',
        "procedure m(k: wrong): n = k + 1",
        "trigger m after wrong: n = 1",
        "action m in wrong",
    ],
)
def test_a_bad_declaration_hides_no_other_error(broken):
    found = problems_of(f"{broken}\naction go: n = other")

    assert [words for _, words in found] == ["wrong", "other"]


@pytest.mark.parametrize(
    "opening",
    ["let m = wrong", "me chooses m in wrong", "let m: wrong = 1", "let m = [] + wrong"],
)
def test_a_bad_let_hides_no_other_error_and_causes_none(opening):
    found = problems_of(f"action go:\n    {opening}\n    n = m.x + m\n    n = m + one\n    n = two")

    assert found == [(3, "wrong"), (5, "one"), (6, "two")]


@pytest.mark.parametrize(
    "heading", ["if wrong", "while wrong", "for m in wrong", "unless me reacts to wrong"]
)
def test_a_block_is_checked_though_its_heading_is_wrong(heading):
    assert problems_of(f"action go:\n    {heading}:\n        n = other") == [
        (3, "wrong"),
        (4, "other"),
    ]


def test_faults_of_every_stage_come_in_one_run():
    found = problems_of("var m = )\nextend action absent: n = 1\naction go: n = m + other")

    assert found == [(2, ")"), (3, "action absent: n = 1"), (4, "other")]


def test_a_wrong_type_does_not_hide_a_misspelt_card():
    found = problems_of('define d = "Rubi" in stock\naction go: n = true')

    assert found == [(2, '"Rubi"'), (3, "true")]


def test_the_words_of_an_option_are_not_blamed_for_its_misspelt_name():
    found = problems_of("option pace = slow in [slow, fast]\ndefine d = pcae == fast")

    assert found == [(3, "pcae")]


def test_a_let_is_typed_by_its_own_rule_alone():
    extra = """
        action go:
            let k = "Ruby"
            n = count(k in stock)
        action other:
            let k = 1
            k += 1
            n = k
    """

    assert variables(play(start(extra), "go"))["n"] == 1


def test_a_file_that_relied_on_another_rules_let_still_loads():
    extra = """
        action go:
            let c = first(Coin in stock)
            if c is Gem: n = c.shine
        action other:
            let c = first(stock)
            c = last(stock)
    """

    assert play(start(extra), "go").turns == 1


def test_an_item_of_a_let_can_be_changed():
    extra = "action go:\n    let g = [[1, 2], [3, 4]]\n    g[1][2] = 9\n    n = g[1][2]"

    assert variables(play(start(extra), "go"))["n"] == 9


@pytest.mark.parametrize("other", ["", "action leave: eliminate me"])
def test_what_is_known_before_play_does_not_depend_on_another_rule(other):
    assert variables(start(f"var m = count(players)\n{other}", players=3))["m"] == 3


@pytest.mark.parametrize(
    "name", ['"Ruby"', "jewel", '("Ruby" if rich else "Penny")', "gem.title", "kept"]
)
def test_a_cards_name_is_any_text_known_before_play(name):
    extra = f"""
        option rich = true
        define jewel = "Ruby"
        table Sort:
            name title
            gem  "Ruby"
        action go:
            let kept = jewel
            n = count({name} in stock)
    """

    assert variables(play(start(extra), "go"))["n"] == 1


def test_a_cards_name_cannot_be_a_text_that_changes():
    with pytest.raises(rulelang.RulesError, match="3:18: a card's name here must be known before"):
        rulelang.loads(rules('var wanted = "Ruby"\ndefine d = count(wanted in stock)'))


@pytest.mark.parametrize(
    "value",
    [
        "m + 1", "-m", "abs(m)", "count(1..m)", "sum([1, m])", "max([1, m])", "[1][m]",
        "1 if m < 1 else 0", "1 if [m] < [1] else 0", "c.value", "count(c.zone)",
        "count(c + stock)", "count([c] + stock)",
        "1 if c.owner == me else 0", "count(next_player.hand)",
        "[1, 2][next_player]", "distance(next_player, me)", "count(sorted(k in [1, m] by [k]))",
    ],
)  # fmt: skip
def test_every_use_of_none_is_a_failure_at_its_line(value):
    state = start(f"action go: n = {value}\nvar m: int or none = none\nvar c: Card or none = none")

    with pytest.raises(rulelang.PlayError, match="a value here is none") as caught:
        state.apply("go")

    assert caught.value.problem.line == 2


def test_lists_with_none_in_them_compare_as_far_as_they_can():
    state = start(
        "action go: n = 1 if [1, m] < [2, m] and [m] <= [m] else 0\nvar m: int or none = none"
    )

    assert variables(play(state, "go"))["n"] == 1


def warnings_of(extra):
    found = engine.warnings(rulelang.loads(rules(extra)))
    return [problem.message for problem in found if problem.line <= 2 + extra.count("\n")]


def test_a_part_is_unused_though_something_else_has_its_name():
    extra = "var spare = 1\naction go(spare in 1..2): n = spare\ndefine value = 1"

    assert warnings_of(extra) == [
        "warning: the var 'spare' is never used",
        "warning: the define 'value' is never used",
    ]


def test_a_let_is_unused_though_a_later_one_has_its_name():
    extra = "action go:\n    let k = 1\n    let k = 2\n    n = k"

    assert warnings_of(extra) == ["warning: this 'k' is never used"]


def test_a_let_that_only_an_ending_reads_is_used():
    assert (
        warnings_of("action go:\n    let w = me\n    end by won\nending won:\n    winners w") == []
    )
