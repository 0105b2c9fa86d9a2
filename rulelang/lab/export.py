"""Figures as JSON and CSV."""

from __future__ import annotations

import csv
import io
import math
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import attrs

from rulelang.errors import printable


def plain(value: Any) -> Any:
    """A value as JSON data. Numbers are rounded, so that no platform's last bit shows."""
    if isinstance(value, float):
        return round(value, 6) + 0.0 if math.isfinite(value) else None
    if attrs.has(type(value)):
        return plain(attrs.asdict(value, recurse=False))
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value


def significant(chance: float) -> float:
    """A probability to six significant digits. However small, it is never 0."""
    return float(f"{max(chance, sys.float_info.min):.6g}")


def csv_text(rows: Iterable[Iterable[Any]]) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return out.getvalue()


def _cell(value: Any) -> Any:
    if not isinstance(value, str):
        return plain(value)
    text = printable(value)
    # A spreadsheet would run such a cell as a formula.
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
