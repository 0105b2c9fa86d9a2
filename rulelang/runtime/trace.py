"""Replay a state's history in the traced build, when someone asks what happened.

Plain play keeps only its actions. A state remembers its trace and hands it to its children, so
asking after every move replays each move once.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import attrs

from rulelang.runtime.actions import Action
from rulelang.runtime.chance import generator_for
from rulelang.runtime.history import History
from rulelang.runtime.journal import Entry
from rulelang.runtime.layout import ASK, LOG, Slots
from rulelang.runtime.machine import Machine, fresh_copy, run
from rulelang.runtime.redeal import Redeal
from rulelang.runtime.resigning import Resignation


class Step:
    """An action and all that followed from it. Setup, a re-deal and a resignation have none."""

    __slots__ = ("_legal", "action", "cache", "earlier", "redeal", "resignation", "seat", "slots")

    def __init__(self, earlier: Step | None, slots: Slots) -> None:
        self.earlier = earlier
        #: The state after this step.
        self.slots = slots
        self.redeal: Redeal | None = None
        self.resignation: Resignation | None = None
        self.seat: int | None = None
        self.action: Action | None = None
        self._legal: tuple[Action, ...] | None = None
        #: Whatever has been worked out from the steps so far, under a key of its owner's choice.
        self.cache: dict[Any, Any] = {}

    @property
    def entries(self) -> list[Entry]:
        return self.slots[LOG]  # type: ignore[no-any-return]

    def legal(self, machine: Machine) -> tuple[Action, ...]:
        """The actions that can follow this step."""
        if self._legal is None:
            self._legal = machine.legal(self.slots)
        return self._legal

    def since(self, key: Any) -> tuple[Any, list[Step]]:
        """The latest value cached under `key` (or None), and the steps after it, in order."""
        steps = []
        step: Step | None = self
        while step is not None and key not in step.cache:
            steps.append(step)
            step = step.earlier
        return step.cache[key] if step else None, steps[::-1]


@attrs.frozen(eq=False)
class Trace:
    """The traced build, and the last step of `history` in it."""

    machine: Machine
    history: History
    step: Step
    #: Those of this state or of an ancestor.
    pools: Pools | None = None


@attrs.define(eq=False)
class Pools:
    """What `sampler.py` knows of one state, which hands it on in place of its trace."""

    state: Any
    history: History
    #: Each seat's pools.
    seats: Sequence[tuple[int, ...]]
    #: Those of their cards that actions have named, and that a rule may still be using.
    named: int
    trace: Trace | None


#: What a state hands on to its children.
Kept = Trace | Pools | None


def pools_in(kept: Kept) -> Pools | None:
    return kept.pools if isinstance(kept, Trace) else kept


def catch_up(
    plain: Machine, history: History, kept: Kept, names: tuple[str, ...] | None = None
) -> Trace:
    """The trace of `history`, going on from an ancestor's trace if there is one."""
    pending, trace = [], kept.trace if isinstance(kept, Pools) else kept
    while history[0] is not None and (trace is None or history is not trace.history):
        pending.append(history)
        history = history[0]
    if trace is None or history is not trace.history:
        machine = plain.rules.machine(plain.mode._replace(traced=True, coverage=False))
        seed, scenario = history[1]
        slots = machine.begin(generator_for(seed), scenario, names)
        trace = Trace(machine, history, Step(None, slots))
    for history in reversed(pending):
        trace = _advance(trace, history)
    pools = pools_in(kept)
    return trace if pools is trace.pools else Trace(trace.machine, trace.history, trace.step, pools)


def resigned(machine: Machine, earlier: Step, resignation: Resignation) -> Step:
    step = Step(earlier, fresh_copy(earlier.slots))
    step.resignation = resignation
    resignation.take(machine, step.slots)
    return step


def _advance(trace: Trace, history: History) -> Trace:
    machine, before = trace.machine, trace.step.slots
    if isinstance(history[1], Redeal):
        step = Step(trace.step, history[1].apply(machine, before))
        step.redeal = history[1]
        return Trace(machine, history, step)
    if isinstance(history[1], Resignation):
        return Trace(machine, history, resigned(machine, trace.step, history[1]))
    actions = trace.step.legal(machine)
    action = actions[actions.index(history[1])]
    step = Step(trace.step, fresh_copy(before))
    try:
        run(step.slots, action)
    except Exception as error:
        raise machine.failure(error, action=action) from None
    step.seat, step.action = before[ASK][1], action
    return Trace(machine, history, step)
