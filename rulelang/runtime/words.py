"""Prompts and labels: the rules' own, filled in for one reader, or else the engine's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any, NamedTuple, Protocol

import attrs

from rulelang import limits
from rulelang.errors import printable
from rulelang.runtime import layout as at
from rulelang.runtime.actions import (
    CHANCE,
    Action,
    DecisionKind,
    Part,
    cards_named,
    kind_of,
    typed_values,
    values_of,
)
from rulelang.runtime.layout import Layout, Slots
from rulelang.runtime.names import person, place_in_words
from rulelang.runtime.naming import UNSEEN
from rulelang.runtime.picks import Digit
from rulelang.runtime.types import CARD, Kind, Type
from rulelang.runtime.values import MEMBERS, digits, gather
from rulelang.runtime.zones import Zones
from rulelang.words import capitalised, listed, spaced

_MOST_ITEMS = 30


class Pronoun(Enum):
    """The player who decides, as that player and as anyone else would say it."""

    YOU = "you"
    YOUR = "your"


class Filled(NamedTuple):
    value: Any
    type: Type


Piece = str | Pronoun | Filled


@attrs.frozen
class Reader:
    """Someone who reads a state. Without a seat, they see what all the seats do."""

    layout: Layout
    zones: Zones
    slots: Slots
    seat: int | None
    #: The cards that the reader knows wherever they lie, since an action's text names them.
    named: int = 0

    @property
    def decides(self) -> bool:
        return self.seat is not None and self.seat == self.slots[at.ASK][1]

    def _is_in(self, audience: int) -> bool:
        wanted = self.layout.everyone if self.seat is None else 1 << self.seat
        return audience & wanted == wanted

    def sees_cards(self, cards: int) -> bool:
        audience, others = self.layout.card_audience, MEMBERS[cards & ~self.named]
        return all(self._is_in(audience(self.slots, card)) for card in others)

    def sees_zone(self, zone: int) -> bool:
        return not self.slots[zone] or self._is_in(self.layout.audience(zone))

    def sees_slot(self, address: int) -> bool:
        """For a slot that an expression can read: the engine's, a variable's or a group's."""
        layout = self.layout
        if address < at.BOX:
            return True
        if layout.is_group(address):
            offset = (address - layout.groups_from) % layout.group_size
            variables = layout.group_variables[layout.group_type(self.slots, address - offset)]
            return all(self._is_in(v.audience(0)) for v in variables if v.address == offset)
        holding = layout.holding(address)
        copy = address - holding.address
        is_in_sight = not holding.is_per_card or self.sees_cards(1 << copy)
        return is_in_sight and self._is_in(holding.audience(copy))

    def text(self, pieces: Sequence[Piece]) -> str:
        text = printable("".join(map(self._piece, pieces))[: limits.TEXT_LENGTH])
        is_you = bool(pieces) and isinstance(next(filter(None, pieces), ""), Pronoun)
        return capitalised(text) if is_you and self.decides else text

    def _piece(self, piece: Piece) -> str:
        if isinstance(piece, str):
            return piece
        if isinstance(piece, Filled):
            return self.words(*piece)
        if self.decides:
            return piece.value
        return person(self.slots, self.slots[at.ASK][1]) + ("'s" if piece is Pronoun.YOUR else "")

    def words(self, value: Any, type_: Type) -> str:
        """A value as it would stand in a sentence."""
        layout = self.layout
        if value is None:
            return "nobody" if type_.kind is Kind.PLAYER else "none"
        match type_.kind:
            case Kind.PLAYER:
                return person(self.slots, value)
            case Kind.ROW:
                return spaced(layout.tables[type_.name].rows[value])
            case Kind.CARD:
                return layout.names[value] if self.sees_cards(1 << value) else UNSEEN
            case Kind.CARDS:
                # The order of a set would give its hidden cards away.
                cards = sorted(MEMBERS[value], key=lambda card: not self.sees_cards(1 << card))
                return self._list(cards, CARD)
            case Kind.LIST:
                return self._list(value, type_.item)
            case Kind.ZONE | Kind.GROUP:
                place = place_in_words(layout, self.slots, value)
                owner = layout.owner(self.slots, value)
                if owner is None or owner != self.seat:
                    return place
                return "your" + place.removeprefix(f"{person(self.slots, owner)}'s")
            case Kind.BOOL:
                return "yes" if value else "no"
            case Kind.INT:
                return digits(value)
            case Kind.WORD:
                return spaced(value)
        return str(value)

    def _list(self, items: Sequence[Any], type_: Type) -> str:
        if type_.of and type_.item.of:
            return f"{len(items):,} lists"
        words = [self.words(item, type_) for item in items[:_MOST_ITEMS]]
        rest = [f"{len(items) - len(words):,} more"] if len(items) > len(words) else []
        return listed(words + rest) or ("nobody" if type_.kind is Kind.PLAYER else "nothing")


