"""A second statement of the two Deal games' rules, which reads only the deciding player's view.

It shares nothing with the rules files: it lists the legal plays, the cards that can pay and the
sums owed, and `referee` compares these with the engine at every step of a game.
"""

import random
import re
from collections import Counter

#: For each colour: the value of a property, the rents, and the properties.
STREETS = {
    "brown": (1, [1, 2], "Mediterranean Avenue, Baltic Avenue"),
    "light_blue": (1, [1, 2, 3], "Oriental Avenue, Vermont Avenue, Connecticut Avenue"),
    "pink": (2, [1, 2, 4], "St. Charles Place, States Avenue, Virginia Avenue"),
    "orange": (2, [1, 3, 5], "St. James Place, Tennessee Avenue, New York Avenue"),
    "red": (3, [2, 3, 6], "Kentucky Avenue, Indiana Avenue, Illinois Avenue"),
    "yellow": (3, [2, 4, 6], "Atlantic Avenue, Ventnor Avenue, Marvin Gardens"),
    "green": (4, [2, 4, 7], "Pacific Avenue, North Carolina Avenue, Pennsylvania Avenue"),
    "dark_blue": (4, [3, 8], "Park Place, Boardwalk"),
    "railroad": (
        2,
        [1, 2, 3, 4],
        "Reading Railroad, Pennsylvania Railroad, B. & O. Railroad, Short Line",
    ),
    "utility": (2, [1, 2], "Electric Company, Water Works"),
}
DEEDS = {name: colour for colour, street in STREETS.items() for name in street[2].split(", ")}
ANY = "Any-Colour Wild"
PRIVATE = "Private Property"

#: For each card: its copies and its value.
MONOPOLY_DEAL = {
    **{name: (1, STREETS[colour][0]) for name, colour in DEEDS.items()},
    "Light Blue/Brown Wild": (1, 1),
    "Light Blue/Railroad Wild": (1, 4),
    "Pink/Orange Wild": (2, 2),
    "Red/Yellow Wild": (2, 3),
    "Dark Blue/Green Wild": (1, 4),
    "Green/Railroad Wild": (1, 4),
    "Railroad/Utility Wild": (1, 2),
    ANY: (2, 0),
    **{f"{value}M": (n, value) for value, n in {1: 6, 2: 5, 3: 3, 4: 3, 5: 2, 10: 1}.items()},
    "Brown/Light Blue Rent": (2, 1),
    "Pink/Orange Rent": (2, 1),
    "Red/Yellow Rent": (2, 1),
    "Green/Dark Blue Rent": (2, 1),
    "Railroad/Utility Rent": (2, 1),
    "Wild Rent": (3, 3),
    "Double the Rent": (2, 1),
    "Pass Go": (10, 1),
    "It's My Birthday": (3, 2),
    "Debt Collector": (3, 3),
    "Sly Deal": (3, 3),
    "Forced Deal": (3, 3),
    "Deal Breaker": (2, 5),
    "Just Say No": (3, 4),
    "House": (3, 3),
    "Hotel": (2, 4),
}
_RENAMED = {"Deal Breaker": "My Dad's Prank", "House": "Tower"}
HASHTAG_DEAL = {
    **{_RENAMED.get(name, name): card for name, card in MONOPOLY_DEAL.items()},
    "Stadium": (1, 5),
    "I Fell into a Trap": (2, 4),
    PRIVATE: (2, 3),
    "Dabash": (2, 3),
    "Jewel": (1, 5),
}
#: For each building: how many must be below it, and the rent that it adds.
BUILDINGS = {"House": (0, 3), "Tower": (0, 3), "Hotel": (1, 4), "Stadium": (2, 5)}
_WEIGHTS = {"bank": 2, "end_turn": 1, "flip": 1, "break_set": 1, "build": 200, "rebuild": 200}


