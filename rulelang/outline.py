"""What the outer packages need to know of a game's text, as plain data and not as a tree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import attrs

from rulelang.check.options import filled
from rulelang.check.symbols import lines_in
from rulelang.errors import Span
from rulelang.syntax import ast
from rulelang.syntax.printer import source_of
from rulelang.variants.files import Reader, RulesFile
from rulelang.variants.layers import Layer
from rulelang.variants.rules import Rules

#: The statements that do not run where they stand, or only hold others.
_NOT_RUN = ast.Require | ast.Spend | ast.Return | ast.Step | ast.Phase | ast.Earlier


@attrs.frozen
class Heading:
    """How a file begins. `bases` are the files that it extends."""

    path: str
    title: str
    about: str
    bases: tuple[str, ...]

    def about_with(self, options: Mapping[str, Any]) -> str:
        return filled(self.about, options)


def heading_of(name: str) -> Heading:
    """The heading of a bundled file, or of the file at a path."""
    file = Reader().open(name, "game")
    about = " ".join(node.text for node in file.declarations if isinstance(node, ast.Note))
    header = file.header
    return Heading(file.path, header.title.text, about, tuple(x.text for x in header.bases))


@attrs.frozen
class ActionRule:
    """An action or a reaction. `takes` has the card types and cards that its parameters name."""

    name: str
    is_reaction: bool
    span: Span
    note: str
    takes: frozenset[str]


@attrs.frozen
class Outline:
    """What the declarations say. A span is None if the rules have no such line."""

    header: Span
    about: str
    #: Stands for which parts there are.
    parts: frozenset[object]
    actions: tuple[ActionRule, ...]
    endings: Mapping[str, Span]
    #: The note of each card type.
    card_notes: Mapping[str, str]
    #: The number of columns of each grid.
    grids: Mapping[str, int]
    #: The options that a variant has set.
    fixed_options: frozenset[str]
    #: Whether a `require` of the game's own may rule out some table sizes or options.
    has_requirements: bool
    #: Whether some rule says `play again`.
    plays_again: bool
    turn: Span | None
    score_range: Span | None
    longest_game: Span | None
    #: The first `scores` line of any ending.
    scoring: Span | None


def outline_of(rules: Rules, variants: Iterable[RulesFile], values: Mapping[str, Any]) -> Outline:
    def action(node: ast.Action | ast.Reaction) -> ActionRule:
        takes = frozenset(binder.cards.text for binder in node.binders if binder.cards)
        is_reaction, note = isinstance(node, ast.Reaction), filled(node.body.note, values)
        return ActionRule(node.name.text, is_reaction, node.span, note, takes)

    def span_of(node: ast.Node | None) -> Span | None:
        return node.span if node else None

    sources, endings = {file.source for file in variants}, rules.all(ast.Ending)
    clauses = (line for node in endings for line in node.body.lines)
    return Outline(
        header=rules.header.span,
        about=filled(" ".join(rules.notes), values),
        parts=frozenset(rules.parts),
        actions=tuple(map(action, rules.offers)),
        endings={node.name.text: node.span for node in endings},
        card_notes={n.name.text: filled(n.body.note, values) for n in rules.all(ast.CardType)},
        grids={n.name.text: n.grid.columns for n in rules.all(ast.Table) if n.grid},
        fixed_options=frozenset(n for n, s in rules.settings.items() if s.span.source in sources),
        has_requirements=bool(rules.all(ast.Require)),
        plays_again=any(
            isinstance(line, ast.PlayAgain) for x in rules.parts.values() for line in lines_in(x)
        ),
        turn=span_of(rules.flow(ast.Stage.TURN)),
        score_range=span_of(rules.get(ast.ScoreRange)),
        longest_game=span_of(rules.get(ast.LongestGame)),
        scoring=next((line.span for line in clauses if isinstance(line, ast.Scores)), None),
    )


@attrs.frozen
class Contents:
    """What only a walk through every line shows."""

    #: For each part, its statements that run in play, and the names that it uses.
    parts: tuple[tuple[frozenset[Span], frozenset[str]], ...]
    #: The span of every construct, which tells the rules' own lines from those of the claims.
    spans: frozenset[Span]
    #: The first line of a deck that has each card's name, and the first deck (or else the header).
    deck_lines: Mapping[str, Span]
    deck: Span
    #: The actions that an `until` names, and which so end a phase.
    closing_actions: frozenset[str]
    #: Whether some `reveal` or `looks at` shows cards to just one player.
    reveals_in_private: bool
    #: The text of each action and reaction, in the order of `Outline.actions`.
    action_texts: tuple[list[str], ...]
    #: The text of each card's effects, by the name on its deck line.
    card_texts: Mapping[str, list[str]]
    #: Whether a player who is out can come back in.
    lets_back_in: bool


def contents_of(rules: Rules) -> Contents:
    walks = {part: list(part.walk()) for part in rules.parts.values()}
    nodes, decks = [node for walk in walks.values() for node in walk], rules.all(ast.Deck)

    def statements(part: ast.Part) -> frozenset[Span]:
        # A `define` is counted by the `return`s that are compiled.
        walk = [] if isinstance(part, ast.Define | ast.Measure) else walks[part]
        lines = (node for node in walk if isinstance(node, ast.Statement))
        return frozenset(line.span for line in lines if not isinstance(line, _NOT_RUN))

    lines = [line for deck in decks[::-1] for line in deck.body.lines[::-1]]
    untils = (name for node in nodes if isinstance(node, ast.Acts) for name in node.until)
    return Contents(
        parts=tuple(
            (statements(part), frozenset(node.text for node in walk if isinstance(node, ast.Name)))
            for part, walk in walks.items()
        ),
        spans=frozenset(node.span for node in nodes),
        deck_lines={
            line.title.text: line.span for line in lines if isinstance(line.title, ast.Text)
        },
        deck=next(iter(decks), rules.header).span,
        closing_actions=frozenset(name.text for name in untils),
        reveals_in_private=any(
            isinstance(node, ast.Look) or (isinstance(node, ast.Reveal) and node.to)
            for node in nodes
        ),
        action_texts=tuple(source_of(node, with_notes=True) for node in rules.offers),
        card_texts={
            line.title.text: [text for effect in line.body.lines for text in source_of(effect)]
            for line in lines
            if isinstance(line.title, ast.Text) and line.body.lines
        },
        lets_back_in=any(map(_lets_back_in, nodes)),
    )


def _lets_back_in(line: ast.Node) -> bool:
    is_for_a_while = isinstance(line, ast.Eliminate) and line.is_for_this_round
    return is_for_a_while or isinstance(line, ast.Restore | ast.PlayAgain)


@attrs.frozen
class Member:
    """A game or a variant among the files in force. `path` is "" for one given as text."""

    title: str
    path: str
    is_variant: bool
    #: Whether the user named it last, and so is working on it.
    is_own: bool
    #: Its own text, and the texts of its claims and of all that it extends or uses.
    text: str = attrs.field(repr=False)
    rests_on: frozenset[str] = attrs.field(repr=False)


def members_of(layers: Sequence[Layer], own_files: Sequence[RulesFile]) -> Iterator[Member]:
    """`layers` are those with the claims."""
    rests_on = {layer.file.source.text: layer.rests_on for layer in layers}
    own = {file.source.text for file in own_files}
    for layer in layers:
        file, top = layer.file, next(iter(layer.declarations), None)
        if isinstance(top, ast.Header) and top.kind is not ast.FileKind.LIBRARY:
            text, is_variant = file.source.text, top.kind is ast.FileKind.VARIANT
            below = layer.rests_on | rests_on[(file.claims() or file).source.text]
            yield Member(top.title.text, file.path, is_variant, text in own, text, below)
