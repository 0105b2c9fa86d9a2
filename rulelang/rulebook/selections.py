"""English for the things that a rule picks out of a collection, or goes through."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulelang.rulebook import names
from rulelang.rulebook.document import anchor_of, linked, plain, stressed
from rulelang.rulebook.terms import Term
from rulelang.rulebook.words import listed
from rulelang.runtime.layout import Type

if TYPE_CHECKING:
    from rulelang.rulebook.phrases import Phrases

_KINDS = ("table", "type", "span")


class Selections:
    def __init__(self, phrases: Phrases) -> None:
        self.phrases = phrases

    def named(self, binder: Term) -> str:
        """One item, with the name that later lines know it by: "opponent (the target)"."""
        return self.items(binder, many=False, is_named=True)

    def items(self, term: Term, *, many: bool, is_named: bool = False) -> str:
        """One or all of a collection, with no article: "Gem cards in your hand that are free"."""
        local, kind, source, test = (
            term.items if term.kind == "binder" else (None, None, term, None)
        )
        clause = self._clause(local, test, many) if local and test else ""
        noun, place = self._source(source, local.type if local else names.item_of(term.type))
        if kind is not None:
            noun = self._kind(kind)
        words = plain(names.plural(noun) if many else noun)
        if local and (is_named or clause.startswith(" where")):
            own, name = self.phrases.noun(local), self.phrases.called(local)
            before, _, last = noun.rpartition(" ")
            if name.lower() == last.lower():
                words = f"{plain(before)} {stressed(words.rpartition(' ')[2])}".strip()
            else:
                words += f" ({'each ' * many}the {own})"
        return words + place + clause

    def bare(self, term: Term) -> str | None:
        """All of a collection, in the plural with no article, if it can be said so."""
        if term.kind == "in" or term.kind == "binder" or self._is_a_kind(term):
            return self.items(term, many=True)
        if term.kind in ("local", "held") and self.phrases.is_many(term):
            return self.phrases.noun(term)
        if term.is_call("distinct") and (field := self._mapped_field(term.items[0])):
            return f"different values of {field} among {self.whole(_loop(term.items[0]))}"
        is_place = term.type.kind in ("zone", "group", "cards") and not self.phrases.is_many(term)
        return self.items(term, many=True) if is_place else None

    def whole(self, term: Term) -> str:
        if term.kind == "mapped":
            if field := self._mapped_field(term):
                return f"the {field} of each {self.items(_loop(term), many=False)}"
            return f"{self.phrases.tight(term.items[0])} for each {self.loops(term, 'each')}"
        if term.kind == "binder" and not (term.items[1] or term.items[3]):
            return self.phrases.of(term.items[2])
        words = self.items(term, many=True)
        if term.kind == "table":
            return f"the {linked(anchor_of('table', term.text), words)}"
        return f"the {words}"

    def loops(self, mapped: Term, each: str) -> str:
        return f" and {each} ".join(map(self.named, mapped.items[1].items))

    def one(self, which: str, term: Term) -> str:
        """The first, the last or a random item."""
        if term.is_call("highest", "lowest") and which == "first":
            return f"the first {self.ranked(term, many=False).removeprefix('the ')}"
        if self.bare(term) is None or term.is_call("distinct"):
            words = self.phrases.tight(term)
            return f"one of {words}, at random" if which == "random" else f"the {which} of {words}"
        return f"{'a' if which == 'random' else 'the'} {which} {self.items(term, many=False)}"

    def summed(self, total: str, mapped: Term) -> str:
        """The total, the largest or the smallest of a value for each item."""
        if field := self._mapped_field(mapped):
            joint = "of" if total == "total" else "among"
            return f"the {total} {field} {joint} {self.whole(_loop(mapped))}"
        body = self.phrases.tight(mapped.items[0])
        return f"the {total}, over every {self.loops(mapped, 'every')}, of {body}"

    def ranked(self, call: Term, *, many: bool = True) -> str:
        binder, key = call.items[0].items
        keys = key.items if key.kind == "list" else [key]
        fields = [field for each in keys if (field := self._field(each, binder.items[0]))]
        is_brief = len(fields) == len(keys)
        things = self.items(binder, many=many, is_named=not is_brief)
        by = ", then ".join(fields if is_brief else map(self.phrases.tight, keys))
        if call.text == "sorted":
            return f"the {things}, in rising order of {by}"
        pause = "," * bool(binder.items[3])
        if is_brief:
            return f"the {things}{pause} with the {call.text} {by}"
        return f"the {things}{pause} for which {by} is {call.text}"

    def _mapped_field(self, term: Term) -> str | None:
        if term.kind != "mapped" or len(term.items[1].items) > 1:
            return None
        return self._field(term.items[0], _loop(term).items[0])

    def _field(self, value: Term, local: Term) -> str | None:
        """A value as something that an item has: "price", or "number of books"."""
        if value.is_call("count") and (field := self._field(value.items[0], local)):
            is_many = self.phrases.is_many(value.items[0])
            return f"number of {field if is_many else f'cards in the {field}'}"
        is_field = value.kind in ("attribute", "formula") and value.type.kind != "bool"
        if is_field and [(item.kind, item.text) for item in value.items] == [("local", local.text)]:
            return None if names.is_verb(value.text) else self.phrases.noun(value)
        return None

    def _is_a_kind(self, term: Term) -> bool:
        """Whether a collection is all that there is of something, and so needs no "in"."""
        is_everyone = term.is_built_in("players", "seats", "opponents")
        return is_everyone or term.is_call("clockwise", "others") or term.kind in _KINDS

    def _kind(self, kind: Term) -> str:
        if kind.kind == "TEXT":
            return f"{self.phrases.of(kind)} card"
        return names.noun_for(Type("card", kind.text if kind.kind == "type" else kind.type.name))

    def _source(self, source: Term, item: Type) -> tuple[str, str]:
        """The noun for one item of a collection, and the words after it that say where it is."""
        phrases = self.phrases
        noun = "card" if item.kind == "card" else names.noun_for(item)
        if source.kind == "in":
            left, right = source.items
            if left.kind in ("type", "TEXT"):
                return self._kind(left), self._source(right, item)[1]
            first = self._source(left, item)
            return first[0], f"{first[1]} and also{self._source(right, item)[1] or ' in the game'}"
        if source.is_built_in("players", "seats", "opponents"):
            is_some = source.text == "players" and phrases.can_eliminate
            return (
                "opponent" if source.text == "opponents" else noun,
                " still in the game" * is_some,
            )
        if source.is_call("clockwise", "others"):
            who = phrases.tight(source.items[0])
            if source.text == "others":
                return noun, f" other than {who} (clockwise)"
            return noun, f" (clockwise, starting with {who})"
        if source.kind == "span":
            return noun, f" from {phrases.bounds(source)}"
        if source.kind in _KINDS:
            return self._kind(source) if source.kind == "type" else noun, ""
        is_flat = source.kind in ("add", "sub") and not phrases.is_many(source.items[0])
        is_place = (is_flat and item.kind == "card") or not phrases.is_many(source)
        is_plain = source.kind in ("add", "sub", "list", "formula")
        words = phrases.of(source) if is_plain else phrases.tight(source)
        return noun, f" {'in' if is_place and source.kind != 'list' else 'among'} {words}"

    def _clause(self, local: Term, test: Term, many: bool) -> str:
        """A test on an item: "whose rank is 8" if it begins with the item, else "where ..."."""
        conditions = self.phrases.conditions
        sides = conditions.sides(test) if test.kind == "and" else [conditions.test(test)]
        own = f"the {self.phrases.noun(local)}"
        clauses = []
        for words in sides:
            rest = words.removeprefix(own)
            if rest == words or own in rest or (test.kind in ("or", "not") and " or " in words):
                break
            is_owner = rest.startswith("\u2019s ")
            if clause := f"whose{rest[2:]}" if is_owner else names.after_that(rest[1:], many=many):
                clauses.append(clause)
        is_brief = len(clauses) == len(sides)
        return f" {listed(clauses)}" if is_brief else f" where {' and '.join(sides)}"


def _loop(mapped: Term) -> Term:
    binder: Term = mapped.items[1].items[0]
    return binder
