import base64
import csv
import io
import json
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from scipy import stats

import rulelang
from rulelang.lab import Interrupted, compare, simulate, sweep
from rulelang.runtime.chance import derive
from tests.lab.games import DICE, FAULTY, NASTY, NASTY_RULES, bundled, game

# The same game whatever the option, but each value uses up a different number of dice first.
NOISE = (
    DICE + "    setup:\n        repeat 2 * unused times: spare = random(1..6)\n    var spare = 0\n"
)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts, self.sources = set(), [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def test_each_side_is_the_simulation_of_its_rules():
    games = sweep(game(DICE), "edge", [0, 2])

    comparison = compare(games, games=50, seed=1)

    for label, rules in games.items():
        alone = simulate(rules, games=50, seed=1, rotate=True)
        assert comparison.results[label].to_json() == alone.to_json()


def test_a_true_effect_is_real_and_its_interval_holds_the_exact_value():
    comparison = compare([game(DICE), game(DICE, edge=2)], games=300, seed=1)

    wins = comparison.difference("edge=2", "wins of p1")
    # p1 wins or ties 21 throws of 36, and with an edge of 2, 30.
    assert wins.verdict == "real" and 9 / 36 in wins.change
    assert any("A real change in wins of p1" in line for line in comparison.summary()["edge=2"])
    assert comparison.difference("edge=2", "turns").verdict == "unclear"


def test_differences_are_paired_by_seed():
    games = [game(DICE, rounds=rounds) for rounds in (3, 4)]
    ends = [[g.start(seed=derive(1, index)).playout(0) for index in range(30)] for g in games]
    pips = [[(end.measure("pips", 0) + end.measure("pips", 1)) / 2 for end in arm] for arm in ends]

    found = compare(games, games=30, seed=1).difference("rounds=4", "final pips")

    expected = stats.ttest_rel(pips[1], pips[0])
    assert (found.change.low, found.change.high) == pytest.approx(expected.confidence_interval())
    assert found.p_value == pytest.approx(expected.pvalue, abs=0)
    assert 4 / 3 in found.ratio and found.ratio.high - found.ratio.low < 0.15


def test_luck_among_many_figures_is_seldom_called_real():
    games = sweep(game(NOISE), "unused", range(6))

    runs = [compare(games, games=25, seed=seed).differences for seed in range(30)]

    assert sum(any(d.verdict == "possible" for d in run) for run in runs) >= 5
    assert sum(any(d.is_real for d in run) for run in runs) <= 3


def test_the_summary_says_when_nothing_changed():
    comparison = compare([game(DICE), game(DICE)], games=20, seed=1)

    assert comparison.summary()["Dice (2)"][-1] == "No difference is shown to be real."


def test_bots_rotate_and_the_table_suits_every_game():
    three = rulelang.loads('game "Three" extends kuhn_poker\nreplace players 3\n')

    comparison = compare([bundled("kuhn_poker"), three], games=9, bots=["greedy", "random"])

    base = comparison.results["Kuhn Poker"]
    assert (base.players, base.rotated) == (3, True)
    assert "Wins by bot" in comparison.plots()


def test_a_seed_that_fails_under_one_set_of_rules_is_left_out_of_all():
    sound = game(FAULTY.replace(" - 1)", ")"))

    comparison = compare({"sound": sound, "faulty": game(FAULTY)}, games=40, seed=1)

    assert comparison.results["sound"].games == 40 - comparison.failed < 40
    assert comparison.failures[0].message.startswith("under faulty: ")


@pytest.mark.parametrize("done", [0, 1])
def test_a_run_cut_short_at_once_still_reports(done):
    calls = []

    def impatient(situation):
        calls.append(None)
        if len(calls) > 4 * done:
            raise KeyboardInterrupt
        return "throw"

    with pytest.raises(Interrupted) as caught:
        compare(sweep(game(DICE), "edge", [0, 9]), bots=impatient)

    comparison = caught.value.results
    assert not any(difference.is_real for difference in comparison.differences)
    assert json.loads(comparison.to_json())["results"]["edge=9"]["games"] == done
    assert "What changes" in comparison.to_html()


def test_the_report_stands_alone_and_names_stay_text():
    games = {NASTY: game(NASTY_RULES), "_" + NASTY: game(NASTY_RULES, rounds=2)}
    comparison = compare(games, games=10, seed=1)

    page = Page(comparison.to_html())

    assert "script" not in page.tags and NASTY in page.texts
    prefix = "data:image/svg+xml;base64,"
    assert len(page.sources) == 4 and all(source.startswith(prefix) for source in page.sources)
    for source in page.sources:
        drawing = ElementTree.fromstring(base64.b64decode(source.removeprefix(prefix)))
        assert not any(element.tag.endswith("script") for element in drawing.iter())
        assert "_=1+1" in "".join(drawing.itertext())
    rows = csv.DictReader(io.StringIO(compare(dict(reversed(games.items())), games=3).to_csv()))
    assert {row["rules"] for row in rows} == {"'" + NASTY}


def test_bad_comparisons_are_refused():
    with pytest.raises(rulelang.UsageError, match="two games or more"):
        compare([game(DICE)])
    with pytest.raises(rulelang.UsageError, match="expected a game"):
        compare(["monopoly", "monopoly_short"])
    with pytest.raises(rulelang.UsageError, match="did you mean 'edge'"):
        sweep(game(DICE), "egde", [1])
    with pytest.raises(rulelang.UsageError, match="is for 2 players"):
        compare([game(FAULTY), game(DICE)])


def test_the_bots_standing_is_not_a_finding():
    rules = game(DICE + "    measure standing(p: player) = p.total\n")

    figures = {d.figure for d in compare(sweep(rules, "edge", [0, 5]), games=5).differences}

    assert "final pips" in figures and "final standing" not in figures


def test_long_names_that_differ_only_at_the_end_stay_apart_in_plots():
    games = {f"{'A long title ' * 9}+ edge={edge}": game(DICE, edge=edge) for edge in (0, 1)}

    (axes,) = compare(games, games=3).plots()["Mean length"].axes

    assert [label.get_text()[-6:] for label in axes.get_yticklabels()] == ["edge=0", "edge=1"]
