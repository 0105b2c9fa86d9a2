"""A plain evaluator of the IR, to check generated code against.

It walks the tree, pauses with generators, keeps zones as lists, and shares none of the runtime's
operations. It runs the IR as lowered with the simplifier off, so that is checked too.
"""

import itertools
import operator
from unittest import mock

from rulelang.semantics import fold
from rulelang.semantics.lower import lower

from rulelang.runtime import layout as at
from rulelang.runtime.machine import Mode

WORD = 2**64


class Failed(Exception):
    """A rule failed."""


class Leave(Exception):
    """`what` is "return", "end_turn" or "finish"."""

    def __init__(self, what):
        self.what = what


def members(mask):
    return tuple(card for card in range(mask.bit_length()) if mask >> card & 1)


def mask_of(cards):
    return sum(1 << card for card in set(cards))


def checked(value, is_fine):
    if not is_fine:
        raise Failed
    return value


def round_from(seats, start):
    return tuple(sorted(seats, key=lambda seat: (seat < start, seat)))


PURE = {
    **{op: getattr(operator, op) for op in "add sub mul mod eq ne lt le abs concat".split()},
    "div": operator.floordiv,
    "not": operator.not_,
    "list": lambda *items: items,
    "len": len,
    "total": sum,
    "contains": lambda item, items: item in items,
    "lookup": lambda table, key: table[key],
    "union": lambda a, b: mask_of(members(a) + members(b)),
    "inter": lambda a, b: mask_of(set(members(a)) & set(members(b))),
    "minus": lambda a, b: mask_of(set(members(a)) - set(members(b))),
    "size": lambda cards: len(members(cards)),
    "has": lambda card, cards: checked(card, card is not None) in members(cards),
    "single": lambda card: 2**card,
    "members": members,
    "nonempty": bool,
    "gather": mask_of,
    "merge": lambda masks: mask_of(card for mask in masks for card in members(mask)),
    "need": lambda value: checked(value, value is not None),
    "bounded": lambda number: checked(number, abs(number) <= 10**15),
    "short": lambda items: checked(items, len(items) <= 10_000),
    "span": lambda low, high: tuple(checked(range(low, high + 1), high - low < 10_000)),
    "item": lambda items, n: items[checked(n, n >= 1) - 1],
    "with_item": lambda xs, n, x: checked((*xs[: n - 1], x, *xs[n:]), 1 <= n <= len(xs)),
    "without": lambda items, unwanted: tuple(x for x in items if x not in unwanted),
    "distinct": lambda items: tuple(x for i, x in enumerate(items) if x not in items[:i]),
    "last_items": lambda items, n: items[max(0, len(items) - max(0, n)) :],
    "first": lambda items: items[0],
    "last": lambda items: items[-1],
    "largest": max,
    "smallest": min,
    "arranged": lambda xs, keys: tuple(
        x for _, x in sorted(zip(keys, xs, strict=True), key=lambda pair: pair[0])
    ),
    "seat": lambda number, players: checked(number - 1, number <= players),
    "clockwise": round_from,
    "others": lambda seats, seat: tuple(s for s in round_from(seats, seat) if s != seat),
    "left_of": lambda seats, seat: round_from(seats, seat + 1)[0],
}


def unsimplified(game, players):
    with mock.patch.dict(fold._RULES, clear=True):
        return lower(game._rules, game._options, game._values, Mode(players))


