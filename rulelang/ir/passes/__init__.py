"""Rewritings of a program that change how fast it runs, and not what it does."""

from collections.abc import Callable
from functools import partial

from rulelang.ir.nodes import Program
from rulelang.ir.passes.foresight import with_foresight
from rulelang.ir.passes.inlining import inlined
from rulelang.ir.passes.pausing_loops import without_pausing_for_loops
from rulelang.ir.passes.sharing import with_shared_readings
from rulelang.runtime.machine import Mode


def passes_for(mode: Mode) -> list[Callable[[Program], Program]]:
    """The passes of one build, in the order in which they run."""
    passes: list[Callable[[Program], Program]] = [
        inlined,
        partial(without_pausing_for_loops, explicit=mode.explicit),
        with_shared_readings,
    ]
    # Foresight skips guards, and coverage counts each that is tested.
    return passes if mode.coverage else [*passes, with_foresight]
