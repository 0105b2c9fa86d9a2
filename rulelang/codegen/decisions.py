"""IR decisions to Python: a function that lists the legal actions, and one to run each."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

from rulelang.codegen.listing import MOST_CHUNKS, Listing
from rulelang.codegen.routines import Routines
from rulelang.ir import operations as ops
from rulelang.ir.build import unary
from rulelang.ir.nodes import ActionRule, Chance, Decision, Guard
from rulelang.ir.phrases import Template
from rulelang.ir.possible import copies_may_differ, possible_cards, possible_values
from rulelang.runtime import layout as at
from rulelang.runtime.actions import CHANCE, Action, ActionKind, DecisionKind, Parameter, maker
from rulelang.runtime.types import Kind, list_of
from rulelang.runtime.values import MEMBERS, Memo
from rulelang.runtime.words import Words

Names = dict[str, Any]


class Decisions:
    def __init__(self, routines: Routines) -> None:
        self.routines = routines
        self.write = routines.write
        self.out = routines.out
        self.listing = Listing(routines.write)
        self.machine = routines.write.machine
        self.layout = self.machine.layout
        self.words = Words(self.layout, self.machine.zones)
        self.machine.words = self.words
        #: By its rule, or the lister of a chance step: an action's function, and its table.
        self.runs: dict[ActionRule | str, tuple[str, str]] = {}
        #: What is left to do once the source has been run and its functions exist.
        self.links: list[Callable[[Names], None]] = []

    def emit(self, key: str, decision: Decision) -> None:
        out, decisions = self.out, self.machine.decisions
        lister = self.routines.lister(key)
        me, *others = map(out.local, decision.parameters)
        unpack = f"{', '.join(['_', me, 'k', *others])} = ask"
        runs = [out.fresh("action") for _ in decision.actions]
        pairs = zip(decision.actions, runs, strict=True)
        tables = [self._run_function(rule, run, unpack) for rule, run in pairs]
        self.links.append(partial(self._link_words, decision, lister, runs))
        out.span = decision.kind.span
        with out.function(lister, "ask"):
            self.listing.emit(decision, tables, unpack)
        self.links.append(lambda names: decisions.update({names[lister]: decision.kind}))
        for rule in decision.actions if self.machine.mode.traced else ():
            self._explainer(decision, rule, lister, unpack)

    def _link_words(self, decision: Decision, lister: str, runs: list[str], names: Names) -> None:
        words = self.words
        if decision.prompt:
            words.prompts[names[lister]] = Template(decision.prompt, decision)
        for rule, run in zip(decision.actions, runs, strict=True):
            if rule.label:
                own = [rule.amount] if rule.amount else [choice.local for choice in rule.choices]
                words.labels[names[run]] = Template(rule.label, decision, own)

    def _run_function(self, rule: ActionRule, run: str, unpack: str) -> str:
        """Write the function that carries out an action. Return the name of its `Action` table."""
        out = self.out
        out.span = rule.kind.span
        table = out.fresh("A")
        self.runs[rule] = run, table
        with out.function(run, "ask", "values"):
            out.line(unpack)
            if rule.choices:
                out.line("".join(f"{out.local(c.local)}, " for c in rule.choices) + "= values")
            self.routines.body(rule.body, is_in_action=True)
        self.links.append(partial(self._link_table, table, rule.kind, run))
        return table

    def _link_table(self, table: str, kind: ActionKind, run: str, names: Names) -> None:
        """Make the tables of actions that `Listing` writes lookups in."""
        action_for = maker(self.layout, kind, names[run])
        if not kind.parameters:
            names[table] = action_for(())
            return
        actions = names[table] = Memo(action_for)
        if kind.parameters[0].type.kind is not Kind.CARD:
            names[f"{table}s"] = Memo(lambda items: tuple([actions[item] for item in items]))
            return

        def offered(cards: int) -> tuple[Action, ...]:
            found = []
            while cards:
                card = (cards & -cards).bit_length() - 1
                found.append(actions[card])
                cards &= after_copies[card]
            return tuple(found)

        after_copies = self.machine.zones.after_copies
        for suffix in ("", *range(MOST_CHUNKS)):
            names[f"{table}s{suffix}"] = Memo(offered)

    def _explainer(self, decision: Decision, rule: ActionRule, lister: str, unpack: str) -> None:
        """A function that takes an `Inquiry` through an action's parameters and guards."""
        out, explainers = self.out, self.machine.explainers
        name = out.fresh("explain")
        with out.function(name, "ask", "inquiry"), ExitStack() as blocks:
            out.line(unpack)
            for local, value in decision.shared.items():
                self.write.bind(local, value)
            self._explain_guards(rule.guards, 0)
            for index, choice in enumerate(c.explained or c for c in rule.choices):
                source = choice.source
                if source.type.kind is Kind.CARDS:
                    source = unary(ops.MEMBERS, list_of(choice.local.type), source)
                given = f"{index}, {self.write.value(source)}, {out.constant(choice.span)}"
                heading = f"for {out.local(choice.local)} in inquiry.matching({given}):"
                blocks.enter_context(out.block(heading))
                self._explain_guards(choice.guards, index + 1)
        key = rule.kind
        self.links.append(lambda names: explainers.update({(names[lister], key): names[name]}))

    def _explain_guards(self, guards: list[Guard], bound: int) -> None:
        out = self.out
        for guard in guards:
            with out.block(f"if not {self.write.test(guard.test)}:"):
                name, span = out.constant(guard.name), out.constant(guard.span)
                out.line(f"inquiry.unmet({bound}, {name}, {span})")
                out.line("continue" if bound else "return")

    def _card_outcomes(self, table: str, copies_differ: bool) -> None:
        """Copies are one outcome, unless they can be told apart: then they are numbered."""
        out = self.out
        if copies_differ:
            out.line("firsts = apart(s, ask[3]); cards = distinct(firsts.values())")
            out.line(f"outcomes = tuple(numbered([{table}[card] for card in cards]))")
            out.line("if not tickets: return outcomes")
            out.line("return tuple([outcomes[cards.index(card)] for card in firsts.values()])")
            return
        out.line(f"if not tickets: return {table}s[ask[3]]")
        out.line("firsts = {FACES[card]: card for card in ONE_OF_EACH[ask[3]]}")
        out.line(f"return tuple([{table}[firsts[FACES[c]]] for c in MEMBERS[ask[3]]])")

    def emit_chance(self, lister: str, stmt: Chance) -> None:
        """With `tickets`, the lister repeats each outcome as often as it is likely."""
        out, layout = self.out, self.layout
        source, type_ = stmt.source, stmt.local.type
        differ = type_.kind is Kind.CARD and copies_may_differ(layout, source)
        run, table = self.runs[lister] = out.fresh("outcome"), out.fresh("A")
        out.span = stmt.span
        with out.function(run, "ask", "values"):
            out.line(f"s[{at.RESULT}] = values[0]")
            if self.machine.mode.traced:
                among = "ask[3]" if differ else 0
                out.line(f"picked(s, values[0], {out.constant(type_)}, {among}, {stmt.is_secret})")
            out.line("return ask[2]")
        possible: tuple[Any, ...] | None
        with out.function(lister, "ask", "tickets=False"):
            if type_.kind is Kind.CARD:
                cards = MEMBERS[possible_cards(layout, source)]
                possible = tuple(dict.fromkeys(layout.faces[card] for card in cards))
                self._card_outcomes(table, differ)
            else:
                possible = possible_values(layout, source, type_)
                out.line(f"return {table}s[ask[3] if tickets else distinct(ask[3])]")
        kind = ActionKind(
            CHANCE, (Parameter("outcome", type_, possible, copies_differ=differ),), stmt.span
        )
        decision = DecisionKind(CHANCE, (("", source.type),), (kind,), stmt.span)
        self.links.append(partial(self._link_table, table, kind, run))
        self.links.append(lambda names: self.machine.chances.update({names[lister]: decision}))
