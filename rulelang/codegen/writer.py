"""Python source under construction.

Nothing from a rules file is ever written into the source except numbers. Every name is made up
here, and every text and table reaches the code as an object in its namespace.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Any

from rulelang.errors import Span
from rulelang.ir.nodes import Local
from rulelang.runtime.layout import FUEL

#: Longer numbers are set aside as constants; CPython limits the digits of a literal.
_LITERAL = 2**256
#: No expression of this length comes near CPython's limit of 200 brackets inside each other.
_LONGEST = 400
MOST_INDENTS = 99
_MOST_LOOPS = 20

#: A line's indent, its text, and the rule that it comes from.
Line = tuple[int, str, Span]


class Writer:
    def __init__(self, span: Span, lenience: int) -> None:
        #: How many times its limits on work, actions and depth the game may have.
        self.lenience = lenience
        self.lines: list[Line] = []
        #: The rule that the next line comes from.
        self.span = span
        self.namespace: dict[str, Any] = {}
        #: The lines of each function, by its name.
        self.functions: dict[str, range] = {}
        #: How many places so far draw on the fuel tank, or call something that may.
        self.charges = 0
        #: The locals that this function keeps in the list `old`, and their places in it.
        self.carried: dict[Local, int] = {}
        self._depth = 0
        self._locals: dict[Local, int] = {}
        self._constants: dict[int, str] = {}
        self._count = 0

    def line(self, text: str) -> None:
        self.lines.append((self._depth, text, self.span))

    def block(self, heading: str) -> Writer:
        """For `with`: the lines that are written inside go under the heading."""
        self.line(heading)
        return self

    def __enter__(self) -> None:
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        if self.lines[-1][0] < self._depth:
            self.line("pass")
        self._depth -= 1

    @contextmanager
    def function(self, name: str, *parameters: str) -> Iterator[None]:
        """A function of the slots, `s`, and of these parameters."""
        start = len(self.lines)
        with self.block(f"def {name}({', '.join(['s', *parameters])}):"):
            yield
        self.functions[name] = range(start, len(self.lines))

    def cut(self, start: int) -> list[Line]:
        """Take back the lines written since `start`."""
        taken = self.lines[start:]
        del self.lines[start:]
        return taken

    def paste(self, taken: list[Line], deeper: int = 1) -> None:
        self.lines += [(depth + deeper, text, span) for depth, text, span in taken]

    def too_deep(self) -> Span | None:
        """The first rule whose lines nest deeper than CPython allows, if there is one."""
        loops: list[int] = []
        for depth, text, span in self.lines:
            while loops and loops[-1] >= depth:
                loops.pop()
            if text.startswith(("for ", "while ")):
                loops.append(depth)
            if depth > MOST_INDENTS or len(loops) > _MOST_LOOPS:
                return span
        return None

    def charge(self, work: str | int, least: int = 0) -> None:
        self.charges += 1
        if isinstance(work, int):
            work = max(least, work // self.lenience)
        elif self.lenience > 1:
            work = f"{work} // {self.lenience}"
        self.line(f"s[{FUEL}] = fuel = s[{FUEL}] - {work}")
        self.line("if fuel < 0: out_of_fuel()")

    def fresh(self, prefix: str = "t") -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def local(self, local: Local) -> str:
        if local in self.carried:
            return f"old[{self.carried[local]}]"
        return f"v{self._locals.setdefault(local, len(self._locals))}"

    def locals(self, locals_: list[Local]) -> list[str]:
        """Python for these as the items of a tuple. Those that are carried go by slices."""
        if not self.carried:
            return list(map(self.local, locals_))
        items = []
        for _, run in groupby(
            enumerate(locals_), lambda p: p[1] in self.carried and (self.carried[p[1]] - p[0],)
        ):
            first, *others = (local for _, local in run)
            if place := self.carried.get(first):
                items.append(f"*old[{place}:{place + 1 + len(others)}]")
            else:
                items += map(self.local, (first, *others))
        return items

    def constant(self, value: Any) -> str:
        if type(value) is int and abs(value) < _LITERAL:
            return repr(value) if value >= 0 else f"({value})"
        if value is None or type(value) is bool or value == ():
            return repr(value)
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

    def caught(self, text: str) -> tuple[str, str]:
        """Python that works out `text` with no line of its own, and a name that then has it."""
        if text.isidentifier():
            return text, text
        name = self.fresh()
        return f"({name} := {text})", name

    def short(self, text: str) -> str:
        """`text`, or a name for it if it is too long to nest any further."""
        return self.named(text) if len(text) > _LONGEST else text
