"""What a name means: alone, before brackets, or after a dot."""

from __future__ import annotations

from typing import assert_never

from rulelang.check import declarations, formulas, places, procedures, seats, typed
from rulelang.check.builtins import BUILTINS, PLAYERS, SEATS, TABLE_SIZE, Use
from rulelang.check.checker import SEAT_NAME, Checker
from rulelang.check.conversions import present
from rulelang.check.problems import already_told
from rulelang.check.scope import Scope
from rulelang.check.symbols import Global
from rulelang.check.typed import INVALID, Engine, EngineName, Expr, Literal, Unary, read
from rulelang.errors import Fix, a, advised, did_you_mean, suggestion
from rulelang.ir import operations as op
from rulelang.runtime import types
from rulelang.runtime.types import BOOL, INT, PLAYER, TEXT, Kind, Order, Type, list_of, optional
from rulelang.syntax import ast
from rulelang.syntax.tokens import BLANK
from rulelang.variants.parts import keyword
from rulelang.variants.wrapping import PREVIOUS
from rulelang.words import first_few

#: A game's own name of the same spelling wins over these.
_ENGINE: dict[str, Expr] = {
    "Card": typed.CardsOfType(types.CARDS),
    **{
        engine.name.value: engine
        for engine in (
            PLAYERS,
            SEATS,
            Engine(PLAYER, EngineName.ACTIVE),
            Engine(optional(PLAYER), EngineName.NEXT_PLAYER),
            Engine(INT, EngineName.TURNS),
            Engine(list_of(PLAYER), EngineName.WINNERS),
            Engine(list_of(INT), EngineName.SCORES),
            Engine(Type(Kind.ZONE, Order.PLAIN), EngineName.BOX),
            Engine(BOOL, EngineName.IS_OVER),
            Engine(list_of(PLAYER), EngineName.RESIGNED),
        )
    },
}
#: The type of each name that every game has.
BUILT_IN_VALUES = {
    **{text: expr.type for text, expr in _ENGINE.items()},
    "me": PLAYER,
    "opponents": PLAYERS.type,
    typed.Kept.ROUNDS.value: INT,
    typed.Kept.REVERSED.value: BOOL,
}
_OUR_WORDS = {
    **{word: word.lower() for word in ("True", "False", "None")},
    **dict.fromkeys(["my", "I", "you", "self", "player", "current_player"], "me"),
    "yes": "true",
    "no": "false",
}
_NAME_ADVICE: dict[str, str] = {
    **{word: advised(f"; write '{new}'", Fix(word, new)) for word, new in _OUR_WORDS.items()},
    "previous": "; only 'extend define' and 'extend procedure' have the part as it was",
    "opponent": "; take one from 'opponents', with 'for' or 'chooses'",
}
_FUNCTION_ADVICE = {
    **{word: did_you_mean(word, "count") for word in ("len", "size", "length")},
    **dict.fromkeys(["roll", "dice", "die", "randint"], "; a die is random(1..6)"),
    "range": "; the numbers from 1 to 6 are written 1..6",
}
_SIZES = ("size", "count", "length", "len")


def name(check: Checker, node: ast.Name, scope: Scope, hint: Type | None) -> Expr:
    text, symbols = node.text, check.symbols
    words = check.model.options[hint.name].words if hint and hint.kind is Kind.WORD else ()
    if hint is not None and text in words:
        return Literal(types.required(hint), text)
    if hint == INVALID.type and symbols.is_word(text):
        return INVALID
    if (local := scope.get(text)) is not None:
        if local.declaration is not None:
            symbols.refer(node, local.declaration)
        if local.is_outlived:
            check.warn(
                node, f"the block of this '{text}' has ended; move its 'let' out of the 'else'"
            )
        return read(local)
    if text == PREVIOUS and node in check.wrapping:
        return procedures.value(check, procedures.previous(check, node, scope), node, scope)
    if text == PREVIOUS and (earlier := formulas.previous(check, node, scope)):
        return earlier
    if text in symbols.names:
        symbols.refer(node, symbols.names[text])
        return _declared(check, symbols.names[text], node, scope)
    if text in _ENGINE:
        return _ENGINE[text]
    if text in seats.NAMED:
        return seats.variable(check, seats.NAMED[text], node)
    if text == "me":
        return scope.me
    if text == "opponents":
        return typed.Binary(PLAYERS.type, op.OTHERS, PLAYERS, scope.me)
    if SEAT_NAME.fullmatch(text) and check.model.players:
        if not 1 <= int(text[1:]) <= (most := check.model.players[-1]):
            raise node.fault(f"there is no {text} in a game of at most {most} players")
        return typed.Binary(PLAYER, op.SEAT, Literal(INT, int(text[1:])), TABLE_SIZE)
    check.model.unknown[node] = scope, hint
    if text in check.problems.unread or BLANK in text:
        raise already_told()
    message = f"there is nothing called '{text}'" + _advice(check, node, scope, words)
    raise check.problems.missing(node, message)


def _declared(check: Checker, declaration: Global, node: ast.Name, scope: Scope) -> Expr:
    match declaration:
        case ast.Row():
            table, index = check.symbols.rows[declaration]
            return Literal(Type(Kind.ROW, table.name.text), index)
        case ast.Zone() | ast.Variable() | ast.Groups():
            return typed.Held(places.place(check, declaration).type, declaration, None)
        case ast.Option():
            return typed.OptionValue(check.model.options[node.text].type, node.text)
        case ast.Define() | ast.Measure():
            return formulas.call(check, declaration, ast.Call(node.span, node, ()), scope)
        case ast.Table():
            rows = range(len(declaration.body.lines))
            return Literal(list_of(Type(Kind.ROW, node.text)), tuple(rows))
        case ast.CardType():
            return typed.CardsOfType(Type(Kind.CARDS, node.text))
        case ast.GroupType():
            raise node.fault(f"'{node.text}' is a kind of group; name a list of them instead")
        case _:
            assert_never(declaration)


