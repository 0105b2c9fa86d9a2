"""Monopoly the Card Game: its claims, and its scoring against a scorer that tries everything."""

import itertools
import random
from collections import Counter

import pytest

import rulelang
from rulelang.testing.scenarios import run_scenarios
from tests.benchmarks import soak

GAME = "monopoly_card_game"

STREETS = {
    "brown": "Mediterranean Avenue, Baltic Avenue",
    "light_blue": "Oriental Avenue, Vermont Avenue, Connecticut Avenue",
    "pink": "St. Charles Place, States Avenue, Virginia Avenue",
    "orange": "St. James Place, Tennessee Avenue, New York Avenue",
    "red": "Kentucky Avenue, Indiana Avenue, Illinois Avenue",
    "yellow": "Atlantic Avenue, Ventnor Avenue, Marvin Gardens",
    "green": "Pacific Avenue, North Carolina Avenue, Pennsylvania Avenue",
    "dark_blue": "Park Place, Boardwalk",
    "railroad": "Reading Railroad, Pennsylvania Railroad, B. & O. Railroad, Short Line",
    "utility": "Electric Company, Water Works",
}
DEEDS = {colour: names.split(", ") for colour, names in STREETS.items()}
COLOUR_OF = {name: colour for colour, names in DEEDS.items() for name in names}
GROUP_VALUES = dict(zip(DEEDS, range(50, 401, 50), strict=False))
HOUSES = {"One House": 1, "Two Houses": 2, "Three Houses": 3}
DECK = Counter(COLOUR_OF.keys()) + Counter(
    {"One House": 4, "Two Houses": 4, "Three Houses": 1, "Hotel": 2, "Token": 6, "Go": 6}
    | {"Free Parking": 5, "Wild": 2, "Go to Jail": 1, "Get Out of Jail Free": 1}
)


def score_by_brute_force(hand, options):
    """A hand's value if out (None if it cannot go out) and if not, with each wild as each deed."""
    has = Counter(hand)
    houses = sum(HOUSES.get(name, 0) for name in hand)
    real = Counter(COLOUR_OF[name] for name in hand if name in COLOUR_OF)
    stand_ins = [name for name in COLOUR_OF if name not in has]
    out, not_out = [], []
    for used in range(has["Wild"] + 1):
        for named in itertools.combinations(stand_ins, used):
            held = real + Counter(COLOUR_OF[name] for name in named)
            if not options["all_wild_set"] and any(held[c] == 2 and not real[c] for c in held):
                continue
            groups = [value for c, value in GROUP_VALUES.items() if held[c] == len(DEEDS[c])]
            others = [0, 0, 250, 500, 1000][held["railroad"]] + 500 * (held["utility"] == 2)
            base = sum(groups) + others + 200 * has["Go"]
            not_out.append(base + 1000 * has["Token"] * (options["tokens_pay"] == "everyone"))
            will_do = options["rail_utility_is_group"] and others and not houses + has["Hotel"]
            if (
                (groups or will_do)
                and all(held[c] in (0, len(DEEDS[c])) for c in GROUP_VALUES)
                and 1 not in (held["railroad"], held["utility"])
                and (has["Hotel"], houses) in [(0, 0), (0, 1), (0, 2), (0, 3), (0, 4), (1, 4)]
                and has["Go to Jail"] <= has["Get Out of Jail Free"]
                and (options["idle_wild"] or used == has["Wild"])
            ):
                buildings = houses * max(groups, default=0) + 500 * has["Hotel"]
                out.append(base + buildings + 1000 * has["Token"])
    return max(out, default=None), max(not_out)


def promising_hand(rng):
    """Ten cards that are often complete, or nearly so. Random ones hardly ever are."""
    hand = ["Wild"] * rng.choice([0, 1, 1, 2, 2])
    for colour in rng.sample(list(DEEDS), rng.randint(1, 3)):
        hand += rng.sample(DEEDS[colour], len(DEEDS[colour]) - rng.choice([0, 0, 0, 1, 1, 2]))
    hand += rng.choice([[], [], [], ["Two Houses", "Two Houses", "Hotel"]])
    fillers = [name for name in (DECK - Counter(hand)).elements() if name not in COLOUR_OF]
    return (hand + rng.sample([name for name in fillers if name != "Wild"], 10))[:10]


