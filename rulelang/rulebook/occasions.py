"""When a part applies: the lines that open its section."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence

from rulelang.rulebook.checked import Checked
from rulelang.rulebook.document import anchor_of, in_quotes, linked, plain, reference
from rulelang.rulebook.phrases import Phrases
from rulelang.rulebook.terms import Term
from rulelang.rulebook.words import listed, spaced
from rulelang.semantics.parts import Rules
from rulelang.syntax.nodes import Node, children

_KINDS = ("action", "reaction", "procedure", "payment")
_ASKING = ("decision", "threat", "payment")
#: A moment's kind, such as "after_each", and the name of what it is a moment of.
_Moment = tuple[str, str]


class Occasions:
    def __init__(self, rules: Rules, checked: Checked, phrases: Phrases) -> None:
        self.rules = rules
        self.checked = checked
        self.phrases = phrases
        nodes = [node for part in rules.parts.values() for node in part.walk()]
        self._phases = {node.name for node in nodes if node.kind == "phase"}
        self._forced = {node.name for node in nodes if node.kind == "end_by"}
        self._can_jump = any(n.kind == "assign" and n.items[0].text == "next_player" for n in nodes)

    def is_idle(self, part: Node) -> bool:
        """Whether, with these options, a part has no place in the game."""
        match part.kind:
            case "decision":
                return not self._answers(part)
            case "action":
                return part not in self._reachable
            case "ending" if part.name not in self._forced:
                return not self._tried_at(part)
        return self._is_barred(part)

    def _is_barred(self, part: Node) -> bool:
        guards = (line.items[1] for line in part.lines if line.kind == "require")
        return self.checked.is_idle(part) or any(map(self._is_false, guards))

    @functools.cached_property
    def _reachable(self) -> set[Node]:
        """The actions that can be legal, without those that only a barred action would ask for."""
        waiting = [action for action in self.rules.all("action") if not self._is_barred(action)]
        found = [part for (kind, _), part in self.rules.parts.items() if kind != "action"]
        asked, reachable = {"turn", *self._phases}, set()
        while found:
            asks = (node for part in found for node in part.walk() if node.kind == "acts")
            asked |= {node.items[1].name for node in asks if node.items[1]}
            found = [a for a in waiting if a not in reachable and not asked.isdisjoint(_homes(a))]
            reachable.update(found)
        return reachable

    def of(self, part: Node, lines: Sequence[Term]) -> Iterator[str]:
        match part.kind:
            case "action":
                yield listed([*map(self._during, _homes(part))], "or")
            case "reaction":
                threats = [reference("threat", name.text) for name in children(part.items[2])]
                yield f"in answer to {listed(threats, 'or')}"
            case "decision" | "threat":
                yield f"the choices: {listed(self._answers(part), 'or')}"
            case "trigger":
                yield self._when(_moments(part), lines)
            case "ending":
                yield from self._ending(part, lines)
            case "round":
                yield "rounds follow one another until the game ends"
            case "turn" if not self.rules.one("round"):
                unless = ", unless a rule says who takes the next turn" * self._can_jump
                yield f"turns go clockwise from the first seat (p1){unless}"

    def _is_false(self, test: Node) -> bool:
        return self.phrases.terms.of(test).truth is False

    def _answers(self, question: Node) -> list[str]:
        kind = "action" if question.kind == "decision" else "reaction"
        answers = [
            reference(kind, other.name)
            for other in self.rules.all(kind)
            if question.name in (name.text for name in children(other.items[2]))
            and not self.is_idle(other)
        ]
        return answers + [in_quotes("decline")] * (question.kind == "threat")

    def _ending(self, ending: Node, lines: Sequence[Term]) -> Iterator[str]:
        moments = self._tried_at(ending)
        if moments:
            endings = self.rules.all("ending")
            rivals = [
                reference("ending", other.name)
                for other in endings[: endings.index(ending)]
                if set(self._tried_at(other)) & set(moments)
            ]
            unless = f", unless {listed(rivals, 'or')} has ended the game" * bool(rivals)
            yield f"checked {self._when(moments, lines)}{unless}"
            tests = [line.items[0] for line in lines if line.kind == "when"]
            condition = "".join(f" if {self.phrases.test(t)}" for t in tests if not t.truth)
            yield f"the game ends{condition}"
        if ending.name in self._forced:
            yield f"the game {'also ' * bool(moments)}ends this way when another rule says so"

    def _tried_at(self, ending: Node) -> list[_Moment]:
        """The moments at which an ending can end the game by itself."""
        tests = [line.items[0] for line in ending.lines if line.kind == "when"]
        if self.checked.is_idle(ending) or any(map(self._is_false, tests)):
            return []
        return _moments(ending) or [("after", "turn")] * bool(tests)

    def _when(self, moments: list[_Moment], lines: Sequence[Term]) -> str:
        words = listed([self._moment(*moment) for moment in moments])
        if not self.phrases.terms.mention_me(lines):
            return words
        who = "concerned"
        if all(name == "turn" and "_" not in kind for kind, name in moments):
            who = "whose turn it is"
        elif all("_" in kind or ("action", name) in self.rules.parts for kind, name in moments):
            who = "who acts"
        return f"{words} ({in_quotes('you')} is the player {who})"

    def _moment(self, kind: str, name: str) -> str:
        when, _, each = kind.partition("_")
        if name in ("turn", "round"):
            return f"{when} each {'action of the ' * bool(each)}{name}"
        if name == "setup":
            return f"{when} setting up"
        kinds = (k for k in (_ASKING if each else _KINDS) if (k, name) in self.rules.parts)
        thing = _phase(name) if name in self._phases else reference(next(kinds, ""), name)
        return f"{when} {'each action of ' * bool(each)}{thing}"

    def _during(self, name: str) -> str:
        if name in self._phases:
            return f"in {_phase(name)}"
        if name == "turn":
            return "in your turn"
        if name.partition("_")[0].endswith("ing"):
            return f"when {linked(anchor_of('decision', name), spaced(name))}"
        return f"in the {reference('decision', name)} decision"


def _homes(action: Node) -> list[str]:
    return [name.text for name in children(action.items[2])] or ["turn"]


def _moments(part: Node) -> list[_Moment]:
    return [(moment.kind, moment.name) for moment in children(part.items[1])]


def _phase(name: str) -> str:
    return f"the {plain(spaced(name))} phase"
