"""Play the same games on both back ends, and compare every slot, action, mark and error."""

import random
from collections import Counter
from unittest.mock import patch

from rulelang import PlayError, RulesError, engine, loads
from rulelang.runtime import layout as at
from rulelang.runtime.chance import Rigged
from rulelang.runtime.machine import Mode
from rulelang.runtime.state import begin, begin_in_python, handed_back
from tests.codegen.programs import generated


def modes(players):
    return [
        Mode(players),
        Mode(players, explicit=True),
        Mode(players, claims=True, coverage=True),
    ]


def typed(value):
    """Python takes True for 1, and a view does not."""
    return [typed(item) for item in value] if type(value) is tuple else (type(value), value)


def snapshot(state):
    slots = state._slots
    return (
        typed((*slots[: at.FUEL], slots[at.WHERE], *slots[at.RESULT :])),
        (state.player, state.is_over, state.is_chance, state.turns, state.scores, state.ending),
        (engine.question_of(state), engine.is_mid_action(state)),
    )


def outcome(build, work):
    """What some work gives, or its error; and the points that it reaches."""
    try:
        return work(), None, build.take_reached()
    except PlayError as error:
        build.take_reached()
        return None, (type(error), str(error), error.action, error.state), None


class Pair:
    """`counts` has the "steps" compared, the "errors", and the good steps "left" to Python."""

    def __init__(self, game, mode, counts):
        self.machine = engine.compilation_of(game).machine(mode)
        self.build = engine.build(game, mode)
        self.counts = counts

    def both(self, work, ours, theirs):
        """The two results, or None if both fail alike."""
        one, *rest = outcome(self.build, lambda: work(ours))
        other, *expected = outcome(self.build, lambda: work(theirs))
        assert rest == expected
        self.counts["errors"] += one is None
        return None if one is None else (one, other)

    def compare_listings(self, ours, theirs):
        if lists := self.both(lambda state: state.actions, ours, theirs):
            one, other = ([(a, typed(a._values), a._run) for a in each] for each in lists)
            assert one == other
        return lists

    def compare_measures(self, ours, theirs):
        for name in self.build.measures:
            values = self.both(lambda state, name=name: state.measure(name, 0), ours, theirs)
            assert not values or values[0] == values[1]

    def play(self, seed, most_steps):
        pick = random.Random(seed)
        source = Rigged(tuple(pick.getrandbits(32) for _ in range(30)), seed) if seed % 2 else seed
        source = None if self.machine.mode.explicit else source
        first = states = self.both(lambda way: way(self.machine, source), begin, begin_in_python)
        for step in range(most_steps):
            if not states:
                break
            ours, theirs = states
            assert snapshot(ours) == snapshot(theirs)
            assert theirs.backend == "python"
            if ours.backend != "native":
                break
            self.counts["steps"] += 1
            if step % 16 == 0:
                self.compare_measures(ours, theirs)
            if ours.is_over or not self.compare_listings(ours, theirs):
                break
            index = pick.randrange(len(ours.actions))
            states = self.both(lambda s, index=index: s.apply(s.actions[index]), ours, theirs)
        return first

    def play_out(self, first, seed):
        if ends := first and self.both(lambda state: state.playout(seed), *first):
            assert snapshot(ends[0]) == snapshot(ends[1])
            assert ends[0].history == ends[1].history


def agreement(game, builds, seeds, most_steps):
    counts = Counter()

    def counted(state):
        counts["left"] += 1
        return handed_back(state)

    with (
        patch("rulelang.native.state.handed_back", counted),
        patch("rulelang.runtime.state.handed_back", counted),
    ):
        for mode in builds:
            pair = Pair(game, mode, counts)
            for seed in seeds:
                pair.play_out(pair.play(seed, most_steps), seed)
    return counts


def generated_agreement(seed):
    """One generated program, in one of the builds. Every third may fail, and some run away."""
    text = generated(
        seed, is_small=seed % 4 > 0, risk=0.1 * (seed % 3 == 0), runaway=0.05 * (seed % 50 == 7)
    )
    try:
        game = loads(text)
        mode = modes(2 + seed % 3)[seed // 12 % 3]
        engine.build(game, mode)
    except RulesError:
        return Counter(refused=1)
    return agreement(game, [mode], range(2), 40) + Counter(programs=1)
