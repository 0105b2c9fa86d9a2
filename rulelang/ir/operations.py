"""Every operation of the IR, declared once.

The verifier, the evaluator, the passes and the back ends all take what they know from here. No
operand is none unless its sort says that it may be: a use of an optional value goes through NEED.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from enum import Enum, auto
from typing import Any

import attrs

from rulelang.runtime import values
from rulelang.runtime.types import Kind


class Failure(Enum):
    """Why an operation can stop the game with a `values.Fault`."""

    NEVER = auto()
    NONE_USED = auto()
    NOTHING_THERE = auto()
    ZERO_DIVISOR = auto()
    OUT_OF_RANGE = auto()


class Cost(Enum):
    #: The same value seen another way. It adds nothing to an expression's size or depth.
    FREE = auto()
    STEP = auto()
    #: It goes through the lists that it is given, and a long one is paid for.
    LISTS_GIVEN = auto()
    #: It makes a list out of nothing, and a long one is paid for.
    LIST_MADE = auto()


@attrs.define(eq=False, repr=False)
class Sort:
    """The types that an operand or a result can have. `item` is the sort of a list's items."""

    kinds: tuple[Kind, ...]
    item: Sort | None = None
    may_be_none: bool = False


ANYTHING = Sort(tuple(Kind), may_be_none=True)
SOMETHING = Sort(tuple(Kind))
NUMBER = Sort((Kind.INT,))
TEST = Sort((Kind.BOOL,))
TEXT = Sort((Kind.TEXT,))
PLAYER = Sort((Kind.PLAYER,))
CARD = Sort((Kind.CARD,))
CARDS = Sort((Kind.CARDS,))
ADDRESS = Sort((Kind.ADDRESS,))
ZONE = Sort((Kind.ZONE, Kind.GROUP))
LIST = Sort((Kind.LIST,))
COLLECTION = Sort((Kind.LIST, Kind.CARDS))
NUMBERS = Sort((Kind.LIST,), NUMBER)
PLAYERS = Sort((Kind.LIST,), PLAYER)
CARD_LIST = Sort((Kind.LIST,), CARD)
PLAYER_OR_ROW = Sort((Kind.PLAYER, Kind.ROW))
HOLDER = Sort((Kind.PLAYER, Kind.ROW, Kind.CARD, Kind.GROUP, Kind.ZONE))
#: What `<` compares. Lists go item by item.
ORDERED = Sort((Kind.INT, Kind.BOOL, Kind.ROW, Kind.LIST))
ORDERED.item = ORDERED
KEYS = Sort((Kind.LIST,), ORDERED)


@attrs.define(eq=False, repr=False)
class Operation:
    """`compute` works out the result. It is None for an operation that reads the state."""

    name: str
    takes: tuple[Sort, ...]
    gives: Sort
    compute: Callable[..., Any] | None
    failure: Failure = Failure.NEVER
    cost: Cost = Cost.STEP

    @property
    def reads(self) -> bool:
        return self.compute is None


class UnaryOp(Operation):
    pass


class BinaryOp(Operation):
    pass


def _same(value: Any) -> Any:
    return value


_FREE, _LONG = Cost.FREE, Cost.LISTS_GIVEN
_NONE, _EMPTY, _RANGE = Failure.NONE_USED, Failure.NOTHING_THERE, Failure.OUT_OF_RANGE

NEED = UnaryOp("need", (ANYTHING,), SOMETHING, values.need, _NONE, _FREE)
#: A value that may hold none at some depth, as a key to compare by order. In the key none equals
#: none, and it fails only when it is really compared by order.
RANKED = UnaryOp("ranked", (ANYTHING,), ORDERED, values.ranked, _NONE, _FREE)
NOT = UnaryOp("not", (TEST,), TEST, operator.not_)
EQ = BinaryOp("eq", (ANYTHING, ANYTHING), TEST, operator.eq, cost=_LONG)
NE = BinaryOp("ne", (ANYTHING, ANYTHING), TEST, operator.ne, cost=_LONG)
LT = BinaryOp("lt", (ORDERED, ORDERED), TEST, operator.lt, cost=_LONG)
LE = BinaryOp("le", (ORDERED, ORDERED), TEST, operator.le, cost=_LONG)

