"""The one switch between what rules mean now, and what they meant when an old game was saved.

A saved game is played again to open it, so it must be played by the meaning that it was played by.
Each fault whose mending could change that is listed here, and is kept for format 1 alone.
"""

from __future__ import annotations

from enum import Enum, IntEnum, auto


class OldFault(Enum):
    TARGET_ROLLED_TWICE = auto()
    LET_OUTLIVES_ELSE = auto()
    SPENDS_TESTED_APART = auto()
    FEW_BRACES_FILLED = auto()
    COPY_CHOSEN_BY_NUMBER = auto()
    LET_TYPED_BY_OTHER_RULES = auto()

    LIMITS_LOOSELY_KEPT = auto()

    REVEALED_IN_DECK_ORDER = auto()


class Meaning(IntEnum):
    """Its number is the version of the saved format."""

    FORMAT_1 = 1
    CURRENT = 2

    def keeps(self, fault: OldFault) -> bool:
        return self is Meaning.FORMAT_1
