"""A game with one of most things, for the editor's tests."""

GAME = """\
game "Small"
players 2 to 3
option timing = early in [early, late]
    "When it happens."
table Suit:
    name  rank
    red   1
    blue  2
card Coin:
    worth: int = 1
card Gem is Coin:
    shine: int = 0
card Trap:
    bite: int = 0
deck main in stock:
    2 x Coin "Penny"
    1 x Gem "{suit} gem" for suit in Suit
zone stock: shuffled, seen by nobody
each player has:
    zone hand: seen by owner
    var points = 0
procedure reward(who: player, gain: int):
    step pay_out:
        who.points += gain
turn:
    phase play:
        me acts
action spend_coin(coin: Coin in me.hand) in play:
    require rich: me.points > 0
    spend 1 of me.points
ending over:
    when stock is empty
"""
