"""IR decisions to Python: a function that lists the legal actions, and one to run each."""

from __future__ import annotations

from contextlib import ExitStack

from rulelang.codegen.listing import Listing
from rulelang.codegen.routines import Routines
from rulelang.ir import operations as ops
from rulelang.ir.build import unary
from rulelang.ir.nodes import ActionRule, Decision, Guard
from rulelang.ir.plan import Outcome
from rulelang.ir.possible import copies_may_differ
from rulelang.runtime import layout as at
from rulelang.runtime.types import Kind, list_of


class Decisions:
    def __init__(self, routines: Routines) -> None:
        self.routines = routines
        self.write = routines.write
        self.out = routines.out
        self.skeleton = routines.skeleton
        self.listing = Listing(routines.write)
        self.machine = routines.write.machine

    def emit(self, decision: Decision) -> None:
        out, skeleton = self.out, self.skeleton
        me, *others = map(out.local, decision.parameters)
        unpack = f"{', '.join(['_', me, 'k', *others])} = ask"
        for rule in decision.actions:
            out.span = rule.kind.span
            with out.function(skeleton.run(rule).__name__, "ask", "values"):
                out.line(unpack)
                if rule.choices:
                    out.line("".join(f"{out.local(c.local)}, " for c in rule.choices) + "= values")
                self.routines.body(rule.body, is_in_action=True)
        out.span = decision.kind.span
        with out.function(skeleton.lister(decision).__name__, "ask"):
            self.listing.emit(decision, list(map(skeleton.table, decision.actions)), unpack)
        for rule in decision.actions if self.machine.mode.traced else ():
            self._explainer(decision, rule, unpack)

    def _explainer(self, decision: Decision, rule: ActionRule, unpack: str) -> None:
        """A function that takes an `Inquiry` through an action's parameters and guards."""
        out, explainer = self.out, self.skeleton.function("explain", rule)
        self.machine.explainers[self.skeleton.lister(decision), rule.kind] = explainer
        with out.function(explainer.__name__, "ask", "inquiry"), ExitStack() as blocks:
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

    def emit_chance(self, outcome: Outcome) -> None:
        """With `tickets`, the lister repeats each outcome as often as it is likely."""
        out, skeleton, stmt = self.out, self.skeleton, outcome.chance
        type_, table = stmt.local.type, skeleton.table(outcome)
        differ = type_.kind is Kind.CARD and copies_may_differ(self.machine.layout, stmt.source)
        out.span = stmt.span
        with out.function(skeleton.run(outcome).__name__, "ask", "values"):
            out.line(f"s[{at.RESULT}] = values[0]")
            if self.machine.mode.traced:
                among = "ask[3]" if differ else 0
                out.line(f"picked(s, values[0], {out.constant(type_)}, {among}, {stmt.is_secret})")
            out.line("return ask[2]")
        with out.function(skeleton.lister(outcome).__name__, "ask", "tickets=False"):
            if type_.kind is Kind.CARD:
                self._card_outcomes(table, differ)
            else:
                out.line(f"return {table}s[ask[3] if tickets else distinct(ask[3])]")
