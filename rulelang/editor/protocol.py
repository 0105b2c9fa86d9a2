"""The editor's answers in the terms of the Language Server Protocol."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping

from lsprotocol import types as lsp
from pygls import uris

from rulelang.editor import completion
from rulelang.editor.colours import Colour, Shade, Stroke
from rulelang.editor.diagnostics import Finding
from rulelang.editor.hover import Description
from rulelang.editor.mentions import Sort
from rulelang.editor.outline import Heading
from rulelang.editor.positions import Position, Positions, Units
from rulelang.editor.project import Project
from rulelang.editor.usages import Edit
from rulelang.errors import Span

_SHADES = {
    Shade.DECLARATION: "declaration",
    Shade.READONLY: "readonly",
    Shade.DEFAULT_LIBRARY: "defaultLibrary",
}
LEGEND = lsp.SemanticTokensLegend([colour.value for colour in Colour], list(_SHADES.values()))
_NUMBERS = {colour: number for number, colour in enumerate(Colour)}

_Item = lsp.CompletionItemKind
_Symbol = lsp.SymbolKind
_KINDS: dict[tuple[Sort, ...], tuple[_Item, _Symbol]] = {
    (Sort.OPTION,): (_Item.Constant, _Symbol.Constant),
    (Sort.ZONE, Sort.VAR, Sort.GROUPS, Sort.LOCAL, Sort.SEAT): (_Item.Variable, _Symbol.Variable),
    (Sort.DEFINE, Sort.MEASURE, Sort.PROCEDURE, Sort.PAYMENT): (_Item.Function, _Symbol.Function),
    (Sort.ACTION, Sort.REACTION, Sort.CHOICE, Sort.EFFECT): (_Item.Method, _Symbol.Method),
    (Sort.CARD_TYPE, Sort.GROUP): (_Item.Class, _Symbol.Class),
    (Sort.TABLE,): (_Item.Enum, _Symbol.Enum),
    (Sort.ROW, Sort.WORD): (_Item.EnumMember, _Symbol.EnumMember),
    (Sort.COLUMN, Sort.FIELD): (_Item.Field, _Symbol.Field),
    (Sort.LINE, Sort.REQUIRE): (_Item.Property, _Symbol.Property),
    (Sort.STAGE, Sort.PHASE, Sort.DECK): (_Item.Module, _Symbol.Namespace),
    (Sort.DECISION, Sort.THREAT): (_Item.Interface, _Symbol.Interface),
    (Sort.TRIGGER, Sort.ENDING): (_Item.Event, _Symbol.Event),
    (Sort.INVARIANT, Sort.POSSIBLE): (_Item.Value, _Symbol.Boolean),
    (Sort.CARD, Sort.SCENARIO): (_Item.Value, _Symbol.String),
    (Sort.FILE, Sort.SHEET): (_Item.File, _Symbol.File),
}
_SYMBOL_KINDS = {sort: kind for sorts, (_, kind) in _KINDS.items() for sort in sorts}
_ITEM_KINDS = {sort.value: kind for sorts, (kind, _) in _KINDS.items() for sort in sorts} | {
    completion.KEYWORD: _Item.Keyword,
    completion.BUILT_IN: _Item.Constant,
    completion.FUNCTION: _Item.Function,
}


def name_of(uri: str) -> str:
    """A document's real path, or if it has none, its URI."""
    path = uris.to_fs_path(uri)
    return os.path.realpath(path) if path and "\0" not in path else uri


