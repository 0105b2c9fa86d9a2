"""A real `rulelang lsp`, driven by pytest-lsp's client, with plain calls for each request."""

import asyncio
import re
import sys
from pathlib import Path

import pytest_lsp
from lsprotocol import types as lsp
from pygls import uris

from rulelang import bundled

#: Seconds after which the server counts as hung.
PATIENCE = 120


def lines_of(text):
    return re.split(r"\r\n|\r|\n", text)


def name_in(uri):
    return uri.rpartition("/")[2]


def bundled_files():
    paths = [Path(path) for path in bundled.paths().values()]
    claims = [path.with_name(path.stem + bundled.CLAIMS_SUFFIX) for path in paths]
    return [*paths, *filter(Path.exists, claims)]


class Editor:
    """It counts columns for itself, by the encoding that the server chose."""

    def __init__(self, client="visual_studio_code", encodings=None, folder=None):
        self._runner = asyncio.Runner()
        self.texts, self.versions = {}, {}
        #: Each list of diagnostics for a file, since that file or any other was last changed.
        self.published = {}
        capabilities = pytest_lsp.client_capabilities(client)
        capabilities.general = lsp.GeneralClientCapabilities(position_encodings=encodings)
        root = folder and folder.as_uri()
        self.capabilities = self._run(self._start(capabilities, root)).capabilities
        self.encoding = self.capabilities.position_encoding

    async def _start(self, capabilities, root):
        self.client, self.complaints, self._news = pytest_lsp.LanguageClient(), [], asyncio.Event()

        @self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def publish(params):
            if params.version == self.versions.get(params.uri):
                self.published.setdefault(params.uri, []).append(list(params.diagnostics))
                self._news.set()

        @self.client.feature(lsp.WINDOW_SHOW_MESSAGE)
        def complain(params):
            self.complaints.append(params.message)
            self._news.set()

        self.client.feature(lsp.CLIENT_REGISTER_CAPABILITY)(lambda params: None)
        await self.client.start_io(sys.executable, "-m", "rulelang", "lsp", "--stdio")
        return await self.client.initialize_session(
            lsp.InitializeParams(capabilities, root_uri=root)
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._run(self.client.shutdown_session())
        self._run(self.client.stop())
        self._runner.close()

    @property
    def pid(self):
        return self.client._server.pid

    def _run(self, work):
        return self._runner.run(asyncio.wait_for(work, PATIENCE))

    def ask(self, request, params):
        async def asked():
            return await getattr(self.client, f"text_document_{request}_async")(params)

        return self._run(asked())

    def tell(self, notification, params):
        async def told():
            getattr(self.client, notification)(params)

        self.published = {}
        self._run(told())

    def type(self, file, text):
        """Open a file with this text, or change its text. Gives its URI."""
        uri = file if isinstance(file, str) else file.as_uri()
        is_open, self.texts[uri] = uri in self.texts, text
        version = self.versions[uri] = self.versions.get(uri, 0) + 1
        if is_open:
            document = lsp.VersionedTextDocumentIdentifier(version, uri)
            change = lsp.TextDocumentContentChangeWholeDocument(text)
            self.tell(
                "text_document_did_change", lsp.DidChangeTextDocumentParams(document, [change])
            )
        else:
            item = lsp.TextDocumentItem(uri, "rulelang", version, text)
            self.tell("text_document_did_open", lsp.DidOpenTextDocumentParams(item))
        return uri

    def close(self, *closed):
        for uri in closed or list(self.texts):
            del self.texts[uri], self.versions[uri]
            params = lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(uri))
            self.tell("text_document_did_close", params)

    def until(self, uri, test):
        """The first list of diagnostics, since the last change, that passes a test."""
        return self._wait(lambda: [each for each in self.published.get(uri, []) if test(each)])[0]

    def fresh(self, uri):
        return self.until(uri, lambda found: True)

    def settled(self, uri):
        """The diagnostics once the whole game has been checked."""
        return self._wait(lambda: self.published.get(uri, [])[1:])[0]

    def _wait(self, found):
        async def waiting():
            while not (found() or self.complaints):
                self._news.clear()
                await self._news.wait()

        self._run(waiting())
        assert not self.complaints, self.complaints
        return found()

    def _width(self, text):
        codec, size = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}.get(
            self.encoding, ("utf-32-le", 4)
        )
        return len(text.encode(codec)) // size

    def position(self, uri, where):
        """`where` is an index, or the last such words in the text, with a `|` at the place."""
        text = self.texts[uri]
        if isinstance(where, str):
            where = text.rindex(where.replace("|", "")) + max(where.find("|"), 0)
        *above, line = lines_of(text[:where])
        return lsp.Position(len(above), self._width(line))

    def text_of(self, uri):
        if uri in self.texts:
            return self.texts[uri]
        return Path(uris.to_fs_path(uri)).read_bytes().decode()

    def index(self, text, position):
        """Fails for a position that is outside the text, or inside a character."""
        starts = [0, *(found.end() for found in re.finditer(r"\r\n|\r|\n", text))]
        line = lines_of(text)[position.line]
        counts = range(len(line) + 1)
        widths = counts if line.isascii() else [self._width(line[:n]) for n in counts]
        return starts[position.line] + widths.index(position.character)

    def words(self, uri, range_):
        text = self.text_of(uri)
        return text[self.index(text, range_.start) : self.index(text, range_.end)]

    def places(self, locations):
        """Each as its file's name, its line from 1, and its words."""
        return [
            (name_in(each.uri), each.range.start.line + 1, self.words(each.uri, each.range))
            for each in locations
        ]

    def applied(self, uri, edits):
        text = old = self.text_of(uri)
        for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
            start, end = (self.index(old, end) for end in (edit.range.start, edit.range.end))
            text = text[:start] + edit.new_text + text[end:]
        return text

    def _at(self, uri, where):
        document = lsp.TextDocumentIdentifier(uri)
        return {"text_document": document, "position": self.position(uri, where)}

    def completion(self, uri, where):
        found = self.ask("completion", lsp.CompletionParams(**self._at(uri, where)))
        return found.items if found else []

    def hover(self, uri, where):
        found = self.ask("hover", lsp.HoverParams(**self._at(uri, where)))
        return found and found.contents.value

    def definition(self, uri, where):
        return self.places(self.ask("definition", lsp.DefinitionParams(**self._at(uri, where))))

    def references(self, uri, where, declaration=True):
        context = lsp.ReferenceContext(declaration)
        params = lsp.ReferenceParams(context=context, **self._at(uri, where))
        return sorted(self.places(self.ask("references", params)))

    def prepare_rename(self, uri, where):
        found = self.ask("prepare_rename", lsp.PrepareRenameParams(**self._at(uri, where)))
        return found and self.words(uri, found)

    def rename(self, uri, where, name):
        """The new text of each file that changes, by its name."""
        edit = self.ask("rename", lsp.RenameParams(new_name=name, **self._at(uri, where)))
        return edit and {name_in(u): self.applied(u, edits) for u, edits in edit.changes.items()}

    def fixes(self, uri, where):
        """The text that each quick fix on a line would leave, by the fix's title."""
        at = self.position(uri, where)
        document, context = lsp.TextDocumentIdentifier(uri), lsp.CodeActionContext([])
        actions = self.ask(
            "code_action", lsp.CodeActionParams(document, lsp.Range(at, at), context)
        )
        return {action.title: self.applied(uri, action.edit.changes[uri]) for action in actions}

    def outline(self, uri):
        return self.ask(
            "document_symbol", lsp.DocumentSymbolParams(lsp.TextDocumentIdentifier(uri))
        )

    def tokens(self, uri):
        """Each as its words, its type, and its modifiers."""
        params = lsp.SemanticTokensParams(lsp.TextDocumentIdentifier(uri))
        data = self.ask("semantic_tokens_full", params).data
        legend = self.capabilities.semantic_tokens_provider.legend
        lines, found, row, column, end = lines_of(self.texts[uri]), [], 0, 0, 0
        for down, along, size, kind, bits in zip(*[iter(data)] * 5, strict=True):
            row, column = row + down, along + (0 if down else column)
            assert size > 0 and (down or column >= end), "tokens overlap"
            end = column + size
            first, last = (self.index(lines[row], lsp.Position(0, n)) for n in (column, end))
            shades = [name for n, name in enumerate(legend.token_modifiers) if bits >> n & 1]
            found.append((lines[row][first:last], legend.token_types[kind], *shades))
        return found
