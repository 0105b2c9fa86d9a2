"""Random, well-typed rules files that use most of the language."""

import random

HEAD = """\
game "Generated"
players 2 to 4
option limit = 3 in 0..9
table Suit:
    name  worth  kin
    sun   1      [sun, moon]
    moon  2      [moon]
    star  5      [star, sun, moon]
card Card:
    rank: int
    suit: Suit
card Low
card High
card Royal is High
deck main in stock:
    {copies} x Low "{{n}} {{suit}}" with rank n, suit suit for n in 1..{ranks} for suit in Suit
    {copies} x High "ten {{suit}}" with rank 10, suit suit for suit in Suit
    1 x Royal "king" with rank 13, suit star
zone stock: shuffled, seen by nobody, refilled from waste
zone waste: ordered, seen by all
group Meld:
    suit: Suit
each Meld has:
    var size = 0
each Suit has:
    var holder: player or none = none
each player has:
    zone hand: seen by owner
    zone table: seen by all
    groups melds: Meld
    var coins = 5
var tally = 0
var flag = false
var log = [0, 0, 0]
{card_state}
payment toll:
    from coins: payer.coins
    from table: payer.table + payer.melds
    exempt royals: card is Royal
    worth card.rank
    when short:
        if flag: pay nothing
    deliver all: move picked to waste
threat raid(size: int)
reaction block(card: High in me.hand) to raid:
    move card to waste
    cancel
setup:
    for p in players: draw 4 from stock to p.hand
action done in main
"""

