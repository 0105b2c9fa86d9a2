"""Check a whole game, into its `Model`."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping

from rulelang import limits
from rulelang.check import actions, claims, decks, declarations, payments, scenarios, typed
from rulelang.check.checker import Braces, Checker
from rulelang.check.expressions import Expressions
from rulelang.check.model import Model, Requirement, Table
from rulelang.check.problems import Problems, TooMany
from rulelang.check.scope import EMPTY
from rulelang.check.statements import Statements
from rulelang.check.symbols import Symbols, names_assigned
from rulelang.check.typed import INVALID, within
from rulelang.errors import suggestion
from rulelang.meaning import Meaning, OldFault
from rulelang.runtime.types import BOOL, INT, PLAYER
from rulelang.syntax import ast
from rulelang.variants.rules import Rules

MEASURES = "a measure is a number, of the game or of one player"


def check_rules(rules: Rules, meaning: Meaning) -> Model:
    """Never raises: what is wrong is in `Model.problems`."""
    check = _checked(rules, meaning, {}, widen=meaning.keeps(OldFault.LET_TYPED_BY_OTHER_RULES))
    if faulty := _faulty_braces(check):
        check = _checked(rules, meaning, faulty)
    if check.model.problems:
        # Some files that earlier releases load need a `let` of a card to hold any card, because
        # another rule changes something of the same name; or need all their braces unfilled.
        unfilled = dict.fromkeys(check.braces.values(), "filling it makes another rule faulty")
        for braces in (faulty, faulty | unfilled) if unfilled else (faulty,):
            if not (lenient := _checked(rules, meaning, braces, widen=True).model).problems:
                return lenient
    return check.model


def _faulty_braces(check: Checker) -> dict[Braces, str]:
    """Those with a fault in them, and those that are needed before play but change in it."""
    faulty = dict(check.faulty_braces)
    for fixed in check.fixed_values if check.braces else ():
        for gap in within(fixed.value) & check.braces.keys():
            if any(map(_changes_in_play, within(gap))):
                faulty[check.braces[gap]] = "this must be known before play"
    return faulty


def _changes_in_play(expr: typed.Expr) -> bool:
    if isinstance(expr, typed.Engine):
        return expr.name not in (typed.EngineName.SEATS, typed.EngineName.PLAYERS)
    return isinstance(expr, typed.Held) or (isinstance(expr, typed.Unary) and expr.op.reads)


def table_sizes(node: ast.Players) -> range:
    """The numbers of players that a `players` line allows."""
    fewest, most = node.fewest.value, (node.most or node.fewest).value
    if not 1 <= fewest <= most <= limits.PLAYERS:
        raise node.fault(f"a game has 1 to {limits.PLAYERS} players, the smaller number first")
    return range(fewest, most + 1)


def _checked(
    rules: Rules, meaning: Meaning, unfilled: Mapping[Braces, str], *, widen: bool = False
) -> Checker:
    model, problems = Model(rules, meaning), Problems(rules.unread)
    symbols = Symbols(model, problems)
    check = Expressions(symbols, names_assigned(symbols.lines if widen else []), unfilled)
    with contextlib.suppress(TooMany):
        model.players = problems.attempt(rules.header.span, _players, rules, problems) or range(0)
        symbols.declare()
        _check_things(check)
        statements = _check_play(check)
        model.card_names = list(check.convert.card_names)
        model.decks = [decks.deck(check, node) for node in rules.all(ast.Deck)]
        for scene in rules.all(ast.Scenario):
            model.scenarios[scene.name.text] = scenarios.scenario(statements, scene)
    model.problems = problems.in_order()
    return check


def _players(rules: Rules, problems: Problems) -> range:
    if (node := rules.get(ast.Players)) is None:
        raise problems.lacking(rules.header, "say how many can play, like 'players 2 to 4'")
    return table_sizes(node)


def _check_things(check: Checker) -> None:
    """All that is declared apart from the course of play."""
    rules = check.model.rules
    for setting in rules.settings.values():
        check.problems.attempt(setting.span, _check_target, check, setting.target)
    for part in rules.parts.values():
        check.problems.attempt(part.span, _check_thing, check, part)


def _check_target(check: Checker, target: ast.Expr) -> None:
    symbols = check.symbols
    match target:
        case ast.Attribute(whole=ast.Name() as name, name=column):
            if not isinstance(row := symbols.names.get(name.text), ast.Row):
                hint = suggestion(name.text, [row.name.text for row in symbols.rows])
                raise check.problems.missing(
                    name, f"there is no table row called '{name.text}'{hint}"
                )
            table, _ = symbols.rows[row]
            if column.text not in (columns := symbols.columns[table.name.text]):
                hint = suggestion(column.text, columns)
                raise check.problems.missing(
                    column, f"this table has no column '{column.text}'{hint}"
                )
        case ast.Name() | ast.Attribute(whole=ast.Text()):
            pass
        case _:
            raise target.fault("'set' takes an option, a row.column or a \"Card\".field")


def _check_thing(check: Checker, part: ast.Part) -> None:
    model = check.model
    match part:
        case ast.Table():
            rows = tuple(row.name.text for row in part.body.lines)
            names = check.symbols.columns[part.name.text]
            columns = {name: declarations.column(check, part, name) for name in names}
            model.tables[part.name.text] = Table(rows, columns)
        case ast.Zone() | ast.Variable() | ast.Groups():
            model.places[part] = declarations.place(check, part)
        case ast.CardType():
            for field in part.body.lines:
                if field.default is not None:
                    model.defaults.append(
                        check.fixed(field.default, model.card_fields[field.name.text])
                    )
        case ast.Define():
            declarations.formula(check, part)
        case ast.Measure():
            formula = declarations.formula(check, part)
            taken = [parameter.type for parameter in formula.parameters]
            if taken not in ([], [PLAYER]) or formula.body.type not in (INT, BOOL, INVALID.type):
                raise part.name.fault(MEASURES)
        case ast.Require():
            name = part.name.text if part.name else ""
            model.requirements.append(Requirement(name, check.fixed(part.test, BOOL)))
        case ast.ScoreRange():
            model.score_range = check.fixed(part.low, INT), check.fixed(part.high, INT)
        case ast.LongestGame():
            model.longest_game = check.fixed(part.decisions, INT)


def _check_play(check: Checker) -> Statements:
    """The course of play, and with it the triggers, endings and invariants that it sets off."""
    model, rules, problems = check.model, check.model.rules, check.problems
    _survey(check)
    statements = Statements(check)
    statements.hooks.register()
    questions = statements.questions
    questions.declare()
    for name, asked in questions.declared.items():
        if name not in questions.offers and not isinstance(asked, ast.Threat):
            continue
        if decision := problems.attempt(asked.span, actions.decision, statements, name, asked):
            model.decisions[name] = decision
    for part in rules.parts.values():
        problems.attempt(part.span, _check_rule, statements, part)
    if not rules.flow(ast.Stage.ROUND):
        model.turns = statements.take_turns(None)
        if not rules.flow(ast.Stage.TURN):
            message = "the game needs a 'turn:' block that says what a player does"
            problems.report(problems.lacking(rules.header, message))
    if not rules.all(ast.Ending):
        message = "the game needs an 'ending' that says when it is over"
        problems.report(problems.lacking(rules.header, message))
    return statements


def _check_rule(statements: Statements, part: ast.Part) -> None:
    model = statements.check.model
    match part:
        case ast.Payment():
            model.payments.append(payments.payment(statements, part))
        case ast.Procedure() | ast.Flow():
            model.routines.append(statements.routine(part))
        case ast.Invariant(moments=()):
            model.invariants[part] = claims.invariant(statements.check, part, EMPTY)


def _survey(check: Checker) -> None:
    """Note what lowering must know of the whole game before it starts on any line."""
    model = check.model
    phases: dict[str, ast.Phase] = {}
    for line in check.symbols.lines:
        match line:
            case ast.Phase() if (twin := phases.setdefault(line.name.text, line)) is not line:
                message = f"there is already a phase called '{line.name.text}'"
                check.problems.report(line.name.fault(message, twin))
            case ast.Acts():
                model.awaited |= {name.text for name in line.until}
            case ast.Eliminate():
                model.eliminates = True
            case (
                ast.Move(destination=ast.ToZone(end=end))
                | ast.Draw(destination=ast.ToZone(end=end))
            ):
                model.stacks_cards |= end is not None
    model.phases = list(phases)
