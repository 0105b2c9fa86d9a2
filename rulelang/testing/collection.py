"""A rules file as pytest items: one for each claim, and one for the rest."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs
import pytest

import rulelang
from rulelang import Game, RulelangError, UsageError, engine
from rulelang.engine import Invariant, Possible, Scenario
from rulelang.errors import printable
from rulelang.testing import shrinking
from rulelang.testing.changes import changes_of
from rulelang.testing.coverage import Tally
from rulelang.testing.examples import possibilities
from rulelang.testing.failures import Failure
from rulelang.testing.memory import usual_folder
from rulelang.testing.possibles import never_seen
from rulelang.testing.proving import SECONDS, Verdict, prove
from rulelang.testing.report import explained
from rulelang.testing.scenarios import ends_of, removal, run_scenarios
from rulelang.testing.search import Search
from rulelang.testing.tables import Table

_PLAY = "the game can be played"
_CUT_SHORT = f"the search was cut short: see '{_PLAY}'"


@attrs.frozen
class Outcome:
    """What one search or proof has to say. The dictionaries are by the name of a `possible`."""

    failure: Failure | None
    seen: dict[str, str] = attrs.Factory(dict)
    never_seen: dict[str, str] = attrs.Factory(dict)
    #: Why a claim that has not failed does not pass either.
    doubt: str = ""


class RulesFile(pytest.File):
    def __init__(self, *, game_path: Path, **rest: Any) -> None:
        super().__init__(**rest)
        self.game_path = game_path

    def collect(self) -> Iterator[pytest.Item]:
        try:
            self.game = rulelang.load(self.game_path)
            claims = engine.claims(self.game).all
        except RulelangError as error:
            raise self.CollectError(str(error)) from None
        for claim in claims:
            kind = type(claim).__name__.lower()
            yield Item.from_parent(self, name=printable(f"{kind}[{claim.name}]"), claim=claim)
        yield Item.from_parent(self, name=_PLAY, claim=None)

    @functools.cached_property
    def problems(self) -> dict[str, str]:
        """The selected scenarios are run together, since they share their compiling."""
        items = [i for i in self.session.items if isinstance(i, Item) and i.file is self]
        claims = {item.claim.name: item.claim for item in items if isinstance(item.claim, Scenario)}
        results = list(run_scenarios(self.game, claims))
        told = {result.name: str(result.problem) for result in results if result.problem}
        for name, change in changes_of(self.game, results).items():
            told[name] = (
                f"{change}\nIf you mean this change, 'rulelang test --accept' keeps it as a test.\n"
                f"Or to drop the scenario, add to your rules: {removal(claims[name])}"
            )
        return told

    @functools.cached_property
    def outcomes(self) -> tuple[dict[str, Failure], Outcome]:
        """The failures by invariant, and the last run: it starts again without each that breaks."""
        run = self._proof if self.config.getoption("rulelang_prove") else self._search
        found: dict[str, Failure] = {}
        outcome = run(self.game)
        while failure := outcome.failure:
            found[failure.invariant] = failure
            if not failure.invariant:
                break
            outcome = run(engine.without_invariants(self.game, found))
        return found, outcome

    def _settings(self, *names: str) -> list[Any]:
        return [self.config.getoption(f"rulelang_{name}") for name in names]

    def _search(self, game: Game) -> Outcome:
        seed, games, seconds, workers = self._settings("seed", "games", "seconds", "workers")
        if games is not None and games < 1:
            raise UsageError("--rulelang-games takes a number from 1 up")
        tally, memory = Tally(game), usual_folder() if seed is None else None
        starts = ends_of(run_scenarios(game, tally=tally))
        search = Search(game, seed=seed or 0, tally=tally, starts=starts, memory=memory)
        if finding := search.run(games, seconds=seconds, workers=workers):
            return Outcome(explained(finding, Table(game, 0)))
        examples = possibilities(search, Table(game, 0), shrinking.SECONDS)
        unseen = never_seen(self.game, search, is_limited=games is not None or seconds is not None)
        return Outcome(
            None,
            seen={name: str(example) for name, example in examples.items() if example},
            never_seen={name: str(problem) for name, problem in unseen.items()},
        )

    def _proof(self, game: Game) -> Outcome:
        (seconds,) = self._settings("seconds")
        proof = prove(game, seconds=SECONDS if seconds is None else seconds)
        return Outcome(
            proof.failure,
            seen={p.name: str(p) for p in proof.possibles if p.verdict is Verdict.SHOWN},
            never_seen={p.name: str(p) for p in proof.possibles if p.verdict is Verdict.IMPOSSIBLE},
            doubt=" ".join(str(table) for table in proof.tables if not table.is_complete),
        )


class Item(pytest.Item):
    def __init__(self, *, claim: Scenario | Invariant | Possible | None, **rest: Any) -> None:
        super().__init__(**rest)
        assert isinstance(self.parent, RulesFile)
        self.file = self.parent
        self.claim = claim
        #: The hook of pytest-lsp fails on an item without this, wherever both are installed.
        self.funcargs: dict[str, object] = {}

    def runtest(self) -> None:
        try:
            wrong = self._wrong()
        except RulelangError as error:
            wrong = error
        if wrong:
            pytest.fail(str(wrong), pytrace=False)

    def _wrong(self) -> object:
        """What is wrong, if anything. A claim that is left open is skipped."""
        name = self.claim.name if self.claim else ""
        if isinstance(self.claim, Scenario):
            return self.file.problems.get(name)
        failures, last = self.file.outcomes
        doubt = _CUT_SHORT if last.failure else last.doubt
        if not isinstance(self.claim, Possible):
            return failures.get(name) or (doubt and pytest.skip(doubt))
        if name in last.seen:
            self.add_report_section("call", "game", last.seen[name])
            return None
        return last.never_seen.get(name) or pytest.skip(doubt or "it is left to a longer search")

    def reportinfo(self) -> tuple[Path, int, str]:
        span = self.claim.span if self.claim else engine.outline(self.file.game).header
        return Path(span.source.name), span.line - 1, self.name
