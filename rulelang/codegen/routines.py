"""IR routines to Python functions, split wherever they can pause.

A routine that can pause takes `k`, the frame to return to, and returns it when done. Anything
else that it returns (None for a pause, another frame for `end turn`) its caller passes on. For
each place where it can pause, a second function takes the frame and runs the rest.
"""

from __future__ import annotations

from rulelang.codegen.effects import Effects
from rulelang.codegen.expressions import Expressions
from rulelang.ir import calls
from rulelang.ir import nodes as ir
from rulelang.ir.build import is_true
from rulelang.ir.costs import MIN_LOOP_WORK
from rulelang.ir.nodes import Stmt
from rulelang.ir.pauses import Pause, Rest
from rulelang.ir.plan import Outcome
from rulelang.runtime import layout as at

#: After this many statements a resuming function hands over, so that none copies too much.
_LONGEST_COPY = 40
#: Nor does each name all of a frame that has more locals than this.
_MOST_UNPACKED = 16


class Routines:
    def __init__(self, write: Expressions) -> None:
        self.skeleton = write.skeleton
        self.plan = write.skeleton.plan
        self.program = self.plan.program
        self.write = write
        self.out = write.out
        self.effects = Effects(write)
        self.mode = write.machine.mode
        self.ending = calls.reaching(self.program, (ir.Finish,))
        #: The routines in `Plan.counting` take `depth`.
        self._depth = "0"
        self._met: set[str | Pause] = set()
        self._unwritten: list[Pause] = []
        self._unwritten_routines: list[str] = []
        self._written = 0
        self._has_k = True

    def name(self, routine: str) -> str:
        if routine not in self._met:
            self._met.add(routine)
            self._unwritten_routines.append(routine)
        return self.skeleton.function("routine", routine).__name__

    def takes_frame(self, routine: str) -> bool:
        return routine in self.plan.pausing or routine in self.ending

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
            parameters += ["depth"] if name in self.plan.counting else []
            with out.function(self.name(name), *parameters):
                cost = self.write.costs.of_routine(name)
                if name in self.plan.recursive:
                    self.write.count_call(self.name(name), parameters, cost)
                else:
                    self.write.charge_if_heavy(cost)
                self._depth = "depth" if name in self.plan.counting else "0"
                self.body(routine.body, has_k=has_k)
                self._depth = "0"
        while self._unwritten:
            pause = self._unwritten.pop()
            live, rest = pause.live, pause.rest
            with out.function(self.skeleton.resume(pause).__name__, "frame"):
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

    def _frame(self, pause: Pause | None) -> str:
        if pause is None:
            return "k"
        if pause not in self._met:
            self._met.add(pause)
            self._unwritten.append(pause)
        name = self.skeleton.resume(pause).__name__
        return f"({', '.join([name, 'k', *self.out.locals(pause.live)])})"

    def _run(self, start: Rest, is_copy: bool) -> None:
        """Write all that is left of a routine, as the body of a function."""
        self._written = 0
        rest: Rest | None = start
        while rest is not None:
            for index in range(rest.at, len(rest.block)):
                stmt = rest.block[index]
                size = _copied_size([stmt]) if is_copy else 0
                if is_copy and self._written and self._written + size > _LONGEST_COPY:
                    self.out.line(
                        f"return {self._frame(self.plan.pauses.at(rest.going_from(index)))}"
                    )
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
                frame = self._frame(self.plan.after[id(rest.block), rest.at])
                self._pause(self.program.decisions[stmt.decision], seat, frame, arguments)
            case ir.Chance() if self.mode.explicit:
                self._chance(self.plan.outcomes[id(rest.block), rest.at])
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

    def _pause(
        self, asked: ir.Decision | Outcome, seat: str, frame: str, arguments: list[str]
    ) -> None:
        lister = self.skeleton.lister(asked).__name__
        self.out.line(f"s[{at.ASK}] = ({', '.join([lister, seat, frame, *arguments])})")
        self._end_step()

    def _end_step(self) -> None:
        self.out.line("return settle(s)" if self.mode.traced else "return None")

    def _chance(self, outcome: Outcome) -> None:
        items = self.write.named(outcome.chance.source)
        self.out.line(f"if not {items}: nothing_there()")
        self._pause(outcome, "None", self._frame(outcome.pause), [items])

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
            if isinstance(stmt, ir.Run) and stmt.routine in self.plan.pausing and depth < 3:
                return self._always_asks(self.program.routines[stmt.routine].body, depth + 1)
            if calls.holds([stmt], (ir.Return, ir.EndTurn)):
                return False
        return False

    def _call(self, stmt: ir.Run, rest: Rest) -> bool:
        out = self.out
        name = self.name(stmt.routine)
        arguments = "".join(f", {self.write.value(arg)}" for arg in stmt.arguments)
        arguments += f", {self._depth}" if stmt.routine in self.plan.counting else ""
        if stmt.routine in self.plan.pausing:
            frame = "()" if stmt.is_final else self._frame(self.plan.after[id(rest.block), rest.at])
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


def _copied_size(block: list[Stmt]) -> int:
    """How many statements are written for a block: none after one that asks."""
    size = 0
    for stmt in block:
        size += 1 + sum(map(_copied_size, ir.blocks_of(stmt)))
        if isinstance(stmt, ir.Ask):
            break
    return size
