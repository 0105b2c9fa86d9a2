"""Apply each file's additions and changes to the parts of the files below it."""

from __future__ import annotations

import copy
import functools
from collections.abc import Iterator

import attrs
from attrs import evolve

from rulelang import limits
from rulelang.errors import Problem, RulesError, a, suggestion
from rulelang.syntax import ast
from rulelang.variants.conflicts import Conflicts, Path
from rulelang.variants.extension import extended, restored, standing_alone
from rulelang.variants.layers import Layer
from rulelang.variants.lines import Extensible, lines_in, swept
from rulelang.variants.ordered import OrderedMap
from rulelang.variants.parts import CLAIMS, REMOVABLE, key_of, keyword
from rulelang.variants.roles import declared
from rulelang.variants.rules import Change, Key, Rules
from rulelang.variants.wrapping import PREVIOUS

Parts = OrderedMap[Key, ast.Part]
_TURN: Key = (ast.Flow, ast.Stage.TURN.value)
_ROUND: Key = (ast.Flow, ast.Stage.ROUND.value)


def merge(layers: list[Layer], with_claims: bool) -> Rules:
    """Merge a game's files. Without claims, invariants and scenarios are left out.

    What cannot be read or applied is left out too, and the result has it among its `problems`.
    """
    games = [x for x in layers if (top := _header(x)) and top.kind is ast.FileKind.GAME]
    first, last = (_end_of(game, layers, with_claims) for game in (games[0], games[-1]))
    merger = _with_first_game(layers, first, with_claims)
    for place, layer in enumerate(layers[first:], first):
        merger.apply(layer, is_above_game=place >= last)
    problems = [problem for layer in layers for problem in layer.file.problems]
    nodes = (node for layer in layers for node in layer.declarations)
    invalid = {word for node in nodes if isinstance(node, ast.Invalid) for word in node.words}
    unread, game = set(invalid), games[-1]
    for node, failures in merger.failed:
        unread.update(n.text for n in node.walk() if isinstance(n, ast.Name | ast.Text))
        if invalid.isdisjoint(_targets(node)):
            problems += failures
    return Rules(
        header=game.file.header,
        notes=tuple(node.text for node in game.declarations if isinstance(node, ast.Note)),
        parts=merger.finished_parts(),
        settings=merger.finished_settings(),
        problems=tuple(problems[: limits.PROBLEMS]),
        unread=frozenset(unread),
        history=tuple(merger.history),
        displays=tuple(n for x in layers for n in x.declarations if isinstance(n, ast.Display)),
    )


def _end_of(game: Layer, layers: list[Layer], with_claims: bool) -> int:
    """How many layers there are up to the last of a game's own."""
    own = (game.file, with_claims and game.file.claims())
    return max(count for count, layer in enumerate(layers, 1) if layer.file in own)


@attrs.frozen
class _Bottom:
    """The first `count` of some layers. Two are equal if merging these comes to the same."""

    key: tuple[object, ...]
    with_claims: bool
    layers: list[Layer] = attrs.field(eq=False)
    count: int


def _with_first_game(layers: list[Layer], count: int, with_claims: bool) -> _Merger:
    """Many stacks begin with the same game, as after each keystroke in one of its variants."""
    below = [(x.declarations, x.rests_on, x.builds_on) for x in layers[:count]]
    # This is all that a later file can change in how an earlier one is read.
    above = [layer for layer in layers[count:] if declared(layer.declarations, PREVIOUS)]
    return _merged(_Bottom((*below, *above), with_claims, layers, count)).copy(layers)


@functools.lru_cache(maxsize=8)
def _merged(bottom: _Bottom) -> _Merger:
    merger = _Merger(bottom.layers, bottom.with_claims)
    for layer in bottom.layers[: bottom.count]:
        merger.apply(layer, is_above_game=False)
    return merger


def _header(layer: Layer) -> ast.Header | None:
    first = next(iter(layer.declarations), None)
    return first if isinstance(first, ast.Header) else None


def _differences(old: Parts, new: Parts) -> Iterator[tuple[Key, ast.Part | None, ast.Part | None]]:
    before, after = dict(old.pairs()), dict(new.pairs())
    for key in before | after:
        if before.get(key) is not after.get(key):
            yield key, before.get(key), after.get(key)


