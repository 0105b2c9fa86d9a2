"""All that testing, the lab, the adapters and the commands need beyond the public API.

Nothing here shows how a state is stored or how the rules are run, so either can change behind it.
"""

# isort: skip_file

from __future__ import annotations

import functools
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

from rulelang import native, review
from rulelang.claims import (
    Claims, Deed, Forced, Invariant, Possible, Scenario, Sees, Step, Then, Verb, Word, written,
)  # fmt: skip
from rulelang.compiler import Compilation, without_collecting
from rulelang.errors import Problem, RulesError, Source, UsageError
from rulelang.game import Game, Name
from rulelang.outline import Contents, Member, Outline, contents_of, heading_of, members_of
from rulelang.runtime.actions import (
    CHANCE, ActionKind, DecisionKind, Parameter, Part, cards_named, kind_of, name_of,
    typed_values, values_of, words_of,
)  # fmt: skip
from rulelang.runtime.builds import Build, build_of
from rulelang.runtime.chance import INCREMENT, MASK, MULTIPLIER, Generator, derive, scramble
from rulelang.runtime.choosing import (
    digits_of, has_sealed, is_leading_digit, is_mid_pick, open_amounts,
)  # fmt: skip
from rulelang.runtime.contrasts import Contrast, Contraster
from rulelang.runtime.event import Event
from rulelang.runtime.gauges import Gauges, Survey
from rulelang.runtime.layout import Holding, Layout, SeenBy
from rulelang.runtime.machine import Mode, Point, PointKind
from rulelang.runtime.merging import exact_position, monitored
from rulelang.runtime.naming import (
    UNSEEN, group_label, in_words, label, seat_name, zone_name,
)  # fmt: skip
from rulelang.runtime.picks import PLACES
from rulelang.runtime.queries import (
    active_seat, asks_again, audience_of, chance_tickets, check_then, decision_of, explicit_steps,
    find_action, full_view, has_seat_measure, has_shown_a_card, has_used_seed,
    is_mid_action, keep_events, last_action, layout_of, owner_of, place_name, places_at_failure,
    places_of, quantities, question_of, scenario_of, seat_measure, states_until, values_told,
    view_keys, with_another_past, native_module,
)  # fmt: skip
from rulelang.runtime.queries import mark_actions as mark_actions
from rulelang.runtime.record import FORMAT
from rulelang.runtime.state import State, checked_seed
from rulelang.runtime.types import Kind, Order, Type
from rulelang.syntax import ast, text, tokens
from rulelang.syntax.printer import words_of as line_of
from rulelang.variants.files import RulesFile
from rulelang.check.options import Option

if TYPE_CHECKING:
    from rulelang.native import observing as observing
    from rulelang.runtime import readings as readings
    from rulelang.runtime.looks import Dealing

