"""A game's scenarios, invariants and `possible`s, as plain data and not as a tree."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto

import attrs

from rulelang.check.scenarios import sides_of, tests_in
from rulelang.errors import Span
from rulelang.syntax import ast
from rulelang.syntax.ast import Relation
from rulelang.variants.files import RulesFile
from rulelang.variants.rules import Rules

_PAIRS = {
    Relation.EQUAL: Relation.UNEQUAL,
    Relation.IN: Relation.NOT_IN,
    Relation.IS: Relation.IS_NOT,
}
_OPPOSITES = _PAIRS | {other: one for one, other in _PAIRS.items()}
#: The comparisons whose denial says more to the point than the value of one side does.
_LOOSE = (Relation.IN, Relation.NOT_IN, Relation.UNEQUAL, Relation.IS_NOT)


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
    """An outcome that chance is to give, and after it the "(2)" of a look-alike."""

    value: Word
    mark: str

    @property
    def span(self) -> Span:
        return self.value.span


@attrs.frozen
class Then:
    """One of the tests that `and` joins in a `then`. `opposite` is the text of its denial."""

    span: Span
    opposite: str
    #: If it compares a value with another: that value, and the other.
    sides: tuple[Span, Span] | None


@attrs.frozen
class Sees:
    """Whether a seat sees a card's name, a zone or a variable. `span` is that of the thing."""

    seat: Word
    is_seen: bool
    holder: Word | None
    thing: Word
    span: Span


Step = Deed | Forced | Then | Sees


@attrs.frozen
class Scenario:
    """`title` is the span of the name. `script` is what happens after the `given` lines."""

    name: str
    span: Span
    title: Span
    #: Every line, with the steps of the script that it has.
    lines: tuple[tuple[Span, tuple[Step, ...]], ...]
    #: Its `given` and `start` lines.
    opening: tuple[Span, ...]
    #: Whether it comes with a file that the user's own build on.
    is_inherited: bool

    @property
    def script(self) -> tuple[Step, ...]:
        return tuple(step for _, steps in self.lines for step in steps)


@attrs.frozen
class Invariant:
    """`tests` are its lines, if they make sense outside it."""

    name: str
    span: Span
    tests: tuple[Span, ...]


@attrs.frozen
class Possible:
    """The claim that something happens in some game."""

    name: str
    span: Span
    is_inherited: bool


@attrs.frozen
class Claims:
    """The claims of each kind by name, and `all` of them in the order written."""

    all: tuple[Scenario | Invariant | Possible, ...]
    scenarios: Mapping[str, Scenario]
    invariants: Mapping[str, Invariant]
    possibles: Mapping[str, Possible]


def claims_of(rules: Rules, own_files: Iterable[RulesFile]) -> Claims:
    own = {file.source for one in own_files for file in (one, one.claims()) if file}

    def claim(node: ast.Scenario | ast.Invariant) -> Scenario | Invariant | Possible:
        name, span = node.name.text, node.span
        if isinstance(node, ast.Scenario):
            lines = tuple((line.span, tuple(_steps(line))) for line in node.body.lines)
            opening = tuple(x.span for x in node.body.lines if isinstance(x, ast.Given | ast.Start))
            return Scenario(name, span, node.name.span, lines, opening, span.source not in own)
        if isinstance(node, ast.Possible):
            return Possible(name, span, span.source not in own)
        return Invariant(
            name, span, () if node.moments else tuple(s.test.span for s in node.body.lines)
        )

    parts = rules.parts.values()
    claims = tuple(claim(part) for part in parts if isinstance(part, ast.Scenario | ast.Invariant))
    return Claims(
        claims,
        scenarios={each.name: each for each in claims if isinstance(each, Scenario)},
        invariants={each.name: each for each in claims if isinstance(each, Invariant)},
        possibles={each.name: each for each in claims if isinstance(each, Possible)},
    )


def _steps(line: ast.Scene) -> Iterator[Step]:
    def word(node: ast.Node) -> Word:
        text = node.text if isinstance(node, ast.Name | ast.Text) else node.span.words
        return Word(text, node.span, isinstance(node, ast.Name), isinstance(node, ast.Text))

    def deed(verb: Verb, node: ast.Deed) -> Deed:
        return Deed(
            verb, word(node.who), word(node.name), tuple(map(word, node.words)), node.action
        )

    match line:
        case ast.Forced():
            for node, after in itertools.pairwise([*line.outcomes, None]):
                mark = f" ({after.count})" if isinstance(after, ast.Repeated) else ""
                if node is not None and not isinstance(node, ast.Repeated):
                    yield Forced(word(node), mark)
        case ast.Does():
            yield from (deed(Verb.DOES, each) for each in line.deeds)
        case ast.Can():
            yield deed(Verb.CAN if line.is_legal else Verb.CANNOT, line.deed)
        case ast.Then():
            yield from (Then(t.span, _opposite(t), _sides(t)) for t in tests_in(line.test))
        case ast.Sees(what=ast.Attribute() as held):
            yield Sees(word(line.who), line.is_seen, word(held.whole), word(held.name), held.span)
        case ast.Sees():
            yield Sees(word(line.who), line.is_seen, None, word(line.what), line.what.span)


def _opposite(test: ast.Expr) -> str:
    match test:
        case ast.Not():
            return written(test.operand.span)
        case ast.Comparison() if test.relation in _OPPOSITES:
            sign = _OPPOSITES[test.relation].value
            return f"{written(test.left.span)} {sign} {written(test.right.span)}"
        case ast.Call() | ast.Name() | ast.Attribute() | ast.Brackets():
            return f"not {written(test.span)}"
    return f"not ({written(test.span)})"


def _sides(test: ast.Expr) -> tuple[Span, Span] | None:
    if not isinstance(test, ast.Comparison) or test.relation in _LOOSE:
        return None
    subject, expected = sides_of(test)
    return subject.span, expected.span


def written(span: Span) -> str:
    """A span's text as it stands, with its own spacing."""
    return span.source.text[span.start : span.end].strip()
