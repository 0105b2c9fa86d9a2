"""The places where a rule can pause, and what it must keep at each."""

from __future__ import annotations

import attrs

from rulelang.ir.liveness import live_before
from rulelang.ir.nodes import Local, Return, Stmt


@attrs.define(eq=False, repr=False)
class Rest:
    """What is left to run: a block from an index on, then whatever follows the block."""

    block: list[Stmt]
    at: int
    outer: Rest | None
    is_in_action: bool

    def going_from(self, index: int) -> Rest:
        return Rest(self.block, index, self.outer, self.is_in_action)


@attrs.define(eq=False, repr=False)
class Pause:
    """A frame's worth: where it goes on, and the locals that it holds, in their order."""

    rest: Rest
    live: list[Local]
    is_after_turn: bool


class Pauses:
    """A block that can pause stands in one place only, so it is known by its identity."""

    def __init__(self) -> None:
        self.all: dict[tuple[int, int], Pause] = {}
        #: Orders the locals, so that one program always gives the same frames.
        self.numbers: dict[Local, int] = {}
        #: For each block, its locals, and for each place in it a bit for each that is live.
        self._live: dict[int, tuple[list[Local], list[int]]] = {}

    def at(self, rest: Rest, is_after_turn: bool = False) -> Pause | None:
        """None if nothing is left to do, so that the caller's frame will serve."""
        end: Rest | None = rest
        while end is not None and end.at == len(end.block):
            end = end.outer
        is_last = end is None or isinstance(end.block[end.at], Return)
        if is_last and not rest.is_in_action and not is_after_turn:
            return None
        key = id(rest.block), rest.at
        if key not in self.all:
            live = sorted(self._live_at(rest), key=self.numbers.__getitem__)
            self.all[key] = Pause(rest, live, is_after_turn)
        return self.all[key]

    def meet(self, *locals_: Local) -> None:
        for local in locals_:
            self.numbers.setdefault(local, len(self.numbers))

    def _live_at(self, rest: Rest | None) -> frozenset[Local]:
        if rest is None:
            return frozenset()
        if id(rest.block) not in self._live:
            live = self._live_at(rest.outer)
            places: dict[Local, int] = {}
            masks = []
            for stmt in (None, *reversed(rest.block)):
                live = live_before(stmt, live) if stmt else live
                masks.append(sum([1 << places.setdefault(local, len(places)) for local in live]))
            self._live[id(rest.block)] = list(places), masks[::-1]
        locals_, masks = self._live[id(rest.block)]
        return frozenset(
            local for place, local in enumerate(locals_) if masks[rest.at] >> place & 1
        )
