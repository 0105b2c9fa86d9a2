"""The Python that lists a decision's legal actions."""

from __future__ import annotations

from contextlib import ExitStack

from rulelang import limits
from rulelang.codegen.expressions import Expressions
from rulelang.codegen.skeleton import MOST_CHUNKS
from rulelang.ir.build import TRUE, all_of, loop
from rulelang.ir.nodes import ActionRule, Choice, Decision, Expr, Guard, LoopKind
from rulelang.ir.passes.foresight import cheap_source
from rulelang.ir.passes.hoisting import hoisted
from rulelang.ir.plan import is_never_legal
from rulelang.ir.possible import has_copies, may_read_alike, possible_choices
from rulelang.runtime import layout as at
from rulelang.runtime.types import Kind
from rulelang.runtime.values import Memo, cards_in

#: Every subset of this many cards, or actions, fits in a memo.
_FEW = 13
#: How many times the limit may be listed before they are counted.
_MOST_UNCHECKED = 10


class Listing:
    """For an action with the table `A`, `A[key]` is one action and `As[values]` a tuple of them.

    `As1`, `As2` and so on are like `As`, each with a memory of its own.
    """

    def __init__(self, write: Expressions) -> None:
        self.write = write
        self.out = write.out
        self.costs = write.costs
        self.layout = write.machine.layout
        self.plan = write.skeleton.plan

    def emit(self, decision: Decision, tables: list[str], unpack: str) -> None:
        out, write = self.out, self.write
        if not any(rule.guards or rule.choices for rule in decision.actions):
            self._limit(len(tables), str(len(tables)))
            out.line(f"return ({''.join(f'{table}, ' for table in tables)})")
            return
        start, charges, rules = len(out.lines), out.charges, decision.actions
        for local, value in decision.shared.items():
            write.bind(local, value)
        only = rules[0] if len(rules) == 1 and not rules[0].guards else None
        if only is not None and self.plan.is_listed_whole(only):
            parts = self._whole(only.choices[0], tables[0])
        elif len(rules) <= _FEW and not any(rule.choices for rule in rules):
            parts = [self._subset(rules, tables)]
        else:
            parts, most = [], 0
            out.line("legal = []")
            for rule, table in zip(rules, tables, strict=True):
                self._rule(rule, table)
                if (most := most + self._most_actions(rule)) > _MOST_UNCHECKED * limits.ACTIONS:
                    self._limit(most, "len(legal)")
                    most = 0
        listing = out.cut(start)
        out.span = decision.kind.span
        out.line(unpack)
        if out.charges > charges:
            out.line(f"s[{at.FUEL}] = {limits.FUEL}")
        out.paste(listing, deeper=0)
        if parts:
            out.line(f"return {' + '.join(parts)}")
            return
        self._limit(sum(map(self._most_actions, rules)), "len(legal)")
        out.line("return tuple(legal)")

    def _limit(self, most: int, count: str) -> None:
        if most > limits.ACTIONS:
            self.out.line(f"if {count} > {limits.ACTIONS * self.out.lenience}: too_many()")

    def _subset(self, rules: list[ActionRule], tables: list[str]) -> str:
        """Actions without parameters: set a bit for each legal one, and look the tuple up."""
        out = self.out
        out.line(f"legal = {sum(1 << i for i, rule in enumerate(rules) if not rule.guards)}")
        for index, rule in enumerate(rules):
            if rule.guards and not is_never_legal(rule):
                with ExitStack() as blocks:
                    self._provided(rule.guards, blocks)
                    out.line(f"legal += {1 << index}")
        names = self.write.machine.namespace
        subsets = Memo(lambda bits: tuple([names[tables[index]] for index in cards_in(bits)]))
        return f"{out.constant(subsets)}[legal]"

    def _most_actions(self, rule: ActionRule) -> int:
        most = 1
        for choice in rule.choices:
            items = self.costs.most_items(choice.source)
            most *= limits.LIST_ITEMS if items is None else items
        return most

    def _filtered(self, choice: Choice) -> Expr:
        self.out.span = choice.span
        if choice.local.type.kind is not Kind.CARD:
            return choice.source
        self.write.masks.lines = {guard.test: guard.span for guard in choice.guards}
        test = all_of(*(guard.test for guard in choice.guards))
        return loop(LoopKind.KEEP, choice.source.type, choice.local, choice.source, test, TRUE)

    def _whole(self, choice: Choice, table: str) -> list[str]:
        """Tuples that together have the actions for all of one parameter's values."""
        out = self.out
        values = self.write.value(self._filtered(choice))
        is_a_card = choice.local.type.kind is Kind.CARD
        chunks = self._chunks(possible_choices(self.layout, choice)) if is_a_card else []
        if len(chunks) < 2:
            return [f"{table}s[{values}]"]
        # A hand is seldom seen twice, but each chunk of it is.
        cards = out.named(values)
        return [f"{table}s{i}[{cards} & {out.constant(chunk)}]" for i, chunk in enumerate(chunks)]

    def _chunks(self, cards: int) -> list[int]:
        """A set of cards in a few parts of like size, with all copies of a card in one."""
        members = cards_in(cards)
        count = min(MOST_CHUNKS, -(-len(members) // _FEW))
        chunks, faces = [0] * count, self.layout.faces
        chunk_of: dict[int, int] = {}
        for place, card in enumerate(members):
            chunks[chunk_of.setdefault(faces[card], place * count // len(members))] |= 1 << card
        return [chunk for chunk in chunks if chunk]

    def _provided(self, guards: list[Guard], blocks: ExitStack) -> None:
        for guard in guards:
            self.out.span = guard.span
            blocks.enter_context(self.write.provided(guard.test))

    def _rule(self, rule: ActionRule, table: str) -> None:
        out = self.out
        if is_never_legal(rule):
            return
        out.span = rule.kind.span
        with ExitStack() as blocks:
            if (source := cheap_source(rule)) and not self.write.machine.mode.coverage:
                blocks.enter_context(out.block(f"if {self.write.value(source)}:"))
            self._provided(rule.guards + rule.foreseen, blocks)
            if not rule.choices:
                out.line(f"legal.append({table})")
            elif self.plan.is_listed_whole(rule):
                out.line(f"legal += {' + '.join(self._whole(rule.choices[0], table))}")
            elif groups := self.plan.groups.get(rule):
                with self.write.remembered("found", groups, table, rule):
                    self._found(rule, table)
                out.line("legal += found")
            elif self.plan.is_numbered(rule):
                self._found(rule, table)
                out.line("legal += found")
            else:
                self._each(rule, table, "legal")

    def _found(self, rule: ActionRule, table: str) -> None:
        self.out.line("found = []")
        self._each(rule, table, "found")
        self.out.line("if found and len({*found}) < len(found): found = numbered(found)")

    def _each(self, rule: ActionRule, table: str, into: str) -> None:
        out = self.out
        values = [out.local(choice.local) for choice in rule.choices]
        fields: list[str] = []
        with ExitStack() as blocks:
            for choice, work in zip(rule.choices, self.costs.of_choices(rule), strict=True):
                is_last = choice is rule.choices[-1]
                if is_last and self._remembered(choice, work, values, fields, table, into):
                    break
                self._loop(choice, work, blocks)
                if choice.local.type.kind is Kind.GROUP:
                    named = self.layout.group_fields[choice.local.type.name]
                    fields += [f"s[{out.local(choice.local)} + {field.address}]" for field in named]
                if is_last:
                    out.line(f"{into}.append({table}[{', '.join(values + fields)}])")
            if (most := self._most_actions(rule)) > _MOST_UNCHECKED * limits.ACTIONS:
                self._limit(most, f"len({into})")

    def _loop(self, choice: Choice, work: int, blocks: ExitStack) -> None:
        out, write = self.out, self.write
        name, source = out.local(choice.local), self._filtered(choice)
        if choice.local.type.kind is not Kind.CARD:
            blocks.enter_context(out.block(f"for {name} in {write.items(source, work)}:"))
            self._provided(choice.guards, blocks)
            return
        cards = write.named(source)
        blocks.enter_context(out.block(f"if {cards}:"))
        if self.costs.is_charged(choice.source, work):
            out.charge(f"({cards}).bit_count() * {work}")
        items = f"MEMBERS[{cards}]"
        if may_read_alike(self.layout, choice):
            items = f"ALL_UNLIKE[{cards}] or unlike(s, {cards})"
        elif has_copies(self.layout, choice):
            items = f"ONE_OF_EACH[{cards}]"
        blocks.enter_context(out.block(f"for {name} in {items}:"))

    def _remembered(
        self, choice: Choice, work: int, values: list[str], fields: list[str], table: str, into: str
    ) -> bool:
        """List the last parameter's actions from a memo, if a few readings settle them."""
        out, write = self.out, self.write
        found = None if choice.local.type.kind in (Kind.CARD, Kind.GROUP) else hoisted(choice)
        if found is None or (self.costs.most_items(choice.source) or limits.ACTIONS) > 100:
            return False
        inputs, guards = found
        out.span = choice.span
        items = write.named(choice.source)
        with out.block(f"if {items}:"):
            # Only the first guard's readings can fail.
            out.span = guards[0].span if guards else out.span
            for local, value in inputs.items():
                out.line(f"{out.local(local)} = {write.value(value)}")
            free = {v for guard in guards for v in guard.test.free - {choice.local}}
            needed = set(map(out.local, free))
            write.key(sorted(free, key=out.local))
            key = [*values[:-1], *fields, *sorted(needed - set(values), key=lambda v: int(v[1:]))]
            is_fixed = not choice.source.reads and {*map(out.local, choice.source.free)} <= set(key)
            memo = out.constant({})
            out.line(f"key = {', '.join(key if is_fixed else [*key, items]) or '()'}")
            with out.block(f"if (known := {memo}.get(key)) is None:"):
                out.line("known = []")
                with ExitStack() as blocks:
                    if self.costs.is_charged(choice.source, work):
                        out.charge(f"len({items}) * {work}")
                    blocks.enter_context(out.block(f"for {values[-1]} in {items}:"))
                    self._provided(guards, blocks)
                    out.line(f"known.append({table}[{', '.join(values + fields)}])")
                out.line(f"if len({memo}) >= MEMO_SIZE: {memo}.clear()")
                out.line(f"{memo}[key] = known")
            out.line(f"{into} += known")
        return True
