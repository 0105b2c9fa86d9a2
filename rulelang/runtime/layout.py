"""Where a compiled game keeps each thing in a state's flat list of slots.

Values are plain: a player, a table row and a card are small numbers, a set of cards is a bit
mask, a list is a tuple, and a zone or a group is the address of the slot that holds its cards.

    | engine | plain zones | listed zones | their orders | their bottoms | variables | groups... |

A listed zone has cards in known positions: it is ordered, or it is shuffled and the rules put
cards on top of or under it. Groups are blocks of [cards, home, fields..., identity], added as
they form.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from enum import StrEnum, auto
from functools import cached_property
from typing import Any, NamedTuple

from rulelang.errors import Span
from rulelang.meaning import Meaning
from rulelang.runtime.types import Kind, Order, Type
from rulelang.runtime.watchers import Watcher, is_among

Slots = list[Any]

(
    ASK,  # (lister, seat, frame, *arguments) of the pending decision
    RANDOM,
    FUEL,
    WHERE,  # the zone of each card
    LOG,  # what has happened in this step; traced builds only
    RESULT,  # what an action hands back to the rule that asked for it
    ACTIVE,
    NEXT,
    TURNS,
    PHASE,
    IN_PLAY,
    ENDING,
    WINNERS,
    SCORES,
    EMPTIED,  # groups that dissolved this turn; a rule may still hold them
    SPARE,  # group blocks that may be used again
    SKIP_TO,  # the phase in which a scenario starts
    RESIGNED,  # the seats that have resigned, in order
    FORMED,  # how many groups have formed, which gives the next its identity
    NAMES,  # what people call the seats, or None
    BOX,  # the zone of cards that are out of the game
) = range(21)

GROUP_HOME = 1
GROUP_FIELDS = 2


class SeenBy(StrEnum):
    ALL = auto()
    OWNER = auto()
    OTHERS = auto()
    NOBODY = auto()
    #: The players that an expression gives.
    SOME = auto()


# Hot paths test these, and in Python 3.11 a member of an enum is slow to look up.
_CARD, _PLAYER = Kind.CARD, Kind.PLAYER
#: The bit mask of every seat, at a table of any size.
EVERYONE = -1


class Holding(NamedTuple):
    """A variable, zone or list of groups: one slot, or one for each player, row or card.

    For a field of a group, `address` is the offset in the group's block.
    """

    name: str
    type: Type
    holder: Type | None
    address: int
    copies: int
    span: Span
    seen_by: SeenBy = SeenBy.ALL
    #: For each copy, the seats that see it, as a bit mask. Empty if everyone sees every copy.
    audiences: tuple[int, ...] = ()

    @property
    def addresses(self) -> range:
        return range(self.address, self.address + self.copies)

    @property
    def is_per_card(self) -> bool:
        return self.holder is not None and self.holder.kind == _CARD

    @property
    def is_secret(self) -> bool:
        return bool(self.audiences)

    @property
    def is_ever_seen(self) -> bool:
        return not self.audiences or any(self.audiences)

    def audience(self, copy: int) -> int:
        """The seats that see one copy. All groups of a type share copy 0."""
        return self.audiences[copy] if self.audiences else EVERYONE

    def is_shown(self, copy: int, seat: Watcher) -> bool:
        """Whether a seat sees one copy. None stands for all the seats together."""
        return is_among(seat, self.audience(copy))


class Table(NamedTuple):
    rows: tuple[str, ...]
    columns: dict[str, tuple[Type, tuple[Any, ...]]]


class Layout:
    """Filled in by the compiler, then only read."""

    def __init__(self, players: int, meaning: Meaning = Meaning.CURRENT) -> None:
        self.players = players
        #: All the seats, as a bit mask.
        self.everyone = (1 << players) - 1
        self.meaning = meaning
        self.tables: dict[str, Table] = {}
        self.words: dict[str, tuple[str, ...]] = {}
        #: Each card's name. Copies of a card are neighbours, and `faces` gives the first of them.
        self.names: list[str] = []
        self.faces: list[int] = []
        #: The name now of each card that a variant has renamed.
        self.renamed: dict[str, str] = {}
        #: The note of each card that has one, by the card's name.
        self.notes: dict[str, str] = {}
        self.card_types: dict[str, int] = {}
        self.card_fields: dict[str, tuple[Type, dict[int, Any]]] = {}
        self.homes: list[int] = []
        self.zones: list[Holding] = []
        self.variables: list[Holding] = []
        self.group_lists: list[Holding] = []
        #: For each group type, the fields that name a group, then its variables.
        self.group_fields: dict[str, list[Holding]] = {}
        self.group_variables: dict[str, list[Holding]] = {}
        #: Secret choices in progress: (what each seat chose, what it chose from).
        self.sealed: list[tuple[Holding, Holding]] = []
        #: For each zone with `top seen by`, the seats that see its top card.
        self.tops: dict[int, int] = {}
        #: Whether some `random` is not seen by everyone.
        self.has_secret_chance = False
        self.phases: list[str] = []
        self.listed_from = 0
        self.listed_count = 0
        self.reads_turns = False
        #: Whether a player who is out can come back.
        self.restores = False
        #: If rules run after a resignation: the slot that lists the seats for which they have.
        self.answered_at: int | None = None
        #: Whether some rule looks at the top of a zone, and so may fix the top of a shuffled one.
        self.has_looks = False
        self.initial: Slots = [None] * BOX
        self.initial[ACTIVE] = self.initial[NEXT] = self.initial[TURNS] = self.initial[FORMED] = 0
        self.initial[IN_PLAY] = tuple(range(players))
        self.initial[SCORES] = (0,) * players
        self.initial[WINNERS] = self.initial[EMPTIED] = self.initial[SPARE] = ()
        self.initial[RESIGNED] = ()
        #: What `view_text.py` remembers of this layout.
        self.view_forms: Any = None
        self._by_address: dict[int, Holding] = {}
        self._ranks: dict[int, tuple[int, int, int]] = {}

    @property
    def groups_from(self) -> int:
        return len(self.initial)

    @property
    def group_size(self) -> int:
        return self.group_id + 1

    @property
    def group_id(self) -> int:
        """Where in its block a group has its identity."""
        sizes = (len(f) + len(self.group_variables[n]) for n, f in self.group_fields.items())
        return GROUP_FIELDS + max(sizes, default=0)

    @cached_property
    def card_ranks(self) -> dict[str, int]:
        """By a card's name, a number that sorts it as the decks do."""
        return dict(zip(self.names, self.faces, strict=True))

    @property
    def zone_addresses(self) -> list[int]:
        return [address for zone in self.zones for address in zone.addresses]

    @property
    def is_all_in_sight(self) -> bool:
        """Whether there is no secret choice or chance, and no hidden zone besides the box.

        Then anyone can work out even the variables that they do not see.
        """
        zones = (zone for zone in self.zone_addresses if zone != BOX)
        are_zones_open = all(self.audience(zone) == self.everyone for zone in zones)
        return are_zones_open and not self.sealed and not self.has_secret_chance

    @property
    def has_card_variables(self) -> bool:
        return any(variable.is_per_card for variable in self.variables)

    @property
    def all_group_variables(self) -> list[Holding]:
        return [variable for own in self.group_variables.values() for variable in own]

    def group_holdings(self, kind: str) -> list[Holding]:
        """The fields of a type of group, then its variables."""
        return [*self.group_fields[kind], *self.group_variables[kind]]

    def every_value(self, type_: Type) -> tuple[Any, ...] | None:
        """All the players, rows, truth values or words of a type. None for any other type."""
        every: Iterable[Any]
        match type_.kind:
            case Kind.PLAYER:
                every = range(self.players)
            case Kind.ROW:
                every = range(len(self.tables[type_.name].rows))
            case Kind.BOOL | Kind.WORD:
                every = self.words.get(type_.name, (False, True))
            case _:
                return None
        return (*every, None) if type_.optional else tuple(every)

    def variables_of(self, card: int) -> list[Holding]:
        """The variables that a card has, by its types."""
        pairs = ((v, v.holder.name) for v in self.variables if v.holder and v.is_per_card)
        return [variable for variable, type_ in pairs if self.card_types[type_] >> card & 1]

    def is_group(self, place: int) -> bool:
        return place >= len(self.initial)

    def opening_slots(self) -> Slots:
        """The slots before setup, with every card in its deck's zone."""
        slots = self.initial.copy()
        slots[WHERE] = array("H", self.homes)
        for card, zone in enumerate(self.homes):
            slots[zone] |= 1 << card
            if self.holding(zone).type.name == Order.ORDERED:
                slots[zone + self.listed_count] = (card, *slots[zone + self.listed_count])
        return slots

    def holding(self, address: int) -> Holding:
        """The zone, variable or list of groups that has this slot."""
        if not self._by_address:
            holdings = [*self.zones, *self.variables, *self.group_lists]
            self._by_address = {address: h for h in holdings for address in h.addresses}
        return self._by_address[address]

    def group_type(self, slots: Slots, group: int) -> str:
        return self.holding(slots[group + GROUP_HOME]).type.item.name

    def owner(self, slots: Slots, zone: int) -> int | None:
        """The seat that has this zone or group, if one does."""
        if zone >= len(self.initial):
            zone = slots[zone + GROUP_HOME]
        holding = self.holding(zone)
        is_owned = holding.holder is not None and holding.holder.kind == _PLAYER
        return zone - holding.address if is_owned else None

    def audience(self, address: int) -> int:
        """The seats that see a variable, or all the cards in a zone or group, as a bit mask."""
        if address < len(self.initial) and (holding := self.holding(address)).audiences:
            return holding.audiences[address - holding.address]
        return self.everyone

    def top_card(self, slots: Slots, zone: int) -> int | None:
        """The top card of an ordered zone."""
        cards = slots[zone + self.listed_count]
        return cards[-1] if cards else None

    def card_audience(self, slots: Slots, card: int) -> int:
        """The seats that see a card where it lies."""
        zone = slots[WHERE][card]
        if zone in self.tops and self.top_card(slots, zone) == card:
            return self.audience(zone) | self.tops[zone]
        return self.audience(zone)

    def shows_positions(self, zone: int) -> bool:
        """Whether all see from where in a zone a card leaves, as whoever holds it picks blind."""
        if zone >= len(self.initial):
            return False
        audience, owner = self.audience(zone), self.owner([], zone)
        return not audience or (owner is not None and not audience >> owner & 1)

    def place_rank(self, slots: Slots, zone: int) -> tuple[int, int, int]:
        """Sorts zones as the rules declare them, then groups as they lie.

        Saved games refer to this order, so it must not rest on addresses.
        """
        if zone >= len(self.initial):
            home = slots[zone + GROUP_HOME]
            return 1, home, slots[home].index(zone) if slots[zone] else -1
        if not self._ranks:
            zones = enumerate(self.zones)
            self._ranks = {z.address + i: (0, n, i) for n, z in zones for i in range(z.copies)}
        return self._ranks[zone]
