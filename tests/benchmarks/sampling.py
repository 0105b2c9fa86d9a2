"""Measure what a bot pays for its samples, in the Python that runs this file.

It uses only what every version has, so that `hidden.py` can run it with an older one. It prints
the mean milliseconds of CPU for a decision, with six samples, in the same random games.
"""

import json
import random
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import rulelang
import rulelang.lab

SAMPLES = 6
QUICK_SAMPLER = getattr(sys.modules.get("rulelang.engine"), "sampler", None)
LETTERS = Path(__file__).parents[1] / "runtime" / "letters.rules"
HANDED_OUT = """variant "Handed out" extends monopoly_deal
extend setup:
    for p in players: move first(JustSayNo in draw_pile) to p.hand
"""


def handed_out():
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "handed_out.rules").write_text(HANDED_OUT)
        return rulelang.load(path)


#: How to load each game, its players, and how many games and decisions of each to measure.
CASES = {
    "monopoly_deal": (partial(rulelang.load, "monopoly_deal"), 4, 3, 160),
    "monopoly": (partial(rulelang.load, "monopoly"), 4, 1, 500),
    "hearts": (partial(rulelang.load, "hearts"), 4, 3, 60),
    "gin_rummy": (partial(rulelang.load, "gin_rummy"), 2, 2, 100),
    "a card handed out": (handed_out, 2, 1, 2),
    "letters": (partial(rulelang.load, LETTERS), 4, 1, 9),
    "five dice each": (partial(rulelang.load, "liars_dice", options={"dice_each": 5}), 4, 1, 3),
}


def sampler(state, seat):
    if QUICK_SAMPLER:
        return QUICK_SAMPLER(state, seat)
    return lambda seed: state.resample(seat, seed=seed)


def milliseconds(game, players, games, decisions):
    spent, count = 0.0, 0
    for seed in range(1, games + 1):
        state, pick = game.start(players, seed=seed), random.Random(seed).choice
        for _ in range(decisions):
            if state.is_over:
                break
            actions, began = state.actions, time.process_time()
            sample = sampler(state, state.player)
            for number in range(SAMPLES):
                sample(number)
            spent, count = spent + time.process_time() - began, count + 1
            state = state.apply(pick(actions))
    return spent / count * 1e3


def main(name):
    load, *sizes = CASES[name]
    game = load()
    # Each function is compiled when it is first called, which is not what is measured.
    milliseconds(game, *sizes)
    print(json.dumps(milliseconds(game, *sizes)))


if __name__ == "__main__":
    main(sys.argv[1])
