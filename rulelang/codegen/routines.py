"""IR routines to Python functions, split wherever they can pause.

A routine that can pause takes `k`, the frame to return to, and returns it when done. Anything
else that it returns (None for a pause, another frame for `end turn`) its caller passes on. For
each place where it can pause, a second function takes the frame and runs the rest.
"""

from __future__ import annotations

from typing import NamedTuple

from rulelang.codegen.analysis import FREE_WORK, ends_turns, live_before_one, reaching, recursive
from rulelang.codegen.effects import Effects
from rulelang.codegen.expressions import Expressions
from rulelang.runtime import layout as at
from rulelang.runtime.machine import Label
from rulelang.runtime.types import BOOL, INT
from rulelang.semantics.fold import const, make, read
from rulelang.semantics.ir import Expr, Local, Program, Stmt, statements_in

#: After this many statements a resuming function hands over, so that none copies too much.
_LONGEST_COPY = 40
_MIN_LOOP_WORK = 200


class Rest(NamedTuple):
    """What is left to run: a block from an index on, then whatever follows the block."""

    block: list[Stmt]
    at: int
    outer: Rest | None
    is_in_action: bool


class Routines:
    def __init__(self, program: Program, write: Expressions) -> None:
        self.program = program
        self.write = write
        self.out = write.out
        self.effects = Effects(write)
        self.mode = write.machine.mode
        self.pausing_ops = {"ask", "end_turn", *["chance"] * self.mode.explicit}
        self.pausing = reaching(program, self.pausing_ops)
        self.ending = reaching(program, ["finish"])
        self.has_end_turn = ends_turns(program)
        self.recursive = recursive(program)
        self.names: dict[str, str] = {}
        self.listers: dict[str, str] = {}
        #: Each chance step of an explicit build, by the name of its lister.
        self.chances: dict[str, Stmt] = {}
        self.labels: dict[str, Label] = {}
        self._resumes: dict[tuple[int, int], tuple[str, list[Local]]] = {}
        self._unwritten: list[tuple[str, list[Local], Rest]] = []
        self._unwritten_routines: list[str] = []
        self._live: dict[int, list[frozenset[Local]]] = {}
        # Blocks are known by identity, so none may be collected.
        self._kept: list[list[Stmt]] = []
        self._takings: dict[str, list[Stmt]] = {}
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
            parameters = ["s", *["k"] * has_k, *map(out.local, routine.parameters)]
            with out.block(f"def {self.names[name]}({', '.join(parameters)}):"):
                cost = self.write.costs.of_routine(name)
                if name in self.recursive:
                    self.write.charge(max(_MIN_LOOP_WORK, min(cost, FREE_WORK)))
                else:
                    self.write.charge_if_heavy(cost)
                self.body(routine.body, has_k=has_k)
        while self._unwritten:
            name, live, rest = self._unwritten.pop()
            with out.block(f"def {name}(s, frame):"):
                out.line(f"{', '.join(['_', 'k', *map(out.local, live)])} = frame")
                self._has_k = True
                self._run(rest, is_copy=True)
        return were_any

    def body(self, block: list[Stmt], has_k: bool = True, is_in_action: bool = False) -> None:
        self._has_k = has_k
        block = self._without_pausing_for_loops(block)
        self._kept.append(block)
        self._run(Rest(block, 0, None, is_in_action), is_copy=False)

    def _pauses(self, stmt: Stmt) -> bool:
        return any(
            inner.op in self.pausing_ops
            or (inner.op in ("call", "turn") and inner.value in self.pausing)
            for inner in statements_in([stmt])
        )

    def _without_pausing_for_loops(self, block: list[Stmt]) -> list[Stmt]:
        """A `for` that can pause becomes a `while` over the items that are left."""
        result = []
        for stmt in block:
            if not stmt.blocks or not self._pauses(stmt):
                result.append(stmt)
                continue
            stmt = stmt._replace(blocks=tuple(map(self._without_pausing_for_loops, stmt.blocks)))
            if stmt.op != "for":
                result.append(stmt)
                continue
            assert stmt.local is not None
            source, span = stmt.args[0], stmt.span
            index = Local("", INT)
            if source.op != "const":
                result.append(
                    Stmt("assign", span, (source,), local=(items := Local("", source.type)))
                )
                source = read(items)
            advance = [
                Stmt(
                    "assign",
                    span,
                    (Expr("lookup", stmt.local.type, (source, read(index))),),
                    local=stmt.local,
                ),
                Stmt("assign", span, (make("add", INT, read(index), const(1)),), local=index),
            ]
            more = make("lt", BOOL, read(index), make("len", INT, source))
            result.append(Stmt("assign", span, (const(0),), local=index))
            result.append(Stmt("while", span, (more,), (advance + stmt.blocks[0],)))
        return result

    def _live_at(self, rest: Rest | None) -> frozenset[Local]:
        if rest is None:
            return frozenset()
        if id(rest.block) not in self._live:
            lives = [self._live_at(rest.outer)]
            for stmt in reversed(rest.block):
                lives.append(live_before_one(stmt, lives[-1]))
            self._live[id(rest.block)] = lives[::-1]
        return self._live[id(rest.block)][rest.at]

    def _frame(self, rest: Rest, is_after_turn: bool = False) -> str:
        """Python for the frame that resumes at `rest`."""
        end: Rest | None = rest
        while end is not None and end.at == len(end.block):
            end = end.outer
        is_last = end is None or end.block[end.at].op == "return"
        if is_last and not rest.is_in_action and not is_after_turn:
            return "k"
        key = id(rest.block), rest.at
        if key not in self._resumes:
            # Sorted, so that one program always gives one source.
            live = sorted(self._live_at(rest), key=lambda local: int(self.out.local(local)[1:]))
            name = self.out.fresh("resume")
            self._resumes[key] = name, live
            types = tuple(local.type for local in live)
            self.labels[name] = Label(types, rest.is_in_action, is_after_turn)
            self._unwritten.append((name, live, rest))
        name, live = self._resumes[key]
        return f"({', '.join([name, 'k', *map(self.out.local, live)])})"

    def _run(self, start: Rest, is_copy: bool) -> None:
        """Write all that is left of a routine, as the body of a function."""
        self._written = 0
        rest: Rest | None = start
        while rest is not None:
            for index in range(rest.at, len(rest.block)):
                stmt = rest.block[index]
                size = _copied_size([stmt]) if is_copy else 0
                if is_copy and self._written and self._written + size > _LONGEST_COPY:
                    self.out.line(f"return {self._frame(rest._replace(at=index))}")
                    return
                if self._statement(stmt, rest._replace(at=index + 1)):
                    return
            rest = rest.outer
        if self._has_k:
            self.out.line("return k")

    def _block(self, block: list[Stmt], outer: Rest) -> bool:
        """Write a nested block. Return whether it always leaves the function."""
        rests = (Rest(block, index + 1, outer, outer.is_in_action) for index in range(len(block)))
        return any(self._statement(stmt, rest) for stmt, rest in zip(block, rests, strict=True))

    def _statement(self, stmt: Stmt, rest: Rest) -> bool:
        out, write, op = self.out, self.write, stmt.op
        out.span = stmt.span
        self._written += 1
        if op == "if":
            with out.block(f"if {write.test(stmt.args[0])}:"):
                leaves = self._block(stmt.blocks[0], rest)
            if not stmt.blocks[1]:
                return False
            with out.block("else:"):
                return self._block(stmt.blocks[1], rest) and leaves
        if op == "while":
            return self._while(stmt, rest)
        if op == "for" and stmt.local is not None:
            items = write.items(stmt.args[0], write.costs.of_block(stmt.blocks[0]))
            with self.effects.dealing(stmt), out.block(f"for {out.local(stmt.local)} in {items}:"):
                self._block(stmt.blocks[0], rest)
            return False
        if op in ("call", "turn"):
            return self._call(stmt, rest)
        if op == "return":
            out.line("return k" if self._has_k else "return")
        elif op == "end_turn":
            out.line(f"s[{at.RESULT}] = None")
            out.line("return end_of_turn(k)")
        elif op == "finish":
            out.line("return None")
        elif op == "ask":
            seat, *arguments_ = map(write.value, stmt.args)
            self._pause(self.lister(stmt.value), seat, self._frame(rest), arguments_)
        elif op == "chance" and self.mode.explicit:
            self._chance(stmt, rest)
        else:
            self.effects.emit(stmt)
            return False
        return True

    def _pause(self, lister: str, seat: str, frame: str, arguments: list[str]) -> None:
        self.out.line(f"s[{at.ASK}] = ({', '.join([lister, seat, frame, *arguments])})")
        self.out.line("return None")

    def _chance(self, stmt: Stmt, rest: Rest) -> None:
        """Pause for an outcome, which comes back as an action's result does."""
        assert stmt.local is not None
        key = f"chance {id(rest.block)} {rest.at}"
        if key not in self.listers:
            self.chances[self.lister(key)] = stmt
            result = Expr("load", stmt.local.type, (const(at.RESULT),))
            taking = [
                Stmt("assign", stmt.span, (result,), local=stmt.local),
                Stmt("store", stmt.span, (const(at.RESULT), const(None))),
            ]
            self._takings[key] = taking
        items = self.write.named(stmt.args[0])
        self.out.line(f"if not {items}: nothing_there()")
        frame = self._frame(Rest(self._takings[key], 0, rest, rest.is_in_action))
        self._pause(self.lister(key), "None", frame, [items])

    def _while(self, stmt: Stmt, rest: Rest) -> bool:
        out, write = self.out, self.write
        test, block = stmt.args[0], stmt.blocks[0]
        start = len(out.lines)
        condition = write.test(test)
        needed = out.cut(start)
        with out.block("while True:" if needed else f"while {condition}:"):
            if needed:
                out.paste(needed)
                out.line(f"if not {condition}: break")
            if not self._always_asks(block):
                work = write.costs.of_expr(test) + write.costs.of_block(block)
                write.charge(max(_MIN_LOOP_WORK, min(work, FREE_WORK)))
            self._block(block, rest._replace(at=rest.at - 1))
        return test.op == "const" and bool(test.value)

    def _always_asks(self, block: list[Stmt], depth: int = 0) -> bool:
        for stmt in block:
            if stmt.op == "ask":
                return True
            if stmt.op in ("call", "turn") and stmt.value in self.pausing and depth < 3:
                return self._always_asks(self.program.routines[stmt.value].body, depth + 1)
            if any(inner.op in ("return", "end_turn") for inner in statements_in([stmt])):
                return False
        return False

    def _call(self, stmt: Stmt, rest: Rest) -> bool:
        out = self.out
        name = self.name(stmt.value)
        arguments = "".join(f", {self.write.value(arg)}" for arg in stmt.args)
        if stmt.value in self.pausing:
            frame = self._frame(rest, stmt.op == "turn" and self.has_end_turn)
            if frame == "k":
                out.line(f"return {name}(s, k{arguments})")
                return True
            out.line(f"frame = {frame}")
            out.line(f"if (after := {name}(s, frame{arguments})) is not frame: return after")
        elif stmt.value in self.ending:
            out.line(f"if {name}(s, k{arguments}) is None: return None")
        else:
            out.line(f"{name}(s{arguments})")
        return False


def _copied_size(block: list[Stmt]) -> int:
    """How many statements are written for a block: none after one that asks."""
    size = 0
    for stmt in block:
        size += 1 + sum(map(_copied_size, stmt.blocks))
        if stmt.op == "ask":
            break
    return size
