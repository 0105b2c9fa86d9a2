"""Find the named lines in a part, and put others in their place.

A removed line stays where it was, wrapped in a `Gone`, until `swept` takes it out. Other variants
can then still be placed by it, or be seen to clash over it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar, cast

import attrs

from rulelang.syntax import ast
from rulelang.variants.conflicts import Path
from rulelang.variants.parts import line_name

N = TypeVar("N", bound=ast.Node)


@attrs.frozen(eq=False, repr=False, slots=False)
class Gone(ast.Node):
    """`body` holds just the line that was removed."""

    body: ast.Block[ast.Node]


#: The parts and named lines that `extend` can add lines to.
Extensible = (
    ast.Table | ast.CardType | ast.GroupType | ast.Deck | ast.Define | ast.Measure | ast.Procedure
    | ast.Flow | ast.Decision | ast.Threat | ast.Action | ast.Reaction | ast.Payment | ast.Trigger
    | ast.Ending | ast.Invariant | ast.Scenario | ast.Step | ast.Phase | ast.Case | ast.Deliver
    | ast.DeckLine
)  # fmt: skip


class Found(NamedTuple):
    """A named line. `slot` stands for it in its block: the line itself, or its `Gone`."""

    trail: Path
    line: ast.Node
    slot: ast.Node
    is_gone: bool

    @property
    def name(self) -> str:
        return self.trail[-1]


def _blocks(node: ast.Node) -> dict[str, ast.Block[ast.Node]]:
    """A node's own blocks, by the names of their fields."""
    return {name: value for name, value in vars(node).items() if isinstance(value, ast.Block)}


def lines_in(part: ast.Node) -> list[Found]:
    """Every named line at any depth, with the names that lead to it."""
    found = []
    stack: list[tuple[ast.Node, Path, bool]] = [(part, (), False)]
    while stack:
        slot, trail, is_gone = stack.pop()
        line = slot
        if isinstance(slot, Gone):
            (line,), is_gone = slot.body.items, True
        if slot is not part and (name := line_name(line)) is not None:
            trail = (*trail, name)
            found.append(Found(trail, line, slot, is_gone))
        for block in reversed(_blocks(line).values()):
            stack += [(item, trail, is_gone) for item in reversed(block.items)]
    return found


def own_lines(part: ast.Node) -> list[Found]:
    """The lines that an edit can name. A card's effects are reached only through the card.

    Likewise a phase's prompt and labels are reached only through the phase.
    """
    lines, is_deck = lines_in(part), isinstance(part, ast.Deck)
    phases = {each.trail for each in lines if isinstance(each.line, ast.Phase)}

    def is_own(each: Found) -> bool:
        is_of_a_phase = isinstance(each.line, ast.Wording) and each.trail[:1] in phases
        return len(each.trail) == 1 or not (is_deck or is_of_a_phase)

    return list(filter(is_own, lines))


def matches(part: ast.Node, name: str) -> list[Found]:
    """The lines of this name; or, if there are none, the last that was removed."""
    if isinstance(part, ast.Table):  # Rows hold no lines, so the others need no looking into.
        rows = (x for x in part.body.items if not isinstance(x, ast.Row) or x.name.text == name)
        part = with_lines(part, rows)
    found = [each for each in own_lines(part) if each.name == name]
    return [each for each in found if not each.is_gone] or found[-1:]


def with_lines(part: N, lines: Iterable[ast.Node], field: str = "body") -> N:
    block = ast.Block(_blocks(part)[field].span, tuple(lines))
    return cast(N, attrs.evolve(cast(ast.Node, part), **{field: block}))  # type: ignore[arg-type]


def swapped(part: N, old: ast.Node, new: Sequence[ast.Node]) -> N:
    """A copy of `part` with the lines `new` where the line `old` was."""
    # No recursion, since a chain of `else if` nests as deep as it is long.
    owners: dict[ast.Node, tuple[ast.Node, str]] = {}
    unseen: list[ast.Node] = [part]
    while old not in owners:
        owner = unseen.pop()
        for field, block in _blocks(owner).items():
            owners |= dict.fromkeys(block.items, (owner, field))
            unseen += block.items
    while old is not part:
        owner, field = owners[old]
        lines = list(_blocks(owner)[field].items)
        place = lines.index(old)
        lines[place : place + 1] = new
        old, new = owner, [with_lines(owner, lines, field)]
    (copy,) = new
    return cast(N, copy)


def gone(line: ast.Node) -> Gone:
    return Gone(line.span, ast.Block(line.span, (line,)))


def swept(part: N) -> N:
    """A part without the lines that were removed from it."""
    while slot := next((f.slot for f in lines_in(part) if isinstance(f.slot, Gone)), None):
        part = swapped(part, slot, [])
    return part
