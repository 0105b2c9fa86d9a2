"""The typed intermediate form of a game, for one table size and one set of option values.

Expressions are pure. By `op`, with their `args` and [`value`]:

    const [value]   local [Local]   load(address)   call(*arguments) [Function]
    and(a, b)   or(a, b)   if(test, a, b)   let(bound, body) [Local]   mark(a) [Point]
    add sub mul div mod   eq ne lt le   not   abs                       on numbers
    list(*items)   concat   len   total   contains(item, list)          on lists
    lookup(table, key)                                                  table is a constant
    union inter minus size   has(card, cards)   single(card)   members  on sets of cards
    nonempty(cards or list)
    where(card)   owner(zone)   in_order(zone)   bag(zone)   next_card(zone)
    any function named in `evaluate.HELPERS`, from `runtime/values.py`

and the loops, each `(source, test, body) [Local]` over the items of a list that pass the test:

    map   flat (joins lists)   merged (joins sets)   sum   any (no body)   find (the first body)
    keep (a set of cards to those that pass; no body)   highest, lowest (the items, by the body)

Statements, by `op`, with their `args`, {`blocks`} and [`value`]; `local` is what they bind:

    assign(value)   store(address, value)   if(test) {then, else}   while(test) {body}
    for(list) {body}   call(*arguments) [routine]   turn(seat) [routine]   return   end_turn
    ask(seat, *arguments) [decision]   chance(list or cards) [True if known not to be empty]
      result(winners or none, scores) [ending]   finish
    move(card or list of cards, zone, [the card's zone, if known]) [end]
    new_group(home, *fields)   shuffle(zone)   sweep
    reveal(cards, seat or none)   tell(*values) [kind]   check(test, *watches) [Claim]
    mark [Point]

`turn` is a call that `end_turn` returns from, at any depth.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from rulelang.errors import Span
from rulelang.runtime.actions import ActionKind, DecisionKind
from rulelang.runtime.layout import Layout
from rulelang.runtime.types import Type

LOOPS = frozenset(["map", "flat", "merged", "sum", "any", "find", "keep", "highest", "lowest"])
STATE_READS = frozenset(["load", "where", "owner", "in_order", "bag", "next_card", "mark"])
_NO_LOCALS: frozenset[Local] = frozenset()


class Local:
    __slots__ = ("is_variable", "name", "type")

    def __init__(self, name: str, type_: Type, is_variable: bool = False) -> None:
        self.name = name
        self.type = type_
        self.is_variable = is_variable


class Expr:
    """`free` has the locals that it needs, and `reads` says whether it needs the state."""

    __slots__ = ("args", "depth", "free", "op", "reads", "size", "type", "value")

    def __init__(self, op: str, type_: Type, args: tuple[Expr, ...] = (), value: Any = None):
        self.op = op
        self.type = type_
        self.args = args
        self.value = value
        free = frozenset([value]) if op == "local" else _NO_LOCALS
        reads = op in STATE_READS or (op == "call" and value.body.reads)
        size, depth = 1, 0
        for arg in args:
            if arg.free:
                free = free | arg.free if free else arg.free
            reads = reads or arg.reads
            size += arg.size
            depth = max(depth, arg.depth)
        self.free: frozenset[Local] = free - {value} if op == "let" or op in LOOPS else free
        self.reads: bool = reads
        self.size: int = size
        self.depth: int = depth + 1

    def walk(self) -> Iterator[Expr]:
        stack = [self]
        while stack:
            expr = stack.pop()
            yield expr
            stack += expr.args


class Function:
    def __init__(self, name: str, parameters: list[Local], body: Expr, span: Span) -> None:
        self.name = name
        self.parameters = parameters
        self.body = body
        self.span = span


class Stmt(NamedTuple):
    op: str
    span: Span
    args: tuple[Expr, ...] = ()
    blocks: tuple[list[Stmt], ...] = ()
    local: Local | None = None
    value: Any = None


class Routine(NamedTuple):
    parameters: list[Local]
    body: list[Stmt]
    span: Span


class Guard(NamedTuple):
    name: str
    test: Expr
    span: Span


class Choice(NamedTuple):
    """One parameter of an action, and the guards that can be tested once it is known.

    `source` is a list without repeats, or a set of cards: in one zone, unless `is_scattered`.
    """

    local: Local
    source: Expr
    is_scattered: bool
    guards: list[Guard]
    span: Span


class ActionRule(NamedTuple):
    """`body` sees its decision's parameters and its own choices."""

    kind: ActionKind
    guards: list[Guard]
    choices: list[Choice]
    body: list[Stmt]


class Decision(NamedTuple):
    """The first parameter is the seat that decides."""

    kind: DecisionKind
    parameters: list[Local]
    actions: list[ActionRule]


class Program:
    def __init__(self, layout: Layout, span: Span) -> None:
        self.layout = layout
        self.span = span
        self.routines: dict[str, Routine] = {}
        self.decisions: dict[str, Decision] = {}
        #: The routine that starts the game ("") or each scenario, and that tests each `then`.
        self.entries: dict[str, str] = {}
        self.probes: dict[Span, str] = {}
        self.measures: dict[str, Function] = {}
        #: The game's own `require` lines that this table size and these options do not meet.
        self.unmet: list[Guard] = []
        self.score_range: tuple[int, int] | None = None
        self.longest_game: int | None = None


def statements_in(block: list[Stmt]) -> Iterator[Stmt]:
    for stmt in block:
        yield stmt
        for inner in stmt.blocks:
            yield from statements_in(inner)
