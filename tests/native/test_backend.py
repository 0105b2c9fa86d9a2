"""Which back end runs a game, and what a program can rely on with the native one."""

import gc
import inspect
import pickle
import signal
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

import rulelang
from rulelang import native
from rulelang.lab.planner import traits_of
from rulelang.lab.ranking import play_on
from tests import small

ENDLESS = """
game "Endless"
players 2
var n = 0
turn:
    me acts
action wait:
    n = sum(i for i in 1..(500 + n % 2))
ending never:
    when n < 0
"""


def test_the_interpreter_is_the_default_and_keeps_a_game():
    state = rulelang.load("monopoly_deal").start(2, seed=1, names=["Ada", "Bo"])
    by_text = state.apply(f"  {state.actions[0]} ")
    states = (
        state,
        by_text,
        state.resample(0, seed=1),
        state.playout(1),
        pickle.loads(pickle.dumps(by_text)),
    )

    assert {each.backend for each in states} == {"native"}
    assert by_text.names == ("Ada", "Bo")


def test_the_environment_picks_a_back_end(monkeypatch):
    expected = small.start().playout(1).to_json()
    monkeypatch.setenv("RULELANG_BACKEND", "python")

    assert small.start().backend == "python"
    assert small.start().playout(1).to_json() == expected


@pytest.fixture
def looking_afresh(monkeypatch):
    """A process looks for the builds only once."""
    monkeypatch.setattr(native, "_is_built", native._is_built.__wrapped__)


def test_a_back_end_that_cannot_be_had_is_refused(monkeypatch, looking_afresh):
    monkeypatch.setenv("RULELANG_BACKEND", "java")
    with pytest.raises(rulelang.UsageError, match="'native' or 'python', not 'java'"):
        small.start()

    monkeypatch.setattr(native, "find_spec", lambda name: None)
    monkeypatch.setenv("RULELANG_BACKEND", "native")
    with pytest.raises(rulelang.UsageError, match="where there is a C compiler"):
        small.start()

    monkeypatch.delenv("RULELANG_BACKEND")
    assert small.start().backend == "python"


def test_a_build_that_is_older_than_its_source_is_not_used(monkeypatch, looking_afresh):
    assert native._last_edit() > 0
    monkeypatch.delenv("RULELANG_BACKEND", raising=False)
    monkeypatch.setattr(native, "_last_edit", lambda: float("inf"))

    assert small.start().backend == "python"


def test_python_runs_what_the_interpreter_does_not():
    game = rulelang.loads(small.rules())
    many = 'deck more in stock:\n    600 x Coin "Token" with value 1'

    assert game.start(chance="secure").backend == "python"
    assert game.start(3).resign(2).backend == "python"
    assert small.start(many).backend == "python"


def test_python_takes_a_step_that_is_too_deep_and_hands_the_game_back():
    state = small.start("""
        define down(k: int) = 0 if k == 0 else 1 + down(k - 1)
        action dive:
            n = down(n + 900)
        """).apply("dive")

    assert (state.backend, small.variables(state)["n"]) == ("native", 900)
    assert state._machine.spans


def test_a_game_that_keeps_long_lists_goes_on_in_python():
    state = small.start("""
        var xs = [0]
        action fill:
            xs = (i + n for i in 1..5000)
        """).apply("fill")

    assert (state.backend, len(small.variables(state)["xs"])) == ("python", 5000)


def test_a_list_that_is_held_many_times_over_is_decoded_once():
    state = small.start("""
        var xs = [[0]]
        action fill:
            xs = (1..10000 for i in 1..(150 + n))
        """).apply("fill")
    (rows,) = (value for value in state._slots if type(value) is tuple and len(value) == 150)

    assert state.backend == "native" and rows[0] is rows[-1]


def test_a_formula_of_lists_remembers_its_results():
    state = small.start("""
        define ways(k: int, coins: list of int) returns int = (
            1 if k == 0 else 0 if k < 0 else sum(ways(k - c, coins) for c in coins))
        action count_ways:
            n = ways(60 + n, [1, 2])
        """).apply("count_ways")

    assert small.variables(state)["n"] == 2504730781961 and not state._machine.spans


RECKONING = " + ".join(f"min(a * {k}, b) - max(a, b - {k}) / {k}" for k in range(1, 5))


