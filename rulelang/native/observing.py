"""Reads a native state into an array without decoding it: the table, as words for c/observe.c."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from functools import cached_property
from typing import Any, get_args

import attrs

from rulelang.native.state import NativeState
from rulelang.runtime.layout import EVERYONE
from rulelang.runtime.reader import Reader
from rulelang.runtime.readings import Question, Reading
from rulelang.runtime.state import State

_KINDS = {kind: number for number, kind in enumerate(get_args(Reading))}
_LONGEST_READING = 4


class NativeReader(Reader):
    """A `Reader` that leaves to Python only the states that are not native."""

    def _fill(self, state: State, seat: int | None, question: Question | None, array: Any) -> bool:
        if not isinstance(state, NativeState):
            return super()._fill(state, seat, question, array)
        words, offsets = self._code
        return state._observe(words, offsets[id(question)], -1 if seat is None else seat, array)

    @cached_property
    def _code(self) -> tuple[bytes, dict[int, int]]:
        """The table's words, and the offset of each question by its identity."""
        table, layout = self._table, self._table.layout
        audiences, tops = [EVERYONE] * layout.groups_from, [0] * layout.groups_from
        for zone in layout.zone_addresses:
            audiences[zone], tops[zone] = layout.audience(zone), layout.tops.get(zone, 0)
        contents = (
            *(table.seat_at, table.player_at, table.is_over_at, table.picks_at),
            *(table.sources, table.marks, table.picks, self._ranks, audiences, tops),
            *(self._places, self._divisors),
        )
        words = array("q", [0] * len(contents))
        words[: len(contents)] = array("q", [_word_for(part, words) for part in contents])
        offsets = {id(each): _word_for(each, words) for each in (None, *table.questions.values())}
        words.extend([0] * _LONGEST_READING)
        return words.tobytes(), offsets


def _word_for(value: Any, words: array[int]) -> int:
    """A number is itself, and none is 0. Anything else is added to the words, as its offset."""
    if value is None or isinstance(value, int):
        return value or 0
    parts: Sequence[Any]
    if attrs.has(type(value)):
        kind = [_KINDS[type(value)]] if type(value) in _KINDS else []
        parts = [*kind, *attrs.astuple(value, recurse=False)]
    else:
        parts = [len(value), *(map(ord, value) if isinstance(value, str) else value)]
    record = [part if type(part) is int else _word_for(part, words) for part in parts]
    words.extend(record)
    return len(words) - len(record)
