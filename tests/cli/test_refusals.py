"""However loosely a forbidden action is typed, the answer is the rule that forbids it."""

import pytest

from tests.cli.running import run, write

RULES = """\
game "Lanes"
players 2
card Lane:
    cost: int
deck main in town:
    1 x Lane "Mill" with cost 0
    1 x Lane "Mill Lane" with cost 5
    1 x Lane "Old Kiln Way" with cost 0
deck spare in shed:
    1 x Lane "Far End" with cost 0
zone town: seen by all
zone shed: seen by all
turn: me acts
action build_on(lane in town, floors in 1..9):
    require affordable: lane.cost == 0
    require low: floors < 9
ending over:
    when turns == 2
"""


def answer(typed):
    output = run("play", write("lanes.rules", RULES), typed=[typed]).stdout
    return " ".join(output.split("p1> ")[1].split())


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ('build_on "Mill Lane" 1', "the rules require 'affordable'"),
        ("build_on Mill Lane 1", "the rules require 'affordable'"),
        ("Build on mill_lane 1", "the rules require 'affordable'"),
        ("build_on \u201cMill Lane\u201d 1", "the rules require 'affordable'"),
        ("build_on old kiln way 9", "the rules require 'low'"),
        ("build_on Mill 9", "the rules require 'low'"),
        ("build_on Far End 1", "'Far End' does not fit"),
        ("build_on Old Kiln Way 12", "'12' does not fit"),
    ],
)
def test_a_refusal_gives_the_rule(typed, reason):
    assert reason in answer(typed)


def test_a_doubtful_line_says_how_many_more_it_could_be():
    assert "or 10 more." in answer("build")
