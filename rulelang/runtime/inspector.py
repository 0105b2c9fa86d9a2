"""`State.world`: zones, cards, groups, rows and variables by their names in the rules.

Nothing is hidden and nothing can be changed. Every name that the rules give is an attribute, so
these classes keep their own public names few.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NoReturn

from rulelang.errors import UsageError, printable, suggestion
from rulelang.runtime import layout as at
from rulelang.runtime.layout import Holding, Slots
from rulelang.runtime.machine import Machine
from rulelang.runtime.naming import place_name, seat_name
from rulelang.runtime.types import PLAYER, Kind, Type, list_of
from rulelang.runtime.values import MEMBERS

_Names = dict[str, Callable[[], Any]]
_PLAYERS = list_of(PLAYER)


class UnknownName(UsageError, AttributeError):
    """The rules have nothing of this name here."""


class _Reader:
    """Turns the values in one state's slots into the objects below."""

    def __init__(self, machine: Machine, slots: Slots) -> None:
        self.machine = machine
        self.layout = machine.layout
        self.slots = slots

    def value(self, value: Any, type_: Type) -> Any:
        if value is None:
            return None
        match type_.kind:
            case Kind.PLAYER:
                return Player(self, value)
            case Kind.CARD:
                return Card(self, value)
            case Kind.ROW:
                return Row(self, (type_.name, value))
            case Kind.ZONE | Kind.GROUP:
                return Zone(self, value)
            case Kind.CARDS:
                return tuple(Card(self, card) for card in MEMBERS[value])
            case Kind.LIST:
                return tuple(self.value(item, type_.item) for item in value)
        return value

    def later(self, value: Any, type_: Type) -> Callable[[], Any]:
        return partial(self.value, value, type_)

    def held(self, holds: Callable[[Type | None], bool], index: int) -> _Names:
        """The zones, groups and variables of one holder."""
        layout, slots = self.layout, self.slots

        def own(holdings: list[Holding]) -> Iterator[tuple[Holding, int]]:
            return ((h, h.address + index) for h in holdings if holds(h.holder))

        stored = own([*layout.variables, *layout.group_lists])
        names = {holding.name: self.later(slots[a], holding.type) for holding, a in stored}
        return names | {zone.name: self.later(a, zone.type) for zone, a in own(layout.zones)}


class _Named:
    """Has the attributes that `_names` lists."""

    _reader: _Reader
    _key: Any

    def __init__(self, reader: _Reader, key: Any) -> None:
        vars(self).update(_reader=reader, _key=key)

    def _names(self) -> _Names:
        raise NotImplementedError

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name in ("_reader", "_key"):
            raise AttributeError(name)
        names = self._names()
        if name not in names:
            raise UnknownName(f"{self!r} has no '{printable(name)}'{suggestion(name, names)}")
        return names[name]()

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a state never changes; apply an action to get the next one")

    def __delattr__(self, name: str) -> NoReturn:
        self.__setattr__(name, None)

    def __dir__(self) -> list[str]:
        return sorted(self._names())


class Inspector(_Named):
    """The whole table, as `State.world` gives it."""

    def __init__(self, machine: Machine, slots: Slots) -> None:
        super().__init__(_Reader(machine, slots), None)

    def _names(self) -> _Names:
        reader = self._reader
        layout, slots = reader.layout, reader.slots
        phase = slots[at.PHASE]
        names: _Names = {
            "players": reader.later(slots[at.IN_PLAY], _PLAYERS),
            "seats": reader.later(range(layout.players), _PLAYERS),
            "active": reader.later(slots[at.ACTIVE], PLAYER),
            "next_player": reader.later(slots[at.NEXT], PLAYER),
            "turns": lambda: slots[at.TURNS],
            "phase": lambda: None if phase is None else layout.phases[phase],
            **{seat_name(seat): reader.later(seat, PLAYER) for seat in range(layout.players)},
        }
        for name, cards in layout.card_types.items():
            names[name] = reader.later(cards, Type(Kind.CARDS))
        for name, table in layout.tables.items():
            row = Type(Kind.ROW, name)
            names[name] = reader.later(range(len(table.rows)), Type(Kind.LIST, of=row))
            names.update({word: reader.later(i, row) for i, word in enumerate(table.rows)})
        return names | reader.held(lambda holder: holder is None, 0)

    def __repr__(self) -> str:
        return "the world"


