"""The native back end: the IR as bytecode, and the interpreter in C that runs it."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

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
    is_built = chosen != "python" and all(map(_is_built, BUILDS))
    if chosen == "native" and not is_built:
        raise UsageError(
            "RULELANG_BACKEND is 'native', but this copy's interpreter is missing or out of date; "
            "install it again where there is a C compiler"
        )
    return is_built


@cache
def _is_built(name: str) -> bool:
    spec = find_spec(f"{__name__}.{name}")
    return bool(spec and spec.origin and os.path.getmtime(spec.origin) >= _last_edit())


@cache
def _last_edit() -> float:
    """When the C was last changed. Only a checkout has it, where a pull can outdate a build."""
    sources = Path(__file__).with_name("c").glob("*.[ch]")
    return max(map(os.path.getmtime, sources), default=0)


def loader(skeleton: Skeleton) -> Callable[[], Interpreter | None]:
    """What makes a machine's interpreter, when a game is first started on it."""
    if skeleton.machine.mode.traced or not is_chosen():
        return lambda: None
    from rulelang.native.loading import interpreter_for

    return partial(interpreter_for, skeleton, BUILDS)
