"""A rules file as pytest items: one for each scenario and invariant, and one for the rest."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

import rulelang
from rulelang import Game, RulelangError
from rulelang.errors import BrokenClaim, Problem, Source, Span, printable
from rulelang.semantics import files
from rulelang.testing.failures import Failure
from rulelang.testing.report import explained
from rulelang.testing.scenarios import outdated, removal, run_scenarios
from rulelang.testing.search import Search
from rulelang.testing.tables import Table

_PLAY = "the game can be played"


class RulesFile(pytest.File):
    def __init__(self, *, game_path: Path, **rest: Any) -> None:
        super().__init__(**rest)
        self.game_path = game_path

    def collect(self) -> Iterator[pytest.Item]:
        try:
            self.game = rulelang.load(self.game_path)
            claims = self.game._claimed_rules.all("scenario", "invariant")
        except RulelangError as error:
            raise self.CollectError(str(error)) from None
        for claim in claims:
            name = printable(f"{claim.kind}[{claim.name}]")
            yield Claim.from_parent(self, name=name, key=(claim.kind, claim.name), span=claim.span)
        yield Claim.from_parent(self, name=_PLAY, key=("", ""), span=self.game._file.header.span)

    @functools.cached_property
    def problems(self) -> dict[str, Problem | None]:
        """The selected scenarios are run together, since they share their compiling."""
        items = [i for i in self.session.items if isinstance(i, Claim) and i.file is self]
        names = [item.key[1] for item in items if item.key[0] == "scenario"]
        return {result.name: result.problem for result in run_scenarios(self.game, names)}

    @functools.cached_property
    def failures(self) -> dict[str, Failure]:
        """By invariant. One search serves all: it starts again without each one that breaks."""
        seed, games = map(self.config.getoption, ("rulelang_seed", "rulelang_games"))
        if games is not None and games < 1:
            raise rulelang.UsageError("--rulelang-games takes a number from 1 up")
        found: dict[str, Failure] = {}
        game = self.game
        while finding := Search(game, seed=seed).run(games):
            failure = explained(finding, Table(game, 0))
            found[failure.invariant] = failure
            if not isinstance(finding.error, BrokenClaim):
                break
            game = _without(self.game, list(found))
        return found


class Claim(pytest.Item):
    def __init__(self, *, key: tuple[str, str], span: Span, **rest: Any) -> None:
        super().__init__(**rest)
        assert isinstance(self.parent, RulesFile)
        self.file = self.parent
        self.key = key
        self.span = span

    def runtest(self) -> None:
        kind, name = self.key
        try:
            wrong = self.file.problems[name] if kind == "scenario" else self.file.failures.get(name)
        except RulelangError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if isinstance(wrong, Problem) and (node := outdated(self.file.game, wrong)):
            advice = f"If you mean to change what it tests, add to your rules: {removal(node)}"
            pytest.fail(f"{wrong}\n{advice}", pytrace=False)
        if wrong:
            pytest.fail(str(wrong), pytrace=False)
        if kind == "invariant" and "" in self.file.failures:
            pytest.skip(f"the search was cut short: see '{_PLAY}'")

    def reportinfo(self) -> tuple[Path, int, str]:
        return Path(self.span.source.name), self.span.line - 1, self.name


def _without(game: Game, invariants: list[str]) -> Game:
    lines = [f"remove invariant {name}\n" for name in invariants]
    text = f'variant "Other invariants" extends "game.rules"\n{"".join(lines)}'
    variant = files.RulesFile(Source("<pytest>", text))
    variant.links['"game.rules"'] = game._file
    return Game(game._file, [variant], {})
