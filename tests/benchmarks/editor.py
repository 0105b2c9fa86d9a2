"""What a real language server spends on an edit to a house rule on Monopoly, against a cold load.

python -m tests.benchmarks.editor [--rounds 5]

A cold load is `rulelang.load` of that house rule in a fresh process, with the parser's tables on
the disk. It is given both with the import of rulelang and without. The server's figures are all the
CPU time of its process from the edit to the answer, the protocol included. No text is sent twice,
and the server keeps no completions. A figure is the median of the rounds.
"""

import argparse
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from tests.editor.driver import Editor

RULE = """\
variant "Free Parking jackpot" extends monopoly
"Taxes and fines go into a pot, which is won on Free Parking."

var jackpot = {number}

extend payment debt:
    deliver jackpot:
        if payee is none and reason in [for_tax, for_fine, for_card]: jackpot += paid

trigger win_the_jackpot after land_on:
    if square == free_parking and jackpot > 0:
        collect(me, jackpot)
        jackpot = 0
{line}
"""
#: The last line of each edit, and how many errors it must give.
EDITS = {
    "a sound edit": ("        me.cash += 1", 0),
    "a misspelt name": ("        me.cash += jackpott", 1),
    "a wrong type": ("        me.cash += me", 1),
    "an unfinished line": ("        me.cash += count(", 1),
    "replacing a define": ("replace define hotel_level = 5", 0),
}
#: The last line, and something that must be offered at its end.
COMPLETIONS = {
    "a field": ("        me.", "cash"),
    "any name": ("        me.cash += ", "jackpot"),
    "a part to extend": ("extend action ", "buy"),
}
LOAD = """
import json, sys, time
began = time.process_time()
import rulelang
imported = time.process_time()
rulelang.load(sys.argv[1])
print(json.dumps([time.process_time() - began, time.process_time() - imported]))
"""
REPEATS = 25


def measure(editor, path, numbers):
    server = psutil.Process(editor.pid)

    def spent(work):
        began = sum(server.cpu_times()[:2])
        for _ in range(REPEATS):
            work()
        return (sum(server.cpu_times()[:2]) - began) / REPEATS

    def edit(line, errors=None):
        uri = editor.type(path, RULE.format(number=next(numbers), line=line))
        found = editor.fresh(uri)
        assert errors in (None, len(found)), found
        return uri

    def complete(uri, wanted):
        items = editor.completion(uri, len(editor.texts[uri]) - 1)
        assert wanted in [item.label for item in items]

    costs = {f"errors after {name}": spent(lambda e=e: edit(*e)) for name, e in EDITS.items()}
    for name, (line, wanted) in COMPLETIONS.items():
        editor.settled(uri := edit(line))
        costs[f"completing {name}"] = spent(lambda uri=uri, wanted=wanted: complete(uri, wanted))
    editor.close()
    return costs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds, numbers = [], itertools.count()
    with tempfile.TemporaryDirectory() as folder, Editor() as editor:
        path = Path(folder, "jackpot.rules")
        path.write_text(RULE.format(number=0, line=""))
        editor.settled(editor.type(path, path.read_text()))
        editor.close()
        for _ in range(parser.parse_args().rounds):
            loads = json.loads(subprocess.check_output([sys.executable, "-c", LOAD, path]))
            rounds.append((*loads, measure(editor, path, numbers)))
    whole, bare = (statistics.median(each[n] for each in rounds) for n in (0, 1))
    print(f"a cold load: {whole * 1000:.0f} ms, or {bare * 1000:.0f} ms without the import")
    print(f"{'':36}{'ms':>6}{'of a cold load':>16}{'without the import':>20}")
    for name in rounds[0][2]:
        cost = statistics.median(costs[name] for *_, costs in rounds)
        print(f"{name:36}{cost * 1000:6.1f}{cost / whole:16.3f}{cost / bare:20.3f}")


if __name__ == "__main__":
    main()
