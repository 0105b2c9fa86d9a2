"""A rulebook as one HTML file, with no script and nothing to fetch."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from html import escape

from pygments import highlight
from pygments.formatters import HtmlFormatter

from rulelang.highlighting import RulesLexer
from rulelang.rulebook.document import Book, Item, Mark, Row, Section, rendered

_STYLE = """
:root { color-scheme: light dark; --ink: #1d2025; --paper: #fffdf8; --soft: #666c76;
  --line: #ddd8cc; --accent: #1f5c8b; --shade: #f4f1e8; --added: #dcf3d8; --removed: #fbe0dd; }
@media screen and (prefers-color-scheme: dark) {
  :root { --ink: #e6e3dc; --paper: #191b1f; --soft: #a0a5ad; --line: #3a3e45; --accent: #8cc4f0;
    --shade: #22252b; --added: #23452a; --removed: #512926; } }
body { max-width: 46rem; margin: 0 auto; padding: 1.5rem 1rem 4rem; color: var(--ink);
  background: var(--paper); font: 1.0625rem/1.5 Georgia, serif; overflow-wrap: break-word; }
h1, h2, h3, nav, table, summary { font-family: system-ui, sans-serif; line-height: 1.3; }
h2 { margin-top: 2.5rem; padding-bottom: .3rem; border-bottom: 2px solid var(--accent); }
h3 { margin: 1.6rem 0 .3rem; font-size: 1.1rem; }
h3 em { font-weight: normal; }
h2, h3 { break-after: avoid; }
p, ul { margin: .3rem 0; }
ul { padding-left: 1.4rem; }
a { color: var(--accent); text-decoration-thickness: 1px; text-underline-offset: .15em; }
nav { display: flex; flex-wrap: wrap; gap: .3rem 1.1rem; margin-top: 1.2rem; font-size: .95rem; }
.table { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: .9rem; }
th, td { padding: .25rem .5rem; text-align: left; vertical-align: top;
  border-bottom: 1px solid var(--line); }
tr { break-inside: avoid; }
ins, del { text-decoration: none; }
ins, tr.added, small.added, small.changed { background: var(--added); }
del, tr.removed, small.removed { background: var(--removed); }
del { text-decoration: line-through; }
small { margin-left: .5rem; padding: .1rem .4rem; border-radius: .3rem; font-weight: normal; }
summary { color: var(--soft); font-size: .8rem; cursor: pointer; }
pre { overflow-x: auto; padding: .6rem; background: var(--shade); font-size: .8rem; }
pre .k, pre .kd, pre .kc, pre .ow { color: var(--accent); font-weight: bold; }
pre .s, pre .sd { color: var(--soft); }
@media print { body { max-width: none; background: none; font-size: 10.5pt; }
  nav, details { display: none; } a { color: inherit; } }
"""
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def to_html(book: Book) -> str:
    page = _Page(book)
    return "\n".join(page.lines()) + "\n"


class _Page:
    def __init__(self, book: Book) -> None:
        self.book = book
        self.anchors = book.anchors

    def lines(self) -> Iterator[str]:
        title = self._text(self.book.title)
        yield '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">'
        yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
        yield f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        yield f"<title>{title}</title>\n<style>{_STYLE}</style>\n<h1>{title}</h1>"
        yield from (f"<p>{self._text(line)}</p>" for line in self.book.opening)
        chapters = list(enumerate(self.book.chapters, start=1))
        links = (f'<a href="#chapter-{number}">{escape(c.title)}</a>' for number, c in chapters)
        yield f"<nav>{' '.join(links)}</nav>"
        for number, chapter in chapters:
            yield f'<h2 id="chapter-{number}">{escape(chapter.title)}</h2>'
            for section in chapter.sections:
                yield from self._section(section)
        yield "</html>"

    def _section(self, section: Section) -> Iterator[str]:
        yield f'<section id="{escape(section.anchor)}">'
        if section.title:
            badge = f' <small class="{section.mark}">{section.mark}</small>' * bool(section.mark)
            yield f"<h3>{self._text(section.title)}{badge}</h3>"
        if section.note:
            yield f"<p>{self._text(section.note)}</p>"
        yield from self._list(section.items)
        if section.rows:
            rows = "\n".join(self._row(row, "td") for row in section.rows[1:])
            head = f"<thead>{self._row(section.rows[0], 'th')}</thead>"
            yield f'<div class="table"><table>{head}\n{rows}</table></div>'
        if section.source:
            code = highlight(section.source, RulesLexer(), HtmlFormatter(nowrap=True))
            yield f"<details><summary>As written</summary><pre>{code}</pre></details>"
        yield "</section>"

    def _list(self, items: Sequence[Item]) -> Iterator[str]:
        depth = -1
        for item in items:
            level = min(item.depth, depth + 1)
            lead = "<ul>" if level > depth else "</li></ul>" * (depth - level) + "</li>"
            yield f"{lead}<li>{self._marked(item.words, item.mark)}"
            depth = level
        if items:
            yield "</li></ul>" * (depth + 1)

    def _row(self, row: Row, tag: str) -> str:
        texts = (" ".join(self._marked(*piece) for piece in cell) for cell in row.marked_cells())
        cells = "".join(f"<{tag}>{text}</{tag}>" for text in texts)
        return f'<tr class="{row.mark}">{cells}</tr>' if row.mark else f"<tr>{cells}</tr>"

    def _marked(self, words: str, mark: Mark) -> str:
        tag = {"added": "ins", "removed": "del"}.get(mark)
        return f"<{tag}>{self._text(words)}</{tag}>" if tag else self._text(words)

    def _text(self, words: str) -> str:
        return rendered(words, escape, lambda text: f"<em>{text}</em>", self._link)

    def _link(self, anchor: str, text: str) -> str:
        return f'<a href="#{escape(anchor)}">{text}</a>' if anchor in self.anchors else text
