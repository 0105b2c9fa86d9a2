"""Tests in English: the statement that one holds, or that it does not."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulelang.rulebook import names
from rulelang.rulebook.document import in_quotes
from rulelang.rulebook.names import PREPOSITIONS, YOU, acting, article
from rulelang.rulebook.terms import Term
from rulelang.rulebook.words import listed, spaced
from rulelang.semantics.types import CARDS

if TYPE_CHECKING:
    from rulelang.rulebook.phrases import Phrases

#: For each comparison: the one that denies it, and its words for values, counts and table rows.
_COMPARISONS = {
    "eq": ("ne", "", "exactly ", ""),
    "ne": ("eq", "not ", "other than ", "not "),
    "lt": ("ge", "less than ", "fewer than ", "before "),
    "le": ("gt", "at most ", "at most ", "not after "),
    "gt": ("le", "more than ", "more than ", "after "),
    "ge": ("lt", "at least ", "at least ", "not before "),
}
FLAGS = ("local", "held", "attribute", "formula")


class Conditions:
    def __init__(self, phrases: Phrases) -> None:
        self.phrases = phrases

    def test(self, term: Term, holds: bool = True) -> str:
        kind, items = term.kind, term.items
        if kind in ("not", "any"):
            return self.test(items[0], holds == (kind == "any"))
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
        if kind in FLAGS:
            return self.flag(term, holds)
        if term.is_built_in("is_over"):
            return f"the game is {'not ' * (not holds)}over"
        return f"{self.phrases.value(term)} is {'yes' if holds else 'no'}"

    def sides(self, term: Term, holds: bool = True) -> list[str]:
        """The tests that a run of `and`, or of `or`, joins."""
        return [
            words
            for side in term.items
            for words in (
                self.sides(side, holds) if side.kind == term.kind else [self._enclosed(side, holds)]
            )
        ]

    def flag(self, term: Term, holds: bool, *, now: bool = False) -> str:
        """A yes-or-no variable or formula, said with its name. With `now`, that it changes so."""
        phrases, name = self.phrases, term.text
        mark = phrases.marker(term)
        given = list(map(phrases.tight, term.items))
        if given:
            subject, many = given[0], phrases.is_many(term.items[0])
        else:
            is_mine = term.kind == "formula" and phrases.terms.is_about_me(name)
            subject, many = "it" if name.startswith("is_") else YOU if is_mine else "", False
        if subject and (said := names.said_of(subject, name, holds, mark, many=many, now=now)):
            takes_one = name.rpartition("_")[2] in PREPOSITIONS or names.is_verb(name)
            return f"{said} {'with ' * (not takes_one)}{listed(given[1:])}" if given[1:] else said
        whose = f" for {listed(given)}" * bool(given)
        if said := names.clause(name, holds, mark, now=now):
            return said + whose
        state = ("now " if holds else "no longer ") if now else "not " * (not holds)
        return f"the {in_quotes(spaced(name), mark)} condition is {state}met{whose}"

    def _enclosed(self, term: Term, holds: bool) -> str:
        """A test, in brackets if an "and" or an "or" after it could be read as a part of it."""
        inner = term
        while inner.kind in ("not", "any"):
            inner = inner.items[0]
        is_open = inner.kind in ("and", "or") or inner.is_call("any", "all")
        is_open = is_open or any(t.kind == "binder" and t.items[3] for t in inner.walk())
        return f"({self.test(term, holds)})" if is_open else self.test(term, holds)

    def _subject(self, term: Term) -> str:
        """A value with its "is"."""
        has_clause = any(t.kind in ("binder", "choice") and t.items[-1] for t in term.walk())
        is_enclosed = has_clause or (term.type.kind != "int" and self.phrases.is_loose(term))
        words = f"({self.phrases.of(term)})" if is_enclosed else self.phrases.of(term)
        return acting(words, "is", many=self.phrases.is_many(term))

    def _comparison(self, kind: str, left: Term, right: Term) -> str:
        phrases = self.phrases
        _, words, of_counts, of_rows = _COMPARISONS[kind]
        if left.type.kind == "bool" and kind in ("eq", "ne"):
            if right.truth is not None:
                return self.test(left, right.truth == (kind == "eq"))
            one, other = self._enclosed(left, True), self._enclosed(right, kind == "eq")
            return f"({one} exactly when {other})"
        is_number = right.kind in ("INT", "option") and right.text != "1" and kind != "ne"
        counted = left.items[0] if left.is_call("count") else left
        is_plural = counted.kind in FLAGS and names.as_noun(counted.text, counted.type, str)[1]
        is_tally = is_plural and left.type.kind == "int" and not names.is_verb(counted.text)
        if is_tally and counted.kind == "attribute" and counted.items[0].type.kind == "player":
            owner, things = phrases.tight(counted.items[0]), phrases.noun(counted)
            if is_number:
                return f"{acting(owner, 'has')} {of_counts}{phrases.of(right)} {things}"
        if is_number and counted is not left and (bare := phrases.selections.bare(counted)):
            return f"there are {of_counts}{phrases.of(right)} {bare}"
        subject = self._subject(left)
        if is_tally and counted is left and left.kind in ("held", "local"):
            subject = f"the number of {phrases.noun(left)} is"
        elif is_tally and counted is left:
            subject = f"the number of {phrases.of(left).removeprefix('the ')} is"
        if left.type.kind in ("cards", "zone", "list", "group") and kind in ("eq", "ne"):
            words += "the same as "
        value = phrases.tight(right) if right.kind == "choice" else phrases.of(right)
        return f"{subject} {of_rows if left.type.kind == 'row' else words}{value}"

    def _membership(self, item: Term, whole: Term, holds: bool) -> str:
        phrases, no = self.phrases, "not " * (not holds)
        if whole.kind == "list" and item.type.kind not in ("cards", "zone") and whole.items:
            if holds or len(whole.items) == 1:
                return f"{self._subject(item)} {no}{phrases.each_of(whole.items, 'or')}"
            return f"{self._subject(item)} none of {phrases.each_of(whole.items, 'and')}"
        if item.kind == "type" or (item.kind == "TEXT" and whole.type.of != item.type):
            found = phrases.selections.items(Term("in", (item, whole), "", CARDS), many=False)
            return f"there is {article(found) if holds else f'no {found}'}"
        place = f"{'among' if phrases.is_many(whole) else 'in'} {phrases.tight(whole)}"
        if item.type.kind == "cards":
            return f"{'some' if holds else 'none'} of {phrases.tight(item)} are {place}"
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
            return f"{phrases.of(term)} are {'not ' * holds}all empty"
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
        if not is_any and holds:
            return f"for every {selections.loops(tests, 'every')}, {self.test(body)}"
        body = body if is_any else Term("not", (body,), "", body.type)
        is_found = holds or not is_any
        *outer, last = loops.items
        if last.items[3] is not None:
            body = Term("and", (last.items[3], body), "", body.type)
        found = selections.items(
            last.having(*last.items[:3], body), many=False, is_named=bool(outer)
        )
        first, *rest = [*map(selections.named, outer), found]
        things = [article(first) if is_found else f"no {first}", *map(article, rest)]
        return f"there is {' with '.join(things)}"
