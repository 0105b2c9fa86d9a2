"""Figures in words, for the terminal and the report."""

from __future__ import annotations

import math
from collections.abc import Mapping

from rulelang.errors import counted, printable
from rulelang.lab.intervals import Estimate
from rulelang.lab.results import Results, Use
from rulelang.words import listed

HINTS = "The bots may not be really playing"


def spoken(name: str) -> str:
    return printable(name.replace("_", " "))


def figure(estimate: Estimate, *, is_share: bool = False, signed: bool = False) -> tuple[str, str]:
    """The value and its interval, with as many decimals as the interval can bear."""
    if math.isnan(estimate.value):
        return "-", ""
    scale = 100 if is_share else 1
    width = (estimate.high - estimate.low) * scale
    places = 1 if is_share else 2
    if 0 < width < math.inf and not is_share:
        places = max(0, min(6, 1 - math.floor(math.log10(width))))
    spec = f"{'+' if signed else ''}z,.{places}f"
    unit = " points" if signed else "%"
    value = format(estimate.value * scale, spec) + (unit if is_share else "")
    if math.isinf(width):
        return value, "too few games"
    return value, f"{estimate.low * scale:{spec}} to {estimate.high * scale:{spec}}"


def with_interval(estimate: Estimate, *, is_share: bool = False, signed: bool = False) -> str:
    value, interval = figure(estimate, is_share=is_share, signed=signed)
    return f"{value} ({interval})" if interval else value


def conditions(results: Results) -> str:
    """Who played, and how much."""
    bots = ", ".join(results.lineup if len(results.bots) > 1 else results.bots)
    rotated = ", rotated" if results.rotated and len(results.bots) > 1 else ""
    table = f"{counted(results.players, 'player')} ({bots}{rotated})"
    return f"{counted(results.games, 'game')}, {table}, seed {results.seed}"


def hint_lines(results: Mapping[str, Results]) -> list[str]:
    """The hints of some sets of rules. One that holds under them all is given once."""
    under: dict[str, list[str]] = {}
    for rules, own in results.items():
        for hint in own.hints:
            under.setdefault(hint.text, []).append(rules)
    return [
        printable(text if len(names) == len(results) else f"Under {listed(names)}: {text}")
        for text, names in under.items()
    ]


def use_rows(title: str, uses: Mapping[str, Use]) -> tuple[list[str], list[list[str]]]:
    """A table's heading, and a row for each action or card, the most used first."""
    rows = [
        [name, with_interval(use.per_game)]
        + [with_interval(share, is_share=True) for share in (use.users, use.win_rate)]
        for name, use in sorted(uses.items(), key=lambda item: -item[1].times)
    ]
    return [title, "Times a game", "Players who use it", "Of whom win"], rows
