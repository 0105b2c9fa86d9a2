"""Turn written source into functions, each of which is compiled when it is first called.

Compiling takes as long as writing does, and starting a game runs only a few of its functions.
"""

from __future__ import annotations

import itertools
import linecache
import weakref
from types import FunctionType
from typing import Any

from rulelang.codegen.writer import Writer
from rulelang.runtime.machine import Machine, with_room

_COMPILER_FRAMES = 1_000
_serial = itertools.count(1)
# One line, so that a traceback through it points at the line where the real function starts.
_STUB = eval("lambda *given, finish, **named: finish()(*given, **named)").__code__


def define_functions(machine: Machine, out: Writer) -> None:
    """Give the machine its source, and put each function in its namespace."""
    lines = [f"{' ' * depth}{text}\n" for depth, text, _ in out.lines]
    machine.source, machine.spans = "".join(lines), [span for _, _, span in out.lines]
    filename, namespace = f"<rulelang {next(_serial)}>", machine.namespace
    # So that debuggers and profilers can show the generated lines.
    linecache.cache[filename] = (len(machine.source), None, lines, filename)
    weakref.finalize(machine, linecache.cache.pop, filename, None)

    def stub_for(name: str, place: range) -> FunctionType:
        def finish() -> FunctionType:
            # Frames and tables already hold the function, so it stays and only its code changes.
            source = "\n" * place.start + "".join(lines[place.start : place.stop])
            made: dict[str, Any] = {}
            exec(with_room(_COMPILER_FRAMES, compile, source, filename, "exec"), namespace, made)
            stub.__defaults__, stub.__code__ = made[name].__defaults__, made[name].__code__
            return stub

        code = _STUB.replace(co_name=name, co_filename=filename, co_firstlineno=place.start + 1)
        stub = FunctionType(code, namespace)
        stub.__qualname__, stub.__kwdefaults__ = name, {"finish": finish}
        return stub

    namespace.update({name: stub_for(name, place) for name, place in out.functions.items()})
