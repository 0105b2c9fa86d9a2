"""Generated source is stable, and tools can show it."""

import inspect
import os
import subprocess
import sys

import rulelang
from rulelang.runtime.state import begin_in_python

DIGEST = """
import hashlib, rulelang
for name in ("hashtag_deal", "monopoly"):
    print(hashlib.sha256(rulelang.load(name).start(3)._machine.source().encode()).hexdigest())
"""


def test_one_game_gives_one_source_under_any_hash_seed():
    def digests(seed):
        environment = {**os.environ, "PYTHONHASHSEED": seed}
        return subprocess.check_output([sys.executable, "-c", DIGEST], env=environment)

    assert digests("1") == digests("2")


def test_a_debugger_can_show_generated_code():
    state = rulelang.load("kuhn_poker").start()
    state._machine.source()

    assert inspect.getsource(state.actions[0]._run).startswith("def action")


def test_a_function_is_compiled_when_it_is_first_called_and_keeps_its_lines():
    state = begin_in_python(rulelang.load("kuhn_poker").start()._machine, 0)
    run = state.actions[0]._run
    before = run.__code__

    state.apply(state.actions[0])

    assert run.__code__ is not before
    assert run.__code__.co_firstlineno == before.co_firstlineno
