"""`State.world` shows zones, cards and variables by their names in the rules."""

import pytest

import rulelang
from tests import small

RULES = """
table Metal:
    name    weight
    tin     1
    gold    9
each Metal has:
    var mined = 0
each Gem has:
    var is_cut = false
group Heap:
    metal: Metal
each player has:
    groups heaps: Heap
    var friend: player or none = none
setup:
    move "Ruby" in stock to p1.hand
    move first("Crown" in stock) to pile
    move first("Penny" in stock) to pile
action cut(gem: Gem in me.hand):
    gem.is_cut = true
    gold.mined += 2
    me.friend = p2
    n = 7
    move gem to new Heap(gold) in me.heaps
"""


def test_zones_are_sequences_of_cards():
    world = small.start(RULES).world

    assert world.pile == ["Crown", "Penny"] != world.p1.hand
    assert world.pile != ["Penny", "Crown"]
    assert world.stock == ["Penny", "Crown", "Penny"]
    assert (len(world.stock), world.pile[-1].value, bool(world.p2.hand)) == (3, 1, False)
    assert "Ruby" in world.p1.hand
    assert repr(world.p1.hand) == "<p1's hand: Ruby>"


def test_cards_know_their_fields_type_and_place():
    world = small.start(RULES).world
    (ruby,) = world.Gem

    assert (ruby.name, ruby.value, ruby.shine, ruby.is_cut) == ("Ruby", 9, 2, False)
    assert (ruby.zone, ruby.owner) == (world.p1.hand, 0)
    assert ruby not in world.Coin
    assert not hasattr(world.Coin[0], "shine")
    assert len(set(world.Card)) == 6


def test_variables_rows_and_groups_follow_the_state():
    before = small.start(RULES)
    world = before.apply("cut").world
    (heap,) = world.p1.heaps

    assert (world.n, world.turns, world.active, world.p1.friend) == (7, 1, 1, world.p2)
    assert [(metal, metal.weight, metal.mined) for metal in world.Metal] == [
        ("tin", 1, 0),
        ("gold", 9, 2),
    ]
    assert (heap.metal, heap.owner, heap[0].is_cut) == (world.gold, world.p1, True)
    assert heap[0] == before.world.p1.hand[0]
    assert (before.world.n, before.world.p1.heaps, before.world.p1.friend) == (0, (), None)


def test_a_player_is_also_a_seat_number():
    state = small.start(RULES, players=3)

    assert state.world.players == (0, 1, 2)
    assert state.world.seats[state.player].hand == ["Ruby"]
    assert state.scores[state.world.p3] == 0


def test_nothing_can_be_changed():
    world = small.start(RULES).world

    with pytest.raises(AttributeError, match="a state never changes"):
        world.n = 1
    with pytest.raises(AttributeError, match="a state never changes"):
        del world.p1.hand
    with pytest.raises(TypeError):
        world.pile[0] = "Ruby"


def test_an_unknown_name_gets_a_suggestion():
    world = small.start(RULES).world

    with pytest.raises(rulelang.UsageError, match="p1 has no 'hnad'; did you mean 'hand'"):
        world.p1.hnad  # noqa: B018
    assert dir(world.p1) == ["friend", "hand", "heaps"]
