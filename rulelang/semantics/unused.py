"""Warnings: the parts of a game that nothing uses, and actions that can never be legal."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from rulelang.errors import Problem, Span
from rulelang.semantics.ir import ActionRule, Program, statements_in
from rulelang.semantics.parts import Rules
from rulelang.syntax.nodes import Node

_NAMED = "option table card group zone var groups define procedure payment ending".split()
_ADVICE = {"ending": "has no 'when', and no rule says 'end by' it", "card": "is never used"}


def never_used(rules: Rules) -> Iterator[Problem]:
    """The parts whose names stand nowhere but in their own declarations."""
    nodes = [*rules.parts.values(), *(setting.items[1] for setting in rules.settings.values())]
    uses = _words(nodes)
    for (kind, _), part in rules.parts.items():
        node = part.items[1] if part.kind == "held" else part
        if kind not in _NAMED or node.name == "Card":
            continue
        if kind == "ending" and (node.items[1] or any(line.kind == "when" for line in node.lines)):
            continue
        own = _words([node])
        names = [node.name, *(row.name for row in node.lines)] if kind == "table" else [node.name]
        if all(uses[name] == own[name] for name in names):
            advice = _ADVICE.get(kind, "is never used")
            kind = "list" if kind == "groups" else kind
            yield Problem(node.items[0].span, f"warning: the {kind} '{node.name}' {advice}")


def idle_lets(rules: Rules) -> Iterator[Problem]:
    """Each `let` that nothing reads, or that hides a variable which it may be meant to change."""
    for part in rules.parts.values():
        uses = _words([part])
        for name in (node.items[0] for node in part.walk() if node.kind == "let"):
            if ("var", name.text) in rules.parts:
                advice = "hides the variable of that name; to change that, leave out 'let'"
                yield Problem(name.span, f"warning: this '{name.text}' {advice}")
            elif uses[name.text] == 1:
                yield Problem(name.span, f"warning: this '{name.text}' is never used")


def _words(nodes: Iterable[Node]) -> Counter[str]:
    words: Counter[str] = Counter()
    for node in (inner for part in nodes for inner in part.walk()):
        if node.kind == "NAME":
            words[node.text] += 1
        elif node.kind == "TEXT" and "{" in node.text:
            words.update(re.findall(r"(?<=[{.])\w+(?=[.}])", node.text))
    return words


def never_legal(rules: Rules, programs: Iterable[Program]) -> Iterator[Problem]:
    """The actions that none of these builds could offer. Stops building once all are offered."""
    declared = {node.span: node for node in rules.all("action", "reaction")}
    reasons: dict[Span, str] = dict.fromkeys(declared, "no rule ever asks for it")
    for program in programs:
        rules_of = [rule for decision in program.decisions.values() for rule in decision.actions]
        bodies = [routine.body for routine in program.routines.values()]
        bodies += [rule.body for rule in rules_of]
        asked = {stmt.value for body in bodies for stmt in statements_in(body) if stmt.op == "ask"}
        for rule in (rule for key in asked for rule in program.decisions[key].actions):
            if rule.kind.span in reasons:
                reasons[rule.kind.span] = _obstacle(rule)
                if not reasons[rule.kind.span]:
                    del reasons[rule.kind.span]
        if not reasons:
            return
    for span, reason in reasons.items():
        name = declared[span].items[0]
        yield Problem(name.span, f"warning: '{name.text}' can never be legal: {reason}")


def _obstacle(rule: ActionRule) -> str:
    for guard in (*rule.guards, *(guard for choice in rule.choices for guard in choice.guards)):
        if guard.test.op == "const" and not guard.test.value:
            return f"'{guard.span.words}' is never true"
    for choice, parameter in zip(rule.choices, rule.kind.parameters, strict=True):
        if parameter.possible == ():
            return f"nothing ever fits '{choice.span.words}'"
    return ""
