"""Copies with variables are drawn natively while they are alike, and numbered once they differ."""

import pytest

import rulelang
from rulelang.native.state import InPython
from rulelang.runtime.state import begin_in_python
from tests.runtime.playing import walk

MARKED = """game "Marked"
players 2
card Card:
    v: int
each Card has:
    var marks = 0
deck main in stock:
    3 x Card "{n}" with v n for n in 1..3
zone stock: shuffled, seen by nobody
zone pile: seen by all
turn: me acts
action take: draw 1 from stock to pile
action mark(card in pile):
    card.marks += 1
    move card to stock
    shuffle stock
ending done:
    when turns == 8
"""


#: Copies in an ordered zone differ by their positions.
STACKED = (
    MARKED.replace("pile: seen", "pile: ordered, seen")
    + """action spin:
    require some: pile is not empty
    move random(pile) to stock
"""
)


@pytest.mark.parametrize("text", [MARKED, STACKED], ids=["marked", "stacked"])
def test_both_back_ends_offer_the_same_copies(text, monkeypatch):
    start = rulelang.loads(text).start(chance="explicit")
    if start.backend != "native":
        pytest.skip("there is no interpreter")
    in_python, listed = InPython.actions, []
    monkeypatch.setattr(InPython, "actions", lambda s: listed.append(in_python(s)) or listed[-1])
    twin = begin_in_python(start._machine, None)
    for seed in range(20):
        for one, other in zip(walk(start, seed, 30), walk(twin, seed, 30), strict=True):
            assert [(a, a._values) for a in one.actions] == [(a, a._values) for a in other.actions]
        assert start.playout(seed).history == twin.playout(seed).history

    assert listed
    assert text == STACKED or all("(2)" in " ".join(actions) for actions in listed)
