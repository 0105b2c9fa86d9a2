"""The parts of a game that a variant can name, with their types and the way to change each."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from rulelang import Game
from rulelang.engine import compilation_of
from rulelang.rulebook.checked import Checked
from rulelang.rulebook.words import as_written
from rulelang.runtime.layout import Holding
from rulelang.runtime.machine import Mode
from rulelang.runtime.naming import quoted
from rulelang.runtime.types import Type
from rulelang.semantics.parts import CLAIMS, named_lines
from rulelang.semantics.source import heading_of, words_of
from rulelang.syntax.nodes import Node, children

#: The kinds of part under each title, and what a variant writes to change one.
_TOPICS = {
    "Table size and bounds": ("players score_range longest require", "replace players 2 to 6"),
    "Options": ("option", "set NAME = VALUE"),
    "Tables": ("table", "set ROW.COLUMN = VALUE"),
    "Card types and groups": ("card group", "extend card NAME:\n    FIELD: TYPE = VALUE"),
    "Decks": (
        "deck",
        'set "CARD".FIELD = VALUE\nset "CARD".copies = 3\n'
        'extend deck NAME:\n    remove "CARD"\n    2 x TYPE "NEW" with FIELD VALUE',
    ),
    "Zones and variables": (
        "zone var groups",
        "replace zone NAME: seen by all\nreplace var NAME = VALUE",
    ),
    "The course of the game": (
        "setup round turn",
        "extend turn: STATEMENT\nextend phase NAME: STATEMENT\nphase NEW after NAME: STATEMENT",
    ),
    "Actions and reactions": (
        "action reaction",
        "extend action NAME:\n    require NEW: TEST\n    replace require LINE: TEST",
    ),
    "Decisions and threats": (
        "decision threat",
        "action NEW in DECISION: STATEMENT\nreaction NEW to THREAT: cancel",
    ),
    "Payments": (
        "payment",
        "extend payment NAME:\n    exempt NEW: TEST\n    replace deliver LINE: STATEMENT",
    ),
    "Procedures": (
        "procedure",
        "extend procedure NAME:\n    STATEMENT\n    step NEW first: STATEMENT",
    ),
    "Defines and measures": (
        "define measure",
        "replace define NAME(PARAMETERS) = VALUE\nextend define NAME:\n    if TEST: return VALUE",
    ),
    "Triggers and endings": (
        "trigger ending",
        "extend trigger NAME: STATEMENT\nextend ending NAME:\n    replace when TEST",
    ),
    "Claims": ("invariant scenario", 'remove invariant NAME\nremove scenario "TEXT"'),
}
_KEYWORDS = {"source": "from", "case": "when"}


class Part(NamedTuple):
    """`heading` begins with the kind and the name. `details` has a list under each label."""

    heading: str
    details: dict[str, list[str]]


class Topic(NamedTuple):
    title: str
    ways: list[str]
    parts: list[Part]


def topics_of(game: Game, players: int) -> Iterator[Topic]:
    """Every named part, invariants and scenarios included."""
    describer = _Describer(game, players)
    for title, (kinds, ways) in _TOPICS.items():
        # A claims file's own procedures and defines are not there in play, for a variant to name.
        rules = (
            compilation_of(game).claimed_rules
            if kinds.startswith(CLAIMS)
            else compilation_of(game).rules
        )
        nodes = (node for kind in kinds.split() for node in rules.all(kind))
        if parts := [part for node in nodes for part in describer.parts(node)]:
            yield Topic(title, ways.splitlines(), parts)


class _Describer:
    def __init__(self, game: Game, players: int) -> None:
        self.game = game
        self.layout = compilation_of(game).program(Mode(players)).layout
        self.checked = Checked(game, players)

    def parts(self, node: Node) -> Iterator[Part]:
        if node.kind == "require" and node.items[0] is None:
            return
        yield Part(self._heading(node), {k: v for k, v in self._details(node).items() if v})
        for _, line in named_lines(node):
            if line.kind == "phase":
                lines = _lines(line)
                yield Part(f"phase {line.name}", {"lines": lines} if lines else {})

    def _heading(self, node: Node) -> str:
        match node.kind:
            case "held":
                return f"{self._heading(node.items[1])}  # for each {node.name}"
            case "option":
                choices = f" {words_of(node.items[2])}" if node.items[2] else ""
                return f"option {node.name} = {as_written(self.game.options[node.name])}{choices}"
            case "var":
                types = [f": {_type(held.type)}" for held in self._variables(node)]
                return f"var {node.name}{''.join(types[:1])} = {words_of(node.items[2])}"
            case "action" | "reaction":
                return self._action(node)
            case "define" | "measure":
                return f"{heading_of(node)}  # gives {_type(self.checked.result_of(node))}"
            case "require":
                return f"require {node.name}"
        return heading_of(node)

    def _variables(self, declaration: Node) -> Iterator[Holding]:
        spans = (declaration.span, declaration.items[0].span)
        for some in (self.layout.variables, *self.layout.group_variables.values()):
            yield from (held for held in some if held.span in spans)

    def _action(self, node: Node) -> str:
        """With the types of its parameters, which say more to a variant than their sources."""
        binders = []
        for binder in children(node.items[1]):
            type_ = self.checked.types.get(binder.items[0])
            binders.append(f"{binder.name}: {_type(type_)}" if type_ else words_of(binder))
        heading = f"{node.kind} {node.name}" + f"({', '.join(binders)})" * bool(binders)
        homes = ", ".join(name.text for name in children(node.items[2]))
        return heading + f" {'in' if node.kind == 'action' else 'to'} {homes}" * bool(homes)

    def _details(self, node: Node) -> dict[str, list[str]]:
        match node.kind:
            case "scenario":
                return {}
            case "table":
                columns = self.layout.tables[node.name].columns.items()
                return {
                    "columns": [f"{n}: {_type(type_)}" for n, (type_, _) in columns if n != "name"],
                    "rows": [row.name for row in node.lines],
                }
            case "card" | "group":
                return {"fields": [words_of(field) for field in node.lines]}
            case "deck":
                names = (name for name, _ in named_lines(node))
                cards = (*self.layout.names, *self.layout.renamed)
                is_type = self.layout.card_types.__contains__
                lines = (n if is_type(n) and n not in cards else quoted(n) for n in names)
                return {"lines": list(dict.fromkeys(lines))}
        return {"lines": _lines(node)}


def _lines(part: Node) -> list[str]:
    """Each named line as its keyword and its name, but not those inside a phase of the part."""
    phases = (line for _, line in named_lines(part) if line.kind == "phase")
    inner = {line for phase in phases for _, line in named_lines(phase)}
    lines = (
        name if name == line.kind else f"{_KEYWORDS.get(line.kind, line.kind)} {name}"
        for name, line in named_lines(part)
        if line not in inner
    )
    return list(dict.fromkeys(lines))


def _type(type_: Type) -> str:
    """A type as a rules file writes it."""
    if type_.kind == "list":
        words = f"list of {_type(type_.item)}"
    elif type_.kind in ("card", "row", "group", "word"):
        words = type_.name
    else:
        words = type_.kind
    return "none" if type_.kind == "unknown" else words + " or none" * type_.optional
