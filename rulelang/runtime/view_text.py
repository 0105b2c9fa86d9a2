"""A view's JSON, put together from pieces that many states share.

It is `json.dumps` of `Viewer.everything`, made several times as quickly: the keys are written once
for each watcher, and the text of a zone, group or variable is remembered by what its slots hold.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Hashable
from typing import Any

from rulelang.runtime import layout as at
from rulelang.runtime.layout import Holding, Layout, Slots
from rulelang.runtime.naming import PLAIN_KINDS
from rulelang.runtime.types import Order
from rulelang.runtime.values import MEMBERS
from rulelang.runtime.viewer import Viewer

encode: Callable[[Any], str] = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode

#: Writes one zone, list of groups or variable.
_Piece = Callable[[Viewer, Slots], str]
_MOST_CHARACTERS = 500_000


def view_text(viewer: Viewer) -> str:
    layout, slots = viewer.machine.layout, viewer.slots
    if layout.view_forms is None:
        layout.view_forms = _Forms(layout)
    parts, pieces = layout.view_forms.form(viewer)
    parts = parts.copy()
    parts[1::2] = [piece(viewer, slots) for piece in pieces]
    resigned = f', "resigned": {encode(slots[at.RESIGNED])}' if slots[at.RESIGNED] else ""
    return f"{encode(viewer.status())[:-1]}, {''.join(parts)}{resigned}}}"


class _Texts(dict[Hashable, str]):
    """Texts that are forgotten when they grow too long in all."""

    size = 0

    def keep(self, key: Hashable, text: str, key_size: int = 0) -> str:
        self.size += len(text) + key_size + 20
        if self.size > _MOST_CHARACTERS:
            self.clear()
            self.size = 0
        self[key] = text
        return text


class _Forms:
    """For each watcher, a view's holdings and cards: fixed texts, and the pieces between them."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._names = [encode(name) for name in layout.names]
        self._zones, self._groups, self._values = _Texts(), _Texts(), _Texts()
        self._forms: dict[Hashable, tuple[list[str], list[_Piece]]] = {}

    def form(self, viewer: Viewer) -> tuple[list[str], list[_Piece]]:
        key = viewer.seat, not viewer.slots[at.BOX]
        if (form := self._forms.get(key)) is None:
            tree = viewer.arranged(lambda h, a: self._zone(viewer, h, a), self._list, self._value)
            parts: list[str] = [""]
            pieces: list[_Piece] = []
            _flatten(tree | {"cards": self._cards()}, parts, pieces)
            parts[0] = parts[0][1:]
            parts[-1] = parts[-1][:-1]
            form = self._forms[key] = parts, pieces
        return form

    def _zone(self, viewer: Viewer, holding: Holding, zone: int) -> _Piece:
        if zone in self._layout.tops:
            return lambda viewer, _: encode(viewer.zone(holding, zone))
        if not viewer.sees(zone):
            return lambda _, slots: f'{{"count": {slots[zone].bit_count()}, "cards": null}}'
        is_ordered = holding.type.name == Order.ORDERED
        address = zone + self._layout.listed_count if is_ordered else zone
        texts, names = self._zones, self._names

        def write(_: Viewer, slots: Slots) -> str:
            key = slots[address]
            if text := texts.get(key):
                return text
            cards = [names[card] for card in (key if is_ordered else MEMBERS[key])]
            return texts.keep(key, f'{{"count": {len(cards)}, "cards": [{", ".join(cards)}]}}')

        return write

    def _list(self, holding: Holding, home: int) -> _Piece:
        layout, kind, texts = self._layout, holding.type.item.name, self._groups
        own = layout.group_holdings(kind)
        if any(each.type.kind not in PLAIN_KINDS or each.is_secret for each in own):
            return lambda viewer, _: encode(viewer.groups(holding, home))
        identity, fields_end = layout.group_id, at.GROUP_FIELDS + len(layout.group_fields[kind])

        def write(viewer: Viewer, slots: Slots) -> str:
            written, earlier = [], []
            for group in slots[home]:
                # A group's name counts those before it that have the same fields.
                earlier.append(fields := slots[group + at.GROUP_FIELDS : group + fields_end])
                key = (earlier.count(fields), *slots[group : group + identity])
                text = texts.get(key) or texts.keep(key, encode(viewer.group(group))[:-1])
                written.append(f'{text}, "id": {slots[group + identity]}}}')
            return f"[{', '.join(written)}]"

        return write

    def _value(self, holding: Holding, address: int) -> _Piece:
        if holding.type.kind not in PLAIN_KINDS:
            return lambda viewer, _: encode(viewer.variable(holding, address))
        texts, first = self._values, holding.address

        def write(viewer: Viewer, slots: Slots) -> str:
            key = first, slots[address]
            return texts.get(key) or texts.keep(key, encode(viewer.variable(holding, address)))

        return write

    def _cards(self) -> _Piece:
        layout, texts = self._layout, _Texts()
        variables = [variable for variable in layout.variables if variable.is_per_card]
        if not variables:
            return lambda _, __: "[]"
        if (
            layout.group_lists
            or layout.tops
            or any(v.type.kind not in PLAIN_KINDS for v in variables)
        ):
            return lambda viewer, _: encode(viewer.cards())
        key_size = 8 * len(variables) * len(layout.names)

        def write(viewer: Viewer, slots: Slots) -> str:
            values = (tuple(slots[v.address : v.address + v.copies]) for v in variables)
            key = bytes(slots[at.WHERE]), *values
            return texts.get(key) or texts.keep(key, encode(viewer.cards()), key_size)

        return write


def _flatten(tree: Any, parts: list[str], pieces: list[_Piece]) -> None:
    """Write dictionaries and lists to `parts`, leaving an empty part for each piece in them."""
    if callable(tree):
        pieces.append(tree)
        parts += ["", ""]
        return
    is_dict = isinstance(tree, dict)
    parts[-1] += "{" if is_dict else "["
    for index, item in enumerate(tree):
        parts[-1] += (", " if index else "") + (f"{encode(item)}: " if is_dict else "")
        _flatten(tree[item] if is_dict else item, parts, pieces)
    parts[-1] += "}" if is_dict else "]"
