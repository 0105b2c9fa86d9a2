"""The few parts of a game that must be checked again when some declarations are edited.

Leaving a part out can only put off the news of a fault in it, until all the parts are checked.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from rulelang.check.model import DECLINE, DONE, PAY, STOP_PAYING
from rulelang.editor.mentions import Sort, Verb, mentions
from rulelang.runtime.resigning import RESIGNATION
from rulelang.syntax import ast
from rulelang.syntax.memory import remembered
from rulelang.variants.parts import key_of
from rulelang.variants.rules import Rules

_Hooked = ast.Trigger | ast.Invariant | ast.Ending
#: What a game is laid out from. Nothing can be worked out before play without all of these.
_Thing = (
    ast.Table | ast.CardType | ast.Deck | ast.Holding | ast.Require | ast.ScoreRange
    | ast.LongestGame
)  # fmt: skip
#: Those whose type may rest on the names in them.
_Inferred = ast.Define | ast.Measure | ast.Variable
_TURN = ast.Stage.TURN.value
_INNER = (Sort.LOCAL, Sort.LINE, Sort.CHOICE)


def things(rules: Rules) -> frozenset[ast.Node]:
    return frozenset(part for part in rules.parts.values() if isinstance(part, _Thing))


def named(rules: Rules, names: set[str]) -> list[ast.Part]:
    return [part for part in rules.parts.values() if not names.isdisjoint(_names_of(part))]


def written_in(rules: Rules, declarations: Sequence[ast.Declaration]) -> frozenset[ast.Node]:
    """The parts that have these declarations' lines, and those in which such lines are checked."""
    names = {name for node in declarations for name in _subjects(node)}
    displays = [node for node in declarations if isinstance(node, ast.Display)]
    own = named(rules, names)
    return frozenset([*own, *displays, *_hosts(rules, own)])


def affected_by(rules: Rules, declarations: Sequence[ast.Declaration]) -> frozenset[ast.Node]:
    """`written_in`, with the things, and the parts that use what these declarations change."""
    changed = {name for node in declarations for name in _changed_by(node)}
    others = [p for p in rules.parts.values() if not isinstance(p, ast.Table | ast.Scenario)]
    users: list[ast.Part] = []
    while changed:
        found = [part for part in others if not changed.isdisjoint(_words_in(part))]
        others = [part for part in others if part not in found]
        users += found
        changed = {part.name.text for part in found if isinstance(part, _Inferred)}
    return written_in(rules, declarations).union(users, _hosts(rules, users), things(rules))


def _subjects(declaration: ast.Declaration) -> set[str]:
    found = (m for m in mentions(declaration) if m.verb is not Verb.USES)
    return {m.word.text for m in found if not set(m.sorts) <= set(_INNER)}


def _changed_by(declaration: ast.Declaration) -> set[str]:
    """The names whose users may now be at fault. More lines in a rule are nothing to its users."""
    match declaration:
        case ast.Set(target=ast.Name()):
            return set()
        case ast.Extend(
            extension=ast.Procedure(parameters=(), returns=None)
            | ast.Payment(parameters=())
            | ast.Action(binders=())
        ):
            return set()
    return _subjects(declaration)


def _hosts(rules: Rules, parts: Iterable[ast.Part]) -> list[ast.Part]:
    """A trigger is checked at its moments, and a phase's guard with each action of the phase."""
    wanted: set[str] = set()
    for part in parts:
        if isinstance(part, _Hooked):
            wanted.update(f"each {m.name.text}" if m.is_each else m.name.text for m in part.moments)
            if isinstance(part, ast.Ending):
                wanted.update([part.name.text] if part.moments else [part.name.text, _TURN])
        elif isinstance(part, ast.Flow | ast.Decision | ast.Threat) and _has_guards(part):
            wanted.update(f"each {name}" for name in _names_of(part))
    hosts = [part for part in rules.parts.values() if not wanted.isdisjoint(_moments_in(part))]
    endings = [part for part in hosts if isinstance(part, ast.Ending) and part not in parts]
    return [*hosts, *(_hosts(rules, [*parts, *endings]) if endings else ())]


@remembered
def _has_guards(part: ast.Part) -> bool:
    return any(isinstance(node, ast.Require) for node in part.walk())


@remembered
def _names_of(part: ast.Part) -> frozenset[str]:
    """A part's own name, and those of its phases."""
    lines = part.body.lines if isinstance(part, ast.Flow) else ()
    phases = (line.name.text for line in lines if isinstance(line, ast.Phase))
    name = part.name.text if isinstance(part, ast.Holding) else key_of(part)[1]
    return frozenset([name, *phases])


@remembered
def _moments_in(part: ast.Part) -> frozenset[str]:
    """The moments that can come while a part runs."""
    if isinstance(part, ast.Table | ast.Scenario | _Inferred):
        return frozenset()
    found = set(_names_of(part))
    for node in part.walk():
        match node:
            case ast.Action() | ast.Reaction():
                found.update(f"each {name}" for name in [d.text for d in node.decisions] or [_TURN])
            case ast.Threat():
                found.update([f"each {node.name.text}", DECLINE])
            case ast.Payment():
                found.update([f"each {node.name.text}", PAY, STOP_PAYING])
            case ast.Pick():
                found.update([node.action.text, DECLINE, DONE])
            case ast.Ending():
                found.add("ending")
            case ast.EndBy():
                found.add(node.ending.text)
            case ast.TakeTurns():
                found.update([_TURN, RESIGNATION])
    return frozenset(found)


@remembered
def _words_in(part: ast.Part) -> frozenset[str]:
    words = [node for node in part.walk() if isinstance(node, ast.Name | ast.Text)]
    braces = " ".join(word.text for word in words if "{" in word.text)
    return frozenset([*(word.text for word in words), *re.findall(r"\w+", braces)])
