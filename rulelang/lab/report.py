"""A comparison as one HTML page, with no scripts and no other files."""

from __future__ import annotations

import base64
import io
import warnings
from collections.abc import Iterable, Iterator, Sequence
from html import escape

import matplotlib
from matplotlib.figure import Figure

from rulelang.errors import counted, printable
from rulelang.lab import summary
from rulelang.lab.comparison import Comparison, Difference
from rulelang.lab.results import Results
from rulelang.lab.wording import conditions, use_rows, with_interval

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 52rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { line-height: 1.2 } h2 { margin-top: 2.2rem; border-bottom: 1px solid #ddd }
img { width: 100%; max-width: 46rem } .note { color: #555; font-size: .9rem }
.wide { overflow-x: auto } summary { cursor: pointer; margin: .6rem 0 }
table { border-collapse: collapse; width: 100%; font-size: .9rem; overflow-wrap: normal;
        font-variant-numeric: tabular-nums }
th, td { padding: .25rem .6rem; text-align: right; border-bottom: 1px solid #eee }
th:first-child, td:first-child { text-align: left; min-width: 9rem; overflow-wrap: anywhere }
td + td { white-space: nowrap }
tr.real { background: #e8f1f9; font-weight: 600 }
"""


def report(comparison: Comparison) -> str:
    return "\n".join(_page(comparison)) + "\n"


def _page(comparison: Comparison) -> Iterator[str]:
    base = comparison.results[comparison.baseline]
    title = f"{base.game.title}: a comparison of {len(comparison.results)} sets of rules"
    yield '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"{_tag('title', title)}\n<style>{_STYLE}</style>\n</head>\n<body>"
    yield _tag("h1", title)
    yield _tag("p", f"Under each: {conditions(base)}. Brackets hold 95% confidence intervals.")
    if base.failed:
        yield _tag("p", f"The figures leave out {counted(base.failed, 'game')} that failed.")
        yield _list(f"Game {failure.index}: {failure.message}" for failure in base.failures)
    yield _tag("h2", "What changes")
    for rules, sentences in comparison.summary().items():
        yield _tag("h3", f"{rules}, against {comparison.baseline}")
        yield _list(sentences)
    for name, figure in comparison.plots().items():
        yield _tag("h2", name)
        yield f'<img alt="{_text(name)}" src="data:image/svg+xml;base64,{_encoded(figure)}">'
    yield _tag("h2", "Every difference")
    yield f'<p class="note">{_text(summary.VERDICTS)}</p>'
    for rules in list(comparison.results)[1:]:
        own = [d for d in comparison.differences if d.rules == rules]
        yield _tag("h3", f"{rules}, against {comparison.baseline}")
        yield _differences([d for d in own if not d.is_use])
        yield _folded(
            "Uses of each action in 100 decisions", _differences([d for d in own if d.is_use])
        )
    yield _tag("h2", "Each set of rules")
    for rules, results in comparison.results.items():
        yield _folded(rules, "\n".join(_details(results)))
    yield "</body>\n</html>"


def _details(results: Results) -> Iterator[str]:
    game = results.game
    yield _tag("p", " + ".join((game.title, *game.variants)))
    options = ", ".join(f"{name} = {str(value).lower()}" for name, value in game.options.items())
    yield f'<p class="note">{_text(options)}</p>'
    if results.games:
        median = results.turns_within(0.5)
        yield _tag("p", f"Turns: mean {with_interval(results.turns)}, median {median}.")
    for title, uses in ("Action", results.actions), ("Card", results.cards):
        heading, rows = use_rows(title, uses)
        yield _table(heading, [("", row) for row in rows])


def _differences(differences: Sequence[Difference]) -> str:
    return _table(summary.HEADING, [(d.verdict, summary.row(d)) for d in differences])


def _table(heading: Sequence[str], rows: Sequence[tuple[str, Sequence[str]]]) -> str:
    if not rows:
        return ""
    lines = ["<tr>" + "".join(_tag("th", cell) for cell in heading) + "</tr>"]
    for kind, row in rows:
        lines.append(f'<tr class="{kind}">' + "".join(_tag("td", cell) for cell in row) + "</tr>")
    return '<div class="wide"><table>\n' + "\n".join(lines) + "\n</table></div>"


def _folded(title: str, markup: str) -> str:
    return f"<details>{_tag('summary', title)}\n{markup}</details>"


def _list(items: Iterable[str]) -> str:
    return "<ul>" + "".join(_tag("li", item) for item in items) + "</ul>"


def _tag(name: str, text: str) -> str:
    return f"<{name}>{_text(text)}</{name}>"


def _text(text: str) -> str:
    return escape(printable(text))


def _encoded(figure: Figure) -> str:
    out = io.BytesIO()
    # The browser draws the text, so it may know letters that matplotlib's font lacks.
    settings = matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "rulelang"})
    with settings, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(out, format="svg", metadata={"Date": None, "Creator": None})
    return base64.b64encode(out.getvalue()).decode()