class Template(Protocol):
    """A `prompt` or `label` line, as compiled."""

    def fill(self, reader: Reader, values: Sequence[Any]) -> list[Piece] | None:
        """None if the reader cannot tell which of its texts applies."""


class Words:
    """The prompts and labels of one build. The code generator fills them in."""

    def __init__(self, layout: Layout, zones: Zones) -> None:
        self._layout = layout
        self._zones = zones
        #: By the function that lists a decision's actions, and by the one that runs an action.
        self.prompts: dict[Callable[..., Any], Template] = {}
        self.labels: dict[Callable[..., Any], Template] = {}
        self._last: tuple[Slots | None, str, dict[Action, str]] = None, "", {}

    def prompt(self, decision: DecisionKind, slots: Slots, seat: int | None) -> str:
        reader = Reader(self._layout, self._zones, slots, seat)
        template = self.prompts.get(slots[at.ASK][0])
        return reader.text((template and template.fill(reader, ())) or _asking(decision, reader))

    def labels_of(self, slots: Slots, actions: Sequence[Action]) -> list[str]:
        """A label for each legal action given. Those of one name that read alike are numbered."""
        counts: Counter[tuple[str, str]] = Counter()
        labels = []
        for action in actions:
            text = self._label(slots, action)
            counts[key := (action.name, text)] += 1
            labels.append(f"{text} ({counts[key]})" if counts[key] > 1 else text)
        return labels

    def label(self, slots: Slots, action: Action, legal: Sequence[Action]) -> str:
        """The labels of the last state and name that were asked about are kept."""
        last, name, labels = self._last
        if last is not slots or name != action.name:
            alike = [other for other in legal if other.name == action.name]
            labels = dict(zip(alike, self.labels_of(slots, alike), strict=True))
            self._last = slots, action.name, labels
        return labels[action]

    def _label(self, slots: Slots, action: Action) -> str:
        seat = slots[at.ASK][1]
        reader = Reader(self._layout, self._zones, slots, seat, gather(cards_named(action)))
        kind, values, template = kind_of(action), values_of(action), self.labels.get(action._run)
        verb = capitalised(spaced(kind.name))
        if kind.part is Part.DIGIT:
            among = Digit.of(slots).after(values[1]).still_open
            if len(among) > 1:
                return f"{verb} {among[0]} to {among[-1]}"
            pieces = template and template.fill(reader, (among[0],))
            return reader.text(pieces or [f"{verb} {among[0]}"])
        if pieces := template and template.fill(reader, values):
            return reader.text(pieces)
        spoken = (reader.words(v, p.type) for p, v in typed_values(action) if not p.is_silent)
        words = ", ".join(spoken)
        return reader.text([words if kind.name == CHANCE else f"{verb} {words}".rstrip()])


def _asking(decision: DecisionKind, reader: Reader) -> list[Piece]:
    """The engine's own prompt: the decision's name, and what a view shows of it."""
    title, slots = capitalised(spaced(decision.name)), reader.slots
    if not reader.decides:
        return [Pronoun.YOU, f" to decide: {spaced(decision.name)}"]
    if decision.actions and decision.actions[0].part is Part.DIGIT:
        among = Digit.of(slots).still_open
        return [f"{title}: choose from {among[0]} to {among[-1]}"]
    given = zip(decision.context, slots[at.ASK][3:], strict=True)
    facts = [f"{spaced(name)} {reader.words(v, type_)}" for (name, type_), v in given if name]
    return [f"{title}: {', '.join(facts)}" if facts else title]
