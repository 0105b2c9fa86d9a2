"""Coverage lists what no scenario or game reached."""

import rulelang
from rulelang import testing
from tests import small

RULES = """
action count_up:
    require a_small_number: n < 100
    n += 1
    if n > 50:
        n = 0
action cash_in:
    require a_fortune: n > 60
    draw 1 from stock to pile
"""
LUCKY = """
scenario "a fortune":
    given n = 100
    then p1 cannot count_up
    chance "Ruby"
    when p1 cash_in
"""


def coverage_of(extra, games=50):
    return testing.check(rulelang.loads(small.rules(extra)), games=games).coverage


def gaps_of(coverage):
    return [(gap.kind, gap.span.line, gap.message) for gap in coverage.gaps]


def test_lines_guards_actions_and_cards_that_play_never_reaches_are_listed():
    coverage = coverage_of(RULES)

    assert gaps_of(coverage)[:5] == [
        ("lines", 6, "never reached: n = 0"),
        ("lines", 9, "never reached: draw 1 from stock to pile"),
        ("guards", 3, "never refused anything: require a_small_number: n < 100"),
        ("guards", 8, "never passed: require a_fortune: n > 60"),
        ("actions", 7, "never legal: action cash_in"),
    ]
    assert [gap.message for gap in coverage.gaps[5:]] == [
        f'never dealt or played: "{name}"' for name in ("Penny", "Crown", "Ruby")
    ]
    assert (coverage.reached("actions"), coverage.totals["actions"]) == (2, 3)


def test_scenarios_count_too():
    gaps = gaps_of(coverage_of(RULES + LUCKY))

    assert [kind for kind, _, _ in gaps] == ["lines", "cards", "cards"]


def test_an_action_that_a_scenario_was_offered_is_not_called_never_legal():
    gaps = gaps_of(coverage_of(RULES + LUCKY, games=0))

    assert [message for kind, _, message in gaps if kind == "actions"] == [
        "never legal: action count_up",
        "legal, but never taken: action wait",
    ]


def test_a_line_that_only_another_option_reaches_is_reached_unless_the_option_is_fixed():
    text = small.rules("option x = false\naction poke:\n    if x: n = 1")

    def missed(**options):
        coverage = testing.check(rulelang.loads(text, options=options), games=200).coverage
        return [gap.message for gap in coverage.gaps if gap.kind == "lines"]

    assert missed() == []
    assert missed(x=False) == ["never reached: n = 1"]
