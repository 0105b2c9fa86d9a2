"""Send a plan to workers that may outlive a run, and see that they play the sender's bots.

A bot's own code is its module or package, and the neighbours that are loaded from its folder.
A worker loads that again after an edit, and refuses to play if its copy is not the sender's.
"""

from __future__ import annotations

import functools
import importlib
import os
import pickle
import platform
import sys
import threading
import time
import zlib
from collections.abc import Iterator
from pathlib import Path

from rulelang.errors import UsageError, printable
from rulelang.lab.bots import module_of
from rulelang.lab.match import Plan
from rulelang.lab.tally import Tally

_NOT_A_BOTS = {"rulelang", "__main__", "__mp_main__", *sys.stdlib_module_names}
_LIBRARY_FOLDERS = ("site-packages", "dist-packages")

#: A folder from which modules are imported, and the one package there that counts, or "" for all.
_Home = tuple[Path, str]

_opening = threading.Lock()
#: In a worker: the package and the checksum of each file of a bot's own code, as it was loaded.
_loaded: dict[Path, tuple[str, int | None]] = {}


def packed(plan: Plan) -> bytes:
    try:
        pickled = pickle.dumps(plan)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise UsageError(
            "a bot cannot be sent to the workers; define it at the top level of a module "
            f"({printable(str(error))})"
        ) from None
    checksums = {name: _checksum(path) for name, _, path in _own_code(_homes(plan))}
    # The random bytes keep a worker from taking this run for one that it has opened.
    return pickle.dumps((pickled, checksums, _process(), os.urandom(8)))


def play_batch(parcel: bytes, indices: range) -> tuple[Tally, float]:
    """A worker's job: the tally of some games, and the seconds that they took."""
    with _opening:
        plan, homes = _opened(parcel)
    began, modules = time.perf_counter(), len(sys.modules)
    tally = plan.play(indices)
    if len(sys.modules) != modules:  # A bot may import as it plays.
        with _opening:
            _note(homes)
    return tally, time.perf_counter() - began


@functools.lru_cache(maxsize=4)
def _opened(parcel: bytes) -> tuple[Plan, set[_Home]]:
    pickled, checksums, sender, _ = pickle.loads(parcel)
    is_elsewhere = sender != _process()
    if is_elsewhere and any(_checksum(path) != then for path, (_, then) in _loaded.items()):
        packages = {package for package, _ in _loaded.values()}
        for name in [name for name in list(sys.modules) if name.partition(".")[0] in packages]:
            del sys.modules[name]
        _loaded.clear()
        importlib.invalidate_caches()
    try:
        plan: Plan = pickle.loads(pickled)
    except (ImportError, AttributeError) as error:
        raise UsageError(f"a worker cannot import a bot: {printable(str(error))}") from None
    found, homes = plan.with_bots_found(), _homes(plan) if is_elsewhere else set()
    for name, checksum in _note(homes).items():
        if checksums.get(name, checksum) != checksum:
            message = f"a worker's copy of '{name}' is not the same as yours; copy yours to it"
            raise UsageError(printable(message))
    return found, homes


def _note(homes: set[_Home]) -> dict[str, int | None]:
    return {
        name: _loaded.setdefault(path, (package, _checksum(path)))[1]
        for name, package, path in _own_code(homes)
    }


def _homes(plan: Plan) -> set[_Home]:
    sources = filter(None, map(_source_of, map(module_of, plan.bots)))
    return {
        (root, package if root.name in _LIBRARY_FOLDERS else "") for root, package, _ in sources
    }


def _own_code(homes: set[_Home]) -> Iterator[tuple[str, str, Path]]:
    """Each file that is loaded from these homes: its name on any machine, package and path."""
    modules = list(sys.modules.values()) if homes else []
    for root, package, path in filter(None, map(_source_of, modules)):
        if (root, "") in homes or (root, package) in homes:
            yield path.relative_to(root).as_posix(), package, path


def _source_of(module: object) -> tuple[Path, str, Path] | None:
    """The folder from which a module was imported, its top package, and its file."""
    about = getattr(module, "__dict__", {})
    name, file = about.get("__name__", ""), about.get("__file__") or ""
    package = name.partition(".")[0]
    if package in _NOT_A_BOTS or not file.endswith(".py"):
        return None
    path = Path(file).absolute()
    depth = name.count(".") + (path.name == "__init__.py")
    return path.parents[min(depth, len(path.parents) - 1)], package, path


def _checksum(path: Path) -> int | None:
    try:
        return zlib.crc32(path.read_bytes().replace(b"\r\n", b"\n"))
    except OSError:
        return None


def _process() -> tuple[str, int]:
    return platform.node(), os.getpid()
