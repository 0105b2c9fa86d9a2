"""Keep Lark's tables in the user's cache folder, as building them takes longer than a game."""

from __future__ import annotations

import contextlib
import os
import sys
import zlib
from collections.abc import Iterator

import lark


class _Draft(str):
    """A file's path while it is written. Lark signs a cache with `str(path)`: the final one."""

    def __str__(self) -> str:
        return self.rpartition("~")[0]


@contextlib.contextmanager
def cache_path(grammar: str) -> Iterator[str | None]:
    """The path for Lark's `cache=`, or None if the user has no folder.

    Lark writes in place, where two processes could mix their tables. So a new cache is written
    under a name of its own, and moved when it is whole.
    """
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    version = zlib.crc32(f"{grammar}{lark.__version__}{sys.version_info[:2]}".encode())
    path = os.path.join(home, "rulelang", f"parser-{version:08x}.pickle")
    if not os.path.isabs(path):
        yield None
    elif os.path.exists(path):
        yield path
    else:
        draft = _Draft(f"{path}~{os.urandom(8).hex()}")
        with contextlib.suppress(OSError):
            os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        yield draft
        with contextlib.suppress(OSError):
            os.replace(draft, path)
