"""A bot's quick samples look the same to its seat, tell nothing, and agree on both back ends."""

import pickle
from collections import Counter, defaultdict

import pytest

import rulelang
from rulelang import engine, lab
from rulelang.ir.dealing import dealing_of
from rulelang.runtime import state as states
from rulelang.runtime.chance import Key, is_secure
from rulelang.runtime.layout import RANDOM
from rulelang.runtime.looks import Dealing
from rulelang.runtime.machine import Mode
from rulelang.runtime.state import begin_in_python
from tests.runtime.playing import BUSY_TABLE, TABLE, everything_seen, game, hand, loaded, play, walk

MOVING = f"{BUSY_TABLE}action trade(p in opponents): swap me.hand with p.hand\n"
PLAIN = ["monopoly_deal", "hashtag_deal", "monopoly"]


def rules_of(name):
    return loaded(MOVING) if name == "moving" else game(name)


def is_quick(sample):
    return type(sample._history[1]).__name__ == "_Shuffle"


def dealing(rules):
    return dealing_of(engine.compilation_of(rules).program(Mode(rules.players[-1])))


@pytest.mark.parametrize("name", [*PLAIN, "moving"])
def test_a_sample_looks_the_same_and_is_the_same_on_both_back_ends(name):
    start, quick = rules_of(name).start(3, seed=2), 0
    twins = zip(walk(start, 2, 200), walk(begin_in_python(start._machine, 2), 2, 200), strict=True)
    for number, (state, twin) in enumerate(twins):
        if state.is_over or number % 3:
            continue
        seat = state.player

        sample, other = (engine.sampler(each, seat)(number) for each in (state, twin))

        assert sample.view(seat) == state.view(seat)
        assert sample.position == other.position
        assert sample._machine.legal(sample._slots) == state.actions
        ends = [list(walk(each, 1, 8))[-1].position for each in (sample, other)]
        assert ends[0] == ends[1]
        quick, last = quick + is_quick(sample), (state, sample)
    assert quick > number // 4
    state, sample = last
    assert everything_seen(sample, seat) == everything_seen(state, seat)
    for copy in (rulelang.from_json(sample.to_json()), pickle.loads(pickle.dumps(sample))):
        assert (copy, copy.position) == (sample, sample.position)


def secure(rules, key, players=3):
    return states.begin(rules.start(players)._machine, Key(key.to_bytes(32)))


@pytest.mark.parametrize("name", ["monopoly_deal", "moving", "hearts", "liars_dice"])
def test_a_secure_game_has_its_samples_on_the_interpreter(name, monkeypatch):
    rules = rules_of(name)
    *_, state = walk(secure(rules, 1, rules.players[-1]), 1, 2 if name == "liars_dice" else 12)

    def thoughts():
        samples = engine.sampler(state, state.player)(1), state.resample(state.player, seed=1)
        choices = [lab.decide(lab.bot_named("search:20"), state, seed) for seed in range(2)]
        ends = [(sample.position, sample.playout(1).to_json()) for sample in samples]
        return {sample.backend for sample in samples}, choices, ends

    backends, *quick = thoughts()
    monkeypatch.setattr(states, "handed_back", lambda state: state)

    assert backends == {rules.start().backend}
    assert thoughts()[1:] == (*quick,)
    assert state.backend == state.apply(state.actions[0]).backend == "python"


def test_neither_the_key_nor_the_real_cards_bear_on_how_a_sample_goes_on():
    rules = loaded(MOVING.replace("1..8", "1..4"))
    ends, positions = defaultdict(set), defaultdict(set)
    for key in range(60):
        state = secure(rules, key)
        samples = engine.sampler(state, 0)(1), state.resample(0, seed=1)

        positions[seen := state.information_state(0)].add(state.position)
        ends[seen].add(samples[0].playout(1).position)
        assert not any(is_secure(sample._slots[RANDOM]) for sample in samples)

    assert max(map(len, positions.values())) > 3
    assert {len(alike) for alike in ends.values()} == {1}


def test_a_sample_with_a_resigned_seat_goes_on_without_it():
    state = secure(loaded(MOVING), 1).resign(1)

    sample = engine.sampler(state, 0)(1)

    assert {each.player for each in walk(sample, 1, 10)} == {0, 2}


def test_a_bot_in_such_a_game_needs_no_traced_build():
    state = rulelang.load("monopoly_deal", options={"hand_limit": 6}).start(4, seed=1)
    if state.backend != "native":
        pytest.skip("without the interpreter, the traced build tells the moves")

    for each in list(walk(state, 1, 100))[:-1]:
        assert is_quick(engine.sampler(each, each.player)(1))
        assert each._trace.trace is None


def test_states_that_a_seat_cannot_tell_apart_give_the_same_samples():
    rules = loaded(MOVING.replace("1..8", "1..2").replace("players 3", "players 2"))
    samples, positions = defaultdict(set), defaultdict(set)
    for seed in range(1_200):
        for state in walk(rules.start(seed=seed), seed % 30, 8):
            sample = engine.sampler(state, state.player)(1)

            assert is_quick(sample)
            samples[seen := state.information_state(state.player)].add(sample.position)
            positions[seen].add(state.position)

    assert sum(len(alike) > 1 for alike in positions.values()) > 100
    assert {len(alike) for alike in samples.values()} == {1}


def test_every_deal_is_equally_likely_and_a_card_seen_to_move_stays():
    state = loaded(MOVING).start(seed=1)
    given, _ = hand(state, 0)
    state = play(state, f'give "{given}" p2', "wait", "wait")
    sample = engine.sampler(state, 0)

    hands = [hand(sample(seed), 1) for seed in range(900)]

    assert all(given in cards for cards in hands)
    counts = Counter(card for cards in hands for card in cards if card not in (given, "X"))
    assert len(counts) >= 6
    assert all(160 < count < 240 for count in counts.values())


def test_what_a_paused_rule_worked_out_from_a_named_card_is_not_given_away():
    rules = f"""{TABLE}var told = 0
action offer(card in me.hand):
    let rank = card.rank
    p2 chooses answer in 1..2
    told = rank
"""
    state = loaded(rules).start(seed=1)
    state = state.apply(state.actions[1])

    sample = engine.sampler(state, 1)

    assert dealing(loaded(rules)) is Dealing.PLAIN
    assert len({sample(seed).apply("answer 1").world.told for seed in range(30)}) > 4


@pytest.mark.parametrize(
    "action",
    [
        "peek: reveal p2.hand to me",
        "tell: told = sum(c.rank for c in me.hand)",
        "deny:\n    require low: not any(c.rank > 2 for c in me.hand)",
        "steal(card in p2.hand): move card to me.hand",
        "name:\n    draw 1 from stock to p2.hand as card\n    told = card.rank",
        "spin: told = random(stock).rank",
        "find: move (c in stock where c.rank == 1) to p2.hand",
    ],
)
def test_a_game_that_does_more_with_hidden_cards_is_resampled_in_full(action):
    rules = loaded(f"{TABLE}var told = 0\naction {action}\n")
    state = rules.start(seed=1)

    assert dealing(rules) is Dealing.INTRICATE
    assert engine.sampler(state, 0)(3) == state.resample(0, seed=3)
