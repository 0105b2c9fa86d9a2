"""The language server: each request of the protocol, handed to the module that answers it."""

from __future__ import annotations

import contextlib
import gc
import logging
from collections.abc import Iterator
from importlib.metadata import version

from lsprotocol import types as lsp
from pygls.exceptions import FeatureNotificationError, JsonRpcException
from pygls.lsp.server import LanguageServer

from rulelang.editor import colours, completion, hover, outline, usages
from rulelang.editor.index import Index, Occurrence
from rulelang.editor.mentions import Verb
from rulelang.editor.positions import Units
from rulelang.editor.project import Project, Stack, is_a_sheet
from rulelang.editor.protocol import LEGEND, Translator, name_of
from rulelang.editor.publishing import Publisher
from rulelang.editor.study import Study
from rulelang.errors import RulelangError, Span

_At = (
    lsp.HoverParams
    | lsp.DefinitionParams
    | lsp.ReferenceParams
    | lsp.RenameParams
    | lsp.PrepareRenameParams
)
_Change = (
    lsp.DidOpenTextDocumentParams
    | lsp.DidChangeTextDocumentParams
    | lsp.DidSaveTextDocumentParams
    | lsp.DidCloseTextDocumentParams
)


class _Refusal(JsonRpcException):
    CODE = lsp.LSPErrorCodes.RequestFailed


class Server(LanguageServer):
    """Editors send whole texts, which are short, so that only `Positions` ever counts a column."""

    def __init__(self) -> None:
        super().__init__("rulelang", version("rulelang"), lsp.TextDocumentSyncKind.Full)
        self.publisher = Publisher(lambda: self.now, self._publish, self._tell)
        self._now: Translator | None = None
        self._indexes: dict[str, Index | None] = {}

    @property
    def now(self) -> Translator:
        """The project as it stands until the next change."""
        if self._now is None:
            documents = {name_of(d.uri): d for d in self.workspace.text_documents.values()}
            roots = [folder.uri for folder in self.workspace.folders.values()]
            roots = roots or list(filter(None, [self.workspace.root_uri]))
            project = Project({n: d.source for n, d in documents.items()}, [*map(name_of, roots)])
            units = Units(self.server_capabilities.position_encoding or Units.UTF_16)
            self._now = Translator(project, {n: d.uri for n, d in documents.items()}, units)
        return self._now

    def changed(self, uri: str) -> None:
        self._now, self._indexes = None, {}
        self.publisher.changed(name_of(uri))

    def stack(self, uri: str) -> Stack | None:
        """None for a spreadsheet, and for what is not text."""
        with contextlib.suppress(RulelangError):
            if not is_a_sheet(name := name_of(uri)):
                return self.now.project.stack(name, mending=True)
        return None

    def index(self, uri: str) -> Index | None:
        if uri not in self._indexes:
            stack = self.stack(uri)
            self._indexes[uri] = Index(Study(stack)) if stack else None
        return self._indexes[uri]

    def name_at(self, at: _At) -> Iterator[tuple[Index, Occurrence]]:
        """The name at a position, if there is one."""
        uri = at.text_document.uri
        index = self.index(uri)
        if index and (found := index.at(self.now.offset(name_of(uri), at.position))):
            yield index, found

    def _tell(self, error: Exception) -> None:
        logging.getLogger(__name__).error("checking failed", exc_info=error)
        self.report_server_error(error, FeatureNotificationError)

    def _publish(self, name: str, diagnostics: list[lsp.Diagnostic]) -> None:
        uri = self.now.uri(name)
        known = self.workspace.get_text_document(uri).version
        self.text_document_publish_diagnostics(
            lsp.PublishDiagnosticsParams(uri, diagnostics, known)
        )


server = Server()


def serve() -> None:
    """Speak on standard input and output, until the editor leaves."""
    # Trees are many small objects that last: by default, looking among them for garbage would
    # take a quarter of the time.
    gc.freeze()
    gc.set_threshold(50_000)
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_no_refusal)
    server.start_io()


def _is_no_refusal(record: logging.LogRecord) -> bool:
    """The author is told why a name cannot be changed, and the log needs no traceback of that."""
    return not (record.exc_info and isinstance(record.exc_info[1], _Refusal))


