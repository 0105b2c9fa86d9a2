"""When a proof may take two states for one."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from rulelang.runtime.history import History
from rulelang.runtime.state import State


def exact_position(state: State) -> Hashable:
    """Equal only for states of one build, with explicit chance, that no rule can tell apart.

    Unlike `State.position`, it keeps copies of a card apart, and so needs no argument that they
    play alike: it is every slot that outlasts a step, but for a count of turns that nothing reads.
    """
    return state._exact_key(state._machine.layout.reads_turns)


class _Monitored(State):
    __slots__ = ("_on_read", "_past")
    _past: History
    _on_read: Callable[[], object]

    @property
    def _history(self) -> History:  # type: ignore[override]
        self._on_read()
        return self._past


def monitored(state: State, on_read: Callable[[], object]) -> State:
    """The same state, which calls `on_read` whenever anything asks how it came about."""
    copy = object.__new__(_Monitored)
    copy._machine, copy._slots, copy._actions = state._machine, state._slots, state._actions
    copy._past, copy._trace, copy._on_read = state._history, None, on_read
    return copy
