"""Apply each file's additions and changes to the parts of the files below it."""

from __future__ import annotations

from rulelang import limits
from rulelang.errors import Problem, RulesError, a, suggestion
from rulelang.semantics.extension import extended, lines_in, restored, swept, with_cells
from rulelang.semantics.layers import Layer
from rulelang.semantics.ledger import Ledger, Path
from rulelang.semantics.parts import CLAIMS, EDITS, SINGLE, Key, Rules, key_of
from rulelang.syntax.nodes import Node

_KINDS = (
    *"option require table card group deck zone var groups define procedure phase".split(),
    *"decision threat action reaction payment trigger ending measure".split(),
    *CLAIMS,
)
_WITHOUT_LINES = ("option", "zone", "var", "groups", "require", *SINGLE[:3])


def apply(layers: list[Layer], with_claims: bool) -> Rules:
    """Merge a game's files. Without claims, invariants and scenarios are left out."""
    game = [layer.file for layer in layers if _is_a(layer, "game")][-1]
    merger = _Merger(Rules(game.header, [], {}, {}), with_claims)
    problems: list[Problem] = []
    for layer in layers:
        merger.ledger.layer = layer
        for index, node in enumerate(layer.file.declarations):
            try:
                if node.kind == "note":
                    merger.rules.notes.extend([node.name] * (layer.file is game))
                elif node.kind in ("game", "variant", "library"):
                    if index:
                        raise node.fault(f"'{node.kind}' belongs on the first line of a file")
                elif node.kind != "use":
                    merger.take(node)
            except RulesError as error:
                problems += error.problems
    if problems:
        raise RulesError(problems[: limits.PROBLEMS])
    return merger.finished()


def _is_a(layer: Layer, kind: str) -> bool:
    return any(node.kind == kind for node in layer.file.declarations[:1])


