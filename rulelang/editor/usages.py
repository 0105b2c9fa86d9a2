"""Everywhere that a thing is named, in all of an author's files; and giving it another name."""

from __future__ import annotations

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import attrs

from rulelang import bundled
from rulelang.editor.diagnostics import errors_of
from rulelang.editor.index import Index, Occurrence
from rulelang.editor.mentions import Sort, Symbol
from rulelang.editor.project import Project, is_a_sheet
from rulelang.editor.study import Study
from rulelang.editor.wording import as_written, escaped, text_of
from rulelang.errors import RulelangError, Source, Span, UsageError, printable
from rulelang.syntax import ast
from rulelang.syntax.lexer import RESERVED
from rulelang.syntax.parser import parse
from rulelang.syntax.text import normalise
from rulelang.syntax.tokens import NAME, TOKEN

_FIXED = (Sort.STAGE, Sort.FILE, Sort.SHEET)
_QUOTED = (Sort.CARD, Sort.SCENARIO)


@attrs.frozen
class Edit:
    span: Span
    text: str


def references(project: Project, index: Index, found: Occurrence) -> list[Occurrence]:
    """In the file's own stack, and in each other file of the project that builds on the thing."""
    wanted = _origins(index, found)
    indexes = _indexes(project, index, found, wanted)
    return [o for each in indexes for o in each.occurrences if _means(each, o, found, wanted)]


def refuse_renaming(index: Index, found: Occurrence) -> None:
    """Raises UsageError, saying why, unless this is a name that the author can change."""
    name, origins = printable(text_of(found.span)), _origins(index, found)
    if any(symbol.sort in _FIXED for symbol in found.symbols) or found.is_built_in:
        raise UsageError(f"'{name}' is not a name that these rules declare")
    if found.symbols and found.symbols[0].sort is Sort.CARD and "{" in name:
        raise UsageError("this stands for several cards' names")
    if not origins:
        raise UsageError(f"nothing is declared as '{name}'")
    _refuse_bundled(name, [*origins, found.span])


def rename(project: Project, index: Index, found: Occurrence, new: str) -> list[Edit]:
    """Raises UsageError, saying why, if the rules would not mean the same afterwards."""
    refuse_renaming(index, found)
    symbol, wanted = found.symbols[0], _origins(index, found)
    old, new = as_written(symbol.name), _spelling(new, symbol)
    indexes = _indexes(project, index, found, wanted)
    # A name that means two things at once, as a trigger's may, ties their names together.
    everywhere = [(each, o) for each in indexes for o in each.occurrences]
    while True:
        hits = [(each, o) for each, o in everywhere if _means(each, o, found, wanted)]
        if (wider := wanted.union(*(_origins(each, o) for each, o in hits))) == wanted:
            break
        wanted = wider
    spans = list(dict.fromkeys([*(o.span for _, o in hits), *wanted]))
    _refuse_bundled(printable(old), spans)
    _refuse_unread(old, indexes)
    edits = [_edit(span, symbol, old, new) for span in spans]
    _refuse_other_meaning(project, indexes, edits, new)
    return edits


def _origins(index: Index, found: Occurrence) -> set[Span]:
    return {span for symbol in found.symbols for span in index.origins(symbol)}


def _means(index: Index, other: Occurrence, found: Occurrence, wanted: set[Span]) -> bool:
    names = {as_written(symbol.name) for symbol in found.symbols}
    alike = (symbol for symbol in other.symbols if as_written(symbol.name) in names)
    return any(not wanted.isdisjoint(index.origins(symbol)) for symbol in alike)


def _indexes(project: Project, index: Index, found: Occurrence, wanted: set[Span]) -> list[Index]:
    """One for each file that may name the thing."""
    study, homes = index.study, {span.source.name for span in wanted}
    name = study.file.source.name
    indexes = {name: index}
    for file in study.files:
        if file.source.name not in indexes and not is_a_sheet(file.source.name):
            indexes[file.source.name] = Index(Study(attrs.evolve(study.stack, file=file)))
    names = {as_written(symbol.name) for symbol in found.symbols}
    words = [*map(escaped, names), *map(str.lower, names), ".csv", ".tsv"]
    for other in project.files_with(words if wanted else [], near=name):
        if other not in indexes:
            with contextlib.suppress(RulelangError):
                each = Study(project.stack(other, mending=True))
                if not homes.isdisjoint(file.source.name for file in each.files):
                    indexes[other] = Index(each)
    return list(indexes.values())


