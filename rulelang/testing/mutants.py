"""Small changes to the text of the rules, each of which a good set of claims would notice."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from rulelang import Game, engine
from rulelang.compiler import Compilation
from rulelang.errors import Source, Span
from rulelang.outline import SIMPLE_STATEMENTS
from rulelang.semantics.files import RulesFile
from rulelang.syntax.nodes import Node
from rulelang.testing.coverage import first_line

_COMPARISONS = {
    "eq": "!=",
    "ne": "==",
    "lt": "<=",
    "le": "<",
    "gt": ">=",
    "ge": ">",
    "in": "not in",
    "not_in": "in",
    "is": "is not",
    "is_not": "is",
}
#: Parts that do not bear on play.
_LEFT_ALONE = ("players", "score_range", "longest", "measure")


class Mutant(NamedTuple):
    """The rules with `text` in place of `span`. `kind`: number, comparison, guard or statement."""

    kind: str
    span: Span
    text: str
    change: str

    def __str__(self) -> str:
        return f"{self.span}: {self.change}"


def mutants_of(game: Game) -> list[Mutant]:
    """Every change to the game's own file or, if variants were given, to theirs."""
    compilation = engine.compilation_of(game)
    own, rules = {file.source for file in compilation.own_files}, compilation.rules
    parts = [part for part in rules.parts.values() if part.kind not in _LEFT_ALONE]
    found = {
        mutant
        for part in (*parts, *rules.settings.values())
        for node in (part.items[1] if part.kind == "option" else part).walk()
        if node.source in own
        for mutant in _changes(node)
    }
    return sorted(found, key=lambda m: (m.span.source.name, m.span.start, m.change))


def _changes(node: Node) -> Iterator[Mutant]:
    kind, span = node.kind, node.span
    if kind == "INT":
        more = str(int(node.text) + 1)
        yield Mutant("number", span, more, f"{node.text} becomes {more}")
    elif kind in _COMPARISONS:
        between = Span(node.source, node.items[0].end, node.items[1].start)
        old = node.source.text[between.start : between.end]
        sign = Span(node.source, between.end - len(old.lstrip()), between.start + len(old.rstrip()))
        new = _COMPARISONS[kind]
        yield Mutant("comparison", sign, new, f"'{sign.words}' becomes '{new}'")
    elif kind == "require":
        yield Mutant("guard", node.items[1].span, "true", "this guard always passes")
    elif kind == "spend":
        # The line keeps its name, by which a variant may know it.
        amount = Span(node.source, node.start, node.items[0].end)
        yield Mutant("guard", amount, "spend 0", f"'{first_line(span)}' spends nothing")
    elif kind in ("exempt", "optional"):
        yield Mutant("guard", node.items[1].span, "false", f"nothing is {kind}")
    elif kind in ("binder", "filtered") and node.items[-1] is not None:
        yield Mutant("guard", node.items[-1].span, "true", "this 'where' lets everything through")
    elif kind in SIMPLE_STATEMENTS:
        yield Mutant("statement", span, "let dropped_line = 0", f"'{span.words}' is dropped")


def mutated(game: Game, mutant: Mutant) -> Game:
    """The game with one change, and with the same claims. Raises RulesError if it is faulty."""
    source, start, end = mutant.span
    changed = Source(source.name, source.text[:start] + mutant.text + source.text[end:])
    copies: dict[RulesFile, RulesFile] = {}

    def copy(file: RulesFile) -> RulesFile:
        if file not in copies:
            new = RulesFile(
                changed if file.source == source else file.source, file.path, file.reader
            )
            copies[file] = new
            new.links = {key: copy(linked) for key, linked in file.links.items()}
        return copies[file]

    old = engine.compilation_of(game)
    return Game(Compilation(copy(old.file), list(map(copy, old.variants)), old.given))
