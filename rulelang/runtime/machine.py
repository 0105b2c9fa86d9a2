"""A compiled game for one table size: its generated functions, and what they stand for.

Generated code runs on a list of slots, in place. A paused rule is a frame, `(resume, caller,
*locals)`, and frames chain into a stack that states share. A function returns the frame to go on
with, or None once it has put a decision in `slots[ASK]`.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Sequence
from enum import StrEnum, auto
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, Protocol

from rulelang.errors import BrokenClaim, PlayError, Problem, Span
from rulelang.limits import CALL_DEPTH
from rulelang.limits import FUEL as FULL_TANK
from rulelang.runtime.actions import Action, ActionKind, DecisionKind
from rulelang.runtime.layout import ASK, FUEL, LOG, NAMES, RANDOM, WHERE, Layout, Slots
from rulelang.runtime.naming import in_words, seen_by, shown
from rulelang.runtime.types import Type
from rulelang.runtime.values import Fault, weight
from rulelang.runtime.zones import Zones

if TYPE_CHECKING:
    from rulelang.runtime.looks import Legality, Sorter

Frame = tuple[Any, ...]
Function = Callable[..., Any]

#: The depth from which a recursion has room of its own on Python's stack.
SHALLOW = 4
MOST_FRAMES = 1_000_000
_RECURSION_LIMIT = threading.RLock()
_WEIGHING_STEP = 20


class Mode(NamedTuple):
    """Which build of a game. Each flag costs time only in the builds that have it."""

    players: int
    explicit: bool = False
    #: Check the invariants while playing, and be able to start from the named scenarios.
    claims: bool = False
    scenarios: tuple[str, ...] = ()
    #: Write what happens to `slots[LOG]`.
    traced: bool = False
    #: Add each point of the rules that is reached to `Machine.reached`.
    coverage: bool = False
    #: The `possible` claim at which play stops, as it does at a broken invariant.
    sought: str = ""


class Rules(Protocol):
    """What the runtime needs of a `Compilation`."""

    def machine(self, mode: Mode) -> Machine: ...

    def describe(self, with_claims: bool) -> dict[str, Any]: ...


class Wording(Protocol):
    """What a state needs of its build's `Words`."""

    def prompt(self, decision: DecisionKind, slots: Slots, seat: int | None) -> str: ...

    def labels_of(self, slots: Slots, actions: Sequence[Action]) -> list[str]: ...

    def label(self, slots: Slots, action: Action, legal: Sequence[Action]) -> str: ...


class Interpreter(Protocol):
    """A back end that runs a machine's rules faster. Each method gives a `State`."""

    def start(self, seed: int) -> Any: ...

    def begin(self, entry: Function, generator: Any, names: Any, start: Any) -> Any:
        """Or None, if Python must do it."""

    def adopt(self, slots: Slots, history: Any, trace: Any) -> Any:
        """Or None, if the slots do not fit."""


class Label(NamedTuple):
    """A place where a rule can be paused. `types` are those of the locals in its frame."""

    types: tuple[Type, ...]
    is_in_action: bool
    is_after_turn: bool


class PointKind(StrEnum):
    LINE = auto()
    ACTION = auto()
    MET = auto()
    UNMET = auto()
    POSSIBLE = auto()
    #: How near a comparison in a claim is to failing.
    NEAR = auto()


class Point(NamedTuple):
    """Something that coverage counts: a line, an action, a guard met or unmet, or a `possible`."""

    kind: PointKind
    span: Span
    name: str = ""


class Claim(NamedTuple):
    name: str
    span: Span
    watches: tuple[tuple[str, Type], ...]


def no_actions(slots: Slots, ask: Frame) -> tuple[Action, ...]:
    return ()


def work_on(lists: tuple[Any, ...] | None, each: int) -> int:
    """The fuel for going through a list of lists, at so much for each item."""
    size, steps = weight(lists)
    return size * each + (steps + 5) * _WEIGHING_STEP


def with_room(frames: int, function: Function, *arguments: Any) -> Any:
    """Call a function with so many more frames of Python's stack than the caller has left."""
    with _RECURSION_LIMIT:
        sys.setrecursionlimit(sys.getrecursionlimit() + frames)
    try:
        return function(*arguments)
    finally:
        with _RECURSION_LIMIT:
            sys.setrecursionlimit(sys.getrecursionlimit() - frames)


def too_deep() -> NoReturn:
    most = f"the limit of {CALL_DEPTH:,} calls deep"
    raise Fault(f"this calls itself past {most}, without asking anyone anything")


def deeper(routine: Function, *arguments: Any) -> Any:
    """Go on with a recursion that is no longer shallow. Its depth is the last argument."""
    if arguments[-1] != SHALLOW:
        too_deep()
    return with_room(MOST_FRAMES, routine, *arguments)


def fresh_copy(slots: Slots) -> Slots:
    """A copy on which a step can be run."""
    slots = slots.copy()
    slots[WHERE], slots[FUEL], slots[LOG] = slots[WHERE][:], FULL_TANK, []
    return slots


def run(slots: Slots, action: Action) -> None:
    """Take a legal action, in place. Errors come out raw, for `Machine.failure`."""
    frame = action._run(slots, slots[ASK], action._values)
    while frame:
        frame = frame[0](slots, frame)


