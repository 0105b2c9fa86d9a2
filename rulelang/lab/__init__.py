"""Bots, simulation and comparison: what does a house rule do to the game?"""

from rulelang.lab.bots import BotError, bot_named, decide
from rulelang.lab.comparison import Comparison, compare, sweep
from rulelang.lab.differences import Difference
from rulelang.lab.hints import Hint, HintKind
from rulelang.lab.intervals import Estimate
from rulelang.lab.results import Results
from rulelang.lab.simulation import Interrupted, WorkersLost, simulate
from rulelang.lab.situation import Situation

__all__ = [
    "BotError",
    "Comparison",
    "Difference",
    "Estimate",
    "Hint",
    "HintKind",
    "Interrupted",
    "Results",
    "Situation",
    "WorkersLost",
    "bot_named",
    "compare",
    "decide",
    "simulate",
    "sweep",
]