def _advice(check: Checker, node: ast.Name, scope: Scope, words: tuple[str, ...]) -> str:
    """What may have been meant by a name that nothing has."""
    text, symbols, rules = node.text, check.symbols, check.model.rules
    known = [*(local.name for local in scope.locals), *symbols.names]
    if text in _NAME_ADVICE and not words:
        return _NAME_ADVICE[text]
    for deck in rules.all(ast.Deck):
        if text in (deck.name.text, "deck"):
            zone = deck.zone.text if deck.zone else "box"
            return f" in play; the deck's cards begin in the zone '{zone}'"
    if text in BUILTINS:
        return f" on its own; it is written {BUILTINS[text].usage}"
    if words:
        return f"; this option is one of {', '.join(words)}"
    for held, holder in symbols.holders.items():
        if holder and held.name.text == text:
            return (
                f" on its own; say whose it is, like '{'me' if holder == PLAYER else 'x'}.{text}'"
            )
    if any(isinstance(s, ast.Assign) and s.target is node and not s.sign for s in symbols.lines):
        near = suggestion(text, [*known, "next_player"])
        return near or f"; to name a new value, write 'let {text} = ...'"
    if any(isinstance(line, ast.Let) and line.name.text == text for line in symbols.lines):
        return " here; a 'let' lasts only to the end of its own block"
    parts = [keyword(part) for (_, other), part in rules.parts.items() if other == text]
    near = suggestion(text, [*known, *_ENGINE, *seats.NAMED, "me", "opponents"])
    if (procedure := rules.get(ast.Procedure, text)) and procedure.returns:
        return f" with a value; to run the procedure, write '{text}(...)'"
    return near or "".join(f" with a value; it is {a(kind)}" for kind in parts[:1])


def call(check: Checker, node: ast.Call, scope: Scope) -> Expr:
    text, rules = node.name.text, check.model.rules
    if text == PREVIOUS and (earlier := formulas.previous(check, node, scope)):
        return earlier
    if isinstance(declaration := check.symbols.names.get(text), ast.Define | ast.Measure):
        check.symbols.refer(node.name, declaration)
        return formulas.call(check, declaration, node, scope)
    is_own = (procedure := rules.get(ast.Procedure, text)) and procedure.returns
    if (builtin := BUILTINS.get(text)) and not is_own and text not in check.problems.unread:
        if len(node.arguments) not in builtin.arities:
            raise node.name.fault(f"this is written {builtin.usage}")
        return builtin.check(Use(check, scope, node.name, builtin.usage, *node.arguments))
    if procedures.named(check, node.name):
        return procedures.value(check, procedures.run(check, node, scope), node.name, scope)
    declared = [name for kind, name in rules.parts if kind in (ast.Define, ast.Measure)]
    hint = _FUNCTION_ADVICE.get(text) or suggestion(text, [*declared, *BUILTINS])
    raise check.problems.missing(node.name, f"there is no function called '{text}'" + hint)


def attribute(check: Checker, whole: Expr, node: ast.Name) -> Expr:
    symbols, model, text, type_ = check.symbols, check.model, node.text, whole.type
    whole = present(whole)
    held = symbols.held_by(type_)
    if text in held:
        symbols.refer(node, held[text])
        return typed.Held(places.place(check, held[text]).type, held[text], whole)
    known = list(held)
    if type_.kind is Kind.ROW and (table := model.rules.get(ast.Table, type_.name)):
        known += symbols.columns[type_.name]
        if text in known:
            return typed.Cell(declarations.column(check, table, text).type, text, whole)
    elif type_.kind is Kind.CARD:
        if text == "name":
            return typed.Field(TEXT, text, whole)
        if text in (fields := symbols.fields_within(type_.name)):
            symbols.refer(node, fields[text])
            return typed.Field(model.card_fields[text], text, whole)
        groups = {group.name.text.lower(): group for group in model.rules.all(ast.GroupType)}
        if text == "note" and text not in model.card_fields and text not in groups:
            return typed.Field(TEXT, text, whole)
        whole = Unary(types.ZONE, op.ZONE_OF, whole)
        known += ["name", *fields, "zone", *groups]
        if text == "zone":
            return whole
        if text in groups:
            return typed.AsGroup(Type(Kind.GROUP, groups[text].name.text, optional=True), whole)
    elif type_.kind is Kind.GROUP:
        for field in model.group_fields[type_.name]:
            if field.node.name.text == text:
                symbols.refer(node, field.node)
                return typed.Field(field.type, text, whole)
            known.append(field.node.name.text)
    if type_.kind in (Kind.CARD, Kind.ZONE, Kind.GROUP):
        if text == "owner":
            return Unary(optional(PLAYER), op.OWNER, whole)
        known.append("owner")
    raise check.problems.missing(node, _no_such_attribute(type_, text, known))


def _no_such_attribute(type_: Type, text: str, known: list[str]) -> str:
    what = a(type_.name) if type_.kind is Kind.CARD else types.describe(type_)
    listing = f"; it has {', '.join(first_few([*dict.fromkeys(known)], 15))}" if known else ""
    if text in _SIZES and type_.kind in (Kind.ZONE, Kind.GROUP, Kind.CARDS, Kind.LIST):
        return f"{what} has no '{text}'; for how many there are, write count(...)"
    if type_.kind in (Kind.LIST, Kind.CARDS):
        listing = "; go through them one by one, with 'for'"
    return f"{what} has no '{text}'" + (suggestion(text, known) or listing)
