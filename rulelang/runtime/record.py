"""The saved game's format, which docs/saved-games.md specifies."""

from __future__ import annotations

import json
from typing import Any

from rulelang import limits
from rulelang.errors import RecordError, UsageError
from rulelang.meaning import Meaning
from rulelang.runtime.actions import Action
from rulelang.runtime.chance import Key, Seed, read_key, read_seed, written_seed
from rulelang.runtime.history import History, unwind
from rulelang.runtime.machine import Machine
from rulelang.runtime.names import Names, checked_names
from rulelang.runtime.resigning import Resignation

FORMAT = "rulelang saved game"
VERSION = 3


def write(machine: Machine, history: History, names: Names | None) -> str:
    (seed, scenario), steps = unwind(history)
    record = {
        "format": FORMAT,
        **_version(machine, seed, steps, names),
        "players": machine.mode.players,
        **({"names": names} if names else {}),
        **written_seed(seed),
        "scenario": scenario or None,
        "actions": [step if type(step) in (Action, str) else step.written() for step in steps],
        **machine.rules.describe(with_claims=bool(scenario)),
    }
    return json.dumps(record, indent=1)


def _version(
    machine: Machine, seed: Seed | None, steps: list[Any], names: Names | None
) -> dict[str, int]:
    """The oldest format that can hold a game. Formats 1 and 2 each stand for a meaning."""
    meaning = machine.layout.meaning.value
    others = (step for step in steps if type(step) not in (Action, str))
    is_new = (isinstance(step, Resignation) or step.values for step in others)
    if names or isinstance(seed, Key) or any(is_new):
        return {"version": VERSION, "meaning": meaning}
    return {"version": meaning}


def read(text: str | bytes) -> dict[str, Any]:
    """Return a saved game's fields, each of the right shape, or raise RecordError."""
    if not isinstance(text, str | bytes):
        raise RecordError(f"a saved game is JSON text, not {type(text).__name__}")
    if len(text) > limits.RECORD_BYTES:
        raise RecordError(f"a saved game has at most {limits.RECORD_BYTES:,} bytes")
    try:
        record = json.loads(text.lstrip("\ufeff") if isinstance(text, str) else text)
    except json.JSONDecodeError as error:
        if isinstance(text, str) and text.lower().endswith(".json"):
            raise RecordError("this is the name of a file; give the text that is in it") from None
        where = f"line {error.lineno}, column {error.colno}"
        raise RecordError(f"this saved game is damaged: its JSON breaks off at {where}") from None
    except (ValueError, RecursionError):
        raise RecordError("this is not a saved game: it cannot be read as JSON") from None
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise RecordError(f'this is not a saved game: it lacks "format": "{FORMAT}"')
    _expect(record, "version", int)
    if not 1 <= record["version"] <= VERSION:
        raise RecordError(
            f"this saved game has format version {record['version']}, and this rulelang reads "
            f"versions 1 to {VERSION}; a newer rulelang may open it"
        )
    meaning = _expect(record, "meaning", int) if record["version"] >= 3 else record["version"]
    if meaning not in [each.value for each in Meaning]:
        raise damaged(f"there is no 'meaning' {meaning}")
    record["meaning"] = Meaning(meaning)
    _expect(record, "players", int)
    try:
        is_named = record["version"] >= 3 and "names" in record
        record["names"] = checked_names(record["names"], record["players"]) if is_named else None
    except UsageError as error:
        raise damaged(str(error)) from None
    _expect(record, "scenario", str, type(None))
    _expect(record, "options", dict)
    try:
        if (seed := _expect(record, "seed", str, type(None))) is not None:
            record["seed"] = read_seed(seed, record.get("rolls"))
        elif record["version"] >= 3 and "key" in record:
            record["seed"] = read_key(record["key"])
    except ValueError as error:
        raise damaged(f"its {error}") from None
    if not all(type(step) in (str, dict) for step in _expect(record, "actions", list)):
        raise damaged("one of its 'actions' is neither a text, a re-deal nor a resignation")
    files = _expect(record, "files", list)
    if not 0 < len(files) <= limits.FILES:
        raise damaged(f"it must hold 1 to {limits.FILES} 'files'")
    references = [_expect(record, "game", int), *_expect(record, "variants", list)]
    for file in files:
        if type(file) is not dict:
            raise damaged("one of its 'files' is not an object")
        _expect(file, "name", str)
        _expect(file, "text", str)
        references += _expect(file, "links", dict).values()
    if not all(type(index) is int and 0 <= index < len(files) for index in references):
        raise damaged("it refers to a rules file that it does not hold")
    return record


def damaged(reason: str) -> RecordError:
    return RecordError(f"this saved game is damaged: {reason}")


def _expect(fields: dict[str, Any], name: str, *types: type) -> Any:
    if name not in fields:
        raise damaged(f"it has no '{name}'")
    if type(fields[name]) not in types:
        raise damaged(f"its '{name}' is of the wrong kind")
    return fields[name]
