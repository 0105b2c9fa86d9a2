import contextlib
import json
import os
import signal
import subprocess
import sys
import textwrap

import pytest
from click.testing import CliRunner

import rulelang
from rulelang.cli import main
from tests.lab.games import FAULTY, NASTY, NASTY_RULES


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def simulate(line):
    return CliRunner().invoke(main, ["simulate", *line.split()], catch_exceptions=False)


def written(text):
    with open("mine.rules", "w") as file:
        file.write(textwrap.dedent(text).strip() + "\n")
    return "mine.rules"


def test_the_table_gives_wins_length_and_endings():
    result = simulate("kuhn_poker --games 40 --seed 1 --bot greedy --bot random --rotate")
    data = json.loads(
        simulate("kuhn_poker --games 40 --seed 1 --bot greedy,random --rotate --json").stdout
    )

    rows = {line.split()[0]: line.split()[1:] for line in result.stdout.splitlines() if line}
    assert rows["p2"][0] == str(data["seats"][1]["wins"])
    assert rows["greedy"][0] == str(data["bots"]["greedy"]["wins"])
    assert float(rows["turns"][0]) == pytest.approx(data["turns"]["value"], abs=0.01)
    assert rows["showdown"][0] == "100.0%"
    assert (result.exit_code, result.stderr) == (0, "")


def test_a_run_without_a_seed_tells_the_one_that_repeats_it():
    first = simulate("kuhn_poker --games 20 --json").stdout

    seed = json.loads(first)["seed"]
    assert simulate(f"kuhn_poker --games 20 --json --seed {seed}").stdout == first


def test_a_dask_cluster_prints_what_one_worker_prints():
    from distributed import LocalCluster

    line = "kuhn_poker --games 60 --seed 1 --bot greedy,random --json"
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        shared = simulate(f"{line} --scheduler {cluster.scheduler_address}")

    assert (shared.exit_code, shared.stdout) == (0, simulate(line).stdout)


def test_names_are_not_read_as_markup():
    assert simulate(f"{written(NASTY_RULES)} --games 5 --uses").stdout.count(NASTY) == 2


def test_a_failed_game_is_saved_and_the_status_says_so(tmp_path):
    result = simulate(f"{written(FAULTY)} --games 12 --seed 1 --csv --failures bad")

    saved = sorted((tmp_path / "bad").iterdir())
    assert result.exit_code == 1
    assert f"run,Faulty,,failed,{len(saved)},," in result.stdout
    assert "mine.rules:6:" in result.stderr and saved[0].name in result.stderr
    with pytest.raises(rulelang.PlayError, match="divides by zero"):
        rulelang.from_json(saved[0].read_text()).apply("throw")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--json --csv", "not both"),
        ("--workers 2 --scheduler x", "not both"),
        ("--scheduler nonsense://", "cannot reach a Dask scheduler at 'nonsense://'"),
        ("--games 0", "--games"),
        ("--players 9", "is for 2 to 4 players"),
        ("--bot clever", "no bot called 'clever'"),
    ],
)
def test_bad_usage_has_status_two(line, message):
    result = simulate(f"kuhn_poker {line}")

    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_shows_progress_and_ctrl_c_prints_the_results_so_far():
    import pty
    import re

    ours, theirs = pty.openpty()
    line = "simulate kuhn_poker --games 100000000 --workers 2 --json"
    with subprocess.Popen(
        [sys.executable, "-m", "rulelang", *line.split()],
        stdout=subprocess.PIPE,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm"},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(theirs)
        try:
            screen = b""
            while not re.search(rb"[1-9]\d\d+/100000000", screen):
                screen += os.read(ours, 4096)
            os.killpg(process.pid, signal.SIGINT)
            with contextlib.suppress(OSError):
                while more := os.read(ours, 4096):
                    screen += more
            printed, _ = process.communicate(timeout=60)
        finally:
            process.kill()
            os.close(ours)

    assert process.returncode == 130
    assert 100 <= json.loads(printed)["games"] < 10**8
    assert b"the results so far" in screen


def test_a_run_that_only_fails_says_that_it_stopped():
    result = simulate("kuhn_poker --max-decisions 1 --seed 1")

    assert result.exit_code == 1
    assert result.stderr.startswith("the first 10 games all failed, so the run stopped\n")