def money(state):
    return [player["variables"]["money"] for player in state.view(0).to_dict()["players"]]


def test_scenarios_pass():
    results = list(run_scenarios(rulelang.load(GAME)))

    assert len(results) >= 15
    assert [str(result.problem) for result in results if result.problem] == []


@pytest.mark.parametrize("players", [2, 3, 4])
def test_random_games_end_with_the_richest_winning(players):
    for end in soak.play(rulelang.load(GAME), players, range(3)):
        sums = money(end)
        assert end.winners == tuple(seat for seat in range(players) if sums[seat] == max(sums))


@pytest.mark.parametrize("check", ["each_payout", "end_of_round"])
def test_random_games_to_a_target_end_when_it_is_reached(check):
    options = {"target_money": 4000, "target_check": check, "round_turn_limit": 6}

    for end in soak.play(rulelang.load(GAME, options=options), 3, range(5)):
        assert all(money(end)[seat] >= 4000 for seat in end.winners)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"all_wild_set": False, "tokens_pay": "everyone"},
        {"idle_wild": False},
        {"rail_utility_is_group": True},
        {"rail_utility_is_group": True, "idle_wild": False, "all_wild_set": False},
    ],
    ids=str,
)
def test_wilds_are_named_as_well_as_brute_force_can(options):
    game = rulelang.load(GAME, options={"rounds": 1, "round_turn_limit": 1, **options})
    rng, kinds = random.Random(1), Counter()
    for _ in range(250):
        hand = promising_hand(rng)
        rest = rng.sample(list((DECK - Counter(hand)).elements()), 18)
        state = game.start(2, chance="explicit")
        for name in hand + rest:
            state = state.apply(f'chance "{name}"')
        # The trade leaves p2 with twelve cards, and p1 puts back the two that it brings.
        oversized = rest[:12]
        state = state.apply("trade p2 2")
        state = state.apply(f'discard "{rest[12]}"').apply(f'discard "{rest[13]}"')
        out, not_out = score_by_brute_force(hand, game.options)
        lead = hand.count("Free Parking") - oversized.count("Free Parking")
        jackpot = 500 * (lead > 0)
        other = score_by_brute_force(oversized, game.options)[1] + 500 * (lead < 0)

        assert money(state.apply("end_turn")) == [not_out + jackpot, other], (hand, oversized)
        assert ("go_out" in state.actions) == (out is not None), hand
        if out is not None:
            assert money(state.apply("go_out")) == [out + jackpot, other], hand
        kinds[hand.count("Wild"), out is not None] += 1

    assert min(kinds[kind] for kind in itertools.product([0, 1, 2], [False, True])) >= 3


def test_the_deck_is_the_published_one():
    first_draw = rulelang.load(GAME).start(chance="explicit")

    counts = {str(action): odds * 60 for action, odds in first_draw.outcomes}

    assert counts == {f'chance "{name}"': count for name, count in DECK.items()}


def test_a_player_is_asked_to_finish_whether_or_not_the_hand_is_complete():
    state = rulelang.load(GAME).start(seed=1).apply("draw")
    state = state.apply(state.actions[0])

    assert (state.player, state.actions) == (0, ("end_turn",))


def test_values_can_be_corrected_from_the_box():
    game = rulelang.loads(
        f'variant "My box" extends {GAME}\n'
        "set rounds = 1\nset round_turn_limit = 1\n"
        'set dark_blue.values = [0, 900]\nset "Go".value = 1\n'
    )
    state = game.start(chance="explicit")
    for name in ["Park Place", "Boardwalk", *["Go"] * 3, *["Token"] * 5]:
        state = state.apply(f'chance "{name}"')
    while state.is_chance:
        state = state.apply(next(a for a in state.actions if "Free Parking" not in a))
    state = state.apply("draw").apply('chance "Free Parking"').apply('discard "Free Parking"')

    assert money(state.apply("go_out"))[0] == 900 + 3 + 5000


def test_only_the_two_traders_see_the_card_given_in_a_blind_trade():
    asked = rulelang.load(GAME, variants=["blind_trade"]).start(3, seed=1).apply("blind_trade p2")
    one, other = (asked.apply(action) for action in asked.actions[:2])

    assert one.information_state(2) == other.information_state(2)
    assert one.information_state(1) != other.information_state(1)
