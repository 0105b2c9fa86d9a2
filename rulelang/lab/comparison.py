"""Set a game beside its variants, on the same seeds."""

from __future__ import annotations

import importlib.util
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any

import attrs

from rulelang import Game, engine
from rulelang.errors import UsageError, install_hint, printable
from rulelang.lab.bots import BotLike
from rulelang.lab.differences import Difference, differences
from rulelang.lab.export import csv_text, plain, significant
from rulelang.lab.match import MAX_DECISIONS
from rulelang.lab.results import Results, results_of
from rulelang.lab.runner import Progress
from rulelang.lab.simulation import carry_out, planned
from rulelang.lab.summary import sentences
from rulelang.lab.tally import Failure, Tally
from rulelang.saving import write_atomically
from rulelang.words import listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@attrs.frozen
class Comparison:
    """The results under each set of rules, the baseline first, and the others' differences."""

    results: Mapping[str, Results]
    differences: tuple[Difference, ...]

    @property
    def baseline(self) -> str:
        return next(iter(self.results))

    @property
    def failed(self) -> int:
        """The seeds that are left out because their game failed under some of the rules."""
        return self.results[self.baseline].failed

    @property
    def failures(self) -> tuple[Failure, ...]:
        return self.results[self.baseline].failures

    def difference(self, rules: str, figure: str) -> Difference:
        """One of `differences`, such as `difference("hand_limit=5", "turns")`."""
        for difference in self.differences:
            if (difference.rules, difference.figure) == (rules, figure):
                return difference
        raise UsageError(f"there is no figure {figure!r} for the rules {rules!r}")

    def summary(self) -> dict[str, list[str]]:
        """For each set of rules but the baseline, what it changes, in sentences."""
        return {rules: sentences(own) for rules, own in self._by_rules().items()}

    def _by_rules(self) -> dict[str, list[Difference]]:
        others = list(self.results)[1:]
        return {rules: [d for d in self.differences if d.rules == rules] for rules in others}

    def to_json(self) -> str:
        differences = [
            plain(d) | {"p_value": significant(d.p_value), "verdict": d.verdict}
            for d in self.differences
        ]
        results = {rules: results._data() for rules, results in self.results.items()}
        data = {"baseline": self.baseline, "summary": self.summary(), "differences": differences}
        return json.dumps(data | {"results": results}, indent=2)

    def to_csv(self) -> str:
        """The differences, one to a row."""
        heading = "rules figure before after change low high p_value verdict".split()
        rows = (
            (d.rules, d.figure, d.before.value, d.after.value, *change, p_value, d.verdict)
            for d in self.differences
            for change, p_value in [(attrs.astuple(d.change), str(significant(d.p_value)))]
        )
        return csv_text([heading, *rows])

    def plots(self) -> dict[str, Figure]:
        """The report's plots, by their titles, as matplotlib figures."""
        from rulelang.lab.plots import plots

        return plots(self.results)

    def to_html(self) -> str:
        """The report: one page that needs no other file."""
        from rulelang.lab.report import report

        return report(self.results, self._by_rules())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the report to a file."""
        write_atomically(path, self.to_html())


def compare(
    rules: Mapping[str, Game] | Sequence[Game],
    *,
    players: int | None = None,
    games: int = 1000,
    seed: int | None = None,
    bots: BotLike | Sequence[BotLike] = "random",
    rotate: bool = True,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    max_decisions: int = MAX_DECISIONS,
) -> Comparison:
    """Play the same seeds under each set of rules, and compare each with the first.

    `rules` is a list of games, or a dictionary that names them. The other arguments, and what is
    raised, are as for `simulate`, but bots rotate through the seats unless `rotate` is false.
    It needs the extra `lab`.

    >>> import rulelang
    >>> limits = sweep(rulelang.load("monopoly_deal"), "turn_limit", [5, 8])
    >>> compare(limits, games=10, seed=1).difference("turn_limit=8", "turns").change.value
    3.0
    """
    if missing := [name for name in ("scipy", "matplotlib") if not importlib.util.find_spec(name)]:
        raise UsageError(f"comparing needs {listed(missing)}, from {install_hint('lab')}")
    if not isinstance(rules, Mapping | list | tuple) or len(rules) < 2:
        raise UsageError("comparing takes a list or a dictionary of two games or more")
    arms = list(rules.values() if isinstance(rules, Mapping) else rules)
    plan = planned(arms, players, seed, bots, rotate, max_decisions)
    labels = _distinct(map(str, rules) if isinstance(rules, Mapping) else _labelled(arms))
    plan = attrs.evolve(plan, labels=labels)

    def summarise(tally: Tally) -> Comparison:
        results = {label: results_of(plan, tally, arm) for arm, label in enumerate(labels)}
        return Comparison(results, differences(results, tally))

    return carry_out(plan, games, workers, executor, progress, summarise)


def sweep(game: Game, option: str, values: Iterable[Any]) -> dict[str, Game]:
    """The game with each of these values of one option, named like "hand_limit=5", for `compare`.

    Raises UsageError for an unknown option, or a value that it cannot take.
    """
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise UsageError(f"a sweep takes a list of values, not {values!r}")
    games = [engine.varied(game, {option: value}) for value in values]
    return {_setting(option, game.options[option]): game for game in games}


def _labelled(games: Sequence[Game]) -> list[str]:
    """A name for each game, from what sets it apart from the first."""
    base, labels = games[0], []
    for game in games:
        parts = [game.title] if game is base or game.title != base.title else []
        parts += [title for title in game.variants if game is base or title not in base.variants]
        parts += [
            _setting(name, game.options[name])
            for name in game.options
            if game.options[name] != base.options.get(name)
            and (
                name in engine.given_options(game)
                or (name in engine.given_options(base) and not parts)
            )
        ]
        labels.append(" + ".join(parts) or game.title)
    return labels


def _setting(name: str, value: Any) -> str:
    is_word = value is None or isinstance(value, bool)
    shown = list(value) if isinstance(value, tuple) else value
    return f"{name}={str(value).lower() if is_word else shown}"


def _distinct(labels: Iterable[str]) -> tuple[str, ...]:
    found: list[str] = []
    for label in map(printable, labels):
        numbered = (label, *(f"{label} ({n})" for n in range(2, len(found) + 2)))
        found.append(next(name for name in numbered if name not in found))
    return tuple(found)
