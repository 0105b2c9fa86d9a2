"""Statements in English, as the lines of a nested list."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from rulelang.rulebook.conditions import VARIABLES
from rulelang.rulebook.document import Item, in_quotes, plain, reference, sentence
from rulelang.rulebook.names import YOU, acting, article, is_plural
from rulelang.rulebook.phrases import Phrases
from rulelang.rulebook.terms import Term, operands
from rulelang.rulebook.words import listed, spaced
from rulelang.semantics.parts import Rules

_ENDS = {"onto": "to", "on_top": "to the top of", "underneath": "to the bottom of"}
_LAST_WORDS = ("return", "listing", "cancel", "pay")
_GAP = re.compile(r"\{([^\W\d]\w*(?:\.\w+)*)\}")


class Sentences:
    """The lines of one part, of the given kind."""

    def __init__(self, phrases: Phrases, rules: Rules, kind: str) -> None:
        self.phrases = phrases
        self.rules = rules
        self.of = phrases.of
        self.test = phrases.test
        #: What a `stop` would leave.
        self._within = kind if kind in ("action", "reaction", "turn", "round") else "rule"

    def block(self, lines: Sequence[Term], depth: int) -> Iterator[Item]:
        lead = ""
        for index, line in enumerate(lines):
            # After a last word that holds only in some cases, all the rest is for the others.
            is_last = index == len(lines) - 1
            if lead and not (line.kind == "if" and (is_last or _is_last_word(line))):
                yield from self.nested("otherwise", Term("block", tuple(lines[index:])), depth)
                return
            yield from self._line(line, depth, lead)
            lead = "otherwise, " * _is_last_word(line)

    def nested(
        self, lead: str, block: Term, depth: int, *, is_needed: bool = False
    ) -> Iterator[Item]:
        """A lead-in and its block: on one line if the block has one, left out if it has none."""
        items = list(self.block(block.items, depth + 1))
        items = items or [Item(depth + 1, "Nothing happens.")] * is_needed
        if len(items) == 1:
            yield Item(depth, f"{sentence(lead)}: {items[0].words}")
        elif items:
            yield from (Item(depth, f"{sentence(lead)}:"), *items)

    def _line(self, term: Term, depth: int, lead: str) -> Iterator[Item]:
        items = term.items
        match term.kind:
            case "if":
                yield from self._branches(term, depth, lead)
            case "phase":
                outer, self._within = self._within, "phase"
                title = f"the {plain(spaced(items[0].text))} phase"
                yield from self.nested(title, items[-1], depth, is_needed=True)
                self._within = outer
            case "require":
                label = f" ({plain(spaced(items[0].text))})" if items[0] else ""
                if not items[1].truth:
                    yield from self._conditional("only if", items[1], depth, label)
            case "return" if items[0].type.kind == "bool" and items[0].truth is None:
                yield from self._conditional("yes if", items[0], depth)
            case "return" if items[0].kind == "binder" and operands(items[0].items[3])[2:]:
                *source, test = items[0].items
                things = self.phrases.selections.items(
                    items[0].having(*source, None), many=True, is_named=True
                )
                yield from self._conditional(f"the {things} for which", test, depth)
            case "unless":
                attacker = f" from {self.of(items[2])}" if items[2] else ""
                words = f"{self.of(items[0])} may react to {self._call('threat', items[1])}"
                yield Item(depth, f"{sentence(words + attacker)}.")
                yield from self.nested("if it stands", items[3], depth + 1)
                if items[4] is not None:
                    yield from self.nested("if it is cancelled", items[4], depth + 1)
            case "note":
                yield Item(depth, plain(items[0].text))
            case "say":
                yield Item(depth, f"Announce: {in_quotes(items[0].text, self._with_gaps)}")
            case _ if (lead_in := self._lead_in(term)) is not None:
                yield from self.nested(lead_in, items[-1], depth, is_needed=term.kind == "sealed")
            case _ if words := self._simple(term):
                yield Item(depth, f"{sentence(words)}.")

    def _branches(self, term: Term, depth: int, lead: str) -> Iterator[Item]:
        while True:
            test, then, otherwise = term.items
            words = f"{lead}if {self.test(test)}"
            yield from self.nested(words, then, depth, is_needed=otherwise is not None)
            if otherwise is None or [line.kind for line in otherwise.items] != ["if"]:
                break
            term, lead = otherwise.items[0], "otherwise, "
        if otherwise is not None:
            yield from self.nested("otherwise", otherwise, depth)

    def _lead_in(self, term: Term) -> str | None:
        first = term.items[0] if term.items else term
        match term.kind:
            case "while":
                return "over and over" if first.truth else f"as long as {self.test(first)}"
            case "for":
                order = ", from the bottom up" * first.is_stack
                return f"for each {self.phrases.selections.named(first)}{order}"
            case "listing":
                return (
                    f"a list, with an entry for each {self.phrases.selections.loops(first, 'each')}"
                )
            case "repeat":
                return f"do this {self.phrases.several(first, 'times')}"
            case "sealed":
                choice = self._choice(first, term.items[1])
                return f"all at once and in secret, you each choose {choice}. Then each of you"
        return None

    def _simple(self, term: Term) -> str:
        """One sentence, or "" for a line that the options make idle."""
        items, of, tight = term.items, self.of, self.phrases.tight
        match term.kind:
            case "spend":
                amount, fund = items
                if self.phrases.number(amount) is None and not self.phrases.is_letter(amount):
                    share = "many" if is_plural(fund.text) else "much"
                    return f"spend as {share} of {of(fund)} as {tight(amount)}"
                return "" if _is_zero(amount) else f"spend {of(amount)} of {of(fund)}"
            case "let" | "assign":
                return self._assignment(term.kind, *items)
            case "increase" | "decrease" if _is_zero(items[1]):
                return ""
            case "increase":
                return f"add {self._object(items[1])} to {of(items[0])}"
            case "decrease":
                verb = "subtract" if items[0].type.kind == "int" else "remove"
                what = "yourself" if tight(items[1]) == YOU else tight(items[1])
                return f"{verb} {what} from {of(items[0])}"
            case "run":
                return f"do {self._call('procedure', term)}"
            case "move":
                return f"move {self._object(items[0])} {self._destination(items[1])}"
            case "draw":
                return self._draw(*items)
            case "shuffle":
                return f"shuffle {of(items[0])}"
            case "eliminate":
                return f"{acting(of(items[0]), 'is')} out of the game"
            case "reveal":
                return (
                    f"show {of(items[0])} to {self._object(items[1]) if items[1] else 'everyone'}"
                )
            case "acts":
                return self._acts(*items)
            case "chooses":
                return f"{acting(of(items[0]), 'chooses')} {self._choice(items[1], items[2])}"
            case "may_choose":
                return f"{of(items[0])} may choose {self._choice(items[1], items[2])}"
            case "pays" | "collects":
                payee = f" to {of(items[2])}" if term.kind == "pays" and items[2] else ""
                way = self._call("payment", items[-1])
                deed = f"{acting(of(items[0]), term.kind)} {self._object(items[1])}{payee}"
                return f"{deed}, by the rules for {way}"
            case "pay":
                return "pay nothing" if items[0].text == "nothing" else "pay all that can be paid"
            case "cancel":
                answer = (
                    ", with no answer possible"
                    if items[0]
                    else "; the other side may react in turn"
                )
                return f"cancel it{answer}"
            case "take_turns":
                return "take turns, clockwise" + (
                    f", until {self.test(items[0])}" if items[0] else ""
                )
            case "end_by":
                return f"the game ends at once, by {reference('ending', items[0].text)}"
            case "end_turn":
                return "the turn ends at once"
            case "stop":
                return f"skip the rest of this {self._within}"
            case "return":
                return of(items[0])
        raise AssertionError(term.kind)

    def _conditional(self, lead: str, test: Term, depth: int, label: str = "") -> Iterator[Item]:
        """A test after its lead-in; as a list, if it joins more than two."""
        if len(tests := operands(test)) > 2:
            share = "all of these are" if test.kind == "and" else "at least one of these is"
            yield Item(depth, f"{sentence(lead)} {share} true{label}:")
            yield from (Item(depth + 1, f"{sentence(self.test(each))}.") for each in tests)
        else:
            yield Item(depth, f"{sentence(lead)} {self.test(test)}{label}.")

    def _assignment(self, kind: str, target: Term, value: Term) -> str:
        of, conditions = self.of, self.phrases.conditions
        if target.is_built_in("next_player") and value.kind != "none":
            return f"{acting(of(value), 'takes')} the next turn"
        name, words = of(target), of(value)
        if value.type.kind == "bool":
            is_flag = target.kind in VARIABLES
            is_switched = is_flag and kind == "assign" and value.truth is not None
            if is_switched and (said := conditions.said(target, bool(value.truth), now=True)):
                return said
            name = conditions.label(target) if is_flag else self.phrases.value(target)
            if value.truth is None:
                words = f"yes if {self.test(value)}, otherwise no"
        elif value.kind == "list" and len(value.items) == 1:
            words = f"just {words}"
        if kind == "let":
            return f"let {name} be {words}"
        if value.kind in ("none", "list") and not value.items:
            return f"clear {name}"
        if target.type.kind == "player" and not value.type.optional:
            return f"{acting(self.phrases.tight(value), 'becomes')} {name}"
        return f"set {name} to {words}"

    def _object(self, term: Term) -> str:
        """A value that "to" or "from" will follow."""
        is_open = term.kind == "choice" or term.is_call("random", "ahead", "distance")
        return self.phrases.tight(term) if is_open else self.of(term)

    def _draw(self, count: Term, source: Term, destination: Term) -> str:
        way = f" from {self.phrases.tight(source)} {self._destination(destination)}"
        if source.type.kind == "group" or source.type.name == "plain":
            way = f" at random{way}"
        if (count.kind, count.text) == ("INT", "1"):
            return f"draw a card{way}"
        return f"draw {self.phrases.several(count, 'cards', way)}"

    def _with_gaps(self, text: str) -> str:
        """What is announced, with what is to be filled in between angle marks."""
        pieces = _GAP.split(text)
        for index in range(1, len(pieces), 2):
            name, *fields = pieces[index].split(".")
            name = self.phrases.called(Term("local", (), name))
            words = [name, *(field for field in fields if field not in ("title", "name"))]
            own = "your" if name == "me" else ""
            gap = f"{own} {' '.join(words[1:]) or 'name'}" if own else "\u2019s ".join(words)
            pieces[index] = f"\u2039{spaced(gap)}\u203a"
        return plain("".join(pieces))

    def _choice(self, binder: Term, verb: Term | None) -> str:
        words = article(self.phrases.selections.named(binder))
        purpose = f" to {plain(spaced(verb.text))}" if verb else ""
        if words.endswith(purpose):
            return words
        is_long = binder.items[3] or binder.items[2].kind not in ("attribute", "held", "table")
        return words + "," * bool(is_long) + purpose

    def _destination(self, term: Term) -> str:
        if term.kind in _ENDS:
            return f"{_ENDS[term.kind]} {self.phrases.tight(term.items[0])}"
        call, home = term.items
        fields = f" for {self.phrases.each_of(call.items, 'and')}" if call.items else ""
        return f"to a new {plain(call.text.lower())}{fields}, among {self.of(home)}"

    def _acts(self, who: Term, call: Term | None, until: Term | None) -> str:
        subject = self.of(who)
        words = f"{acting(subject, 'takes')} {'actions' if until else 'one action'}"
        if call is not None:
            words += f" from {self._call('decision', call)}"
        if until is None:
            return words
        ends = listed([reference("action", name.text) for name in until.items], "or")
        return f"{words} until {'you' if subject == YOU else 'they'} choose {ends}"

    def _call(self, kind: str, call: Term) -> str:
        """A part by its name, and what it is given, by the names that those things have there."""
        part = self.rules.parts.get((kind, call.text))
        parameters = self.phrases.terms.parameters(part) if part else []
        same, renamed = [], []
        for parameter, argument in zip(parameters, call.items, strict=False):
            words, role = self.phrases.tight(argument), self.phrases.role(parameter)
            if words == role:
                same.append(words)
            else:
                renamed.append(f"{words} as {role}")
        given = [
            f"{lead} {listed(some)}" for lead, some in (("for", same), ("with", renamed)) if some
        ]
        name = reference(kind, call.text)
        if not given:
            return name
        if kind != "procedure":
            return f"{name} ({', '.join(given)})"
        return f"{name}{',' * (not same)} {', '.join(given)}"


def _is_zero(term: Term) -> bool:
    return (term.kind, term.text) == ("INT", "0")


def _is_last_word(line: Term) -> bool:
    """Whether this is an `if` that ends its rule without saying so, as an answer does."""
    while line.kind == "if":
        _, then, otherwise = line.items
        if not then.items or then.items[-1].kind not in _LAST_WORDS:
            break
        if otherwise is None:
            return True
        if len(otherwise.items) != 1:
            break
        line = otherwise.items[0]
    return False
