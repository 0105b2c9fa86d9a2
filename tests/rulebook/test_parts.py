import re
import shutil
from pathlib import Path

import pytest

import rulelang
from rulelang import engine
from rulelang.errors import Source
from rulelang.rulebook.parts import topics_of
from rulelang.syntax.parser import parse
from rulelang.variants.files import Reader
from rulelang.variants.layers import layers
from rulelang.variants.merge import merge
from rulelang.variants.parts import CLAIMS
from tests.cli.running import write
from tests.rulebook.reading import rulebook

BAZAAR = Path(__file__).parents[1] / "frozen" / "syntax_1" / "bazaar.rules"


@pytest.fixture(scope="module")
def topics():
    return list(topics_of(engine.compilation_of(rulelang.load(BAZAAR))))


def test_parts_come_with_their_parameters_and_types():
    text = rulebook(BAZAAR, "--parts", "--set", "rounds=5")

    for lines in [
        "option rounds = 5 in 1..9 or none",
        "table Ware\n      columns: title: text, price: int, margin: int, kin: list of Ware",
        "card Good\n      fields: ware: Ware",
        'deck main in stock times 2\n      lines: Good, Coin, "Guard", "Captain"',
        "var cash: int = 4  # for each player",
        "action offer(ware: Ware, target: player) in trade\n"
        "      lines: require in_stock, spend deeds",
        "decision bargain(seller: player, ware: Ware)",
        "define wealth(p: player)  # gives int",
        "To change them:\n      set NAME = VALUE",
    ]:
        assert f"\n  {lines}\n" in text


def test_every_part_is_listed(topics):
    game = engine.compilation_of(rulelang.load(BAZAAR))
    headings = [part.heading for topic in topics for part in topic.parts]
    parts = [heading for heading in headings if not heading.startswith("phase ")]
    claims = [part for kind in CLAIMS for part in game.claimed_rules.all(kind)]

    assert len(parts) == len(game.rules.parts) + len(claims)


def test_every_way_to_change_a_part_is_in_the_language(topics):
    for topic in topics:
        text = "\n".join(topic.ways).replace("STATEMENT", "stop").replace("PARAMETERS", "")
        assert parse(Source(topic.title, text)).problems == ()


def test_every_listed_part_and_line_can_be_named_by_a_variant(topics, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(BAZAAR.parent, tmp_path / "games"))
    for part in (part for topic in topics for part in topic.parts):
        name = re.match(r'\w+( "[^"]*"| \w+)?', part.heading)[0]
        if name.split()[0] in ("players", "scores", "longest"):
            continue
        lines = [n if n[0] == '"' else n.split()[-1] for n in part.details.get("lines", [])]
        lines += [n.split(":")[0] for k in ("rows", "fields") for n in part.details.get(k, [])]
        edits = [f"extend {name}:\n    remove {line}\n" for line in lines if lines.count(line) == 1]
        for edit in edits + ([f"remove {name}\n"] if " " in name else []):
            write("v.rules", f'variant "V" extends "bazaar.rules"\n{edit}')
            # Merged but not compiled, since other rules may need what is gone.
            rules = merge(layers(Reader().read("v.rules"), [], True), True)
            assert rules.problems == (), edit