def _is_bundled(name: str) -> bool:
    return os.path.isabs(name) and bundled.has(name)


def _refuse_bundled(name: str, spans: Iterable[Span]) -> None:
    for path in filter(_is_bundled, dict.fromkeys(span.source.name for span in spans)):
        raise UsageError(f"'{name}' belongs to {os.path.basename(path)}, which comes with rulelang")


def _refuse_unread(old: str, indexes: Iterable[Index]) -> None:
    word = re.compile(rf"(?<!\w){re.escape(old)}(?!\w)")
    for source in (index.study.file.source for index in indexes):
        for node in parse(source).declarations:
            if isinstance(node, ast.Invalid) and word.search(node.span.words):
                raise UsageError(
                    f"first mend the mistake in the declaration at {_where(node.span)}"
                )


def _spelling(new: str, symbol: Symbol) -> str:
    new = normalise("the new name", new).text
    if symbol.sort in _QUOTED:
        if not new.strip() or not new.replace("\u200d", "").replace("\u200c", "").isprintable():
            raise UsageError("a name in quotes is some text on one line")
        return new
    word = TOKEN.match(new)
    if not word or word[NAME] != new or new in (*RESERVED, "me"):
        raise UsageError(f"'{printable(new)}' cannot be a name")
    return new


def _edit(span: Span, symbol: Symbol, old: str, new: str) -> Edit:
    written = text_of(span)
    if is_a_sheet(span.source.name) and (written != old or any(c in new for c in ',;"')):
        raise UsageError(f"change '{printable(old)}' by hand: see {_where(span)}")
    if written == escaped(old):
        return Edit(span, new if is_a_sheet(span.source.name) else escaped(new))
    if symbol.sort is Sort.GROUP and written == old.lower():
        return Edit(span, new.lower())
    raise UsageError(f"'{printable(old)}' is worked out, and not written, at {_where(span)}")


def _where(span: Span) -> str:
    return f"{printable(os.path.basename(span.source.name))}:{span.line}"


def _refuse_other_meaning(
    project: Project, indexes: Sequence[Index], edits: Sequence[Edit], new: str
) -> None:
    """Try the edits: they may add no error, and each name must still mean what it did."""
    after = attrs.evolve(project, unsaved={**project.unsaved, **_edited(edits)})
    changed = {edit.span.source.name for edit in edits}
    stacks = [index.study.stack for index in indexes]
    for stack in {stack.game.source.name: stack for stack in stacks}.values():
        if stack.is_a_game:
            old, fresh = (errors_of(each.reread(stack)) for each in (project, after))
            if len(fresh) > len(old):
                known = {problem.message for problem in old}
                first = next((p for p in fresh if p.message not in known), fresh[0])
                raise UsageError(f"that name would not do: {first.message} ({_where(first.span)})")
    touched = [i for i in indexes if not changed.isdisjoint(f.source.name for f in i.study.files)]
    again = [Index(Study(after.reread(index.study.stack, mending=True))) for index in touched]
    if _bindings(touched) != _bindings(again):
        raise UsageError(f"'{printable(new)}' already means something else here")


def _edited(edits: Iterable[Edit]) -> dict[str, str]:
    by_file: dict[Source, list[Edit]] = defaultdict(list)
    for edit in edits:
        by_file[edit.span.source].append(edit)
    texts = {}
    for (name, text), own in by_file.items():
        for edit in sorted(own, key=lambda edit: -edit.span.start):
            text = text[: edit.span.start] + edit.text + text[edit.span.end :]
        texts[name] = text
    return texts


def _bindings(indexes: Sequence[Index]) -> list[set[int]]:
    """For each name in turn, the numbers of the things that it means, counted as they come."""
    numbers: dict[Span, int] = {}
    return [
        {
            numbers.setdefault(span, len(numbers))
            for symbol in occurrence.symbols
            for span in index.origins(symbol)
        }
        for index in indexes
        for occurrence in index.occurrences
    ]
