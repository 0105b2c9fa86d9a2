"""The IR statements that neither branch nor pause, to Python."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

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
        #: For a zone that is being dealt out: a list of its cards, and the same cards as a set.
        self._bags: dict[int | None, tuple[str, str]] = {}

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
                self._result(stmt)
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

    def _result(self, stmt: Stmt) -> None:
        out, ending = self.out, self.out.constant(stmt.value)
        winners, scores = map(self.write.named, stmt.args)
        # The lookup also checks that there is a score for each seat.
        out.line(f"s[{at.WINNERS}] = WINNERS_BY_SCORES[{scores}]")
        if winners != "None":
            out.line(f"s[{at.WINNERS}] = in_seat_order({winners})")
        out.line(f"s[{at.ASK}] = OVER; s[{at.ENDING}] = {ending}; s[{at.SCORES}] = {scores}")
        if self.is_traced:
            out.line(f"ended(s, {ending}, s[{at.WINNERS}])")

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

    @contextmanager
    def dealing(self, loop: Stmt) -> Iterator[None]:
        """Around a loop that draws much of the deck: list the cards once, and pick from that."""
        out, size = self.out, len(self.layout.names)
        dealt = [
            zone
            for zone, draws in _draws([loop]).items()
            if zone is not None and zone not in self._bags and _SMALL_DECK < size <= 5 * draws
        ]
        for zone in dealt:
            bag, cards = self._bags[zone] = out.fresh(), out.fresh()
            out.line(f"{cards} = s[{zone}]; {bag} = [*MEMBERS[{cards}]]")
        yield
        for zone in dealt:
            del self._bags[zone]

    def _chance(self, stmt: Stmt, target: str) -> None:
        out = self.out
        items = self.write.named(stmt.args[0])
        if not stmt.value and not (stmt.args[0].op == "const" and stmt.args[0].value):
            out.line(f"if not {items}: nothing_there()")
        out.line(f"s[{at.RANDOM}] = r = (s[{at.RANDOM}] * {MULTIPLIER} + {INCREMENT}) & {MASK}")
        is_set = stmt.args[0].type.kind == "cards"
        from_set = f"{target} = nth_card({items}, (r >> 32) * ({items}).bit_count() >> 32)"
        if listed := self._bags.get(_fixed_zone(stmt)):
            bag, cards = listed
            with out.block(f"if {items} == {cards}:"):
                out.line(f"{target} = {bag}.pop((r >> 32) * len({bag}) >> 32)")
                out.line(f"{cards} ^= BIT[{target}]")
            out.line(f"else: {from_set}")
        elif is_set and len(self.layout.names) > _SMALL_DECK:
            out.line(from_set)
        else:
            items = out.named(f"MEMBERS[{items}]") if is_set else items
            out.line(f"{target} = {items}[(r >> 32) * len({items}) >> 32]")
        if self.is_traced and stmt.local is not None:
            out.line(f"picked(s, {target}, {out.constant(stmt.local.type)})")


def _fixed_zone(chance: Stmt) -> int | None:
    source = chance.args[0]
    is_fixed = source.op == "load" and source.type.kind == "cards" and source.args[0].op == "const"
    return source.args[0].value if is_fixed else None


def _draws(block: list[Stmt]) -> Counter[int | None]:
    """A guess at how many cards a block draws from each zone."""
    draws = Counter(_fixed_zone(stmt) for stmt in block if stmt.op == "chance")
    for stmt in block:
        times = len(stmt.args[0].value) if stmt.op == "for" and stmt.args[0].op == "const" else 1
        for inner in stmt.blocks:
            draws.update({zone: count * times for zone, count in _draws(inner).items()})
    return draws
