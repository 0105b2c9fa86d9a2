"""Set out a game's parts in the order of a rulebook."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from rulelang import Game
from rulelang.rulebook import components
from rulelang.rulebook.document import (
    Book,
    Chapter,
    Item,
    Section,
    linked,
    plain,
    sentence,
    stressed,
)
from rulelang.rulebook.phrases import Phrases, anchor_of, article
from rulelang.rulebook.sentences import Sentences
from rulelang.rulebook.source import source_of
from rulelang.rulebook.words import capitalised, listed, spaced, table_sizes
from rulelang.runtime.machine import Mode
from rulelang.semantics.parts import named_lines
from rulelang.syntax.nodes import Node, children

_COURSE = {"setup": "Setting up", "round": "A round", "turn": "A turn"}
#: Names that the language binds inside a part of each kind.
_GIVEN = {
    "payment": ("payer", "payee", "amount", "paid", "picked", "card"),
    "reaction": ("attacker", "defender", "answers"),
}


def book_of(game: Game, players: int) -> Book:
    """The rules in force, with the cards that a table of this size uses."""
    layout = game._machine(Mode(players)).layout
    parts = _Parts(game)
    chapters = {
        "The cards": components.cards(game, layout),
        "The table": [
            *components.holdings(game, parts.phrases),
            *components.tables(game, layout, parts.used),
        ],
        "The course of the game": parts.sections(*_COURSE),
        "Actions": parts.sections("action"),
        "Decisions": parts.sections("decision"),
        "Reactions": parts.sections("threat", "reaction"),
        "Paying": parts.sections("payment"),
        "What happens by itself": parts.sections("trigger"),
        "The end of the game": parts.sections("ending"),
        "How things are done": parts.sections("procedure"),
        "Terms": parts.sections("define"),
        "Options": components.options(game),
    }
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
    def __init__(self, game: Game) -> None:
        self.rules = game._rules
        self.phrases = Phrases(game._rules, game.options)
        self.sentences = Sentences(self.phrases)
        self.used = self._names_used_in_play()

    def _names_used_in_play(self) -> set[str]:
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
        nodes = [node for kind in kinds for node in self.rules.all(kind)]
        wanted = (n for n in nodes if n.kind not in ("define", "procedure") or n.name in self.used)
        return [self._section(node) for node in wanted]

    def _section(self, node: Node) -> Section:
        self.phrases.locals = self._locals_of(node)
        items = (*self._preamble(node), *self.sentences.block(node.lines))
        source = "\n".join(map(plain, source_of(node)))
        self.phrases.locals = set()
        if node.kind in _COURSE:
            return Section(node.kind, _COURSE[node.kind], plain(node.note), items, source=source)
        title = plain(capitalised(spaced(node.name)))
        lists = [item for item in node.items if item is not None and item.kind == "params"]
        if names := [stressed(spaced(p.name)) for given in lists for p in children(given)]:
            title += f" ({', '.join(names)})"
        return Section(
            anchor_of(node.kind, node.name), title, plain(node.note), items, source=source
        )

    def _locals_of(self, part: Node) -> set[str]:
        """The names that a part binds, and those that it is lent by what it belongs to."""
        names = set(_GIVEN.get(part.kind, ()))
        for node in part.walk():
            if node.kind in ("binder", "param", "let"):
                names.add(node.name)
            elif node.kind in ("filtered", "keyed") and node.items[0].kind == "in":
                names.add(node.items[0].items[0].text)
        headings = (i for i in part.items if i is not None and i.kind in ("names", "moments"))
        lenders = {node.text for heading in headings for node in heading.walk()}
        for (kind, name), other in self.rules.parts.items():
            if name in lenders and other is not part and other.kind != "held":
                lists = (i for i in other.items if i and i.kind in ("params", "binders"))
                names.update(item.name for given in lists for item in children(given))
                names.update(_GIVEN.get(kind, ()))
        return names

    def _preamble(self, node: Node) -> Iterator[Item]:
        """When a part applies, and what the player chooses."""
        if node.kind in ("action", "reaction"):
            _, binders, homes, _ = node.items
            places = [self._home(name.text) for name in children(homes)] or ["your turn"]
            lead = "in answer to" if node.kind == "reaction" else "in"
            yield Item(0, f"{sentence(lead)} {listed(places, 'or')}.")
            if choices := [article(self.phrases.ranging(binder)) for binder in children(binders)]:
                yield Item(0, f"Choose {'; and '.join(choices)}.")
        elif node.kind in ("decision", "threat"):
            kind = "action" if node.kind == "decision" else "reaction"
            answers = [
                linked(anchor_of(kind, other.name), spaced(other.name))
                for other in self.rules.all(kind)
                if node.name in (name.text for name in children(other.items[2]))
            ]
            answers += ["decline"] * (node.kind == "threat")
            yield Item(0, f"The choices: {listed(answers, 'or')}.")
        elif node.kind == "trigger" or (node.kind == "ending" and _has_a_test(node)):
            moments = list(map(self._moment, children(node.items[1]))) or ["after each turn"]
            lead = "checked " * (node.kind == "ending")
            yield Item(0, f"{sentence(lead + listed(moments))}.")

    def _phases(self) -> Iterable[str]:
        flow = self.rules.all("round", "turn")
        return [name for node in flow for name, line in named_lines(node) if line.kind == "phase"]

    def _home(self, name: str) -> str:
        if name in self._phases():
            return f"the {plain(spaced(name))} phase"
        kinds = ("decision", "threat", "action", "reaction", "procedure", "payment")
        kind = next((kind for kind in kinds if (kind, name) in self.rules.parts), None)
        return linked(anchor_of(kind, name), spaced(name)) if kind else plain(spaced(name))

    def _moment(self, moment: Node) -> str:
        when, _, each = moment.kind.partition("_")
        if moment.name in ("turn", "round"):
            return f"{when} each {'action of the ' * bool(each)}{moment.name}"
        return f"{when} {'each action of ' * bool(each)}{self._home(moment.name)}"


def _has_a_test(ending: Node) -> bool:
    return any(line.kind == "when" for line in ending.lines)