def colours_on(name):
    if name in (ANY, "Wild Rent"):
        return list(STREETS)
    if "/" in name:
        return name[:-5].lower().replace(" ", "_").split("/")
    return [DEEDS[name]] if name in DEEDS else []


def is_property(name):
    return name in DEEDS or name.endswith("Wild")


class Pile:
    def __init__(self, shown):
        self.colour = shown["fields"]["colour"]
        self.properties = [name for name in shown["cards"] if is_property(name)]
        self.buildings = [name for name in shown["cards"] if name in BUILDINGS]
        self.is_private = PRIVATE in shown["cards"]
        rents, earns = STREETS[self.colour][1], set(self.properties) != {ANY}
        self.has_room = len(self.properties) < len(rents)
        self.is_complete = earns and not self.has_room
        extra = sum(BUILDINGS[name][1] for name in self.buildings)
        self.rent = rents[len(self.properties) - 1] + extra if earns else 0

    def takes(self, building):
        is_street = self.colour not in ("railroad", "utility")
        return self.is_complete and is_street and BUILDINGS[building][0] == len(self.buildings)


class Seat:
    def __init__(self, shown):
        self.hand = shown["zones"]["hand"]["cards"]
        self.bank = shown["zones"]["bank"]["cards"]
        self.piles = [Pile(pile) for pile in shown["groups"]["piles"]]
        exposed = [pile for pile in self.piles if not pile.is_private]
        self.loose = [name for pile in exposed if not pile.is_complete for name in pile.properties]
        self.exposed_sets = [pile for pile in exposed if pile.is_complete]
        self.colours_completed = len({pile.colour for pile in self.piles if pile.is_complete})


def card_plays(me, opponents, plays, is_hashtag):
    """The legal actions that cost a play, as text."""
    for name in me.hand:
        yield f'lay "{name}"' if is_property(name) else f'bank "{name}"'
        yield from {"Pass Go": ["pass_go"], "It's My Birthday": ["birthday"]}.get(name, [])
        for pile in me.piles:
            if name in BUILDINGS and pile.takes(name):
                yield f'build "{name}" {pile.colour}'
            if name == PRIVATE and not pile.is_private:
                yield f"protect {pile.colour}"
            if name.endswith("Rent") and pile.colour in colours_on(name) and pile.rent:
                most = min(2, me.hand.count("Double the Rent"), plays - 1)
                yield from (f'rent "{name}" {pile.colour} {n}' for n in range(most + 1))
        for who, other in opponents.items():
            sets = other.exposed_sets
            if name == "Debt Collector":
                yield f"debt_collector {who}"
            if name == "Sly Deal":
                yield from (f'sly_deal {who} "{wanted}"' for wanted in other.loose)
            if name == "Forced Deal" and me.loose and other.loose:
                yield f"forced_deal {who}"
            if name in ("Deal Breaker", "My Dad's Prank"):
                yield from (f"deal_breaker {who} {pile.colour}" for pile in sets)
            if name == "I Fell into a Trap" and me.loose:
                yield from (f'trap {who} "{card}"' for pile in sets for card in pile.properties)
    for name in BUILDINGS.keys() & me.bank if is_hashtag else ():
        yield from (f'build_from_bank "{name}" {p.colour}' for p in me.piles if p.takes(name))


def rearrangements(me, is_hashtag):
    """Each possible rearrangement as text, with the card that it moves."""
    for pile in me.piles:
        others = [other for other in me.piles if other is not pile]
        for name in pile.properties:
            yield from ((f'flip "{name}" {c}', name) for c in colours_on(name) if c != pile.colour)
            if any(other.colour == pile.colour and other.has_room for other in others):
                yield f'shift {pile.colour} "{name}"', name
            if is_hashtag and pile.is_complete:
                yield f'break_set {pile.colour} "{name}"', name
        for top in sorted(pile.buildings, key=BUILDINGS.get)[-1:]:
            yield from ((f'rebuild "{top}" {o.colour}', top) for o in others if o.takes(top))


