"""Values in English."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from rulelang import Game
from rulelang.engine import compilation_of
from rulelang.rulebook import names
from rulelang.rulebook.conditions import VARIABLES, Conditions
from rulelang.rulebook.document import anchor_of, in_quotes, linked, plain, stressed
from rulelang.rulebook.names import PREPOSITIONS, YOU
from rulelang.rulebook.selections import Selections
from rulelang.rulebook.terms import Term, Terms
from rulelang.rulebook.words import listed, spaced, value_in_words
from rulelang.runtime.types import CARD, INT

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
        self._eliminates = any(
            node.kind == "eliminate"
            for part in compilation_of(game).rules.parts.values()
            for node in part.walk()
        )
        self.selections: Selections = Selections(self)
        self.conditions: Conditions = Conditions(self)
        #: Whether `players` and `seats` can differ in the part at hand.
        self.some_may_be_out = False
        self._spelt_out: dict[str, str] = {}
        # A phrase may be tried in several forms, which would multiply at each level of nesting.
        self._said: dict[tuple[Term, bool | None], str] = {}

    def begin(self, terms: Sequence[Term], *, is_setup: bool = False) -> None:
        """Start on a part. Its `p` is called "player", unless something else in it is."""
        inner = [term for root in terms for term in root.walk()]
        is_first = is_setup and not any(
            t.kind in ("eliminate", "run", "acts", "pays") for t in inner
        )
        self.some_may_be_out = self._eliminates and not is_first
        self._said = {}
        found = [term for term in inner if term.kind == "local"]
        taken = {term.text for term in found}
        given = {term.text for term in terms if term.kind == "local"}
        self._spelt_out = {}
        for name in dict.fromkeys(term.text for term in found):
            first, *others = {spelt_out(term) for term in found if term.text == name}
            sources = [t.items[2] for t in inner if t.kind == "binder" and t.items[0].text == name]
            is_rival = bool(sources) and all(source.is_built_in("opponents") for source in sources)
            first = "opponent" if is_rival and first != name and name not in given else first
            if not others and first not in taken:
                self._spelt_out[name] = first
                taken.add(first)

    def called(self, local: Term) -> str:
        return self._spelt_out.get(local.text, local.text)

    def role(self, parameter: Term) -> str:
        """A parameter of another part, as that part speaks of it."""
        name = spelt_out(parameter)
        if parameter.type.kind == "bool":
            return in_quotes(spaced(name), stressed)
        return "the " * (len(name) > 1) + names.as_noun(name, parameter.type, stressed)[0]

    def of(self, term: Term) -> str:
        if term.truth is not None:
            return value_in_words(term.truth)
        if (term, None) not in self._said:
            if term.type.kind != "bool":
                self._said[term, None] = self.value(term)
            elif term.kind in VARIABLES and not self.conditions.said(term, True):
                self._said[term, None] = self.conditions.label(term)
            else:
                self._said[term, None] = f"whether {self.test(term)}"
        return self._said[term, None]

    def number(self, term: Term) -> int | None:
        """The value of a number that is written out, or is that of an option or a formula."""
        if term.kind == "formula" and not term.items:
            meaning = self.terms.meaning(term.text)
            return int(meaning.text) if meaning and meaning.kind == "INT" else None
        if term.kind == "option":
            return value if type(value := self.options[term.text]) is int else None
        return int(term.text) if term.kind == "INT" else None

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
                return self._entry(*items)
            case "list":
                if term.type.of == INT and items[1:] and None in map(self.number, items):
                    return ", then ".join(map(self.tight, items))
                return self.each_of(items, "and") if items else "nothing"
            case "contents":
                return f"the cards that are now {self.selections.place(items[0], CARD)}"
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
        if (term, holds) not in self._said:
            self._said[term, holds] = self.conditions.test(term, holds)
        return self._said[term, holds]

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
        if term.is_call("random") and term.items[0].kind == "span":
            return True
        if term.is_call("top"):
            return any(map(self.is_loose, term.items))
        if term.kind in ("function", "formula") and term.items and term.type.kind != "bool":
            return len(term.items) > 1 or (self.is_loose(term.items[0]) and term.kind == "function")
        if term.type.kind == "bool":
            return self.of(term).startswith("whether ")
        if term.kind == "in":
            return term.items[0].kind not in ("type", "TEXT")
        return term.kind in (*_ARITHMETIC, "choice", "binder", "mapped", "keyed")

    def is_many(self, term: Term) -> bool:
        """Whether a value's words take a plural verb."""
        if term.kind in ("local", "held", "attribute", "formula"):
            return term.type.kind != "int" and names.as_noun(_head(term), term.type, str)[1]
        if term.kind == "list" and len(term.items) == 1:
            return self.is_many(term.items[0])
        return term.type.kind in ("cards", "list")

    def noun(self, term: Term, *, is_one: bool = False) -> str:
        """The name of a local, a variable, an attribute or a formula, with no article."""
        name = self.called(term) if term.kind == "local" else _head(term)
        type_ = term.type
        if is_one:
            name, type_ = names.singular(name), type_ if type_ == INT else names.item_of(type_)
        return names.as_noun(name, type_, self.marker(term))[0]

    def is_letter(self, term: Term) -> bool:
        """Whether this is a name like `n`, which takes no "the"."""
        return term.kind == "local" and bool(re.fullmatch("[a-zA-Z][0-9]?", self.called(term)))

    def owner(self, term: Term) -> Term | None:
        """Whose an attribute is, or a formula that reads like one."""
        return term.items[0] if term.kind == "attribute" or _is_owned(term) else None

    def several(self, count: Term, things: str, rest: str = "") -> str:
        """A number of things, which are given in the plural."""
        words = self.of(count)
        if self.is_letter(count):
            return f"{words} {things}{rest}"
        if (number := self.number(count)) is not None:
            noun = names.singular(things) if number == 1 else things
            return f"{number} {noun}{words.removeprefix(str(number))}{rest}"
        return f"as many {things}{rest} as {self.tight(count)}"

    def marker(self, term: Term) -> names.Marker:
        if term.kind == "formula":
            return partial(linked, anchor_of("define", term.text))
        return stressed if term.kind == "local" else plain

    def _name(self, term: Term) -> str:
        name = term.text
        match term.kind:
            case "local" | "held":
                return "the " * (not self.is_letter(term)) + self.noun(term)
            case "option":
                value = self.options[name]
                words = (
                    listed([*map(str, value)])
                    if isinstance(value, tuple)
                    else value_in_words(value)
                )
                return f"{plain(words)} ({plain(spaced(name))})"
            case "row":
                words = self.rows.get(name, spaced(name))
                return in_quotes(words) if " " in words and words.islower() else plain(words)
        if term.is_built_in("players", "seats"):
            return self.selections.whole(term)
        return (term.kind == "built_in" and _BUILT_IN_NAMES.get(name)) or plain(spaced(name))

    def _entry(self, whole: Term, place: Term) -> str:
        words = self.tight(whole)
        if place.type.kind != "int":
            return f"the entry for {self.tight(place)} in {words}"
        noun = "card" if whole.is_stack else "entry"
        origin = ", counting from the bottom" * whole.is_stack
        if place.kind == "INT" or self.is_letter(place):
            return f"{noun} {self.of(place)} of {words}{origin}"
        return f"the {noun} of {words} at position ({self.of(place)}){origin}"

    def is_short(self, term: Term) -> bool:
        """Whether a value's words end with their own noun, so that an 's can follow them."""
        if term.kind == "attribute" or (term.kind == "formula" and _is_owned(term)):
            return self.is_short(term.items[0]) and term.items[0].kind != term.kind
        is_named = term.kind in ("local", "held", "row") or term.is_built_in("me")
        return is_named or (term.kind == "built_in" and bool(re.fullmatch(r"p\d+", term.text)))

    def _owned(self, owner: Term, thing: Term) -> str:
        whose, noun = self.tight(owner), self.noun(thing)
        if names.is_verb(thing.text):
            return f"what {names.acting(whose, thing.text)}"
        if whose == YOU:
            return f"your {noun}"
        if self.is_short(owner) and not self.is_many(owner):
            return f"{whose}\u2019s {noun}"
        return f"the {noun} of {whose}"

    def _formula(self, term: Term) -> str:
        name, arguments = term.text, term.items
        if not arguments:
            if (number := self.number(term)) is None:
                return f"the {self.noun(term)}"
            # Without a note, its own section would only repeat the number.
            mark = self.marker(term) if self.terms.has_note(name) else plain
            return f"{number} ({mark(spaced(name))})"
        if _is_owned(term):
            return self._owned(arguments[0], term)
        given = listed([*map(self.tight, arguments)])
        if name.endswith("_of") and given == YOU:
            return f"your {self.noun(term)}"
        if len(arguments) == 1 and _head(term) != name:
            return f"the {names.leading_to(name, term.type, self.marker(term))} {given}"
        joint = "of" if len(arguments) == 1 and arguments[0].type.kind != "bool" else "for"
        return f"the {self.noun(term)} {joint} {given}"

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
            is_back = steps.kind == "neg"
            way = ("ahead of", "behind")[is_back]
            if term.type.kind == "player":
                way = ("to the left of", "to the right of")[is_back]
            far = self.several(
                steps.items[0] if is_back else steps, "places", f" {way} {self.tight(first)}"
            )
            return f"the {names.noun_for(term.type)} {far}"
        if name == "top" and term.items[1:]:
            return self.several(term.items[1], "cards", f" from the top of {self.tight(first)}")
        if name == "left_of" and first.is_built_in("me"):
            return "the player to your left"
        if name == "distinct" and (different := selections.bare(term)):
            return f"the {different}"
        given = map(self.tight, term.items) if term.items[1:] else [self._operand(first)]
        return _FUNCTIONS[name, len(term.items)].format(*given)

    def _operand(self, term: Term) -> str:
        """A value, in brackets too if a "plus" after it could be taken for a part of it."""
        last = term
        while last.kind in ("function", "formula", "neg") and last.items and not _is_owned(last):
            last = last.items[-1]
        is_open = last is not term and (last.type.kind == "int" or self.is_loose(last))
        is_open = is_open or term.kind == "index"
        return f"({self.of(term)})" if is_open else self.tight(term)

    def _arithmetic(self, term: Term) -> str:
        left, right = term.items
        is_chain = {left.kind, term.kind} <= {"add", "sub"} or left.kind == term.kind == "mul"
        first = self.of(left) if is_chain else self._operand(left)
        words = f"{first} {_ARITHMETIC[term.kind]} {self._operand(right)}"
        return words + ", rounded down" * (term.kind == "div")

    def _joined(self, term: Term) -> str:
        """Lists or sets of cards, one added to or taken from another."""
        left, right = term.items
        if term.kind == "sub":
            return f"{self.tight(left)} except {self.tight(right)}"
        word = "followed by" if term.type.kind == "list" else "and"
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
