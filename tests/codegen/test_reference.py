"""Generated code does what the IR says, state by state."""

import random

import pytest

import rulelang
from rulelang import bundled
from rulelang.codegen import expressions
from tests.codegen.programs import generated
from tests.codegen.reference import Failed, Reference, snapshot_of, unsimplified


def steps_in_agreement(game, players, seeds, most_steps):
    program, steps = unsimplified(game, players), 0
    for seed in seeds:
        pick = random.Random(seed).choice
        try:
            reference = Reference(program, seed)
            state = game.start(players, seed=seed)
            for _ in range(most_steps):
                assert snapshot_of(state) == reference.snapshot()
                steps += 1
                if state.is_over:
                    break
                action = pick(state.actions)
                reference.apply(str(action))
                state = state.apply(action)
        except Failed:
            # Generated code may skip work that could only fail, so only this way round is excused.
            continue
        assert state.information_state(0), "the traced build replays the same game"
    return steps


@pytest.mark.parametrize("name", bundled.paths("", "classics"))
def test_bundled_games_agree_with_the_reference(name):
    game = rulelang.load(name)
    players = game._table_sizes()[len(game._table_sizes()) // 2]
    seeds = range(2 if name in bundled.paths("") else 5)

    assert steps_in_agreement(game, players, seeds, 300) >= 10


@pytest.mark.parametrize("batch", range(4))
def test_generated_programs_agree_with_the_reference(batch):
    steps = 0
    for seed in range(10 * batch, 10 * batch + 10):
        steps += steps_in_agreement(rulelang.loads(generated(seed)), 2 + seed % 3, [seed], 60)

    assert steps > 150, "most of the programs run for a while before a rule fails"


def test_a_planted_miscompilation_is_caught(monkeypatch):
    monkeypatch.setitem(expressions._TEMPLATES, "le", "({0} < {1})")

    with pytest.raises(AssertionError):
        steps_in_agreement(rulelang.load("monopoly_deal"), 2, [0], 100)
