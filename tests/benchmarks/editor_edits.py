"""Make seeded random edits to bundled files in a real language server, and ask it everything.

python -m tests.benchmarks.editor_edits [--edits 2000] [--seed 0] [--first 0]

It fails if the server reports a fault of its own, answers a request with an error other than a
refusal to rename, gives a place that is not in its file, or is silent for two minutes.
"""

import argparse
import random
import re
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from rulelang import bundled
from tests.editor.driver import Editor, bundled_files

#: Edits pile up in one file, before the next is opened.
IN_A_ROW = 8
ODD = [
    *"()[]{}:,.=\"#\t\n\\$'-",
    *("    ", "\r\n", "\r", "\ufeff", "\u2028", "\0", "e\u0301", "🎲", "نقاط", "\u200f", "\xa0"),
    *(" extend ", " replace ", "remove ", " if ", " for ", " previous", '"{', "9" * 30),
]


def edited(text, dice):
    """The text after one edit, and the index at which that leaves the cursor."""
    at = dice.randint(0, len(text))
    words = list(re.finditer(r"\w+", text)) or [re.match("", text)]
    word, lines = dice.choice(words), text.split("\n")
    start, end = text.rfind("\n", 0, at) + 1, (text + "\n").index("\n", at)
    other, line = dice.choice(words)[0], dice.choice(lines)
    first, last, new = dice.choice(
        [
            (at, at, dice.choice(ODD)),
            (at, at + dice.randint(1, 12), ""),
            (at, end, ""),
            (start, end + 1, ""),
            (start, start, f"{line}\n"),
            (start, start, f"{line[: dice.randint(0, len(line))]}\n"),
            (start, end, text[start:end].strip()),
            (start, start, dice.choice(["    ", "extend ", "replace "])),
            (*word.span(), other),
            (*word.span(), word[0][:-1]),
            (*word.span(), word[0]),
            (word.end(), word.end(), dice.choice([".", "(", " "])),
        ]
    )
    return text[:first] + new + text[last:], first + len(new.rstrip("\n"))


def ask_everything(editor, uri, at, dice, tally):
    for found in editor.fresh(uri):
        editor.words(uri, found.range)
        tally["errors"] += 1
    items = editor.completion(uri, at)
    for item in items[:1]:
        editor.applied(uri, [item.text_edit])
    tally["completions with items"] += bool(items)
    tally["quick fixes"] += len(editor.fixes(uri, at))
    if names := list(re.finditer(r"(?m)\w+(?=[^\"\n]*$)", editor.texts[uri])):
        at = dice.choice([at, *(dice.choice(names).start() for _ in range(3))])
    tally["hovers"] += bool(editor.hover(uri, at))
    tally["definitions"] += len(editor.definition(uri, at))
    tally["tokens"] += len(editor.tokens(uri))
    for symbol in editor.outline(uri):
        whole, name = symbol.range, symbol.selection_range
        assert symbol.name.strip() and whole.start <= name.start <= name.end <= whole.end, symbol
    if dice.random() < 0.2:
        tally["references"] += len(editor.references(uri, at))
        try:
            tally["renames"] += bool(editor.rename(uri, at, "renamed_thing"))
        except JsonRpcException as error:
            if error.code != lsp.LSPErrorCodes.RequestFailed:
                raise
            tally["refused renames"] += 1


def run(editor, files, edits, seed, folder, first=0):
    """Half of the files are edited as copies, since a bundled file's names cannot be changed."""
    tally = Counter()
    for number in range(first, edits, IN_A_ROW):
        dice = random.Random(f"{seed} {number}")
        path = dice.choice(files)
        if dice.random() < 0.5:
            home = Path(tempfile.mkdtemp(dir=folder))
            stem = path.name.partition(".")[0]
            for name in (f"{stem}.rules", stem + bundled.CLAIMS_SUFFIX):
                if path.with_name(name).exists():
                    shutil.copy(path.with_name(name), home)
            path = home / path.name
        text = path.read_text("utf-8")
        for step in range(min(IN_A_ROW, edits - number)):
            text, at = edited(text, dice)
            uri = editor.type(path, text)
            try:
                ask_everything(editor, uri, at, dice, tally)
                if step == 0:
                    editor.settled(uri)
                    tally["whole checks"] += 1
            except BaseException as error:
                near = text[max(at - 200, 0) : at] + "|" + text[at : at + 80]
                error.add_note(f"seed {seed}, edit {number + step}, in {path.name}: {near!r}")
                raise
            tally["edits"] += 1
        editor.close()
        if tally["edits"] % 200 == 0:
            print(f"{tally['edits']:,} edits", file=sys.stderr)
    assert not editor.complaints, editor.complaints
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edits", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first", type=int, default=0, help=f"a multiple of {IN_A_ROW}")
    options, began = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory() as folder, Editor() as editor:
        tally = run(editor, bundled_files(), options.edits, options.seed, folder, options.first)
    print(", ".join(f"{count:,} {what}" for what, count in sorted(tally.items())))
    print(f"no crash and no hang, in {time.monotonic() - began:.0f} s")


if __name__ == "__main__":
    main()
