"""IR routines to Python functions, split wherever they can pause.

A routine that can pause takes `k`, the frame to return to, and returns it when done. Anything
else that it returns (None for a pause, another frame for `end turn`) its caller passes on. For
each place where it can pause, a second function takes the frame and runs the rest.
"""

from __future__ import annotations

import attrs

from rulelang.codegen.effects import Effects
from rulelang.codegen.expressions import Expressions
from rulelang.ir import calls
from rulelang.ir import nodes as ir
from rulelang.ir.build import NOTHING, address, is_true, load
from rulelang.ir.costs import MIN_LOOP_WORK
from rulelang.ir.liveness import live_before
from rulelang.ir.nodes import Local, Program, Stmt
from rulelang.runtime import layout as at
from rulelang.runtime.machine import Label

#: After this many statements a resuming function hands over, so that none copies too much.
_LONGEST_COPY = 40
#: Nor does each name all of a frame that has more locals than this.
_MOST_UNPACKED = 16


@attrs.define(eq=False, repr=False)
class Rest:
    """What is left to run: a block from an index on, then whatever follows the block."""

    block: list[Stmt]
    at: int
    outer: Rest | None
    is_in_action: bool

    def going_from(self, index: int) -> Rest:
        return Rest(self.block, index, self.outer, self.is_in_action)


