"""A comparison as one HTML page, with no scripts and no other files."""

from __future__ import annotations

import base64
import io
import warnings
from collections.abc import Mapping, Sequence

import jinja2
from matplotlib import style
from matplotlib.figure import Figure

from rulelang.errors import counted, printable
from rulelang.lab import summary, wording
from rulelang.lab.differences import Difference
from rulelang.lab.plots import plots
from rulelang.lab.results import Results


def report(results: Mapping[str, Results], differences: Mapping[str, Sequence[Difference]]) -> str:
    """`results` begin with the baseline's, and `differences` has those of each of the others."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("rulelang.lab", ""),
        autoescape=True,
        finalize=lambda value: value if hasattr(value, "__html__") else printable(str(value)),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters.update(counted=counted, row=summary.row)
    images = {name: _encoded(figure) for name, figure in plots(results).items()}
    return templates.get_template("report.html").render(
        results=results, differences=differences, plots=images, summary=summary, wording=wording
    )


def _encoded(figure: Figure) -> str:
    out = io.BytesIO()
    # The browser draws the text, so it may know letters that matplotlib's font lacks.
    settings = style.context(["default", {"svg.fonttype": "none", "svg.hashsalt": "rulelang"}])
    with settings, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(out, format="svg", metadata={"Date": None, "Creator": None})
    return base64.b64encode(out.getvalue()).decode()
