"""Generated source is stable, and tools can show it."""

import inspect
import os
import subprocess
import sys

import rulelang

DIGEST = """
import hashlib, rulelang
for name in ("hashtag_deal", "monopoly"):
    print(hashlib.sha256(rulelang.load(name).start(3)._machine.source.encode()).hexdigest())
"""


def test_one_game_gives_one_source_under_any_hash_seed():
    def digests(seed):
        environment = {**os.environ, "PYTHONHASHSEED": seed}
        return subprocess.check_output([sys.executable, "-c", DIGEST], env=environment)

    assert digests("1") == digests("2")


def test_a_debugger_can_show_generated_code():
    state = rulelang.load("kuhn_poker").start()

    assert inspect.getsource(state.actions[0]._run).startswith("def action")
