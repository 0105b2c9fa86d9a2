"""SKELETON: the names are fixed; the table (signature, purity, failure, cost) is to be filled in."""

from __future__ import annotations

import attrs


@attrs.frozen(eq=False)
class UnaryOp:
    name: str


@attrs.frozen(eq=False)
class BinaryOp:
    name: str


NOT = UnaryOp("not")
ABS = UnaryOp("abs")
NEED = UnaryOp("need")  # T or none -> T. Every use of an optional value goes through this.
BOUNDED = UnaryOp("bounded")
SHORT = UnaryOp("short")
#: A list that may hold none at some depth -> a key for LT, LE, HIGHEST, LOWEST and ARRANGED, in
#: which none equals none, and fails with NONE_USED only if it is really compared by order.
RANKED = UnaryOp("ranked")
LENGTH = UnaryOp("length")
TOTAL = UnaryOp("total")
NONEMPTY = UnaryOp("nonempty")  # cards or list
FIRST = UnaryOp("first")
LAST = UnaryOp("last")
LARGEST = UnaryOp("largest")
SMALLEST = UnaryOp("smallest")
DISTINCT = UnaryOp("distinct")
SIZE = UnaryOp("size")
SINGLE = UnaryOp("single")
MEMBERS = UnaryOp("members")
GATHER = UnaryOp("gather")
MERGE = UnaryOp("merge")
ORDINAL = UnaryOp("ordinal")  # player or row -> its place, from 0
AT_ORDINAL = UnaryOp("at_ordinal")  # the reverse
CARDS_IN = UnaryOp("cards_in")  # zone or group -> cards (was load(zone))
ZONE_OF = UnaryOp("zone_of")  # card -> zone (was where)
OWNER = UnaryOp("owner")
IN_ORDER = UnaryOp("in_order")
BAG = UnaryOp("bag")
NEXT_CARD = UnaryOp("next_card")  # zone -> card or none

ADD = BinaryOp("add")
SUB = BinaryOp("sub")
MUL = BinaryOp("mul")
DIV = BinaryOp("div")
MOD = BinaryOp("mod")
EQ = BinaryOp("eq")
NE = BinaryOp("ne")
LT = BinaryOp("lt")
LE = BinaryOp("le")
SPAN = BinaryOp("span")
CONCAT = BinaryOp("concat")
WITHOUT = BinaryOp("without")
CONTAINS = BinaryOp("contains")  # (item, list)
ITEM = BinaryOp("item")  # (list, position from 1)
LAST_ITEMS = BinaryOp("last_items")
ARRANGED = BinaryOp("arranged")
UNION = BinaryOp("union")
INTER = BinaryOp("inter")
MINUS = BinaryOp("minus")
HAS = BinaryOp("has")  # (card, cards)
CLOCKWISE = BinaryOp("clockwise")  # (seats, seat)
OTHERS = BinaryOp("others")
LEFT_OF = BinaryOp("left_of")
SEAT = BinaryOp("seat")  # (number from 1, table size)
#: (player, row, card, group or zone; a constant ADDRESS) -> an ADDRESS, or a zone: the holder's own slot.
OFFSET = BinaryOp("offset")
#: (zone, the constant ADDRESS past the last declared zone) -> whether the zone is a group.
IS_GROUP = BinaryOp("is_group")