OVER: Frame = (no_actions, None, None)


class Machine:
    """Filled in by the code generator, then only read."""

    words: Wording
    source: Callable[[], str]
    load_interpreter: Callable[[], Interpreter | None]

    def __init__(self, rules: Rules, mode: Mode, layout: Layout, zones: Zones, span: Span) -> None:
        self.rules = rules
        self.mode = mode
        self.layout = layout
        self.zones = zones
        self.span = span
        self.opening = layout.opening_slots()
        self.opening[FUEL] = FULL_TANK
        self._is_traced = mode.traced
        self.namespace: dict[str, Any] = {}
        #: The rule behind each line of the source, once that is written.
        self.spans: list[Span] = []
        #: Where play begins: "" for the real setup, or a scenario's name.
        self.entries: dict[str, Function] = {}
        #: A scenario's `then` lines, by the span of each.
        self.probes: dict[Span, Function] = {}
        #: Each measure, and whether it takes a seat.
        self.measures: dict[str, tuple[Function, bool]] = {}
        self.labels: dict[Function, Label] = {}
        #: By the function that lists their actions. Chance steps are in `chances`.
        self.decisions: dict[Function, DecisionKind] = {}
        self.chances: dict[Function, DecisionKind] = {}
        #: In traced builds: for a lister and an action, a function that tests its guards.
        self.explainers: dict[tuple[Function, ActionKind], Function] = {}
        #: In traced builds: by an action's name and place.
        self.legality: dict[tuple[str, Span], Legality] = {}
        #: In traced builds: by the number in a look's `Question`.
        self.sorters: list[Sorter] = []
        self.points: list[Point] = []
        self.reached: set[int] = set()
        #: A byte for each point, which the interpreter sets in place of adding to `reached`.
        self.marks = bytearray()

    @cached_property
    def interpreter(self) -> Interpreter | None:
        interpreter = self.load_interpreter()
        self.load_interpreter = lambda: interpreter  # This lets go of all that it was made from.
        return interpreter

    def take_reached(self) -> set[int]:
        reached = self.reached.copy()
        self.reached.clear()
        return reached

    def reached_since(self, taken: set[int]) -> set[int]:
        """The points reached since these were taken, which are now put back."""
        reached = self.reached.copy()
        self.reached.update(taken)
        return reached

    def begin(
        self, generator: int | None, entry: str = "", names: tuple[str, ...] | None = None
    ) -> Slots:
        """Run from the start to the first decision."""
        slots = self.opening.copy()
        slots[WHERE] = slots[WHERE].__copy__()
        slots[RANDOM], slots[NAMES] = generator, names
        if self._is_traced:
            slots[LOG] = []
        try:
            frame = self.entries[entry](slots, ())
            while frame:
                frame = frame[0](slots, frame)
        except Exception as error:
            raise self.failure(error) from None
        return slots

    def call(self, function: Function, slots: Slots, *arguments: Any) -> Any:
        """Call a generated function that only reads."""
        slots[FUEL] = FULL_TANK
        try:
            return function(slots, *arguments)
        except Exception as error:
            raise self.failure(error) from None

    def legal(self, slots: Slots) -> tuple[Action, ...]:
        return self.call(slots[ASK][0], slots, slots[ASK])  # type: ignore[no-any-return]

    def winners_by_scores(self, scores: tuple[int, ...]) -> tuple[int, ...]:
        if len(scores) != self.layout.players:
            raise Fault(f"there are {len(scores)} scores for {self.mode.players} seats")
        best = max(scores)
        return tuple([seat for seat, score in enumerate(scores) if score == best])

    def end_of_turn(self, frame: Frame) -> Frame:
        while frame and not self.labels[frame[0]].is_after_turn:
            frame = frame[1]
        if not frame:
            raise Fault("there is no turn to end here")
        return frame

    def broken(self, slots: Slots, claim: Claim, *values: Any) -> BrokenClaim:
        seen = tuple(
            (words, in_words(seen_by(shown(self.layout, slots, value, type_), None)))
            for (words, type_), value in zip(claim.watches, values, strict=True)
        )
        details = "; ".join(f"{words} is {value}" for words, value in seen)
        message = f"{claim.name} does not hold" + (f": {details}" if details else "")
        error = BrokenClaim(Problem(claim.span, message))
        error.claim, error.values = claim.name, seen
        return error

    def failure(self, error: Exception, state: Any = None, action: str | None = None) -> Exception:
        """Turn an error from generated code into one that points at the rule."""
        if isinstance(error, Fault | RecursionError):
            message = str(error) if isinstance(error, Fault) else _NO_STACK
            span, traceback = self.span, error.__traceback__
            while traceback is not None:
                if traceback.tb_frame.f_globals is self.namespace and self.spans:
                    span = self.spans[traceback.tb_lineno - 1]
                traceback = traceback.tb_next
            error = PlayError(Problem(span, message))
        if isinstance(error, PlayError) and error.state is None:
            error.state, error.action = state, action and str(action)
        return error


_NO_STACK = "Python's stack is used up; play from a program that is less deep in calls of its own"