#: What is handed on from other modules. The functions below are public too.
__all__ = [
    "CHANCE",
    "FORMAT",
    "INCREMENT",
    "MASK",
    "MULTIPLIER",
    "PLACES",
    "UNSEEN",
    "ActionKind",
    "Build",
    "Contrast",
    "Contraster",
    "DecisionKind",
    "Deed",
    "Event",
    "Forced",
    "Gauges",
    "Generator",
    "Holding",
    "Invariant",
    "Kind",
    "Layout",
    "Member",
    "Mode",
    "Name",
    "Option",
    "Order",
    "Parameter",
    "Part",
    "Point",
    "PointKind",
    "Possible",
    "Scenario",
    "SeenBy",
    "Sees",
    "Step",
    "Survey",
    "Then",
    "Type",
    "Verb",
    "Word",
    "active_seat",
    "asks_again",
    "audience_of",
    "build_of",
    "cards_named",
    "chance_tickets",
    "check_then",
    "checked_seed",
    "decision_of",
    "derive",
    "digits_of",
    "exact_position",
    "explicit_steps",
    "find_action",
    "full_view",
    "group_label",
    "has_sealed",
    "has_seat_measure",
    "has_shown_a_card",
    "has_used_seed",
    "heading_of",
    "in_words",
    "is_leading_digit",
    "is_mid_action",
    "is_mid_pick",
    "keep_events",
    "kind_of",
    "label",
    "last_action",
    "layout_of",
    "monitored",
    "name_of",
    "native_module",
    "open_amounts",
    "owner_of",
    "place_name",
    "places_at_failure",
    "places_of",
    "quantities",
    "question_of",
    "scenario_of",
    "scramble",
    "seat_measure",
    "seat_name",
    "states_until",
    "typed_values",
    "values_of",
    "values_told",
    "view_keys",
    "with_another_past",
    "without_collecting",
    "words_of",
    "written",
    "zone_name",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    """`readings` and `observing` turn states into arrays. They load only for those who ask."""
    if name not in ("readings", "observing"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from rulelang.native import observing
    from rulelang.runtime import readings

    return readings if name == "readings" else observing


_Twin = TypeVar("_Twin", bound=Callable[..., object])


def compilation_of(game: Game) -> Compilation:
    """The stages of a game, trees and all. Only the rulebook and the mutants may ask for it."""
    return game._compilation


def sampler(state: State, seat: int) -> Callable[[int], State]:
    """A quicker `State.resample` for bots, from a seed. It may forget a little, but never tells.

    Play on from this very state, which hands what has been worked out to its children.
    """
    return _samplers()(state, seat)


@functools.cache
def _samplers() -> Callable[[State, int], Callable[[int], State]]:
    from rulelang.ir.dealing import dealing_of
    from rulelang.runtime.sampler import sampler

    def judge(rules: Any, mode: Mode) -> Dealing:
        return dealing_of(rules.program(mode))

    return functools.partial(sampler, judge)


def fastest(plain: _Twin) -> _Twin:
    """The class or function of this name in the native back end, if that is in use."""
    if not native.is_chosen():
        return plain
    return getattr(import_module("rulelang.native._narrow"), plain.__name__)  # type: ignore[no-any-return]


def backend_in_words() -> str:
    """Whether the interpreter in C is in use, and if not, why."""
    try:
        if native.is_chosen():
            return "The interpreter in C is in use."
    except UsageError as error:
        return f"{error}."
    if os.environ.get("RULELANG_BACKEND") == "python":
        return "The interpreter in C is not in use, as RULELANG_BACKEND is 'python'."
    return (
        "The interpreter in C is missing or out of date, so games run more slowly, in Python. "
        "Install rulelang again where there is a C compiler."
    )


def turns_between(before: State, after: State) -> int:
    """The turns that one step has ended. `play again` ends one, and starts the count afresh."""
    return after.turns - before.turns if after.turns >= before.turns else after.turns + 1


def build(game: Game, mode: Mode) -> Build:
    """Compile a game, unless that has been done. Raises RulesError."""
    return Build(game._compilation.machine(mode))


def suits(game: Game, mode: Mode) -> bool:
    """Whether the game's `require`s allow the mode's table size. Raises RulesError."""
    return not game._compilation.program(mode).unmet


def table_size(game: Game, players: int | None) -> int:
    """Check a number of players, or find the fewest that the rules allow. Raises UsageError."""
    return game._compilation.table_size(players)


def table_sizes(game: Game) -> list[int]:
    """The numbers of players that suit the options too."""
    return game._compilation.table_sizes()


def layout(game: Game, players: int) -> Layout:
    """The cards, tables, zones and variables."""
    return game._compilation.layout(players)


def decisions(game: Game, players: int) -> list[DecisionKind]:
    return game._compilation.decisions(players)


def actions(game: Game, players: int) -> Iterator[tuple[ActionKind, list[bool]]]:
    """Each action, and for each parameter whether its cards may lie in different places."""
    return game._compilation.actions(players)


def bounds(game: Game, mode: Mode) -> tuple[tuple[int, int] | None, int | None]:
    """The lowest and highest score, and the most decisions, as far as the rules declare them."""
    program = game._compilation.program(mode)
    return program.score_range, program.longest_game


def begins_as_a_game(data: bytes) -> bool:
    """Whether a file begins as a game or a variant does, whatever faults it may have."""
    readable = data.decode(json.detect_encoding(data), "replace").replace("\0", "")
    lines = tokens.split_declarations(text.normalise("", readable).text)
    return bool(lines) and tokens.begins_with_title(lines[0][0][1])


def declared_options(game: Game) -> Mapping[str, Option]:
    return game._compilation.options


def given_options(game: Game) -> Mapping[str, Any]:
    """The options that were set by the caller, and not by a file."""
    return game._compilation.given


def varied(game: Game, options: Mapping[str, Any]) -> Game:
    """`Game.with_options`, but nothing is compiled, and so no rule is checked, until it is used."""
    return Game(game._compilation.with_options(options))


def base_of(game: Game) -> Game | None:
    """What the game's own file extends, if anything."""
    bases = game._compilation.file.bases
    return Game(Compilation(bases[0], bases[1:], {})) if bases else None


def without_invariants(game: Game, names: Iterable[str]) -> Game:
    return with_claims(game, "".join(f"remove invariant {name}\n" for name in names), "<pytest>")


def members(game: Game) -> list[Member]:
    """The games and variants in force, each after those that it extends."""
    return list(members_of(game._compilation.claimed_layers, game._compilation.own_files))


def restacked(game: Game, kept: Sequence[Member]) -> Game:
    """The game that only these of its members make, with those of its options that they have."""
    old = game._compilation
    files = {layer.file.source.text: layer.file for layer in old.layers}
    base = [files[member.text] for member in kept if not member.is_variant][-1]
    new = Compilation(base, [files[member.text] for member in kept if member.is_variant], {})
    return Game(new.with_options({k: v for k, v in old.given.items() if k in new.options}))


def with_claims(game: Game, lines: str, path: str) -> Game:
    """The game with more claims, which name other files as a file at `path` would."""
    old, text = game._compilation, f'variant "Other claims" extends "game"\n{lines}'
    variant = RulesFile(Source(path, text), f"{path}.draft", old.reader())
    variant.links['"game"'] = old.file
    return Game(old.with_variants([variant]))


def openings(game: Game) -> dict[str, tuple[str, ...]]:
    """The lines that set out each scenario's position, for those that skip the setup."""
    setting_out = ast.Players | ast.Set | ast.Given | ast.Start
    return {
        node.name.text: tuple(line_of(x) for x in node.body.lines if isinstance(x, setting_out))
        for node in game._compilation.claimed_rules.all(ast.Scenario)
        if any(isinstance(line, ast.Given | ast.Start) for line in node.body.lines)
        and not any(isinstance(line, ast.WithVariant) for line in node.body.lines)
    }


def can_set_out(game: Game, players: int, scenarios: tuple[str, ...]) -> bool:
    """Whether these scenarios compile. It takes a small part of the time of building them."""
    try:
        mode = Mode(players, claims=True, scenarios=scenarios)
        return not game._compilation.surveyed(mode).unmet
    except RulesError:
        return False


def with_text(game: Game, rules: str, own_name: str) -> Game:
    """The game with one more variant, which can name only bundled files, and by `own_name` the
    game's own. Nothing is compiled until it is used."""
    old = game._compilation
    variant = RulesFile(text.normalise("<text>", rules), "", old.reader())
    variant.links[own_name] = old.file
    return Game(old.with_variants([variant]))


def fingerprint(game: Game) -> object:
    """Plain data that is equal for equal games, in any process."""
    return game._compilation.key


def origin(game: Game) -> object:
    """Equal for games made from one reading of a file, which so have the same claims."""
    return game._compilation.file


def outline(game: Game) -> Outline:
    return game._compilation.outline


def contents(game: Game) -> Contents:
    """This walks through all the rules, so keep the result."""
    return contents_of(game._compilation.rules)


def claims(game: Game) -> Claims:
    """Raises RulesError if the claims cannot be read."""
    return game._compilation.claims


def variant_sources(game: Game) -> set[Source]:
    return {file.source for file in game._compilation.variant_files}


def without_variants(game: Game) -> Game:
    """The game that the variants build on, at its default options."""
    files = (layer.file for layer in game._compilation.layers)
    *_, base = (file for file in files if file.header.kind is ast.FileKind.GAME)
    return Game(Compilation(base, [], {}))


def scenario_tables(
    game: Game, names: Iterable[str]
) -> tuple[dict[tuple[Game, int], list[str]], dict[str, RulesError]]:
    """These scenarios by their own game and number of players, and the faults of the rest."""
    tables, faulty = game._compilation.scenario_tables(names, trusting=True)
    return {(Game(own), size): alike for (own, size), alike in tables.items()}, faulty


def faults(game: Game) -> Iterator[Problem]:
    """What is wrong at any table size, or failing that, in any scenario."""
    return review.faults(game._compilation)


def warnings(game: Game) -> list[Problem]:
    return review.warnings(game._compilation)
