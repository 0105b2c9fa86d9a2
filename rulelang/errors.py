"""The errors that rulelang raises, and the places in a rules file that they point at."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import Any, NamedTuple


class Source(NamedTuple):
    """The text of one rules file, under the name that messages give it."""

    name: str
    text: str


class Span(NamedTuple):
    """A stretch of a rules file, as character offsets."""

    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def words(self) -> str:
        """The text itself, on one line."""
        return " ".join(self.source.text[self.start : self.end].split())

    def __str__(self) -> str:
        return f"{printable(self.source.name)}:{self.line}:{self.column}"

    def excerpt(self) -> str:
        """The line on which the span starts, and under it a line that marks the span."""
        text = self.source.text
        first = max(self.start - self.column + 1, self.start - 100)
        last = text.find("\n", self.start)
        last = min(len(text) if last < 0 else last, self.start + 100)
        before = printable(text[first : self.start].expandtabs(4)).lstrip()
        marked = printable(text[self.start : min(self.end, last)])
        line = before + printable(text[self.start : last].replace("\t", " "))
        return f"    {line}\n    {' ' * len(before)}{'^' * max(1, len(marked))}"


class Fix(NamedTuple):
    """A likely cure for a problem: write `new` where its span has `old`."""

    old: str
    new: str


class Advice(str):
    """Words of a message, with the same advice as data. Joining them with `+` keeps it."""

    fix: Fix

    def __add__(self, other: str) -> Advice:
        return advised(f"{self}{other}", self.fix)

    def __radd__(self, other: str) -> Advice:
        return advised(f"{other}{self}", self.fix)


def advised(words: str, fix: Fix) -> Advice:
    advice = Advice(words)
    advice.fix = fix
    return advice


class Problem(NamedTuple):
    """One fault in a rules file. `related` is a second place that takes part in it."""

    span: Span
    message: str
    related: Span | None = None
    relation: str = "this is the other place"

    @property
    def file(self) -> str:
        return self.span.source.name

    @property
    def line(self) -> int:
        return self.span.line

    @property
    def column(self) -> int:
        return self.span.column

    @property
    def fix(self) -> Fix | None:
        return self.message.fix if isinstance(self.message, Advice) else None

    def place(self) -> tuple[str, int]:
        """A key that sorts problems by file, and then from the top down."""
        return self.span.source.name, self.span.start

    def __str__(self) -> str:
        text = f"{self.span}: {printable(self.message)}\n{self.span.excerpt()}"
        if self.related is not None:
            text += f"\n{self.related}: {self.relation}\n{self.related.excerpt()}"
        return text


class RulelangError(Exception):
    """The base of every error that rulelang raises."""


class RulesError(RulelangError):
    """A rules file is faulty. `problems` has the file, line, column and message of each fault."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class UsageError(RulelangError):
    """An argument is wrong: an unknown game or option, say, or too many players."""


class IllegalAction(RulelangError):
    """The rules do not allow this action now. The message says which rule.

    `reason` is fit to send to the player: it has no path in it. If a rule is in the way, `place`
    has its `source.name`, `line`, `column` and `words`, and `guard` is its name, if it has one.
    """

    def __init__(
        self,
        message: str = "",
        *,
        reason: str | None = None,
        guard: str | None = None,
        place: Span | None = None,
    ) -> None:
        super().__init__(message)
        self.reason = message if reason is None else reason
        self.guard = guard
        self.place = place


class RecordError(RulelangError):
    """A saved game is damaged, or is not a saved game."""


class PlayError(RulelangError):
    """A rule failed during play.

    `problem` points at the rule. `state` is the last good state and `action` the step from it
    that failed; either is None if there was none.
    """

    def __init__(self, problem: Problem, state: Any = None, action: str | None = None) -> None:
        super().__init__(problem)
        self.problem = problem
        self.state = state
        self.action = action

    def __str__(self) -> str:
        return str(self.problem)


class BrokenClaim(PlayError):
    """An invariant, or a scenario's `then`, does not hold. `values` says what it saw."""

    claim: str = ""
    values: tuple[tuple[str, str], ...] = ()


def fault(span: Span, message: str, related: Span | None = None) -> RulesError:
    return RulesError([Problem(span, message, related)])


def suggestion(word: str, known: Iterable[str], nearness: float = 0.6) -> str:
    """Return "; did you mean 'x'?" for the nearest known word, or "" if none is near.

    Add it to a message with `+`, so that an editor can offer the word as a fix.
    """
    return _suggestion(word, tuple(known), nearness)


@functools.lru_cache(maxsize=8)
def _suggestion(word: str, known: tuple[str, ...], nearness: float) -> str:
    """A faulty game is checked more than once, and this search takes longer than the rest."""
    import difflib

    by_lower = {name.lower(): name for name in sorted(known) if name != word}
    near = difflib.get_close_matches(word.lower()[:100], by_lower, n=1, cutoff=nearness)
    return did_you_mean(word, by_lower[near[0]]) if near else ""


def did_you_mean(word: str, meant: str) -> Advice:
    return advised(f"; did you mean '{meant}'?", Fix(word, meant))


def install_hint(extra: str) -> str:
    """rulelang is not on PyPI, so its name alone could install someone else's package."""
    return (
        f"the extra '{extra}': in a copy of rulelang's repository, run pip install \".[{extra}]\""
    )


def a(noun: str) -> str:
    return f"an {noun}" if noun[:1] in tuple("aeioAEIO") else f"a {noun}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """Replace what a terminal would obey instead of showing."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)
