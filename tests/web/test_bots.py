"""The worker that thinks for a table's bots."""

import rulelang
from rulelang import lab
from rulelang.web.jobs import bots
from rulelang.web.values import Move


def test_search_thinks_less_where_its_samples_run_in_python(monkeypatch):
    asked = []
    monkeypatch.setattr(bots, "_tables", {})
    monkeypatch.setattr(lab, "decide", lambda bot, state: asked.append(bot.name))
    game = rulelang.load("monopoly_deal")
    state = game.start(3, chance="secure")

    bots.follow(1, state.to_json(), [])
    bots.decide(1, "search")
    bots.follow(1, None, [Move((state.player + 1) % 3, None)])
    bots.decide(1, "search")

    is_native = game.start(3, seed=1).backend == "native"
    assert asked == ["search" if is_native else "search:20", "search:20"]
