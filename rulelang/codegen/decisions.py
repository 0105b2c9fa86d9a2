"""IR decisions to Python: a function that lists the legal actions, and one to run each."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

from rulelang import limits
from rulelang.codegen.routines import Routines
from rulelang.runtime import layout as at
from rulelang.runtime.actions import CHANCE, ActionKind, DecisionKind, Parameter, maker
from rulelang.runtime.values import MEMBERS, Memo
from rulelang.semantics.choices import possible_cards, possible_values
from rulelang.semantics.fold import TRUE, all_of, make
from rulelang.semantics.ir import ActionRule, Choice, Decision, Stmt
from rulelang.semantics.types import list_of


class Decisions:
    def __init__(self, routines: Routines) -> None:
        self.routines = routines
        self.write = routines.write
        self.out = routines.out
        self.machine = routines.write.machine
        self.layout = self.machine.layout
        #: What is left to do once the source has been run and its functions exist.
        self.links: list[Callable[[dict[str, Any]], None]] = []

    def emit(self, key: str, decision: Decision) -> None:
        out = self.out
        lister = self.routines.lister(key)
        unpack = f"{', '.join(['_', out.local(decision.parameters[0]), 'k', *map(out.local, decision.parameters[1:])])} = ask"
        tables = [self._run_function(rule, unpack) for rule in decision.actions]
        out.span = decision.kind.span
        with out.block(f"def {lister}(s, ask):"):
            start = len(out.lines)
            for rule, table in zip(decision.actions, tables, strict=True):
                self._list(rule, table)
            listing = out.cut(start)
            out.span = decision.kind.span
            out.line(unpack)
            if any("fuel" in line or "function" in line for line, _ in listing):
                out.line(f"s[{at.FUEL}] = {limits.FUEL}")
            out.line("legal = []")
            out.paste(listing, deeper=0)
            if sum(map(self._most_actions, decision.actions)) > limits.ACTIONS:
                out.line(f"if len(legal) > {limits.ACTIONS}: too_many()")
            out.line("return tuple(legal)")
        self.links.append(
            lambda names: self.machine.decisions.update({names[lister]: decision.kind})
        )
        for rule in decision.actions if self.machine.mode.traced else ():
            self._explainer(rule, lister, unpack)

    def _most_actions(self, rule: ActionRule) -> int:
        most = 1
        for choice in rule.choices:
            items = self.write.costs.most_items(choice.source)
            most *= limits.ACTIONS + 1 if items is None else items
        return most

    def _run_function(self, rule: ActionRule, unpack: str) -> str:
        """Write the function that carries out an action. Return the name of its `Action` table."""
        out = self.out
        out.span = rule.kind.span
        run, table = out.fresh("action"), out.fresh("A")
        with out.block(f"def {run}(s, ask, values):"):
            out.line(unpack)
            if rule.choices:
                out.line("".join(f"{out.local(c.local)}, " for c in rule.choices) + "= values")
            self.routines.body(rule.body, is_in_action=True)
        self.links.append(partial(self._link_table, table, rule.kind, run))
        return table

    def _link_table(self, table: str, kind: ActionKind, run: str, names: dict[str, Any]) -> None:
        """`table` maps a key to its action, and `table + "s"` many values to theirs."""
        action_for = maker(self.layout, kind, names[run])
        if not kind.parameters:
            names[table] = action_for(())
            return
        actions = names[table] = Memo(action_for)
        if kind.parameters[0].type.kind != "card":
            names[f"{table}s"] = Memo(lambda items: tuple([actions[item] for item in items]))
            return
        one_of_each = self.machine.zones.one_of_each
        names[f"{table}s"] = Memo(
            lambda cards: tuple([actions[c] for c in MEMBERS[one_of_each(cards)]])
        )

    def _may_read_alike(self, choice: Choice) -> bool:
        """Whether two values of a parameter can have one name."""
        if choice.local.type.kind != "card":
            return choice.local.type.kind == "group"
        return self._has_copies(choice) and (
            choice.is_scattered or bool(self.machine.zones.card_variables)
        )

    def _has_copies(self, choice: Choice) -> bool:
        cards = possible_cards(self.layout, choice.source)
        return self.machine.zones.one_of_each(cards) != cards

    def _list(self, rule: ActionRule, table: str) -> None:
        out, write = self.out, self.write
        if any(guard.test.op == "const" for guard in rule.guards):
            return
        out.span = rule.kind.span
        is_numbered = any(map(self._may_read_alike, rule.choices))
        with ExitStack() as blocks:
            for guard in rule.guards:
                out.span = guard.span
                blocks.enter_context(write.provided(guard.test))
            if not rule.choices:
                out.line(f"legal.append({table})")
            elif (
                len(rule.choices) == 1
                and not is_numbered
                and self._is_listed_whole(rule.choices[0])
            ):
                out.line(f"legal += {table}s[{write.value(self._filtered(rule.choices[0]))}]")
            elif not is_numbered:
                self._list_each(rule, table, "legal")
            else:
                out.line("found = []")
                self._list_each(rule, table, "found")
                with out.block("if found:"):
                    out.line("legal += found if len(set(found)) == len(found) else numbered(found)")

    def _is_listed_whole(self, choice: Choice) -> bool:
        return choice.local.type.kind == "card" or not choice.guards

    def _filtered(self, choice: Choice) -> Any:
        self.out.span = choice.span
        if choice.local.type.kind != "card":
            return choice.source
        test = all_of(*(guard.test for guard in choice.guards))
        return make("keep", choice.source.type, choice.source, test, TRUE, value=choice.local)

    def _list_each(self, rule: ActionRule, table: str, into: str) -> None:
        out, write, costs = self.out, self.write, self.write.costs
        work = [20]
        for choice in rule.choices[::-1]:
            tests = sum(costs.of_expr(guard.test) for guard in choice.guards)
            work[-1] += tests
            is_free = not costs.is_charged(choice.source, work[-1])
            work.append(
                costs.of_expr(choice.source)
                + is_free * work[-1] * (costs.most_items(choice.source) or 0)
            )
        key = [out.local(choice.local) for choice in rule.choices]
        with ExitStack() as blocks:
            for choice, each in zip(rule.choices, work[-2::-1], strict=True):
                name, source = out.local(choice.local), self._filtered(choice)
                if choice.local.type.kind == "card":
                    cards = write.named(source)
                    blocks.enter_context(out.block(f"if {cards}:"))
                    if costs.is_charged(choice.source, each):
                        write.charge(f"({cards}).bit_count() * {each}")
                    items = f"MEMBERS[{cards}]"
                    if self._may_read_alike(choice):
                        items = f"unlike(s, {cards})"
                    elif self._has_copies(choice):
                        items = f"ONE_OF_EACH[{cards}]"
                    blocks.enter_context(out.block(f"for {name} in {items}:"))
                    continue
                blocks.enter_context(out.block(f"for {name} in {write.items(source, each)}:"))
                for guard in choice.guards:
                    out.span = guard.span
                    blocks.enter_context(write.provided(guard.test))
                if choice.local.type.kind == "group":
                    key += [
                        f"s[{name} + {f.address}]"
                        for f in self.layout.group_fields[choice.local.type.name]
                    ]
            out.line(f"{into}.append({table}[{', '.join(key)}])")
            if self._most_actions(rule) > 100 * limits.ACTIONS:
                out.line(f"if len({into}) > {limits.ACTIONS}: too_many()")

    def _explainer(self, rule: ActionRule, lister: str, unpack: str) -> None:
        """A function that takes an `Inquiry` through an action's parameters and guards."""
        out, write = self.out, self.write
        name = out.fresh("explain")
        with out.block(f"def {name}(s, ask, inquiry):"), ExitStack() as blocks:
            out.line(unpack)
            for bound, choice in enumerate([None, *rule.choices]):
                if choice is not None:
                    source = choice.source
                    if source.type.kind == "cards":
                        source = make("members", list_of(choice.local.type), source)
                    values = f"inquiry.matching({bound - 1}, {write.value(source)}, {out.constant(choice.span)})"
                    blocks.enter_context(out.block(f"for {out.local(choice.local)} in {values}:"))
                for guard in choice.guards if choice else rule.guards:
                    with out.block(f"if not {write.test(guard.test)}:"):
                        out.line(
                            f"inquiry.unmet({bound}, {out.constant(guard.name)}, {out.constant(guard.span)})"
                        )
                        out.line("continue" if choice else "return")
        self.links.append(
            lambda names: self.machine.explainers.update(
                {(names[lister], rule.kind.name): names[name]}
            )
        )

    def emit_chance(self, lister: str, stmt: Stmt) -> None:
        """With `tickets`, the lister repeats each outcome as often as it is likely."""
        assert stmt.local is not None
        out, layout = self.out, self.layout
        source, type_ = stmt.args[0], stmt.local.type
        run, table = out.fresh("outcome"), out.fresh("A")
        out.span = stmt.span
        with out.block(f"def {run}(s, ask, values):"):
            out.line(f"s[{at.RESULT}] = values[0]")
            if self.machine.mode.traced:
                out.line(f"picked(s, values[0], {out.constant(type_)})")
            out.line("return ask[2]")
        with out.block(f"def {lister}(s, ask, tickets=False):"):
            if type_.kind == "card":
                faces = dict.fromkeys(
                    layout.faces[c] for c in MEMBERS[possible_cards(layout, source)]
                )
                possible: tuple[Any, ...] | None = tuple(faces)
                out.line(f"if not tickets: return {table}s[ask[3]]")
                out.line("firsts = {FACES[card]: card for card in ONE_OF_EACH[ask[3]]}")
                out.line(
                    f"return tuple([{table}[firsts[FACES[card]]] for card in MEMBERS[ask[3]]])"
                )
            else:
                possible = possible_values(layout, source, type_)
                out.line(f"return {table}s[ask[3] if tickets else distinct(ask[3])]")
        kind = ActionKind(CHANCE, (Parameter("outcome", type_, possible),), stmt.span)
        decision = DecisionKind(CHANCE, (("", source.type),), (kind,), stmt.span)
        self.links.append(partial(self._link_table, table, kind, run))
        self.links.append(lambda names: self.machine.chances.update({names[lister]: decision}))
