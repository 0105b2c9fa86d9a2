"""SKELETON: class and field names are fixed. Every Expr also has `free`, `reads`, `size`, `depth`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import Any

from attrs import Factory, define

from rulelang.errors import Span
from rulelang.ir.operations import BinaryOp, UnaryOp
from rulelang.runtime.actions import ActionKind, DecisionKind
from rulelang.runtime.layout import Layout
from rulelang.runtime.machine import Claim, Point
from rulelang.runtime.types import Type


@define(eq=False, repr=False)
class Local:
    name: str
    type: Type
    is_variable: bool = False


class LoopKind(Enum):
    MAP = auto()
    FLAT = auto()
    MERGED = auto()
    SUM = auto()
    ANY = auto()
    FIND = auto()
    KEEP = auto()
    HIGHEST = auto()
    LOWEST = auto()


@define(eq=False, repr=False)
class Const:
    type: Type
    value: Any


@define(eq=False, repr=False)
class Read:
    type: Type
    local: Local


@define(eq=False, repr=False)
class Load:
    """`address` has the type ADDRESS."""

    type: Type
    address: Expr


@define(eq=False, repr=False)
class Lookup:
    """`table` is a tuple, or a `values.Field`, which fails for the cards that it lacks."""

    type: Type
    table: Sequence[Any] | Mapping[int, Any]
    key: Expr


@define(eq=False, repr=False)
class Unary:
    type: Type
    op: UnaryOp
    operand: Expr


@define(eq=False, repr=False)
class Binary:
    type: Type
    op: BinaryOp
    left: Expr
    right: Expr


@define(eq=False, repr=False)
class ListOf:
    type: Type
    items: tuple[Expr, ...]


@define(eq=False, repr=False)
class WithItem:
    type: Type
    items: Expr
    position: Expr
    value: Expr


@define(eq=False, repr=False)
class And:
    type: Type
    left: Expr
    right: Expr


@define(eq=False, repr=False)
class Or:
    type: Type
    left: Expr
    right: Expr


@define(eq=False, repr=False)
class If:
    type: Type
    test: Expr
    then: Expr
    otherwise: Expr


@define(eq=False, repr=False)
class Let:
    type: Type
    local: Local
    bound: Expr
    body: Expr


@define(eq=False, repr=False)
class Loop:
    type: Type
    kind: LoopKind
    local: Local
    source: Expr
    test: Expr
    body: Expr


@define(eq=False, repr=False)
class Call:
    type: Type
    function: Function
    arguments: tuple[Expr, ...]


@define(eq=False, repr=False)
class Mark:
    type: Type
    point: Point
    value: Expr


Expr = (
    Const
    | Read
    | Load
    | Lookup
    | Unary
    | Binary
    | ListOf
    | WithItem
    | And
    | Or
    | If
    | Let
    | Loop
    | Call
    | Mark
)


@define(eq=False, repr=False)
class Function:
    name: str
    parameters: list[Local]
    body: Expr
    span: Span


@define(eq=False, repr=False)
class Assign:
    span: Span
    local: Local
    value: Expr


@define(eq=False, repr=False)
class Store:
    span: Span
    address: Expr
    value: Expr


@define(eq=False, repr=False)
class Branch:
    span: Span
    test: Expr
    then: list[Stmt]
    otherwise: list[Stmt]


@define(eq=False, repr=False)
class While:
    span: Span
    test: Expr
    body: list[Stmt]


@define(eq=False, repr=False)
class For:
    span: Span
    local: Local
    items: Expr
    body: list[Stmt]


@define(eq=False, repr=False)
class Run:
    """If it `is_turn`, `EndTurn` returns from it, at any depth."""

    span: Span
    routine: str
    arguments: tuple[Expr, ...] = ()
    is_turn: bool = False


@define(eq=False, repr=False)
class Return:
    span: Span


@define(eq=False, repr=False)
class EndTurn:
    span: Span


@define(eq=False, repr=False)
class Ask:
    span: Span
    decision: str
    seat: Expr
    arguments: tuple[Expr, ...]


@define(eq=False, repr=False)
class Chance:
    """`source` is a list or a set of cards."""

    span: Span
    local: Local
    source: Expr
    is_never_empty: bool = False


@define(eq=False, repr=False)
class Result:
    """Without `winners`, the highest scores win."""

    span: Span
    ending: str
    winners: Expr | None
    scores: Expr


@define(eq=False, repr=False)
class Finish:
    span: Span


@define(eq=False, repr=False)
class Move:
    """`cards` is a card or a list of them. `end` is as `Zones.move` takes it. `origin` is the card's zone, if known."""

    span: Span
    cards: Expr
    to: Expr
    end: str = ""
    origin: Expr | None = None


@define(eq=False, repr=False)
class NewGroup:
    """`home` is the ADDRESS of a list of groups."""

    span: Span
    local: Local
    home: Expr
    fields: tuple[Expr, ...]


@define(eq=False, repr=False)
class Shuffle:
    span: Span
    zone: Expr


@define(eq=False, repr=False)
class Sweep:
    span: Span


@define(eq=False, repr=False)
class Reveal:
    """Without `to`, everyone sees."""

    span: Span
    cards: Expr
    to: Expr | None


@define(eq=False, repr=False)
class Tell:
    span: Span
    event: str
    parts: tuple[Expr, ...]


@define(eq=False, repr=False)
class Check:
    span: Span
    claim: Claim
    test: Expr
    watches: tuple[Expr, ...]


@define(eq=False, repr=False)
class Reach:
    span: Span
    point: Point


Stmt = (
    Assign
    | Store
    | Branch
    | While
    | For
    | Run
    | Return
    | EndTurn
    | Ask
    | Chance
    | Result
    | Finish
    | Move
    | NewGroup
    | Shuffle
    | Sweep
    | Reveal
    | Tell
    | Check
    | Reach
)


@define(eq=False, repr=False)
class Routine:
    parameters: list[Local]
    body: list[Stmt]
    span: Span


@define(eq=False, repr=False)
class Guard:
    name: str
    test: Expr
    span: Span


@define(eq=False, repr=False)
class Choice:
    local: Local
    source: Expr
    is_scattered: bool
    guards: list[Guard]
    span: Span


@define(eq=False, repr=False)
class ActionRule:
    kind: ActionKind
    guards: list[Guard]
    choices: list[Choice]
    body: list[Stmt]


@define(eq=False, repr=False)
class Decision:
    kind: DecisionKind
    parameters: list[Local]
    actions: list[ActionRule]


@define(eq=False, repr=False)
class Program:
    layout: Layout
    span: Span
    routines: dict[str, Routine] = Factory(dict)
    decisions: dict[str, Decision] = Factory(dict)
    entries: dict[str, str] = Factory(dict)
    probes: dict[Span, str] = Factory(dict)
    measures: dict[str, Function] = Factory(dict)
    unmet: list[Guard] = Factory(list)
    score_range: tuple[int, int] | None = None
    longest_game: int | None = None


def walk(expr: Expr) -> Iterator[Expr]:
    """In the release's order: a stack, on which each node's operands are pushed left to right."""
    raise NotImplementedError


def statements_in(block: list[Stmt]) -> Iterator[Stmt]:
    raise NotImplementedError