# Numbers
ADD = BinaryOp("add", (NUMBER, NUMBER), NUMBER, operator.add)
SUB = BinaryOp("sub", (NUMBER, NUMBER), NUMBER, operator.sub)
MUL = BinaryOp("mul", (NUMBER, NUMBER), NUMBER, operator.mul)
DIV = BinaryOp("div", (NUMBER, NUMBER), NUMBER, values.quotient, Failure.ZERO_DIVISOR)
MOD = BinaryOp("mod", (NUMBER, NUMBER), NUMBER, values.remainder, Failure.ZERO_DIVISOR)
ABS = UnaryOp("abs", (NUMBER,), NUMBER, abs)
BOUNDED = UnaryOp("bounded", (NUMBER,), NUMBER, values.bounded, _RANGE)

# Lists
SPAN = BinaryOp("span", (NUMBER, NUMBER), NUMBERS, values.span, _RANGE, Cost.LIST_MADE)
SHORT = UnaryOp("short", (LIST,), LIST, values.short, _RANGE)
LENGTH = UnaryOp("length", (LIST,), NUMBER, len)
NONEMPTY = UnaryOp("nonempty", (COLLECTION,), TEST, bool)
TOTAL = UnaryOp("total", (NUMBERS,), NUMBER, sum, cost=_LONG)
FIRST = UnaryOp("first", (LIST,), ANYTHING, values.first, _EMPTY)
LAST = UnaryOp("last", (LIST,), ANYTHING, values.last, _EMPTY)
LARGEST = UnaryOp("largest", (KEYS,), ORDERED, values.largest, _EMPTY, _LONG)
SMALLEST = UnaryOp("smallest", (KEYS,), ORDERED, values.smallest, _EMPTY, _LONG)
DISTINCT = UnaryOp("distinct", (LIST,), LIST, values.distinct, cost=_LONG)
CONCAT = BinaryOp("concat", (LIST, LIST), LIST, operator.concat, cost=_LONG)
WITHOUT = BinaryOp("without", (LIST, LIST), LIST, values.without, cost=_LONG)
CONTAINS = BinaryOp("contains", (ANYTHING, LIST), TEST, lambda one, items: one in items, cost=_LONG)
#: The item at a position from 1.
ITEM = BinaryOp("item", (LIST, NUMBER), ANYTHING, values.item, _RANGE)
#: The item at a place from 0 that the list is known to have.
NTH = BinaryOp("nth", (LIST, NUMBER), ANYTHING, operator.getitem)
LAST_ITEMS = BinaryOp("last_items", (LIST, NUMBER), LIST, values.last_items, cost=_LONG)
ARRANGED = BinaryOp("arranged", (LIST, KEYS), LIST, values.arranged, cost=_LONG)

# Texts
DIGITS = UnaryOp("digits", (NUMBER,), TEXT, str)
#: Some texts as one, with the second operand between them.
JOINED = BinaryOp("joined", (Sort((Kind.LIST,), TEXT), TEXT), TEXT, values.joined, _RANGE, _LONG)

# Sets of cards
SIZE = UnaryOp("size", (CARDS,), NUMBER, int.bit_count)
SINGLE = UnaryOp("single", (CARD,), CARDS, lambda card: 1 << card)
MEMBERS = UnaryOp("members", (CARDS,), CARD_LIST, values.cards_in)
GATHER = UnaryOp("gather", (CARD_LIST,), CARDS, values.gather, cost=_LONG)
MERGE = UnaryOp("merge", (Sort((Kind.LIST,), CARDS),), CARDS, values.merge, cost=_LONG)
UNION = BinaryOp("union", (CARDS, CARDS), CARDS, operator.or_)
INTER = BinaryOp("inter", (CARDS, CARDS), CARDS, operator.and_)
MINUS = BinaryOp("minus", (CARDS, CARDS), CARDS, lambda cards, unwanted: cards & ~unwanted)
HAS = BinaryOp("has", (CARD, CARDS), TEST, lambda card, cards: bool(cards >> card & 1))

