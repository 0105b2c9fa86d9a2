"""The checked game: made once for a set of rules, whatever the table size and the options."""

from __future__ import annotations

from attrs import Factory, define, frozen

from rulelang.check import typed
from rulelang.check.options import Option
from rulelang.check.scope import Scope
from rulelang.check.typed import Fixed, Local
from rulelang.errors import Problem, Span
from rulelang.meaning import Meaning, OldFault
from rulelang.runtime.layout import SeenBy
from rulelang.runtime.types import Type
from rulelang.syntax import ast
from rulelang.variants.rules import Rules

#: The actions that the engine offers by itself.
DECLINE, DONE, PAY, STOP_PAYING = "decline", "done", "pay", "stop_paying"


@frozen(eq=False, repr=False, slots=False)
class Column:
    type: Type
    cells: tuple[Fixed, ...]


@frozen(eq=False, repr=False, slots=False)
class Table:
    rows: tuple[str, ...]
    columns: dict[str, Column]


@frozen(eq=False, repr=False, slots=False)
class Audience:
    """The players who see a place, as a list that may rest on its `owner`."""

    owner: Local
    players: Fixed


@frozen(eq=False, repr=False, slots=False)
class Place:
    """A zone, a variable or a list of groups. `holder` is the type of those that each have one."""

    node: ast.Holding
    type: Type
    holder: Type | None
    initial: Fixed | None = None
    seen_by: SeenBy | Audience = SeenBy.ALL
    refilled_from: ast.Zone | None = None
    top_seen_by: SeenBy | Audience | None = None


@frozen(eq=False, repr=False, slots=False)
class GroupField:
    node: ast.Field
    type: Type


@frozen(eq=False, repr=False, slots=False)
class CardChange:
    """A `set "Card".field` line. A `name` is given in parts, and any other field in one."""

    node: ast.Set
    card: str
    field: ast.Name
    parts: tuple[Fixed, ...]


@frozen(eq=False, repr=False, slots=False)
class DeckLine:
    """Gives cards once for each item of its `loops`. If it is faulty, `problems` say why."""

    node: ast.DeckLine
    loops: tuple[tuple[Local, Fixed], ...]
    count: Fixed
    title: tuple[Fixed, ...]
    fields: dict[str, Fixed | None]
    changes: tuple[CardChange, ...]
    problems: tuple[Problem, ...] | None


@frozen(eq=False, repr=False, slots=False)
class CardEffect:
    """A `when played`, or the like. The parameters are `me`, `card`, and the line's loops."""

    line: ast.DeckLine
    node: ast.Case
    parameters: tuple[Local, ...]
    body: typed.Block


@frozen(eq=False, repr=False, slots=False)
class Deck:
    zone: ast.Zone | None
    times: Fixed | None
    lines: tuple[DeckLine, ...]


@frozen(eq=False, repr=False, slots=False)
class Requirement:
    name: str
    test: Fixed


@frozen(eq=False, repr=False, slots=False)
class Guard:
    """`span` is the test's, and `line` the whole line's. For a `spend`, `spending` subtracts."""

    name: str
    test: typed.Expr
    span: Span
    line: Span
    spending: typed.Assign | None = None


@frozen(eq=False, repr=False, slots=False)
class Action:
    """`opening` has the guards, and the `let` lines among them."""

    node: ast.Action | ast.Reaction
    choices: tuple[typed.Choice, ...]
    opening: tuple[Guard | typed.Line, ...]
    moments: typed.Moments
    body: typed.Block
    label: typed.Phrase | None


@frozen(eq=False, repr=False, slots=False)
class Decision:
    """The first parameter is who decides. Only a threat can be declined."""

    name: str
    node: ast.Decision | ast.Threat | ast.Phase | ast.Flow
    parameters: tuple[Local, ...]
    declining: typed.Moments | None
    actions: tuple[Action, ...]
    words: typed.Words


@frozen(eq=False, repr=False, slots=False)
class Fund:
    """Cash that pays: `taking` subtracts `part` from it."""

    value: typed.Expr
    part: Local
    taking: typed.Assign


@frozen(eq=False, repr=False, slots=False)
class Picking:
    """How cards pay. The tests and `worth` are of `card`; the moments see `asked` and `chosen`."""

    cards: typed.Expr
    card: Local
    worth: typed.Expr
    exempt: tuple[typed.Clause, ...]
    optional: tuple[typed.Clause, ...]
    asked: tuple[Local, ...]
    chosen: Local
    paying: typed.Moments
    stopping: typed.Moments | None
    words: typed.Words


@frozen(eq=False, repr=False, slots=False)
class Case:
    span: Span
    body: typed.Block


