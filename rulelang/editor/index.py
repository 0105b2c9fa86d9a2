"""What each name in one file means: by the checker's word where it has one, or else by its role."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import attrs

from rulelang.check.builtins import BUILTINS
from rulelang.check.model import Model
from rulelang.check.names import BUILT_IN_VALUES
from rulelang.check.options import BRACES
from rulelang.editor import focus
from rulelang.editor.catalogue import CALLED, VALUES, is_shared
from rulelang.editor.mentions import Mention, Sort, Symbol, Verb, Word, mentions, place_of
from rulelang.editor.project import links_of
from rulelang.editor.study import Study
from rulelang.editor.wording import as_written, text_of
from rulelang.errors import Span
from rulelang.runtime.types import Kind, Type
from rulelang.syntax import ast
from rulelang.syntax.tokens import NAME, QUOTES, TOKEN
from rulelang.variants.hooks import MARK


@attrs.frozen(eq=False)
class Occurrence:
    """A name where it stands; for one in quotes, `span` is what is inside them.

    It has no `symbols` if it is built in or unknown, and several if, say, a trigger runs after two
    actions that each have a parameter of this name.
    """

    span: Span
    symbols: tuple[Symbol, ...]
    verb: Verb = Verb.USES
    type: Type | None = None
    #: Whether it is one of the language's own names.
    is_built_in: bool = False
    #: The node that it is directly in.
    holder: ast.Node | None = None


class Index:
    """Of the file in question, and of the spreadsheets that it reads."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.catalogue = study.catalogue
        model = study.model(lambda rules: focus.written_in(rules, study.own))
        self._types = model.types if model else {}
        self._declarations: dict[ast.Name, list[ast.Node]] = defaultdict(list)
        self._fillings: dict[ast.Node, dict[str, ast.Expr]] = defaultdict(dict)
        #: Among these is the x of each `x in xs` that names its items, and is no test.
        self._bound: set[ast.Node] = set()
        self._locals: dict[Symbol, Span] = {}
        #: Where the names in the braces that were last read stand.
        self._places: dict[ast.Name, Span] = {}
        if model:
            self._read(model)

    def _read(self, model: Model) -> None:
        for use, declaration in model.references:
            self._declarations[use].append(declaration)
            self._bound.add(declaration)
        for text, inner, node in model.fillings:
            self._fillings[text][inner] = node

    @cached_property
    def occurrences(self) -> list[Occurrence]:
        """In the order of the text, each place once."""
        found: dict[Span, Occurrence] = {}
        for each in (each for node in self.study.own for each in self._in_declaration(node)):
            if each.span.start < each.span.end:
                first = found.setdefault(each.span, each)
                symbols = tuple(dict.fromkeys([*first.symbols, *each.symbols]))
                found[each.span] = attrs.evolve(first, symbols=symbols)
        return sorted(found.values(), key=lambda each: (each.span.source.name, each.span.start))

    def at(self, offset: int) -> Occurrence | None:
        """The innermost name that the offset is in, or touches."""
        source = self.study.file.source
        near = (o for o in self.occurrences if o.span.start <= offset <= o.span.end)
        own = (each for each in near if each.span.source == source)
        return min(own, key=lambda each: each.span.end - each.span.start, default=None)

    def origins(self, symbol: Symbol) -> list[Span]:
        """Where a thing is declared. These are the same in every stack that has it."""
        if symbol in self._locals:
            return [self._locals[symbol]]
        if symbol.sort in (Sort.FILE, Sort.SHEET):
            files = (file for word, file in links_of(self.study.file) if word.text == symbol.name)
            return [Span(file.source, 0, 0) for file in files][:1]
        history = self.catalogue.history.get(symbol, ())
        found = [inside(mention.word) for mention in history if mention.verb is Verb.DECLARES]
        if not found and symbol.sort is Sort.CARD and symbol.name in self.study.cards:
            return [self.study.cards[symbol.name].title.span]
        return found

    def definitions(self, symbol: Symbol) -> list[Span]:
        """The replacement in force, if there is one, and then the origins."""
        history = self.catalogue.history.get(symbol, ())
        replaced = [inside(mention.word) for mention in history if mention.verb is Verb.REPLACES]
        return [*replaced[-1:], *self.origins(symbol)]

    def _in_declaration(self, declaration: ast.Declaration) -> Iterator[Occurrence]:
        known: dict[ast.Node, list[Mention]] = defaultdict(list)
        for mention in mentions(declaration):
            known[mention.word].append(mention)
        for group in known.values():
            yield from map(self._mentioned, group)
        # Where the checker never came, a name is taken for the latest local that is so called.
        nearby: dict[str, ast.Name] = {}
        for holder, node in _with_holders(declaration):
            if isinstance(node, ast.Name) and node in known:
                if any(Sort.LOCAL in mention.sorts for mention in known[node]):
                    nearby[node.text] = node
            elif isinstance(node, ast.Name) and text_of(node.span) == as_written(node.text):
                yield self._in_expression(node, holder, node.span, nearby)
            elif isinstance(node, ast.Text) and node not in known and _may_name_cards(holder):
                yield Occurrence(inside(node), (Symbol(Sort.CARD, node.text),))
            if isinstance(node, ast.Text | ast.Note) and "{" in node.text:
                yield from self._in_braces(node, nearby)

    def _mentioned(self, mention: Mention) -> Occurrence:
        word, sorts = mention.word, mention.sorts
        symbols = self.catalogue.meant_by(mention)
        if isinstance(word, ast.Name) and Sort.LOCAL in sorts:
            symbols = [self._local(word)]
        elif Sort.FILE in sorts or Sort.SHEET in sorts:
            symbols = [Symbol(sorts[0], word.text)]
        elif not symbols and isinstance(word, ast.Text) and Sort.CARD in sorts:
            symbols = [Symbol(Sort.CARD, word.text)]
        is_built_in = not symbols and (word.text in mention.built_in or Sort.SEAT in sorts)
        type_ = self._types.get(word)
        return Occurrence(inside(word), (*symbols,), mention.verb, type_, is_built_in, mention.node)

    def _in_expression(
        self, name: ast.Name, holder: ast.Node, span: Span, nearby: dict[str, ast.Name]
    ) -> Occurrence:
        is_part = isinstance(holder, ast.Attribute | ast.Call) and holder.name is name
        type_ = self._types.get(holder if is_part else name)
        symbols = [s for node in self._declarations.get(name, ()) for s in self._symbols_of(node)]
        is_built_in = False
        if symbols:
            pass
        elif is_part and isinstance(holder, ast.Attribute):
            symbols = self._member(name.text, self._types.get(holder.whole))
            is_built_in = not symbols and type_ is not None
        elif is_part:
            symbols = self.catalogue.named(name.text, CALLED) if type_ is None else []
            is_built_in = not symbols and name.text in BUILTINS
        elif type_ is None:
            values = filter(is_shared, self.catalogue.named(name.text, (*VALUES, Sort.WORD)))
            symbols = [self._local(nearby[name.text])] if name.text in nearby else [*values]
            is_built_in = not symbols and name.text in BUILT_IN_VALUES
        elif type_.kind is Kind.WORD and (words := self._word(name.text, type_)):
            symbols = words
        elif name in self._bound:
            nearby[name.text] = name
            return Occurrence(span, (self._local(name),), Verb.DECLARES, type_, holder=holder)
        else:
            is_built_in = True
        return Occurrence(span, (*dict.fromkeys(symbols),), Verb.USES, type_, is_built_in, holder)

    def _word(self, text: str, type_: Type) -> list[Symbol]:
        return self.catalogue.named(text, [Sort.WORD], type_.name)

    def _member(self, text: str, whole: Type | None) -> list[Symbol]:
        if whole is None:
            return []
        if found := [symbol for symbol in self.catalogue.members(whole) if symbol.name == text]:
            return found
        groups = self.catalogue.listed([Sort.GROUP]) if whole.kind is Kind.CARD else ()
        return [group for group in groups if group.name.lower() == text]

    def _symbols_of(self, declaration: ast.Node) -> list[Symbol]:
        if isinstance(declaration, ast.Name):
            return [self._local(declaration)]
        return self._by_word.get(vars(declaration).get("name"), [])

    def _local(self, name: ast.Name) -> Symbol:
        span = self._places.get(name, name.span)
        symbol = Symbol(Sort.LOCAL, name.text, place_of(ast.Node(span)))
        self._locals[symbol] = span
        return symbol

    @cached_property
    def _by_word(self) -> dict[object, list[Symbol]]:
        history = self.catalogue.history.items()
        return {mention.word: [symbol] for symbol, each in history for mention in each}

    def _in_braces(
        self, text: ast.Text | ast.Note, nearby: dict[str, ast.Name]
    ) -> Iterator[Occurrence]:
        """The checker's trees for what is in braces have no places, so go by the order of words."""
        source, start, end = text.span
        trees = {_squeezed(inner): node for inner, node in self._fillings.get(text, {}).items()}
        for braces in BRACES.finditer(source.text, start, end):
            words = [
                Span(source, *found.span(NAME))
                for found in TOKEN.finditer(source.text, *braces.span(1))
                if braces[1] and found[NAME]
            ]
            if (tree := trees.get(_squeezed(braces[1] or ""))) is None:
                if isinstance(text, ast.Note) and words and text_of(words[0]) == braces[1]:
                    yield self._in_note(words[0], nearby)
                continue
            left, found = iter(words), []
            for holder, name in _with_holders(ast.Brackets(text.span, tree)):
                if isinstance(name, ast.Name):
                    spans = (span for span in left if text_of(span) == as_written(name.text))
                    if span := next(spans, None):
                        self._places[name] = span
                        found.append((name, holder, span))
            yield from (self._in_expression(*each, {**nearby}) for each in found)

    def _in_note(self, span: Span, nearby: dict[str, ast.Name]) -> Occurrence:
        name = text_of(span)
        options = self.catalogue.named(name, [Sort.OPTION])
        loops = [self._local(nearby[name])] if name in nearby else []
        return Occurrence(span, tuple(options or loops))


def inside(word: Word) -> Span:
    """A word's span, without any quotes."""
    source, start, end = word.span
    is_quoted = isinstance(word, ast.Text) and source.text[start : start + 1] in QUOTES
    return Span(source, start + 1, end - 1) if is_quoted and end - start > 1 else word.span


def _with_holders(tree: ast.Node) -> Iterator[tuple[ast.Node, ast.Node]]:
    """Like `walk`, with the node that each is in."""
    stack = [(tree, tree)]
    while stack:
        yield (pair := stack.pop())
        stack += [(pair[1], child) for child in pair[1].children()[::-1]]


def _may_name_cards(holder: ast.Node) -> bool:
    return not isinstance(holder, ast.Say | ast.Wording | ast.Header | ast.Hint | ast.Cell)


def _squeezed(inner: str) -> str:
    """The same for what is in braces as it is written, and as it is read."""
    return re.sub(rf"[\\\s{MARK}]", "", inner)