@server.feature(lsp.INITIALIZED)
def initialized(ls: Server, _: lsp.InitializedParams) -> None:
    workspace = ls.client_capabilities.workspace
    watching = workspace and workspace.did_change_watched_files
    if watching and watching.dynamic_registration:
        watchers = [lsp.FileSystemWatcher("**/*.{rules,csv,tsv}")]
        options = lsp.DidChangeWatchedFilesRegistrationOptions(watchers)
        wish = lsp.Registration("files", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        ls.client_register_capability(lsp.RegistrationParams([wish]))


@server.feature(lsp.SHUTDOWN)
def shutdown(ls: Server, _: None) -> None:
    ls.publisher.stop()


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def changed(ls: Server, params: _Change) -> None:
    """For editors that watch no files, a save is when a change on the disk is noticed."""
    ls.changed(params.text_document.uri)


@server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def changed_on_disk(ls: Server, params: lsp.DidChangeWatchedFilesParams) -> None:
    for change in params.changes:
        ls.changed(change.uri)


@server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]))
def quick_fixes(ls: Server, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    """For the problems on the lines that are asked about."""
    actions, asked = [], params.range
    for finding in ls.publisher.findings(name_of(params.text_document.uri)):
        line = ls.now.range(finding.span).start.line
        if finding.fix and asked.start.line <= line <= asked.end.line:
            actions.append(ls.now.quick_fix(finding, *finding.fix))
    return actions


@server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions([".", '"', "{"]))
def complete(ls: Server, params: lsp.CompletionParams) -> lsp.CompletionList | None:
    if (stack := ls.stack(params.text_document.uri)) is None:
        return None
    source = stack.file.source
    found = completion.complete(stack, ls.now.offset(source.name, params.position))
    return ls.now.completions(Span(source, found.start, found.end), found.items)


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
def describe(ls: Server, params: lsp.HoverParams) -> lsp.Hover | None:
    documents = ls.client_capabilities.text_document
    formats = (documents and documents.hover and documents.hover.content_format) or ()
    for index, found in ls.name_at(params):
        if description := hover.describe(ls.now.project, index, found):
            return ls.now.hover(description, in_markdown=lsp.MarkupKind.Markdown in formats)
    return None


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
def definition(ls: Server, params: lsp.DefinitionParams) -> list[lsp.Location]:
    for index, found in ls.name_at(params):
        spans = dict.fromkeys(span for each in found.symbols for span in index.definitions(each))
        others = [span for span in spans if span != found.span]
        return list(map(ls.now.location, others or spans))
    return []


@server.feature(lsp.TEXT_DOCUMENT_REFERENCES)
def references(ls: Server, params: lsp.ReferenceParams) -> list[lsp.Location]:
    return [
        ls.now.location(each.span)
        for index, found in ls.name_at(params)
        for each in usages.references(ls.now.project, index, found)
        if params.context.include_declaration or each.verb is not Verb.DECLARES
    ]


@server.feature(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
def prepare_rename(ls: Server, params: lsp.PrepareRenameParams) -> lsp.Range | None:
    for index, found in ls.name_at(params):
        with _refusing():
            usages.refuse_renaming(index, found)
        return ls.now.range(found.span)
    return None


@server.feature(lsp.TEXT_DOCUMENT_RENAME)
def rename(ls: Server, params: lsp.RenameParams) -> lsp.WorkspaceEdit | None:
    for index, found in ls.name_at(params):
        with _refusing():
            return ls.now.edit(usages.rename(ls.now.project, index, found, params.new_name))
    return None


@contextlib.contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except RulelangError as error:
        raise _Refusal(str(error)) from None


@server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def symbols(ls: Server, params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
    stack = ls.stack(params.text_document.uri)
    return list(map(ls.now.symbol, outline.outline(stack.file.declarations if stack else ())))


@server.feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, LEGEND)
def tokens(ls: Server, params: lsp.SemanticTokensParams) -> lsp.SemanticTokens:
    index = ls.index(uri := params.text_document.uri)
    return ls.now.tokens(name_of(uri), colours.strokes(index) if index else ())