# By type: forms that need nothing deeper, then the rest. <type> is a hole; <type x:type> is a hole
# in which a new local, written $ around it, has the second type.
FORMS = {
    "int": (
        ["0", "1", "2", "7", "limit", "tally", "turns", "me.coins", "log[2]", "count(me.hand)"],
        [
            "(<int> + <int>)",
            "(<int> - <int>)",
            "(<int> * <int> % 97)",
            "(<int> / 2)",
            "abs(<int>)",
            "max(<int>, <int>)",
            "min(<int>, <int>)",
            "count(<cards>)",
            "count(<ints>)",
            "sum(<ints>)",
            "<player>.coins",
            "<Suit>.worth",
            "distance(<Suit>, <Suit>)",
            "(<int> if <bool> else <int>)",
            "sum($.rank for $ in <cards>)",
            "sum(<int x:Card> for $ in <cards> where <bool x:Card>)",
            "sum(<int x:Meld> for $ in <player>.melds)",
            "count($ in players where <bool x:player>)",
            "max([0] + <ints>)",
            "weigh(<cards>, <int>)",
        ],
    ),
    "bool": (
        ["true", "false", "flag", "me.hand is empty", "sun.holder is none"],
        [
            "(<int> < <int>)",
            "(<int> >= <int>)",
            "(<int> == <int>)",
            "(<Suit> != <Suit>)",
            "(<Suit> in <Suit>.kin)",
            "(<Suit>.holder == <player>)",
            "(<bool> and <bool>)",
            "(<bool> or <bool>)",
            "(<bool> or <bool> or <bool>)",
            "(not <bool>)",
            "(<cards> is not empty)",
            "(<cards> == <cards>)",
            "(<int> in <ints>)",
            "any(<bool x:Card> for $ in <cards>)",
            "all(<bool x:Card> for $ in <cards>)",
            "any(<bool x:player> for $ in players)",
            "all(<bool x:Suit> for $ in Suit)",
        ],
    ),
    "cards": (
        ["(me.hand + [])", "(Card in me.table)", "(High in waste)", "(Low in me.hand)", "Royal"],
        [
            "(<cards> + <cards>)",
            "(<cards> - <cards>)",
            "(<cards> in <cards>)",
            "(Card in <player>.melds)",
            "(Card in <player>.hand)",
            "(Card in top(waste, <int>))",
            "($ in <cards> where <bool x:Card>)",
            "($ in <cards> where <bool x:Card> and <bool x:Card>)",
            "(Card in highest($ in <cards> by <int x:Card>))",
        ],
    ),
    "ints": (
        ["log", "[1, 2]", "(1..limit)"],
        [
            "[<int>, <int>]",
            "(<ints> + <ints>)",
            "(<ints> - <ints>)",
            "distinct(<ints>)",
            "[<int x:player> for $ in players]",
            "[<int x:Card> for $ in <cards> for _ in [1, 2]]",
            "[$ in <ints> where <bool x:int>]",
            "sorted($ in <ints> by <int x:int>)",
            "lowest($ in <ints> by <int x:int>)",
        ],
    ),
    "player": (
        ["me", "active", "p1", "p2"],
        ["left_of(<player>)", "first(highest($ in players by <int x:player>))"],
    ),
    "Suit": (["sun", "moon", "star"], ["ahead(<Suit>, <int>)"]),
}
# What a local of one type offers for a hole of another.
USES = {
    ("Card", "int"): ["{}.rank", "{}.suit.worth"],
    ("Card", "Suit"): ["{}.suit"],
    ("Card", "bool"): [
        "({} is High)",
        "({}.rank > 2)",
        "({}.suit == <Suit>)",
        "(<Suit> in {}.suit.kin)",
        "({} in <cards>)",
        "({}.owner == me)",
        "({}.meld is none)",
    ],
    ("Meld", "int"): ["count({})", "{}.size"],
    ("Meld", "Suit"): ["{}.suit"],
    ("Meld", "cards"): ["(Card in {})"],
    ("player", "int"): ["{}.coins"],
}
SIMPLE = [
    "tally = <int> % 50",
    "<player>.coins = abs(<int>) % 9",
    "flag = <bool>",
    "log[<int> % 3 + 1] = <int> % 9",
    "<Suit>.holder = <player>",
    "tally = random(1..4) + random([1, 1, 2])",
    "draw <int> % 3 from stock to <player>.hand",
    "draw 1 from <player>.hand to waste",
    "draw 1 from waste to me.table",
    "move <cards> to <player>.table",
    "move <cards> to waste",
    "move <cards> to bottom of stock",
    "move top(waste, 2) to top of stock",
    "move <cards> to new Meld(<Suit>) in me.melds",
    "shuffle stock",
    "next_player = <player>",
    "<player> pays <int> % 12 to me by toll",
]
BLOCKS = [
    ("if <bool>:", None),
    ("repeat <int> % 3 times:", None),
    ("for $ in <cards> in me.hand:", "Card"),
    ("for $ in players where <bool>:", "player"),
    ("for $ in me.melds:", "Meld"),
    ("unless <player> reacts to raid(<int>):", None),
    ("everyone secretly chooses $ in 1..2:", "int"),
]
PARAMETERS = [
    ("$ in <cards>", "Card"),
    ("$: Low in me.hand", "Card"),
    ("$ in me.hand", "Card"),
    ("$ in me.melds", "Meld"),
    ("$ in opponents", "player"),
    ("$ in Suit", "Suit"),
    ("$ in 0..2", "int"),
    ("$ in [<int> % 3, <int> % 3]", "int"),
]


