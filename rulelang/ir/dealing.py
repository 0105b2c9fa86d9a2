"""Find whether a game only deals and plays its hidden cards, so that their moves tell all.

Its bots then need no traced build. All that they forget is that a player had some card.
"""

from __future__ import annotations

from collections import Counter

from rulelang.ir import calls
from rulelang.ir import nodes as ir
from rulelang.ir.looking import Looks
from rulelang.ir.nodes import Const, Program, Read, Stmt
from rulelang.ir.secrecy import Secrecy
from rulelang.runtime.layout import RESULT
from rulelang.runtime.looks import Dealing, Look, Prying
from rulelang.runtime.types import Order, holds_cards

_TELLING = Prying.AT_OTHERS | Prying.NAMES_OTHERS | Prying.AGAINST_OWN


def dealing_of(program: Program) -> Dealing:
    layout, secrecy = program.layout, Secrecy(program)
    has_secrets = layout.sealed or layout.has_secret_chance or layout.tops or layout.has_looks
    if has_secrets or not all(_is_followed(program, zone) for zone in secrecy.hidden):
        return Dealing.INTRICATE
    if any(each.prying & _TELLING for each in secrecy.legality().values()):
        return Dealing.INTRICATE
    if secrecy.hidden and not all(
        _is_plain(body, secrecy) for body in calls.bodies(secrecy.marked())
    ):
        return Dealing.INTRICATE
    variables = (*layout.variables, *layout.all_group_variables)
    keeps = any(v.is_secret or v.is_per_card or holds_cards(v.type) for v in variables)
    return Dealing.KEEPING if keeps or _asks_between_turns(program) else Dealing.PLAIN


def _is_followed(program: Program, zone: int) -> bool:
    """Whether a hidden zone has no order, or only that of cards put on it or under it in sight."""
    order = program.layout.holding(zone).type.name
    return order == Order.PLAIN or (
        order == Order.SHUFFLED and program.layout.shows_positions(zone)
    )


def _is_plain(body: list[Stmt], secrecy: Secrecy) -> bool:
    """Whether the only hidden cards that a rule gets hold of are those that players name."""
    parts = (part for each in ir.expressions_in(body) for part in ir.walk(each))
    reads = Counter(part.local for part in parts if isinstance(part, Read))
    for stmt in ir.statements_in(body):
        looks = Looks(secrecy.layout, secrecy.hidden)
        match stmt:
            case ir.Reveal() | ir.Tell(event=Look.SEARCH | Look.BY_CHANCE):
                return False
            case ir.Tell(event=Look.IN_ZONES, parts=(_, _, Const(value=given), *rest)):
                is_one = rest[given + 1]
                if not (isinstance(is_one, Const) and is_one.value):
                    return False
            case ir.Move(origin=origin) if origin and looks.among(stmt.to):
                if any(reads[local] > 1 for local in stmt.cards.free):
                    return False
            case ir.Store() if holds_cards(stmt.value.type):
                looks.add(stmt.value, {})
                if looks.zones:
                    return False
    return True


def _asks_between_turns(program: Program) -> bool:
    """Whether a rule that outlasts a turn may hold a player's answer."""
    bodies = {name: routine.body for name, routine in program.routines.items()}
    lasting: set[str] = set()
    while more := [
        name
        for name in bodies.keys() - lasting
        for stmt in ir.statements_in(bodies[name])
        if isinstance(stmt, ir.Run) and (stmt.is_turn or stmt.routine in lasting)
    ]:
        lasting.update(more)
    inside = (each for name in lasting for each in ir.expressions_in(bodies[name]))
    parts = (part for each in inside for part in ir.walk(each))
    addresses = (part.address for part in parts if isinstance(part, ir.Load))
    return any(isinstance(each, Const) and each.value == RESULT for each in addresses)
