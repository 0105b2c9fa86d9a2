"""What to say of the name under the pointer."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

import attrs

from rulelang.check.builtins import BUILTINS
from rulelang.editor import focus, wording
from rulelang.editor.index import Index, Occurrence, inside
from rulelang.editor.mentions import Mention, Sort, Symbol, Verb
from rulelang.editor.project import Project, is_a_sheet, links_of
from rulelang.editor.study import Study
from rulelang.errors import RulelangError, Span
from rulelang.syntax import ast
from rulelang.syntax.parser import parse

_BUILT_IN_NOTES = {
    "me": "In an action, who takes it; in a turn, whose it is; elsewhere, the caller's.",
    "active": "Whose turn it is.",
    "players": "Those who are still in the game.",
    "seats": "Everyone who started.",
    "opponents": "The other players, clockwise from me.",
    "next_player": "None, unless a rule sets it to say who takes the next turn.",
    "turns": "How many turns have ended.",
    "rounds": "How many rounds have ended.",
    "reversed": "False, until a rule sets it to make the turn pass anticlockwise.",
    "resigned": "The players who have resigned.",
    "box": "The zone for cards that are out of the game.",
}


@attrs.frozen
class Description:
    """`code` is in the language, and the `paragraphs` are plain text."""

    span: Span
    code: str
    paragraphs: tuple[str, ...] = ()


def describe(project: Project, index: Index, found: Occurrence) -> Description | None:
    name = wording.text_of(found.span)
    type_ = wording.type_words(found.type) if found.type else ""
    typed = f"{name}: {type_}" if type_ else name
    if not found.symbols:
        if isinstance(found.holder, ast.Call) and found.is_built_in and name in BUILTINS:
            return Description(found.span, BUILTINS[name].usage, _said(type_ and f"Gives: {type_}"))
        is_a_member = isinstance(found.holder, ast.Attribute) and found.holder.name.text == name
        note = "" if is_a_member else _BUILT_IN_NOTES.get(name, "")
        return Description(found.span, typed, _said(note)) if type_ else None
    symbol = found.symbols[0]
    if symbol.sort is Sort.LOCAL:
        return Description(found.span, typed)
    if symbol.sort in (Sort.FILE, Sort.SHEET):
        return _file(index, found.span, symbol)
    if symbol.sort is Sort.CARD and (line := index.study.cards.get(symbol.name)):
        code, note = wording.heading_of(line), wording.note_of(line)
    elif symbol in index.catalogue.history:
        code = wording.heading(index.catalogue.in_force(symbol))
        note = wording.note(index.catalogue, symbol)
    else:
        return None
    type_ = type_ or _type_of(index, symbol)
    history = _history(project, index, symbol)
    return Description(found.span, code, _said(type_ and f"Type: {type_}", note, *history))


def _said(*paragraphs: str) -> tuple[str, ...]:
    return tuple(filter(None, paragraphs))


def _type_of(index: Index, symbol: Symbol) -> str:
    """For a name that does not stand in an expression."""
    if symbol.sort not in (Sort.OPTION, Sort.VAR, Sort.DEFINE, Sort.MEASURE):
        return ""
    name = symbol.name
    model = index.study.model(lambda rules: focus.named(rules, {name}))
    if model is None:
        return ""
    held = {
        node.holder.text if node.holder else "": place.type
        for node, place in model.places.items()
        if node.name.text == name
    }
    match symbol.sort:
        case Sort.OPTION if name in model.options:
            return wording.type_words(model.options[name].type)
        case Sort.VAR if symbol.owner in held:
            return wording.type_words(held[symbol.owner])
        case Sort.DEFINE | Sort.MEASURE if name in model.formulas:
            return wording.type_words(model.formulas[name].body.type)
    return ""


def _file(index: Index, span: Span, symbol: Symbol) -> Description | None:
    for word, file in links_of(index.study.file):
        if word.text == symbol.name and file.declarations:
            notes = [node.text for node in file.declarations if isinstance(node, ast.Note)]
            return Description(
                span, wording.heading_of(file.declarations[0]), _said(" ".join(notes))
            )
    return None


def _history(project: Project, index: Index, symbol: Symbol) -> Iterator[str]:
    """Where it comes from, and who changes it: in this stack, and in each other open file."""
    origins = index.origins(symbol)
    if origins and origins[0].source != index.study.file.source:
        yield f"Declared in {_place(origins[0])}."
    changes = list(index.catalogue.history.get(symbol, ()))
    known = {file.source.name for file in index.study.files}
    for name in project.unsaved:
        if name not in known and not is_a_sheet(name) and symbol.name in project.unsaved[name]:
            with contextlib.suppress(RulelangError):
                history = Study(project.stack(name, mending=True)).catalogue.history.get(symbol, ())
                if history and inside(history[0].word) in origins:
                    changes += history
    for change in {c.word.span: c for c in changes if c.verb is not Verb.DECLARES}.values():
        yield _change(change)


def _change(mention: Mention) -> str:
    line = f": {mention.node.span.words}" if mention.verb is Verb.SETS else "."
    return f"{mention.verb.value.capitalize()} by {_place(mention.word.span)}{line}"


def _place(span: Span) -> str:
    where = f"{os.path.basename(span.source.name)}:{span.line}"
    first = () if is_a_sheet(span.source.name) else parse(span.source).declarations[:1]
    titles = [node.title.text for node in first if isinstance(node, ast.Header)]
    return f'"{titles[0]}" ({where})' if titles else where
