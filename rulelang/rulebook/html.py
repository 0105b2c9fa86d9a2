"""A rulebook as one HTML file, with no script and nothing to fetch."""

import jinja2
from pygments import highlight
from pygments.formatters import HtmlFormatter

from rulelang.highlighting import RulesLexer
from rulelang.rulebook.document import Book, Mark


def to_html(book: Book) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("rulelang.rulebook"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return templates.get_template("rulebook.html").render(
        book=book,
        anchors={section.anchor for section in book.sections},
        tags={Mark.ADDED: "ins", Mark.REMOVED: "del"},
        highlighted=lambda source: highlight(source, RulesLexer(), HtmlFormatter(nowrap=True)),
    )
