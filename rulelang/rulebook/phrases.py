"""Values in English."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import partial

from rulelang import Game
from rulelang.rulebook import names
from rulelang.rulebook.conditions import Conditions
from rulelang.rulebook.document import anchor_of, in_quotes, linked, plain, stressed
from rulelang.rulebook.names import PREPOSITIONS, YOU
from rulelang.rulebook.selections import Selections
from rulelang.rulebook.terms import Term, Terms
from rulelang.rulebook.words import listed, spaced, value_in_words

_ARITHMETIC = {"add": "plus", "sub": "minus", "mul": "times", "div": "divided by", "mod": "modulo"}
_BUILT_IN_NAMES = {
    "me": YOU,
    "active": "the player whose turn it is",
    "opponents": "your opponents",
    "next_player": "the player named to go next",
    "turns": "the number of turns played",
    "box": "the box",
}
_FUNCTIONS = {
    ("sum", 1): "the total of {}",
    ("abs", 1): "{} without its sign",
    ("max", 1): "the largest of {}",
    ("min", 1): "the smallest of {}",
    ("max", 2): "the larger of {} and {}",
    ("min", 2): "the smaller of {} and {}",
    ("top", 1): "the top card of {}",
    ("top", 2): "the top {1} cards of {0}",
    ("distinct", 1): "the different values among {}",
    ("left_of", 1): "the player to the left of {}",
    ("distance", 2): "the number of steps from {} forward to {}",
}
_TOTALS = {"sum": "total", "max": "largest", "min": "smallest"}


class Phrases:
    """Words for the expressions of one game. `rows` has what each row of a table is called."""

    def __init__(self, game: Game, terms: Terms, rows: dict[str, str]) -> None:
        self.options = game.options
        self.terms = terms
        self.rows = rows
        self.can_eliminate = any(
            node.kind == "eliminate" for part in game._rules.parts.values() for node in part.walk()
        )
        self.selections: Selections = Selections(self)
        self.conditions: Conditions = Conditions(self)
        self._spelt_out: dict[str, str] = {}

    def begin(self, terms: Iterable[Term]) -> None:
        """Start on a part. Its `p` is called "player", unless something else in it is."""
        found = [term for root in terms for term in root.walk() if term.kind == "local"]
        taken = {term.text for term in found}
        self._spelt_out = {}
        for name in dict.fromkeys(term.text for term in found):
            first, *others = {spelt_out(term) for term in found if term.text == name}
            if not others and first not in taken:
                self._spelt_out[name] = first
                taken.add(first)

    def called(self, local: Term) -> str:
        return self._spelt_out.get(local.text, local.text)

    def of(self, term: Term) -> str:
        if term.truth is not None:
            return value_in_words(term.truth)
        return f"whether {self.test(term)}" if term.type.kind == "bool" else self.value(term)

    def value(self, term: Term) -> str:
        """The same, but not as a question even if its answer is yes or no."""
        items = term.items
        match term.kind:
            case "TEXT":
                return in_quotes(term.text)
            case "INT" | "none":
                return term.text or "none"
            case "attribute":
                return self._owned(items[0], term)
            case "formula":
                return self._formula(term)
            case "function":
                return self._function(term)
            case "index":
                place = self.tight(items[1])
                if items[1].type.kind != "int":
                    return f"the entry for {place} in {self.tight(items[0])}"
                return f"entry number {place} of {self.tight(items[0])}"
            case "list":
                return self.each_of(items, "and") if items else "nothing"
            case "neg":
                return f"{'-' if items[0].kind == 'INT' else 'minus '}{self._operand(items[0])}"
            case "span":
                return f"the numbers from {self.bounds(term)}"
            case kind if kind in _ARITHMETIC:
                return self._arithmetic(term) if term.type.kind == "int" else self._joined(term)
            case "choice":
                one, other = self.tight(items[0]), self.of(items[2])
                return f"{one} if {self.test(items[1])}, otherwise {other}"
            case "in" | "binder" | "mapped" | "table" | "type":
                return self.selections.whole(term)
        return self._name(term)

    def test(self, term: Term, holds: bool = True) -> str:
        return self.conditions.test(term, holds)

    def bounds(self, span: Term) -> str:
        return " to ".join(map(self.tight, span.items))

    def each_of(self, terms: Sequence[Term], last: str) -> str:
        return listed([self.tight(term) if terms[1:] else self.of(term) for term in terms], last)

    def tight(self, term: Term) -> str:
        """A value, in brackets if the words round it could be read as a part of it."""
        return f"({self.of(term)})" if self.is_loose(term) else self.of(term)

    def is_loose(self, term: Term) -> bool:
        if term.kind == "list":
            return len(term.items) > 1 or any(map(self.is_loose, term.items))
        if term.kind in ("function", "formula") and term.items:
            return len(term.items) > 1 or (self.is_loose(term.items[0]) and term.kind == "function")
        is_test = term.type.kind == "bool" and term.truth is None
        return is_test or term.kind in (*_ARITHMETIC, "choice", "binder", "mapped", "keyed")

    def is_many(self, term: Term) -> bool:
        """Whether a value's words take a plural verb."""
        if term.kind in ("local", "held", "attribute", "formula"):
            return term.type.kind != "int" and names.as_noun(_head(term), term.type, str)[1]
        if term.kind == "list" and len(term.items) == 1:
            return self.is_many(term.items[0])
        return term.type.kind in ("cards", "list")

    def noun(self, term: Term) -> str:
        """The name of a local, a variable, an attribute or a formula, with no article."""
        name = self.called(term) if term.kind == "local" else _head(term)
        return names.as_noun(name, term.type, self.marker(term))[0]

    def marker(self, term: Term) -> names.Marker:
        if term.kind == "formula":
            return partial(linked, anchor_of("define", term.text))
        return stressed if term.kind == "local" else plain

    def _name(self, term: Term) -> str:
        name = term.text
        match term.kind:
            case "local" | "held":
                return f"the {self.noun(term)}"
            case "option":
                return f"{plain(value_in_words(self.options[name]))} ({plain(spaced(name))})"
            case "row":
                words = self.rows.get(name, spaced(name))
                return in_quotes(words) if " " in words and words.islower() else plain(words)
        if term.is_built_in("players", "seats"):
            return self.selections.whole(term)
        return (term.kind == "built_in" and _BUILT_IN_NAMES.get(name)) or plain(spaced(name))

    def _is_short(self, term: Term) -> bool:
        """Whether a value's words end with their own noun, so that an 's can follow them."""
        if term.kind == "attribute" or (term.kind == "formula" and _is_owned(term)):
            return self._is_short(term.items[0]) and term.items[0].kind != term.kind
        is_named = term.kind in ("local", "held", "row") or term.is_built_in("me")
        return is_named or (term.kind == "built_in" and bool(re.fullmatch(r"p\d+", term.text)))

    def _owned(self, owner: Term, thing: Term) -> str:
        whose, noun = self.tight(owner), self.noun(thing)
        if names.is_verb(thing.text):
            return f"what {names.acting(whose, thing.text)}"
        if whose == YOU:
            return f"your {noun}"
        if self._is_short(owner) and not self.is_many(owner):
            return f"{whose}\u2019s {noun}"
        return f"the {noun} of {whose}"

    def _formula(self, term: Term) -> str:
        name, arguments = term.text, term.items
        if not arguments:
            value = self.terms.meaning(name)
            words = self.noun(term)
            if value is not None and value.kind == "INT":
                return f"{value.text} ({linked(anchor_of('define', name), spaced(name))})"
            return f"the {words}"
        if _is_owned(term):
            return self._owned(arguments[0], term)
        ending = name.rpartition("_")[2]
        joint = ending if _head(term) != name else "of" if len(arguments) == 1 else "for"
        return f"the {self.noun(term)} {joint} {listed([*map(self.tight, arguments)])}"

    def _function(self, term: Term) -> str:
        name, first, selections = term.text, term.items[0], self.selections
        if name == "count":
            return f"the number of {selections.bare(first) or self.tight(first)}"
        if name in ("highest", "lowest", "sorted"):
            return selections.ranked(term)
        if name in ("others", "clockwise"):
            return selections.whole(term)
        if name in ("first", "last", "random"):
            return selections.one(name, first)
        if name in _TOTALS and first.kind == "mapped":
            return selections.summed(_TOTALS[name], first)
        if name == "ahead":
            steps = term.items[1]
            way, steps = ("behind", steps.items[0]) if steps.kind == "neg" else ("ahead of", steps)
            count = self.of(steps) if steps.kind == "INT" else f"({self.of(steps)})"
            return f"the {names.noun_for(term.type)} that is {count} {way} {self.tight(first)}"
        given = map(self.tight, term.items) if term.items[1:] else [self._operand(first)]
        return _FUNCTIONS[name, len(term.items)].format(*given)

    def _operand(self, term: Term) -> str:
        """A value, in brackets too if a "plus" after it could be taken for a part of it."""
        last = term
        while last.kind in ("function", "formula", "neg") and last.items and not _is_owned(last):
            last = last.items[-1]
        is_open = last is not term and (last.type.kind == "int" or self.is_loose(last))
        return f"({self.of(term)})" if is_open else self.tight(term)

    def _arithmetic(self, term: Term) -> str:
        left, right = term.items
        is_chain = left.kind in ("add", "sub") and term.kind in ("add", "sub")
        first = self.of(left) if is_chain else self._operand(left)
        words = f"{first} {_ARITHMETIC[term.kind]} {self._operand(right)}"
        return words + ", rounded down" * (term.kind == "div")

    def _joined(self, term: Term) -> str:
        """Lists or sets of cards, one added to or taken from another."""
        left, right = term.items
        if term.kind == "sub":
            return f"{self.tight(left)} except {self.tight(right)}"
        word = "followed by" if term.type.kind == "list" and left.kind == "sub" else "and"
        first = self.of(left) if left.kind == "add" else self.tight(left)
        return f"{first} {word} {self.tight(right)}"


def spelt_out(local: Term) -> str:
    """A name of one or two letters gives way to the name of its type."""
    if len(local.text) > 2 or not local.text.isascii():
        return local.text
    kind = local.type.kind
    nouns = {
        "card": "card",
        **dict.fromkeys(("player", "row", "group"), names.noun_for(local.type)),
    }
    return nouns.get(kind, local.text)


def _head(term: Term) -> str:
    """A name, without the preposition that leads to a formula's arguments."""
    head, _, last = term.text.rpartition("_")
    is_led = term.kind == "formula" and term.items and head and last in PREPOSITIONS
    return head if is_led else term.text


def _is_owned(term: Term) -> bool:
    """Whether a formula reads as something that its one argument has."""
    is_single = term.kind == "formula" and len(term.items) == 1 and _head(term) == term.text
    return is_single and term.items[0].type.kind not in ("int", "bool", "list")
