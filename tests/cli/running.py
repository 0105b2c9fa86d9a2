"""Run the command line, and a small game to run it on."""

from pathlib import Path

from click.testing import CliRunner

from rulelang.cli import main

GEMS = """\
game "Gems"
players 2 to 3
card Gem:
    worth: int
deck main in stock:
    1 x Gem "Ruby" with worth 1
    1 x Gem "Opal" with worth 2
    1 x Gem "Jade" with worth 3
    1 x Gem "Onyx" with worth 4
    1 x Gem "Topaz" with worth 5
    1 x Gem "Pearl" with worth 6
zone stock: shuffled, seen by nobody
each player has:
    zone hand: seen by owner
    zone shown: seen by all
    var coins = 0
var idle_count = 0
setup:
    for p in players: draw 1 from stock to p.hand
turn: me acts until rest
action rest:
    idle_count += 1
action dig:
    "Take a gem from the stock."
    require two_at_most: count(me.hand) < 2
    draw 1 from stock to me.hand
action earn(amount in 1..2):
    require not_too_rich: me.coins < 3
    me.coins += amount
action show_gem(gem in me.hand): move gem to me.shown
ending long_enough:
    when turns >= 4
    scores p.coins for p in seats
"""
GEM_NAMES = ("Ruby", "Opal", "Jade", "Onyx", "Topaz", "Pearl")


def run(*arguments, typed=(), width=100):
    lines = "".join(f"{line}\n" for line in typed)
    environment = {"COLUMNS": str(width), "FORCE_COLOR": None, "TTY_COMPATIBLE": None}
    words = list(map(str, arguments))
    return CliRunner().invoke(main, words, lines, environment, catch_exceptions=False)


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name
