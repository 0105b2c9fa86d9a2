"""Python source under construction.

Nothing from a rules file is ever written into the source except numbers. Every name is made up
here, and every text and table reaches the code as an object in its namespace.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rulelang.errors import Span
from rulelang.semantics.ir import Local

#: Longer numbers are set aside as constants; CPython limits the digits of a literal.
_LITERAL = 2**256


class Writer:
    def __init__(self, span: Span) -> None:
        self.lines: list[str] = []
        self.spans: list[Span] = []
        #: The rule that the next line comes from.
        self.span = span
        self.depth = 0
        self.namespace: dict[str, Any] = {}
        self._locals: dict[Local, str] = {}
        self._constants: dict[int, str] = {}
        self._count = 0

    def line(self, text: str) -> None:
        self.lines.append(" " * self.depth + text)
        self.spans.append(self.span)

    @contextmanager
    def block(self, heading: str) -> Iterator[None]:
        self.line(heading)
        length = len(self.lines)
        self.depth += 1
        yield
        if len(self.lines) == length:
            self.line("pass")
        self.depth -= 1

    def cut(self, start: int) -> list[tuple[str, Span]]:
        """Take back the lines written since `start`."""
        taken = list(zip(self.lines[start:], self.spans[start:], strict=True))
        del self.lines[start:], self.spans[start:]
        return taken

    def paste(self, taken: list[tuple[str, Span]], deeper: int = 1) -> None:
        self.lines += [" " * deeper + line for line, _ in taken]
        self.spans += [span for _, span in taken]

    def fresh(self, prefix: str = "t") -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def local(self, local: Local) -> str:
        if local not in self._locals:
            self._locals[local] = self.fresh("v")
        return self._locals[local]

    def constant(self, value: Any) -> str:
        if value is None or type(value) is bool or value == ():
            return repr(value)
        if type(value) is int and abs(value) < _LITERAL:
            return repr(value) if value >= 0 else f"({value})"
        if id(value) not in self._constants:
            name = self._constants[id(value)] = self.fresh("K")
            self.namespace[name] = value
        return self._constants[id(value)]

    def named(self, text: str) -> str:
        """A name or number with the value of `text`, which is worked out once, here."""
        if text.isidentifier() or text.isdigit():
            return text
        name = self.fresh()
        self.line(f"{name} = {text}")
        return name
