"""Small programs that are built as IR, with no rules file."""

import pytest

from rulelang import native
from rulelang.codegen.build import build
from rulelang.errors import Source, Span
from rulelang.ir import nodes as ir
from rulelang.ir import operations as ops
from rulelang.ir.build import const, read
from rulelang.native.state import InPython
from rulelang.runtime.layout import BOX, Holding, Layout
from rulelang.runtime.machine import Mode
from rulelang.runtime.types import BOOL, PLAYER, UNKNOWN, Kind, Order, Type, list_of

SPAN = Span(Source("handmade.rules", "a rule"), 0, 6)
#: The first seat's ordered zone, which starts with all three cards.
PILE = BOX + 1


def program_of(*statements, **parts):
    """A game of two seats whose one routine, unless `parts` gives others, has these statements."""
    layout = Layout(2)
    layout.names, layout.faces, layout.homes = ["A", "B", "C"], [0, 1, 2], [PILE] * 3
    layout.card_types["Card"] = 0b111
    layout.zones = [
        Holding("box", Type(Kind.ZONE, Order.PLAIN), None, BOX, 1, SPAN),
        Holding("pile", Type(Kind.ZONE, Order.ORDERED), PLAYER, PILE, 2, SPAN),
    ]
    layout.listed_from, layout.listed_count = PILE, 2
    layout.initial += [0, 0, 0, (), (), (), ()]
    routines = {"main": ir.Routine([], list(statements), SPAN), **parts.pop("routines", {})}
    return ir.Program(layout, SPAN, routines, entries={"": "main"}, **parts)


def machine_of(program):
    return build(program, None, Mode(2)).machine


def compiled(parameters, body):
    """An expression's generated code, as a function of these locals."""
    machine = machine_of(program_of(measures={"m": ir.Function("m", parameters, body, SPAN)}))
    function, _ = machine.measures["m"]
    return lambda *arguments: machine.call(function, machine.begin(0), *arguments)


def interpreted(parameters, body):
    """Whether the interpreter finds an expression to have a value: a function of that value and
    these locals, which gives None if it gives up. None if there is no interpreter."""
    given, expected = ir.Local("", list_of(UNKNOWN)), ir.Local("", body.type)
    test = ir.Binary(BOOL, ops.EQ, body, read(expected))
    for place, local in enumerate([expected, *parameters]):
        test = ir.Let(BOOL, local, ir.Binary(local.type, ops.NTH, read(given), const(place)), test)
    program = program_of(measures={"m": ir.Function("m", [given], test, SPAN)})
    if not body.reads:
        layout = program.layout
        layout.names, layout.faces, layout.homes = ["A"] * 100, [*range(100)], [PILE] * 100
    skeleton = build(program, None, Mode(2))
    if (interpreter := native.loader(skeleton)()) is None:
        return None
    state, (function, _) = interpreter.start(0), skeleton.machine.measures["m"]

    def has_value(*arguments):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(InPython, "_measured", lambda *_: None)
            return state._measured(function, arguments)

    return has_value
