"""What cards do by themselves: the effects under their deck lines, and `play card`."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from rulelang.check import decks, typed
from rulelang.check.checker import Checker
from rulelang.check.model import CardEffect
from rulelang.check.scope import EMPTY, Scope
from rulelang.check.symbols import lines_in
from rulelang.check.typed import Local
from rulelang.errors import suggestion
from rulelang.runtime.types import CARD, PLAYER, Kind, Type
from rulelang.syntax import ast
from rulelang.syntax.parser import parse

#: The effect that `play` runs unless it names another.
PLAYED = "played"

LinesOf = Callable[[ast.Case, Scope], typed.Block]


def check_all(check: Checker, lines_of: LinesOf) -> None:
    """Check every deck line's effects, into `Model.card_effects`."""
    for line in _deck_lines(check):
        for case in line.body.lines:
            if effect := check.problems.attempt(case.span, _effect, check, lines_of, line, case):
                check.model.card_effects.append(effect)
    _warn_of_strays(check)


def _deck_lines(check: Checker) -> Iterator[ast.DeckLine]:
    covered = filter(check.model.covers, check.model.rules.all(ast.Deck))
    return (line for deck in covered for line in deck.body.lines)


def _effect(check: Checker, lines_of: LinesOf, line: ast.DeckLine, case: ast.Case) -> CardEffect:
    for inner in lines_in(case):
        if isinstance(inner, ast.Pay):
            raise inner.fault("'pay everything' and 'pay nothing' belong under 'when short'")
    kind = line.card_type.text if line.card_type.text in check.model.lineages else CARD.name
    own = Local("me", PLAYER), Local("card", Type(Kind.CARD, kind))
    loops = [local for local, _ in decks.loops_of(check, line)]
    return CardEffect(line, case, (*own, *loops), lines_of(case, EMPTY.inner(*loops, *own)))


def _warn_of_strays(check: Checker) -> None:
    """These are no errors, since a variant may remove the cards, or the rule that plays them."""
    cases = [case for line in _deck_lines(check) for case in line.body.lines]
    plays = [line for line in check.symbols.lines if isinstance(line, ast.PlayCard)]
    declared, run = [case.name.text for case in cases], set(map(_effect_name, plays))
    for line in plays:
        if (name := _effect_name(line)) not in declared and not _is_a_hook(line):
            hint = suggestion(name, declared)
            check.warn(line, f"no card has a 'when {name}', so this does nothing" + hint)
    for case in cases:
        if (name := case.name.text) not in run:
            how = "play card" if name == PLAYED else f"play card as {name}"
            check.warn(case.name, f"this never runs: no rule says '{how}'" + suggestion(name, run))


def _is_a_hook(line: ast.PlayCard) -> bool:
    """Whether it stands in a file that offers hooks, and so may wait for a variant's cards."""
    return any(isinstance(node, ast.Hooks) for node in parse(line.span.source).declarations)


def _effect_name(line: ast.PlayCard) -> str:
    return line.effect.text if line.effect else PLAYED


def play(check: Checker, line: ast.PlayCard, scope: Scope) -> typed.PlayCard:
    return typed.PlayCard(_effect_name(line), scope.me, check.typed(line.card, CARD, scope))
