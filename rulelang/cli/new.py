"""`rulelang new`: a first file for a game or a variant."""

from __future__ import annotations

import os
from pathlib import Path

import click

import rulelang
from rulelang import UsageError, bundled, engine
from rulelang.cli.terminal import for_shell
from rulelang.errors import printable
from rulelang.saving import write_atomically
from rulelang.words import capitalised, quoted, spaced

_GAME = """\
game {title}
"Play a card each turn and score its rank. The highest score wins."
players 2 to 4

option hand_size = 3 in 1..5
    "Cards dealt to each player."

card Card:
    rank: int

deck main in stock:
    2 x Card "{{rank}}" with rank rank for rank in 1..10

zone stock: shuffled, seen by nobody
zone played: ordered, seen by all

each player has:
    zone hand: seen by owner
    var score = 0

setup:
    for p in players: draw hand_size from stock to p.hand

turn:
    me acts

action play(card in me.hand):
    "A card that is higher than the last one played scores twice."
    me.score += card.rank
    if played is not empty and card.rank > top(played).rank: me.score += card.rank
    move card to played

ending hands_are_empty:
    when all(p.hand is empty for p in players)
    scores p.score for p in seats

# `rulelang test` runs the scenarios, and checks the invariants in random games.

invariant hands_never_grow: all(count(p.hand) <= hand_size for p in players)

scenario "a higher card scores twice":
    given p1.hand = ["4"], p2.hand = ["7"]
    when p1 play "4", p2 play "7"
    then p1.score == 4 and p2.score == 14
    then winners == [p2]
"""

_VARIANT = """\
variant {title} extends {base}
"Say here, in a sentence, what this house rule does."

# Name only what changes. To see every part that you can name:
#     rulelang rulebook {argument} --parts
# Take the # off a line below to try it.
{examples}"""


@click.command("new")
@click.argument("name")
@click.option("--extends", "base", metavar="GAME", help="Start a variant of this game.")
def command(name: str, base: str | None) -> None:
    """Start a game, or a variant, in NAME.rules."""
    path = Path(name if name.endswith(".rules") else f"{name}.rules")
    stem = path.name.removesuffix(".rules")
    if not stem.strip(". ") or not name.isprintable() or path.name.endswith(bundled.CLAIMS_SUFFIX):
        raise UsageError(f"'{printable(name)}' will not do as a name; try one like my_game")
    if os.path.lexists(path):
        raise UsageError(f"'{path}' already exists, and is left as it is")
    words = spaced(stem).replace("-", " ").translate(dict.fromkeys(map(ord, "\u201c\u201d\u201e")))
    title = quoted(" ".join(map(capitalised, words.split())) or stem)
    write_atomically(
        path, _GAME.format(title=title) if base is None else _variant(title, base, path)
    )
    argument = for_shell(str(path))
    click.echo(f"Wrote {path}. Next:\n    rulelang play {argument}\n    rulelang test {argument}")


def _variant(title: str, base: str, path: Path) -> str:
    game = rulelang.load(base)
    if base in bundled.paths():
        reference = base
    elif base.endswith(".rules"):
        try:
            way = os.path.relpath(base, path.parent)
        except ValueError:  # On Windows, no relative path leads to another drive.
            way = os.path.abspath(base)
            if way.startswith(("\\\\", "//")):
                message = "a variant of a game on a network share must be on that share too"
                raise UsageError(message) from None
        reference = quoted(Path(way).as_posix())
    else:
        raise UsageError(
            f"a variant can extend only a file that ends in .rules, not '{printable(base)}'"
        )
    numbers = [(name, value) for name, value in game.options.items() if type(value) is int]
    examples = [f"# set {name} = {value}" for name, value in numbers[:1]]
    for action in [each for each in engine.outline(game).actions if not each.is_reaction][:1]:
        examples.append(f"# extend action {action.name}:\n#     require not_at_once: turns > 0")
    return _VARIANT.format(
        title=title,
        base=reference,
        argument=printable(for_shell(base)),
        examples="".join(f"\n{example}\n" for example in examples),
    )