def test_a_long_reckoning_is_remembered_under_the_values_that_it_began_with(monkeypatch):
    rules = f"""
        action reckon:
            for b in (n - 3)..(n + 3):
                let a = b
                repeat 3 times:
                    a = {RECKONING}
                    n += a
        """
    in_c = small.start(rules).apply("reckon")
    monkeypatch.setenv("RULELANG_BACKEND", "python")

    assert not in_c._machine.spans
    assert small.variables(in_c) == small.variables(small.start(rules).apply("reckon"))


def test_native_play_writes_no_python():
    last = rulelang.load("hearts").start(4, seed=1).playout(1)

    assert last.history and not last._machine.spans


def test_a_playout_gives_its_history_when_asked():
    first = rulelang.load("monopoly_deal").start(2, seed=3)
    last = first.playout(seed=4)

    assert small.play(first, *last.history).position == last.position
    assert last.playout(5) == last == first.playout(4)


@pytest.mark.parametrize("name", ["apply", "playout"])
def test_its_methods_take_what_those_of_a_state_take(name):
    state = small.start()
    names = [*inspect.signature(getattr(rulelang.State, name)).parameters][1:]

    assert [*inspect.signature(getattr(state, name)).parameters] == names
    assert state.apply(action="wait") == state.apply("wait")
    with pytest.raises(TypeError):
        getattr(state, name)(move="wait")


def test_threads_can_share_a_game():
    game = rulelang.load("monopoly_deal")

    def play(seed):
        return game.start(4, seed=seed).playout(seed).history

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(play, range(24))) == list(map(play, range(24)))


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal to a thread")
def test_another_thread_runs_during_a_long_playout_and_can_interrupt_it():
    state, has_begun = rulelang.loads(ENDLESS).start(), threading.Event()

    def interrupt():
        has_begun.wait()
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    threading.Thread(target=interrupt).start()
    interval, handler = (
        sys.getswitchinterval(),
        signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    # So that the other thread runs only if the interpreter lets go of the GIL by itself.
    sys.setswitchinterval(1000)
    try:
        with pytest.raises(KeyboardInterrupt):
            has_begun.set()
            state.playout(1)
    finally:
        sys.setswitchinterval(interval)
        signal.signal(signal.SIGINT, handler)
    assert not state._machine.spans, "it was stopped before Python took over"


def test_play_holds_on_to_nothing():
    game = rulelang.load("leduc_poker")

    def play():
        for seed in range(1000):
            state = game.start(2, seed=seed)
            assert state.apply(state.actions[0]).playout(seed).history
            assert state.view(0) and state.position
        gc.collect()
        return sys.getallocatedblocks()

    before = play()
    assert play() - before < 500, "a leak would be at least one block a game"


def test_looking_ahead_leaks_nothing():
    state = rulelang.load("monopoly_deal").start(2, seed=1)
    traits, held = traits_of(state), sys.getrefcount(state)

    def play():
        for _ in range(100):
            play_on(traits, state, state.actions[0], (), 8, 1)
        gc.collect()
        return sys.getallocatedblocks()

    before = play()
    assert play() - before < 50, "a leak would be at least one block a call"
    assert sys.getrefcount(state) == held


def test_a_game_that_has_been_played_can_be_freed():
    state = small.start().apply("wait").playout(1)
    machine = weakref.ref(state._machine)
    assert state.history

    del state
    gc.collect()

    assert machine() is None


HEAVY = "(sum(c.value * k for k in 1..100) if c.value == 3 else c.value)"


@pytest.mark.parametrize(
    "work", [f"sum({HEAVY} for c in stock)", f"count(c in stock where {HEAVY} > n)"]
)
def test_work_that_a_table_saves_is_charged_as_in_python(work):
    state = small.start(f"""
        deck more in stock:
            1 x Coin "Token {{k}}" with value k for k in 1..100
        action toil:
            repeat 7000 times: n = {work}
        """)

    with pytest.raises(rulelang.PlayError, match="runs on and on"):
        state.apply("toil")


def test_a_rule_too_deep_for_python_is_refused_at_the_start():
    tests = [f"n == {k} or c.value == {k}" for k in range(72)]
    some = " or ".join(f"({' or '.join(tests[at : at + 12])})" for at in range(0, 72, 12))

    with pytest.raises(rulelang.RulesError, match="nested too deeply"):
        small.start(f"action sift:\n    n = count(c in stock where {some})")
