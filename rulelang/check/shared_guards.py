"""The guards that stand at the top of a phase, the turn, a decision or a threat."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from rulelang.check.questions import Asked, Offer, Questions
from rulelang.errors import suggestion
from rulelang.syntax import ast


def heading(node: ast.Node) -> list[ast.Require]:
    """The `require` lines with which a part opens, if it is one that can have them."""
    is_turn = isinstance(node, ast.Flow) and node.stage is ast.Stage.TURN
    if not isinstance(node, Asked) or (isinstance(node, ast.Flow) and not is_turn):
        return []
    opening = takewhile(lambda line: isinstance(line, ast.Require), node.body.lines)
    return [line for line in opening if isinstance(line, ast.Require)]


def by_action(questions: Questions) -> dict[tuple[str, Offer], list[ast.Require]]:
    """The shared guards of each action, in each decision that offers it."""
    found: dict[tuple[str, Offer], list[ast.Require]] = {}
    # The turn's guards come first, and hold in its phases too.
    for name, asked in sorted(questions.declared.items(), key=lambda pair: pair[0] != "turn"):
        for guard in heading(asked):
            inside = [line.name.text for line in asked.body.lines if isinstance(line, ast.Phase)]
            offers = [(n, a) for n in (name, *inside) for a in questions.offers.get(n, ())]
            attempt = questions.check.problems.attempt
            for offer in attempt(guard.span, _guarded, questions, guard, offers) or ():
                found.setdefault(offer, []).append(guard)
    return found


def _guarded(
    questions: Questions, guard: ast.Require, offers: Sequence[tuple[str, Offer]]
) -> list[tuple[str, Offer]]:
    problems, names = questions.check.problems, [action.name.text for _, action in offers]
    for spared in guard.exceptions:
        if spared.text not in names:
            hint = suggestion(spared.text, names)
            raise problems.missing(spared, f"there is no action called '{spared.text}' here" + hint)
    taken = {action: {binder.name.text for binder in action.binders} for _, action in offers}
    needed = _free_names(guard.test) & set().union(*taken.values())
    excepted = {name.text for name in guard.exceptions}
    guarded = [(n, a) for n, a in offers if a.name.text not in excepted and needed <= taken[a]]
    if not guarded:
        raise problems.lacking(guard, "there is no action here that this could guard")
    return guarded


def _free_names(test: ast.Expr) -> set[str]:
    """The names that a test takes from outside itself."""
    nodes = list(test.walk())
    fields = {node.name for node in nodes if isinstance(node, ast.Attribute | ast.Call)}
    bound = {node.name.text for node in nodes if isinstance(node, ast.Binder)}
    for node in nodes:
        match node:
            case ast.Filtered(head=head) | ast.Keyed(selection=head):
                if isinstance(head, ast.Comparison) and isinstance(head.left, ast.Name):
                    bound.add(head.left.text)
    return {
        node.text for node in nodes if isinstance(node, ast.Name) and node not in fields
    } - bound