# Seats and rows
#: A player's or a row's place, from 0, and the reverse.
ORDINAL = UnaryOp("ordinal", (PLAYER_OR_ROW,), NUMBER, _same, cost=_FREE)
AT_ORDINAL = UnaryOp("at_ordinal", (NUMBER,), PLAYER_OR_ROW, _same, cost=_FREE)
#: The seat with a number from 1, at a table of some size.
SEAT = BinaryOp("seat", (NUMBER, NUMBER), PLAYER, values.seat, _RANGE)
CLOCKWISE = BinaryOp("clockwise", (PLAYERS, PLAYER), PLAYERS, values.clockwise)
OTHERS = BinaryOp("others", (PLAYERS, PLAYER), PLAYERS, values.others)
LEFT_OF = BinaryOp("left_of", (PLAYERS, PLAYER), PLAYER, values.left_of, _EMPTY)

# Zones and slots
#: A holder's own slot or zone, given the constant address of the first holder's.
OFFSET = BinaryOp("offset", (HOLDER, ADDRESS), Sort((Kind.ADDRESS, Kind.ZONE)), operator.add)
#: Whether a zone is a group, given the constant address past the last declared zone.
IS_GROUP = BinaryOp("is_group", (ZONE, ADDRESS), TEST, operator.ge)
CARDS_IN = UnaryOp("cards_in", (ZONE,), CARDS, None)
ZONE_OF = UnaryOp("zone_of", (CARD,), ZONE, None)
OWNER = UnaryOp("owner", (ZONE,), Sort((Kind.PLAYER,), may_be_none=True), None)
IN_ORDER = UnaryOp("in_order", (ZONE,), CARD_LIST, None)
#: MEMBERS, with the copies of each card in the order of their places.
BY_PLACE = UnaryOp("by_place", (CARDS,), CARD_LIST, None)
#: The cards that a draw picks among, when no card is known to be next.
BAG = UnaryOp("bag", (ZONE,), CARDS, None)
NEXT_CARD = UnaryOp("next_card", (ZONE,), Sort((Kind.CARD,), may_be_none=True), None)

ALL = tuple(value for value in globals().values() if isinstance(value, Operation))


def _flattened(items: list[Any], parts: list[Any]) -> tuple[Any, ...]:
    values.short(range(sum(map(len, parts))))
    return tuple(item for part in parts for item in part)


def _best(pick: Callable[..., Any]) -> Callable[[list[Any], list[Any]], tuple[Any, ...]]:
    def compute(items: list[Any], keys: list[Any]) -> tuple[Any, ...]:
        best = pick(keys, default=None)
        return tuple(item for item, key in zip(items, keys, strict=True) if key == best)

    return compute


class LoopKind(Enum):
    """What a loop makes of the items that pass its test, and of its body's value for each.

    A loop costs its test and its body, once for each item. ANY and KEEP have TRUE for a body.
    """

    MAP = LIST, ANYTHING, LIST, lambda items, results: tuple(results)
    FLAT = LIST, LIST, LIST, _flattened, _RANGE
    MERGED = LIST, CARDS, CARDS, lambda items, results: values.merge(results)
    SUM = LIST, NUMBER, NUMBER, lambda items, results: sum(results)
    ANY = LIST, TEST, TEST, lambda items, results: bool(items), Failure.NEVER, True
    FIND = LIST, ANYTHING, ANYTHING, lambda items, results: values.first(results), _EMPTY, True
    KEEP = CARDS, TEST, CARDS, lambda items, results: values.gather(items)
    HIGHEST = LIST, ORDERED, LIST, _best(max)
    LOWEST = LIST, ORDERED, LIST, _best(min)

    def __init__(
        self,
        source: Sort,
        body: Sort,
        gives: Sort,
        compute: Callable[[list[Any], list[Any]], Any],
        failure: Failure = Failure.NEVER,
        stops_at_first: bool = False,
    ) -> None:
        self.takes = source, TEST, body
        self.gives = gives
        self.compute = compute
        self.failure = failure
        self.stops_at_first = stops_at_first
