"""Expressions in English. One that has no wording here is given as it is written."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

from rulelang.rulebook.document import linked, plain, stressed
from rulelang.rulebook.source import words_of
from rulelang.rulebook.words import listed, spaced, type_in_words, value_in_words
from rulelang.semantics.parts import Rules
from rulelang.syntax.nodes import Node, children

YOU = "you"

_ARITHMETIC = {"add": "plus", "sub": "minus", "mul": "times", "div": "divided by", "mod": "modulo"}
#: For each comparison: its words, the comparison that denies it, and what it computes.
_COMPARISONS: dict[str, tuple[str, str, Callable[[Any, Any], Any]]] = {
    "eq": ("", "ne", operator.eq),
    "ne": ("not ", "eq", operator.ne),
    "lt": ("less than ", "ge", operator.lt),
    "le": ("at most ", "gt", operator.le),
    "gt": ("more than ", "le", operator.gt),
    "ge": ("at least ", "lt", operator.ge),
}
_OPPOSITES = {"in": "not_in", "not_in": "in", "is": "is_not", "is_not": "is"}
_BUILT_IN_NAMES = {
    "me": YOU,
    "active": "the player whose turn it is",
    "players": "the players",
    "seats": "the seats",
    "opponents": "your opponents",
    "next_player": "the next player",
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
    ("first", 1): "the first of {}",
    ("last", 1): "the last of {}",
    ("top", 1): "the top card of {}",
    ("top", 2): "the top {1} cards of {0}",
    ("distinct", 1): "the different values of {}",
    ("left_of", 1): "the player to the left of {}",
    ("others", 1): "the other players, clockwise from {}",
    ("clockwise", 1): "the players, clockwise from {} inclusive",
    ("ahead", 2): "the place {1} steps ahead of {0}",
    ("distance", 2): "the steps from {} forward to {}",
    ("random", 1): "one of {} at random",
}
_RANKINGS = {"highest": "with the highest", "lowest": "with the lowest", "sorted": "in order of"}
#: The verbs with which a test's name may begin, as said of "you", and denied of someone else.
_VERBS = {
    "is": ("are", "is not", "are not"),
    "has": ("have", "does not have", "do not have"),
    "can": ("can", "cannot", "cannot"),
    "may": ("may", "may not", "may not"),
    "needs": ("need", "does not need", "do not need"),
    "takes": ("take", "does not take", "do not take"),
}


def anchor_of(kind: str, name: str) -> str:
    return re.sub(r"\W+", "-", f"{kind} {name}")


def article(noun: str) -> str:
    return f"{'an' if noun.lstrip(chr(1))[:1].lower() in tuple('aeiou') else 'a'} {noun}"


def acting(who: str, verb: str) -> str:
    """A subject with its verb, which is given as it would follow "you"."""
    return f"{who} {verb}" if who == YOU else f"{who} {'is' if verb == 'are' else verb + 's'}"


class Phrases:
    """Words for the expressions of one game. `locals` are the names that the part in hand binds."""

    def __init__(self, rules: Rules, options: Mapping[str, Any]) -> None:
        self.rules = rules
        self.options = options
        self.locals: set[str] = set()
        self._globals = {key for key in rules.parts if "." not in key[1]}

    def _is(self, node: Node, *kinds: str) -> bool:
        """Whether a node is the bare name of a part of one of these kinds."""
        is_free = node.kind == "NAME" and node.text not in self.locals
        return is_free and any((kind, node.text) in self._globals for kind in kinds)

    def _is_type(self, node: Node) -> bool:
        return self._is(node, "card") or (node.kind == "NAME" and node.text == "Card")

    def _is_cards(self, node: Node) -> bool:
        """Whether a value is certainly a set of cards. False when that is not plain to see."""
        match node.kind:
            case "attribute":
                name = node.items[1].text
                return any(k == "zone" and n.endswith(f".{name}") for k, n in self.rules.parts)
            case "add" | "sub" | "brackets":
                return any(map(self._is_cards, node.items))
            case "in":
                return self._is_type(node.items[0]) or node.items[0].kind == "TEXT"
        return self._is(node, "zone") or self._is_type(node)

    def _meaning(self, node: Node) -> Node | None:
        """The one expression that a term with no parameters stands for."""
        lines = self.rules.parts["define", node.text].lines if self._is(node, "define") else []
        return lines[0].items[0] if [line.kind for line in lines] == ["return"] else None

    # ------------------------------------------------------------------ What the options settle

    def settled(self, node: Node) -> bool | None:
        """The truth of a test that rests on options alone, or None."""
        if node.kind in ("and", "or"):
            sides = [self.settled(side) for side in node.items]
            decisive = node.kind == "or"
            return decisive if decisive in sides else None if None in sides else not decisive
        if node.kind in ("not", "brackets"):
            inner = self.settled(node.items[0])
            return None if inner is None else inner == (node.kind == "brackets")
        if (meaning := self._meaning(node)) is not None:
            return self.settled(meaning)
        if node.kind in ("true", "false"):
            return node.kind == "true"
        if self._is(node, "option") and isinstance(self.options[node.text], bool):
            return bool(self.options[node.text])
        is_compared = node.kind in _COMPARISONS or node.kind in ("is", "is_not")
        if is_compared and self._is(node.items[0], "option"):
            value, other = self.options[node.items[0].text], node.items[1]
            kind = {"is": "eq", "is_not": "ne"}.get(node.kind, node.kind)
            if isinstance(value, str) and other.kind == "NAME" and other.text not in self.locals:
                return bool(_COMPARISONS[kind][2](value, other.text))
            if other.kind == "none":
                return (value is None) == (kind == "eq")
            if type(value) is int and other.kind == "INT":
                return bool(_COMPARISONS[kind][2](value, int(other.text)))
        return None

    # ------------------------------------------------------------------ Values

    def of(self, node: Node) -> str:
        items = node.items
        match node.kind:
            case "NAME":
                return self._name(node)
            case "TEXT":
                return f"\u201c{plain(node.text)}\u201d"
            case "true" | "false":
                return value_in_words(node.kind == "true")
            case "attribute":
                return self._owned(items[0], plain(spaced(items[1].text)))
            case "index":
                return f"item {self._tight(items[1])} of {self._tight(items[0])}"
            case "brackets":
                return self.of(items[0])
            case "list":
                return self._list(node)
            case "neg":
                return f"-{self._tight(items[0])}"
            case "span":
                return f"{self._tight(items[0])} to {self._tight(items[1])}"
            case kind if kind in _ARITHMETIC:
                return self._arithmetic(node)
            case "choice":
                if (answer := self.settled(items[1])) is not None:
                    return self.of(items[0 if answer else 2])
                return f"{self.of(items[0])} if {self.test(items[1])}, else {self.of(items[2])}"
            case "apply":
                return self._call(node)
            case "in" if self._is_cards(node) or self._is(items[0], "define"):
                return self.among(node)
            case "binder" | "filtered":
                return f"every {self.ranging(node)}"
            case "mapped":
                loops = ", and each ".join(map(self.ranging, children(items[1])))
                return f"{self.of(items[0])} for each {loops}"
            case kind if kind in (*_COMPARISONS, *_OPPOSITES, "and", "or", "not"):
                return f"whether {self.test(node)}"
        return plain(words_of(node))

    def among(self, node: Node) -> str:
        """A value that is known to be a collection, so that `a in b` is what both have."""
        if node.kind == "brackets":
            return self.among(node.items[0])
        if node.kind == "in":
            return f"{self._tight(node.items[0])} in {self._tight(node.items[1])}"
        return self.of(node)

    def _owned(self, owner: Node, thing: str) -> str:
        words = self._tight(owner)
        if owner.kind == "apply" and not words.startswith("("):
            return f"the {thing} of {words}"
        return f"your {thing}" if words == YOU else f"{words}\u2019s {thing}"

    def _name(self, node: Node) -> str:
        name = node.text
        if name in self.locals:
            return stressed(spaced(name))
        if self._is(node, "option"):
            return f"{plain(value_in_words(self.options[name]))} ({plain(spaced(name))})"
        if self._is(node, "define"):
            term, value = linked(anchor_of("define", name), spaced(name)), self._meaning(node)
            while value and value.kind == "choice" and self.settled(value.items[1]) is not None:
                value = value.items[0 if self.settled(value.items[1]) else 2]
            return f"{value.text} ({term})" if value and value.kind == "INT" else term
        if self._is(node, "zone"):
            return f"the {plain(spaced(name))}"
        if self._is(node, "table"):
            return linked(anchor_of("table", name), f"the {name} table")
        if self._is_type(node):
            return "the cards" if name == "Card" else f"the {plain(type_in_words(name))} cards"
        is_built_in = name in _BUILT_IN_NAMES and not self._is(node, "var")
        return _BUILT_IN_NAMES[name] if is_built_in else plain(spaced(name))

    def _list(self, node: Node) -> str:
        items = children(node)
        if len(items) == 1 and items[0].kind in ("binder", "filtered", "mapped"):
            return self.of(items[0])
        return f"[{', '.join(map(self.of, items))}]" if items else "nothing"

    def _tight(self, node: Node) -> str:
        """A value, in brackets if the words after it could be read as a part of it."""
        while node.kind == "brackets" or (
            node.kind == "choice" and self.settled(node.items[1]) is not None
        ):
            is_first = node.kind == "brackets" or self.settled(node.items[1])
            node = node.items[0 if is_first else 2]
        is_loose = node.kind in (*_ARITHMETIC, "choice", "binder", "filtered", "mapped")
        return f"({self.of(node)})" if is_loose else self.of(node)

    def _arithmetic(self, node: Node) -> str:
        left, right = node.items
        word = _ARITHMETIC[node.kind]
        if self._is_cards(node):
            word = "and" if node.kind == "add" else "except"
        is_chain = left.kind in ("add", "sub") and node.kind in ("add", "sub")
        first = self.of(left) if is_chain else self._tight(left)
        if left.kind == "apply" and children(left.items[1])[:1]:
            inner = children(left.items[1])[0]
            first = f"({first})" if inner.kind in ("mapped", "binder", "filtered") else first
        return f"{first} {word} {self._tight(right)}" + ", rounded down" * (node.kind == "div")

    def ranging(self, node: Node) -> str:
        """A name and what it ranges over: "card (a Money card) in your hand, where ..."."""
        if node.kind == "filtered":
            inner, test = node.items
            if inner.kind != "in":
                return plain(words_of(node))
            name, kind, source = inner.items[0], None, inner.items[1]
        elif node.kind == "in":
            (name, source), kind, test = node.items, None, None
        else:
            name, kind, source, test = node.items
        words = stressed(spaced(words_of(name)))
        if kind is not None:
            kind_words = type_in_words(kind.text) if kind.kind == "NAME" else self.of(kind)
            words = f"{plain(kind_words) if kind.kind == 'NAME' else kind_words} {words}"
        words += f" {'from' if source.kind == 'span' else 'in'} {self.among(source)}"
        return f"{words} where {self.test(test)}" if test and not self.settled(test) else words

    def _call(self, node: Node) -> str:
        name, arguments = node.name, children(node.items[1])
        if ("define", name) in self._globals or ("measure", name) in self._globals:
            if name.split("_")[0] in _VERBS:
                return f"whether {self.test(node)}"
            term = linked(anchor_of("define", name), spaced(name))
            has_preposition = name.rpartition("_")[2] in "of on at by for in to from with".split()
            if len(arguments) != 1:
                return f"{term} ({', '.join(map(self.of, arguments))})" if arguments else term
            if has_preposition:
                lead = "what is" if name.endswith("ed_by") else "the"
                return f"{lead} {term} {self._tight(arguments[0])}"
            return self._owned(arguments[0], term)
        first = arguments[0] if arguments else node
        if name == "count" and len(arguments) == 1:
            if first.kind in ("binder", "filtered"):
                return f"how many there are of {self.ranging(first)}"
            words = self.among(first) if first.kind == "in" else self._tight(first)
            if self._is_cards(first) and " cards" not in words:
                return f"the number of cards in {words}"
            return (
                f"the number of {words.removeprefix('the ')}"
                if self._is_plural(first)
                else f"the size of {words}"
            )
        if name in ("any", "all") and len(arguments) == 1:
            return f"whether {self.test(node)}"
        if name == "random" and first.kind == "span":
            return f"a random number from {self.of(first)}"
        if name in _RANKINGS and first.kind == "keyed":
            key = first.items[1]
            keys = (
                ", then ".join(map(self.of, children(key))) if key.kind == "list" else self.of(key)
            )
            keys = keys.removeprefix("the ")
            return f"every {self.ranging(first.items[0])} {_RANKINGS[name]} {keys}"
        if (name, len(arguments)) in _FUNCTIONS:
            given = [self.among(first)]
            if len(arguments) > 1:
                given = [
                    f"({self.of(a)})" if a.kind == "apply" else self._tight(a) for a in arguments
                ]
            return _FUNCTIONS[name, len(arguments)].format(*given)
        return f"{plain(spaced(name))} ({', '.join(map(self.of, arguments))})"

    def _is_plural(self, node: Node) -> bool:
        return self._is_cards(node) or (node.kind == "NAME" and node.text in _BUILT_IN_NAMES)

    # ------------------------------------------------------------------ Tests

    def test(self, node: Node, holds: bool = True) -> str:
        """The statement that a test holds, or that it does not."""
        kind, items = node.kind, node.items
        if kind in ("brackets", "not"):
            return self.test(items[0], holds == (kind == "brackets"))
        if kind in ("and", "or"):
            return self._junction(node, holds)
        if kind == "choice" and (answer := self.settled(items[1])) is not None:
            return self.test(items[0 if answer else 2], holds)
        if kind in _COMPARISONS:
            words = _COMPARISONS[kind if holds else _COMPARISONS[kind][1]][0]
            return f"{acting(self.of(items[0]), 'are')} {words}{self.of(items[1])}"
        if kind in _OPPOSITES:
            return self._membership(node, holds == (kind in ("in", "is")))
        if kind == "apply" and (predicate := self._predicate(node, holds)):
            return predicate
        if self._is(node, "define") and node.text.startswith("is_"):
            term = linked(anchor_of("define", node.text), spaced(node.text.removeprefix("is_")))
            return f"it is {'not ' * (not holds)}{term}"
        if kind == "attribute" and items[1].text.startswith("in_") and not self._is_cards(node):
            state = f"{'not ' * (not holds)}{plain(spaced(items[1].text))}"
            return f"{acting(self._tight(items[0]), 'are')} {state}"
        if self._is_cards(node) or kind in ("binder", "filtered"):
            return f"there {'are some' if holds else 'are none'} of {self.of(node)}"
        return f"{self._tight(node)} is {'true' if holds else 'false'}"

    def _junction(self, node: Node, holds: bool) -> str:
        sides = [side for side in node.items if self.settled(side) is None] or node.items
        if self.settled(node) is not None:
            sides = node.items
        word = " and " if (node.kind == "and") == holds else " or "
        parts = []
        for side in sides:
            inner = side
            while inner.kind in ("brackets", "not"):
                inner = inner.items[0]
            is_mixed = inner.kind in ("and", "or") and side.kind != node.kind
            is_open = inner.kind == "apply" and inner.name in ("any", "all")
            needs_brackets = len(sides) > 1 and (is_mixed or is_open)
            parts.append(
                f"({self.test(side, holds)})" if needs_brackets else self.test(side, holds)
            )
        return word.join(parts)

    def _membership(self, node: Node, holds: bool) -> str:
        left, right = node.items
        if node.kind in ("in", "not_in"):
            if self._is_type(left) or left.kind == "TEXT":
                card = self.of(left) if left.kind == "TEXT" else plain(type_in_words(left.text))
                return f"there is {article(card) if holds else f'no {card}'} in {self.of(right)}"
            what = f"in {self.of(right)}"
        elif self._is_type(right):
            what = article(f"{plain(type_in_words(right.text))} card")
        else:
            what = "empty" if right.text == "empty" else self.of(right)
        return f"{acting(self._tight(left), 'are')} {'not ' * (not holds)}{what}"

    def _predicate(self, node: Node, holds: bool) -> str | None:
        name, arguments = node.name, children(node.items[1])
        verb, _, rest = name.partition("_")
        if ("define", name) in self._globals:
            if verb not in _VERBS or not rest or not arguments:
                return None
            subject = self._tight(arguments[0])
            own, denied, own_denied = _VERBS[verb]
            forms = (own, own_denied) if subject == YOU else (verb, denied)
            term = linked(anchor_of("define", name), f"{forms[not holds]} {spaced(rest)}")
            more = listed([self._tight(argument) for argument in arguments[1:]])
            return f"{subject} {term}" + f" ({more})" * bool(more)
        if name not in ("any", "all") or len(arguments) != 1:
            return None
        inner = arguments[0]
        if inner.kind == "mapped":
            loops = " and ".join(map(self.ranging, children(inner.items[1])))
            if name == "any":
                return f"{self.test(inner.items[0])} for {'some' if holds else 'no'} {loops}"
            return f"{self.test(inner.items[0], holds)} for {'every' if holds else 'some'} {loops}"
        if name == "any" and inner.kind in ("binder", "filtered"):
            return f"there is {'some' if holds else 'no'} {self.ranging(inner)}"
        return f"{'not ' * (not holds)}{name} of {self.of(inner)} hold"
