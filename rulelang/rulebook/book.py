"""Set out a game's parts in the order of a rulebook."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from rulelang import Game
from rulelang.rulebook import components
from rulelang.rulebook.checked import Checked
from rulelang.rulebook.document import (
    Book,
    Chapter,
    Item,
    Section,
    anchor_of,
    in_quotes,
    linked,
    plain,
    sentence,
    stressed,
)
from rulelang.rulebook.names import article
from rulelang.rulebook.phrases import Phrases
from rulelang.rulebook.sentences import Sentences
from rulelang.rulebook.source import source_of
from rulelang.rulebook.terms import Term, Terms
from rulelang.rulebook.words import capitalised, listed, spaced, table_sizes
from rulelang.runtime.machine import Mode
from rulelang.semantics.parts import named_lines
from rulelang.syntax.nodes import Node, children

_COURSE = {"setup": "Setting up", "round": "A round", "turn": "A turn"}
_IDLE = {
    **dict.fromkeys(("action", "reaction"), "Never allowed, with these rules and options."),
    **dict.fromkeys(("trigger", "ending"), "Never happens, with these rules and options."),
}


def book_of(game: Game, players: int) -> Book:
    """The rules in force, with the cards that a table of this size uses."""
    layout = game._machine(Mode(players)).layout
    parts = _Parts(game, players)
    chapters = {
        "The cards": list(components.cards(game, layout)),
        "The table": [
            *components.holdings(game, parts.phrases),
            *components.tables(game, layout, parts.names_used_in_play()),
        ],
        "The course of the game": parts.sections(*_COURSE),
        "Actions": parts.sections("action"),
        "Decisions": parts.sections("decision"),
        "Reactions": parts.sections("threat", "reaction"),
        "Paying": parts.sections("payment"),
        "What happens by itself": parts.sections("trigger"),
        "The end of the game": parts.sections("ending"),
    }
    helpers = parts.referred_to(section for found in chapters.values() for section in found)
    chapters["How things are done"] = [s for s in helpers if s.anchor.startswith("procedure")]
    chapters["Terms"] = [s for s in helpers if s.anchor.startswith("define")]
    chapters["Options"] = list(components.options(game))
    filled = (Chapter(title, tuple(sections)) for title, sections in chapters.items())
    opening = tuple(map(plain, _opening(game, players)))
    return Book(plain(game.title), opening, tuple(c for c in filled if c.sections))


def _variants_in_force(game: Game) -> Iterator[str]:
    for layer in game._layers:
        if layer.file.header.kind == "variant":
            notes = (node.name for node in layer.file.declarations if node.kind == "note")
            yield f"House rule: {layer.file.header.name}. {' '.join(notes)}".strip()


def _opening(game: Game, players: int) -> Iterator[str]:
    sizes = game._table_sizes()
    yield f"{' '.join(game._rules.notes)} For {table_sizes(sizes)} players.".strip()
    others = (game._machine(Mode(size)).layout for size in (sizes[0], sizes[-1]))
    if any(other.names != game._machine(Mode(players)).layout.names for other in others):
        yield f"The cards depend on the number of players, and are listed here for {players}."
    yield from _variants_in_force(game)


class _Parts:
    def __init__(self, game: Game, players: int) -> None:
        self.rules = game._rules
        self.checked = Checked(game, players)
        self.terms = Terms(game, self.checked)
        rows = components.row_names(game._machine(Mode(players)).layout)
        self.phrases = Phrases(game, self.terms, rows)
        self.sentences = Sentences(self.phrases, self.rules)

    def names_used_in_play(self) -> set[str]:
        """What only measures or deck lines use is nothing that players need to look up."""
        helpers = {node.name: node for node in self.rules.all("define", "procedure")}
        skipped = ("define", "procedure", "measure", "table", "deck")
        pending = [node for (kind, _), node in self.rules.parts.items() if kind not in skipped]
        pending += self.rules.settings.values()
        used: set[str] = set()
        while pending:
            names = {node.text for node in pending.pop().walk() if node.kind == "NAME"} - used
            used |= names
            pending += [helpers[name] for name in names & helpers.keys()]
        return used

    def sections(self, *kinds: str) -> list[Section]:
        return [self._section(node) for kind in kinds for node in self.rules.all(kind)]

    def referred_to(self, sections: Iterable[Section]) -> list[Section]:
        """The procedures and formulas that these sections lead to, in the order of the rules."""
        helpers = {_anchor(node): node for node in self.rules.all("procedure", "define", "measure")}
        found: dict[str, Section] = {}
        pending = list(sections)
        while pending:
            for anchor in pending.pop().links:
                if anchor in helpers and anchor not in found:
                    found[anchor] = self._section(helpers[anchor])
                    pending.append(found[anchor])
        return [found[anchor] for anchor in helpers if anchor in found]

    def _section(self, node: Node) -> Section:
        parameters = self.terms.parameters(node)
        if self.checked.is_idle(node):
            self.phrases.begin(parameters)
            items = [Item(0, _IDLE[node.kind])]
        else:
            is_chosen = node.kind in ("action", "reaction")
            binders = list(map(self.terms.of, children(node.items[1]))) if is_chosen else []
            lines = self.terms.lines(node.lines)
            self.phrases.begin([*parameters, *binders, *lines])
            items = [*self._preamble(node, binders, lines), *self.sentences.part(node.kind, lines)]
        title = _COURSE.get(node.kind) or plain(capitalised(spaced(node.name)))
        if names := [stressed(spaced(self.phrases.called(name))) for name in parameters]:
            title += f" ({', '.join(names)})"
        source = "\n".join(map(plain, source_of(node)))
        return Section(_anchor(node), title, plain(node.note), tuple(items), source=source)

    def _preamble(self, node: Node, binders: list[Term], lines: list[Term]) -> Iterator[Item]:
        """When a part applies, and what the player chooses."""
        if node.kind in ("action", "reaction"):
            homes = [name.text for name in children(node.items[2])]
            if node.kind == "reaction":
                yield Item(0, f"In answer to {listed(list(map(self._part, homes)), 'or')}.")
            else:
                places = [*map(self._during, homes)] or ["in your turn"]
                yield Item(0, f"{sentence(listed(places, 'or'))}.")
            for binder in binders:
                yield Item(0, f"Choose {article(self.phrases.selections.named(binder))}.")
        elif node.kind in ("decision", "threat"):
            kind = "action" if node.kind == "decision" else "reaction"
            answers = [
                self._part(other.name, kind)
                for other in self.rules.all(kind)
                if node.name in (name.text for name in children(other.items[2]))
                and not self.checked.is_idle(other)
            ]
            answers += [in_quotes("decline")] * (node.kind == "threat")
            yield Item(0, f"The choices: {listed(answers, 'or') or 'none'}.")
        elif node.kind == "ending" and not any(line.kind == "when" for line in lines):
            yield Item(0, "The game ends this way when another rule says so.")
        elif node.kind in ("trigger", "ending"):
            moments = children(node.items[1])
            when = listed(list(map(self._moment, moments))) or "after each turn"
            if any(term.is_built_in("me", "opponents") for line in lines for term in line.walk()):
                is_turn = all(moment.name == "turn" for moment in moments)
                who = "whose turn it is" if is_turn else "concerned"
                when += f" ({in_quotes('you')} is the player {who})"
            yield Item(0, f"{sentence('checked ' * (node.kind == 'ending') + when)}.")

    def _is_phase(self, name: str) -> bool:
        lines = (line for node in self.rules.all("round", "turn") for line in named_lines(node))
        return any(line.kind == "phase" and own == name for own, line in lines)

    def _during(self, name: str) -> str:
        if self._is_phase(name):
            return f"in {self._part(name)}"
        return "in your turn" if name == "turn" else self.sentences.during(name)

    def _part(self, name: str, *kinds: str) -> str:
        if not kinds and self._is_phase(name):
            return f"the {plain(spaced(name))} phase"
        kinds = kinds or ("decision", "threat", "action", "reaction", "procedure", "payment")
        kind = next((kind for kind in kinds if (kind, name) in self.rules.parts), "")
        return in_quotes(spaced(name), partial(linked, anchor_of(kind, name)))

    def _moment(self, moment: Node) -> str:
        when, _, each = moment.kind.partition("_")
        if moment.name in ("turn", "round"):
            return f"{when} each {'action of the ' * bool(each)}{moment.name}"
        return f"{when} {'each action of ' * bool(each)}{self._part(moment.name)}"


def _anchor(node: Node) -> str:
    if node.kind in _COURSE:
        return node.kind
    return anchor_of("define" if node.kind == "measure" else node.kind, node.name)
