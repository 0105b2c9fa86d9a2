"""The one switch between what rules mean now, and what they meant when an old game was saved.

A saved game is played again to open it, so it must be played by the meaning that it was played by.
Each fault whose mending could change that is listed here, and is kept for format 1 alone.
"""

from __future__ import annotations

from enum import Enum, IntEnum, auto


class OldFault(Enum):
    #: A `random` in what is assigned to acts once to read it and again to write it.
    TARGET_ROLLED_TWICE = auto()
    #: In a formula, a `let` under `else` hides an outer name for the rest of the formula.
    LET_OUTLIVES_ELSE = auto()
    #: Each `spend` of an action is tested as if it were the only one.
    SPENDS_TESTED_APART = auto()
    #: Only `{name.field}` is filled, and only in a `say` or a card's name.
    FEW_BRACES_FILLED = auto()
    #: Of copies that can be told apart, the one with the lowest number comes first.
    COPY_CHOSEN_BY_NUMBER = auto()
    #: A `let` holds any card if any rule changes that name, which can reword an action.
    LET_TYPED_BY_OTHER_RULES = auto()

    #: Numbers, nested lists, actions, depth and work could each pass their limits unnoticed.
    LIMITS_LOOSELY_KEPT = auto()


class Meaning(IntEnum):
    """Its number is the version of the saved format."""

    FORMAT_1 = 1
    CURRENT = 2

    def keeps(self, fault: OldFault) -> bool:
        return self is Meaning.FORMAT_1
