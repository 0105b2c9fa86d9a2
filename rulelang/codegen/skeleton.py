"""Fill in a machine with all but the code of its functions: what both back ends stand on."""

from __future__ import annotations

from collections.abc import Hashable
from types import FunctionType
from typing import Any

from rulelang.codegen.functions import Functions
from rulelang.ir.nodes import ActionRule, Decision
from rulelang.ir.pauses import Pause
from rulelang.ir.phrases import Template
from rulelang.ir.plan import Outcome, Plan
from rulelang.ir.possible import copies_may_differ, possible_cards, possible_values
from rulelang.runtime.actions import CHANCE, Action, ActionKind, DecisionKind, Parameter, maker
from rulelang.runtime.machine import Label, Machine
from rulelang.runtime.types import Kind
from rulelang.runtime.values import MEMBERS, Memo
from rulelang.runtime.words import Words

MOST_CHUNKS = 4


class Skeleton:
    def __init__(self, machine: Machine, plan: Plan) -> None:
        self.machine = machine
        self.plan = plan
        self.functions = Functions(machine)
        self._functions: dict[tuple[str, Hashable], FunctionType] = {}
        program, words = plan.program, Words(machine.layout, machine.zones)
        machine.words, machine.points = words, list(plan.points)
        machine.marks = bytearray(len(plan.points))
        machine.entries = {key: self.function("routine", n) for key, n in program.entries.items()}
        machine.probes = {key: self.function("routine", n) for key, n in program.probes.items()}
        for name, measure in program.measures.items():
            machine.measures[name] = self.function("function", measure), bool(measure.parameters)
        for decision in program.decisions.values():
            self._decision(decision, words)
        for outcome in plan.outcomes.values():
            self._outcome(outcome)
        for pause in plan.pauses.all.values():
            self.resume(pause)

    def function(self, kind: str, of: Hashable) -> FunctionType:
        """The function of some kind that stands for a part of the program."""
        if (kind, of) not in self._functions:
            self._functions[kind, of] = self.functions.new(kind)
        return self._functions[kind, of]

    def lister(self, of: Decision | Outcome) -> FunctionType:
        return self.function("decision", of)

    def run(self, of: ActionRule | Outcome) -> FunctionType:
        return self.function("action", of)

    def table(self, of: ActionRule | Outcome) -> str:
        """The name of its `Action`s, in which `Listing` writes lookups."""
        return f"{self.run(of).__name__}_"

    def resume(self, pause: Pause) -> FunctionType:
        if (function := self.function("resume", pause)) not in self.machine.labels:
            types = tuple(local.type for local in pause.live)
            self.machine.labels[function] = Label(
                types, pause.rest.is_in_action, pause.is_after_turn
            )
        return function

    def _decision(self, decision: Decision, words: Words) -> None:
        self.machine.decisions[self.lister(decision)] = decision.kind
        if decision.prompt:
            words.prompts[self.lister(decision)] = Template(decision.prompt, decision)
        for rule in decision.actions:
            self._make_tables(rule, rule.kind)
            if rule.label:
                own = [rule.amount] if rule.amount else [choice.local for choice in rule.choices]
                words.labels[self.run(rule)] = Template(rule.label, decision, own)

    def _outcome(self, outcome: Outcome) -> None:
        layout, span = self.machine.layout, outcome.chance.span
        source, type_ = outcome.chance.source, outcome.chance.local.type
        possible: tuple[Any, ...] | None
        if type_.kind is Kind.CARD:
            cards = MEMBERS[possible_cards(layout, source)]
            possible = tuple(dict.fromkeys(layout.faces[card] for card in cards))
        else:
            possible = possible_values(layout, source, type_)
        differ = type_.kind is Kind.CARD and copies_may_differ(layout, source)
        kind = ActionKind(
            CHANCE, (Parameter("outcome", type_, possible, copies_differ=differ),), span
        )
        self.machine.chances[self.lister(outcome)] = DecisionKind(
            CHANCE, (("", source.type),), (kind,), span
        )
        self._make_tables(outcome, kind)

    def _make_tables(self, of: ActionRule | Outcome, kind: ActionKind) -> None:
        names, table = self.machine.namespace, self.table(of)
        action_for = maker(self.machine.layout, kind, self.run(of))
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
