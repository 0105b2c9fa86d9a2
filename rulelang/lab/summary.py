"""A comparison's findings, in sentences and in rows of text."""

from __future__ import annotations

from collections.abc import Sequence

from rulelang.lab.differences import Difference, Verdict
from rulelang.lab.intervals import Estimate
from rulelang.lab.wording import figure, with_interval

HEADING = ("Figure", "Before", "After", "Change (95% interval)", "Verdict")
VERDICTS = (
    "Real: too large to be luck, even allowing for the number of figures tested. Possible: the "
    "interval leaves out 0, as one in twenty would by luck. Unclear: the interval holds 0."
)


def row(difference: Difference) -> tuple[str, ...]:
    ends = (_value(difference, end) for end in (difference.before, difference.after))
    return difference.figure, *ends, _change(difference), difference.verdict


def sentences(differences: Sequence[Difference]) -> list[str]:
    """What one set of rules changes: the game's length first, then all else that is real."""
    if not differences:
        return ["No game was finished."]
    lines = [_length(d) for d in differences if d.figure == "turns"]
    main = [d for d in differences if not d.is_use and d.figure != "turns"]
    for d in main:
        if d.is_real:
            course = f"{_value(d, d.before)} to {_value(d, d.after)}"
            lines.append(f"A real change in {d.figure}, from {course}: {_change(d)}.")
    for words, sign in ("more", 1), ("less", -1):
        uses = [d for d in differences if d.is_use and d.is_real and d.change.value * sign > 0]
        if uses:
            names = ", ".join(d.figure.removeprefix("uses of ") for d in uses)
            lines.append(f"Really chosen {words} often: {names}.")
    if possible := [d.figure for d in main if d.verdict == Verdict.POSSIBLE]:
        lines.append(f"More games would tell whether these change: {', '.join(possible)}.")
    seats = [d for d in main if d.figure.startswith("wins of p")]
    if seats and all(d.verdict == Verdict.UNCLEAR for d in seats):
        most = 100 * max(max(-d.change.low, d.change.high) for d in seats)
        lines.append(
            f"No seat's chance of winning clearly changes; a shift of {most:.1f} points "
            "could have been missed."
        )
    if not any(d.is_real for d in differences):
        lines.append("No difference is shown to be real.")
    return lines


def _length(d: Difference) -> str:
    way = "longer" if d.change.value > 0 else "shorter"
    lead = {
        Verdict.REAL: f"Games are really {way}",
        Verdict.POSSIBLE: f"Games may be {way}, but more games are needed to tell",
        Verdict.UNCLEAR: "Games are not clearly longer or shorter",
    }[d.verdict]
    course = f"{_value(d, d.after)} turns against {_value(d, d.before)}"
    text = f"{lead}: {course}, a change of {_change(d)}"
    if d.ratio is not None:
        value, low, high = (100 * (x - 1) for x in (d.ratio.value, d.ratio.low, d.ratio.high))
        text += f", or {value:+z.0f}% ({low:+z.0f} to {high:+z.0f})"
    return text + "."


def _value(difference: Difference, estimate: Estimate) -> str:
    return figure(estimate, is_share=difference.is_share)[0]


def _change(difference: Difference) -> str:
    return with_interval(difference.change, is_share=difference.is_share, signed=True)
