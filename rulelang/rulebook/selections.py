"""English for the things that a rule picks out of a collection, or goes through."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulelang.rulebook import names
from rulelang.rulebook.document import anchor_of, linked, plain, stressed
from rulelang.rulebook.terms import Term
from rulelang.rulebook.words import listed
from rulelang.runtime.types import CARD, Kind, Type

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
        parts = term.items if term.kind == "binder" else (None, None, term, None)
        local, kind, source, test = parts
        item = local.type if local else names.item_of(term.type)
        noun, place = self._source(source, item)
        if kind is not None:
            noun = self._kind(kind)
        words, clause = plain(names.plural(noun) if many else noun), ""
        if local and test and (brief := self._clauses(local, test, many)):
            if self._could_take_a_clause(source, item):
                verb = names.relative(_pronoun(local), f"is{place}", many=many)
                place, brief = "", [str(verb), *brief]
            clause = f" {listed(brief)}"
        elif local and test:
            whom = "whom" if item.kind == "player" else "which"
            clause, is_named = f" for {whom} {self.phrases.test(test)}", True
        if local and is_named:
            words = self._with_name(words, noun, local, many)
        return words + place + clause

    def bare(self, term: Term, *, many: bool = True) -> str | None:
        """All or one of a collection, with no article, if it can be said so."""
        if term.kind in ("in", "binder") or self._is_a_kind(term):
            return self.items(term, many=many)
        if term.kind in ("local", "held") and self.phrases.is_many(term):
            return self.phrases.noun(term, is_one=not many)
        if term.is_call("distinct") and (field := self._mapped_field(term.items[0])):
            is_plain = field.isalpha() and not names.is_plural(field)
            things = field if is_plain else f"value{'s' * many} of {field}"
            things = names.plural(things) if many and is_plain else things
            return f"different {things} among {self.whole(_loop(term.items[0]))}"
        is_place = term.type.kind in ("zone", "group", "cards") and not self.phrases.is_many(term)
        is_joined = term.type.kind == "cards" and term.kind in ("add", "sub")
        return self.items(term, many=many) if is_place or is_joined else None

    def whole(self, term: Term) -> str:
        phrases = self.phrases
        if term.kind == "mapped":
            if field := self._mapped_field(term):
                return f"the {field} of each {self.items(_loop(term), many=False)}"
            return f"{phrases.tight(term.items[0])} for each {self.loops(term, 'each')}"
        if term.kind == "type" and term.text == "Card":
            return "all the cards in the game"
        if term.kind == "in" and self._is_named_in_the_plural(term.items[0]):
            return f"{phrases.of(term.items[0])} that are {self.place(term.items[1], CARD)}"
        if term.kind == "binder" and term.items[1] is None:
            local, _, source, test = term.items
            is_alike = names.item_of(source.type).kind == local.type.kind
            if is_alike and self._is_named_in_the_plural(source):
                if test is None:
                    return phrases.of(source)
                if brief := self._clauses(local, test, True):
                    return f"{phrases.of(source)} {listed(brief)}"
            elif test is None and is_alike and source.kind == "formula" and phrases.is_many(source):
                return phrases.tight(source)
            elif test is None and local.type.kind != "card":
                return phrases.of(source)
        words = self.items(term, many=True)
        if term.kind == "table":
            return f"the {linked(anchor_of('table', term.text), words)}"
        return f"the {words}"

    def every(self, binder: Term, test: Term) -> str | None:
        """That all the items pass a test, if that can be said with "every" as its subject."""
        if binder.items[3] is not None or test.kind == "and":
            return None
        brief = self._clauses(binder.items[0], test, False)
        pronoun, _, said = "".join(brief).partition(" ")
        if pronoun not in ("that", "who"):
            return None
        return f"every {self.items(binder, many=False)} {said}"

    def preposition(self, source: Term, item: Type) -> str:
        """A card is in a hand, or in some piles, but among other cards."""
        holds_places = item.kind in ("card", "cards") and source.type.kind == "list"
        holds_places = holds_places and source.type.item.kind in ("zone", "group")
        is_one = source.kind != "list" and not self.phrases.is_many(source)
        return "in" if holds_places or is_one else "among"

    def place(self, source: Term, item: Type) -> str:
        """Where an item of a collection is: "in your hand or in your bank"."""
        if source.type.kind == "cards" and source.kind in ("add", "sub"):
            left, right = source.items
            first, second = (
                self.place(side, item)
                if side.kind not in ("add", "sub") or (side is left and side.kind == source.kind)
                else f"({self.place(side, item)})"
                for side in source.items
            )
            if source.kind == "add":
                return f"{first} or {second}"
            if right.kind == "type":
                return f"{first} (other than {self.items(right, many=True)})"
            return f"{first} but not {second}"
        is_plain = source.kind in ("list", "formula") and not source.items[1:]
        is_plain = is_plain or (source.kind == "list" and source.type.item.kind != "list")
        words = self.phrases.of(source) if is_plain else self.phrases.tight(source)
        return f"{self.preposition(source, item)} {words}"

    def loops(self, mapped: Term, each: str) -> str:
        return f" and {each} ".join(map(self.named, mapped.items[1].items))

    def one(self, which: str, term: Term) -> str:
        """The first, the last or a random item."""
        if term.is_call("highest", "lowest") and which == "first":
            return f"the first {self.ranked(term, many=False).removeprefix('the ')}"
        if term.is_stack and which != "random":
            which = ("bottom" if which == "first" else "top") + "most" * (term.kind == "binder")
        if self.bare(term) is None or term.is_call("distinct") or term.kind in ("add", "sub"):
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
        how = " (compared entry by entry)" * (key.type.kind == "list" and key.kind != "list")
        if is_brief:
            return f"the {things}{pause} with the {call.text} {by}{how}"
        whom = "whom" if binder.items[0].type.kind == "player" else "which"
        return f"the {things}{pause} for {whom} {by} is {call.text}{how}"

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
            is_tally = value.type.kind == "int" and names.is_plural(value.text)
            noun = "number of " * is_tally + self.phrases.noun(value)
            return None if names.is_verb(value.text) else noun
        return None

    def _is_a_kind(self, term: Term) -> bool:
        """Whether a collection is all that there is of something, and so needs no "in"."""
        is_everyone = term.is_built_in("players", "seats", "opponents")
        return is_everyone or term.is_call("clockwise", "others") or term.kind in _KINDS

    def _kind(self, kind: Term) -> str:
        if kind.kind == "TEXT":
            return f"{self.phrases.of(kind)} card"
        return names.noun_for(Type(Kind.CARD, kind.text if kind.kind == "type" else kind.type.name))

    def _source(self, source: Term, item: Type) -> tuple[str, str]:
        """The noun for one item of a collection, and the words after it that say where it is."""
        phrases = self.phrases
        noun = "card" if item.kind == "card" else names.noun_for(item)
        if source.kind == "in":
            left, right = source.items
            if left.kind in ("type", "TEXT"):
                return self._kind(left), self._source(right, item)[1]
            return noun, f" {self.place(left, item)} and also {self.place(right, item)}"
        if source.is_built_in("opponents"):
            return "opponent", ""
        if source.is_built_in("players", "seats"):
            which = " still in the game" if source.text == "players" else " (in or out of the game)"
            return noun, which * phrases.some_may_be_out
        if source.is_call("clockwise", "others"):
            who = phrases.tight(source.items[0])
            if source.text == "others":
                return noun, f" other than {who} (clockwise)"
            return noun, f" (clockwise, starting with {who})"
        if source.kind == "span":
            return noun, f" from {phrases.bounds(source)}"
        if source.kind in _KINDS:
            return self._kind(source) if source.kind == "type" else noun, ""
        return noun, f" {self.place(source, item)}"

    def _is_named_in_the_plural(self, term: Term) -> bool:
        """Whether a collection's words end with its own noun, so that a clause can follow them."""
        owner = self.phrases.owner(term)
        is_named = term.kind in ("local", "held") or (term.kind == "formula" and not term.items)
        is_named = is_named or (owner is not None and self.phrases.is_short(owner))
        return is_named and self.phrases.is_many(term)

    def _could_take_a_clause(self, source: Term, item: Type) -> bool:
        """Whether a "whose" after a source could be read as being about it, and not its items."""
        if source.kind in ("add", "sub", "in") or (source.kind == "formula" and source.items):
            return not self._is_named_in_the_plural(source) and source.items[0].kind != "type"
        is_grouped = source.type.kind == "list" and source.type.item.kind == "group"
        return item.kind == "card" and is_grouped

    def _with_name(self, words: str, noun: str, local: Term, many: bool) -> str:
        """The words for some items, with the name stressed if it is one of them, or else added."""
        name, own = self.phrases.called(local).lower(), self.phrases.of(local)
        before, _, last = words.rpartition(" ")
        if name == noun.rpartition(" ")[2].lower():
            return f"{before} {stressed(last)}".strip()
        if name.replace("_", " ") == noun.removesuffix(" card").lower():
            return f"{stressed(before)} {last}" if noun.endswith(" card") else stressed(words)
        if self.phrases.is_letter(local):
            return f"{words} {own}"
        return f"{words} ({'each called ' * many}{own})"

    def _clauses(self, local: Term, test: Term, many: bool) -> list[str]:
        """A test on an item as clauses like "whose rank is 8"; none unless each begins with it."""
        phrases = self.phrases
        sides = phrases.conditions.sides(test) if test.kind == "and" else [phrases.test(test)]
        own = phrases.of(local)
        clauses = []
        for words in sides:
            rest = words.removeprefix(own)
            if rest == words or own in rest or (test.kind in ("or", "not") and " or " in words):
                return []
            if rest.startswith("\u2019s "):
                clauses.append(f"whose{rest[2:]}")
            elif clause := names.relative(_pronoun(local), rest[1:], many=many):
                clauses.append(clause)
            else:
                return []
        return clauses


def _pronoun(local: Term) -> str:
    return "who" if local.type.kind == "player" else "that"


def _loop(mapped: Term) -> Term:
    binder: Term = mapped.items[1].items[0]
    return binder
