"""Write a file so that it is either whole or untouched."""

from __future__ import annotations

import contextlib
import os
import shutil
from pathlib import Path

from rulelang.errors import UsageError, printable


def write_atomically(path: str | os.PathLike[str], text: str | bytes) -> None:
    """Write `text` (as UTF-8) or bytes to `path`, replacing any file there in one step.

    Raises UsageError, and leaves what was there, if the file cannot be written.
    """
    try:
        data = text.encode() if isinstance(text, str) else text
        given = Path(path)
        if given.exists() and not given.is_file() and not given.is_dir():
            # A pipe or a device, such as /dev/stdout: renaming over it would destroy it.
            given.write_bytes(data)
        else:
            _replace(Path(os.path.realpath(given)), data)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise UsageError(printable(f"cannot write '{os.fspath(path)}': {reason}")) from None


def _replace(target: Path, data: bytes) -> None:
    draft = target.parent / f".{target.name[:40]}.{os.urandom(6).hex()}.tmp"
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        os.replace(draft, target)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
