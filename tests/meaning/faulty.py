"""Small games that the first release played wrongly. `format_1/` has its save of each."""

from tests.small import rules

ROW = """
    zone row: ordered, seen by all
    deck more:
        2 x Coin "A" with value 1
        1 x Coin "B" with value 2
    zone bag: seen by nobody
    setup:
        move ("A" in box) + ("B" in box) to bag
        draw 3 from bag to row
"""
GAMES = {
    "random_target": """
        each player has:
            var coins = 0
        var tally = [[0, 0], [0, 0]]
        action go:
            repeat 30 times:
                random(players).coins += 1
                tally[random(1..2)][random(1..2)] += 1
    """,
    "outliving_let": """
        define f(a: int):
            let b = 1
            if a > 0: return 5
            else:
                let b = 2
            return b
        action go: n = f(0)
    """,
    "two_spends": """
        var m = 3
        action go:
            spend 2 of m
            spend 2 of m
    """,
    "braces": """
        var label = ""
        action go:
            label = "{n} {{n}}"
            say "{n + 1} {{n}}"
    """,
    "copies": ROW + '    action go(card: "A" in row): move card to box\n',
    "strangers_let": """
        action go:
            let gems = Gem in stock
            me chooses c in gems
        action other:
            let gems = 1
            gems += 1
    """,
}


def text_of(name):
    return rules(GAMES[name])


def facts(state):
    told = [event.text for event in state.events(None)]
    view = state.view(0).to_dict()
    return {
        "actions": list(state.actions),
        "told": told,
        "table": view["table"],
        "players": view["players"],
    }
