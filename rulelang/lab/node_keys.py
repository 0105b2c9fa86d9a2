"""Keys for the nodes of a search: equal for states that the player to decide cannot tell apart.

`State.information_state` is exact, but replays each step in the traced build. These keys hold only
what is in sight now, or that and the actions since the search began, so they merge some states that
the player could tell apart.
"""

from __future__ import annotations

from collections.abc import Hashable

from rulelang import Action, State, engine

#: For each seat, a number that stands for the actions that it has seen since the search began.
Paths = tuple[int, ...]


class NodeKeys:
    def __init__(self, state: State) -> None:
        self._layout = engine.layout_of(state)
        self._everyone = (1 << state.players) - 1
        self._paths: dict[tuple[int, str], int] = {}
        self.start: Paths = (0,) * state.players
        #: Whether nothing in this game is ever hidden.
        self.is_perfect = self._layout.is_all_in_sight
        self._present = engine.view_keys(self._layout)

    def key(self, state: State, paths: Paths) -> Hashable:
        assert state.player is not None
        return paths[state.player], self._present(state)

    def after(self, paths: Paths, state: State, action: Action) -> Paths:
        """The paths once `action` is taken. Others see only its name if it names a hidden card."""
        kind, known = engine.kind_of(action), self._paths
        audiences = (engine.audience_of(state, card) for card in engine.cards_named(action))
        is_private = kind.is_secret or any(seats != self._everyone for seats in audiences)
        told = kind.name if is_private else action
        return tuple(
            known.setdefault((path, action if seat == state.player else told), len(known) + 1)
            for seat, path in enumerate(paths)
        )
