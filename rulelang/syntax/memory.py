"""Keep what is learnt about a node for as long as the node lasts.

A file's tree is shared by every stack that has the file, so an editor asks the same of it again
after each keystroke in another file.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TypeVar
from weakref import WeakKeyDictionary

from rulelang.syntax.ast import Node

N = TypeVar("N", bound=Node)
T = TypeVar("T")


def remembered(work: Callable[[N], T]) -> Callable[[N], T]:
    """The result must not hold the node itself, or neither is ever freed."""
    results: WeakKeyDictionary[N, T] = WeakKeyDictionary()

    @functools.wraps(work)
    def once(node: N) -> T:
        if (result := results.get(node)) is None:
            result = results[node] = work(node)
        return result

    return once
