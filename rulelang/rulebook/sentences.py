"""Statements and clauses in English, as the lines of a nested list."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from rulelang.rulebook.document import Item, linked, plain, sentence, stressed
from rulelang.rulebook.phrases import YOU, Phrases, acting, anchor_of, article
from rulelang.rulebook.source import source_of
from rulelang.rulebook.words import listed, spaced
from rulelang.syntax.nodes import Node, children

_PLAIN = {
    "stop": "stop here",
    "end_turn": "the turn ends at once",
    "take_turns": "take turns, clockwise",
    "cancel": "cancel it; the other side may react in turn",
}
_ENDS = {"onto": "to", "on_top": "to the top of", "underneath": "to the bottom of"}
_CASES = {"short": "if the payer cannot cover the amount", "overpaid": "if too much was paid"}


class Sentences:
    def __init__(self, phrases: Phrases) -> None:
        self.phrases = phrases
        self.of = phrases.of
        self.test = phrases.test

    def block(self, lines: Iterable[Node], depth: int = 0) -> Iterator[Item]:
        for line in lines:
            yield from self._line(line, depth)

    def _nested(self, lead: str, block: Node, depth: int) -> Iterator[Item]:
        """A lead-in and its block, on one line if the block has only one."""
        items = list(self.block(block.items, depth + 1))
        if len(items) == 1:
            yield Item(depth, f"{sentence(lead)}: {items[0].words}")
        elif items:
            yield from (Item(depth, f"{sentence(lead)}:"), *items)

    def _line(self, node: Node, depth: int) -> Iterator[Item]:
        items = node.items
        match node.kind:
            case "if":
                yield from self._branches(node, depth)
            case "step":
                yield from self.block(items[-1].items, depth)
            case "unless":
                threat = self.called("threat", items[1])
                attacker = f" from {self.of(items[2])}" if items[2] else ""
                lead = f"{self.of(items[0])} may react to {threat}{attacker}. If it stands"
                yield from self._nested(lead, items[3], depth)
                if items[4] is not None:
                    yield from self._nested("if it is cancelled", items[4], depth)
            case "note":
                yield Item(depth, plain(node.name))
            case "say":
                return
            case _ if (lead_in := self._lead_in(node)) is not None:
                yield from self._nested(lead_in, items[-1], depth)
            case _ if (words := self._simple(node)) is not None:
                yield from [Item(depth, f"{sentence(words)}.")] * bool(words)
            case _:
                for line in source_of(node):
                    yield Item(depth + (len(line) - len(line.lstrip())) // 4, plain(line.strip()))

    def _branches(self, node: Node, depth: int, lead: str = "") -> Iterator[Item]:
        """A choice between blocks, without those that the options rule out."""
        test, then, otherwise = node.items
        answer = self.phrases.settled(test)
        if answer is None:
            items = list(self._nested(f"{lead}if {self.test(test)}", then, depth))
            if otherwise is not None and not items:
                items = [
                    Item(depth, f"{sentence(f'{lead}if {self.test(test)}')}: Nothing happens.")
                ]
            yield from items
            lead = "otherwise, "
        rest = then if answer else otherwise
        if rest is None:
            return
        if not answer and [line.kind for line in rest.items] == ["if"]:
            yield from self._branches(rest.items[0], depth, lead)
        elif lead:
            yield from self._nested("otherwise", rest, depth)
        else:
            yield from self.block(rest.items, depth)

    def _lead_in(self, node: Node) -> str | None:
        first = node.items[0] if node.items else node
        match node.kind:
            case "while":
                return f"as long as {self.test(first)}"
            case "for":
                return f"for each {self.phrases.ranging(first)}"
            case "repeat":
                return f"do this {self.of(first)} times"
            case "phase":
                return f"the {plain(spaced(node.name))} phase"
            case "sealed":
                choice = self._choice(first, node.items[1])
                return f"all at once and in secret, you each choose {choice}. Then each of you"
            case "case":
                return _CASES.get(node.name, f"when {plain(node.name)}")
            case "deliver":
                return f"afterwards ({plain(spaced(node.name))})"
        return None

    def _simple(self, node: Node) -> str | None:
        """One sentence; "" for a line that the options make idle; None if it has no wording."""
        items, of = node.items, self.of
        match node.kind:
            case "require":
                if self.phrases.settled(items[1]):
                    return ""
                name = f" ({plain(spaced(node.name))})" if items[0] else ""
                return f"only if {self.test(items[1])}{name}"
            case "spend":
                return f"spend {of(items[0])} of {of(items[1])}"
            case "let":
                return f"{stressed(spaced(node.name))} is {of(items[2])}"
            case "assign":
                return f"{of(items[0])} becomes {of(items[1])}"
            case "increase":
                return f"add {of(items[1])} to {of(items[0])}"
            case "decrease":
                return f"take {of(items[1])} from {of(items[0])}"
            case "run":
                return self.called("procedure", node)
            case "move":
                return f"move {self.phrases.among(items[0])} {self._destination(items[1])}"
            case "draw":
                count = of(items[0])
                cards = "a card" if count == "1" else f"{count} cards" if count.isdigit() else ""
                route = f"from {of(items[1])} {self._destination(items[2])}"
                return f"draw {cards} {route}" if cards else f"draw cards {route}: {count}"
            case "shuffle" | "eliminate":
                return f"{node.kind} {of(items[0])}"
            case "reveal":
                audience = of(items[1]) if items[1] else "everyone"
                return f"show {self.phrases.among(items[0])} to {audience}"
            case "acts":
                return self._acts(*items)
            case "chooses":
                return f"{acting(of(items[0]), 'choose')} {self._choice(items[1], items[2])}"
            case "may_choose":
                return f"{of(items[0])} may choose {self._choice(items[1], items[2])}"
            case "pays":
                payee = f" to {of(items[2])}" if items[2] else ""
                way = self.called("payment", items[3])
                return f"{acting(of(items[0]), 'pay')} {of(items[1])}{payee}, as {way}"
            case "pay":
                return "pay all that can be paid" if node.name == "everything" else "pay nothing"
            case "cancel" if items[0] is not None:
                return "cancel it, with no answer possible"
            case "take_turns" if items[0] is not None:
                return f"take turns, clockwise, until {self.test(items[0])}"
            case "end_by":
                return f"the game ends: {linked(anchor_of('ending', node.name), spaced(node.name))}"
            case "return":
                return f"it is {of(items[0])}"
        return _PLAIN.get(node.kind) or self._clause(node)

    def _clause(self, node: Node) -> str | None:
        """A line of a payment or an ending."""
        last = node.items[-1] if node.items else node
        match node.kind:
            case "source":
                return f"pay from {self.phrases.among(last)}"
            case "worth":
                return f"a card counts for {self.of(last)}"
            case "exempt":
                return f"a card cannot be paid if {self.test(last)}"
            case "optional":
                return f"a card need not be paid if {self.test(last)}"
            case "when":
                return f"the game ends if {self.test(last)}"
            case "winners":
                return f"who wins: {self.of(last)}"
            case "scores":
                return f"the scores: {self.of(last)}"
        return None

    def _choice(self, binder: Node, verb: Node | None) -> str:
        purpose = f", to {plain(spaced(verb.text))}" if verb else ""
        return article(self.phrases.ranging(binder)) + purpose

    def _destination(self, node: Node) -> str:
        if node.kind in _ENDS:
            return f"{_ENDS[node.kind]} {self.of(node.items[0])}"
        call, home = node.items
        fields = ", ".join(map(self.of, children(call.items[1])))
        group = plain(call.name.lower()) + f" ({fields})" * bool(fields)
        return f"to a new {group} in {self.of(home)}"

    def _acts(self, who: Node, call: Node | None, until: Node | None) -> str:
        subject = self.of(who)
        where = f" of {self.called('decision', call)}" if call else ""
        if until is None:
            return f"{acting(subject, 'take')} one action{where}"
        names = [linked(anchor_of("action", n.text), spaced(n.text)) for n in children(until)]
        choosing = "you choose" if subject == YOU else "they choose"
        return f"{acting(subject, 'take')} actions{where} until {choosing} {listed(names, 'or')}"

    def called(self, kind: str, call: Node) -> str:
        """A link to a procedure, decision, threat or payment, with what it is given."""
        words = linked(anchor_of(kind, call.name), spaced(call.name))
        part = self.phrases.rules.parts.get((kind, call.name))
        parameters = children(part.items[1]) if part else []
        given = [
            self.of(argument)
            if argument.text == parameter.name or len(parameters) == 1
            else f"{plain(spaced(parameter.name))}: {self.of(argument)}"
            for parameter, argument in zip(parameters, children(call.items[1]), strict=False)
        ]
        return f"{words} ({'; '.join(given)})" if given else words
