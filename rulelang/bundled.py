"""Find the files that ship with rulelang.

`importlib.resources` would do, but importing it costs as much as parsing a game.
"""

from __future__ import annotations

import importlib
import os

CLAIMS_SUFFIX = ".claims.rules"
#: The folders under `games/`: documented games, classics, house rules, and libraries.
FOLDERS = ("", "classics", "variants", "shared", "measures")


def _folder(package: str) -> str:
    return str(next(iter(importlib.import_module(f"rulelang.{package}").__path__)))


def grammar() -> str:
    with open(os.path.join(_folder("grammar"), "rulelang.lark"), encoding="utf-8") as file:
        return file.read()


def paths(*folders: str) -> dict[str, str]:
    """The path of each bundled rules file in these folders (default: all), by its name."""
    found = {}
    for folder in folders or FOLDERS:
        directory = os.path.join(_folder("games"), folder)
        for entry in sorted(os.listdir(directory)) if os.path.isdir(directory) else ():
            if entry.endswith(".rules") and not entry.endswith(CLAIMS_SUFFIX):
                found[entry.removesuffix(".rules")] = os.path.join(directory, entry)
    return found
