"""Trace a fault in one file to the line of another that took away what it needs."""

from __future__ import annotations

from rulelang.errors import Problem, RulesError
from rulelang.syntax import ast
from rulelang.variants.layers import Layer


def blamed(error: RulesError, layers: list[Layer]) -> RulesError:
    """The error, with the `remove` line beside each problem that is about a removed name."""
    removals = [
        node
        for layer in layers
        for declaration in layer.file.declarations
        for node in declaration.walk()
        if isinstance(node, ast.Remove | ast.Drop)
    ]
    return RulesError(_blamed(problem, removals) for problem in error.problems)


def _blamed(problem: Problem, removals: list[ast.Remove | ast.Drop]) -> Problem:
    name = problem.span.words.strip('"')
    removal = next((each for each in reversed(removals) if each.name.text == name), None)
    if removal is None or problem.related or not problem.message.startswith("there is no"):
        return problem
    if any(problem.span == each.name.span for each in removals):
        return problem  # The removal itself is what failed.
    cause = problem.message.partition("; ")[0]
    return Problem(problem.span, f"{cause}, since a variant removes it", removal.span)