def _first_word(node: ast.Part) -> str:
    """Empty for a part that an editor has made up, to read a line that is still being typed."""
    return "".join(node.span.words.split()[:1])


def _targets(node: ast.Node) -> list[str]:
    """The words for what a declaration changes."""
    match node:
        case ast.Replace() | ast.Extend():
            return _targets(node.subject)
        case ast.Each():
            return [word for line in node.body.items for word in _targets(line)]
        case ast.Remove() | ast.Drop():
            return [node.name.text.rpartition(".")[2]]
        case ast.Phase(position=ast.Position(anchor=ast.Name(text=anchor))):
            return [node.name.text, anchor]
        case ast.Phase():
            return [node.name.text, ast.Stage.TURN.value]
        case _ if isinstance(node, ast.Part):
            return [key_of(node)[1] or _first_word(node)]
        case _:
            return []


def _path(key: Key) -> Path:
    """A part's keyword and name. A part without a name goes by its keyword."""
    kind, name = key
    word = name if kind is ast.Flow else keyword(kind)
    return word, name if name or kind is ast.Scenario else word


def _words_of(target: ast.Expr) -> str:
    """What a `set` line is about. A hook that gives way is no longer called as it is written."""
    match target:
        case ast.Name():
            return target.text
        case ast.Attribute(whole=ast.Name() as row):
            return f"{row.text}.{target.name.text}"
    return target.span.words


def _setting(words: str) -> Path:
    return keyword(ast.Set), words


