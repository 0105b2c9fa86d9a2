"""Work out the decks, and number their cards."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import attrs

from rulelang import limits
from rulelang.check import typed
from rulelang.check.decks import NAME_PARTS, no_field
from rulelang.check.model import CardChange, Deck, DeckLine, Model
from rulelang.check.options import filled
from rulelang.check.problems import Once, Problems, already_told
from rulelang.check.typed import Fixed
from rulelang.errors import RulesError, Span, a, fault, suggestion
from rulelang.ir import nodes as ir
from rulelang.ir.build import const
from rulelang.runtime import layout as at
from rulelang.runtime.layout import Layout
from rulelang.runtime.types import TEXT, Kind, Type
from rulelang.runtime.values import Field, cards_in
from rulelang.syntax import ast

_TOO_MANY = f"a game has at most {limits.CARDS:,} cards"
#: The values of a deck line's `for` parts, for one of its cards.
Pass = tuple[Any, ...]


@attrs.define
class Face:
    """What all the copies of a card have in common, and the zone in which each begins."""

    type: str
    fields: dict[str, Any]
    line: ast.DeckLine = attrs.field(eq=False)
    homes: list[int] = attrs.field(factory=list, eq=False)
    #: Its effects by name, from whichever of its lines have them.
    effects: dict[str, ast.Case] = attrs.field(factory=dict, eq=False)


@attrs.define(eq=False)
class Cards:
    model: Model
    layout: Layout
    problems: Problems
    #: Works out a value, with `locals` saying what the `for` parts of a deck line stand for.
    known: Callable[[Fixed], Any]
    locals: dict[typed.Local, ir.Expr]
    address_of: Callable[[ast.Zone], int]

    _once: Once = attrs.Factory(Once)
    _faces: dict[str, Face] = attrs.Factory(dict)
    _copies: dict[str, int] = attrs.Factory(dict)
    _tables: dict[str, Sequence[Any] | Field] = attrs.Factory(dict)
    _made: dict[ast.DeckLine, dict[str, list[Pass]]] = attrs.Factory(dict)
    _lines_tried: int = 0
    _count: int = 0

    def count(self) -> int:
        """How many cards there are. The first call works out the decks."""
        return self._once("cards", self._first_deck, self._build)

    @cached_property
    def _first_deck(self) -> ast.Node:
        return next(iter(self.model.rules.all(ast.Deck)), self.model.rules.header)

    def of_type(self, name: str) -> int:
        self.count()
        return self.layout.card_types[name]

    def current_name(self, name: str, place: Span) -> str:
        """A card's name now, given that or one from before a variant renamed it."""
        self.count()
        name = name if name in self._copies else self.layout.renamed.get(name, name)
        if name not in self._copies:
            raise fault(place, f'there is no card called "{name}"' + suggestion(name, self._copies))
        return name

    def called(self, name: str, place: Span) -> int:
        """All the copies of a card."""
        return self._copies[self.current_name(name, place)]

    def lines(self) -> dict[str, ast.DeckLine]:
        """The first line that gives each card, by the card's name."""
        self.count()
        return {name: face.line for name, face in self._faces.items()}

    def made_by(self, line: ast.DeckLine) -> dict[str, list[Pass]]:
        """The names of the cards from a line that has effects, and the passes that gave each."""
        self.count()
        return self._made.get(line, {})

    def field(self, name: str) -> Sequence[Any] | Field:
        """A field's value for each card, as a table to look up."""
        count = self.count()
        if name == "note" and name not in self.layout.card_fields:
            return tuple([self.layout.notes.get(card, "") for card in self.layout.names])
        if name not in self._tables:
            _, values = self.layout.card_fields[name]
            self._tables[name] = (
                tuple(values.values()) if len(values) == count else Field(name, values)
            )
        return self._tables[name]

    def _build(self) -> int:
        model, layout, problems = self.model, self.layout, self.problems
        before = problems.failures
        for default in model.defaults:
            problems.attempt(default.span, self.known, default)
        for deck in model.decks:
            times = self._number(deck.times) if deck.times else 1
            for line in deck.lines:
                problems.attempt(line.node.span, self._add, deck, line, times)
        if problems.failures > before:
            raise already_told()
        for setting in model.rules.settings.values():
            match setting.target:
                case ast.Attribute(whole=ast.Text(text=name)) if name not in layout.renamed:
                    if name not in self._faces:
                        hint = suggestion(name, self._faces)
                        raise setting.target.fault(f'there is no card called "{name}"' + hint)
        layout.card_types = dict.fromkeys(model.lineages, 0)
        layout.card_fields = {name: (type_, {}) for name, type_ in model.card_fields.items()}
        for name, face in self._faces.items():
            self._lay_out(name, face)
        layout.card_fields["name"] = TEXT, dict(enumerate(layout.names))
        return len(layout.names)

    def _lay_out(self, name: str, face: Face) -> None:
        layout, copies = self.layout, len(face.homes)
        first = len(layout.names)
        mask = self._copies[name] = ((1 << copies) - 1) << first
        layout.names += [name] * copies
        layout.faces += [first] * copies
        layout.homes += face.homes
        for kind in self.model.lineages[face.type]:
            layout.card_types[kind] |= mask
        for field, value in face.fields.items():
            _, values = layout.card_fields[field]
            values.update(dict.fromkeys(cards_in(mask), value))

    def _add(self, deck: Deck, line: DeckLine, times: int) -> None:
        home = self.address_of(deck.zone) if deck.zone else at.BOX
        for values in self._passes(line.loops, ()):
            name, copies, face = self._face(line)
            if (known := self._faces.setdefault(name, face)) != face:
                raise line.node.fault(f'two different cards are called "{name}"', known.line)
            if self._count + copies * times > limits.CARDS or len(self._faces) > limits.CARDS:
                raise line.node.fault(_TOO_MANY)
            self._count += copies * times
            known.homes += [home] * (copies * times)
            if line.node.body.items:
                self._add_rules(line, name, values)

    def _add_rules(self, line: DeckLine, name: str, values: Pass) -> None:
        """A note and effects belong to all the copies of a card, whichever lines give them."""
        node, face = line.node, self._faces[name]
        for case in node.body.lines:
            if (first := face.effects.setdefault(case.name.text, case)) is not case:
                raise case.name.fault(f"\"{name}\" already has a 'when {case.name.text}'", first)
        self._made.setdefault(node, {}).setdefault(name, []).append(values)
        if note := node.body.note:
            pairs = zip(line.loops, values, strict=True)
            words = {v.name: self._word(value, v.type) for (v, _), value in pairs}
            note = filled(note, {**self._options, **words})
            if self.layout.notes.setdefault(name, note) != note:
                raise node.title.fault(f'"{name}" has two different notes', face.line)

    @cached_property
    def _options(self) -> dict[str, Any]:
        span = self._first_deck.span
        return {
            name: self.known(Fixed(typed.OptionValue(option.type, name), span))
            for name, option in self.model.options.items()
        }

    def _word(self, value: Any, type_: Type) -> Any:
        is_row = type_.kind is Kind.ROW and value is not None
        return self.model.tables[type_.name].rows[value] if is_row else value

    def _passes(self, loops: Sequence[tuple[typed.Local, Fixed]], values: Pass) -> Iterator[Pass]:
        """Give the locals of a line's `for` parts each of their values in turn."""
        if not loops:
            yield values
            return
        (local, items), *others = loops
        for value in self.known(items):
            self._lines_tried += 1
            if self._lines_tried > 10 * limits.CARDS:
                raise fault(items.span, _TOO_MANY)
            self.locals[local] = const(value, local.type)
            yield from self._passes(others, (*values, value))

    def _number(self, count: Fixed) -> int:
        number: int = self.known(count)
        if number < 0:
            raise fault(count.span, "a number of cards cannot be below 0")
        return number

    def _face(self, line: DeckLine) -> tuple[str, int, Face]:
        node, count, given = line.node, line.count, dict(line.fields)
        if line.problems is not None:
            raise RulesError(line.problems)
        *old_names, name = names = self._names(line)
        self.layout.renamed.update(dict.fromkeys(old_names, name))
        for change in line.changes:
            field = change.field.text
            if change.card not in names or field == "name":
                continue
            (value,) = change.parts
            if field == "copies":
                count = value
            elif field in given:
                given[field] = value
            else:
                raise change.field.fault(no_field(node, field, list(given)))
        values = {}
        for field, fixed in given.items():
            if fixed is None:
                raise node.fault(
                    f"{a(node.card_type.text)} needs a '{field}'; add 'with {field} ...'"
                )
            values[field] = self.known(fixed)
        if not name.strip() or name == "?":
            raise node.title.fault("a card needs a name, and '?' stands for a hidden card")
        return name, self._number(count), Face(node.card_type.text, values, node)

    def _names(self, line: DeckLine) -> list[str]:
        """The name that a line gives its card, and each that `set` lines then give it."""
        renamings: dict[str, CardChange] = {
            c.card: c for c in line.changes if c.field.text == "name"
        }
        names = [name := self._title(line.title)]
        while name in renamings and (name := self._title(renamings[name].parts)) not in names:
            names.append(name)
        return names

    def _title(self, parts: Sequence[Fixed]) -> str:
        words = []
        for part in parts:
            value, type_ = self.known(part), part.value.type
            if value is None:
                raise fault(part.span, NAME_PARTS)
            words.append(self._word(value, type_))
        return "".join(map(str, words))[: limits.TEXT_LENGTH]