def legal_plays(view, seats, is_hashtag):
    me, left = seats[view["seat"]], view["table"]["variables"]
    opponents = {f"p{n + 1}": seat for n, seat in enumerate(seats) if seat is not me}
    legal = set(card_plays(me, opponents, left["plays"], is_hashtag) if left["plays"] else ())
    for text, name in rearrangements(me, is_hashtag) if left["moves"] else ():
        if left["plays"] or not is_hashtag or name in left["just_stolen"]:
            legal.add(text)
    must_move = is_hashtag and len(me.hand) > 7 and left["plays"] == 3
    return legal if must_move else legal | {"end_turn"}


def legal_payments(me, debt, is_hashtag):
    picked = Counter(debt["picked"])
    piles = [pile for pile in me.piles if not (is_hashtag and pile.is_complete)]
    table = me.bank + [name for pile in piles for name in pile.properties + pile.buildings]
    due = Counter(name for name in table if name != ANY) - picked
    spare = Counter()
    if is_hashtag and debt["cause"].endswith("Rent") and not Counter(me.bank) - picked:
        built = [name for pile in me.piles for name in pile.buildings]
        spare = Counter(me.bank + built) - picked
    return {f'pay "{name}"' for name in due + spare} | (set() if due else {"stop_paying"})


def sums_owed(action, me):
    """What the action may charge: a colour can have several piles."""
    if action.name == "rent":
        colour, doubles = re.search(r'" (\w+) (\d)', action).groups()
        return {pile.rent * 2 ** int(doubles) for pile in me.piles if pile.colour == colour}
    return {"birthday": {2}, "debt_collector": {5}}.get(action.name, set())


def referee(game, players, seed):
    """Play one game with default options, checking each step. Return the actions' names."""
    is_hashtag = game.title == "Hashtag Deal"
    deck = HASHTAG_DEAL if is_hashtag else MONOPOLY_DEAL
    state, rng, owed = game.start(players, seed=seed), random.Random(seed), set()
    taken = Counter()
    while not state.is_over:
        view = state.view(state.player).to_dict()
        seats = [Seat(shown) for shown in view["players"]]
        decision, context = view["decision"]["name"], view["decision"]["context"]
        offered = {re.sub(r" \(\d+\)$", "", action) for action in state.actions}
        if decision == "play":
            legal = legal_plays(view, seats, is_hashtag)
            # A view does not say which of two copies is the one that was just stolen.
            mine = Counter(name for pile in seats[state.player].piles for name in pile.properties)
            stolen = view["table"]["variables"].get("just_stolen", ())
            twins = [name for name in stolen if mine[name] > 1]
            wrong = {text for text in legal - offered if not any(name in text for name in twins)}
            assert offered <= legal and not wrong, (offered - legal, wrong, view)
            contenders = seats if is_hashtag else [seats[state.player]]
            assert all(seat.colours_completed < 3 for seat in contenders)
        elif decision == "debt":
            assert offered == legal_payments(seats[state.player], context, is_hashtag)
            assert sum(deck[name][1] for name in context["picked"]) < context["amount"]
            assert context["amount"] in owed
        # Uniform play banks most action cards, and so seldom builds or steals.
        weights = [_WEIGHTS.get(action.name, 20) for action in state.actions]
        (action,) = rng.choices(state.actions, weights)
        if decision == "play":
            owed = sums_owed(action, seats[state.player])
        taken[action.name] += 1
        state = state.apply(action)
    if state.ending == "victory":
        (winner,) = state.winners
        assert Seat(state.view(0).to_dict()["players"][winner]).colours_completed >= 3
    return taken


def deck_of(game, players):
    """How many of each card there are, going by the odds of the first card dealt."""
    state = game.start(players, chance="explicit")
    size = state.view(0).to_dict()["table"]["zones"]["draw_pile"]["count"]
    return {str(action)[len('chance "') : -1]: odds * size for action, odds in state.outcomes}
