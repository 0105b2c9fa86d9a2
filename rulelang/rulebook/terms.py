"""A part's tree as it is to be read out: typed, with options settled and short formulas put in."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import attrs

from rulelang import Game
from rulelang.engine import compilation_of
from rulelang.rulebook import names
from rulelang.rulebook.checked import Checked
from rulelang.runtime.types import BOOL, CARDS, UNKNOWN, Kind, Type
from rulelang.syntax.nodes import Node, children

_COMPUTED: dict[str, Callable[[Any, Any], Any]] = {
    **{kind: getattr(operator, kind) for kind in ("eq", "ne", "lt", "le", "gt", "ge")},
    **{"is": operator.eq, "is_not": operator.ne},
}
#: The kind of term that the name of each kind of part becomes.
_NAMED = {
    **{"option": "option", "table": "table", "card": "type"},
    **dict.fromkeys(("zone", "var", "groups"), "held"),
}
_LAST_LINES = ("return", "listing", "stop", "end_turn", "end_by", "cancel", "pay")
_WITH_OPERANDS = ("draw", "move", "assign", "increase", "decrease", "return", "let", "pays")
_LARGEST_FORMULA_PUT_IN = 14
_LARGEST_ARGUMENT_PUT_IN = 4


@attrs.frozen(eq=False)
class Term:
    """A `Node`, except that there are no brackets, and every selection is a "binder".

    A name is a local, option, held (zone, variable or groups), table, type, row, word or built_in.
    "contents" is the cards that are in a place now, as a `let` keeps them.
    The name of an attribute, a formula or a function is its `text`, and not one of its items.
    """

    kind: str
    items: tuple[Any, ...] = ()
    text: str = ""
    type: Type = UNKNOWN

    def having(self, *items: Term | None) -> Term:
        return attrs.evolve(self, items=items)

    def walk(self) -> Iterator[Term]:
        yield self
        for item in filter(None, self.items):
            yield from item.walk()

    @property
    def size(self) -> int:
        return sum(1 for _ in self.walk())

    @property
    def truth(self) -> bool | None:
        """The answer to a test that the options settle."""
        return {"true": True, "false": False}.get(self.kind)

    @property
    def is_stack(self) -> bool:
        """Whether these are cards of an ordered zone, which are listed from the bottom up."""
        if self.kind == "binder":
            return self.type.kind != "cards" and bool(self.items[2].is_stack)
        return (self.type.kind, self.type.name) == ("zone", "ordered")

    def is_call(self, *functions: str) -> bool:
        return self.kind == "function" and self.text in functions

    def is_built_in(self, *known: str) -> bool:
        return self.kind == "built_in" and self.text in known


class Terms:
    def __init__(self, game: Game, checked: Checked) -> None:
        self._parts = compilation_of(game).rules.parts
        self._options = game.options
        self._checked = checked
        self._formulas = {
            node.name: node for node in compilation_of(game).rules.all("define", "measure")
        }
        self._bodies: dict[str, list[Term]] = {}
        self._about_me: dict[str, bool] = {}

    def of(self, node: Node) -> Term:
        kind, items, type_ = node.kind, node.items, self._checked.types.get(node, UNKNOWN)
        inner = children(node)
        is_selection = len(inner) == 1 and inner[0].kind in ("binder", "filtered", "mapped")
        if kind == "brackets" or (kind == "list" and is_selection):
            return self.of(items[0])
        match kind:
            case "NAME":
                return self._name(node, type_)
            case "binder" | "filtered":
                return self._binder(node, type_)
            case "keyed":
                return Term(kind, (self._binder(items[0], UNKNOWN), self.of(items[1])))
            case "attribute":
                return Term(kind, (self.of(items[0]),), items[1].text, type_)
            case "apply" | "run" | "call":
                call = Term(kind, tuple(map(self.of, children(items[1]))), node.name, type_)
                return self._applied(call) if kind == "apply" else call
            case "let":
                value = self.of(items[2])
                if (
                    items[1]
                    and items[1].span.words == "cards"
                    and value.type.kind in ("zone", "group", "list")
                    and value.kind != "mapped"
                ):
                    value = Term("contents", (value,), "", CARDS)
                return Term(kind, (Term("local", (), node.name, value.type), value))
            case "block":
                return Term(kind, tuple(self.lines(items)))
            case "list":
                return Term(kind, tuple(map(self.of, inner)), "", type_)
        term = Term(kind, tuple(item and self.of(item) for item in items), node.text, type_)
        return self._settled(term)

    def parameters(self, part: Node) -> list[Term]:
        lists = (item for item in part.items if item is not None and item.kind == "params")
        return [self._local(param.items[0]) for given in lists for param in children(given)]

    def lines(self, nodes: Iterable[Node]) -> list[Term]:
        """The lines of a block that can be reached, with steps and settled branches opened."""
        result: list[Term] = []
        for line in map(self.of, nodes):
            if line.kind == "step":
                result += line.items[-1].items
            elif line.kind == "if" and line.items[0].truth is not None:
                block = line.items[1 if line.items[0].truth else 2]
                result += block.items if block else ()
            else:
                result.append(branched(line))
            if result and result[-1].kind in _LAST_LINES:
                break
        return result

    def meaning(self, formula: str) -> Term | None:
        """The one expression that a formula stands for, if it is that simple."""
        if formula not in self._bodies:
            self._bodies[formula] = self.lines(self._formulas[formula].lines)
        lines = self._bodies[formula]
        answers = [t.items[0] for line in lines for t in line.walk() if t.kind == "return"]
        is_list = any(t.kind == "listing" for line in lines for t in line.walk())
        if {answer.truth for answer in answers} in ({True}, {False}) and not is_list:
            return _constant(answers[0].truth)
        return lines[0].items[0] if [line.kind for line in lines] == ["return"] else None

    def has_note(self, formula: str) -> bool:
        return bool(self._formulas[formula].note)

    def is_about_me(self, formula: str) -> bool:
        if formula not in self._about_me:
            self.meaning(formula)
            self._about_me[formula] = self.mention_me(self._bodies[formula])
        return self._about_me[formula]

    def mention_me(self, lines: Iterable[Term]) -> bool:
        return any(
            term.is_built_in("me", "opponents")
            or (term.kind == "formula" and self.is_about_me(term.text))
            for line in lines
            for term in line.walk()
        )

    def _local(self, name: Node) -> Term:
        return Term("local", (), name.text, self._checked.types.get(name, UNKNOWN))

    def _binder(self, node: Node, type_: Type) -> Term:
        if node.kind == "binder":
            name, kind, source, where = node.items
        else:
            head, where = node.items if node.kind == "filtered" else (node, None)
            kind, (name, source) = None, head.items
        test = where and self.of(where)
        test = None if test and test.truth else test
        parts = self._local(name), kind and self.of(kind), self.of(source), test
        return Term("binder", parts, "", type_)

    def _name(self, node: Node, type_: Type) -> Term:
        name = node.text
        kind = next((term for part, term in _NAMED.items() if (part, name) in self._parts), None)
        if node not in self._checked.types:
            kind = "NAME"
        elif node in self._checked.locals:
            kind = "local"
        elif type_.kind == "word" and name != type_.name and name not in self._formulas:
            kind = "held" if ("var", name) in self._parts else "word"
        elif name in self._formulas:
            return self._applied(Term("apply", (), name, type_))
        elif kind == "option" and isinstance(self._options[name], bool):
            return _constant(self._options[name])
        other = "type" if name == "Card" else "row" if type_.kind == "row" else "built_in"
        return Term(kind or other, (), name, type_)

    def _applied(self, call: Term) -> Term:
        """A call, or what it stands for where that reads better than its name would."""
        if call.text not in self._formulas:
            return self._settled_call(attrs.evolve(call, kind="function"))
        node, meaning = self._formulas[call.text], self.meaning(call.text)
        call = attrs.evolve(call, kind="formula")
        if meaning is None:
            return call
        if meaning.truth is not None or (call.items and meaning.kind == "INT"):
            return meaning
        given = dict(zip((p.text for p in self.parameters(node)), call.items, strict=True))
        if call.type.kind == "bool":
            reads_badly = not names.is_statement(call.text, len(given))
        else:
            is_alias = not given and meaning.size <= 2 and call.type.kind != "int"
            calls = (term for term in meaning.walk() if term.kind == "formula")
            reads_badly = is_alias or (len(given) > 1 and not any(c.items[1:] for c in calls))
        bound = {term.items[0].text for term in meaning.walk() if term.kind == "binder"}
        free = {term.text for term in call.walk() if term.kind == "local"} | given.keys()
        uses = Counter(term.text for term in meaning.walk() if term.kind == "local")
        is_short = meaning.size <= _LARGEST_FORMULA_PUT_IN and all(
            argument.size <= _LARGEST_ARGUMENT_PUT_IN
            and (uses[name] == 1 or all(term.kind != "function" for term in argument.walk()))
            for name, argument in given.items()
        )
        if reads_badly and is_short and not node.note and bound.isdisjoint(free):
            return self._substituted(meaning, given)
        return call

    def _substituted(self, term: Term, given: Mapping[str, Term]) -> Term:
        if term.kind == "local":
            return given.get(term.text, term)
        items = (item and self._substituted(item, given) for item in term.items)
        return self._settled(term.having(*items))

    def _settled_call(self, call: Term) -> Term:
        """A search that needs none, since its test is settled or there is only one item."""
        found = call.items[0]
        if call.text == "first" and found.kind == "binder":
            return _only_item(found) or call
        if call.text not in ("any", "all") or found.kind != "mapped" or found.items[1].items[1:]:
            return call
        test, (loop,) = found.items[0], found.items[1].items
        if test.truth == (call.text == "all"):
            return _constant(test.truth)
        only = _only_item(loop)
        is_plain = test.type == BOOL and not any(term.kind == "binder" for term in test.walk())
        if only and is_plain and loop.items[3] is None:
            return self._substituted(test, {loop.items[0].text: only})
        return call

    def _settled(self, term: Term) -> Term:
        kind, items = term.kind, term.items
        if kind == "not" and items[0].truth is not None:
            return _constant(not items[0].truth)
        if kind in ("and", "or"):
            if (decisive := kind == "or") in (side.truth for side in items):
                return _constant(decisive)
            sides = [side for side in items if side.truth is None]
            if len(sides) == 1:
                return (
                    sides[0] if sides[0].type.kind == "bool" else Term("any", (*sides,), "", BOOL)
                )
            return term if sides else _constant(not decisive)
        if kind == "choice" and items[1].truth is not None:
            chosen: Term = items[0 if items[1].truth else 2]
            return chosen
        if kind in ("add", "sub") and (items[1].kind, items[1].text) == ("INT", "0"):
            rest: Term = items[0]
            return rest
        if kind in ("in", "not_in") and items[1].kind == "list":
            wanted, *values = (self._known(item) for item in (items[0], *items[1].items))
            if wanted and all(values):
                return _constant((wanted in values) == (kind == "in"))
        return self._compared(term) if kind in _COMPUTED else term

    def _compared(self, term: Term) -> Term:
        known = [self._known(item) for item in term.items]
        values = [value for found in known for value in found]
        is_equality = term.kind in ("eq", "ne", "is", "is_not")
        if len(values) == 2 and (is_equality or None not in values):
            return _constant(_COMPUTED[term.kind](*values))
        other = term.items[bool(known[0])]
        if is_equality and values == [None] and other.type == Type(Kind.INT):
            return _constant(term.kind in ("ne", "is_not"))
        return term

    def _known(self, term: Term) -> list[Any]:
        """A term's value, in a list that is empty if it is not known."""
        if term.kind == "option":
            return [self._options[term.text]] * (term.type.kind != "list")
        if term.kind == "INT":
            return [int(term.text)]
        return [term.text] if term.kind == "word" else [None] * (term.kind == "none")


