"""In every kind of action space, each legal action is reached in just one way."""

import re

import numpy as np
import pytest

import rulelang
from rulelang import engine
from rulelang.adapters.choices import NEXT_LOOK_ALIKE, Choices
from rulelang.runtime.machine import Mode
from tests.runtime.playing import GAMES, TABLE, game, loaded, states

COPIES = f"""{TABLE}
extend setup:
    for card in Card where card.rank == 9:
        move card to first(p for p in players where p.bank is empty).bank
action spend(card in p1.bank + p2.bank + p3.bank)
"""


def legal(choices, state, skipped=0):
    mask = np.zeros(choices.size, np.int8)
    choices.mark(state, state.player, skipped, mask)
    return np.flatnonzero(mask.view(bool)).tolist()


def ways(choices, state, skipped=0):
    """The text by which each action is reached, and that action."""
    for number in legal(choices, state, skipped):
        if after := choices.after(state, state.player, skipped, number):
            yield (
                choices.texts[number] + f" ({skipped + 1})" * bool(skipped),
                engine.last_action(after),
            )
        else:
            yield from ways(choices, state, skipped + 1)


@pytest.mark.parametrize(("relative", "compact"), [(True, True), (False, True), (True, False)])
@pytest.mark.parametrize("name", GAMES)
def test_the_masks_lead_to_every_legal_action_by_its_own_text(name, relative, compact):
    run = [state for state in states(name, 6, 300) if not state.is_over]
    players = run[0].players
    choices = Choices(game(name), Mode(players), None, relative=relative, compact=compact)

    def worded(action, seat):
        return re.sub(r"\bp(\d)\b", lambda p: f"p{(int(p[1]) - 1 - seat) % players + 1}", action)

    for state in run:
        expected = [(worded(action, state.player * relative), action) for action in state.actions]
        assert sorted(ways(choices, state)) == sorted(expected)


def test_a_compact_space_has_the_plain_texts_and_one_more_if_there_are_look_alikes():
    def texts(name, compact):
        return Choices(game(name), Mode(2), None, relative=False, compact=compact).texts

    every, few = texts("monopoly_deal", False), texts("monopoly_deal", True)

    assert (len(every), len(few)) == (71_623, 1_124)
    assert list(few) == [*every[:1_123], NEXT_LOOK_ALIKE]
    assert list(texts("leduc_poker", True)) == ["fold", "call", "raise"]


def test_only_what_has_another_look_alike_is_offered_after_a_skip():
    state = loaded(COPIES).start(seed=1)
    choices = Choices(state.game, Mode(3), None, relative=False, compact=True)
    spend, skip = choices.texts.index('spend "X"'), choices.size - 1

    assert [legal(choices, state, n) for n in range(3)] == [
        [0, spend, skip],
        [spend, skip],
        [spend],
    ]
    for skipped, number in ((1, 0), (2, skip), (0, skip + 1), (0, -1), (0, True)):
        with pytest.raises(rulelang.IllegalAction):
            choices.after(state, 0, skipped, number)


def test_a_limit_on_look_alikes_holds_in_a_compact_space():
    state = loaded(COPIES).start(seed=1)
    choices = Choices(state.game, Mode(3), 2, relative=False, compact=True)

    assert [text for text, _ in ways(choices, state)] == ["wait", 'spend "X"', 'spend "X" (2)']


def test_an_action_for_only_some_seats_has_a_relative_number_from_each():
    state = loaded(f"{TABLE}action greet(p in [p2])\n").start(seed=1).apply("wait")
    choices = Choices(state.game, Mode(3), None, relative=True, compact=False)

    assert list(ways(choices, state)) == [("wait", "wait"), ("greet p1", "greet p2")]
    with pytest.raises(rulelang.IllegalAction):
        choices.after(state, 1, 0, choices.texts.index("greet p2"))
