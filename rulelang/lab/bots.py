"""Find bots by name, and ask them for decisions."""

from __future__ import annotations

import importlib
import os
import sys
import traceback
import zlib
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from rulelang import Action, State, engine
from rulelang.engine import checked_seed, scramble
from rulelang.errors import (
    IllegalAction,
    PlayError,
    RulelangError,
    UsageError,
    printable,
    suggestion,
)
from rulelang.lab.greedy import Greedy
from rulelang.lab.planner import Planner
from rulelang.lab.search import Search
from rulelang.lab.situation import Bot, Situation

#: How the command line's help describes a bot.
SPELLINGS = "random, greedy, search, search:ITERATIONS or FILE.py:NAME"

#: A bot, its name, or a class of which each seat gets a new instance in each game.
BotLike = str | Bot | type

#: A bot that calls `sys.exit` must not end the run and lose its finished games.
_FAULTS = (Exception, SystemExit)


class BotError(RulelangError):
    """A bot raised an exception, or chose something that is not a legal action."""


def random_bot(situation: Situation) -> str:
    """Any legal action, each as likely as the others."""
    actions = situation.actions
    return actions[(situation._seed >> 32) * len(actions) >> 32]


def bot_named(name: str) -> Bot:
    """Return the bot that a name stands for.

    The names are "random", "greedy", "search" and "search:500" (iterations a decision). A bot of
    your own is "mine.py:name" or "package.module:name"; a class gives a new instance.
    Raises UsageError for any other name.
    """
    found = looked_up(name)
    return _instance(found) if isinstance(found, type) else found


def decide(bot: Bot, state: State, seed: int | None = None) -> Action:
    """Return the action that `bot` takes for the seat to decide, told only what that seat knows.

    The same seed gives the same action. Raises BotError if the bot fails or breaks a rule.
    """
    if state.player is None:
        reason = "the game is over" if state.is_over else "chance moves next"
        raise UsageError(f"no player has a decision to make: {reason}")
    return ask(bot, state, scramble(checked_seed(seed)))


def ask(bot: Bot, state: State, seed: int) -> Action:
    """`decide`, for a seed whose 64 bits are already well mixed."""
    situation = Situation(state, seed)
    try:
        choice = bot(situation)
    except PlayError:
        raise
    except _FAULTS as error:
        raise BotError(f"the bot {name_of(bot)} failed: {_told(error)}") from error
    if type(choice) is Action and choice in (actions := state.actions):
        return actions[actions.index(choice)]
    try:
        # A whole amount gives its next digit, and the bot is asked again for the rest.
        return engine.find_action(state, next(iter(engine.digits_of(state, choice)), choice))
    except IllegalAction as error:
        raise BotError(f"the bot {name_of(bot)} broke a rule: {error}") from None


def seated(bot: BotLike) -> Bot:
    """The bot that takes one seat for one game."""
    if isinstance(bot, str):
        return bot_named(bot)
    if isinstance(bot, Planner):
        # Without the plans of its last game, which would differ from worker to worker.
        return bot.afresh()
    return _instance(bot) if isinstance(bot, type) else bot


def per_seat(bots: BotLike | Sequence[BotLike], players: int) -> tuple[BotLike, ...]:
    """A bot for each seat; the last one given fills the seats that are left."""
    given = list(bots) if isinstance(bots, Sequence) and not isinstance(bots, str) else [bots]
    if not 1 <= len(given) <= players:
        raise UsageError(f"there are {len(given)} bots for {players} seats")
    for bot in given:
        if isinstance(bot, str):
            looked_up(bot)
        elif not callable(bot):
            raise UsageError(f"a bot is a name, a function or a callable object, not {bot!r}")
    return (*given, *given[-1:] * (players - len(given)))


def name_of(bot: BotLike) -> str:
    """What reports call a bot."""
    if bot is random_bot:
        return "random"
    name = bot if isinstance(bot, str) else getattr(bot, "name", None)
    if not isinstance(name, str):
        name = getattr(bot, "__name__", type(bot).__name__)
    return printable(name)


def module_of(bot: BotLike) -> ModuleType | None:
    """The module that a bot's name points at, or else the one in which it is written."""
    if isinstance(bot, str):
        place = bot.rpartition(":")[0]
        return None if place in ("", "search") else _module(place)
    return sys.modules.get(getattr(getattr(bot, "func", bot), "__module__", ""))


def looked_up(name: str) -> Bot | type:
    built_in: dict[str, Bot] = {"random": random_bot, "greedy": Greedy(), "search": Search()}
    if name in built_in:
        return built_in[name]
    place, colon, attribute = name.rpartition(":")
    if place == "search":
        if not (attribute.isascii() and attribute.isdigit() and len(attribute) < 10):
            raise UsageError(f"search:N takes a number of iterations, not '{printable(attribute)}'")
        return Search(int(attribute))
    if not (colon and place and attribute) or place in built_in:
        hint = suggestion(name, built_in) or f"; a bot is {SPELLINGS}"
        raise UsageError(f"there is no bot called '{printable(name)}'{hint}")
    module = _module(place)
    found: Bot | None = getattr(module, attribute, None)
    if found is None or not callable(found):
        hint = suggestion(attribute, vars(module))
        raise UsageError(printable(f"'{place}' has no function or class '{attribute}'{hint}"))
    return found


def _module(place: str) -> Any:
    if place.endswith(".py") and not os.path.isfile(place := os.path.abspath(place)):
        raise UsageError(f"there is no file '{printable(place)}' to load a bot from")
    try:
        if not place.endswith(".py"):
            return importlib.import_module(place)
        # Last, so that the file can import its neighbours and they can hide no library.
        if os.path.dirname(place) not in sys.path:
            sys.path.append(os.path.dirname(place))
        name = f"_rulelang_bot_{zlib.crc32(os.fsencode(place))}"
        # Not by importing, whose cache misses an edit that keeps the size and the second.
        source = Path(place).read_bytes()
        if getattr(sys.modules.get(name), "__source__", None) != source:
            module = sys.modules[name] = ModuleType(name)
            module.__file__ = place
            exec(compile(source, place, "exec", dont_inherit=True), vars(module))
            vars(module)["__source__"] = source
        return sys.modules[name]
    except _FAULTS as error:
        hint = f"; for the file, write {place}.py" if os.path.isfile(f"{place}.py") else ""
        message = f"cannot load a bot from '{place}': {_told(error)}{hint}"
        raise UsageError(printable(message)) from None


def _instance(kind: type) -> Bot:
    try:
        bot: Bot = kind()
    except _FAULTS as error:
        raise BotError(f"the bot {name_of(kind)} cannot be made: {_told(error)}") from error
    return bot


def _told(error: BaseException) -> str:
    """An exception in a user's code, with the line that raised it."""
    frames = [f for f in traceback.extract_tb(error.__traceback__)[1:] if f.filename[0] != "<"]
    frames = [f for f in frames if "importlib" not in f.filename]
    where = f" ({os.path.basename(frames[-1].filename)}:{frames[-1].lineno})" if frames else ""
    return printable(f"{type(error).__name__}: {error}{where}")