def _constant(truth: bool) -> Term:
    return Term("true" if truth else "false", type=BOOL)


def _only_item(binder: Term) -> Term | None:
    """The item that a binder goes through, if that is a list of just one, not left to chance."""
    _, kind, source, _ = binder.items
    is_single = source.kind == "list" and len(source.items) == 1 and kind is None
    if not is_single or any(term.is_call("random") for term in source.walk()):
        return None
    only: Term = source.items[0]
    return only if only.type.kind == binder.items[0].type.kind else None


def operands(test: Term | None) -> list[Term]:
    """The tests that a run of `and`, or of `or`, joins; none for any other test."""
    if test is None or test.kind not in ("and", "or"):
        return []
    runs = (operands(side) if side.kind == test.kind else [side] for side in test.items)
    return [operand for run in runs for operand in run]


def branched(line: Term) -> Term:
    """A line with one `a if test else b` in it, as an `if` with the line in each branch."""
    if line.kind == "return" and line.items[0].kind == "mapped":
        value = line.items[0].items[0]
        if value.kind == "choice":
            block = Term("block", (branched(line.having(value)),))
            return Term("listing", (line.items[0], block))
    places = [i for i, item in enumerate(line.items) if item and item.kind == "choice"]
    if line.kind not in _WITH_OPERANDS or len(places) != 1:
        return line
    before, (choice, *after) = line.items[: places[0]], line.items[places[0] :]
    one, test, other = choice.items
    blocks = (Term("block", (branched(line.having(*before, v, *after)),)) for v in (one, other))
    return Term("if", (test, *blocks))
