"""The role in which a name stands, as far as the tree alone can tell.

Names of different roles do not meet: a step, a trigger and a variable may all be called `rent`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import Flag, auto
from typing import NamedTuple

from rulelang.syntax import ast
from rulelang.variants.parts import CLAIMS, REMOVABLE, subject_of


class Role(Flag):
    #: Stands alone in an expression, or as a type.
    VALUE = auto()
    #: Is called, run, asked for or waited for.
    RULE = auto()
    #: Follows a dot.
    MEMBER = auto()
    #: Names a line inside a part.
    LINE = auto()
    #: Names a part that only `replace`, `extend` and `remove` refer to.
    LABEL = auto()
    #: Beside the others: no two declarations with this role may have one name.
    GLOBAL = auto()


NO_ROLE = Role(0)
_GLOBAL = Role.VALUE | Role.GLOBAL
_Rule = (
    ast.Procedure | ast.Decision | ast.Threat | ast.Action | ast.Reaction | ast.Payment | ast.Ending
)
_Line = (
    ast.Step | ast.Require | ast.Holds | ast.Source | ast.Exempt | ast.Optional | ast.Case
    | ast.Deliver
)  # fmt: skip
_Local = ast.Let | ast.Parameter | ast.Binder | ast.Draw | ast.Look | ast.Several | ast.Amount
#: These settle the role of a name that is not their own child.
_NAMING_DEEPER = ast.Each, ast.Pick, ast.Option


class Mention(NamedTuple):
    name: ast.Name
    role: Role
    declares: bool = False


def declared(nodes: Iterable[ast.Node], word: str) -> Role:
    """The roles in which these declarations bring in a name."""
    roles = NO_ROLE
    for node in (node for node in nodes if may_mention(node, word)):
        for mention in mentions(node, word):
            if mention.declares:
                roles |= mention.role
    return roles


def may_mention(node: ast.Node, word: str) -> bool:
    """A quick test, which spares most declarations a walk."""
    source, start, end = node.span
    part = subject_of(node)
    has_unwritten_lines = isinstance(part, ast.Table | ast.Deck) and part.sheet is not None
    return has_unwritten_lines or source.text.find(word, start, end) >= 0


def mentions(declaration: ast.Node, word: str) -> Iterator[Mention]:
    """Each place where a declaration has this name."""
    top = subject_of(declaration)
    nodes = list(declaration.walk())
    edited = {node.subject for node in nodes if isinstance(node, ast.Replace | ast.Extend)}
    names = {node for node in nodes if isinstance(node, ast.Name) and node.text == word}
    found: dict[ast.Name, Mention] = {}
    for node in nodes:
        if isinstance(node, _NAMING_DEEPER) or not names.isdisjoint(node.children()):
            for mention in _directly_in(node, top, is_new=node not in edited):
                found.setdefault(mention.name, mention)
    return (found.get(name) or Mention(name, Role.VALUE) for name in names)


def _directly_in(node: ast.Node, top: ast.Node, *, is_new: bool) -> Iterator[Mention]:
    """The names of a node that are more than a use of a value."""
    if name := _own_name(node):
        is_private = isinstance(node, _Local) and isinstance(top, CLAIMS)
        yield Mention(name, _role_of(node, top, is_new=is_new), is_new and not is_private)
    match node:
        case ast.Each():
            for line in node.body.lines:
                yield Mention(line.name, Role.MEMBER, declares=True)
        case ast.Pick(verb=ast.Name() as verb):
            yield Mention(verb, Role.RULE, declares=True)
        case ast.Pick():
            yield Mention(node.action, Role.RULE | Role.VALUE, declares=True)
        case ast.Option(choices=ast.ListOf(items=items)):
            words = (word for word in items if isinstance(word, ast.Name))
            yield from (Mention(word, Role.VALUE, declares=True) for word in words)
        case ast.Cell():
            yield Mention(node.column, Role.MEMBER, declares=True)
        case _:
            role, names = _uses(node)
            yield from (Mention(name, role) for name in names if isinstance(name, ast.Name))


def _own_name(node: ast.Node) -> ast.Name | None:
    """The name of what a node declares, or under `replace` or `extend`, changes."""
    is_named = isinstance(node, ast.Part | ast.Phase | ast.Row | ast.Field | _Line | _Local)
    name = vars(node).get("name") if is_named else None
    return name if isinstance(name, ast.Name) else None


def _role_of(node: ast.Node, top: ast.Node, *, is_new: bool) -> Role:
    match node:
        case ast.Define() | ast.Measure() if is_new:
            return Role.RULE | (Role.GLOBAL if node.parameters else _GLOBAL)
        case ast.Zone() | ast.Variable() | ast.Groups() if is_new:
            return _GLOBAL
        case ast.Case() if isinstance(top, ast.Payment):
            return NO_ROLE
        case ast.Require() if node is top:
            return Role.LABEL
    return _role_of_kind(type(node))


def _role_of_kind(kind: type[ast.Node]) -> Role:
    for kinds, role in (
        (_Local, Role.VALUE),
        (_Line, Role.LINE),
        (_Rule | ast.Define | ast.Measure, Role.RULE),
        (ast.Phase, Role.RULE | Role.LINE),
        (ast.Row, _GLOBAL | Role.LINE),
        (ast.Field, Role.MEMBER),
        (ast.Holding, Role.VALUE | Role.MEMBER),
        (ast.Option | ast.Table | ast.CardType | ast.GroupType, _GLOBAL),
    ):
        if issubclass(kind, kinds):
            return role
    return Role.LABEL


def _uses(node: ast.Node) -> tuple[Role, Iterable[ast.Node | None]]:
    match node:
        case ast.Call() | ast.Moment() | ast.Deed() | ast.Wording():
            return Role.RULE, [node.name]
        case ast.Action() | ast.Reaction():
            return Role.RULE, node.decisions
        case ast.Acts():
            return Role.RULE, node.until
        case ast.Require():
            return Role.RULE, node.exceptions
        case ast.EndBy():
            return Role.RULE, [node.ending]
        case ast.Start():
            return Role.RULE, [node.phase]
        case ast.Attribute() | ast.FieldValue():
            return Role.MEMBER, [node.name]
        case ast.PlayAgain():
            return Role.VALUE | Role.MEMBER, node.kept
        case ast.RefilledFrom():
            return Role.VALUE | Role.MEMBER, [node.zone]
        case ast.Display():
            return Role.VALUE | Role.MEMBER, [node.name]
        case ast.Hint():
            return NO_ROLE, [node.name]
        case ast.Position():
            return Role.LINE, [node.anchor]
        case ast.PlayCard():
            return Role.LINE, [node.effect]
        case ast.Drop():
            return Role.LINE | Role.MEMBER, [node.name]
        case ast.Remove():
            kind = REMOVABLE.get(node.kind.text, ast.Require)
            return Role.LABEL if kind is ast.Require else _role_of_kind(kind), [node.name]
        case ast.Header() | ast.Use() | ast.WithVariant() | ast.Hooks():
            return NO_ROLE, node.children()
    return NO_ROLE, ()
