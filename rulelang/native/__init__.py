"""The native back end: the IR as bytecode, and the interpreter in C that runs it."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

from rulelang.codegen.skeleton import Skeleton
from rulelang.errors import UsageError
from rulelang.runtime.machine import Interpreter

#: The builds of the interpreter, from the one with the smallest cells.
BUILDS = "_narrow", "_wide"


def is_chosen() -> bool:
    """Whether the interpreter was built, and `RULELANG_BACKEND` does not turn it down."""
    chosen = os.environ.get("RULELANG_BACKEND", "")
    if chosen not in ("", "native", "python"):
        raise UsageError(f"RULELANG_BACKEND is 'native' or 'python', not {chosen!r}")
    is_built = chosen != "python" and all(find_spec(f"{__name__}.{name}") for name in BUILDS)
    if chosen == "native" and not is_built:
        raise UsageError(
            "RULELANG_BACKEND is 'native', but this copy was installed without its interpreter; "
            "install it again where there is a C compiler"
        )
    return is_built


def loader(skeleton: Skeleton) -> Callable[[], Interpreter | None]:
    """What makes a machine's interpreter, when a game is first started on it."""
    if not is_chosen() or skeleton.machine.mode.traced:
        return lambda: None
    from rulelang.native.loading import interpreter_for

    return partial(interpreter_for, skeleton, BUILDS)
