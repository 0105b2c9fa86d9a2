"""Rules files are untrusted: past a limit comes a refusal, and no text of theirs is ever run."""

# ruff: noqa: E501  (a rule and its message read best on one line)

import re
import subprocess
import sys

import pytest

import rulelang
from rulelang import engine
from rulelang.runtime.machine import Mode
from tests.small import play, rules, start

NESTED = "".join(f"{'    ' * (depth + 1)}if n == 0:\n" for depth in range(20)) + " " * 84 + "stop"
DOUBLING = "".join(f"define f{i}(k: int) = f{i + 1}(k + n) + f{i + 1}(k - n)\n" for i in range(60))


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("var m = " + "(" * 50_000, "brackets nest at most 30 deep"),
        (f"action go:\n{NESTED}", "blocks nest at most 16 deep"),
        ("define d = n" + " + n" * 5_000, "too long|too deeply"),
        ("define d = " + "not " * 5_000 + "n > 0", "too long|too deeply"),
        ("action go:\n    if n == 0: stop\n" + "    else if n == 1: stop\n" * 3_000, "too deeply"),
        ("var m = " + "9" * 5_000, "numbers go up to"),
        ("var m = 1..99999999999", "past the limit of 10,000 items"),
        (
            "var m = max([1 for a in 1..9999 for b in 1..9999 for c in 1..9999])",
            "too long|past the",
        ),
        ('deck d:\n    999999999999 x Coin "Penny" with value 1', "at most 2,000 cards"),
        ('deck d:\n    0 x Coin "A" with value 1 for a in 1..9999 for b in 1..9999', "2,000 cards"),
        ("".join(f"define f{i} = f{i + 1} + n\n" for i in range(2_000)), "too deeply|f2000"),
    ],
    ids=lambda value: value[:24],
)
def test_an_outsize_file_is_refused_when_loaded(extra, message):
    with pytest.raises(rulelang.RulesError, match=message):
        rulelang.loads(rules(extra)).start()


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("action go:\n    while n == 0: n = 0", "runs on and on"),
        ("procedure p:\n    p()\naction go: p()", "the limit of 1,000 calls deep"),
        ("action go:\n    n = sum(n for a in 1..9999 for b in 1..9999 for c in 1..9999)", "on and on"),
        ("action go:\n    repeat 999: n = n * n + 2", "a number has grown past the limit"),
        ("action go:\n    repeat 999: n += n + 1", "a number has grown past the limit"),
        ("action go:\n    repeat 99: m += m\nvar m = [1]", "a list has grown past the limit"),
        ("action go:\n    n = count([m + [a] for a in m for b in m])\nvar m = 1..9000", "2,000,000 items"),
        ("action go:\n    repeat 99999999999 times: n = 0", "a list has grown past the limit"),
        (f"action go:\n    n = f0(1)\n{DOUBLING}define f60(k: int) = k", "runs on and on"),
        ("decision d\naction x(a in 1..999, b in 1..999) in d\naction go: me acts in d", "10,000 actions"),
    ],
    ids=lambda value: value[:40],
)  # fmt: skip
def test_a_runaway_rule_is_stopped_in_play(extra, message):
    state = start(re.sub(r"(repeat \d+):", r"\1 times:", extra))

    with pytest.raises(rulelang.PlayError, match=message):
        assert play(state, "go").actions


def test_an_endless_loop_is_stopped_at_its_line():
    state = start("action go:\n    n = 1\n    while n > 0:\n        n += 1")

    with pytest.raises(rulelang.PlayError) as caught:
        state.apply("go")

    assert caught.value.problem.line == 4


def test_turns_in_which_nobody_is_asked_are_stopped():
    text = rules("turn:\n    if n > 0: me acts").replace("turns == 6", "turns < 0")

    with pytest.raises(rulelang.PlayError, match="runs on and on"):
        rulelang.loads(text).start()


def test_a_playout_gives_up_on_a_game_that_never_ends(monkeypatch):
    monkeypatch.setattr(rulelang.limits, "PLAYOUT_DECISIONS", 1000)
    game = rulelang.loads(rules().replace("turns == 6", "turns < 0"))

    with pytest.raises(rulelang.PlayError, match="has not ended after 1,000 decisions"):
        game.start().playout()


@pytest.mark.parametrize(
    "mode", [Mode(2), Mode(2, True, True, (), True, True)], ids=["plain", "all"]
)
def test_no_name_or_text_from_the_rules_reaches_the_generated_code(mode):
    game = rulelang.loads(
        rules(r"""
            var __import__ = "marker\"); raise SystemExit #"
            table marker_table:
                name        marker_column
                marker_row  "marker'''"
            procedure marker_procedure(marker_local: text): say "marker {marker_local}"
            action marker_action(marker_word in ["marker\\"]):
                require marker_guard: marker_row.marker_column != __import__
                marker_procedure(marker_word)
        """)
    )

    assert not re.search("marker|__import__", engine.compilation_of(game).machine(mode).source())
    assert game.start().apply(r'marker_action "marker\\"').turns == 1


@pytest.mark.parametrize("reference", ["secret.txt", "link.rules", "/etc/other.rules"])
def test_extends_reads_only_rules_files_by_a_relative_path(reference, tmp_path):
    (tmp_path / "secret.txt").write_text("password")
    (tmp_path / "link.rules").symlink_to(tmp_path / "secret.txt")
    (tmp_path / "v.rules").write_text(f'variant "V" extends "{reference}"')

    with pytest.raises(rulelang.RulesError, match=r"name a file that ends in \.rules") as caught:
        rulelang.load(tmp_path / "v.rules")

    assert "password" not in str(caught.value)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
@pytest.mark.parametrize("kind", ["empty", "binary", "200 MB", "brackets"])
def test_check_refuses_a_hopeless_file_within_two_gigabytes(kind, tmp_path):
    import resource

    contents = {"binary": bytes(range(256)) * 99, "brackets": b'game "G"\nvar m = ' + b"(" * 50_000}
    with open(tmp_path / "g.rules", "wb") as file:
        file.write(contents.get(kind, b""))
        if kind == "200 MB":
            file.truncate(200_000_000)

    done = subprocess.run(
        [sys.executable, "-m", "rulelang", "check", "g.rules"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)),
    )

    assert done.returncode == 1
    assert re.match(r"g\.rules:\d+:\d+: ", done.stderr)
