"""The pasts that one seat cannot tell from the real one, as a tree that is grown on demand.

It is grown in the traced build with explicit chance. A branch is cut at the first step that shows
the seat something that it did not see.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from enum import Enum, auto
from random import Random
from typing import Any, Protocol

import attrs

from rulelang import limits
from rulelang.errors import PlayError
from rulelang.runtime.actions import Action, kind_of, typed_values, values_of, with_values
from rulelang.runtime.chance import Rigged, roll_for
from rulelang.runtime.events import is_named
from rulelang.runtime.hidden.recall import observed
from rulelang.runtime.hidden.resample import are_all_possible, deal, unchanged
from rulelang.runtime.history import Start, unwind
from rulelang.runtime.journal import EventKind, Moved, Picked, Told
from rulelang.runtime.layout import ASK, FUEL, Layout, Slots
from rulelang.runtime.machine import fresh_copy, run
from rulelang.runtime.naming import place_name
from rulelang.runtime.redeal import Redeal
from rulelang.runtime.resigning import Resignation
from rulelang.runtime.trace import Step, Trace, resigned
from rulelang.runtime.types import Kind, holds_cards
from rulelang.runtime.values import MEMBERS, Fault
from rulelang.runtime.viewer import Viewer

#: How many steps the seat has noticed, and how many it has missed since.
Site = tuple[int, int]
#: A step that burns a whole tank of fuel counts as this many.
_STEPS_IN_A_TANK = 20_000
#: How many more steps in a row may go unnoticed than did in the real past.
_MORE_MISSED = 30


@attrs.frozen
class Option:
    action: Action
    #: Its chance. An action has 1, so that no way of playing counts for more than another.
    weight: float


@attrs.define(eq=False)
class Node:
    """The end of a past."""

    earlier: Node | None
    step: Step
    site: Site
    has_unseen_values: bool
    #: Which of the earlier node's options led here.
    key: str = ""
    options: dict[str, Option] | None = None

    def path(self) -> list[Node]:
        nodes = [self]
        while (earlier := nodes[-1].earlier) is not None:
            nodes.append(earlier)
        return nodes[::-1]


class Seen(Protocol):
    """What is asked of a `State`."""

    @property
    def player(self) -> int | None: ...

    @property
    def actions(self) -> tuple[Action, ...]: ...

    def view(self, seat: int) -> object: ...

    def information_state(self, seat: int) -> str: ...


class Likeness(Enum):
    """What a past, once it is played, must have in common with the real one."""

    INFORMATION = auto()
    #: The seat's view and its actions. The search has seen to the rest.
    VIEW = auto()
    #: Who is to decide, and the actions if it is the seat.
    QUESTION = auto()


@attrs.frozen
class Past:
    """How to play a past in the game's own build: from the start, or from a real moment."""

    start: Start | Trace
    steps: list[str | Redeal]
    likeness: Likeness = Likeness.INFORMATION

    def fits(self, played: Seen, real: Seen, seat: int) -> bool:
        if self.likeness is Likeness.INFORMATION:
            return played.information_state(seat) == real.information_state(seat)
        if self.likeness is Likeness.VIEW and played.view(seat) != real.view(seat):
            return False
        is_own = real.player == seat
        return played.player == real.player and (played.actions == real.actions or not is_own)


@attrs.frozen
class _Sighting:
    """What a seat saw of the answer to a question."""

    question: Any
    name: str
    #: The values that it saw, by their indices.
    marks: dict[int, Any]
    #: The very action, if it was the seat's own.
    own: Action | None = None

    def allows(self, layout: Layout, slots: Slots, action: Action) -> bool:
        if slots[ASK][0] is not self.question or isinstance(action, Resignation):
            return True
        if self.own is not None:
            return action == self.own
        if kind_of(action).name != self.name:
            return False
        marks = enumerate(_marks(layout, slots, action))
        return all(self.marks.get(index, mark) == mark for index, mark in marks)


