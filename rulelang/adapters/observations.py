"""A seat's view as an array of fixed length.

`Observations.array` reads only the view, so it cannot leak. The table of readings gives the same
array straight from a state, many times as fast, whenever every value finds room.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from hashlib import blake2b
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulelang import Game, View, engine
from rulelang.adapters.features import Feature, Features, Sheet, Writer
from rulelang.engine import DecisionKind, Holding, Kind, Mode, Order, Type, label, readings

LISTED_GROUPS = 16
_DIGEST_PARTS = 4
_LEFT_OUT: Any = object()
_UNFIT = readings.Unfit()
Path = tuple[str | int, ...]
Source = readings.Source
Status = readings.Status


class _Named(NamedTuple):
    """The variables of a group or a card."""

    write: Writer
    sources: tuple[Source, ...]


class Observations:
    """`parts` has the slice of the array for each part of a view, by its path in the view.

    With `is_whole`, there is room for what no seat sees too, and only the table can fill it.
    """

    def __init__(self, game: Game, mode: Mode, *, is_whole: bool = False) -> None:
        self._layout = layout = engine.layout(game, mode.players)
        self._is_whole = is_whole
        self._writers: list[tuple[Path, Writer]] = []
        self._homes: list[tuple[Path, int]] = []
        self.features = features = Features(layout, is_whole=is_whole)
        self.table = readings.Table(layout)
        self.parts: dict[str, slice] = {}
        self._status(engine.outline(game).endings)
        self._add(("decision",), partial(self._decision, engine.decisions(game, mode.players)))
        self._each(layout.zones, "zones", self._zone)
        self._each(layout.group_lists, "groups", self._groups)
        self._each(self._with_room(layout.variables), "variables", self._variable)
        self._add(("cards",), self._card_variables)
        if is_whole:
            self._add(("sealed",), self._every_pick)
        else:
            self.parts["rest"] = slice(features.reserve(_DIGEST_PARTS), features.size)
        self.low = np.array(features.low, np.float32)
        self.high = np.array(features.high, np.float32)

    def array(self, view: View) -> NDArray[np.float32]:
        data = view.to_dict()
        for path, _ in self._homes:
            for group in _at(data, path):
                group.pop("id", None)  # It tells of the past, and would reach the digest.
        groups = {
            group["name"]: (home, number)
            for path, home in self._homes
            for number, group in enumerate(_at(data, path), start=1)
        }
        values = np.zeros(len(self.low), np.float32)
        sheet = Sheet(values.data, groups)
        for path, write in self._writers:
            if (value := _at(data, path)) is not _LEFT_OUT:
                write(sheet, value)
        if sheet.rest:
            digest = blake2b(ascii(sheet.rest).encode(), digest_size=4 * _DIGEST_PARTS).digest()
            values[self.parts["rest"]] = ((np.frombuffer(digest, "<u4") >> 8) + 1) / 2**24
        return values

    def _add(self, path: Path, reserve: Callable[[], Writer]) -> int:
        start = self.features.size
        self._writers.append((path, reserve()))
        self.parts[".".join(map(str, path))] = slice(start, self.features.size)
        return start

    def _status(self, endings: Iterable[str]) -> None:
        features, table, seats = self.features, self.table, range(self._layout.players)

        def add(key: str, address: int, reserve: Callable[[], Feature]) -> None:
            self._add((key,), lambda: self._from(address, reserve()))

        def scores() -> Feature:
            start, each = features.size, [features.number() for _ in seats]
            features.share_by_seat(start)
            return features.items(each)

        if not self._is_whole:
            table.seat_at = self._add(("seat",), lambda: features.one_of(seats).write)
        table.player_at = self._add(("player",), lambda: features.seat().write)
        add("active", Status.ACTIVE, features.seat)
        add("next_player", Status.NEXT, features.seat)
        add("in_play", Status.IN_PLAY, features.seats)
        add("winners", Status.WINNERS, features.seats)
        add("turns", Status.TURNS, partial(features.number, 0))
        add("phase", Status.PHASE, partial(features.one_of, self._layout.phases))
        table.is_over_at = self._add(("is_over",), lambda: features.number(0, 1).write)
        add("ending", Status.ENDING, partial(features.word, endings))
        add("scores", Status.SCORES, scores)

    def _from(self, address: int, feature: Feature) -> Writer:
        self.table.sources.append(Source(int(address), feature.reading))
        return feature.write

    def _each(
        self, holdings: list[Holding], key: str, reserve: Callable[[Holding, int, Path], Writer]
    ) -> None:
        """Make room for every copy of these holdings."""
        for holding in holdings:
            holder, start = holding.holder, self.features.size
            is_per_seat = holder is not None and holder.kind == Kind.PLAYER
            for index in range(0 if holding.is_per_card else holding.copies):
                owner: Path = ("table",)
                if holder:
                    row = ("rows", holder.name, label(self._layout, index, holder))
                    owner = ("players", index) if is_per_seat else row
                path = (*owner, key, holding.name)
                self._add(path, partial(reserve, holding, index, path))
            if is_per_seat:
                self.features.share_by_seat(start)

    def _decision(self, decisions: list[DecisionKind]) -> Writer:
        """Decisions share the room for an argument of the same name and type."""
        features, start = self.features, self.features.size
        contexts: dict[tuple[Any, ...], dict[str, Type]] = {}
        for decision in decisions:
            contexts.setdefault(self._key(decision), _context(decision))
        write_kind = features.one_of(contexts).write
        entries = {key: entry for entry, key in enumerate(contexts, start)}
        arguments = dict.fromkeys(pair for context in contexts.values() for pair in context.items())
        rooms = {pair: features.value(pair[1]) for pair in arguments}
        write_sealed = _ignore if self._is_whole else self._own_picks()

        def question(decision: DecisionKind) -> readings.Question:
            key, is_pick = self._key(decision), any(action.part for action in decision.actions)
            indices = {name: index for index, (name, _) in enumerate(decision.context)}
            found = [
                readings.Argument(
                    indices[name],
                    rooms[name, type_].reading if contexts[key][name] == type_ else _UNFIT,
                    is_private=is_pick and type_.kind == Kind.INT,
                )
                for name, type_ in _context(decision).items()
            ]
            return readings.Question(entries[key], tuple(found))

        def write(sheet: Sheet, decision: Any) -> None:
            if decision is not None:
                kind = (decision["name"], decision["note"], *decision["context"])
                write_kind(sheet, kind)
                for name, value in decision["context"].items():
                    if value is not None:
                        rooms[name, contexts[kind][name]].write(sheet, value)
                write_sealed(sheet, decision["sealed"])

        self.table.questions = {decision: question(decision) for decision in decisions}
        return write

    def _key(self, decision: DecisionKind) -> tuple[Any, ...]:
        """What tells decisions apart. A view has no types."""
        context = _context(decision)
        return decision.name, decision.note, *(context.items() if self._is_whole else context)

    def _own_picks(self) -> Writer:
        """A view holds the picks of one secret choice, and does not say from which line it is."""
        rooms: list[tuple[Type, Feature]] = []
        for _, line in groupby(self._layout.sealed, lambda pair: pair[0].span):
            for position, (choice, made) in enumerate(line):
                if position == len(rooms):
                    rooms.append((choice.type, self.features.value(choice.type)))
                type_, feature = rooms[position]
                reading = feature.reading if type_ == choice.type else _UNFIT
                pick = readings.Pick(made.address, choice.address, position, reading)
                self.table.picks.append(pick)
        self.table.picks_at = self.features.size
        return self.features.items([feature for _, feature in rooms]).write

    def _every_pick(self) -> Writer:
        for choice, _ in self._layout.sealed:
            for address in choice.addresses:
                self._from(address, self.features.value(choice.type))
        return _ignore

    def _zone(self, holding: Holding, index: int, _: Path) -> Writer:
        features, layout, sources = self.features, self._layout, self.table.sources
        address, audience = holding.address + index, holding.audience(index)
        orders = readings.orders_of(layout, holding, address)
        has_cards = holding.is_ever_seen or self._is_whole
        has_top = address in layout.tops and not self._is_whole

        sources.append(Source(address, readings.Size(features.size)))
        write_count = features.number(0, len(layout.names)).write
        if has_cards:
            sources.append(Source(address, readings.Contents(features.size), audience))
        write_cards = features.counts(features.copies if has_cards else {})
        write_depths = None
        if self._is_whole or (has_cards and holding.type.name == Order.ORDERED):
            for order in orders:
                sources.append(Source(order, readings.Depths(features.size), audience))
                write_depths = features.card_numbers()
        if has_top:
            sources.append(Source(orders[0], readings.Top(features.size)))
        write_top = features.one_of(features.copies if has_top else ()).write

        def write(sheet: Sheet, zone: Any) -> None:
            write_count(sheet, zone["count"])
            write_top(sheet, zone.get("top"))
            if zone["cards"]:
                write_cards(sheet, zone["cards"])
                if write_depths:
                    from_top = enumerate(reversed(zone["cards"]), start=1)
                    write_depths(sheet, ((name, depth) for depth, name in from_top))

        return write

    def _groups(self, holding: Holding, index: int, path: Path) -> Writer:
        layout, features = self._layout, self.features
        address, kind = holding.address + index, holding.type.item.name
        self._homes.append((path, address))
        self.table.sources.append(Source(address, readings.Members(features.size)))
        write_members = features.card_numbers()

        def one_group() -> Feature:
            size = Source(0, readings.Size(features.size))
            write_size = features.number(0, len(layout.names)).write
            fields = self._named(layout.group_fields[kind], 0)
            variables = self._named(self._with_room(layout.group_variables[kind]), 0)

            def write(sheet: Sheet, group: Any) -> None:
                write_size(sheet, len(group["cards"]))
                fields.write(sheet, group["fields"])
                variables.write(sheet, group["variables"])

            return Feature(write, readings.Group((size, *fields.sources, *variables.sources)))

        room = min(LISTED_GROUPS, len(layout.names))
        write_each = self._from(address, features.items([one_group() for _ in range(room)]))

        def write(sheet: Sheet, groups: Any) -> None:
            write_each(sheet, groups)
            numbered = enumerate(groups, start=1)
            write_members(sheet, ((name, n) for n, group in numbered for name in group["cards"]))

        return write

    def _variable(self, holding: Holding, index: int, _: Path) -> Writer:
        write, reading = self.features.value(holding.type)
        self.table.sources.append(Source(holding.address + index, reading, holding.audience(index)))
        return write

    def _card_variables(self) -> Writer:
        layout, features = self._layout, self.features
        writers: dict[str, list[tuple[Writer, Writer]]] = {}
        for card, name in enumerate(layout.names):
            if own := self._with_room(layout.variables_of(card)):
                # The zones already say where a card is, but not which of its copies is where.
                place = features.place() if features.copies[name] > 1 else None
                named = self._named(own, card)
                writers.setdefault(name, []).append(
                    (place.write if place else _ignore, named.write)
                )
                # A seat must not learn which copy is which, and only a view sorts them for that.
                where = place and (place.reading if self._is_whole else _UNFIT)
                self.table.marks.append(readings.Marks(card, where, named.sources))

        def write(sheet: Sheet, cards: Any) -> None:
            unused = {name: iter(copies) for name, copies in writers.items()}
            for card in cards:
                write_place, write_variables = next(unused[card["name"]])
                write_place(sheet, card["zone"])
                write_variables(sheet, card["variables"])

        return write

    def _named(self, holdings: list[Holding], copy: int) -> _Named:
        rooms = {holding.name: self.features.value(holding.type) for holding in holdings}

        def write(sheet: Sheet, values: Any) -> None:
            for name, value in values.items():
                rooms[name].write(sheet, value)

        sources = (
            Source(h.address + copy, rooms[h.name].reading, h.audience(copy)) for h in holdings
        )
        return _Named(write, tuple(sources))

    def _with_room(self, variables: list[Holding]) -> list[Holding]:
        return [variable for variable in variables if variable.is_ever_seen or self._is_whole]


def _context(decision: DecisionKind) -> dict[str, Type]:
    return {name: type_ for name, type_ in decision.context if name}


def _ignore(sheet: Sheet, value: Any) -> None:
    pass


def _at(data: Any, path: Path) -> Any:
    """The value at a path in a view. An empty box is left out, and so is an unseen variable."""
    for key in path[:-1]:
        data = data[key]
    return data.get(path[-1], _LEFT_OUT)