class _Merger:
    def __init__(self, rules: Rules, with_claims: bool) -> None:
        self.rules = rules
        self.parts = rules.parts
        self.with_claims = with_claims
        self.ledger = Ledger()
        #: Removed parts, kept so that a variant which changes one too is seen to clash.
        self.gone: dict[Key, Node] = {}
        self.extended: set[Key] = set()
        #: The cell or card that each `set` line in force is about.
        self.targets: dict[str, Path] = {}

    def finished(self) -> Rules:
        for key in self.extended & self.parts.keys():
            self.parts[key] = swept(self.parts[key])
        for words, path in self.targets.items():
            if words in self.rules.settings and self.ledger.is_overridden(
                path, self.rules.settings[words]
            ):
                del self.rules.settings[words]
        return self.rules

    def take(self, node: Node) -> None:
        part = node.items[0] if node.kind in ("replace", "extend") else node
        if not self.with_claims and (node.name if node.kind == "remove" else part.kind) in CLAIMS:
            return
        if node.kind == "remove" and node.items[2] and not self._has(node.name, node.items[1].text):
            return
        if part.kind == "each":
            self._take_holdings(part)
        elif node.kind == "set":
            self._set(node)
        elif part.kind == "phase" or (node.kind == "remove" and node.name == "phase"):
            self._take_phase(node, part)
        elif node.kind == "remove":
            if node.name not in _KINDS:
                kinds = suggestion(node.name, _KINDS) or ", like 'remove action bank'"
                raise node.items[0].fault(f"say what kind of part to remove{kinds}")
            self._remove(self._find((node.name, node.items[1].text), node.items[1]), node)
        elif node.kind == "replace":
            self._replace(self._find(key_of(part), part), part)
        elif node.kind == "extend":
            self._extend(self._find(key_of(part), part), part)
        else:
            self._add(part)

    def _set(self, node: Node) -> None:
        target = node.items[0]
        words = target.span.words
        self.ledger.claim(("set", words), node)
        self.rules.settings[words] = node
        if target.kind == "attribute":
            owner, field = target.items
            kind = "deck" if owner.kind == "TEXT" else "table"
            for key, part in (*self.gone.items(), *self.parts.items()):
                if key[0] == kind and any(f.trail == (owner.text,) for f in lines_in(part)):
                    self.targets[words] = (*key, owner.text, field.text)
                    self.ledger.claim(self.targets[words], node)

    def _find(self, key: Key, place: Node) -> Key:
        kind, name = key
        names = [other for other_kind, other in [*self.parts, *self.gone] if other_kind == kind]
        held = [other for other in names if other.endswith(f".{name}")]
        if name in names or (len(held) == 1 and kind != "scenario"):
            return kind, name if name in names else held[0]
        if kind in SINGLE:
            raise place.fault(f"the game has no '{kind}' to change; write it as a new one")
        for deck in self.rules.all("deck") if kind == "card" else ():
            if any(found.trail == (name,) for found in lines_in(deck)):
                how = f"write 'remove \"{name}\"' under 'extend deck {deck.name}:'"
                raise place.fault(f"'card' goes with a card type; to take out these cards, {how}")
        others = [other_kind for other_kind, other in self.parts if other == name]
        is_bare = kind != "scenario" and "." not in name
        near = suggestion(name, (n.rpartition(".")[2] for n in names) if is_bare else names)
        hint = f", but there is {a(others[0])} of that name" if others else near
        raise place.fault(f"there is no {kind} called '{name}'{hint}")

    def _has(self, kind: str, name: str) -> bool:
        if kind == "phase":
            lines = (found for flow in self.rules.all("round", "turn") for found in lines_in(flow))
            return any(found.trail[-1] == name and not found.is_gone for found in lines)
        return any(k == kind and name in (n, n.partition(".")[2]) for k, n in self.parts)

    def _add(self, node: Node) -> None:
        key = key_of(node)
        if key in self.parts:
            what = f"'{node.span.words.split()[0]}' part" if key[0] in SINGLE else ""
            what = a(what.replace(":", "") or f"{key[0]} '{key[1]}'")
            how = "'replace'" if key[0] in _WITHOUT_LINES else "'replace' or 'extend'"
            message = f"there is already {what}; to change it, write {how} first"
            raise node.fault(message, self.parts[key])
        self.parts[key] = _whole(node)
        self.gone.pop(key, None)

    def _remove(self, key: Key, node: Node) -> None:
        self.ledger.claim(("set", key[1]) if key[0] == "option" else key, node)
        if key in self.parts:
            self.gone[key] = self.parts.pop(key)
        if key[0] == "option":
            self.rules.settings.pop(key[1], None)

    def _replace(self, key: Key, node: Node) -> None:
        old = self.parts.get(key) or self.gone[key]
        self.ledger.claim(("set", key[1]) if key[0] == "option" else key, node, old)
        if key[0] == "option":
            self.rules.settings.pop(key[1], None)
        if old.kind == "held" and node.kind != "held":
            node = old.having(old.items[0], node)
        self.parts[key] = restored(_whole(node), key, self.ledger)
        self.gone.pop(key, None)

    def _extend(self, key: Key, node: Node) -> None:
        if key[0] in _WITHOUT_LINES:
            raise node.fault(f"{a(key[0])} has no lines to add to; write 'replace' instead")
        home = self.parts if key in self.parts else self.gone
        home[key] = extended(home[key], node, key, self.ledger)
        self.extended.add(key)

    def _take_holdings(self, each: Node) -> None:
        holder = each.items[0]
        for line in each.lines:
            if line.kind == "drop":
                name = f"{holder.text}.{line.name}"
                kinds = [kind for kind, other in [*self.parts, *self.gone] if other == name]
                self._remove(self._find((kinds[0] if kinds else "var", name), line), line)
                continue
            part = line.items[0] if line.kind in EDITS else line
            held = Node("held", part.source, part.start, part.end, (holder, part))
            if line is part:
                self._add(held)
            else:
                change = self._replace if line.kind == "replace" else self._extend
                change(self._find(key_of(held), part), held)

    def _take_phase(self, node: Node, part: Node) -> None:
        """A phase is named on its own, although it stands inside the turn or the round."""
        if node.kind == "remove":
            wanted = node.items[1]
            node = Node("drop", node.source, node.start, node.end, (wanted,))
        elif node is not part:
            wanted = part.items[0]
        elif part.items[1] is not None and part.items[1].items:
            wanted = part.items[1].items[0]
        else:
            wanted = None
        flows = [(kind, kind) for kind in ("round", "turn") if (kind, kind) in self.parts]
        rivals = [rival for flow in flows for rival in self.ledger.rivals(flow)]
        versions = [(rival.path[:2], rival.before) for rival in rivals if rival.before]
        homes = {
            found.trail[-1]: (flow[0], flow[1])
            for flow, version in (*versions, *((flow, self.parts[flow]) for flow in flows))
            for found in lines_in(version)
            if found.line.kind == "phase"
        }
        key = homes.get(wanted.text) if wanted else self._find(("turn", "turn"), node)
        if key is None:
            hint = suggestion(wanted.text, homes)
            raise wanted.fault(f"there is no phase called '{wanted.text}'{hint}")
        block = Node("block", node.source, node.start, node.end, (node,))
        self._extend(key, Node(key[0], node.source, node.start, node.end, (block,)))


def _whole(node: Node) -> Node:
    """A complete declaration, in the form that `Rules` holds."""
    block = node.items[-1]
    for line in block.items if block is not None and block.kind == "block" else ():
        if line.kind in EDITS:
            raise line.fault(f"this changes a line, so its {node.kind} needs 'extend' before it")
    return node.having(node.items[0], with_cells(block)) if node.kind == "table" else node
