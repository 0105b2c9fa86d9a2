"""What the outer packages need to know of a game's text, as plain data and not as a tree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto

import attrs

from rulelang.errors import Span
from rulelang.semantics.files import Reader, RulesFile
from rulelang.semantics.parts import Rules
from rulelang.semantics.source import source_of
from rulelang.syntax.nodes import Node, children

SIMPLE_STATEMENTS = (
    *"assign increase decrease run move draw shuffle acts pays pay cancel take_turns".split(),
    *"eliminate end_turn end_by stop".split(),
)
_STATEMENTS = (
    *SIMPLE_STATEMENTS,
    *"let chooses may_choose reveal say if while for repeat unless sealed".split(),
)


@attrs.frozen
class Heading:
    """How a file begins. `extends` is "" for a file that stands alone."""

    path: str
    title: str
    about: str
    extends: str


def heading_of(name: str) -> Heading:
    """The heading of a bundled file, or of the file at a path."""
    file = Reader().open(name, "game")
    about = " ".join(node.name for node in file.declarations if node.kind == "note")
    base = file.header.items[1]
    return Heading(file.path, file.header.name, about, base.text if base else "")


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
    #: The options that a variant has set.
    fixed_options: frozenset[str]
    #: Whether a `require` of the game's own may rule out some table sizes or options.
    has_requirements: bool
    turn: Span | None
    score_range: Span | None
    longest_game: Span | None
    #: The first `scores` line of any ending.
    scoring: Span | None


def outline_of(rules: Rules, variants: Iterable[RulesFile]) -> Outline:
    def action(node: Node) -> ActionRule:
        takes = frozenset(p.items[1].text for p in children(node.items[1]) if p.items[1])
        return ActionRule(node.name, node.kind == "reaction", node.span, node.note, takes)

    def span_of(kind: str) -> Span | None:
        return node.span if (node := rules.one(kind)) else None

    sources, endings = {file.source for file in variants}, rules.all("ending")
    return Outline(
        header=rules.header.span,
        about=" ".join(rules.notes),
        parts=frozenset(rules.parts),
        actions=tuple(map(action, rules.all("action", "reaction"))),
        endings={node.name: node.span for node in endings},
        card_notes={node.name: node.note for node in rules.all("card")},
        fixed_options=frozenset(n for n, line in rules.settings.items() if line.source in sources),
        has_requirements=bool(rules.all("require")),
        turn=span_of("turn"),
        score_range=span_of("score_range"),
        longest_game=span_of("longest"),
        scoring=next((s.span for node in endings for s in node.lines if s.kind == "scores"), None),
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
    #: Whether some `reveal` shows cards to just one player.
    reveals_in_private: bool
    #: The text of each action and reaction, in the order of `Outline.actions`.
    action_texts: tuple[list[str], ...]


def contents_of(rules: Rules) -> Contents:
    walks = {part: list(part.walk()) for part in rules.parts.values()}
    nodes, decks = [node for walk in walks.values() for node in walk], rules.all("deck")

    def statements(part: Node) -> frozenset[Span]:
        # A `define` is counted by the `return`s that are compiled.
        walk = [] if part.kind in ("define", "measure") else walks[part]
        lines = (line for node in walk if node.kind == "block" for line in children(node))
        return frozenset(line.span for line in lines if line.kind in _STATEMENTS)

    return Contents(
        parts=tuple(
            (statements(part), frozenset(node.text for node in walk if node.kind == "NAME"))
            for part, walk in walks.items()
        ),
        spans=frozenset(node.span for node in nodes if node.items),
        deck_lines={line.items[2].text: line.span for d in decks[::-1] for line in d.lines[::-1]},
        deck=(decks or [rules.header])[0].span,
        closing_actions=frozenset(w.text for n in nodes if n.kind == "until" for w in n.items),
        reveals_in_private=any(n.kind == "reveal" and n.items[1] is not None for n in nodes),
        action_texts=tuple(source_of(n, with_notes=True) for n in rules.all("action", "reaction")),
    )


@attrs.frozen
class Word:
    """A name, a text (without its quotes) or a number in a scenario."""

    text: str
    span: Span
    is_name: bool
    is_text: bool


class Verb(Enum):
    DOES = auto()
    CAN = auto()
    CANNOT = auto()


@attrs.frozen
class Deed:
    """An action that a seat takes, could take or could not. `span` is that of the action."""

    verb: Verb
    seat: Word
    action: Word
    values: tuple[Word, ...]
    span: Span


@attrs.frozen
class Forced:
    """Outcomes that chance is to give."""

    outcomes: tuple[Word, ...]


@attrs.frozen
class Then:
    span: Span


@attrs.frozen
class Scenario:
    """`title` is the span of the name. `script` is what happens after the `given` lines."""

    name: str
    span: Span
    title: Span
    script: tuple[Deed | Forced | Then, ...]
    #: Whether it comes with a file that the user's own build on.
    is_inherited: bool


@attrs.frozen
class Invariant:
    """`tests` are its lines, if they make sense outside it."""

    name: str
    span: Span
    tests: tuple[Span, ...]


@attrs.frozen
class Claims:
    """The scenarios and invariants by name, and `all` of them in the order written."""

    all: tuple[Scenario | Invariant, ...]
    scenarios: Mapping[str, Scenario]
    invariants: Mapping[str, Invariant]


def claims_of(rules: Rules, own_files: Iterable[RulesFile]) -> Claims:
    own = {file.source for one in own_files for file in (one, one.claims()) if file}

    def claim(node: Node) -> Scenario | Invariant:
        if node.kind == "invariant":
            tests = () if node.items[1] else tuple(line.items[0].span for line in node.lines)
            return Invariant(node.name, node.span, tests)
        script = tuple(_script(node))
        return Scenario(node.name, node.span, node.items[0].span, script, node.source not in own)

    claims = tuple(map(claim, rules.all("scenario", "invariant")))
    scenarios = {each.name: each for each in claims if isinstance(each, Scenario)}
    return Claims(claims, scenarios, {c.name: c for c in claims if isinstance(c, Invariant)})


def _script(scenario: Node) -> Iterator[Deed | Forced | Then]:
    def word(node: Node) -> Word:
        return Word(node.text, node.span, node.kind == "NAME", node.kind == "TEXT")

    def deed(verb: Verb, seat: Node, wording: Node) -> Deed:
        action, *values = map(word, wording.items)
        return Deed(verb, word(seat), action, tuple(values), wording.span)

    for line in scenario.lines:
        if line.kind == "chance":
            yield Forced(tuple(map(word, line.items)))
        elif line.kind == "does":
            yield from (deed(Verb.DOES, *each.items) for each in line.items)
        elif line.kind in ("can", "cannot"):
            yield deed(Verb[line.kind.upper()], *line.items)
        elif line.kind == "then":
            yield Then(line.span)
