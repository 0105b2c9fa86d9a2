"""Arrays that are read straight from a state hold what the seat's view does, and no more."""

import contextlib
import json
import re

import numpy as np
import pytest

import rulelang
from rulelang import View
from rulelang.adapters import observations
from rulelang.adapters.arrays import Arrays
from rulelang.adapters.observations import Observations
from rulelang.runtime.machine import Mode
from rulelang.runtime.readings import Source
from tests.adapters.test_observations import AWKWARD, SECRETS
from tests.codegen.programs import generated
from tests.runtime.playing import GAMES, TABLE, game, loaded, states, walk

#: The awkward values, all of which find room until an action makes them too large.
ROOMY = AWKWARD.replace("100000000000", "16777215").replace(
    "var grid: list of list of list of int = []", "var grid: list of list of int = []"
).replace("[[[n]]]", "[[n], [n, n]]").replace("3 x Card", "1 x Card")  # fmt: skip
POINTERS = f"""{TABLE}
group Meld:
    keeper: player
each player has:
    groups melds: Meld
var best: Card or none = none
var some: cards = Card - Card
var spot: zone or none = none
var friends: list of player = []
action favour(card in me.hand): best = card
action gather: some = me.hand + me.bank
action save(card in me.hand): move card to me.bank
action meld(card in me.hand, p in players): move card to new Meld(p) in me.melds
action point(meld in me.melds): spot = meld
action point_at(p in players): spot = p.bank
action dissolve(meld in me.melds): move meld to me.hand
action befriend(p in players): friends = [p, me]
action plot:
    players secretly choose target in players:
        friends = [target]
action guess:
    players secretly choose n in 1..2:
        friends = []
"""
#: Groups in two lists, which a view calls by the same names.
NAMESAKES = POINTERS.replace(
    "    groups melds: Meld", "    groups melds: Meld\n    groups spares: Meld"
)
TEXTS = {"roomy": ROOMY, "secrets": SECRETS, "pointers": POINTERS, "namesakes": NAMESAKES}
TEXTS |= {"awkward": AWKWARD, "singles": SECRETS.replace("3 x Card", "1 x Card")}


