"""IR decisions to bytecode: what offers the legal actions, and what carries out each."""

from __future__ import annotations

from contextlib import ExitStack

from rulelang.ir.build import TRUE, all_of, loop
from rulelang.ir.nodes import ActionRule, Choice, Decision, LoopKind
from rulelang.ir.passes.foresight import cheap_source
from rulelang.ir.plan import Outcome, is_never_legal
from rulelang.ir.possible import copies_may_differ, has_copies, may_read_alike
from rulelang.native.code import Body, Cell, Label
from rulelang.native.routines import Routines
from rulelang.runtime import layout as at
from rulelang.runtime.types import Kind


class Decisions:
    def __init__(self, routines: Routines) -> None:
        self.routines = routines
        self.write = routines.write
        self.code = routines.code
        self.skeleton = routines.skeleton
        self.layout = routines.write.layout
        #: What each number in an offer stands for.
        self.rules: list[ActionRule | Outcome] = []

    def _begin(self, function: object) -> Body:
        """Begin the code that stands for one of the generated functions."""
        self.code.entries[function] = self.code.here()
        body = self.write.body = Body(self.code)
        return body

    def _unpack(self, decision: Decision) -> None:
        body = self.write.body
        me, *others = map(body.variable, decision.parameters)
        self.code.emit_many("UNPACK", at.ASK, cells=[me, body.caller, *others])

    def emit(self, decision: Decision) -> None:
        first = len(self.rules)
        for rule in decision.actions:
            self.rules.append(rule)
            body = self._begin(self.skeleton.run(rule))
            self._unpack(decision)
            if rule.choices:
                self.code.emit_many(
                    "ARGUMENTS", cells=[body.variable(c.local) for c in rule.choices]
                )
            self.routines.write_body(rule.body, is_called=False, may_recur=False)
        body = self._begin(self.skeleton.lister(decision))
        self._unpack(decision)
        with ExitStack() as shared:
            for local, value in decision.shared.items():
                shared.enter_context(self.write.letting(local, value))
            held = body.held
            for number, rule in enumerate(decision.actions, first):
                if not is_never_legal(rule):
                    self._offer(number, rule)
                body.held = held
        self.code.emit("HALT")

    def _offer(self, number: int, rule: ActionRule) -> None:
        write, code, end = self.write, self.code, Label()
        if (source := cheap_source(rule)) and not self.skeleton.machine.mode.coverage:
            write.jump_if_some(source, False, end)
        for guard in rule.guards + rule.foreseen:
            write.jump(guard.test, False, end)
        kinds = [choice.local.type.kind for choice in rule.choices]
        if kinds == [Kind.CARD] and not may_read_alike(self.layout, rule.choices[0]):
            code.emit("OFFER_CARDS", number, self._cards(rule.choices[0]))
        else:
            with ExitStack() as loops:
                pairs = zip(rule.choices, write.costs.of_choices(rule), strict=True)
                values = [self._each(choice, work, loops) for choice, work in pairs]
                fields = [
                    write.made("LOAD", None, value, field.address)
                    for choice, value in zip(rule.choices, values, strict=True)
                    if choice.local.type.kind is Kind.GROUP
                    for field in self.layout.group_fields[choice.local.type.name]
                ]
                code.emit_many("OFFER", number, cells=values + fields)
        code.place(end)

    def _cards(self, choice: Choice, into: Cell | None = None) -> Cell:
        source, test = choice.source, all_of(*(guard.test for guard in choice.guards))
        return self.write.value(
            loop(LoopKind.KEEP, source.type, choice.local, source, test, TRUE), into
        )

    def _each(self, choice: Choice, work: int, loops: ExitStack) -> Cell:
        """Begin the loop over a parameter's legal values."""
        write, item = self.write, self.write.temporary()
        if choice.local.type.kind is not Kind.CARD:
            skip = loops.enter_context(write.loops.each(item, choice.source, work))
            loops.enter_context(write.binding(choice.local, item))
            for guard in choice.guards:
                write.jump(guard.test, False, skip)
            return item
        rest, is_spread = write.temporary(), may_read_alike(self.layout, choice)
        write.copy(self._cards(choice, rest), rest)
        if write.costs.is_charged(choice.source, work):
            self.code.charge("CHARGE_CARDS", rest, work=work)
        if has_copies(self.layout, choice):
            self.code.emit("IF_MEET", rest, rest, False, end := Label())
            loops.callback(self.code.place, end)
            write.called("unlike" if is_spread else "one_of_each", rest, rest)
        loops.enter_context(write.loops.using_up(item, rest, are_cards=not is_spread))
        loops.enter_context(write.loops.standing_for(choice.local, item, choice.source))
        return item

    def emit_chance(self, outcome: Outcome) -> None:
        """With `tickets`, the lister offers each outcome as often as it is likely."""
        write, code, number = self.write, self.code, len(self.rules)
        self.rules.append(outcome)
        body, stmt = self._begin(self.skeleton.run(outcome)), outcome.chance
        code.emit_many("ARGUMENTS", cells=[at.RESULT])
        code.emit_many("UNPACK", at.ASK, cells=[body.temporary(), body.caller])
        code.emit("RESUME", body.caller)
        body, are_cards = (
            self._begin(self.skeleton.lister(outcome)),
            stmt.local.type.kind is Kind.CARD,
        )
        tickets, item, items, rest = (body.temporary() for _ in range(4))
        code.emit_many("ARGUMENTS", cells=[tickets])
        code.emit_many("UNPACK", at.ASK, cells=[item, item, items])
        if are_cards and copies_may_differ(self.layout, stmt.source):
            self._give_up_if_copies_differ(items)
        write.copy(items, rest)
        code.emit("IF_TRUE", tickets, True, listed := Label())
        write.called("one_of_each" if are_cards else "distinct", rest, rest)
        code.place(listed)
        with write.loops.using_up(item, rest, are_cards=are_cards):
            first = write.called("first_copy", item, items, item) if are_cards else item
            code.emit_many("OFFER", number, cells=[first])
        code.emit("HALT")

    def _give_up_if_copies_differ(self, cards: Cell) -> None:
        """Only Python numbers the outcomes that a position, a zone or a variable tells apart."""
        write, code, differ, are_alike = self.write, self.code, Label(), Label()
        for zone in sorted(self.skeleton.machine.zones.stacks):
            code.emit("IF_MEET", cards, zone, True, differ)
        kinds = write.made("LENGTH", None, write.called("unlike", None, cards))
        faces = write.made("COUNT", None, cards, write.called("one_of_each", None, cards))
        code.emit("IF_SAME", kinds, faces, True, are_alike)
        code.place(differ)
        code.emit("GIVE_UP")
        code.place(are_alike)
