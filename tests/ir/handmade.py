"""Small programs that are built as IR, with no rules file."""

from rulelang.codegen.build import build
from rulelang.errors import Source, Span
from rulelang.ir import nodes as ir
from rulelang.runtime.layout import BOX, Holding, Layout
from rulelang.runtime.machine import Mode
from rulelang.runtime.types import PLAYER, Kind, Order, Type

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
    return build(program, None, Mode(2))


def compiled(parameters, body):
    """An expression's generated code, as a function of these locals."""
    machine = machine_of(program_of(measures={"m": ir.Function("m", parameters, body, SPAN)}))
    function, _ = machine.measures["m"]
    return lambda *arguments: machine.call(function, machine.begin(0), *arguments)
