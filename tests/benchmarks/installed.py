"""Use an installed rulelang, and each extra that is named. `installs.py` runs this.

The last line printed has the back ends that ran, and a digest of the games that they played.
"""

import hashlib
import json
import subprocess
import sys
from pathlib import Path
from urllib.request import Request, urlopen

import rulelang

SCRIPTS = Path(sys.executable).parent
#: The last has so many cards that it needs the wide build of the interpreter.
GAMES = [
    ("hearts", []),
    ("monopoly", []),
    ("monopoly_deal", []),
    ("monopoly_deal", ["big_table"]),
]
SIMULATION = "rulelang simulate monopoly_deal --players 3 --games 50 --seed 1 --json"
MISSPELT = 'variant "V" extends monopoly_deal\nset hand_limt = 3\n'


def run(line):
    program, *words = line.split()
    return subprocess.check_output([SCRIPTS / program, *words], stdin=subprocess.DEVNULL, text=True)


def core():
    # Each of these needs files that a wrong package list would leave out.
    for line in (
        "list",
        "check kuhn_poker",
        "rulebook hashtag_deal --html",
        "play hearts --seats random",
    ):
        run(f"rulelang {line}")
    backends, played = set(), [run(SIMULATION)]
    for name, variants in GAMES:
        game = rulelang.load(name, variants=variants)
        for seed in range(3):
            state = game.start(seed=seed)
            backends.add(state.backend)
            played.append(state.playout(seed=seed).to_json())
    print(",".join(sorted(backends)), hashlib.sha256("".join(played).encode()).hexdigest()[:16])


def testing():
    run("rulelang test kuhn_poker --games 20")
    Path("test_it.py").write_text(
        "import rulelang.testing\n"
        "from hypothesis import given, settings\n"
        "@settings(deadline=None, max_examples=10)\n"
        "@given(rulelang.testing.states(rulelang.load('kuhn_poker')))\n"
        "def test_it(state): assert state.is_over or state.actions\n"
    )
    printed = run("pytest test_it.py")
    assert "1 passed" in printed and "rulelang" in printed, printed


def lab():
    run("rulelang compare monopoly_deal --sweep hand_limit=5,9 --games 12 --seed 1")
    assert "image/svg+xml" in Path("comparison.html").read_text(encoding="utf-8")


def dask():
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ) as cluster:
        assert run(f"{SIMULATION} --scheduler {cluster.scheduler_address}") == run(SIMULATION)


def pettingzoo():
    from pettingzoo.test import api_test

    from rulelang.adapters.batch import Batch
    from rulelang.adapters.pettingzoo import env

    api_test(env("kuhn_poker"), num_cycles=20)
    batch = Batch("leduc_poker", 4)
    assert batch.step(batch.reset(seed=1).masks.argmax(axis=1)).observations.any()


def openspiel():
    import pyspiel

    from rulelang.adapters.openspiel import game

    pyspiel.random_sim_test(game("kuhn_poker"), num_sims=3, serialize=False, verbose=False)


def web():
    def fetched(url, body=None):
        data = body and json.dumps(body).encode()
        with urlopen(Request(url, data, {"Content-Type": "application/json"})) as response:
            return response.read().decode()

    from websockets.sync.client import connect

    command = [SCRIPTS / "rulelang", *"serve --no-browser --port 0 --data tables.db".split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = server.stdout.readline().split()[-1]
            api = link.replace("/host/", "/api/host/")
            assert "Completion" in fetched(f"{link.split('/host/')[0]}/static/lobby/workshop.js")
            typed = {"game": "monopoly_deal", "text": MISSPELT, "offset": MISSPELT.index("limt")}
            assert "hand_limit" in fetched(f"{api}/complete", typed)
            rules = {"game": "kuhn_poker", "seats": [{"name": "Ann"}, {"name": "Bob"}]}
            seat = json.loads(fetched(f"{api}/tables", rules))["seats"][0]["link"]
            with connect(f"ws{seat[4:].replace('/table/', '/api/table/')}/socket") as socket:
                assert json.loads(socket.recv(60))["seat"] == 0
        finally:
            server.terminate()


def editor():
    def send(method, params, **more):
        data = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(data), data))
        server.stdin.flush()

    def received():
        headers = dict(
            line.split(b":") for line in iter(lambda: server.stdout.readline().strip(), b"")
        )
        return json.loads(server.stdout.read(int(headers[b"Content-Length"])))

    file = {"uri": Path("v.rules").resolve().as_uri(), "languageId": "rulelang", "version": 1}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([SCRIPTS / "rulelang", "lsp"], **pipes) as server:
        try:
            send("initialize", {"capabilities": {}}, id=1)
            assert "completionProvider" in received()["result"]["capabilities"]
            send("initialized", {})
            send("textDocument/didOpen", {"textDocument": {**file, "text": MISSPELT}})
            while (message := received()).get("method") != "textDocument/publishDiagnostics":
                pass
            assert "hand_limit" in message["params"]["diagnostics"][0]["message"]
        finally:
            server.terminate()


def docs():
    Path("pages").mkdir()
    Path("pages/conf.py").write_text("extensions = ['myst_parser']\nhtml_theme = 'furo'\n")
    Path("pages/index.md").write_text(f"# Rules\n\n```rules\n{MISSPELT}```\n")
    run("sphinx-build -W -q pages html")
    assert '<span class="k">extends</span>' in Path("html/index.html").read_text(encoding="utf-8")


def dev():
    for tool in ("ruff", "mypy", "pytest", "playwright", "clang-format"):
        run(f"{tool} --version")


USES = {
    use.__name__: use for use in (testing, lab, dask, pettingzoo, openspiel, web, editor, docs, dev)
}

if __name__ == "__main__":
    assert Path(rulelang.__file__).is_relative_to(sys.prefix), rulelang.__file__
    for extra in sys.argv[1:]:
        USES[extra]()
    core()