class Player(_Named, int):
    """A seat, which is also its number from 0."""

    def __new__(cls, reader: _Reader, seat: int) -> Player:
        return int.__new__(cls, seat)

    def _names(self) -> _Names:
        return self._reader.held(lambda holder: holder == PLAYER, self._key)

    def __repr__(self) -> str:
        return seat_name(self._key)


class _Word(_Named):
    """Equal to itself in any state of the game, and to its name."""

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str):
            return str(self) == other
        return type(other) is type(self) and (self._key, str(self)) == (other._key, str(other))

    def __hash__(self) -> int:
        return hash(str(self))


class Row(_Word):
    def _names(self) -> _Names:
        reader, (table, index) = self._reader, self._key
        columns = reader.layout.tables[table].columns
        return {
            "name": self.__str__,
            **{name: reader.later(cells[index], type_) for name, (type_, cells) in columns.items()},
            **reader.held(lambda holder: holder == Type(Kind.ROW, table), index),
        }

    def __repr__(self) -> str:
        return self._reader.layout.tables[self._key[0]].rows[self._key[1]]  # type: ignore[no-any-return]


class Card(_Word):
    def _names(self) -> _Names:
        reader, card = self._reader, self._key
        layout, zone = reader.layout, reader.slots[at.WHERE][card]
        own = {variable.holder for variable in layout.variables_of(card)}
        fields = ((n, t, values) for n, (t, values) in layout.card_fields.items() if card in values)
        return {
            "name": self.__str__,
            "zone": reader.later(zone, Type(Kind.ZONE)),
            "owner": reader.later(layout.owner(reader.slots, zone), PLAYER),
            **{name: reader.later(values[card], type_) for name, type_, values in fields},
            **reader.held(own.__contains__, card),
        }

    def __str__(self) -> str:
        return self._reader.layout.names[self._key]  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        return f"<{printable(str(self))}>"


class Zone(_Named):
    """A zone or a group: a sequence of cards, from the bottom up if it is ordered."""

    def _cards(self) -> tuple[Card, ...]:
        reader = self._reader
        cards = reader.machine.zones.in_order(reader.slots, self._key)
        return tuple(Card(reader, card) for card in cards)

    def _names(self) -> _Names:
        reader, address = self._reader, self._key
        layout, slots = reader.layout, reader.slots
        names = {"owner": reader.later(layout.owner(slots, address), PLAYER)}
        if address >= layout.groups_from:
            for field in layout.group_holdings(layout.group_type(slots, address)):
                names[field.name] = reader.later(slots[address + field.address], field.type)
        return names

    def __len__(self) -> int:
        return int(self._reader.slots[self._key].bit_count())

    def __iter__(self) -> Iterator[Card]:
        return iter(self._cards())

    def __getitem__(self, index: Any) -> Any:
        return self._cards()[index]

    def __eq__(self, other: object) -> bool:
        """The same place with the same cards; or, for a list, as `==` compares in the rules."""
        if isinstance(other, Zone):
            return self._key == other._key and self._cards() == other._cards()
        if not isinstance(other, list | tuple):
            return NotImplemented
        arrange = list if self._key in self._reader.machine.zones.ordered else sorted
        return bool(arrange(map(str, self)) == arrange(map(str, other)))

    def __repr__(self) -> str:
        place = place_name(self._reader.layout, self._reader.slots, self._key)
        return f"<{printable(place)}: {printable(', '.join(map(str, self))) or 'empty'}>"
