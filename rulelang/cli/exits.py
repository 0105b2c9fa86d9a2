"""Whatever stops a command ends it with a message and a failing status."""

from __future__ import annotations

import contextlib
import errno
import io
import os
import sys
from collections.abc import Iterator
from typing import NoReturn

import click

from rulelang.errors import RulelangError, UsageError, printable

INTERRUPTED = 130
_OF_WRITING = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EBADF, errno.EIO)


def prepare_streams() -> None:
    # A closed stream is None. One that is open the wrong way fails only if it is used.
    sys.stdin = sys.stdin or os.fdopen(os.open(os.devnull, os.O_WRONLY))
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    # A card's name may have letters that this terminal's encoding lacks.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


@contextlib.contextmanager
def on_failure() -> Iterator[None]:
    try:
        yield
    except RulelangError as error:
        _exit(str(error), 2 if isinstance(error, UsageError) else 1)
    except KeyboardInterrupt:
        _exit("interrupted", INTERRUPTED)
    except BrokenPipeError:
        raise  # The reader has had enough, as `head` does, and click leaves in silence.
    except OSError as error:
        is_output = error.errno in _OF_WRITING and error.filename is None
        what = f"write the output: {error.strerror}" if is_output else f"go on: {error}"
        _exit(printable(f"cannot {what}"), 1)


def _exit(message: str, status: int) -> NoReturn:
    for stream, text in (sys.stdout, ""), (sys.stderr, f"{message}\n"):
        try:
            stream.write(text)
            stream.flush()
        except OSError:
            # Or Python would try again as it exits, and print that failure too.
            with contextlib.suppress(OSError):
                stream.close()
    raise click.exceptions.Exit(status)
