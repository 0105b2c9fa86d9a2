"""Card and board games as text files: play them, add house rules, property-test them."""

from rulelang import old_pickles  # noqa: F401 - importing it is all that it takes
from rulelang.errors import (
    IllegalAction,
    PlayError,
    RecordError,
    RulelangError,
    RulesError,
    UsageError,
)
from rulelang.game import Game, from_json, load, loads
from rulelang.runtime.actions import Action
from rulelang.runtime.state import State
from rulelang.runtime.view import View

__all__ = [
    "Action",
    "Game",
    "IllegalAction",
    "PlayError",
    "RecordError",
    "RulelangError",
    "RulesError",
    "State",
    "UsageError",
    "View",
    "from_json",
    "load",
    "loads",
]
