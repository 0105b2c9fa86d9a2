"""Trace a fault in one file to the line of a later one that causes it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from rulelang.errors import Problem, RulesError, Span
from rulelang.syntax import ast
from rulelang.variants.layers import Layer
from rulelang.variants.roles import may_mention
from rulelang.variants.rules import Rules


def blamed(
    error: RulesError,
    layers: list[Layer],
    rules: Rules,
    faults_of: Callable[[list[Layer]], set[Span]],
) -> RulesError:
    """The error, with its cause beside each problem that a file does not have on its own.

    `faults_of` gives the places of the problems of a shorter stack.
    """
    parts = (part for layer in layers for part in layer.declarations if may_mention(part, "remove"))
    nodes = (node for part in parts for node in part.walk())
    removals = [node for node in nodes if isinstance(node, ast.Remove | ast.Drop)]
    problems = [_blamed(problem, removals) for problem in error.problems]
    starts = [index for index, layer in enumerate(layers) if _changes_another(layer)]
    for start in starts[::-1]:
        below = {layer.file.source for layer in layers[:start]}
        suspects = [p for p in problems if p.span.source in below and p.related is None]
        if not suspects:
            break
        its_own = faults_of(layers[:start])
        for problem in (p for p in suspects if p.span not in its_own):
            cause = _nearest_change(problem.span, layers[start].declarations, rules)
            blame = problem._replace(related=cause.span, relation="this change causes it")
            problems[problems.index(problem)] = blame
    return RulesError(problems)


def _changes_another(layer: Layer) -> bool:
    return any(isinstance(node, ast.Header) and node.bases for node in layer.declarations[:1])


def _nearest_change(place: Span, changes: Iterable[ast.Declaration], rules: Rules) -> ast.Node:
    """The change to the faulty part, or else to what is fewest names away from the faulty line."""
    header, *changes = changes
    line = place.source.text.split("\n")[place.line - 1]
    around = [part for part in rules.parts.values() if any(n.span == place for n in part.walk())]
    rings = [_words(place.words), _words(line), _names(around)]
    while True:
        for ring in rings:
            for change in (change for change in changes if _subjects(change) & ring):
                return change
        seen = set().union(*rings)
        if not (wider := _names(p for p in rules.parts.values() if _subjects(p) & seen) - seen):
            return next((change for change in changes if not isinstance(change, ast.Note)), header)
        rings.append(wider)


def _subjects(node: ast.Node) -> set[str]:
    """The names of what a declaration declares or changes."""
    match node:
        case ast.Replace() | ast.Extend():
            return _subjects(node.subject)
        case ast.Set():
            return _names([node.target])
        case ast.Each() | ast.Table() | ast.CardType() | ast.GroupType() | ast.Deck():
            return _names([node])
        case ast.Remove():
            return {node.name.text}
        case ast.Flow():
            return {node.stage.value}
    return _names(node.children()[:1])


def _names(nodes: Iterable[ast.Node]) -> set[str]:
    inner = (each for node in nodes for each in node.walk())
    return {each.text for each in inner if isinstance(each, ast.Name | ast.Text)}


def _words(text: str) -> set[str]:
    return {name or word for name, word in re.findall(r'"([^"]*)"|(\w+)', text)}


def _blamed(problem: Problem, removals: list[ast.Remove | ast.Drop]) -> Problem:
    name = problem.span.words.strip('"')
    removal = next((each for each in reversed(removals) if each.name.text == name), None)
    if removal is None or problem.related or not problem.message.startswith("there is no"):
        return problem
    if any(problem.span == each.name.span for each in removals):
        return problem  # The removal itself is what failed.
    cause = problem.message.partition("; ")[0]
    return Problem(problem.span, f"{cause}, since a variant removes it", removal.span)
