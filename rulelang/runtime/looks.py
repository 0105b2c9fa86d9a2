"""How a traced build says that its rules use hidden cards."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Set
from enum import Enum, Flag, StrEnum, auto
from typing import Any, NamedTuple

import attrs

from rulelang.runtime.layout import BOX, WHERE, Layout, Slots
from rulelang.runtime.naming import cards_held
from rulelang.runtime.types import Type
from rulelang.runtime.values import MEMBERS, merge

#: Splits the game's cards into sets that one statement treats alike, given the values it uses.
Sorter = Callable[[tuple[Any, ...]], list[int]]


class Look(StrEnum):
    """The events by which a traced build says that a rule uses cards. See `ir/secrecy.py`.

    Each tells first whether what is worked out may be kept unseen. The first three then give
    their `Question`: a sorter's number or none, how many values it takes, and those values.
    """

    #: Then the cards looked for, whether only the first copy matters, and the zones.
    IN_ZONES = auto()
    AT_CARDS = auto()
    #: Then whether only the first card found is moved, the zone, and where the cards go.
    SEARCH = auto()
    TO_MOVE = auto()
    #: `random` gave a card, and nobody is told which.
    BY_CHANCE = auto()
    #: A rule takes up secret choices and may keep them, between its `BEGUN` and its `ENDED`.
    #: What it tells first is whether they may outlast that too.
    AT_SECRETS = auto()
    BEGUN = auto()
    ENDED = auto()


#: The looks that rest on all that a zone holds.
IN_A_ZONE = Look.IN_ZONES, Look.SEARCH


class Prying(Flag):
    """How an action's being legal may rest on hidden cards."""

    #: On which cards it is given or chooses.
    AT_CHOICE = auto()
    #: On the other cards that its player holds.
    AT_OWN = auto()
    #: So that one card more may as well allow it as forbid it.
    UNEVENLY = auto()
    #: So that one card more may forbid it.
    AGAINST_OWN = auto()
    AT_OTHERS = auto()
    #: It may offer the cards of a zone that its player cannot see.
    NAMES_OTHERS = auto()
    #: It is a secret choice, and a trigger may use it at once.
    TRIGGERS = auto()


class Dealing(Enum):
    """What a game does with its hidden cards. See `ir/dealing.py`."""

    #: It moves them, and uses those that players name until the turn ends.
    PLAIN = auto()
    #: The same, but what it works out from a named card may last.
    KEEPING = auto()
    INTRICATE = auto()


class Legality(NamedTuple):
    prying: Prying
    #: The cards that the guards look for in hidden zones. Of the rest, only the number matters.
    sought: int


class Question(NamedTuple):
    """All that a look asks of each card: which of the sets of one of `Machine.sorters` has it."""

    sorter: int
    values: tuple[Any, ...]


@attrs.frozen
class Looked:
    """A rule used some cards that not everyone sees, or looked for `sought` among them."""

    look: Look
    zone: int
    cards: int
    is_kept: bool
    sought: int = 0
    #: None if the rule may tell any card from any other.
    question: Question | None = None
    #: For a search, whose sorter gives the cards sought and then the rest: where they go.
    to: int = BOX
    is_first: bool = False


def looks_in(
    layout: Layout,
    hidden: Set[int],
    slots: Slots,
    look: Look,
    types: tuple[Type, ...],
    values: tuple[Any, ...],
) -> Iterator[Looked]:
    """The journal's entries for one event. `hidden` has the zones that not everyone sees."""
    is_kept, question, start = values[0], None, 1
    if look in (Look.IN_ZONES, Look.AT_CARDS, Look.SEARCH):
        start = 3 + values[2]
        question = None if values[1] is None else Question(values[1], values[3:start])
    if look in (Look.BY_CHANCE, Look.AT_SECRETS, Look.BEGUN, Look.ENDED):
        yield Looked(look, BOX, 0, is_kept)
    elif look is Look.SEARCH:
        is_first, zone, to = values[start:]
        if zone in hidden and slots[zone]:
            yield Looked(look, zone, slots[zone], is_kept, 0, question, to, is_first)
    elif look is Look.IN_ZONES:
        sought, is_one, *zones = values[start:]
        for zone in hidden & {*zones}:
            if cards := slots[zone]:
                found = cards & sought
                cards = found & -found if is_one else cards
                yield Looked(look, zone, cards, is_kept and not is_one, sought, question)
    elif cards := merge(list(map(cards_held, values[start:], types[start:]))):
        for zone, audience in layout.tops.items() if look is Look.AT_CARDS else ():
            if audience.bit_count() == layout.players and slots[zone]:
                cards &= ~(1 << slots[zone + layout.listed_count][-1])
        for zone in {slots[WHERE][card] for card in MEMBERS[cards]}:
            if zone in hidden or (look is Look.TO_MOVE and layout.sealed):
                yield Looked(look, zone, cards & slots[zone], is_kept, 0, question)
