"""Closed and full streams, Ctrl-C, and the ways of Windows."""

import ntpath
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

import rulelang
from tests.cli.running import GEMS, run, write

needs_full_disk = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and signals")


def in_shell(line):
    command = f"{shlex.quote(sys.executable)} -m rulelang {line}"
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
    return subprocess.run(command, shell=True, env=environment, timeout=120, **streams)


@needs_full_disk
@pytest.mark.parametrize(
    "line", ["--version", "rulebook kuhn_poker", "simulate kuhn_poker --games 5", "play kuhn_poker"]
)
def test_a_full_disk_is_one_line_and_a_failure(line):
    done = in_shell(f"{line} >/dev/full")

    assert (done.returncode, done.stderr) == (
        1,
        "cannot write the output: No space left on device\n",
    )
    assert os.path.exists("kuhn-poker-1.json") == line.startswith("play")


@needs_full_disk
def test_a_failure_that_cannot_be_told_keeps_its_status():
    assert in_shell("check no_such_game 2>/dev/full").returncode == 2


@needs_posix
@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("play kuhn_poker <&-", 1, "cannot read standard input: Bad file descriptor\n"),
        ("play kuhn_poker >&-", 1, "cannot write the output: Bad file descriptor\n"),
        ("play kuhn_poker --seats random <&-", 0, ""),
        ("simulate kuhn_poker --games 5 2>&-", 0, ""),
    ],
)
def test_a_closed_stream_fails_the_commands_that_use_it(line, status, said):
    done = in_shell(line)

    assert (done.returncode, done.stderr) == (status, said)


@pytest.mark.parametrize("command", ["check", "play", "test", "simulate", "compare", "rulebook"])
def test_ctrl_c_exits_with_130(command, monkeypatch):
    def pressed(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(rulelang, "load", pressed)

    result = run(command, "kuhn_poker")

    assert (result.exit_code, result.stderr) == (130, "interrupted\n")


#: A worker imports this script before it is set up, and so is caught in the middle of starting.
SLOW_START = """
import os, time
if __name__ == "__main__":
    from rulelang.cli import main
    main("simulate kuhn_poker --games 100000000 --workers 2".split())
open("starting", "w").close()
while not os.path.exists("pressed"):
    time.sleep(0.01)
"""


@needs_posix
def test_ctrl_c_while_workers_start_is_one_line():
    with subprocess.Popen(
        [sys.executable, write("script.py", SLOW_START)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            while not os.path.exists("starting") and process.poll() is None:
                time.sleep(0.01)
            os.killpg(process.pid, signal.SIGINT)
            write("pressed", "")
            _, said = process.communicate(timeout=120)
        finally:
            process.kill()

    assert process.returncode == 130
    assert said.startswith("interrupted after") and said.count("\n") == 1


def test_csv_is_utf_8_on_any_console(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    path = write("gems.rules", GEMS.replace('"Gems"', '"\u00c9meraudes \u5b9d"'))
    command = [sys.executable, "-m", "rulelang", "simulate", path, "--games", "2", "--csv"]

    assert "run,\u00c9meraudes \u5b9d,".encode() in subprocess.check_output(command)


@needs_posix
def test_a_variant_can_extend_a_game_on_another_drive_but_not_on_a_share(monkeypatch):
    def no_way(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    os.mkdir("D:")  # Here it is a folder, which the patches pass off as a drive.
    write("D:/gems.rules", GEMS)
    share = f"/{Path('D:/gems.rules').absolute()}"
    write("shared.rules", f'variant "Shared" extends "{share}"\n')
    drives = {"isabs": ntpath.isabs, "splitdrive": ntpath.splitdrive, "abspath": str}
    path = SimpleNamespace(**vars(os.path) | drives | {"relpath": no_way})
    for module in ("cli.new", "variants.files"):
        monkeypatch.setattr(f"rulelang.{module}.os", SimpleNamespace(**vars(os) | {"path": path}))

    run("new", "mine", "--extends", "D:/gems.rules")
    checked, on_share = run("check", "mine.rules"), run("check", "shared.rules")
    refused = run("new", "other", "--extends", share)

    assert checked.stdout.startswith("Gems + Mine: no errors")
    assert "by its path from here" in on_share.stderr
    assert (refused.exit_code, "network share" in refused.stderr) == (2, True)


@pytest.mark.parametrize(
    ("platform", "name", "typed"),
    [
        ("linux", "my game", "'my game.rules'"),
        ("win32", "my game", '"my game.rules"'),
        ("win32", "cat&mouse", '"cat&mouse.rules"'),
        ("win32", "games\\mine", "games\\mine.rules"),
    ],
)
def test_a_hint_is_quoted_as_the_shell_wants(platform, name, typed, monkeypatch):
    os.mkdir("games")
    with monkeypatch.context() as patch:
        patch.setattr("rulelang.cli.terminal.sys", type("sys", (), {"platform": platform}))
        assert f"rulelang play {typed}\n" in run("new", name).stdout
