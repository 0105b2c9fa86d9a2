"""Warnings: of what nothing uses, by the names that the checker resolved, and of its doubts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from rulelang.check.leaks import leaks
from rulelang.check.model import Model
from rulelang.check.options import BRACES
from rulelang.check.symbols import lines_in
from rulelang.errors import Problem, suggestion
from rulelang.syntax import ast
from rulelang.variants.parts import keyword

#: How the message of each warning begins.
WARNING = "warning: "
_NAMED = (
    ast.Option | ast.Table | ast.CardType | ast.GroupType | ast.Holding | ast.Define | ast.Procedure
    | ast.Payment | ast.Ending
)  # fmt: skip


def warning(place: ast.Node, message: str) -> Problem:
    return Problem(place.span, WARNING + message)


def warnings(model: Model) -> Iterator[Problem]:
    yield from (Problem(span, WARNING + message) for span, message in model.warnings)
    yield from _unused(model)
    yield from (warning(place, message) for place, message in leaks(model))
    nodes = [node for part in model.rules.parts.values() for node in part.walk()]
    for line in (node for node in nodes if isinstance(node, ast.Wording)):
        if line not in model.worded:
            what = "question" if line.kind is ast.WordingKind.PROMPT else "action"
            called = f" called '{line.name.text}'" if line.name else ""
            yield warning(line, f"there is no {what}{called} here that needs this line")
    cards = (node for node in nodes if isinstance(node, ast.DeckLine))
    # A card's note can name the `for` parts of its line too.
    loops = {x: [b.name.text for b in card.binders] for card in cards for x in card.body.items}
    for note in (node for node in nodes if isinstance(node, ast.Note)):
        for inner in BRACES.findall(note.text):
            if inner and inner not in (*model.options, *loops.get(note, ())):
                reason = "a note takes only options" + suggestion(inner, model.options)
                yield warning(note, f"'{{{inner}}}' is left as written: " + reason)


def _unused(model: Model) -> Iterator[Problem]:
    uses: dict[ast.Node, set[ast.Name]] = defaultdict(set)
    for use, declaration in model.references:
        uses[declaration].add(use)
    for part in model.rules.parts.values():
        if isinstance(part, _NAMED) and not _is_used(part, uses):
            kind = "list" if isinstance(part, ast.Groups) else keyword(part)
            is_ending = isinstance(part, ast.Ending)
            advice = "has no 'when', and no rule says 'end by' it" if is_ending else "is never used"
            yield warning(part.name, f"the {kind} '{part.name.text}' {advice}")
        for line in () if isinstance(part, ast.Scenario) else lines_in(part):
            # A line that is never reached, such as one after a `return`, has not been checked.
            if isinstance(line, ast.Let) and line in model.scopes:
                advice = "to change that, leave out 'let'"
                yield from _idle_name(model, line.name, advice, is_used=bool(uses[line.name]))
            elif isinstance(line, ast.Draw | ast.Look) and line.name and line in model.scopes:
                advice = "'as' makes a new name, and sets no variable"
                yield from _idle_name(model, line.name, advice, is_used=bool(uses[line.name]))


def _is_used(part: _NAMED, uses: dict[ast.Node, set[ast.Name]]) -> bool:
    if isinstance(part, ast.Ending) and part.moments:
        return True
    if part.name.text == "Card" or any(isinstance(line, ast.When) for line in part.body.items):
        return True
    found = uses[part].union(*(uses[row] for row in part.body.items if isinstance(row, ast.Row)))
    return bool(found) and not found <= set(part.walk())


def _idle_name(model: Model, name: ast.Name, advice: str, *, is_used: bool) -> Iterator[Problem]:
    if model.rules.get(ast.Variable, name.text):
        yield warning(name, f"this '{name.text}' hides the variable of that name; {advice}")
    elif not is_used:
        yield warning(name, f"this '{name.text}' is never used")
