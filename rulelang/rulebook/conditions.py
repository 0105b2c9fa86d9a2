"""Tests in English: the statement that one holds, or that it does not."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulelang.rulebook import names
from rulelang.rulebook.document import in_quotes
from rulelang.rulebook.names import YOU, acting, article
from rulelang.rulebook.terms import Term, operands
from rulelang.rulebook.words import listed, spaced
from rulelang.runtime.types import CARDS

if TYPE_CHECKING:
    from rulelang.rulebook.phrases import Phrases

#: For each comparison: the one that denies it, and its words for values, counts and table rows.
_COMPARISONS = {
    "eq": ("ne", "", "exactly ", ""),
    "ne": ("eq", "not ", "", "not "),
    "lt": ("ge", "less than ", "fewer than ", "before "),
    "le": ("gt", "at most ", "at most ", "not after "),
    "gt": ("le", "more than ", "more than ", "after "),
    "ge": ("lt", "at least ", "at least ", "not before "),
}
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
VARIABLES = ("local", "held", "attribute")
_NAMED = (*VARIABLES, "formula")


class Conditions:
    def __init__(self, phrases: Phrases) -> None:
        self.phrases = phrases

    def test(self, term: Term, holds: bool = True) -> str:
        kind, items = term.kind, term.items
        if kind in ("not", "any"):
            return self.phrases.test(items[0], holds == (kind == "any"))
        if kind in ("and", "or"):
            return (" and " if (kind == "and") == holds else " or ").join(self.sides(term, holds))
        if kind in _COMPARISONS:
            return self._comparison(kind if holds else _COMPARISONS[kind][0], *items)
        if kind in ("in", "not_in"):
            return self._membership(items[0], items[1], holds == (kind == "in"))
        if kind in ("is", "is_not"):
            return self._is(items[0], items[1], holds == (kind == "is"))
        if kind == "choice":
            one, other = (self._enclosed(item, holds) for item in items[::2])
            return f"(if {self.test(items[1])}, {one}; otherwise, {other})"
        if term.is_call("any", "all"):
            return self._quantified(term.text == "any", items[0], holds)
        if term.truth is not None:
            return "always" if term.truth == holds else "never"
        if term.type.kind != "bool":
            return self._has_items(term, holds)
        if kind in _NAMED:
            return self.said(term, holds) or self._by_label(term, holds)
        if term.is_built_in("is_over"):
            return f"the game is {'not ' * (not holds)}over"
        return f"{self.phrases.value(term)} is {'yes' if holds else 'no'}"

    def sides(self, term: Term, holds: bool = True) -> list[str]:
        return [self._enclosed(side, holds) for side in operands(term)]

    def said(self, term: Term, holds: bool, *, now: bool = False) -> str | None:
        """What the name of a yes-or-no variable or formula says. With `now`, that it changes so."""
        phrases, name, mark = self.phrases, term.text, self.phrases.marker(term)
        if not names.is_statement(name, len(term.items)):
            return None
        given = list(map(phrases.tight, term.items))
        if said := names.clause(name, holds, mark, now=now):
            return said + f" for {listed(given)}" * bool(given)
        if not given:
            is_mine = term.kind == "formula" and phrases.terms.is_about_me(name)
            return names.said_of(YOU, name, holds, mark) if is_mine else None
        many = phrases.is_many(term.items[0])
        said = names.said_of(given[0], name, holds, mark, many=many, now=now)
        return said and " ".join([said, *given[1:]])

    def label(self, term: Term) -> str:
        """A yes-or-no variable or formula by its bare name, as the list of variables has it."""
        name = in_quotes(spaced(term.text), self.phrases.marker(term))
        if term.kind != "attribute":
            return name
        whose = self.phrases.tight(term.items[0])
        return f"your {name}" if whose == YOU else f"{name} for {whose}"

    def _by_label(self, term: Term, holds: bool) -> str:
        if term.kind != "formula":
            return f"{self.label(term)} is {'yes' if holds else 'no'}"
        given = f" for {self.phrases.each_of(term.items, 'and')}" * bool(term.items)
        return f"{self.label(term)} {'holds' if holds else 'does not hold'}{given}"

    def _enclosed(self, term: Term, holds: bool) -> str:
        """A test, in brackets if an "and" or an "or" after it could be read as a part of it."""
        inner = term
        while inner.kind in ("not", "any"):
            inner = inner.items[0]
        is_open = inner.kind in ("and", "or") or inner.is_call("any", "all")
        is_open = is_open or any(t.kind == "binder" and t.items[3] for t in inner.walk())
        words = self.phrases.test(term, holds)
        return f"({words})" if is_open else words

    def _subject(self, term: Term) -> str:
        """A value with its "is"."""
        if term.type.kind == "int" and _is_plural(term):
            things = self.phrases.of(term)
            is_bare = things.startswith(f"the {self.phrases.noun(term)}")
            return f"the number of {things.removeprefix('the ' * is_bare)} is"
        has_clause = any(t.kind in ("binder", "choice") and t.items[-1] for t in term.walk())
        is_enclosed = has_clause or (term.type.kind != "int" and self.phrases.is_loose(term))
        words = f"({self.phrases.of(term)})" if is_enclosed else self.phrases.of(term)
        return acting(words, "is", many=self.phrases.is_many(term))

    def _comparison(self, kind: str, left: Term, right: Term) -> str:
        phrases = self.phrases
        _, words, _, of_rows = _COMPARISONS[kind]
        if left.type.kind == "bool" and kind in ("eq", "ne"):
            if right.truth is not None:
                return self.test(left, right.truth == (kind == "eq"))
            one, other = self._enclosed(left, True), self._enclosed(right, kind == "eq")
            return f"({one} exactly when {other})"
        if right.kind == "none" and kind in ("eq", "ne"):
            return self._is(left, right, kind == "eq")
        if phrases.number(left) is not None and phrases.number(right) is None:
            return self._comparison(_MIRRORED.get(kind, kind), right, left)
        if phrases.number(right) is not None and (quantity := self._quantity(kind, left, right)):
            return quantity
        subject = self._subject(left)
        if left.type.kind == "list" and kind not in ("eq", "ne"):
            return f"{subject} {words}{phrases.tight(right)} (compared entry by entry)"
        if left.type.kind in ("cards", "zone", "list", "group") and kind in ("eq", "ne"):
            words += "the same as "
        value = phrases.tight(right) if right.kind == "choice" else phrases.of(right)
        return f"{subject} {of_rows if left.type.kind == 'row' else words}{value}"

    def _quantity(self, kind: str, left: Term, right: Term) -> str | None:
        """A comparison with a number, as "you have 3 coins" or "there are 3 cards in the pile"."""
        phrases = self.phrases
        is_count = left.is_call("count")
        things, is_one = left.items[0] if is_count else left, phrases.number(right) == 1
        amount = _COMPARISONS[kind][2] + phrases.of(right)
        if is_count and (right.kind, right.text) == ("INT", "0") and kind in ("eq", "ne", "gt"):
            return self._has_items(things, kind != "eq")
        if kind == "ne":
            return None
        owner = phrases.owner(things)
        if owner and _is_plural(things) and not phrases.is_many(owner):
            noun = phrases.noun(things, is_one=is_one)
            return f"{acting(phrases.tight(owner), 'has')} {amount} {noun}"
        if is_count and (bare := phrases.selections.bare(things, many=not is_one)):
            return f"there {'is' if is_one else 'are'} {amount} {bare}"
        return None

    def _membership(self, item: Term, whole: Term, holds: bool) -> str:
        phrases, no = self.phrases, "not " * (not holds)
        if whole.kind == "list" and item.type.kind not in ("cards", "zone") and whole.items:
            if holds or len(whole.items) == 1:
                return f"{self._subject(item)} {no}{phrases.each_of(whole.items, 'or')}"
            lead, last = ("neither", "nor") if len(whole.items) == 2 else ("none of", "and")
            return f"{self._subject(item)} {lead} {phrases.each_of(whole.items, last)}"
        if item.kind == "type" or (item.kind == "TEXT" and whole.type.of != item.type):
            found = phrases.selections.items(Term("in", (item, whole), "", CARDS), many=False)
            return f"there is {article(found) if holds else f'no {found}'}"
        place = f"{phrases.selections.preposition(whole, item.type)} {phrases.tight(whole)}"
        if item.type.kind == "cards":
            return f"{'at least one' if holds else 'none'} of {phrases.tight(item)} is {place}"
        if whole.is_built_in("players"):
            return f"{self._subject(item)} {'still in' if holds else 'out of'} the game"
        if whole.kind == "span":
            place = f"from {phrases.bounds(whole)}"
        return f"{self._subject(item)} {no}{place}"

    def _is(self, left: Term, right: Term, holds: bool) -> str:
        phrases = self.phrases
        if right.text == "empty" and right.kind == "NAME":
            return self._has_items(left, not holds)
        if right.kind == "none" and left.kind in ("local", "held"):
            return (
                f"there is {f'no {phrases.noun(left)}' if holds else article(phrases.noun(left))}"
            )
        if right.kind == "none" and left.kind == "attribute" and not names.is_verb(left.text):
            owner, noun = left.items[0], phrases.noun(left)
            some = noun if phrases.is_many(left) else article(noun)
            has = acting(phrases.tight(owner), "has", many=phrases.is_many(owner))
            return f"{has} {f'no {noun}' if holds else some}"
        what = phrases.of(right)
        if right.kind == "type":
            what = article(phrases.selections.items(right, many=False))
        elif right.type.kind == "cards":
            what = f"among {phrases.tight(right)}"
        return f"{self._subject(left)} {'not ' * (not holds)}{what}"

    def _has_items(self, term: Term, holds: bool) -> str:
        phrases = self.phrases
        if not phrases.is_many(term):
            return f"{self._subject(term)} {'not ' * holds}empty"
        if term.kind in ("binder", "in"):
            found = phrases.selections.items(term, many=False)
            return f"there is {article(found) if holds else f'no {found}'}"
        some = "some" if holds else "no"
        if term.kind == "sub":
            whole, but = term.items
            things = phrases.selections.bare(whole) or f"items among {phrases.tight(whole)}"
            return f"there are {some} {things} apart from {phrases.tight(but)}"
        if term.kind == "add":
            is_pair = all(side.kind != "add" and not phrases.is_many(side) for side in term.items)
            return f"{phrases.of(term)} are {'not ' * holds}{'both' if is_pair else 'all'} empty"
        is_owned = term.kind in ("attribute", "formula") and len(term.items) == 1
        if is_owned and term.items[0].type.kind == "player":
            return f"{acting(phrases.tight(term.items[0]), 'has')} {some} {phrases.noun(term)}"
        words = phrases.of(term)
        if term.kind in ("local", "held", "formula") and not is_owned:
            return f"there are {some} {words.removeprefix('the ')}"
        return f"there is {'at least one' if holds else 'none'} of {words}"

    def _quantified(self, is_any: bool, tests: Term, holds: bool) -> str:
        selections = self.phrases.selections
        if tests.kind == "list" and tests.items and names.item_of(tests.type).kind == "bool":
            word = " or " if is_any == holds else " and "
            return word.join(self._enclosed(item, holds) for item in tests.items)
        if names.item_of(tests.type).kind not in ("bool", "cards"):
            return self._has_items(tests, holds)
        if tests.kind != "mapped":
            share = (
                ("at least one" if holds else "none") if is_any else f"{'not ' * (not holds)}each"
            )
            return f"{share} of {self.phrases.tight(tests)} holds"
        body, loops = tests.items
        if not is_any and holds and body.truth is not False:
            if not loops.items[1:] and (brief := selections.every(loops.items[0], body)):
                return brief
            return f"for every {selections.loops(tests, 'every')}, {self.test(body)}"
        body = body if is_any else Term("not", (body,), "", body.type)
        is_found = holds == is_any
        *outer, last = loops.items
        if body.truth or (body.kind == "not" and body.items[0].truth is False):
            body = last.items[3]
        elif last.items[3] is not None:
            body = Term("and", (last.items[3], body), "", body.type)
        found = selections.items(
            last.having(*last.items[:3], body), many=False, is_named=bool(outer)
        )
        first, *rest = [*map(selections.named, outer), found]
        things = [article(first) if is_found else f"no {first}", *map(article, rest)]
        return f"there is {' with '.join(things)}"


def _is_plural(term: Term) -> bool:
    """Whether a value is known by a name in the plural, such as `coins`."""
    is_noun = term.kind in _NAMED and not names.is_verb(term.text)
    return is_noun and names.as_noun(term.text, term.type, str)[1]
