"""Load what the host has chosen or typed: to check, complete or test it, or deal a game of it."""

from __future__ import annotations

import functools
import hashlib

import attrs

import rulelang
from rulelang import Game, RulelangError, RulesError, State, bundled, engine
from rulelang.errors import Problem
from rulelang.web import limits
from rulelang.web.jobs.catalogue import name_of
from rulelang.web.jobs.problems import TYPED, problem_data, refusal_of
from rulelang.web.jobs.wording import file_stem, without_folders
from rulelang.web.refusals import Json
from rulelang.web.values import Deal, Recipe

_MOST_FAILURES = 5
#: The search and the shrinking stop by themselves, well before the worker would be killed.
_SEARCH_SECONDS, _SHRINK_SECONDS = limits.TEST_SECONDS / 3, limits.TEST_SECONDS / 9
_NO_DETAILS: Json = {"values": (), "scenario": ""}


@attrs.frozen
class Trial:
    """What a test has found. Each failure comes with its saved game, if it could start."""

    summary: Json
    failures: list[tuple[Json, str | None]]


def check(recipe: Recipe) -> Json:
    try:
        game = _game(recipe)
        # The bundled files have had these slower checks already.
        if recipe.text and (faults := list(dict.fromkeys(engine.faults(game)))):
            raise RulesError(faults)
        warnings = engine.warnings(game) if recipe.text else []
        options = game.schema().to_dict()["options"]
    except RulelangError as error:
        refusal = refusal_of(error)
        return {"ok": False, "error": refusal.reason, "problems": refusal.problems, "warnings": []}
    assert isinstance(options, dict)
    return {
        "ok": True,
        "error": None,
        "problems": [],
        "warnings": [problem_data(each) for each in warnings if each.file == TYPED],
        "title": game.title,
        "variants": game.variants,
        "players": engine.table_sizes(game),
        "options": list(options.values()),
        "file_name": f"{file_stem((game.title, *game.variants)[-1])}.rules",
    }


def complete(recipe: Recipe, offset: int) -> Json:
    from rulelang.editor.completion import complete_text

    found = complete_text(recipe.text, offset, game=recipe.game, variants=recipe.variants)
    items = [attrs.asdict(item) for item in found.items]
    return {"start": found.start, "end": found.end, "items": items}


def test(recipe: Recipe, games: int) -> Trial:
    from rulelang.testing.report import check
    from rulelang.testing.scenarios import run_scenarios

    game = _game(recipe)
    report = check(game, games=games, seconds=_SEARCH_SECONDS, shrink_seconds=_SHRINK_SECONDS)
    failures = []
    if found := report.failure:
        broken = f"The invariant {found.invariant} is broken"
        title = broken if found.invariant else "A rule fails in play"
        details = {"values": found.values, "scenario": found.scenario}
        failures.append(_failure(title, found.problem, found.state, details))
    failed = [name for name, problem in report.scenarios.items() if problem]
    for result in run_scenarios(game, failed[:_MOST_FAILURES]):
        if result.problem:
            title = f'Scenario "{result.name}" fails'
            failures.append(_failure(title, result.problem, result.state, _NO_DETAILS))
    for name, problem in report.never_seen.items():
        failures.append(_failure(f"No game showed {name}", problem, None, _NO_DETAILS))
    summary = {
        "passed": report.passed,
        "report": without_folders(str(report)),
        "games": report.games,
        "scenarios": {"passed": len(report.scenarios) - len(failed), "failed": len(failed)},
    }
    return Trial(summary, failures)


def _failure(
    title: str, problem: Problem, state: State | None, details: Json
) -> tuple[Json, str | None]:
    record = None if state is None else state.to_json()
    return {"title": title, "problem": problem_data(problem), **details}, record


def preview(recipe: Recipe) -> str:
    """A saved game that is only there to hold the rules."""
    return _game(recipe).start(chance="explicit").to_json()


def deal(recipe: Recipe, names: tuple[str, ...]) -> Deal:
    game = _game(recipe)
    state = game.start(len(names), chance="secure", names=names)
    kind = hashlib.sha256(ascii((engine.fingerprint(game), len(names))).encode()).hexdigest()
    return Deal(
        game.title, game.variants, state.to_json(), kind, _is_bundled(recipe), state.is_over
    )


def _is_bundled(recipe: Recipe) -> bool:
    return not recipe.text and recipe.game in bundled.paths()


def _game(recipe: Recipe) -> Game:
    """The host's own file is read afresh each time, since it may have been edited."""
    return _kept(recipe, repr(recipe)) if _is_bundled(recipe) else _loaded(recipe)


@functools.lru_cache(maxsize=8)
def _kept(recipe: Recipe, spelling: str) -> Game:
    """The spelling tells an option of 1 from one of true, which are equal."""
    return _loaded(recipe)


def _loaded(recipe: Recipe) -> Game:
    """Rules given as text have no folder, so the only files that they can name are bundled."""
    options = dict(recipe.options)
    if recipe.game is None:
        return rulelang.loads(recipe.text, variants=recipe.variants, options=options)
    if not recipe.text:
        return rulelang.load(recipe.game, variants=recipe.variants, options=options)
    game = rulelang.load(recipe.game, variants=recipe.variants)
    return engine.with_text(game, recipe.text, name_of(recipe.game)).with_options(**options)
