"""Check a whole game, into its `Model`."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from rulelang import limits
from rulelang.check import (
    actions,
    card_rules,
    claims,
    decks,
    declarations,
    displays,
    formulas,
    payments,
    places,
    scenarios,
    seats,
    shared_guards,
    typed,
)
from rulelang.check.checker import Braces, Checker
from rulelang.check.expressions import Expressions
from rulelang.check.hooks import Thing
from rulelang.check.model import Model, Requirement, Table
from rulelang.check.problems import Problems, TooMany
from rulelang.check.scope import EMPTY
from rulelang.check.statements import Statements
from rulelang.check.symbols import Symbols, names_assigned
from rulelang.check.typed import INVALID, within
from rulelang.errors import Problem, suggestion
from rulelang.meaning import Meaning, OldFault
from rulelang.runtime.resigning import RESIGNATION
from rulelang.runtime.types import BOOL, INT, PLAYER
from rulelang.syntax import ast
from rulelang.variants.rules import Rules

MEASURES = "a measure is a number, of the game or of one player"
#: What a file that loads with the first release may rely on, and what to tell its author.
_RELIED_ON = {
    OldFault.LET_TYPED_BY_OTHER_RULES: "a 'let' holds any card if any rule changes that name",
    OldFault.LET_OUTLIVES_ELSE: "a 'let' under 'else' lasts to the end of its formula",
    OldFault.FEW_BRACES_FILLED: "only plain names are filled, and only in a 'say' or a card's name",
}


def check_rules(
    rules: Rules,
    meaning: Meaning,
    problems_of: Callable[[Model], Sequence[Problem]],
    only: frozenset[ast.Node] | None = None,
) -> Model:
    """Never raises: what is wrong is in `Model.problems`.

    A file that is sound only by an older meaning is given that meaning, with a warning.
    `problems_of` judges a model, and may look further than the checker can.
    For `only`, see `Model`.
    """

    def keeping(*needs: OldFault) -> Model:
        return _model(lambda: Model(rules, meaning, needs, only))

    model = keeping()
    if not (problems := problems_of(model)):
        return model
    loosest = keeping(*_RELIED_ON)
    if left := {problem.span for problem in problems_of(loosest)}:
        model.problems = tuple(p for p in model.problems if p.span in left) or model.problems
        return model
    others = map(keeping, _RELIED_ON)
    model = next((other for other in others if not problems_of(other)), loosest)
    first, how = problems[0], "; ".join(_RELIED_ON[fault] for fault in model.needs)
    model.warnings[first.span, f"{first.message}; so that the file still loads, {how}"] = None
    return model


def _model(blank: Callable[[], Model]) -> Model:
    check = checked(blank(), {})
    if faulty := _faulty_braces(check):
        check = checked(blank(), faulty)
    return check.model


def _faulty_braces(check: Checker) -> dict[Braces, str]:
    """Those with a fault in them, and those that are needed before play but change in it."""
    faulty = dict(check.faulty_braces)
    for fixed in check.fixed_values if check.braces else ():
        for gap in within(fixed.value) & check.braces.keys():
            if any(map(_changes_in_play, _needed_for(gap))):
                faulty[check.braces[gap]] = "this must be known before play"
    return faulty


def _needed_for(value: typed.Expr) -> set[typed.Expr]:
    """All that a value comes from, but for the `me` that is handed to formulas which ignore it."""
    found = within(value)
    calls = [each for each in found if isinstance(each, typed.Call)]
    needed, selves = found - {call.me for call in calls}, {call.formula.me for call in calls}
    uses_me = any(isinstance(each, typed.Read) and each.local in selves for each in needed)
    return found if uses_me else needed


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


def checked(model: Model, unfilled: Mapping[Braces, str]) -> Checker:
    """Fill in a blank model, in one pass."""
    rules, problems = model.rules, Problems(model.rules.unread)
    widen = model.keeps(OldFault.LET_TYPED_BY_OTHER_RULES)
    symbols = Symbols(model, problems)
    check = Expressions(symbols, names_assigned(symbols.lines if widen else []), unfilled)
    with contextlib.suppress(TooMany):
        model.players = problems.attempt(rules.header.span, _players, rules, problems) or range(0)
        symbols.declare()
        _check_things(check)
        statements = _check_play(check)
        card_rules.check_all(check, statements.effect)
        model.card_names = list(check.convert.card_names)
        model.decks = [decks.deck(check, n) for n in filter(model.covers, rules.all(ast.Deck))]
        model.hints = list(displays.hints(check))
        for scene in filter(model.covers, rules.all(ast.Scenario)):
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
    for formula in _formulas_from_the_bottom(check):
        check.problems.attempt(formula.span, formulas.formula, check, formula)
    for part in filter(check.model.covers, rules.parts.values()):
        check.problems.attempt(part.span, _check_thing, check, part)


def _formulas_from_the_bottom(check: Checker) -> list[ast.Define | ast.Measure]:
    """Each after those that it names, so that a long chain of them needs no deep recursion."""
    nodes = {
        name: node
        for name, node in check.symbols.names.items()
        if isinstance(node, formulas.Declaration) and check.model.covers(node)
    }
    uses = {
        name: [
            n.text
            for n in node.body.walk()
            if isinstance(n, ast.Name) and n.text in nodes and n.text != name
        ]
        for name, node in nodes.items()
    }
    try:
        return [nodes[name] for name in TopologicalSorter(uses).static_order()]
    except CycleError:
        return []


def _check_target(check: Checker, target: ast.Expr) -> None:
    symbols = check.symbols
    match target:
        case ast.Attribute(whole=ast.Name() as name, name=column):
            if not isinstance(row := symbols.names.get(name.text), ast.Row):
                hint = suggestion(name.text, [row.name.text for row in symbols.rows])
                raise check.problems.missing(
                    name, f"there is no table row called '{name.text}'" + hint
                )
            table, _ = symbols.rows[row]
            if column.text not in (columns := symbols.columns[table.name.text]):
                hint = suggestion(column.text, columns)
                raise check.problems.missing(
                    column, f"this table has no column '{column.text}'" + hint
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
            model.places[part] = places.place(check, part)
        case ast.CardType():
            for field in part.body.lines:
                if field.default is not None:
                    model.defaults.append(
                        check.fixed(field.default, model.card_fields[field.name.text])
                    )
        case ast.Define():
            formulas.formula(check, part)
        case ast.Measure():
            formula = formulas.formula(check, part)
            taken = [parameter.type for parameter in formula.parameters]
            if taken not in ([], [PLAYER]) or formula.body.type not in (INT, BOOL, INVALID.type):
                raise part.name.fault(MEASURES)
        case ast.Require():
            if part.exceptions:
                raise part.fault("'except' is for a guard at the top of a phase or a decision")
            name = part.name.text if part.name else ""
            model.requirements.append(Requirement(name, check.fixed(part.test, BOOL)))
        case ast.ScoreRange():
            model.score_range = check.fixed(part.low, INT), check.fixed(part.high, INT)
        case ast.LongestGame():
            model.longest_game = check.fixed(part.decisions, INT)


def _check_play(check: Checker) -> Statements:
    """The course of play, and with it the triggers, endings and invariants that it sets off."""
    model, rules, problems = check.model, check.model.rules, check.problems
    _note_facts(check)
    statements = Statements(check)
    statements.hooks.register()
    questions = statements.questions
    questions.declare()
    statements.shared_guards = shared_guards.by_action(questions)
    for name, asked in questions.declared.items():
        if name not in questions.offers and not isinstance(asked, ast.Threat):
            continue
        parts = [asked, *questions.offers.get(name, ())]
        if not isinstance(asked, ast.Phase) and not any(map(model.covers, parts)):
            continue
        if decision := problems.attempt(asked.span, actions.decision, statements, name, asked):
            model.decisions[name] = decision
    for part in filter(model.covers, rules.parts.values()):
        problems.attempt(part.span, _check_rule, statements, part)
    me = typed.Local("me", PLAYER)
    if after := statements.hooks.at(
        ast.Side.AFTER, Thing.RESIGNATION, RESIGNATION, EMPTY.inner(me)
    ):
        model.resigning = me, after
        seats.variable(check, typed.Kept.ANSWERED, rules.header)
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
            routine = statements.routine(part)
            model.routines.append(routine)
        case ast.Invariant(moments=()):
            model.invariants[part] = claims.invariant(statements.check, part, EMPTY)


def _note_facts(check: Checker) -> None:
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
                model.restores |= line.is_for_this_round
            case ast.Restore() | ast.PlayAgain():
                model.restores = True
            case (
                ast.Move(destination=ast.ToZone(end=end))
                | ast.Draw(destination=ast.ToZone(end=end))
            ):
                model.stacks_cards |= end is not None
    model.phases = list(phases)
