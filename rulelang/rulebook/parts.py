"""The parts of a game that a variant can name, with their types and the way to change each."""

from collections.abc import Iterator

from attrs import frozen

from rulelang.compiler import Compilation
from rulelang.rulebook.history import own_nodes
from rulelang.rulebook.words import as_written
from rulelang.syntax import ast
from rulelang.syntax.printer import heading_of, phases_of, words_of
from rulelang.variants.parts import CLAIMS, key_of, keyword, line_name
from rulelang.words import quoted

#: The kinds of part under each title, and what a variant writes to change one.
_TOPICS = {
    "Table size and bounds": ("players score_range longest require", "replace players 2 to 6"),
    "Options": ("option", "set NAME = VALUE"),
    "Tables": ("table", "set ROW.COLUMN = VALUE"),
    "Card types and groups": ("card group", "extend card NAME:\n    FIELD: TYPE = VALUE"),
    "Decks": (
        "deck",
        'set "CARD".FIELD = VALUE\nset "CARD".copies = 3\n'
        'extend deck NAME:\n    remove "CARD"\n    2 x TYPE "NEW" with FIELD VALUE\n'
        '    "CARD":\n        replace when played: STATEMENT',
    ),
    "Zones and variables": (
        "zone var groups",
        "replace zone NAME: seen by all\nreplace var NAME = VALUE",
    ),
    "The course of the game": (
        "setup round turn",
        "extend turn: STATEMENT\nextend phase NAME: STATEMENT\nphase NEW after NAME: STATEMENT\n"
        "extend phase NAME:\n    require NEW except ACTION: TEST",
    ),
    "Actions and reactions": (
        "action reaction",
        "extend action NAME:\n    require NEW: TEST\n    replace require LINE: TEST",
    ),
    "Decisions and threats": (
        "decision threat",
        "action NEW in DECISION: STATEMENT\nreaction NEW to THREAT: cancel\n"
        'extend decision NAME:\n    require NEW: TEST\n    replace prompt "TEXT"',
    ),
    "Payments": (
        "payment",
        "extend payment NAME:\n    exempt NEW: TEST\n    replace deliver LINE: STATEMENT",
    ),
    "Procedures": (
        "procedure",
        "extend procedure NAME:\n    STATEMENT\n    step NEW first: STATEMENT\n"
        "extend procedure NAME:\n    if TEST: previous",
    ),
    "Defines and measures": (
        "define measure",
        "replace define NAME(PARAMETERS) = VALUE\nextend define NAME:\n    if TEST: return VALUE\n"
        "extend define NAME = previous + VALUE",
    ),
    "Triggers and endings": (
        "trigger ending",
        "extend trigger NAME: STATEMENT\nextend ending NAME:\n    replace when TEST\n"
        "trigger NEW before ending:\n    if TEST: cancel",
    ),
    "Claims": (
        "invariant possible scenario",
        'remove invariant NAME\nremove scenario "TEXT"\nextend invariant NAME:\n    remove LINE',
    ),
}
_KEYWORDS: dict[type[ast.Node], str] = {ast.Source: "from", ast.Case: "when"}


@frozen
class Part:
    """`heading` begins with the kind and the name. `details` has a list under each label."""

    heading: str
    details: dict[str, list[str]]


@frozen
class Topic:
    title: str
    ways: list[str]
    parts: list[Part]


def topics_of(compilation: Compilation) -> Iterator[Topic]:
    """Every named part, invariants and scenarios included."""
    # A claims file's own procedures and defines are not there in play, for a variant to name.
    claims = (x for x in compilation.claimed_rules.parts.values() if isinstance(x, CLAIMS))
    nodes = [*compilation.rules.parts.values(), *claims]
    lines = (line for layer in compilation.layers for line in layer.declarations)
    hooks = {name.text for line in lines if isinstance(line, ast.Hooks) for name in line.names}
    for title, (kinds, ways) in _TOPICS.items():
        parts = []
        for node in (node for kind in kinds.split() for node in nodes if keyword(node) == kind):
            is_nameless = isinstance(node, ast.Require) and not node.name
            for part in () if is_nameless else (node, *phases_of(node)):
                details = {k: v for k, v in _details(compilation, part).items() if v}
                holder = part.holder if isinstance(part, ast.Holding) else None
                whose = f"  # for each {holder.text}" if holder else ""
                whose += "  # a hook" if key_of(node)[1].rpartition(".")[2] in hooks else ""
                parts.append(Part(_heading(compilation, part) + whose, details))
        if parts:
            yield Topic(title, ways.splitlines(), parts)


def _heading(compilation: Compilation, part: ast.Node) -> str:
    model, heading = compilation.model, heading_of(part)
    match part:
        case ast.Option(name=ast.Name(text=name)):
            value = as_written(compilation.values[name])
            return heading.replace(f"= {words_of(part.default)}", f"= {value}", 1)
        case ast.Variable(name=ast.Name(text=name)):
            seen = f", {words_of(part.seen_by)}" if part.seen_by else ""
            return f"var {name}: {model.places[part].type.written} = {words_of(part.initial)}{seen}"
        case ast.Action() | ast.Reaction():
            # The types of its parameters say more to a variant than their sources.
            types = (f"{x.name.text}: {model.types[x.name].written}" for x in part.binders)
            written = ", ".join(map(words_of, part.binders))
            return heading.replace(f"({written})", f"({', '.join(types)})")
        case ast.Define() | ast.Measure():
            if isinstance(part, ast.Define) and part.returns:
                return heading
            return f"{heading}  # gives {model.formulas[part.name.text].body.type.written}"
        case ast.Require(name=ast.Name(text=name)):
            return f"require {name}"
    return heading


def _details(compilation: Compilation, part: ast.Node) -> dict[str, list[str]]:
    match part:
        case ast.Scenario():
            return {}
        case ast.Table():
            table = compilation.model.tables[part.name.text]
            columns = [f"{n}: {c.type.written}" for n, c in table.columns.items() if n != "name"]
            rows = list(table.rows)
            return {"columns": columns, "rows": [f"{rows[0]} to {rows[-1]}"] if part.grid else rows}
        case ast.Deck():
            cards = [(name, line) for line in part.body.lines if (name := _line(line))]
            effects = [f"{name} {heading_of(x)}" for name, line in cards for x in line.body.lines]
            return {"lines": list(dict.fromkeys(name for name, _ in cards)), "effects": effects}
        case ast.CardType() | ast.GroupType():
            return {"fields": list(map(words_of, part.body.lines))}
    lines = (_line(line) for line in (*phases_of(part), *own_nodes(part)) if line is not part)
    in_phases = {node for phase in phases_of(part) for node in phase.walk()}
    words = (x for x in part.walk() if isinstance(x, ast.Wording) and x not in in_phases)
    return {
        "lines": list(dict.fromkeys(filter(None, lines))),
        "words": [f"{x.kind.value} {x.name.text}" if x.name else x.kind.value for x in words],
    }


def _line(line: ast.Node) -> str | None:
    """A named line as its keyword and its name, or a deck's line as `remove` names it."""
    name, word = line_name(line), _KEYWORDS.get(type(line)) or keyword(line)
    if name and isinstance(line, ast.DeckLine):
        return quoted(name) if isinstance(line.title, ast.Text) and not line.binders else name
    return name if name in (None, word) or isinstance(line, ast.Holds) else f"{word} {name}"