class Pasts:
    """If the real past has re-deals, the others begin with one more, just after the last."""

    def __init__(self, trace: Trace, seat: int) -> None:
        self.seat, self.is_explicit = seat, trace.machine.mode.explicit
        self.machine = trace.machine.rules.machine(trace.machine.mode._replace(explicit=True))
        #: The steps run so far, by which searches bound their work.
        self.work = 0
        (_, self._scenario), _ = unwind(trace.history)
        self._texts: list[str] = []
        #: What the seat saw of the choice at each site, if anything.
        self._seen: dict[Site, _Sighting] = {}
        #: The sites of the secret rolls that the seat saw, and of those not yet told to anyone.
        self._own_rolls: set[Site] = set()
        self._untold: list[Site] = []
        #: By their sites. Before a decision, the number of steps missed is left open.
        self._resigning: dict[tuple[int, int | None], Resignation] = {}
        self._base: tuple[Trace, Slots] | None = None
        self.truth = self._retrace(trace)
        self._most_missed = max(node.site[1] for node in self.truth) + _MORE_MISSED
        self._has_actions = self._can_go_on(self.truth[-1])
        self._last_view = self._view(self.truth[-1])

    @property
    def is_redealt(self) -> bool:
        return self._base is not None

    def _retrace(self, trace: Trace) -> list[Node]:
        """The real past in this build."""
        machine, steps = self.machine, trace.step.since(None)[1]
        histories = [trace.history]
        while histories[-1][0] is not None:
            histories.append(histories[-1][0])
        node = self._first(Step(None, machine.begin(None, self._scenario)))
        for step, history in zip(steps, reversed(histories), strict=True):
            if step.redeal is not None:
                slots = step.redeal.apply(machine, node.step.slots)
                self._base = Trace(trace.machine, history, step), slots
                node = self._first(self._unchanged(*self._base))
            elif step.resignation is not None:
                is_at_chance = node.step.slots[ASK][1] is None
                self._resigning[node.site[0], node.site[1] if is_at_chance else None] = (
                    step.resignation
                )
                node, text = self._run(node, step.resignation)
                node.key = str(step.resignation)
                self._texts += [text] if text else []
            elif step.seat is not None:
                legal = node.step.legal(machine)
                node = self._follow(node, legal[legal.index(step.action)])
            for entry in step.entries:
                if isinstance(entry, Picked):
                    like = node.step.legal(machine)[0]
                    node = self._follow(node, with_values(like, entry.text, (entry.value,)))
        return node.path()

    def _unchanged(self, base: Trace, slots: Slots) -> Step:
        step = Step(None, slots)
        step.redeal = unchanged(base, self.seat)
        return step

    def _first(self, step: Step) -> Node:
        self._texts, self._seen, self._own_rolls, self._untold = [], {}, set(), []
        self._resigning = {}
        if step.redeal is not None:
            return Node(None, step, (0, 0), True)
        return Node(None, step, (0, 0), observed(self.machine, step, self.seat, False)[1])

    def _follow(self, node: Node, action: Action) -> Node:
        """Take a real step, and note what the seat saw of it."""
        after, text = self._run(node, action)
        self._texts += [text] if text else []
        if sighting := self._sighting(node, after.step, action):
            self._seen[node.site] = sighting
        else:
            self._seen.pop(node.site, None)
        after.key = str(action)
        return after

    def _sighting(self, node: Node, step: Step, action: Action) -> _Sighting | None:
        layout, slots = self.machine.layout, node.step.slots
        question, marks = slots[ASK][0], dict(enumerate(_marks(layout, slots, action)))
        if step.seat == self.seat:
            return _Sighting(question, kind_of(action).name, marks, action)
        if step.seat is None:
            moved = next(iter(step.entries[1:]), None)
            is_drawn = isinstance(moved, Moved) and moved.card == values_of(action)[0]
            is_seen = isinstance(moved, Moved) and is_drawn and moved.audience >> self.seat & 1
            is_unseen_card = not is_seen and holds_cards(kind_of(action).parameters[0].type)
            if self._is_secret_roll(node.site, step) or is_unseen_card:
                return None
        elif kind_of(action).is_secret:
            return None
        else:
            for index, (parameter, value) in enumerate(typed_values(action)):
                is_card = parameter.type.kind == Kind.CARD and value is not None
                if is_card and not is_named(layout, step, value, self.seat):
                    del marks[index]
        return _Sighting(question, kind_of(action).name, marks)

    def _is_secret_roll(self, site: Site, step: Step) -> bool:
        """Also note which rolls the seat saw. Those of one line are told after its last."""
        is_secret = any(isinstance(entry, Picked) and entry.is_secret for entry in step.entries)
        self._untold += [site] if is_secret else []
        for entry in step.entries:
            if self._untold and isinstance(entry, Told) and entry.kind is EventKind.CHANCE:
                told = self._untold.pop(0)
                self._own_rolls |= {told} if entry.audience >> self.seat & 1 else set()
        return is_secret

    def ways(self, node: Node) -> int:
        """In how many ways the step after a node of the real past may have gone, for the seat."""
        return 1 if node.site in self._own_rolls else len(self.options(node))

    def _run(self, node: Node, action: Action) -> tuple[Node, str]:
        before = node.step.slots
        step = Step(node.step, fresh_copy(before))
        step.seat, step.action = before[ASK][1], action
        try:
            if isinstance(action, Resignation):
                step = resigned(self.machine, node.step, action)
                step.action = action
            else:
                run(step.slots, action)
        finally:
            self.work += 1 + (limits.FUEL - step.slots[FUEL]) * _STEPS_IN_A_TANK // limits.FUEL
        text, has_unseen_values = observed(self.machine, step, self.seat, node.has_unseen_values)
        noticed, missed = node.site
        site = (noticed + 1, 0) if text else (noticed, missed + 1)
        return Node(node, step, site, has_unseen_values), text

    def another_root(self, random: Random) -> Node | None:
        """For a past with re-deals: its beginning, dealt afresh."""
        assert self._base is not None
        base, slots = self._base
        if not are_all_possible(base, 1 << self.seat):
            return None
        if (dealt := deal(self.machine, slots, base, self.seat, 0, random.random)) is None:
            return None
        self.work += 1
        step = Step(None, dealt[1])
        step.redeal = dealt[0]
        with contextlib.suppress(PlayError):
            if len({self._status(each) for each in (step, self.truth[0].step)}) == 1:
                return Node(None, step, (0, 0), True)
        return None

    def _status(self, root: Step) -> str:
        return observed(self.machine, Step(None, root.slots), self.seat, True)[0]

    def options(self, node: Node) -> dict[str, Option]:
        """The steps that may follow, but for those that the seat saw were not taken."""
        if node.options is None:
            seen, node.options = self._seen.get(node.site), {}
            with contextlib.suppress(PlayError):
                for action, weight in self._steps(node):
                    if seen is None or seen.allows(self.machine.layout, node.step.slots, action):
                        key = str(action)
                        same = node.options.get(key, Option(action, 0))
                        node.options[key] = Option(same.action, same.weight + weight)
        return node.options

    def _steps(self, node: Node) -> Iterator[tuple[Action, float]]:
        slots, (noticed, missed) = node.step.slots, node.site
        if due := self._resigning.get((noticed, missed if slots[ASK][1] is None else None)):
            yield due, 1
            return
        if (ask := slots[ASK])[1] is not None or ask[0] not in self.machine.chances:
            yield from ((action, 1) for action in node.step.legal(self.machine))
            return
        tickets = ask[0](slots, ask, True)
        yield from ((action, 1 / len(tickets)) for action in tickets)

    def after(self, node: Node, key: str) -> Node | None:
        """The node that an option leads to, unless the seat would have seen something else."""
        try:
            after, text = self._run(node, self.options(node)[key].action)
        except (Fault, PlayError, RecursionError):
            return None
        noticed, after.key = node.site[0], key
        if text and self._texts[noticed : noticed + 1] != [text]:
            return None
        if after.site[1] > self._most_missed:
            return None
        if not self.is_whole(after):
            return after
        # Events may tell the cards of one move in another order than that in which they now lie.
        is_alike = self._view(after) == self._last_view
        return after if is_alike and self._can_go_on(after) >= self._has_actions else None

    def _view(self, node: Node) -> dict[str, Any]:
        return Viewer(self.machine, node.step.slots, self.seat).everything()

    def _can_go_on(self, node: Node) -> bool:
        with contextlib.suppress(PlayError):
            return bool(node.step.legal(self.machine))
        return False

    def is_whole(self, node: Node) -> bool:
        return node.site == self.truth[-1].site

    def to_play(self, last: Node, seed: int) -> Past:
        actions: list[str] = []
        rolls = []
        root, *nodes = last.path()
        for node in nodes:
            step = node.step
            assert step.action is not None and step.earlier is not None
            if step.resignation is not None:
                actions.append(step.resignation)
            elif step.seat is not None or self.is_explicit:
                actions.append(str(step.action))
            else:
                items = step.earlier.slots[ASK][3]
                items = MEMBERS[items] if isinstance(items, int) else items
                rolls.append(roll_for(items.index(values_of(step.action)[0]), len(items)))
        rigged = Rigged(tuple(rolls), seed) if rolls else seed
        if self._base is None or (dealt := root.step.redeal) is None:
            return Past((None if self.is_explicit else rigged, self._scenario), [*actions])
        return Past(self._base[0], [dealt.with_seed(rigged), *actions])


def _marks(layout: Layout, slots: Slots, action: Action) -> Iterator[Any]:
    """An action's values as they look, whichever copy a card is and wherever a group is kept."""
    for parameter, value in typed_values(action):
        if value is not None and parameter.type.kind == Kind.CARD:
            yield layout.names[value]
        elif value is not None and parameter.type.kind == Kind.GROUP:
            yield place_name(layout, slots, value)
        else:
            yield value
