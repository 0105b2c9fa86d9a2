"""Generated code does what the IR says, state by state."""

import pytest

import rulelang
from rulelang import bundled, engine
from rulelang.codegen import expressions
from rulelang.ir import operations as ops
from tests.codegen.programs import generated
from tests.codegen.reference import steps_in_agreement


@pytest.mark.parametrize("name", bundled.paths("", "classics"))
def test_bundled_games_agree_with_the_reference(name):
    game = rulelang.load(name)
    players = engine.table_sizes(game)[len(engine.table_sizes(game)) // 2]
    seeds = range(1 if name == "gin_rummy" else 2 if name in bundled.paths("") else 5)

    assert steps_in_agreement(game, players, seeds, 300)[0] >= 10


@pytest.mark.parametrize("batch", range(4))
def test_generated_programs_agree_with_the_reference(batch):
    steps = 0
    for seed in range(10 * batch, 10 * batch + 10):
        steps += steps_in_agreement(rulelang.loads(generated(seed)), 2 + seed % 3, [seed], 60)[0]

    assert steps > 150, "most of the programs run for a while before a rule fails"


def test_failing_programs_fail_with_the_message_and_at_the_line_of_the_reference():
    games = [rulelang.loads(generated(seed, is_small=True, risk=0.1)) for seed in range(60)]

    assert sum(steps_in_agreement(game, 2, range(3), 20)[1] for game in games) > 60


SHORTCUTS = """
game "Shortcuts"
players 2
card Card:
    rank: int
deck main in stock:
    3 x Card "{n}" with rank n for n in 1..15
zone stock: shuffled, seen by nobody
group Run:
    parity: int
each player has:
    zone hand: seen by owner
    groups runs: Run
var budget = 3
setup:
    repeat 12 times:
        for p in players:
            draw 1 from stock to p.hand
            if count(p.hand) == 9: move first(p.hand) to stock
turn:
    budget = turns % 4
    me acts
define like(parity: int) = run in me.runs where run.parity == parity
action lay(card in me.hand):
    move card to new Run(card.rank % 2) in me.runs
action gather(run in me.runs, card: Card in like(run.parity) - run, price in 1..3):
    spend price of budget
    move card to run
action wait
ending done:
    when turns == 60
    winners me
"""


def test_a_deal_that_returns_cards_an_index_and_a_foreseen_guard_agree_with_the_reference():
    game = rulelang.loads(SHORTCUTS)
    source = game.start()._machine.source()

    assert ".pop(" in source and " = {}" in source
    assert steps_in_agreement(game, 2, range(10), 100) == (10 * 61, 0)


def test_a_planted_miscompilation_is_caught(monkeypatch):
    monkeypatch.setenv("RULELANG_BACKEND", "python")
    monkeypatch.setitem(expressions.TEMPLATES, ops.LE, "({0} < {1})")

    with pytest.raises(AssertionError):
        steps_in_agreement(rulelang.load("monopoly_deal"), 2, [0], 100)
