"""Read what people type, and hide one person's screen from the next."""

from __future__ import annotations

import contextlib
import signal
import sys
import threading
from collections.abc import Iterator
from typing import Any

from rich.console import Console

from rulelang.errors import RulelangError, printable

#: Home, erase the screen, then erase what has scrolled off it.
_ERASE_ALL = "\x1b[H\x1b[2J\x1b[3J"
_LONGEST_LINE = 2_000


class NoInput(RulelangError):
    """Standard input is closed or broken, which is not the same as being at its end."""


class Keyboard:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._is_live = sys.stdin.isatty() and sys.stdout.isatty()
        self._readline: Any = None
        if self._is_live:
            with contextlib.suppress(ImportError):
                import readline

                self._readline = readline

    def ask(self, prompt: str) -> str:
        """A line, without the spaces round it. Raises EOFError when there are no more."""
        if self._is_live:
            with contextlib.suppress(UnicodeDecodeError):
                return input(prompt).strip()
            return "\ufffd"
        sys.stdout.write(prompt)
        sys.stdout.flush()
        try:
            line = sys.stdin.buffer.readline(_LONGEST_LINE)
        except OSError as error:
            raise NoInput(f"cannot read standard input: {error.strerror}") from None
        if not line:
            raise EOFError
        typed = line.decode(errors="replace").strip()
        # No terminal echoes piped input, and a transcript makes no sense without it.
        sys.stdout.write(f"{printable(typed)}\n")
        return typed

    def agrees(self, question: str) -> bool:
        return self.ask(f"{question} [y/N] ").lower() in ("y", "yes")

    def wipe(self) -> None:
        """Leave nothing to scroll back to, or to recall with the up arrow."""
        if self._readline is not None:
            self._readline.clear_history()
        console = self._console
        if console.is_dumb_terminal or console.legacy_windows:
            console.line(200)
        elif console.is_terminal:
            console.file.write(_ERASE_ALL)
            console.file.flush()

    def discard_typing(self) -> None:
        """Drop keys typed ahead, so that a doubled Enter does not uncover the next hand."""
        if self._is_live and sys.platform != "win32":
            import termios

            with contextlib.suppress(termios.error):
                termios.tcflush(sys.stdin, termios.TCIFLUSH)


@contextlib.contextmanager
def interrupted_by_signals() -> Iterator[None]:
    """Treat a closed terminal, or a request to stop, as Ctrl-C."""
    is_main = threading.current_thread() is threading.main_thread()
    signals = [getattr(signal, n) for n in ("SIGHUP", "SIGTERM") if is_main and hasattr(signal, n)]
    before = {number: signal.signal(number, signal.default_int_handler) for number in signals}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
