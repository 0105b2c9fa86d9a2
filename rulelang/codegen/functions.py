"""A machine's Python functions. Each is made at once, and gets its code when it is first called.

Native play calls none of them, so not even the source is written until one is called.
"""

from __future__ import annotations

import itertools
import linecache
import threading
import weakref
from collections.abc import Callable
from functools import partial
from types import CodeType, FunctionType
from typing import Any

from rulelang.codegen.writer import Writer
from rulelang.runtime.machine import Machine, with_room

_COMPILER_FRAMES = 1_000
_serial = itertools.count(1)
# One line, so that a traceback through it points at the line where the real function starts.
_STUB: CodeType = eval("lambda *given, finish, **named: finish()(*given, **named)").__code__


class Functions:
    #: Writes the source of them all.
    write: Callable[[], Writer]

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._filename = f"<rulelang {next(_serial)}>"
        self._names = itertools.count(1)
        self._lock = threading.Lock()
        self._lines: list[str] = []
        self._places: dict[str, range] = {}

    def new(self, kind: str) -> FunctionType:
        name, namespace = f"{kind}{next(self._names)}", self._machine.namespace
        function = namespace[name] = FunctionType(_STUB, namespace, name)
        function.__qualname__ = name
        function.__kwdefaults__ = {"finish": partial(self._compiled, function)}
        return function

    def source(self) -> str:
        with self._lock:
            if not self._places:
                self._take(with_room(_COMPILER_FRAMES, self.write))
        return "".join(self._lines)

    def _take(self, out: Writer) -> None:
        machine, filename = self._machine, self._filename
        self._lines = [f"{' ' * depth}{text}\n" for depth, text, _ in out.lines]
        machine.spans = [span for _, _, span in out.lines]
        machine.namespace.update(out.namespace)
        # So that debuggers and profilers can show the generated lines.
        linecache.cache[filename] = (len(self._lines), None, self._lines, filename)
        weakref.finalize(machine, linecache.cache.pop, filename, None)
        for name, place in out.functions.items():
            code = _STUB.replace(co_name=name, co_filename=filename, co_firstlineno=place.start + 1)
            machine.namespace[name].__code__ = code
        self._places = out.functions
        del self.write

    def _compiled(self, function: FunctionType) -> FunctionType:
        """Frames and tables already hold the function, so it stays and only its code changes."""
        if not self._places:
            self.source()
        place, made = self._places[function.__name__], dict[str, Any]()
        source = "\n" * place.start + "".join(self._lines[place.start : place.stop])
        code = with_room(_COMPILER_FRAMES, compile, source, self._filename, "exec")
        exec(code, self._machine.namespace, made)
        (real,) = made.values()
        function.__defaults__, function.__code__ = real.__defaults__, real.__code__
        return function
