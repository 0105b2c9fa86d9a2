"""`hooks`: the names of a game that give way to a variant's own.

When a file declares such a name for itself, the game's thing is renamed in every file, and only the
uses that can mean that file's own thing are left as they are.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Mapping, Set
from typing import Any

import attrs

from rulelang.syntax import ast
from rulelang.variants.parts import Files
from rulelang.variants.roles import NO_ROLE, Role, declared, may_mention, mentions

#: A letter that looks like a prime. No file can hold it, since normalising turns it into another.
MARK = "\u0374"
_BRACES = re.compile(r"\{\{|\{[^{}]+\}")
_WORD = re.compile(r'"[^"]*"|(\.?)(\w+)(\(?)')


def given_way(files: Files, rests_on: Mapping[str, frozenset[str]], libraries: Set[str]) -> Files:
    """The files, with each hook renamed that one of them wants for itself.

    `rests_on` has each file with those that it extends or uses, at any remove. `libraries` are
    those that only variants use: they may name what those variants declare.
    """
    homes: dict[str, frozenset[str]] = {}
    names: dict[str, ast.Name] = {}
    for text, nodes in files.items():
        for name in (name for node in nodes if isinstance(node, ast.Hooks) for name in node.names):
            names[name.text] = name
            homes[name.text] = homes.get(name.text, frozenset()) | rests_on[text]
    groups = [
        (text, node.name.text)
        for text, nodes in files.items()
        for node in nodes
        if isinstance(node, ast.GroupType)
    ]
    for word, home in homes.items():
        hook = _all({text: _declared_in(files[text], word) for text in home}, home)
        if any(text in home and group == word for text, group in groups):
            raise names[word].fault("a group cannot be a hook, since its cards know it by its name")
        if not hook:
            raise names[word].fault(f"this file declares nothing called '{word}' to be a hook")
        own = {text: _declared_in(files[text], word) for text in files if text not in home}
        if any(roles & hook for roles in own.values()):
            for library in libraries - home:
                own[library] = _all(own, (text for text in own if library in rests_on[text]))
            files = {
                text: tuple(_renamed(node, word, hook, _all(own, rests_on[text])) for node in nodes)
                for text, nodes in files.items()
            }
    return files


@functools.lru_cache(maxsize=512)
def _declared_in(file: tuple[ast.Declaration, ...], word: str) -> Role:
    """An editor asks this of a game again after each keystroke in one of its variants."""
    return declared(file, word)


def _all(own: Mapping[str, Role], texts: Iterable[str]) -> Role:
    roles = NO_ROLE
    for text in texts:
        roles |= own.get(text, NO_ROLE)
    return roles


def _renamed(declaration: ast.Declaration, word: str, hook: Role, kept: Role) -> ast.Declaration:
    """`hook` has the roles of the game's thing, and `kept` those of this file's own."""
    if not may_mention(declaration, word):
        return declaration

    def is_the_hook(role: Role) -> bool:
        return bool(role & hook and not role & kept)

    def in_braces(found: re.Match[str]) -> str:
        role = Role.MEMBER if found[1] else Role.RULE if found[3] else Role.VALUE
        is_renamed = found[2] == word and is_the_hook(role)
        return f"{found[1]}{word}{MARK}{found[3]}" if is_renamed else found[0]

    copies: dict[Any, Any] = {
        name: ast.Name(name.span, word + MARK)
        for name, role, _ in mentions(declaration, word)
        if is_the_hook(role)
    }
    # From the leaves up, without recursion, since a chain of `else if` nests as deep as it is long.
    for node in reversed(list(declaration.walk())):
        if isinstance(node, ast.Text | ast.Note):
            text = _BRACES.sub(lambda braces: _WORD.sub(in_braces, braces[0]), node.text)
            if text != node.text:
                copies[node] = attrs.evolve(node, text=text)
        elif any(child in copies for child in node.children()):
            fields = {field: _copied(value, copies) for field, value in vars(node).items()}
            copies[node] = type(node)(**fields)
    renamed: ast.Declaration = copies.get(declaration, declaration)
    return renamed


def _copied(value: Any, copies: Mapping[Any, Any]) -> Any:
    if type(value) is tuple:
        return tuple(copies.get(item, item) for item in value)
    return copies.get(value, value) if isinstance(value, ast.Node) else value
