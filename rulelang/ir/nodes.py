"""The typed intermediate form of a game, for one table size and one set of option values.

Expressions are pure, and statements change the state. Nodes are compared by identity and never
changed once made. `build.py` has constructors that simplify as they go.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, assert_never

from attrs import Factory, define, evolve

from rulelang.errors import Span
from rulelang.ir import operations as ops
from rulelang.ir.operations import BinaryOp, UnaryOp
from rulelang.ir.operations import LoopKind as LoopKind
from rulelang.runtime.actions import ActionKind, DecisionKind
from rulelang.runtime.layout import Layout
from rulelang.runtime.machine import Claim, Point
from rulelang.runtime.types import Type
from rulelang.runtime.words import Pronoun


@define(eq=False, repr=False, slots=False)
class Local:
    name: str
    type: Type
    is_variable: bool = False


_NO_LOCALS: frozenset[Local] = frozenset()
#: No author writes these, so they add nothing to how large and deep an expression counts as.
_UNWRITTEN = {ops.RANKED, ops.SMALL, ops.ALL_BOUNDED}


class _Measured:
    """What is known of every expression as soon as it is made."""

    #: The expressions directly inside it, for code that treats them all alike.
    operands: tuple[Expr, ...]
    #: The locals that it needs, and whether it needs the state.
    free: frozenset[Local]
    reads: bool
    size: int
    depth: int

    def _measure(self, *operands: Expr, reads: bool = False, binds: Local | None = None) -> None:
        free, size, depth = _NO_LOCALS, 1, 0
        for operand in operands:
            if operand.free:
                free = free | operand.free if free else operand.free
            reads = reads or operand.reads
            size += operand.size
            if operand.depth > depth:
                depth = operand.depth
        self.operands = operands
        self.free = free - {binds} if binds else free
        self.reads = reads
        self.size = size
        self.depth = depth + 1


@define(eq=False, repr=False, slots=False)
class Const(_Measured):
    type: Type
    value: Any

    operands, free, reads, size, depth = (), _NO_LOCALS, False, 1, 1


@define(eq=False, repr=False, slots=False)
class Read(_Measured):
    type: Type
    local: Local

    operands, reads, size, depth = (), False, 1, 1

    def __attrs_post_init__(self) -> None:
        self.free = frozenset([self.local])


@define(eq=False, repr=False, slots=False)
class Load(_Measured):
    """`address` has the type ADDRESS."""

    type: Type
    address: Expr

    def __attrs_post_init__(self) -> None:
        self._measure(self.address, reads=True)


@define(eq=False, repr=False, slots=False)
class Lookup(_Measured):
    """`table` is a tuple, or a `values.Field`, which fails for the cards that it lacks."""

    type: Type
    table: Sequence[Any] | Mapping[int, Any]
    key: Expr

    def __attrs_post_init__(self) -> None:
        self._measure(self.key)
        self.size += 1  # The table.


@define(eq=False, repr=False, slots=False)
class Unary(_Measured):
    type: Type
    op: UnaryOp
    operand: Expr

    def __attrs_post_init__(self) -> None:
        self._measure(self.operand, reads=self.op.reads)
        if self.op.cost is ops.Cost.FREE or self.op in _UNWRITTEN:
            self.size, self.depth = self.operand.size, self.operand.depth


@define(eq=False, repr=False, slots=False)
class Binary(_Measured):
    type: Type
    op: BinaryOp
    left: Expr
    right: Expr

    def __attrs_post_init__(self) -> None:
        self._measure(self.left, self.right, reads=self.op.reads)


@define(eq=False, repr=False, slots=False)
class ListOf(_Measured):
    type: Type
    items: tuple[Expr, ...]

    def __attrs_post_init__(self) -> None:
        self._measure(*self.items)


@define(eq=False, repr=False, slots=False)
class WithItem(_Measured):
    type: Type
    items: Expr
    position: Expr
    value: Expr

    def __attrs_post_init__(self) -> None:
        self._measure(self.items, self.position, self.value)


@define(eq=False, repr=False, slots=False)
class And(_Measured):
    type: Type
    left: Expr
    right: Expr

    def __attrs_post_init__(self) -> None:
        self._measure(self.left, self.right)


@define(eq=False, repr=False, slots=False)
class Or(_Measured):
    type: Type
    left: Expr
    right: Expr

    def __attrs_post_init__(self) -> None:
        self._measure(self.left, self.right)


@define(eq=False, repr=False, slots=False)
class If(_Measured):
    type: Type
    test: Expr
    then: Expr
    otherwise: Expr

    def __attrs_post_init__(self) -> None:
        self._measure(self.test, self.then, self.otherwise)


@define(eq=False, repr=False, slots=False)
class Let(_Measured):
    type: Type
    local: Local
    bound: Expr
    body: Expr

    def __attrs_post_init__(self) -> None:
        self._measure(self.bound, self.body, binds=self.local)


@define(eq=False, repr=False, slots=False)
class Loop(_Measured):
    """Goes through the items of `source` that pass `test`, with `local` standing for each."""

    type: Type
    kind: LoopKind
    local: Local
    source: Expr
    test: Expr
    body: Expr

    def __attrs_post_init__(self) -> None:
        self._measure(self.source, self.test, self.body, binds=self.local)


@define(eq=False, repr=False, slots=False)
class Call(_Measured):
    type: Type
    function: Function
    arguments: tuple[Expr, ...]

    def __attrs_post_init__(self) -> None:
        self._measure(*self.arguments, reads=self.function.body.reads)


@define(eq=False, repr=False, slots=False)
class Mark(_Measured):
    """`value`, once coverage has been told that the point is reached."""

    type: Type
    point: Point
    value: Expr

    def __attrs_post_init__(self) -> None:
        self._measure(self.value, reads=True)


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


@define(eq=False, repr=False, slots=False)
class Function:
    """Every circle of calls passes through one that `is_recursive`.

    Its calls are made before its body is, so until it `is_finished` it has a stand-in for that,
    of the same type and as ready to read the state.
    """

    name: str
    parameters: list[Local]
    body: Expr
    span: Span
    is_recursive: bool = False
    is_finished: bool = True
    #: Whether it calls a recursive function, or one that does.
    leads_to_recursion: bool = False

    def finish(self, parameters: list[Local], body: Expr) -> None:
        self.parameters, self.body, self.is_finished = parameters, body, True
        called = (part.function for part in walk(body) if isinstance(part, Call))
        self.leads_to_recursion = any(each.counts_depth for each in called)

    @property
    def counts_depth(self) -> bool:
        return self.is_recursive or self.leads_to_recursion


@define(eq=False, repr=False, slots=False)
class Assign:
    span: Span
    local: Local
    value: Expr

    does = ops.PLAIN


@define(eq=False, repr=False, slots=False)
class Store:
    span: Span
    address: Expr
    value: Expr

    does = ops.PLAIN


@define(eq=False, repr=False, slots=False)
class Branch:
    span: Span
    test: Expr
    then: list[Stmt]
    otherwise: list[Stmt]

    does = ops.PLAIN


@define(eq=False, repr=False, slots=False)
class While:
    span: Span
    test: Expr
    body: list[Stmt]

    does = ops.PLAIN


@define(eq=False, repr=False, slots=False)
class For:
    span: Span
    local: Local
    items: Expr
    body: list[Stmt]

    does = ops.PLAIN


@define(eq=False, repr=False, slots=False)
class Run:
    """If it `is_turn`, `EndTurn` returns from it, at any depth.

    If it `is_final`, the routine plays the game to its end, and all that waits for it is forgotten.
    """

    span: Span
    routine: str
    arguments: tuple[Expr, ...] = ()
    is_turn: bool = False
    is_final: bool = False

    does = ops.RUN


@define(eq=False, repr=False, slots=False)
class Return:
    span: Span

    does = ops.PLAIN


@define(eq=False, repr=False, slots=False)
class EndTurn:
    span: Span

    does = ops.END_TURN


@define(eq=False, repr=False, slots=False)
class Ask:
    span: Span
    decision: str
    seat: Expr
    arguments: tuple[Expr, ...]

    does = ops.ASK


@define(eq=False, repr=False, slots=False)
class Chance:
    """`source` is a list or a set of cards."""

    span: Span
    local: Local
    source: Expr
    is_never_empty: bool = False
    #: Nobody is told the outcome here; a later `Tell` says who sees it.
    is_secret: bool = False

    does = ops.CHANCE


@define(eq=False, repr=False, slots=False)
class Result:
    """Without `winners`, the highest scores win."""

    span: Span
    ending: str
    winners: Expr | None
    scores: Expr

    does = ops.RESULT


@define(eq=False, repr=False, slots=False)
class Finish:
    span: Span

    does = ops.PLAIN


@define(eq=False, repr=False, slots=False)
class Move:
    """`cards` is a card or a list of them, and `origin` is the card's zone, if that is known.

    `end` is as `Zones.move` takes it.
    """

    span: Span
    cards: Expr
    to: Expr
    end: str = ""
    origin: Expr | None = None

    does = ops.MOVE


@define(eq=False, repr=False, slots=False)
class Exchange:
    """Cards move at once: `cards` has a list for each zone of `to`.

    Without `to`, it is a list of two cards, and each takes the other's place.
    """

    span: Span
    cards: Expr
    to: Expr | None
    end: str = ""

    does = ops.EXCHANGE


@define(eq=False, repr=False, slots=False)
class NewGroup:
    """`home` is the ADDRESS of a list of groups."""

    span: Span
    local: Local
    home: Expr
    fields: tuple[Expr, ...]

    does = ops.NEW_GROUP


@define(eq=False, repr=False, slots=False)
class Shuffle:
    span: Span
    zone: Expr

    does = ops.PLAIN


@define(eq=False, repr=False, slots=False)
class Sweep:
    span: Span

    does = ops.SWEEP


@define(eq=False, repr=False, slots=False)
class Reveal:
    """Without `to`, everyone sees."""

    span: Span
    cards: Expr
    to: Expr | None

    does = ops.SHOW


@define(eq=False, repr=False, slots=False)
class Tell:
    span: Span
    event: str
    parts: tuple[Expr, ...]

    does = ops.SHOW


@define(eq=False, repr=False, slots=False)
class Check:
    span: Span
    claim: Claim
    test: Expr
    watches: tuple[Expr, ...]

    does = ops.CHECK


@define(eq=False, repr=False, slots=False)
class Reach:
    span: Span
    point: Point

    does = ops.PLAIN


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
    | Exchange
    | NewGroup
    | Shuffle
    | Sweep
    | Reveal
    | Tell
    | Check
    | Reach
)


#: The statements that give their `local` a value.
Binding = Assign | Chance | NewGroup


@define(eq=False, repr=False, slots=False)
class Routine:
    parameters: list[Local]
    body: list[Stmt]
    span: Span


@define(eq=False, repr=False, slots=False)
class Guard:
    name: str
    test: Expr
    span: Span


@define(eq=False, repr=False, slots=False)
class Choice:
    """One parameter of an action, and the guards that can be tested once it is known.

    `source` is a list without repeats, or a set of cards: in one zone, unless `is_scattered`.
    """

    local: Local
    source: Expr
    is_scattered: bool
    guards: list[Guard]
    span: Span
    #: Whether copies of a card may differ here, if only by their positions in one zone.
    copies_differ: bool = False
    #: The same choice with a wider source and more guards, which say why a value is refused.
    explained: Choice | None = None


@define(eq=False, repr=False, slots=False)
class Saying:
    test: Expr
    parts: tuple[str | Pronoun | Expr, ...]


#: A prompt or a label: the first of these whose test holds.
Phrase = tuple[Saying, ...]


@define(eq=False, repr=False, slots=False)
class ActionRule:
    """`body` sees its decision's parameters and its own choices."""

    kind: ActionKind
    guards: list[Guard]
    choices: list[Choice]
    body: list[Stmt]
    #: Tests that `passes/foresight.py` adds. They save work and rule out nothing more.
    foreseen: list[Guard] = Factory(list)
    #: It sees what `body` does; or, for an amount, the whole of that in place of the choices.
    label: Phrase | None = None
    amount: Local | None = None


