"""What only a real terminal shows: the wiped screen, Ctrl-C, and being closed."""

import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import rulelang
from tests.cli.running import GEM_NAMES, GEMS, write

pty = pytest.importorskip("pty")


class Terminal:
    def __init__(self, *flags):
        self.fd, far_end = pty.openpty()
        self.process = subprocess.Popen(
            [sys.executable, "-m", "rulelang", "play", write("game.rules", GEMS), *flags],
            stdin=far_end,
            stdout=far_end,
            stderr=far_end,
            env={**os.environ, "TERM": "xterm"},
            # A test runner in the background hands its children an ignored Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        )
        os.close(far_end)

    def after(self, keys, until):
        """Type, and return what is printed up to some words."""
        os.write(self.fd, keys.encode())
        seen = b""
        while until.encode() not in seen:
            assert select.select([self.fd], [], [], 120)[0], seen
            seen += os.read(self.fd, 4096)
        return seen.decode()


@pytest.fixture
def terminal():
    opened = Terminal("--seats", "human,human", "--seed", "1")
    opened.after("", "press Enter")
    opened.after("\n", "p1> ")
    yield opened
    opened.process.kill()
    opened.process.wait()
    os.close(opened.fd)


def test_a_hand_over_wipes_the_screen_the_scrollback_and_the_typing_history(terminal):
    terminal.after("earn 2\n", "to decide")
    between = terminal.after("rest\n", "press Enter")
    terminal.after("\n", "p2> ")
    recalled = terminal.after("\x1b[A\x1b[Ahelp\n", "put / before the command")

    assert not any(gem in between.split("\x1b[2J\x1b[3J")[1] for gem in GEM_NAMES)
    assert "earn" not in recalled and "rest" not in recalled


@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP", "SIGTERM"])
def test_an_interrupted_game_is_saved(terminal, name):
    terminal.after("earn 2\n", "p1> ")
    # `input` misses a signal that comes between its printing the prompt and waiting for a key.
    time.sleep(0.2)
    terminal.process.send_signal(getattr(signal, name))
    try:
        terminal.process.wait(15)
    except subprocess.TimeoutExpired:
        terminal.process.send_signal(getattr(signal, name))
    terminal.after("", "rulelang play gems-1.json")

    assert terminal.process.wait(120) == 130
    assert rulelang.from_json(Path("gems-1.json").read_text()).history == ("earn 2",)