class Author:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0
        self.procedures = 0
        self.may_weigh = False

    def name(self):
        self.count += 1
        return f"x{self.count}"

    def expression(self, kind, scope, depth):
        options = [name for name, own in scope if own == kind]
        options += [
            use.format(name) for name, own in scope[-3:] for use in USES.get((own, kind), ())
        ]
        leaves, deeper = FORMS[kind]
        if depth <= 0:
            options = [option for option in options if "<" not in option.replace(" < ", "")]
        if not options or self.random.random() < 0.45:
            options = deeper if depth > 0 and self.random.random() < 0.8 else leaves
        form = self.random.choice(options)
        if form.startswith("weigh") and not self.may_weigh:
            form = "3"
        return self.filled(form, scope, depth - 1)

    def filled(self, form, scope, depth, name=None):
        name = name or self.name()
        head, *holes = form.replace("$", name).replace(" < ", " ~ ").split("<")
        for hole in holes:
            spec, _, rest = hole.partition(">")
            kind, _, local = spec.partition(" x:")
            inner = [*scope, (name, local)] if local else scope
            head += self.expression(kind, inner, depth) + rest
        return head.replace(" ~ ", " < ")

    def block(self, scope, depth, indent):
        lines, scope, pad = [], list(scope), "    " * indent
        for _ in range(self.random.randint(1, 3)):
            roll, name = self.random.random(), self.name()
            cards = [local for local, kind in scope if kind == "Card"]
            melds = [local for local, kind in scope if kind == "Meld"]
            if roll < 0.3 and depth:
                form, kind = self.random.choice(BLOCKS)
                lines.append(pad + self.filled(form, scope, 1, name))
                lines += self.block(scope + [(name, kind)] * bool(kind), depth - 1, indent + 1)
                if form.startswith(("if", "unless")) and self.random.random() < 0.5:
                    lines += [f"{pad}else:", *self.block(scope, depth - 1, indent + 1)]
            elif roll < 0.4:
                kind = self.random.choice(["int", "cards", "player"])
                lines.append(f"{pad}let {name} = {self.expression(kind, scope, 2)}")
                scope.append((name, kind))
            elif roll < 0.47:
                lines.append(
                    pad + self.filled("<player> chooses $ in [0] + <ints>", scope, 0, name)
                )
                scope.append((name, "int"))
            elif roll < 0.55 and self.procedures:
                call = f"helper{self.random.randrange(self.procedures)}(<int> % 9)"
                lines.append(pad + self.filled(call, scope, 1))
            elif roll < 0.6:
                leave = self.random.choice(["stop", "stop", "end turn"])
                lines.append(pad + self.filled(f"if <bool>: {leave}", scope, 1))
            elif roll < 0.72 and cards:
                to = self.random.choice([*melds, "me.table", "waste", "new Meld(sun) in me.melds"])
                lines.append(f"{pad}move {cards[-1]} to {to}")
                lines += [
                    f"{pad}{cards[-1]}.worn = <bool>".replace("<bool>", "flag")
                ] * self.has_wear
            elif roll < 0.76 and melds:
                lines.append(f"{pad}{melds[-1]}.size += 1")
            else:
                lines.append(pad + self.filled(self.random.choice(SIMPLE), scope, 2))
        return lines

    def action(self, index):
        scope, parameters = [], []
        for form, kind in self.random.choices(PARAMETERS, k=self.random.randint(0, 2)):
            parameters.append(self.filled(form, scope, 1, name := self.name()))
            scope.append((name, kind))
        brackets = f"({', '.join(parameters)})" if parameters else ""
        count = self.random.randint(0, 2)
        guards = [f"    require {self.expression('bool', scope, 2)}" for _ in range(count)]
        return [f"action act{index}{brackets} in main:", *guards, *self.block(scope, 2, 1)]

    def rules(self):
        pick = self.random.choice
        self.has_wear = pick([False, False, True])
        card_state = "each Card has:\n    var worn = false" * self.has_wear
        lines = [HEAD.format(copies=pick([1, 2]), ranks=pick([2, 6, 9]), card_state=card_state)]
        weight = self.expression("int", [("n", "int"), ("some", "cards")], 3)
        lines.append(f"define weigh(some: cards, n: int) = {weight}")
        self.may_weigh = True
        for index in range(3):
            lines += [f"procedure helper{index}(n: int):", *self.block([("n", "int")], 2, 1)]
            self.procedures += 1
        for index in range(5):
            lines += self.action(index)
        lines += ["trigger later after act0, before act1:", *self.block([], 1, 1)]
        lines += ["turn:", "    phase upkeep:", *self.block([], 1, 2)]
        lines += [
            "    phase main:",
            pick(["        me acts until done or act2", "        me acts"]),
        ]
        score = self.expression("int", [("p", "player")], 2)
        lines += ["ending time:", "    when turns >= 8", f"    scores {score} for p in seats"]
        return "\n".join(lines) + "\n"


def generated(seed):
    return Author(seed).rules()
