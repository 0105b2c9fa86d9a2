"""What may be written at a place in a rules file."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import attrs

from rulelang import bundled, limits
from rulelang.check.builtins import BUILTINS
from rulelang.check.model import Model
from rulelang.check.names import BUILT_IN_VALUES
from rulelang.editor import focus, wording
from rulelang.editor.cursor import HERE, Cursor, Within, cursor_at
from rulelang.editor.mentions import Mention, Sort, Symbol, Verb, mentions
from rulelang.editor.positions import Positions
from rulelang.editor.project import Desk, MendedFile, Stack, entries, is_a_sheet, standing_alone
from rulelang.editor.study import Study
from rulelang.errors import RulesError
from rulelang.runtime.naming import seat_name
from rulelang.runtime.types import Kind, Type
from rulelang.syntax import ast
from rulelang.syntax.text import normalise
from rulelang.variants.hooks import MARK
from rulelang.variants.lines import own_lines
from rulelang.variants.parts import key_of, keyword, named_lines, subject_of

#: The kinds of item other than the sorts of names.
KEYWORD, BUILT_IN, FUNCTION = "keyword", "built-in", "function"
_IS = (ast.Relation.IS, ast.Relation.IS_NOT)
_QUOTED = (Sort.CARD, Sort.SCENARIO)


@attrs.frozen
class Item:
    """`kind` is a word for people, and `detail` a type or the line that declares the thing."""

    label: str
    insert: str
    kind: str
    detail: str = ""
    note: str = ""


@attrs.frozen
class Completions:
    """Any of the `items` may take the place of the text from `start` to `end`.

    The likeliest come first. They are not narrowed down by what is typed so far.
    """

    start: int
    end: int
    items: tuple[Item, ...] = ()


def complete_text(
    text: str, offset: int, *, game: str | None = None, variants: Sequence[str] = ()
) -> Completions:
    """For a text that has no folder: a whole game, or a variant to put on `game` and `variants`.

    Offsets count the characters of the text as it is given. Raises UsageError if there is no such
    game or variant.
    """
    desk, positions = Desk({}, MendedFile), Positions(text)
    try:
        file = MendedFile(normalise("<text>", text), "", desk)
    except RulesError:
        return Completions(offset, offset)
    below = [desk.open(name, "variant") for name in variants]
    if game is None:
        stack = attrs.evolve(standing_alone(file), variants=below)
    else:
        stack = Stack(file, desk.open(game, "game"), [*below, file])
        file.links[f'"{os.path.basename(game)}"'] = stack.game
    found = complete(stack, positions.offset_of_index(offset))
    return Completions(positions.index(found.start), positions.index(found.end), found.items)


def complete(stack: Stack, offset: int) -> Completions:
    """This uses the stack up: its file, a `MendedFile`, is left with the cursor in it."""
    cursor = cursor_at(stack.file.source, offset)
    items: dict[str, Item] = {}
    for item in _Completer(stack, cursor).items():
        if MARK not in item.label:
            items.setdefault(item.label, item)
    return Completions(cursor.start, cursor.end, tuple(items.values()))


class _Completer:
    def __init__(self, stack: Stack, cursor: Cursor) -> None:
        self.cursor = cursor
        self.study = Study(stack)
        file = stack.file
        assert isinstance(file, MendedFile)
        if cursor.declaration is not None:
            before = [n for n in file.declarations if n.span.start < cursor.stretch.start]
            after = [n for n in file.declarations if n.span.start >= cursor.stretch.stop]
            self._place = len(before)
            file.declarations = (*before, cursor.declaration, *after)

    @cached_property
    def model(self) -> Model | None:
        # A hook that gives way is renamed in a copy of the declaration.
        edited = [self.study.own[self._place]]
        return self.study.model(lambda rules: focus.written_in(rules, edited))

    def items(self) -> Iterator[Item]:
        cursor = self.cursor
        words = [word for word in cursor.accepted if word.isalpha() and word.islower()]
        keywords = [Item(word, word, KEYWORD) for word in words]
        if cursor.declaration is not None:
            yield from self._names(cursor.declaration)
        if cursor.within is Within.CODE:
            yield from keywords

    def _names(self, declaration: ast.Declaration) -> Iterable[Item]:
        holder, word = _around_cursor(declaration)
        if word is None:
            return ()
        if self.cursor.within is Within.BRACES:
            return self._listed([Sort.OPTION]) if isinstance(word, ast.Note) else self._in_braces()
        if mention := next((m for m in mentions(declaration) if m.word is word), None):
            return self._mentioned(mention)
        if self.cursor.within is Within.CODE:
            return self._in_expression(holder, word)
        is_for_people = isinstance(holder, ast.Say | ast.Wording | ast.Header | ast.Hint)
        is_a_note = isinstance(word, ast.Note) and not _opens_a_deck_line(declaration, word)
        return () if is_for_people or is_a_note else self._cards()

    def _in_braces(self) -> Iterable[Item]:
        for _, inner, node in self.model.fillings if self.model else ():
            if HERE in inner:
                return self._in_expression(*_around_cursor(node))
        return self._values(None)

    def _in_expression(self, holder: ast.Node | None, word: ast.Node | None) -> Iterator[Item]:
        if isinstance(holder, ast.Attribute) and holder.name is word:
            yield from self._members(holder.whole)
            return
        if isinstance(holder, ast.Comparison) and holder.right is word and holder.relation in _IS:
            yield Item("empty", "empty", KEYWORD)
            yield from self._listed([Sort.CARD_TYPE])
            return
        if isinstance(holder, ast.SeenBy | ast.TopSeenBy):
            yield from (Item(word, word, KEYWORD) for word in ("all", "owner", "others", "nobody"))
        is_a_statement = "let" in self.cursor.accepted and self.cursor.within is Within.CODE
        yield from self._values(self.model)
        for symbol in self.study.catalogue.listed([Sort.PROCEDURE]):
            node = self.study.catalogue.in_force(symbol).node
            if is_a_statement or (isinstance(node, ast.Procedure) and node.returns):
                yield self._item(symbol)
        yield from (Item(name, name, FUNCTION, each.usage) for name, each in BUILTINS.items())

    def _values(self, model: Model | None) -> Iterator[Item]:
        """In a trigger with several moments, only the locals that all of them have."""
        found = [
            where for name, where in (model.unknown if model else {}).items() if _is_here(name)
        ]
        for scope, wanted in found[:1]:
            if wanted and wanted.kind is Kind.WORD:
                yield from self._listed([Sort.WORD], wanted.name)
            if wanted and wanted.kind is Kind.ROW:
                yield from self._listed([Sort.ROW], wanted.name)
            for local in scope.locals[::-1]:
                if local.name and all(other.get(local.name) for other, _ in found):
                    yield _typed(local.name, Sort.LOCAL.value, local.type)
        values = list(self.study.catalogue.values())
        yield from (self._item(symbol) for symbol in values if symbol.sort is not Sort.ROW)
        yield from (_typed(name, BUILT_IN, type_) for name, type_ in BUILT_IN_VALUES.items())
        if isinstance(subject_of(self.study.own[self._place]), ast.Scenario):
            yield from self._seats()
        yield from (self._item(symbol) for symbol in values if symbol.sort is Sort.ROW)

    def _members(self, whole: ast.Expr) -> Iterator[Item]:
        model, catalogue = self.model, self.study.catalogue
        # The checker saw a copy, if a hook was renamed in this declaration.
        types = model.types.items() if model else ()
        found = (t for node, t in types if type(node) is type(whole) and node.span == whole.span)
        if (type_ := next(found, None)) is not None:
            yield from map(self._item, catalogue.members(type_))
            own = catalogue.built_in_members(type_)
            yield from (_typed(name, Sort.FIELD.value, each) for name, each in own.items())

    def _mentioned(self, mention: Mention) -> Iterator[Item]:
        sorts, node = mention.sorts, mention.node
        if mention.verb is Verb.DECLARES:
            return
        if Sort.FILE in sorts or Sort.SHEET in sorts:
            yield from self._files(mention)
            return
        if Sort.CARD in sorts:
            yield from self._cards()
        if self.cursor.within is Within.TEXT:
            yield from self._listed(sort for sort in sorts if sort is Sort.SCENARIO)
            return
        catalogue = self.study.catalogue
        if isinstance(node, ast.DeckLine) and Sort.FIELD in sorts:
            yield from map(self._item, catalogue.fields_of(catalogue.lineage(node.card_type.text)))
            return
        symbols = catalogue.listed((s for s in sorts if s is not Sort.CARD), mention.owner)
        yield from (self._item(symbol) for symbol in symbols if self._suits(symbol, mention))
        if isinstance(node, ast.Drop):
            yield from self._lines_of(mention.part)
        if isinstance(node, ast.Set) and Sort.OPTION in sorts and node is mention.part:
            yield from self._listed([Sort.ROW])
            yield from self._cards()
        if Sort.SEAT in sorts:
            yield from self._seats()
        yield from (Item(word, word, BUILT_IN) for word in mention.built_in)

    def _suits(self, symbol: Symbol, mention: Mention) -> bool:
        declared = self.study.catalogue.in_force(symbol).node
        if symbol.sort is Sort.LINE and symbol.name not in self._lines_in_force:
            return False
        if symbol.sort is Sort.LINE and mention.verb in (Verb.REPLACES, Verb.EXTENDS):
            return type(declared) is type(mention.node)
        if isinstance(declared, ast.Option) and isinstance(mention.node, ast.TypeName):
            return any(self.study.catalogue.listed([Sort.WORD], symbol.name))
        # Nothing is placed by itself, or runs before or after itself.
        return declared is not mention.node

    @cached_property
    def _lines_in_force(self) -> set[str]:
        """A part that is replaced takes its old lines with it."""
        rules, edited = self.study.rules, self.study.own[self._place]
        parts = [*(focus.written_in(rules, [edited]) if rules else ()), edited]
        return {name for part in parts for name, _ in named_lines(part)}

    def _lines_of(self, extension: ast.Node) -> Iterator[Item]:
        """Some lines go by a keyword, or by what they spend."""
        rules = self.study.rules
        if rules and isinstance(extension, ast.Action | ast.Reaction | ast.Payment | ast.Ending):
            part = rules.parts.get(key_of(extension))
            for found in own_lines(part) if part else ():
                if (name := found.name.removeprefix("the ")).isidentifier():
                    yield Item(name, name, keyword(found.line), wording.heading_of(found.line))

    def _listed(self, sorts: Iterable[Sort], owner: str | None = None) -> Iterator[Item]:
        return map(self._item, self.study.catalogue.listed(sorts, owner))

    def _item(self, symbol: Symbol) -> Item:
        catalogue = self.study.catalogue
        detail, note = wording.heading(catalogue.in_force(symbol)), wording.note(catalogue, symbol)
        name = wording.as_written(symbol.name)
        if symbol.sort in _QUOTED:
            return self._quoted(name, symbol.sort, detail, note)
        return Item(name, name, symbol.sort.value, detail, note)

    def _quoted(self, text: str, sort: Sort, detail: str = "", note: str = "") -> Item:
        inner = wording.escaped(text)
        if self.cursor.within is Within.TEXT:
            return Item(text, inner, sort.value, detail, note)
        return Item(f'"{text}"', f'"{inner}"', sort.value, detail, note)

    def _cards(self) -> Iterator[Item]:
        # The line being typed may be faulty, and then no card could be worked out.
        file = self.study.file
        assert isinstance(file, MendedFile)
        marked = file.declarations
        file.declarations = tuple(node for node in marked if node is not self.cursor.declaration)
        cards = Study(self.study.stack).cards
        file.declarations = marked
        for name, line in cards.items():
            yield self._quoted(name, Sort.CARD, wording.heading_of(line), wording.note_of(line))
        yield from (item for item in self._listed([Sort.CARD]) if "{" not in item.label)

    def _seats(self) -> Iterator[Item]:
        players = self.study.rules and self.study.rules.get(ast.Players)
        most = (players.most or players.fewest).value if players else 2
        names = map(seat_name, range(min(most, limits.PLAYERS)))
        return (Item(name, name, Sort.SEAT.value, "player") for name in names)

    def _files(self, mention: Mention) -> Iterator[Item]:
        if self.cursor.within is Within.CODE and Sort.FILE in mention.sorts:
            folders = {ast.Use: ["shared"], ast.WithVariant: ["variants"]}
            for name in bundled.paths(
                *folders.get(type(mention.node), ["", "classics", "variants"])
            ):
                yield Item(name, name, Sort.FILE.value, "bundled")
        if path := self.study.file.path:
            typed = self.study.file.source.text[self.cursor.start : self.cursor.end]
            folder = typed[: typed.rfind("/") + 1]
            for name in entries(os.path.join(os.path.dirname(path), folder)):
                is_rules = name.endswith(".rules") and not name.endswith(bundled.CLAIMS_SUFFIX)
                is_wanted = is_rules if Sort.FILE in mention.sorts else is_a_sheet(name)
                if is_wanted and folder + name != os.path.basename(path):
                    yield self._quoted(folder + name, mention.sorts[0])


def _typed(name: str, kind: str, type_: Type) -> Item:
    name = wording.as_written(name)
    return Item(name, name, kind, wording.type_words(type_))


def _is_here(node: ast.Node) -> bool:
    return isinstance(node, ast.Name | ast.Text | ast.Note) and HERE in node.text


def _around_cursor(tree: ast.Node) -> tuple[ast.Node | None, ast.Node | None]:
    """The node that holds the word at the cursor, and that word."""
    pairs = ((node, child) for node in tree.walk() for child in node.children())
    return next(((n, c) for n, c in pairs if _is_here(c)), (None, tree if _is_here(tree) else None))


def _opens_a_deck_line(declaration: ast.Declaration, note: ast.Note) -> bool:
    """Until its colon is typed, a card's name at the start of a line is taken for a note."""
    deck = subject_of(declaration)
    return (
        isinstance(declaration, ast.Extend)
        and isinstance(deck, ast.Deck)
        and note in deck.body.items
    )