class Routines:
    def __init__(self, program: Program, write: Expressions) -> None:
        self.program = program
        self.write = write
        self.out = write.out
        self.effects = Effects(write)
        self.mode = write.machine.mode
        self.pausing = calls.reaching(program, calls.pausing_kinds(self.mode.explicit))
        self.ending = calls.reaching(program, (ir.Finish,))
        self.has_end_turn = calls.ends_turns(program)
        self.recursive = calls.recursive(program)
        #: The routines that can run between a call and another of the same routine take `depth`.
        self.counting = calls.between(program, self.recursive)
        self._depth = "0"
        self.names: dict[str, str] = {}
        self.listers: dict[str, str] = {}
        #: Each chance step of an explicit build, by the name of its lister.
        self.chances: dict[str, ir.Chance] = {}
        self.labels: dict[str, Label] = {}
        #: By a block's identity and a place in it: the function that resumes there, and its locals.
        self.resumes: dict[tuple[int, int], tuple[str, list[Local]]] = {}
        self._unwritten: list[tuple[str, list[Local], Rest]] = []
        self._unwritten_routines: list[str] = []
        # A block that can pause stands in one place only, so it is known by its identity.
        #: For each block, its locals, and for each place in it a bit for each that is live.
        self._live: dict[int, tuple[list[Local], list[int]]] = {}
        #: What takes the outcome of each chance step, by its key among the listers.
        self.takings: dict[str, list[Stmt]] = {}
        self._written = 0
        self._has_k = True

    def name(self, routine: str) -> str:
        if routine not in self.names:
            self.names[routine] = self.out.fresh("routine")
            self._unwritten_routines.append(routine)
        return self.names[routine]

    def lister(self, decision: str) -> str:
        return self.listers.setdefault(decision, self.out.fresh("decision"))

    def takes_frame(self, routine: str) -> bool:
        return routine in self.pausing or routine in self.ending

    def write_pending(self) -> bool:
        """Write the functions that those written so far call for. Return whether there were any."""
        out, were_any = self.out, bool(self._unwritten or self._unwritten_routines)
        while self._unwritten_routines:
            name = self._unwritten_routines.pop()
            routine = self.program.routines[name]
            has_k = self.takes_frame(name) or name in self.program.entries.values()
            out.span = routine.span
            parameters = list(map(out.local, routine.parameters))
            parameters = ["k", *parameters] if has_k else parameters
            parameters += ["depth"] if name in self.counting else []
            with out.function(self.names[name], *parameters):
                cost = self.write.costs.of_routine(name)
                if name in self.recursive:
                    self.write.count_call(self.names[name], parameters, cost)
                else:
                    self.write.charge_if_heavy(cost)
                self._depth = "depth" if name in self.counting else "0"
                self.body(routine.body, has_k=has_k)
                self._depth = "0"
        while self._unwritten:
            name, live, rest = self._unwritten.pop()
            with out.function(name, "frame"):
                if len(live) > _MOST_UNPACKED:
                    out.carried = {local: place for place, local in enumerate(live, 2)}
                    out.line("k = frame[1]; old = [*frame]")
                else:
                    out.line(f"{', '.join(['_', 'k', *map(out.local, live)])} = frame")
                self._has_k = True
                self._run(rest, is_copy=True)
                out.carried = {}
        return were_any

    def body(self, block: list[Stmt], has_k: bool = True, is_in_action: bool = False) -> None:
        self._has_k = has_k
        self._run(Rest(block, 0, None, is_in_action), is_copy=False)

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

    def _frame(self, rest: Rest, is_after_turn: bool = False) -> str:
        """Python for the frame that resumes at `rest`."""
        end: Rest | None = rest
        while end is not None and end.at == len(end.block):
            end = end.outer
        is_last = end is None or isinstance(end.block[end.at], ir.Return)
        if is_last and not rest.is_in_action and not is_after_turn:
            return "k"
        key = id(rest.block), rest.at
        if key not in self.resumes:
            # Sorted, so that one program always gives one source.
            live = sorted(self._live_at(rest), key=self.out.number)
            name = self.out.fresh("resume")
            self.resumes[key] = name, live
            types = tuple(local.type for local in live)
            self.labels[name] = Label(types, rest.is_in_action, is_after_turn)
            self._unwritten.append((name, live, rest))
        name, live = self.resumes[key]
        return f"({', '.join([name, 'k', *self.out.locals(live)])})"

    def _run(self, start: Rest, is_copy: bool) -> None:
        """Write all that is left of a routine, as the body of a function."""
        self._written = 0
        rest: Rest | None = start
        while rest is not None:
            for index in range(rest.at, len(rest.block)):
                stmt = rest.block[index]
                size = _copied_size([stmt]) if is_copy else 0
                if is_copy and self._written and self._written + size > _LONGEST_COPY:
                    self.out.line(f"return {self._frame(rest.going_from(index))}")
                    return
                if self._statement(stmt, rest.going_from(index + 1)):
                    return
            rest = rest.outer
        if self._has_k:
            self.out.line("return k")

    def _block(self, block: list[Stmt], outer: Rest) -> bool:
        """Write a nested block. Return whether it always leaves the function."""
        rests = (Rest(block, index + 1, outer, outer.is_in_action) for index in range(len(block)))
        return any(self._statement(stmt, rest) for stmt, rest in zip(block, rests, strict=True))

    def _statement(self, stmt: Stmt, rest: Rest) -> bool:
        """Write a statement. Return whether it always leaves the function."""
        out, write = self.out, self.write
        out.span = stmt.span
        self._written += 1
        match stmt:
            case ir.Branch():
                with out.block(f"if {write.test(stmt.test)}:"):
                    leaves = self._block(stmt.then, rest)
                if not stmt.otherwise:
                    return False
                with out.block("else:"):
                    return self._block(stmt.otherwise, rest) and leaves
            case ir.Run():
                return self._call(stmt, rest)
            case ir.While():
                return self._while(stmt, rest)
            case ir.For():
                items = write.items(stmt.items, write.costs.of_block(stmt.body))
                heading = f"for {out.local(stmt.local)} in {items}:"
                with self.effects.dealing(stmt), out.block(heading):
                    self._block(stmt.body, rest)
                return False
            case ir.Ask():
                seat, arguments = write.value(stmt.seat), list(map(write.value, stmt.arguments))
                self._pause(self.lister(stmt.decision), seat, self._frame(rest), arguments)
            case ir.Chance() if self.mode.explicit:
                self._chance(stmt, rest)
            case ir.Return():
                out.line("return k" if self._has_k else "return")
            case ir.EndTurn():
                out.line(f"s[{at.RESULT}] = None")
                out.line("return end_of_turn(k)")
            case ir.Finish():
                self._end_step()
            case _:
                self.effects.emit(stmt)
                return False
        return True

    def _pause(self, lister: str, seat: str, frame: str, arguments: list[str]) -> None:
        self.out.line(f"s[{at.ASK}] = ({', '.join([lister, seat, frame, *arguments])})")
        self._end_step()

    def _end_step(self) -> None:
        self.out.line("return settle(s)" if self.mode.traced else "return None")

    def _chance(self, stmt: ir.Chance, rest: Rest) -> None:
        """Pause for an outcome, which comes back as an action's result does."""
        key = chance_key(rest.block, rest.at)
        if key not in self.listers:
            self.chances[self.lister(key)] = stmt
            self.takings[key] = [
                ir.Assign(stmt.span, stmt.local, load(at.RESULT, stmt.local.type)),
                ir.Store(stmt.span, address(at.RESULT), NOTHING),
            ]
        items = self.write.named(stmt.source)
        self.out.line(f"if not {items}: nothing_there()")
        frame = self._frame(Rest(self.takings[key], 0, rest, rest.is_in_action))
        self._pause(self.lister(key), "None", frame, [items])

    def _while(self, stmt: ir.While, rest: Rest) -> bool:
        out, write = self.out, self.write
        test, block = stmt.test, stmt.body
        start = len(out.lines)
        condition = write.test(test)
        needed = out.cut(start)
        with out.block("while True:" if needed else f"while {condition}:"):
            if needed:
                out.paste(needed)
                out.line(f"if not {condition}: break")
            if not self._always_asks(block):
                work = write.costs.of_expr(test) + write.costs.of_block(block)
                out.charge(work, least=MIN_LOOP_WORK)
            self._block(block, rest.going_from(rest.at - 1))
        return is_true(test)

    def _always_asks(self, block: list[Stmt], depth: int = 0) -> bool:
        for stmt in block:
            if isinstance(stmt, ir.Ask):
                return True
            if isinstance(stmt, ir.Run) and stmt.routine in self.pausing and depth < 3:
                return self._always_asks(self.program.routines[stmt.routine].body, depth + 1)
            if calls.holds([stmt], (ir.Return, ir.EndTurn)):
                return False
        return False

    def _call(self, stmt: ir.Run, rest: Rest) -> bool:
        out = self.out
        name = self.name(stmt.routine)
        arguments = "".join(f", {self.write.value(arg)}" for arg in stmt.arguments)
        arguments += f", {self._depth}" if stmt.routine in self.counting else ""
        if stmt.routine in self.pausing:
            is_after_turn = stmt.is_turn and self.has_end_turn
            frame = "()" if stmt.is_final else self._frame(rest, is_after_turn)
            if frame in ("k", "()"):
                out.line(f"return {name}(s, {frame}{arguments})")
                return True
            out.line(f"frame = {frame}")
            out.line(f"if (after := {name}(s, frame{arguments})) is not frame: return after")
        elif stmt.routine in self.ending:
            out.line(f"if {name}(s, k{arguments}) is None: return None")
        else:
            out.line(f"{name}(s{arguments})")
        return False


def chance_key(block: list[Stmt], after: int) -> str:
    return f"chance {id(block)} {after}"


def _copied_size(block: list[Stmt]) -> int:
    """How many statements are written for a block: none after one that asks."""
    size = 0
    for stmt in block:
        size += 1 + sum(map(_copied_size, ir.blocks_of(stmt)))
        if isinstance(stmt, ir.Ask):
            break
    return size