@define(eq=False, repr=False, slots=False)
class Decision:
    """The first parameter is the seat that decides."""

    kind: DecisionKind
    parameters: list[Local]
    actions: list[ActionRule]
    #: Values that `passes/sharing.py` has the guards and choices share, in the order of need.
    shared: dict[Local, Expr] = Factory(dict)
    prompt: Phrase | None = None
    #: The parameters that the prompt shows only to the seat that decides.
    private: frozenset[Local] = _NO_LOCALS


@define(eq=False, repr=False, slots=False)
class Program:
    layout: Layout
    span: Span
    routines: dict[str, Routine] = Factory(dict)
    decisions: dict[str, Decision] = Factory(dict)
    #: The routine that starts the game ("") or each scenario, and that tests each `then`.
    entries: dict[str, str] = Factory(dict)
    probes: dict[Span, str] = Factory(dict)
    measures: dict[str, Function] = Factory(dict)
    #: The game's own `require` lines that this table size and these options do not meet.
    unmet: list[Guard] = Factory(list)
    score_range: tuple[int, int] | None = None
    longest_game: int | None = None


def walk(expr: Expr) -> Iterator[Expr]:
    """An expression and all inside it: each node, then its operands from the last to the first."""
    stack = [expr]
    while stack:
        expr = stack.pop()
        yield expr
        stack += expr.operands


