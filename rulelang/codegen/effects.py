"""The IR statements that neither branch nor pause, to Python."""

from __future__ import annotations

from rulelang.codegen.expressions import Expressions
from rulelang.codegen.sharing import is_safe
from rulelang.runtime import layout as at
from rulelang.runtime.chance import INCREMENT, MASK, MULTIPLIER
from rulelang.semantics.ir import Expr, Stmt

#: Every subset of this many cards fits in `MEMBERS`, which then beats counting bits.
_SMALL_DECK = 10


class Effects:
    def __init__(self, write: Expressions) -> None:
        self.write = write
        self.out = write.out
        self.layout = write.machine.layout
        self.is_traced = write.machine.mode.traced

    def emit(self, stmt: Stmt) -> None:
        out, write, args = self.out, self.write, stmt.args
        target = out.local(stmt.local) if stmt.local else ""
        match stmt.op:
            case "assign":
                out.line(f"{target} = {write.value(args[0])}")
            case "store" if self.is_traced:
                out.line(f"store(s, {write.value(args[0])}, {write.value(args[1])})")
            case "store":
                out.line(f"s[{write.value(args[0])}] = {write.value(args[1])}")
            case "move":
                self._move(stmt)
            case "chance":
                self._chance(stmt, target)
            case "new_group":
                home, *fields = map(write.value, args)
                out.line(f"{target} = new_group(s, {home}, ({''.join(f'{f}, ' for f in fields)}))")
            case "result":
                winners, scores = map(write.value, args)
                out.line(f"finish(s, {out.constant(stmt.value)}, {winners}, {scores})")
            case "shuffle":
                out.line(f"shuffle(s, {write.value(args[0])})")
            case "sweep":
                out.line(f"if s[{at.EMPTIED}]: sweep(s)")
            case "mark":
                write.mark(stmt.value)
            case "check":
                with out.block(f"if not {write.test(args[0])}:"):
                    seen = "".join(f", {write.value(arg)}" for arg in args[1:])
                    out.line(f"raise broken(s, {out.constant(stmt.value)}{seen})")
            case "reveal" | "tell":
                self._report(stmt)
            case _:
                raise AssertionError(stmt.op)

    def _report(self, stmt: Stmt) -> None:
        """What is only told is still worked out in plain builds if that could fail."""
        out, write = self.out, self.write
        if not self.is_traced:
            for arg in stmt.args:
                if not is_safe(arg):
                    out.line(write.value(arg))
        elif stmt.op == "reveal":
            out.line(f"reveal(s, {', '.join(map(write.value, stmt.args))})")
        else:
            kind, types = out.constant(stmt.value), out.constant(tuple(a.type for a in stmt.args))
            out.line(f"tell(s, {kind}, {types}{''.join(f', {write.value(a)}' for a in stmt.args)})")

    def _move(self, stmt: Stmt) -> None:
        out, write, layout = self.out, self.write, self.layout
        what, zone, *origin = stmt.args
        end = f", {out.constant(stmt.value)}" if stmt.value else ""
        is_plain = zone.type.name == "plain" or (zone.type.name == "shuffled" and not end)
        is_plain = is_plain and zone.type.kind == "zone"
        if what.op == "members" and is_plain and not self.is_traced:
            out.line(f"move_set(s, {write.value(what.args[0])}, {write.value(zone)})")
            return
        if what.type.kind == "list" or self.is_traced or not is_plain:
            helper = "move_all" if what.type.kind == "list" else "move"
            out.line(f"{helper}(s, {write.value(what)}, {write.value(zone)}{end})")
            return
        card, to = write.named(what), write.named(zone)
        if origin and self._is_unlisted(origin[0]):
            out.line(f"bit = BIT[{card}]; s[{write.value(origin[0])}] ^= bit")
            out.line(f"s[{to}] |= bit; s[{at.WHERE}][{card}] = {to}")
            return
        out.line(f"where = s[{at.WHERE}]; origin = where[{card}]; bit = BIT[{card}]")
        out.line("s[origin] ^= bit")
        if layout.listed_count or layout.group_lists:
            out.line(f"if origin >= {layout.listed_from}: leave(s, origin, {card})")
        out.line(f"s[{to}] |= bit; where[{card}] = {to}")

    def _is_unlisted(self, zone: Expr) -> bool:
        if zone.op == "const":
            return bool(zone.value < self.layout.listed_from)
        return zone.type.kind == "zone" and zone.type.name == "plain"

    def _chance(self, stmt: Stmt, target: str) -> None:
        out = self.out
        items = self.write.named(stmt.args[0])
        if not stmt.value and not (stmt.args[0].op == "const" and stmt.args[0].value):
            out.line(f"if not {items}: nothing_there()")
        out.line(f"s[{at.RANDOM}] = r = (s[{at.RANDOM}] * {MULTIPLIER} + {INCREMENT}) & {MASK}")
        is_set = stmt.args[0].type.kind == "cards"
        if is_set and len(self.layout.names) > _SMALL_DECK:
            out.line(f"{target} = nth_card({items}, (r >> 32) * ({items}).bit_count() >> 32)")
        else:
            items = out.named(f"MEMBERS[{items}]") if is_set else items
            out.line(f"{target} = {items}[(r >> 32) * len({items}) >> 32]")
        if self.is_traced and stmt.local is not None:
            out.line(f"picked(s, {target}, {out.constant(stmt.local.type)})")
