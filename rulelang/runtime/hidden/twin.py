"""A game's past in the traced build with explicit chance, where each draw and roll is a step."""

from __future__ import annotations

from rulelang.runtime.actions import Action, with_values
from rulelang.runtime.history import unwind
from rulelang.runtime.journal import EventKind, Picked, Told
from rulelang.runtime.layout import ASK, EVERYONE, NAMES, Slots
from rulelang.runtime.machine import Machine, fresh_copy, run
from rulelang.runtime.trace import Step, Trace, resigned
from rulelang.runtime.watchers import Watcher, is_among


def twin_machine(machine: Machine) -> Machine:
    return machine.rules.machine(machine.mode._replace(explicit=True))


def twins_of(trace: Trace) -> list[Step]:
    """The steps that stand for the last of a trace: its own, and then one for each pick."""
    machine = twin_machine(trace.machine)
    twins, steps = trace.step.since("twins")
    for step in steps:
        if machine is trace.machine:
            twins = [step]
        else:
            twins = [_begun(machine, twins[-1] if twins else None, step, trace)]
            for entry in step.entries:
                if isinstance(entry, Picked):
                    like = twins[-1].legal(machine)[0]
                    action = with_values(like, entry.text, (entry.value,))
                    twins.append(taken(twins[-1], action, fresh_copy(twins[-1].slots)))
        for twin in twins:
            _note_rolls(twin)
        step.cache["twins"] = twins
    return twins  # type: ignore[no-any-return]


def taken(earlier: Step, action: Action, slots: Slots) -> Step:
    """The step of an action, run on a fresh copy of the earlier slots. Errors come out raw."""
    step = Step(earlier, slots)
    step.seat, step.action = slots[ASK][1], action
    run(slots, action)
    return step


def is_rolled_unseen(twin: Step, seat: Watcher) -> bool:
    return not is_among(seat, twin.cache.get("rolled for", EVERYONE))


def _begun(machine: Machine, earlier: Step | None, real: Step, trace: Trace) -> Step:
    if earlier is None:
        (_, scenario), _ = unwind(trace.history)
        return Step(None, machine.begin(None, scenario, real.slots[NAMES]))
    if real.resignation is not None:
        return resigned(machine, earlier, real.resignation)
    if real.redeal is not None:
        step = Step(earlier, real.redeal.apply(machine, earlier.slots))
        step.redeal = real.redeal
        return step
    legal = earlier.legal(machine)
    return taken(earlier, legal[legal.index(real.action)], fresh_copy(earlier.slots))


def _note_rolls(twin: Step) -> None:
    """Note who sees each secret roll. Those of one line are told after its last."""
    untold: tuple[Step, ...] = twin.earlier.cache["untold"] if twin.earlier else ()
    for entry in twin.entries:
        if isinstance(entry, Picked) and entry.is_secret:
            untold, twin.cache["rolled for"] = (*untold, twin), 0
        elif untold and isinstance(entry, Told) and entry.kind is EventKind.CHANCE:
            untold[0].cache["rolled for"], untold = entry.audience, untold[1:]
    twin.cache["untold"] = untold
