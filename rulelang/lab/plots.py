"""The plots of a comparison."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Literal

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from rulelang.engine import seat_name
from rulelang.errors import printable
from rulelang.lab import intervals
from rulelang.lab.intervals import Estimate
from rulelang.lab.results import Results
from rulelang.lab.wording import spoken

#: Okabe and Ito's colours, which readers with colour blindness can tell apart.
_COLOURS = ("#555555", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
_Dash = Literal["-", "--", ":", "-."]
_DASHES: tuple[_Dash, ...] = ("-", "--", ":", "-.")
_MARKERS = "os^Dv"
_WIDTH = 7.5
_LINE = 24


def plots(results: Mapping[str, Results]) -> dict[str, Figure]:
    arms = list(results.values())
    base, labels = arms[0], list(results)
    if not base.games:
        return {}
    never = intervals.share(0, base.games)
    seats = {seat_name(s): [r.seats[s].win_rate for r in arms] for s in range(base.players)}
    endings = {
        spoken(name): [r.endings.get(name, never) for r in arms]
        for arm in arms
        for name, share in arm.endings.items()
        if share.value
    }
    # Names come from rules files: a "$" in one must not begin a formula.
    with style.context(["default", {"text.parse_math": False}]):
        figures = {
            "How long games last": _lengths(labels, arms),
            "Mean length": _means(labels, [r.turns for r in arms]),
            "Wins by seat": _shares(labels, seats, "games won"),
            "How games end": _shares(labels, endings, "games"),
        }
        if len(base.bots) > 1:
            bots = {name: [r.bots[name].win_rate for r in arms] for name in base.bots}
            figures["Wins by bot"] = _shares(labels, bots, "games won")
    return figures


def _lengths(labels: Sequence[str], arms: Sequence[Results]) -> Figure:
    figure, axes = _blank(3.6)
    for place, arm in enumerate(arms):
        turns = [0, *arm.lengths]
        left = [arm.games - over for over in accumulate(arm.lengths.values(), initial=0)]
        shares = [intervals.share(count, arm.games) for count in left]
        colour, dashes = _style(place)
        axes.step(turns, [s.value for s in shares], where="post", color=colour, linestyle=dashes)
        lows, highs = [s.low for s in shares], [s.high for s in shares]
        axes.fill_between(turns, lows, highs, step="post", color=colour, alpha=0.13, linewidth=0)
    axes.set(xlabel="turns, all players' together", ylabel="games still going", ylim=(0, 1.02))
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    _legend(figure, labels, has_markers=False)
    return figure


def _means(labels: Sequence[str], means: Sequence[Estimate]) -> Figure:
    figure, axes = _blank(0.9 + 0.42 * len(labels))
    for place, mean in enumerate(means):
        _dot(axes, mean, place, place)
    _rows(axes, labels)
    axes.set_xlabel("mean turns, with 95% intervals")
    return figure


def _shares(labels: Sequence[str], rows: Mapping[str, Sequence[Estimate]], of: str) -> Figure:
    figure, axes = _blank(1.3 + len(rows) * (0.2 + 0.13 * len(labels)))
    for row, shares in enumerate(rows.values()):
        for place, share in enumerate(shares):
            _dot(axes, share, row + 0.7 * ((place + 0.5) / len(shares) - 0.5), place)
    _rows(axes, list(rows))
    axes.set_xlabel(f"share of {of}, with 95% intervals")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    _legend(figure, labels, has_markers=True)
    return figure


def _blank(height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(_WIDTH, height), layout="constrained")
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="x", color="#e6e6e6")
    return figure, axes


def _dot(axes: Axes, estimate: Estimate, height: float, place: int) -> None:
    colour, _ = _style(place)
    if math.isfinite(estimate.high):
        axes.plot([estimate.low, estimate.high], [height, height], color=colour)
    axes.plot(estimate.value, height, marker=_MARKERS[place % len(_MARKERS)], color=colour)


def _rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [_fitted(name) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)


def _legend(figure: Figure, labels: Sequence[str], has_markers: bool) -> None:
    handles = []
    for place in range(len(labels)):
        colour, dashes = _style(place)
        marker = _MARKERS[place % len(_MARKERS)] if has_markers else ""
        handles.append(Line2D([], [], color=colour, linestyle=dashes, marker=marker))
    columns = min(len(labels), 3)
    figure.set_figheight(figure.get_figheight() + 0.3 * ((len(labels) - 1) // columns))
    # The space keeps matplotlib from dropping a name that begins with "_".
    names = [" " + _fitted(label) for label in labels]
    figure.legend(handles, names, loc="outside upper center", ncols=columns, frameon=False)


def _style(place: int) -> tuple[str, _Dash]:
    return _COLOURS[place % len(_COLOURS)], _DASHES[place // len(_COLOURS) % len(_DASHES)]


def _fitted(name: str) -> str:
    """Two short lines. The middle goes first, since a sweep's names differ only at the end."""
    name = printable(name)
    lines = textwrap.wrap(name, _LINE)
    if len(lines) > 2:
        lines = [name[: _LINE - 3] + "...", name[len(name) - _LINE :]]
    return "\n".join(lines)