class Translator:
    """For one state of a project. `opened` has the URI of each open file, by its name."""

    def __init__(self, project: Project, opened: Mapping[str, str], units: Units) -> None:
        self.project = project
        self._opened = opened
        self._units = units
        self._positions: dict[str, Positions] = {}

    def positions(self, name: str) -> Positions:
        if name not in self._positions:
            self._positions[name] = Positions(self.project.text(name), self._units)
        return self._positions[name]

    def uri(self, name: str) -> str:
        return self._opened.get(name) or uris.from_fs_path(name) or name

    def offset(self, name: str, position: lsp.Position) -> int:
        return self.positions(name).offset(Position(position.line, position.character))

    def range(self, span: Span) -> lsp.Range:
        ends = map(self.positions(span.source.name).position, (span.start, span.end))
        start, end = (lsp.Position(*position) for position in ends)
        return lsp.Range(start, end)

    def location(self, span: Span) -> lsp.Location:
        return lsp.Location(self.uri(span.source.name), self.range(span))

    def diagnostic(self, finding: Finding) -> lsp.Diagnostic:
        severities = lsp.DiagnosticSeverity
        related = [finding.related] if finding.related else []
        return lsp.Diagnostic(
            self.range(finding.span),
            finding.message,
            severities.Warning if finding.is_warning else severities.Error,
            source="rulelang",
            related_information=[
                lsp.DiagnosticRelatedInformation(self.location(span), how) for span, how in related
            ],
        )

    def edit(self, edits: Iterable[Edit]) -> lsp.WorkspaceEdit:
        changes: dict[str, list[lsp.TextEdit]] = {}
        for edit in edits:
            own = changes.setdefault(self.uri(edit.span.source.name), [])
            own.append(lsp.TextEdit(self.range(edit.span), edit.text))
        return lsp.WorkspaceEdit(changes=changes)

    def quick_fix(self, finding: Finding, span: Span, text: str) -> lsp.CodeAction:
        return lsp.CodeAction(
            f"Change to '{text}'",
            lsp.CodeActionKind.QuickFix,
            diagnostics=[self.diagnostic(finding)],
            is_preferred=True,
            edit=self.edit([Edit(span, text)]),
        )

    def completions(self, typed: Span, items: Iterable[completion.Item]) -> lsp.CompletionList:
        where = self.range(typed)
        return lsp.CompletionList(
            is_incomplete=False,
            items=[
                lsp.CompletionItem(
                    item.label,
                    kind=_ITEM_KINDS.get(item.kind, _Item.Property),
                    detail=item.detail or None,
                    documentation=item.note or None,
                    sort_text=f"{number:05}",
                    text_edit=lsp.TextEdit(where, item.insert),
                )
                for number, item in enumerate(items)
            ],
        )

    def hover(self, found: Description, *, in_markdown: bool) -> lsp.Hover:
        kind, blocks = lsp.MarkupKind.PlainText, [found.code, *found.paragraphs]
        if in_markdown:
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", found.code))])
            code = f"{fence}rulelang\n{found.code}\n{fence}"
            kind, blocks = lsp.MarkupKind.Markdown, [code, *map(_as_markdown, found.paragraphs)]
        return lsp.Hover(lsp.MarkupContent(kind, "\n\n".join(blocks)), self.range(found.span))

    def symbol(self, heading: Heading) -> lsp.DocumentSymbol:
        return lsp.DocumentSymbol(
            heading.name,
            _SYMBOL_KINDS[heading.sort],
            self.range(heading.span),
            self.range(heading.name_span),
            detail=heading.detail,
            children=[self.symbol(inner) for inner in heading.inner],
        )

    def tokens(self, name: str, strokes: Iterable[Stroke]) -> lsp.SemanticTokens:
        data: list[int] = []
        positions, last = self.positions(name), Position(0, 0)
        for stroke in strokes:
            start, end = positions.position(stroke.start), positions.position(stroke.end)
            column = start.column - last.column if start.line == last.line else start.column
            size = end.column - start.column
            data += (
                start.line - last.line,
                column,
                size,
                _NUMBERS[stroke.colour],
                stroke.shade.value,
            )
            last = start
        return lsp.SemanticTokens(data)


def _as_markdown(text: str) -> str:
    """A note stays text: it can hold no link, image or tag."""
    return re.sub(r"[\\`*\[\]<>&#|~$]|(?<!\w)_|_(?!\w)|^[-+=]", r"\\\g<0>", text)
