"""Keys for the nodes of a search: equal for states that the player to decide cannot tell apart.

`State.information_state` is exact, but replays each step in the traced build. These keys hold only
what is in sight now, or that and the actions since the search began, so they merge some states that
the player could tell apart.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from rulelang.runtime.layout import BOX, WHERE

if TYPE_CHECKING:
    from rulelang.runtime.actions import Action
    from rulelang.runtime.state import State

#: For each seat, a number that stands for the actions that it has seen since the search began.
Paths = tuple[int, ...]


class Sight:
    def __init__(self, state: State) -> None:
        layout = self._layout = state._machine.layout
        zones = [zone.address + i for zone in layout.zones for i in range(zone.copies)]
        seats = range(state.players)
        self._everyone = (1 << state.players) - 1
        self._seen = [[z for z in zones if layout.audience(z) >> seat & 1] for seat in seats]
        #: Variables are public, but one that holds a card could give away which it is.
        self._public = [
            variable.address + i
            for variable in layout.variables
            if variable.type.kind in ("int", "bool", "player", "row", "word")
            and not (variable.holder and variable.holder.kind == "card")
            for i in range(variable.copies)
        ]
        self._paths: dict[tuple[int, str], int] = {}
        self.start: Paths = (0,) * state.players
        #: Whether nothing in this game is ever hidden.
        self.is_perfect = not layout.sealed and all(
            zone == BOX or layout.audience(zone) == self._everyone for zone in zones
        )

    def key(self, state: State, paths: Paths) -> Hashable:
        assert state.player is not None
        return paths[state.player], self.present(state)

    def present(self, state: State) -> Hashable:
        """What the player to decide sees now: the actions, cards, groups and variables."""
        seat, slots = state.player, state._slots
        assert seat is not None
        seen = [slots[address] for address in (*self._seen[seat], *self._public)]
        return seat, state.actions, *seen, *slots[self._layout.groups_from :]

    def after(self, paths: Paths, state: State, action: Action) -> Paths:
        """The paths once `action` is taken. Others see only its name if it names a hidden card."""
        kind, where, known = action._kind, state._slots[WHERE], self._paths
        is_private = kind.is_secret or any(
            parameter.type.kind == "card"
            and value is not None
            and self._layout.audience(where[value]) != self._everyone
            for parameter, value in zip(kind.parameters, action._values, strict=True)
        )
        told = kind.name if is_private else action
        return tuple(
            known.setdefault((path, action if seat == state.player else told), len(known) + 1)
            for seat, path in enumerate(paths)
        )
