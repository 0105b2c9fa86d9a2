"""Statements and clauses in English, as the lines of a nested list."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from rulelang.rulebook.conditions import FLAGS
from rulelang.rulebook.document import Item, anchor_of, in_quotes, linked, plain, sentence, stressed
from rulelang.rulebook.names import PARTICLES, PREPOSITIONS, YOU, acting, article, as_noun
from rulelang.rulebook.phrases import Phrases, spelt_out
from rulelang.rulebook.terms import Term
from rulelang.rulebook.words import listed, spaced
from rulelang.semantics.parts import Rules

_ENDS = {"onto": "to", "on_top": "to the top of", "underneath": "to the bottom of"}
_CASES = {"short": "if the payer cannot cover the amount", "overpaid": "if too much was paid"}
_GAP = re.compile(r"\{([^\W\d]\w*(?:\.\w+)*)\}")


class Sentences:
    def __init__(self, phrases: Phrases, rules: Rules) -> None:
        self.phrases = phrases
        self.rules = rules
        self.of = phrases.of
        self.test = phrases.test
        #: What a `stop` would leave.
        self._within = ""

    def part(self, kind: str, lines: Sequence[Term]) -> Iterator[Item]:
        self._within = kind if kind in ("action", "reaction", "turn", "round") else "rule"
        if kind == "ending":
            return (Item(0, f"{sentence(words)}.") for words in self._ending(lines))
        return self._block(lines, 0)

    def during(self, decision: str) -> str:
        link = partial(linked, anchor_of("decision", decision))
        if decision.partition("_")[0].endswith("ing"):
            return f"when {link(spaced(decision))}"
        return f"in the {in_quotes(spaced(decision), link)} decision"

    def _block(self, lines: Iterable[Term], depth: int) -> Iterator[Item]:
        has_answered = False
        for line in lines:
            # After an answer that holds only in some cases, the next one is for the others.
            lead = "otherwise, " * (has_answered and line.kind in ("if", "return"))
            yield from self._line(line, depth, lead)
            answers = line.kind == "if" and line.items[1].items[-1:]
            has_answered = bool(answers) and line.items[1].items[-1].kind == "return"

    def _nested(self, lead: str, block: Term, depth: int) -> Iterator[Item]:
        """A lead-in and its block, on one line if the block has only one."""
        items = list(self._block(block.items, depth + 1))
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
                yield from self._nested(
                    f"the {plain(spaced(items[0].text))} phase", items[-1], depth
                )
                self._within = outer
            case "unless":
                threat = self._link("threat", items[1].text) + self._given("threat", items[1], "(")
                attacker = f" from {self.of(items[2])}" if items[2] else ""
                lead = f"{self.of(items[0])} may react to {threat}{attacker}"
                yield Item(depth, f"{sentence(lead)}.")
                yield from self._nested("if it stands", items[3], depth + 1)
                if items[4] is not None:
                    yield from self._nested("if it is cancelled", items[4], depth + 1)
            case "note":
                yield Item(depth, plain(items[0].text))
            case "say":
                yield Item(depth, f"Announce: {in_quotes(items[0].text, self._with_gaps)}")
            case _ if (lead_in := self._lead_in(term)) is not None:
                yield from self._nested(lead_in, items[-1], depth)
            case _ if words := self._simple(term):
                yield Item(depth, f"{sentence(lead + words)}.")

    def _branches(self, term: Term, depth: int, lead: str) -> Iterator[Item]:
        while True:
            test, then, otherwise = term.items
            words = f"{lead}if {self.test(test)}"
            items = list(self._nested(words, then, depth))
            idle = [Item(depth, f"{sentence(words)}: Nothing happens.")] * (otherwise is not None)
            yield from items or idle
            if otherwise is None or [line.kind for line in otherwise.items] != ["if"]:
                break
            term, lead = otherwise.items[0], "otherwise, "
        if otherwise is not None:
            yield from self._nested("otherwise", otherwise, depth)

    def _lead_in(self, term: Term) -> str | None:
        first = term.items[0] if term.items else term
        match term.kind:
            case "while":
                return "over and over" if first.truth else f"as long as {self.test(first)}"
            case "for":
                return f"for each {self.phrases.selections.named(first)}"
            case "repeat":
                return f"do this {self._number_of(first, 'times')}"
            case "sealed":
                choice = self._choice(first, term.items[1])
                return f"all at once and in secret, you each choose {choice}. Then each of you"
            case "case":
                return _CASES[first.text]
            case "deliver":
                return f"afterwards ({plain(spaced(first.text))})"
        return None

    def _simple(self, term: Term) -> str:
        """One sentence, or "" for a line that the options make idle."""
        items, of, tight = term.items, self.of, self.phrases.tight
        match term.kind:
            case "require":
                name = f" ({plain(spaced(items[0].text))})" if items[0] else ""
                return "" if items[1].truth else f"only if {self.test(items[1])}{name}"
            case "spend":
                is_free = (items[0].kind, items[0].text) == ("INT", "0")
                return "" if is_free else f"spend {tight(items[0])} of {of(items[1])}"
            case "let" | "assign":
                return self._assignment(term.kind, *items)
            case "increase":
                return f"add {of(items[1])} to {of(items[0])}"
            case "decrease":
                verb = "subtract" if items[0].type.kind == "int" else "remove"
                return f"{verb} {tight(items[1])} from {of(items[0])}"
            case "run":
                return self._run(term)
            case "move":
                return f"move {self._object(items[0])} {self._destination(items[1])}"
            case "draw":
                cards = "a card" if items[0].text == "1" else self._number_of(items[0], "cards")
                return f"draw {cards} from {tight(items[1])} {self._destination(items[2])}"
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
                way = self._link("payment", items[-1].text) + self._given("payment", items[-1], "(")
                deed = f"{acting(of(items[0]), term.kind)} {of(items[1])}{payee}"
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
                return f"the game ends at once, by {self._link('ending', items[0].text)}"
            case "end_turn":
                return "the turn ends at once"
            case "stop":
                return f"skip the rest of this {self._within}"
            case "return":
                is_test = items[0].type.kind == "bool" and items[0].truth is None
                return f"yes if {self.test(items[0])}" if is_test else of(items[0])
            case "source":
                return f"pay from {of(items[1])}"
            case "worth":
                return f"a {stressed('card')} counts for {of(items[0])}"
        assert term.kind in ("exempt", "optional"), term.kind
        verb = "cannot be paid" if term.kind == "exempt" else "need not be paid"
        test = "" if items[1].truth else f" if {self.test(items[1])}"
        return "" if items[1].truth is False else f"a {stressed('card')} {verb}{test}"

    def _ending(self, lines: Sequence[Term]) -> Iterator[str]:
        clauses = {line.kind: line.items[0] for line in lines}
        if test := clauses.get("when"):
            if test.truth is False:
                yield "never happens, with these rules and options"
                return
            yield "the game ends" + ("" if test.truth else f" if {self.test(test)}")
        if scores := clauses.get("scores"):
            loops = list(scores.items[1].items) if scores.kind == "mapped" else []
            if len(loops) == 1 and loops[0].items[2].is_built_in("seats", "players"):
                who = self.phrases.selections.named(loops[0])
                yield f"each {who} scores {self.of(scores.items[0])}"
            else:
                yield f"the scores, in the order of the seats, are {self.of(scores)}"
        if winners := clauses.get("winners"):
            if self.phrases.is_many(winners):
                yield f"the winners are {self.of(winners)}"
            elif winners.kind == "list" and not winners.items:
                yield "nobody wins"
            else:
                who = self.of(winners)
                yield "you win" if who == YOU else f"the winner is {who}"
        elif scores:
            yield "the highest score wins, and players who tie for it share the win"
        else:
            yield "nobody wins: the game is a draw"

    def _assignment(self, kind: str, target: Term, value: Term) -> str:
        if target.is_built_in("next_player") and value.kind != "none":
            return f"{acting(self.of(value), 'takes')} the next turn"
        if value.type.kind == "bool" and target.kind in FLAGS:
            flag = partial(self.phrases.conditions.flag, target, now=kind == "assign")
            if value.truth is not None:
                return flag(value.truth)
            return f"if {self.test(value)}, {flag(True)}; if not, {flag(False)}"
        if kind == "let":
            return f"let {self.of(target)} be {self.of(value)}"
        if value.kind in ("none", "list") and not value.items:
            return f"clear {self.of(target)}"
        return f"set {self.of(target)} to {self.of(value)}"

    def _object(self, term: Term) -> str:
        return self.phrases.tight(term) if term.kind == "choice" else self.of(term)

    def _number_of(self, count: Term, things: str) -> str:
        words = self.of(count)
        if match := re.fullmatch(r"(\d+)( \([^()]*\))?", words):
            return f"{match[1]} {things}{match[2] or ''}"
        return f"as many {things} as {self.phrases.tight(count)}"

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
        purpose = f", to {plain(spaced(verb.text))}" if verb else ""
        return article(self.phrases.selections.named(binder)) + purpose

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
            decision = self._link("decision", call.text) + self._given("decision", call, "(")
            words += f" from {decision}"
        if until is None:
            return words
        ends = listed([self._link("action", name.text) for name in until.items], "or")
        return f"{words} until {'you' if subject == YOU else 'they'} choose {ends}"

    def _link(self, kind: str, name: str) -> str:
        return in_quotes(spaced(name), partial(linked, anchor_of(kind, name)))

    def _run(self, call: Term) -> str:
        words = linked(anchor_of("procedure", call.text), spaced(call.text))
        if len(call.items) != 1:
            return words + self._given("procedure", call, ",")
        given, last = call.items[0], call.text.rpartition("_")[2]
        is_object = last == call.text and given.type.kind in ("card", "cards", "int")
        joint = "" if is_object or last in (*PREPOSITIONS, *PARTICLES) else "for "
        return f"{words} {joint}{'yourself' if given.is_built_in('me') else self._object(given)}"

    def _given(self, kind: str, call: Term, opening: str) -> str:
        """What a procedure, decision, threat or payment is given, by the names it has there."""
        part = self.rules.parts.get((kind, call.text))
        parameters = self.phrases.terms.parameters(part) if part else []
        given = []
        for parameter, argument in zip(parameters, call.items, strict=False):
            role = f"the {as_noun(spelt_out(parameter), parameter.type, stressed)[0]}"
            words = self.phrases.tight(argument)
            given.append(words if words == role else f"{words} as {role}")
        if not given:
            return ""
        return f" (with {listed(given)})" if opening == "(" else f", with {listed(given)}"
