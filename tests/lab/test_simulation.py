import csv
import io
import json
import subprocess
import sys
import tracemalloc

import pytest

import rulelang
from rulelang.lab import Interrupted, simulate
from rulelang.runtime.chance import derive
from tests.lab.games import DICE, FAULTY, NASTY, NASTY_RULES, bundled, first, game

# Whoever takes the Ace wins. A card that only one name fits is left out of the action's text.
GRAB = """
    game "Grab"
    players 2
    card Ace
    card Dud
    card Unseen
    deck main in table:
        1 x Ace "Ace"
        3 x Dud "Dud"
        1 x Unseen "Unseen"
    zone table: seen by all
    each player has:
        zone hand: seen by all
    turn: me acts
    action grab(card: Ace in table): move card to me.hand
    action fumble(card: Dud in table): move card to me.hand
    action never:
        require impossible: turns > 9
    ending ace:
        when turns == 2 and Ace not in table
        winners p in players where Ace in p.hand
    ending nobody:
        when turns == 2
        winners p in players where false
"""


def last(situation):
    return situation.actions[-1]


def test_the_figures_are_those_of_the_games_played_one_by_one():
    rules = game(DICE, rounds=2)
    ends = [rules.start(seed=derive(5, index)).playout(0) for index in range(40)]

    results = simulate(rules, games=40, seed=5)

    assert [seat.wins for seat in results.seats] == [
        sum(seat in end.winners for end in ends) for seat in (0, 1)
    ]
    assert results.shared_win.value == sum(len(end.winners) == 2 for end in ends) / 40 > 0
    pips = [sum(end.measure("pips", seat) for end in ends) / 40 for seat in (0, 1)]
    assert [mean.value for mean in results.measures["pips"].seats] == pips
    assert results.measures["pips"].mean.value == pytest.approx(sum(pips) / 2)
    assert results.measures["seven"].mean.value == 7
    assert (results.turns.value, results.decisions.value, results.lengths) == (4, 4, {4: 40})


def test_uses_show_how_actions_and_cards_go_with_winning():
    results = simulate(game(GRAB), games=200, seed=1)

    grabs = results.actions["grab"]
    assert grabs.times == results.cards["Ace"].times == sum(seat.wins for seat in results.seats)
    assert grabs.times / 200 == results.endings["ace"].value == 1 - results.no_winner.value
    assert grabs.win_rate.value == 1
    assert results.cards["Dud"].by_action["fumble"].win_rate.value == 0
    assert 3 / 8 in grabs.users
    assert results.actions["never"].times == 0
    assert list(results.cards) == ["Ace", "Dud"]


def test_bots_keep_their_seats_unless_rotated():
    fixed = simulate(game(GRAB), games=10, seed=1, bots=[first, last])
    rotated = simulate(game(GRAB), games=10, seed=1, bots=[first, last], rotate=True)

    assert [seat.wins for seat in fixed.seats] == [10, 0]
    assert [seat.wins for seat in rotated.seats] == [5, 5]
    assert {name: bot.wins for name, bot in rotated.bots.items()} == {"first": 10, "last": 0}


def test_different_bots_of_one_name_are_told_apart():
    bots = [lambda situation: situation.actions[0], lambda situation: situation.actions[-1]]

    assert list(simulate(game(GRAB), games=1, bots=bots).bots) == ["<lambda>", "<lambda> (2)"]


def test_a_class_gives_each_seat_a_new_bot_in_each_game():
    counts = []

    class Counting:
        decisions = 0

        def __call__(self, situation):
            self.decisions += 1
            counts.append(self.decisions)
            return "throw"

    simulate(game(DICE, rounds=2), games=2, bots=Counting)

    assert counts == [1, 1, 2, 2] * 2


def test_the_number_of_bots_picks_the_table_size():
    assert simulate(bundled("kuhn_poker"), games=1, bots=["random"] * 3).players == 3


def test_a_failed_game_is_left_out_and_its_record_repeats_the_failure():
    results = simulate(game(FAULTY), games=100, seed=1)

    assert results.games + results.failed == 100
    assert results.failed > len(results.failures) == 10
    failure = results.failures[0]
    assert "<text>:6:" in failure.message and "divides by zero" in failure.message
    with pytest.raises(rulelang.PlayError, match="divides by zero"):
        rulelang.from_json(failure.record).apply(failure.action)


def test_an_endless_game_and_a_faulty_bot_are_failures():
    endless = simulate(game(DICE, rounds=9), games=2, max_decisions=5)
    faulty = simulate(game(DICE), games=2, bots=lambda situation: "cheat")

    assert "has not ended after 5 decisions" in endless.failures[0].message
    assert len(rulelang.from_json(endless.failures[0].record).history) == 5
    assert "broke a rule" in faulty.failures[0].message
    assert json.loads(faulty.to_json())["turns"] == {"value": None, "low": None, "high": None}


def test_ctrl_c_keeps_the_games_so_far():
    def impatient(done):
        if done == 7:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as caught:
        simulate(game(DICE), games=100, seed=1, progress=impatient)

    assert caught.value.results.to_json() == simulate(game(DICE), games=7, seed=1).to_json()


def test_memory_does_not_grow_with_the_games():
    rules = game(DICE)
    simulate(rules, games=1)

    def peak(games):
        tracemalloc.start()
        try:
            simulate(rules, games=games, seed=1)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    # Less than one pointer a game, beyond what the interpreter's free lists hold on to.
    peak(1000)
    assert peak(3000) - peak(1000) < 2000 * 8


def test_names_stay_text_in_csv():
    text = simulate(game(NASTY_RULES), games=5, seed=1).to_csv()

    rows = list(csv.DictReader(io.StringIO(text)))
    assert {row["name"] for row in rows if row["section"] == "card"} == {"'" + NASTY, "'@plain"}
    assert rows[0]["name"] == "'" + NASTY


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"games": 0}, "games is a whole number from 1 up"),
        ({"workers": 1.5}, "workers is a whole number from 1 up"),
        ({"players": 3}, "is for 2 players"),
        ({"bots": ["random"] * 3}, "3 bots for 2 seats"),
        ({"bots": [7]}, "a bot is a name"),
        ({"seed": "x"}, "a seed is a whole number"),
        ({"executor": "tcp://somewhere"}, "executor is a concurrent.futures.Executor"),
    ],
)
def test_a_bad_argument_is_refused(arguments, message):
    with pytest.raises(rulelang.UsageError, match=message):
        simulate(game(DICE), **arguments)


def test_simulating_needs_no_extra_and_comparing_names_its_extra():
    script = """if True:
        import sys
        sys.modules.update(dict.fromkeys(["scipy", "matplotlib", "numpy", "distributed"]))
        from rulelang.cli import main
        for line in ("simulate kuhn_poker --games 3", "compare kuhn_poker kuhn_poker",
                     "simulate kuhn_poker --scheduler tcp://127.0.0.1:1"):
            print("status", main(line.split(), standalone_mode=False))
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)

    assert [line for line in done.stdout.splitlines() if line.startswith("status")] == [
        "status None",
        "status 2",
        "status 2",
    ]
    assert "the extra 'lab'" in done.stderr and "the extra 'dask'" in done.stderr


def test_the_interval_of_a_rare_action_does_not_go_below_zero():
    rare = iter(["wait"])
    rules = game(FAULTY.replace(" - 1)", ")"))

    results = simulate(rules, games=20, seed=1, bots=lambda situation: next(rare, "throw"))

    waits = results.actions["wait"].per_game
    assert 0 == waits.low < waits.value == 1 / 20 < waits.high
