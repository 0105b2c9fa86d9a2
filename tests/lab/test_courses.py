"""The search bot in games with a standing: whole turns, and what the others do next."""

import pytest

from rulelang.lab import bot_named, decide, race
from tests.lab.games import game

# The way to win begins with three moves that each lose a little, and a greedy player undoes them.
CLIMB = """
    game "Climb"
    players 2
    each player has:
        var height = 0
        var gold = 0
    var moves = 4
    turn:
        me acts until rest
        moves = 4
    action up:
        spend 1 of moves
        me.height += 1
    action down:
        spend 1 of moves
        spend 1 of me.height
    action earn:
        spend 1 of moves
        me.gold += 1
    action plant_flag:
        require me.height == 3
        spend 1 of moves
        me.gold += 1000
    action rest: me.height = 0
    measure standing(p: player) = p.gold - 5 * p.height
    ending over:
        when turns == 2
        scores p.gold for p in seats
"""

# Gold that is shown counts double, until the next player takes it.
THIEF = """
    game "Thief"
    players 2
    each player has:
        var shown = 0
        var buried = 0
    turn: me acts
    action show: me.shown += 10
    action bury: me.buried += 10
    action rob:
        me.buried += 3 * left_of(me).shown
        left_of(me).shown = 0
    measure standing(p: player) = 2 * p.shown + p.buried
    ending over:
        when turns == 20
        scores p.shown + p.buried for p in seats
"""

TOGETHER = """
    game "Together"
    players 2
    var crop = 0
    var fields = 1
    turn: me acts
    action reap: crop += 10 * fields
    action sow: fields += 5
    measure standing(p: player) = crop
    ending over:
        when turns == 20
"""

# p1 cannot know whether p2 holds the Wall, which stops a raid and makes camping pointless.
RAID = """
    game "Raid"
    players 2
    card Card
    deck main in stock:
        1 x Card "Wall"
        19 x Card "Field"
    zone stock: shuffled, seen by nobody
    each player has:
        zone hand: seen by owner
    var gold = 0
    var plays = 2
    var is_through = false
    setup: draw 1 from stock to p2.hand
    turn: me acts until done
    action raid:
        require plays == 2
        spend 1 of plays
        p2 acts in defending
    decision defending
    action block(card in me.hand) in defending:
        require card in "Wall"
        gold -= 1
    action allow in defending: is_through = true
    action camp:
        spend 1 of plays
        gold += 100 if is_through else -100
    action farm:
        spend 1 of plays
        gold += 5
    action done
    measure standing(p: player) = gold if p == p1 else -gold
    ending over:
        when turns == 1
"""

# Calling heads is as good as calling tails, however long one thinks about it.
TOSS = """
    game "Toss"
    players 2
    var gold = 0
    turn: me acts
    action heads: gold = 100 if random(1..2) == 1 else -100
    action tails: gold = 100 if random(1..2) == 2 else -100
    measure standing(p: player) = gold if p == p1 else -gold
    ending over:
        when turns == 1
        winners p1 if gold > 0 else p2
"""

# A throw gains 5 five times in six, and otherwise loses the pot. So it pays while the pot is under
# 25. Stopping costs 1, so dithering always looks better than that.
LUCK = """
    game "Luck"
    players 2
    option stake = 0 in 0..100
    each player has:
        var gold = 0
    var pot = 0
    setup: pot = stake
    turn:
        me acts until stop
        pot = 0
    action throw:
        if random(1..6) == 1:
            pot = 0
            end turn
        pot += 5
    action dither
    action stop: me.gold += pot - 1
    measure standing(p: player) = p.gold + (pot if p == active else 0)
    ending over:
        when turns == 20
        scores p.gold for p in seats
"""


def raid_against_the_wall():
    starts = (game(RAID).start(seed=seed) for seed in range(200))
    return next(start for start in starts if "Wall" in start.world.p2.hand)


def first_turn(rules, name, seed):
    state, bot = game(rules).start(seed=seed), bot_named(name)
    while state.turns == 0:
        state = state.apply(decide(bot, state, seed))
    return state.history


@pytest.mark.parametrize("seed", range(3))
def test_search_finds_a_gain_that_lies_behind_several_losses(seed):
    assert first_turn(CLIMB, "greedy", seed) == ("earn",) * 4 + ("rest",)
    assert first_turn(CLIMB, "search", seed) == ("up", "up", "up", "plant_flag", "rest")


def test_search_leaves_nothing_for_the_next_player_to_take():
    assert first_turn(THIEF, "greedy", 1) == ("show",)
    assert first_turn(THIEF, "search", 1) == ("bury",)


def test_search_raises_a_standing_that_all_the_players_share():
    assert first_turn(TOGETHER, "greedy", 1) == ("reap",)
    assert first_turn(TOGETHER, "search", 1) == ("sow",)


@pytest.mark.parametrize(("answer", "then"), [("allow", "camp"), ('block "Wall"', "farm")])
def test_search_keeps_to_its_course_unless_it_is_surprised(answer, then):
    state, bot = raid_against_the_wall(), bot_named("search")

    assert decide(bot, state, 1) == "raid"
    assert decide(bot, state.apply("raid").apply(answer), 2) == then


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("stake", "wise"), [(5, "throw"), (15, "throw"), (50, "stop")])
def test_search_pushes_its_luck_only_while_the_odds_pay(stake, wise, seed):
    state = game(LUCK).with_options(stake=stake).start(seed=seed)

    assert decide(bot_named("search"), state, seed) == wise


def samples_of_a_decision(monkeypatch, rules, name):
    seeds, play_course = set(), race.play_course

    def counting(traits, world, course, turns, seed):
        seeds.add(seed)
        return play_course(traits, world, course, turns, seed)

    with monkeypatch.context() as patch:
        patch.setattr(race, "play_course", counting)
        decide(bot_named(name), game(rules).start(seed=1), 1)
    return len(seeds)


def test_search_thinks_longer_over_a_close_decision_but_not_for_ever(monkeypatch):
    assert samples_of_a_decision(monkeypatch, THIEF, "search") == 8
    assert samples_of_a_decision(monkeypatch, TOSS, "search") == 400


@pytest.mark.parametrize("name", ["search:1", "search:3", "search:4"])
def test_the_least_search_still_answers_in_another_players_turn(name):
    state = raid_against_the_wall().apply("raid")

    assert decide(bot_named(name), state, 1) in state.actions
