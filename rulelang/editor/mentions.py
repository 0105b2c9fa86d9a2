"""What each name in a declaration is for, as far as the tree alone can tell.

The names in expressions are left out: only the checker knows what those mean.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import NamedTuple

import attrs

from rulelang.check.displays import HINTS
from rulelang.check.model import DECLINE, DONE, PAY, STOP_PAYING
from rulelang.check.symbols import TYPE_NAMES
from rulelang.runtime.resigning import RESIGNATION
from rulelang.syntax import ast
from rulelang.variants.parts import REMOVABLE, keyword, subject_of

Word = ast.Name | ast.Text


class Sort(Enum):
    """What a name can stand for. Those that a keyword declares have it as their value."""

    OPTION = "option"
    REQUIRE = "require"
    TABLE = "table"
    CARD_TYPE = "card"
    GROUP = "group"
    DECK = "deck"
    ZONE = "zone"
    VAR = "var"
    GROUPS = "groups"
    DEFINE = "define"
    MEASURE = "measure"
    PROCEDURE = "procedure"
    PHASE = "phase"
    DECISION = "decision"
    THREAT = "threat"
    ACTION = "action"
    REACTION = "reaction"
    PAYMENT = "payment"
    TRIGGER = "trigger"
    ENDING = "ending"
    INVARIANT = "invariant"
    POSSIBLE = "possible"
    SCENARIO = "scenario"
    #: `setup`, `round` or `turn`.
    STAGE = "stage"
    #: A step, a guard or a clause.
    LINE = "line"
    #: The action of a `chooses`.
    CHOICE = "choice"
    ROW = "row"
    COLUMN = "column"
    FIELD = "field"
    WORD = "word"
    CARD = "card name"
    EFFECT = "effect"
    LOCAL = "local"
    SEAT = "seat"
    FILE = "file"
    SHEET = "spreadsheet"

    # An enum's own hash is written in Python, and these are in many keys.
    __hash__ = object.__hash__


class Verb(Enum):
    DECLARES = "declared"
    REPLACES = "replaced"
    EXTENDS = "extended"
    REMOVES = "removed"
    SETS = "set"
    USES = "used"


class Symbol(NamedTuple):
    """One thing of a game. `owner` tells it from others of its sort and name."""

    sort: Sort
    name: str
    owner: str = ""


@attrs.frozen(eq=False)
class Mention:
    """`word` is a name in `node`, which is in `part`.

    It means the first of `sorts` that has such a name, with that `owner` if one is given; or it is
    one of the language's own words in `built_in`.
    """

    word: Word
    node: ast.Node
    part: ast.Node
    verb: Verb
    sorts: tuple[Sort, ...]
    owner: str | None = None
    built_in: tuple[str, ...] = ()

    @property
    def symbol(self) -> Symbol:
        """For one that declares."""
        return Symbol(self.sorts[0], self.word.text, self.owner or "")


HOLDINGS = (Sort.ZONE, Sort.VAR, Sort.GROUPS)
#: All card types share their fields' names, so they count as one owner.
ANY_CARD = "Card"
_TYPES = (Sort.TABLE, Sort.CARD_TYPE, Sort.GROUP)
_ACTIONS = (Sort.ACTION, Sort.REACTION, Sort.CHOICE)
_NO_HOOKS = (Sort.STAGE, Sort.LOCAL, Sort.SEAT, Sort.CARD, Sort.SCENARIO, Sort.FILE, Sort.SHEET)
_ENGINES_ACTIONS = (DECLINE, DONE, PAY, STOP_PAYING)
_MOMENTS = (*_ACTIONS, Sort.PROCEDURE, Sort.PAYMENT, Sort.PHASE, Sort.STAGE, Sort.ENDING)
_Local = (
    ast.Let | ast.Parameter | ast.Binder | ast.Draw | ast.Look | ast.Several | ast.Amount
    | ast.Whether
)  # fmt: skip
_Line = (
    ast.Step | ast.Require | ast.Holds | ast.Source | ast.Exempt | ast.Optional | ast.Deliver
    | ast.Case
)  # fmt: skip


def place_of(word: ast.Node) -> str:
    """The owner of a local or a choice, each of which is declared in one place only."""
    return f"{word.span.source.name}:{word.span.start}"


@functools.lru_cache(maxsize=2048)
def mentions(declaration: ast.Declaration) -> tuple[Mention, ...]:
    """In the order of the text."""
    found: list[Mention] = []
    stack = [_Place(declaration, subject_of(declaration), Verb.DECLARES, "")]
    while stack:
        place = stack.pop()
        found += (*place.declared(), *place.used())
        inner = (child for child in place.node.children() if not isinstance(child, ast.Name))
        stack += [place.of(child) for child in inner][::-1]
    return tuple(found)


@attrs.frozen
class _Place:
    """A node, with the `verb` before it and the name of what it is a line of."""

    node: ast.Node
    part: ast.Node
    verb: Verb
    owner: str

    def of(self, child: ast.Node) -> _Place:
        verb, owner = Verb.DECLARES, self.owner
        match self.node:
            case ast.Replace():
                verb = Verb.REPLACES
            case ast.Extend():
                verb = Verb.EXTENDS
            case ast.Each(holder=name) | ast.Table(name=name) | ast.GroupType(name=name):
                owner = name.text
            case ast.CardType():
                owner = ANY_CARD
            case ast.Flow(stage=stage):
                owner = stage.value
            case ast.Phase(name=name):
                owner = f"phase {name.text}"
            case node if node is self.part and (word := vars(node).get("name")):
                owner = f"{keyword(node)} {word.text}"
        return _Place(child, self.part, verb, owner)

    def _as(
        self, word: ast.Node | None, verb: Verb, *sorts: Sort, owner: str | None = None
    ) -> Iterator[Mention]:
        if isinstance(word, Word):
            yield Mention(word, self.node, self.part, verb, sorts, owner)

    def _uses(
        self,
        words: Iterable[ast.Node | None],
        *sorts: Sort,
        owner: str | None = None,
        built_in: Iterable[str] = (),
    ) -> Iterator[Mention]:
        for word in (word for word in words if isinstance(word, Word)):
            yield Mention(word, self.node, self.part, Verb.USES, sorts, owner, tuple(built_in))

    def declared(self) -> Iterator[Mention]:
        """What the node declares or changes."""
        verb, owner = self.verb, self.owner
        match node := self.node:
            case ast.Flow(stage=stage, span=span):
                word = ast.Name(span._replace(end=span.start + len(stage.value)), stage.value)
                yield from self._as(word, verb, Sort.STAGE)
            case ast.Require(name=None, test=ast.Name() as name) if verb is not Verb.DECLARES:
                # Its name is being typed, and the colon is still to come.
                yield from attrs.evolve(self, node=attrs.evolve(node, name=name)).declared()
            case ast.Require() if not owner:
                yield from self._as(node.name, verb, Sort.REQUIRE)
            case ast.Case() if isinstance(self.part, ast.Deck):
                yield from self._as(node.name, verb, Sort.EFFECT)
            case ast.Case():
                yield from self._uses([node.name], built_in=("short", "overpaid"))
            case _ if isinstance(node, _Line):
                yield from self._as(node.name, verb, Sort.LINE, owner=owner)
            case _ if isinstance(node, _Local) and node.name:
                yield from self._as(node.name, verb, Sort.LOCAL, owner=place_of(node.name))
            case ast.Pick():
                yield from self._as(node.action, verb, Sort.CHOICE, owner=place_of(node.action))
            case ast.Row():
                yield from self._as(node.name, verb, Sort.ROW, owner=owner)
            case ast.Cell():
                yield from self._as(node.column, verb, Sort.COLUMN, owner=owner)
            case ast.Field():
                yield from self._as(node.name, verb, Sort.FIELD, owner=owner)
            case ast.DeckLine(title=ast.Text() as title):
                yield from self._as(title, verb, Sort.CARD)
            case ast.CardRules():
                yield from self._as(node.title, Verb.EXTENDS, Sort.CARD)
            case ast.Set():
                yield from self._set(node)
            case ast.Remove():
                yield from self._uses([node.kind], built_in=REMOVABLE)
                sorts = [Sort(node.kind.text)] if node.kind.text in REMOVABLE else []
                yield from self._as(node.name, Verb.REMOVES, *sorts)
            case ast.Drop():
                yield from self._drop(node)
            case _ if isinstance(node, ast.Part | ast.Phase) and keyword(node) in REMOVABLE:
                holder = owner if isinstance(node, ast.Holding) else ""
                is_exact = verb is Verb.DECLARES or holder
                sort, name = Sort(keyword(node)), vars(node)["name"]
                yield from self._as(name, verb, sort, owner=holder if is_exact else None)

    def _set(self, node: ast.Set) -> Iterator[Mention]:
        # What a scenario sets for itself is no change to the game.
        verb = Verb.SETS if node is self.part else Verb.USES
        match node.target:
            case ast.Name() as option:
                yield from self._as(option, verb, Sort.OPTION)
                yield from self._uses([node.value], Sort.WORD, owner=option.text)
            case ast.Attribute(whole=ast.Name() as row, name=column):
                yield from self._as(row, verb, Sort.ROW)
                yield from self._uses([column], Sort.COLUMN, owner=row.text)
            case ast.Attribute(whole=ast.Text() as card, name=field):
                yield from self._as(card, verb, Sort.CARD)
                own = ("copies", "name")
                yield from self._uses([field], Sort.FIELD, owner=ANY_CARD, built_in=own)

    def _drop(self, node: ast.Drop) -> Iterator[Mention]:
        if isinstance(self.part, ast.Deck):
            yield from self._as(node.name, Verb.REMOVES, Sort.CARD, Sort.EFFECT, Sort.CARD_TYPE)
        else:
            sorts = (Sort.LINE, Sort.ROW, Sort.FIELD, *HOLDINGS)
            phases = (Sort.PHASE,) if isinstance(self.part, ast.Flow) else ()
            yield from self._as(node.name, Verb.REMOVES, *sorts, *phases, owner=self.owner)

    def used(self) -> Iterator[Mention]:
        uses = self._uses
        match node := self.node:
            case ast.Header():
                yield from uses(node.bases, Sort.FILE)
            case ast.Use() | ast.WithVariant():
                yield from uses([node.file], Sort.FILE)
            case ast.Hooks():
                yield from uses(node.names, *(sort for sort in Sort if sort not in _NO_HOOKS))
            case ast.Option():
                words = node.choices.items if isinstance(node.choices, ast.ListOf) else ()
                for word in words:
                    yield from self._as(word, Verb.DECLARES, Sort.WORD, owner=node.name.text)
                yield from uses([node.default], Sort.WORD, owner=node.name.text)
            case ast.Table():
                yield from uses([node.sheet], Sort.SHEET)
            case ast.Deck():
                yield from uses([node.zone], Sort.ZONE, owner="")
                yield from uses([node.sheet], Sort.SHEET)
            case ast.CardType():
                yield from uses([node.parent], Sort.CARD_TYPE)
            case ast.DeckLine():
                yield from uses([node.card_type], Sort.CARD_TYPE, built_in=[ANY_CARD])
                yield from uses((value.name for value in node.values), Sort.FIELD, owner=ANY_CARD)
            case ast.Binder():
                yield from uses([node.cards], Sort.CARD_TYPE, Sort.CARD, built_in=[ANY_CARD])
            case ast.TypeName():
                yield from uses([node.name], *_TYPES, Sort.OPTION, built_in=[*TYPE_NAMES, "list"])
            case ast.Each():
                yield from uses([node.holder], *_TYPES, built_in=["player", ANY_CARD])
            case ast.Groups():
                yield from uses([node.group_type], Sort.GROUP)
            case ast.Ordering():
                yield from uses([node.word], built_in=["ordered", "shuffled"])
            case ast.RefilledFrom():
                yield from uses([node.zone], Sort.ZONE)
            case ast.Display():
                yield from uses([node.name], *_TYPES, *HOLDINGS)
            case ast.Hint():
                yield from uses([node.name], built_in=HINTS)
                yield from uses([node.row], Sort.ROW)
            case _:
                yield from self._used_in_play()

    def _used_in_play(self) -> Iterator[Mention]:
        uses = self._uses
        match node := self.node:
            case ast.Moment(is_each=True):
                asking = (Sort.PHASE, Sort.DECISION, Sort.THREAT, Sort.PAYMENT, Sort.STAGE)
                yield from uses([node.name], *asking)
            case ast.Moment():
                own = (*_ENGINES_ACTIONS, "ending", RESIGNATION)
                yield from uses([node.name], *_MOMENTS, built_in=own)
            case ast.Phase(position=ast.Position(anchor=anchor)):
                yield from uses([anchor], Sort.PHASE)
            case ast.Step(position=ast.Position(anchor=anchor)):
                yield from uses([anchor], Sort.LINE, owner=self.owner)
            case ast.Action():
                yield from uses(node.decisions, Sort.PHASE, Sort.DECISION, Sort.STAGE)
            case ast.Reaction():
                yield from uses(node.decisions, Sort.THREAT)
            case ast.Acts():
                yield from uses([node.decision and node.decision.name], Sort.DECISION, Sort.PHASE)
                yield from uses(node.until, Sort.ACTION)
            case ast.Require():
                yield from uses(node.exceptions, Sort.ACTION, Sort.REACTION)
            case ast.Wording(name=ast.Name() as name) if name.span != node.span:
                yield from uses([name], *_ACTIONS, built_in=_ENGINES_ACTIONS)
            case ast.Run():
                yield from uses([node.procedure.name], Sort.PROCEDURE, Sort.STAGE)
            case ast.Unless():
                yield from uses([node.threat.name], Sort.THREAT)
            case ast.Pays():
                yield from uses([node.payment.name], Sort.PAYMENT)
            case ast.Pay():
                yield from uses([node.what], built_in=["everything", "nothing"])
            case ast.ToNewGroup():
                yield from uses([node.group.name], Sort.GROUP)
            case ast.PlayCard():
                yield from uses([node.effect], Sort.EFFECT)
            case ast.EndBy():
                yield from uses([node.ending], Sort.ENDING)
            case ast.PlayAgain():
                yield from uses(node.kept, Sort.VAR, built_in=["turns", "rounds", "reversed"])
            case ast.Start():
                yield from uses([node.who], Sort.SEAT)
                yield from uses([node.phase], Sort.PHASE)
            case ast.Deed():
                yield from uses([node.who], Sort.SEAT)
                yield from uses([node.name], *_ACTIONS, built_in=_ENGINES_ACTIONS)
                yield from uses(node.words, Sort.CARD, Sort.ROW, Sort.WORD, Sort.SEAT)
            case ast.Forced():
                yield from uses(node.outcomes, Sort.CARD, Sort.ROW, Sort.WORD, Sort.SEAT)