def rebuilt(expr: Expr, type_: Type, change: Callable[[Expr], Expr]) -> Expr:
    """A copy of one node, with this type and with each operand changed. Nothing is simplified."""
    match expr:
        case Const():
            return Const(type_, expr.value)
        case Read():
            return Read(type_, expr.local)
        case Binary():
            return Binary(type_, expr.op, change(expr.left), change(expr.right))
        case Unary():
            return Unary(type_, expr.op, change(expr.operand))
        case Load():
            return Load(type_, change(expr.address))
        case Lookup():
            return Lookup(type_, expr.table, change(expr.key))
        case And() | Or():
            return type(expr)(type_, change(expr.left), change(expr.right))
        case If():
            return If(type_, change(expr.test), change(expr.then), change(expr.otherwise))
        case Let():
            return Let(type_, expr.local, change(expr.bound), change(expr.body))
        case Loop():
            source, test, body = change(expr.source), change(expr.test), change(expr.body)
            return Loop(type_, expr.kind, expr.local, source, test, body)
        case ListOf():
            return ListOf(type_, tuple(map(change, expr.items)))
        case WithItem():
            return WithItem(type_, change(expr.items), change(expr.position), change(expr.value))
        case Call():
            return Call(type_, expr.function, tuple(map(change, expr.arguments)))
        case Mark():
            return Mark(type_, expr.point, change(expr.value))
        case _:
            assert_never(expr)


