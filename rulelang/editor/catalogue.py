"""All that a stack of files declares, and the lines that change each thing."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator

from rulelang.editor.mentions import ANY_CARD, HOLDINGS, Mention, Sort, Symbol, Verb, mentions
from rulelang.runtime import types
from rulelang.runtime.types import PLAYER, TEXT, Kind, Type
from rulelang.syntax import ast

#: What a bare name in an expression can be, apart from a local or an option's word.
VALUES = (
    *(Sort.OPTION, *HOLDINGS, Sort.DEFINE, Sort.MEASURE, Sort.TABLE, Sort.CARD_TYPE, Sort.ROW),
)
#: What can stand before brackets in an expression.
CALLED = (Sort.DEFINE, Sort.MEASURE, Sort.PROCEDURE)
_IN_QUOTES = (Sort.CARD, Sort.SCENARIO)
#: These belong to no owner, whatever owner the other sorts of a mention are asked for.
_OWNERLESS = (Sort.PHASE,)


@functools.lru_cache(maxsize=32)
def catalogue_of(*files: tuple[ast.Declaration, ...]) -> Catalogue:
    """Each file's is built on that of the files below it, which a keystroke seldom changes."""
    return Catalogue(catalogue_of(*files[:-1]), files[-1]) if files else Catalogue(None, ())


def _changes(declaration: ast.Declaration) -> Iterable[Mention]:
    """A column comes once, although each of its cells names it."""
    found = (m for m in mentions(declaration) if m.verb is not Verb.USES and m.sorts)
    return {(m.word, m.sorts): m for m in found if Sort.LOCAL not in m.sorts}.values()


class Catalogue:
    def __init__(self, below: Catalogue | None, declarations: Iterable[ast.Declaration]) -> None:
        #: For each thing: what declares it, and then each change to it, in order.
        self.history: dict[Symbol, tuple[Mention, ...]] = {**below.history} if below else {}
        self._named: dict[str, tuple[Symbol, ...]] = {**below._named} if below else {}
        for mention in (mention for node in declarations for mention in _changes(node)):
            changed = self.meant_by(mention)
            if not changed and Sort.CARD in mention.sorts and isinstance(mention.word, ast.Text):
                # A card whose name is worked out is first heard of when a variant changes it.
                changed = [Symbol(Sort.CARD, mention.word.text)]
            for symbol in changed:
                if symbol not in self.history:
                    self._named[symbol.name] = (*self._named.get(symbol.name, ()), symbol)
                self.history[symbol] = (*self.history.get(symbol, ()), mention)

    def meant_by(self, mention: Mention) -> list[Symbol]:
        if mention.verb is Verb.DECLARES:
            return [mention.symbol]
        is_quoted = isinstance(mention.word, ast.Text)
        sorts = (sort for sort in mention.sorts if (sort in _IN_QUOTES) == is_quoted)
        return self.named(mention.word.text, sorts, mention.owner)

    def named(self, name: str, sorts: Iterable[Sort], owner: str | None = None) -> list[Symbol]:
        """Those of the first sort that has any."""
        for sort in sorts:
            if found := [s for s in self._named.get(name, ()) if self._fits(s, sort, owner)]:
                return found
        return []

    def listed(self, sorts: Iterable[Sort], owner: str | None = None) -> Iterator[Symbol]:
        """All of these sorts that no variant has removed."""
        for sort in sorts:
            yield from (s for s in self._by_sort[sort] if self._fits(s, sort, owner))

    @functools.cached_property
    def _by_sort(self) -> dict[Sort, list[Symbol]]:
        found: dict[Sort, list[Symbol]] = defaultdict(list)
        for symbol, history in self.history.items():
            if history[-1].verb is not Verb.REMOVES:
                found[symbol.sort].append(symbol)
        return found

    def _fits(self, symbol: Symbol, sort: Sort, owner: str | None) -> bool:
        if symbol.sort is not sort:
            return False
        if owner is None or owner == symbol.owner or sort in _OWNERLESS:
            return True
        if sort is Sort.COLUMN:  # A `set` line names a row in place of its table.
            return Symbol(Sort.ROW, owner, symbol.owner) in self.history
        is_in_a_flow = owner in (ast.Stage.TURN.value, ast.Stage.ROUND.value)
        return sort is Sort.LINE and is_in_a_flow and symbol.owner.startswith("phase ")

    def values(self) -> Iterator[Symbol]:
        """What a bare name can be anywhere."""
        return (symbol for symbol in self.listed(VALUES) if is_shared(symbol))

    def in_force(self, symbol: Symbol) -> Mention:
        """The mention whose node says what a thing now is: the last to replace it, or the first."""
        history = self.history[symbol]
        return next((m for m in history[::-1] if m.verb is Verb.REPLACES), history[0])

    def members(self, type_: Type) -> Iterator[Symbol]:
        """What the files give a value of this type, to follow a dot."""
        if type_.kind is Kind.PLAYER:
            yield from self.listed(HOLDINGS, "player")
        elif type_.kind in (Kind.ROW, Kind.GROUP):
            yield from self.listed((Sort.COLUMN, Sort.FIELD, *HOLDINGS), type_.name)
        elif type_.kind is Kind.CARD:
            kinds = [ANY_CARD, *(symbol.name for symbol in self.listed([Sort.CARD_TYPE]))]
            below = [kind for kind in kinds if type_.name in self.lineage(kind)]
            yield from self.fields_of({each for kind in below for each in self.lineage(kind)})
            yield from (symbol for kind in kinds for symbol in self.listed(HOLDINGS, kind))

    def built_in_members(self, type_: Type) -> dict[str, Type]:
        found = {}
        if type_.kind is Kind.CARD:
            found = {"name": TEXT, "note": TEXT, "zone": types.ZONE}
            for group in self.listed([Sort.GROUP]):
                found[group.name.lower()] = Type(Kind.GROUP, group.name, optional=True)
        if type_.kind in (Kind.CARD, Kind.ZONE, Kind.GROUP):
            found["owner"] = types.optional(PLAYER)
        return found

    def fields_of(self, card_types: Iterable[str]) -> Iterator[Symbol]:
        wanted = set(card_types)
        for symbol in self.listed([Sort.FIELD], ANY_CARD):
            parts = (mention.part for mention in self.history[symbol])
            if any(isinstance(p, ast.CardType) and p.name.text in wanted for p in parts):
                yield symbol

    def lineage(self, card_type: str) -> list[str]:
        line = [card_type]
        for name in line:
            nodes = (m.node for m in self.history.get(Symbol(Sort.CARD_TYPE, name), ()))
            parents = [n.parent.text for n in nodes if isinstance(n, ast.CardType) and n.parent]
            line += [parent for parent in parents[-1:] if parent not in line]
        return [*line, ANY_CARD]


def is_shared(symbol: Symbol) -> bool:
    """Whether a value is named on its own, and not after a dot."""
    return not (symbol.owner and symbol.sort in HOLDINGS)