class Reference:
    """One seeded game. `player` and `offers` describe the pending decision."""

    def __init__(self, program, seed):
        self.program = program
        self.layout = layout = program.layout
        self.memory = dict(enumerate(layout.initial))
        self.kinds = {z.address + i: z for z in layout.zones for i in range(z.copies)}
        self.home_of_group = {}
        # A zone's cards from the bottom up: those put under it, its bag, those put on top.
        self.stacks = {zone: ([], [], []) for zone in self.kinds}
        self.where = {}
        for card, zone in enumerate(layout.homes):
            self.put(card, zone, "bottom" if self.is_ordered(zone) else "")
        value = (seed + 0x9E3779B97F4A7C15) % WORD
        value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 % WORD
        value = (value ^ value >> 27) * 0x94D049BB133111EB % WORD
        self.random = value ^ value >> 31
        self.result = None
        self._running = self.call(program.entries[""], [])
        self.apply(None)

    def apply(self, text):
        self.player, self.offers = None, {}
        try:
            self.player, self.offers = self._running.send(text)
        except Leave as leave:
            if leave.what != "finish":
                raise Failed from None

    def is_ordered(self, zone):
        return zone in self.kinds and self.kinds[zone].type.name == "ordered"

    def cards(self, zone):
        under, bag, top = self.stacks[zone]
        return tuple(top) if self.is_ordered(zone) else tuple(sorted(under + bag + top))

    def put(self, card, zone, end):
        origin = self.where.get(card)
        if origin == zone and zone in self.home_of_group:
            return
        if origin is not None:
            next(part for part in self.stacks[origin] if card in part).remove(card)
            if origin in self.home_of_group and not self.cards(origin):
                home = self.home_of_group[origin]
                self.memory[home] = tuple(g for g in self.memory[home] if g != origin)
        if zone in self.home_of_group and not self.cards(zone):
            self.memory[self.home_of_group[zone]] += (zone,)
        under, bag, top = self.stacks[zone]
        if end == "bottom":
            (top if self.is_ordered(zone) else under).insert(0, card)
        else:
            (top if end or self.is_ordered(zone) else bag).append(card)
        self.where[card] = zone

    def value(self, expr, env):
        try:
            return self._value(expr, env)
        except (TypeError, IndexError, ValueError, ZeroDivisionError, fold.FAULTS[0]):
            raise Failed from None

    def _value(self, expr, env):
        op, args = expr.op, expr.args
        match op:
            case "const":
                return expr.value
            case "local":
                return env[expr.value]
            case "and":
                return self._value(args[0], env) and self._value(args[1], env)
            case "or":
                return self._value(args[0], env) or self._value(args[1], env)
            case "if":
                return self._value(args[1 if self._value(args[0], env) else 2], env)
            case "let":
                return self._value(args[1], {**env, expr.value: self._value(args[0], env)})
            case "map" | "flat" | "merged" | "sum" | "any" | "find" | "keep" | "highest" | "lowest":
                return self._loop(expr, env)
        given = [self._value(arg, env) for arg in args]
        if op == "call":
            return self._value(
                expr.value.body, dict(zip(expr.value.parameters, given, strict=True))
            )
        return (
            PURE[op](*given)
            if op in PURE
            else self._read(op, checked(given[0], given[0] is not None))
        )

    def _read(self, op, at_):
        match op:
            case "load":
                return mask_of(self.cards(at_)) if at_ in self.stacks else self.memory[at_]
            case "where":
                return self.where[at_]
            case "owner":
                return self.layout.owner([], self.home_of_group.get(at_, at_))
            case "in_order":
                return self.cards(at_)
            case "bag":
                return mask_of(self.stacks[at_][1])
        under, bag, top = self.stacks[at_]
        return top[-1] if top else None if bag else under[-1]

    def _loop(self, expr, env):
        op, (source, test, body) = expr.op, expr.args
        items = self._value(source, env)
        scopes = ({**env, expr.value: x} for x in (members(items) if op == "keep" else items))
        pairs = ((e[expr.value], self._value(body, e)) for e in scopes if self._value(test, e))
        if op in ("any", "find"):
            found = list(itertools.islice(pairs, 1))
            return bool(found) if op == "any" else found[0][1]
        pairs = list(pairs)
        results = tuple(result for _, result in pairs)
        if op in ("highest", "lowest"):
            best = max if op == "highest" else min
            return tuple(item for item, key in pairs if key == best(results))
        if op == "keep":
            return mask_of(item for item, _ in pairs)
        reducers = {"map": tuple, "flat": lambda r: sum(r, ()), "merged": PURE["merge"], "sum": sum}
        return reducers[op](results)

    def call(self, name, arguments):
        routine = self.program.routines[name]
        yield from self.body(routine.body, dict(zip(routine.parameters, arguments, strict=True)))

    def body(self, block, env):
        try:
            yield from self.block(block, env)
        except Leave as leave:
            if leave.what != "return":
                raise

    def block(self, block, env):
        for stmt in block:
            if stmt.op == "while":
                for count in itertools.count():
                    if not checked(self.value(stmt.args[0], env), count < 10**5):
                        break
                    yield from self.block(stmt.blocks[0], env)
            else:
                yield from self.statement(stmt, [self.value(a, env) for a in stmt.args], env)

    def statement(self, stmt, given, env):
        match stmt.op:
            case "if":
                yield from self.block(stmt.blocks[0 if given[0] else 1], env)
            case "for":
                for env[stmt.local] in given[0]:
                    yield from self.block(stmt.blocks[0], env)
            case "call":
                yield from self.call(stmt.value, given)
            case "turn":
                try:
                    yield from self.call(stmt.value, given)
                except Leave as leave:
                    if leave.what != "end_turn":
                        raise
            case "ask":
                decision = self.program.decisions[stmt.value]
                offers = self.legal(decision, dict(zip(decision.parameters, given, strict=True)))
                rule, inner = offers[(yield given[0], checked(offers, offers))]
                yield from self.body(rule.body, inner)
            case "result":
                winners, scores = given
                if winners is None:
                    winners = [seat for seat, score in enumerate(scores) if score == max(scores)]
                self.result = stmt.value, tuple(sorted(set(winners))), scores
            case "return" | "end_turn" | "finish":
                raise Leave(stmt.op)
            case _:
                self.effect(stmt, given, env)

    def effect(self, stmt, given, env):
        match stmt.op:
            case "assign":
                env[stmt.local] = given[0]
            case "store":
                self.memory[given[0]] = given[1]
            case "chance":
                items = members(given[0]) if stmt.args[0].type.kind == "cards" else given[0]
                self.random = (self.random * 6364136223846793005 + 1442695040888963407) % WORD
                env[stmt.local] = checked(items, items)[self.random // 2**32 * len(items) // 2**32]
            case "move":
                cards = given[0] if stmt.args[0].type.kind == "list" else (given[0],)
                for card in reversed(cards) if stmt.value == "bottom" else cards:
                    self.put(card, given[1], stmt.value)
            case "new_group":
                env[stmt.local] = group = len(self.memory) + 1_000_000
                self.memory.update(enumerate([0, *given], start=group))
                self.home_of_group[group], self.stacks[group] = given[0], ([], [], [])
            case "shuffle":
                if not self.is_ordered(given[0]):
                    self.stacks[given[0]] = [], list(self.cards(given[0])), []
            case _:
                assert stmt.op in ("sweep", "tell", "reveal")

    def legal(self, decision, env):
        """Each legal action's rule and locals, by its text."""
        offers = {}
        for rule in decision.actions:
            if all(self.value(guard.test, env) for guard in rule.guards):
                for inner in self.bindings(rule.choices, env):
                    pairs = zip(rule.kind.parameters, rule.choices, strict=True)
                    words = [self.word(inner[c.local], p.type) for p, c in pairs if not p.is_silent]
                    text = " ".join([rule.kind.name, *words])
                    names = itertools.chain([text], (f"{text} ({n})" for n in itertools.count(2)))
                    offers[next(name for name in names if name not in offers)] = rule, inner
        return offers

    def bindings(self, choices, env):
        if not choices:
            yield env
            return
        choice = choices[0]
        values = self.value(choice.source, env)
        values = members(values) if choice.local.type.kind == "card" else values
        scopes = [{**env, choice.local: value} for value in values]
        scopes = [e for e in scopes if all(self.value(g.test, e) for g in choice.guards)]
        if choice.local.type.kind == "card":
            alike = {self.looks(e[choice.local]): e for e in reversed(scopes)}
            scopes = [alike[looks] for looks in sorted(alike)]
        for scope in scopes:
            yield from self.bindings(choices[1:], scope)

    def looks(self, card):
        """All that tells a card from its copies."""
        zone = self.where[card]
        if zone in self.kinds:
            place = 0, self.layout.zones.index(self.kinds[zone]), zone
        else:
            place = 1, self.home_of_group[zone], self.memory[self.home_of_group[zone]].index(zone)
        held = [v for v in self.layout.variables if v.holder and v.holder.kind == "card"]
        return self.layout.faces[card], place, repr([self.memory[v.address + card] for v in held])

    def word(self, value, type_):
        if value is None or type_.kind == "bool":
            return str(value).lower()
        if type_.kind == "group":
            fields = self.layout.group_fields[type_.name]
            words = [self.word(self.memory[value + f.address], f.type) for f in fields]
            return " ".join(words) or type_.name
        if type_.kind in ("card", "text"):
            return f'"{self.layout.names[value] if type_.kind == "card" else value}"'
        if type_.kind == "row":
            return self.layout.tables[type_.name].rows[value]
        return f"p{value + 1}" if type_.kind == "player" else str(value)

    def snapshot(self):
        return snapshot(self.layout, self.memory, self.cards, self.player, self.offers, self.result)


def snapshot(layout, memory, cards_of, player, actions, result):
    """What both evaluators must agree on. Groups are known by their place in their list."""

    def addresses(holdings):
        return [(h, h.address + i) for h in holdings for i in range(h.copies)]

    def group(holding, address):
        kind = holding.type.item.name
        fields = layout.group_fields[kind] + layout.group_variables[kind]
        return cards_of(address), [memory[address + field.address] for field in fields]

    return {
        "player": player,
        "actions": [str(action) for action in actions],
        "result": result,
        "engine": [memory[a] for a in (at.ACTIVE, at.NEXT, at.TURNS, at.PHASE, at.IN_PLAY)],
        "zones": [(h.name, cards_of(a)) for h, a in addresses(layout.zones)],
        "variables": [(h.name, memory[a]) for h, a in addresses(layout.variables)],
        "groups": [[group(h, g) for g in memory[a]] for h, a in addresses(layout.group_lists)],
    }


def snapshot_of(state):
    machine, slots = state._machine, state._slots
    result = (state.ending, state.winners, state.scores) if state.is_over else None

    def cards_of(zone):
        return machine.zones.in_order(slots, zone)

    return snapshot(machine.layout, slots, cards_of, state.player, state.actions, result)
