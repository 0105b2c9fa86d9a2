"""Set out a game's parts in the order of a rulebook."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from rulelang import Game
from rulelang.engine import compilation_of
from rulelang.rulebook import components, endings, payments
from rulelang.rulebook.checked import Checked
from rulelang.rulebook.document import (
    Book,
    Chapter,
    Item,
    Section,
    anchor_of,
    plain,
    sentence,
    stressed,
)
from rulelang.rulebook.names import article
from rulelang.rulebook.occasions import Occasions
from rulelang.rulebook.phrases import Phrases
from rulelang.rulebook.sentences import Sentences
from rulelang.rulebook.terms import Term, Terms
from rulelang.rulebook.words import capitalised, spaced, table_sizes
from rulelang.runtime.machine import Mode
from rulelang.semantics.source import source_of
from rulelang.syntax.nodes import Node, children

_COURSE = {"setup": "Setting up", "round": "A round", "turn": "A turn"}
_IDLE = {
    **dict.fromkeys(("action", "reaction"), "Never allowed, with these rules and options."),
    "decision": "Never comes up, with these rules and options.",
    **dict.fromkeys(("trigger", "ending"), "Never happens, with these rules and options."),
}


def book_of(game: Game, players: int) -> Book:
    """The rules in force, with the cards that a table of this size uses."""
    layout = compilation_of(game).program(Mode(players)).layout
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
    for layer in compilation_of(game).layers:
        if layer.file.header.kind == "variant":
            notes = (node.name for node in layer.file.declarations if node.kind == "note")
            yield f"House rule: {layer.file.header.name}. {' '.join(notes)}".strip()


def _opening(game: Game, players: int) -> Iterator[str]:
    sizes = compilation_of(game).table_sizes()
    yield f"{' '.join(compilation_of(game).rules.notes)} For {table_sizes(sizes)} players.".strip()
    if len({tuple(compilation_of(game).program(Mode(size)).layout.names) for size in sizes}) > 1:
        yield f"The cards depend on the number of players, and are listed here for {players}."
    yield from _variants_in_force(game)


class _Parts:
    def __init__(self, game: Game, players: int) -> None:
        self.rules = compilation_of(game).rules
        checked = Checked(game, players)
        self.terms = Terms(game, checked)
        rows = components.row_names(compilation_of(game).program(Mode(players)).layout)
        self.phrases = Phrases(game, self.terms, rows)
        self.occasions = Occasions(self.rules, checked, self.phrases)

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
        if self.occasions.is_idle(node):
            self.phrases.begin(parameters)
            items = [Item(0, _IDLE[node.kind])]
        else:
            is_chosen = node.kind in ("action", "reaction")
            binders = list(map(self.terms.of, children(node.items[1]))) if is_chosen else []
            lines = self.terms.lines(node.lines)
            self.phrases.begin([*parameters, *binders, *lines], is_setup=node.kind == "setup")
            opening = [*self.occasions.of(node, lines)]
            opening += [f"choose {article(self.phrases.selections.named(b))}" for b in binders]
            items = [Item(0, f"{sentence(words)}.") for words in opening]
            items += self._body(node.kind, lines)
        title = _COURSE.get(node.kind) or plain(capitalised(spaced(node.name)))
        if names := [stressed(spaced(self.phrases.called(name))) for name in parameters]:
            title += f" ({', '.join(names)})"
        source = "\n".join(map(plain, source_of(node)))
        return Section(_anchor(node), title, plain(node.note), tuple(items), source=source)

    def _body(self, kind: str, lines: list[Term]) -> list[Item]:
        sentences = Sentences(self.phrases, self.rules, kind)
        if kind == "ending":
            return list(endings.result(sentences, lines))
        if kind == "payment":
            return list(payments.payment(sentences, lines))
        items = list(sentences.block(lines, 0))
        is_a_deed = kind in ("procedure", "trigger", "setup")
        return items or [Item(0, "Nothing happens, with these rules and options.")] * is_a_deed


def _anchor(node: Node) -> str:
    if node.kind in _COURSE:
        return node.kind
    return anchor_of("define" if node.kind == "measure" else node.kind, node.name)