def rewritten(expr: Expr, swap: Callable[[Expr], Expr | None]) -> Expr:
    """The expression with each outermost part replaced for which `swap` has something."""
    return swap(expr) or rebuilt(expr, expr.type, lambda operand: rewritten(operand, swap))


def operands_of(stmt: Stmt) -> tuple[Expr, ...]:
    """The expressions of a statement, without those of its blocks."""
    match stmt:
        case Store():
            return stmt.address, stmt.value
        case Assign():
            return (stmt.value,)
        case Branch() | While():
            return (stmt.test,)
        case Run():
            return stmt.arguments
        case Tell():
            return stmt.parts
        case Ask():
            return stmt.seat, *stmt.arguments
        case For():
            return (stmt.items,)
        case Move():
            return (stmt.cards, stmt.to, stmt.origin) if stmt.origin else (stmt.cards, stmt.to)
        case Chance():
            return (stmt.source,)
        case Reach() | Return() | EndTurn() | Finish() | Sweep():
            return ()
        case Check():
            return stmt.test, *stmt.watches
        case Result():
            return (stmt.winners, stmt.scores) if stmt.winners else (stmt.scores,)
        case NewGroup():
            return stmt.home, *stmt.fields
        case Shuffle():
            return (stmt.zone,)
        case Reveal() | Exchange():
            return (stmt.cards, stmt.to) if stmt.to else (stmt.cards,)
        case _:
            assert_never(stmt)


_WITH_BLOCKS = {Branch, While, For}


def blocks_of(stmt: Stmt) -> tuple[list[Stmt], ...]:
    if isinstance(stmt, Branch):
        return stmt.then, stmt.otherwise
    return (stmt.body,) if isinstance(stmt, (While, For)) else ()


def with_blocks(stmt: Stmt, change: Callable[[list[Stmt]], list[Stmt]]) -> Stmt:
    match stmt:
        case Branch():
            return Branch(stmt.span, stmt.test, change(stmt.then), change(stmt.otherwise))
        case While() | For():
            return evolve(stmt, body=change(stmt.body))
    return stmt


def statements_in(block: list[Stmt]) -> Iterator[Stmt]:
    """The statements of a block and of the blocks inside it, in the order of the text."""
    stack = block[::-1]
    while stack:
        stmt = stack.pop()
        yield stmt
        if type(stmt) in _WITH_BLOCKS:
            for inner in blocks_of(stmt)[::-1]:
                stack += inner[::-1]


def expressions_in(block: list[Stmt]) -> list[Expr]:
    """The expressions of the statements of a block and of the blocks inside it."""
    return [expr for stmt in statements_in(block) for expr in operands_of(stmt)]