class _Merger:
    def __init__(self, layers: list[Layer], with_claims: bool) -> None:
        self.with_claims = with_claims
        self.parts: Parts = OrderedMap()
        self.settings: OrderedMap[str, ast.Set] = OrderedMap()
        self.conflicts = Conflicts(layers)
        #: Removed parts, kept so that a variant which changes one too is seen to clash.
        self.gone: dict[Key, ast.Part] = {}
        self.extended: set[Key] = set()
        #: The claims that are removed `if present`, which a later stranger may yet bring.
        self.unwanted: list[tuple[Key, ast.Remove]] = []
        #: The cell or card that each `set` line in force is about.
        self.targets: dict[str, Path] = {}
        #: Each declaration that could not be applied, with its problems.
        self.failed: list[tuple[ast.Declaration, tuple[Problem, ...]]] = []
        self.history: list[Change] = []

    def copy(self, layers: list[Layer]) -> _Merger:
        """For going on with these layers, which begin with those that are applied."""
        other = copy.copy(self)
        other.conflicts = self.conflicts.copy(layers)
        other.gone, other.targets, other.extended = (
            {**self.gone},
            {**self.targets},
            {*self.extended},
        )
        other.unwanted, other.failed = [*self.unwanted], [*self.failed]
        other.history = [*self.history]
        return other

    def apply(self, layer: Layer, *, is_above_game: bool) -> None:
        self.conflicts.builds_on = layer.builds_on
        header, below = _header(layer), self.parts
        if is_variant := header is not None and header.kind is ast.FileKind.VARIANT:
            self.conflicts.meet(layer)
        for node in layer.declarations:
            try:
                if node is not header:
                    self._take(node)
            except RulesError as error:
                self.failed.append((node, error.problems))
        is_variant |= is_above_game
        if is_variant or below:
            self.history += [
                Change(
                    key, before and swept(before), after and swept(after), layer.file.source, header
                )
                for key, before, after in _differences(below, self.parts)
                if before or is_variant
            ]

    def finished_parts(self) -> Parts:
        parts = self.parts
        for key, removal in self.unwanted:
            if key in parts and not self.conflicts.knows(parts[key], removal):
                parts = parts.discard(key)
        for key in self.extended:
            if key in parts:
                parts = parts.set(key, swept(parts[key]))
        return parts

    def finished_settings(self) -> OrderedMap[str, ast.Set]:
        settings = self.settings
        for words, path in self.targets.items():
            if words in settings and self.conflicts.is_overridden(path, settings[words]):
                settings = settings.discard(words)
        return settings

    def _take(self, node: ast.Declaration) -> None:
        match node:
            case ast.Note() | ast.Use() | ast.Hooks() | ast.Display() | ast.Invalid():
                pass
            case ast.Header():
                raise node.fault(f"'{node.kind.value}' belongs on the first line of a file")
            case ast.Set():
                self._set(node)
            case ast.Remove():
                self._take_removal(node)
            case ast.Replace() | ast.Extend():
                self._take_part(node, node.subject)
            case _:
                self._take_part(node, node)

    def _take_part(self, node: ast.Node, part: ast.Node) -> None:
        """`node` is the part itself, or the `replace` or `extend` around it."""
        if isinstance(part, ast.Each):
            self._take_holdings(part)
        elif isinstance(part, ast.Phase):
            anchor = part.position.anchor if part.position else None
            self._take_phase(node, anchor if node is part else part.name)
        elif self.with_claims or not isinstance(part, CLAIMS):
            assert isinstance(part, ast.Part)
            if isinstance(node, ast.Replace):
                self._replace(self._find(key_of(part), part), part)
            elif isinstance(node, ast.Extend):
                self._extend(self._find(key_of(part), part), part)
            else:
                self._add(part)

    def _take_removal(self, node: ast.Remove) -> None:
        kind, name = REMOVABLE.get(node.kind.text), node.name.text
        if kind in CLAIMS and not self.with_claims:
            return
        if kind in CLAIMS and node.if_present:
            self.unwanted.append(((kind, name), node))
        if node.if_present and not self._has(node.kind.text, name):
            return
        if kind is None:
            kinds = suggestion(node.kind.text, REMOVABLE) or ", like 'remove action bank'"
            raise node.kind.fault("say what kind of part to remove" + kinds)
        if kind is ast.Phase:
            self._take_phase(ast.Drop(node.span, node.name), node.name)
        else:
            self._remove(self._find((kind, name), node.name), node)

    def _take_holdings(self, each: ast.Each) -> None:
        for line in each.body.items:
            if isinstance(line, ast.Drop):
                name = f"{each.holder.text}.{line.name.text}"
                kinds = (kind for kind, other in [*self.parts, *self.gone] if other == name)
                self._remove(self._find((next(kinds, ast.Variable), name), line), line)
                continue
            part = line.subject if isinstance(line, ast.Replace | ast.Extend) else line
            if isinstance(part, ast.Holding):
                self._take_part(line, evolve(part, holder=each.holder))

    def _take_phase(self, line: ast.Node, wanted: ast.Name | ast.Text | None) -> None:
        """A phase is named on its own, although it stands inside the turn or the round."""
        flows = [key for key in (_ROUND, _TURN) if key in self.parts]
        versions: list[tuple[Key, ast.Node]] = [
            (key, rival.before)
            for key in flows
            for rival in self.conflicts.rivals(_path(key))
            if rival.before
        ]
        versions += [(key, self.parts[key]) for key in flows]
        homes = {
            found.name: key
            for key, version in versions
            for found in lines_in(version)
            if isinstance(found.line, ast.Phase)
        }
        if wanted and wanted.text not in homes:
            hint = suggestion(wanted.text, homes)
            raise wanted.fault(f"there is no phase called '{wanted.text}'" + hint)
        key = homes[wanted.text] if wanted else self._find(_TURN, line)
        assert isinstance(line, ast.Phase | ast.Edit)
        stage = ast.Stage.TURN if key == _TURN else ast.Stage.ROUND
        self._extend(key, ast.Flow(line.span, stage, ast.Block(line.span, (line,))))

    def _set(self, node: ast.Set) -> None:
        words = _words_of(node.target)
        self.conflicts.claim(_setting(words), node)
        self.settings = self.settings.set(words, node)
        match node.target:
            case ast.Attribute(whole=ast.Name() | ast.Text() as owner, name=field):
                kind = ast.Deck if isinstance(owner, ast.Text) else ast.Table
                for key, part in (*self.gone.items(), *self.parts.pairs()):
                    if isinstance(part, kind) and _has_line(part, owner.text):
                        self.targets[words] = (*_path(key), owner.text, field.text)
                        self.conflicts.claim(self.targets[words], node)

    def _find(self, key: Key, place: ast.Node) -> Key:
        if key in self.parts or key in self.gone:
            return key
        kind, word, name = key[0], *_path(key)
        if kind in (ast.Flow, ast.Players, ast.ScoreRange, ast.LongestGame):
            raise place.fault(f"the game has no '{word}' to change; write it as a new one")
        names = [other for other_kind, other in [*self.parts, *self.gone] if other_kind is kind]
        held = [other for other in names if other.endswith(f".{name}")]
        if len(held) == 1 and kind is not ast.Scenario:
            return kind, held[0]
        for _, deck in self.parts.pairs() if kind is ast.CardType else ():
            if isinstance(deck, ast.Deck) and _has_line(deck, name):
                how = f"write 'remove \"{name}\"' under 'extend deck {deck.name.text}:'"
                raise place.fault(f"'card' goes with a card type; to take out these cards, {how}")
        others = [other_word for other_word, other in map(_path, self.parts) if other == name]
        is_bare = kind is not ast.Scenario and "." not in name
        near = suggestion(name, (n.rpartition(".")[2] for n in names) if is_bare else names)
        hint = f", but there is {a(others[0])} of that name" if others else near
        raise place.fault(f"there is no {word} called '{name}'" + hint)

    def _has(self, word: str, name: str) -> bool:
        if word == keyword(ast.Phase):
            flows = [self.parts[key] for key in (_ROUND, _TURN) if key in self.parts]
            return any(f.name == name and not f.is_gone for flow in flows for f in lines_in(flow))
        paths = map(_path, self.parts)
        return any(w == word and name in (n, n.partition(".")[2]) for w, n in paths)

    def _add(self, part: ast.Part) -> None:
        key = _, name = key_of(part)
        if key in self.parts:
            self.conflicts.refuse_shared_name(name or keyword(part), part, self.parts[key])
            what = f"{keyword(part)} '{name}'"
            if isinstance(part, ast.Flow | ast.Players | ast.ScoreRange | ast.LongestGame):
                what = f"'{_first_word(part)}' part".replace(":", "")
            how = "'replace' or 'extend'" if isinstance(part, Extensible) else "'replace'"
            message = f"there is already {a(what)}; to change it, write {how} first"
            raise part.fault(message, self.parts[key])
        self._keep(key, standing_alone(part))

    def _keep(self, key: Key, part: ast.Node) -> None:
        assert isinstance(part, ast.Part)
        self.parts = self.parts.set(key, part)
        self.gone.pop(key, None)

    def _claim(self, key: Key, node: ast.Node, before: ast.Part | None = None) -> None:
        """An option's default is one thing, whether `set`, `replace` or `remove` changes it."""
        kind, name = key
        self.conflicts.claim(_setting(name) if kind is ast.Option else _path(key), node, before)
        if kind is ast.Option:
            self.settings = self.settings.discard(name)

    def _remove(self, key: Key, node: ast.Node) -> None:
        self._claim(key, node)
        if key in self.parts:
            self.gone[key] = self.parts[key]
            self.parts = self.parts.discard(key)

    def _replace(self, key: Key, part: ast.Part) -> None:
        old = self.parts.get(key) or self.gone[key]
        self._claim(key, part, old)
        if isinstance(old, ast.Holding) and isinstance(part, ast.Holding) and not part.holder:
            part = evolve(part, holder=old.holder)
        self._keep(key, restored(standing_alone(part), _path(key), self.conflicts))

    def _extend(self, key: Key, extension: ast.Part) -> None:
        old = self.parts.get(key) or self.gone[key]
        if not (isinstance(old, Extensible) and isinstance(extension, Extensible)):
            message = f"{a(keyword(old))} has no lines to add to; write 'replace' instead"
            raise extension.fault(message)
        new = extended(old, extension, _path(key), self.conflicts)
        assert isinstance(new, ast.Part)
        if key in self.parts:
            self.parts = self.parts.set(key, new)
        else:
            self.gone[key] = new
        self.extended.add(key)


def _has_line(part: ast.Part, name: str) -> bool:
    return any(found.trail == (name,) for found in lines_in(part))