def run_of(name, length=120):
    if name in GAMES:
        return game(name), states(name, 3, length)
    rules = loaded(TEXTS[name])
    return rules, [s for seed in range(5) for s in walk(rules.start(seed=seed), seed, length // 5)]


def seen(arrays, state, seat):
    array = np.zeros(arrays.size, np.float32)
    arrays.fill(state, seat, array)
    return array


def whole(arrays, state):
    array = np.zeros(arrays.size, np.float32)
    arrays.fill_whole(state, array)
    return array


def check_against_views(rules, run):
    mode = Mode(run[0].players)
    arrays, from_views = Arrays(rules, mode), Observations(rules, mode)
    for state in run:
        for seat in range(state.players):
            assert (
                seen(arrays, state, seat).tobytes() == from_views.array(state.view(seat)).tobytes()
            )


@pytest.mark.parametrize("name", [*GAMES, *TEXTS])
def test_an_array_is_the_one_that_the_view_alone_gives(name):
    rules, run = run_of(name)

    check_against_views(rules, [*run, run[-1].playout(1)] if name in GAMES else run)


@pytest.mark.parametrize("name", ["hearts", "monopoly", "secrets", "singles"])
def test_that_holds_at_chance_steps_too(name):
    rules = run_of(name, 5)[0]

    check_against_views(rules, list(walk(rules.start(chance="explicit"), 1, 80)))


def test_that_holds_for_generated_programs():
    for seed in range(12):
        rules, run = rulelang.loads(generated(seed, is_small=True)), []
        with contextlib.suppress(rulelang.PlayError):
            run += walk(rules.start(2 + seed % 2, seed=seed), seed, 12)
        if run:
            check_against_views(rules, run)


@pytest.mark.parametrize("name", [*GAMES, "singles"])
def test_no_view_is_needed(name, monkeypatch):
    rules, run = run_of(name)
    arrays = Arrays(rules, Mode(run[0].players))
    monkeypatch.setattr(Observations, "array", lambda *_: pytest.fail("it took the slow way"))

    assert all(seen(arrays, state, 1).any() for state in run)


def check_against_resampling(arrays, run):
    """Returns how many of the resampled states differ from the real ones."""
    differing = 0
    for number, state in enumerate(run):
        seat = number % state.players
        other = state.resample(seat, seed=number)
        differing += other.position != state.position
        assert (seen(arrays, state, seat) == seen(arrays, other, seat)).all()
    return differing


@pytest.mark.parametrize("name", [*GAMES, "singles"])
def test_an_array_is_the_same_whatever_is_hidden_from_its_seat(name):
    rules, run = run_of(name, 30 if name in GAMES else 20)
    arrays = Arrays(rules, Mode(run[0].players), relative=True, scaled=True)

    differing = check_against_resampling(arrays, run[:: 1 + len(run) // 10])

    assert differing or name in ("connect_four", "tic_tac_toe", "monopoly", "monopoly_short")


def test_the_check_finds_a_zone_that_is_read_for_everyone(monkeypatch):
    monkeypatch.setattr(
        observations, "Source", lambda address, reading, _=0: Source(address, reading)
    )

    with pytest.raises(AssertionError):
        check_against_resampling(Arrays(game("hearts"), Mode(4)), states("hearts", 1, 4))


def as_first_seat(view, seat, players):
    """The view of the same game, had the table been turned until `seat` was the first."""

    def turned(other):
        return None if other is None else (other - seat) % players

    text = re.sub(r"\bp(\d)\b", lambda found: f"p{turned(int(found[1]) - 1) + 1}", view.to_json())
    data = json.loads(text)
    data |= {key: turned(data[key]) for key in ("player", "active", "next_player")}
    data |= {key: list(map(turned, data[key])) for key in ("in_play", "winners")}
    data |= {key: data[key][seat:] + data[key][:seat] for key in ("players", "scores")}
    return View(data)


@pytest.mark.parametrize("name", [*GAMES, "singles", "pointers"])
def test_a_relative_array_is_that_of_the_table_turned(name):
    rules, run = run_of(name)
    players = run[0].players
    arrays, from_views = (
        Arrays(rules, Mode(players), relative=True),
        Observations(rules, Mode(players)),
    )
    digest = arrays.parts["rest"].start

    for state in [*run[::3], run[-1].playout(1)] if name in GAMES else run:
        for seat in range(players):
            expected = from_views.array(as_first_seat(state.view(seat), seat, players))
            assert (seen(arrays, state, seat) == expected)[:digest].all()


@pytest.mark.parametrize("name", [*GAMES, *TEXTS])
def test_a_scaled_array_is_within_one_and_keeps_views_apart(name):
    rules, run = run_of(name)
    plain, scaled = (Arrays(rules, Mode(run[0].players), scaled=on) for on in (False, True))
    before, after = (np.array([seen(arrays, s, 0) for s in run]) for arrays in (plain, scaled))

    assert set(scaled.low) <= {-1, 0}
    assert set(scaled.high) == {1}
    assert ((scaled.low <= after) & (after <= scaled.high)).all()
    assert (np.sign(before) == np.sign(after)).all()
    if name in GAMES:
        assert len({row.tobytes() for row in after}) == len({row.tobytes() for row in before})


def test_cards_are_scaled_by_their_copies_and_other_numbers_are_squashed():
    rules = loaded(f"{TABLE}var debt = -16\nextend setup:\n    move Card to p1.bank\n")
    arrays = Arrays(rules, Mode(3), scaled=True)

    array = seen(arrays, rules.start(seed=1), 0)

    assert array[arrays.parts["table.variables.debt"]].tolist() == [-0.5]
    bank = array[arrays.parts["players.0.zones.bank"]]
    assert bank.tolist() == pytest.approx([11**0.5 / (11**0.5 + 4), *[1] * 9])


@pytest.mark.parametrize("name", [*GAMES, *TEXTS])
def test_a_whole_array_tells_apart_all_that_any_seat_can(name):
    rules, run = run_of(name, 60)
    mode = Mode(run[0].players)
    arrays, partial = Arrays(rules, mode, is_whole=True), Arrays(rules, mode)
    digest, sights = partial.parts["rest"].start, {}

    for state in [s.apply(action) for s in run for action in s.actions[:3]]:
        array = whole(arrays, state)
        sight = [seen(partial, state, seat)[:digest].tobytes() for seat in range(mode.players)]
        assert ((arrays.low <= array) & (array <= arrays.high)).all()
        assert sights.setdefault(array.tobytes(), sight) == sight or name == "namesakes"


def test_a_whole_array_has_what_nobody_sees():
    rules = loaded(SECRETS)
    arrays = Arrays(rules, Mode(3), is_whole=True)
    state = rules.start(seed=1).apply("plot").apply("target p3")

    array = whole(arrays, state)

    assert array[arrays.parts["table.zones.stock"]][1:10].sum() == 5
    assert array[arrays.parts["sealed"]][:3].tolist() == [0, 0, 1]
    assert "table.variables.tally" in arrays.parts


def test_a_state_of_another_build_gives_the_same_array():
    rules = rulelang.load("monopoly_deal")
    title = next(iter(rulelang.engine.claims(rules).scenarios))
    check_against_views(game("monopoly_deal"), [rules.start(2, seed=1)])
    check_against_views(game("monopoly_deal"), [rules.start(scenario=title)])