@frozen(eq=False, repr=False, slots=False)
class Payment:
    """`parameters` are `me`, `payer`, `payee`, `amount`, and the payment's own."""

    node: ast.Payment
    parameters: tuple[Local, ...]
    paid: Local
    picked: Local
    moments: typed.Moments
    funds: tuple[Fund, ...]
    picking: Picking | None
    short: Case | None
    deliveries: tuple[typed.Block, ...]
    overpaid: Case | None


@frozen(eq=False, repr=False, slots=False)
class Hint:
    """A line of a `display`. `given` stand for a row, a card, or a group's fields."""

    subject: ast.Table | ast.CardType | ast.GroupType | ast.Holding
    line: ast.Hint
    given: tuple[Local, ...]
    value: Fixed


@frozen(eq=False, repr=False, slots=False)
class Start:
    span: Span
    who: typed.Expr
    phase: str | None


@frozen(eq=False, repr=False, slots=False)
class Scenario:
    """`problems` count only if it is run: it may be meant for a variant that it names."""

    node: ast.Scenario
    given: typed.Block
    start: Start | None
    thens: dict[Span, tuple[typed.Claim, ...]]
    problems: tuple[Problem, ...]


@define(eq=False, repr=False, slots=False)
class Model:
    """Filled in by the checker, then only read. With `problems`, it is as whole as could be."""

    rules: Rules
    meaning: Meaning
    #: The old faults without which this file would not load.
    needs: tuple[OldFault, ...] = ()
    #: If given, only these parts are checked, with what they use. Such a model cannot be played.
    only: frozenset[ast.Node] | None = None
    has_braces: bool = False
    players: range = range(0)
    options: dict[str, Option] = Factory(dict)
    problems: tuple[Problem, ...] = ()
    #: The place and the words of each doubt that came up in checking, in order.
    warnings: dict[tuple[Span, str], None] = Factory(dict)

    tables: dict[str, Table] = Factory(dict)
    #: For each card type: itself, and each type above it, up to Card.
    lineages: dict[str, tuple[str, ...]] = Factory(dict)
    card_fields: dict[str, Type] = Factory(dict)
    decks: list[Deck] = Factory(list)
    card_effects: list[CardEffect] = Factory(list)
    group_fields: dict[str, list[GroupField]] = Factory(dict)
    places: dict[ast.Holding, Place] = Factory(dict)
    formulas: dict[str, typed.Formula] = Factory(dict)
    requirements: list[Requirement] = Factory(list)
    score_range: tuple[Fixed, Fixed] | None = None
    longest_game: Fixed | None = None
    #: The values that must be known before play, other than those above: the fields' defaults.
    defaults: list[Fixed] = Factory(list)
    #: Each text that stands for cards, outside the scenarios.
    card_names: list[Fixed] = Factory(list)

    phases: list[str] = Factory(list)
    routines: list[typed.Routine] = Factory(list)
    #: How turns are given in a game without a round.
    turns: typed.TakeTurns | None = None
    decisions: dict[str, Decision] = Factory(dict)
    payments: list[Payment] = Factory(list)
    #: The invariants that hold whenever the game waits for a player, or ends.
    invariants: dict[ast.Invariant, typed.Invariant] = Factory(dict)
    scenarios: dict[str, Scenario] = Factory(dict)

    #: The actions that some `until` waits for.
    awaited: frozenset[str] = frozenset()
    eliminates: bool = False
    restores: bool = False
    #: What runs after a resignation, and the `me` who resigned.
    resigning: tuple[Local, tuple[typed.Fire, ...]] | None = None
    kept: dict[typed.Kept, typed.Held] = Factory(dict)
    #: The threats to which any of several players may react.
    open_threats: set[str] = Factory(set)
    #: Whether some rule puts cards on top of a zone, or under it.
    stacks_cards: bool = False

    #: The type of each expression, and of each name that a parameter, binder or `let` declares.
    #: What is checked for several moments or decisions has the types of the last of them.
    types: dict[ast.Node, Type] = Factory(dict)
    #: Each use of a name, and what declares it: a part, a row, a field, or a local's `ast.Name`.
    references: list[tuple[ast.Name, ast.Node]] = Factory(list)
    #: What each statement can name.
    scopes: dict[ast.Node, Scope] = Factory(dict)
    #: Each name that means nothing, with what could be named there and the type that was wanted.
    unknown: dict[ast.Name, tuple[Scope, Type | None]] = Factory(dict)
    #: What is in a text's braces, as it is written and as a tree.
    fillings: list[tuple[ast.Text, str, ast.Expr]] = Factory(list)
    hints: list[Hint] = Factory(list)
    #: The prompts and labels that are for some question or action.
    worded: set[ast.Wording] = Factory(set)

    def covers(self, part: ast.Node) -> bool:
        return self.only is None or part in self.only

    def keeps(self, fault: OldFault) -> bool:
        return self.meaning.keeps(fault) or fault in self.needs
