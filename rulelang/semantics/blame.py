"""Trace a fault in one file to the line of another that took away what it needs."""

from __future__ import annotations

from rulelang.errors import Problem, RulesError
from rulelang.semantics.layers import Layer
from rulelang.syntax.nodes import Node


def blamed(error: RulesError, layers: list[Layer]) -> RulesError:
    """The error, with the `remove` line beside each problem that is about a removed name."""
    removals = {
        node.items[node.kind == "remove"].text: node
        for layer in layers
        for declaration in layer.file.declarations
        for node in declaration.walk()
        if node.kind in ("remove", "drop")
    }
    return RulesError(_blamed(problem, removals) for problem in error.problems)


def _blamed(problem: Problem, removals: dict[str, Node]) -> Problem:
    removal = removals.get(problem.span.words.strip('"'))
    if removal is None or problem.related or not problem.message.startswith("there is no"):
        return problem
    cause = problem.message.partition("; ")[0]
    return Problem(problem.span, f"{cause}, since a variant removes it", removal.span)
